// A row's gates in waves, on a GPU, where going gate by gate would wait for memory at each one.
//
// Mapping:   a thread for each gate of a wave. The threads fold their gates, and list those that stay open. The teams
//            then take the list's entries in turn.
// Invariant: as on the CPU, a tile that the row made is freed with the last use of any gate that refers to it.
// Cost:      one barrier for a wave that folds. Any other has two more, and a barrier and a trip to memory for each
//            round of the teams.
#pragma once

#include "ps/backends/tiles/row_block.cuh"

namespace gpualgo::ps {

// What a gate's result differs from, in the slots that hold members. The two lowest bits are its ValueSet, which say
// that it differs from false and from true. The next two say that it differs from `then` and from `otherwise`.
using DiffersFrom = uint32_t;
inline constexpr DiffersFrom kDiffersFromThen = 4;
inline constexpr DiffersFrom kDiffersFromOtherwise = 8;
inline constexpr DiffersFrom kNew = kSomeSet | kSomeClear | kDiffersFromThen | kDiffersFromOtherwise;

// The constant or operand that a gate turned out to equal, else kNoBit. A rule that few members apply leaves most of
// their tiles as they were, and so still shared.
__device__ constexpr Bit known_tile(const Gate& tiles, DiffersFrom differences) {
  if ((differences & kSomeSet) == 0) return kFalse;
  if ((differences & kSomeClear) == 0) return kTrue;
  if ((differences & kDiffersFromThen) == 0) return tiles.then;
  return (differences & kDiffersFromOtherwise) == 0 ? tiles.otherwise : kNoBit;
}

class WaveGates {
 public:
  __device__ explicit WaveGates(RowBlock& block)
      : block_(block),
        kernel_(block.kernel()),
        makers_(&block.value_of(kernel_.gate_count)),
        pending_(makers_ + kernel_.gate_count) {}

  __device__ bool run(int64_t row) { return run(row, 0, kernel_.gate_count); }

  // The gates in places [begin, end) of the schedule.
  __device__ bool run(int64_t row, int32_t begin, int32_t end) {
    for (int32_t first = begin; first < end; first += RowBlock::threads()) {
      if (!run_scheduled(first, min(first + RowBlock::threads(), end), row)) return false;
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
  __device__ bool run_scheduled(int32_t first, int32_t end, int64_t row) {
    const int thread = RowBlock::thread();
    const uint32_t first_wave = kernel_.schedule.order[first].wave;
    const uint32_t last_wave = kernel_.schedule.order[end - 1].wave;
    const ScheduledGate scheduled = first + thread < end ? kernel_.schedule.order[first + thread] : ScheduledGate{};
    const Gate operands = kernel_.gates[scheduled.gate];
    const uint32_t uses = kernel_.uses[scheduled.gate];
    for (uint32_t wave = first_wave; wave <= last_wave; ++wave) {
      bool is_open = scheduled.wave == wave;
      Gate tiles = operands;
      const auto pass_on = [&](Bit tile) {
        assign(scheduled.gate, operands, uses, tile, kernel_.maker_of(makers_, source_of(tile, tiles, operands)));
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
          assign(scheduled.gate, operands, uses, made, scheduled.gate);
        } else {
          block_.release(made);
          pass_on(known);
        }
      }
      __syncthreads();
    }
    return true;
  }

  // Adds the warp's DiffersFrom bits to the entry's outcome.
  __device__ Words compute(RowBlock::Entry& entry, int64_t row) const {
    const Gate tiles = entry.tiles;
    const Words& alive = block_.alive();
    Words result;
    DiffersFrom differences = kDiffersFromThen | kDiffersFromOtherwise;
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
      differences = (result.differs(then, alive) ? kDiffersFromThen : 0) |
                    (result.differs(otherwise, alive) ? kDiffersFromOtherwise : 0);
    }
    differences = BlockLanes::warp_or(differences | result.value_set(alive));
    if (RowBlock::thread() % kWarpLanes == 0) atomicOr(&entry.outcome, differences);
    return result;
  }

  RowBlock& block_;
  const RunKernel& kernel_;
  uint32_t* makers_;
  uint32_t* pending_;
};

}  // namespace gpualgo::ps
