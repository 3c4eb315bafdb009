// Turns Euclidean, cosine and inner-product searches into one problem: finding near points in a Euclidean space.
//
// A row or query becomes a point by multiplying it with one factor. A row may also get a height, an extra coordinate in
// which every query is 0. radius() says how far from the query a row with a given key can be, so a filter only needs
// lower bounds on distances between points. docs/internals/knn.md derives the radii.
//
// Example: for the cosine, the row (3, 4) becomes the point (0.6, 0.8), and the query (2, 0) the point (1, 0). Their
// key is 0.4, and the points are sqrt(2 * 0.4) apart, which is radius(0.4) but for its margin.
#pragma once

#include <cmath>
#include <vector>

#include "core/call/job.hpp"
#include "knn/backends/row_permutation.hpp"
#include "knn/model/distance.hpp"
#include "knn/model/indexed_rows.hpp"

namespace gpualgo::knn {

constexpr bool has_embedding(knn_metric_t metric) { return metric == KNN_METRIC_EUCLIDEAN || uses_products(metric); }

// `squares` is always the sum of the squares of a row or query, added in any order.
struct Embedding {
  // With `squares` between these limits, no sum overflows, and underflow is far below the margins.
  static constexpr double kLeastSquares = 1e-200;
  static constexpr double kMostSquares = 1e200;

  knn_metric_t metric = KNN_METRIC_EUCLIDEAN;
  double rounding = 0;      // Several times the relative error of a float64 sum over the columns.
  double longest_row = 1;   // For the inner product: every row is divided by this length.
  double query_length = 1;  // For the inner product: queries get the length that a typical row then has.

  // Whether the bounds hold for this row or query.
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

  // The point of a row whose key is at most `key` lies within this distance of the query's point.
  GPUALGO_HOST_DEVICE double radius(double key, double query_squares) const {
    if (metric == KNN_METRIC_EUCLIDEAN) return std::sqrt(key * (1 + rounding) + 1e-300);
    const double squared = metric == KNN_METRIC_COSINE
                               ? 2 * key
                               : 1 + query_length * query_length + 2 * key * query_factor(query_squares) / longest_row;
    return std::sqrt(std::fmax(squared, 0.0) + rounding);
  }
  // The margin that radius() adds, as a distance.
  GPUALGO_HOST_DEVICE double least_radius() const {
    return metric == KNN_METRIC_EUCLIDEAN ? 1e-150 : std::sqrt(rounding);
  }
};

// The box in which most points lie, estimated from a sample. Quantising spends its precision on this box. A poor sample
// makes a search slower, but never wrong.
struct DataRange {
  bool usable = false;  // False if some row is too long or too short for the filters' bounds to hold.
  Embedding embedding;
  std::vector<double> middles;  // The middle of each column's range, with outliers left out.
  std::vector<double> medians;  // The median of each column.
  double half_width = 1;        // Half of the widest such range.
  double outer_half_width = 1;  // The same when only the few most extreme values are left out.
};

DataRange measure_range(const Job& job, const IndexedRows& indexed);

// Only float64 values can give a row a length that is not admitted, so other rows need no pass for that.
constexpr bool needs_greatest_squares(knn_metric_t metric, gpualgo_type_t type) {
  return metric == KNN_METRIC_INNER_PRODUCT || type == GPUALGO_FLOAT64;
}
// For rows that are not on the host. `greatest` is the greatest sum of squares of all rows, or infinity if one of them
// is not admitted. It may be 0 unless needs_greatest_squares().
DataRange measure_range(const Job& job, const IndexedRows& sample, double greatest);

// Only bounds use this sum, so its order is free, and four partial sums run at once.
template <class Real>
double sum_of_squares(const Real* values, int64_t count) {
  double sums[4] = {};
  int64_t j = 0;
  for (; j + 4 <= count; j += 4) {
    for (int lane = 0; lane < 4; ++lane) sums[lane] += static_cast<double>(values[j + lane]) * values[j + lane];
  }
  for (; j < count; ++j) sums[0] += static_cast<double>(values[j]) * values[j];
  return (sums[0] + sums[1]) + (sums[2] + sums[3]);
}

}  // namespace gpualgo::knn
