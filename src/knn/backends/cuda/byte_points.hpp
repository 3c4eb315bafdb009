// The points of the GPU's two integer filters, with a byte for each column: their layouts and their bounds.
// No CUDA header is included, so tests need no GPU.
//
// Euclidean rows of uint8 or int8 are points already, and score q.x - floor(x.x / 2) once 128 is their origin.
// Manhattan rows of any type are rounded to bytes, and score their own displacement less the sum of absolute
// differences. Example with the scale 1: the row (3.4, 7) becomes (3, 7) with the bias 1, and scores 1 - 4 for the
// query (1, 5). If the k-th key so far is 2.5, the cutoff is -3, which that score does not exceed.
#pragma once

#include <algorithm>
#include <cmath>

#include "knn/backends/cuda/query_point.hpp"
#include "knn/backends/embedding.hpp"

namespace gpualgo::knn {

inline constexpr int kWordColumns = 4;

// The Euclidean filter takes a "chunk" of 64 columns of 8 queries at a time. A warp keeps all chunks of its rows in
// registers, so the kernel exists only for some numbers of chunks.
inline constexpr int kChunkColumns = 64;
inline constexpr int kChunkWords = kChunkColumns / kWordColumns;
inline constexpr int kChunkQueries = 8;

GPUALGO_HOST_DEVICE constexpr int64_t chunks_for(int64_t width) {
  const int64_t chunks = ceil_div(width, kChunkColumns);
  return chunks <= 2 ? chunks : round_up(chunks, 4);
}

// Scales and rounds points to bytes, and turns bounds on keys into cutoffs on scores.
struct ByteQuantizer {
  static constexpr int64_t kWidestEuclidean = 1024;
  static constexpr int64_t kWidestManhattan = 1 << 16;  // So that float32 holds every score.
  static constexpr double kLargest = 255;
  static constexpr int kCentre = 128;

  Embedding embedding;  // Always Euclidean: it only says which queries are admitted, and how a key is rounded.
  bool is_manhattan = false;
  bool rounds_rows = false;
  double scale = 1;
  int64_t words = 1;  // Of a point, with its padding.

  // `origins` receives the value in each column that becomes the byte 0.
  static ByteQuantizer over(const IndexedRows& indexed, const DataRange& data_range, double* origins) {
    const int64_t width = indexed.values.width;
    ByteQuantizer quantizer{data_range.embedding, indexed.metric == KNN_METRIC_MANHATTAN,
                            bytes_of(indexed.values.type) > 1};
    quantizer.words = quantizer.is_manhattan ? ceil_div(width, kWordColumns) : chunks_for(width) * kChunkWords;
    if (quantizer.rounds_rows) {
      quantizer.scale = kLargest / 2 / data_range.half_width;
      for (int64_t j = 0; j < width; ++j) origins[j] = data_range.middles[j] - data_range.half_width;
    } else {
      std::fill_n(origins, width, indexed.values.type == GPUALGO_INT8 ? -kCentre : 0);
    }
    return quantizer;
  }

  // Manhattan points are stored as [tile][word][point], so that a thread loads a word of four points at once.
  // Euclidean queries are stored as [8 queries][chunk][query][word], so that a warp loads a chunk at once.
  GPUALGO_HOST_DEVICE int64_t word_index(int64_t point, int64_t word) const {
    if (is_manhattan) return (point / kTileRows * words + word) * kTileRows + point % kTileRows;
    return (point / kChunkQueries * words + word / kChunkWords * kChunkWords) * kChunkQueries +
           point % kChunkQueries * kChunkWords + word % kChunkWords;
  }

  // One point's sums over its columns, in the filter's own norm and before any root.
  struct Sums {
    double squares = 0;
    double displacement = 0;
    double overhang = 0;
  };

  // Returns the byte to store. Clamping never moves two points apart, so it needs no margin.
  GPUALGO_HOST_DEVICE uint32_t round(double value, double origin, Sums& sums) const {
    const double unclamped = (value - origin) * scale;
    const double exact = std::fmin(std::fmax(unclamped, 0.0), kLargest);
    const double rounded = std::rint(exact);
    const auto size = [&](double gap) { return is_manhattan ? std::fabs(gap) : gap * gap; };
    sums.squares += (rounded - kCentre) * (rounded - kCentre);
    sums.displacement += size(rounded - exact);
    sums.overhang += size(unclamped - exact);
    return static_cast<uint32_t>(rounded) ^ (is_manhattan ? 0 : kCentre);
  }

  GPUALGO_HOST_DEVICE QueryPoint query_point(double squares, const Sums& sums) const {
    if (is_manhattan) return {squares, 0, sums.displacement, sums.overhang};
    return {squares, std::sqrt(sums.squares), std::sqrt(sums.displacement), std::sqrt(sums.overhang)};
  }
  GPUALGO_HOST_DEVICE static float manhattan_bias(const Sums& sums) {
    return static_cast<float>(std::ceil(sums.displacement));
  }

  // Every row whose key is at most `key` scores above this.
  GPUALGO_HOST_DEVICE float cutoff(const QueryPoint& query, double key) const {
    return cutoff_within(query, is_manhattan ? key * (1 + embedding.rounding) * scale : embedding.radius(key, 0));
  }

  // Estimates cutoff() for a row that reaches `score`, without the row's exact key. For Manhattan it supposes that the
  // row was displaced about as far as the query, and allows six standard deviations of the rounding errors' sum. It
  // only steers a search, and the search is checked against cutoff() at its end.
  GPUALGO_HOST_DEVICE float likely_cutoff(const QueryPoint& query, float score) const {
    double apart = 0;
    if (is_manhattan) {
      apart = (rounds_rows ? 1 + 3 * std::sqrt(static_cast<double>(words * kWordColumns)) : 0) - score;
    } else {
      const double slack = 1.001 + std::fabs(score) * 0x1p-21;  // For the halved bias, and the score's rounding.
      apart = std::sqrt(std::fmax(query.length * query.length - 2.0 * score + slack, 0.0));
    }
    return cutoff_within(query, (apart + query.displacement + query.overhang) * (1 + 1e-8) + 1e-8);
  }

  // No cutoff of this query is higher.
  GPUALGO_HOST_DEVICE float highest_cutoff(const QueryPoint& query) const { return cutoff_within(query, 0); }

 private:
  // The small terms cover the float64 errors of the coordinates, and rounding the cutoff to float32.
  GPUALGO_HOST_DEVICE float cutoff_within(const QueryPoint& query, double distance) const {
    const double farthest = (distance + query.displacement) * (1 + 1e-9) + 1e-12 * static_cast<double>(words);
    if (is_manhattan) return farthest < 0x1p24 - 1 ? static_cast<float>(-std::floor(farthest) - 1) : kLowestCutoff;
    const double least = (query.length * query.length - farthest * farthest) / 2;
    return least > -0x1p26 ? static_cast<float>(least - 0.125 - std::fabs(least) * 0x1p-23) : kLowestCutoff;
  }
};

}  // namespace gpualgo::knn
