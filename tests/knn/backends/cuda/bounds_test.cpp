// The bounds and layouts of the GPU's scoring filters, which need no GPU to check.
#include <algorithm>
#include <cmath>
#include <set>

#include "knn/backends/cuda/byte_points.hpp"
#include "knn/backends/cuda/fp16_points.hpp"
#include "knn/support.hpp"

using namespace gpualgo;
using namespace gpualgo::knn;
using testing::Data;
using testing::make_data;
using testing::Shape;

namespace {

struct RoundedPoint {
  std::vector<double> coordinates;
  double squares = 0;
  double displacement_squares = 0;
};

RoundedPoint round_to_fp16(const Fp16Quantizer& quantizer, const DataRange& data_range, const double* values,
                           double factor) {
  RoundedPoint point;
  for (size_t j = 0; j < data_range.medians.size(); ++j) {
    const double exact = quantizer.coordinate(values[j], factor, data_range.medians[j]);
    int exponent = 0;
    const double fraction = std::frexp(Fp16Quantizer::flushed(exact), &exponent);
    const double rounded = std::ldexp(std::nearbyint(std::ldexp(fraction, 11)), exponent - 11);
    point.coordinates.push_back(rounded);
    point.squares += rounded * rounded;
    point.displacement_squares += (rounded - exact) * (rounded - exact);
  }
  return point;
}

// The least (-1) or the most (1) that a tensor core may return under the stated assumption.
double extreme_score(const Fp16Quantizer& quantizer, const RoundedPoint& query, const RoundedPoint& row, float bias,
                     int side) {
  double score = bias;
  double magnitudes = std::fabs(bias);
  for (size_t j = 0; j < row.coordinates.size(); ++j) {
    score += query.coordinates[j] * row.coordinates[j];
    magnitudes += std::fabs(query.coordinates[j] * row.coordinates[j]);
  }
  return score + static_cast<double>(side * quantizer.steps) * Fp16Quantizer::kErrorPerStep * magnitudes;
}

// Returns the pairs checked. Each row must pass the cutoff for its own key, the tightest that it can meet.
// Unless a point is clamped, the cutoff that its score suggests must be no tighter.
int64_t check_bound(const Data& rows, const Data& queries, knn_metric_t metric) {
  const int64_t width = rows.width;
  const DataRange data_range = measure_range(Job(), {{rows.doubles.data(), rows.count(), width}, metric});
  if (!data_range.usable) return 0;
  const Fp16Quantizer quantizer = Fp16Quantizer::over(data_range, width);
  int64_t pairs = 0;
  for (int64_t i = 0; i < rows.count(); ++i) {
    const double* row = &rows.doubles[i * width];
    const double row_squares = sum_of_squares(row, width);
    const RoundedPoint x = round_to_fp16(quantizer, data_range, row, quantizer.embedding.row_factor(row_squares));
    for (const double* query : {row, &queries.doubles[i * width], &rows.doubles[(i * 7 + 1) % rows.count() * width]}) {
      const double squares = sum_of_squares(query, width);
      if (!quantizer.embedding.admits_query(squares)) continue;
      const RoundedPoint q = round_to_fp16(quantizer, data_range, query, quantizer.embedding.query_factor(squares));
      const double key = with_metric(metric, [&](auto m) { return exact_key<m()>(query, row, width, nullptr); });
      const QueryPoint point{squares, std::sqrt(q.squares), std::sqrt(q.displacement_squares), 0};
      const float bias = quantizer.bias(x.squares, row_squares);
      const float cutoff = quantizer.cutoff(point, key);
      assert_true(extreme_score(quantizer, q, x, bias, -1) > cutoff);
      if (std::max(x.squares, q.squares) < Fp16Quantizer::kLargest * Fp16Quantizer::kLargest) {
        assert_true(quantizer.likely_cutoff(point, static_cast<float>(extreme_score(quantizer, q, x, bias, 1))) <=
                    cutoff);
      }
      ++pairs;
    }
  }
  return pairs;
}

struct BytePoint {
  BytePoint(const ByteQuantizer& quantizer, const std::vector<double>& origins, const double* values) {
    for (size_t j = 0; j < origins.size(); ++j) {
      const uint32_t byte = quantizer.round(values[j], origins[j], sums);
      bytes.push_back(quantizer.is_manhattan ? static_cast<int>(byte) : static_cast<int8_t>(byte));
    }
  }

