#include "ps/semantics/active/active_stepper.hpp"

#include <utility>

#include "ps/semantics/active/idling.hpp"
#include "ps/semantics/active/sharing.hpp"
#include "ps/semantics/active/subtree_step.hpp"
#include "ps/semantics/active/tree_execution.hpp"
#include "ps/tuning.hpp"

namespace gpualgo::ps {
namespace {

class ActiveStepper final : public Stepper {
 public:
  ActiveStepper(const StepperSetting& setting, const Model& model, const RuleIndex& rules)
      : job_(setting.job),
        model_(model),
        seed_(setting.options.seed),
        is_random_(setting.options.policy == PS_POLICY_RANDOM),
        is_reference_(setting.is_reference),
        is_traced_(setting.is_traced),
        selection_(setting.job, rules),
        execution_(setting.job, model, setting.scratch, selection_, setting.budget,
                   setting.is_traced ? &firings_ : nullptr),
        sharing_(setting.job, setting.budget, !is_random_ && !is_reference_),
        subtrees_(setting.job, model, rules, setting.scratch.sum, setting.budget) {}

  void begin(Configuration& configuration, int64_t steps) override {
    last_ = &configuration;
    sharing_.adapt(configuration);
    if (configuration.subtrees) return subtrees_.select(configuration);
    if ((steps + 1) % kStepsBetweenSettingAside == 0 && !is_reference_) {
      set_aside_idle_objects(selection_.rules(), is_random_, configuration);
    }
    recall_due_objects(selection_.rules(), is_random_, configuration);
    selection_.begin(configuration);
  }

  bool is_halted() override { return !(last_->subtrees ? subtrees_.can_act() : selection_.can_act()); }

  StepOutcome step(const StepRequest& request) override {
    if (last_->subtrees) return step_subtrees(request);
    // A step without competition draws nothing, so the policy `random` must know of a conflict before it chooses.
    const ConflictSearch search = is_random_ ? ConflictSearch::at_once : ConflictSearch::during_execution;
    RuleConflict conflict = is_random_ || request.wants_conflict ? selection_.find_conflict(search) : RuleConflict();
    const Choice choice = is_random_ && conflict.exists() ? Choice(seed_, request.step) : Choice();
    if (choice.is_random() && !request.can_choose_at_random) {
      fail(GPUALGO_UNSUPPORTED, "the symbolic back end cannot choose at random, and {} competes with {}",
           excerpt(describe_rule(model_, conflict.rule)), excerpt(describe_rule(model_, conflict.rival)));
    }
    firings_.clear();
    selection_.choose(choice);
    sent_out_ = {execution_.run(*last_, choice, next_to_build()), 1};
    if (execution_.found_conflict()) {
      selection_.begin(*last_);
      conflict = selection_.find_conflict(ConflictSearch::at_once);
    }
    return outcome(conflict);
  }

 private:
  StepOutcome outcome(const RuleConflict& conflict) {
    return {TermSpan(&sent_out_, sent_out_.object == kNoObject ? 0 : 1), conflict, firings_};
  }

  StepOutcome step_subtrees(const StepRequest& request) {
    RuleConflict conflict;
    if (request.wants_conflict && subtrees_.might_compete()) {
      // Rules compete within a membrane or between a parent and its children, and this tree has all such pairs.
      const Configuration pairs = unfolded(job_, *last_, Unfolding::each_node_once);
      selection_.begin(pairs);
      conflict = selection_.find_conflict(ConflictSearch::at_once);
    }
    firings_.clear();
    next_to_build() = subtrees_.execute(*last_, is_traced_ ? &firings_ : nullptr);
    sharing_.note_work(subtrees_.work());
    sent_out_ = {subtrees_.sent_out(), 1};
    return outcome(conflict);
  }

  const Job& job_;
  const Model& model_;
  int64_t seed_;
  bool is_random_;
  bool is_reference_;
  bool is_traced_;
  std::vector<Firing> firings_;
  TreeSelection selection_;
  TreeExecution execution_;
  SharingPolicy sharing_;
  SubtreeStep subtrees_;
  const Configuration* last_ = nullptr;
  Term sent_out_{};
};

class ActiveModel final : public CompiledModel {
 public:
  explicit ActiveModel(Model source) : CompiledModel(std::move(source)), rules_(model()) {}

  std::unique_ptr<Stepper> make_stepper(const StepperSetting& setting) const override {
    return std::make_unique<ActiveStepper>(setting, model(), rules_);
  }

  bool steps_populations(ps_policy_t /*policy*/) const override { return true; }

  Configuration ensemble_start(bool is_reference) const override {
    Configuration initial = initial_configuration(model());
    if (!is_reference) set_aside_idle_objects(rules_, /*is_random=*/true, initial);
    // Otherwise each run would copy the shared idle objects in order to recall some.
    recall_due_objects(rules_, /*is_random=*/true, initial);
    return initial;
  }

 private:
  const RuleIndex rules_;
};

}  // namespace

std::shared_ptr<CompiledModel> compile_active_membranes(Model model) {
  return std::make_shared<ActiveModel>(std::move(model));
}

}  // namespace gpualgo::ps
