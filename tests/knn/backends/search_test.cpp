// The tuned back ends against the reference, bit for bit.
#include <algorithm>
#include <random>
#include <span>
#include <thread>

#include "knn/support.hpp"

using namespace testing;

namespace {

// One context for each set of instructions, since each has kernels of its own.
std::vector<Context> contexts() {
  std::vector<Context> all{make_context(backend(), 3)};
  for (const gpualgo_vectors_t vectors : {GPUALGO_VECTORS_AVX2, GPUALGO_VECTORS_PORTABLE}) {
    if (backend() == GPUALGO_BACKEND_CUDA && vectors != GPUALGO_VECTORS_PORTABLE) continue;
    assert_ok(gpualgo_context_set_vectors(all.emplace_back(make_context(backend(), 1)), vectors));
  }
  return all;
}

void compare_everywhere(const Data& rows, const Data* queries, knn_metric_t metric, int64_t k) {
  const Model model = fit(make_context(), rows, metric);
  const Lists wanted = search_and_compare(make_context(), model, queries, k);
  for (const Context& context : contexts()) {
    assert_true(search(context, model, queries, k).same_as(wanted));
    // Fitting on `auto` builds no index, so few queries then go through the CPU's float32 filter.
    if (backend() == GPUALGO_BACKEND_CPU)
      assert_true(search(context, fit(nullptr, rows, metric), queries, k).same_as(wanted));
  }
}

}  // namespace

TEST(every_shape_and_metric) {
  for (int index = 0; index < kShapes; ++index) {
    const auto shape = static_cast<Shape>(index);
    for (const gpualgo_type_t type : {GPUALGO_FLOAT32, GPUALGO_FLOAT64}) {
      for (const int64_t width : {2, 7, 40}) {
        const Data rows = make_data(shape, 1500, width, 1, type);
        const Data queries = make_data(shape, width == 7 ? 19 : 37, width, 2, type);
        for (const knn_metric_t metric : kMetrics) compare_everywhere(rows, &queries, metric, 5);
      }
    }
  }
}

TEST(widths_from_1_to_1000) {
  for (const int64_t width : {1, 3, 4, 5, 15, 16, 17, 31, 32, 33, 64, 65, 96, 127, 128, 129, 257, 784, 1000}) {
    const Data rows = make_data(Shape::uniform, 700, width, width);
    const Data queries = make_data(Shape::uniform, width % 2 == 0 ? 35 : 13, width, 0);
    for (const knn_metric_t metric : kMetrics) compare_everywhere(rows, &queries, metric, 3);
  }
}

TEST(sizes_across_tile_edges) {
  const Data few = make_data(Shape::uniform, 33, 20, 2);
  for (const int64_t count : {1, 2, 31, 32, 33, 127, 128, 129, 511, 512, 513, 575, 576, 577, 2047, 2048, 2049}) {
    for (const knn_metric_t metric : {KNN_METRIC_EUCLIDEAN, KNN_METRIC_MANHATTAN}) {
      compare_everywhere(make_data(Shape::uniform, count, 20, 1), &few, metric, std::min<int64_t>(count, 4));
    }
  }
  const Data rows = make_data(Shape::uniform, 1200, 20, 1);
  for (const int64_t count : {0, 1, 5, 6, 7, 16, 17, 32, 64, 65, 255, 256, 257, 481}) {
    const Data queries = make_data(Shape::uniform, count, 20, 2);
    for (const knn_metric_t metric : {KNN_METRIC_EUCLIDEAN, KNN_METRIC_CHEBYSHEV}) {
      compare_everywhere(rows, &queries, metric, 2);
    }
  }
}

TEST(random_mixtures_of_shapes_types_and_sizes) {
  std::mt19937_64 random = seeded(7);
  for (int round = 0; round < 80; ++round) {
    const auto pick = [&](int64_t low, int64_t high) {
      return low + static_cast<int64_t>(random() % (high - low + 1));
    };
    const auto any_type = [&] { return pick(0, 1) == 0 ? GPUALGO_FLOAT32 : GPUALGO_FLOAT64; };
    const int64_t width = pick(1, pick(1, 70));
    const auto shape = static_cast<Shape>(pick(0, kShapes - 1));
    const gpualgo_type_t row_type = any_type();
    const Data rows = make_data(shape, pick(500, 4000), width, round, row_type);
    // Half of the time, the queries lie nowhere near the rows.
    const Shape query_shape = round % 2 == 0 ? shape : static_cast<Shape>(pick(0, kShapes - 1));
    const gpualgo_type_t query_type = any_type();
    const Data queries = make_data(query_shape, pick(1, 60), width, 1000 + round, query_type);
    compare_everywhere(rows, &queries, kMetrics[round % kMetrics.size()], pick(1, 20));
  }
}

