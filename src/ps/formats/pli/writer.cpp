// A model as a P-Lingua program with no variables: in pLinguaCore's dialect, unless that would change its meaning.
#include <algorithm>

#include "core/io/text.hpp"
#include "ps/formats/formats.hpp"
#include "ps/formats/pli/lexer.hpp"
#include "ps/model/cooperative_rule.hpp"
#include "ps/model/spiking_rule.hpp"

namespace gpualgo::ps {
namespace {

constexpr std::string_view kDigits = "0123456789";
constexpr std::string_view kNameBytes = "0123456789_abcdefghijklmnopqrstuvwxyz";

// "1,-2": exactly what evaluating indices gives.
bool is_index_list(std::string_view text) {
  while (true) {
    const std::string_view item = text.substr(0, text.find(','));
    if (item != std::to_string(static_cast<int32_t>(parse_integer(item).value_or(0)))) return false;
    if (item.size() == text.size()) return true;
    text.remove_prefix(item.size() + 1);
  }
}

bool is_object_name(std::string_view text) {
  const size_t brace = text.find('{');
  const std::string stem = lower_case(text.substr(0, brace));
  if (stem.empty() || is_digit(stem[0]) || stem.find_first_not_of(kNameBytes) != std::string::npos || stem == "def" ||
      stem == "call" || stem == "let") {
    return false;
  }
  return brace == std::string_view::npos ||
         (text.ends_with('}') && is_index_list(text.substr(brace + 1, text.size() - brace - 2)));
}

bool is_label_name(std::string_view text) {
  return text.find_first_not_of(kDigits) == std::string_view::npos || is_index_list(text) || is_object_name(text);
}

void require_spellings(const Names& names, bool (*can_be_spelled)(std::string_view), std::string_view what) {
  for (int32_t id = 0; id < names.size(); ++id) {
    if (!can_be_spelled(names[id])) refuse_to_write(".pli", formatted("{} named {}", what, excerpt(names[id])));
  }
}

// Outside active membranes, both dialects imply ChargeRule::latest_rule.
void require_default_charge_rule(const Model& model) {
  if (model.kind == SystemKind::active_membranes || has_fixed_structure(model.kind) ||
      model.charge_rule == ChargeRule::latest_rule)
    return;
  for (RuleId id = 0; id < model.rules.size(); ++id) {
    if (changes_a_charge(model.rules[id])) refuse_to_write(".pli", "the charge rule latest-change", model, id);
  }
}

// The unlimited objects and the alphabets, where pLinguaCore looks for them.
std::string object_sets(const Model& model) {
  std::string text;
  const auto write = [&](std::string_view directive, TermSpan objects) {
    if (!objects.empty()) text += formatted("  {} = {};\n", directive, describe(model, objects));
  };
  const InitialMembrane& root = model.membranes[0];
  if (is_tissue(model.kind)) write(formatted("@ms({})", describe_label(model, root.label)), root.objects);
  if (model.kind == SystemKind::infinite_environment) write("@msInfEnv", root.objects);
  write("@ms1", model.alphabets[0]);
  write("@ms2", model.alphabets[1]);
  return text;
}

// Objects are numbered by their first mention, and the draws of a probabilistic system are keyed by those numbers.
std::string objects_in_order(const Model& model) {
  constexpr ObjectId kPerLine = 8;
  if (model.kind != SystemKind::probabilistic || model.objects.size() == 0) return "";
  std::string text = formatted("  /* This order of the objects keeps the run of each seed. */\n  @ms({}) =",
                               describe_label(model, model.membranes[0].label));
  for (ObjectId id = 0; id < model.objects.size(); ++id) {
    text += formatted("{}{}*0,", id % kPerLine == 0 ? "\n    " : " ", model.objects[id]);
  }
  text.back() = ';';
  return text + "\n";
}

std::string tree_of(const Job& job, const Model& model) {
  std::string text = objects_in_order(model) + "  @mu =";
  walk_membranes(
      model,
      [&](const InitialMembrane& membrane, int64_t depth) {
        constexpr int64_t kDeepestIndent = 20;  // Beyond it the file would grow with the square of the depth.
        job.poll();
        text.append("\n").append(static_cast<size_t>(4 + 2 * std::min(depth, kDeepestIndent)), ' ');
        text.append(describe(membrane.charge)).append("[");
        const bool is_environment = depth == 0 && root_is_environment(model.kind);
        if (!membrane.objects.empty() && !is_environment) text += describe(model, membrane.objects);
      },
      [&](const InitialMembrane& membrane, int64_t) {
        text += "]'" + describe_label(model, membrane.label);
        if (membrane.environment != kNoLabel) text += "," + describe_label(model, membrane.environment);
      });
  return text + ";\n";
}

std::string network_of(const Job& job, const Model& model) {
  const auto label = [&](int32_t neuron) { return describe_label(model, model.membranes[neuron].label); };
  if (model.membranes.size() == 1) refuse_to_write(".pli", "a spiking system without neurons");
  std::string text;
  for (int32_t neuron = 1; neuron < std::ssize(model.membranes); ++neuron) {
    job.poll();
    if (label(neuron) == kSpikingRootLabel) refuse_to_write(".pli", "a neuron with the label environment");
    text += formatted("  @mu += {};\n", label(neuron));
    const Multiset& spikes = model.membranes[neuron].objects;
    if (!spikes.empty()) text += formatted("  @ms({}) = {};\n", label(neuron), describe(model, spikes));
  }
  const Network& network = model.network;
  for (const Synapse& synapse : network.synapses) {
    job.poll();
    text += formatted("  @marcs += ({}, {});\n", label(synapse.source), label(synapse.target));
  }
  if (network.input != kNoNeuron) text += formatted("  @min = {};\n", label(network.input));
  for (const InputSpikes& input : network.train) text += formatted("  @minst += ({}, {});\n", input.step, input.spikes);
  for (const int32_t neuron : network.outputs) text += formatted("  @mout += {};\n", label(neuron));
  return text;
}

}  // namespace

std::string write_plingua(const Job& job, const Model& model) {
  require_spellings(model.objects, is_object_name, "an object");
  require_spellings(model.labels, is_label_name, "a label");
  std::string text = formatted("@model<{}>\n", traits_of(model.kind).model_name);
  require_default_charge_rule(model);
  const bool overrules = find_overruled_rules(model).exist;
  if (overrules) {
    for (RuleId id = 0; id < model.rules.size(); ++id) {
      const TermSpan taken_in = model.rules[id].left_outside;
      // A send-in's object begins its statement.
      if (taken_in.empty() || !pli::is_version5_keyword(model.objects[taken_in[0].object])) continue;
      refuse_to_write(".pli", "an object named as a keyword of P-Lingua 5, whose rule for charges the model follows",
                      model, id);
    }
  }
  if (overrules || !model.dissolves_once) {
    text += formatted("@include \"{}\"\n", traits_of(model.kind).version5_file);
  }
  text += "\ndef main()\n{\n";
  text += model.kind == SystemKind::spiking ? network_of(job, model) : tree_of(job, model) + object_sets(model);
  text += "\n";
  for (RuleId id = 0; id < model.rules.size(); ++id) {
    job.poll();
    text += "  " + describe_rule(model, id) + ";\n";
  }
  return text + "}\n";
}

}  // namespace gpualgo::ps
