// Seeded float32 rows of several shapes, and the handles that the KNN benchmarks need.
#pragma once

#include <gpualgo/knn.h>

#include <cmath>
#include <memory>
#include <random>
#include <vector>

#include "support/timing.hpp"

namespace bench {

enum class Shape { uniform, clusters, unit_vectors, bytes };

inline const char* name_of(Shape shape) {
  constexpr const char* kNames[] = {"uniform", "clusters", "unit vectors", "bytes"};
  return kNames[static_cast<int>(shape)];
}

// Rows and queries of one shape share their cluster centres and mean direction, whatever the seed.
inline std::vector<float> make_values(Shape shape, int64_t rows, int64_t width, uint64_t seed) {
  constexpr int64_t kClusters = 1000;
  constexpr float kClusterSpread = 0.01F;
  std::mt19937_64 random(width);
  std::uniform_real_distribution<float> uniform;
  std::normal_distribution<float> normal;
  std::vector<float> centres(kClusters * width);
  for (float& value : centres) value = uniform(random);
  random.seed(seed);
  std::vector<float> values(rows * width);
  for (float* row = values.data(); row != values.data() + values.size(); row += width) {
    const float* centre = &centres[shape == Shape::clusters ? random() % kClusters * width : 0];
    float squares = 0;
    for (int64_t j = 0; j < width; ++j) {
      row[j] = shape == Shape::uniform    ? uniform(random)
               : shape == Shape::bytes    ? std::floor(std::fmin(255.0F, 60 * std::fabs(normal(random))))
               : shape == Shape::clusters ? centre[j] + kClusterSpread * normal(random)
                                          : centre[j] + 0.3F * normal(random);
      squares += row[j] * row[j];
    }
    for (int64_t j = 0; j < width && shape == Shape::unit_vectors; ++j) row[j] /= std::sqrt(squares);
  }
  return values;
}

inline knn_rows_t rows_of(const std::vector<float>& values, int64_t width) {
  return {sizeof(knn_rows_t), values.data(), std::ssize(values) / width, width, GPUALGO_FLOAT32};
}

using Model = std::unique_ptr<knn_model_t, decltype(&knn_model_destroy)>;
using Table = std::unique_ptr<knn_table_t, decltype(&knn_table_destroy)>;

inline Model fit(const gpualgo_context_t* context, const knn_rows_t& rows, knn_metric_t metric = KNN_METRIC_EUCLIDEAN) {
  const knn_fit_options_t options{sizeof options, metric};
  knn_model_t* model = nullptr;
  check(knn_model_fit(context, &rows, &options, &model));
  return {model, knn_model_destroy};
}

inline Table read_table(const gpualgo_context_t* context, const char* path,
                        const knn_read_options_t* options = nullptr) {
  knn_table_t* table = nullptr;
  check(knn_table_read(context, path, options, &table));
  return {table, knn_table_destroy};
}

}  // namespace bench
