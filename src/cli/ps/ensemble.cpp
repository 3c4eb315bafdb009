#include "cli/ps/ensemble.hpp"

#include <algorithm>
#include <array>
#include <filesystem>
#include <limits>
#include <utility>

#include "cli/output.hpp"
#include "cli/signals.hpp"

namespace cli {
namespace {

struct Outcome {
  const char* name;
  int64_t runs;
  int64_t seed;
};

std::array<Outcome, 4> outcomes_of(const ps_tally_t& tally) {
  return {{{"yes", tally.yes, tally.yes_seed},
           {"no", tally.no, tally.no_seed},
           {"unanswered", tally.unanswered, tally.unanswered_seed},
           {"unfinished", tally.unfinished, tally.unfinished_seed}}};
}

}  // namespace

void check_ensemble_options(const SimulationOptions& options, int64_t runs) {
  if (runs < 1) throw UsageError("--runs must be at least 1");
  if (options.policy == PS_POLICY_FIRST)
    throw UsageError("--runs needs the policy random: under first, all runs are alike");
  if (options.dump || options.group || options.trace || !options.raster.empty()) {
    throw UsageError("--dump, --trace and --raster show one run; repeat one of the seeds of --runs for them");
  }
  if (!options.plot.empty()) throw UsageError("with --runs, --plot needs --watch or --sum to choose what it draws");
  check_checkpoint_interval(options);
  if (std::error_code unknown; std::filesystem::is_regular_file(options.checkpoint, unknown) &&
                               !std::filesystem::is_empty(options.checkpoint, unknown) &&
                               !std::filesystem::equivalent(options.checkpoint, options.resume, unknown)) {
    throw UsageError(
        formatted("{0} exists, and its runs would be lost; {1} --resume {0} to go on with them, or remove it",
                  printable(options.checkpoint), options.resume.empty() ? "add" : "give"));
  }
}

TotalsTable run_ensemble(RunContext& context, const ps_model_t* model, int64_t runs, const SimulationOptions& options,
                         const TotalsOptions& totals, int64_t position) {
  auto how = GPUALGO_INIT(ps_ensemble_options_t);
  how.first_seed = options.seed.value_or(0);
  how.sweep_position = position;
  how.tally_only = totals.are_wanted(model) ? 0 : 1;
  if (!options.resume.empty()) {
    context.require_readable_by_all(options.resume);
    how.resume_path = options.resume.c_str();
  }
  if (!options.checkpoint.empty()) {
    survive_repeated_signals();
    how.checkpoint_path = options.checkpoint.c_str();
    if (position > 0) how.resume_path = how.checkpoint_path;  // It now holds the earlier settings.
    if (options.checkpoint_every)
      how.checkpoint_seconds = std::max(*options.checkpoint_every, std::numeric_limits<double>::min());
  }
  TotalsHandle result;
  check(ps_model_run_ensemble(context, model, runs, step_limit(options), &how, LibraryTotalsOptions(totals).get(),
                              result.out()));
  return TotalsTable(std::move(result));
}

void write_tally(Json& json, const TotalsTable& table) {
  const ps_tally_t& tally = table.tally();
  json.field("backend", gpualgo_backend_name(tally.backend)).field("seconds", tally.seconds);
  json.field("runs", table.runs()).field("competed", tally.competed);
  json.field("fewest_steps", tally.fewest_steps).field("most_steps", tally.most_steps).key("answers").begin_object();
  for (const Outcome& outcome : outcomes_of(tally)) json.field(outcome.name, outcome.runs);
  json.end_object().key("seeds").begin_object();
  for (const Outcome& outcome : outcomes_of(tally)) {
    if (outcome.runs > 0) json.field(outcome.name, outcome.seed);
  }
  json.end_object();
}

void print_tally(const TotalsTable& table, bool has_fixed_structure) {
  const ps_tally_t& tally = table.tally();
  if (has_fixed_structure && tally.yes + tally.no == 0) {
    const std::string steps = tally.fewest_steps == tally.most_steps ? "" : formatted("{} to ", tally.fewest_steps);
    print_table({{"runs", formatted("{} of {}{} steps, of which {} halted", table.runs(), steps, tally.most_steps,
                                    tally.unanswered)},
                 {"time", formatted("{:.3g} s on {}", tally.seconds, gpualgo_backend_name(tally.backend))}});
    return;
  }
  std::vector<std::vector<std::string>> rows{{"answer", "runs", "first seed"}};
  for (const Outcome& outcome : outcomes_of(tally)) {
    if (outcome.runs > 0) rows.push_back({outcome.name, std::to_string(outcome.runs), std::to_string(outcome.seed)});
  }
  print_table(rows);
  print("Rules competed in {} of {} runs, which took {} to {} steps.\n", tally.competed, table.runs(),
        tally.fewest_steps, tally.most_steps);
}

}  // namespace cli
