// Arrays that are on a GPU already. The inputs are small and reach every kernel, so this suits compute-sanitizer.
#include <cuda_runtime_api.h>

#include <array>
#include <cmath>

#include "mss/outcome.hpp"
#include "support/device_array.hpp"

namespace {

using namespace mss_testing;
using testing::DeviceArray;

mss_options_t on_device(mss_options_t options = everything()) {
  options.memory = GPUALGO_MEMORY_DEVICE;
  return options;
}

std::vector<testing::Context> every_context() {
  std::vector<testing::Context> all = contexts();
  for (const auto backend : {GPUALGO_BACKEND_AUTO, GPUALGO_BACKEND_CPU}) all.push_back(testing::make_context(backend));
  return all;
}

template <class T>
void check_as(const Series& values, int64_t start) {
  const DeviceArray array(converted<T>(values));
  mss_options_t options = everything();
  options.scale = 1;
  options.range_start = start;
  const Outcome expected = by_reference(values, options);
  options = on_device(options);
  for (const auto& context : every_context()) {
    Result result;
    assert_ok(mss_solve(context, array.data(), std::ssize(values), kTypeOf<T>, nullptr, &options, result.out()));
    assert_same(outcome_of(result), expected);
  }
}

TEST(every_type_at_any_alignment) {
  auto random = seeded(1);
  for (int kind = 0; kind < kTieKinds; ++kind) {
    const Series values = with_ties(random, 150'000, kind);
    check_as<int8_t>(values, kind);
    check_as<int16_t>(values, kind);
    check_as<int32_t>(values, kind);
    check_as<int64_t>(values, kind);
    check_as<float>(values, kind);
    check_as<double>(values, kind);
  }
  check_as<uint8_t>(uniform(random, 150'000, 0, 255), 1);
  check_as<int32_t>(uniform(random, 50'000, INT32_MIN, INT32_MAX), 1);
  check_as<int64_t>(uniform(random, 50'000, INT64_MIN, INT64_MAX / 100), 1);
}

TEST(masks_and_halves_in_whole_tiles_round_as_on_the_host) {
  auto random = seeded(8);
  std::vector values = converted<float>(uniform(random, 70'000, -9, 8));
  for (size_t i = 5000; i < values.size(); i += 21'001) values[i] = -1e30F;
  mss_options_t options = everything();
  options.scale = 0.5;
  const Result expected = solve(testing::make_context(GPUALGO_BACKEND_REFERENCE), values, options);
  const Result result = solve(testing::make_context(), values, options);
  assert_same(outcome_of(result), outcome_of(expected));
  assert_true(answer_of(result).mean == answer_of(expected).mean);
}

TEST(extremes_are_found_in_unaligned_ends) {
  for (int64_t at = 0; at < 14; ++at) {
    std::vector<float> values(15, 1);
    values[1 + at] = NAN;
    const DeviceArray array(values);
    const mss_options_t options = on_device();
    assert_fails(
        mss_solve(testing::make_context(), array.data() + 1, 14, GPUALGO_FLOAT32, nullptr, &options, Result().out()),
        GPUALGO_BAD_INPUT, "element " + std::to_string(at) + " is NaN");
  }
}

TEST(m_is_written_on_the_device) {
  auto random = seeded(2);
  for (const Series& values : {with_ties(random, 40'000, 0), uniform(random, 40'000, INT64_MIN, INT64_MAX / 100)}) {
    const DeviceArray array(values);
    const mss_options_t options = on_device();
    for (const auto& context : every_context()) {
      const DeviceArray sums(Series(values.size(), 77));
      assert_ok(mss_best_through(context, array.data(), std::ssize(values), GPUALGO_INT64, nullptr, &options,
                                 sums.data(), nullptr));
      assert_true(sums.on_host() == best_through_by_definition(values));
    }
  }
}

TEST(letters_are_scanned_on_the_device) {
  auto random = seeded(3);
  std::vector<uint8_t> letters(200'000);
  for (size_t i = 0; i < letters.size(); ++i)
    letters[i] = std::string_view(i / 700 % 9 == 1 ? "GCCCcI" : "ATtGKD")[random() % 6];
  const DeviceArray array(letters);
  for (const mss_scan_t scan : {MSS_SCAN_GC_ISLANDS, MSS_SCAN_AT_ISLANDS, MSS_SCAN_HELICES}) {
    mss_options_t options{.struct_size = sizeof options, .scan = scan, .min_score = 2000, .split_above = 400};
    const Outcome expected = outcome_of(solve(testing::make_context(GPUALGO_BACKEND_REFERENCE), letters, options));
    assert_false(expected.maximal.empty());
    options = on_device(options);
    for (const auto& context : every_context()) {
      Result result;
      assert_ok(mss_solve(context, array.data(), std::ssize(letters), GPUALGO_UINT8, nullptr, &options, result.out()));
      assert_same(outcome_of(result), expected);
    }
  }
}

TEST(work_that_begins_on_the_host_takes_device_arrays) {
  auto random = seeded(7);
  std::vector<uint8_t> letters(100'000);
  for (size_t i = 0; i < letters.size(); ++i) letters[i] = (i / 9000 == 4 ? "GGCCAT" : "AATTGC")[random() % 6];
  const DeviceArray array(letters);
  for (mss_options_t options : {mss_options_t{.scan = MSS_SCAN_ISLANDS},
                                {.scan = MSS_SCAN_CPG_ISLANDS},
                                {.scan = MSS_SCAN_GC_ISLANDS, .circular = 1},
                                {.scan = MSS_SCAN_MAXIMAL, .top = 9, .worst = 1, .baseline = MSS_BASELINE_MEAN},
                                {.transform = MSS_TRANSFORM_DIFF, .at_least = 5, .at_most = 50}}) {
    options.struct_size = sizeof options;
    const Outcome expected = outcome_of(solve(testing::make_context(GPUALGO_BACKEND_REFERENCE), letters, options));
    options = on_device(options);
    for (const auto& context : every_context()) {
      Result result;
      assert_ok(mss_solve(context, array.data(), std::ssize(letters), GPUALGO_UINT8, nullptr, &options, result.out()));
      assert_same(outcome_of(result), expected);
    }
  }
}

TEST(batches_and_blocks_are_read_in_place) {
  auto random = seeded(4);
  const mss_options_t options = on_device(GPUALGO_INIT(mss_options_t));
  for (const int64_t reach : {int64_t{2}, int64_t{1} << 40, int64_t{1} << 56}) {
    const Series values = uniform(random, 2 * 66 * 70, -reach, reach / 2);
    const DeviceArray array(values);
    auto expected = GPUALGO_INIT(mss_block_t);
    assert_ok(mss_solve_block(testing::make_context(GPUALGO_BACKEND_REFERENCE), values.data(), 2, 66, 70, GPUALGO_INT64,
                              nullptr, &expected));
    for (const auto& context : every_context()) {
      auto block = GPUALGO_INIT(mss_block_t);
      assert_ok(mss_solve_block(context, array.data(), 2, 66, 70, GPUALGO_INT64, &options, &block));
      assert_memory_equal(&block, &expected, offsetof(mss_block_t, seconds));

      const std::array<int64_t, 3> offsets{3, 3, 500};
      Result result;
      assert_ok(mss_solve_batch(context, array.data(), 500, GPUALGO_INT64, nullptr, offsets.data(), 2, &options,
                                result.out()));
      assert_same(outcome_of(result, 1), by_definition({values.begin() + 3, values.begin() + 500}, options));
    }
  }
}

TEST(short_records_get_their_lists) {
  auto random = seeded(6);
  const Series values = uniform(random, 700, -2, 2);
  const DeviceArray array(values);
  const mss_options_t options = on_device();
  const Series offsets{5, 12, 12, 300, 700};
  for (const auto& context : every_context()) {
    Result result;
    assert_ok(
        mss_solve_batch(context, array.data(), 700, GPUALGO_INT64, nullptr, offsets.data(), 4, &options, result.out()));
    for (int64_t r = 0; r < 4; ++r) {
      const Series record(values.begin() + offsets[r], values.begin() + offsets[r + 1]);
      assert_same(outcome_of(result, r), by_definition(record, options));
    }
  }
}

TEST(auto_follows_the_data_on_the_callers_stream) {
  const DeviceArray array(Series{1, -2, 3});
  cudaStream_t stream = nullptr;
  assert_int_equal(cudaStreamCreate(&stream), cudaSuccess);
  const testing::Context context = testing::make_context(GPUALGO_BACKEND_AUTO);
  assert_ok(gpualgo_context_set_stream(context, stream));
  const mss_options_t options = on_device();
  Result result;
  assert_ok(mss_solve(context, array.data(), 3, GPUALGO_INT64, nullptr, &options, result.out()));
  assert_true(info_of(result).backend == GPUALGO_BACKEND_CUDA && answer_of(result).sum == 3);
  assert_int_equal(cudaStreamDestroy(stream), cudaSuccess);

  const int64_t on_host = 1;
  assert_fails(mss_solve(nullptr, &on_host, 1, GPUALGO_INT64, nullptr, &options, result.out()),
               GPUALGO_INVALID_ARGUMENT, "said to be in device memory");
}

TEST(a_host_array_beyond_the_memory_limit_goes_in_pieces) {
  auto random = seeded(5);
  const Series values = with_ties(random, 1'500'000, 5);
  mss_options_t options = everything();
  options.min_score = 40;
  for (const auto& context : contexts()) {
    for (const int64_t limit : {0, 6 << 20}) {
      assert_ok(gpualgo_context_set_memory_limit(context, limit));
      assert_same(outcome_of(solve(context, values, options)), by_reference(values, options));
    }
  }
}

}  // namespace
