// Reduced ordered binary decision diagrams with complemented edges.
//
// BuDDy would serve but for its one global manager, which two simulations could not share, its floating-point counts,
// and operations that cannot be cancelled. A Bit here refers to a node; the highest level is tested first.
#pragma once

#include <cstdint>
#include <list>
#include <vector>

#include "ps/host_budget.hpp"
#include "ps/planes/bit.hpp"

namespace gpualgo::ps {

// Thrown when the diagrams have had the work they were allowed.
struct AllowanceSpent {};

class Diagrams {
 public:
  // Functions that survive collect_if_due(), which renumbers them in place. All others are lost there.
  class Roots {
   public:
    Roots(Diagrams& diagrams, size_t count)
        : list_(diagrams.roots_), entry_(list_.emplace(list_.end(), count, kFalse)) {}
    Roots(const Roots&) = delete;
    Roots& operator=(const Roots&) = delete;
    ~Roots() { list_.erase(entry_); }

    Bit& operator[](size_t index) { return (*entry_)[index]; }
    Bit operator[](size_t index) const { return (*entry_)[index]; }
    const Bit* data() const { return entry_->data(); }

   private:
    std::list<std::vector<Bit>>& list_;
    std::list<std::vector<Bit>>::iterator entry_;
  };

  struct Halves {
    Bit low;
    Bit high;
  };

  explicit Diagrams(HostBudget& budget) : memory_(budget) {}

  // Constants are at level 0.
  int32_t level(Bit function) const { return is_constant(function) ? 0 : nodes_[index_of(function)].level; }
  // `at` must not be below the function's level.
  Halves split(Bit function, int32_t at) const {
    if (level(function) < at) return {function, function};
    const Node& node = nodes_[index_of(function)];
    return {node.low ^ sign_of(function), node.high ^ sign_of(function)};
  }
  Bit join(const Job& job, int32_t at, Bit low, Bit high);

  Bit select(const Job& job, Bit condition, Bit then, Bit otherwise);
  Bit both(const Job& job, Bit a, Bit b) { return select(job, a, b, kFalse); }

  // The assignments of levels 1 to `levels` that satisfy it, up to 2^63 - 1.
  int64_t count(Bit function, int32_t levels);

  void collect_if_due(const Job& job);

  // Work is counted in calls of join(), and starts without a limit.
  void limit_work(int64_t allowance) { allowance_ = allowance; }
  void allow_more_work(int64_t more) { allowance_ = saturating_sum(allowance_, more); }

 private:
  struct Node {
    int32_t level;
    Bit low;  // Never negated, which makes the form unique.
    Bit high;
  };
  struct Memo {
    Gate gate;
    Bit result;
  };

  size_t find_slot(const Node& node) const;
  void index_nodes();
  void grow(const Job& job);

  HostBudget::Share memory_;
  std::vector<Node> nodes_;      // Children come before their parents.
  size_t capacity_ = 0;          // A power of two.
  std::vector<uint32_t> slots_;  // Open addressing over the nodes.
  std::vector<Memo> memos_;
  std::vector<int64_t> counts_;  // By Bit; 0 where not known yet.
  std::list<std::vector<Bit>> roots_;
  size_t collect_at_ = 0;
  int64_t work_ = 0;
  int64_t allowance_ = kInt64Max;
};

}  // namespace gpualgo::ps
