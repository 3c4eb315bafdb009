#include "knn/model/transform.hpp"

#include <algorithm>
#include <cmath>

#include "core/call/parallel.hpp"
#include "core/cluster/ranks.hpp"
#include "knn/model/distance.hpp"

namespace gpualgo::knn {
namespace {

// Sums are taken in fixed point, where the order of the terms cannot matter.
using FixedSum = __int128;
constexpr int kFractionBits = 62;

// Divides by a power of two that brings `largest` below 1. That power may not fit a double, so it is two factors.
class Normaliser {
 public:
  explicit Normaliser(double largest) {
    std::frexp(largest, &exponent_);
    first_ = std::ldexp(1.0, -(exponent_ / 2));
    second_ = std::ldexp(1.0, exponent_ / 2 - exponent_);
  }
  double operator()(double value) const { return value * first_ * second_; }
  double undo(double value) const { return std::ldexp(value, exponent_); }

 private:
  int exponent_ = 0;
  double first_, second_;
};

struct Range {
  double least = kInfinity;
  double greatest = -kInfinity;
  int64_t count = 0;
};

// Calls body(column, value) for this rank's values that are not missing.
template <class Body>
void for_each_value(const Job& job, const Table& table, Body body) {
  const ArrayView& rows = table.values.view();
  const int64_t step = rows_per_chunk(rows.width);
  for (int64_t first = 0; first < rows.rows; first += step) {
    job.report("measuring columns", first, rows.rows);
    for_each_row(rows, first, std::min(rows.rows, first + step), [&](int64_t, const double* values) {
      for (int64_t j = 0; j < rows.width; ++j) {
        if (!std::isnan(values[j])) body(j, values[j]);
      }
    });
  }
}

template <class T>
std::vector<T> sum_over_ranks(const Job& job, const std::vector<T>& mine) {
  std::vector<T> sums(mine.size());
  for (const std::vector<T>& shard : gather_arrays<T>(job, mine)) {
    std::ranges::transform(sums, shard, sums.begin(), std::plus());
  }
  return sums;
}

std::vector<Range> column_ranges(const Job& job, const Table& table) {
  const auto widen = [](Range& range, const Range& other) {
    range = {std::min(range.least, other.least), std::max(range.greatest, other.greatest), range.count + other.count};
  };
  std::vector<Range> mine(table.width());
  // Adding zero turns -0 into 0, or the least would depend on which came first.
  for_each_value(job, table, [&](int64_t j, double value) { widen(mine[j], {value + 0.0, value + 0.0, 1}); });
  std::vector<Range> ranges(mine.size());
  for (const std::vector<Range>& shard : gather_arrays<Range>(job, mine)) {
    for (size_t j = 0; j < ranges.size(); ++j) widen(ranges[j], shard[j]);
  }
  std::ranges::replace_if(ranges, [](const Range& range) { return range.count == 0; }, Range{0, 0, 1});
  return ranges;
}

// Each column's sum of term(column, value), which must lie in [-1, 1].
template <class Term>
std::vector<double> column_sums(const Job& job, const Table& table, Term term) {
  constexpr auto kOne = static_cast<double>(int64_t{1} << kFractionBits);
  std::vector<FixedSum> mine(table.width());
  for_each_value(job, table, [&](int64_t j, double value) { mine[j] += static_cast<int64_t>(term(j, value) * kOne); });
  std::vector<double> sums;
  for (const FixedSum sum : sum_over_ranks(job, mine)) sums.push_back(static_cast<double>(sum) / kOne);
  return sums;
}

std::vector<double> column_means(const Job& job, const Table& table, const std::vector<Range>& ranges) {
  std::vector<Normaliser> units;
  units.reserve(ranges.size());
  for (const Range& range : ranges) units.emplace_back(std::max(-range.least, range.greatest));
  std::vector<double> means = column_sums(job, table, [&](int64_t j, double value) { return units[j](value); });
  for (size_t j = 0; j < means.size(); ++j) {
    const double mean = units[j].undo(means[j] / static_cast<double>(ranges[j].count));
    means[j] = std::clamp(mean, ranges[j].least, ranges[j].greatest);
  }
  return means;
}

// A missing value counts as the mean that will fill it, so the divisor is the number of all rows.
std::vector<double> column_deviations(const Job& job, const Table& table, const std::vector<Range>& ranges,
                                      const std::vector<double>& means) {
  std::vector<Normaliser> units;
  units.reserve(ranges.size());
  for (const Range& range : ranges) units.emplace_back(range.greatest - range.least);
  std::vector<double> deviations = column_sums(job, table, [&](int64_t j, double value) {
    const double gap = units[j](value - means[j]);
    return gap * gap;
  });
  for (size_t j = 0; j < deviations.size(); ++j) {
    deviations[j] = units[j].undo(std::sqrt(deviations[j] / static_cast<double>(table.partition.total())));
  }
  return deviations;
}

}  // namespace

std::vector<double> typical_values(const Job& job, const Table& table) {
  std::vector<double> typical = column_means(job, table, column_ranges(job, table));
  if (table.values.view().type != GPUALGO_FLOAT64) {
    for (double& value : typical) value = static_cast<float>(value);
  }
  const std::vector<Feature>& features = table.schema.features;
  if (std::ranges::none_of(features, &Feature::nominal)) return typical;

  std::vector<int64_t> starts{0};
  for (const Feature& feature : features) starts.push_back(starts.back() + std::ssize(feature.values));
  std::vector<int64_t> counts(starts.back());
  for_each_value(job, table, [&](int64_t j, double value) {
    if (features[j].nominal) ++counts[starts[j] + static_cast<int64_t>(value)];
  });
  counts = sum_over_ranks(job, counts);
  for (size_t j = 0; j < features.size(); ++j) {
    const auto first = counts.begin() + starts[j];
    if (!features[j].nominal) continue;
    typical[j] = static_cast<double>(std::max_element(first, counts.begin() + starts[j + 1]) - first);
  }
  return typical;
}

Transform learn_transform(const Job& job, const Table& training, knn_scaling_t scaling) {
  Transform learnt;
  auto& [fills, offsets, divisors] = learnt;
  if (training.imputed_values > 0) fills = typical_values(job, training);
  if (scaling == KNN_SCALING_NONE) return learnt;
  const std::vector<Range> ranges = column_ranges(job, training);
  for (const Range& range : ranges) {
    offsets.push_back(range.least);
    divisors.push_back(range.greatest - range.least);
    if (std::isinf(divisors.back())) {
      fail(GPUALGO_OVERFLOW, "column {} (counted from 0) spans more than float64 can hold, so it cannot be scaled",
           divisors.size() - 1);
    }
  }
  if (scaling == KNN_SCALING_STANDARD) {
    offsets = column_means(job, training, ranges);
    divisors = column_deviations(job, training, ranges, offsets);
  }
  std::ranges::replace(divisors, 0.0, 1.0);
  for (size_t j = 0; j < training.schema.features.size(); ++j) {
    if (training.schema.features[j].nominal) std::tie(offsets[j], divisors[j]) = std::pair(0.0, 1.0);
  }
  return learnt;
}

Matrix Transform::apply(const Job& job, const ArrayView& rows, int64_t first_row) const {
  const gpualgo_type_t type = scales() || rows.type == GPUALGO_FLOAT64 ? GPUALGO_FLOAT64 : GPUALGO_FLOAT32;
  Matrix result = allocate_rows(job, rows.rows, rows.width, type, "the scaled rows");
  const int64_t step = rows_per_chunk(rows.width);
  parallel_for(job, ceil_div(rows.rows, step), [&](int64_t task, int) {
    for_each_row(rows, task * step, std::min(rows.rows, (task + 1) * step), [&](int64_t row, double* values) {
      for (size_t j = 0; j < fills.size(); ++j) values[j] = std::isnan(values[j]) ? fills[j] : values[j];
      for (size_t j = 0; j < offsets.size(); ++j) values[j] = (values[j] - offsets[j]) / divisors[j];
      result.encode(row, values);
    });
  });
  require_finite(job, result.view(), first_row, GPUALGO_OVERFLOW, "after scaling");
  return result;
}

}  // namespace gpualgo::knn
