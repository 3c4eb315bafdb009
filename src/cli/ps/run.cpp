// gpualgo ps run
#include <algorithm>
#include <array>
#include <filesystem>
#include <memory>
#include <utility>

#include "cli/output.hpp"
#include "cli/ps/commands.hpp"
#include "cli/ps/ensemble.hpp"
#include "cli/ps/study_files.hpp"

namespace cli {
namespace {

struct RunOptions {
  std::optional<std::string> file;
  ModelOptions model;
  SimulationOptions simulation;
  TotalsOptions totals;
  std::optional<int64_t> runs;
  std::vector<std::string> sweeps;
};

// What is kept of the run or the ensemble of one setting.
struct Result {
  std::optional<TotalsTable> table;     // Always there for an ensemble.
  std::optional<ps_summary_t> summary;  // Of one run.
  Trains trains;
  bool has_totals;
  bool has_fixed_structure;
};

void check_options(const RunContext& context, const RunOptions& options) {
  const SimulationOptions& each = options.simulation;
  const bool is_sweep = !options.sweeps.empty();
  if (!options.file && each.resume.empty()) throw UsageError("name a model's file, or use --resume");
  if (!options.file && (options.runs || is_sweep)) {
    throw UsageError("the checkpoint of an ensemble holds no model; repeat the whole command, with --resume added");
  }
  if (!options.file && changes_the_model(options.model)) {
    throw UsageError("-D, --input and the other options of a model cannot change the model of a checkpoint");
  }
  if (options.model.charge_rule && !each.resume.empty() && !options.runs) {
    throw UsageError("--charge-rule cannot change the model of a checkpoint");
  }
  if (options.totals.every && *options.totals.every < 1) throw UsageError("--every must be at least 1");
  if (options.totals.has_series() && (each.trace || !each.plot.empty()) && !options.runs) {
    throw UsageError(each.trace ? "--trace cannot be combined with totals over time"
                                : "with --every, --plot needs --watch or --sum to choose what it draws");
  }
  if (options.totals.csv == "-" && (context.json() || each.trace || each.dump)) {
    throw UsageError("--csv - takes standard output, so it cannot be combined with --json, --trace or --dump");
  }
  if (options.runs) check_ensemble_options(each, *options.runs);
  if (!is_sweep) return;
  for (const std::string& path :
       {*options.file, options.model.parameters, options.model.spikes, each.checkpoint, each.resume}) {
    if (std::error_code unknown; path == "-" || std::filesystem::is_other(path, unknown)) {
      throw UsageError(formatted("--sweep uses {} once for each setting, so it must be a plain file", printable(path)));
    }
  }
  if (each.dump || each.trace || !each.raster.empty() || !each.plot.empty()) {
    throw UsageError("--dump, --trace, --raster, and --plot without --watch or --sum, show one run and not a sweep");
  }
  if (!options.runs && !(each.checkpoint.empty() && each.resume.empty())) {
    throw UsageError("a sweep has checkpoints only with --runs");
  }
}

ModelHandle load_setting(RunContext& context, const RunOptions& options, const Sweep& sweep, const Setting& setting) {
  ModelOptions model = options.model;
  model.file = options.file.value_or("");
  model.seed = model.seed.value_or(options.simulation.seed.value_or(0));
  for (std::string& definition : sweep.definitions(setting)) model.definitions.push_back(std::move(definition));
  ModelHandle loaded = load_model(context, model);
  if (kind_of(loaded) == PS_MODEL_KIND_PROBABILISTIC && !options.simulation.steps) {
    warn("without --steps, a run goes on until no rule applies, which in most probabilistic models is never");
  }
  return loaded;
}

// Calls `work` with each setting's position and model, and names the setting in any failure.
template <class Work>
void for_each_setting(RunContext& context, const RunOptions& options, const Sweep& sweep, const Work& work) {
  for (int64_t position = 0; const Setting& setting : sweep.settings()) {
    try {
      work(position++, load_setting(context, options, sweep, setting));
    } catch (const Failure& failure) {
      if (setting.empty()) throw;
      throw Failure(failure.status, formatted("with {}: {}", sweep.describe(setting), failure.what()));
    }
  }
}

Result run_setting(RunContext& context, const RunOptions& options, const ps_model_t* model, int64_t position) {
  Result result{{}, {}, {}, options.totals.are_wanted(model), has_fixed_structure(model)};
  if (options.runs) {
    result.table = run_ensemble(context, model, *options.runs, options.simulation, options.totals, position);
    return result;
  }
  Simulation simulation(context, model, options.simulation, &options.totals);
  result.table = std::move(simulation.totals());
  result.summary = simulation.summary();
  result.trains = simulation.trains();
  return result;
}

void write_result(Json& json, const Result& result, const TotalsOptions& totals) {
  if (result.summary) write_outcome(json, *result.summary);
  if (!result.summary && result.table) write_tally(json, *result.table);
  result.trains.write_field(json);
  if (result.has_totals && result.table) result.table->write_fields(json, totals);
}

void print_result(const Result& result, const TotalsOptions& totals) {
  if (result.summary) {
    std::vector<std::vector<std::string>> rows = outcome_rows(*result.summary, result.has_fixed_structure);
    result.trains.add_rows(rows);
    print_table(rows);
  } else if (result.table) {
    print_tally(*result.table, result.has_fixed_structure);
  }
  if (result.has_totals && result.table) result.table->print_rows(totals);
}

void write_sweep(const Sweep& sweep, const std::vector<Result>& results, const TotalsOptions& totals) {
  Json json;
  json.begin_object().key("sweep").begin_array();
  for (size_t i = 0; i < results.size(); ++i) {
    sweep.write(json.begin_object().key("parameters"), sweep.settings()[i]);
    write_result(json, results[i], totals);
    json.end_object();
  }
  json.end_array().end_object();
}

void save_results(const RunContext& context, const TotalsOptions& totals, const Sweep& sweep,
                  std::vector<Result>& results) {
  std::vector<TotalsTable*> tables;
  for (Result& result : results) {
    if (result.table) tables.push_back(&*result.table);
  }
  if (totals.chooses_objects()) TotalsTable::add_zeros(tables, LibraryTotalsOptions(totals).get()->every);
  if (context.rank() == 0) save_study(totals, sweep, tables);
}

void run_study(RunContext& context, const RunOptions& options, const Sweep& sweep) {
  // A setting that the model refuses should not cost the ensembles before it.
  if (options.runs && sweep.settings().size() > 1) {
    for_each_setting(context, options, sweep, [&](int64_t /*position*/, const ModelHandle& model) {
      check(ps_system_create(context, model, nullptr, Handle<ps_system_t, ps_system_destroy>().out()));
    });
  }
  std::vector<Result> results;
  try {
    for_each_setting(context, options, sweep, [&](int64_t position, const ModelHandle& model) {
      results.push_back(run_setting(context, options, model, position));
    });
  } catch (const Failure& failure) {
    if (results.empty() || options.totals.csv.empty() || options.totals.csv == "-") throw;
    save_results(context, options.totals, sweep, results);
    throw Failure(failure.status,
                  formatted("{}\nThe settings before that one are in {}.", failure.what(), options.totals.csv));
  }
  save_results(context, options.totals, sweep, results);
  if (options.totals.csv == "-") return;
  if (context.json() && sweep.names().empty()) {
    Json json;
    write_result(json.begin_object(), results[0], options.totals);
    json.end_object();
  } else if (context.json()) {
    write_sweep(sweep, results, options.totals);
  } else {
    for (size_t i = 0; i < results.size(); ++i) {
      if (!sweep.names().empty()) print("{}With {}:\n", i > 0 ? "\n" : "", sweep.describe(sweep.settings()[i]));
      print_result(results[i], options.totals);
    }
  }
}

void run_once(RunContext& context, const RunOptions& options, const Sweep& sweep) {
  const ModelHandle model = options.file ? load_setting(context, options, sweep, {}) : ModelHandle();
  Simulation simulation(context, model, options.simulation, &options.totals);
  const std::optional<TotalsTable>& table = simulation.totals();
  if (table && context.rank() == 0) save_study(options.totals, sweep, std::array{&*table});
  if (options.totals.csv == "-") return;
  if (context.json()) {
    Json json = simulation.begin_json();
    if (table) table->write_fields(json, options.totals);
    json.end_object();
    return;
  }
  simulation.print_report();
  // A dump has shown every object already.
  if (table && (!options.simulation.dump || options.totals.all)) table->print_rows(options.totals);
}

void run(RunContext& context, RunOptions& options) {
  if (options.totals.chooses_objects()) options.totals.plot = std::exchange(options.simulation.plot, {});
  check_options(context, options);
  const Sweep sweep(options.sweeps);
  options.runs || !options.sweeps.empty() ? run_study(context, options, sweep) : run_once(context, options, sweep);
}

}  // namespace

Command ps_run_command() {
  const auto options = std::make_shared<RunOptions>();
  std::vector<Option> all = model_options(options->model);
  all[0].target = &options->file;  // A checkpoint holds its model.
  all.push_back({"--rounds", "Rounds in which DCBA shares objects out (default: 1)", &options->model.rounds});
  for (Option& option : simulation_options(options->simulation)) all.push_back(std::move(option));
  std::ranges::find(all, "--plot", &Option::name)->help += "; with --watch or --sum, draw those totals";
  all.push_back({"--raster", "Draw the firings of a spiking system's output neurons, as SVG",
                 &options->simulation.raster, FileRole::picture});
  all.push_back({"--runs", "Run this many times under the policy random, with seeds from --seed up", &options->runs});
  all.push_back({"--sweep", "NAME=1,2,5 repeats the run, or the runs, with each value of a global", &options->sweeps});
  for (Option& option : totals_options(options->totals)) all.push_back(std::move(option));
  return {"run", "Simulate a model", std::move(all), [options](RunContext& context) { run(context, *options); }};
}

}  // namespace cli
