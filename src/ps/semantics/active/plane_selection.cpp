#include "ps/semantics/active/plane_selection.hpp"

#include <algorithm>
#include <functional>

#include "ps/semantics/active/charges.hpp"

namespace gpualgo::ps {
namespace {

bool is_positive(Count count) { return count > 0; }

}  // namespace

PlaneSelection::PlaneSelection(const Job& job, const RuleIndex& rules, LabelId label, int64_t cohort,
                               const Population& population)
    : rules_(rules),
      cohort_(cohort),
      population_(population),
      circuit_(job, population.planes),
      numbers_(circuit_, population.digits) {
  const std::array<Bit, kCharges> masks{circuit_.both(negated(population.plus), negated(population.minus)),
                                        population.plus, population.minus};
  const auto can_change_charge = [&](const Consumers* consumers) {
    return consumers != nullptr &&
           std::ranges::any_of(consumers->evolution, [&](RuleId rule) { return changes_charge(rules[rule]); });
  };
  groups_.reserve(kCharges);
  for (const Charge charge : {Charge::neutral, Charge::plus, Charge::minus}) {
    const Count members = population.charged[static_cast<int>(charge)];
    if (members == 0) continue;
    ChargeGroup& group = groups_.emplace_back(
        ChargeGroup{charge, members == population.size() ? kTrue : masks[static_cast<int>(charge)]});
    list_consumers(label, group);
    group.has_charge_changes = rules.has_charge_changes() && std::ranges::any_of(group.consumers, can_change_charge);
  }
}

void PlaneSelection::list_consumers(LabelId label, ChargeGroup& group) const {
  const std::span<const Column> columns = population_.columns;
  const RuleIndex::Place place = rules_.place(label, group.charge);
  Number* const left = (group.left = std::vector<Number>(columns.size())).data();
  const Consumers** const listed = (group.consumers = std::vector<const Consumers*>(columns.size())).data();
  for (size_t i = 0; i < columns.size(); ++i) {
    left[i] = columns[i].count;
    const Consumers* const consumers = listed[i] = place.consumers(columns[i].object);
    if (consumers == nullptr || consumers->renamed != kNoObject) continue;
    if (!consumers->blocking.empty()) group.blocking_columns.push_back(i);
    if (consumers->all.size() > 1) group.contested_columns.push_back(i);
  }
}

PlaneSelection::ChargeGroup* PlaneSelection::group_of(Charge charge) {
  const auto found = std::ranges::find(groups_, charge, &ChargeGroup::charge);
  return found != groups_.end() ? &*found : nullptr;
}

bool PlaneSelection::can_act() {
  std::vector<CountQuery> queries;
  for (const ChargeGroup& group : groups_) {
    for (size_t column = 0; column < group.left.size(); ++column) {
      if (group.consumers[column] == nullptr) continue;
      if (group.left[column].is_uniform()) return true;
      for (int place = 0; place < group.left[column].digits; ++place) {
        queries.push_back({numbers_.digit(group.left[column], place), group.members});
      }
    }
  }
  // One of the first few queries nearly always finds a member.
  const size_t few = std::min<size_t>(queries.size(), 4);
  return std::ranges::any_of(circuit_.count(std::span(queries).first(few)), is_positive) ||
         std::ranges::any_of(circuit_.count(std::span(queries).subspan(few)), is_positive);
}

// Lists the blocking rules that members could use, in source order, with only the earliest rule for each object.
std::vector<PlaneSelection::Pick> PlaneSelection::applicable_blocking(const ChargeGroup& group,
                                                                      const RuleConflict& offered) {
  std::vector<Pick> applicable;
  for (const RuleId rule : {offered.rule, offered.rival}) {
    if (rule != kNoRule) applicable.push_back({rule, kTrue});
  }
  for (const size_t column : group.blocking_columns) {
    applicable.push_back({group.consumers[column]->blocking[0], numbers_.is_positive(group.left[column])});
  }
  std::ranges::sort(applicable, {}, &Pick::rule);
  return applicable;
}

// Only a member's earliest blocking rule and each object's earliest evolution rule count, as for single membranes.
PlaneSelection::ChargeContest PlaneSelection::charge_contest(const ChargeGroup& group,
                                                             const std::vector<Pick>& blocking, Charge charge) {
  ChargeContest contest{&group};
  Bit blocked = kFalse;
  for (const Pick& one : blocking) {
    if (opposes(rules_[one.rule], charge))
      contest.opposing.push_back({one.rule, circuit_.both(one.members, negated(blocked))});
    blocked = circuit_.either(blocked, one.members);
  }
  for (size_t column = 0; column < group.left.size(); ++column) {
    if (group.consumers[column] == nullptr || group.consumers[column]->evolution.empty()) continue;
    const RuleId rule = group.consumers[column]->evolution[0];
    std::vector<Pick>& list = opposes(rules_[rule], charge) ? contest.opposing : contest.changing;
    list.push_back({rule, numbers_.is_positive(group.left[column])});
  }
  contest.members = kTrue;
  for (std::vector<Pick>* list : {&contest.changing, &contest.opposing}) {
    std::ranges::sort(*list, {}, &Pick::rule);
    Bit any = kFalse;
    for (const Pick& one : *list) any = circuit_.either(any, one.members);
    contest.members = circuit_.both(contest.members, any);
  }
  return contest;
}

// Drops the picks before the first that has a member in `within`.
std::span<const PlaneSelection::Pick> PlaneSelection::from_first_within(const ChargeGroup& group,
                                                                        std::span<const Pick> picks, Bit within) {
  std::vector<CountQuery> queries;
  for (const Pick& one : picks) queries.push_back({one.members, circuit_.both(within, group.members)});
  const std::vector<Count> counts = circuit_.count(queries);
  return picks.subspan(std::ranges::find_if(counts, is_positive) - counts.begin());
}

// The least pair of rules that are both applicable in one member; `twice` marks the members that have a pair.
RuleConflict PlaneSelection::first_pair(const ChargeGroup& group, const std::vector<Pick>& applicable, Bit twice) {
  const std::span<const Pick> from_first = from_first_within(group, applicable, twice);
  return {from_first[0].rule, from_first_within(group, from_first.subspan(1), from_first[0].members)[0].rule};
}

RuleConflict PlaneSelection::first_pair(const ChargeContest& contest) {
  const auto first = [&](std::span<const Pick> picks, Bit within) {
    return from_first_within(*contest.group, picks, within)[0];
  };
  const Pick changing = first(contest.changing, contest.members);
  const Pick opposing = first(contest.opposing, contest.members);
  if (changing.rule < opposing.rule) return {changing.rule, first(contest.opposing, changing.members).rule};
  return {opposing.rule, first(contest.changing, opposing.members).rule};
}

RuleConflict PlaneSelection::find_conflict(const SendInOffers& offers, ConflictSearch when) {
  std::vector<CountQuery> queries;
  std::array<std::vector<Pick>, kCharges> applicable;
  queries.reserve(groups_.size());
  for (const ChargeGroup& group : groups_) {
    Bit once = kFalse;
    Bit twice = kFalse;
    applicable[queries.size()] = applicable_blocking(group, offers[static_cast<int>(group.charge)]);
    for (const Pick& one : applicable[queries.size()]) {
      twice = circuit_.select(one.members, once, twice);
      once = circuit_.either(once, one.members);
    }
    queries.push_back({twice, group.members});
  }
  std::vector<ChargeContest> contests;
  for (size_t i = 0; i < groups_.size(); ++i) {
    if (!groups_[i].has_charge_changes || !rules_.has_charge_conflicts()) continue;
    for (const Charge charge : {Charge::neutral, Charge::plus, Charge::minus}) {
      if (charge == groups_[i].charge) continue;
      contests.push_back(charge_contest(groups_[i], applicable[i], charge));
      queries.push_back({contests.back().members, groups_[i].members});
    }
  }
  std::vector<RuleConflict> sharing_an_object;
  for (const ChargeGroup& group : groups_) {
    for (const size_t column : group.contested_columns) {
      queries.push_back({numbers_.is_positive(group.left[column]), group.members});
      sharing_an_object.push_back({group.consumers[column]->all[0], group.consumers[column]->all[1]});
    }
  }
  if (when == ConflictSearch::during_execution) {
    conflict_queries_ = std::move(queries);
    return {};
  }

  const std::vector<Count> counts = circuit_.count(queries);
  RuleConflict least;
  auto count = counts.begin();
  for (size_t i = 0; i < groups_.size(); ++i) {
    if (*count++ > 0) least.keep_least(first_pair(groups_[i], applicable[i], queries[i].bit));
  }
  for (const ChargeContest& contest : contests) {
    if (*count++ > 0) least.keep_least(first_pair(contest));
  }
  for (const RuleConflict& sharing : sharing_an_object) {
    if (*count++ > 0) least.keep_least(sharing);
  }
  return least;
}

void PlaneSelection::begin_pass(const Choice& choice, Pass pass) {
  choice_ = choice;
  pass_ = pass;
  for (const ChargeGroup& group : groups_) {
    for (const size_t column : group.blocking_columns) {
      for (const RuleId rule : group.consumers[column]->blocking) {
        if (Choice::outranks_evolution(pass, rule, *group.consumers[column])) {
          candidates_.push_back({choice.turn(rule), rule, column});
        }
      }
    }
  }
  std::ranges::sort(candidates_, std::greater(), &Candidate::turn);
}

Bit PlaneSelection::willing(const ChargeGroup& group, RuleId rule) {
  if (pass_ != Pass::tentative) return group.free;
  return circuit_.both(group.free, circuit_.random(choice_.coin(cohort_, rule)));
}

void PlaneSelection::pick(ChargeGroup& group, RuleId rule, Bit members) {
  if (members == kFalse) return;
  group.picks.push_back({rule, members});
  group.free = circuit_.both(group.free, negated(members));
}

void PlaneSelection::pick_own_before(uint64_t turn) {
  for (; !candidates_.empty() && candidates_.back().turn < turn; candidates_.pop_back()) {
    const Candidate& candidate = candidates_.back();
    ChargeGroup& group = *group_of(rules_[candidate.rule].charge);
    Number& left = group.left[candidate.column];
    const Bit members = circuit_.both(willing(group, candidate.rule), numbers_.is_positive(left));
    Bit never = kFalse;
    left = numbers_.difference(left, numbers_.from_bit(members), never);
    pick(group, candidate.rule, members);
  }
}

Count PlaneSelection::count_takers(RuleId rule) {
  const ChargeGroup* group = group_of(rules_[rule].charge);
  if (group == nullptr) return taker_count_ = 0;
  pick_own_before(choice_.turn(rule));
  takers_ = willing(*group, rule);
  const CountQuery query{takers_, group->members};
  return taker_count_ = takers_ == kTrue ? population_.charged[static_cast<int>(group->charge)]
                                         : circuit_.count(std::span(&query, 1))[0];
}

void PlaneSelection::take(RuleId rule, const Recipients& recipients, Count rank) {
  if (taker_count_ == 0) return;
  ChargeGroup& group = *group_of(rules_[rule].charge);
  const auto ranked = [&](Count begin, Count end) {
    begin = std::max<Count>(begin - rank, 0);
    end = std::min(end - rank, taker_count_);
    if (begin >= end) return kFalse;
    return end - begin == taker_count_ ? takers_ : circuit_.window(circuit_.both(takers_, group.members), begin, end);
  };
  const Count before_the_end = std::min(recipients.count, recipients.takers - recipients.start);
  const Bit late = ranked(recipients.start, recipients.start + before_the_end);
  pick(group, rule, circuit_.either(late, ranked(0, recipients.count - before_the_end)));
}

void PlaneSelection::end_pass() { pick_own_before(UINT64_MAX); }

}  // namespace gpualgo::ps
