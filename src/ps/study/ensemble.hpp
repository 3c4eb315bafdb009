// An ensemble: many runs of one model under the policy `random`, with consecutive seeds.
#pragma once

#include "core/call/job.hpp"
#include "gpualgo/ps_study.h"
#include "ps/study/totals.hpp"

namespace gpualgo::ps {

// As ps_model_run_ensemble(), whose arguments have been checked.
Totals run_ensemble(const Job& job, const Model& model, int64_t runs, int64_t max_steps,
                    const ps_ensemble_options_t& options, const ps_totals_options_t& totals_options);

}  // namespace gpualgo::ps
