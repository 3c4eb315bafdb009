#include "ps/formats/reader_support.hpp"

#include <algorithm>
#include <bit>

#include "ps/formats/formats.hpp"

namespace gpualgo::ps {
namespace {

// A loop can make a million unknown labels, so only the first few are named.
constexpr int64_t kLabelsNamed = 5;

void warn_of_more_labels(const Job& job, std::string_view what, int64_t unknown) {
  if (unknown <= kLabelsNamed) return;
  job.warn(formatted("in all, {} labels that no membrane has are given {}", unknown, what));
}

uint32_t hash_of(const GeneralRule& rule) {
  uint64_t hash = 0;
  const auto mix = [&hash](auto... fields) {
    ((hash = (hash ^ (hash >> 29) ^ static_cast<uint64_t>(fields)) * 0x9E3779B97F4A7C15), ...);
  };
  mix(rule.left.label, rule.left.charge, rule.right ? rule.right->charge : Charge::neutral);
  for (uint64_t place = 0; const TermSpan terms : rule.multisets()) {
    for (const Term& term : terms) mix(place << 32 | static_cast<uint32_t>(term.object), saturated(term.count));
    ++place;
  }
  if (rule.exchanges && rule.right) mix(rule.right->label);
  if (rule.priority != kNoPriority) mix(rule.priority);
  if (const RuleAnnotation& annotation = rule.annotation; annotation != RuleAnnotation()) {
    mix(std::bit_cast<uint64_t>(annotation.probability), annotation.environment, annotation.expression,
        annotation.delay);
  }
  for (const RuleChild& child : rule.children) {
    mix(child.label, child.taken.size());
    for (const Multiset* terms : {&child.taken, &child.given}) {
      for (const Term& term : *terms) mix(term.object, saturated(term.count));
    }
  }
  return static_cast<uint32_t>(hash >> 32);
}

bool repeats(const GeneralRule& one, const GeneralRule& other) {
  return have_same_shape(one, other) && one.left.label == other.left.label && one.annotation == other.annotation &&
         (!one.right || one.right->label == other.right->label) &&
         (!one.second || one.second->label == other.second->label) &&
         std::ranges::equal(one.multisets(), other.multisets(), std::ranges::equal) &&
         std::ranges::equal(one.children, other.children);
}

RuleMembrane view_of(const WrittenMembrane& membrane) { return {membrane.charge, membrane.label, membrane.objects}; }

// Pairs the children of the two sides by their labels. A rule without a right membrane leaves its children as they are.
std::vector<RuleChild> children_of(const WrittenRule& rule, const Sources& sources, Offset at) {
  std::map<LabelId, const WrittenMembrane*> on_the_right;
  for (const WrittenMembrane& child : rule.right_children) on_the_right.emplace(child.label, &child);
  const auto reject = [&] { sources.reject(at, "a rule must name the same children on both sides, each once"); };
  if (rule.right && rule.left_children.size() != rule.right_children.size()) reject();
  std::vector<RuleChild> children;
  for (const WrittenMembrane& before : rule.left_children) {
    RuleChild& child = children.emplace_back(RuleChild{before.label, before.charge, before.charge, before.objects});
    if (!rule.right) continue;
    const auto after = on_the_right.find(before.label);
    if (after == on_the_right.end()) reject();
    child.new_charge = after->second->charge;
    child.given = after->second->objects;
  }
  return children;
}

// A move may name an environment on one side only, or twice.
std::vector<RuleChild> children_of_move(const WrittenRule& rule, const Names& objects, const Sources& sources,
                                        Offset at) {
  std::map<LabelId, RuleChild> by_label;
  const auto add_side = [&](const std::vector<WrittenMembrane>& side, Multiset RuleChild::* of_child) {
    for (const WrittenMembrane& written : side) {
      RuleChild& child = by_label.try_emplace(written.label, RuleChild{written.label}).first->second;
      if (written.charge != Charge::neutral) child.charge = written.charge;
      Multiset& terms = child.*of_child;
      terms.insert(terms.end(), written.objects.begin(), written.objects.end());
    }
  };
  add_side(rule.left_children, &RuleChild::taken);
  add_side(rule.right_children, &RuleChild::given);
  std::vector<RuleChild> children;
  for (auto& [label, child] : by_label) {
    normalize_at(child.taken, objects, sources, at);
    normalize_at(child.given, objects, sources, at);
    children.push_back(std::move(child));
  }
  return children;
}

// Warns once that the skin of a symport/antiport system has nothing to take in.
void warn_of_empty_environment(const Job& job, const Model& model, bool from_file) {
  if (model.kind != SystemKind::symport_antiport || model.membranes.empty()) return;
  for (RuleId id = 0; id < model.rules.size(); ++id) {
    const GeneralRule rule = model.rules[id];
    if ((rule.source.file >= 0) != from_file || rule.left.label != model.membranes[0].label) continue;
    if (rule.left_outside.empty()) continue;
    job.warn(formatted("{}the skin never applies {}: only in the model {} does it take from the environment",
                       place_prefix(model, rule.source), excerpt(describe_rule(model, id)),
                       traits_of(SystemKind::infinite_environment).model_name));
    return;
  }
}

}  // namespace

void normalize_at(Multiset& terms, const Names& objects, const Sources& sources, Offset at) {
  try {
    normalize(terms, objects);
  } catch (const Error& error) {
    fail_at(sources.place(at), error.status(), "{}", error.what());
  }
}

void add_by_label(Model& model, std::map<LabelId, GivenObjects> given, const Names& labels,
                  const std::function<LabelId(size_t membrane)>& label_of, const Sources& sources, Offset at) {
  for (auto& entry : given) normalize_at(entry.second.terms, model.objects, sources, at);
  std::vector<bool> is_known(static_cast<size_t>(labels.size()));
  int64_t placed = 0;
  for (size_t membrane = 0; membrane < model.membranes.size(); ++membrane) {
    const auto found = given.find(label_of(membrane));
    if (found == given.end()) continue;
    is_known[static_cast<size_t>(found->first)] = true;
    const Multiset& terms = found->second.terms;
    placed += std::ssize(terms);
    sources.require_within(GPUALGO_LIMIT_LOOP_ROUNDS, placed, at);
    sources.poll(at, placed * int64_t{sizeof(Term)});
    Multiset& objects = model.membranes[membrane].objects;
    objects.insert(objects.end(), terms.begin(), terms.end());
    normalize_at(objects, model.objects, sources, at);
  }
  int64_t unknown = 0;
  for (const auto& [label, objects] : given) {
    if (is_known[static_cast<size_t>(label)] || objects.terms.empty() || ++unknown > kLabelsNamed) continue;
    sources.job().warn(formatted("{}: no membrane has the label {}, so its multiset is not used",
                                 describe(sources.place(objects.at)), excerpt(labels[label])));
  }
  warn_of_more_labels(sources.job(), "multisets", unknown);
}

void warn_of_idle_rules(const Job& job, const Model& model, bool from_file) {
  warn_of_empty_environment(job, model, from_file);
  std::vector<bool> is_seen(static_cast<size_t>(model.labels.size()));
  for (const InitialMembrane& membrane : model.membranes) is_seen[static_cast<size_t>(membrane.label)] = true;
  for (const InitialMembrane& membrane : model.membranes) {
    if (membrane.environment != kNoLabel) is_seen[static_cast<size_t>(membrane.environment)] = true;
  }
  int64_t unknown = 0;
  for (RuleId id = 0; id < model.rules.size(); ++id) {
    const GeneralRule rule = model.rules[id];
    if ((rule.source.file >= 0) != from_file) continue;
    const auto check = [&](LabelId label) {
      if (is_seen[static_cast<size_t>(label)]) return;
      is_seen[static_cast<size_t>(label)] = true;
      if (++unknown > kLabelsNamed) return;
      job.warn(formatted("{}no membrane has the label {}, so its rules never apply", place_prefix(model, rule.source),
                         excerpt(model.labels[label])));
    };
    check(rule.left.label);
    if (rule.right) check(rule.right->label);
    if (rule.annotation.environment != kNoLabel) check(rule.annotation.environment);
    for (const RuleChild& child : rule.children) check(child.label);
  }
  warn_of_more_labels(job, "rules", unknown);
}

int64_t bytes_of_structure(const Model& model) {
  return model.objects.bytes() + model.labels.bytes() + std::ssize(model.membranes) * int64_t{sizeof(InitialMembrane)};
}

void RuleCollector::add(const WrittenRule& written, const Sources& sources, Offset at) {
  if (written.annotation.probability == 0) return;
  const std::vector<RuleChild> children = model_.kind == SystemKind::probabilistic
                                              ? children_of_move(written, model_.objects, sources, at)
                                              : children_of(written, sources, at);
  GeneralRule rule{.left_outside = written.left_outside,
                   .left = view_of(written.left),
                   .right_outside = written.right_outside,
                   .dissolves = written.dissolves,
                   .source = written.source,
                   .exchanges = written.exchanges,
                   .priority = written.priority,
                   .children = children,
                   .annotation = written.annotation};
  if (written.right) rule.right = view_of(*written.right);
  if (written.second) rule.second = view_of(*written.second);
  const KindTraits& kind = traits_of(model_.kind);
  if (const char* flaw = kind.find_flaw(rule)) sources.reject(at, "{}", flaw);
  add(kind.normal_form(rule));
  sources.require_within(GPUALGO_LIMIT_RULES, model_.rules.size(), at);
}

void RuleCollector::add(const GeneralRule& rule) {
  const uint32_t hash = hash_of(rule);
  if (ids_.find(hash, [&](RuleId id) { return repeats(model_.rules[id], rule); })) return;
  ids_.add(hash, model_.rules.size(), [&] { model_.rules.push_back(rule); });
}

}  // namespace gpualgo::ps
