// The Euclidean filter for rows of uint8 or int8, on tensor cores. It reads the rows as they are stored, and needs no
// index. Integer sums are exact, so nothing is assumed about the hardware.
#include <cuda_pipeline_primitives.h>

#include <algorithm>

#include "knn/backends/cuda/common.cuh"

namespace gpualgo::knn {
namespace {

constexpr int kThreads = 256;
constexpr int kLaneColumns = sizeof(uint4);

// A warp keeps `kRowGroups` groups of 16 rows in registers, and scores `kBatch` groups of 8 queries at a time, so that
// at least two products are independent of each other.
template <int Chunks>
struct Shape {
  static constexpr int kRowGroups = Chunks <= 2 ? 4 : (Chunks <= 12 ? 2 : 1);
  static constexpr int kBatch = kRowGroups == 4 ? 1 : 2;
  static constexpr int kBlockRows = kThreads / kWarpLanes * kRowGroups * kGroupPoints;
  static constexpr int kTileGroups = 32 / Chunks;
  static constexpr int kTileSlots = kTileGroups * kChunkQueries;
  static constexpr int kBlocksPerMultiprocessor = Chunks * kRowGroups <= 8 ? 2 : 1;
  static_assert(kTileQueries % kTileSlots == 0 && kTileGroups % kBatch == 0);
};

template <int Chunks>
struct QueryTile {
  uint4 points[Shape<Chunks>::kTileGroups][Chunks][kWarpLanes];
  float cutoffs[Shape<Chunks>::kTileSlots];
};

// Adds the product of 16 rows and 8 queries over 32 columns. The sums are laid out as those of multiply_add().
__device__ void multiply_bytes(int (&sums)[4], uint2 upper, uint2 lower, uint2 query) {
#if defined(__CUDA_ARCH__) && __CUDA_ARCH__ >= 800
  asm("mma.sync.aligned.m16n8k32.row.col.s32.s8.s8.s32 {%0,%1,%2,%3}, {%4,%5,%6,%7}, {%8,%9}, {%0,%1,%2,%3};"
      : "+r"(sums[0]), "+r"(sums[1]), "+r"(sums[2]), "+r"(sums[3])
      : "r"(upper.x), "r"(lower.x), "r"(upper.y), "r"(lower.y), "r"(query.x), "r"(query.y));
#elif defined(__CUDA_ARCH__)
  // Turing takes 8 rows and 16 columns at a time, from the same registers.
  asm("mma.sync.aligned.m8n8k16.row.col.s32.s8.s8.s32 {%0,%1}, {%4}, {%8}, {%0,%1};\n\t"
      "mma.sync.aligned.m8n8k16.row.col.s32.s8.s8.s32 {%2,%3}, {%5}, {%8}, {%2,%3};\n\t"
      "mma.sync.aligned.m8n8k16.row.col.s32.s8.s8.s32 {%0,%1}, {%6}, {%9}, {%0,%1};\n\t"
      "mma.sync.aligned.m8n8k16.row.col.s32.s8.s8.s32 {%2,%3}, {%7}, {%9}, {%2,%3};"
      : "+r"(sums[0]), "+r"(sums[1]), "+r"(sums[2]), "+r"(sums[3])
      : "r"(upper.x), "r"(lower.x), "r"(upper.y), "r"(lower.y), "r"(query.x), "r"(query.y));
#endif
}

// For rows whose width is no multiple of 16. Columns past the end are `zero`.
__device__ __noinline__ uint4 load_unaligned(const uint8_t* bytes, int64_t count, uint8_t zero) {
  uint32_t words[4] = {};
#pragma unroll
  for (int i = 0; i < kLaneColumns; ++i)
    words[i / 4] |= static_cast<uint32_t>(i < count ? bytes[i] : zero) << i % 4 * 8;
  return {words[0], words[1], words[2], words[3]};
}

// One warp's rows. A lane has 16 columns of each chunk of every eighth row. A dot product does not depend on the order
// of the columns, so it is enough that the lane has the same columns of the queries.
template <int Chunks>
class WarpRows {
 public:
  static constexpr int kLaneRows = 2 * Shape<Chunks>::kRowGroups;
  using Scores = int[kLaneRows / 2][4];

