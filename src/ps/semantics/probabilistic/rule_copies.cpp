#include "ps/semantics/probabilistic/rule_copies.hpp"

#include <algorithm>
#include <map>
#include <numeric>
#include <utility>

namespace gpualgo::ps {
namespace {

class RuleCopier {
 public:
  RuleCopier(const Job& job, const Model& model, std::span<const FixedMembrane> membranes)
      : job_(job), model_(model), membranes_(membranes), with_label_(model.labels.size()) {
    for (int32_t i = 0; i < std::ssize(membranes); ++i) {
      with_label_[membranes[i].label].push_back(i);
      in_environment_.try_emplace({membranes[i].label, membranes[i].environment}, i);
      const auto [child, is_new] = children_.try_emplace({membranes[i].parent, membranes[i].label}, i);
      if (!is_new) child->second = kSeveral;
    }
  }

  RuleCopies copy(const Membranes& initial) {
    require_room();
    for (RuleId id = 0; id < model_.rules.size(); ++id) {
      poll_now_and_then(job_, id);
      const GeneralRule rule = model_.rules[id];
      for (const int32_t membrane : membranes_of(rule)) copy_for(membrane, id, rule);
    }
    const size_t of_rules = all_.terms.size();
    for (int32_t membrane = 0; membrane < initial.size(); ++membrane) add_terms(membrane, initial.objects(membrane));
    number_slots();
    all_.terms.resize(of_rules);
    return std::move(all_);
  }

 private:
  static constexpr int32_t kSeveral = -1;

  std::span<const int32_t> membranes_of(const GeneralRule& rule) const {
    if (rule.annotation.environment == kNoLabel) return with_label_[rule.left.label];
    const auto found = in_environment_.find({rule.left.label, rule.annotation.environment});
    return found != in_environment_.end() ? std::span(&found->second, 1) : std::span<const int32_t>();
  }

  // Rules times membranes can be far more than either.
  void require_room() {
    int64_t copies = 0;
    int64_t terms = 0;
    for (RuleId id = 0; id < model_.rules.size(); ++id) {
      const GeneralRule rule = model_.rules[id];
      size_t own = 0;
      for (const TermSpan multiset : rule.multisets()) own += multiset.size();
      for (const RuleChild& child : rule.children) own += child.taken.size() + child.given.size();
      copies += std::ssize(membranes_of(rule));
      terms = saturating_sum(terms, std::ssize(membranes_of(rule)) * static_cast<int64_t>(own));
    }
    if (terms > INT32_MAX / 2) {
      fail(GPUALGO_LIMIT_EXCEEDED, "the rules, copied for each of their membranes, name more than 2^30 objects");
    }
    constexpr int64_t kBytesPerCopy = 128;  // Both figures include the blocks that are made from the copies.
    constexpr int64_t kBytesPerTerm = 64;
    job_.require_memory(copies * kBytesPerCopy + terms * kBytesPerTerm, "copying the rules for each membrane");
    all_.copies.reserve(copies);
    all_.terms.reserve(terms);
    holders_.reserve(terms);
  }

  // Until number_slots(), a term's slot is its object.
  void add_terms(int32_t membrane, TermSpan terms) {
    for (const Term& term : terms) {
      all_.terms.push_back({term.object, saturated(term.count)});
      holders_.push_back(membrane);
    }
  }

  int32_t next_term() const { return static_cast<int32_t>(all_.terms.size()); }

  bool finds_children(int32_t membrane, RuleId id, const GeneralRule& rule) {
    for (const RuleChild& child : rule.children) {
      const auto found = children_.find({membrane, child.label});
      if (found != children_.end() && found->second != kSeveral) continue;
      const std::string place = place_prefix(model_, rule.source);
      const std::string label = excerpt(model_.labels[child.label]);
      const std::string text = excerpt(describe_rule(model_, id));
      if (found != children_.end()) {
        fail(GPUALGO_BAD_INPUT,
             "{}a move names environments by the first parts of their labels, but several have {}: {}", place, label,
             text);
      }
      if (!std::exchange(has_warned_, true)) {
        job_.warn(formatted("{}the membrane has no child {}, so this move never applies: {}", place, label, text));
      }
      return false;
    }
    return true;
  }

