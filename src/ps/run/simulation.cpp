#include "ps/run/simulation.hpp"

#include <algorithm>
#include <utility>

#include "core/cluster/ranks.hpp"
#include "core/hardware/device.hpp"
#include "ps/run/trace.hpp"

namespace gpualgo::ps {
namespace {

// Ranks change their state together or not at all, so that they can go on after a failure.
void agree(const Job& job) {
  if (job.transport() != nullptr) job.transport()->agree();
}

}  // namespace

Simulation::Simulation(const Job& job, Model model, const ps_options_t& options, const GpuAccess& gpu)
    : Simulation(job, compile(job, std::move(model)), options, gpu) {}

Simulation::Simulation(const Job& job, const std::shared_ptr<CompiledModel>& compiled, Configuration initial,
                       const ps_options_t& options, const GpuAccess& gpu)
    : compiled_(compiled),
      options_(options),
      ranks_(rank_count(job)),
      placement_(job, options, budget_, gpu),
      computation_{.configuration = std::move(initial), .peak_membranes = std::ssize(compiled->model().membranes)},
      driver_(computation_, placement_, budget_, options.policy == PS_POLICY_RANDOM) {
  if (!compiled->steps_populations(options.policy)) placement_.hold_one_by_one();
  if (compiled->fixed() == nullptr) return;
  options_.policy = PS_POLICY_RANDOM;
  if (!placement_.is_automatic()) runner_.backend = placement_.backend();
  if (runner_.backend == GPUALGO_BACKEND_CUDA) runner_.device = shard_devices(job).front();
}

void Simulation::resume(const Job& job, Computation computation) {
  computation_ = std::move(computation);
  if (placement_.is_automatic()) driver_.resume(job);
}

void Simulation::run(const Job& job, int64_t max_steps, const Observers& observers) {
  const Stopwatch stopwatch;
  cohort_starts_.clear();
  stop_ = PS_STOP_FAILED;
  try {
    run_to(job, max_steps < 0 ? kInt64Max : saturating_sum(computation_.steps, max_steps), observers);
  } catch (...) {
    seconds_ += stopwatch.seconds();
    throw;
  }
  seconds_ += stopwatch.seconds();
}

void Simulation::drive(const Job& job, const std::function<bool()>& work, const Observers& observers) {
  if (!placement_.is_automatic() || compiled_->fixed() != nullptr) {
    work();
    return;
  }
  driver_.run(job, {work, [&](const AutoDriver::Replay& replay) { return catch_up(job, replay, observers); }});
}

void Simulation::run_to(const Job& job, int64_t last_step, const Observers& observers) {
  const auto take_steps = [&] { return step_on(job, last_step, observers); };
  try {
    drive(job, std::cref(take_steps), observers);
  } catch (const Error& error) {
    if (error.status() == GPUALGO_CANCELLED) throw;
    fail(error.status(), "step {}: {}", computation_.steps + 1, error.what());
  }
}

std::unique_ptr<Stepper> Simulation::make_stepper(const Job& job, bool is_traced) {
  if (!scratch_) scratch_ = std::make_shared<ObjectScratch>(model());
  return compiled_->make_stepper(
      {job, options_, budget_, *scratch_, is_traced, placement_.backend() == GPUALGO_BACKEND_REFERENCE, runner_});
}

// Returns true once the run is over, or false if `auto` should now try decision diagrams.
bool Simulation::step_on(const Job& job, int64_t last_step, const Observers& observers) {
  const std::unique_ptr<Stepper> stepper = make_stepper(job, observers.trace != nullptr);
  StepTrace trace;
  for (;;) {
    if (observers.between_steps) observers.between_steps();
    job.report("step", computation_.steps, last_step == kInt64Max ? 0 : last_step);
    if (placement_.is_trial_due(job, computation_.configuration)) return false;
    if (placement_.should_start_device(job, saturated(computation_.peak_membranes))) throw TrialExpired();
    place(job);
    stepper->begin(computation_.configuration, computation_.steps);
    const bool is_halted = stepper->is_halted();
    if (is_halted || computation_.steps == last_step) {
      placement_.wait(job);
      stop_ = is_halted ? PS_STOP_HALTED : PS_STOP_STEP_LIMIT;
      return true;
    }
    step(job, *stepper, last_step, observers.trace ? &trace : nullptr);
    if (observers.trace) observers.trace(trace.step());
  }
}

void Simulation::place(const Job& job) {
  if (!placement_.needs_moves(job, computation_.configuration)) return;
  Configuration moved = placement_.moved(job, computation_.configuration);
  agree(job);
  if (placement_.is_automatic()) {
    driver_.replace(job, std::move(moved));
  } else {
    computation_.configuration = std::move(moved);
  }
}

// The repeated steps are committed already, so they are neither traced nor reported as progress.
Configuration Simulation::catch_up(const Job& job, const AutoDriver::Replay& replay, const Observers& observers) {
  const std::unique_ptr<Stepper> stepper = make_stepper(job, /*is_traced=*/false);
  Configuration configuration = placement_.moved(job, replay.from);
  auto added = replay.additions.begin();
  for (int64_t steps = replay.steps;;) {
    for (; added != replay.additions.end() && added->steps == steps; ++added) {
      configuration = with_addition(job, model(), configuration, added->addition);
    }
    if (steps == computation_.steps) break;
    if (observers.between_steps) observers.between_steps();
    job.poll();
    stepper->begin(configuration, steps);
    stepper->step({.step = ++steps, .can_choose_at_random = can_choose_at_random()});
    stepper->advance(configuration);
    if (placement_.needs_moves(job, configuration)) configuration = placement_.moved(job, configuration);
  }
  placement_.wait(job);
  return configuration;
}

void Simulation::step(const Job& job, Stepper& stepper, int64_t last_step, StepTrace* trace) {
  Computation& now = computation_;
  const StepOutcome outcome = stepper.step({.step = now.steps + 1,
                                            .wants_conflict = now.competition_step == 0,
                                            .can_choose_at_random = can_choose_at_random(),
                                            .most_steps = last_step - now.steps});
  if (trace != nullptr) trace->record(job, now.steps + 1, outcome.firings, stepper.next());
  for (const Term& term : outcome.sent_out) {
    if (now.environment[term.object] > kMostCount - term.count) fail_overflow(model(), term.object);
  }
  if (const size_t digits = now.trains.size() + (outcome.trains != nullptr ? outcome.trains->size() : 0);
      digits > now.trains.capacity()) {
    job.require_memory(static_cast<int64_t>(3 * digits / 8), "keeping the output trains");
    now.trains.reserve(2 * digits);
  }
  agree(job);

  // Nothing from here on can fail.
  stepper.advance(now.configuration);
  const int64_t first_step = now.steps + 1;
  now.steps += outcome.steps;
  if (outcome.trains != nullptr) now.trains.insert(now.trains.end(), outcome.trains->begin(), outcome.trains->end());
  now.peak_membranes = std::max(now.peak_membranes, now.configuration.size);
  if (outcome.conflict.exists() && now.competition_step == 0) {
    now.competition_step = first_step;
    now.conflict = outcome.conflict;
  }
  for (const Term& term : outcome.sent_out) now.environment[term.object] += term.count;
  for (const Term& term :
       root_is_environment(model().kind) ? now.configuration.membranes.objects(0) : outcome.sent_out) {
    const bool is_answer = compiled_->answer_of(term.object) != PS_ANSWER_NONE;
    if (is_answer && now.first_answer_step == 0) now.first_answer_step = first_step;
  }
}

void Simulation::note_change() {
  cohort_starts_.clear();
  stop_ = PS_STOP_NOT_RUN;
  computation_.peak_membranes = std::max(computation_.peak_membranes, computation_.configuration.size);
}

void Simulation::set_configuration(const Job& job, Configuration configuration) {
  agree(job);
  computation_.configuration = std::move(configuration);
  if (placement_.is_automatic()) driver_.restart();
  note_change();
}

void Simulation::add(const Job& job, const Addition& addition) {
  const auto work = [&] {
    Configuration changed = with_addition(job, model(), computation_.configuration, addition);
    placement_.wait(job);
    agree(job);
    if (placement_.is_automatic()) driver_.record(job, addition);
    computation_.configuration = std::move(changed);
    note_change();
    return true;
  };
  drive(job, work, {});
}

Multiset Simulation::environment() const {
  if (root_is_environment(model().kind)) {
    Membranes root;
    computation_.configuration.copy_whole({0, 1}, root);
    return std::move(root.terms);
  }
  Multiset objects;
  for (const auto& [object, count] : computation_.environment) {
    if (count > 0) objects.push_back({object, count});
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
    const ps_answer_t answer = compiled_->answer_of(term.object);
    // The verdict needs to know only whether there are several.
    if (answer != PS_ANSWER_NONE) (answer == PS_ANSWER_YES ? yes : no) += term.count > 1 ? 2 : 1;
  }
  const bool competed = computation_.competition_step > 0;
  return {.steps = computation_.steps,
          .membranes = saturated(computation_.configuration.size),
          .peak_membranes = saturated(computation_.peak_membranes),
          .environment_size = std::ssize(outside),
          .competition_step = computation_.competition_step,
          .seed = options_.seed,
          .seconds = seconds_,
          .competing_rule = competed ? computation_.conflict.rule : -1,
          .rival_rule = competed ? computation_.conflict.rival : -1,
          .stop = stop_,
          .answer = (yes > 0) == (no > 0) ? PS_ANSWER_NONE : (yes > 0 ? PS_ANSWER_YES : PS_ANSWER_NO),
          .verdict = verdict(yes + no),
          .policy = options_.policy,
          .backend = runner_.runs ? runner_.runs->backend() : placement_.backend()};
}

Page Simulation::read(const Job& job, int64_t first, int64_t count) const {
  const HostBudget::Reading reading = begin_reading();
  if (cohort_starts_.empty()) cohort_starts_ = cohort_starts(computation_.configuration);
  const int64_t end = std::min(saturating_sum(first, count), saturated(computation_.configuration.size));
  return read_page(job, model(), computation_.configuration, cohort_starts_, {std::min(first, end), end});
}

}  // namespace gpualgo::ps
