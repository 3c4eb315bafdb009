// A model's computation: steps that happen whole or not at all, and what is known about them.
#pragma once

#include <cstdint>
#include <functional>
#include <memory>
#include <utility>
#include <vector>

#include "gpualgo/ps.h"
#include "ps/backends/placement.hpp"
#include "ps/run/auto_driver.hpp"
#include "ps/run/computation.hpp"
#include "ps/semantics/compiled_model.hpp"
#include "ps/semantics/fixed/runs.hpp"

namespace gpualgo::ps {

class StepTrace;

// Callbacks of a run. Either may be empty.
struct Observers {
  std::function<void(const ps_step_t&)> trace;
  std::function<void()> between_steps;  // It may read or save the simulation.
};

// Calls that take a job are collective.
class Simulation {
 public:
  Simulation(const Job& job, Model model, const ps_options_t& options, const GpuAccess& gpu = kCudaAccess);
  // For ensembles: `initial` is the model's initial configuration.
  Simulation(const Job& job, const std::shared_ptr<CompiledModel>& compiled, Configuration initial,
             const ps_options_t& options, const GpuAccess& gpu = kCudaAccess);

  // Saves a short run the allocation of its own scratch. No two simulations that share one may run at once.
  void share_scratch(std::shared_ptr<ObjectScratch> scratch) { scratch_ = std::move(scratch); }

  void run(const Job& job, int64_t max_steps, const Observers& observers = {});

  // The host's changes between runs. Each happens whole or not at all.
  void set_configuration(const Job& job, Configuration configuration);
  void add(const Job& job, const Addition& addition);

  const Model& model() const { return compiled_->model(); }
  const CompiledModel& compiled() const { return *compiled_; }
  const ps_options_t& options() const { return options_; }
  int ranks() const { return ranks_; }
  // Its counts of membranes stop at 2^63 - 1; computation() has them whole.
  ps_summary_t summary() const;
  bool has_halted() const { return stop_ == PS_STOP_HALTED; }
  Multiset environment() const;
  Page read(const Job& job, int64_t first, int64_t count) const;

  // For checkpoints.
  const Computation& computation() const { return computation_; }
  HostBudget::Reading begin_reading() const { return HostBudget::Reading(budget_); }
  const CohortPlacement& placement() const { return placement_; }
  CohortPlacement& placement() { return placement_; }
  void resume(const Job& job, Computation computation);

 private:
  Simulation(const Job& job, const std::shared_ptr<CompiledModel>& compiled, const ps_options_t& options,
             const GpuAccess& gpu)
      : Simulation(job, compiled, initial_configuration(compiled->model()), options, gpu) {}

  void run_to(const Job& job, int64_t last_step, const Observers& observers);
  bool step_on(const Job& job, int64_t last_step, const Observers& observers);
  void place(const Job& job);
  std::unique_ptr<Stepper> make_stepper(const Job& job, bool is_traced);
  void step(const Job& job, Stepper& stepper, int64_t last_step, StepTrace* trace);
  // Calls `work`. Under `auto`, if `work` fails or returns false, the driver may move the configuration and call again.
  void drive(const Job& job, const std::function<bool()>& work, const Observers& observers);
  Configuration catch_up(const Job& job, const AutoDriver::Replay& replay, const Observers& observers);
  void note_change();
  bool can_choose_at_random() const { return placement_.backend() != GPUALGO_BACKEND_SYMBOLIC; }
  ps_verdict_t verdict(int64_t answers) const;

  std::shared_ptr<CompiledModel> compiled_;
  std::shared_ptr<ObjectScratch> scratch_;
  ps_options_t options_;
  int ranks_;
  mutable HostBudget budget_;
  CohortPlacement placement_;
  Computation computation_;
  AutoDriver driver_;
  FixedRunner runner_;
  ps_stop_t stop_ = PS_STOP_NOT_RUN;
  double seconds_ = 0;

  mutable std::vector<int64_t> cohort_starts_;  // Empty until the configuration is first read.
};

}  // namespace gpualgo::ps
