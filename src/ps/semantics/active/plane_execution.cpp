#include "ps/semantics/active/plane_execution.hpp"

#include <algorithm>
#include <array>
#include <utility>

#include "ps/model/next_population.hpp"
#include "ps/semantics/active/charges.hpp"

namespace gpualgo::ps {
namespace {

using ChargeGroup = PlaneSelection::ChargeGroup;
using Pick = PlaneSelection::Pick;

struct Charges {
  Bit plus = kFalse;
  Bit minus = kFalse;
};

// Each charge group's next counts are worked out as if every member had that charge, and only then merged. A rule that
// is the same under every charge present thus gives equal Numbers, and renames a column without touching its planes.
class PlaneExecution {
 public:
  PlaneExecution(const ExecutionSetting& setting, int64_t cohort, PlaneSelection& selection)
      : setting_(setting),
        cohort_(cohort),
        groups_(selection.groups()),
        population_(selection.population()),
        circuit_(selection.circuit()),
        numbers_(selection.numbers()),
        purposes_(selection.conflict_queries().size(), QueryPurpose{Use::conflict}),
        queries_(selection.conflict_queries()) {
    entries_.reserve(population_.columns.size() + 8);
    purposes_.reserve(purposes_.size() + 8);
    queries_.reserve(queries_.size() + 16);
  }

  PlaneOutcome run() {
    for (size_t group = 0; group < groups_.size(); ++group) {
      const Charges charges = evolve(group);
      const Bit members = group == 0 ? kTrue : groups_[group].members;
      charges_ = {circuit_.select(members, charges.plus, charges_.plus),
                  circuit_.select(members, charges.minus, charges_.minus)};
    }
    for (size_t group = 1; group < groups_.size(); ++group) {
      for (Entry& entry : entries_) {
        if (entry.counts[group] == entry.counts[0]) continue;
        entry.counts[0] = numbers_.select(groups_[group].members, entry.counts[group], entry.counts[0]);
      }
    }
    for (const ChargeGroup& group : groups_) {
      for (const Pick& pick : group.picks) apply_blocking(pick.rule, circuit_.both(pick.members, group.members));
    }
    if (dissolving_ != kFalse) {
      for (const Entry& entry : entries_) ask(Use::release, entry.object, entry.counts[0], dissolving_);
    }
    if (!divisions_.empty()) {
      for (Entry& entry : entries_) entry.counts[kCopy] = entry.counts[0];
    }
    for (const Pick& division : divisions_) give_daughters(division);
    return compute();
  }

 private:
  // Until the merge, `counts` has one Number for each charge group. Afterwards it has the member's count, and at kCopy
  // that of its second daughter.
  struct Entry {
    // A constructor makes the vector build an entry in place. A copy from the stack would wait for the stores before
    // it.
    explicit Entry(ObjectId id) : object(id) {}

    ObjectId object;
    std::array<Number, kCharges> counts;
  };
  static constexpr size_t kCopy = 1;

  // What a query is for: `id` is an object or a rule, and each member counted stands for `weight` of it.
  enum class Use { release, firing, overflow, conflict };
  struct QueryPurpose {
    Use use;
    int32_t id;
    Count weight;
  };

  void ask(Use use, int32_t id, Number number, Bit within) {
    const auto add_query = [&](Bit bit, Count weight) {
      purposes_.push_back({use, id, weight});
      queries_.push_back({bit, within});
    };
    if (number.is_uniform() && number.value > 0) add_query(kTrue, number.value);
    for (int place = 0; place < number.digits; ++place) add_query(numbers_.digit(number, place), Count{1} << place);
  }

  [[gnu::always_inline]] Number& total_of(size_t slot, ObjectId object) {
    int32_t& column = column_of_[object];
    if (column < entry_count_ && entries_[column].object == object) return entries_[column].counts[slot];
    Entry& entry = entries_.emplace_back(object);
    column = entry_count_++;
    return entry.counts[slot];
  }

  [[gnu::always_inline]] void add(size_t slot, ObjectId object, const Number& number, int64_t times, Bit within) {
    if (object == kNoObject) return;
    Number& total = total_of(slot, object);
    if (times == 1 && total.is_zero()) {
      total = number;
    } else {
      total = checked_sum(object, total, number, times, within);
    }
  }

  [[gnu::noinline]] Number checked_sum(ObjectId object, Number total, Number number, int64_t times, Bit within) {
    Bit overflow = kFalse;
    total = numbers_.sum(total, numbers_.product(number, times, overflow), overflow);
    if (overflow != kFalse) ask(Use::overflow, object, numbers_.from_bit(overflow), within);
    return total;
  }

  void recharge(Charges& charges, Bit members, Charge charge) {
    charges = {circuit_.select(members, charge == Charge::plus ? kTrue : kFalse, charges.plus),
               circuit_.select(members, charge == Charge::minus ? kTrue : kFalse, charges.minus)};
  }

  Number take_share(RuleId rule, Number& left) {
    std::array<Bit, kCountDigits> drawn;
    for (int place = 0; place < left.width(); ++place) {
      drawn[place] = circuit_.random(setting_.choice.share_digit(cohort_, rule, place));
    }
    const Number share = numbers_.share(left, drawn);
    Bit never = kFalse;
    left = numbers_.difference(left, share, never);
    return share;
  }

