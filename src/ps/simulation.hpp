// A model's computation: steps that happen whole or not at all, and what is known about them.
#pragma once

#include <cstdint>
#include <functional>
#include <optional>
#include <vector>

#include "gpualgo/ps.h"
#include "ps/choice.hpp"
#include "ps/placement.hpp"

namespace gpualgo::ps {

// All that a checkpoint must keep, besides the model and the options.
struct Computation {
  Configuration configuration;
  std::vector<int64_t> environment;  // By object.
  int64_t steps = 0;
  int64_t peak_membranes = 0;
  int64_t first_answer_step = 0;
  int64_t competition_step = 0;
  Rivals rivals;
};

using Trace = std::function<void(const ps_step_t&)>;

// Calls that take a job are collective.
class Simulation {
 public:
  Simulation(const Job& job, Model model, const ps_options_t& options);

  void run(const Job& job, int64_t max_steps, const Trace& trace);

  const Model& model() const { return model_; }
  const ps_options_t& options() const { return options_; }
  int ranks() const { return ranks_; }
  ps_summary_t summary() const;
  Multiset environment() const;
  Page read(const Job& job, int64_t first, int64_t count) const;

  // For checkpoints.
  const Computation& computation() const { return computation_; }
  HostBudget::Reading begin_reading() const { return HostBudget::Reading(budget_); }
  Store& store_for(const Job& job, int64_t size) { return placement_.store_for(job, size); }
  LabelId skin_label() const { return rules_.skin_label(); }
  void resume(Computation computation) { computation_ = std::move(computation); }

 private:
  struct Stages;

  Computation initial_computation() const;
  void run_with_fallbacks(const Job& job, int64_t last_step, const Trace& trace);
  void restart_with(Placement::Method method);
  void run_to(const Job& job, int64_t last_step, const Trace& trace);
  void place(const Job& job);
  void step(const Job& job, Stages& stages);
  ps_verdict_t verdict(int64_t answers) const;

  Model model_;
  ps_options_t options_;
  int ranks_;
  RuleIndex rules_;
  std::vector<ps_answer_t> answer_of_;  // By object.
  mutable HostBudget budget_;
  Placement placement_;
  Computation computation_;
  std::optional<Computation> before_trial_;
  bool has_tried_diagrams_ = false;  // Beyond the trial.
  int64_t furthest_step_ = 0;        // Steps up to this one are being repeated on another store, unseen.
  ps_stop_t stop_ = PS_STOP_NOT_RUN;
  double seconds_ = 0;

  mutable std::vector<int64_t> cohort_starts_;  // Empty until the configuration is first read.
};

}  // namespace gpualgo::ps
