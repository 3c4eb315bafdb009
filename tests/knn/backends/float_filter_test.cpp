// The CPU's float32 filter, on rows that float32 can hardly or not at all tell apart. Fitting on `auto` builds no
// index.
#include <cmath>

#include "knn/support.hpp"

using namespace testing;

namespace {

// Returns the report of the last set of instructions.
knn_report_t compare_without_index(const Data& rows, const Data& queries, knn_metric_t metric, int64_t k) {
  const Lists wanted = search(make_context(GPUALGO_BACKEND_REFERENCE), fit(nullptr, rows, metric), &queries, k);
  Lists found;
  for (const gpualgo_vectors_t vectors : {GPUALGO_VECTORS_PORTABLE, GPUALGO_VECTORS_AVX2, GPUALGO_VECTORS_BEST}) {
    const Context context = make_context(GPUALGO_BACKEND_CPU, 1);
    assert_ok(gpualgo_context_set_vectors(context, vectors));
    found = search(context, fit(nullptr, rows, metric), &queries, k);
    assert_true(found.same_as(wanted));
  }
  return found.report;
}

}  // namespace

// Each row is one point, moved by about a unit in the last place of float32, so rounding scrambles the rows' order.
TEST(rows_within_rounding_of_each_other) {
  uint64_t seed = 0;
  for (const int64_t width : {1, 5, 16, 45, 300}) {
    for (const double scale : {1e-44, 1e-21, 1e-9, 1.0, 1e14, 1e19, 1e38}) {
      for (const double spread : {3e-8, 1e-6}) {
        const Data point = make_data(Shape::uniform, 1, width, ++seed, GPUALGO_FLOAT64);
        const auto around = [&](int64_t count, double radius, bool as_floats) {
          Data made = make_data(Shape::uniform, count, width, ++seed, GPUALGO_FLOAT64);
          for (int64_t i = 0; i < count * width; ++i) {
            made.doubles[i] = scale * (point.doubles[i % width] + radius * made.doubles[i]);
          }
          return as_floats ? Data{width, {}, {made.doubles.begin(), made.doubles.end()}} : made;
        };
        const uint64_t choice = seeded(seed)();
        const Data rows = around(200, spread, choice % 2 == 0);
        const Data queries = around(choice / 2 % 2 == 0 ? 1 : 7, choice / 4 % 2 == 0 ? spread : 1, choice / 8 % 2 == 0);
        for (const knn_metric_t metric : kMetrics) compare_without_index(rows, queries, metric, 4);
      }
    }
  }
}

TEST(rows_of_growing_size_and_zero_rows) {
  Data rows = make_data(Shape::uniform, 900, 33, 1);
  for (int64_t i = 0; i < std::ssize(rows.floats); ++i) {
    const int row = static_cast<int>(i / 33);
    rows.floats[i] = row % 50 == 7 ? 0 : std::ldexp(rows.floats[i], row / 8 - 70);
  }
  for (const int64_t count : {2, 70}) {
    Data queries = make_data(Shape::uniform, count, 33, 2);
    for (int64_t i = 0; i < std::ssize(queries.floats) / 2; ++i) queries.floats[i] *= -1;
    for (const knn_metric_t metric : kMetrics) compare_without_index(rows, queries, metric, 20);
  }
}

TEST(a_radius_among_allowed_rows_keeps_the_rows_that_lie_exactly_on_it) {
  const Context reference = make_context(GPUALGO_BACKEND_REFERENCE);
  const std::vector<uint8_t> bitmap(125, 0xb7);
  for (int index = 0; index < kShapes; ++index) {
    const gpualgo_type_t type = index % 2 == 0 ? GPUALGO_FLOAT64 : GPUALGO_FLOAT32;
    const Data queries = make_data(static_cast<Shape>(index), index % 3 == 0 ? 1 : 18, 35, 2, type);
    const knn_rows_t given = queries.rows();
    for (const knn_metric_t metric : kMetrics) {
      Model model;
      const Data rows = make_data(static_cast<Shape>(index), 1000, 35, 1, type);
      assert_ok(knn_model_select(nullptr, fit(nullptr, rows, metric), bitmap.data(), 1000, model.out()));
      const double radius = search_and_compare(make_context(), model, &queries, 90).distances[89];
      std::vector<int64_t> found(given.count);
      std::vector<int64_t> wanted(given.count);
      assert_ok(knn_model_count_radius(make_context(), model, &given, radius, nullptr, found.data(), nullptr));
      assert_ok(knn_model_count_radius(reference, model, &given, radius, nullptr, wanted.data(), nullptr));
      assert_true(found == wanted && found[0] >= 90);
    }
  }
}

TEST(few_more_than_k_rows_are_refined) {
  const Data rows = make_data(Shape::clusters, 5000, 40, 1);
  for (const knn_metric_t metric : kMetrics) {
    for (const auto& [count, k] : {std::pair(1, 3), {20, 10}, {50, 700}}) {
      const knn_report_t report = compare_without_index(rows, make_data(Shape::clusters, count, 40, 2), metric, k);
      assert_in_range(report.exact_distances / count, k, 2 * k + 20);
    }
  }
}

TEST(rows_that_round_alike_are_searched_exhaustively) {
  Data rows = make_data(Shape::uniform, 2000, 20, 1, GPUALGO_FLOAT64);
  Data queries = make_data(Shape::uniform, 9, 20, 2, GPUALGO_FLOAT64);
  for (Data* data : {&rows, &queries}) {
    for (double& value : data->doubles) value += 1e9;
  }
  assert_int_equal(compare_without_index(rows, queries, KNN_METRIC_EUCLIDEAN, 3).exhaustive_queries, 9);
}

// These shapes have several tasks, several tiles of refined rows, a last group of three vectors of queries, and for the
// cosine sums of squares that are computed beforehand.
TEST(many_queries_among_few_wide_rows) {
  for (const gpualgo_type_t type : {GPUALGO_FLOAT32, GPUALGO_FLOAT64}) {
    Data rows = make_data(Shape::clusters, 203, 531, 1, type);
    std::fill_n(rows.floats.begin(), std::min<size_t>(rows.floats.size(), 531), 0.0F);
    const Data queries = make_data(Shape::clusters, 230, 531, 2, type);
    for (const knn_metric_t metric : kMetrics) compare_without_index(rows, queries, metric, 25);
  }
}
