// What only the cuda back end has: the strategies, device lists, device arrays and streams.
#include <cuda_runtime_api.h>

#include <cmath>
#include <span>

#include "capi/knn/handles.hpp"
#include "knn/backends/cuda/plan.hpp"
#include "knn/backends/row_permutation.hpp"
#include "knn/support.hpp"
#include "support/device_array.hpp"

using namespace testing;

namespace {

knn_rows_t rows_at(const Data& data, const DeviceArray<float>& values) {
  knn_rows_t rows = data.rows();
  rows.values = values.data();
  rows.memory = GPUALGO_MEMORY_DEVICE;
  return rows;
}

constexpr knn_query_options_t kToDevice{.struct_size = sizeof kToDevice, .output_memory = GPUALGO_MEMORY_DEVICE};

Lists search_on_device(const gpualgo_context_t* context, const knn_model_t* model, const Data& queries, int64_t k) {
  const DeviceArray values(queries.floats);
  const DeviceArray found(std::vector<int64_t>(queries.count() * k));
  const DeviceArray distances(std::vector<double>(queries.count() * k));
  const knn_rows_t rows = rows_at(queries, values);
  const gpualgo_status_t status =
      knn_model_search(context, model, &rows, k, &kToDevice, found.data(), distances.data(), nullptr);
  return {status, gpualgo_last_error(), found.on_host(), distances.on_host()};
}

// The second has the kernels for any GPU, where the first may have this one's own.
std::vector<Context> both_kinds_of_kernels() {
  std::vector<Context> contexts{make_context(), make_context()};
  assert_ok(gpualgo_context_set_vectors(contexts[1], GPUALGO_VECTORS_PORTABLE));
  return contexts;
}

Model fit_on_device(const gpualgo_context_t* context, const Data& data, knn_fit_options_t options = {}) {
  const DeviceArray values(data.floats);
  const knn_rows_t rows = rows_at(data, values);
  options.struct_size = sizeof options;
  Model model;
  assert_ok(knn_model_fit(context, &rows, &options, model.out()));
  return model;
}

bool has_rows_on_host(const knn_model_t* model) { return model->model.segments()[0].all->has_rows_on_host(); }

std::string saved(const knn_model_t* model) {
  std::string bytes(1 << 20, '?');
  int64_t size = 0;
  assert_ok(knn_model_serialize(nullptr, model, bytes.data(), std::ssize(bytes), &size));
  return bytes.substr(0, size);
}

Context context_with_devices(const std::vector<int32_t>& devices) {
  Context context = make_context();
  assert_ok(gpualgo_context_set_devices(context, devices.data(), static_cast<int32_t>(devices.size())));
  return context;
}

}  // namespace

// compute-sanitizer runs the cases that start with `small_inputs`.
TEST(small_inputs_reach_every_kernel) {
  for (const int64_t width : {2, 11, 20, 40, 270}) {
    for (const knn_metric_t metric : std::span(kMetrics).first(width <= 11 ? std::size(kMetrics) : 1)) {
      const Model model = fit_on_device(make_context(), make_data(Shape::uniform, 1100, width, 1), {.metric = metric});
      for (const int64_t count : {int64_t{3}, gpualgo::knn::kFewQueries + 1}) {
        const Data queries = make_data(Shape::uniform, count, width, 2);
        const Lists wanted = search(make_context(GPUALGO_BACKEND_REFERENCE), model, &queries, 3);
        for (const Context& context : both_kinds_of_kernels()) {
          assert_true(search_on_device(context, model, queries, 3).same_as(wanted));
        }
      }
    }
  }
  const Data queries = make_data(Shape::uniform, 5, 6, 2);
  const Model model = fit(make_context(), make_data(Shape::uniform, 700, 6, 1));
  for (const knn_strategy_t strategy : {KNN_STRATEGY_THREAD, KNN_STRATEGY_BLOCK, KNN_STRATEGY_COLUMN}) {
    const knn_query_options_t options{.struct_size = sizeof options, .strategy = strategy};
    search_and_compare(make_context(), model, &queries, 4, &options);
  }
}

TEST(the_strategies_agree_for_any_block_size) {
  const Data queries = make_data(Shape::bytes, 21, 6, 2);
  for (const knn_metric_t metric : kMetrics) {
    const Model model = fit(make_context(), make_data(Shape::bytes, 1100, 6, 1), metric);
    for (const knn_strategy_t strategy : {KNN_STRATEGY_THREAD, KNN_STRATEGY_BLOCK, KNN_STRATEGY_COLUMN}) {
      for (const auto& [threads, k] : {std::pair(0, 5), {1, 3}, {37, 1100}, {96, 100}, {1024, 1}}) {
        const knn_query_options_t options{
            .struct_size = sizeof options, .strategy = strategy, .threads_per_block = threads};
        assert_int_equal(search_and_compare(make_context(), model, &queries, k, &options).report.exhaustive_queries,
                         21);
      }
    }
  }
}

