#include "mss/run/batch.hpp"

#include <algorithm>
#include <bit>
#include <utility>

#include "core/call/parallel.hpp"
#include "core/hardware/device.hpp"
#include "mss/run/scaling.hpp"
#include "mss/tuning.hpp"

namespace gpualgo::mss {
namespace {

const BatchTuning& tuning_of(const Execution& execution) {
  return execution.backend == GPUALGO_BACKEND_CUDA ? kDeviceBatch : kHostBatch;
}

class BatchSolver {
 public:
  BatchSolver(const Execution& execution, const Batch& batch, const Request& request, const CustomScan& scan,
              int64_t earlier_records)
      : execution_(execution),
        values_(batch.values),
        offsets_(batch.offsets),
        names_(batch.names),
        request_(request),
        scan_(scan),
        earlier_records_(earlier_records) {}

  void solve(const RankGroup& ranks, Records& out) const {
    const int64_t records = std::ssize(offsets_) - 1;
    const int64_t long_record = tuning_of(execution_).long_record;
    for (int64_t first = 0; first < records;) {
      int64_t end = first;
      while (end < records && length_of(end) < long_record) ++end;
      if (end == first) {
        out.add(solve_one(execution_, ranks, first, values_.slice(offsets_[first], length_of(first))));
        ++end;
      } else if (ranks.are_several()) {
        const auto [skipped, count] = ranks.shard_of(end - first);
        Records mine;
        solve_short(first + skipped, first + skipped + count, mine);
        out.append(mine.concatenated(ranks));
      } else {
        solve_short(first, end, out);
      }
      execution_.job.require_memory(out.bytes(), "the result");
      first = end;
    }
  }

 private:
  int64_t length_of(int64_t record) const { return offsets_[record + 1] - offsets_[record]; }

  Solution solve_one(const Execution& execution, const RankGroup& ranks, int64_t record, const Values& values) const {
    const int64_t with_windows = request_.options.window_records;
    const auto [first, count] = ranks.shard_of(values.length());
    const Record one{execution,
                     ranks,
                     values.slice(first, count),
                     {first, values.length()},
                     with_windows == 0 || earlier_records_ + record < with_windows};
    return naming_record(record, [&] {
      if (scan_) return scan_(one);
      Series series(one, request_);
      series.summarize(values.conversion);
      return series.solution();
    });
  }

  template <class Work>
  std::invoke_result_t<Work> naming_record(int64_t record, const Work& work) const {
    try {
      return work();
    } catch (const Error& error) {
      fail_in_record(error, names_, record, earlier_records_ + record);
    }
  }

  // Task t takes the records [edges[t], edges[t + 1]).
  std::vector<int64_t> task_edges(const BatchTuning& tuning, int64_t first, int64_t end) const {
    std::vector<int64_t> edges{first};
    while (edges.back() < end) {
      const auto start = offsets_.begin() + edges.back();
      const auto limit = start + std::min(tuning.task_records, end - edges.back());
      edges.push_back(std::lower_bound(start + 1, limit, *start + tuning.task_values) - offsets_.begin());
    }
    return edges;
  }

  void solve_short(int64_t first, int64_t end, Records& out) const {
    const Job& job = execution_.job;
    job.require_memory(out.bytes() + (end - first) * int64_t{sizeof(Answer)}, "the result");
    if (execution_.backend == GPUALGO_BACKEND_CUDA && !request_.needs_values_again()) {
      solve_on_device(first, end, out);
    } else if (!request_.wants_lists() && request_.options.range_start == 0 && request_.options.range_end == 0) {
      solve_without_lists(first, end, out);
    } else if (job.backend() == GPUALGO_BACKEND_AUTO) {
      // A device takes dozens of launches for each record's other lists, so it is faster to copy the values to the
      // host.
      solve_with_lists({job, GPUALGO_BACKEND_CPU, job.threads()}, first, end, out);
    } else {
      solve_with_lists(execution_, first, end, out);
    }
  }

