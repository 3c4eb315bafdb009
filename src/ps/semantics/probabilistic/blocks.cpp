#include "ps/semantics/probabilistic/blocks.hpp"

#include <algorithm>
#include <cmath>
#include <map>
#include <numeric>
#include <tuple>
#include <utility>

#include "ps/model/probabilistic_rule.hpp"
#include "ps/semantics/probabilistic/rule_copies.hpp"

namespace gpualgo::ps {
namespace {

constexpr double kSumTolerance = 1e-4;
constexpr int64_t kLargestScale = int64_t{1} << 40;

// Positions in RuleCopies::copies.
using Members = std::span<const int32_t>;

// Sorts the copies of rules into blocks.
class Grouping {
 public:
  Grouping(const Job& job, const Model& model, std::span<const FixedMembrane> membranes, const RuleCopies& all)
      : job_(job), model_(model), membranes_(membranes), all_(all) {
    std::vector<int32_t> order = sorted();
    const auto same_needs = [&](int32_t one, int32_t other) { return std::ranges::equal(needs(one), needs(other)); };
    for_each_stretch(order, same_needs, [&](Members members) { group(members); });
  }

  int32_t size() const { return static_cast<int32_t>(starts_.size()) - 1; }
  Members operator[](int32_t block) const {
    return {members_.data() + starts_[block], members_.data() + starts_[block + 1]};
  }

 private:
  const RuleCopy& copy(int32_t member) const { return all_.copies[member]; }
  std::span<const SlotTerm> needs(int32_t member) const { return all_.needs(copy(member)); }

  template <class Same, class Visit>
  static void for_each_stretch(Members members, const Same& same, const Visit& visit) {
    while (!members.empty()) {
      size_t length = 1;
      while (length < members.size() && same(members[0], members[length])) ++length;
      visit(members.first(length));
      members = members.subspan(length);
    }
  }

  // By needs, then by membrane and charge, then in source order. Sorting by the first slot goes by counting.
  std::vector<int32_t> sorted() const {
    std::vector<int32_t> ends(all_.slots.size() + 1);
    std::vector<int32_t> order(all_.copies.size());
    for (const RuleCopy& one : all_.copies) ++ends[all_.needs(one)[0].slot + 1];
    std::partial_sum(ends.begin(), ends.end(), ends.begin());
    for (int32_t member = 0; member < std::ssize(order); ++member) order[ends[needs(member)[0].slot]++] = member;
    const auto is_earlier = [&](int32_t one, int32_t other) {
      if (!std::ranges::equal(needs(one), needs(other)))
        return std::ranges::lexicographical_compare(needs(one), needs(other));
      return std::tie(copy(one).charge.membrane, copy(one).charge.needs, one) <
             std::tie(copy(other).charge.membrane, copy(other).charge.needs, other);
    };
    for (int32_t slot = 0; slot < all_.slots.size(); ++slot) {
      poll_now_and_then(job_, slot);
      std::sort(order.begin() + (slot == 0 ? 0 : ends[slot - 1]), order.begin() + ends[slot], is_earlier);
    }
    return order;
  }

  // Reading has dropped exact repeats, except of a rule for all environments by a rule for one.
  bool is_repeat(int32_t member, Members others) const {
    const RuleCopy& own = copy(member);
    if (!own.names_environment) return false;
    job_.poll();
    return std::ranges::any_of(others, [&](int32_t other) {
      const RuleCopy& twin = copy(other);
      return !twin.names_environment && twin.probability == own.probability && twin.charge == own.charge &&
             std::ranges::equal(all_.products(twin), all_.products(own)) &&
             model_.rules[twin.rule].left.label == model_.rules[own.rule].left.label;
    });
  }

  double sum_of(Members members) const {
    double sum = 0;
    for (const int32_t member : members) sum += copy(member).probability;
    return sum;
  }

