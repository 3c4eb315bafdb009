// Dividing a batch among threads.
#pragma once

#include <functional>
#include <span>

#include "knn/backend.hpp"

namespace gpualgo::knn {

// Some queries against a run of rows.
struct Task {
  std::span<const int64_t> queries;  // Their numbers in the batch.
  int64_t first_row;
  int64_t end_row;
  Neighbor* const* lists;
  int64_t k;

  NearestSet nearest(int64_t index) const { return {lists[index], k}; }
};

// Runs `scan` on blocks of at most `most_queries`, with empty sets, and leaves the sorted lists in the batch.
// If there are too few queries to occupy the threads, the rows are divided too, at multiples of `row_unit`.
void for_each_task(const Job& job, const Batch& batch, std::span<const int64_t> queries, int64_t most_queries,
                   int64_t rows, int64_t row_unit, const std::function<void(const Task&)>& scan);

}  // namespace gpualgo::knn
