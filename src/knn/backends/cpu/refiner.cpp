#include "knn/backends/cpu/refiner.hpp"

#include <algorithm>

#include "core/call/parallel.hpp"
#include "knn/backends/tuning.hpp"
#include "knn/model/distance.hpp"

namespace gpualgo::knn {
namespace {

// The Euclidean key from the origin adds the same terms in the same order as the cosine's sum of squares.
void add_squares(const Job& job, const ArrayView& rows, double* squares) {
  const std::vector<double> origin(rows.width);
  std::vector<CandidatePair> pairs(rows.rows);
  for (int32_t row = 0; row < rows.rows; ++row) pairs[row] = {0, row};
  refine_pairs(job.vectors(), {{rows, KNN_METRIC_EUCLIDEAN, nullptr}, origin.data(), origin.data(), nullptr}, pairs,
               squares);
}

}  // namespace

std::vector<double> exact_squares(const Job& job, const ArrayView& rows) {
  std::vector<double> squares(rows.rows);
  const int64_t step = rows_per_chunk(rows.width);
  parallel_for(job, ceil_div(rows.rows, step), [&](int64_t task, int) {
    const int64_t first = task * step;
    add_squares(job, rows.slice(first, std::min(step, rows.rows - first)), &squares[first]);
  });
  return squares;
}

// Tile after tile of the rows, and within a tile query after query.
void Refiner::order_pairs(std::span<const Shortlist> lists) {
  const int64_t tile_rows = std::max<int64_t>(1, kRefinedTileBytes / indexed_.values.row_bytes());
  std::vector<int64_t> taken(lists.size());
  pairs_.clear();
  for (int64_t first = 0; first != kInt64Max;) {
    const int64_t end = first + tile_rows;
    first = kInt64Max;
    for (int32_t q = 0; q < std::ssize(lists); ++q) {
      const Shortlist& list = lists[q];
      int64_t i = taken[q];
      for (; i < list.size && list.rows[i] < end; ++i) pairs_.push_back({q, list.rows[i]});
      if (i < list.size) first = std::min<int64_t>(first, list.rows[i]);
      taken[q] = i;
    }
  }
}

void Refiner::refine(const ArrayView& queries, std::span<const int64_t> numbers, std::span<const Shortlist> lists) {
  order_pairs(lists);
  keys_.resize(pairs_.size());
  if (pairs_.empty()) return;
  const int64_t count = std::ssize(lists);
  const int64_t width = queries.width;
  if (values_.size() < count * width) values_ = HostBuffer<double>(count * width);
  for (int64_t q = 0; q < count; ++q) decode_rows(queries, numbers[q], 1, &values_[q * width]);
  std::vector<double> squares(count);
  if (indexed_.metric == KNN_METRIC_COSINE) {
    add_squares(job_, {values_.data(), count, width, GPUALGO_FLOAT64}, squares.data());
  }
  const IndexedRows summed{indexed_.values, row_squares_.empty() ? indexed_.metric : KNN_METRIC_INNER_PRODUCT, nullptr};
  refine_pairs(job_.vectors(), {summed, values_.data(), squares.data(), nullptr}, pairs_, keys_.data());
  if (row_squares_.empty()) return;
  // The inner product's key is the cosine's sum, negated. kOverflowKey in any of the three gives kOverflowKey again.
  for (size_t i = 0; i < pairs_.size(); ++i) {
    keys_[i] = Distance<KNN_METRIC_COSINE>{-keys_[i], squares[pairs_[i].query], row_squares_[pairs_[i].position]}.key();
  }
}

}  // namespace gpualgo::knn
