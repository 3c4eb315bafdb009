#include <algorithm>

#include "core/hardware/cuda/launch.cuh"
#include "ps/semantics/fixed/device_runs.hpp"
#include "ps/tuning.hpp"

namespace gpualgo::ps {
namespace {

constexpr int kThreads = 128;

// Mapping: one thread for each probe and each of `parts` parts of the runs. Neighbouring threads read neighbouring
//          slots of one run.
// Cost:    reads the chosen counts once, and writes 64 bytes for each thread.
__global__ void __launch_bounds__(kThreads)
    measure_probes(const int64_t* counts, int64_t slots, int64_t runs, const int64_t* starts, const int32_t* listed,
                   int64_t probes, int64_t parts, Moments* moments) {
  const int64_t thread = thread_in_grid();
  if (thread >= probes * parts) return;
  const int64_t first = starts[thread % probes];
  const int64_t end = starts[thread % probes + 1];
  Moments own;
  for (int64_t run = thread / probes; run < runs; run += parts) {
    Count total = 0;
    for (int64_t i = first; i < end; ++i) total += counts[run * slots + listed[i]];
    if (total != 0) own.add(total);
  }
  moments[thread] = own;
}

}  // namespace

void fill_with_copies(const Device& device, void* target, const void* source, int64_t bytes, int64_t copies) {
  device.copy_bytes(target, source, bytes);
  for (int64_t done = 1; done < copies; done *= 2) {
    device.copy_bytes(static_cast<char*>(target) + done * bytes, target, std::min(done, copies - done) * bytes);
  }
}

int64_t DeviceRuns::runs_that_fit(const Device& device, int64_t runs, int64_t bytes_each, int64_t other_bytes) const {
  other_bytes += table_bytes_;
  const int64_t budget = device.memory_budget();
  if (budget < other_bytes + bytes_each) {
    throw DeviceFailure(GPUALGO_OUT_OF_MEMORY,
                        formatted("one run needs {} on device {}, but only {} may be used",
                                  describe_bytes(other_bytes + bytes_each), device.id(), describe_bytes(budget)));
  }
  // Half is left for the totals, and for other shards on the same device.
  const int64_t room = std::min((budget - other_bytes) / 2, kMostCountBytesOnGpu);
  return std::clamp<int64_t>(room / std::max<int64_t>(bytes_each, 1), 1, std::min(runs, kMostRunsOnGpu));
}

void DeviceRuns::allocate_counts(const Device& device, int64_t capacity) {
  counts = lasting<int64_t>(device, capacity * slots_);
  capacity_ = capacity;
}

void DeviceRuns::start(const Job& job, const RunState& state, int64_t first_seed, int64_t runs) {
  const Device device(job, device_id);
  fill_with_copies(device, counts.data(), state.counts.data(), slots_ * int64_t{sizeof(int64_t)}, runs);
  statuses.assign(runs, {.steps = state.steps});
  seed = first_seed;
  steps_ = state.steps;
  load(device, state);
  device.wait();
}

// The host waits for the device every tenth of a second or so, to see whether all runs have halted.
std::span<const RunStatus> DeviceRuns::advance(const Job& job, int64_t last_step, const StepLog& log) {
  constexpr double kShortWait = 0.05;
  const Device device(job, device_id);
  const auto any_has = [&](RunEnd end) { return std::ranges::find(statuses, end, &RunStatus::end) != statuses.end(); };
  do {
    job.poll();
    const Stopwatch stopwatch;
    const int64_t steps = std::min(last_step - steps_, steps_per_wait_);
    take_steps(device, steps_, steps_ + steps, log);
    steps_ += steps;
    const double seconds = stopwatch.seconds();
    if (steps == steps_per_wait_ && seconds < kShortWait) steps_per_wait_ *= 2;
    if (seconds > 8 * kShortWait) steps_per_wait_ = std::max<int64_t>(steps / 2, 1);
  } while (steps_ < last_step && any_has(RunEnd::paused) && !any_has(RunEnd::failed));
  return statuses;
}

void DeviceRuns::measure(const Job& job, const Probes& probes, const MomentsOf& moments_of) {
  constexpr int64_t kThreadsWanted = 1 << 15;
  const int64_t size = probes.size();
  if (size == 0) return;
  const Device device(job, device_id);
  if (probe_slots_ == nullptr) {
    probe_starts_ = upload_table(device, probes.starts);
    probe_slots_ = upload_table(device, probes.slots);
  }
  const int64_t parts = std::clamp<int64_t>(kThreadsWanted / size, 1, std::ssize(statuses));
  const DeviceBuffer<Moments> moments(device, size * parts);
  launch(device, measure_probes, {static_cast<unsigned>(ceil_div(moments.size(), kThreads)), kThreads}, counts.data(),
         slots_, std::ssize(statuses), probe_starts_, probe_slots_, size, parts, moments.data());
  const std::vector<Moments> measured = downloaded(device, moments.data(), moments.size());
  for (int64_t i = 0; i < std::ssize(measured); ++i) {
    if (!measured[i].is_zero()) moments_of(i % size).add(measured[i]);
  }
}

RunState DeviceRuns::state(const Job& job) {
  const Device device(job, device_id);
  RunState state{downloaded(device, counts.data(), slots_)};
  state.steps = statuses[0].steps;
  store(device, state);
  return state;
}

}  // namespace gpualgo::ps
