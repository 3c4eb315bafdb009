// What a step does to one membrane of a shared subtree, under the policy `first`: which blocking rules its children
// use, and what it holds afterwards. These depend only on its contents and on its children's stances, not on what lies
// deeper, so the many nodes that agree in those share one LocalStep.
#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "ps/model/subtree_pool.hpp"
#include "ps/semantics/active/rule_index.hpp"
#include "ps/semantics/stepper.hpp"

namespace gpualgo::ps {

// All that a parent needs to know of a child in order to choose.
struct Stance {
  LabelId label;
  RuleId own = kNoRule;  // Its blocking rule, unless a send-in comes earlier in the source.
  Charge charge;
  bool has_blocking = false;  // It holds the object of a blocking rule, whether or not that rule gets a copy.

  bool operator==(const Stance&) const = default;
};

// A membrane's contents after the step, or those of its two daughters. If it dissolves, `first` is what it releases.
struct LocalResult {
  static constexpr int32_t kNone = -1;

  ContentsId first = kNone;
  ContentsId second = kNone;
};

struct LocalStep {
  ContentsId contents;
  Stance stance;
  bool can_act = false;        // A rule applies to one of its own objects.
  bool keeps_children = true;  // None divides or dissolves.
  int32_t children = 0;
  int32_t first_result = LocalResult::kNone;
  int64_t first_child = 0;
  Range holdings;
};

class LocalSteps {
 public:
  LocalSteps(const Model& model, const RuleIndex& rules, MultisetSum& sum) : model_(model), rules_(rules), sum_(sum) {}

  // Forgets the last step.
  void begin(SubtreePool& pool);

  // The number of the local step. A membrane whose children do nothing may leave them out.
  int32_t find(ContentsId contents, std::span<const Stance> children);
  const LocalStep& operator[](int32_t local) const { return steps_[local]; }
  // Each child's blocking rule, or kNoRule.
  std::span<const RuleId> picks(const LocalStep& step) const {
    return std::span(picks_).subspan(step.first_child, step.children);
  }
  // False proves that no rules compete in the local steps found so far.
  bool might_compete() const { return might_compete_; }
  // Whether no membrane divides or dissolves in them.
  bool keeps_membranes() const { return keeps_membranes_; }

  // `blocking` is the membrane's own rule, a send-in or kNoRule. `released` is what its dissolving children hold.
  LocalResult result(int32_t local, RuleId blocking, std::span<const ContentsId> released);
  void list_firings(int32_t local, RuleId blocking, Count occurrences, std::vector<Firing>& firings) const;

  int64_t bytes() const;

 private:
  struct Holding {
    Count left;  // After the children have taken theirs.
    ObjectId object;
    RuleId evolution;  // The rule that takes all that is left, or kNoRule.
  };
  struct KnownResult {
    RuleId blocking;
    int32_t next;  // Of the same local step.
    LocalResult result;
  };
  struct Claim {
    RuleId rule;
    int64_t holding;
    auto operator<=>(const Claim&) const = default;
  };

  int32_t add(ContentsId id, std::span<const Stance> children);
  void list_claims(const LocalStep& step, std::span<const Stance> children);
  void offer_to_children(LocalStep& step, std::span<const Stance> children);
  void choose_own(LocalStep& step);
  std::span<const Holding> holdings(const LocalStep& step) const {
    return std::span(holdings_).subspan(step.holdings.begin, step.holdings.size());
  }
  ObjectId used_by(const LocalStep& step, RuleId blocking) const;
  Charge evolve(const LocalStep& step, RuleId blocking);
  LocalResult settle(const LocalStep& step, RuleId blocking, std::span<const ContentsId> released);
  ContentsId make_contents(LabelId label, Charge charge, ObjectId extra);

  const Model& model_;
  const RuleIndex& rules_;
  MultisetSum& sum_;
  SubtreePool* pool_ = nullptr;
  bool might_compete_ = false;
  bool keeps_membranes_ = true;

  std::vector<LocalStep> steps_;
  IdTable ids_;  // Of the steps with children. Any other is found only once, for its one node.
  std::vector<Stance> stances_;
  std::vector<RuleId> picks_;  // Beside `stances_`.
  std::vector<Holding> holdings_;
  std::vector<KnownResult> results_;

  // For one local step at a time.
  std::vector<Claim> claims_;
  std::vector<bool> is_offered_;  // By child.
  std::vector<Term> terms_;
  std::vector<Term> daughter_terms_;
};

}  // namespace gpualgo::ps
