// The arrays that dcba.hpp works on, in the memory of the host or of a GPU.
#pragma once

#include <cstddef>
#include <cstdint>

#include "ps/semantics/probabilistic/blocks.hpp"

namespace gpualgo::ps {

// Blocks as pointers and sizes.
struct BlockTables {
  const int32_t* first_block;
  const Block* blocks;
  const Need* needs;
  const ChargeTerm* more_charges;
  const BlockRule* rules;
  const Product* products;
  const Chance* chances;
  int32_t slot_count;
  int32_t block_count;
  int32_t contested_count;
  int32_t membrane_count;
  int32_t rounds;

  GPUALGO_HOST_DEVICE int32_t word_count() const { return (slot_count + 31) / 32; }
};

// `place` gives the address at which one of the vectors is to be read.
template <class Place>
BlockTables tables_of(const Blocks& all, int32_t rounds, const Place& place) {
  return {place(all.first_block),  place(all.blocks),   place(all.needs),
          place(all.more_charges), place(all.rules),    place(all.products),
          place(all.chances),      all.slots.size(),    all.size(),
          all.contested,           all.slots.outside(), rounds};
}

// The lengths of the lists that are being filled.
struct ListLengths {
  int32_t filled;
  int32_t active;
  int32_t candidates;
  int32_t unused;
};

// What one run needs besides its counts and charges. The memory starts as zeros, and each step leaves `weights`,
// `requests` and `lengths` as zeros again.
struct Workspace {
  GPUALGO_HOST_DEVICE Workspace(const BlockTables& tables, std::byte* memory) {
    const auto next = [&]<class T>(T*& array, int64_t count) {
      array = memory != nullptr ? reinterpret_cast<T*>(memory + bytes) : nullptr;
      bytes += round_up(count * static_cast<int64_t>(sizeof(T)), 16);
    };
    next(lengths, 1);
    next(weights, tables.contested_count > 0 ? tables.slot_count : 0);
    next(requests, tables.membrane_count);
    next(marks, tables.word_count());
    zeroed_bytes = bytes;
    next(filled, tables.slot_count);
    next(active, tables.block_count);
    next(times, tables.block_count);
    next(candidates, tables.contested_count);
    next(next_candidates, tables.contested_count);
    next(shares, tables.contested_count);
  }

  int64_t bytes = 0;
  int64_t zeroed_bytes = 0;  // Only the first arrays need to start as zeros.

  ListLengths* lengths = nullptr;
  uint64_t* weights = nullptr;   // By slot: the sum of the weights on it, or the highest rank that claims it.
  uint32_t* requests = nullptr;  // By membrane: a bit for each charge that active blocks leave, and kChargeIsSet.
  uint32_t* marks = nullptr;     // A bit for each slot, which is set at least for the triggers that are not empty.
  int32_t* filled = nullptr;     // The marked slots.
  int32_t* active = nullptr;     // The active blocks.
  int64_t* times = nullptr;      // The applications of each active block.
  // The positions in `active` of the blocks that compete with others, and can still be paid for.
  int32_t* candidates = nullptr;
  int32_t* next_candidates = nullptr;
  int64_t* shares = nullptr;  // By candidate.
};

}  // namespace gpualgo::ps
