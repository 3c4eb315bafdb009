// The Manhattan filter. One instruction adds the absolute differences of four pairs of bytes to a sum.
#include "knn/backends/cuda/common.cuh"

namespace gpualgo::knn {
namespace {

constexpr int kSide = 16;  // Of the square of threads.
constexpr int kEach = 8;   // A thread takes this many rows for as many queries.
constexpr int kWordVectors = kTileRows / 4;
static_assert(kSide * kEach == kTileRows && kTileQueries % kTileRows == 0);

__device__ int add_differences(int sum, uint32_t a, uint32_t b) {
  asm("vabsdiff4.u32.u32.u32.add %0, %1, %2, %0;" : "+r"(sum) : "r"(a), "r"(b));
  return sum;
}

// A thread's rows are two runs of four, so that each load of the warp is one run of bytes.
__device__ int row_in_tile(int x, int row) { return row / 4 * (kTileRows / 2) + 4 * x + row % 4; }

// Mapping: a block takes 128 rows and 128 queries, and reads their points through the first-level cache.
// Cost:    one integer instruction for four columns of a pair, and four loads for 64 such instructions.
__global__ void __launch_bounds__(kSide* kSide, 2)
    filter_tile(const __grid_constant__ DeviceRows rows, const __grid_constant__ DeviceQueries queries,
                RowRange range) {
  const int x = static_cast<int>(threadIdx.x) % kSide;
  const auto query_tiles = static_cast<unsigned>(ceil_div(queries.count, kTileRows));
  const int64_t first_position = range.first + int64_t{blockIdx.x / query_tiles} * kTileRows;
  const int64_t first_slot = int64_t{blockIdx.x % query_tiles} * kTileRows + threadIdx.x / kSide * kEach;
  if (first_slot >= queries.count) return;
  const auto* row_words = reinterpret_cast<const uint4*>(rows.words + rows.bytes.word_index(first_position, 0)) + x;
  const auto* query_words = reinterpret_cast<const uint4*>(queries.words + rows.bytes.word_index(first_slot, 0));

  int sums[kEach][kEach];  // The negated scores.
#pragma unroll
  for (int r = 0; r < kEach; ++r) {
    const auto bias = static_cast<int>(rows.biases[first_position + row_in_tile(x, r)]);
#pragma unroll
    for (int q = 0; q < kEach; ++q) sums[q][r] = -bias;
  }
#pragma unroll 4
  for (auto left = static_cast<int>(rows.bytes.words); left > 0; --left) {
    const uint4 a = __ldg(row_words);
    const uint4 b = __ldg(row_words + kSide);
    const uint4 c = __ldg(query_words);
    const uint4 d = __ldg(query_words + 1);
    row_words += kWordVectors;
    query_words += kWordVectors;
    const uint32_t of_rows[kEach] = {a.x, a.y, a.z, a.w, b.x, b.y, b.z, b.w};
    const uint32_t of_queries[kEach] = {c.x, c.y, c.z, c.w, d.x, d.y, d.z, d.w};
#pragma unroll
    for (int q = 0; q < kEach; ++q) {
#pragma unroll
      for (int r = 0; r < kEach; ++r) sums[q][r] = add_differences(sums[q][r], of_queries[q], of_rows[r]);
    }
  }

#pragma unroll
  for (int q = 0; q < kEach; ++q) {
    const float cutoff = queries.cutoffs[first_slot + q];
    int least = sums[q][0];
#pragma unroll
    for (int r = 1; r < kEach; ++r) least = min(least, sums[q][r]);
    if (static_cast<float>(-least) <= cutoff) continue;
#pragma unroll
    for (int r = 0; r < kEach; ++r) {
      const Candidate candidate{static_cast<int32_t>(first_position + row_in_tile(x, r)),
                                static_cast<float>(-sums[q][r])};
      if (candidate.score > cutoff && candidate.position < range.end) {
        add_candidate(queries, range, first_slot + q, candidate);
      }
    }
  }
}

}  // namespace

void filter_by_manhattan(const Device& device, const DeviceRows& rows, const DeviceQueries& queries, RowRange range) {
  const int64_t blocks = ceil_div(queries.count, kTileRows) * ceil_div(range.end - range.first, kTileRows);
  launch(device, filter_tile, {grid_of(blocks), dim3(kSide * kSide)}, rows, queries, range);
}

}  // namespace gpualgo::knn
