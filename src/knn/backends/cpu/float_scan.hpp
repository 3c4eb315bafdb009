// The vector loops of the float32 filter. A score is a distance computed in float32: the sum of squared differences for
// the Euclidean metric and the cosine, and otherwise the key itself.
#pragma once

#include <cstdint>
#include <span>

#include "knn/model/indexed_rows.hpp"
#include "knn/model/row_set.hpp"

namespace gpualgo::knn {

// Tiles have a multiple of this many rows, and the queries are padded to a multiple of kFloatQueryPadding.
inline constexpr int64_t kFloatTileRows = 24;
inline constexpr int64_t kFloatQueryPadding = 16;

// The rows that have passed one query's cutoff, in arrays that the caller has made long enough.
struct Shortlist {
  float* scores;
  int32_t* rows;
  int64_t size = 0;
};

struct FloatTile {
  const float* values;  // Padded with rows of any value.
  float largest;        // The greatest magnitude, before any normalising; 0 for the differences of float32 rows.
};

// Gives `rows` as float32, using `scratch` unless they can be read where they are. For the cosine, each row gets the
// length 1, or is filled with NaN if it is too short for that.
FloatTile load_float_tile(gpualgo_vectors_t vectors, const ArrayView& rows, knn_metric_t metric, float* scratch);

struct FloatScan {
  knn_metric_t metric;
  const float* tile;
  ArrayView stored;  // The tile's rows as they are stored. The rows after them are fetched ahead.
  int64_t first_row;
  const RowSet* allowed;
  // Query after query if takes_queries_as_rows(). Otherwise in groups of kFloatQueryPadding, each column after column.
  const float* queries;
  const float* cutoffs;
  std::span<Shortlist> shortlists;
};

// Few queries would leave most lanes idle, so then the lanes are columns.
constexpr bool takes_queries_as_rows(int64_t queries, int64_t width) { return queries <= 4 && width >= 16 * queries; }

// Appends to each query's shortlist the tile's allowed rows whose scores are not above its cutoff, or are NaN.
void scan_float_tile(gpualgo_vectors_t vectors, const FloatScan& scan);

// A score that k of the list's scores do not exceed, and few more; infinity if there is none. The list needs
// room for kFloatQueryPadding more scores.
float kth_score(gpualgo_vectors_t vectors, const Shortlist& list, int64_t k);

}  // namespace gpualgo::knn
