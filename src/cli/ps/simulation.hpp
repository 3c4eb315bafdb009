// What `ps run`, `ps sat` and `ps queens` share: the options of a run, the run, and its report.
#pragma once

#include <gpualgo/ps.h>

#include <exception>
#include <optional>
#include <string>
#include <vector>

#include "cli/command.hpp"
#include "cli/json.hpp"
#include "cli/ps/contents.hpp"
#include "cli/ps/groups.hpp"
#include "cli/ps/history.hpp"
#include "cli/ps/model_options.hpp"
#include "cli/ps/totals.hpp"
#include "cli/ps/trains.hpp"

namespace cli {

struct SimulationOptions {
  ps_options_t library = GPUALGO_INIT(ps_options_t);  // Options that go to the library as they are.
  std::optional<int64_t> steps;
  std::optional<ps_policy_t> policy;  // The policy and the seed are optional because a checkpoint has its own.
  std::optional<int64_t> seed;
  bool dump = false;
  bool group = false;
  bool trace = false;
  std::string plot;
  std::string raster;
  std::string checkpoint;
  std::optional<double> checkpoint_every;
  std::string resume;
};

std::vector<Option> simulation_options(SimulationOptions& options);

// The value of --steps for the library.
int64_t step_limit(const SimulationOptions& options);
void check_checkpoint_interval(const SimulationOptions& options);

// How a run ended, as keys of an open object and as rows of a table.
void write_outcome(Json& json, const ps_summary_t& summary);
std::vector<std::vector<std::string>> outcome_rows(const ps_summary_t& summary, bool has_fixed_structure);

class Simulation {
 public:
  // Runs `model`, or under --resume the checkpoint. If both are given, the checkpoint must be of that model.
  // This saves the checkpoint and the plots of its own options, and prints only the trace.
  Simulation(RunContext& context, const ps_model_t* model, const SimulationOptions& options,
             const TotalsOptions* totals = nullptr);

  const ps_system_t* system() const { return system_; }
  const ps_summary_t& summary() const { return summary_; }
  std::optional<TotalsTable>& totals() { return totals_; }
  const Trains& trains() const { return trains_; }

  // Writes the keys of `ps run`, and leaves the object open.
  Json begin_json() const;
  // A table that ends with `more_rows`, and the dump.
  void print_report(const std::vector<std::vector<std::string>>& more_rows = {}) const;

 private:
  void start(RunContext& context, const ps_model_t* model);
  void resume(RunContext& context, const ps_model_t* model);
  void run(RunContext& context);
  gpualgo_status_t take_steps(RunContext& context);
  gpualgo_status_t run_for_totals(RunContext& context, int64_t steps);
  void watch(const ps_step_t& step);
  void refresh_summary();

  const SimulationOptions& options_;
  const TotalsOptions* totals_options_;  // Null unless totals are wanted.
  Handle<ps_system_t, ps_system_destroy> system_;
  ModelHandle model_;
  ps_summary_t summary_ = GPUALGO_INIT(ps_summary_t);
  CountText membranes_text_{};
  CountText peak_text_{};
  History history_;
  std::optional<Json> traced_json_;  // The output so far, if the trace is part of a JSON object.
  std::exception_ptr watch_failure_;
  Objects environment_;
  std::optional<MembraneList> membranes_;
  std::optional<MembraneGroups> groups_;
  std::optional<TotalsTable> totals_;
  Trains trains_;
};

}  // namespace cli
