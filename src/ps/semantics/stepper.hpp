// One step of a P system of any kind. Simulation, traces, checkpoints and ensembles know rules only through this
// interface and CompiledModel.
//
//   stepper.begin(configuration, steps);
//   if (!stepper.is_halted()) {
//     const StepOutcome outcome = stepper.step({.step = steps + 1});  // May fail; the configuration is untouched.
//     stepper.advance(configuration);                                 // Cannot fail.
//   }
#pragma once

#include <cstdint>
#include <span>
#include <utility>
#include <vector>

#include "ps/model/configuration.hpp"
#include "ps/semantics/rule_conflict.hpp"

namespace gpualgo::ps {

// Applications of one rule.
struct Firing {
  RuleId rule;
  [[gnu::packed]] Count times;
};

struct StepRequest {
  int64_t step = 0;             // Counted from 1. With the seed, it determines every random draw.
  bool wants_conflict = false;  // A run looks for competing rules only until it has found a pair.
  bool can_choose_at_random = true;
  int64_t most_steps = 1;  // A stepper may take up to this many steps at once.
};

// The spans last until the next step.
struct StepOutcome {
  TermSpan sent_out;  // To the environment.
  RuleConflict conflict;
  std::span<Firing> firings;  // Empty unless the stepper is traced. In no order, and a rule may be listed repeatedly.
  // The steps taken. An answer or a conflict belongs to the first.
  int64_t steps = 1;
  const std::vector<bool>* trains = nullptr;  // In a spiking system: for each step, whether each output neuron fired.
};

// Working space with an entry for each object of the model. A step leaves nothing there that the next one needs, so
// steppers may take turns with one.
struct ObjectScratch {
  explicit ObjectScratch(const Model& model) : sum(model), column_of(model.objects.size()) {}

  MultisetSum sum;
  std::vector<int32_t> column_of;
};

// One stepper serves every step of a call, so that its lists are allocated once.
class Stepper {
 public:
  Stepper() = default;
  Stepper(const Stepper&) = delete;
  Stepper& operator=(const Stepper&) = delete;
  virtual ~Stepper() = default;

  // Starts on the configuration that `steps` steps have led to. This may change how the configuration is held, but not
  // what it means. The caller must then leave it alone until step() returns.
  virtual void begin(Configuration& configuration, int64_t steps) = 0;
  // Whether no rule is applicable. Ask before step().
  virtual bool is_halted() = 0;
  // Builds next() beside the configuration.
  virtual StepOutcome step(const StepRequest& request) = 0;

  const Configuration& next() const { return next_; }

  // Replaces the configuration with next(). The old one's arrays are reused by the following step.
  void advance(Configuration& configuration) noexcept {
    std::swap(configuration, next_);
    next_.cohorts.clear();
    next_.subtrees.reset();
    next_.idle.clear();  // Idle objects that two configurations share must be copied before they change.
  }

 protected:
  Configuration& next_to_build() { return next_; }

 private:
  Configuration next_;
};

}  // namespace gpualgo::ps
