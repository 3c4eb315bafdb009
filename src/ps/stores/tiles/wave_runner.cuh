// RunKernel's work on a GPU, where going gate by gate would wait for memory at each one.
//
// Mapping:   a block for each row, and a thread for each gate of a wave. The threads fold their gates, and list those
//            that stay open. Teams of 128 threads then take the list's entries in turn, with four words to a thread.
// Invariant: as on the CPU, a tile that the row made is freed with the last use of any gate that refers to it.
// Cost:      one barrier for a wave that folds, and three and a trip to memory for any other.
#pragma once

#include "ps/stores/tiles/block_lanes.cuh"

namespace gpualgo::ps {

class WaveRunner {
 public:
  static constexpr int kTeamLanes = BlockLanes::kCount;
  static constexpr int kMostTeams = 8;

  // An open gate or census. Its outcome is the Spread of the gate's tile, or the count.
  struct Entry {
    Gate tiles;
    uint32_t outcome;
  };
  // These only grow, so that no thread waits for one to be reset.
  struct Totals {
    uint32_t listed;
    uint32_t released;
    int64_t first_taken;
  };

  // `list` has an entry for each thread, and `scratch` is as long as the kernel asks.
  __device__ WaveRunner(const RunKernel& kernel, const PoolView& pool, Totals& totals, Entry* list, uint32_t* scratch)
      : kernel_(kernel),
        pool_(pool),
        totals_(totals),
        list_(list),
        spare_(scratch),
        values_(scratch + kernel.stack_words()),
        makers_(values_ + 1 + kernel.in.planes + kernel.gate_count),
        pending_(makers_ + kernel.gate_count) {
    if (thread() == 0) totals = {};
  }

  // False if the pool ran out of tiles.
  __device__ bool run(int64_t row) {
    const Bit* const cells = kernel_.in.row(row);
    const Bit alive = cells[0];
    if (alive == kFalse) return true;
    for (int i = thread(); i <= kernel_.in.planes; i += threads()) values_[i] = i == 0 ? kFalse : cells[i];
    alive_ = load(alive);
    __syncthreads();
    for (int32_t first = 0; first < kernel_.gate_count; first += threads()) {
      if (!run_gates(first, min(first + threads(), kernel_.gate_count), row)) return false;
    }
    keep(row, alive);
    for (int32_t first = 0; first < kernel_.census_count; first += threads()) count(first + thread(), alive);
    return true;
  }

 private:
  // A thread's share of a tile, in two loads that are each contiguous across its team.
  struct Words {
    static constexpr int kCount = 4;
    alignas(16) uint64_t at[kCount];

    __device__ static int place(int index) {
      return index / 2 * 2 * kTeamLanes + thread() % kTeamLanes * 2 + index % 2;
    }
  };

  __device__ static int thread() { return static_cast<int>(threadIdx.x); }
  __device__ static int threads() { return static_cast<int>(blockDim.x); }

  __device__ Words load(Bit tile) const {
    ulonglong2 low{};
    ulonglong2 high{};
    if (!is_constant(tile)) {
      const uint64_t* const words = pool_.words(index_of(tile));
      low = *reinterpret_cast<const ulonglong2*>(words + Words::place(0));
      high = *reinterpret_cast<const ulonglong2*>(words + Words::place(2));
    }
    const uint64_t flip = 0 - uint64_t{sign_of(tile)};
    return {{low.x ^ flip, low.y ^ flip, high.x ^ flip, high.y ^ flip}};
  }

  // Lists the tiles of each thread for which they are open, and returns how many did so.
  __device__ int list(bool is_open, const Gate& tiles, int& place) {
    if (is_open) {
      place = static_cast<int>(atomicAdd(&totals_.listed, 1U) - listed_before_);
      list_[place] = {tiles, 0};
    }
    const int count = __syncthreads_count(is_open ? 1 : 0);
    listed_before_ += count;
    return count;
  }

  __device__ void release(Bit tile) { spare_[atomicAdd(&totals_.released, 1U) - used_] = index_of(tile); }
  __device__ int spare_count() const { return static_cast<int>(totals_.released - used_); }

  __device__ bool supply(int wanted) {
    const int held = spare_count();
    if (held >= wanted) return true;
    const int asked = max(wanted - held, kSpareTiles);
    if (thread() == 0) totals_.first_taken = BlockLanes::atomic_add(pool_.taken, asked);
    __syncthreads();
    const int64_t left = pool_.free_count - totals_.first_taken;
    const int given = left <= 0 ? 0 : static_cast<int>(left < asked ? left : asked);
    if (thread() < given) spare_[held + thread()] = pool_.free_tiles[totals_.first_taken + thread()];
    used_ -= given;
    __syncthreads();
    return held + given >= wanted;
  }

  __device__ uint32_t maker_of(Bit operand) const { return kernel_.maker_of(makers_, operand); }

  // The gate's own uses are added before those of its operands end, so no count passes through zero.
  __device__ void assign(uint32_t gate, const Gate& operands, uint32_t uses, Bit tile, uint32_t maker) {
    values_[1 + kernel_.in.planes + gate] = tile;
    makers_[gate] = maker;
    if (maker == gate) {
      pending_[gate] = uses;
    } else if (maker != kNoMaker) {
      atomicAdd(&pending_[maker], uses);
    }
    if (is_random(operands)) return;
    for (const Bit operand : {operands.condition, operands.then, operands.otherwise}) {
      const uint32_t used = maker_of(operand);
      if (used != kNoMaker && atomicSub(&pending_[used], 1U) == 1) release(values_[index_of(operand)]);
    }
  }