TEST(any_k_up_to_the_row_count) {
  const Data queries = make_data(Shape::bytes, 34, 5, 2);
  for (const int64_t k : {1, 33, 100, 1025, 2600}) {
    compare_everywhere(make_data(Shape::bytes, k < 1000 ? 6000 : 2600, 5, 1), &queries, KNN_METRIC_EUCLIDEAN, k);
  }
}

TEST(a_large_k_refines_few_more_than_k_rows) {
  for (int index = 0; index < kShapes; ++index) {
    const auto shape = static_cast<Shape>(index);
    const Data queries = make_data(shape, 13, 19, 2);
    compare_everywhere(make_data(shape, 3000, 19, 1), &queries, kMetrics[index % kMetrics.size()], 24 + 15 * index);
  }
  const Data queries = make_data(Shape::uniform, 20, 32, 2);
  for (const knn_metric_t metric : {KNN_METRIC_EUCLIDEAN, KNN_METRIC_MANHATTAN}) {
    const Context cpu = make_context(GPUALGO_BACKEND_CPU, 1);
    const Model model = fit(cpu, make_data(Shape::uniform, 30'000, 32, 1), metric);
    assert_in_range(search_and_compare(cpu, model, &queries, 500).report.exact_distances / 20, 500, 1500);
  }
}

// The CPU's filter visits 1,000 rows with the stride 619, so these near rows are the first that it sees.
TEST(a_bound_that_was_guessed_too_near_is_noticed) {
  Data rows = make_data(Shape::uniform, 1000, 20, 1);
  for (int64_t position = 0; position < 40; ++position) rows.floats[position * 619 % 1000 * 20] += 9;
  Data queries = make_data(Shape::uniform, 13, 20, 2);
  for (int64_t query = 0; query < 13; query += 2) queries.floats[query * 20] += 9;
  compare_everywhere(rows, &queries, KNN_METRIC_EUCLIDEAN, 50);
}

TEST(own_rows_with_duplicates) {
  for (const int64_t width : {2, 12}) {
    for (const knn_metric_t metric : kMetrics) {
      compare_everywhere(make_data(Shape::duplicates, 700, width, 1), nullptr, metric, 3);
    }
  }
}

TEST(few_queries_over_many_rows) {
  const Data rows = make_data(Shape::clusters, 40'000, 48, 1);
  const Data queries = make_data(Shape::clusters, 2, 48, 2);
  for (const knn_metric_t metric : kMetrics) compare_everywhere(rows, &queries, metric, 10);
}

TEST(one_query_without_an_index) {
  for (const auto& [count, width] : {std::pair(9, 32), {30'001, 37}}) {
    const Data rows = make_data(Shape::near_ties, count, width, 1);
    const Data query = make_data(Shape::near_ties, 1, width, 2);
    for (const knn_metric_t metric : kMetrics) {
      const Model model = fit(nullptr, rows, metric);
      for (const Context& context : contexts()) search_and_compare(context, model, &query, 9);
    }
  }
}

TEST(wider_trees) {
  const Data rows = make_data(Shape::bytes, 70'000, 6, 1);
  const Data queries = make_data(Shape::uniform, 20, 6, 2);
  for (const knn_metric_t metric : {KNN_METRIC_EUCLIDEAN, KNN_METRIC_MANHATTAN, KNN_METRIC_CHEBYSHEV}) {
    compare_everywhere(rows, &queries, metric, 7);
  }
}

TEST(nominal_features) {
  std::string text;
  std::mt19937_64 random = seeded(1);
  for (int row = 0; row < 600; ++row) {
    text += std::to_string(random() % 1000) + "e-2,v" + std::to_string(random() % 5) + ",w" + std::to_string(row % 3) +
            ",x\n";
  }
  for (const knn_metric_t metric : {KNN_METRIC_EUCLIDEAN, KNN_METRIC_MANHATTAN, KNN_METRIC_CHEBYSHEV}) {
    const knn_fit_options_t options{sizeof options, metric};
    Model model;
    assert_ok(knn_model_fit_table(make_context(), parse(text), &options, model.out()));
    for (const Context& context : contexts()) search_and_compare(context, model, nullptr, 6);
  }
}

TEST(nominal_features_with_many_values_are_filtered) {
  std::string text;
  std::mt19937_64 random = seeded(1);
  for (int row = 0; row < 6000; ++row) {
    for (int j = 0; j < 11; ++j)
      text += (j % 4 == 1 ? "v" + std::to_string(random() % (3 * j)) : std::to_string(random() % 1000) + "e-3") + ",";
    text += "x\n";
  }
  Data queries = make_data(Shape::uniform, 30, 11, 2);  // Half of the queries have values that no row has.
  for (int64_t i = 0; i < 15 * queries.width; ++i) queries.floats[i] = i % 11 % 4 == 1 ? 2 : queries.floats[i];
  for (const knn_metric_t metric : {KNN_METRIC_EUCLIDEAN, KNN_METRIC_MANHATTAN}) {
    const knn_fit_options_t options{sizeof options, metric};
    Model model;
    assert_ok(knn_model_fit_table(make_context(), parse(text), &options, model.out()));
    for (const Context& context : contexts()) search_and_compare(context, model, &queries, 6);
    const Lists lists = search(make_context(GPUALGO_BACKEND_CPU), model, nullptr, 3);
    assert_in_range(lists.report.exact_distances / 6000, 3, 400);
  }
}

TEST(realistic_data_stays_on_the_fast_path) {
  for (const Shape shape : {Shape::uniform, Shape::unit_vectors, Shape::bytes, Shape::far_from_origin, Shape::outliers,
                            Shape::clusters, Shape::sorted_clusters}) {
    const Data rows = make_data(shape, 20'000, 32, 1);
    const Data queries = make_data(shape == Shape::outliers ? Shape::uniform : shape, 40, 32, 2);
    const Lists lists = search_and_compare(make_context(), fit(make_context(), rows), &queries, 5);
    assert_int_equal(lists.report.exhaustive_queries, 0);
    const bool clustered = shape == Shape::clusters || shape == Shape::sorted_clusters;
    assert_in_range(lists.report.exact_distances / 40, 5, clustered ? 2500 : 500);
  }
  for (const knn_metric_t metric : {KNN_METRIC_COSINE, KNN_METRIC_INNER_PRODUCT}) {
    const Data queries = make_data(Shape::uniform, 40, 32, 2);
    const Model model = fit(make_context(), make_data(Shape::uniform, 20'000, 32, 1), metric);
    assert_in_range(search_and_compare(make_context(), model, &queries, 5).report.exact_distances / 40, 5, 500);
  }
}

// A tight cluster gives a filter its finest grid, on which a zero row is far out of range.
TEST(zero_rows_are_nearest_to_a_query_that_faces_away_from_the_rest) {
  constexpr int64_t kWidth = 24;
  Data rows = make_data(Shape::uniform, 3000, kWidth, 1, GPUALGO_FLOAT64);
  Data queries = make_data(Shape::uniform, 40, kWidth, 2, GPUALGO_FLOAT64);
  for (double& value : rows.doubles) value += 1e5;
  for (int64_t i = 0; i < std::ssize(queries.doubles); ++i) queries.doubles[i] += i < 20 * kWidth ? -1e5 : 1e5;
  for (const int64_t row : {7, 1500, 2999}) std::fill_n(rows.doubles.begin() + row * kWidth, kWidth, 0);
  compare_everywhere(rows, &queries, KNN_METRIC_COSINE, 3);
  const Lists lists = search(make_context(), fit(make_context(), rows, KNN_METRIC_COSINE), &queries, 3);
  assert_true(std::ranges::equal(std::span(lists.rows).first(3), std::array{7, 1500, 2999}));
}

TEST(queries_with_too_many_candidates_take_the_next_method) {
  const Data queries = make_data(Shape::mixed_scales, 40, 8, 2);
  const Model model = fit(make_context(), make_data(Shape::mixed_scales, 30'000, 8, 1));
  // On the CPU that is the float32 filter, whose error is relative.
  const int64_t wanted = backend() == GPUALGO_BACKEND_CPU ? 0 : 40;
  assert_int_equal(search_and_compare(make_context(), model, &queries, 3).report.exhaustive_queries, wanted);
}

TEST(overflow_is_the_same_error_everywhere) {
  for (const int64_t width : {2, 9}) {
    for (const knn_metric_t metric : kMetrics) {
      Data rows = make_data(Shape::uniform, 900, width, 1, GPUALGO_FLOAT64);
      Data queries = make_data(Shape::uniform, 40, width, 2, GPUALGO_FLOAT64);
      rows.doubles[700 * width] = -1.7e308;
      queries.doubles[11 * width] = 1.7e308;
      const Model model = fit(make_context(), rows, metric);
      const Lists lists = search(make_context(), model, &queries, 2);
      assert_fails(lists.status, GPUALGO_OVERFLOW, "overflows float64");
      assert_true(lists.same_as(search(make_context(GPUALGO_BACKEND_REFERENCE), model, &queries, 2)));
    }
  }
}

TEST(rows_larger_than_the_memory_limit) {
  for (const int64_t width : {3, 24}) {
    const Data rows = make_data(Shape::uniform, 20'000, width, 1);
    const Data queries = make_data(Shape::uniform, 800, width, 2);
    const Context context = make_context();
    assert_ok(gpualgo_context_set_memory_limit(context, 1 << 20));
    const Model model = fit(context, rows);
    assert_true(search_and_compare(context, model, &queries, 4).report.shards > 1);
    assert_ok(gpualgo_context_set_memory_limit(context, 100));
    assert_fails(search(context, model, &queries, 4).status, GPUALGO_OUT_OF_MEMORY, "needs");
    search_and_compare(make_context(), model, &queries, 4);
  }
}

TEST(rows_too_wide_for_tiles_within_the_limit) {
  const Context context = make_context(GPUALGO_BACKEND_CPU);
  assert_ok(gpualgo_context_set_memory_limit(context, 1 << 20));
  search_and_compare(context, fit(context, make_data(Shape::uniform, 5, 20'000, 1)), nullptr, 2);
}

TEST(eight_threads_share_a_model_whose_index_is_not_built) {
  const Data queries = make_data(Shape::clusters, 50, 16, 2);
  const Model model = fit(nullptr, make_data(Shape::clusters, 3000, 16, 1));
  const Context context = make_context(backend(), 1);
  std::vector<Lists> answers(8);
  {
    std::vector<std::jthread> threads;
    threads.reserve(answers.size());
    for (Lists& answer : answers) threads.emplace_back([&] { answer = search(context, model, &queries, 4); });
  }
  const Lists wanted = search_and_compare(context, model, &queries, 4);
  for (const Lists& answer : answers) assert_true(answer.same_as(wanted));
}

TEST(cancelling_at_any_stage_leaves_the_model_usable) {
  const Data queries = make_data(Shape::uniform, 300, 10, 2);
  const Model model = fit(nullptr, make_data(Shape::uniform, 3000, 10, 1));
  const Context context = make_context();
  assert_ok(gpualgo_context_set_progress(context, [](void*, const char*, int64_t, int64_t) { return 1; }, nullptr));
  assert_fails(search(context, model, &queries, 3).status, GPUALGO_CANCELLED, "cancelled");
  assert_ok(gpualgo_context_set_progress(context, nullptr, nullptr));
  const Lists wanted = search(make_context(GPUALGO_BACKEND_REFERENCE), model, &queries, 3);
  for (int microseconds = 1; microseconds < 5000; microseconds *= 2) {
    gpualgo_context_cancel(context, 0);
    const std::jthread canceller([&] {
      std::this_thread::sleep_for(std::chrono::microseconds(microseconds));
      gpualgo_context_cancel(context, 1);
    });
    const Lists lists = search(context, model, &queries, 3);
    assert_true(lists.status == GPUALGO_CANCELLED || lists.same_as(wanted));
  }
  assert_true(search(make_context(), model, &queries, 3).same_as(wanted));
}
