// DCBA for the back ends `cpu` and `cuda`. A team works on one run: one thread of the CPU, or one thread block of a
// GPU.
//
// A Team has rank() and size(); the barriers sync() and any(flag); the atomic add(), set_bits(), raise() and clear();
// and collect(length), which returns a list's length to every member and sets it to 0. Lists fill in any order, which
// changes no result: sums are of integers, and draws depend only on the step and the block or rule.
#pragma once

#include <algorithm>
#include <bit>
#include <cstdint>
#include <utility>

#include "ps/semantics/fixed/runs.hpp"
#include "ps/semantics/probabilistic/workspace.hpp"

namespace gpualgo::ps {

// A team of one.
struct LoneThread {
  static constexpr bool kIsSequential = true;

  static constexpr int32_t rank() { return 0; }
  static constexpr int32_t size() { return 1; }
  static void sync() {}
  static bool any(bool flag) { return flag; }
  template <class T>
  static T add(T& target, T amount) {
    return std::exchange(target, target + amount);
  }
  static void set_bits(uint32_t& target, uint32_t bits) { target |= bits; }
  static void raise(uint64_t& target, uint64_t least) { target = std::max(target, least); }
  static void clear(uint64_t& target) { target = 0; }
  static int32_t collect(int32_t& length) { return std::exchange(length, 0); }
  static int32_t count_bits(uint32_t bits) { return std::popcount(bits); }
  static int32_t lowest_bit(uint32_t bits) { return std::countr_zero(bits); }
};

template <class Team>
class Dcba {
 public:
  // `applications` is null, or gets the count of each BlockRule that a step applies.
  GPUALGO_HOST_DEVICE Dcba(const BlockTables& tables, const Workspace& work, int64_t* counts, Charge* charges,
                           int64_t* applications)
      : all_(tables), work_(work), counts_(counts), charges_(charges), applications_(applications) {}

  // Call this whenever something else has written the counts.
  GPUALGO_HOST_DEVICE void mark_triggers() {
    for (int32_t word = Team::rank(); word < all_.word_count(); word += Team::size()) work_.marks[word] = 0;
    Team::sync();
    for (int32_t slot = Team::rank(); slot < all_.slot_count; slot += Team::size()) {
      if (counts_[slot] != 0 && all_.first_block[slot + 1] > all_.first_block[slot]) mark(slot);
    }
    Team::sync();
  }

  // As Runs::advance(). Every member of the team gets the same status.
  GPUALGO_HOST_DEVICE void advance(RunStatus& status, int64_t seed, int64_t last_step) {
    for (;; ++status.steps) {
      const bool may_step = status.steps < last_step;
      competes_ = false;
      fails_ = false;
      const int32_t active = find_active(may_step);
      status.end = active == 0 ? RunEnd::halted : RunEnd::paused;
      if (active == 0 || !may_step) return;
      const uint64_t key = step_key(seed, status.steps + 1);
      int32_t candidates = Team::collect(work_.lengths->candidates);
      // The first round also finds out whether blocks compete, so it runs even if it is to share nothing out.
      for (int32_t round = 0; candidates > 0 && (round == 0 || round < all_.rounds); ++round) {
        candidates = share_out(candidates);
      }
      fill_up(candidates, key);
      for (int32_t i = Team::rank(); i < active; i += Team::size()) apply(work_.active[i], work_.times[i], key);
      Team::sync();
      set_charges();
      if (status.competition_step == 0 && Team::any(competes_)) status.competition_step = status.steps + 1;
      if (Team::any(fails_)) break;
    }
    status.end = RunEnd::failed;
  }

 private:
  static constexpr uint32_t kChargeIsSet = 1U << kCharges;

  GPUALGO_HOST_DEVICE static int64_t quotient(int64_t count, int64_t copies) {
    return copies == 1 ? count : static_cast<int64_t>(static_cast<uint64_t>(count) / static_cast<uint64_t>(copies));
  }
  GPUALGO_HOST_DEVICE static uint64_t& unsigned_view(int64_t& count) { return reinterpret_cast<uint64_t&>(count); }

  GPUALGO_HOST_DEVICE void mark(int32_t slot) {
    Team::set_bits(work_.marks[static_cast<uint32_t>(slot) / 32], 1U << (static_cast<uint32_t>(slot) % 32));
  }

  template <class Visit>
  GPUALGO_HOST_DEVICE void for_each_need(int32_t block, const Visit& visit) const {
    const int32_t end = all_.blocks[block + 1].first_need;
    for (int32_t i = all_.blocks[block].first_need; i < end; ++i) visit(all_.needs[i]);
  }

