// The filters' vector loops along a row: rounding a point, and refining candidates.
#pragma once

#include <span>

#include "knn/backends/cpu/quantized_scan.hpp"
#include "knn/model/indexed_rows.hpp"

namespace gpualgo::knn {

// The arrays of a point are padded with zeros to a multiple of this many coordinates.
inline constexpr int64_t kPointPadding = 8;

// A coordinate is (value * factor - origin) * steps_per_unit, clamped to +-extent, and rounded.
struct Rounding {
  const double* origin;
  int64_t padded_width;
  double steps_per_unit;
  double extent;
};

// A rounded point, measured in quantisation steps.
struct RoundedPoint {
  double squares;                 // The sum of the squares of its coordinates.
  double sum;                     // The sum of its coordinates.
  double euclidean_displacement;  // How far rounding moved it.
  double manhattan_displacement;
};

RoundedPoint round_coordinates(gpualgo_vectors_t vectors, const Rounding& rounding, const double* values, double factor,
                               int32_t* coordinates);

struct Refining {
  const IndexedRows& indexed;
  const double* queries;
  const double* query_squares;  // Each query's sum of squares, added in column order.
  const double* nominal;        // 1 for each nominal column and 0 for the others; null if none is. Null for Chebyshev.
};

// Writes the exact key of each pair, whose `position` must have been replaced by its row.
void refine_pairs(gpualgo_vectors_t vectors, const Refining& refining, std::span<const CandidatePair> pairs,
                  double* keys);

}  // namespace gpualgo::knn