  void solve_on_device(int64_t first, int64_t end, Records& out) const {
    if constexpr (kCudaBuilt) {
      const Job& job = execution_.job;
      // A value, its share of the working memory and its share of the segments take under this many bytes.
      constexpr int64_t kMostBytesPerValue = 64;
      BatchTuning tuning = kDeviceBatch;
      tuning.task_values = std::clamp<int64_t>(job.memory_limit() / kMostBytesPerValue, 1, tuning.task_values);
      const std::vector<int64_t> edges = task_edges(tuning, first, end);
      for (size_t task = 0; task + 1 < edges.size(); ++task) {
        job.report("summing", edges[task] - first, end - first);
        const auto offsets = offsets_.subspan(edges[task], edges[task + 1] - edges[task] + 1);
        for (const int64_t extreme : solve_records_on_cuda(job, values_, offsets, request_, out)) {
          // Solving the record alone fails, with the record's name, if its sum is an error.
          const int64_t record = edges[task] + extreme;
          solve_one(execution_, RankGroup::alone(), record, values_.slice(offsets_[record], length_of(record)));
        }
        job.require_memory(out.bytes(), "the result");
      }
    }
  }

  void solve_without_lists(int64_t first, int64_t end, Records& out) const {
    const Job& job = execution_.job;
    const std::vector<int64_t> edges = task_edges(tuning_of(execution_), first, end);
    const int64_t tasks = std::ssize(edges) - 1;
    if (out.answers.empty()) reserve_large(out.answers, std::ssize(offsets_) - 1);
    out.answers.resize(static_cast<size_t>(out.size() + end - first));
    Answer* const answers = out.answers.data() + out.size() - (end - first);
    parallel_for(job, execution_.workers, tasks, [&](int64_t task, int /*worker*/) {
      job.report("summing", task, tasks);
      solve_task_without_lists({job, execution_.backend, 1}, edges[task], edges[task + 1],
                               answers + (edges[task] - first));
    });
  }

  void solve_with_lists(const Execution& execution, int64_t first, int64_t end, Records& out) const {
    const Job& job = execution.job;
    const std::vector<int64_t> edges = task_edges(tuning_of(execution), first, end);
    const int64_t tasks = std::ssize(edges) - 1;
    std::vector<Records> parts(static_cast<size_t>(tasks));
    ListBudget budget(job);
    parallel_for(job, execution.workers, tasks, [&](int64_t task, int /*worker*/) {
      job.report("summing", task, tasks);
      const int64_t start = offsets_[edges[task]];
      const ReadableValues readable(job, execution.backend, values_.slice(start, offsets_[edges[task + 1]] - start));
      for (int64_t r = edges[task]; r < edges[task + 1]; ++r) {
        const Values record = readable.values().slice(offsets_[r] - start, length_of(r));
        parts[task].add(solve_one({job, execution.backend, 1}, RankGroup::alone(), r, record));
      }
      budget.spend(parts[task].bytes());
    });
    for (Records& part : parts) out.append(std::exchange(part, {}));
  }

  void solve_task_without_lists(const Execution& execution, int64_t first, int64_t end, Answer* answers) const {
    HostBuffer<PositionSummary> summaries(end - first);
    summarize_records(execution, values_, offsets_.subspan(first, end - first + 1), summaries.data());
    for (int64_t i = 0; i < summaries.size(); ++i) {
      answers[i] = naming_record(first + i, [&] {
        return answer_from(summaries[i], length_of(first + i), 0, values_.conversion.scale, request_);
      });
    }
  }

