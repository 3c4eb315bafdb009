// The device's side of a PinnedReadback.
#pragma once

#include "core/hardware/cuda/pinned_readback.hpp"

namespace gpualgo {

// For all threads of one block. What other blocks wrote must be visible already.
__device__ inline void deliver(const Delivery& delivery) {
  if (delivery.target == nullptr) return;
  const volatile auto* const source = static_cast<const uint32_t*>(delivery.source);
  const auto words = static_cast<unsigned>(delivery.bytes / sizeof(uint32_t));
  for (unsigned word = threadIdx.x; word < words; word += blockDim.x) delivery.target[word] = source[word];
  __syncthreads();
  if (threadIdx.x != 0) return;
  __threadfence_system();
  *static_cast<volatile uint32_t*>(delivery.signal) = delivery.number;
}

// For all threads of every block. The last block to arrive delivers, and none waits for another. `arrivals` starts at
// 0.
__device__ inline void deliver_when_all_arrive(const Delivery& delivery, uint32_t* arrivals) {
  __syncthreads();
  bool is_last = false;
  if (threadIdx.x == 0) {
    __threadfence();
    is_last = atomicAdd(arrivals, 1U) == gridDim.x - 1;
    __threadfence();
  }
  if (__syncthreads_or(is_last ? 1 : 0) != 0) deliver(delivery);
}

}  // namespace gpualgo