  __device__ WarpRows(const DeviceRows& rows, int64_t first_position)
      : position_(static_cast<int32_t>(first_position + threadIdx.x % kWarpLanes / 4)) {
    const uint32_t centres = rows.type == GPUALGO_UINT8 ? 0x80808080 : 0;
#pragma unroll
    for (int row = 0; row < kLaneRows; ++row) {
      const auto* const bytes =
          static_cast<const uint8_t*>(rows.values) + rows.permutation.row_at(position_ + 8 * row) * rows.width;
#pragma unroll
      for (int chunk = 0; chunk < Chunks; ++chunk) {
        const int column = chunk * kChunkColumns + static_cast<int>(threadIdx.x) % 4 * kLaneColumns;
        uint4& own = points_[row][chunk];
        own = {centres, centres, centres, centres};
        if (rows.width % kLaneColumns != 0) {
          own = load_unaligned(bytes + column, rows.width - column, static_cast<uint8_t>(centres));
        } else if (column < rows.width) {
          own = __ldg(reinterpret_cast<const uint4*>(bytes + column));
        }
      }
    }
#pragma unroll
    for (int row = 0; row < kLaneRows; ++row) {
      int squares = 0;
#pragma unroll
      for (uint4& own : points_[row]) {
        own = {own.x ^ centres, own.y ^ centres, own.z ^ centres, own.w ^ centres};
        const auto add = [&](uint32_t word) {
          squares = __dp4a(static_cast<int>(word), static_cast<int>(word), squares);
        };
        add(own.x), add(own.y), add(own.z), add(own.w);
      }
      biases_[row] = -(lane_sum<4>(squares) / 2);
    }
  }

  __device__ void score(const uint4 (&group)[Chunks][kWarpLanes], Scores& scores) const {
#pragma unroll
    for (int i = 0; i < 2 * kLaneRows; ++i) scores[i / 4][i % 4] = biases_[i / 2];
#pragma unroll
    for (int chunk = 0; chunk < Chunks; ++chunk) {
      const uint4 query = group[chunk][threadIdx.x % kWarpLanes];
#pragma unroll
      for (int row = 0; row < kLaneRows; row += 2) {
        const uint4& upper = points_[row][chunk];
        const uint4& lower = points_[row + 1][chunk];
        multiply_bytes(scores[row / 2], {upper.x, upper.y}, {lower.x, lower.y}, {query.x, query.y});
        multiply_bytes(scores[row / 2], {upper.z, upper.w}, {lower.z, lower.w}, {query.z, query.w});
      }
    }
  }

  // `slot` is the first of the lane's two queries.
  __device__ void keep(const Scores& scores, float2 cutoffs, const DeviceQueries& queries, RowRange range,
                       int slot) const {
    const int floors[2] = {__float2int_rd(cutoffs.x), __float2int_rd(cutoffs.y)};
    int best[2] = {scores[0][0], scores[0][1]};
#pragma unroll
    for (int i = 2; i < 2 * kLaneRows; ++i) best[i % 2] = max(best[i % 2], scores[i / 4][i % 4]);
    if (best[0] <= floors[0] && best[1] <= floors[1]) return;
#pragma unroll
    for (int i = 0; i < 2 * kLaneRows; ++i) {
      const int32_t position = position_ + i / 2 * 8;
      if (scores[i / 4][i % 4] > floors[i % 2] && position < range.end) {
        add_candidate(queries, range, slot + i % 2, {position, __int2float_ru(scores[i / 4][i % 4])});
      }
    }
  }

