// Each of the GPU's filters on the data that it is for, and on data that it must give up on.
#include <algorithm>
#include <cmath>

#include "knn/backends/row_permutation.hpp"
#include "knn/backends/tuning.hpp"
#include "knn/support.hpp"
#include "support/device_array.hpp"

using namespace testing;

namespace {

// `rows` holds whole numbers from 0 to 255, and is left with the values that the model has.
Model fit_bytes(Data& rows, gpualgo_type_t type, knn_metric_t metric) {
  for (float& value : rows.floats) value -= type == GPUALGO_INT8 ? 128 : 0;
  std::vector<uint8_t> bytes(rows.floats.size());
  std::ranges::transform(rows.floats, bytes.begin(), [](float value) { return static_cast<int>(value); });
  const DeviceArray values(bytes);
  const knn_rows_t given{sizeof given, values.data(), rows.count(), rows.width, type, GPUALGO_MEMORY_DEVICE};
  const knn_fit_options_t options{sizeof options, metric};
  Model model;
  assert_ok(knn_model_fit(make_context(), &given, &options, model.out()));
  return model;
}

// The reference is too slow for the larger cases.
knn_report_t compare_with_cpu(const knn_model_t* model, const Data& queries, int64_t k) {
  const Lists lists = search(make_context(), model, &queries, k);
  assert_ok(lists.status);
  assert_true(lists.same_as(search(make_context(GPUALGO_BACKEND_CPU), model, &queries, k)));
  return lists.report;
}

// Like the dark patches of photographs: two rows in five are all but equal, and far from the others.
Data crowded(int64_t count, uint64_t seed) {
  Data data = make_data(Shape::bytes, count, 16, seed);
  for (int64_t i = 0; i < count * 16; ++i) {
    if (i / 16 % 5 < 2) data.floats[i] = data.floats[i] > 150 ? 254 : 255;
  }
  return data;
}

// Each row is one of the same `clusters` points, with one value changed a little.
Data clustered(int64_t count, int64_t clusters, uint64_t seed) {
  const Data centres = make_data(Shape::bytes, clusters, 16, 0);
  Data data = make_data(Shape::bytes, count, 16, seed);
  for (int64_t i = 0; i < count * 16; ++i) {
    data.floats[i] = centres.floats[i % (clusters * 16)] + (i % 16 == 0 ? data.floats[i] / 4096 : 0);
  }
  return data;
}

}  // namespace

TEST(small_inputs_of_bytes_in_every_number_of_chunks) {
  for (const int64_t width : {7, 64, 100, 128, 208, 500, 768, 1024, 1025}) {
    const gpualgo_type_t type = width % 3 == 2 ? GPUALGO_UINT8 : GPUALGO_INT8;
    Data rows = make_data(Shape::bytes, 700, width, 1);
    const Model model = fit_bytes(rows, type, KNN_METRIC_EUCLIDEAN);
    // Some queries are rows, some lie between whole numbers, and some lie beyond the range of the type.
    Data queries{width, {}, {rows.floats.begin(), rows.floats.begin() + 41 * width}};
    for (int64_t i = 20 * width; i < 41 * width; ++i) queries.floats[i] *= i < 30 * width ? 0.97F : 1.3F;
    const knn_report_t report = search_and_compare(make_context(), model, &queries, 4).report;
    assert_int_equal(report.exhaustive_queries, 0);
  }
}

TEST(small_inputs_with_long_lists) {
  const Data queries = make_data(Shape::bytes, 3, 9, 2);
  search_and_compare(make_context(), fit(make_context(), make_data(Shape::bytes, 5000, 9, 1)), &queries, 2500);
}

TEST(small_inputs_with_enough_queries_to_sort_for_a_tree) {
  const Data queries = make_data(Shape::uniform, gpualgo::knn::kFewestSortedTreeQueries + 3, 3, 2);
  const Model model = fit(make_context(), make_data(Shape::uniform, 1100, 3, 1));
  assert_int_equal(search_and_compare(make_context(), model, &queries, 2).report.exhaustive_queries, 0);
}

