// What the readers share: checking rules and multisets, and putting them into a model.
#pragma once

#include <cstdint>
#include <functional>
#include <map>
#include <optional>
#include <vector>

#include "ps/formats/sources.hpp"
#include "ps/model/model.hpp"

namespace gpualgo::ps {

// As normalize(), with the place in the message.
void normalize_at(Multiset& terms, const Names& objects, const Sources& sources, Offset at);

// The objects that a file gives the membranes of one label, and the place where it first gives some.
struct GivenObjects {
  Offset at;
  Multiset terms;
};

// Adds each list of terms to every membrane with its label, and warns of those that no membrane takes. `label_of`
// gives a membrane's number in `labels`. Each term placed counts as a loop round.
void add_by_label(Model& model, std::map<LabelId, GivenObjects> given, const Names& labels,
                  const std::function<LabelId(size_t membrane)>& label_of, const Sources& sources, Offset at);

// Warns of rules that can never apply, such as those for a label that no membrane has. It looks at the rules read from
// a file if `from_file`, else at those added by calls.
void warn_of_idle_rules(const Job& job, const Model& model, bool from_file);

// The memory that a term takes while its list is being read, since lists grow by doubling.
inline constexpr int64_t kBytesPerTerm = 2 * sizeof(Term);

// The memory of a model's names and membranes, without their objects.
int64_t bytes_of_structure(const Model& model);

// A membrane of a rule that is being read, which owns its objects.
struct WrittenMembrane {
  Charge charge = Charge::neutral;
  LabelId label = kNoLabel;
  Multiset objects;
};

// A GeneralRule that is being read, and owns its objects.
struct WrittenRule {
  Multiset left_outside;
  WrittenMembrane left;
  Multiset right_outside;
  std::optional<WrittenMembrane> right;
  std::optional<WrittenMembrane> second;
  bool dissolves = false;
  SourceLine source;
  bool exchanges = false;
  int32_t priority = kNoPriority;
  std::vector<WrittenMembrane> left_children;
  std::vector<WrittenMembrane> right_children;
  RuleAnnotation annotation;
};

// Appends rules to a model, leaving out exact repeats and rules with the probability 0.
class RuleCollector {
 public:
  explicit RuleCollector(Model& model) : model_(model) {}

  // Rejects a rule that the model's kind does not allow, and names the place `at`.
  void add(const WrittenRule& written, const Sources& sources, Offset at);
  // For a rule that is valid and in normal form.
  void add(const GeneralRule& rule);

  int64_t bytes() const { return ids_.bytes() + model_.rules.bytes(); }

 private:
  Model& model_;
  IdTable ids_;
};

}  // namespace gpualgo::ps
