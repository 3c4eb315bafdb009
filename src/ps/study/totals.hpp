// The result of a study: a table of means and deviations.
#pragma once

#include <cstdint>
#include <vector>

#include "ps/run/simulation.hpp"
#include "ps/study/outcomes.hpp"

namespace gpualgo::ps {

struct Totals {
  // The names are numbers in `names`, or -1.
  struct Row {
    int64_t step;
    int32_t label;
    int32_t environment;
    int32_t object;
    double mean;
    double deviation;
  };

  std::vector<Row> rows;
  Names names;
  ps_tally_t tally;
  int64_t runs;
  int64_t last_step;
};

// Fails if runs have halted so long before their limit that the table of their totals could not fit.
void require_room_for_table(const Job& job, const Selection& selection, const Outcomes& outcomes, int64_t last_step);

// The runs began at `first_step`. `last_step` is their limit, or kInt64Max.
Totals tabulate(const Job& job, const Model& model, const Selection& selection, const Outcomes& outcomes,
                int64_t first_step, int64_t last_step);

// As ps_system_run_totals().
Totals run_for_totals(const Job& job, Simulation& simulation, int64_t max_steps, const ps_totals_options_t& options,
                      const Observers& observers);

}  // namespace gpualgo::ps
