#include "ps/semantics/active/sharing.hpp"

#include <algorithm>
#include <utility>

#include "ps/model/subtree_pool.hpp"
#include "ps/tuning.hpp"

namespace gpualgo::ps {
namespace {

// Siblings form a population from this size on, however many cohorts there are.
constexpr int64_t kWidestSharedCohort = kPlanesFrom * kCrowdingFactor;

}  // namespace

void SharingPolicy::adapt(Configuration& configuration) {
  if (!configuration.subtrees) {
    try_sharing(configuration);
  } else if (should_unfold(configuration)) {
    configuration = unfolded(job_, configuration);
    next_trial_ = saturated(2 * configuration.size);
  } else if (compact_bytes_ == 0) {
    compact_bytes_ = configuration.subtrees->bytes_in_use();
  } else {
    compact_if_due(configuration);
  }
}

void SharingPolicy::compact_if_due(Configuration& configuration) {
  SubtreePool& pool = *configuration.subtrees;
  const bool is_short_of_memory = pool.bytes() > budget_.available(job_);
  if (!is_short_of_memory && pool.bytes_in_use() <= std::max(4 * compact_bytes_, kSmallPoolBytes)) return;
  // A copy leaves other configurations their pool, and gives back room that is no longer needed.
  if (is_short_of_memory || configuration.subtrees.use_count() > 1 || pool.bytes() > 8 * pool.bytes_in_use()) {
    configuration = compacted(job_, configuration);
  } else {
    pool.keep_only(job_, configuration.root);
    configuration.root = pool.size() - 1;
  }
  compact_bytes_ = configuration.subtrees->bytes_in_use();
}

void SharingPolicy::try_sharing(Configuration& configuration) {
  const bool has_populations = configuration.size > configuration.membranes.size();
  if (!may_share_ || has_populations || !configuration.idle.empty() || configuration.cohorts.size() < kSharingFrom ||
      configuration.size < next_trial_) {
    return;
  }
  next_trial_ = saturated(2 * configuration.size);
  Configuration trial = shared(job_, configuration, configuration.membranes.size() / (2 * kCostOfSubtree));
  if (!trial.subtrees || trial.subtrees->widest_cohort() >= kWidestSharedCohort) return;
  configuration = std::move(trial);
  work_ = 0;
  compact_bytes_ = configuration.subtrees->bytes_in_use();
}

bool SharingPolicy::should_unfold(const Configuration& configuration) const {
  constexpr int64_t kBytesPerMembrane = 512;  // With a few objects, and the lists of a step.
  if (!may_share_) return true;
  if (configuration.size > budget_.available(job_) / kBytesPerMembrane) return false;
  return work_ > configuration.size / kCostOfSubtree || configuration.subtrees->widest_cohort() >= kWidestSharedCohort;
}

}  // namespace gpualgo::ps
