// Results that stay on a GPU, and outputs in its memory.
#include <algorithm>
#include <array>
#include <bit>
#include <chrono>
#include <thread>

#include "mss/outcome.hpp"
#include "support/device_array.hpp"

namespace {

using namespace mss_testing;
using testing::DeviceArray;

mss_options_t kept(mss_options_t options) {
  options.struct_size = sizeof options;
  options.memory = GPUALGO_MEMORY_DEVICE;
  options.keep_on_device = 1;
  return options;
}

// One entry longer than needed, so that a write past the end shows.
DeviceArray<int64_t> output_of(int64_t count) { return DeviceArray(Series(count + 1, -7)); }

// Reads all but the first entry of each array of `got` on the device, and then the whole result on the host.
void check_result(const gpualgo_context_t* context, const mss_result_t* got, const mss_result_t* expected) {
  const int64_t records = info_of(expected).records;
  assert_int_equal(info_of(got).records, records);
  assert_true(info_of(got).scale == info_of(expected).scale);
  for (int32_t number = MSS_FIELD_LENGTH; number <= MSS_FIELD_DISJOINT; ++number) {
    const auto field = static_cast<mss_field_t>(number);
    const auto out = output_of(records - 1);
    Series wanted(records, -7);
    assert_ok(mss_result_get_field_on_device(context, got, field, 1, records - 1, out.data()));
    assert_ok(mss_result_get_field(expected, field, 1, records - 1, wanted.data()));
    assert_true(out.on_host() == wanted);
  }
  for (const mss_list_t list : {MSS_LIST_SEGMENTS, MSS_LIST_REGIONS}) {
    const auto offsets = output_of(records);
    Series wanted(records + 1, -7);
    assert_ok(mss_result_get_offsets_on_device(context, got, list, 1, records, offsets.data()));
    assert_ok(mss_result_get_offsets(expected, list, 1, records, wanted.data()));
    assert_true(offsets.on_host() == wanted);
    int64_t count = 0;
    assert_ok(mss_result_count_segments(got, list, &count));
    assert_int_equal(count, wanted[records - 1]);
    if (count == 0) continue;
    const std::array out{output_of(count - 1), output_of(count - 1), output_of(count - 1)};
    std::vector<Series> columns(3, Series(count, -7));
    assert_ok(mss_result_get_segments_on_device(context, got, list, 1, count - 1, out[0].data(), out[1].data(),
                                                out[2].data()));
    assert_ok(
        mss_result_get_segments(expected, list, 1, count - 1, columns[0].data(), columns[1].data(), columns[2].data()));
    for (size_t i = 0; i < out.size(); ++i) assert_true(out[i].on_host() == columns[i]);
  }
  for (int64_t r = 0; r < records; ++r) {
    assert_same(outcome_of(got, r), outcome_of(expected, r));
    assert_int_equal(std::bit_cast<int64_t>(answer_of(got, r).mean),
                     std::bit_cast<int64_t>(answer_of(expected, r).mean));
  }
}

std::vector<testing::Context> every_context() {
  std::vector<testing::Context> all = contexts();
  all.push_back(testing::make_context(GPUALGO_BACKEND_CPU));
  return all;
}

template <class T>
void check_batch(const std::vector<T>& values, const Series& offsets, mss_options_t options,
                 const int32_t* scores = nullptr) {
  options.struct_size = sizeof options;
  const int64_t records = std::ssize(offsets) - 1;
  Result expected;
  assert_ok(mss_solve_batch(testing::make_context(GPUALGO_BACKEND_REFERENCE), values.data(), std::ssize(values),
                            kTypeOf<T>, scores, offsets.data(), records, &options, expected.out()));
  const DeviceArray array(values);
  options = kept(options);
  for (const auto& context : every_context()) {
    Result result;
    assert_ok(mss_solve_batch(context, array.data(), std::ssize(values), kTypeOf<T>, scores, offsets.data(), records,
                              &options, result.out()));
    check_result(context, result, expected);
  }
}

TEST(kept_segments_of_a_series) {
  auto random = seeded(1);
  for (const mss_options_t& asked : {mss_options_t{.scan = MSS_SCAN_MAXIMAL},
                                     {.scan = MSS_SCAN_MAXIMAL, .top = 100},
                                     {.scan = MSS_SCAN_MAXIMAL, .regions = 1, .range_start = 77, .min_length = 3},
                                     {.scan = MSS_SCAN_MAXIMAL, .min_score = 1e17},
                                     {.scan = MSS_SCAN_MAXIMAL, .top = 5, .worst = 1}}) {
    for (const int64_t reach : {int64_t{3}, int64_t{1} << 40}) {
      const Series values = uniform(random, 40'000, -reach, reach / 2);
      mss_options_t options = asked;
      options.struct_size = sizeof options;
      const Result expected = solve(testing::make_context(GPUALGO_BACKEND_REFERENCE), values, options);
      const DeviceArray array(values);
      options = kept(options);
      for (const auto& context : every_context()) {
        Result result;
        assert_ok(mss_solve(context, array.data(), std::ssize(values), GPUALGO_INT64, nullptr, &options, result.out()));
        check_result(context, result, expected);
      }
    }
  }
}

TEST(kept_batches_of_every_type) {
  auto random = seeded(2);
  const Series values = uniform(random, 9000, -4, 3);
  Series offsets = uniform(random, 300, 3, 8990);
  std::ranges::sort(offsets);
  const mss_options_t maximal{.scan = MSS_SCAN_MAXIMAL};
  check_batch(converted<int8_t>(values), offsets, {});
  check_batch(converted<int16_t>(values), offsets, {.scan = MSS_SCAN_MAXIMAL, .top = 2});
  check_batch(converted<int32_t>(values), {5, 2005, 4005, 6005}, {.scan = MSS_SCAN_MAXIMAL, .min_score = 6});
  check_batch(values, offsets, {.scan = MSS_SCAN_MAXIMAL, .range_start = 4, .range_end = 30});
  check_batch(converted<float>(values), offsets, maximal);
  check_batch(converted<double>(values), offsets, {.scan = MSS_SCAN_MAXIMAL, .scale = 10});
  const std::vector scores = converted<int32_t>(uniform(random, MSS_SCORE_COUNT, -9, 7));
  check_batch(converted<uint8_t>(values), offsets, maximal, scores.data());
  check_batch(converted<int32_t>(uniform(random, 9000, INT32_MIN, INT32_MAX)), offsets, maximal);
  check_batch(uniform(random, 9000, INT64_MIN, INT64_MAX / 100), offsets, maximal);
}

TEST(kept_batches_that_need_the_host) {
  auto random = seeded(3);
  const mss_options_t maximal{.scan = MSS_SCAN_MAXIMAL};
  const Series values = uniform(random, 20'000, -4, 3);
  check_batch(values, {0, 9, 19'000, 20'000}, maximal);
  check_batch(values, {0, 9, 100}, everything());
  check_batch(values, {7, 7, 7}, maximal);
  check_batch(Series{1, INT64_MIN, 2, -1, 2}, {0, 1, 2, 5}, maximal);
  check_batch(std::vector<double>{1, 2, -0x1p70, -0x1p71}, {0, 0, 2, 4}, {.scale = 0x1p-20});
  check_batch(std::vector<double>{4, -1e30, 1e-30, 1, 2, 3, 5, -1, 7}, {0, 2, 9}, maximal);

  const DeviceArray array(Series{1, 1, INT64_MAX, 1});
  const mss_options_t options = kept(maximal);
  assert_fails(
      mss_solve_rows(testing::make_context(), array.data(), 2, 2, GPUALGO_INT64, nullptr, &options, Result().out()),
      GPUALGO_OVERFLOW, "in record 1");
}

TEST(kept_batches_wait_for_the_callers_stream) {
  cudaStream_t own = nullptr;
  assert_int_equal(cudaStreamCreateWithFlags(&own, cudaStreamNonBlocking), cudaSuccess);
  const mss_options_t options = kept({});
  const DeviceArray ready(Series{3, 4});
  for (cudaStream_t stream : {cudaStream_t{}, cudaStreamLegacy, cudaStreamPerThread, own}) {
    const DeviceArray array(Series{0, 0});
    const testing::Context context = testing::make_context();
    assert_ok(gpualgo_context_set_stream(context, stream));
    const auto delay = [](void* /*data*/) { std::this_thread::sleep_for(std::chrono::milliseconds(50)); };
    assert_int_equal(cudaLaunchHostFunc(stream, delay, nullptr), cudaSuccess);
    assert_int_equal(cudaMemcpyAsync(array.data(), ready.data(), 2 * sizeof(int64_t), cudaMemcpyDefault, stream),
                     cudaSuccess);
    Result result;
    assert_ok(mss_solve_rows(context, array.data(), 1, 2, GPUALGO_INT64, nullptr, &options, result.out()));
    assert_int_equal(answer_of(result).sum, 7);
  }
  assert_int_equal(cudaStreamDestroy(own), cudaSuccess);
}

TEST(kept_results_outlive_their_stream_and_thread) {
  const DeviceArray array(Series{3, -9, 5, -1, 2, 2});
  const mss_options_t options = kept({.scan = MSS_SCAN_MAXIMAL});
  cudaStream_t stream = nullptr;
  assert_int_equal(cudaStreamCreate(&stream), cudaSuccess);
  const testing::Context context = testing::make_context(GPUALGO_BACKEND_AUTO);
  assert_ok(gpualgo_context_set_stream(context, stream));
  Result result;
  std::thread([&] {
    mss_solve_rows(context, array.data(), 2, 3, GPUALGO_INT64, nullptr, &options, result.out());
  }).join();
  assert_int_equal(cudaStreamDestroy(stream), cudaSuccess);

  std::array<std::array<char, 200>, 3> texts{};
  std::vector<std::jthread> readers;
  readers.reserve(texts.size());
  for (auto& text : texts) {
    readers.emplace_back([&] {
      int64_t size = 0;
      mss_result_get_bed_text(nullptr, result, MSS_LIST_SEGMENTS, 2, 1, text.data(), std::ssize(text), &size);
    });
  }
  readers.clear();
  for (const auto& text : texts) assert_true(std::string_view(text.data()).starts_with("record_2\t1\t3\t"));
  int64_t on_host = 0;
  assert_fails(mss_result_get_field_on_device(nullptr, result, MSS_FIELD_SUM, 0, 1, &on_host), GPUALGO_INVALID_ARGUMENT,
               "said to be in device memory");
}

}  // namespace
