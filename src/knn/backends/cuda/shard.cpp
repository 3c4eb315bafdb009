#include "knn/backends/cuda/shard.hpp"

#include <algorithm>

namespace gpualgo::knn {

void copy_in_chunks(const Device& device, void* target, const void* source, int64_t bytes) {
  constexpr int64_t kChunkBytes = 256 << 20;
  for (int64_t at = 0; at < bytes; at += kChunkBytes) {
    device.job().poll();
    device.copy(static_cast<std::byte*>(target) + at, static_cast<const std::byte*>(source) + at,
                std::min(kChunkBytes, bytes - at));
  }
}

template <class T>
T* Shard::allocate(const Device& device, int64_t count) {
  return reinterpret_cast<T*>(buffers_.emplace_back(device, count * int64_t{sizeof(T)}, lifetime_).data());
}

template <class T>
T* Shard::upload(const Device& device, const T* values, int64_t count) {
  T* const copy = allocate<T>(device, count);
  copy_in_chunks(device, copy, values, count * int64_t{sizeof(T)});
  return copy;
}

Shard::Shard(const Device& device, const IndexedRows& indexed, Lifetime lifetime)
    : lifetime_(lifetime),
      rows_{.values = indexed.values.data,
            .count = indexed.values.rows,
            .width = indexed.values.width,
            .type = indexed.values.type,
            .metric = indexed.metric,
            .permutation = RowPermutation::over(indexed.values.rows),
            .filter = first_filter(indexed)} {
  if (!is_held_by(device, indexed.values)) {
    rows_.values = upload(device, indexed.values.row_start(0), indexed.values.bytes());
  }
  if (indexed.nominal != nullptr) rows_.nominal = upload(device, indexed.nominal, rows_.width);
  if (rows_.filter == GpuFilter::tree) make_tree(device);
  if (scores_rows(rows_.filter)) make_points(device, indexed);
  device.wait();  // Other threads' streams may use the shard next.
}

void Shard::make_points(const Device& device, const IndexedRows& indexed) {
  const DataRange data_range = measure_range(device, rows_);
  if (!data_range.usable) {
    rows_.filter = GpuFilter::exact_tiles;
    return;
  }
  std::vector<double> origin = data_range.medians;
  if (rows_.filter == GpuFilter::fp16) {
    rows_.quantizer = Fp16Quantizer::over(data_range, rows_.width);
  } else {
    rows_.bytes = ByteQuantizer::over(indexed, data_range, origin.data());
  }
  rows_.origin = upload(device, origin.data(), rows_.width);
  if (rows_.filter == GpuFilter::bytes) return;
  // Lasting memory is slow to allocate, so the biases follow the points in one buffer.
  const int64_t positions = round_up(rows_.count, kTileRows);
  const int64_t words = positions * point_bytes(rows_.filter, rows_.width) / int64_t{sizeof(uint32_t)};
  rows_.words = allocate<uint32_t>(device, words + positions);
  rows_.fp16 = reinterpret_cast<uint16_t*>(rows_.words);
  rows_.biases = reinterpret_cast<float*>(rows_.words + words);
  pack_rows(device, rows_);
}

void Shard::make_tree(const Device& device) {
  DeviceTree& tree = rows_.tree = DeviceTree::shaped(rows_.count, rows_.width);
  const int64_t nodes = 2 * int64_t{tree.leaves()};
  const int64_t doubles = (2 * nodes + tree.count) * tree.width;
  tree.boxes = allocate<double>(device, doubles + ceil_div(nodes + tree.count, 2));
  tree.points = tree.boxes + 2 * nodes * tree.width;
  tree.least_rows = reinterpret_cast<int32_t*>(tree.boxes + doubles);
  tree.rows = tree.least_rows + nodes;
  build_tree(device, rows_);
}

}  // namespace gpualgo::knn
