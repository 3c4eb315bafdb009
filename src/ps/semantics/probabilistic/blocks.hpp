// The rules of a probabilistic system, copied for each membrane and grouped into blocks. A block's rules consume the
// same objects, and their probabilities sum to 1.
//
// `[x --> y]'1 :: 0.8; [x --> #]'1 :: 0.2` is one block in each environment. It has one need, the slot of x, and two
// rules. The first rule has the chance 0.8 and one product; the last rule takes the applications that are left.
#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "ps/semantics/fixed/slots.hpp"
#include "ps/semantics/probabilistic/binomial.hpp"

namespace gpualgo::ps {

struct Need {
  int64_t copies;
  // The block's claim on the slot: about 1 / copies, on a scale that makes it whole for all blocks of the slot.
  uint64_t weight;
  int32_t slot;
};

struct Product {
  int64_t copies;
  int32_t slot;
  bool is_trigger;  // Whether some block is listed under the slot.
};

struct ChargeTerm {
  int32_t membrane;
  Charge needs;
  Charge becomes;

  auto operator<=>(const ChargeTerm&) const = default;
};

// A list of a block, or of a rule, ends where that of the next one begins. So both arrays end with an extra entry.
struct Block {
  ChargeTerm charge;
  int32_t first_need;
  int32_t first_rule;
  int32_t first_more_charge;  // A block whose rules are of several membranes has further terms.
  bool is_alone;              // Whether no other block needs any of its slots.
};

inline constexpr int32_t kNoMembrane = -1;

struct BlockRule {
  int32_t chance;  // In `chances`: this rule's share of what the block's earlier rules leave.
  int32_t first_product;
  int32_t charged_membrane;  // The membrane whose charge the rule changes, or kNoMembrane.
  RuleId source;
};

// Each block is listed under one of its slots, its trigger, so that a step looks only at the blocks of filled slots.
struct Blocks {
  Slots slots;
  std::vector<int32_t> first_block;  // By slot, and then the end.
  std::vector<Block> blocks;
  std::vector<Need> needs;
  std::vector<ChargeTerm> more_charges;
  std::vector<BlockRule> rules;
  std::vector<Product> products;
  std::vector<Chance> chances;
  int32_t contested = 0;  // The number of blocks that are not alone.

  int32_t size() const { return static_cast<int32_t>(blocks.size()) - 1; }
};

// Fails with GPUALGO_BAD_INPUT, and the rules' lines, if some rules form no block.
Blocks compile_blocks(const Job& job, const Model& model, std::span<const FixedMembrane> membranes,
                      const Membranes& initial);

// Blocks take what is left in falling order of this number, which differs for any two blocks.
GPUALGO_HOST_DEVICE constexpr uint64_t rank_of_block(uint64_t step_key, int32_t block) {
  return random_word(random_word(step_key, 0), static_cast<uint64_t>(block));
}
// The stream of a rule's binomial draw.
GPUALGO_HOST_DEVICE constexpr uint64_t key_of_rule(uint64_t step_key, int32_t rule) {
  return random_word(random_word(step_key, 1), static_cast<uint64_t>(rule));
}

}  // namespace gpualgo::ps
