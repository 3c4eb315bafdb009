// The best block on devices. Each device builds the whole table of prefix sums, and takes a share of the tiles.

#include <algorithm>
#include <cub/block/block_reduce.cuh>
#include <cub/warp/warp_scan.cuh>
#include <optional>
#include <vector>

#include "core/call/parallel.hpp"
#include "core/hardware/cuda/launch.cuh"
#include "mss/backends/cuda/device_values.hpp"
#include "mss/backends/cuda/for_each.cuh"
#include "mss/block/solve.hpp"
#include "mss/block/tile_bounds.hpp"
#include "mss/tuning.hpp"

namespace gpualgo::mss {
namespace gpu {
namespace {

// A block of 16 x 16 threads takes a tile, and each thread 4 x 4 of its bands.
constexpr int kThreadsAcross = 16;
constexpr int kThreadEdges = 4;
constexpr int kBlockThreads = kThreadsAcross * kThreadsAcross;
constexpr int kPanelEdges = kThreadsAcross * kThreadEdges;
// Kadane steps between two checks for cancellation.
constexpr int64_t kStepsPerLaunch = int64_t{1} << 36;
constexpr int kThreadBands = kThreadEdges * kThreadEdges;
constexpr int64_t kMostLocatedTiles = 64;

template <class Sum>
constexpr Sum kLeast = -kSumBound<Sum> - kSumBound<Sum>;

// Fills each plane with the prefix sums of its own layer, with a warp for each position along.
// A panel is narrower than kPanelEdges only if it is the only one.
template <class Sum>
__global__ void __launch_bounds__(kBlockThreads) fill_lines(BandLayout layout, Values values, Sum* table) {
  using Scan = cub::WarpScan<Sum>;
  __shared__ typename Scan::TempStorage storage[kBlockThreads / kWarpLanes];
  const int64_t line = thread_in_grid() / kWarpLanes;
  if (line >= layout.outer.size * layout.along.size) return;
  const int64_t layer = line / layout.along.size;
  const int64_t position = line % layout.along.size;
  const int64_t first = layer * layout.outer.stride + position * layout.along.stride;
  Sum before = 0;
  for (int64_t start = 0; start < layout.panels * layout.width; start += kWarpLanes) {
    const int64_t edge = start + threadIdx.x % kWarpLanes;
    const Sum value = edge < layout.across.size ? static_cast<Sum>(values[first + edge * layout.across.stride]) : 0;
    Sum prefix = 0;
    Sum total = 0;
    Scan(storage[threadIdx.x / kWarpLanes]).ExclusiveSum(value, prefix, total);
    if (edge % kPanelEdges < layout.width) {
      table[layout.panel_start(layer + 1, edge / kPanelEdges) + position * layout.width + edge % kPanelEdges] =
          before + prefix;
    }
    before += total;
  }
}

template <class Sum>
struct LayerAccumulator {
  BandLayout layout;
  Sum* table;
  __device__ void operator()(int64_t cell) const { accumulate_layers(layout, cell, table); }
};

struct Larger {
  template <class Sum>
  __device__ Sum operator()(Sum a, Sum b) const {
    return larger(a, b);
  }
};

struct Better {
  __device__ Block operator()(const Block& a, const Block& b) const { return better(a, b); }
};

__device__ int near_group() { return static_cast<int>(threadIdx.x) / kThreadsAcross; }
__device__ int far_group() { return static_cast<int>(threadIdx.x) % kThreadsAcross; }
__device__ int64_t near_edge(const Tile& tile, int i) {
  return tile.near_panel * kPanelEdges + near_group() * kThreadEdges + i;
}
__device__ int64_t far_edge(const Tile& tile, int j) {
  return tile.far_panel * kPanelEdges + far_group() * kThreadEdges + j;
}

// A thread's edges at one position, aligned for wide loads.
template <class Sum>
struct alignas(16) EdgeSums {
  Sum at[kThreadEdges];
};

// The tiles of one launch: those that `listed` names or, if it is null, those from `first` on.
struct LaunchTiles {
  int64_t first;
  int64_t count;
  const int64_t* listed;

