// --runs: an ensemble of one model, and its report.
#pragma once

#include "cli/ps/simulation.hpp"

namespace cli {

// Refuses the options that only one run can obey.
void check_ensemble_options(const SimulationOptions& options, int64_t runs);

// `position` is that of the model's setting in a sweep.
TotalsTable run_ensemble(RunContext& context, const ps_model_t* model, int64_t runs, const SimulationOptions& options,
                         const TotalsOptions& totals, int64_t position);

// Adds the keys of the tally to an open object.
void write_tally(Json& json, const TotalsTable& table);
// A system with a fixed structure has no answers to count.
void print_tally(const TotalsTable& table, bool has_fixed_structure);

}  // namespace cli
