// The compiled rules of a model with active membranes, indexed by the object that triggers them.
#pragma once

#include <algorithm>
#include <cstdint>
#include <span>
#include <vector>

#include "ps/model/active_rule.hpp"

namespace gpualgo::ps {

// The rules that consume one object inside a membrane of one label and charge. Each list is in source order. After
// rule 0, `[a]'h --> [] b`, and rule 1, `[a --> c]'h`, the consumers of `a` are all {0, 1}, evolution {1}, blocking
// {0}.
struct Consumers {
  int64_t place = 0;  // Label and charge, as one key.
  // The product, if the object's only rule has the form `[a --> b]`, as most have. Otherwise kNoObject.
  ObjectId renamed = kNoObject;
  std::span<const RuleId> all;
  std::span<const RuleId> evolution;
  std::span<const RuleId> blocking;
};

class RuleIndex {
 public:
  explicit RuleIndex(const Model& model);
  RuleIndex(const RuleIndex&) = delete;
  RuleIndex& operator=(const RuleIndex&) = delete;

  // Whether any evolution rule changes a charge. Few models have such a rule, and the others skip that work.
  bool has_charge_changes() const { return has_charge_changes_; }
  bool has_charge_conflicts() const { return has_charge_conflicts_; }

  const ActiveRule& operator[](RuleId rule) const { return rules_[rule]; }

  // The rules of one label and charge. Under skin_label() are only the rules that the skin can use.
  struct Place {
    int64_t key;
    const Consumers* const* firsts;

    // Null if no rule consumes the object here.
    const Consumers* consumers(ObjectId object) const {
      constexpr int kShortList = 8;
      const Consumers* at = firsts[object];
      const Consumers* const end = firsts[object + 1];
      if (end - at > kShortList) at = std::ranges::lower_bound(at, end, key, {}, &Consumers::place);
      for (; at != end && at->place <= key; ++at) {
        if (at->place == key) return at;
      }
      return nullptr;
    }
  };
  Place place(LabelId label, Charge charge) const { return {place_of(label, charge), first_consumers_.data()}; }
  const Consumers* consumers(LabelId label, Charge charge, ObjectId object) const {
    return place(label, charge).consumers(object);
  }

  // The rules by which children take the object from their parent, sorted by label.
  std::span<const RuleId> send_ins(ObjectId object) const {
    return {send_ins_.data() + first_send_in_[object], send_ins_.data() + first_send_in_[object + 1]};
  }

 private:
  static int64_t place_of(LabelId label, Charge charge) { return int64_t{label} * kCharges + static_cast<int>(charge); }

  void index_consumers(const Model& model);
  void index_send_ins(const Model& model);

  std::vector<ActiveRule> rules_;
  bool has_charge_changes_;
  bool has_charge_conflicts_;
  std::vector<RuleId> lists_;
  std::vector<Consumers> consumers_;
  std::vector<const Consumers*> first_consumers_;  // By object, and then the end.
  std::vector<RuleId> send_ins_;
  std::vector<int64_t> first_send_in_;
};

}  // namespace gpualgo::ps
