// Answers and maximal segments in a device's memory, and their two ways out: to the host, or into a result.
#pragma once

#include <cstdint>
#include <functional>
#include <memory>

#include "core/hardware/cuda/runtime.hpp"
#include "mss/model/device_result.hpp"

namespace gpualgo::mss::gpu {

struct DeviceList {
  DeviceBuffer<int64_t> offsets;  // One more than there are records, or none if no list was asked for.
  DeviceBuffer<Segment> segments;
};

struct DeviceRecords {
  DeviceBuffer<Answer> answers;
  DeviceList maximal;
};

Records download_records(const Device& device, const DeviceRecords& records);

// Calls solve() once the caller's stream and `device` have finished their work, with a Device whose scratch memory
// outlives the call. Only the thread that called the library may use this.
std::unique_ptr<DeviceResult> keep_records(const Device& device,
                                           const std::function<DeviceRecords(const Device&)>& solve);

}  // namespace gpualgo::mss::gpu
