// The four answers on a device. Every tile is read once for its SumSummary, and those summaries are scanned. Only the
// tiles that hold a position of the answer are read again, for their PositionSummary. The host waits once, at the end.
#include <cstring>
#include <cub/warp/warp_reduce.cuh>
#include <cub/warp/warp_scan.cuh>
#include <type_traits>

#include "core/hardware/cuda/launch.cuh"
#include "mss/backends/cuda/device_values.hpp"
#include "mss/backends/cuda/joining.cuh"
#include "mss/backends/cuda/kernels.hpp"
#include "mss/backends/cuda/packed_summary.hpp"
#include "mss/backends/cuda/scans.hpp"
#include "mss/tuning.hpp"

namespace gpualgo::mss::gpu {
namespace {

constexpr int kBlockThreads = kTileWarps * kWarpLanes;

// A block takes a tile, and each of its warps an equal part, in one or more rounds. In each, a thread takes one chunk
// of values, a 128-byte cache line at a time.
constexpr int kLineWords = 128 / sizeof(uint4);
constexpr int64_t kTileBytes = int64_t{kBlockThreads} * kCacheLinesPerThread * kLineWords * sizeof(uint4);

// A line for each lane. The extra word puts neighbouring lanes in different banks.
using Stage = uint4[kWarpLanes][kLineWords + 1];

// Tiles start at addresses that are multiples of 16 bytes, so both the first and the last tile may be partial.
struct Tiling {
  explicit Tiling(const Values& all)
      : values(all),
        per_tile(kTileBytes / all.element_bytes()),
        misalignment(static_cast<int64_t>(reinterpret_cast<uintptr_t>(all.data) % sizeof(uint4)) / all.element_bytes()),
        tiles(ceil_div(all.length() + misalignment, per_tile)) {}

  __device__ Values tile(int64_t index) const {
    return index == 0 ? values.slice(0, per_tile - misalignment)
                      : values.slice(index * per_tile - misalignment, per_tile);
  }

