// Prefix scans that the kernels of several files need.
#pragma once

#include <cstdint>

#include "core/hardware/cuda/runtime.hpp"
#include "mss/model/summary.hpp"

namespace gpualgo::mss::gpu {

// The SumSummary of each of some consecutive parts, in device memory, and their scans from both ends.
struct ScanView {
  SumSummary* parts;
  SumSummary* up_to;  // up_to[i] joins parts 0 to i.
  SumSummary* from;   // from[i] joins part i and all later parts.
  int64_t count;

  GPUALGO_HOST_DEVICE const SumSummary& whole() const { return from[0]; }
  GPUALGO_HOST_DEVICE Surroundings surroundings(int64_t part, const Surroundings& outer) const {
    return between(part > 0 ? up_to[part - 1] : SumSummary{}, part + 1 < count ? from[part + 1] : SumSummary{}, outer);
  }
};

// Owns the memory of a ScanView.
class SummaryScan {
 public:
  SummaryScan(const Device& device, int64_t count);

  ScanView view() const { return {buffer_.data(), buffer_.data() + count_, buffer_.data() + 2 * count_, count_}; }
  // Queues both scans. The kernel that writes `parts` must have been queued already.
  void scan() const;

 private:
  const Device& device_;
  int64_t count_;
  DeviceBuffer<SumSummary> buffer_;
};

enum class Combine : uint8_t { sum, maximum };
// Queues an exclusive scan that starts from 0, in place.
void scan_exclusively(const Device& device, int64_t* numbers, int64_t size, Combine how);

}  // namespace gpualgo::mss::gpu
