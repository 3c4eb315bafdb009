#include "ps/simulation.hpp"

#include <algorithm>
#include <utility>

#include "core/ranks.hpp"
#include "core/text.hpp"
#include "ps/stores/symbolic/diagrams.hpp"
#include "ps/tree/execution.hpp"

namespace gpualgo::ps {
namespace {

using Method = Placement::Method;

Model with_skin(Model model) {
  if (model.membranes.empty()) fail(GPUALGO_INVALID_ARGUMENT, "the model has no membranes");
  return model;
}

std::vector<ps_answer_t> find_answers(const Names& objects) {
  std::vector<ps_answer_t> answers(objects.size(), PS_ANSWER_NONE);
  for (ObjectId object = 0; object < objects.size(); ++object) {
    if (equal_ignoring_case(objects[object], "yes")) answers[object] = PS_ANSWER_YES;
    if (equal_ignoring_case(objects[object], "no")) answers[object] = PS_ANSWER_NO;
  }
  return answers;
}

// Ranks change their state together or not at all, so that they can go on after a failure.
void agree(const Job& job) {
  if (job.transport() != nullptr) job.transport()->agree();
}

void report(const Trace& trace, const Computation& computation, double objects, std::vector<Firing>& firings) {
  std::ranges::sort(firings, {}, &Firing::rule);
  std::vector<int32_t> rules;
  std::vector<int64_t> applications;
  for (const Firing& firing : firings) {
    if (rules.empty() || rules.back() != firing.rule) {
      rules.push_back(firing.rule);
      applications.push_back(0);
    }
    applications.back() = saturating_sum(applications.back(), firing.times);
  }
  trace({sizeof(ps_step_t), computation.steps, computation.configuration.size, objects, std::ssize(rules), rules.data(),
         applications.data()});
}

}  // namespace

struct Simulation::Stages {
  Stages(const Job& job, Simulation& simulation, bool traced)
      : selection(job, simulation.rules_),
        execution(job, simulation.model_, selection, simulation.budget_, traced ? &firings : nullptr),
        is_traced(traced) {}