  const Execution& execution_;
  const Values& values_;
  std::span<const int64_t> offsets_;
  std::string_view names_;
  const Request& request_;
  const CustomScan& scan_;
  int64_t earlier_records_;  // Of earlier batches in the same result.
};

FloatValues floats_of(const Execution& execution, const Values& values, const BatchLayout& layout,
                      const Request& request) {
  const Values used = values.slice(layout.first, layout.values());
  return {RankGroup::alone(), {execution.job, used, layout.first}, open_backend(execution, used)->extremes(), request};
}

// Chooses one scale for all records, solves them, and returns the scale.
double solve_floats(const Execution& execution, Values values, std::span<const int64_t> offsets, const Request& request,
                    Records& out) {
  const BatchLayout layout = BatchLayout::of(offsets);
  const int64_t longest = layout.longest();
  const FloatValues floats = floats_of(execution, values, layout, request);
  double& scale = values.conversion.scale;
  scale = floats.scale(longest);
  solve_records(execution, RankGroup::alone(), {values, offsets}, request, {}, out);
  if (std::ranges::any_of(out.answers, [](const Answer& answer) { return answer.sum < -kInt64Max; })) {
    // Some record holds nothing but barriers. Its answer is one of them, so they cannot be clamped after all.
    scale = floats.scale_without_clamping(longest);
    out = {};
    solve_records(execution, RankGroup::alone(), {values, offsets}, request, {}, out);
  }
  for (int64_t r = 0; floats.may_lose_precision(scale) && r < out.size(); ++r) {
    const Answer& answer = out.answers[r];
    floats.record(r, {offsets[r], offsets[r + 1]}).require_precision(scale, request.range_in(answer.length), answer);
  }
  return scale;
}

}  // namespace

void fail_in_record(const Error& error, std::string_view names, int64_t index, int64_t number) {
  if (error.status() != GPUALGO_OVERFLOW && error.status() != GPUALGO_BAD_INPUT) throw;
  for (int64_t r = 0; r < index && !names.empty(); ++r) names.remove_prefix(names.find('\0') + 1);
  const std::string_view name = names.substr(0, names.find('\0'));
  fail(error.status(), "{} in record {}", error.what(), name.empty() ? std::to_string(number) : excerpt(name));
}

void solve_records(const Execution& execution, const RankGroup& ranks, const Batch& batch, const Request& request,
                   const CustomScan& scan, Records& out) {
  BatchSolver(execution, batch, request, scan, out.size()).solve(ranks, out);
}

mss_result solve_batch(const Job& job, const Values& values, std::span<const int64_t> offsets, const Request& request,
                       const CustomScan& scan) {
  const Stopwatch stopwatch;
  const Execution execution = choose_execution(job, values.memory);
  const ReadableValues readable(job, execution.backend, values);
  Values converted = readable.values();
  converted.conversion = request.conversion();
  mss_result result{.scale = converted.conversion.scale, .backend = execution.backend, .scan = request.options.scan};
  if (is_floating(values.type)) {
    result.scale = solve_floats(execution, converted, offsets, request, result.records);
  } else {
    solve_records(execution, RankGroup::alone(), {converted, offsets}, request, scan, result.records);
  }
  result.seconds = stopwatch.seconds();
  return result;
}

std::optional<mss_result> solve_batch_on_device(const Job& job, Values values, const BatchLayout& layout,
                                                const Request& request) {
  if (request.options.keep_on_device == 0 || request.needs_values_again()) return std::nullopt;
  static_assert(std::has_single_bit(uint64_t{kDeviceBatch.long_record}));
  if (layout.values() == 0 || layout.length_bits >= kDeviceBatch.long_record) return std::nullopt;
  const Stopwatch stopwatch;
  const Execution execution = choose_execution(job, values.memory);
  if (execution.backend != GPUALGO_BACKEND_CUDA) return std::nullopt;
  values.conversion = request.conversion();
  if (is_floating(values.type)) {
    const FloatValues floats = floats_of(execution, values, layout, request);
    values.conversion.scale = floats.scale(layout.longest());
    // The check for lost values reads each record's answer.
    if (floats.may_lose_precision(values.conversion.scale)) return std::nullopt;
  }
  mss_result result{.scale = values.conversion.scale, .backend = execution.backend, .scan = request.options.scan};
  if constexpr (kCudaBuilt) result.on_device = keep_records_on_cuda(job, values, layout, request);
  if (!result.on_device) return std::nullopt;
  result.seconds = stopwatch.seconds();
  return result;
}

}  // namespace gpualgo::mss