  GPUALGO_HOST_DEVICE bool is_affordable(int32_t block) const {
    bool has_all = true;
    for_each_need(block, [&](const Need& need) { has_all &= counts_[need.slot] >= need.copies; });
    return has_all;
  }

  // No other member may be using the block's slots.
  GPUALGO_HOST_DEVICE int64_t take_all(int32_t block) {
    int64_t times = kInt64Max;
    for_each_need(block, [&](const Need& need) { times = std::min(times, quotient(counts_[need.slot], need.copies)); });
    for_each_need(block, [&](const Need& need) { counts_[need.slot] -= times * need.copies; });
    return times;
  }

  GPUALGO_HOST_DEVICE bool is_active(int32_t block) const {
    const Block& own = all_.blocks[block];
    if (charges_[own.charge.membrane] != own.charge.needs || !is_affordable(block)) return false;
    for (int32_t i = own.first_more_charge; i < all_.blocks[block + 1].first_more_charge; ++i) {
      if (charges_[all_.more_charges[i].membrane] != all_.more_charges[i].needs) return false;
    }
    return true;
  }

  GPUALGO_HOST_DEVICE void request(const ChargeTerm& term) {
    Team::set_bits(work_.requests[term.membrane], 1U << static_cast<int>(term.becomes));
  }

  // A block that is alone takes its objects at once, since no other block looks at them.
  GPUALGO_HOST_DEVICE void select(int32_t block, int32_t position) {
    const Block& own = all_.blocks[block];
    const Block& next = all_.blocks[block + 1];
    request(own.charge);
    for (int32_t i = own.first_more_charge; i < next.first_more_charge; ++i) request(all_.more_charges[i]);
    competes_ |= next.first_rule - own.first_rule > 1;
    work_.active[position] = block;
    work_.times[position] = own.is_alone ? take_all(block) : 0;
    if (!own.is_alone) work_.candidates[Team::add(work_.lengths->candidates, 1)] = position;
  }

  // Returns the number of active blocks, and selects them if the step is to be taken.
  GPUALGO_HOST_DEVICE int32_t find_active(bool may_step) {
    for (int32_t word = Team::rank(), words = all_.word_count(); word < words; word += Team::size()) {
      uint32_t bits = work_.marks[word];
      if (bits == 0) continue;
      work_.marks[word] = 0;
      int32_t* listed = work_.filled + Team::add(work_.lengths->filled, Team::count_bits(bits));
      for (; bits != 0; bits &= bits - 1) *listed++ = 32 * word + Team::lowest_bit(bits);
    }
    const int32_t filled = Team::collect(work_.lengths->filled);
    for (int32_t i = Team::rank(); i < filled; i += Team::size()) {
      const int32_t slot = work_.filled[i];
      if (counts_[slot] == 0) continue;
      for (int32_t block = all_.first_block[slot], end = all_.first_block[slot + 1]; block < end; ++block) {
        if (!is_active(block)) continue;
        const int32_t position = Team::add(work_.lengths->active, 1);
        if (may_step) select(block, position);
      }
      if (counts_[slot] != 0) mark(slot);
    }
    return Team::collect(work_.lengths->active);
  }

  GPUALGO_HOST_DEVICE int32_t block_of(int32_t candidate) const { return work_.active[work_.candidates[candidate]]; }

  // Clears the candidates' weights, and keeps the candidates that can still be paid for. Returns their number.
  GPUALGO_HOST_DEVICE int32_t keep_affordable(int32_t candidates) {
    Team::sync();
    for (int32_t i = Team::rank(); i < candidates; i += Team::size()) {
      for_each_need(block_of(i), [&](const Need& need) { Team::clear(work_.weights[need.slot]); });
      if (!is_affordable(block_of(i))) continue;
      work_.next_candidates[Team::add(work_.lengths->candidates, 1)] = work_.candidates[i];
    }
    int32_t* const kept = work_.next_candidates;
    work_.next_candidates = work_.candidates;
    work_.candidates = kept;
    return Team::collect(work_.lengths->candidates);
  }

  GPUALGO_HOST_DEVICE int64_t share_of(const Need& need) {
    const uint64_t total = work_.weights[need.slot];
    if (total == need.weight) return quotient(counts_[need.slot], need.copies);
    competes_ = true;
    const __uint128_t claim = __uint128_t{static_cast<uint64_t>(counts_[need.slot])} * need.weight;
    const uint64_t objects =
        claim >> 64 == 0 ? static_cast<uint64_t>(claim) / total : static_cast<uint64_t>(claim / total);
    return quotient(static_cast<int64_t>(objects), need.copies);
  }