TEST(the_strategies_carry_their_lists_from_launch_to_launch) {
  const Data queries = make_data(Shape::uniform, 3, 500, 2);
  const Model model = fit(make_context(), make_data(Shape::uniform, 9000, 500, 1));
  for (const knn_strategy_t strategy : {KNN_STRATEGY_THREAD, KNN_STRATEGY_BLOCK, KNN_STRATEGY_COLUMN}) {
    assert_true(gpualgo::knn::rows_per_launch({.strategy = strategy, .threads_per_block = 4}, 3, 500) < 9000);
    const knn_query_options_t options{.struct_size = sizeof options, .strategy = strategy, .threads_per_block = 4};
    search_and_compare(make_context(), model, &queries, 6, &options);
  }
}

TEST(blocks_that_take_many_tiles) {
  for (const int64_t width : {11, 64, 96, 290, 320}) {
    const Data queries = make_data(Shape::clusters, 2100, width, 2);
    const Model model = fit(nullptr, make_data(Shape::clusters, width < 100 ? 150'000 : 40'000, width, 1));
    const Lists wanted = search(make_context(GPUALGO_BACKEND_CPU), model, &queries, 10);
    assert_ok(wanted.status);
    for (const Context& context : both_kinds_of_kernels()) {
      assert_true(search(context, model, &queries, 10).same_as(wanted));
    }
  }
}

TEST(zero_rows_keep_a_cosine_search_on_the_fast_path) {
  Data rows = make_data(Shape::uniform, 5000, 200, 1, GPUALGO_FLOAT64);
  Data queries = make_data(Shape::uniform, 40, 200, 2, GPUALGO_FLOAT64);
  for (Data* data : {&rows, &queries}) {
    for (double& value : data->doubles) value -= 0.5;
  }
  std::fill_n(rows.doubles.begin(), 10 * 200, 0.0);
  const Model model = fit(make_context(), rows, KNN_METRIC_COSINE);
  assert_int_equal(search_and_compare(make_context(), model, &queries, 5).report.exhaustive_queries, 0);
}

TEST(rows_in_the_worst_order_reach_the_last_resort) {
  // Every position is nearer than all before it, so even exact bounds rule nothing out.
  constexpr int64_t kRows = 20'000;
  const auto permutation = gpualgo::knn::RowPermutation::over(kRows);
  Data rows{8, std::vector<double>(8 * kRows)};
  for (int64_t position = 0; position < kRows; ++position)
    rows.doubles[8 * permutation.row_at(position)] = kRows - position;
  Data queries{8, std::vector<double>(8 * 40)};
  for (int64_t i = 0; i < 40; i += 2) queries.doubles[8 * i] = kRows;
  search_and_compare(make_context(), fit(make_context(), rows), &queries, 2);
  const Lists lists = search_and_compare(make_context(), fit(make_context(), rows, KNN_METRIC_CHEBYSHEV), &queries, 2);
  assert_int_equal(lists.report.exhaustive_queries, 40 + 20);
}

TEST(a_device_named_several_times_takes_several_shards) {
  const Data queries = make_data(Shape::duplicates, 40, 8, 2);
  for (const int64_t count : {2, 3000}) {
    const Model model = fit(make_context(), make_data(Shape::duplicates, count, 8, 1));
    const Lists lists =
        search_and_compare(context_with_devices({0, 0, 0}), model, &queries, std::min<int64_t>(count, 7));
    assert_int_equal(lists.report.shards, std::min<int64_t>(count, 3));
  }
  std::vector<int32_t> all(gpualgo_device_count());
  for (size_t i = 0; i < all.size(); ++i) all[i] = static_cast<int32_t>(all.size() - 1 - i);
  const Model model = fit(nullptr, make_data(Shape::uniform, 3000, 8, 1));
  search_and_compare(context_with_devices(all), model, &queries, 3);
  int current = -1;
  assert_true(cudaGetDevice(&current) == cudaSuccess && current == 0);
  assert_fails(search(context_with_devices({4000}), model, &queries, 3).status, GPUALGO_BACKEND_UNAVAILABLE, "4000");
}

