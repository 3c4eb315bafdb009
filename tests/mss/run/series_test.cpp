// Single series against the definitions.
#include <algorithm>
#include <array>
#include <numeric>
#include <thread>

#include "mss/outcome.hpp"

namespace {

using namespace mss_testing;

void check_everywhere(const Series& values, const Outcome& expected, const mss_options_t& options = everything()) {
  for (const testing::Context& context : contexts()) assert_same(outcome_of(solve(context, values, options)), expected);
}

template <class T>
void check_as(const Series& values, const Outcome& expected) {
  mss_options_t options = everything();
  options.scale = 1;
  for (const testing::Context& context : contexts()) {
    assert_same(outcome_of(solve(context, converted<T>(values), options)), expected);
  }
}

Series best_through(const gpualgo_context_t* context, const Series& values, const mss_options_t* options = nullptr) {
  Series sums(values.size(), INT64_MIN);
  assert_ok(mss_best_through(context, values.data(), std::ssize(values), GPUALGO_INT64, nullptr, options, sums.data(),
                             nullptr));
  return sums;
}

TEST(the_worked_example) {
  const Result result = solve(testing::make_context(), Series{5, 10, -20, 15, -30, 4, 3, 6, 2});
  const Segments three{{0, 2, 15}, {3, 4, 15}, {5, 9, 15}};
  assert_same(outcome_of(result), (Outcome{three[2], three[1], 3, three, three, three}));
  const mss_answer_t answer = answer_of(result);
  assert_true(answer.length == 9 && answer.mean == -5.0 / 9 && answer.regions == 3);
  assert_true(answer.longest_region_start == 5 && answer.longest_region_end == 9);
  assert_true(answer.shortest_region_start == 3 && answer.shortest_region_end == 4);
  assert_int_equal(info_of(result).backend, testing::backend());
}

// A tiny call on a GPU is mostly waiting, so several threads make the calls.
std::vector<Result> solve_each(const gpualgo_context_t* context, const std::vector<Series>& all) {
  constexpr size_t kThreads = 8;
  const mss_options_t options = everything();
  std::vector<Result> results(all.size());
  std::vector<std::jthread> threads;
  threads.reserve(kThreads);
  for (size_t first = 0; first < kThreads; ++first) {
    threads.emplace_back([&, first] {
      for (size_t i = first; i < all.size(); i += kThreads) {
        mss_solve(context, converted<int32_t>(all[i]).data(), std::ssize(all[i]), GPUALGO_INT32, nullptr, &options,
                  results[i].out());
      }
    });
  }
  threads.clear();
  return results;
}

TEST(every_series_of_up_to_seven_values) {
  const testing::Context context = testing::make_context();
  for (int64_t length = 1, count = 5; length <= 7; ++length, count *= 5) {
    std::vector<Series> all(count);
    for (int64_t code = 0; code < count; ++code) {
      for (int64_t rest = code; std::ssize(all[code]) < length; rest /= 5) all[code].push_back(rest % 5 - 2);
    }
    const std::vector<Result> results = solve_each(context, all);
    for (int64_t code = 0; code < count; ++code) {
      assert_same(outcome_of(results[code]), by_definition(all[code]));
      if (length <= 5) assert_true(best_through(context, all[code]) == best_through_by_definition(all[code]));
    }
  }
}

TEST(ties_across_vector_edges_in_every_type) {
  auto random = seeded(1);
  for (const int64_t length : {255, 256, 257, 1000, 4096, 4500}) {
    for (int kind = 0; kind < kTieKinds; ++kind) {
      const Series values = with_ties(random, length, kind);
      const Outcome expected = by_definition(values);
      check_as<int8_t>(values, expected);
      check_as<int16_t>(values, expected);
      check_as<int32_t>(values, expected);
      check_as<int64_t>(values, expected);
      check_as<float>(values, expected);
      check_as<double>(values, expected);
    }
  }
}

TEST(ties_across_a_tile_edge) {
  auto random = seeded(2);
  for (const int kind : {0, 5, 6}) {
    const Series values = with_ties(random, 20'000, kind);
    check_as<int32_t>(values, by_definition(values));
  }
}

TEST(ties_across_tile_and_thread_edges) {
  auto random = seeded(3);
  for (const int64_t length : {32'768, 65'537, 300'001}) {
    for (int kind = 0; kind < kTieKinds; ++kind) {
      const Series values = with_ties(random, length, kind);
      const Outcome expected = by_reference(values);
      check_as<int8_t>(values, expected);
      check_as<int32_t>(values, expected);
      check_as<double>(values, expected);
      for (const auto& context : contexts()) {
        assert_true(best_through(context, values) == best_through_by_definition(values));
      }
    }
  }
}

TEST(a_staircase_takes_linear_time) {
  Series values{1'000'000};
  for (int i = 0; i < 400'000; ++i) values.insert(values.end(), {-2, 1});
  Outcome expected{{0, 1, 1'000'000}, {0, 1, 1'000'000}, 1, {}, {}, {{0, 1, 1'000'000}}};
  for (int64_t i = 2; i < std::ssize(values); i += 2) expected.maximal.push_back({i, i + 1, 1});
  const mss_options_t options{.struct_size = sizeof options, .scan = MSS_SCAN_MAXIMAL};
  check_everywhere(values, expected, options);
  values.push_back(400'001);
  const Segment all{0, std::ssize(values), 1'000'001};
  check_everywhere(values, {all, all, 1, {}, {}, {all}}, options);
}

TEST(letters_score_through_their_table) {
  auto random = seeded(4);
  for (const int64_t reach : {3, 30'000, 2'000'000'000}) {
    const std::vector<int32_t> scores = converted<int32_t>(uniform(random, MSS_SCORE_COUNT, -reach, reach - 1));
    const std::vector<uint8_t> letters = converted<uint8_t>(uniform(random, 70'000, 0, 255));
    Series values;
    for (const uint8_t letter : letters) values.push_back(scores[letter]);
    const Outcome expected = by_reference(values);
    for (const auto& context : contexts()) {
      assert_same(outcome_of(solve(context, letters, everything(), scores.data())), expected);
    }
  }
  assert_int_equal(answer_of(solve(testing::make_context(), std::vector<uint8_t>{200, 100})).sum, 300);
}

TEST(narrow_sums_never_wrap) {
  auto random = seeded(5);
  for (const int64_t reach : {int64_t{1} << 24, int64_t{1} << 26, int64_t{1} << 31}) {
    const Series values = uniform(random, 40'000, -reach, reach - 1);
    check_as<int32_t>(values, by_reference(values));
  }
  for (const int64_t value : {INT32_MIN, INT32_MAX}) {
    Series values(40'000, value);
    values[20'000] = 7;
    check_as<int32_t>(values, by_reference(values));
  }
}

// Within one thread's chunk these sums fit 64 bits, but within a tile they do not.
TEST(sums_that_wrap_only_across_chunks_are_noticed) {
  auto random = seeded(10);
  for (const int bits : {50, 52, 54, 57}) {
    const Series values = uniform(random, 40'000, -(int64_t{1} << bits), int64_t{1} << (bits - 2));
    check_everywhere(values, by_reference(values));
  }
}

TEST(prefix_sums_may_overflow_where_the_answer_does_not) {
  auto random = seeded(6);
  Series values = uniform(random, 3000, INT64_MIN, 0);
  for (size_t i = 0; i < values.size(); i += 7) values[i] = static_cast<int64_t>(random() >> 3);
  values.insert(values.begin() + 1500, {INT64_MIN, INT64_MAX, INT64_MIN});
  check_everywhere(values, by_definition(values));
  const Series once = values;
  for (int i = 0; i < 15; ++i) values.insert(values.end(), once.begin(), once.end());
  check_everywhere(values, by_reference(values));
  for (const auto& context : contexts()) {
    assert_true(best_through(context, values) == best_through_by_definition(values));
  }
  check_everywhere({INT64_MIN, INT64_MIN}, by_definition({INT64_MIN, INT64_MIN}));
}

TEST(an_answer_beyond_int64_is_an_error) {
  for (const Series& values : {Series{INT64_MAX, 1, -5}, Series(50'000, INT64_MAX / 49'999)}) {
    Result result;
    assert_fails(mss_solve(testing::make_context(), values.data(), std::ssize(values), GPUALGO_INT64, nullptr, nullptr,
                           result.out()),
                 GPUALGO_OVERFLOW, "overflows 64 bits");
  }
}

TEST(filters_keep_what_filtering_afterwards_would) {
  auto random = seeded(7);
  for (int round = 0; round < 24; ++round) {
    const bool is_long = round % 2 == 0;
    const Series values = round % 3 == 0 ? with_ties(random, is_long ? 150'000 : 5000, round / 3)
                                         : uniform(random, is_long ? 150'000 : 5000, -100, 100 - round % 3);
    mss_options_t options = everything();
    options.min_score = std::array{0, 2, 6, 40, 300, 1500, 4000}[round % 7];
    options.min_length = round % 4 == 1 ? 20 : 0;
    options.top = round % 5 == 0 ? 9 : 0;
    check_everywhere(values, is_long ? by_reference(values, options) : by_definition(values, options), options);
  }
}

TEST(the_top_segments_of_any_magnitude_are_the_best_and_then_the_leftmost) {
  auto random = seeded(9);
  for (const int bits : {1, 10, 11, 22, 45, 58}) {
    const Series values = uniform(random, 30'000, -(int64_t{2} << bits), int64_t{1} << bits);
    for (const int64_t top : {1, 100, 3000, 30'000}) {
      const mss_options_t options{.struct_size = sizeof options, .scan = MSS_SCAN_MAXIMAL, .top = top};
      check_everywhere(values, by_reference(values, options), options);
    }
  }
}

TEST(a_range_is_solved_alone_and_keeps_its_positions) {
  auto random = seeded(8);
  for (int round = 0; round < 32; ++round) {
    const Series values = with_ties(random, 1500, round % kTieKinds);
    mss_options_t options = everything();
    options.range_start = static_cast<int64_t>(random() % 700);
    options.range_end = options.range_start + 1 + static_cast<int64_t>(random() % 800);
    check_everywhere(values, by_definition(values, options), options);

    Series expected(values.size(), INT64_MIN);
    const Series inside(values.begin() + options.range_start, values.begin() + options.range_end);
    std::ranges::copy(best_through_by_definition(inside), expected.begin() + options.range_start);
    assert_true(best_through(testing::make_context(), values, &options) == expected);
  }
}

TEST(windows_tile_the_range) {
  Series values(12);
  std::iota(values.begin(), values.end(), 0);
  const mss_options_t options{.struct_size = sizeof options, .range_start = 2, .windows = 3};
  const Result result = solve(testing::make_context(), values, options);
  assert_true(list_of(result, MSS_LIST_WINDOWS) == (Segments{{2, 6, 14}, {6, 9, 21}, {9, 12, 30}}));
}

}  // namespace