  void copy_for(int32_t membrane, RuleId id, const GeneralRule& rule) {
    const int32_t parent = membranes_[membrane].parent;
    if (membrane == 0 && !rule.left_outside.empty()) {
      fail(GPUALGO_BAD_INPUT, "{}the root has no parent to take objects from: {}", place_prefix(model_, rule.source),
           excerpt(describe_rule(model_, id)));
    }
    if (!finds_children(membrane, id, rule)) return;
    const RuleMembrane right = rule.right.value_or(rule.left);
    RuleCopy copy{.rule = id,
                  .charge = {membrane, rule.left.charge, right.charge},
                  .first_need = next_term(),
                  .names_environment = rule.annotation.environment != kNoLabel,
                  .probability = rule.annotation.probability};
    add_terms(parent, rule.left_outside);
    add_terms(membrane, rule.left.objects);
    for (const RuleChild& child : rule.children) {
      if (child.taken.empty()) continue;
      copy.charge.membrane = children_.at({membrane, child.label});
      add_terms(copy.charge.membrane, child.taken);
    }
    copy.first_product = next_term();
    add_terms(parent, rule.right_outside);
    add_terms(membrane, right.objects);
    for (const RuleChild& child : rule.children) add_terms(children_.at({membrane, child.label}), child.given);
    copy.end = next_term();
    all_.copies.push_back(copy);
  }

  void number_slots() {
    const size_t holders = membranes_.size() + 1;
    std::vector<int64_t> starts(holders + 1);
    for (const int32_t holder : holders_) ++starts[holder + 1];
    std::partial_sum(starts.begin(), starts.end(), starts.begin());
    std::vector<int32_t> by_holder(holders_.size());
    std::vector<int64_t> next = starts;
    for (int32_t term = 0; term < std::ssize(holders_); ++term) by_holder[next[holders_[term]]++] = term;

    std::vector<ObjectId>& objects = all_.slots.objects;
    std::vector<int32_t> slot_of(model_.objects.size(), -1);  // A slot below `first` is that of an earlier membrane.
    for (size_t holder = 0; holder < holders; ++holder) {
      poll_now_and_then(job_, static_cast<int64_t>(holder));
      const std::span terms(by_holder.data() + starts[holder], by_holder.data() + starts[holder + 1]);
      const auto first = static_cast<int32_t>(objects.size());
      for (const int32_t term : terms) {
        const ObjectId object = all_.terms[term].slot;
        if (std::exchange(slot_of[object], first) < first) objects.push_back(object);
      }
      std::sort(objects.begin() + first, objects.end());
      for (int32_t slot = first; slot < std::ssize(objects); ++slot) slot_of[objects[slot]] = slot;
      for (const int32_t term : terms) all_.terms[term].slot = slot_of[all_.terms[term].slot];
      all_.slots.starts.push_back(static_cast<int32_t>(objects.size()));
    }
  }

  const Job& job_;
  const Model& model_;
  std::span<const FixedMembrane> membranes_;
  std::vector<std::vector<int32_t>> with_label_;
  std::map<std::pair<LabelId, LabelId>, int32_t> in_environment_;  // By label and environment.
  std::map<std::pair<int32_t, LabelId>, int32_t> children_;        // By parent and label.
  bool has_warned_ = false;
  RuleCopies all_;
  std::vector<int32_t> holders_;  // The membrane of each term.
};

}  // namespace

RuleCopies copy_rules(const Job& job, const Model& model, std::span<const FixedMembrane> membranes,
                      const Membranes& initial) {
  return RuleCopier(job, model, membranes).copy(initial);
}

}  // namespace gpualgo::ps
