#include "ps/semantics/cooperative/cooperative_stepper.hpp"

#include <utility>

#include "ps/planes/random.hpp"
#include "ps/semantics/cooperative/execution.hpp"
#include "ps/semantics/cooperative/plane_selection.hpp"
#include "ps/semantics/cooperative/tree_selection.hpp"

namespace gpualgo::ps {
namespace {

class CooperativeStepper final : public Stepper {
 public:
  CooperativeStepper(const StepperSetting& setting, const RuleSet& rules)
      : seed_(setting.options.seed),
        is_random_(setting.options.policy == PS_POLICY_RANDOM),
        is_traced_(setting.is_traced),
        plan_(setting.job, rules, setting.budget),
        one_by_one_(rules, plan_),
        in_bulk_(setting.job, rules, plan_, setting.is_traced),
        execution_(setting.job, rules, setting.scratch.sum, setting.budget) {}

  void begin(Configuration& configuration, int64_t /*steps*/) override {
    last_ = &configuration;
    has_populations_ = configuration.size > configuration.membranes.size();
    has_populations_ ? in_bulk_.begin(configuration) : one_by_one_.begin(configuration);
  }

  bool is_halted() override { return !(has_populations_ ? in_bulk_.can_act() : one_by_one_.can_act()); }

  StepOutcome step(const StepRequest& request) override {
    if (has_populations_) {
      in_bulk_.choose(request.wants_conflict);
    } else {
      // A step without competition draws nothing, so the policy `random` must know of a conflict before it chooses.
      one_by_one_.choose_first(request.wants_conflict || is_random_);
      if (is_random_ && plan_.conflict.exists()) {
        one_by_one_.choose_at_random(random_word(random_word(seed_, 0), request.step));
      }
    }
    const TermSpan sent_out = execution_.run(*last_, plan_, next_to_build());
    return {sent_out, plan_.conflict, is_traced_ ? plan_.firings : std::span<Firing>()};
  }

 private:
  int64_t seed_;
  bool is_random_;
  bool is_traced_;
  Plan plan_;
  CooperativeSelection one_by_one_;
  TissueSelection in_bulk_;
  CooperativeExecution execution_;
  const Configuration* last_ = nullptr;
  bool has_populations_ = false;
};

class CooperativeModel final : public CompiledModel {
 public:
  explicit CooperativeModel(Model source) : CompiledModel(std::move(source)), rules_(model()) {}

  std::unique_ptr<Stepper> make_stepper(const StepperSetting& setting) const override {
    return std::make_unique<CooperativeStepper>(setting, rules_);
  }

  bool steps_populations(ps_policy_t policy) const override {
    return is_tissue(model().kind) && policy == PS_POLICY_FIRST;
  }

  Configuration ensemble_start(bool /*is_reference*/) const override { return initial_configuration(model()); }

 private:
  const RuleSet rules_;
};

}  // namespace

std::shared_ptr<CompiledModel> compile_cooperative_rules(Model model) {
  return std::make_shared<CooperativeModel>(std::move(model));
}

}  // namespace gpualgo::ps
