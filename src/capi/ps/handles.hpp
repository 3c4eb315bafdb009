// What the P system handles hold, and the checks and conversions that several files of C functions share.
#pragma once

#include <algorithm>
#include <functional>
#include <memory>
#include <optional>

#include "capi/jobs.hpp"
#include "gpualgo/ps.h"
#include "ps/run/autosave.hpp"
#include "ps/run/simulation.hpp"

struct ps_model {
  gpualgo::ps::Model model;
};

struct ps_system {
  std::unique_ptr<gpualgo::ps::Simulation> simulation;
  std::optional<gpualgo::ps::Autosave> autosave;
};

namespace gpualgo::capi {

inline ps::Simulation& simulation_of(const ps_system_t* system) { return *required(system, "system").simulation; }

// A system's planes may be spread over the ranks that it was made with, so a later call needs the same ranks.
inline ps::Simulation& simulation_on(const Job& job, const ps_system_t* system) {
  ps::Simulation& simulation = simulation_of(system);
  if (rank_count(job) != simulation.ranks()) {
    fail(GPUALGO_INVALID_ARGUMENT, "the context has {} ranks, but the system was made with {}", rank_count(job),
         simulation.ranks());
  }
  return simulation;
}

// What a run of the system calls between its steps. It is empty unless the system saves itself.
inline std::function<void()> autosaving(const Job& job, ps_system& system) {
  if (!system.autosave) return {};
  return [&] {
    if (system.autosave) system.autosave->save_if_due(job, *system.simulation);
  };
}

inline int64_t step_limit(int64_t max_steps) {
  require_between(max_steps, PS_UNTIL_HALTED, kInt64Max, "max_steps");
  return max_steps;
}

inline const char* name_in(const ps::Names& names, int32_t id) {
  return id >= 0 && id < names.size() ? names[id].c_str() : nullptr;
}

template <class Out, class Items, class Field>
void copy_out(Out* out, const Items& items, const Field& field) {
  if (out != nullptr) std::ranges::transform(items, out, field);
}

}  // namespace gpualgo::capi
