#include "ps/model/model.hpp"

#include <algorithm>
#include <utility>

#include "core/error.hpp"

namespace gpualgo::ps {

void extend_alphabet(Multiset& alphabet, TermSpan more) {
  Multiset both = alphabet;
  for (const Term& term : more) both.push_back({term.object, 1});
  std::ranges::sort(both);
  both.erase(std::ranges::unique(both).begin(), both.end());
  alphabet = std::move(both);
}

void append_rules(Model& model, const Model& more) {
  const auto own_label = [&](LabelId label) { return model.labels.intern(more.labels[label]); };
  const auto own_terms = [&](TermSpan terms) {
    Multiset own;
    for (const Term& term : terms) own.push_back({model.objects.intern(more.objects[term.object]), term.count});
    std::ranges::sort(own);
    return own;
  };
  const auto append = [&](GeneralRule rule) {
    std::array<Multiset, GeneralRule::kPlaces> terms;
    std::ranges::transform(rule.multisets(), terms.begin(), own_terms);
    rule.left_outside = terms[0];
    rule.left = {rule.left.charge, own_label(rule.left.label), terms[1]};
    rule.right_outside = terms[2];
    if (rule.right) rule.right = {rule.right->charge, own_label(rule.right->label), terms[3]};
    if (rule.second) rule.second = {rule.second->charge, own_label(rule.second->label), terms[4]};
    std::vector<RuleChild> children;
    for (const RuleChild& child : rule.children) {
      children.push_back(
          {own_label(child.label), child.charge, child.new_charge, own_terms(child.taken), own_terms(child.given)});
    }
    rule.children = children;
    rule.source = {};
    RuleAnnotation& annotation = rule.annotation;
    if (annotation.environment != kNoLabel) annotation.environment = own_label(annotation.environment);
    if (annotation.expression != kNoExpression) {
      annotation.expression = model.network.expressions.intern(more.network.expressions.text(annotation.expression));
    }
    model.rules.push_back(rule);
  };
  const RuleId before = model.rules.size();
  try {
    for (RuleId rule = 0; rule < more.rules.size(); ++rule) append(more.rules[rule]);
    for (const size_t cell : {0, 1}) {
      if (!more.alphabets[cell].empty()) extend_alphabet(model.alphabets[cell], own_terms(more.alphabets[cell]));
    }
  } catch (...) {
    model.rules.truncate(before);
    throw;
  }
}

bool are_equal(const Model& one, const Model& other) {
  const auto same_label = [&](LabelId mine, LabelId theirs) {
    return mine == kNoLabel || theirs == kNoLabel ? mine == theirs : one.labels[mine] == other.labels[theirs];
  };
  const auto same_expression = [&](int32_t mine, int32_t theirs) {
    if (mine == kNoExpression || theirs == kNoExpression) return mine == theirs;
    return one.network.expressions.text(mine) == other.network.expressions.text(theirs);
  };
  const auto same_objects = [&](TermSpan mine, TermSpan theirs) {
    return mine.size() == theirs.size() && std::ranges::all_of(mine, [&](const Term& term) {
             const ObjectId object = other.objects.find(one.objects[term.object]).value_or(kNoObject);
             return std::ranges::binary_search(theirs, Term{object, term.count});
           });
  };
  const auto same_membrane = [&](const InitialMembrane& mine, const InitialMembrane& theirs) {
    return mine.parent == theirs.parent && mine.charge == theirs.charge && same_label(mine.label, theirs.label) &&
           same_objects(mine.objects, theirs.objects) && same_label(mine.environment, theirs.environment);
  };
  const auto same_child = [&](const RuleChild& mine, const RuleChild& theirs) {
    return mine.charge == theirs.charge && mine.new_charge == theirs.new_charge &&
           same_label(mine.label, theirs.label) && same_objects(mine.taken, theirs.taken) &&
           same_objects(mine.given, theirs.given);
  };
  const auto same_rule = [&](const GeneralRule& mine, const GeneralRule& theirs) {
    return have_same_shape(mine, theirs) && same_label(mine.left.label, theirs.left.label) &&
           (!mine.right || same_label(mine.right->label, theirs.right->label)) &&
           (!mine.second || same_label(mine.second->label, theirs.second->label)) &&
           same_label(mine.annotation.environment, theirs.annotation.environment) &&
           same_expression(mine.annotation.expression, theirs.annotation.expression) &&
           std::ranges::equal(mine.multisets(), theirs.multisets(), same_objects) &&
           std::ranges::equal(mine.children, theirs.children, same_child);
  };
  if (one.kind != other.kind || one.rules.size() != other.rules.size() || one.dissolves_once != other.dissolves_once ||
      one.rounds != other.rounds || !have_same_wiring(one.network, other.network) ||
      !std::ranges::equal(one.alphabets, other.alphabets, same_objects)) {
    return false;
  }
  for (RuleId rule = 0; rule < one.rules.size(); ++rule) {
    if (!same_rule(one.rules[rule], other.rules[rule])) return false;
  }
  return std::ranges::equal(one.membranes, other.membranes, same_membrane);
}

std::string_view describe(Charge charge) { return charge == Charge::plus ? "+" : charge == Charge::minus ? "-" : ""; }

std::string describe(const Model& model, TermSpan terms) {
  std::string text;
  for (const Term& term : terms) {
    if (!text.empty()) text += ", ";
    text += model.objects[term.object];
    if (term.count > 1) text += formatted("*{}", Count{term.count});
  }
  return text.empty() ? "#" : text;
}

std::string describe_label(const Model& model, LabelId label) {
  const std::string& name = model.labels[label];
  const bool computed =
      name.find_first_not_of("0123456789,-") == std::string::npos && name.find_first_of(",-") != std::string::npos;
  return computed ? "{" + name + "}" : name;
}

std::string place_prefix(const Model& model, SourceLine source) {
  return source.file >= 0 ? describe(Place{model.files[source.file], source.line}) + ": " : "";
}

std::string list_rules(const Model& model, std::span<const RuleId> rules) {
  constexpr size_t kMostListed = 10;
  constexpr size_t kLongestText = 200;
  std::string list;
  for (const RuleId rule : rules.first(std::min(rules.size(), kMostListed))) {
    const std::string text = describe_rule(model, rule);
    list +=
        "\n  " + place_prefix(model, model.rules[rule].source) + (text.size() > kLongestText ? excerpt(text) : text);
  }
  return rules.size() > kMostListed ? list + formatted("\n  and {} more", rules.size() - kMostListed) : list;
}

}  // namespace gpualgo::ps
