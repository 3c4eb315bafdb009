// Runs of a system whose membranes never change. Its state is an array with a count for each slot, which is one object
// in one membrane. Each back end implements Runs, and both a simulation and an ensemble drive that interface:
//
//   runs.start(job, state, /*first_seed=*/7, /*runs=*/1);
//   if (runs.advance(job, /*last_step=*/100, {})[0].end != RunEnd::failed) state = runs.state(job);
#pragma once

#include <cstdint>
#include <functional>
#include <memory>
#include <span>
#include <vector>

#include "ps/model/moments.hpp"
#include "ps/planes/random.hpp"
#include "ps/semantics/stepper.hpp"

namespace gpualgo::ps {

struct RunState {
  std::vector<int64_t> counts;  // By slot.
  std::vector<Charge> charges;  // By membrane.
  std::vector<DelayedFiring> delayed;
  int64_t steps = 0;
};

enum class RunEnd : int32_t {
  paused,  // The run has reached the step asked for, and could go on.
  halted,
  failed,  // The step after `steps` cannot be taken, and the run's state is no longer valid.
};

struct RunStatus {
  int64_t steps = 0;
  int64_t competition_step = 0;  // The first step since start() in which chance had a part, or 0.
  RunEnd end = RunEnd::paused;
};

// Where a lone run appends what its steps did. Either may be null.
struct StepLog {
  std::vector<Firing>* firings = nullptr;
  std::vector<bool>* trains = nullptr;  // For each step, whether each output neuron fired.
};

// Sums of slots. Probe i sums the slots listed from starts[i] up to starts[i + 1], of which there is at least one.
struct Probes {
  std::vector<int64_t> starts{0};
  std::vector<int32_t> slots;

  int64_t size() const { return std::ssize(starts) - 1; }
};

// The stream from which a step makes all its draws.
GPUALGO_HOST_DEVICE constexpr uint64_t step_key(int64_t seed, int64_t step) {
  return random_word(random_word(static_cast<uint64_t>(seed), 0), static_cast<uint64_t>(step));
}

class Runs {
 public:
  // Where to add the moments of a probe.
  using MomentsOf = std::function<Moments&(int64_t probe)>;

  Runs() = default;
  Runs(const Runs&) = delete;
  Runs& operator=(const Runs&) = delete;
  virtual ~Runs() = default;

  virtual gpualgo_backend_t backend() const = 0;
  // The most runs that can go side by side.
  virtual int64_t capacity() const = 0;

  // The runs have consecutive seeds.
  virtual void start(const Job& job, const RunState& state, int64_t first_seed, int64_t runs) = 0;
  // Takes each run on until it has done `last_step` steps, halts or fails. After a failure, only start() may follow.
  virtual std::span<const RunStatus> advance(const Job& job, int64_t last_step, const StepLog& log) = 0;
  // Adds every run's value of each probe that is not 0. All calls must pass the same probes.
  virtual void measure(const Job& job, const Probes& probes, const MomentsOf& moments_of) = 0;
  // The state of the first run.
  virtual RunState state(const Job& job) = 0;
};

// What a simulation keeps of its runs from one call to the next, so that a GPU gets the system only once.
struct FixedRunner {
  gpualgo_backend_t backend = GPUALGO_BACKEND_AUTO;
  int device = -1;  // Set for the back end `cuda`.
  bool has_given_up_gpu = false;
  std::unique_ptr<Runs> runs;
};

// One run at a time, in the host's memory.
class HostRun : public Runs {
 public:
  int64_t capacity() const final { return 1; }
  void start(const Job& job, const RunState& state, int64_t first_seed, int64_t runs) override;
  void measure(const Job& job, const Probes& probes, const MomentsOf& moments_of) final;
  RunState state(const Job& job) override;

 protected:
  RunState now;  // Its `steps` are those at the start.
  RunStatus status;
  int64_t seed = 0;
};

}  // namespace gpualgo::ps
