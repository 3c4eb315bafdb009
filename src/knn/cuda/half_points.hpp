// The GPU filter's points, in half precision: their layout, and the bound on what tensor cores make of them.
// Free of CUDA's headers, so that tests without a GPU reach it.
#pragma once

#include <cmath>
#include <limits>

#include "knn/embedding.hpp"

namespace gpualgo::knn {

// One matrix instruction takes 16 columns, a "step", of a "group" of 16 points.
inline constexpr int kStepColumns = 16;
inline constexpr int kGroupPoints = 16;
inline constexpr int kTileRows = 128;
inline constexpr int kTileQueries = 256;

GPUALGO_HOST_DEVICE constexpr int64_t steps_for(int64_t width) {
  return width <= kStepColumns ? 1 : round_up(ceil_div(width, kStepColumns), 2);
}

// Points are stored as [tile][step][group][lane][register][half], each lane's 16 bytes being its operand of
// mma.m16n8k16. So a tile's steps are copied as plain runs of bytes, and read without bank conflicts.
// A group of rows is one A operand; a group of queries is two B operands, of 8 queries each.
GPUALGO_HOST_DEVICE constexpr int64_t half_index(bool is_query, int64_t point, int64_t column, int64_t steps) {
  const int64_t tile_points = is_query ? kTileQueries : kTileRows;
  const int64_t tile_step = point / tile_points * steps + column / kStepColumns;
  const int64_t group = tile_step * (tile_points / kGroupPoints) + point % tile_points / kGroupPoints;
  const int64_t lane = point % 8 * 4 + column % 8 / 2;
  const int64_t later_point = point % kGroupPoints / 8;
  const int64_t later_column = column % kStepColumns / 8;
  const int64_t operand = is_query ? 2 * later_point + later_column : later_point + 2 * later_column;
  return ((group * 32 + lane) * 4 + operand) * 2 + column % 2;
}

struct HalfQuery {
  double squares;  // Of the query as given.
  double length;   // Of its rounded point.
  double moved;    // By rounding.
};

struct HalfGrid {
  static constexpr int64_t kWidest = 1 << 16;
  static constexpr double kLargest = 0x1p15;
  static constexpr double kSmallest = 0x1p-14;  // Less becomes 0, so nothing depends on subnormal halves.
  // The assumption about tensor cores: a step errs by at most this share of the sum of its terms' magnitudes.
  // Truncating each of its 17 terms and its result to float32 would come to 18 parts in 2^23; this allows 64.
  static constexpr double kErrorPerStep = 0x1p-17;

  Embedding embedding;
  double scale = 1;
  int64_t steps = 1;

  static HalfGrid over(const Frame& frame, int64_t width) {
    // Typical coordinates sit mid-way in the range of halves. The cap keeps a squared height within float32.
    const double most = frame.embedding.metric == KNN_METRIC_INNER_PRODUCT ? 0x1p20 : kInfinity;
    return {frame.embedding, std::fmin(16 / frame.reach, most), steps_for(width)};
  }

  // Clamping never moves two points apart, so it needs no allowance.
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
  GPUALGO_HOST_DEVICE float cutoff(const HalfQuery& query, double key) const {
    const double radius = embedding.radius(key, query.squares) * scale + query.moved;
    const double row_moved =
        0x1.01p-11 * (query.length + radius) + kSmallest * std::sqrt(static_cast<double>(steps * kStepColumns));
    const double reach = (radius + row_moved) * (1 + 1e-9);
    const double row_length = query.length + reach;
    // The extra step covers rounding the bias and this cutoff to float32.
    const double error =
        static_cast<double>(steps + 1) * kErrorPerStep * (query.length * row_length + row_length * row_length / 2);
    const double least = (query.length * query.length - reach * reach) / 2 - error;
    return least > -1e37 ? static_cast<float>(least) : -std::numeric_limits<float>::infinity();
  }
};

}  // namespace gpualgo::knn