  __device__ int64_t operator[](int64_t index) const {
    return listed != nullptr ? listed[first + index] : first + index;
  }
};

// The greatest sum in each tile. The two panels pass through shared memory, some positions at a time.
// Cost: two wide loads from shared memory feed 16 steps of three integer operations.
template <class Sum>
__global__ void __launch_bounds__(kBlockThreads)
    sum_tiles(BandLayout layout, const Sum* table, LaunchTiles tiles, Sum* sums) {
  using Reduce = cub::BlockReduce<Sum, kBlockThreads>;
  constexpr int kPositions = 128 / sizeof(Sum);
  __shared__ typename Reduce::TempStorage storage;
  __shared__ EdgeSums<Sum> nears[kPositions][kThreadsAcross];
  __shared__ EdgeSums<Sum> fars[kPositions][kThreadsAcross];
  const Tile tile = layout.tile(tiles[blockIdx.x]);
  const int edge = static_cast<int>(threadIdx.x) % kPanelEdges;
  const auto source_in = [&](int64_t panel) {
    return SlabEdge<Sum>(layout, table, tile.slab, smaller(panel * kPanelEdges + edge, layout.across.size));
  };
  const SlabEdge<Sum> near_source = source_in(tile.near_panel);
  const SlabEdge<Sum> far_source = source_in(tile.far_panel);
  Sum ending_here[kThreadEdges][kThreadEdges] = {};
  Sum bests[kThreadEdges][kThreadEdges];
#pragma unroll
  for (int band = 0; band < kThreadBands; ++band) bests[band / kThreadEdges][band % kThreadEdges] = kLeast<Sum>;

  for (int64_t start = 0; start < layout.along.size; start += kPositions) {
    const auto positions = static_cast<int>(smaller<int64_t>(kPositions, layout.along.size - start));
    __syncthreads();
#pragma unroll
    for (int round = 0; round < kPositions; round += kBlockThreads / kPanelEdges) {
      const int position = round + static_cast<int>(threadIdx.x) / kPanelEdges;
      const int64_t offset = (start + smaller(position, positions - 1)) * layout.width;
      nears[position][edge / kThreadEdges].at[edge % kThreadEdges] = near_source.at(offset);
      fars[position][edge / kThreadEdges].at[edge % kThreadEdges] = far_source.at(offset);
    }
    __syncthreads();
#pragma unroll 4
    for (int position = 0; position < positions; ++position) {
      const EdgeSums<Sum> near = nears[position][near_group()];
      const EdgeSums<Sum> far = fars[position][far_group()];
#pragma unroll
      for (int band = 0; band < kThreadBands; ++band) {
        const int i = band / kThreadEdges;
        const int j = band % kThreadEdges;
        ending_here[i][j] = plus(larger<Sum>(ending_here[i][j], 0), minus(far.at[j], near.at[i]));
        bests[i][j] = larger(bests[i][j], ending_here[i][j]);
      }
    }
  }

  Sum best = kLeast<Sum>;
#pragma unroll
  for (int i = 0; i < kThreadEdges; ++i) {
#pragma unroll
    for (int j = 0; j < kThreadEdges; ++j) {
      if (layout.is_band(near_edge(tile, i), far_edge(tile, j))) best = larger(best, bests[i][j]);
    }
  }
  best = Reduce(storage).Reduce(best, Larger{});
  if (threadIdx.x == 0) sums[blockIdx.x] = best;
}

// Finds the corners, in the tiles whose sum is `greatest`. Bands that cannot beat `known` are skipped.
// blockIdx.y says which of its kThreadBands bands each thread takes.
template <class Sum>
__global__ void __launch_bounds__(kBlockThreads)
    locate_in_tiles(BandLayout layout, const Sum* table, LaunchTiles tiles, const Sum* sums, Sum greatest, Block known,
                    Block* blocks) {
  using Reduce = cub::BlockReduce<Block, kBlockThreads>;
  __shared__ typename Reduce::TempStorage storage;
  Block best = known;
  for (int64_t index = blockIdx.x; index < tiles.count; index += gridDim.x) {
    if (sums[index] != greatest) continue;
    const Tile tile = layout.tile(tiles[index]);
    const auto own = static_cast<int>(blockIdx.y);
    const Interval<int64_t> band{near_edge(tile, own / kThreadEdges), far_edge(tile, own % kThreadEdges)};
    if (layout.is_band(band.start, band.end) && is_better(layout.block(greatest, tile.slab, band, {0, 1}), best)) {
      best = better(best, best_in_band(layout, table, tile.slab, band));
    }
  }
  best = Reduce(storage).Reduce(best, Better{});
  if (threadIdx.x == 0) blocks[blockIdx.x * kThreadBands + blockIdx.y] = best;
}

// The steps of TileBounder share one kernel, to save compile time.
template <class Sum>
struct BoundingStep {
  enum Kind : uint8_t { kGather, kSumBand, kSumStrip, kBound };

  TileBounder<Sum> bounder;
  Kind kind;
  TileBounds* bounds;

