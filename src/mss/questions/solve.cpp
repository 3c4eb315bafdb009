#include "mss/questions/solve.hpp"

#include <array>
#include <cmath>
#include <limits>
#include <utility>

#include "core/call/parallel.hpp"
#include "mss/questions/answer.hpp"
#include "mss/statistics/local_score.hpp"

namespace gpualgo::mss {
namespace {

Distribution distribution_of(const Job& job, const HostSeries& series, Interval<int64_t> range) {
  job.require_memory(4 * series.size() * int64_t{sizeof(int64_t)}, "the distribution of the values");
  std::vector<int64_t> values;
  values.reserve(static_cast<size_t>(range.length()));
  series.for_each_value(range, [&](int64_t i) { values.push_back(series.units[i]); });
  return Distribution(std::move(values));
}

void negate(Solution& solution) {
  solution.answer.sum = -solution.answer.sum;
  solution.answer.mean = 0 - solution.answer.mean;
  for (Segments& list : solution.lists) {
    for (Segment& segment : list) segment.score = -segment.score;
  }
}

Solution solve_one(const Execution& execution, HostSeries& series, const Request& request, double scale,
                   bool wants_windows, Statistics& statistics) {
  const mss_options_t& options = request.options;
  const Interval<int64_t> range = options.p_value != 0 ? request.range_in(series.size()) : Interval<int64_t>{};
  const Distribution distribution = range.length() > 0 ? distribution_of(execution.job, series, range) : Distribution();
  const ListedSegments listed{request.filter(scale), options.top};
  Solution solution = series.edges.empty() ? solve_host_series(execution, series, request, scale, listed, wants_windows)
                                           : solve_runs(execution, series, request, scale, listed);
  if (solution.answer.disjoint == 0) return solution;
  if (options.p_value != 0) {
    statistics = significance_of(execution.job, distribution, solution.answer.sum, options.scan != MSS_SCAN_NONE);
  }
  statistics.subtracted = series.subtracted;
  if (options.worst != 0) negate(solution);
  return solution;
}

// Names only the first such record, so that every batch of one file gives the same warning.
void warn_of_missing_statistics(const Job& job, const mss_result& result, const Request& request) {
  const auto warn_of_first = [&](const auto& lacks, std::string_view what, std::string_view why) {
    int64_t record = 0;
    while (record < result.records.size() && !lacks(record)) ++record;
    if (record == result.records.size()) return;
    const std::string name =
        result.names.empty() && result.records.size() == 1
            ? "the series"
            : formatted("record {} and any like it",
                        result.names.empty() ? std::to_string(record) : excerpt(result.name(record)));
    job.warn(formatted("{}no {} for {}: {}; --subtract can shift the mean", request.source, what, name, why));
  };
  const std::string mean = formatted("its mean is not {}", request.options.worst != 0 ? "positive" : "negative");
  warn_of_first([&](int64_t r) { return std::isnan(result.statistics[r].p_value); }, "p-value",
                "its scores are too large or too fine for the exact method, and " + mean);
  const SegmentList& segments = result.records.lists[MSS_LIST_SEGMENTS];
  warn_of_first([&](int64_t r) { return std::isnan(result.statistics[r].lambda) && !segments.of(r).empty(); },
                "E-values", mean);
}

// Under a transform, NaN in a caller's array is a missing price, which the changes span.
HostRecords load_array(const Job& job, const Values& values, std::span<const int64_t> offsets, const Request& request) {
  if (!is_floating(values.type) || request.options.transform == MSS_TRANSFORM_NONE) {
    return load_records(job, values, offsets, request);
  }
  job.require_memory(saturating_product(values.bytes(), 3), "holding the values and their changes");
  const auto* const first = static_cast<const char*>(values.data);
  std::vector copy(first, first + values.bytes());
  const std::vector<int64_t> gaps =
      take_nan(job, copy, values.type, {offsets.front(), offsets.back()}, request, MSS_MISSING_ZERO);
  return load_records(job, {copy.data(), values.length(), values.type}, offsets, request, gaps);
}

}  // namespace

void solve_questions(const Execution& execution, HostRecords records, const Request& request, mss_result& result) {
  const Job& job = execution.job;
  prepare(job, request, records);
  const int64_t earlier = result.records.size();
  const int64_t count = std::ssize(records.series);
  job.require_memory(saturating_product(count, sizeof(Solution) + sizeof(Statistics)), "the result");
  std::vector<Solution> solutions(records.series.size());
  result.statistics.resize(static_cast<size_t>(earlier + count));
  const Execution each{job, execution.backend, count == 1 ? execution.workers : 1};
  const int64_t with_windows = request.options.window_records;
  const auto solve = [&](int64_t r, int /*worker*/) {
    solutions[r] = solve_one(each, records.series[r], request, records.scale,
                             with_windows == 0 || earlier + r < with_windows, result.statistics[earlier + r]);
    records.series[r] = {};
  };
  if (count == 1) {
    solve(0, 0);
  } else {
    parallel_for(job, execution.workers, count, solve);
  }
  for (Solution& solution : solutions) result.records.add(std::move(solution));
  job.require_memory(result.records.bytes(), "the result");
  result.scale = records.scale;
  result.backend = execution.backend;
  result.scan = request.options.scan;
  result.rounded = result.rounded || records.rounded;
  result.has_p_values = request.options.p_value != 0;
  if (result.has_p_values) warn_of_missing_statistics(job, result, request);
}

void require_answer(const mss_result& result, const Request& request) {
  const Answer& answer = result.records.answers[0];
  if (answer.length == 0 && request.options.transform != MSS_TRANSFORM_NONE) {
    fail(GPUALGO_BAD_INPUT, "{}a transform needs at least two values", request.source);
  }
  request.require_range_within(answer.length);
  if (answer.disjoint > 0) return;
  fail(GPUALGO_BAD_INPUT, "{}{}", request.source,
       request.bounds_length() ? "no segment has a length within the bounds" : "every value is missing");
}

mss_result solve_series_questions(const Job& job, const RankGroup& ranks, const Values& shard, const Request& request) {
  locate_shard(ranks, shard, request);  // Only to check that the ranks agree on the request.
  const WholeSeries whole(job, ranks, shard);
  mss_result result =
      solve_batch_questions(job, whole.values(), std::array<int64_t, 2>{0, whole.values().length()}, request);
  require_answer(result, request);
  return result;
}

mss_result solve_batch_questions(const Job& job, const Values& values, std::span<const int64_t> offsets,
                                 const Request& request) {
  const Stopwatch stopwatch;
  const ReadableValues on_host(job, GPUALGO_BACKEND_CPU, values);
  mss_result result;
  solve_questions(choose_execution(job, GPUALGO_MEMORY_HOST), load_array(job, on_host.values(), offsets, request),
                  request, result);
  result.seconds = stopwatch.seconds();
  return result;
}

}  // namespace gpualgo::mss
