// Decides when a tree of active membranes is held as shared subtrees. This never changes a result.
#pragma once

#include <cstdint>

#include "ps/host_budget.hpp"
#include "ps/model/configuration.hpp"

namespace gpualgo::ps {

class SharingPolicy {
 public:
  // Random draws go by a membrane's position, so `random` cannot share, and `reference` must not.
  SharingPolicy(const Job& job, const HostBudget& budget, bool may_share)
      : job_(job), budget_(budget), may_share_(may_share) {}

  // Shares, compacts or unfolds the configuration before a step.
  void adapt(Configuration& configuration);
  // Tells how many different subtrees a step has visited.
  void note_work(int64_t subtrees) { work_ = subtrees; }

 private:
  void try_sharing(Configuration& configuration);
  void compact_if_due(Configuration& configuration);
  bool should_unfold(const Configuration& configuration) const;

  const Job& job_;
  const HostBudget& budget_;
  bool may_share_;
  int64_t work_ = 0;
  int64_t next_trial_ = 0;  // The number of membranes from which to try again.
  int64_t compact_bytes_ = 0;
};

}  // namespace gpualgo::ps
