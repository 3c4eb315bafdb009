// Refines a scoring filter's candidates for a large k. Merging them into a list a block at a time would take time in
// k squared, so they are sorted in runs, and each then finds its rank among the other runs.
#include <algorithm>
#include <cub/block/block_merge_sort.cuh>

#include "knn/backends/cuda/common.cuh"

namespace gpualgo::knn {
namespace {

constexpr int kThreads = 256;
constexpr int kEach = 8;
constexpr int kRun = kThreads * kEach;

// The part of one query's candidates that a block takes, if each block takes `size` of the first `extent`.
struct BlockShare {
  __device__ BlockShare(const DeviceQueries& queries, int64_t extent, int size) {
    const auto blocks = static_cast<unsigned>(ceil_div(extent, size));
    slot = blockIdx.x / blocks;
    first = int64_t{blockIdx.x % blocks} * size;
    is_given_up = queries.candidate_counts[slot] > queries.capacity;
    count = is_given_up ? 0 : queries.candidate_counts[slot];
  }

  int64_t slot, first, count;
  bool is_given_up;
};

__global__ void __launch_bounds__(kThreads) compute_key(DeviceRows rows, DeviceQueries queries, Neighbor* runs) {
  const BlockShare share(queries, queries.capacity, kThreads);
  if (share.first + threadIdx.x >= share.count) return;
  const int64_t at = share.slot * queries.capacity + share.first + threadIdx.x;
  runs[at] = exact_neighbor(rows, queries.values + queries.query_in(share.slot) * rows.width,
                            rows.row_at(queries.candidates[at].position));
}

__global__ void __launch_bounds__(kThreads) sort_run(DeviceQueries queries, Neighbor* runs) {
  using Sort = cub::BlockMergeSort<Neighbor, kThreads, kEach>;
  __shared__ Sort::TempStorage storage;
  const BlockShare share(queries, queries.capacity, kRun);
  if (share.first >= share.count) return;
  Neighbor* const run = runs + share.slot * queries.capacity + share.first;
  const int64_t size = share.count - share.first;
  Neighbor own[kEach];
#pragma unroll
  for (int i = 0; i < kEach; ++i) {
    own[i] = i * kThreads + threadIdx.x < size ? run[i * kThreads + threadIdx.x] : no_neighbor();
  }
  Sort(storage).Sort(own, [](const Neighbor& a, const Neighbor& b) { return a < b; });
#pragma unroll
  for (int i = 0; i < kEach; ++i) {
    if (threadIdx.x * kEach + i < size) run[threadIdx.x * kEach + i] = own[i];
  }
}

// A thread for each candidate, and for each place of a list that the candidates do not fill.
__global__ void __launch_bounds__(kThreads)
    rank_candidate(DeviceRows rows, DeviceQueries queries, const Neighbor* runs, int64_t extent) {
  const BlockShare share(queries, extent, kThreads);
  const int64_t query = queries.query_in(share.slot);
  const int64_t index = share.first + threadIdx.x;
  if (share.is_given_up) {
    if (index == 0) give_up(queries, query);
    return;
  }
  if (index == 0) atomicAdd(&queries.status->exact_distances, static_cast<unsigned long long>(share.count));
  runs += share.slot * queries.capacity;
  Neighbor neighbor = no_neighbor();
  int64_t rank = index;
  if (index < share.count) {
    neighbor = runs[index];
    rank = index % kRun;
    for (int64_t first = 0; first < share.count; first += kRun) {
      if (first / kRun == index / kRun) continue;
      rank += count_before(runs + first, static_cast<int>(min(share.count - first, int64_t{kRun})), neighbor);
    }
  }
  if (rank >= queries.k) return;
  put_neighbor(rows.metric, queries, query * queries.k + rank, neighbor);
  if (rank == queries.k - 1 && !check_cutoff(rows, queries, share.slot, neighbor.key)) give_up(queries, query);
}

}  // namespace

void refine_long_lists(const Device& device, const DeviceRows& rows, const DeviceQueries& queries) {
  const DeviceBuffer<Neighbor> runs(device, queries.count * queries.capacity);
  const auto blocks = [&](int64_t extent, int size) {
    return LaunchShape{grid_of(queries.count * ceil_div(extent, size)), dim3(kThreads)};
  };
  const int64_t extent = std::max(queries.capacity, queries.k);
  launch(device, compute_key, blocks(queries.capacity, kThreads), rows, queries, runs.data());
  launch(device, sort_run, blocks(queries.capacity, kRun), queries, runs.data());
  launch(device, rank_candidate, blocks(extent, kThreads), rows, queries, runs.data(), extent);
}

}  // namespace gpualgo::knn
