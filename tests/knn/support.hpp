// What the KNN tests share: seeded data of awkward shapes, and short forms of the calls.
#pragma once

#include <gpualgo/knn.h>

#include <array>
#include <random>
#include <string>
#include <vector>

#include "support/testing.hpp"

namespace testing {

using Model = Owned<knn_model_t, knn_model_destroy>;
using Table = Owned<knn_table_t, knn_table_destroy>;
using Evaluation = Owned<knn_evaluation_t, knn_evaluation_destroy>;

inline constexpr std::array kMetrics{KNN_METRIC_EUCLIDEAN, KNN_METRIC_MANHATTAN, KNN_METRIC_CHEBYSHEV,
                                     KNN_METRIC_COSINE, KNN_METRIC_INNER_PRODUCT};

inline std::mt19937_64 seeded(uint64_t seed) { return std::mt19937_64(seed); }

enum class Shape {
  uniform,
  clusters,
  sorted_clusters,
  unit_vectors,
  bytes,
  far_from_origin,
  mixed_scales,
  outliers,
  duplicates,
  near_ties,
  sparse,
  denormals,
  extremes,  // Float64 only in earnest: near the edges of where filters may be used.
};
inline constexpr int kShapes = static_cast<int>(Shape::extremes) + 1;

struct Data {
  int64_t width = 1;
  std::vector<double> doubles;
  std::vector<float> floats;  // Used instead, if there are any.
  std::vector<int32_t> classes;
  std::vector<double> targets;

  int64_t count() const { return static_cast<int64_t>(doubles.size() + floats.size()) / width; }
  knn_rows_t rows(int64_t first = 0, int64_t end = -1) const;
};

// Data of one shape and width shares its clusters and offsets, whatever the seed.
Data make_data(Shape shape, int64_t count, int64_t width, uint64_t seed, gpualgo_type_t type = GPUALGO_FLOAT32);

Model fit(const gpualgo_context_t* context, const Data& data, knn_metric_t metric = KNN_METRIC_EUCLIDEAN,
          knn_scaling_t scaling = KNN_SCALING_NONE);

struct Lists {
  gpualgo_status_t status = GPUALGO_OK;
  std::string message;
  std::vector<int64_t> rows;
  std::vector<double> distances;
  knn_report_t report = GPUALGO_INIT(knn_report_t);

  // The same failure, or the same bits.
  bool same_as(const Lists& other) const;
};

// Asserts nothing, so any thread may call it. Null `queries` are the model's own rows.
Lists search(const gpualgo_context_t* context, const knn_model_t* model, const Data* queries, int64_t k,
             const knn_query_options_t* options = nullptr);
// Fails unless the search succeeds with the reference back end's bits.
Lists search_and_compare(const gpualgo_context_t* context, const knn_model_t* model, const Data* queries, int64_t k,
                         const knn_query_options_t* options = nullptr);

Table parse(std::string_view text, knn_read_options_t options = {});
gpualgo_status_t try_parse(std::string_view text, knn_read_options_t options = {},
                           const gpualgo_context_t* context = nullptr);
// "1,2:a 3,?:b": each row's values, then its class or target.
std::string spell(const knn_table_t* table);

// `shape` is NumPy's spelling, such as "(3, 2)".
std::string npy_file(std::string_view type, std::string_view shape, const void* data, size_t bytes);
template <class T>
std::string npy_file(std::string_view type, std::string_view shape, const std::vector<T>& values) {
  return npy_file(type, shape, values.data(), values.size() * sizeof(T));
}
std::string fvecs_file(const std::vector<float>& values, int32_t width);

}  // namespace testing
