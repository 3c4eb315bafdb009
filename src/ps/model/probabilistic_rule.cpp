#include "ps/model/probabilistic_rule.hpp"

#include <algorithm>
#include <cmath>
#include <utility>

#include "core/error.hpp"
#include "ps/model/cooperative_rule.hpp"

namespace gpualgo::ps {
namespace {

const char* find_move_flaw(const GeneralRule& rule) {
  if (std::ranges::any_of(rule.multisets(), [](TermSpan terms) { return !terms.empty(); })) {
    return "a move has objects only inside the environments that it names";
  }
  const auto has_charge = [](const RuleChild& child) { return child.charge != Charge::neutral; };
  if (rule.left.charge != Charge::neutral || changes_a_charge(rule) || std::ranges::any_of(rule.children, has_charge)) {
    return "the membranes of a move have no charges";
  }
  const auto sources =
      std::ranges::count_if(rule.children, [](const RuleChild& child) { return !child.taken.empty(); });
  if (sources == 0) return "a rule needs an object on its left side";
  return sources > 1 ? "a move takes objects from one environment only" : nullptr;
}

}  // namespace

const char* find_probabilistic_flaw(const GeneralRule& rule) {
  if (rule.second || rule.dissolves || !rule.right) return "a probabilistic system has no division or dissolution";
  if (rule.priority != kNoPriority) return "only a transition system has priorities";
  const double probability = rule.annotation.probability;
  if (std::isnan(probability) || probability <= 0 || probability > 1) return "a probability must be from 0 to 1";
  if (const char* flaw = find_label_flaw(rule)) return flaw;
  if (!rule.children.empty()) return find_move_flaw(rule);
  return rule.left_outside.empty() && rule.left.objects.empty()
             ? "a rule needs an object on its left side, with a multiplicity of at least 1"
             : nullptr;
}

std::string describe_probabilistic_rule(const Model& model, const GeneralRule& rule) {
  const auto objects = [&](TermSpan terms) { return terms.empty() ? "" : describe(model, terms); };
  const auto side = [&](TermSpan outside, const RuleMembrane& membrane, Multiset RuleChild::* of_child) {
    std::string inside = objects(membrane.objects);
    for (const RuleChild& child : rule.children) {
      inside += formatted("{}[{}]'{}", inside.empty() ? "" : " ", objects(child.*of_child),
                          describe_label(model, child.label));
    }
    const LabelId environment = rule.annotation.environment;
    return formatted("{}{}{}[{}]'{}{}", objects(outside), outside.empty() ? "" : " ", describe(membrane.charge), inside,
                     describe_label(model, membrane.label),
                     environment == kNoLabel ? "" : "," + describe_label(model, environment));
  };
  return formatted("{} --> {} :: {}", side(rule.left_outside, rule.left, &RuleChild::taken),
                   side(rule.right_outside, rule.right.value_or(rule.left), &RuleChild::given),
                   rule.annotation.probability);
}

std::vector<LabelId> environments_of(const Model& model) {
  std::vector<LabelId> environments(model.membranes.size(), kNoLabel);
  if (model.kind != SystemKind::probabilistic) return environments;
  for (size_t i = 1; i < environments.size(); ++i) {
    environments[i] = environment_within(model.membranes[i], environments[model.membranes[i].parent]);
  }
  return environments;
}

std::string full_label(const Model& model, LabelId label, LabelId environment) {
  return model.labels[label] + "," + model.labels[environment];
}

std::string describe_membrane(const Model& model, LabelId label, LabelId environment) {
  if (environment == kNoLabel) return "membrane " + excerpt(model.labels[label]);
  if (environment == label) return "environment " + excerpt(model.labels[label]);
  return formatted("membrane {} of environment {}", excerpt(model.labels[label]), excerpt(model.labels[environment]));
}

std::optional<ModelFlaw> find_probabilistic_model_flaw(const Model& model) {
  const std::vector<LabelId> environments = environments_of(model);
  std::vector<std::pair<LabelId, LabelId>> names(environments.size());
  for (size_t i = 0; i < names.size(); ++i) names[i] = {model.membranes[i].label, environments[i]};
  std::ranges::sort(names);
  if (const auto twice = std::ranges::adjacent_find(names); twice != names.end()) {
    return ModelFlaw{
        formatted("environment {} has the label {} twice, but labels must be unique within an environment, its own too",
                  excerpt(model.labels[twice->second]), excerpt(model.labels[twice->first]))};
  }
  return std::nullopt;
}

}  // namespace gpualgo::ps
