#include "ps/semantics/fixed/fixed_stepper.hpp"

#include <algorithm>
#include <utility>

#include "core/hardware/device.hpp"

namespace gpualgo::ps {
namespace {

class FixedStepper final : public Stepper {
 public:
  FixedStepper(const FixedSystem& system, const StepperSetting& setting)
      : system_(system),
        job_(setting.job),
        seed_(setting.options.seed),
        is_traced_(setting.is_traced),
        runner_(setting.runner) {}

  void begin(Configuration& configuration, int64_t steps) override {
    const bool is_first = last_ == nullptr;
    last_ = &configuration;
    if (is_first) state_ = system_.state_of(configuration, steps);
    falling_back([&] {
      if (choose_runs() || is_first) restart(state_.steps);
    });
  }

  bool is_halted() override { return status_.end == RunEnd::halted; }

  StepOutcome step(const StepRequest& request) override {
    RunState after;
    RuleConflict conflict;
    falling_back([&] {
      conflict = take_steps(request);
      after = runner_.runs->state(job_);
    });
    build_next(after);
    const int64_t steps = after.steps - state_.steps;
    state_ = std::move(after);
    return {sent_out_, conflict, firings_, steps, &trains_};
  }

 private:
  // If `auto` meets a GPU that fails, the CPU repeats the work from `state_`.
  template <class Work>
  void falling_back(const Work& work) {
    if (runner_.backend != GPUALGO_BACKEND_AUTO) return work();
    if (try_on_device(job_, work)) return;
    runner_.has_given_up_gpu = true;
    runner_.runs = system_.cpu_run(job_);
    restart(state_.steps);
    work();
  }

  bool wants_gpu() const {
    if (runner_.backend != GPUALGO_BACKEND_AUTO) return runner_.backend == GPUALGO_BACKEND_CUDA;
    return system_.is_large() && !runner_.has_given_up_gpu &&
           (cuda_is_warm() || stopwatch_.seconds() > kCudaStartSeconds) && auto_finds_device(job_);
  }

  // Returns whether it has made new ones.
  bool choose_runs() {
    std::unique_ptr<Runs>& runs = runner_.runs;
    if (runs && runs->backend() == GPUALGO_BACKEND_CUDA) return false;
    if (wants_gpu()) {
      runs = system_.cuda_runs(job_, runner_.device >= 0 ? runner_.device : shard_devices(job_).front(), 1);
      return true;
    }
    if (runs) return false;
    runs = runner_.backend == GPUALGO_BACKEND_REFERENCE ? system_.reference_run() : system_.cpu_run(job_);
    return true;
  }

  void advance_to(int64_t last_step) {
    firings_.clear();
    trains_.clear();
    status_ = runner_.runs->advance(job_, last_step, {is_traced_ ? &firings_ : nullptr, &trains_})[0];
  }

  void restart(int64_t last_step) {
    runner_.runs->start(job_, state_, seed_, 1);
    advance_to(last_step);
  }

  std::unique_ptr<ReferenceRun> reference() const {
    std::unique_ptr<ReferenceRun> run = system_.reference_run();
    run->start(job_, state_, seed_, 1);
    return run;
  }

  // The steps end before one that fails, and before the first in which rules compete. A later call then starts with
  // that step, and has the reference name the rules.
  RuleConflict take_steps(const StepRequest& request) {
    const int64_t first = state_.steps + 1;
    const int64_t at_once = is_traced_ || system_.can_answer() ? 1 : system_.steps_at_once(runner_.runs->backend());
    advance_to(state_.steps + std::min(request.most_steps, at_once));
    if (status_.end == RunEnd::failed && status_.steps < first) {
      reference()->step({});
      fail(GPUALGO_INTERNAL, "a step failed that the reference can take");
    }
    if (request.wants_conflict && status_.competition_step > first) {
      restart(std::min(status_.steps, status_.competition_step - 1));
    } else if (status_.end == RunEnd::failed) {
      restart(status_.steps);
    }
    return request.wants_conflict && status_.competition_step == first ? reference()->find_conflict() : RuleConflict();
  }

  void build_next(const RunState& after) {
    const Slots& slots = system_.slots();
    Configuration& next = next_to_build();
    next.cohorts = last_->cohorts;
    next.child_ends = last_->child_ends;
    next.size = last_->size;
    next.delayed = after.delayed;
    next.membranes.clear();
    for (int32_t membrane = 0; membrane < slots.outside(); ++membrane) {
      for (int32_t slot = slots.starts[membrane]; slot < slots.starts[membrane + 1]; ++slot) {
        if (after.counts[slot] > 0) next.membranes.terms.push_back({slots.objects[slot], after.counts[slot]});
      }
      for (const Term& term : last_->membranes.objects(membrane)) {
        if (!slots.find(membrane, term.object)) next.membranes.terms.push_back(term);
      }
      next.membranes.finish(after.charges[membrane]);
    }
    sent_out_.clear();
    for (int32_t slot = slots.starts[slots.outside()]; slot < slots.size(); ++slot) {
      const int64_t sent = after.counts[slot] - state_.counts[slot];
      if (sent > 0) sent_out_.push_back({slots.objects[slot], sent});
    }
  }

  const FixedSystem& system_;
  const Job& job_;
  int64_t seed_;
  bool is_traced_;
  FixedRunner& runner_;
  Stopwatch stopwatch_;
  const Configuration* last_ = nullptr;
  RunState state_;  // That of `last_`.
  RunStatus status_;
  std::vector<Firing> firings_;
  std::vector<bool> trains_;
  Multiset sent_out_;
};

}  // namespace

std::unique_ptr<Stepper> make_fixed_stepper(const FixedSystem& system, const StepperSetting& setting) {
  return std::make_unique<FixedStepper>(system, setting);
}

}  // namespace gpualgo::ps
