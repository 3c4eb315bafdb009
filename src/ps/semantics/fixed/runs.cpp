#include "ps/semantics/fixed/runs.hpp"

namespace gpualgo::ps {

void HostRun::start(const Job& /*job*/, const RunState& state, int64_t first_seed, int64_t /*runs*/) {
  now = state;
  status = {.steps = state.steps};
  seed = first_seed;
}

void HostRun::measure(const Job& /*job*/, const Probes& probes, const MomentsOf& moments_of) {
  const int64_t* const counts = now.counts.data();
  const int32_t* const slots = probes.slots.data();
  const int64_t* const starts = probes.starts.data();
  for (int64_t probe = 0, size = probes.size(); probe < size; ++probe) {
    Count total = counts[slots[starts[probe]]];
    for (int64_t i = starts[probe] + 1; i < starts[probe + 1]; ++i) total += counts[slots[i]];
    if (total != 0) moments_of(probe).add(total);
  }
}

RunState HostRun::state(const Job& /*job*/) {
  RunState copy = now;
  copy.steps = status.steps;
  return copy;
}

}  // namespace gpualgo::ps
