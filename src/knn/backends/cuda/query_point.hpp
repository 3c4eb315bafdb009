// What the GPU's scoring filters share. Each rounds rows and queries to points, and gives a nearer row a higher score.
#pragma once

#include <limits>

namespace gpualgo::knn {

inline constexpr int kTileRows = 128;
inline constexpr int kTileQueries = 256;

// Every score is above the first of these cutoffs, and none is above the second.
inline constexpr float kLowestCutoff = -std::numeric_limits<float>::infinity();
inline constexpr float kHighestCutoff = std::numeric_limits<float>::infinity();

// What a filter's bounds need to know of one query.
struct QueryPoint {
  double squares;       // The sum of the squares of the query as given.
  double length;        // The length of its rounded point.
  double displacement;  // How far rounding moved the point.
  double overhang;      // For points in bytes: how far clamping moved the point.
};

}  // namespace gpualgo::knn
