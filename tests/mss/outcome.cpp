#include "mss/outcome.hpp"

#include <algorithm>
#include <array>
#include <tuple>

namespace mss_testing {
namespace {

using Wide = __int128_t;

std::vector<Wide> heights_of(const Series& values) {
  std::vector<Wide> heights{0};
  for (const int64_t value : values) heights.push_back(heights.back() + value);
  return heights;
}

std::string text_of(const Segments& segments) {
  std::string text = std::to_string(segments.size()) + ":";
  for (size_t i = 0; i < std::min<size_t>(segments.size(), 8); ++i) {
    text += " [" + std::to_string(segments[i].start) + "," + std::to_string(segments[i].end) +
            ")=" + std::to_string(segments[i].score);
  }
  return text;
}

std::string text_of(const Outcome& outcome) {
  return text_of(Segments{outcome.longest, outcome.shortest}) + " disjoint " + std::to_string(outcome.disjoint) +
         "\n  winners " + text_of(outcome.winners) + "\n  regions " + text_of(outcome.regions) + "\n  maximal " +
         text_of(outcome.maximal);
}

Segments maximal_segments(const std::vector<Wide>& heights, int64_t first, int64_t last) {
  Segments maximal;
  for (int64_t start = first; start < last; ++start) {
    // Tight segments stay strictly between the heights of their ends.
    int64_t tight_end = start;
    for (int64_t end = start + 1; end <= last && heights[end] > heights[start]; ++end) {
      if (heights[end] > heights[tight_end]) tight_end = end;
    }
    if (tight_end > start && (maximal.empty() || maximal.back().end < tight_end)) {
      maximal.push_back({start, tight_end, static_cast<int64_t>(heights[tight_end] - heights[start])});
    }
  }
  return maximal;
}

void narrow(Segments& segments, const mss_options_t& options) {
  std::erase_if(segments, [&](const Segment& segment) {
    return static_cast<double>(segment.score) < options.min_score || segment.end - segment.start < options.min_length;
  });
  if (options.top == 0 || options.top >= std::ssize(segments)) return;
  std::ranges::sort(segments, {}, [](const Segment& segment) { return std::tuple(-segment.score, segment.start); });
  segments.resize(options.top);
  std::ranges::sort(segments, {}, &Segment::start);
}

}  // namespace

void check_same(const Outcome& got, const Outcome& expected, const char* file, int line) {
  if (got == expected) return;
  print_error("got %s\n", text_of(got).c_str());
  print_error("expected %s\n", text_of(expected).c_str());
  _fail(file, line);
}

mss_options_t everything() {
  return {.struct_size = sizeof(mss_options_t), .scan = MSS_SCAN_MAXIMAL, .winners = 1, .regions = 1};
}

Outcome by_definition(const Series& values, const mss_options_t& options) {
  const std::vector<Wide> heights = heights_of(values);
  const int64_t first = options.range_start;
  const int64_t last = options.range_end > 0 ? std::min(options.range_end, std::ssize(values)) : std::ssize(values);
  if (first >= last) return {};
  Wide best = values[first];
  for (int64_t end = first + 1; end <= last; ++end) {
    for (int64_t start = first; start < end; ++start) best = std::max(best, heights[end] - heights[start]);
  }
  const auto sum = static_cast<int64_t>(best);
  Outcome outcome{.shortest = {0, INT64_MAX}};
  for (int64_t end = first + 1; end <= last; ++end) {
    for (int64_t start = end - 1; start >= first; --start) {
      if (heights[end] - heights[start] != best) continue;
      if (end - start > outcome.longest.end - outcome.longest.start) outcome.longest = {start, end, sum};
      if (end - start < outcome.shortest.end - outcome.shortest.start) outcome.shortest = {start, end, sum};
      if (outcome.winners.empty() || outcome.winners.back().end <= start) outcome.winners.push_back({start, end, sum});
      Segment region{start, end, sum};
      for (; !outcome.regions.empty() && outcome.regions.back().end >= start; outcome.regions.pop_back()) {
        region.start = std::min(region.start, outcome.regions.back().start);
      }
      outcome.regions.push_back(region);
    }
  }
  outcome.disjoint = std::ssize(outcome.winners);
  if (options.winners == 0) outcome.winners.clear();
  if (options.regions == 0) outcome.regions.clear();
  if (options.scan == MSS_SCAN_MAXIMAL) outcome.maximal = maximal_segments(heights, first, last);
  narrow(outcome.maximal, options);
  return outcome;
}

Series best_through_by_definition(const Series& values) {
  std::vector<Wide> lowest = heights_of(values);
  std::vector<Wide> highest = lowest;
  for (size_t i = 1; i < lowest.size(); ++i) lowest[i] = std::min(lowest[i], lowest[i - 1]);
  for (size_t i = highest.size() - 1; i-- > 0;) highest[i] = std::max(highest[i], highest[i + 1]);
  Series sums;
  for (size_t i = 0; i < values.size(); ++i) sums.push_back(static_cast<int64_t>(highest[i + 1] - lowest[i]));
  return sums;
}

Segments list_of(const mss_result_t* result, mss_list_t list, int64_t record) {
  std::array<int64_t, 2> bounds{};
  assert_ok(mss_result_get_offsets(result, list, record, 2, bounds.data()));
  const int64_t count = bounds[1] - bounds[0];
  Series starts(count), ends(count), scores(count);
  assert_ok(mss_result_get_segments(result, list, bounds[0], count, starts.data(), ends.data(), scores.data()));
  Segments segments;
  for (int64_t i = 0; i < count; ++i) segments.push_back({starts[i], ends[i], scores[i]});
  return segments;
}

mss_answer_t answer_of(const mss_result_t* result, int64_t record) {
  auto answer = GPUALGO_INIT(mss_answer_t);
  assert_ok(mss_result_get_answer(result, record, &answer));
  return answer;
}

mss_result_info_t info_of(const mss_result_t* result) {
  auto info = GPUALGO_INIT(mss_result_info_t);
  assert_ok(mss_result_get_info(result, &info));
  return info;
}

Outcome outcome_of(const mss_result_t* result, int64_t record) {
  const mss_answer_t answer = answer_of(result, record);
  return {{answer.longest_start, answer.longest_end, answer.sum},
          {answer.shortest_start, answer.shortest_end, answer.sum},
          answer.disjoint,
          list_of(result, MSS_LIST_WINNERS, record),
          list_of(result, MSS_LIST_REGIONS, record),
          list_of(result, MSS_LIST_SEGMENTS, record)};
}

Outcome by_reference(const Series& values, const mss_options_t& options) {
  return outcome_of(solve(testing::make_context(GPUALGO_BACKEND_REFERENCE), values, options));
}

std::vector<testing::Context> contexts() {
  std::vector all{testing::make_context(testing::backend(), 3)};
  if (testing::backend() == GPUALGO_BACKEND_CPU) {
    for (const gpualgo_vectors_t vectors : {GPUALGO_VECTORS_PORTABLE, GPUALGO_VECTORS_AVX2}) {
      assert_ok(
          gpualgo_context_set_vectors(all.emplace_back(testing::make_context(GPUALGO_BACKEND_CPU, vectors)), vectors));
    }
  } else if (testing::backend() == GPUALGO_BACKEND_CUDA) {
    const std::array devices{0, gpualgo_device_count() - 1, 0};
    assert_ok(gpualgo_context_set_devices(all.emplace_back(testing::make_context()), devices.data(), devices.size()));
  }
  return all;
}

Series uniform(std::mt19937_64& random, int64_t count, int64_t low, int64_t high) {
  std::uniform_int_distribution<int64_t> draw(low, high);
  Series values(count);
  for (int64_t& value : values) value = draw(random);
  return values;
}

Series with_ties(std::mt19937_64& random, int64_t count, int kind) {
  if (kind == 0) return uniform(random, count, -2, 2);
  if (kind == 1) return uniform(random, count, -2, 1);
  if (kind == 2) return uniform(random, count, -2, -1);
  // A walk between two walls, which meets both again and again. It rests for long stretches if `odds` is high.
  const auto [ceiling, odds] = std::array<std::pair<int64_t, int64_t>, 5>{
      {{1, 1}, {6, 1}, {40, 1}, {2, count / 12 + 1}, {0, count / 5 + 1}}}[kind - 3];
  Series values(count);
  int64_t height = 0;
  for (int64_t& value : values) {
    if (random() % odds != 0) continue;
    const int64_t next = std::clamp<int64_t>(height + static_cast<int64_t>(random() % 5) - 2, 0, ceiling);
    value = ceiling == 0 ? -1 : next - height;
    height = next;
  }
  return values;
}

}  // namespace mss_testing
