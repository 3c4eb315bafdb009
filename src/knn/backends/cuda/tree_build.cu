// Builds the k-d tree. Each round sorts all positions by their node and by that node's widest column, which splits
// every node at its quantiles for several levels at once.
#include <cub/device/device_radix_sort.cuh>

#include "knn/backends/cuda/common.cuh"

namespace gpualgo::knn {
namespace {

constexpr int kFloatBits = 32;

// A node's rows are sorted by (value - middle) / spread in this column, which float32 can tell apart at any scale.
struct Split {
  double middle;
  double spread;
  int64_t column;
};

__global__ void number_row(int32_t* order, int64_t count) {
  if (thread_in_grid() < count) order[thread_in_grid()] = static_cast<int32_t>(thread_in_grid());
}

// A warp for each node, and a lane for each of 32 rows that are spread evenly over the node.
__global__ void choose_split(DeviceRows rows, const int32_t* order, int level, Split* splits) {
  const int64_t index = thread_in_grid() / kWarpLanes;
  if (index >> level != 0) return;
  const int64_t first = rows.tree.first_position(level, index);
  const int64_t size = rows.tree.first_position(level, index + 1) - first;
  const int64_t row = order[first + threadIdx.x % kWarpLanes * size / kWarpLanes];
  Split widest{0, 0, 0};
  for (int64_t j = 0; j < rows.width; ++j) {
    const double value = value_at(rows.values, rows.type, row * rows.width + j);
    double low = value;
    double high = value;
    for (int gap = kWarpLanes / 2; gap > 0; gap /= 2) {
      low = fmin(low, __shfl_xor_sync(kWholeWarp, low, gap));
      high = fmax(high, __shfl_xor_sync(kWholeWarp, high, gap));
    }
    // If the sample is all one point, the columns take turns.
    const bool has_turn = widest.spread == 0 && j == level / kTreeLevelsPerSort % rows.width;
    if (high - low > widest.spread || has_turn) widest = {value, high - low, j};
  }
  if (threadIdx.x % kWarpLanes == kWarpLanes / 2) splits[index] = widest;
}

__global__ void make_sort_key(DeviceRows rows, const int32_t* order, int level, const Split* splits, uint64_t* keys) {
  const int64_t position = thread_in_grid();
  if (position >= rows.count) return;
  const int64_t index = rows.tree.index_holding(level, position);
  const Split split = splits[index];
  const double offset = value_at(rows.values, rows.type, order[position] * rows.width + split.column) - split.middle;
  const auto scaled = static_cast<float>(split.spread > 0 ? offset / split.spread : offset);
  keys[position] = static_cast<uint64_t>(index) << kFloatBits | flipped(__float_as_uint(scaled));
}

__global__ void place_point(DeviceRows rows, const int32_t* order) {
  const int64_t position = thread_in_grid();
  if (position >= rows.count) return;
  const int32_t row = order[position];
  rows.tree.rows[position] = row;
  for (int j = 0; j < rows.tree.width; ++j) {
    rows.tree.points[position * rows.tree.width + j] =
        j < rows.width ? value_at(rows.values, rows.type, row * rows.width + j) : 0;
  }
}

__global__ void measure_node(DeviceTree tree, int level) {
  if (thread_in_grid() >> level == 0) tree.measure((1U << level) + static_cast<uint32_t>(thread_in_grid()));
}

}  // namespace

SortedNumbers::SortedNumbers(const Device& device, int64_t count)
    : device_(device), count_(count), keys_(device, 2 * count), numbers_(device, 2 * count) {}

void SortedNumbers::sort(int key_bits) {
  cub::DoubleBuffer<uint64_t> keys(keys_.data(), keys_.data() + count_);
  cub::DoubleBuffer<int32_t> sorted(numbers(), numbers_.data() + (count_ - start_));
  size_t bytes = 0;
  const auto run = [&](void* scratch) {
    check_cuda(cub::DeviceRadixSort::SortPairs(scratch, bytes, keys, sorted, static_cast<int>(count_), 0, key_bits,
                                               device_.stream()),
               "sorting");
  };
  run(nullptr);
  run(DeviceBuffer<std::byte>(device_, static_cast<int64_t>(bytes)).data());
  start_ = sorted.Current() - numbers_.data();
}

void build_tree(const Device& device, const DeviceRows& rows) {
  const DeviceTree& tree = rows.tree;
  const LaunchShape each_row = thread_for_each(rows.count);
  SortedNumbers order(device, rows.count);
  const DeviceBuffer<Split> splits(device, tree.leaves() / 2);
  launch(device, number_row, each_row, order.numbers(), rows.count);
  for (int level = 0; level < tree.depth; level += kTreeLevelsPerSort) {
    device.job().poll();
    launch(device, choose_split, thread_for_each(int64_t{kWarpLanes} << level), rows, order.numbers(), level,
           splits.data());
    launch(device, make_sort_key, each_row, rows, order.numbers(), level, splits.data(), order.keys());
    order.sort(kFloatBits + level);
  }
  launch(device, place_point, each_row, rows, order.numbers());
  for (int level = tree.depth; level >= 0; --level) {
    launch(device, measure_node, thread_for_each(int64_t{1} << level), tree, level);
  }
}

}  // namespace gpualgo::knn
