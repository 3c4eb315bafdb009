// Rows on one device, and a search of them.
#pragma once

#include "knn/cuda/kernels.hpp"
#include "knn/cuda/plan.hpp"

namespace gpualgo::knn {

class Shard {
 public:
  // Without a usable frame there is no filter of halves.
  Shard(const Device& device, const Space& space, const Frame& frame, Lifetime lifetime);

  const DeviceRows& rows() const { return rows_; }
  Filter filter() const { return rows_.halves != nullptr ? Filter::halves : Filter::exact_tiles; }
  int64_t queries_per_pass(const Mapping& mapping, int64_t k, int64_t working_bytes) const;

 private:
  DeviceBuffer<std::byte> values_;
  DeviceBuffer<uint8_t> nominal_;
  DeviceBuffer<double> origin_;
  DeviceBuffer<uint16_t> halves_;
  DeviceBuffer<float> biases_;
  DeviceRows rows_{};
};

// Searches when it is made, into `out` and into lists that it holds on the device.
class Pass {
 public:
  // Queries in device memory must be on this device.
  Pass(const Device& device, const Shard& shard, const MatrixView& queries, int64_t k, const Mapping& mapping,
       Tally& tally, DeviceOutput out = {});

  void read_lists(Neighbor* host) const;
  // A query was not finite or a distance overflowed.
  bool is_faulty() const { return is_faulty_; }

 private:
  void run_mapped(const Mapping& mapping);
  void queue_stages(Filter filter, DeviceQueries left) const;
  // Returns how many of `left` it gave up on, having listed them in left.given_up.
  int64_t run_stages(Filter filter, const DeviceQueries& left, Tally& tally);
  PassStatus read_status();

  const Device& device_;
  const DeviceRows& rows_;
  DeviceBuffer<double> values_;
  DeviceBuffer<Neighbor> lists_;
  DeviceBuffer<PassStatus> status_;
  DeviceQueries all_{};
  bool is_faulty_ = false;
};

}  // namespace gpualgo::knn
