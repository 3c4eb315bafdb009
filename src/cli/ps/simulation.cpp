#include "cli/ps/simulation.hpp"

#include <array>
#include <cmath>
#include <system_error>
#include <utility>

#include "cli/output.hpp"
#include "cli/ps/trace.hpp"
#include "cli/signals.hpp"

namespace cli {
namespace {

// In the order of ps_answer_t, ps_verdict_t and ps_policy_t.
constexpr std::array<const char*, 3> kAnswers{nullptr, "yes", "no"};
constexpr std::array<const char*, 5> kVerdicts{"open", "recognizer", "no answer", "several answers", "early answer"};
constexpr std::array<const char*, 5> kVerdictSentences{
    "open until the system halts", "passed", "failed: neither yes nor no was sent out",
    "failed: more than one yes or no was sent out", "failed: the answer was sent out before the last step"};
constexpr std::array<const char*, 2> kPolicies{"first", "random"};

constexpr double kCheckpointSeconds = 180;
constexpr int64_t kMostUngrouped = 1000;
constexpr int64_t kMostGrouped = int64_t{1} << 32;

}  // namespace

std::vector<Option> simulation_options(SimulationOptions& options) {
  return {
      {"--steps", "Stop after this many steps; with --resume, this many more", &options.steps},
      {"--policy", "What decides when rules compete (default: first)",
       choice_of<std::optional<ps_policy_t>, ps_policy_t>(
           options.policy, {{kPolicies[0], PS_POLICY_FIRST}, {kPolicies[1], PS_POLICY_RANDOM}})},
      {"--seed", "Seed of the policy random, and of probabilistic and spiking systems (default: 0)", &options.seed},
      {"--dump", "Print every membrane", &options.dump},
      {"--group",
       formatted("With --dump, list equal siblings once (default: in text of over {} membranes)", kMostUngrouped),
       &options.group},
      {"--trace", "Print the rules that each step applied", &options.trace},
      {"--plot", "Draw membranes and objects for each step, as SVG", &options.plot, FileRole::picture},
      {"--checkpoint", "Save the run to this file now and then, and when it ends, fails or is interrupted",
       &options.checkpoint, FileRole::checkpoint},
      {"--checkpoint-every", formatted("Seconds between those saves (default: {})", kCheckpointSeconds),
       &options.checkpoint_every},
      {"--resume", "Go on from this checkpoint", &options.resume, FileRole::resumed},
      {"--spread-from", "Siblings move to the devices or ranks once they are this many", &options.library.spread_from},
  };
}

int64_t step_limit(const SimulationOptions& options) {
  if (options.steps < 0 && options.steps) throw UsageError("--steps must not be negative");
  return options.steps.value_or(PS_UNTIL_HALTED);
}

void check_checkpoint_interval(const SimulationOptions& options) {
  if (!options.checkpoint_every) return;
  if (options.checkpoint.empty()) throw UsageError("--checkpoint-every needs --checkpoint");
  if (std::isnan(*options.checkpoint_every) || *options.checkpoint_every < 0) {
    throw UsageError("--checkpoint-every must be a number of seconds, and not negative");
  }
}

void write_outcome(Json& json, const ps_summary_t& summary) {
  json.field("backend", gpualgo_backend_name(summary.backend)).field("seconds", summary.seconds);
  json.field("steps", summary.steps).field("halted", summary.stop == PS_STOP_HALTED);
  json.field("answer", kAnswers[summary.answer]).field("verdict", kVerdicts[summary.verdict]);
}

std::vector<std::vector<std::string>> outcome_rows(const ps_summary_t& summary, bool has_fixed_structure) {
  std::vector<std::vector<std::string>> rows;
  if (!has_fixed_structure || summary.answer != PS_ANSWER_NONE) {
    rows.push_back({"answer", summary.answer == PS_ANSWER_NONE ? "none" : kAnswers[summary.answer]});
  }
  rows.push_back(
      {"steps", formatted("{}, {}", summary.steps, summary.stop == PS_STOP_HALTED ? "halted" : "not halted")});
  return rows;
}

Simulation::Simulation(RunContext& context, const ps_model_t* model, const SimulationOptions& options,
                       const TotalsOptions* totals)
    : options_(options), totals_options_(totals) {
  step_limit(options);
  check_checkpoint_interval(options);
  if (options.group && !options.dump) throw UsageError("--group needs --dump");
  if (options.resume.empty()) {
    start(context, model);
  } else {
    resume(context, model);
  }
  if (!options.raster.empty() && ps_model_output_neuron(model_, 0) == nullptr) {
    throw UsageError("--raster needs a spiking system with output neurons; --output-neurons names them");
  }
  if (totals != nullptr && !totals->are_wanted(model_)) totals_options_ = nullptr;
  run(context);
  refresh_summary();
  trains_ = Trains(system_, model_);
  environment_ = read_environment(system_, summary_.environment_size);
  if (options.group || (options.dump && !context.json() && summary_.membranes > kMostUngrouped)) {
    if (summary_.membranes > kMostGrouped) {
      throw Failure(
          GPUALGO_LIMIT_EXCEEDED,
          formatted("--dump reads every membrane, and {} are more than its limit of 2^32", membranes_text_.data()));
    }
    groups_.emplace(context, system_, summary_.membranes);
  }
  membranes_.emplace(context, system_, 0, options.dump && !groups_ ? summary_.membranes : 1);
  if (!options.plot.empty() && context.rank() == 0) history_.plot(options.plot);
  if (!options.raster.empty() && context.rank() == 0) trains_.plot(options.raster);
}

void Simulation::refresh_summary() {
  check(ps_system_get_exact_summary(system_, &summary_, membranes_text_.data(), peak_text_.data()));
}

void Simulation::start(RunContext& context, const ps_model_t* model) {
  if (has_fixed_structure(model)) {
    if (options_.policy == PS_POLICY_FIRST)
      throw UsageError("probabilistic and spiking systems always choose at random");
  } else if (options_.seed && options_.policy != PS_POLICY_RANDOM) {
    throw UsageError("--seed needs --policy random");
  }
  if (options_.library.spread_from < 0) throw UsageError("--spread-from must not be negative");
  ps_options_t given = options_.library;
  given.policy = options_.policy.value_or(PS_POLICY_FIRST);
  given.seed = options_.seed.value_or(0);
  check(ps_system_create(context, model, &given, system_.out()));
  check(ps_system_get_model(system_, model_.out()));
}

void Simulation::resume(RunContext& context, const ps_model_t* model) {
  context.require_readable_by_all(options_.resume);
  check(ps_system_load(context, options_.resume.c_str(), system_.out()));
  check(ps_system_get_model(system_, model_.out()));
  refresh_summary();
  if (options_.policy.value_or(summary_.policy) != summary_.policy ||
      options_.seed.value_or(summary_.seed) != summary_.seed) {
    throw Failure(GPUALGO_BAD_INPUT, formatted("{}: it was saved with --policy {} and --seed {}, which cannot change",
                                               options_.resume, kPolicies[summary_.policy], summary_.seed));
  }
  int32_t is_same = 1;
  if (model != nullptr) check(ps_model_equals(model, model_, &is_same));
  if (is_same == 0) {
    throw Failure(GPUALGO_BAD_INPUT, formatted("{}: it was saved from a different model", options_.resume));
  }
}

void Simulation::watch(const ps_step_t& step) {
  if (!options_.plot.empty()) history_.add(step);
  if (!options_.trace) return;
  if (traced_json_) {
    write_step(*traced_json_, model_, step);
  } else {
    print_step(model_, step);
  }
  finish_output();  // The next step may take hours.
}

gpualgo_status_t Simulation::run_for_totals(RunContext& context, int64_t steps) {
  TotalsHandle totals;
  const gpualgo_status_t status =
      ps_system_run_totals(context, system_, steps, LibraryTotalsOptions(*totals_options_).get(), totals.out());
  if (status == GPUALGO_OK) totals_.emplace(std::move(totals));
  return status;
}

gpualgo_status_t Simulation::take_steps(RunContext& context) {
  const int64_t steps = step_limit(options_);
  const bool takes_totals = totals_options_ != nullptr;
  if (!options_.trace && options_.plot.empty()) {
    return takes_totals ? run_for_totals(context, steps) : ps_system_run(context, system_, steps);
  }
  if (takes_totals) check(run_for_totals(context, 0));  // A pattern that matches nothing should not cost the run.
  if (options_.trace && context.json()) traced_json_.emplace().begin_object().key("trace").begin_array();
  const auto on_step = [](void* user, const ps_step_t* step) noexcept -> int32_t {
    auto& self = *static_cast<Simulation*>(user);
    try {
      self.watch(*step);
      return 0;
    } catch (...) {
      self.watch_failure_ = std::current_exception();
      return 1;
    }
  };
  const gpualgo_status_t status = ps_system_trace(context, system_, steps, on_step, this);
  return status == GPUALGO_OK && takes_totals ? run_for_totals(context, 0) : status;
}

// The checkpoint comes before any more output, which could block or fail.
void Simulation::run(RunContext& context) {
  const char* const path = options_.checkpoint.empty() ? nullptr : options_.checkpoint.c_str();
  if (path != nullptr) {
    survive_repeated_signals();
    check(ps_system_set_autosave(context, system_, path, options_.checkpoint_every.value_or(kCheckpointSeconds)));
  }
  const gpualgo_status_t status = take_steps(context);
  const std::string message = gpualgo_last_error();
  std::string saved;
  if (path != nullptr) {
    const gpualgo_status_t saving = despite_signals([&] { return ps_system_save(context, system_, path); });
    if (status == GPUALGO_OK || watch_failure_) check(saving);
    if (saving != GPUALGO_OK) saved = formatted("; no checkpoint was saved: {}", gpualgo_last_error());
    refresh_summary();
    if (saving == GPUALGO_OK) saved = formatted("; step {} is saved in {}", summary_.steps, options_.checkpoint);
  }
  try {
    if (watch_failure_) std::rethrow_exception(watch_failure_);
  } catch (const std::system_error& error) {
    throw Failure(GPUALGO_IO_ERROR, error.what() + saved);
  }
  if (traced_json_) traced_json_->end_array();
  if (status == GPUALGO_OK) return;
  if (traced_json_) {
    traced_json_->field("error", message + saved).end_object();
    finish_output();
  }
  throw Failure(status, message + saved);
}

Json Simulation::begin_json() const {
  Json json = traced_json_.value_or(Json());
  if (!traced_json_) json.begin_object();
  write_outcome(json, summary_);
  write_multiset(json.key("environment"), model_, environment_.objects, environment_.counts);
  json.key("membranes").literal(membranes_text_.data()).key("peak_membranes").literal(peak_text_.data());
  membranes_->write_skin(json.key("skin"), model_);
  json.field("policy", kPolicies[summary_.policy]).field("seed", summary_.seed);
  if (summary_.competition_step == 0) {
    json.field("competition", nullptr);
  } else {
    json.key("competition").begin_object().field("step", summary_.competition_step).key("rules").begin_array();
    for (const int32_t rule : {summary_.competing_rule, summary_.rival_rule}) {
      write_rule(json.begin_object(), model_, rule);
      json.end_object();
    }
    json.end_array().end_object();
  }
  trains_.write_field(json);
  if (groups_) {
    groups_->write_tree(json.key("configuration"), model_);
  } else if (options_.dump) {
    membranes_->write_tree(json.key("configuration"), model_);
  }
  return json;
}

void Simulation::print_report(const std::vector<std::vector<std::string>>& more_rows) const {
  const std::string environment = describe_multiset(model_, environment_.objects, environment_.counts);
  const bool is_fixed = has_fixed_structure(model_);
  std::vector<std::vector<std::string>> rows = outcome_rows(summary_, is_fixed);
  if (!is_fixed) {
    rows.push_back({"membranes", formatted("{}, at the peak {}", membranes_text_.data(), peak_text_.data())});
    rows.push_back({"environment", environment.empty() ? "empty" : environment});
    rows.push_back({"recognizer check", kVerdictSentences[summary_.verdict]});
  }
  // That the rules of a probabilistic system compete is no news.
  const bool shows_competition = kind_of(model_) != PS_MODEL_KIND_PROBABILISTIC;
  const int64_t step = summary_.competition_step;
  if (shows_competition) rows.push_back({"competition", step == 0 ? "none" : formatted("first in step {}", step)});
  if (shows_competition && step > 0) {
    rows.push_back({"", describe_rule(model_, summary_.competing_rule)});
    const bool is_alone = summary_.rival_rule == summary_.competing_rule;
    rows.push_back({"", is_alone ? "with itself, in different membranes" : describe_rule(model_, summary_.rival_rule)});
  }
  trains_.add_rows(rows);
  rows.insert(rows.end(), more_rows.begin(), more_rows.end());
  rows.push_back({"time", formatted("{:.3g} s on {}", summary_.seconds, gpualgo_backend_name(summary_.backend))});
  print_table(rows);
  if (groups_) {
    groups_->print_tree(model_);
  } else if (options_.dump) {
    membranes_->print_tree(model_);
  }
}

}  // namespace cli
