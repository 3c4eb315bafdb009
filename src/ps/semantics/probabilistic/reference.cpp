// The definition of a step of DCBA. docs/probabilistic.md gives it in words.
#include <algorithm>
#include <array>
#include <map>

#include "ps/model/probabilistic_rule.hpp"
#include "ps/semantics/probabilistic/probabilistic_system.hpp"

namespace gpualgo::ps {
namespace {

class ReferenceDcba final : public ReferenceRun {
 public:
  explicit ReferenceDcba(const ProbabilisticSystem& system) : system_(system), all_(system.blocks()) {}

  void start(const Job& job, const RunState& state, int64_t first_seed, int64_t runs) override {
    HostRun::start(job, state, first_seed, runs);
    find_active();
  }

  bool is_halted() const override { return active_.empty(); }

  RuleConflict find_conflict() const override {
    RuleConflict least;
    std::map<int32_t, RuleConflict> by_slot;
    for (const Selected& selected : active_) {
      RuleConflict within;
      for (const BlockRule& rule : rules_of(selected.block)) within.see(rule.source);
      least.keep_least(within);
      for (const Need& need : needs_of(selected.block)) by_slot[need.slot].see(within.rule);
    }
    for (const auto& entry : by_slot) least.keep_least(entry.second);
    return least;
  }

  void step(const StepLog& log) override {
    const uint64_t key = step_key(seed, status.steps + 1);
    const std::map<int32_t, Request> requests = requested_charges();
    for (int32_t round = 0; round < system_.model().rounds; ++round) share_out();
    std::ranges::sort(active_, std::greater(), [&](const Selected& one) { return rank_of_block(key, one.block); });
    for (Selected& selected : active_) take(selected, affordable(selected.block));
    for (const Selected& selected : active_) {
      int64_t left = selected.times;
      for (const BlockRule& rule : rules_of(selected.block)) {
        const auto number = static_cast<int32_t>(&rule - all_.rules.data());
        const bool is_last = &rule == &rules_of(selected.block).back();
        const int64_t times = is_last ? left : draw_binomial(left, all_.chances[rule.chance], key_of_rule(key, number));
        left -= times;
        if (times == 0) continue;
        produce(number, times);
        if (const int32_t membrane = rule.charged_membrane; membrane != kNoMembrane) {
          now.charges[membrane] = requests.at(membrane).charge;
        }
        if (log.firings != nullptr) log.firings->push_back({rule.source, times});
      }
    }
    find_active();
  }

 private:
  struct Selected {
    int32_t block;
    int64_t times = 0;
  };
  // The charge that an active block wants a membrane to have after the step.
  struct Request {
    Charge charge;
    int32_t block;
  };

  std::span<const Need> needs_of(int32_t block) const {
    return {all_.needs.data() + all_.blocks[block].first_need, all_.needs.data() + all_.blocks[block + 1].first_need};
  }
  std::span<const BlockRule> rules_of(int32_t block) const {
    return {all_.rules.data() + all_.blocks[block].first_rule, all_.rules.data() + all_.blocks[block + 1].first_rule};
  }
  template <class Visit>
  void for_each_charge(int32_t block, const Visit& visit) const {
    visit(all_.blocks[block].charge);
    for (int32_t i = all_.blocks[block].first_more_charge; i < all_.blocks[block + 1].first_more_charge; ++i) {
      visit(all_.more_charges[i]);
    }
  }

  int64_t affordable(int32_t block) const {
    int64_t times = kInt64Max;
    for (const Need& need : needs_of(block)) times = std::min(times, now.counts[need.slot] / need.copies);
    return times;
  }

  void find_active() {
    active_.clear();
    for (size_t slot = 0; slot < now.counts.size(); ++slot) {
      if (now.counts[slot] == 0) continue;
      for (int32_t block = all_.first_block[slot]; block < all_.first_block[slot + 1]; ++block) {
        bool has_charges = true;
        for_each_charge(block,
                        [&](const ChargeTerm& term) { has_charges &= now.charges[term.membrane] == term.needs; });
        if (has_charges && affordable(block) > 0) active_.push_back({block});
      }
    }
  }

  std::string describe_place(int32_t membrane) const {
    if (membrane == all_.slots.outside()) return "the outside of the root";
    const FixedMembrane& found = system_.membranes()[membrane];
    return describe_membrane(system_.model(), found.label, found.environment);
  }

  // The block's first rule for that membrane. A move has the label of the membrane's parent.
  RuleId rule_for(int32_t block, int32_t membrane) const {
    for (const BlockRule& rule : rules_of(block)) {
      if (system_.model().rules[rule.source].left.label == system_.membranes()[membrane].label) return rule.source;
    }
    return rules_of(block)[0].source;
  }

  std::map<int32_t, Request> requested_charges() const {
    std::map<int32_t, Request> requests;
    for (const Selected& selected : active_) {
      for_each_charge(selected.block, [&](const ChargeTerm& term) {
        const Request& first = requests.try_emplace(term.membrane, Request{term.becomes, selected.block}).first->second;
        if (first.charge == term.becomes) return;
        std::array rules{rule_for(first.block, term.membrane), rule_for(selected.block, term.membrane)};
        std::ranges::sort(rules);
        fail(GPUALGO_BAD_INPUT, "these rules can both apply in {}, but they leave different charges:{}",
             describe_place(term.membrane), list_rules(system_.model(), rules));
      });
    }
    return requests;
  }

  void take(Selected& selected, int64_t times) {
    for (const Need& need : needs_of(selected.block)) now.counts[need.slot] -= times * need.copies;
    selected.times += times;
  }

  void share_out() {
    std::vector<Selected*> sharing;
    weights_.resize(now.counts.size());
    for (Selected& selected : active_) {
      if (affordable(selected.block) == 0) continue;
      sharing.push_back(&selected);
      for (const Need& need : needs_of(selected.block)) weights_[need.slot] += need.weight;
    }
    std::vector<int64_t> shares;
    for (const Selected* selected : sharing) {
      Count times = kInt64Max;
      for (const Need& need : needs_of(selected->block)) {
        times = std::min(times, Count{now.counts[need.slot]} * need.weight / weights_[need.slot] / need.copies);
      }
      shares.push_back(static_cast<int64_t>(times));
    }
    for (size_t i = 0; i < sharing.size(); ++i) {
      take(*sharing[i], shares[i]);
      for (const Need& need : needs_of(sharing[i]->block)) weights_[need.slot] = 0;
    }
  }

  void produce(int32_t rule, int64_t times) {
    for (int32_t i = all_.rules[rule].first_product; i < all_.rules[rule + 1].first_product; ++i) {
      const Product& product = all_.products[i];
      const Count count = now.counts[product.slot] + Count{times} * product.copies;
      if (count > kInt64Max) {
        fail(GPUALGO_OVERFLOW, "the count of {} in {} passes 2^63 - 1, by this rule:{}",
             excerpt(system_.model().objects[all_.slots.objects[product.slot]]),
             describe_place(all_.slots.membrane_of(product.slot)),
             list_rules(system_.model(), {&all_.rules[rule].source, 1}));
      }
      now.counts[product.slot] = static_cast<int64_t>(count);
    }
  }

  const ProbabilisticSystem& system_;
  const Blocks& all_;
  std::vector<Selected> active_;
  std::vector<uint64_t> weights_;  // By slot: the sum over the blocks that share it. All are 0 between rounds.
};

}  // namespace

std::unique_ptr<ReferenceRun> ProbabilisticSystem::reference_run() const {
  return std::make_unique<ReferenceDcba>(*this);
}

}  // namespace gpualgo::ps
