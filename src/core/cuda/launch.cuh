// The one place where kernels are launched.
#pragma once

#include <cuda_runtime.h>

#include <cstddef>
#include <type_traits>

#include "core/cuda/runtime.hpp"

namespace gpualgo {

struct LaunchShape {
  dim3 grid;
  dim3 block;
  size_t shared_bytes = 0;
};

template <class... Parameters>
void launch(const Device& device, void (*kernel)(Parameters...), const LaunchShape& shape,
            std::type_identity_t<Parameters>... arguments) {
  constexpr size_t kSharedBytesWithoutAsking = 32 << 10;
  if (shape.shared_bytes > kSharedBytesWithoutAsking) {
    // Always the most allowed: threads that launch one kernel with different sizes must not undercut each other.
    cudaFuncAttributes attributes{};
    check_cuda(cudaFuncGetAttributes(&attributes, kernel), "describing a kernel");
    const int most =
        device.attribute(cudaDevAttrMaxSharedMemoryPerBlockOptin) - static_cast<int>(attributes.sharedSizeBytes);
    check_cuda(cudaFuncSetAttribute(kernel, cudaFuncAttributeMaxDynamicSharedMemorySize, most),
               "reserving shared memory");
  }
  kernel<<<shape.grid, shape.block, shape.shared_bytes, device.stream()>>>(arguments...);
  check_cuda(cudaGetLastError(), "launching a kernel");
}

// The block's `shared_bytes`.
template <class T>
__device__ T* dynamic_shared_memory() {
  extern __shared__ __align__(128) unsigned char block_shared_bytes[];
  return reinterpret_cast<T*>(block_shared_bytes);
}

}  // namespace gpualgo
