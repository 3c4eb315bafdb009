// A model prepared for running. It never changes, so the runs of an ensemble share one, on any number of threads, and
// rules and objects that a run never meets cost it nothing.
#pragma once

#include <memory>
#include <vector>

#include "gpualgo/ps.h"
#include "ps/host_budget.hpp"
#include "ps/semantics/stepper.hpp"

namespace gpualgo::ps {

class FixedSystem;
struct FixedRunner;

// What a stepper refers to for as long as it lasts.
struct StepperSetting {
  const Job& job;
  const ps_options_t& options;
  HostBudget& budget;
  ObjectScratch& scratch;
  bool is_traced;
  bool is_reference;  // The `reference` back end is the plain definition, and takes no shortcuts.
  FixedRunner& runner;
};

class CompiledModel {
 public:
  explicit CompiledModel(Model model);
  CompiledModel(const CompiledModel&) = delete;
  CompiledModel& operator=(const CompiledModel&) = delete;
  virtual ~CompiledModel() = default;

  const Model& model() const { return model_; }
  ps_answer_t answer_of(ObjectId object) const { return answers_[object]; }

  virtual std::unique_ptr<Stepper> make_stepper(const StepperSetting& setting) const = 0;

  // Whether the steppers can step populations under this policy.
  virtual bool steps_populations(ps_policy_t policy) const = 0;

  // The initial configuration, with the work done that every run under the policy `random` would otherwise repeat.
  virtual Configuration ensemble_start(bool is_reference) const = 0;

  // Null unless the system is probabilistic or spiking.
  virtual const FixedSystem* fixed() const { return nullptr; }

 private:
  Model model_;
  std::vector<ps_answer_t> answers_;
};

// Compiles a model for the semantics of its kind. Fails if the model has no membranes, or has a flaw.
std::shared_ptr<CompiledModel> compile(const Job& job, Model model);

}  // namespace gpualgo::ps
