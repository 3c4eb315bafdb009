// The best block on devices. Each builds the whole table, and takes a share of the tiles.

#include <algorithm>
#include <cub/block/block_reduce.cuh>
#include <optional>

#include "core/cuda/launch.cuh"
#include "core/parallel.hpp"
#include "mss/block/solve.hpp"
#include "mss/cuda/algorithms.cuh"
#include "mss/cuda/placement.hpp"

namespace gpualgo::mss {
namespace gpu {
namespace {

// A block of 16 x 16 threads takes a tile, and each thread 4 x 4 of its bands.
constexpr int kThreadsAcross = 16;
constexpr int kThreadEdges = 4;
constexpr int kBlockThreads = kThreadsAcross * kThreadsAcross;
constexpr int64_t kPanelEdges = kThreadsAcross * kThreadEdges;
// Kadane steps between two looks at cancellation.
constexpr int64_t kStepsPerLaunch = int64_t{1} << 36;
constexpr int64_t kMostLocatingBlocks = 1024;

template <class Sum>
constexpr Sum kLeast = -kFar<Sum> - kFar<Sum>;

template <class Sum>
struct LineFiller {
  BandLayout layout;
  Values values;
  Sum* table;
  __host__ __device__ void operator()(int64_t line) const {
    fill_line(layout, values, line / layout.along.size, line % layout.along.size, table);
  }
};

template <class Sum>
struct LayerAccumulator {
  BandLayout layout;
  Sum* table;
  __host__ __device__ void operator()(int64_t cell) const { accumulate_layers(layout, cell, table); }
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

// Neighbouring threads take neighbouring far edges, so that their loads coalesce.
__device__ int64_t near_edge(const BandLayout& layout, const Tile& tile, int i) {
  return tile.near_panel * layout.width + i * kThreadsAcross + threadIdx.x / kThreadsAcross;
}
__device__ int64_t far_edge(const BandLayout& layout, const Tile& tile, int j) {
  return tile.far_panel * layout.width + j * kThreadsAcross + threadIdx.x % kThreadsAcross;
}

// The greatest sum in each tile from `first` on. Cost: 8 cached loads feed 16 steps of three integer operations.
template <class Sum>
__global__ void __launch_bounds__(kBlockThreads)
    sum_tiles(BandLayout layout, const Sum* table, int64_t first, Sum* sums) {
  using Reduce = cub::BlockReduce<Sum, kBlockThreads>;
  __shared__ typename Reduce::TempStorage storage;
  const Tile tile = layout.tile(first + blockIdx.x);
  SlabEdge<Sum> nears[kThreadEdges];
  SlabEdge<Sum> fars[kThreadEdges];
  Sum ending_here[kThreadEdges][kThreadEdges] = {};
  Sum bests[kThreadEdges][kThreadEdges];
#pragma unroll
  for (int i = 0; i < kThreadEdges; ++i) {
    nears[i] = {layout, table, tile.slab, smaller(near_edge(layout, tile, i), layout.across.size)};
    fars[i] = {layout, table, tile.slab, smaller(far_edge(layout, tile, i), layout.across.size)};
#pragma unroll
    for (int j = 0; j < kThreadEdges; ++j) bests[i][j] = kLeast<Sum>;
  }

#pragma unroll 2
  for (int64_t offset = 0; offset < layout.panel_size(); offset += layout.width) {
    Sum far[kThreadEdges];
#pragma unroll
    for (int j = 0; j < kThreadEdges; ++j) far[j] = fars[j].at(offset);
#pragma unroll
    for (int i = 0; i < kThreadEdges; ++i) {
      const Sum near = nears[i].at(offset);
#pragma unroll
      for (int j = 0; j < kThreadEdges; ++j) {
        ending_here[i][j] = plus(larger<Sum>(ending_here[i][j], 0), minus(far[j], near));
        bests[i][j] = larger(bests[i][j], ending_here[i][j]);
      }
    }
  }

  Sum best = kLeast<Sum>;
#pragma unroll
  for (int i = 0; i < kThreadEdges; ++i) {
#pragma unroll
    for (int j = 0; j < kThreadEdges; ++j) {
      if (layout.is_band(near_edge(layout, tile, i), far_edge(layout, tile, j))) best = larger(best, bests[i][j]);
    }
  }
  best = Reduce(storage).Reduce(best, Larger{});
  if (threadIdx.x == 0) sums[blockIdx.x] = best;
}

// Finds the corners, in those of `count` tiles whose sum is `greatest`. Bands that cannot beat `known` are skipped.
template <class Sum>
__global__ void __launch_bounds__(kBlockThreads)
    locate_in_tiles(BandLayout layout, const Sum* table, int64_t first, int64_t count, const Sum* sums, Sum greatest,
                    Block known, Block* blocks) {
  using Reduce = cub::BlockReduce<Block, kBlockThreads>;
  __shared__ typename Reduce::TempStorage storage;
  Block best = known;
  for (int64_t index = blockIdx.x; index < count; index += gridDim.x) {
    if (sums[index] != greatest) continue;
    const Tile tile = layout.tile(first + index);
    for (int pair = 0; pair < kThreadEdges * kThreadEdges; ++pair) {
      const Span<int64_t> band{near_edge(layout, tile, pair / kThreadEdges),
                               far_edge(layout, tile, pair % kThreadEdges)};
      if (layout.is_band(band.start, band.end) && is_better(layout.block(greatest, tile.slab, band, {0, 1}), best)) {
        best = better(best, best_in_band(layout, table, tile.slab, band));
      }
    }
  }
  best = Reduce(storage).Reduce(best, Better{});
  if (threadIdx.x == 0) blocks[blockIdx.x] = best;
}

// The best block in some tiles, or nothing if sums of this type are too narrow.
template <class Sum>
std::optional<Block> search(const Device& device, const BlockProblem& problem, const BandLayout& layout,
                            Span<int64_t> tiles) {
  const int64_t per_launch =
      ceil_div(kStepsPerLaunch, kPanelEdges * kPanelEdges * std::max(layout.along.size, kPanelEdges));
  const int64_t most_sums = std::min(per_launch, tiles.length());
  require_device_memory(device.job(), saturating_product(layout.table_size() + most_sums, sizeof(Sum)),
                        "the table of prefix sums");
  const DeviceBuffer<Sum> table(device, layout.table_size());
  for_each_index(device, layout.outer.size * layout.along.size, LineFiller<Sum>{layout, problem.values, table.data()});
  if (layout.outer.size > 1) for_each_index(device, layout.plane_size(), LayerAccumulator<Sum>{layout, table.data()});

  const DeviceBuffer<Sum> sums(device, most_sums);
  const DeviceBuffer<Block> blocks(device, kMostLocatingBlocks);
  const auto shape_of = [](int64_t count) {
    return LaunchShape{dim3(static_cast<unsigned>(count)), dim3(kBlockThreads)};
  };
  Block best;
  for (int64_t first = tiles.start; first < tiles.end; first += per_launch) {
    device.job().report("summing", first - tiles.start, tiles.length());
    const int64_t count = std::min(per_launch, tiles.end - first);
    launch(device, sum_tiles<Sum>, shape_of(count), layout, table.data(), first, sums.data());
    const Sum greatest = std::ranges::max(download(device, sums.data(), count));
    if (!problem.bounds.confirm<Sum>(greatest)) return std::nullopt;
    if (greatest < best.sum) continue;
    const int64_t locating = std::min(count, kMostLocatingBlocks);
    launch(device, locate_in_tiles<Sum>, shape_of(locating), layout, table.data(), first, count, sums.data(), greatest,
           best, blocks.data());
    best = std::ranges::min(download(device, blocks.data(), locating), is_better);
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
    const gpu::PlacedValues placed(device, problem.values);
    const Span<int64_t> tiles{split_point(layout.tiles(), shards, shard),
                              split_point(layout.tiles(), shards, shard + 1)};
    bests[shard] = in_narrowest_sums(problem.bounds, [&]<class Sum>(Sum /*type*/) {
      return gpu::search<Sum>(device, {placed.values(), problem.shape, problem.bounds}, layout, tiles);
    });
  });
  return std::ranges::min(bests, is_better);
}

}  // namespace gpualgo::mss
