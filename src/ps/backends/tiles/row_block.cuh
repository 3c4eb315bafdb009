// What a block of a GPU does for a row of RunKernel, whichever way it computes the gates: it holds the row's values and
// some spare tiles, and keeps and counts the results. Teams of 128 threads take a tile each, four words to a thread.
#pragma once

#include "ps/backends/tiles/block_lanes.cuh"

namespace gpualgo::ps {

inline constexpr int kTeamLanes = BlockLanes::kCount;
inline constexpr int kMostTeams = 8;

// A thread's share of a tile, in two accesses that are each contiguous across its team.
struct Words {
  static constexpr int kCount = kTileWords / kTeamLanes;
  uint64_t at[kCount];

  __device__ static int place(int index) {
    return index / 2 * 2 * kTeamLanes + static_cast<int>(threadIdx.x) % kTeamLanes * 2 + index % 2;
  }

  // A null tile is all zeros.
  __device__ static Words load(const uint64_t* tile, Bit sign = 0) {
    ulonglong2 low{};
    ulonglong2 high{};
    if (tile != nullptr) {
      low = *reinterpret_cast<const ulonglong2*>(tile + place(0));
      high = *reinterpret_cast<const ulonglong2*>(tile + place(2));
    }
    const uint64_t flip = 0 - uint64_t{sign};
    return {{low.x ^ flip, low.y ^ flip, high.x ^ flip, high.y ^ flip}};
  }

  __device__ void store(uint64_t* tile) const {
    *reinterpret_cast<ulonglong2*>(tile + place(0)) = {at[0], at[1]};
    *reinterpret_cast<ulonglong2*>(tile + place(2)) = {at[2], at[3]};
  }

  __device__ Words select(const Words& then, const Words& otherwise) const {
    Words result;
#pragma unroll
    for (int i = 0; i < kCount; ++i) result.at[i] = select_bits(at[i], then.at[i], otherwise.at[i]);
    return result;
  }

  __device__ bool differs(const Words& other, const Words& care) const {
    uint64_t bits = 0;
#pragma unroll
    for (int i = 0; i < kCount; ++i) bits |= (at[i] ^ other.at[i]) & care.at[i];
    return bits != 0;
  }

  __device__ ValueSet value_set(const Words& care) const {
    return (differs(load(nullptr, kFalse), care) ? kSomeSet : 0) |
           (differs(load(nullptr, kTrue), care) ? kSomeClear : 0);
  }
};

class RowBlock {
 public:
  // A gate or query that did not fold (an open one), and its outcome.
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
  __device__ RowBlock(const RunKernel& kernel, const PoolView& pool, Totals& totals, Entry* list, uint32_t* scratch)
      : kernel_(kernel), pool_(pool), totals_(totals), list_(list), spare_(scratch) {
    if (thread() == 0) totals = {};
  }

  // Both return false if the pool ran out of tiles. gates.run() gives each kept or counted gate its value.
  template <class Gates>
  __device__ bool run(int64_t row, Gates& gates) {
    const Bit alive = begin(row);
    if (alive == kFalse) return true;
    if (!gates.run(row)) return false;
    keep(row, alive);
    count(alive);
    return true;
  }

  // The stages of run(). The first returns the tile of the slots that hold members; if that is kFalse, the row is done.
  __device__ Bit begin(int64_t row) {
    const Bit* const cells = kernel_.in.row(row);
    const Bit alive = cells[0];
    if (alive == kFalse) return alive;
    for (int i = thread(); i <= kernel_.in.planes; i += threads()) values()[i] = i == 0 ? kFalse : cells[i];
    alive_ = load(alive);
    __syncthreads();
    return alive;
  }
  __device__ void keep(int64_t row, Bit alive) const {
    if (kernel_.out.planes > 0 && thread() == 0) kernel_.out.row(row)[0] = alive;
    for (int i = thread(); i < kernel_.out.planes; i += threads()) kernel_.keep_plane<BlockLanes>(values(), row, i);
  }
  __device__ void count(Bit alive) {
    for (int32_t first = 0; first < kernel_.query_count; first += threads()) count(first + thread(), alive);
  }

  __device__ static int thread() { return static_cast<int>(threadIdx.x); }
  __device__ static int threads() { return static_cast<int>(blockDim.x); }

  __device__ const RunKernel& kernel() const { return kernel_; }
  __device__ const Words& alive() const { return alive_; }
  // By index of the program.
  __device__ Bit* values() const { return spare_ + kernel_.stack_words(); }
  __device__ Bit& value_of(uint32_t gate) const { return values()[1 + kernel_.in.planes + gate]; }

  __device__ uint64_t* words_of(Bit tile) const { return is_constant(tile) ? nullptr : pool_.words(index_of(tile)); }
  __device__ Words load(Bit tile) const { return Words::load(words_of(tile), sign_of(tile)); }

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
  __device__ Entry& entry(int place) const { return list_[place]; }

  // For all threads together: that many tiles, or null. Read them before a barrier, and release any only after it.
  __device__ const uint32_t* take(int wanted) {
    if (!supply(wanted)) return nullptr;
    used_ += wanted;
    return spare_ + spare_count();
  }
  __device__ void release(Bit tile) { spare_[atomicAdd(&totals_.released, 1U) - used_] = index_of(tile); }

 private:
  __device__ int spare_count() const { return static_cast<int>(totals_.released - used_); }

  __device__ bool supply(int wanted) {
    const int held = spare_count();
    if (held >= wanted) return true;
    const int asked = kernel_.schedule.is_chain() ? wanted - held : max(wanted - held, kSpareTiles);
    if (thread() == 0) totals_.first_taken = BlockLanes::atomic_add(pool_.taken, asked);
    __syncthreads();
    const int64_t left = pool_.free_count - totals_.first_taken;
    const int given = left <= 0 ? 0 : static_cast<int>(left < asked ? left : asked);
    if (thread() < given) spare_[held + thread()] = pool_.free_tiles[totals_.first_taken + thread()];
    used_ -= given;
    __syncthreads();
    return held + given >= wanted;
  }

  // For a warp. Counting would otherwise wait for each tile in turn.
  __device__ void prefetch(Bit tile) const {
    if (is_constant(tile)) return;
    const uint64_t* const line = words_of(tile) + thread() % kWarpLanes * (kTileWords / kWarpLanes);
    asm volatile("prefetch.global.L1 [%0];" ::"l"(__cvta_generic_to_global(line)));
  }

  // Each thread brings the number of one query, or a number past the last.
  __device__ void count(int32_t query, Bit alive) {
    Gate tiles{kFalse, kFalse, kFalse};
    if (query < kernel_.query_count) {
      const CountQuery asked = kernel_.counted[query];
      tiles = {look_up(values(), asked.bit), look_up(values(), asked.within), kFalse};
    }
    const Bit both = fold(tiles);
    const bool is_whole = both == kTrue && alive == kTrue;
    const bool is_open = both != kFalse && !is_whole;
    int place = 0;
    const int open = list(is_open, tiles, place);
    for (int i = thread() / kWarpLanes; i < open; i += threads() / kWarpLanes) prefetch(list_[i].tiles.condition);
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
    if (members > 0) BlockLanes::atomic_add(&kernel_.counts[query], members);
    __syncthreads();
  }

  const RunKernel& kernel_;
  const PoolView& pool_;
  Totals& totals_;
  Entry* list_;
  uint32_t* spare_;  // A stack, of as many tiles as have been released and not used.
  Words alive_{};
  // The same in every thread.
  uint32_t listed_before_ = 0;
  uint32_t used_ = 0;
};

}  // namespace gpualgo::ps
