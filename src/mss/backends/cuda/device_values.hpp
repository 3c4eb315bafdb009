// Getting a caller's values to the devices that work on them, and results back.
#pragma once

#include <cstdint>
#include <string_view>
#include <vector>

#include "core/hardware/cuda/runtime.hpp"
#include "core/memory/host_buffer.hpp"
#include "mss/model/values.hpp"

namespace gpualgo::mss::gpu {

// The devices in the context's list. If it has no list, a device array is worked on where it is.
// Only the thread that called the library may use this, because it waits for device arrays that other devices will
// read.
std::vector<int> devices_for(const Job& job, const Values& values);

bool is_on(int device, const void* array, gpualgo_memory_t memory);

// Refuses what exceeds the context's memory limit. Without a limit, the allocation itself is the check, since
// asking the driver for free memory takes longer than a short job.
void require_device_memory(const Job& job, int64_t bytes, std::string_view purpose);

// The values and their score table on one device, copied there if need be.
class DeviceValues {
 public:
  DeviceValues(const Device& device, const Values& values, Lifetime lifetime = Lifetime::scratch);
  const Values& values() const { return values_; }

 private:
  DeviceBuffer<char> elements_;
  DeviceBuffer<ScoreTable> table_;
  Values values_;
};

// Waits for the device.
template <class T>
std::vector<T> download(const Device& device, const T* items, int64_t count) {
  std::vector<T> copy;
  reserve_large(copy, count);
  copy.resize(static_cast<size_t>(count));
  device.copy(copy.data(), items, count);
  device.wait();
  return copy;
}

}  // namespace gpualgo::mss::gpu
