// The tuned strategy's kernels that compute exact distances.
#include "knn/backends/cuda/block_list.cuh"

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
// Cost:    three float64 operations for each column of a pair; it suits few columns, and any metric or data.
//          Ties are settled by row, so even equal rows leave few candidates.
template <knn_metric_t Metric>
__global__ void __launch_bounds__(kSide* kSide) filter_tile(DeviceRows rows, DeviceQueries queries, RowRange range) {
  ExactTile& tile = *dynamic_shared_memory<ExactTile>();
  const int thread = static_cast<int>(threadIdx.x);
  const int x = thread % kSide;
  const int y = thread / kSide;
  const auto query_tiles = static_cast<unsigned>(ceil_div(queries.count, kTileSide));
  const int64_t first_slot = int64_t{blockIdx.x % query_tiles} * kTileSide;
  const int64_t first_position = range.first + int64_t{blockIdx.x / query_tiles} * kTileSide;
  if (thread < kTileSide) {
    tile.row_numbers[thread] = rows.row_at(first_position + thread);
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
      const Neighbor neighbor{distances[q][r].key(), tile.row_numbers[r * kSide + x]};
      if (neighbor < farthest && position < range.end)
        add_candidate(queries, range, slot, {static_cast<int32_t>(position)});
    }
  }
}

// Mapping: a block for each query, and a thread for each candidate.
__global__ void __launch_bounds__(kMostRefiningThreads)
    refine_query(DeviceRows rows, DeviceQueries queries, RowRange range) {
  const int64_t slot = blockIdx.x;
  const int64_t query = queries.query_in(slot);
  const int64_t candidates = queries.candidate_counts[slot];
  const bool is_last = range.end == rows.count;
  if (candidates > queries.capacity) {
    if (threadIdx.x == 0 && is_last) give_up(queries, query);
    return;
  }
  const bool takes_all = range.first == 0 && !scores_rows(queries.filter);
  const int64_t count = takes_all ? range.end : candidates;
  BlockList list(queries.lists + query * queries.k, queries.k, range.first == 0);
  for (int64_t start = 0; start < count; start += blockDim.x) {
    const int64_t i = start + threadIdx.x;
    Neighbor neighbor = no_neighbor();
    if (i < count) {
      const int64_t position = takes_all ? i : queries.candidates[slot * queries.capacity + i].position;
      neighbor = exact_neighbor(rows, queries.values + query * rows.width, rows.row_at(position));
    }
    list.offer(neighbor);
  }
  list.flush();
  if (threadIdx.x == 0) queries.candidate_counts[slot] = 0;
  if (!is_last) return;
  for (int64_t i = query * queries.k + threadIdx.x; i < (query + 1) * queries.k; i += blockDim.x) {
    put_neighbor(rows.metric, queries, i, queries.lists[i]);
  }
  if (threadIdx.x != 0 || queries.cutoffs == nullptr) return;
  if (scores_rows(queries.filter)) atomicAdd(&queries.status->exact_distances, static_cast<unsigned long long>(count));
  if (!check_cutoff(rows, queries, slot, list.farthest().key)) give_up(queries, query);
}

// The order of the list depends on timing, but runs of positions stay together, so each stage is still a fair sample.
__global__ void list_marked_row(DeviceRows rows, const uint8_t* marks, int32_t* list, int64_t room, uint32_t* count) {
  const int64_t position = thread_in_grid();
  if (position >= rows.count || marks[position] == 0) return;
  const uint32_t place = atomicAdd(count, 1U);
  if (place < room) list[place] = static_cast<int32_t>(rows.row_at(position));
}

}  // namespace

void filter_exactly(const Device& device, const DeviceRows& rows, const DeviceQueries& queries, RowRange range) {
  const int64_t blocks = ceil_div(queries.count, kTileSide) * ceil_div(range.end - range.first, kTileSide);
  with_metric(rows.metric, [&](auto metric) {
    launch(device, filter_tile<decltype(metric)::value>, {grid_of(blocks), dim3(kSide * kSide), sizeof(ExactTile)},
           rows, queries, range);
  });
}

int64_t list_marked_rows(const Device& device, const DeviceRows& rows, const uint8_t* marks,
                         const DeviceBuffer<int32_t>& list) {
  const DeviceBuffer<uint32_t> counter(device, 1);
  device.fill_bytes(counter.data(), 0, sizeof(uint32_t));
  launch(device, list_marked_row, thread_for_each(rows.count), rows, marks, list.data(), list.size(), counter.data());
  uint32_t count = 0;
  device.copy(&count, counter.data(), 1);
  device.wait();
  return count;
}

void refine(const Device& device, const DeviceRows& rows, const DeviceQueries& queries, RowRange range, int threads) {
  launch(device, refine_query, BlockList::shape(queries.count, threads), rows, queries, range);
}

}  // namespace gpualgo::knn
