#include "ps/formats/formats.hpp"

#include <algorithm>
#include <set>
#include <utility>

#include "core/arithmetic.hpp"
#include "core/io/text.hpp"
#include "ps/formats/reader_support.hpp"
#include "ps/model/probabilistic_rule.hpp"

namespace gpualgo::ps {
namespace {

ps_format_t format_of_contents(Input& input) {
  constexpr size_t kLookAhead = 4096;
  if (input.peek(3) == kBinaryHeader.substr(0, 3)) return PS_FORMAT_BINARY;
  if (format_of_path(input.name()) != PS_FORMAT_BINARY) input.begin_text();
  const std::string_view start = input.peek(kLookAhead);
  const size_t first = start.find_first_not_of(" \t\r\n\xEF\xBB\xBF");
  if (first != std::string_view::npos && start[first] == '<') return PS_FORMAT_XML;
  if (first != std::string_view::npos && (start[first] == '@' || start[first] == '/')) return PS_FORMAT_PLINGUA;
  // The input is malformed, and the reader that the name suggests will explain that best.
  const ps_format_t named = format_of_path(input.name());
  return named != PS_FORMAT_AUTO ? named : PS_FORMAT_PLINGUA;
}

Model read_as(ps_format_t format, Input& input, const ps_load_options_t& options) {
  if (format == PS_FORMAT_PLINGUA) return read_plingua(input, options);
  if (is_given(options.definitions) || is_given(options.parameters_path)) {
    fail(GPUALGO_INVALID_ARGUMENT, "{}: definitions need P-Lingua source; a compiled model has no variables",
         input.name());
  }
  return format == PS_FORMAT_XML ? read_xml(input) : read_binary(input);
}

}  // namespace

ps_format_t format_of_path(std::string_view path) {
  const std::string extension = lower_case(path.substr(std::min(path.rfind('.'), path.size())));
  if (extension == ".pli") return PS_FORMAT_PLINGUA;
  if (extension == ".xml") return PS_FORMAT_XML;
  return extension == ".bin" ? PS_FORMAT_BINARY : PS_FORMAT_AUTO;
}

Model read_model(Input& input, const ps_load_options_t& options) {
  const ps_format_t format = options.format != PS_FORMAT_AUTO ? options.format : format_of_contents(input);
  Model model = read_as(format, input, options);
  if (const std::optional<ModelFlaw> flaw = find_model_flaw(model)) {
    const bool has_rule = flaw->rule != kNoRule;
    fail(GPUALGO_BAD_INPUT, "{}{}",
         has_rule ? place_prefix(model, model.rules[flaw->rule].source) : input.name() + ": ", describe(model, *flaw));
  }
  warn_of_idle_rules(input.job(), model, /*from_file=*/true);
  return model;
}

std::string write_model(const Job& job, const Model& model, ps_format_t format) {
  if (model.membranes.empty()) fail(GPUALGO_INVALID_ARGUMENT, "the model has no membrane");
  require_no_flaw(model);
  if (format == PS_FORMAT_BINARY && model.kind != SystemKind::active_membranes) {
    refuse_to_write(".bin", formatted("the model {}", traits_of(model.kind).model_name));
  }
  if (format == PS_FORMAT_XML && has_fixed_structure(model.kind)) {
    refuse_to_write(".xml", formatted("the model {}", traits_of(model.kind).model_name));
  }
  if (format == PS_FORMAT_BINARY) return write_binary(job, model);
  for (RuleId id = 0; id < model.rules.size(); ++id) {
    // Both text formats tell a rule's kind from its shape, and this shape is evolution's.
    if (const GeneralRule rule = model.rules[id]; rule.sends_out && rule.right_outside.empty()) {
      refuse_to_write(format == PS_FORMAT_XML ? ".xml" : ".pli", "a send-out rule without a product", model, id);
    }
  }
  return format == PS_FORMAT_XML ? write_xml(job, model) : write_plingua(job, model);
}

void add_input(const Job& job, Model& model, std::string_view label, std::string_view multiset) {
  const std::optional<LabelId> wanted = model.labels.find(label);
  std::vector<std::pair<InitialMembrane*, Multiset>> sums;
  const std::vector<LabelId> environments = environments_of(model);
  for (size_t i = 0; i < environments.size(); ++i) {
    InitialMembrane& membrane = model.membranes[i];
    if (membrane.label == wanted ||
        (environments[i] != kNoLabel && label == full_label(model, membrane.label, environments[i]))) {
      sums.emplace_back(&membrane, membrane.objects);
    }
  }
  if (sums.empty()) fail(GPUALGO_INVALID_ARGUMENT, "no membrane has the label {}", excerpt(label));
  const Multiset input = read_plingua_multiset(job, multiset, model.objects);
  job.require_memory(saturating_product(std::ssize(sums), std::ssize(input) * int64_t{sizeof(Term)}), "the input");
  for (auto& [membrane, sum] : sums) add(sum, input, model.objects);
  for (auto& [membrane, sum] : sums) membrane->objects = std::move(sum);
}

std::string supported_models() {
  std::string names;
  for (const KindTraits& traits : system_kinds()) {
    names += formatted("{}{}", names.empty() ? "" : ", ", traits.model_name);
    if (!traits.version5_name.empty() && traits.version5_name != traits.model_name) {
      names += formatted(" (or {})", traits.version5_name);
    }
  }
  return "the supported models are " + names;
}

SystemKind kind_named(const Place& place, std::string_view name) {
  for (const KindTraits& traits : system_kinds()) {
    if (traits.model_name == name || (!name.empty() && traits.version5_name == name)) return traits.kind;
  }
  fail_at(place, GPUALGO_UNSUPPORTED, "the model {} is not supported; {}", excerpt(name), supported_models());
}

void refuse_to_write(std::string_view format, std::string_view what) {
  fail(GPUALGO_UNSUPPORTED, "the {} format cannot hold {}", format, what);
}

void refuse_to_write(std::string_view format, std::string_view what, const Model& model, RuleId rule) {
  fail(GPUALGO_UNSUPPORTED, "{}the {} format cannot hold {}: {}", place_prefix(model, model.rules[rule].source), format,
       what, excerpt(describe_rule(model, rule)));
}

OverruledRules find_overruled_rules(const Model& model) {
  OverruledRules found;
  if (model.charge_rule == ChargeRule::latest_rule || model.kind != SystemKind::active_membranes) return found;
  std::set<std::pair<LabelId, Charge>> changed;
  const auto is_overruled = [&](const ActiveRule& rule) {
    return rule.kind == RuleKind::evolution && !changes_charge(rule) && changed.contains({rule.label, rule.charge});
  };
  const std::vector<ActiveRule> rules = compile_active_rules(model);
  for (RuleId id = 0; id < std::ssize(rules); ++id) {
    if (is_overruled(rules[id])) return {true, id};
    if (changes_charge(rules[id])) changed.emplace(rules[id].label, rules[id].charge);
  }
  found.exist = std::ranges::any_of(rules, is_overruled);
  return found;
}

void walk_membranes(const Model& model, const MembraneVisitor& enter, const MembraneVisitor& leave) {
  constexpr size_t kNone = 0;  // The skin is nobody's child.
  std::vector<size_t> next_child(model.membranes.size(), kNone);
  std::vector<size_t> next_sibling(model.membranes.size(), kNone);
  for (size_t i = model.membranes.size() - 1; i > 0; --i) {
    next_sibling[i] = std::exchange(next_child[static_cast<size_t>(model.membranes[i].parent)], i);
  }
  std::vector<size_t> path{0};
  enter(model.membranes[0], 0);
  while (!path.empty()) {
    const size_t current = path.back();
    if (const size_t child = next_child[current]; child != kNone) {
      next_child[current] = next_sibling[child];
      enter(model.membranes[child], std::ssize(path));
      path.push_back(child);
    } else {
      path.pop_back();
      leave(model.membranes[current], std::ssize(path));
    }
  }
}

}  // namespace gpualgo::ps
