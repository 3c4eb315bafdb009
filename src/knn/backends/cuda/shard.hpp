// Rows on one device, with the index of their first filter.
#pragma once

#include <vector>

#include "knn/backends/cuda/kernels.hpp"

namespace gpualgo::knn {

class Shard {
 public:
  // Rows that are on this device already are used where they are, and must outlive the shard.
  Shard(const Device& device, const IndexedRows& indexed, Lifetime lifetime);

  const DeviceRows& rows() const { return rows_; }

 private:
  template <class T>
  T* allocate(const Device& device, int64_t count);
  template <class T>
  T* upload(const Device& device, const T* values, int64_t count);
  void make_points(const Device& device, const IndexedRows& indexed);
  void make_tree(const Device& device);

  Lifetime lifetime_;
  std::vector<DeviceBuffer<std::byte>> buffers_;
  DeviceRows rows_;
};

inline bool is_held_by(const Device& device, const ArrayView& array) {
  return array.memory == GPUALGO_MEMORY_DEVICE && device_holding(array.data, "the rows") == device.id();
}

// Copies in chunks, so that cancelling is prompt.
void copy_in_chunks(const Device& device, void* target, const void* source, int64_t bytes);

}  // namespace gpualgo::knn
