#include "cluster.hpp"

#include <dlfcn.h>
#include <sched.h>
#include <unistd.h>

#include <algorithm>
#include <cstdlib>

#include "output.hpp"

namespace cli {
namespace {

// A launcher that binds ranks has shared out the cores already.
bool may_use_every_core() {
  cpu_set_t allowed;
  return sched_getaffinity(0, sizeof allowed, &allowed) == 0 && CPU_COUNT(&allowed) == sysconf(_SC_NPROCESSORS_ONLN);
}

}  // namespace

gpualgo_mpi_place_t join_cluster(gpualgo_context_t* context, const SharedOptions& options) {
  void* const library =
      dlopen(formatted("libgpualgo_mpi.so.{}", GPUALGO_VERSION_MAJOR).c_str(), RTLD_NOW | RTLD_GLOBAL);
  void* const join = library != nullptr ? dlsym(library, "gpualgo_mpi_join_world") : nullptr;
  if (join == nullptr)
    throw Failure(GPUALGO_BACKEND_UNAVAILABLE, formatted("--mpi needs a build with MPI: {}", dlerror()));
  auto place = GPUALGO_INIT(gpualgo_mpi_place_t);
  check(reinterpret_cast<decltype(&gpualgo_mpi_join_world)>(join)(context, &place));

  if (options.threads == 0 && std::getenv("OMP_NUM_THREADS") == nullptr && may_use_every_core()) {
    const auto cores = static_cast<int32_t>(sysconf(_SC_NPROCESSORS_ONLN));
    check(gpualgo_context_set_threads(context, std::max(cores / place.host_ranks, 1)));
  }
  if (options.backend == GPUALGO_BACKEND_CUDA && options.devices.empty() && gpualgo_device_count() > 0) {
    const int32_t device = place.host_rank % gpualgo_device_count();
    check(gpualgo_context_set_devices(context, &device, 1));
  }
  return place;
}

}  // namespace cli