TEST(small_inputs_that_crowd_together_need_only_their_marked_rows) {
  Data rows = crowded(20'000, 1);
  const Data queries = crowded(35, 2);
  const auto check = [&](const Context& context, const Model& model) {
    const knn_report_t report = search_and_compare(context, model, &queries, 3).report;
    assert_int_equal(report.exhaustive_queries, 0);
    assert_in_range(report.exact_distances, 20'000, 14 * 9000);
  };
  const Context portable = make_context();
  assert_ok(gpualgo_context_set_vectors(portable, GPUALGO_VECTORS_PORTABLE));
  check(portable, fit(portable, rows));
  check(make_context(), fit(make_context(), rows));
  check(make_context(), fit(make_context(), rows, KNN_METRIC_MANHATTAN));
  check(make_context(), fit_bytes(rows, GPUALGO_UINT8, KNN_METRIC_EUCLIDEAN));
}

TEST(large_tight_clusters_get_a_second_try) {
  constexpr int64_t kRows = 480'000;
  for (const knn_metric_t metric : {KNN_METRIC_EUCLIDEAN, KNN_METRIC_COSINE, KNN_METRIC_MANHATTAN}) {
    const auto exhaustive_in = [&](int64_t clusters) {
      const Model model = fit(make_context(), clustered(kRows, clusters, 1), metric);
      return compare_with_cpu(model, clustered(300, clusters, 2), 5).exhaustive_queries;
    };
    assert_in_range(exhaustive_in(67), 0, 30);
    assert_int_equal(exhaustive_in(7), 300);
  }
}

TEST(bytes_and_manhattan_refine_few_rows) {
  for (const int64_t width : {20, 128, 300}) {
    Data rows = make_data(Shape::bytes, 40'000, width, 1);
    for (const int64_t count : {2, 1100}) {
      const Data queries = make_data(Shape::bytes, count, width, 2);
      for (const Model& model :
           {fit_bytes(rows, GPUALGO_UINT8, KNN_METRIC_EUCLIDEAN), fit_bytes(rows, GPUALGO_UINT8, KNN_METRIC_MANHATTAN),
            fit(make_context(), rows, KNN_METRIC_MANHATTAN)}) {
        assert_in_range(compare_with_cpu(model, queries, 10).exact_distances / count, 10, 1000);
      }
    }
  }
}

TEST(a_large_k_refines_little_more_than_k_rows) {
  Data rows = make_data(Shape::bytes, 60'000, 24, 1);
  for (const Model& model : {fit(make_context(), rows), fit(make_context(), rows, KNN_METRIC_MANHATTAN),
                             fit_bytes(rows, GPUALGO_UINT8, KNN_METRIC_EUCLIDEAN)}) {
    for (const auto& [count, k] : {std::pair(40, 1023), {40, 1024}, {3, 2048}, {70, 9000}, {2, 60'000}}) {
      const knn_report_t report = compare_with_cpu(model, make_data(Shape::bytes, count, 24, 2), k);
      assert_in_range(report.exact_distances / count, k, 3 * k);
    }
  }
}

TEST(long_lists_from_shards_with_fewer_than_k_rows) {
  const Context context = make_context();
  assert_ok(gpualgo_context_set_devices(context, std::array{0, 0, 0}.data(), 3));
  const Data queries = make_data(Shape::duplicates, 35, 9, 2);
  search_and_compare(context, fit(nullptr, make_data(Shape::duplicates, 3000, 9, 1)), &queries, 2900);
}

TEST(a_cutoff_that_was_guessed_too_high_is_noticed) {
  // The first 40 positions are far nearer than the rest, so their scores promise more such rows.
  Data rows = make_data(Shape::uniform, 20'000, 20, 1);
  const auto permutation = gpualgo::knn::RowPermutation::over(20'000);
  for (int64_t position = 0; position < 40; ++position) rows.floats[permutation.row_at(position) * 20] += 9;
  Data queries = make_data(Shape::uniform, 40, 20, 2);
  for (int64_t query = 0; query < 40; query += 2) queries.floats[query * 20] += 9;
  for (const int64_t k : {50, 1100}) {
    const Lists lists = search_and_compare(make_context(), fit(make_context(), rows), &queries, k);
    assert_int_equal(lists.report.exhaustive_queries, 20);
  }
}

TEST(scores_that_mislead_are_caught) {
  // Rows beyond the range of fp16 are clamped, and then look nearer to a far query than they are.
  Data rows = make_data(Shape::uniform, 5000, 4, 1, GPUALGO_FLOAT64);
  rows.doubles[4 * 10] = 1e7;
  rows.doubles[4 * 20] = 1e5;
  rows.doubles[4 * 20 + 1] = 500;
  const Data queries{4, {1e5, 0.5, 0.5, 0.5}};
  assert_int_equal(search_and_compare(make_context(), fit(make_context(), rows), &queries, 1).rows[0], 20);
}

TEST(trees_of_every_width_skip_most_rows) {
  for (int64_t width = 1; width <= gpualgo::knn::kMostGpuTreeColumns; ++width) {
    for (const Shape shape : {Shape::uniform, Shape::clusters, Shape::duplicates, Shape::far_from_origin}) {
      const Data rows = make_data(shape, std::max(int64_t{30'000}, gpualgo::knn::kGpuTreeRowsOverFilter << 2 * width),
                                  width, 1, width % 2 == 0 ? GPUALGO_FLOAT32 : GPUALGO_FLOAT64);
      const Model model = fit(nullptr, rows, kMetrics[(width + static_cast<int>(shape)) % 3]);
      const knn_report_t report = compare_with_cpu(model, make_data(shape, 2500, width, 2, GPUALGO_FLOAT64), 9);
      assert_in_range(report.exact_distances / 2500, 9, rows.count() / 10);
    }
  }
}

TEST(a_tree_keeps_long_lists_in_global_memory) {
  const Model model = fit(nullptr, make_data(Shape::uniform, 200'000, 2, 1));
  assert_int_equal(compare_with_cpu(model, make_data(Shape::uniform, 6000, 2, 2), 100).exhaustive_queries, 0);
}

TEST(a_tree_gives_up_on_the_centre_of_a_circle) {
  Data rows{2};
  for (int row = 0; row < 50'000; ++row) rows.doubles.insert(rows.doubles.end(), {std::cos(row), std::sin(row)});
  const Data queries{2, {0.9, 0.1, 0, 0}};
  const Lists lists = search_and_compare(make_context(), fit(make_context(), rows), &queries, 3);
  assert_int_equal(lists.report.exhaustive_queries, 1);
}