  __device__ void operator()(int64_t index) const {
    if (kind == kGather) bounder.gather(index);
    if (kind == kSumBand) bounder.sum_band(index);
    if (kind == kSumStrip) bounder.sum_strip(index);
    if (kind == kBound) bounds[index] = bounder.bounds(index);
  }
};

// The bounds of all tiles, or none if they would not repay their time or do not fit the memory limit.
template <class Sum>
std::vector<TileBounds> bound_tiles(const Device& device, const BandLayout& layout, const Sum* table) {
  if constexpr (sizeof(Sum) > sizeof(int64_t)) {
    return {};
  } else {
    using Step = BoundingStep<Sum>;
    if (layout.outer.size > 1 || layout.tiles() < kFewestTilesToPrunePerMultiprocessor * device.multiprocessors()) {
      return {};
    }
    TileBounder<Sum> bounder{layout, table};
    const int64_t limit = device.job().requested_memory_limit();
    const int64_t entries = bounder.coarse_entries() + bounder.bands();
    if (limit > 0 && (layout.table_size() + entries) * int64_t{sizeof(Sum)} > limit) return {};
    const DeviceBuffer<Sum> sums(device, entries);
    const DeviceBuffer<typename TileBounder<Sum>::Strip> strips(device, bounder.strip_count());
    const DeviceBuffer<TileBounds> bounds(device, layout.tiles());
    bounder = {layout, table, sums.data(), sums.data() + bounder.coarse_entries(), strips.data()};
    for_each_index(device, bounder.coarse_entries(), Step{bounder, Step::kGather});
    for_each_index(device, bounder.bands(), Step{bounder, Step::kSumBand});
    for_each_index(device, bounder.strip_count(), Step{bounder, Step::kSumStrip});
    for_each_index(device, layout.tiles(), Step{bounder, Step::kBound, bounds.data()});
    return download(device, bounds.data(), bounds.size());
  }
}

// The best block in some tiles, or nothing if sums of this type are too narrow.
template <class Sum>
std::optional<Block> search(const Device& device, const BlockProblem& problem, const BandLayout& layout,
                            Interval<int64_t> tiles) {
  const int64_t per_launch =
      ceil_div(kStepsPerLaunch, kPanelEdges * kPanelEdges * std::max<int64_t>(layout.along.size, kPanelEdges));
  const int64_t most_sums = std::min(per_launch, tiles.length());
  require_device_memory(device.job(), saturating_product(layout.table_size() + most_sums, sizeof(Sum)),
                        "the table of prefix sums");
  const DeviceBuffer<Sum> table(device, layout.table_size());
  const auto shape_of = [](int64_t count, int layers = 1) {
    return LaunchShape{dim3(static_cast<unsigned>(count), layers), dim3(kBlockThreads)};
  };
  launch(device, fill_lines<Sum>, shape_of(ceil_div(layout.outer.size * layout.along.size, kBlockThreads / kWarpLanes)),
         layout, problem.values, table.data());
  if (layout.outer.size > 1) for_each_index(device, layout.plane_size(), LayerAccumulator<Sum>{layout, table.data()});

  // A tile whose bound only equals a known sum is still solved, which keeps the tie rule.
  std::vector<int64_t> promising;
  if (const std::vector<TileBounds> bounds = bound_tiles(device, layout, table.data()); !bounds.empty()) {
    const int64_t reached = std::ranges::max(bounds, {}, &TileBounds::reached).reached;
    if (!problem.bounds.confirm<Sum>(reached)) return std::nullopt;
    for (int64_t tile = tiles.start; tile < tiles.end; ++tile) {
      if (bounds[tile].most >= reached) promising.push_back(tile);
    }
    tiles = {0, std::ssize(promising)};
  }
  const DeviceBuffer<int64_t> listed(device, std::ssize(promising));
  device.copy(listed.data(), promising.data(), listed.size());

  const DeviceBuffer<Sum> sums(device, most_sums);
  const DeviceBuffer<Block> blocks(device, kMostLocatedTiles * kThreadBands);
  Block best;
  for (int64_t first = tiles.start; first < tiles.end; first += per_launch) {
    device.job().report("summing", first - tiles.start, tiles.length());
    const int64_t count = std::min(per_launch, tiles.end - first);
    const LaunchTiles some{first, count, listed.data()};
    launch(device, sum_tiles<Sum>, shape_of(count), layout, table.data(), some, sums.data());
    const Sum greatest = std::ranges::max(download(device, sums.data(), count));
    if (!problem.bounds.confirm<Sum>(greatest)) return std::nullopt;
    if (greatest < best.sum) continue;
    const int64_t locating = std::min(count, kMostLocatedTiles);
    launch(device, locate_in_tiles<Sum>, shape_of(locating, kThreadBands), layout, table.data(), some, sums.data(),
           greatest, best, blocks.data());
    best = std::ranges::min(download(device, blocks.data(), locating * kThreadBands), is_better);
  }
  return best;
}

}  // namespace
}  // namespace gpu

Block best_block_on_cuda(const Job& job, const BlockProblem& problem) {
  const BandLayout layout(problem.shape, gpu::kPanelEdges);
  const std::vector<int> devices = gpu::devices_for(job, problem.values);
  const auto shards = static_cast<int>(std::min(std::ssize(devices), layout.tiles()));
  std::vector<Block> bests(static_cast<size_t>(shards));
  parallel_for(job, shards, shards, [&](int64_t shard, int /*worker*/) {
    const Device device(job, devices[shard]);
    const gpu::DeviceValues on_device(device, problem.values);
    const Interval<int64_t> tiles{split_point(layout.tiles(), shards, shard),
                                  split_point(layout.tiles(), shards, shard + 1)};
    bests[shard] = in_narrowest_sums(problem.bounds, [&]<class Sum>(Sum /*type*/) {
      return gpu::search<Sum>(device, {on_device.values(), problem.shape, problem.bounds}, layout, tiles);
    });
  });
  return std::ranges::min(bests, is_better);
}

}  // namespace gpualgo::mss
