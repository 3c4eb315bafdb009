// From rules and multisets as files write them to those of a model.
#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <vector>

#include "ps/formats/sources.hpp"
#include "ps/model.hpp"

namespace gpualgo::ps {

// As normalize(), with the place in the message.
void normalize_at(Multiset& terms, const Names& objects, const Sources& sources, Offset at);

// Adds each list of terms to every membrane with its label. Each term placed counts as a loop round.
void add_by_label(Model& model, std::map<LabelId, Multiset> terms, const Sources& sources, Offset at);

struct WrittenMembrane {
  Charge charge = Charge::neutral;
  std::optional<LabelId> label;
  Multiset objects;
};

// P-Lingua and XML give a rule no kind, only two sides.
struct WrittenRule {
  Multiset left_outside;
  WrittenMembrane left;
  Multiset right_outside;
  std::optional<WrittenMembrane> right;
  std::optional<WrittenMembrane> second;
  bool dissolves = false;
};

// Rejects a rule that is none of the five kinds.
Rule classify(WrittenRule written, const Sources& sources, Offset at);

// Appends to a list of rules, leaving out exact repeats.
class RuleList {
 public:
  explicit RuleList(std::vector<Rule>& rules) : rules_(rules) {}

  void add(Rule rule);

 private:
  uint32_t& slot_of(const Rule& rule);

  std::vector<Rule>& rules_;
  std::vector<uint32_t> slots_;  // Open addressing; a rule's position plus one, or 0.
};

}  // namespace gpualgo::ps
