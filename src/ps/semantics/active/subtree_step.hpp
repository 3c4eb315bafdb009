// A step of active membranes on shared subtrees, under the policy `first`. It makes the choices of tree_selection.cpp
// and the results of tree_execution.cpp, once for each different subtree.
//
// The deepest membranes choose first, so what happens within a subtree depends on its surroundings in one way only:
// its root may take an object from its parent, in place of its own blocking rule. A subtree thus has one outcome for
// each blocking rule that its root uses somewhere. Subtrees in which no rule applies are not visited.
// This class walks the subtrees and puts the next ones together. LocalSteps applies the rules.
#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "ps/host_budget.hpp"
#include "ps/semantics/active/local_steps.hpp"

namespace gpualgo::ps {

class SubtreeStep {
 public:
  SubtreeStep(const Job& job, const Model& model, const RuleIndex& rules, MultisetSum& sum, HostBudget& budget)
      : job_(job), rules_(rules), locals_(model, rules, sum), memory_(budget) {}

  // The selection stage. The configuration has shared subtrees.
  void select(const Configuration& configuration);
  bool can_act() const { return !pool_->is_quiet(root_); }
  // False proves that no rules compete.
  bool might_compete() const { return locals_.might_compete(); }
  // The different subtrees that the selection visited.
  int64_t work() const { return std::ssize(visits_); }

  // The execution stage. It adds nodes to the pool of `last`, which select() has seen. `firings` may be null.
  Configuration execute(const Configuration& last, std::vector<Firing>* firings);
  // The object that the skin sent out, or kNoObject.
  ObjectId sent_out() const;

 private:
  static constexpr int32_t kNone = -1;

  struct Visit {
    NodeId node;
    int32_t local;
    int32_t first_outcome = kNone;
    int64_t first_child = 0;  // In `child_outcomes_`, which has one for each child of the local step.
  };
  // A visit with one blocking rule, or with none.
  struct Outcome {
    RuleId rule;
    int32_t next = kNone;  // Of the same visit.
    NodeId first = kNone;  // The membrane afterwards, its first daughter, or all that it releases by dissolving.
    NodeId second = kNone;
  };
  struct Frame {
    NodeId node;
    uint32_t next_child;
  };

  void visit_all();
  void choose(NodeId node);
  int32_t outcome_for(NodeId node, RuleId rule);
  std::span<const int32_t> child_outcomes(const Visit& visit) const {
    return std::span(child_outcomes_).subspan(visit.first_child, locals_[visit.local].children);
  }
  void list_next_children(const Visit& visit);
  void regroup_cohort(std::span<const ChildLink> links, std::span<const int32_t> outcomes);
  void settle(const Visit& visit);
  void count_firings(int32_t of_root, std::vector<Firing>& firings) const;
  void poll();

  const Job& job_;
  const RuleIndex& rules_;
  LocalSteps locals_;
  HostBudget::Share memory_;
  SubtreePool* pool_ = nullptr;
  NodeId root_ = 0;

  std::vector<int32_t> visit_of_;  // By node; kNone between steps.
  std::vector<Visit> visits_;      // Children before parents, so the root is the last.
  std::vector<Outcome> outcomes_;
  std::vector<int32_t> child_outcomes_;  // kNone for a quiet child that takes nothing.
  std::vector<Frame> path_;

  // For one visit at a time.
  std::vector<Stance> stances_;
  std::vector<ChildLink> children_;
  std::vector<ContentsId> released_;
};

}  // namespace gpualgo::ps