  Charges evolve(size_t slot) {
    const ChargeGroup& group = groups_[slot];
    std::vector<Pick> charge_setters;
    const bool only_renames = setting_.firings == nullptr && !group.has_charge_changes;
    const auto apply = [&](RuleId id, Number times) {
      const ActiveRule& rule = setting_.rules[id];
      for (const Term& term : rule.products)
        add(slot, term.object, times, static_cast<int64_t>(term.count), group.members);
      if (group.has_charge_changes && can_set_charge(setting_.model, rule)) {
        charge_setters.push_back({id, numbers_.is_positive(times)});
      }
      if (setting_.firings != nullptr) ask(Use::firing, id, times, group.members);
    };
    const std::span<const Column> columns = population_.columns;
    const std::span<const Number> counts = group.left;
    const std::span<const Consumers* const> listed = group.consumers;
    for (size_t column = 0; column < columns.size(); ++column) {
      if (counts[column].is_zero()) continue;
      const Consumers* const consumers = listed[column];
      const bool stays = consumers == nullptr || consumers->evolution.empty();
      if (stays || (consumers->renamed != kNoObject && only_renames)) {
        const ObjectId object = stays ? columns[column].object : consumers->renamed;
        add(slot, object, counts[column], 1, group.members);
        continue;
      }
      Number left = counts[column];
      const std::span<const RuleId> rules = setting_.choice.sharing(*consumers);
      for (const RuleId rule : rules.first(rules.size() - 1)) apply(rule, take_share(rule, left));
      apply(rules.back(), left);
    }
    return settle_charges(group, std::move(charge_setters));
  }

  Charges settle_charges(const ChargeGroup& group, std::vector<Pick> setters) {
    std::ranges::sort(setters, {}, &Pick::rule);
    if (setting_.choice.is_random() && charges_can_compete(setting_.model)) {
      Bit asked = kFalse;
      for (Pick& setter : setters) {
        const Bit wins =
            circuit_.select(asked, circuit_.random(setting_.choice.charge_coin(cohort_, setter.rule)), kTrue);
        asked = circuit_.either(asked, setter.members);
        setter.members = circuit_.both(setter.members, wins);
      }
    }
    setters.insert(setters.end(), group.picks.begin(), group.picks.end());
    Charges charges;
    recharge(charges, kTrue, group.charge);
    for (const Pick& pick : setters) recharge(charges, pick.members, setting_.rules[pick.rule].new_charge);
    return charges;
  }

  void apply_blocking(RuleId id, Bit members) {
    const ActiveRule& rule = setting_.rules[id];
    if (setting_.firings != nullptr) ask(Use::firing, id, {1}, members);
    if (rule.kind == RuleKind::send_in) {
      add(0, rule.product, numbers_.from_bit(members), 1, kTrue);
    } else if (rule.kind == RuleKind::division) {
      divisions_.push_back({id, members});
      dividing_ = circuit_.either(dividing_, members);
    } else {
      if (rule.product != kNoObject) ask(Use::release, rule.product, {1}, members);
      if (rule.kind == RuleKind::dissolution) dissolving_ = circuit_.either(dissolving_, members);
    }
  }

  void give_daughters(const Pick& division) {
    const ActiveRule& rule = setting_.rules[division.rule];
    // Only dividing members are copied, so a lone rule needs no mask there.
    const Bit copies = division.members == dividing_ ? kTrue : division.members;
    add(0, rule.product, numbers_.from_bit(division.members), 1, kTrue);
    add(kCopy, rule.second_product, numbers_.from_bit(copies), 1, dividing_);
    recharge(copy_charges_, copies, rule.second_charge);
  }

  PlaneOutcome compute() {
    NextPopulation next({negated(dissolving_), charges_.plus, charges_.minus},
                        {dividing_, copy_charges_.plus, copy_charges_.minus}, entries_.size());
    for (const Entry& entry : entries_) next.add_column(entry.object, numbers_, entry.counts[0], entry.counts[kCopy]);
    const std::vector<Count> counts = next.compute(circuit_, std::move(queries_));

    PlaneOutcome outcome;
    for (size_t i = 0; i < purposes_.size(); ++i) {
      const auto [use, id, weight] = purposes_[i];
      if (counts[i] == 0) continue;
      if (use == Use::conflict) {
        outcome.had_conflict = true;
      } else if (use == Use::firing) {
        setting_.firings->push_back({id, capped_product(counts[i], weight)});
      } else if (Count copies = 0; use == Use::overflow || product_overflows(counts[i], weight, copies)) {
        fail_overflow(setting_.model, id);
      } else {
        outcome.released.push_back({id, copies});
      }
    }
    outcome.population = next.finish(setting_.job);
    return outcome;
  }

  const ExecutionSetting& setting_;
  int64_t cohort_;
  const std::vector<ChargeGroup>& groups_;
  const Population& population_;
  Circuit& circuit_;
  Numbers& numbers_;

  int32_t* column_of_ = setting_.column_of.data();
  std::vector<Entry> entries_;
  int32_t entry_count_ = 0;
  Charges charges_;
  Charges copy_charges_;
  Bit dissolving_ = kFalse;
  Bit dividing_ = kFalse;
  std::vector<Pick> divisions_;
  std::vector<QueryPurpose> purposes_;
  std::vector<CountQuery> queries_;
};

}  // namespace

PlaneOutcome execute(const ExecutionSetting& setting, int64_t cohort, PlaneSelection& selection) {
  return PlaneExecution(setting, cohort, selection).run();
}

}  // namespace gpualgo::ps
