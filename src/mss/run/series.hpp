// The series engine: one series, whole or spread over ranks, on any back end. It knows nothing of what the values mean.
//
// A client, such as the scan for islands, chooses scores and reshapes the segments:
//   Series series(record, request);
//   const ScoreTable table(scores_from(series.histogram_of_shard()));
//   series.summarize({&table});
//   return series.solution(trimmed(series.maximal_segments(request.filter(1), 0)));
#pragma once

#include <cstdint>
#include <functional>
#include <memory>
#include <vector>

#include "mss/backends/series_backend.hpp"
#include "mss/model/result.hpp"
#include "mss/run/collective.hpp"
#include "mss/run/host_chunks.hpp"

namespace gpualgo::mss {

// One series to solve, as this rank sees it: a single series, or one record of a batch.
struct Record {
  Execution execution;
  RankGroup ranks;
  Values shard;  // This rank's values, with those outside the request's range.
  ShardExtent extent;
  bool wants_windows = true;

  HostChunks host_chunks() const { return {execution.job, shard, extent.first}; }
};

// How a client solves one record in place of the engine. Threads call it at once, on different records.
// An empty function leaves the record to the engine.
using CustomScan = std::function<Solution(const Record&)>;

// The request's range of one record. All ranks must make the same calls, in the same order.
class Series {
 public:
  // Keeps both references.
  Series(const Record& record, const Request& request);

  // These two read stored elements without communicating, so that a caller can choose a conversion.
  // The histogram covers the whole shard, whatever the range.
  Extremes extremes_in_range() { return backend_->extremes(); }
  ByteHistogram histogram_of_shard();
  HostChunks host_chunks_in_range() const { return {job(), values_, origin_}; }
  Interval<int64_t> range() const { return range_; }

  // Finds the four answers. Every call below needs it first, and needs the conversion's table to be still alive.
  void summarize(const Conversion& conversion);

  const Answer& answer() const { return answer_; }
  // `top` is as in keep_best().
  Segments maximal_segments(const SegmentFilter& filter, int64_t top);
  // The request's maximal segments, if it asks to keep them on a device and the back end can.
  std::unique_ptr<DeviceResult> keep_maximal_segments();
  // The stored bytes of these segments, one segment after another, on every rank.
  std::vector<uint8_t> bytes_of_segments(const Segments& segments) const;
  // The answer, with `scanned` as MSS_LIST_SEGMENTS and the other lists that the request asks for.
  Solution solution(Segments scanned);
  // The same, with the maximal segments if the request asks for them.
  Solution solution();
  // The array M. `out` has an entry for each value of the shard, and lives where the shard does.
  void best_through(int64_t* out);

 private:
  const Job& job() const { return record_.execution.job; }
  Segments regions();
  Segments winners();
  Segments windows();

  const Record& record_;
  const Request& request_;
  Interval<int64_t> range_;
  int64_t skipped_;  // The number of the shard's values that lie before the range.
  int64_t origin_;   // The position of values_[0] in the record.
  ReadableValues readable_;
  Values values_;  // The shard's values within the range.
  std::unique_ptr<SeriesBackend> backend_;
  Surroundings surroundings_;
  Answer answer_;
};

}  // namespace gpualgo::mss
