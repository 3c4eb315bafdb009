// The compiled form of a probabilistic or spiking system.
#pragma once

#include <memory>
#include <span>
#include <vector>

#include "ps/semantics/compiled_model.hpp"
#include "ps/semantics/fixed/runs.hpp"
#include "ps/semantics/fixed/slots.hpp"

namespace gpualgo::ps {

// The step of the `reference` back end, which alone says why a step fails.
class ReferenceRun : public HostRun {
 public:
  gpualgo_backend_t backend() const final { return GPUALGO_BACKEND_REFERENCE; }
  std::span<const RunStatus> advance(const Job& job, int64_t last_step, const StepLog& log) final;

  virtual bool is_halted() const = 0;
  // The least pair of rules between which chance decides in the next step.
  virtual RuleConflict find_conflict() const = 0;
  // Takes the step after `status.steps`, or throws an Error that names the rules at fault.
  virtual void step(const StepLog& log) = 0;
};

class FixedSystem : public CompiledModel {
 public:
  FixedSystem(const Job& job, Model model);

  std::unique_ptr<Stepper> make_stepper(const StepperSetting& setting) const final;
  bool steps_populations(ps_policy_t /*policy*/) const final { return false; }
  Configuration ensemble_start(bool /*is_reference*/) const final { return initial_; }
  const FixedSystem* fixed() const final { return this; }

  const Configuration& initial() const { return initial_; }
  std::span<const FixedMembrane> membranes() const { return membranes_; }
  virtual const Slots& slots() const = 0;
  // Whether the configuration has the membranes of this system.
  bool fits(const Configuration& configuration) const;
  // Whether the root can send out `yes` or `no`, whose step must then be known.
  bool can_answer() const;
  // Leaves out the objects that have no slot, since no rule can use them.
  RunState state_of(const Configuration& configuration, int64_t steps) const;

  // The slots, rules and synapses that one step may visit.
  virtual int64_t size() const = 0;
  // Whether a GPU is faster than the CPU even for one run.
  virtual bool is_large() const { return false; }
  // The steps to take between two checks for cancellation.
  int64_t steps_at_once(gpualgo_backend_t backend) const;

  virtual std::unique_ptr<ReferenceRun> reference_run() const = 0;
  virtual std::unique_ptr<Runs> cpu_run(const Job& job) const = 0;
  // The capacity is at most `runs`.
  virtual std::unique_ptr<Runs> cuda_runs(const Job& job, int device, int64_t runs) const = 0;

 private:
  Configuration initial_;
  std::vector<FixedMembrane> membranes_;
};

}  // namespace gpualgo::ps
