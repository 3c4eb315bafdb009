// Euclidean, cosine and inner-product searches as one problem: near points in a Euclidean space.
//
// A row or query becomes a point by one factor; a row may also get a height, an extra coordinate in which queries are
// 0. radius() bounds how far a row with a given key can be from the query, so a filter needs only lower bounds on
// distances between points. docs/knn.md derives the bounds.
#pragma once

#include <cmath>
#include <vector>

#include "knn/backend.hpp"

namespace gpualgo::knn {

constexpr bool has_embedding(knn_metric_t metric) { return metric == KNN_METRIC_EUCLIDEAN || uses_products(metric); }

// `squares` is always the sum of the squares of a row or query, added in any order.
struct Embedding {
  // Within these, no sum overflows and underflow is far below the margins.
  static constexpr double kLeastSquares = 1e-200;
  static constexpr double kMostSquares = 1e200;

  knn_metric_t metric = KNN_METRIC_EUCLIDEAN;
  double rounding = 0;      // Several times the relative error of a float64 sum over the columns.
  double longest_row = 1;   // These two are for the inner product. Rows are divided by the first,
  double query_length = 1;  // and queries given the length that a typical row then has.

  GPUALGO_HOST_DEVICE bool admits_row(double squares) const {
    return squares <= kMostSquares && (metric != KNN_METRIC_COSINE || squares == 0 || squares >= kLeastSquares);
  }
  GPUALGO_HOST_DEVICE bool admits_query(double squares) const {
    return squares <= kMostSquares && (metric == KNN_METRIC_EUCLIDEAN || squares >= kLeastSquares);
  }

  GPUALGO_HOST_DEVICE double row_factor(double squares) const {
    if (metric == KNN_METRIC_COSINE) return squares > 0 ? 1 / std::sqrt(squares) : 0;
    return 1 / longest_row;
  }
  GPUALGO_HOST_DEVICE double query_factor(double squares) const {
    return metric == KNN_METRIC_EUCLIDEAN ? 1 : query_length / std::sqrt(squares);
  }
  GPUALGO_HOST_DEVICE double squared_height(double squares) const {
    // A zero row has no direction. This height puts it as far away as its cosine distance says.
    if (metric == KNN_METRIC_COSINE) return squares == 0 ? 1 : 0;
    return metric == KNN_METRIC_INNER_PRODUCT ? std::fmax(0.0, 1 - squares / (longest_row * longest_row)) : 0;
  }

  // No row whose key is at most `key` lies farther from the query.
  GPUALGO_HOST_DEVICE double radius(double key, double query_squares) const {
    if (metric == KNN_METRIC_EUCLIDEAN) return std::sqrt(key * (1 + rounding) + 1e-300);
    const double squared = metric == KNN_METRIC_COSINE
                               ? 2 * key
                               : 1 + query_length * query_length + 2 * key * query_factor(query_squares) / longest_row;
    return std::sqrt(std::fmax(squared, 0.0) + rounding);
  }
  GPUALGO_HOST_DEVICE double least_radius() const {
    return metric == KNN_METRIC_EUCLIDEAN ? 1e-150 : std::sqrt(rounding);
  }
};

// Where most points lie, from a sample. A poor sample costs time, never exactness.
struct Frame {
  bool usable = false;  // False if some row is too long or too short for the bounds to hold.
  Embedding embedding;
  std::vector<double> middles;  // Of each column's range, without its extremes.
  std::vector<double> medians;
  double reach = 1;        // Half the widest of those ranges.
  double outer_reach = 1;  // The same, with outliers that are too many to be called extremes.
};

Frame measure_frame(const Job& job, const Space& space);

// Four sums at once, since the order is free.
template <class Real>
double sum_of_squares(const Real* values, int64_t count) {
  double sums[4] = {};
  int64_t j = 0;
  for (; j + 4 <= count; j += 4) {
    for (int lane = 0; lane < 4; ++lane) sums[lane] += double{values[j + lane]} * values[j + lane];
  }
  for (; j < count; ++j) sums[0] += double{values[j]} * values[j];
  return (sums[0] + sums[1]) + (sums[2] + sums[3]);
}

// An order in which any run of positions is spread evenly over the rows. Filters use it so that the rows seen so far
// are a fair sample, and bounds tighten early, even when the data is sorted.
struct Scatter {
  static constexpr int64_t kMostRows = INT32_MAX - (1 << 20);  // Positions, with padding, fit 32 bits.

  int64_t rows = 1;
  int64_t stride = 1;

  static Scatter over(int64_t rows);
  GPUALGO_HOST_DEVICE int64_t row_at(int64_t position) const { return position * stride % rows; }
};

}  // namespace gpualgo::knn