  Values values;
  int64_t per_tile;
  int64_t misalignment;  // In elements.
  int64_t tiles;
};

__device__ int lane_index() { return static_cast<int>(threadIdx.x % kWarpLanes); }
__device__ int warp_index() { return static_cast<int>(threadIdx.x / kWarpLanes); }

__device__ Values part_of_warp(const Values& tile) {
  const int64_t first = split_point(tile.length(), kTileWarps, warp_index());
  return tile.slice(first, split_point(tile.length(), kTileWarps, warp_index() + 1) - first);
}

// Conversion::units() in fewer instructions, which are the limit for float32. A series has the default barrier, and
// the GPU's conversion saturates there by itself.
template <class Element>
__device__ int64_t units_of(Element element, const Conversion& conversion) {
  if constexpr (std::is_floating_point_v<Element>) {
    return __double2ll_rn(static_cast<double>(element) * conversion.scale);
  } else {
    return conversion.units(element);
  }
}

// Appends this lane's chunk of a warp's round in a whole tile. Eight lanes load each line together, so that every load
// is coalesced and 16 bytes wide, and shared memory hands the line to the lane that owns it.
template <class Element, class Sum, class Summary>
__device__ void append_staged(const Values& part, Stage& stage, Summary& summary) {
  constexpr int kChunkWords = Summary::kLines * kLineWords;
  constexpr int kLinesPerLoad = kWarpLanes / kLineWords;
  // One word of small elements is already much code in the second pass, whose chunks have several lines.
  constexpr int kWordsUnrolled = Summary::kLines > 1 && sizeof(Element) < 4 ? 1 : 2;
  const int row = lane_index() / kLineWords;
  const int column = lane_index() % kLineWords;
  const uint4* source = static_cast<const uint4*>(part.data) + row * kChunkWords + column;
  for (int line = 0; line < Summary::kLines; ++line, source += kLineWords) {
    uint4 loaded[kLineWords];
#pragma unroll
    for (int i = 0; i < kLineWords; ++i) loaded[i] = __ldg(source + i * kLinesPerLoad * kChunkWords);
    __syncwarp();
#pragma unroll
    for (int i = 0; i < kLineWords; ++i) stage[i * kLinesPerLoad + row][column] = loaded[i];
    __syncwarp();
#pragma unroll kWordsUnrolled
    for (int i = 0; i < kLineWords; ++i) {
      const uint4 word = stage[lane_index()][i];
      Element elements[sizeof word / sizeof(Element)];
      memcpy(elements, &word, sizeof word);
#pragma unroll
      for (const Element element : elements) summary.append(static_cast<Sum>(units_of(element, part.conversion)));
    }
  }
}

template <class Element, class Sum, class Summary>
__device__ void append_directly(const Values& part, Summary& summary) {
  const int64_t end = split_point(part.length(), kWarpLanes, lane_index() + 1);
  for (int64_t i = split_point(part.length(), kWarpLanes, lane_index()); i < end; ++i) {
    summary.append(static_cast<Sum>(part.conversion.units(static_cast<const Element*>(part.data)[i])));
  }
}

template <class Element>
using NarrowestSum = std::conditional_t<std::is_integral_v<Element> && sizeof(Element) <= 4, int32_t, int64_t>;
// Holds any sum within a tile.
template <class Element>
using TileSum = std::conditional_t<sizeof(NarrowestSum<Element>) == 4, int64_t, Wide>;

// No chunk of these elements can wrap 32 bits.
template <class Element>
constexpr bool kIsSmall = std::is_same_v<Element, int8_t> || std::is_same_v<Element, int16_t>;

// Memory is fastest when each chunk is one cache line, because a warp's lines are then contiguous.
template <class Sum>
struct SumChunk : BasicSumSummary<Sum, int32_t> {
  static constexpr int kLines = 1;
};

// This lane's chunk of a round in a whole tile. If 32-bit sums wrapped in any lane, the warp starts again with 64 bits.
template <class Element, class Sum = NarrowestSum<Element>>
__device__ BasicSumSummary<int64_t, int32_t> sum_line(const Values& part, Stage& stage) {
  SumChunk<Sum> chunk;
  append_staged<Element, Sum>(part, stage, chunk);
  if constexpr (sizeof(Sum) < sizeof(int64_t) && !kIsSmall<Element>) {
    if (__all_sync(kWholeWarp, chunk.is_exact()) == 0) return sum_line<Element, int64_t>(part, stage);
  }
  return {chunk.total, chunk.low, chunk.high, chunk.best, chunk.length};
}

// The sums of a warp's chunks, round after round. Two scans place each chunk after the earlier ones, which takes far
// fewer instructions than joining the chunks' summaries would.
class WarpSums {
 public:
  __device__ void append(const BasicSumSummary<int64_t, int32_t>& chunk) {
    cub::WarpScan<int64_t>::TempStorage storage;  // Unused by a whole warp.
    cub::WarpScan<int64_t> scan(storage);
    int64_t start = 0;
    int64_t total = 0;
    scan.ExclusiveScan(chunk.total, start, sums_.total, [](int64_t a, int64_t b) { return plus(a, b); }, total);
    const BasicSumSummary<int64_t, int32_t> placed{plus(start, chunk.total), plus(start, chunk.low),
                                                   plus(start, chunk.high)};
    int64_t earlier_low = 0;
    int64_t low = 0;
    scan.ExclusiveScan(placed.low, earlier_low, sums_.low, [](int64_t a, int64_t b) { return smaller(a, b); }, low);
    is_exact_ = is_exact_ && chunk.is_exact() && placed.is_exact();
    sums_ = {plus(sums_.total, total), smaller(sums_.low, low), larger(sums_.high, placed.high),
             larger(sums_.best, larger(chunk.best, minus(placed.high, earlier_low))),
             sums_.length + kWarpLanes * chunk.length};
  }

  __device__ bool is_exact() const { return __all_sync(kWholeWarp, is_exact_) != 0; }

  // For the first lane.
  __device__ SumSummary finished() const {
    cub::WarpReduce<int64_t>::TempStorage storage;
    cub::WarpReduce<int64_t> reduce(storage);
    const auto greater = [](int64_t a, int64_t b) { return larger(a, b); };
    return {sums_.total, sums_.low, reduce.Reduce(sums_.high, greater), reduce.Reduce(sums_.best, greater),
            sums_.length};
  }

