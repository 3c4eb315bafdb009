// The tuned strategy's kernels that compute defined distances.
#include "knn/cuda/block_list.cuh"

namespace gpualgo::knn {
namespace {

constexpr int kSide = 16;  // Of the square of threads.
constexpr int kEach = 4;   // A thread takes this many rows for as many queries.
constexpr int kTileSide = kSide * kEach;
constexpr int kMostRefiningThreads = 512;

// The extra element keeps the threads that store one point's columns in different banks.
struct ExactTile {
  double rows[kSide][kTileSide + 1];
  double queries[kSide][kTileSide + 1];
  int64_t row_numbers[kTileSide];
  int64_t query_numbers[kTileSide];
};

// Mapping: a block takes 64 positions and 64 queries, 16 columns at a time, in order.
// Cost:    three float64 operations for each column of a pair; so it suits few columns, and any metric or data.
//          Ties are settled by row, so even equal rows leave few survivors.
template <knn_metric_t Metric>
__global__ void __launch_bounds__(kSide* kSide) filter_tile(DeviceRows rows, DeviceQueries queries, Run run) {
  ExactTile& tile = *dynamic_shared_memory<ExactTile>();
  const int thread = static_cast<int>(threadIdx.x);
  const int x = thread % kSide;
  const int y = thread / kSide;
  const auto query_tiles = static_cast<unsigned>(ceil_div(queries.count, kTileSide));
  const int64_t first_slot = int64_t{blockIdx.x % query_tiles} * kTileSide;
  const int64_t first_position = run.first + int64_t{blockIdx.x / query_tiles} * kTileSide;
  if (thread < kTileSide) {
    tile.row_numbers[thread] = rows.scatter.row_at(first_position + thread);
    tile.query_numbers[thread] = queries.query_in(first_slot + thread < queries.count ? first_slot + thread : 0);
  }

  Distance<Metric> distances[kEach][kEach];
  for (int64_t start = 0; start < rows.width; start += kSide) {
    const int columns = rows.width - start < kSide ? static_cast<int>(rows.width - start) : kSide;
    __syncthreads();
    for (int i = y; i < kTileSide && x < columns; i += kSide) {
      tile.rows[x][i] = value_at(rows.values, rows.type, tile.row_numbers[i] * rows.width + start + x);
      tile.queries[x][i] = queries.values[tile.query_numbers[i] * rows.width + start + x];
    }
    __syncthreads();
    for (int j = 0; j < columns; ++j) {
      const auto add_column = [&](bool nominal) {
#pragma unroll
        for (int q = 0; q < kEach; ++q) {
#pragma unroll
          for (int r = 0; r < kEach; ++r) {
            distances[q][r].add(tile.queries[j][q * kSide + y], tile.rows[j][r * kSide + x], nominal);
          }
        }
      };
      // A branch, so that numeric columns pay for no selection.
      if (rows.nominal != nullptr && rows.nominal[start + j] != 0) {
        add_column(true);
      } else {
        add_column(false);
      }
    }
  }

#pragma unroll
  for (int q = 0; q < kEach; ++q) {
    const int64_t slot = first_slot + q * kSide + y;
    if (slot >= queries.count) continue;
    const Neighbor farthest = queries.lists[(tile.query_numbers[q * kSide + y] + 1) * queries.k - 1];
#pragma unroll
    for (int r = 0; r < kEach; ++r) {
      const int64_t position = first_position + r * kSide + x;
      const Neighbor candidate{distances[q][r].key(), tile.row_numbers[r * kSide + x]};
      if (candidate < farthest && position < run.end)
        add_survivor(queries, run, slot, {static_cast<int32_t>(position)});
    }
  }
}

// Mapping: a block for each query, and a thread for each survivor.
__global__ void __launch_bounds__(kMostRefiningThreads) refine_query(DeviceRows rows, DeviceQueries queries, Run run) {
  const int64_t slot = blockIdx.x;
  const int64_t query = queries.query_in(slot);
  const int64_t survivors = queries.survivor_counts[slot];
  const auto give_up = [&] {
    if (threadIdx.x != 0 || run.end < rows.count) return;
    queries.given_up[atomicAdd(&queries.status->given_up, 1U)] = static_cast<int32_t>(query);
  };
  if (survivors > queries.capacity) return give_up();
  const bool has_halves = queries.cutoffs != nullptr;
  const bool takes_all = run.first == 0 && !has_halves;
  const int64_t count = takes_all ? run.end : survivors;
  BlockList list(queries.lists + query * queries.k, queries.k, run.first == 0);
  for (int64_t start = 0; start < count; start += blockDim.x) {
    const int64_t i = start + threadIdx.x;
    Neighbor candidate = no_neighbor();
    if (i < count) {
      const int64_t position = takes_all ? i : queries.survivors[slot * queries.capacity + i].position;
      candidate = measure(rows, queries.values + query * rows.width, rows.scatter.row_at(position));
    }
    list.offer(candidate);
  }
  list.flush();
  if (threadIdx.x == 0) queries.survivor_counts[slot] = 0;
  if (has_halves) {
    if (threadIdx.x == 0) atomicAdd(&queries.status->exact_distances, static_cast<unsigned long long>(count));
    // The cutoffs came from scores. They were safe if none was above the one that the k-th distance proves.
    if (queries.cutoffs[slot] > rows.grid.cutoff(queries.points[slot], list.farthest().key)) return give_up();
  }
  if (run.end < rows.count) return;
  for (int64_t i = threadIdx.x; i < queries.k; i += blockDim.x)
    write_neighbor(rows.metric, queries, query * queries.k + i);
}

}  // namespace

void filter_exactly(const Device& device, const DeviceRows& rows, const DeviceQueries& queries, Run run) {
  const int64_t blocks = ceil_div(queries.count, kTileSide) * ceil_div(run.end - run.first, kTileSide);
  with_metric(rows.metric, [&](auto metric) {
    launch(device, filter_tile<decltype(metric)::value>, {grid_of(blocks), dim3(kSide * kSide), sizeof(ExactTile)},
           rows, queries, run);
  });
}

void refine(const Device& device, const DeviceRows& rows, const DeviceQueries& queries, Run run, int threads) {
  launch(device, refine_query, BlockList::shape(queries.count, threads), rows, queries, run);
}

}  // namespace gpualgo::knn
