// What the runs of both kinds share on a GPU: their counts, and the measuring of those.
#pragma once

#include <vector>

#include "core/hardware/cuda/runtime.hpp"
#include "ps/semantics/fixed/runs.hpp"

namespace gpualgo::ps {

// Device memory that lasts from call to call.
template <class T>
DeviceBuffer<T> lasting(const Device& device, int64_t count) {
  return DeviceBuffer<T>(device, count, Lifetime::lasting);
}

template <class T>
std::vector<T> downloaded(const Device& device, const T* values, int64_t count) {
  std::vector<T> copy(count);
  device.copy(copy.data(), values, count);
  device.wait();
  return copy;
}

// Fills `copies` arrays of `bytes` each, one after another, with the same bytes from the host.
void fill_with_copies(const Device& device, void* target, const void* source, int64_t bytes, int64_t copies);

class DeviceRuns : public Runs {
 public:
  DeviceRuns(int device, int32_t slots) : device_id(device), slots_(slots) {}

  gpualgo_backend_t backend() const final { return GPUALGO_BACKEND_CUDA; }
  int64_t capacity() const final { return capacity_; }
  void start(const Job& job, const RunState& state, int64_t first_seed, int64_t runs) final;
  std::span<const RunStatus> advance(const Job& job, int64_t last_step, const StepLog& log) final;
  void measure(const Job& job, const Probes& probes, const MomentsOf& moments_of) final;
  RunState state(const Job& job) final;

 protected:
  // A copy on the device that lasts as long as the runs do.
  template <class T>
  const T* upload_table(const Device& device, const std::vector<T>& values) {
    const auto bytes = static_cast<int64_t>(values.size() * sizeof(T));
    std::byte* const copy = arrays_.emplace_back(lasting<std::byte>(device, bytes)).data();
    device.copy_bytes(copy, values.data(), bytes);
    table_bytes_ += bytes;
    return reinterpret_cast<const T*>(copy);
  }
  // How many of `runs` fit beside the tables, if each takes `bytes_each`. Throws a DeviceFailure if none does.
  int64_t runs_that_fit(const Device& device, int64_t runs, int64_t bytes_each, int64_t other_bytes = 0) const;
  void allocate_counts(const Device& device, int64_t capacity);
  // These deal with all of a state but its counts and steps.
  virtual void load(const Device& device, const RunState& state) = 0;
  virtual void store(const Device& device, RunState& state) = 0;
  // Takes the runs from step `from` to `to`, and updates `statuses`.
  virtual void take_steps(const Device& device, int64_t from, int64_t to, const StepLog& log) = 0;

  int device_id;
  DeviceBuffer<int64_t> counts;  // By run, then by slot.
  std::vector<RunStatus> statuses;
  int64_t seed = 0;  // Of the first run.

 private:
  int32_t slots_;
  int64_t capacity_ = 0;
  int64_t steps_ = 0;  // Of the runs that have not halted.
  int64_t steps_per_wait_ = 64;
  std::vector<DeviceBuffer<std::byte>> arrays_;
  int64_t table_bytes_ = 0;
  const int64_t* probe_starts_ = nullptr;
  const int32_t* probe_slots_ = nullptr;
};

}  // namespace gpualgo::ps
