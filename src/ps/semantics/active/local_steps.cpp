#include "ps/semantics/active/local_steps.hpp"

#include <algorithm>
#include <optional>
#include <utility>

#include "ps/semantics/active/charges.hpp"
#include "ps/semantics/active/choice.hpp"

namespace gpualgo::ps {

void LocalSteps::begin(SubtreePool& pool) {
  pool_ = &pool;
  might_compete_ = rules_.has_charge_conflicts();
  keeps_membranes_ = true;
  steps_.clear();
  ids_ = {};
  stances_.clear();
  picks_.clear();
  holdings_.clear();
  results_.clear();
}

int64_t LocalSteps::bytes() const {
  const auto bytes = [](const auto&... lists) { return ((lists.capacity() * sizeof(lists[0])) + ...); };
  return ids_.bytes() + static_cast<int64_t>(bytes(steps_, stances_, picks_, holdings_, results_));
}

// ---- Selection ----

int32_t LocalSteps::find(ContentsId contents, std::span<const Stance> children) {
  if (children.empty()) return add(contents, children);
  IdHash hash(contents);
  for (const Stance& child : children) {
    hash.mix(static_cast<uint64_t>(child.own) << 32 ^
             (int64_t{child.label} * kCharges + static_cast<int>(child.charge)));
  }
  const std::optional<int32_t> known = ids_.find(hash.value(), [&](int32_t local) {
    const LocalStep& step = steps_[local];
    return step.contents == contents &&
           std::ranges::equal(std::span(stances_).subspan(step.first_child, step.children), children);
  });
  if (known) return *known;
  const auto local = static_cast<int32_t>(steps_.size());
  ids_.add(hash.value(), local, [&] { add(contents, children); });
  return local;
}

int32_t LocalSteps::add(ContentsId id, std::span<const Stance> children) {
  const Contents contents = pool_->contents(id);
  LocalStep& step = steps_.emplace_back();
  step.contents = id;
  step.stance.label = contents.label;
  step.stance.charge = contents.charge;
  step.holdings.begin = std::ssize(holdings_);
  for (const Term& term : contents.objects) holdings_.emplace_back() = {term.count, term.object, kNoRule};
  step.holdings.end = std::ssize(holdings_);
  if (!children.empty()) offer_to_children(step, children);
  choose_own(step);
  return static_cast<int32_t>(steps_.size() - 1);
}

// The send-in rules for the membrane's objects and the labels of its children, in source order.
void LocalSteps::list_claims(const LocalStep& step, std::span<const Stance> children) {
  claims_.clear();
  const auto label_of = [&](RuleId rule) { return rules_[rule].label; };
  for (int64_t holding = step.holdings.begin; holding < step.holdings.end; ++holding) {
    const std::span<const RuleId> send_ins = rules_.send_ins(holdings_[holding].object);
    if (send_ins.empty()) continue;
    for (LabelId latest = kNoLabel; const Stance& child : children) {
      if (std::exchange(latest, child.label) == child.label) continue;
      for (const RuleId rule : std::ranges::equal_range(send_ins, child.label, {}, label_of))
        claims_.push_back({rule, holding});
    }
  }
  std::ranges::sort(claims_);
  claims_.erase(std::ranges::unique(claims_).begin(), claims_.end());
}

// Gives each child its blocking rule.
void LocalSteps::offer_to_children(LocalStep& step, std::span<const Stance> children) {
  step.first_child = std::ssize(stances_);
  step.children = static_cast<int32_t>(children.size());
  stances_.insert(stances_.end(), children.begin(), children.end());
  is_offered_.clear();
  for (const Stance& child : children) {
    picks_.push_back(child.own);
    is_offered_.push_back(child.has_blocking);
  }
  const std::span<RuleId> picks = std::span(picks_).last(children.size());
  list_claims(step, children);
  for (const auto& [id, holding] : claims_) {
    const ActiveRule& rule = rules_[id];
    Count& left = holdings_[holding].left;
    const bool is_wanted_inside = rules_.consumers(step.stance.label, step.stance.charge, rule.trigger) != nullptr;
    for (size_t i = 0; i < picks.size(); ++i) {
      if (children[i].label != rule.label || children[i].charge != rule.charge) continue;
      might_compete_ = might_compete_ || is_wanted_inside || is_offered_[i] || left == 0;
      is_offered_[i] = true;
      if (left == 0 || picks[i] < id) continue;
      picks[i] = id;
      --left;
    }
  }
  step.keeps_children = std::ranges::none_of(picks, [&](RuleId pick) {
    return pick != kNoRule && (rules_[pick].kind == RuleKind::division || rules_[pick].kind == RuleKind::dissolution);
  });
  keeps_membranes_ = keeps_membranes_ && step.keeps_children;
}

void LocalSteps::choose_own(LocalStep& step) {
  Stance& stance = step.stance;
  const RuleIndex::Place place = rules_.place(stance.label, stance.charge);
  for (Holding& holding : std::span(holdings_).last(step.holdings.size())) {
    const Consumers* const consumers = place.consumers(holding.object);
    if (consumers == nullptr) continue;
    step.can_act = true;
    if (consumers->all.size() > 1) might_compete_ = true;
    if (!consumers->evolution.empty()) holding.evolution = consumers->evolution[0];
    if (consumers->blocking.empty()) continue;
    if (std::exchange(stance.has_blocking, true)) might_compete_ = true;
    const RuleId rule = consumers->blocking[0];
    if (holding.left > 0 && Choice::outranks_evolution(Pass::only, rule, *consumers))
      stance.own = std::min(stance.own, rule);
  }
}

// ---- Execution ----

LocalResult LocalSteps::result(int32_t local, RuleId blocking, std::span<const ContentsId> released) {
  LocalStep& step = steps_[local];
  if (step.children == 0 || !released.empty()) return settle(step, blocking, released);
  for (int32_t known = step.first_result; known != LocalResult::kNone; known = results_[known].next) {
    if (results_[known].blocking == blocking) return results_[known].result;
  }
  results_.push_back({blocking, step.first_result, settle(step, blocking, {})});
  step.first_result = static_cast<int32_t>(results_.size() - 1);
  return results_.back().result;
}

// The object of which the blocking rule takes a copy from the membrane itself, or kNoObject.
ObjectId LocalSteps::used_by(const LocalStep& step, RuleId blocking) const {
  return blocking != kNoRule && blocking == step.stance.own ? rules_[blocking].trigger : kNoObject;
}

// Adds the objects that stay and the products to `sum_`. Returns the charge that evolution leaves.
Charge LocalSteps::evolve(const LocalStep& step, RuleId blocking) {
  const ObjectId used = used_by(step, blocking);
  RuleId setter = -1;
  for (const Holding& holding : holdings(step)) {
    const Count left = holding.left - (holding.object == used ? 1 : 0);
    if (left == 0) continue;
    if (holding.evolution == kNoRule) {
      sum_.add(holding.object, left);
    } else {
      const ActiveRule& rule = rules_[holding.evolution];
      sum_.add(rule.products, left);
      if (can_set_charge(model_, rule)) setter = std::max(setter, holding.evolution);
    }
  }
  return setter >= 0 ? rules_[setter].new_charge : step.stance.charge;
}

LocalResult LocalSteps::settle(const LocalStep& step, RuleId blocking, std::span<const ContentsId> released) {
  sum_.clear();
  const Charge charge = evolve(step, blocking);
  for (const RuleId pick : picks(step)) {
    if (pick == kNoRule) continue;
    const ActiveRule& rule = rules_[pick];
    if (rule.kind == RuleKind::send_out || rule.kind == RuleKind::dissolution) sum_.add(rule.product, 1);
  }
  for (const ContentsId contents : released) sum_.add(pool_->contents(contents).objects);
  terms_.clear();
  sum_.move_into(terms_);
  if (!std::ranges::is_sorted(terms_, {}, &Term::object)) std::ranges::sort(terms_, {}, &Term::object);

  const LabelId label = step.stance.label;
  if (blocking == kNoRule) return {make_contents(label, charge, kNoObject)};
  const ActiveRule& rule = rules_[blocking];
  const bool keeps_product = rule.kind == RuleKind::send_in || rule.kind == RuleKind::division;
  const ContentsId first = make_contents(label, rule.new_charge, keeps_product ? rule.product : kNoObject);
  if (rule.kind != RuleKind::division) return {first};
  return {first, make_contents(label, rule.second_charge, rule.second_product)};
}

// Contents with `terms_` and one more object.
ContentsId LocalSteps::make_contents(LabelId label, Charge charge, ObjectId extra) {
  if (extra == kNoObject) return pool_->intern_contents({label, charge, terms_});
  daughter_terms_ = terms_;
  const auto place = std::ranges::lower_bound(daughter_terms_, extra, {}, &Term::object);
  if (place == daughter_terms_.end() || place->object != extra) {
    daughter_terms_.insert(place, {extra, 1});
  } else if (place->count < kMostCount) {
    ++place->count;
  } else {
    fail_overflow(model_, extra);
  }
  return pool_->intern_contents({label, charge, daughter_terms_});
}

void LocalSteps::list_firings(int32_t local, RuleId blocking, Count occurrences, std::vector<Firing>& firings) const {
  const ObjectId used = used_by(steps_[local], blocking);
  for (const Holding& holding : holdings(steps_[local])) {
    const Count left = holding.left - (holding.object == used ? 1 : 0);
    if (left > 0 && holding.evolution != kNoRule)
      firings.push_back({holding.evolution, capped_product(left, occurrences)});
  }
  if (blocking != kNoRule) firings.push_back({blocking, occurrences});
}

}  // namespace gpualgo::ps
