// The first stage of compiling a probabilistic system: a copy of each rule for each membrane that it applies to.
#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "ps/semantics/probabilistic/blocks.hpp"

namespace gpualgo::ps {

struct SlotTerm {
  int32_t slot;
  int64_t copies;

  auto operator<=>(const SlotTerm&) const = default;
};

// A move counts as a rule of the environment that it takes from.
struct RuleCopy {
  RuleId rule;
  ChargeTerm charge;
  int32_t first_need;  // The needs, in rising order of slot, are followed by the products.
  int32_t first_product;
  int32_t end;
  bool names_environment;
  double probability;
};

struct RuleCopies {
  Slots slots;                   // For all that a rule needs or makes, and that the initial configuration holds.
  std::vector<RuleCopy> copies;  // In the order of their rules.
  std::vector<SlotTerm> terms;

  std::span<const SlotTerm> needs(const RuleCopy& copy) const {
    return {terms.data() + copy.first_need, terms.data() + copy.first_product};
  }
  std::span<const SlotTerm> products(const RuleCopy& copy) const {
    return {terms.data() + copy.first_product, terms.data() + copy.end};
  }
};

RuleCopies copy_rules(const Job& job, const Model& model, std::span<const FixedMembrane> membranes,
                      const Membranes& initial);

}  // namespace gpualgo::ps
