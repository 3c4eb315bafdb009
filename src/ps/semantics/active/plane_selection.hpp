// The selection stage of a step for all members of a population at once. It mirrors tree_selection.cpp.
#pragma once

#include <array>
#include <cstdint>
#include <vector>

#include "ps/model/population.hpp"
#include "ps/semantics/active/choice.hpp"

namespace gpualgo::ps {

// For each charge, the two earliest send-in rules whose object the parent holds.
using SendInOffers = std::array<RuleConflict, kCharges>;

// When a population is searched for rules that compete. A search during the execution stage saves a pass over the
// planes, and on a GPU or a cluster a wait. It tells only whether rules competed, and not which.
enum class ConflictSearch { at_once, during_execution };

class PlaneSelection {
 public:
  // A rule, and the members that use it or could use it.
  struct Pick {
    RuleId rule;
    Bit members;
  };

  // The members of one charge. The group's Bits and Numbers are arbitrary in all other members, which saves masking
  // them.
  struct ChargeGroup {
    Charge charge;
    Bit members;
    std::vector<const Consumers*> consumers;  // By column.
    std::vector<Number> left;                 // By column: what blocking rules have not taken.
    std::vector<size_t> blocking_columns;
    std::vector<size_t> contested_columns;  // More than one rule consumes their objects.
    bool has_charge_changes = false;        // Among the evolution rules of its columns.
    Bit free = kTrue;                       // The members that have no blocking rule yet.
    std::vector<Pick> picks;
  };

  PlaneSelection(const Job& job, const RuleIndex& rules, LabelId label, int64_t cohort, const Population& population);

  // Whether some member can apply a rule to an object of its own.
  bool can_act();
  RuleConflict find_conflict(const SendInOffers& offers, ConflictSearch when);
  // The queries that find_conflict() left to the execution stage. Rules compete if any of them counts a member.
  const std::vector<CountQuery>& conflict_queries() const { return conflict_queries_; }

  void begin_pass(const Choice& choice, Pass pass);
  // Counts the members that would use a send-in rule. Call it for rules in the order of Choice::turn().
  Count count_takers(RuleId rule);
  // Applies the rule just counted; `rank` takers of other cohorts come first.
  void take(RuleId rule, const Recipients& recipients, Count rank);
  void end_pass();

  const Population& population() const { return population_; }
  const std::vector<ChargeGroup>& groups() const { return groups_; }
  Circuit& circuit() { return circuit_; }
  Numbers& numbers() { return numbers_; }

 private:
  struct Candidate {
    uint64_t turn;
    RuleId rule;
    size_t column;
  };

  // Rules that change a group's charge to one other, and rules that oppose them. Both lists are in source order.
  struct ChargeContest {
    const ChargeGroup* group;
    std::vector<Pick> changing;
    std::vector<Pick> opposing;
    Bit members;  // The members in which a rule of each list applies.
  };

  void list_consumers(LabelId label, ChargeGroup& group) const;
  ChargeGroup* group_of(Charge charge);
  std::vector<Pick> applicable_blocking(const ChargeGroup& group, const RuleConflict& offered);
  ChargeContest charge_contest(const ChargeGroup& group, const std::vector<Pick>& blocking, Charge charge);
  std::span<const Pick> from_first_within(const ChargeGroup& group, std::span<const Pick> picks, Bit within);
  RuleConflict first_pair(const ChargeGroup& group, const std::vector<Pick>& applicable, Bit twice);
  RuleConflict first_pair(const ChargeContest& contest);
  Bit willing(const ChargeGroup& group, RuleId rule);
  void pick(ChargeGroup& group, RuleId rule, Bit members);
  void pick_own_before(uint64_t turn);

  const RuleIndex& rules_;
  int64_t cohort_;
  const Population& population_;
  Circuit circuit_;
  Numbers numbers_;
  std::vector<ChargeGroup> groups_;
  std::vector<CountQuery> conflict_queries_;

  Choice choice_;
  Pass pass_ = Pass::only;
  std::vector<Candidate> candidates_;  // The last is next in turn.
  Bit takers_ = kFalse;
  Count taker_count_ = 0;
};

}  // namespace gpualgo::ps
