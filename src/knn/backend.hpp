// What a back end is asked: the nearest rows of one rank for a batch of queries.
#pragma once

#include <atomic>
#include <chrono>
#include <cstdint>
#include <memory>
#include <mutex>
#include <span>

#include "knn/distance.hpp"
#include "knn/matrix.hpp"

namespace gpualgo::knn {

// Finite rows on the host, already scaled.
struct Space {
  MatrixView rows;
  knn_metric_t metric = KNN_METRIC_EUCLIDEAN;
  const uint8_t* nominal = nullptr;  // A flag for each column, if any is nominal.

  Space slice(int64_t first, int64_t count) const { return {rows.slice(first, count), metric, nominal}; }
};

// What knn_report_t says of a call.
struct Tally {
  std::atomic<int64_t> exact_distances = 0;
  std::atomic<int64_t> exhaustive_queries = 0;
  gpualgo_backend_t backend = GPUALGO_BACKEND_AUTO;
  int64_t shards = 1;

  void count_exhaustive(int64_t queries, int64_t rows) {
    exhaustive_queries += queries;
    exact_distances += queries * rows;
  }
};

struct Mapping {
  knn_strategy_t strategy = KNN_STRATEGY_TUNED;
  int threads_per_block = 256;
};

struct Batch {
  MatrixView queries;
  int64_t k;
  Neighbor* lists;  // k for each query, nearest first, and no_neighbor() where the rows run out.
  Mapping mapping;
  Tally& tally;
  int64_t queries_before;  // These two describe the whole call.
  int64_t queries_in_all;

  Neighbor* list(int64_t query) const { return lists + query * k; }
  void report(const Job& job, int64_t done) const { job.report("searching", queries_before + done, queries_in_all); }
};

void search_reference(const Job& job, const Space& space, const Batch& batch);

// Merges each of `others` into the same query's list, after adding `row_offset` to its rows. All hold k in order.
void merge_lists(const Job& job, std::span<Neighbor> lists, const Neighbor* others, int64_t k, int64_t row_offset);

// Something costly that a const model builds on first use. Threads that wait for it can still be cancelled.
template <class T>
class Cached {
 public:
  bool is_built() const { return built_; }

  // `build` returns a shared_ptr. It replaces a held value that `suits` rejects; earlier users keep theirs.
  template <class Build, class Suits>
  std::shared_ptr<const T> get(const Job& job, Build build, Suits suits) const {
    std::unique_lock lock(mutex_, std::try_to_lock);
    for (auto pause = std::chrono::microseconds(1); !lock.owns_lock(); lock.try_lock()) {
      job.poll();
      std::this_thread::sleep_for(pause = std::min<std::chrono::microseconds>(2 * pause, kLongestPause));
    }
    if (value_ == nullptr || !suits(*value_)) {
      value_.reset();
      value_ = build();
      built_ = true;
    }
    return value_;
  }
  template <class Build>
  std::shared_ptr<const T> get(const Job& job, Build build) const {
    return get(job, build, [](const T&) { return true; });
  }

 private:
  static constexpr std::chrono::milliseconds kLongestPause{2};

  mutable std::mutex mutex_;
  mutable std::shared_ptr<const T> value_;
  mutable std::atomic<bool> built_ = false;
};

}  // namespace gpualgo::knn
