#include <array>

#include "capi/guard.hpp"
#include "core/hardware/device.hpp"
#include "core/process/memory_use.hpp"
#include "core/process/resources.hpp"

using namespace gpualgo;
using namespace gpualgo::capi;

namespace {

const char* name_at(std::initializer_list<const char*> names, int32_t index) {
  return index >= 0 && index < std::ssize(names) ? names.begin()[index] : nullptr;
}

}  // namespace

const char* gpualgo_status_name(gpualgo_status_t status) {
  return name_at(
      {"ok", "invalid argument", "bad input", "unsupported", "input or output error", "out of memory", "limit exceeded",
       "overflow", "cancelled", "back end unavailable", "device error", "network error", "internal error"},
      status);
}

const char* gpualgo_backend_name(gpualgo_backend_t backend) {
  return name_at({"auto", "reference", "cpu", "cuda", "symbolic"}, backend);
}

const char* gpualgo_type_name(gpualgo_type_t type) {
  return name_at({nullptr, "int8", "int16", "int32", "int64", "float32", "float64", "uint8", "float16", "bfloat16"},
                 type);
}

const char* gpualgo_vectors_name(gpualgo_vectors_t vectors) {
  return name_at({"best", "portable", "avx2", "avx512"}, vectors);
}

const char* gpualgo_limit_name(gpualgo_limit_t limit) {
  return limit >= 0 && limit < std::ssize(kLimits) ? kLimits[limit].name : nullptr;
}

#define GPUALGO_DOTTED(major, minor, patch) #major "." #minor "." #patch
#define GPUALGO_VERSION_TEXT(major, minor, patch) GPUALGO_DOTTED(major, minor, patch)

const char* gpualgo_version() {
  return GPUALGO_VERSION_TEXT(GPUALGO_VERSION_MAJOR, GPUALGO_VERSION_MINOR, GPUALGO_VERSION_PATCH);
}

int32_t gpualgo_backend_is_built(gpualgo_backend_t backend) {
  return (backend == GPUALGO_BACKEND_CUDA ? kCudaBuilt : gpualgo_backend_name(backend) != nullptr) ? 1 : 0;
}

gpualgo_vectors_t gpualgo_best_vectors() { return best_vectors(); }

int32_t gpualgo_default_threads() {
  read_affinity();  // The host may have changed it a moment ago.
  return default_threads();
}

int64_t gpualgo_default_memory_limit() { return default_memory_limit(); }

int64_t gpualgo_memory_in_use() { return memory_in_use(); }

int32_t gpualgo_device_count() { return device_count(); }

gpualgo_status_t gpualgo_device_get_info(int32_t device, gpualgo_device_info_t* info) {
  return guarded([&] {
    required(info, "info");
    write_struct(info, device_info(device), "info");
  });
}
