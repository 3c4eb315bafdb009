#include "ps/model/cooperative_rule.hpp"

#include <algorithm>
#include <set>
#include <utility>

#include "core/error.hpp"

namespace gpualgo::ps {
namespace {

bool has_several(TermSpan terms) { return terms.size() > 1 || (!terms.empty() && terms[0].count > 1); }

bool has_charges(const GeneralRule& rule) {
  return rule.left.charge != Charge::neutral || (rule.right && rule.right->charge != Charge::neutral) ||
         (rule.second && rule.second->charge != Charge::neutral);
}

const char* find_part_of_transition(const GeneralRule& rule) {
  if (rule.priority != kNoPriority) return "only a transition system has priorities";
  if (!rule.children.empty()) return "only the rules of a transition system name children";
  return rule.dissolves || !rule.right ? "this kind of P system has no dissolution" : nullptr;
}

const char* find_division_flaw(const GeneralRule& rule) {
  const auto [left_outside, left, right_outside, right, second] = rule.multisets();
  if (!left_outside.empty() || !right_outside.empty()) return "a division rule cannot have objects outside";
  if (left.empty() || has_several(left)) return "a division rule has exactly one object on its left side";
  if (has_several(right) || has_several(second)) return "a division rule gives each daughter one object at most";
  return find_label_flaw(rule);
}

// `+[a, b*2 [c]'j]`, without the brackets and their charge.
std::string contents(const Model& model, const GeneralRule& rule, bool is_left) {
  const TermSpan objects = is_left ? rule.left.objects : rule.right.value_or(RuleMembrane()).objects;
  std::string text = describe(model, objects);
  if (!is_left && rule.dissolves) text = objects.empty() ? "@d" : text + ", @d";
  for (const RuleChild& child : rule.children) {
    const TermSpan inside = is_left ? child.taken : child.given;
    text += formatted(" {}[{}]'{}", describe(is_left ? child.charge : child.new_charge),
                      inside.empty() ? "" : describe(model, inside), describe_label(model, child.label));
  }
  return text;
}

// Whether the rule would hand out unlimited objects without end.
bool gives_for_nothing(const Model& model, const GeneralRule& rule) {
  const auto is_free = [&](TermSpan from_environment, TermSpan in_return) {
    return in_return.empty() &&
           std::ranges::all_of(from_environment, [&](const Term& term) { return is_unlimited(model, term.object); });
  };
  if (rule.second || !rule.right) return false;
  if (!rule.exchanges)
    return rule.left.label == model.membranes[1].label && is_free(rule.left_outside, rule.left.objects);
  return rule.left.label == model.membranes[0].label && is_free(rule.left.objects, rule.right->objects);
}

}  // namespace

const char* find_label_flaw(const GeneralRule& rule) {
  if (rule.left.label == kNoLabel) return "the membrane on the left side needs a label";
  if (rule.exchanges) return "only the cells of a tissue exchange objects with <-->";
  for (const auto* membrane : {&rule.right, &rule.second}) {
    if (*membrane && (*membrane)->label != kNoLabel && (*membrane)->label != rule.left.label) {
      return "a rule cannot change a membrane's label";
    }
  }
  return nullptr;
}

const char* find_tissue_flaw(const GeneralRule& rule) {
  if (const char* flaw = find_part_of_transition(rule)) return flaw;
  if (has_charges(rule)) return "the cells of a tissue have no charges";
  if (rule.second) return find_division_flaw(rule);
  if (!rule.exchanges || !rule.right)
    return "a cell of a tissue only divides, separates, or exchanges objects with <-->";
  if (!rule.left_outside.empty() || !rule.right_outside.empty()) return "an exchange has no objects outside its cells";
  if (rule.left.label == kNoLabel || rule.right->label == kNoLabel) return "both cells of an exchange need a label";
  if (rule.left.label == rule.right->label) return "the two cells of an exchange must have different labels";
  return rule.left.objects.empty() && rule.right->objects.empty() ? "an exchange needs an object" : nullptr;
}

const char* find_transition_flaw(const GeneralRule& rule) {
  if (rule.second) return "a transition system has no division";
  if (!rule.left_outside.empty()) return "a rule of a transition system cannot take objects from outside its membrane";
  std::set<LabelId> named;
  bool takes = !rule.left.objects.empty();
  for (const RuleChild& child : rule.children) {
    if (!named.insert(child.label).second) return "a rule cannot name two children with one label";
    takes = takes || !child.taken.empty();
  }
  return takes ? find_label_flaw(rule) : "a rule needs an object on its left side";
}

const char* find_symport_flaw(const GeneralRule& rule) {
  if (const char* flaw = find_part_of_transition(rule)) return flaw;
  if (rule.second) return "the model symport_antiport has no division; infEnv_symport_antiport has";
  const auto [left_outside, left, right_outside, right, second] = rule.multisets();
  if (left_outside.empty() && left.empty()) return "a rule needs an object on its left side";
  if (!std::ranges::equal(left_outside, right) || !std::ranges::equal(left, right_outside)) {
    return "objects must cross the membrane unchanged, as in u [v]'h --> v [u]'h";
  }
  return find_label_flaw(rule);
}

const char* find_infinite_environment_flaw(const GeneralRule& rule) {
  if (const char* flaw = find_part_of_transition(rule)) return flaw;
  if (has_charges(rule)) return "the model infEnv_symport_antiport has no charges";
  return rule.second ? find_division_flaw(rule) : find_symport_flaw(rule);
}

GeneralRule cooperative_normal_form(GeneralRule rule) {
  rule.sends_out = false;
  if (!rule.right) {
    rule.dissolves = true;
    rule.right = {rule.left.charge};
  }
  if (!rule.exchanges) rule.right->label = rule.left.label;
  if (rule.exchanges && rule.left.objects.empty()) std::swap(rule.left, *rule.right);
  if (rule.second) rule.second->label = rule.left.label;
  return rule;
}

std::string describe_cooperative_rule(const Model& model, const GeneralRule& rule) {
  const RuleMembrane right = rule.right.value_or(RuleMembrane());
  const auto brackets = [&](const RuleMembrane& membrane, const std::string& inside) {
    return formatted("{}[{}]'{}", describe(membrane.charge), inside, describe_label(model, membrane.label));
  };
  const auto outside = [&](TermSpan terms) { return terms.empty() ? "" : describe(model, terms) + " "; };
  const std::string priority = rule.priority == kNoPriority ? "" : formatted("({}) ", rule.priority);
  const std::string before = contents(model, rule, /*is_left=*/true);
  const std::string after = contents(model, rule, /*is_left=*/false);
  if (model.kind == SystemKind::transition && rule.right_outside.empty() && right.charge == rule.left.charge) {
    return priority + brackets(rule.left, before + " --> " + after);
  }
  return formatted("{}{}{} {} {}{}{}", priority, outside(rule.left_outside), brackets(rule.left, before),
                   rule.exchanges ? "<-->" : "-->", outside(rule.right_outside), brackets(right, after),
                   rule.second ? " " + brackets(*rule.second, describe(model, rule.second->objects)) : "");
}

bool changes_a_charge(const GeneralRule& rule) {
  return (rule.right && rule.right->charge != rule.left.charge) ||
         std::ranges::any_of(rule.children, [](const RuleChild& child) { return child.new_charge != child.charge; });
}

bool is_unlimited(const Model& model, ObjectId object) {
  return root_is_environment(model.kind) &&
         std::ranges::binary_search(model.membranes[0].objects, object, {}, &Term::object);
}

RuleId separation_without_alphabets(const Model& model) {
  if (model.kind != SystemKind::tissue_separation || !model.alphabets[0].empty() || !model.alphabets[1].empty()) {
    return kNoRule;
  }
  for (RuleId id = 0; id < model.rules.size(); ++id) {
    if (model.rules[id].second) return id;
  }
  return kNoRule;
}

const char* find_flaw_in_environment(const Model& model, std::span<const InitialMembrane> membranes) {
  for (const InitialMembrane& membrane : membranes) {
    if (membrane.charge != Charge::neutral) return "this kind of P system has no charges";
    if (membrane.parent >= 0 && membrane.label == membranes[0].label) {
      return "the root is the environment, and no other membrane can have its label";
    }
    if (membrane.parent > 0 && is_tissue(model.kind)) return "the cells of a tissue cannot be nested";
    if (membrane.parent == 0 && !is_tissue(model.kind) && membrane.label != model.membranes[1].label) {
      return "only the skin can lie directly in the environment";
    }
  }
  return nullptr;
}

std::optional<ModelFlaw> find_cooperative_model_flaw(const Model& model) {
  const LabelId root = model.membranes[0].label;
  if (model.kind == SystemKind::infinite_environment &&
      (model.labels[root] != "environment" || std::ranges::count(model.membranes, 0, &InitialMembrane::parent) != 1)) {
    return ModelFlaw{"the root must have the label environment and one child, the skin"};
  }
  if (const char* flaw = find_flaw_in_environment(model, model.membranes)) return ModelFlaw{flaw};
  if (const RuleId rule = separation_without_alphabets(model); rule != kNoRule) {
    return ModelFlaw{"separation needs the alphabets @ms1 and @ms2", rule};
  }
  for (RuleId id = 0; id < model.rules.size(); ++id) {
    const GeneralRule rule = model.rules[id];
    if (rule.left.label == root && !rule.exchanges) return ModelFlaw{"the environment has no rules of its own", id};
    if (gives_for_nothing(model, rule)) {
      return ModelFlaw{"a rule that takes unlimited objects for nothing would apply without end", id};
    }
  }
  return std::nullopt;
}

}  // namespace gpualgo::ps
