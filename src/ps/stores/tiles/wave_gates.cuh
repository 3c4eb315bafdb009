// A row's gates in waves, on a GPU, where going gate by gate would wait for memory at each one.
//
// Mapping:   a thread for each gate of a wave. The threads fold their gates, and list those that stay open. The teams
//            then take the list's entries in turn.
// Invariant: as on the CPU, a tile that the row made is freed with the last use of any gate that refers to it.
// Cost:      one barrier for a wave that folds. Any other has two more, and a barrier and a trip to memory for each
//            round of the teams.
#pragma once

#include "ps/stores/tiles/row_block.cuh"

namespace gpualgo::ps {

// What a gate's bits are unlike, among the living members: each constant, which is their Spread, and two operands.
using Novelty = uint32_t;
inline constexpr Novelty kUnlikeThen = 4;
inline constexpr Novelty kUnlikeOtherwise = 8;
inline constexpr Novelty kNew = kSomeSet | kSomeClear | kUnlikeThen | kUnlikeOtherwise;

// The constant or operand that a gate turned out to equal, else kNoBit. A rule that few members apply leaves most of
// their tiles as they were, and so still shared.
__device__ constexpr Bit known_tile(const Gate& tiles, Novelty novelty) {
  if ((novelty & kSomeSet) == 0) return kFalse;
  if ((novelty & kSomeClear) == 0) return kTrue;
  if ((novelty & kUnlikeThen) == 0) return tiles.then;
  return (novelty & kUnlikeOtherwise) == 0 ? tiles.otherwise : kNoBit;
}

class WaveGates {
 public:
  __device__ explicit WaveGates(RowBlock& block)
      : block_(block),
        kernel_(block.kernel()),
        makers_(&block.value_of(kernel_.gate_count)),
        pending_(makers_ + kernel_.gate_count) {}

  __device__ bool run(int64_t row) {
    for (int32_t first = 0; first < kernel_.gate_count; first += RowBlock::threads()) {
      if (!run_turns(first, min(first + RowBlock::threads(), kernel_.gate_count), row)) return false;
    }
    return true;
  }

 private:
  // The gate's own uses are added before those of its operands end, so no count passes through zero.
  __device__ void assign(uint32_t gate, const Gate& operands, uint32_t uses, Bit tile, uint32_t maker) {
    block_.value_of(gate) = tile;
    makers_[gate] = maker;
    if (maker == gate) {
      pending_[gate] = uses;
    } else if (maker != kNoMaker) {
      atomicAdd(&pending_[maker], uses);
    }
    if (is_random(operands)) return;
    for (const Bit operand : {operands.condition, operands.then, operands.otherwise}) {
      const uint32_t used = kernel_.maker_of(makers_, operand);
      if (used != kNoMaker && atomicSub(&pending_[used], 1U) == 1) block_.release(block_.values()[index_of(operand)]);
    }
  }

  // The turns in [first, end), which are at most one for each thread.
  __device__ bool run_turns(int32_t first, int32_t end, int64_t row) {
    const int thread = RowBlock::thread();
    const uint32_t first_wave = kernel_.schedule.turns[first].wave;
    const uint32_t last_wave = kernel_.schedule.turns[end - 1].wave;
    const Turn turn = first + thread < end ? kernel_.schedule.turns[first + thread] : Turn{};
    const Gate operands = kernel_.gates[turn.gate];
    const uint32_t uses = kernel_.uses[turn.gate];
    for (uint32_t wave = first_wave; wave <= last_wave; ++wave) {
      bool is_open = turn.wave == wave;
      Gate tiles = operands;
      const auto pass_on = [&](Bit tile) {
        assign(turn.gate, operands, uses, tile, kernel_.maker_of(makers_, source_of(tile, tiles, operands)));
      };
      if (is_open && !is_random(operands)) {
        tiles = look_up(block_.values(), operands);
        const Bit tile = fold(tiles);
        is_open = tile == kNoBit;
        if (!is_open) pass_on(tile);
      }
      int place = 0;
      const int open = block_.list(is_open, tiles, place);
      if (open == 0) continue;
      const uint32_t* const targets = block_.take(open);
      if (targets == nullptr) return false;

      const Bit made = bit_at(targets[place]);
      for (int round = 0; round < open; round += RowBlock::threads() / kTeamLanes) {
        const int i = round + thread / kTeamLanes;
        const Words result = i < open ? compute(block_.entry(i), row) : Words{};
        // A team agrees that its result is new before it stores any of it: most of a wide wave's time is traffic.
        __syncthreads();
        if (i < open && block_.entry(i).outcome == kNew) result.store(block_.words_of(bit_at(targets[i])));
      }
      __syncthreads();
      if (is_open) {
        const Bit known = known_tile(tiles, block_.entry(place).outcome);
        if (known == kNoBit) {
          assign(turn.gate, operands, uses, made, turn.gate);
        } else {
          block_.release(made);
          pass_on(known);
        }
      }
      __syncthreads();
    }
    return true;
  }

  // Adds the warp's novelty to the entry's outcome.
  __device__ Words compute(RowBlock::Entry& entry, int64_t row) const {
    const Gate tiles = entry.tiles;
    const Words& alive = block_.alive();
    Words result;
    Novelty novelty = kUnlikeThen | kUnlikeOtherwise;
    if (is_random(tiles)) {
#pragma unroll
      for (int i = 0; i < Words::kCount; ++i) {
        result.at[i] = random_word(key_of(tiles), row * kTileWords + Words::place(i));
      }
    } else {
      const Words condition = block_.load(tiles.condition);
      const Words then = block_.load(tiles.then);
      const Words otherwise = block_.load(tiles.otherwise);
      result = condition.select(then, otherwise);
      novelty =
          (result.differs(then, alive) ? kUnlikeThen : 0) | (result.differs(otherwise, alive) ? kUnlikeOtherwise : 0);
    }
    novelty = BlockLanes::warp_or(novelty | result.spread(alive));
    if (RowBlock::thread() % kWarpLanes == 0) atomicOr(&entry.outcome, novelty);
    return result;
  }

  RowBlock& block_;
  const RunKernel& kernel_;
  uint32_t* makers_;
  uint32_t* pending_;
};

}  // namespace gpualgo::ps
