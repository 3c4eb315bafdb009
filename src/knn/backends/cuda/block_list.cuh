// One query's sorted list, of any length, kept in global memory by a whole block.
#pragma once

#include <bit>

#include "knn/backends/cuda/common.cuh"

namespace gpualgo::knn {

// Rows that are nearer than the list's last entry wait in shared memory, and are then sorted and merged in together.
// Every thread of the block must make every call.
class BlockList {
 public:
  static LaunchShape shape(int64_t blocks, int threads) {
    const size_t capacity = std::bit_ceil(2U * threads);
    return {grid_of(blocks), dim3(threads), capacity * (sizeof(Neighbor) + sizeof(int64_t)) + sizeof(int)};
  }

  __device__ BlockList(Neighbor* list, int64_t k, bool is_new) : list_(list), k_(k) {
    while (capacity_ < 2 * threads_) capacity_ *= 2;
    waiting_ = dynamic_shared_memory<Neighbor>();
    places_ = reinterpret_cast<int64_t*>(waiting_ + capacity_);
    next_ = reinterpret_cast<int*>(places_ + capacity_);
    for (int64_t i = thread_; is_new && i < k; i += threads_) list[i] = no_neighbor();
    restart();
  }

  __device__ const Neighbor& farthest() const { return farthest_; }

  // A thread without a row offers no_neighbor().
  __device__ void offer(Neighbor neighbor) {
    const bool nearer = neighbor < farthest_;
    if (nearer) waiting_[atomicAdd(next_, 1)] = neighbor;
    count_ += __syncthreads_count(nearer);
    if (count_ + threads_ > capacity_) flush();
  }

  __device__ void flush() {
    if (count_ == 0) return;
    sort_waiting();
    for (int i = thread_; i < count_; i += threads_) places_[i] = i + count_before(list_, k_, waiting_[i]);
    // Entries only move towards the end, so going from the end overwrites none that is still to be read.
    for (int64_t start = (k_ - 1) / threads_ * threads_; start >= 0; start -= threads_) {
      const int64_t from = start + thread_;
      const Neighbor entry = from < k_ ? list_[from] : no_neighbor();
      const int64_t to = from + count_before(waiting_, count_, entry);
      __syncthreads();
      if (to < k_ && to != from) list_[to] = entry;
    }
    for (int i = thread_; i < count_; i += threads_) {
      if (places_[i] < k_) list_[places_[i]] = waiting_[i];
    }
    restart();
  }

 private:
  // A bitonic sort: CUB's block sorts need the block's size at compile time.
  __device__ void sort_waiting() {
    int size = 1;
    while (size < count_) size *= 2;
    for (int i = count_ + thread_; i < size; i += threads_) waiting_[i] = no_neighbor();
    __syncthreads();
    for (int run = 2; run <= size; run *= 2) {
      for (int gap = run / 2; gap > 0; gap /= 2) {
        for (int pair = thread_; pair < size / 2; pair += threads_) {
          const int low = 2 * pair - (pair & (gap - 1));
          const Neighbor a = waiting_[low];
          const Neighbor b = waiting_[low + gap];
          if ((b < a) == ((low & run) == 0)) {
            waiting_[low] = b;
            waiting_[low + gap] = a;
          }
        }
        __syncthreads();
      }
    }
  }

  __device__ void restart() {
    if (thread_ == 0) *next_ = 0;
    count_ = 0;
    __syncthreads();
    farthest_ = list_[k_ - 1];
  }

  Neighbor* list_;
  int64_t k_;
  int thread_ = static_cast<int>(threadIdx.x);
  int threads_ = static_cast<int>(blockDim.x);
  int capacity_ = 2;
  int count_ = 0;  // Every thread's copy of *next_ as of the last barrier.
  Neighbor farthest_{};
  Neighbor* waiting_;
  int64_t* places_;
  int* next_;
};

}  // namespace gpualgo::knn
