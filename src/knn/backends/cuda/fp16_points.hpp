// The points of the GPU's filter, in fp16: their layout, and the bound on the error of tensor cores.
// No CUDA header is included, so tests need no GPU.
//
// A row's score for a query is q.x - x.x / 2, so a nearer row scores higher. Example with the scale 1: for the query
// (1, 0), the rows (1, 1) and (3, 0) score 0 and -1.5. If the k-th key so far is 1, the cutoff is just under
// (q.q - 1) / 2 = 0, so the first row is a candidate and the second is not.
#pragma once

#include <cmath>

#include "knn/backends/cuda/query_point.hpp"
#include "knn/backends/embedding.hpp"

namespace gpualgo::knn {

// One matrix instruction takes 16 columns, a "step", of a "group" of 16 points.
inline constexpr int kStepColumns = 16;
inline constexpr int kGroupPoints = 16;

GPUALGO_HOST_DEVICE constexpr int64_t steps_for(int64_t width) {
  return width <= kStepColumns ? 1 : round_up(ceil_div(width, kStepColumns), 2);
}

// Points are stored as [tile][step][8 points][8 columns][point][column]. Those squares of 8 by 8 are what the matrix
// instructions load, so a tile's steps are copied as plain runs of bytes, and read without bank conflicts.
inline constexpr int kSquareSide = 8;
inline constexpr int kSquareValues = kSquareSide * kSquareSide;

GPUALGO_HOST_DEVICE constexpr int64_t fp16_index(bool is_query, int64_t point, int64_t column, int64_t steps) {
  const int64_t tile_points = is_query ? kTileQueries : kTileRows;
  const int64_t tile_step = point / tile_points * steps + column / kStepColumns;
  const int64_t square = (tile_step * tile_points + point % tile_points) / kSquareSide * 2 + column / kSquareSide % 2;
  return square * kSquareValues + point % kSquareSide * kSquareSide + column % kSquareSide;
}

// Scales and rounds points to fp16, and turns bounds on keys into cutoffs on scores.
struct Fp16Quantizer {
  static constexpr int64_t kWidest = 1 << 16;
  static constexpr double kLargest = 0x1p15;
  static constexpr double kSmallest = 0x1p-14;  // Smaller values become 0, so nothing depends on subnormals.
  // The assumption about tensor cores: a step errs by at most this share of the sum of its terms' magnitudes.
  // Truncating each of its 17 terms and its result to float32 would come to 18 parts in 2^23; this allows 64.
  static constexpr double kErrorPerStep = 0x1p-17;

  Embedding embedding;
  double scale = 1;
  int64_t steps = 1;

  static Fp16Quantizer over(const DataRange& data_range, int64_t width) {
    // Typical coordinates sit mid-way in the range of fp16. The cap keeps a squared height within float32.
    const double most = uses_products(data_range.embedding.metric) ? 0x1p20 : kInfinity;
    return {data_range.embedding, std::fmin(16 / data_range.half_width, most), steps_for(width)};
  }

  // Clamping never moves two points apart, so it needs no margin.
  GPUALGO_HOST_DEVICE double coordinate(double value, double factor, double origin) const {
    return std::fmin(std::fmax((value * factor - origin) * scale, -kLargest), kLargest);
  }
  GPUALGO_HOST_DEVICE static double flushed(double coordinate) {
    return std::fabs(coordinate) < kSmallest ? 0 : coordinate;
  }

  // A row's score for a query is this plus the dot product of their rounded points.
  GPUALGO_HOST_DEVICE float bias(double rounded_squares, double row_squares) const {
    return static_cast<float>(-(rounded_squares + embedding.squared_height(row_squares) * scale * scale) / 2);
  }

  // Every row whose key is at most `key` scores above this. Such a row is near the query, which bounds its length and
  // so its rounding: far rows, however large, cost nothing.
  GPUALGO_HOST_DEVICE float cutoff(const QueryPoint& query, double key) const {
    return cutoff_within(query, embedding.radius(key, query.squares) * scale);
  }

  // Estimates cutoff() for a row that reaches `score`, without the row's exact key. The estimate errs on the low side,
  // except for clamped points. So it only steers a search, and the search is checked against cutoff() at its end.
  GPUALGO_HOST_DEVICE float likely_cutoff(const QueryPoint& query, float score) const {
    const double seen = std::sqrt(std::fmax(query.length * query.length - 2.0 * score, 0.0));
    const double apart = std::sqrt(seen * seen + 2.1 * score_error(query, seen));
    const double distance = apart + query.displacement + row_displacement(query, apart);
    return cutoff_within(query, distance * (1 + 1e-6) + 2 * embedding.least_radius() * scale);
  }

  // No cutoff of this query is higher.
  GPUALGO_HOST_DEVICE float highest_cutoff(const QueryPoint& query) const { return cutoff_within(query, 0); }

 private:
  // The most that rounding moves a row that is within `distance` of the rounded query.
  GPUALGO_HOST_DEVICE double row_displacement(const QueryPoint& query, double distance) const {
    return 0x1.01p-11 * (query.length + distance) + kSmallest * std::sqrt(static_cast<double>(steps * kStepColumns));
  }

  // The most that such a row's score errs. The extra step covers rounding the bias and the cutoff to float32, and
  // adding the bias last.
  GPUALGO_HOST_DEVICE double score_error(const QueryPoint& query, double distance) const {
    const double row_length = query.length + distance;
    return static_cast<double>(steps + 1) * kErrorPerStep * (query.length * row_length + row_length * row_length / 2);
  }

  GPUALGO_HOST_DEVICE float cutoff_within(const QueryPoint& query, double distance) const {
    const double radius = distance + query.displacement;
    const double max_distance = (radius + row_displacement(query, radius)) * (1 + 1e-9);
    const double least =
        (query.length * query.length - max_distance * max_distance) / 2 - score_error(query, max_distance);
    return least > -1e37 ? static_cast<float>(least) : kLowestCutoff;
  }
};

}  // namespace gpualgo::knn
