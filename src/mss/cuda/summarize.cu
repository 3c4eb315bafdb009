// The four answers on a device. Every tile is read once for its outline; the outlines are scanned; and only tiles that
// hold a position of the answer are read again. The host waits once, at the end.
#include <cstring>
#include <cub/block/block_reduce.cuh>
#include <cub/warp/warp_reduce.cuh>
#include <type_traits>
#include <vector>

#include "core/cuda/launch.cuh"
#include "mss/cuda/kernels.hpp"
#include "mss/cuda/outlines.hpp"

namespace gpualgo::mss::gpu {
namespace {

constexpr int kWarpLanes = 32;
constexpr unsigned kAllLanes = 0xFFFFFFFF;
constexpr int kTilesPerBlock = 4;
constexpr int kBlockThreads = kTilesPerBlock * kWarpLanes;

// A warp takes a tile, and each lane one run of it, a 128-byte line at a time.
constexpr int kLineWords = 128 / sizeof(uint4);
constexpr int kRunWords = 16 * kLineWords;
constexpr int64_t kTileBytes = int64_t{kWarpLanes} * kRunWords * sizeof(uint4);

// A line for each lane. The extra word puts neighbouring lanes in different banks.
using Stage = uint4[kWarpLanes][kLineWords + 1];

// Tiles start at multiples of 16 bytes, so the first and the last may be partial.
struct Tiling {
  explicit Tiling(const Values& all)
      : values(all),
        per_tile(kTileBytes / all.element_bytes()),
        skew(static_cast<int64_t>(reinterpret_cast<uintptr_t>(all.data) % sizeof(uint4)) / all.element_bytes()),
        tiles(ceil_div(all.count + skew, per_tile)) {}

  __device__ Values tile(int64_t index) const {
    return index == 0 ? values.part(0, per_tile - skew) : values.part(index * per_tile - skew, per_tile);
  }

