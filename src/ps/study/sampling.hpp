// Takes runs to their end, and their totals on the way.
#pragma once

#include <cstdint>
#include <optional>
#include <vector>

#include "ps/run/simulation.hpp"
#include "ps/semantics/fixed/fixed_system.hpp"
#include "ps/study/outcomes.hpp"

namespace gpualgo::ps {

// Runs a simulation of any kind on to `last_step`, or to its halt. Without a selection, the run is only counted.
void sample_simulation(const Job& job, Simulation& simulation, int64_t last_step, const Selection* selection,
                       const Observers& observers, Outcomes& outcomes);

// Does the same for many runs of a fixed system, without making a configuration of any.
class FixedSampler {
 public:
  FixedSampler(const Job& job, const FixedSystem& system, int64_t last_step, const Selection* selection);

  // Takes `count` runs, which must fit `runs`. If any fail, returns the seed of one, and leaves `outcomes` incomplete.
  std::optional<int64_t> sample(Runs& runs, int64_t first_seed, int64_t count, Outcomes& outcomes) const;

 private:
  const Job& job_;
  const FixedSystem& system_;
  int64_t last_step_;
  const Selection* selection_;
  RunState initial_;
  Probes probes_;
  std::vector<Series> series_;  // By probe.
};

}  // namespace gpualgo::ps