  std::string message(Members members, std::string_view cause) const {
    std::vector<RuleId> rules;
    for (const int32_t member : members) rules.push_back(copy(member).rule);
    const FixedMembrane& membrane = membranes_[copy(members[0]).charge.membrane];
    return formatted("{}in {}, these rules have the same left side, but {}:{}",
                     place_prefix(model_, model_.rules[rules[0]].source),
                     describe_membrane(model_, membrane.label, membrane.environment), cause, list_rules(model_, rules));
  }

  void add_block(Members members) {
    if (const double sum = sum_of(members); std::abs(sum - 1) > kSumTolerance) {
      fail(GPUALGO_BAD_INPUT, "{}",
           message(members,
                   formatted("their probabilities sum to {:.6g}, and not to 1 (an exact repeat counts once)", sum)));
    }
    members_.insert(members_.end(), members.begin(), members.end());
    starts_.push_back(static_cast<int32_t>(members_.size()));
  }

  // The members all consume the same objects from the same places.
  void group(Members members) {
    joined_.clear();
    bool can_apply = true;
    const auto same_side = [&](int32_t one, int32_t other) {
      return copy(one).charge.membrane == copy(other).charge.membrane &&
             copy(one).charge.needs == copy(other).charge.needs;
    };
    for_each_stretch(members, same_side, [&](Members side) {
      uncertain_.clear();
      for (const int32_t member : side) {
        if (is_repeat(member, side)) continue;
        copy(member).probability == 1 ? add_block({&member, 1}) : uncertain_.push_back(member);
      }
      if (uncertain_.empty()) return;
      const ChargeTerm& charge = copy(uncertain_[0]).charge;
      if (std::ranges::any_of(uncertain_, [&](int32_t member) { return copy(member).charge != charge; })) {
        fail(GPUALGO_BAD_INPUT, "{}", message(uncertain_, "they leave different charges"));
      }
      if (sum_of(uncertain_) >= 1 - kSumTolerance) return add_block(uncertain_);
      if (!joined_.empty() && copy(joined_.back()).charge.membrane == charge.membrane) can_apply = false;
      joined_.insert(joined_.end(), uncertain_.begin(), uncertain_.end());
    });
    if (joined_.empty()) return;
    std::ranges::sort(joined_);
    add_block(joined_);
    if (!can_apply && !std::exchange(has_warned_, true)) {
      job_.warn(
          message(joined_, "only together do they sum to 1, and they need different charges, so none ever applies"));
    }
  }

  const Job& job_;
  const Model& model_;
  std::span<const FixedMembrane> membranes_;
  const RuleCopies& all_;
  std::vector<int32_t> members_;
  std::vector<int32_t> starts_{0};
  std::vector<int32_t> uncertain_;
  std::vector<int32_t> joined_;
  bool has_warned_ = false;
};

// Lays the blocks out in the order of their triggers.
class BlockWriter {
 public:
  BlockWriter(const Job& job, const RuleCopies& all, const Grouping& groups)
      : job_(job), all_(all), groups_(groups), users_(all.slots.size()), scales_(all.slots.size(), 1) {}

  Blocks write() {
    for (int32_t group = 0; group < groups_.size(); ++group) {
      for (const SlotTerm& need : needs_of(group)) count_user(need);
    }
    std::vector<int32_t>& first_block = result_.first_block;
    first_block.resize(all_.slots.size() + 1);
    for (int32_t group = 0; group < groups_.size(); ++group) ++first_block[trigger_of(group) + 1];
    std::partial_sum(first_block.begin(), first_block.end(), first_block.begin());
    std::vector<int32_t> order(groups_.size());
    std::vector<int32_t> next = first_block;
    for (int32_t group = 0; group < groups_.size(); ++group) order[next[trigger_of(group)]++] = group;

    result_.blocks.reserve(order.size() + 1);
    result_.rules.reserve(all_.copies.size() + 1);
    for (const int32_t group : order) add_block(group);
    result_.blocks.push_back(start_of_block());
    result_.rules.push_back({.first_product = static_cast<int32_t>(result_.products.size())});
    return std::move(result_);
  }

 private:
  std::span<const SlotTerm> needs_of(int32_t group) const { return all_.needs(all_.copies[groups_[group][0]]); }

