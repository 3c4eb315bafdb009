// The worst sum, differences, subtraction, bounds on length, circles and p-values, against trying every segment.
#include <algorithm>
#include <cmath>
#include <numeric>
#include <span>

#include "mss/outcome.hpp"

namespace {

using namespace mss_testing;

std::vector<Result> solve_on_three_ranks(const Series& values, const mss_options_t& options) {
  std::vector<Result> results(3);
  testing::run_on_ranks(3, testing::backend(), [&](gpualgo_context_t* context, int rank) {
    const int64_t first = std::ssize(values) * rank / 3;
    mss_solve(context, values.data() + first, std::ssize(values) * (rank + 1) / 3 - first, GPUALGO_INT64, nullptr,
              &options, results[rank].out());
  });
  return results;
}

void check_everywhere(const Series& values, const mss_options_t& options, const Outcome& expected, bool on_ranks) {
  assert_same(outcome_of(solve(testing::make_context(), values, options)), expected);
  if (!on_ranks) return;
  for (const Result& result : solve_on_three_ranks(values, options)) assert_same(outcome_of(result), expected);
}

int64_t length_of(const Segment& segment) { return segment.end - segment.start; }

// Every segment of the best sum among those of an allowed length, by start and then by end.
Segments all_winners(const Series& values, int64_t fewest, int64_t most, bool is_circular) {
  const int64_t count = std::ssize(values);
  Segments winners;
  for (int64_t start = 0; start < count; ++start) {
    int64_t sum = 0;
    for (int64_t end = start + 1; end - start <= most && (is_circular || end <= count); ++end) {
      sum += values[(end - 1) % count];
      if (end - start < fewest || (!winners.empty() && sum < winners[0].score)) continue;
      if (!winners.empty() && sum > winners[0].score) winners.clear();
      winners.push_back({start, end, sum});
    }
  }
  return winners;
}

// The size of a largest disjoint set, by recursion on the set of positions taken.
int64_t most_disjoint(std::span<const Segment> segments, int64_t count, uint32_t taken = 0) {
  if (segments.empty()) return 0;
  uint32_t own = 0;
  for (int64_t i = segments[0].start; i < segments[0].end; ++i) own |= 1U << (i % count);
  const int64_t without = most_disjoint(segments.subspan(1), count, taken);
  return (own & taken) != 0 ? without : std::max(without, 1 + most_disjoint(segments.subspan(1), count, taken | own));
}

Outcome four_answers(const Segments& winners, int64_t count) {
  return {*std::ranges::max_element(winners, {}, length_of), *std::ranges::min_element(winners, {}, length_of),
          most_disjoint(winners, count)};
}

TEST(differences_subtraction_and_the_worst_sum) {
  auto random = seeded(1);
  for (int round = 0; round < 240; ++round) {
    const Series values = uniform(random, 2 + round % 23, -3, 3);
    mss_options_t options = everything();
    Series changed = values;
    if (round % 2 == 1) {
      options.transform = MSS_TRANSFORM_DIFF;
      std::adjacent_difference(values.begin(), values.end(), changed.begin());
      changed.erase(changed.begin());
    }
    options.subtract = round % 3 - 1;
    options.worst = round / 6 % 2;
    options.baseline = round / 12 % 2 == 1 && changed.size() % 2 == 1 ? MSS_BASELINE_MEDIAN : MSS_BASELINE_NONE;
    Series sorted = changed;
    std::ranges::sort(sorted);
    const int64_t offset = round % 3 - 1 + (options.baseline == MSS_BASELINE_MEDIAN ? sorted[sorted.size() / 2] : 0);
    const int64_t sign = options.worst != 0 ? -1 : 1;
    for (int64_t& value : changed) value = sign * (value - offset);
    Outcome expected = by_definition(changed);
    expected.longest.score *= sign;
    expected.shortest.score *= sign;
    for (Segments* list : {&expected.winners, &expected.regions, &expected.maximal}) {
      for (Segment& segment : *list) segment.score *= sign;
    }
    check_everywhere(values, options, expected, round % 7 == 0);
  }
}

TEST(the_mean_and_log_returns) {
  auto random = seeded(5);
  for (int round = 0; round < 60; ++round) {
    Series values = uniform(random, 2 + round % 19, 1, 6);
    mss_options_t options = everything();
    Series changed;
    if (round % 2 == 0) {
      options.baseline = MSS_BASELINE_MEAN;
      const auto total = [&] { return std::accumulate(values.begin(), values.end(), int64_t{0}); };
      values[0] -= total() % std::ssize(values);
      for (const int64_t value : values) changed.push_back(value - total() / std::ssize(values));
    } else {
      options.transform = MSS_TRANSFORM_LOG_RETURNS;
      const auto log_at = [&](size_t i) { return std::llround(std::log(static_cast<double>(values[i])) * 1e12); };
      for (size_t i = 1; i < values.size(); ++i) changed.push_back(log_at(i) - log_at(i - 1));
    }
    check_everywhere(values, options, by_definition(changed), round % 5 == 0);
  }
}

TEST(bounds_on_length) {
  auto random = seeded(2);
  for (int round = 0; round < 600; ++round) {
    const int64_t count = 1 + round % 11;
    const Series values = uniform(random, count, -2, round % 3);
    auto options = GPUALGO_INIT(mss_options_t);
    options.regions = 1;
    options.at_least = uniform(random, 1, 1, count)[0];
    options.at_most = round % 4 == 0 ? 0 : uniform(random, 1, options.at_least, count + 1)[0];
    const Segments winners =
        all_winners(values, options.at_least, options.at_most > 0 ? options.at_most : count, false);
    Outcome expected = four_answers(winners, count);
    for (const Segment& winner : winners) {
      if (expected.regions.empty() || expected.regions.back().end < winner.start) expected.regions.push_back(winner);
      expected.regions.back().end = std::max(expected.regions.back().end, winner.end);
    }
    check_everywhere(values, options, expected, round % 29 == 0);
  }
}

TEST(circles) {
  auto random = seeded(3);
  for (int round = 0; round < 600; ++round) {
    const int64_t count = 1 + round % 10;
    const Series values = uniform(random, count, -2, round % 4);
    const mss_options_t options{.struct_size = sizeof options, .scan = MSS_SCAN_MAXIMAL, .circular = 1};
    Outcome expected = four_answers(all_winners(values, 1, count, true), count);
    if (const Segment best = expected.shortest; best.score > 0) {
      Series rest;
      for (int64_t i = best.end; i < best.start + count; ++i) rest.push_back(values[i % count]);
      expected.maximal = {best};
      for (const Segment& other : rest.empty() ? Segments() : by_definition(rest).maximal) {
        const int64_t start = (best.end + other.start) % count;
        expected.maximal.push_back({start, start + length_of(other), other.score});
      }
      std::ranges::sort(expected.maximal, {}, &Segment::start);
    }
    check_everywhere(values, options, expected, round % 29 == 0);
  }
}

TEST(floats_and_batches_take_the_questions_too) {
  const std::vector<float> prices{10, 12.5, 7.25, 9, 4, 2, 8};
  const Series offsets{0, 4, 4, 7};
  mss_options_t options{.struct_size = sizeof options, .worst = 1, .transform = MSS_TRANSFORM_DIFF};
  for (const double expected : {-5.25, std::log(7.25 / 12.5)}) {
    Result result;
    assert_ok(mss_solve_batch(testing::make_context(), prices.data(), 7, GPUALGO_FLOAT32, nullptr, offsets.data(), 3,
                              &options, result.out()));
    assert_true(std::abs(static_cast<double>(answer_of(result).sum) / info_of(result).scale - expected) < 2e-12);
    assert_int_equal(answer_of(result, 1).disjoint, 0);
    assert_int_equal(answer_of(result, 2).shortest_end, 1);
    options.transform = MSS_TRANSFORM_LOG_RETURNS;
  }
}

TEST(changes_span_nan_in_an_array) {
  const std::vector<double> prices{NAN, 10, 12.5, NAN, 7.25, 9, NAN, NAN, NAN, 4, 2, NAN};
  const Series offsets{1, 6, 8, 11};
  const testing::Context context = testing::make_context();
  mss_options_t options{.struct_size = sizeof options, .worst = 1, .transform = MSS_TRANSFORM_DIFF};
  Result result;
  const auto solve_prices = [&] {
    return mss_solve_batch(context, prices.data(), 12, GPUALGO_FLOAT64, nullptr, offsets.data(), 3, &options,
                           result.out());
  };
  for (const double expected : {-5.25, std::log(7.25 / 12.5)}) {
    assert_ok(solve_prices());
    assert_true(std::abs(static_cast<double>(answer_of(result).sum) / info_of(result).scale - expected) < 2e-12);
    assert_int_equal(answer_of(result).longest_start, 1);
    assert_int_equal(answer_of(result).longest_end, 3);
    assert_int_equal(answer_of(result, 1).disjoint, 0);
    assert_int_equal(answer_of(result, 2).shortest_start, 1);
    options.transform = MSS_TRANSFORM_LOG_RETURNS;
  }
  options.transform = MSS_TRANSFORM_NONE;
  assert_fails(solve_prices(), GPUALGO_BAD_INPUT, "element 3");
}

TEST(a_p_value_counts_every_series_of_the_same_values) {
  auto random = seeded(4);
  const mss_options_t options{.struct_size = sizeof options, .p_value = 1};
  for (int round = 0; round < 40; ++round) {
    const int64_t count = 1 + round % 5;
    const Series values = uniform(random, count, -4, round % 7 - 1);
    const mss_answer_t answer = answer_of(solve(testing::make_context(), values, options));
    const int64_t draws = std::llround(std::pow(count, count));
    int64_t reaching = 0;
    for (int64_t code = 0; code < draws; ++code) {
      Series drawn;
      for (int64_t rest = code; std::ssize(drawn) < count; rest /= count) drawn.push_back(values[rest % count]);
      reaching += all_winners(drawn, 1, count, false)[0].score >= answer.sum ? 1 : 0;
    }
    assert_true(std::abs(answer.p_value - static_cast<double>(reaching) / static_cast<double>(draws)) < 1e-12);
    if (round % 4 != 0) continue;
    for (const Result& result : solve_on_three_ranks(values, options)) {
      assert_true(answer_of(result).p_value == answer.p_value);
    }
  }
}

// The share of 1,000 shuffles whose p-value is at most 0.05. The scores have many values, so that few sums tie.
double share_of_significant_shuffles(int64_t length) {
  constexpr int64_t kShuffles = 1000;
  auto random = seeded(6);
  Series record = uniform(random, length, -12, 6);
  Series values;
  for (int64_t i = 0; i < kShuffles; ++i) {
    std::ranges::shuffle(record, random);
    values.insert(values.end(), record.begin(), record.end());
  }
  const mss_options_t options{.struct_size = sizeof options, .p_value = 1};
  Result result;
  assert_ok(mss_solve_rows(testing::make_context(), values.data(), kShuffles, length, GPUALGO_INT64, nullptr, &options,
                           result.out()));
  double significant = 0;
  for (int64_t r = 0; r < kShuffles; ++r) significant += answer_of(result, r).p_value <= 0.05 ? 1 : 0;
  return significant / kShuffles;
}

// A shuffle cannot repeat a record's best values as independent draws can. That matters less in a longer record.
TEST(p_values_of_shuffles_are_conservative_if_short_and_calibrated_if_long) {
  assert_true(share_of_significant_shuffles(50) < 0.025);
  const double share = share_of_significant_shuffles(2000);
  assert_true(share > 0.025 && share < 0.07);
}

// For steps of +1 and -1 with the chances p and q, lambda is log(q / p) and K is (q - p)^2 / q.
TEST(e_values_and_long_exact_p_values_follow_the_closed_form) {
  Series values(1'000'000, -1);
  for (size_t i = 0; i < values.size(); i += 4) values[i] = 1;
  std::ranges::sort(std::span(values).first(80));
  const mss_options_t options{.struct_size = sizeof options, .scan = MSS_SCAN_MAXIMAL, .top = 1, .p_value = 1};
  const Result result = solve(testing::make_context(), values, options);
  const double expected = 1e6 / 3 * std::pow(3.0, -static_cast<double>(answer_of(result).sum));
  double e_value = 0;
  assert_ok(mss_result_get_e_values(result, 0, 1, &e_value));
  assert_true(std::abs(e_value / expected - 1) < 1e-6);
  assert_true(std::abs(answer_of(result).p_value / expected - 1) < 1e-3);
}

TEST(what_cannot_be_answered_is_refused) {
  const Series values{1, -2, INT64_MIN};
  const auto refuses = [&](mss_options_t options, gpualgo_status_t status, const char* message) {
    options.struct_size = sizeof options;
    Result result;
    assert_fails(mss_solve(nullptr, values.data(), 3, GPUALGO_INT64, nullptr, &options, result.out()), status, message);
  };
  refuses({.worst = 1}, GPUALGO_OVERFLOW, "negated");
  refuses({.at_least = 3}, GPUALGO_OVERFLOW, "overflows");
  refuses({.at_least = 4}, GPUALGO_BAD_INPUT, "within the bounds");
  refuses({.at_least = 2, .at_most = 1}, GPUALGO_INVALID_ARGUMENT, "at_least");
  refuses({.scan = MSS_SCAN_MAXIMAL, .at_most = 1}, GPUALGO_INVALID_ARGUMENT, "bounds on length");
  refuses({.regions = 1, .circular = 1}, GPUALGO_INVALID_ARGUMENT, "circle");
  refuses({.transform = MSS_TRANSFORM_LOG_RETURNS}, GPUALGO_BAD_INPUT, "element 1 is -2");
  const mss_options_t worst{.struct_size = sizeof worst, .worst = 1};
  Stream stream;
  assert_fails(mss_stream_create(GPUALGO_INT64, nullptr, &worst, stream.out()), GPUALGO_UNSUPPORTED, "stream");
  auto block = GPUALGO_INIT(mss_block_t);
  assert_fails(mss_solve_block(nullptr, values.data(), 1, 1, 3, GPUALGO_INT64, &worst, &block), GPUALGO_UNSUPPORTED,
               "blocks");
}

}  // namespace
