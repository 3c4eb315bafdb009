// The interface of the back ends. A SeriesBackend holds one contiguous part of a series and computes on it.
//
// Example, for a whole series, whose surroundings are empty:
//   const auto backend = open_backend(choose_execution(job, values.memory), values);
//   const PositionSummary summary = backend->summarize({.scale = 4});
//   const Segments maximal = merge_candidates(backend->candidates({}, filter), filter);
#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <span>
#include <vector>

#include "core/call/job.hpp"
#include "core/memory/host_buffer.hpp"
#include "mss/model/batch_layout.hpp"
#include "mss/model/device_result.hpp"
#include "mss/model/segments.hpp"
#include "mss/model/values.hpp"

namespace gpualgo::mss {

// The maximal segments to list in a whole series, or in each record of a batch. `top` is as in keep_best().
struct MaximalQuery {
  SegmentFilter filter;
  int64_t top = 0;
  int64_t origin = 0;  // The position of the first value.
  int64_t best = 0;    // The series' best sum; 0 for a batch.
};

class SeriesBackend {
 public:
  SeriesBackend() = default;
  SeriesBackend(const SeriesBackend&) = delete;
  SeriesBackend& operator=(const SeriesBackend&) = delete;
  virtual ~SeriesBackend() = default;

  // These two read the stored elements, so that a caller can choose a Conversion. A histogram needs uint8 elements.
  virtual Extremes extremes() = 0;
  virtual ByteHistogram histogram() = 0;

  // Positions in the summary count from the start of this part.
  virtual PositionSummary summarize(const Conversion& conversion) = 0;

  // These three need an earlier summarize(), whose conversion they use. Positions count from the start of the series.
  virtual Segments regions(const Surroundings& surroundings, int64_t best) = 0;
  virtual Candidates candidates(const Surroundings& surroundings, const SegmentFilter& filter) = 0;
  // `out` lives where the values do.
  virtual void best_through(const Surroundings& surroundings, int64_t* out) = 0;

  // If this part is the whole series, one device can find the maximal segments with no candidates to merge, and can
  // keep them. These two need an earlier summarize(). They return nothing if the caller must use candidates().
  virtual std::optional<Segments> maximal_segments(const MaximalQuery& /*query*/) { return std::nullopt; }
  virtual std::unique_ptr<DeviceResult> keep_maximal_segments(const MaximalQuery& /*query*/) { return nullptr; }
};

// The back end and the threads for some work. `workers` is 1 inside a task of a batch, whose records are already
// shared among the threads.
struct Execution {
  const Job& job;
  gpualgo_backend_t backend;  // Never `auto`.
  int workers;
};

// Reading host memory once is faster than copying it to a GPU, so `auto` computes where the values are.
Execution choose_execution(const Job& job, gpualgo_memory_t memory);

// The values must be where the back end can read them: see ReadableValues.
std::unique_ptr<SeriesBackend> open_backend(const Execution& execution, const Values& values);

std::unique_ptr<SeriesBackend> open_reference_backend(const Job& job, const Values& values);
std::unique_ptr<SeriesBackend> open_cpu_backend(const Job& job, int workers, const Values& values);
std::unique_ptr<SeriesBackend> open_cuda_backend(const Job& job, const Values& values);

struct Shard {
  std::unique_ptr<SeriesBackend> backend;
  int64_t first;  // The position of the shard's first value.
};
// Consecutive shards as one back end. `workers` threads divide the shards evenly, so that devices work at once.
std::unique_ptr<SeriesBackend> join_shards(const Job& job, int workers, std::vector<Shard> shards);

// Summarises many short records [offsets[r], offsets[r + 1]) on the host. Only the best sum, total, length and winners
// of each summary are valid, so these summaries cannot be joined.
void summarize_records(const Execution& execution, const Values& values, std::span<const int64_t> offsets,
                       PositionSummary* out);
void summarize_records_on_cpu(const Job& job, const Values& values, std::span<const int64_t> offsets,
                              PositionSummary* out);

// Appends the answers of many short records, and their maximal segments if the request asks for those. It asks for no
// other list. Returns records whose sums lie at or beyond the ends of int64: the first at each end, in rising order.
// If a sum is too great, what was appended is of no use.
std::vector<int64_t> solve_records_on_cuda(const Job& job, const Values& values, std::span<const int64_t> offsets,
                                           const Request& request, Records& out);
// The same, but leaves all on the device that holds the values. Returns nothing if there are such records, or if the
// context names other devices.
std::unique_ptr<DeviceResult> keep_records_on_cuda(const Job& job, const Values& values, const BatchLayout& layout,
                                                   const Request& request);

// Values where a back end can read them. A device array is copied to the host unless the back end is `cuda`.
class ReadableValues {
 public:
  ReadableValues(const Job& job, gpualgo_backend_t backend, const Values& values);
  const Values& values() const { return values_; }

 private:
  HostBuffer<char> copy_;
  Values values_;
};

}  // namespace gpualgo::mss
