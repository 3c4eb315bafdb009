// A computation as far as it has gone.
#pragma once

#include <cstdint>
#include <map>
#include <vector>

#include "ps/model/configuration.hpp"
#include "ps/semantics/rule_conflict.hpp"

namespace gpualgo::ps {

// All that a checkpoint must keep, besides the model and the options.
struct Computation {
  Configuration configuration;
  std::map<ObjectId, Count> environment;  // A count may be 0.
  int64_t steps = 0;
  Count peak_membranes = 0;
  int64_t first_answer_step = 0;
  int64_t competition_step = 0;
  RuleConflict conflict;     // The pair that competed at `competition_step`.
  std::vector<bool> trains;  // In a spiking system: for each step, whether each output neuron fired.
};

}  // namespace gpualgo::ps