  GPUALGO_HOST_DEVICE int32_t share_out(int32_t candidates) {
    for (int32_t i = Team::rank(); i < candidates; i += Team::size()) {
      for_each_need(block_of(i), [&](const Need& need) { Team::add(work_.weights[need.slot], need.weight); });
    }
    Team::sync();
    for (int32_t i = Team::rank(); i < candidates; i += Team::size()) {
      int64_t times = all_.rounds > 0 ? kInt64Max : 0;
      for_each_need(block_of(i), [&](const Need& need) { times = std::min(times, share_of(need)); });
      work_.shares[i] = times;
    }
    Team::sync();
    for (int32_t i = Team::rank(); i < candidates; i += Team::size()) {
      const int64_t times = work_.shares[i];
      if (times == 0) continue;
      for_each_need(block_of(i), [&](const Need& need) {
        Team::add(unsigned_view(counts_[need.slot]), static_cast<uint64_t>(-times * need.copies));
      });
      work_.times[work_.candidates[i]] += times;
    }
    return keep_affordable(candidates);
  }

  // One thread goes through the candidates by rank. A team lets all those go at once that have the highest rank on each
  // of their slots, which has the same result: no block that comes before them can change what they find.
  GPUALGO_HOST_DEVICE void fill_up(int32_t candidates, uint64_t key) {
    if constexpr (Team::kIsSequential) {
      const auto rank_at = [&](int32_t position) { return rank_of_block(key, work_.active[position]); };
      std::sort(work_.candidates, work_.candidates + candidates,
                [&](int32_t one, int32_t other) { return rank_at(one) > rank_at(other); });
      for (int32_t i = 0; i < candidates; ++i) {
        if (is_affordable(block_of(i))) work_.times[work_.candidates[i]] += take_all(block_of(i));
      }
    } else {
      for (; candidates > 0; candidates = keep_affordable(candidates)) {
        for (int32_t i = Team::rank(); i < candidates; i += Team::size()) {
          const uint64_t rank = rank_of_block(key, block_of(i));
          for_each_need(block_of(i), [&](const Need& need) { Team::raise(work_.weights[need.slot], rank); });
        }
        Team::sync();
        for (int32_t i = Team::rank(); i < candidates; i += Team::size()) {
          const uint64_t rank = rank_of_block(key, block_of(i));
          bool is_first = true;
          for_each_need(block_of(i), [&](const Need& need) { is_first &= work_.weights[need.slot] == rank; });
          if (is_first) work_.times[work_.candidates[i]] += take_all(block_of(i));
        }
      }
    }
  }

  // Splits a block's applications among its rules, and adds their products.
  GPUALGO_HOST_DEVICE void apply(int32_t block, int64_t left, uint64_t key) {
    const int32_t last = all_.blocks[block + 1].first_rule - 1;
    for (int32_t number = all_.blocks[block].first_rule; left > 0; ++number) {
      const BlockRule& rule = all_.rules[number];
      const int64_t times =
          number == last ? left : draw_binomial(left, all_.chances[rule.chance], key_of_rule(key, number));
      if (times == 0) continue;
      left -= times;
      for (int32_t i = rule.first_product, end = all_.rules[number + 1].first_product; i < end; ++i) {
        const Product& product = all_.products[i];
        const __uint128_t made = __uint128_t{static_cast<uint64_t>(times)} * static_cast<uint64_t>(product.copies);
        const uint64_t before = Team::add(unsigned_view(counts_[product.slot]), static_cast<uint64_t>(made));
        fails_ |= (made + before) >> 63 != 0;
        if (product.is_trigger && (Team::kIsSequential || before == 0)) mark(product.slot);
      }
      if (rule.charged_membrane != kNoMembrane) Team::set_bits(work_.requests[rule.charged_membrane], kChargeIsSet);
      if (applications_ != nullptr) applications_[number] = times;
    }
  }

  GPUALGO_HOST_DEVICE void set_charges() {
    for (int32_t membrane = Team::rank(); membrane < all_.membrane_count; membrane += Team::size()) {
      const uint32_t request = work_.requests[membrane];
      if (request == 0) continue;
      const uint32_t wanted = request & ~kChargeIsSet;
      fails_ |= (wanted & (wanted - 1)) != 0;
      if (wanted != request) charges_[membrane] = static_cast<Charge>(Team::lowest_bit(wanted));
      work_.requests[membrane] = 0;
    }
  }

  const BlockTables all_;
  Workspace work_;
  int64_t* counts_;
  Charge* charges_;
  int64_t* applications_;
  // What this member has seen in the step.
  bool competes_ = false;
  bool fails_ = false;
};

}  // namespace gpualgo::ps
