#include "ps/model/spiking_rule.hpp"

#include <vector>

#include "core/error.hpp"
#include "ps/model/cooperative_rule.hpp"

namespace gpualgo::ps {

const char* find_spiking_flaw(const GeneralRule& rule) {
  const auto [left_outside, left, right_outside, right, second] = rule.multisets();
  if (!rule.right || rule.second || rule.dissolves || !rule.children.empty() || rule.priority != kNoPriority ||
      !left_outside.empty() || !right_outside.empty()) {
    return "a rule of a neuron is written [a*c --> a*p]'h, or [a*c --> #]'h";
  }
  if (rule.left.charge != Charge::neutral || changes_a_charge(rule)) return "neurons have no charges";
  if (left.empty()) return "a rule needs a spike on its left side";
  if (spikes_in(right) > spikes_in(left)) return "a rule cannot send more spikes than it consumes";
  // With this limit, the spikes that reach a neuron in one step always fit 63 bits.
  if (spikes_in(right) > INT32_MAX) return "a rule cannot send more than 2^31 - 1 spikes";
  if (right.empty() && rule.annotation.delay != 0) return "a forgetting rule cannot have a delay";
  return find_label_flaw(rule);
}

std::string describe_spiking_rule(const Model& model, const GeneralRule& rule) {
  const RuleAnnotation& annotation = rule.annotation;
  std::string text =
      formatted("[{} --> {}]'{}", describe(model, rule.left.objects),
                describe(model, rule.right.value_or(RuleMembrane()).objects), describe_label(model, rule.left.label));
  if (annotation.expression != kNoExpression) {
    text += formatted(" \"{}\"", model.network.expressions.text(annotation.expression));
  }
  return annotation.delay == 0 ? text : formatted("{} :: {}", text, annotation.delay);
}

std::optional<ModelFlaw> find_spiking_model_flaw(const Model& model) {
  if (model.objects.size() != 1 || model.objects[0] != kSpike) return ModelFlaw{"the only object is the spike a"};
  const InitialMembrane& root = model.membranes[0];
  if (!root.objects.empty())
    return ModelFlaw{"membrane 0 is the environment and not a neuron, so it starts with no spikes"};
  std::vector<bool> is_used(model.labels.size());
  for (const InitialMembrane& membrane : model.membranes) {
    if (membrane.parent > 0) return ModelFlaw{"neurons cannot be nested"};
    if (membrane.charge != Charge::neutral) return ModelFlaw{"neurons have no charges"};
    if (is_used[membrane.label]) {
      return ModelFlaw{formatted("the label {} is used twice", excerpt(model.labels[membrane.label]))};
    }
    is_used[membrane.label] = true;
  }
  for (RuleId id = 0; id < model.rules.size(); ++id) {
    if (model.rules[id].left.label == root.label)
      return ModelFlaw{"membrane 0 is the environment and not a neuron, so it has no rules", id};
  }
  return std::nullopt;
}

}  // namespace gpualgo::ps
