// Ensembles and totals.
#include "gpualgo/ps_study.h"

#include <cmath>

#include "capi/ps/handles.hpp"
#include "ps/formats/reader_support.hpp"
#include "ps/study/ensemble.hpp"

struct ps_totals {
  gpualgo::ps::Totals totals;
};

using namespace gpualgo;
using namespace gpualgo::capi;
using namespace gpualgo::ps;

namespace {

ps_totals_options_t checked(const ps_totals_options_t* given, std::string_view name) {
  const ps_totals_options_t options = read_options(given, name);
  require_between(options.every, 0, kInt64Max, "every");
  return options;
}

Totals checked_ensemble(const Job& job, const ps_model_t* model, int64_t runs, int64_t max_steps,
                        const ps_ensemble_options_t& options, const ps_totals_options_t& totals_options) {
  require_between(runs, 1, kInt64Max, "runs");
  if (options.first_seed > kInt64Max - (runs - 1)) {
    fail(GPUALGO_INVALID_ARGUMENT, "runs is {}, but their seeds from {} up would pass 2^63 - 1", runs,
         options.first_seed);
  }
  require_between(options.sweep_position, 0, kInt64Max, "sweep_position");
  if (std::isnan(options.checkpoint_seconds) || options.checkpoint_seconds < 0) {
    fail(GPUALGO_INVALID_ARGUMENT, "checkpoint_seconds is {}, but must be at least 0", options.checkpoint_seconds);
  }
  warn_of_idle_rules(job, required(model, "model").model, /*from_file=*/false);
  return run_ensemble(job, model->model, runs, step_limit(max_steps), options, totals_options);
}

const Totals& totals_of(const ps_totals_t* totals) { return required(totals, "totals").totals; }

}  // namespace

gpualgo_status_t ps_model_tally(const gpualgo_context_t* context, const ps_model_t* model, int64_t first_seed,
                                int64_t runs, int64_t max_steps, ps_tally_t* tally) {
  return run_job<Scope::collective>(context, [&](const Job& job) {
    known_bytes(required(tally, "tally"), "tally");
    const Totals totals =
        checked_ensemble(job, model, runs, max_steps, {.first_seed = first_seed, .tally_only = 1}, {});
    write_struct(tally, totals.tally, "tally");
  });
}

gpualgo_status_t ps_model_run_ensemble(const gpualgo_context_t* context, const ps_model_t* model, int64_t runs,
                                       int64_t max_steps, const ps_ensemble_options_t* ensemble_options,
                                       const ps_totals_options_t* totals_options, ps_totals_t** out_totals) {
  return make_handle<Scope::collective>(context, out_totals, "out_totals", [&](const Job& job) {
    return ps_totals{checked_ensemble(job, model, runs, max_steps, read_options(ensemble_options, "ensemble_options"),
                                      checked(totals_options, "totals_options"))};
  });
}

gpualgo_status_t ps_system_run_totals(const gpualgo_context_t* context, ps_system_t* system, int64_t max_steps,
                                      const ps_totals_options_t* options, ps_totals_t** out_totals) {
  return make_handle<Scope::collective>(context, out_totals, "out_totals", [&](const Job& job) {
    Simulation& simulation = simulation_on(job, system);
    return ps_totals{run_for_totals(job, simulation, step_limit(max_steps), checked(options, "options"),
                                    {.between_steps = autosaving(job, *system)})};
  });
}

void ps_totals_destroy(ps_totals_t* totals) { delete totals; }

gpualgo_status_t ps_totals_get_info(const ps_totals_t* totals, ps_totals_info_t* info) {
  return guarded([&] {
    const Totals& table = totals_of(totals);
    write_struct(info, {.rows = std::ssize(table.rows), .runs = table.runs, .last_step = table.last_step}, "info");
  });
}

gpualgo_status_t ps_totals_get_tally(const ps_totals_t* totals, ps_tally_t* tally) {
  return guarded([&] { write_struct(tally, totals_of(totals).tally, "tally"); });
}

gpualgo_status_t ps_totals_get_rows(const ps_totals_t* totals, int64_t* out_steps, int32_t* out_labels,
                                    int32_t* out_environments, int32_t* out_objects, double* out_means,
                                    double* out_deviations, int64_t capacity) {
  return guarded([&] {
    const std::vector<Totals::Row>& rows = totals_of(totals).rows;
    require_between(capacity, std::ssize(rows), kInt64Max, "capacity");
    copy_out(out_steps, rows, &Totals::Row::step);
    copy_out(out_labels, rows, &Totals::Row::label);
    copy_out(out_environments, rows, &Totals::Row::environment);
    copy_out(out_objects, rows, &Totals::Row::object);
    copy_out(out_means, rows, &Totals::Row::mean);
    copy_out(out_deviations, rows, &Totals::Row::deviation);
  });
}

const char* ps_totals_name(const ps_totals_t* totals, int32_t name) {
  return totals != nullptr ? name_in(totals->totals.names, name) : nullptr;
}
