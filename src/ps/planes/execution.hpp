// The execution stage of a step for all members of a population at once. It mirrors tree/execution.cpp.
#pragma once

#include <cstdint>
#include <vector>

#include "ps/planes/selection.hpp"

namespace gpualgo::ps {

struct Firing {
  RuleId rule;
  int64_t times;
};

struct PlaneOutcome {
  PopulationPtr population;    // Null once all its members have dissolved.
  std::vector<Term> released;  // To the parent. An object may be listed more than once.
  bool had_rivals = false;     // By the selection's rivalries().
};

// What every population of a step shares.
struct ExecutionSetting {
  const Job& job;
  const Model& model;
  const Choice& choice;
  std::vector<int32_t>& column_of;  // Scratch with an entry for each object. Any contents will do.
  std::vector<Firing>* firings;     // Null unless the run is traced.
};

PlaneOutcome execute(const ExecutionSetting& setting, int64_t cohort, PlaneSelection& selection);

}  // namespace gpualgo::ps
