#include "core/machine.hpp"

#include <unistd.h>

#include <algorithm>
#include <fstream>

namespace gpualgo {

gpualgo_vectors_t best_vectors() {
#ifdef __x86_64__
  // The features that Highway compiles its AVX2 and AVX3 targets with.
  const bool avx2 = __builtin_cpu_supports("avx2") && __builtin_cpu_supports("fma") && __builtin_cpu_supports("bmi2") &&
                    __builtin_cpu_supports("aes") && __builtin_cpu_supports("pclmul");
  const bool avx512 = __builtin_cpu_supports("avx512f") && __builtin_cpu_supports("avx512vl") &&
                      __builtin_cpu_supports("avx512dq") && __builtin_cpu_supports("avx512bw");
  if (avx2) return avx512 ? GPUALGO_VECTORS_AVX512 : GPUALGO_VECTORS_AVX2;
#endif
  return GPUALGO_VECTORS_PORTABLE;
}

int64_t host_memory_bytes() {
  static const int64_t bytes = [] {
    int64_t least = sysconf(_SC_PHYS_PAGES) * sysconf(_SC_PAGESIZE);
    for (const char* path : {"/sys/fs/cgroup/memory.max", "/sys/fs/cgroup/memory/memory.limit_in_bytes"}) {
      if (int64_t share = 0; std::ifstream(path) >> share) least = std::min(least, share);
    }
    return least;
  }();
  return bytes;
}

}  // namespace gpualgo
