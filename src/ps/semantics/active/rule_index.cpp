#include "ps/semantics/active/rule_index.hpp"

#include <numeric>

#include "ps/model/configuration.hpp"
#include "ps/semantics/active/charges.hpp"

namespace gpualgo::ps {
namespace {

struct Use {
  ObjectId object;
  int64_t place;
  RuleId rule;
  auto operator<=>(const Use&) const = default;
};

ObjectId renamed_by(const ActiveRule& rule) {
  const bool renames = rule.kind == RuleKind::evolution && rule.new_charge == rule.charge &&
                       rule.products.size() == 1 && rule.products[0].count == 1;
  return renames ? rule.products[0].object : kNoObject;
}

}  // namespace

RuleIndex::RuleIndex(const Model& model)
    : rules_(compile_active_rules(model)),
      has_charge_changes_(std::ranges::any_of(rules_, changes_charge)),
      has_charge_conflicts_(has_charge_changes_ && charges_can_compete(model)) {
  index_consumers(model);
  index_send_ins(model);
}

void RuleIndex::index_consumers(const Model& model) {
  std::vector<Use> uses;
  for (RuleId id = 0; id < std::ssize(rules_); ++id) {
    const ActiveRule& rule = rules_[id];
    if (rule.kind == RuleKind::send_in) continue;
    uses.push_back({rule.trigger, place_of(rule.label, rule.charge), id});
    if (rule.label == model.membranes[0].label &&
        (rule.kind == RuleKind::evolution || rule.kind == RuleKind::send_out)) {
      uses.push_back({rule.trigger, place_of(skin_label(model), rule.charge), id});
    }
  }
  std::ranges::sort(uses);

  lists_.reserve(2 * uses.size());  // The spans below point into it.
  std::vector<int64_t> firsts(model.objects.size() + size_t{1});
  for (auto first = uses.begin(); first != uses.end();) {
    const auto last = std::find_if(
        first, uses.end(), [&](const Use& use) { return use.object != first->object || use.place != first->place; });
    const auto list = [&](bool evolution, bool blocking) {
      const size_t start = lists_.size();
      for (const Use& use : std::span(first, last)) {
        if (rules_[use.rule].kind == RuleKind::evolution ? evolution : blocking) lists_.push_back(use.rule);
      }
      return std::span<const RuleId>(lists_).subspan(start);
    };
    consumers_.push_back({first->place, last - first == 1 ? renamed_by(rules_[first->rule]) : kNoObject,
                          list(true, true), list(true, false), list(false, true)});
    ++firsts[first->object + 1];
    first = last;
  }
  std::partial_sum(firsts.begin(), firsts.end(), firsts.begin());
  first_consumers_.reserve(firsts.size());
  for (const int64_t first : firsts) first_consumers_.push_back(consumers_.data() + first);
}

void RuleIndex::index_send_ins(const Model& model) {
  first_send_in_.assign(model.objects.size() + size_t{1}, 0);
  for (RuleId id = 0; id < std::ssize(rules_); ++id) {
    if (rules_[id].kind != RuleKind::send_in) continue;
    send_ins_.push_back(id);
    ++first_send_in_[rules_[id].trigger + 1];
  }
  std::ranges::sort(send_ins_, {}, [&](RuleId id) { return std::pair(rules_[id].trigger, rules_[id].label); });
  std::partial_sum(first_send_in_.begin(), first_send_in_.end(), first_send_in_.begin());
}

}  // namespace gpualgo::ps
