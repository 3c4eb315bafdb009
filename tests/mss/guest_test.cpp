// The engine inside someone else's process: misuse, limits, cancellation and threads.
#include <array>
#include <cmath>
#include <functional>
#include <thread>

#include "mss/outcome.hpp"

namespace {

using namespace mss_testing;

#define assert_invalid(call, text) assert_fails(call, GPUALGO_INVALID_ARGUMENT, text)

constexpr std::array<int32_t, 4> kValues{1, -2, 3, 4};
constexpr gpualgo_type_t kInt32 = GPUALGO_INT32;

TEST(bad_arrays_are_refused) {
  const int32_t* values = kValues.data();
  const std::array<int32_t, MSS_SCORE_COUNT> scores{};
  Result result;
  assert_invalid(mss_solve(nullptr, nullptr, 4, kInt32, nullptr, nullptr, result.out()), "values is NULL");
  assert_invalid(mss_solve(nullptr, values, -1, kInt32, nullptr, nullptr, result.out()), "-1 elements");
  assert_invalid(mss_solve(nullptr, values, INT64_MAX, kInt32, nullptr, nullptr, result.out()), "elements");
  assert_invalid(mss_solve(nullptr, values, 4, static_cast<gpualgo_type_t>(0), nullptr, nullptr, result.out()), "type");
  assert_invalid(mss_solve(nullptr, values, 4, kInt32, scores.data(), nullptr, result.out()), "only to letters");
  assert_invalid(mss_solve(nullptr, values, 4, kInt32, nullptr, nullptr, nullptr), "out_result is NULL");
  assert_invalid(
      mss_solve(nullptr, reinterpret_cast<const char*>(values) + 1, 2, kInt32, nullptr, nullptr, result.out()),
      "not aligned");
  assert_fails(mss_solve(nullptr, nullptr, 0, kInt32, nullptr, nullptr, result.out()), GPUALGO_BAD_INPUT, "empty");
  assert_invalid(mss_best_through(nullptr, values, 4, kInt32, nullptr, nullptr, nullptr, nullptr), "out_sums is NULL");

  const auto batch = [&](const Series& offsets, int64_t records) {
    return mss_solve_batch(nullptr, values, 4, kInt32, nullptr, offsets.data(), records, nullptr, result.out());
  };
  assert_invalid(batch({}, 1), "offsets is NULL");
  assert_invalid(batch({0}, -1), "records is -1");
  assert_invalid(batch({0}, INT64_MAX), "records");
  assert_invalid(batch({0, 3, 2}, 2), "offsets[2]");
  assert_invalid(batch({-1, 3}, 1), "first offset");
  assert_invalid(batch({0, 5}, 1), "last offset");
  assert_invalid(batch({0, INT64_MAX, -2, 3}, 3), "offsets[2]");
  assert_invalid(mss_solve_rows(nullptr, values, -1, 4, kInt32, nullptr, nullptr, result.out()), "rows is -1");
  assert_invalid(mss_solve_rows(nullptr, values, 1, -4, kInt32, nullptr, nullptr, result.out()), "columns is -4");
  assert_invalid(mss_solve_rows(nullptr, values, INT64_MAX / 2, 4, kInt32, nullptr, nullptr, result.out()), "elements");
  assert_fails(mss_solve_rows(nullptr, values, INT64_MAX / 2, 0, kInt32, nullptr, nullptr, result.out()),
               GPUALGO_OUT_OF_MEMORY, "the result");
  const mss_options_t kept{.struct_size = sizeof kept, .keep_on_device = 1};
  assert_invalid(mss_solve(nullptr, values, 4, kInt32, nullptr, &kept, result.out()), "keep_on_device needs");
  assert_null(static_cast<mss_result_t*>(result));

  auto block = GPUALGO_INIT(mss_block_t);
  assert_invalid(mss_solve_block(nullptr, values, 1, -2, -2, kInt32, nullptr, &block), "rows is -2");
  assert_invalid(mss_solve_block(nullptr, values, 1 << 30, 1 << 30, 1 << 30, kInt32, nullptr, &block), "elements");
  assert_invalid(mss_solve_block(nullptr, nullptr, 1, 2, 2, kInt32, nullptr, &block), "values is NULL");
  assert_invalid(mss_solve_block(nullptr, values, 1, 2, 2, kInt32, nullptr, nullptr), "block is NULL");
  assert_fails(mss_solve_block(nullptr, values, INT64_MAX, 0, 2, kInt32, nullptr, &block), GPUALGO_BAD_INPUT, "empty");
}

TEST(bad_options_are_refused) {
  constexpr int64_t kSize = sizeof(mss_options_t);
  const std::vector<std::pair<mss_options_t, const char*>> cases{
      {{.struct_size = 0}, "GPUALGO_INIT"},
      {{.struct_size = kSize, .memory = static_cast<gpualgo_memory_t>(2)}, "memory"},
      {{.struct_size = kSize, .scan = static_cast<mss_scan_t>(-1)}, "scan"},
      {{.struct_size = kSize, .scan = MSS_SCAN_HELICES}, "only to letters"},
      {{.struct_size = kSize, .scale = -1}, "scale"},
      {{.struct_size = kSize, .scale = NAN}, "scale"},
      {{.struct_size = kSize, .range_start = -1}, "range_start"},
      {{.struct_size = kSize, .range_start = 2, .range_end = 2}, "end after it starts"},
      {{.struct_size = kSize, .range_start = 4}, "has 4 values"},
      {{.struct_size = kSize, .range_end = INT64_MAX}, "has 4 values"},
      {{.struct_size = kSize, .top = -1}, "top"},
      {{.struct_size = kSize, .min_score = INFINITY}, "min_score"},
      {{.struct_size = kSize, .min_length = -1}, "min_length"},
      {{.struct_size = kSize, .odds_ratio = 1}, "odds_ratio"},
      {{.struct_size = kSize, .split_above = -1}, "split_above"},
      {{.struct_size = kSize, .windows = -1}, "windows"}};
  Result result;
  for (const auto& [options, text] : cases) {
    assert_invalid(mss_solve(nullptr, kValues.data(), 4, kInt32, nullptr, &options, result.out()), text);
  }
  assert_fails(mss_solve(testing::make_context(GPUALGO_BACKEND_SYMBOLIC), kValues.data(), 4, kInt32, nullptr, nullptr,
                         result.out()),
               GPUALGO_BACKEND_UNAVAILABLE, "only P systems");

  mss_options_t extreme = everything();
  extreme.top = extreme.min_length = extreme.windows = INT64_MAX;
  extreme.min_score = 1e308;
  result = solve(nullptr, Series{1, -2, 3}, extreme);
  assert_true(list_of(result, MSS_LIST_SEGMENTS).empty() && list_of(result, MSS_LIST_WINDOWS).size() == 3);
}

TEST(results_check_their_arguments) {
  const Result result = solve(nullptr, Series{1, -2, 3});
  auto info = GPUALGO_INIT(mss_result_info_t);
  auto answer = GPUALGO_INIT(mss_answer_t);
  const char* name = nullptr;
  int64_t value = 0;
  const mss_list_t list = MSS_LIST_SEGMENTS;
  assert_invalid(mss_result_get_info(nullptr, &info), "result is NULL");
  assert_invalid(mss_result_get_info(result, nullptr), "info is NULL");
  assert_invalid(mss_result_get_answer(result, 1, &answer), "record is 1");
  assert_invalid(mss_result_get_answer(result, 0, nullptr), "answer is NULL");
  assert_invalid(mss_result_get_field(result, static_cast<mss_field_t>(7), 0, 1, &value), "field");
  assert_invalid(mss_result_get_field(result, MSS_FIELD_SUM, 1, INT64_MAX, &value), "count");
  assert_invalid(mss_result_get_field(result, MSS_FIELD_SUM, 0, 1, nullptr), "NULL");
  assert_invalid(mss_result_get_name(result, -1, &name), "record is -1");
  assert_invalid(mss_result_get_name(result, 0, nullptr), "NULL");
  assert_invalid(mss_result_count_segments(result, static_cast<mss_list_t>(4), &value), "list");
  assert_invalid(mss_result_count_segments(result, list, nullptr), "NULL");
  assert_invalid(mss_result_get_offsets(result, list, 0, 3, &value), "count");
  assert_invalid(mss_result_get_offsets(nullptr, list, 0, 1, &value), "NULL");
  assert_invalid(mss_result_get_segments(result, list, -1, 1, &value, nullptr, nullptr), "first");
  assert_invalid(mss_result_get_segments(result, list, 2, 1, &value, nullptr, nullptr), "count");

  assert_ok(mss_result_get_name(result, 0, &name));
  assert_string_equal(name, "");
  assert_ok(mss_result_count_segments(result, list, &value));
  assert_int_equal(value, 2);
  assert_ok(mss_result_get_segments(result, list, 1, 1, nullptr, nullptr, &value));
  assert_int_equal(value, 3);
  mss_result_destroy(nullptr);
}

TEST(streams_files_and_tables_check_their_arguments) {
  Result result;
  Stream stream;
  const mss_options_t lists = everything();
  assert_invalid(mss_stream_create(kInt32, nullptr, nullptr, nullptr), "out_stream is NULL");
  assert_invalid(mss_stream_create(GPUALGO_FLOAT32, nullptr, nullptr, stream.out()), "needs a scale");
  assert_fails(mss_stream_create(kInt32, nullptr, &lists, stream.out()), GPUALGO_UNSUPPORTED, "only the four answers");
  assert_ok(mss_stream_create(kInt32, nullptr, nullptr, stream.out()));
  assert_invalid(mss_stream_feed(nullptr, nullptr, kValues.data(), 1), "stream is NULL");
  assert_invalid(mss_stream_feed(nullptr, stream, nullptr, 1), "values is NULL");
  assert_invalid(mss_stream_feed(nullptr, stream, kValues.data(), -1), "-1 elements");
  assert_invalid(mss_stream_finish(nullptr, nullptr, result.out()), "stream is NULL");
  assert_invalid(mss_stream_finish(nullptr, stream, nullptr), "out_result is NULL");
  mss_stream_destroy(nullptr);

  auto block = GPUALGO_INIT(mss_block_t);
  std::array<int32_t, MSS_SCORE_COUNT> scores{};
  double scale = 0;
  const mss_file_options_t bad_type{.struct_size = sizeof bad_type, .raw_type = 99};
  const mss_file_options_t bad_mark{.struct_size = sizeof bad_mark, .decimal_mark = 1};
  assert_invalid(mss_solve_file(nullptr, nullptr, nullptr, nullptr, result.out()), "path is NULL");
  assert_invalid(mss_solve_file(nullptr, "a", &bad_type, nullptr, result.out()), "raw_type");
  assert_invalid(mss_solve_block_file(nullptr, "a", &bad_mark, nullptr, &block), "decimal_mark");
  assert_invalid(mss_solve_block_file(nullptr, nullptr, nullptr, nullptr, &block), "path is NULL");
  assert_invalid(mss_solve_fasta(nullptr, "a", nullptr, nullptr, result.out()), "scores is NULL");
  assert_invalid(mss_solve_fasta(nullptr, nullptr, scores.data(), nullptr, result.out()), "path is NULL");
  assert_invalid(mss_scores_named(nullptr, scores.data()), "name is NULL");
  assert_invalid(mss_scores_named("gc", nullptr), "out_scores is NULL");
  assert_invalid(mss_scores_named("blosum", scores.data()), "'gc', 'kd' and 'zl'");
  assert_invalid(mss_scores_read(nullptr, nullptr, scores.data(), &scale), "path is NULL");
  assert_invalid(mss_scores_read(nullptr, "a", scores.data(), nullptr), "out_scale is NULL");
  assert_fails(mss_scores_read(nullptr, "no such file", scores.data(), &scale), GPUALGO_IO_ERROR, "no such file");
}

// One call of each kind that can run long, over the same values.
std::vector<std::function<gpualgo_status_t(const gpualgo_context_t*)>> long_calls(const std::vector<int32_t>& values) {
  const int64_t count = std::ssize(values);
  return {[&values, count](const gpualgo_context_t* context) {
            const mss_options_t options = everything();
            return mss_solve(context, values.data(), count, kInt32, nullptr, &options, Result().out());
          },
          [&values, count](const gpualgo_context_t* context) {
            Series offsets;
            for (int64_t offset = 0; offset <= count; offset += 4) offsets.push_back(offset);
            return mss_solve_batch(context, values.data(), count, kInt32, nullptr, offsets.data(), count / 4, nullptr,
                                   Result().out());
          },
          [&values, count](const gpualgo_context_t* context) {
            auto block = GPUALGO_INIT(mss_block_t);
            return mss_solve_block(context, values.data(), 1, 8, count / 8, kInt32, nullptr, &block);
          }};
}

std::vector<int32_t> many_values() {
  auto random = seeded(1);
  return converted<int32_t>(uniform(random, 400'000, -9, 7));
}

TEST(calls_can_be_cancelled_and_the_context_used_again) {
  const std::vector<int32_t> values = many_values();
  const testing::Context context = testing::make_context();
  for (const auto& call : long_calls(values)) {
    gpualgo_context_cancel(context, 1);
    assert_fails(call(context), GPUALGO_CANCELLED, "cancelled");
    gpualgo_context_cancel(context, 0);
    assert_ok(gpualgo_context_set_progress(context, [](void*, const char*, int64_t, int64_t) { return 1; }, nullptr));
    assert_fails(call(context), GPUALGO_CANCELLED, "cancelled");
    assert_ok(gpualgo_context_set_progress(context, nullptr, nullptr));
    assert_ok(call(context));
  }
}

TEST(what_cannot_fit_the_memory_limit_is_refused) {
  const std::vector<int32_t> values = many_values();
  const testing::Context context = testing::make_context();
  assert_ok(gpualgo_context_set_memory_limit(context, 1 << 20));
  for (const auto& call : long_calls(values)) assert_fails(call(context), GPUALGO_OUT_OF_MEMORY, "memory limit");
}

TEST(the_four_answers_fit_in_a_hundredth_of_the_input) {
  const std::vector<int8_t> values(8 << 20);
  const testing::Context context = testing::make_context(GPUALGO_BACKEND_CPU);
  assert_ok(gpualgo_context_set_memory_limit(context, std::ssize(values) / 100));
  assert_int_equal(answer_of(solve(context, values, GPUALGO_INIT(mss_options_t))).disjoint, values.size());
}

TEST(eight_threads_share_a_context_and_a_result) {
  const std::vector<int32_t> values = many_values();
  const testing::Context context = testing::make_context(testing::backend(), 2);
  const mss_options_t options = everything();
  const Result shared = solve(context, values);
  std::array<Result, 8> own;
  std::array<mss_answer_t, 8> seen{};
  {
    std::vector<std::jthread> threads;
    threads.reserve(own.size());
    for (size_t i = 0; i < own.size(); ++i) {
      threads.emplace_back([&, i] {
        mss_solve(context, values.data(), std::ssize(values), kInt32, nullptr, &options, own[i].out());
        seen[i].struct_size = sizeof seen[i];
        mss_result_get_answer(shared, 0, &seen[i]);
      });
    }
  }
  for (size_t i = 0; i < own.size(); ++i) {
    assert_same(outcome_of(own[i]), outcome_of(shared));
    assert_int_equal(seen[i].sum, answer_of(shared).sum);
  }
}

TEST(auto_keeps_host_data_on_the_cpu) {
  assert_int_equal(info_of(solve(nullptr, many_values())).backend, GPUALGO_BACKEND_CPU);
  auto block = GPUALGO_INIT(mss_block_t);
  assert_ok(mss_solve_block(nullptr, kValues.data(), 1, 2, 2, kInt32, nullptr, &block));
  assert_int_equal(block.backend, GPUALGO_BACKEND_CPU);
}

}  // namespace