 private:
  BasicSumSummary<int64_t, int32_t> sums_;  // `high` and `best` cover only this lane's chunks.
  bool is_exact_ = true;
};

// The first lane gets the result. A partial tile, or a part in which 64 bits wrapped, is read without staging.
template <class Element>
__device__ SumSummary sum_part_of_warp(const Values& tile, Stage& stage) {
  if (tile.length() * int64_t{sizeof(Element)} == kTileBytes) {
    constexpr int kRoundValues = kWarpLanes * kLineWords * sizeof(uint4) / sizeof(Element);
    Values round = tile;
    WarpSums sums;
#pragma unroll 1
    for (int i = 0; i < kCacheLinesPerThread; ++i) {
      round.data = static_cast<const Element*>(tile.data) + (warp_index() * kCacheLinesPerThread + i) * kRoundValues;
      sums.append(sum_line<Element>(round, stage));
    }
    if (sizeof(NarrowestSum<Element>) < sizeof(int64_t) || sums.is_exact()) return sums.finished();
  }
  using Chunk = BasicSumSummary<TileSum<Element>, int32_t>;
  Chunk chunk;
  append_directly<Element, TileSum<Element>>(part_of_warp(tile), chunk);
  typename cub::WarpReduce<Chunk>::TempStorage storage;
  return widened(cub::WarpReduce<Chunk>(storage).Reduce(chunk, Join{}));
}

// A PositionSummary costs too much to join after every line, so a chunk is all of the thread's lines.
template <class Sum>
struct PositionChunk : PackedPositionSummary<Sum> {
  static constexpr int kLines = kCacheLinesPerThread;
  static_assert(kTileBytes / kBlockThreads <= PackedPositionSummary<Sum>::kMostValues);
};

template <class Element>
using TilePositions = BasicPositionSummary<TileSum<Element>, int32_t>;

// The summary of this lane's chunk. If any lane's sums wrapped, the warp starts again with wider ones.
template <class Element, class Sum = NarrowestSum<Element>>
__device__ TilePositions<Element> locate_in_chunk(const Values& part, bool is_whole_tile, Stage& stage) {
  PositionChunk<Sum> chunk;
  // Staging unrolls into much code. The second pass reads few tiles, so it repeats a wrapped chunk without staging.
  constexpr bool kIsNarrow = std::is_same_v<Sum, NarrowestSum<Element>>;
  if (kIsNarrow && is_whole_tile) {
    append_staged<Element, Sum>(part, stage, chunk);
  } else {
    append_directly<Element, Sum>(part, chunk);
  }
  if constexpr (kIsNarrow && !kIsSmall<Element>) {
    if (__all_sync(kWholeWarp, chunk.is_exact()) == 0) {
      return locate_in_chunk<Element, TileSum<Element>>(part, is_whole_tile, stage);
    }
  }
  return widened<TileSum<Element>, int32_t>(chunk.finished());
}

// locate_in_chunk() for whichever of these element types the values have. The types must have one TileSum.
template <class Element, class... Others>
__device__ TilePositions<Element> locate_in_chunk_of_type(const Values& part, bool is_whole_tile, Stage& stage) {
  if constexpr (sizeof...(Others) > 0) {
    const auto is_element = [](const auto* stored) { return std::is_same_v<decltype(stored), const Element*>; };
    if (!part.visit(is_element)) return locate_in_chunk_of_type<Others...>(part, is_whole_tile, stage);
  }
  return locate_in_chunk<Element>(part, is_whole_tile, stage);
}

// The tiles that hold a position of the answer, in any order.
struct TileList {
  uint32_t* count;
  uint32_t* tiles;
};

// Mapping: a block for each tile. Cost: reads every value once, with four operations on sums; bandwidth is the limit,
// except for float32.
template <class Element>
__global__ void __launch_bounds__(kBlockThreads) summarize_sums(Tiling tiling, SumSummary* tile_sums, TileList list) {
  if (thread_in_grid() == 0) *list.count = 0;
  __shared__ Stage stages[kTileWarps];
  __shared__ cub::Uninitialized<SumSummary> of_warps[kTileWarps];
  const SumSummary own = sum_part_of_warp<Element>(tiling.tile(blockIdx.x), stages[warp_index()]);
  if (lane_index() == 0) of_warps[warp_index()].Alias() = own;
  __syncthreads();
  if (threadIdx.x != 0) return;
  SumSummary whole = own;
#pragma unroll 1
  for (int warp = 1; warp < kTileWarps; ++warp) whole = join(whole, of_warps[warp].Alias());
  tile_sums[blockIdx.x] = whole;
}

// Mapping: a thread for each tile, which either lists the tile or passes its SumSummary on without positions.
__global__ void __launch_bounds__(kBlockThreads)
    list_tiles(ScanView tile_sums, TileList list, PositionSummary* summaries) {
  const int64_t tile = thread_in_grid();
  if (tile >= tile_sums.count) return;
  if (holds_positions(tile_sums.parts[tile], tile_sums.surroundings(tile, {}), tile_sums.whole())) {
    list.tiles[atomicAdd(list.count, 1U)] = static_cast<uint32_t>(tile);
  } else {
    summaries[tile] = {tile_sums.parts[tile]};
  }
}

// Mapping: blocks take the listed tiles in turn. Cost: nearly nothing, unless ties put winners in many tiles.
template <class Element, class... Others>
__global__ void __launch_bounds__(kBlockThreads)
    summarize_positions(Tiling tiling, TileList list, PositionSummary* summaries) {
  using Reduce = JoinInBlock<TilePositions<Element>, kBlockThreads>;
  __shared__ Stage stages[kTileWarps];
  __shared__ typename Reduce::TempStorage storage;
  for (uint32_t i = blockIdx.x; i < *list.count; i += gridDim.x) {
    const Values tile = tiling.tile(list.tiles[i]);
    const auto chunk = locate_in_chunk_of_type<Element, Others...>(part_of_warp(tile), tile.bytes() == kTileBytes,
                                                                   stages[warp_index()]);
    const auto whole = Reduce(storage).Reduce(chunk, Join{});
    if (threadIdx.x == 0) summaries[list.tiles[i]] = widened(whole);
    __syncthreads();
  }
}

// Joining PositionSummaries is most of a kernel's code and compile time, so types with one TileSum share a kernel.
// int32 has its own kernel, which needs fewer registers: see the rows of zeros and of +1 -1 in bench_mss_device.
auto position_kernel(gpualgo_type_t type) {
  if (type == GPUALGO_INT32) return summarize_positions<int32_t>;
  return bytes_of(type) < 4 ? summarize_positions<int8_t, uint8_t, int16_t>
                            : summarize_positions<int64_t, float, double>;
}

LaunchShape shape_of(int64_t blocks) { return {dim3(static_cast<unsigned>(blocks)), dim3(kBlockThreads)}; }

PositionSummary join_all(const Device& device, const PositionSummary* parts, int64_t count) {
  if (count > kBlockThreads) {
    const DeviceBuffer<PositionSummary> joined(device, ceil_div(count, kBlockThreads));
    launch(device, join_groups<PositionSummary, kBlockThreads>, shape_of(joined.size()), parts, count, joined.data());
    return join_all(device, joined.data(), joined.size());
  }
  PositionSummary whole;
  for (const PositionSummary& part : download(device, parts, count)) whole = join(whole, part);
  return whole;
}

}  // namespace

PositionSummary summarize(const Device& device, const Values& values) {
  const Tiling tiling(values);
  const SummaryScan tile_sums(device, tiling.tiles);
  const DeviceBuffer<uint32_t> listed(device, 1 + tiling.tiles);
  const TileList list{listed.data(), listed.data() + 1};
  values.visit([&]<class Element>(const Element* /*elements*/) {
    launch(device, summarize_sums<Element>, shape_of(tiling.tiles), tiling, tile_sums.view().parts, list);
  });
  tile_sums.scan();
  const DeviceBuffer<PositionSummary> summaries(device, tiling.tiles);
  launch(device, list_tiles, shape_of(ceil_div(tiling.tiles, kBlockThreads)), tile_sums.view(), list, summaries.data());
  const int64_t blocks = smaller<int64_t>(tiling.tiles, device.multiprocessors() * kPositionBlocksPerMultiprocessor);
  launch(device, position_kernel(values.type), shape_of(blocks), tiling, list, summaries.data());
  return join_all(device, summaries.data(), tiling.tiles);
}

}  // namespace gpualgo::mss::gpu
