#include "knn/backends/embedding.hpp"

#include <algorithm>
#include <array>
#include <span>

#include "core/call/parallel.hpp"
#include "knn/model/matrix.hpp"

namespace gpualgo::knn {
namespace {

constexpr int64_t kSampleRows = 1024;
// At each end of a sampled column, one value in 400 is an extreme and one in 16 is in the tail. The rest is the bulk.
constexpr int64_t kSampleRowsPerExtreme = 400;
constexpr int64_t kSampleRowsPerTail = 16;
constexpr int64_t kTaskColumns = 32;
constexpr double kLeastHalfWidth = 1e-100;

// The greatest sum of squares, or infinity if some row is not admitted.
double greatest_squares(const Job& job, const IndexedRows& indexed, const Embedding& embedding) {
  const ArrayView& rows = indexed.values;
  const int64_t step = rows_per_chunk(rows.width);
  std::vector<double> greatest(ceil_div(rows.rows, step));
  with_row_type(rows, [&](const auto* values) {
    parallel_for(job, std::ssize(greatest), [&](int64_t task, int) {
      double most = 0;
      for (int64_t row = task * step; row < std::min(rows.rows, (task + 1) * step); ++row) {
        const double squares = sum_of_squares(values + row * rows.width, rows.width);
        most = std::max(most, embedding.admits_row(squares) ? squares : kInfinity);
      }
      greatest[task] = most;
    });
  });
  return std::ranges::max(greatest);
}

// Puts the values of these rising ranks where sorting would, which takes a fraction of the time.
void place_ranks(std::span<double> values, std::span<const int64_t> ranks, int64_t first_rank = 0) {
  if (ranks.empty()) return;
  const size_t middle = ranks.size() / 2;
  const int64_t at = ranks[middle] - first_rank;
  if (at < 0 || at >= std::ssize(values)) {  // A repeated rank, which is in place already.
    return place_ranks(values, at < 0 ? ranks.subspan(middle + 1) : ranks.first(middle), first_rank);
  }
  std::nth_element(values.begin(), values.begin() + at, values.end());
  place_ranks(values.first(at), ranks.first(middle), first_rank);
  place_ranks(values.subspan(at + 1), ranks.subspan(middle + 1), first_rank + at + 1);
}

void measure_sample(const Job& job, const IndexedRows& indexed, DataRange& data_range) {
  const ArrayView& rows = indexed.values;
  const int64_t count = std::min(rows.rows, std::clamp(rows.rows / 16, kSampleRows / 8, kSampleRows));
  const RowPermutation permutation = RowPermutation::over(rows.rows);
  std::vector<int64_t> sample(count);
  std::vector<double> values(rows.width);
  std::vector<double> factors(count);
  std::vector<double> column(count);
  for (int64_t i = 0; i < count; ++i) {
    sample[i] = permutation.row_at(i);
    decode_rows(rows, sample[i], 1, values.data());
    const double squares = sum_of_squares(values.data(), rows.width);
    factors[i] = data_range.embedding.row_factor(squares);
    column[i] = std::sqrt(squares) * factors[i];
  }
  if (data_range.embedding.metric == KNN_METRIC_INNER_PRODUCT) {
    std::ranges::sort(column);
    data_range.embedding.query_length = std::max(column[count / 2], 1e-3);
  }
  struct Ranges {
    double outer_low, low, high, outer_high;
  };
  // The numbers of nominal values are no quantities, so their columns keep the range 0.
  std::vector<Ranges> ranges(rows.width);
  data_range.medians.resize(rows.width);
  const int64_t extremes = count / kSampleRowsPerExtreme;
  const int64_t tail = count / kSampleRowsPerTail;
  const std::array ranks{extremes, tail, count / 2, count - 1 - tail, count - 1 - extremes};
  parallel_for(job, ceil_div(rows.width, kTaskColumns), [&](int64_t task, int) {
    std::vector<double> sampled(count);
    for (int64_t j = task * kTaskColumns; j < std::min(rows.width, (task + 1) * kTaskColumns); ++j) {
      if (indexed.nominal != nullptr && indexed.nominal[j] != 0) continue;
      with_row_type(rows, [&](const auto* all) {
        for (int64_t i = 0; i < count; ++i) sampled[i] = all[sample[i] * rows.width + j] * factors[i];
      });
      place_ranks(sampled, ranks);
      ranges[j] = {sampled[ranks[0]], sampled[ranks[1]], sampled[ranks[3]], sampled[ranks[4]]};
      data_range.medians[j] = sampled[ranks[2]];
    }
  });
  double widest_bulk = 0;
  for (const Ranges& range : ranges) widest_bulk = std::max(widest_bulk, range.high - range.low);
  // An outlier lies farther outside its column's bulk than the widest bulk is wide. In sparse data every bulk is a
  // single value, and then nothing counts as an outlier.
  const double fence = widest_bulk > 0 ? widest_bulk : kInfinity;
  double widest = 0;
  double widest_outer = 0;
  for (const Ranges& range : ranges) {
    const double low = std::max(range.outer_low, range.low - fence);
    const double high = std::min(range.outer_high, range.high + fence);
    data_range.middles.push_back((low + high) / 2);
    widest = std::max(widest, high - low);
    widest_outer = std::max(widest_outer, range.outer_high - range.outer_low);
  }
  if (widest == 0) return;
  data_range.half_width = std::max(widest / 2, kLeastHalfWidth);
  data_range.outer_half_width = std::max(widest_outer / 2, kLeastHalfWidth);
}

}  // namespace

DataRange measure_range(const Job& job, const IndexedRows& indexed) {
  const bool is_needed = needs_greatest_squares(indexed.metric, indexed.values.type);
  return measure_range(job, indexed, is_needed ? greatest_squares(job, indexed, {indexed.metric}) : 0);
}

DataRange measure_range(const Job& job, const IndexedRows& sample, double greatest) {
  DataRange data_range;
  data_range.embedding = {.metric = sample.metric,
                          .rounding = std::ldexp(static_cast<double>(sample.values.width + 8), -48)};
  if (greatest == kInfinity) return data_range;
  if (sample.metric == KNN_METRIC_INNER_PRODUCT) {
    if (greatest < Embedding::kLeastSquares) return data_range;
    data_range.embedding.longest_row = std::sqrt(greatest);
  }
  measure_sample(job, sample, data_range);
  data_range.usable = true;
  return data_range;
}

}  // namespace gpualgo::knn
