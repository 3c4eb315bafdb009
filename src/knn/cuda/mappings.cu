// The three classic ways to map a search onto CUDA threads. Each computes every defined distance.
#include <cmath>

#include "knn/cuda/block_list.cuh"

namespace gpualgo::knn {
namespace {

constexpr int kMostThreads = 1024;

// Mapping: a one-dimensional grid with a thread for each query, which goes through the rows alone.
__global__ void __launch_bounds__(kMostThreads) thread_per_query(DeviceRows rows, DeviceQueries queries, Run run) {
  const int64_t query = thread_in_grid();
  if (query >= queries.count) return;
  NearestSet nearest(queries.lists + query * queries.k, queries.k);
  if (run.first == 0) nearest.clear();
  for (int64_t row = run.first; row < run.end; ++row) {
    nearest.offer(measure(rows, queries.values + query * rows.width, row));
  }
  if (run.end == rows.count) nearest.sort();
}

// Mapping: a block for each query. Its threads share out the rows, and pool their distances in shared memory.
__global__ void __launch_bounds__(kMostThreads) block_per_query(DeviceRows rows, DeviceQueries queries, Run run) {
  const int64_t query = blockIdx.x;
  BlockList list(queries.lists + query * queries.k, queries.k, run.first == 0);
  for (int64_t start = run.first; start < run.end; start += blockDim.x) {
    const int64_t row = start + threadIdx.x;
    list.offer(row < run.end ? measure(rows, queries.values + query * rows.width, row) : no_neighbor());
  }
  list.flush();
}

// Mapping: a one-dimensional grid of two-dimensional blocks. Column x belongs to a query, and its threads each put
// one row's distance into a shared tile; then the column's top thread selects among them.
__global__ void __launch_bounds__(kMostThreads) column_per_query(DeviceRows rows, DeviceQueries queries, Run run) {
  auto* const tile = dynamic_shared_memory<Neighbor>();
  const int64_t query = thread_in_grid();
  const bool present = query < queries.count;
  const bool selects = present && threadIdx.y == 0;
  NearestSet nearest(queries.lists + (present ? query : 0) * queries.k, queries.k);
  if (selects && run.first == 0) nearest.clear();
  for (int64_t start = run.first; start < run.end; start += blockDim.y) {
    const int64_t row = start + threadIdx.y;
    tile[threadIdx.y * blockDim.x + threadIdx.x] =
        present && row < run.end ? measure(rows, queries.values + query * rows.width, row) : no_neighbor();
    __syncthreads();
    for (unsigned y = 0; selects && y < blockDim.y; ++y) nearest.offer(tile[y * blockDim.x + threadIdx.x]);
    __syncthreads();
  }
  if (selects && run.end == rows.count) nearest.sort();
}

}  // namespace

void run_mapping(const Device& device, const Mapping& mapping, const DeviceRows& rows, const DeviceQueries& queries,
                 Run run) {
  const int threads = mapping.threads_per_block;
  if (mapping.strategy == KNN_STRATEGY_THREAD) {
    launch(device, thread_per_query, {grid_of(ceil_div(queries.count, threads)), dim3(threads)}, rows, queries, run);
  } else if (mapping.strategy == KNN_STRATEGY_BLOCK) {
    launch(device, block_per_query, BlockList::shape(queries.count, threads), rows, queries, run);
  } else {
    // The squarest block of exactly that many threads.
    int columns = static_cast<int>(std::sqrt(threads));
    while (threads % columns != 0) --columns;
    launch(device, column_per_query,
           {grid_of(ceil_div(queries.count, columns)), dim3(columns, threads / columns), threads * sizeof(Neighbor)},
           rows, queries, run);
  }
}

}  // namespace gpualgo::knn