  Values values;
  int64_t per_tile;
  int64_t skew;
  int64_t tiles;
};

struct Join {
  template <class Piece>
  __device__ Piece operator()(const Piece& left, const Piece& right) const {
    return join(left, right);
  }
};

__device__ int lane_index() { return static_cast<int>(threadIdx.x % kWarpLanes); }
__device__ int warp_index() { return static_cast<int>(threadIdx.x / kWarpLanes); }
__device__ int64_t tile_index() { return int64_t{blockIdx.x} * kTilesPerBlock + warp_index(); }

// Appends this lane's run of a whole tile. Eight lanes load each line together, so that every load is coalesced and
// 16 bytes wide, and shared memory hands the line to the lane that owns it.
template <class Element, class Sum, class Piece>
__device__ void append_staged(const Values& tile, Stage& stage, Piece& piece) {
  constexpr int kLinesPerLoad = kWarpLanes / kLineWords;
  const int row = lane_index() / kLineWords;
  const int column = lane_index() % kLineWords;
  const uint4* source = static_cast<const uint4*>(tile.data) + row * kRunWords + column;
  for (int line = 0; line < kRunWords / kLineWords; ++line, source += kLineWords) {
    uint4 loaded[kLineWords];
#pragma unroll
    for (int i = 0; i < kLineWords; ++i) loaded[i] = __ldg(source + i * kLinesPerLoad * kRunWords);
    __syncwarp();
#pragma unroll
    for (int i = 0; i < kLineWords; ++i) stage[i * kLinesPerLoad + row][column] = loaded[i];
    __syncwarp();
#pragma unroll 2
    for (int i = 0; i < kLineWords; ++i) {
      const uint4 word = stage[lane_index()][i];
      Element elements[sizeof word / sizeof(Element)];
      memcpy(elements, &word, sizeof word);
#pragma unroll
      for (const Element element : elements) piece.append(static_cast<Sum>(tile.encoding.units(element)));
    }
  }
}

template <class Element, class Sum, class Piece>
__device__ void append_directly(const Values& tile, Piece& piece) {
  const int64_t end = split_point(tile.count, kWarpLanes, lane_index() + 1);
  for (int64_t i = split_point(tile.count, kWarpLanes, lane_index()); i < end; ++i) {
    piece.append(static_cast<Sum>(tile.encoding.units(static_cast<const Element*>(tile.data)[i])));
  }
}

template <class Element>
using NarrowestSum = std::conditional_t<std::is_integral_v<Element> && sizeof(Element) <= 4, int32_t, int64_t>;

// The outline or summary of this lane's run. If any lane's sums wrapped, the warp starts again with wider ones.
template <template <class, class> class Piece, class Element, class Sum = NarrowestSum<Element>>
__device__ Piece<Wide, int64_t> reduce_run(const Values& tile, Stage& stage) {
  Piece<Sum, int32_t> run;
  if (sizeof(Sum) < sizeof(Wide) && tile.count * int64_t{sizeof(Element)} == kTileBytes) {
    append_staged<Element, Sum>(tile, stage, run);
  } else {
    append_directly<Element, Sum>(tile, run);
  }
  constexpr bool kIsSmall = std::is_same_v<Element, int8_t> || std::is_same_v<Element, int16_t>;
  if constexpr (!kIsSmall && sizeof(Sum) == sizeof(NarrowestSum<Element>)) {
    using Wider = std::conditional_t<sizeof(Sum) == 4, int64_t, Wide>;
    if (__all_sync(kAllLanes, run.is_exact()) == 0) return reduce_run<Piece, Element, Wider>(tile, stage);
  }
  return widened(run);
}

// Mapping: a warp for each tile. Cost: reads every value once, with four integer operations; bandwidth is the limit.
template <class Element>
__global__ void __launch_bounds__(kBlockThreads) outline_tiles(Tiling tiling, Outline* outlines) {
  using Reduce = cub::WarpReduce<Outline>;
  __shared__ Stage stages[kTilesPerBlock];
  __shared__ typename Reduce::TempStorage storage[kTilesPerBlock];
  if (tile_index() >= tiling.tiles) return;
  const Outline run = reduce_run<BasicOutline, Element>(tiling.tile(tile_index()), stages[warp_index()]);
  const Outline tile = Reduce(storage[warp_index()]).Reduce(run, Join{});
  if (lane_index() == 0) outlines[tile_index()] = tile;
}

// Unlike cub::DeviceReduce, this algorithm and cub::WarpReduce keep their operands in order.
using JoinSummaries = cub::BlockReduce<Summary, kBlockThreads, cub::BLOCK_REDUCE_WARP_REDUCTIONS>;

// Mapping: as above, with one summary from each block. Cost: nearly nothing, unless ties put winners in many tiles.
template <class Element>
__global__ void __launch_bounds__(kBlockThreads) summarize_tiles(Tiling tiling, OutlineView outlines, Summary* blocks) {
  __shared__ Stage stages[kTilesPerBlock];
  __shared__ JoinSummaries::TempStorage storage;
  const int64_t tile = tile_index();
  const bool exists = tile < tiling.tiles;
  const bool matters = exists && holds_positions(outlines.pieces[tile], outlines.setting(tile, {}), outlines.whole());
  if (__syncthreads_or(matters) == 0) {
    if (threadIdx.x != 0) return;
    Outline all;
    for (int64_t t = tile; t < smaller(tile + kTilesPerBlock, tiling.tiles); ++t) all = join(all, outlines.pieces[t]);
    blocks[blockIdx.x] = {all};
    return;
  }
  Summary run;
  if (matters) {
    run = reduce_run<BasicSummary, Element>(tiling.tile(tile), stages[warp_index()]);
  } else if (exists && lane_index() == 0) {
    run.outline = outlines.pieces[tile];
  }
  const Summary block = JoinSummaries(storage).Reduce(run, Join{});
  if (threadIdx.x == 0) blocks[blockIdx.x] = block;
}

// Joins each kBlockThreads consecutive summaries.
__global__ void __launch_bounds__(kBlockThreads) join_summaries(const Summary* parts, int64_t count, Summary* joined) {
  __shared__ JoinSummaries::TempStorage storage;
  const int64_t index = int64_t{blockIdx.x} * kBlockThreads + threadIdx.x;
  const Summary block = JoinSummaries(storage).Reduce(index < count ? parts[index] : Summary{}, Join{});
  if (threadIdx.x == 0) joined[blockIdx.x] = block;
}

LaunchShape shape_of(int64_t blocks) { return {dim3(static_cast<unsigned>(blocks)), dim3(kBlockThreads)}; }

}  // namespace

Summary summarize(const Device& device, const Values& values) {
  const Tiling tiling(values);
  const int64_t blocks = ceil_div(tiling.tiles, kTilesPerBlock);
  const int64_t groups = ceil_div(blocks, kBlockThreads);
  const Outlines outlines(device, tiling.tiles);
  const DeviceBuffer<Summary> summaries(device, blocks + groups);
  values.visit([&]<class Element>(const Element* /*elements*/) {
    launch(device, outline_tiles<Element>, shape_of(blocks), tiling, outlines.view().pieces);
    outlines.scan();
    launch(device, summarize_tiles<Element>, shape_of(blocks), tiling, outlines.view(), summaries.data());
  });
  launch(device, join_summaries, shape_of(groups), summaries.data(), blocks, summaries.data() + blocks);

  std::vector<Summary> parts(static_cast<size_t>(groups));
  device.copy(parts.data(), summaries.data() + blocks, groups);
  device.wait();
  Summary whole;
  for (const Summary& part : parts) whole = join(whole, part);
  return whole;
}

}  // namespace gpualgo::mss::gpu