  std::vector<int> bytes;
  ByteQuantizer::Sums sums;
};

// As the kernels compute it, before it is rounded up to float32.
int byte_score(const ByteQuantizer& quantizer, const BytePoint& query, const BytePoint& row) {
  int score = quantizer.is_manhattan ? static_cast<int>(ByteQuantizer::manhattan_bias(row.sums))
                                     : -(static_cast<int>(row.sums.squares) / 2);
  for (size_t j = 0; j < row.bytes.size(); ++j) {
    score += quantizer.is_manhattan ? -std::abs(query.bytes[j] - row.bytes[j]) : query.bytes[j] * row.bytes[j];
  }
  return score;
}

// As check_bound(), for rows whose values `type` holds. Only a score of rounded rows may suggest too tight a cutoff.
int64_t check_byte_bound(const Data& rows, const Data& queries, knn_metric_t metric, gpualgo_type_t type) {
  const int64_t width = rows.width;
  const DataRange data_range = measure_range(Job(), {{rows.doubles.data(), rows.count(), width}});
  if (!data_range.usable) return 0;
  std::vector<double> origins(width);
  const auto quantizer =
      ByteQuantizer::over({{nullptr, rows.count(), width, type}, metric}, data_range, origins.data());
  int64_t pairs = 0;
  for (int64_t i = 0; i < rows.count(); ++i) {
    const double* row = &rows.doubles[i * width];
    const BytePoint x(quantizer, origins, row);
    for (const double* query : {row, &queries.doubles[i * width], &rows.doubles[(i * 7 + 1) % rows.count() * width]}) {
      if (!quantizer.embedding.admits_query(sum_of_squares(query, width))) continue;
      const BytePoint q(quantizer, origins, query);
      const QueryPoint point = quantizer.query_point(0, q.sums);
      const double key = with_metric(metric, [&](auto m) { return exact_key<m()>(query, row, width, nullptr); });
      const int score = byte_score(quantizer, q, x);
      assert_true(score > static_cast<double>(quantizer.cutoff(point, key)));
      if (!quantizer.rounds_rows) {
        assert_true(quantizer.likely_cutoff(point, static_cast<float>(score)) <= quantizer.cutoff(point, key));
      }
      ++pairs;
    }
  }
  return pairs;
}

}  // namespace

TEST(no_row_is_ruled_out_by_its_own_distance) {
  int64_t pairs = 0;
  for (int shape = 0; shape < testing::kShapes; ++shape) {
    for (const int64_t width : {3, 16, 17, 200}) {
      const Data rows = make_data(static_cast<Shape>(shape), 300, width, 1, GPUALGO_FLOAT64);
      const Data queries =
          make_data(static_cast<Shape>((shape + width) % testing::kShapes), 300, width, 2, GPUALGO_FLOAT64);
      for (const knn_metric_t metric : {KNN_METRIC_EUCLIDEAN, KNN_METRIC_COSINE, KNN_METRIC_INNER_PRODUCT}) {
        pairs += check_bound(rows, queries, metric);
      }
    }
  }
  assert_true(pairs > 100'000);
}

TEST(fp16_points_are_laid_out_as_the_instruction_takes_them) {
  for (const bool is_query : {false, true}) {
    std::set<int64_t> places;
    for (int64_t i = 0; i < 512 * 64; ++i) places.insert(fp16_index(is_query, i / 64, i % 64, 4));
    assert_true(places.size() == 512 * 64 && *places.rbegin() == 512 * 64 - 1);
  }
  // Squares of 8 by 8, first along the columns.
  assert_int_equal(fp16_index(false, 1, 2, 1), 10);
  assert_int_equal(fp16_index(false, 0, 8, 1), 64);
  assert_int_equal(fp16_index(true, 8, 0, 1), 128);
}

TEST(no_row_is_ruled_out_by_its_own_distance_in_bytes) {
  int64_t pairs = 0;
  for (int shape = 0; shape < testing::kShapes; ++shape) {
    for (const int64_t width : {3, 17, 1024}) {
      const auto other = static_cast<Shape>((shape + width) % testing::kShapes);
      const Data queries = make_data(other, 100, width, 2, GPUALGO_FLOAT64);
      const Data rounded = make_data(static_cast<Shape>(shape), 100, width, 1, GPUALGO_FLOAT64);
      pairs += check_byte_bound(rounded, queries, KNN_METRIC_MANHATTAN, GPUALGO_FLOAT64);
      const gpualgo_type_t type = shape % 2 == 0 ? GPUALGO_UINT8 : GPUALGO_INT8;
      Data bytes = make_data(Shape::bytes, 100, width, shape, GPUALGO_FLOAT64);
      std::fill_n(bytes.doubles.begin(), width, 0);  // Rows 0 and 1 are as far apart as rows can be.
      std::fill_n(bytes.doubles.begin() + width, width, 255);
      for (double& value : bytes.doubles) value -= type == GPUALGO_INT8 ? 128 : 0;
      for (const knn_metric_t metric : {KNN_METRIC_EUCLIDEAN, KNN_METRIC_MANHATTAN}) {
        pairs += check_byte_bound(bytes, queries, metric, type);
      }
    }
  }
  assert_true(pairs > 30'000);
}

TEST(points_in_bytes_are_laid_out_as_the_kernels_take_them) {
  const ByteQuantizer euclidean{.words = 32};
  const ByteQuantizer manhattan{.is_manhattan = true, .words = 32};
  for (const ByteQuantizer& quantizer : {euclidean, manhattan}) {
    std::set<int64_t> places;
    for (int64_t i = 0; i < 256 * 32; ++i) places.insert(quantizer.word_index(i / 32, i % 32));
    assert_true(places.size() == 256 * 32 && *places.rbegin() == 256 * 32 - 1);
  }
  assert_int_equal(euclidean.word_index(1, 17), 128 + 16 + 1);
  assert_int_equal(manhattan.word_index(1, 17), 17 * 128 + 1);
}