  // A slot's scale is the least common multiple of what its blocks need, up to a limit.
  void count_user(const SlotTerm& need) {
    constexpr int32_t kMostUsers = 1 << 23;  // Their weights then sum to 2^63 at most.
    if (++users_[need.slot] > kMostUsers) fail(GPUALGO_LIMIT_EXCEEDED, "more than 2^23 blocks need one object");
    int64_t& scale = scales_[need.slot];
    if (need.copies == 1 || scale == kLargestScale) return;
    scale = std::min(saturating_product(scale / std::gcd(scale, need.copies), need.copies), kLargestScale);
  }

  // The slot that the fewest blocks need is the most likely to be empty.
  int32_t trigger_of(int32_t group) const {
    return std::ranges::min(needs_of(group), {}, [&](const SlotTerm& need) { return users_[need.slot]; }).slot;
  }

  Block start_of_block() const {
    return {.first_need = static_cast<int32_t>(result_.needs.size()),
            .first_rule = static_cast<int32_t>(result_.rules.size()),
            .first_more_charge = static_cast<int32_t>(result_.more_charges.size()),
            .is_alone = true};
  }

  void add_block(int32_t group) {
    poll_now_and_then(job_, std::ssize(result_.blocks));
    const Members members = groups_[group];
    Block block = start_of_block();
    for (const SlotTerm& need : needs_of(group)) {
      const auto weight = static_cast<uint64_t>(std::max<int64_t>(scales_[need.slot] / need.copies, 1));
      result_.needs.push_back({need.copies, weight, need.slot});
      block.is_alone = block.is_alone && users_[need.slot] == 1;
    }
    charges_.clear();
    for (const int32_t member : members) charges_.push_back(all_.copies[member].charge);
    std::ranges::sort(charges_);
    block.charge = charges_[0];
    result_.more_charges.insert(result_.more_charges.end(), charges_.begin() + 1,
                                std::ranges::unique(charges_).begin());
    result_.blocks.push_back(block);
    result_.contested += block.is_alone ? 0 : 1;

    later_.assign(members.size(), 0);
    for (size_t i = members.size() - 1; i > 0; --i) later_[i - 1] = later_[i] + all_.copies[members[i]].probability;
    for (size_t i = 0; i < members.size(); ++i) add_rule(all_.copies[members[i]], later_[i]);
  }

  // `later` is the sum of the probabilities of the block's later rules.
  void add_rule(const RuleCopy& copy, double later) {
    int32_t chance = 0;
    if (later > 0) {
      const auto [known, is_new] =
          chances_.try_emplace({copy.probability, later}, static_cast<int32_t>(result_.chances.size()));
      if (is_new) result_.chances.push_back(chance_of(copy.probability, later));
      chance = known->second;
    }
    result_.rules.push_back({chance, static_cast<int32_t>(result_.products.size()),
                             copy.charge.becomes != copy.charge.needs ? copy.charge.membrane : kNoMembrane, copy.rule});
    for (const SlotTerm& product : all_.products(copy)) {
      const bool is_trigger = result_.first_block[product.slot + 1] > result_.first_block[product.slot];
      result_.products.push_back({product.copies, product.slot, is_trigger});
    }
  }

  const Job& job_;
  const RuleCopies& all_;
  const Grouping& groups_;
  std::vector<int32_t> users_;   // By slot: the number of blocks that need it.
  std::vector<int64_t> scales_;  // By slot.
  std::map<std::pair<double, double>, int32_t> chances_;
  std::vector<ChargeTerm> charges_;
  std::vector<double> later_;
  Blocks result_;
};

}  // namespace

Blocks compile_blocks(const Job& job, const Model& model, std::span<const FixedMembrane> membranes,
                      const Membranes& initial) {
  RuleCopies all = copy_rules(job, model, membranes, initial);
  const Grouping groups(job, model, membranes, all);
  Blocks blocks = BlockWriter(job, all, groups).write();
  blocks.slots = std::move(all.slots);
  return blocks;
}

}  // namespace gpualgo::ps