 private:
  int32_t position_;
  uint4 points_[kLaneRows][Chunks];
  int biases_[kLaneRows];
};

// Mapping:   a block keeps its rows in registers, and takes `block_tiles` tiles of queries through shared memory.
// Invariant: the barrier that starts a tile both publishes it and frees the tile before it for refilling.
// Cost:      a row is read once for all of the block's queries, and a score takes half an instruction to rule out.
template <int Chunks>
__global__ void __launch_bounds__(kThreads, Shape<Chunks>::kBlocksPerMultiprocessor)
    filter_rows(const __grid_constant__ DeviceRows rows, const __grid_constant__ DeviceQueries queries, RowRange range,
                int block_tiles) {
  using Own = Shape<Chunks>;
  __shared__ QueryTile<Chunks> tiles[2];
  const int first_slot = static_cast<int>(blockIdx.y) * block_tiles * Own::kTileSlots;
  const int end_slot = min(first_slot + block_tiles * Own::kTileSlots, static_cast<int>(queries.count));
  const auto fill = [&](QueryTile<Chunks>& tile, int slot) {
    const auto* const points = reinterpret_cast<const uint4*>(queries.words) + int64_t{slot} * Chunks * 4;
#pragma unroll
    for (unsigned start = 0; start < sizeof tile.points / sizeof(uint4); start += kThreads) {
      __pipeline_memcpy_async(&tile.points[0][0][0] + start + threadIdx.x, points + start + threadIdx.x, sizeof(uint4));
    }
    if (threadIdx.x < Own::kTileSlots) {
      __pipeline_memcpy_async(tile.cutoffs + threadIdx.x, queries.cutoffs + slot + threadIdx.x, sizeof(float));
    }
    __pipeline_commit();
  };
  fill(tiles[0], first_slot);
  const WarpRows<Chunks> own(rows, range.first + int64_t{blockIdx.x} * Own::kBlockRows +
                                       threadIdx.x / kWarpLanes * Own::kRowGroups * kGroupPoints);
  const int lane_slot = static_cast<int>(threadIdx.x) % 4 * 2;
  for (int slot = first_slot, turn = 0; slot < end_slot; slot += Own::kTileSlots, turn ^= 1) {
    __pipeline_wait_prior(0);
    __syncthreads();
    if (slot + Own::kTileSlots < end_slot) fill(tiles[turn ^ 1], slot + Own::kTileSlots);
    const int groups = min(Own::kTileGroups, (end_slot - slot + kChunkQueries - 1) / kChunkQueries);
#pragma unroll 1
    for (int group = 0; group < groups; group += Own::kBatch) {
      typename WarpRows<Chunks>::Scores scores[Own::kBatch];
#pragma unroll
      for (int i = 0; i < Own::kBatch; ++i) own.score(tiles[turn].points[group + i], scores[i]);
#pragma unroll
      for (int i = 0; i < Own::kBatch; ++i) {
        const int in_tile = (group + i) * kChunkQueries + lane_slot;
        own.keep(scores[i], *reinterpret_cast<const float2*>(tiles[turn].cutoffs + in_tile), queries, range,
                 slot + in_tile);
      }
    }
  }
}

template <int Chunks>
void filter_if_chunks(const Device& device, const DeviceRows& rows, const DeviceQueries& queries, RowRange range) {
  if (chunks_for(rows.width) != Chunks) return;
  const int64_t row_blocks = ceil_div(range.end - range.first, Shape<Chunks>::kBlockRows);
  const int64_t tiles = ceil_div(queries.count, Shape<Chunks>::kTileSlots);
  const int64_t splits = std::min(tiles, ceil_div(kByteBlocksPerMultiprocessor * device.multiprocessors(), row_blocks));
  const int64_t block_tiles = ceil_div(tiles, splits);
  const dim3 grid(static_cast<unsigned>(row_blocks), static_cast<unsigned>(ceil_div(tiles, block_tiles)));
  launch(device, filter_rows<Chunks>, {grid, dim3(kThreads)}, rows, queries, range, static_cast<int>(block_tiles));
}

template <int... Chunks>
void filter_with_any(const Device& device, const DeviceRows& rows, const DeviceQueries& queries, RowRange range) {
  (filter_if_chunks<Chunks>(device, rows, queries, range), ...);
}

}  // namespace

void filter_by_bytes(const Device& device, const DeviceRows& rows, const DeviceQueries& queries, RowRange range) {
  static_assert(chunks_for(ByteQuantizer::kWidestEuclidean) == 16);
  filter_with_any<1, 2, 4, 8, 12, 16>(device, rows, queries, range);
}

}  // namespace gpualgo::knn
