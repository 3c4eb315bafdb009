#include "mss/run/stream.hpp"

#include <algorithm>
#include <utility>

#include "mss/backends/series_backend.hpp"
#include "mss/run/collective.hpp"
#include "mss/run/scaling.hpp"

using namespace gpualgo;
using namespace gpualgo::mss;

namespace {

// Reserving first means that an append cannot fail halfway and leave the stream changed.
template <class T>
void make_room(std::vector<T>& items, size_t more) {
  if (items.capacity() - items.size() < more) items.reserve(2 * items.size() + more);
}

// From positions and prefix sums within one stream to those of the whole series.
Candidates moved_to(Candidates candidates, const Surroundings& surroundings) {
  for (Candidate& candidate : candidates.open) {
    candidate = {candidate.low + surroundings.prefix, candidate.high + surroundings.prefix,
                 candidate.start + surroundings.origin, candidate.end + surroundings.origin};
  }
  for (Segments& list : candidates.closed) {
    for (Segment& segment : list)
      segment = {segment.start + surroundings.origin, segment.end + surroundings.origin, segment.score};
  }
  return candidates;
}

}  // namespace

mss_stream::mss_stream(gpualgo_type_t type, Request request) : type_(type), request_(std::move(request)) {
  if (request_.needs_values_again() || request_.options.scores_path != nullptr ||
      request_.options.keep_on_device != 0) {
    fail(GPUALGO_UNSUPPORTED,
         "a stream gives only the four answers and maximal segments, of the values as they are and on the host");
  }
  if (is_floating(type) && request_.options.scale == 0) {
    fail(GPUALGO_INVALID_ARGUMENT, "a stream of floating-point values needs a scale");
  }
}

void mss_stream::feed(const Job& job, const Values& chunk) {
  const Stopwatch stopwatch;
  const Execution execution = choose_execution(job, chunk.memory);
  const Interval<int64_t> range = request_.range_in(length_ + chunk.length());
  const int64_t start = std::max(range.start, length_);
  const ReadableValues inside(job, execution.backend,
                              chunk.slice(start - length_, std::max<int64_t>(range.end - start, 0)));
  const auto backend = open_backend(execution, inside.values());
  const Conversion conversion = request_.conversion();
  if (is_floating(type_)) {
    [[maybe_unused]] const FloatValues checked(RankGroup::alone(), {job, inside.values(), start}, backend->extremes(),
                                               request_);
  }
  const PositionSummary summary = backend->summarize(conversion);

  if (request_.options.scan == MSS_SCAN_MAXIMAL) {
    // Nothing bounds what later chunks, or the streams of earlier ranks, may add.
    const Surroundings surroundings{summary_.sums.total, kSumBound<Wide>, kSumBound<Wide>, summary_.sums.length};
    Candidates found = backend->candidates(surroundings, request_.filter(conversion.scale));
    job.require_memory(candidate_bytes_ + found.bytes(), "the list of segments");
    make_room(candidates_.open, found.open.size());
    make_room(candidates_.closed, found.closed.size());
    candidate_bytes_ += found.bytes();
    candidates_.append(std::move(found));
  }
  summary_ = join(summary_, summary);
  length_ += chunk.length();
  backend_ = execution.backend;
  seconds_ += stopwatch.seconds();
}

mss_result mss_stream::finish(const Job& job, const RankGroup& ranks) const {
  const Stopwatch stopwatch;
  const mss_options_t& options = request_.options;
  job.poll();
  if (ranks.are_several() && (options.range_start != 0 || options.range_end != 0)) {
    fail(GPUALGO_UNSUPPORTED, "{}a range needs the whole series in one stream", request_.source);
  }
  const int64_t length = locate_shard(ranks, {nullptr, length_, type_}, request_).length;
  request_.require_range_within(length);
  const auto [whole, surroundings] = join_ranks(ranks, summary_, options.range_start);
  mss_result result{.scale = request_.conversion().scale, .backend = backend_, .scan = options.scan};
  if (backend_ == GPUALGO_BACKEND_AUTO) result.backend = choose_execution(job, memory()).backend;
  Solution solution{answer_from(whole, length, options.range_start, result.scale, request_)};
  if (options.scan == MSS_SCAN_MAXIMAL) {
    solution.lists[MSS_LIST_SEGMENTS] =
        merge_candidates_of_ranks(ranks, moved_to(candidates_, surroundings), surroundings, summary_.sums.length,
                                  request_.filter(result.scale), options.top);
  }
  result.records.add(std::move(solution));
  result.seconds = seconds_ + stopwatch.seconds();
  return result;
}