TEST(arrays_in_device_memory) {
  Data data = make_data(Shape::uniform, 2000, 12, 1);
  for (int row = 0; row < 2000; ++row) data.classes.push_back(row % 3);
  Data queries = make_data(Shape::uniform, 50, 12, 2);
  const Model model = fit_on_device(make_context(), data);
  const Lists wanted = search(make_context(GPUALGO_BACKEND_REFERENCE), fit(nullptr, data), &queries, 4);

  cudaStream_t stream = nullptr;
  assert_int_equal(cudaStreamCreateWithFlags(&stream, cudaStreamNonBlocking), cudaSuccess);
  const Context on_stream = make_context();
  assert_ok(gpualgo_context_set_stream(on_stream, stream));
  for (const Context& context : {on_stream, make_context(GPUALGO_BACKEND_AUTO), make_context(GPUALGO_BACKEND_CPU),
                                 context_with_devices({0, 0})}) {
    assert_true(search_on_device(context, model, queries, 4).same_as(wanted));
  }
  assert_int_equal(cudaStreamDestroy(stream), cudaSuccess);

  const DeviceArray classes(std::vector<int32_t>(50));
  const knn_rows_t on_host = queries.rows();
  assert_ok(knn_model_classify(make_context(), model, &on_host, 1, &kToDevice, classes.data(), nullptr, nullptr));
  assert_int_equal(classes.on_host()[49], wanted.rows[49 * 4] % 3);

  std::vector<int64_t> host_rows(50);
  assert_fails(knn_model_search(make_context(), model, &on_host, 1, &kToDevice, host_rows.data(), nullptr, nullptr),
               GPUALGO_INVALID_ARGUMENT, "is said to be in device memory");
  queries.floats[12 * 7 + 2] = NAN;
  assert_true(search_on_device(make_context(), model, queries, 4).message.find("row 7, column 2") != std::string::npos);
}

TEST(rows_on_the_device_stay_there_until_the_host_needs_them) {
  for (const int64_t width : {3, 24}) {
    Data data = make_data(Shape::clusters, 6000, width, 1);
    for (int row = 0; row < 6000; ++row) data.classes.push_back(row % 3);
    const Data queries = make_data(Shape::clusters, 500, width, 2);
    const Model from_host = fit(nullptr, data);
    const Lists wanted = search(make_context(GPUALGO_BACKEND_REFERENCE), from_host, &queries, 4);
    const Context small = make_context();
    assert_ok(gpualgo_context_set_memory_limit(small, 600 << 10));
    for (const Context& context : {make_context(), make_context(GPUALGO_BACKEND_AUTO, 1)}) {
      const Model model = fit_on_device(context, data);
      for (const Context& searching : {context, small, context_with_devices({0, 0, 0})}) {
        assert_true(search_on_device(searching, model, queries, 4).same_as(wanted));
        assert_true(search(searching, model, &queries, 4).same_as(wanted));
      }
      assert_false(has_rows_on_host(model));
    }

    // Each of these is the first use of the rows on the host.
    const auto fresh = [&] { return fit_on_device(make_context(), data); };
    assert_true(search(make_context(GPUALGO_BACKEND_CPU), fresh(), &queries, 4).same_as(wanted));
    assert_true(search(make_context(), fresh(), nullptr, 2).same_as(search(nullptr, from_host, nullptr, 2)));
    assert_true(saved(fresh()) == saved(from_host));
    const auto changed = [&](const Model& model) {
      const knn_rows_t more = data.rows(0, 10);
      const int64_t gone = wanted.rows[0];
      Model added;
      Model removed;
      assert_ok(knn_model_add(nullptr, model, &more, added.out()));
      assert_ok(knn_model_remove(nullptr, added, &gone, 1, removed.out()));
      return search(make_context(), removed, &queries, 4);
    };
    assert_true(changed(fresh()).same_as(changed(from_host)));

    for (const Context& context : {make_context(GPUALGO_BACKEND_CPU), small, context_with_devices({0, 0})}) {
      assert_true(has_rows_on_host(fit_on_device(context, data)));
    }
    assert_true(saved(fit_on_device(make_context(), data, {.scaling = KNN_SCALING_STANDARD})) ==
                saved(fit(nullptr, data, KNN_METRIC_EUCLIDEAN, KNN_SCALING_STANDARD)));
  }
}

TEST(rows_on_the_device_are_checked) {
  Data data = make_data(Shape::uniform, 1001, 7, 1);
  data.floats.back() = INFINITY;
  const DeviceArray values(data.floats);
  const knn_rows_t rows = rows_at(data, values);
  Model model;
  assert_fails(knn_model_fit(make_context(), &rows, nullptr, model.out()), GPUALGO_INVALID_ARGUMENT,
               "row 1000, column 6");
  const Context limited = make_context();
  assert_ok(gpualgo_context_set_limit(limited, GPUALGO_LIMIT_TABLE_BYTES, 1000));
  assert_fails(knn_model_fit(limited, &rows, nullptr, model.out()), GPUALGO_LIMIT_EXCEEDED, "table-bytes");
}