  // The turns in [first, end), which are at most one for each thread.
  __device__ bool run_gates(int32_t first, int32_t end, int64_t row) {
    const uint32_t first_wave = kernel_.turns[first].wave;
    const uint32_t last_wave = kernel_.turns[end - 1].wave;
    const Turn turn = first + thread() < end ? kernel_.turns[first + thread()] : Turn{};
    const Gate operands = kernel_.gates[turn.gate];
    const uint32_t uses = kernel_.uses[turn.gate];
    for (uint32_t wave = first_wave; wave <= last_wave; ++wave) {
      bool is_open = turn.wave == wave;
      Gate tiles = operands;
      Bit sign = 0;
      if (is_open && !is_random(operands)) {
        tiles = look_up(values_, operands);
        const Bit tile = fold(tiles);
        is_open = tile == kNoBit;
        if (is_open) {
          sign = normalize(tiles);
        } else {
          assign(turn.gate, operands, uses, tile, maker_of(source_of(tile, tiles, operands)));
        }
      }
      int place = 0;
      const int open = list(is_open, tiles, place);
      if (open == 0) continue;
      if (!supply(open)) return false;

      const uint32_t* const targets = spare_ + spare_count() - open;
      const Bit made = bit_at(targets[place]);
      for (int i = thread() / kTeamLanes; i < open; i += threads() / kTeamLanes) compute(list_[i], targets[i], row);
      used_ += open;
      __syncthreads();
      if (is_open) {
        const Spread spread = list_[place].outcome;
        const bool is_mixed = spread == (kSomeSet | kSomeClear);
        if (!is_mixed) release(made);
        const Bit tile = is_mixed ? made : (spread == kSomeSet ? kTrue : kFalse);
        assign(turn.gate, operands, uses, tile ^ sign, is_mixed ? turn.gate : kNoMaker);
      }
      __syncthreads();
    }
    return true;
  }

  __device__ void compute(Entry& entry, uint32_t target, int64_t row) const {
    const Gate tiles = entry.tiles;
    Words result;
    if (is_random(tiles)) {
#pragma unroll
      for (int i = 0; i < Words::kCount; ++i) {
        result.at[i] = random_word(key_of(tiles), row * kTileWords + Words::place(i));
      }
    } else {
      const Words condition = load(tiles.condition);
      const Words then = load(tiles.then);
      const Words otherwise = load(tiles.otherwise);
#pragma unroll
      for (int i = 0; i < Words::kCount; ++i) {
        result.at[i] = (condition.at[i] & then.at[i]) | (~condition.at[i] & otherwise.at[i]);
      }
    }
    uint64_t* const out = pool_.words(target);
    uint64_t set = 0;
    uint64_t clear = 0;
#pragma unroll
    for (int i = 0; i < Words::kCount; ++i) {
      if (i % 2 == 0) *reinterpret_cast<ulonglong2*>(out + Words::place(i)) = {result.at[i], result.at[i + 1]};
      set |= result.at[i] & alive_.at[i];
      clear |= ~result.at[i] & alive_.at[i];
    }
    const Spread spread = (__any_sync(kWholeWarp, set != 0 ? 1 : 0) != 0 ? kSomeSet : 0) |
                          (__any_sync(kWholeWarp, clear != 0 ? 1 : 0) != 0 ? kSomeClear : 0);
    if (thread() % kWarpLanes == 0) atomicOr(&entry.outcome, spread);
  }

  __device__ void keep(int64_t row, Bit alive) const {
    if (kernel_.out.planes > 0 && thread() == 0) kernel_.out.row(row)[0] = alive;
    for (int i = thread(); i < kernel_.out.planes; i += threads()) kernel_.keep_plane<BlockLanes>(values_, row, i);
  }

  // Each thread brings one census, or a number past the last.
  __device__ void count(int32_t census, Bit alive) {
    Gate tiles{kFalse, kFalse, kFalse};
    if (census < kernel_.census_count) {
      tiles = {look_up(values_, kernel_.counted[census].bit), look_up(values_, kernel_.counted[census].within), kFalse};
    }
    const Bit both = fold(tiles);
    const bool is_whole = both == kTrue && alive == kTrue;
    const bool is_open = both != kFalse && !is_whole;
    int place = 0;
    const int open = list(is_open, tiles, place);
    for (int i = thread() / kTeamLanes; i < open; i += threads() / kTeamLanes) {
      const Words first = load(list_[i].tiles.condition);
      const Words second = load(list_[i].tiles.then);
      int members = 0;
#pragma unroll
      for (int word = 0; word < Words::kCount; ++word) {
        members += __popcll(first.at[word] & second.at[word] & alive_.at[word]);
      }
      members = BlockLanes::warp_sum(members);
      if (thread() % kWarpLanes == 0) atomicAdd(&list_[i].outcome, static_cast<uint32_t>(members));
    }
    __syncthreads();
    const int64_t members = is_open ? list_[place].outcome : (is_whole ? kTileSlots : 0);
    if (members > 0) BlockLanes::atomic_add(&kernel_.counts[census], members);
    __syncthreads();
  }

  const RunKernel& kernel_;
  const PoolView& pool_;
  Totals& totals_;
  Entry* list_;
  uint32_t* spare_;  // A stack, of as many tiles as have been released and not used.
  Bit* values_;
  uint32_t* makers_;
  uint32_t* pending_;
  Words alive_{};
  // The same in every thread.
  uint32_t listed_before_ = 0;
  uint32_t used_ = 0;
};

}  // namespace gpualgo::ps
