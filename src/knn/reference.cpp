// The definition that the other back ends are tested against: every distance, then a sort.
#include <algorithm>
#include <vector>

#include "knn/backend.hpp"

namespace gpualgo::knn {

void search_reference(const Job& job, const Space& space, const Batch& batch) {
  const int64_t width = space.rows.width;
  const int64_t rows_between_reports = rows_per_task(width);
  std::vector<double> query(width);
  std::vector<Neighbor> all(space.rows.rows);
  for (int64_t q = 0; q < batch.queries.rows; ++q) {
    batch.queries.copy_row(q, query.data());
    with_metric(space.metric, [&](auto metric) {
      space.rows.visit([&](const auto* values) {
        for (int64_t row = 0; row < space.rows.rows;) {
          batch.report(job, q);
          for (const int64_t end = std::min(space.rows.rows, row + rows_between_reports); row < end; ++row) {
            all[row] = {defined_key<metric()>(query.data(), values + row * width, width, space.nominal), row};
          }
        }
      });
    });
    Neighbor* const filled = std::partial_sort_copy(all.begin(), all.end(), batch.list(q), batch.list(q + 1));
    std::fill(filled, batch.list(q + 1), no_neighbor());
  }
  batch.tally.count_exhaustive(batch.queries.rows, space.rows.rows);
}

}  // namespace gpualgo::knn