  std::vector<Firing> firings;
  Selection selection;
  Execution execution;
  Configuration next;
  bool is_traced;
  double objects = 0;
};

Simulation::Simulation(const Job& job, Model model, const ps_options_t& options)
    : model_(with_skin(std::move(model))),
      options_(options),
      ranks_(rank_count(job)),
      rules_(model_),
      answer_of_(find_answers(model_.objects)),
      placement_(job, options, budget_),
      computation_(initial_computation()) {}

Computation Simulation::initial_computation() const {
  return {.configuration = initial_configuration(model_, rules_.skin_label()),
          .environment = std::vector<int64_t>(model_.objects.size()),
          .peak_membranes = std::ssize(model_.membranes)};
}

void Simulation::run(const Job& job, int64_t max_steps, const Trace& trace) {
  const Stopwatch stopwatch;
  cohort_starts_.clear();
  stop_ = PS_STOP_FAILED;
  furthest_step_ = computation_.steps;
  try {
    run_with_fallbacks(job, max_steps < 0 ? kInt64Max : saturating_sum(computation_.steps, max_steps), trace);
  } catch (...) {
    if (before_trial_ && computation_.steps < before_trial_->steps) restart_with(Method::awaiting_trial);
    seconds_ += stopwatch.seconds();
    throw;
  }
  seconds_ += stopwatch.seconds();
}

// `auto` tries diagrams as long as they are cheap, then tiles, and diagrams again if tiles do not fit. A run is
// determined by its model and seed, so another store takes over by repeating it.
void Simulation::run_with_fallbacks(const Job& job, int64_t last_step, const Trace& trace) {
  const auto is_too_large = [](const Error& error) {
    return error.status() == GPUALGO_OUT_OF_MEMORY || error.status() == GPUALGO_UNSUPPORTED;
  };
  for (;;) {
    try {
      run_to(job, last_step, trace);
      return;
    } catch (const AllowanceSpent&) {
      restart_with(Method::tiles);
    } catch (const Error& error) {
      if (!placement_.is_automatic() || !is_too_large(error)) throw;
      const bool has_populations = std::ranges::any_of(
          computation_.configuration.cohorts, [](const Cohort& cohort) { return cohort.population != nullptr; });
      const bool could_choose = options_.policy == PS_POLICY_FIRST || computation_.competition_step == 0;
      const bool tiles_might_fit = computation_.configuration.size / 8 < job.memory_limit();
      const bool is_catching_up = placement_.method() != Method::tiles && computation_.steps < furthest_step_;
      if ((before_trial_ && tiles_might_fit) || is_catching_up) {
        has_tried_diagrams_ = has_tried_diagrams_ || error.status() == GPUALGO_OUT_OF_MEMORY;
        restart_with(Method::tiles);
      } else if (!placement_.is_symbolic() && has_populations && could_choose &&
                 !std::exchange(has_tried_diagrams_, true)) {
        restart_with(Method::symbolic);
      } else {
        throw;
      }
    }
  }
}

void Simulation::restart_with(Method method) {
  computation_ = before_trial_ ? std::move(*before_trial_) : initial_computation();
  before_trial_.reset();
  placement_.change_method(method);
}

void Simulation::run_to(const Job& job, int64_t last_step, const Trace& trace) {
  Stages stages(job, *this, trace != nullptr);
  for (;;) {
    try {
      job.report("step", computation_.steps, last_step == kInt64Max ? 0 : last_step);
      place(job);
      stages.selection.begin(computation_.configuration);
      const bool can_act = stages.selection.can_act();
      if (!can_act || computation_.steps == last_step) {
        placement_.wait(job);
        stop_ = can_act ? PS_STOP_STEP_LIMIT : PS_STOP_HALTED;
        return;
      }
      step(job, stages);
    } catch (const Error& error) {
      if (error.status() == GPUALGO_CANCELLED) throw;
      fail(error.status(), "step {}: {}", computation_.steps + 1, error.what());
    }
    if (computation_.steps <= furthest_step_) continue;
    furthest_step_ = computation_.steps;
    if (trace) report(trace, computation_, stages.objects, stages.firings);
  }
}

void Simulation::place(const Job& job) {
  if (placement_.is_trial_due(job, computation_.configuration)) {
    // Building diagrams from planes would cost more than growing them from the start.
    before_trial_ = std::exchange(computation_, initial_computation());
    placement_.change_method(Method::symbolic_trial);
  } else if (placement_.should_start_device(computation_.peak_membranes)) {
    throw AllowanceSpent();
  }
  if (!placement_.needs_moves(computation_.configuration)) return;
  Configuration moved = placement_.moved(job, computation_.configuration);
  agree(job);
  computation_.configuration = std::move(moved);
}

void Simulation::step(const Job& job, Stages& stages) {
  Computation& now = computation_;
  const bool is_random = options_.policy == PS_POLICY_RANDOM;
  const RivalSearch search = is_random ? RivalSearch::at_once : RivalSearch::during_execution;
  Rivals rivals = is_random || now.competition_step == 0 ? stages.selection.find_rivals(search) : Rivals();
  const Choice choice = is_random && rivals.exist() ? Choice(options_.seed, now.steps + 1) : Choice();
  if (choice.is_random() && placement_.is_symbolic()) {
    fail(GPUALGO_UNSUPPORTED, "the symbolic back end cannot choose at random, and {} competes with {}",
         excerpt(describe(model_, rules_[rivals.rule])), excerpt(describe(model_, rules_[rivals.rival])));
  }
  stages.firings.clear();
  stages.selection.choose(choice);
  const ObjectId sent_out = stages.execution.run(now.configuration, choice, stages.next);
  if (stages.execution.found_rivals()) {
    stages.selection.begin(now.configuration);
    rivals = stages.selection.find_rivals(RivalSearch::at_once);
  }
  if (stages.is_traced) stages.objects = count_objects(job, stages.next);
  agree(job);

  std::swap(now.configuration, stages.next);
  stages.next.cohorts.clear();
  ++now.steps;
  now.peak_membranes = std::max(now.peak_membranes, now.configuration.size);
  if (rivals.exist() && now.competition_step == 0) {
    now.competition_step = now.steps;
    now.rivals = rivals;
  }
  if (sent_out == kNoObject) return;
  ++now.environment[sent_out];
  if (answer_of_[sent_out] != PS_ANSWER_NONE && now.first_answer_step == 0) now.first_answer_step = now.steps;
}

Multiset Simulation::environment() const {
  Multiset objects;
  for (ObjectId object = 0; object < model_.objects.size(); ++object) {
    if (computation_.environment[object] > 0) objects.push_back({object, computation_.environment[object]});
  }
  return objects;
}

ps_verdict_t Simulation::verdict(int64_t answers) const {
  if (answers > 1) return PS_VERDICT_SEVERAL_ANSWERS;
  if (answers == 1 && (computation_.first_answer_step < computation_.steps || stop_ == PS_STOP_STEP_LIMIT)) {
    return PS_VERDICT_EARLY_ANSWER;
  }
  if (stop_ != PS_STOP_HALTED) return PS_VERDICT_OPEN;
  return answers == 1 ? PS_VERDICT_RECOGNIZER : PS_VERDICT_NO_ANSWER;
}

ps_summary_t Simulation::summary() const {
  const Multiset outside = environment();
  int64_t yes = 0;
  int64_t no = 0;
  for (const Term& term : outside) {
    if (answer_of_[term.object] != PS_ANSWER_NONE) (answer_of_[term.object] == PS_ANSWER_YES ? yes : no) += term.count;
  }
  const bool competed = computation_.competition_step > 0;
  return {.steps = computation_.steps,
          .membranes = computation_.configuration.size,
          .peak_membranes = computation_.peak_membranes,
          .environment_size = std::ssize(outside),
          .competition_step = computation_.competition_step,
          .seed = options_.seed,
          .seconds = seconds_,
          .competing_rule = competed ? computation_.rivals.rule : -1,
          .rival_rule = competed ? computation_.rivals.rival : -1,
          .stop = stop_,
          .answer = (yes > 0) == (no > 0) ? PS_ANSWER_NONE : (yes > 0 ? PS_ANSWER_YES : PS_ANSWER_NO),
          .verdict = verdict(yes + no),
          .policy = options_.policy,
          .backend = placement_.backend()};
}

Page Simulation::read(const Job& job, int64_t first, int64_t count) const {
  const HostBudget::Reading reading = begin_reading();
  if (cohort_starts_.empty()) cohort_starts_ = cohort_starts(computation_.configuration);
  const int64_t end = std::min(saturating_sum(first, count), computation_.configuration.size);
  return read_page(job, model_, computation_.configuration, cohort_starts_, {std::min(first, end), end});
}

}  // namespace gpualgo::ps
