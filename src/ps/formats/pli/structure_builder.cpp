#include "ps/formats/pli/structure_builder.hpp"

#include <string>
#include <utility>

#include "ps/model/probabilistic_rule.hpp"

namespace gpualgo::ps::pli {

int64_t StructureBuilder::bytes() const {
  constexpr int64_t kBytesPerEntry = 96;
  return full_labels_.bytes() + (std::ssize(with_label_) + std::ssize(with_full_label_)) * kBytesPerEntry / 2 +
         (std::ssize(label_objects_) + std::ssize(full_label_objects_)) * kBytesPerEntry;
}

LabelId StructureBuilder::full_label(const Label& syntax) {
  std::string text(terms_.evaluator().text_of(syntax.name));
  text.append(",").append(terms_.evaluator().text_of(terms_.second_part(syntax)));
  return terms_.intern(full_labels_, text, syntax.name.at);
}

LabelId StructureBuilder::full_label(LabelId label, LabelId environment, Offset at) {
  const std::string text = ps::full_label(model_, label, environment);
  terms_.evaluator().spend(Evaluator::kOperationsPerRound + std::ssize(text), at);
  return terms_.intern(full_labels_, text, at);
}

// A probabilistic system adds a child in every environment, and any other only to the first membrane.
std::vector<int32_t> StructureBuilder::parents_named(const Label& wanted) {
  const bool is_full = wanted.second_part >= 0;
  const LabelId id = is_full ? full_label(wanted) : terms_.label(wanted.name);
  const auto& index = is_full ? with_full_label_ : with_label_;
  std::vector<int32_t> parents;
  for (auto entry = index.lower_bound(id); entry != index.end() && entry->first == id; ++entry) {
    parents.push_back(entry->second);
    if (model_.kind != SystemKind::probabilistic) break;
  }
  if (parents.empty()) {
    sources_.reject(wanted.name.at, "no membrane has the label {}",
                    excerpt((is_full ? full_labels_ : model_.labels)[id]));
  }
  return parents;
}

void StructureBuilder::add(const Tree& tree, Offset at) {
  if (!tree.parent.name.absent()) {
    for (const int32_t parent : parents_named(tree.parent)) add_below(parent, tree.membranes, at);
    return;
  }
  model_.membranes.clear();
  with_label_.clear();
  with_full_label_.clear();
  environments_.clear();
  add_below(-1, tree.membranes, at);
}

void StructureBuilder::add_below(int32_t parent, PoolSpan<MembraneSyntax> membranes, Offset at) {
  sources_.require_within(GPUALGO_LIMIT_RULES, std::ssize(model_.membranes) + membranes.size(), at);
  const bool is_probabilistic = model_.kind == SystemKind::probabilistic;
  const auto root = static_cast<int32_t>(model_.membranes.size());
  for (uint32_t i = membranes.begin; i < membranes.end; ++i) {
    const MembraneSyntax& syntax = terms_.program().membranes[i];
    const auto number = static_cast<int32_t>(model_.membranes.size());
    InitialMembrane membrane{syntax.parent < 0 ? parent : root + syntax.parent, terms_.label(syntax.label.name),
                             syntax.charge};
    if (is_probabilistic || !with_label_.contains(membrane.label)) with_label_.emplace(membrane.label, number);
    if (is_probabilistic && number > 0) {
      membrane.environment = terms_.environment(syntax.label);
      environments_.resize(number, kNoLabel);
      environments_.push_back(environment_within(membrane, environments_[membrane.parent]));
      with_full_label_.emplace(full_label(membrane.label, environments_.back(), at), number);
    } else if (syntax.label.second_part >= 0) {
      with_full_label_.emplace(full_label(syntax.label), number);
    }
    membrane.objects = terms_.multiset(syntax.objects, model_.objects, at);
    model_.membranes.push_back(std::move(membrane));
  }
}

void StructureBuilder::add(const LabelObjects& given, Offset at) {
  const bool is_full = given.label.second_part >= 0;
  const LabelId id = is_full ? full_label(given.label) : terms_.label(given.label.name);
  Multiset& terms =
      (is_full ? full_label_objects_ : label_objects_).try_emplace(id, GivenObjects{at}).first->second.terms;
  if (given.replaces) terms_.clear(terms);
  if (given.replaces && is_full) empty_membranes(id, at);
  terms_.append(terms, given.objects, model_.objects);
}

// As in pLinguaCore, `@ms(2,1) =` also replaces the objects that `@mu` gave, which `@ms(2) =` keeps.
void StructureBuilder::empty_membranes(LabelId full_label, Offset at) {
  for (auto [entry, end] = with_full_label_.equal_range(full_label); entry != end; ++entry) {
    terms_.evaluator().spend(Evaluator::kOperationsPerRound, at);
    model_.membranes[static_cast<size_t>(entry->second)].objects.clear();
  }
}

std::optional<Offset> StructureBuilder::drop_objects_of(LabelId label) {
  const auto dropped = label_objects_.extract(label);
  return dropped ? std::optional(dropped.mapped().at) : std::nullopt;
}

void StructureBuilder::place_objects(Offset at) {
  const auto label_of = [&](size_t membrane) { return model_.membranes[membrane].label; };
  add_by_label(model_, std::move(label_objects_), model_.labels, label_of, sources_, at);
  if (full_label_objects_.empty()) return;
  std::vector<LabelId> full_labels(model_.membranes.size(), -1);
  for (const auto& [id, membrane] : with_full_label_) full_labels[static_cast<size_t>(membrane)] = id;
  const auto full_label_of = [&](size_t membrane) { return full_labels[membrane]; };
  add_by_label(model_, std::move(full_label_objects_), full_labels_, full_label_of, sources_, at);
}

}  // namespace gpualgo::ps::pli
