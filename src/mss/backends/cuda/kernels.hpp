// What one device computes for SeriesBackend. `values` are not empty, and they and their score table are in the
// device's memory. Each call has finished when it returns.
#pragma once

#include <cstdint>
#include <vector>

#include "core/hardware/cuda/runtime.hpp"
#include "mss/backends/cuda/device_records.hpp"
#include "mss/backends/cuda/peak_tree.hpp"
#include "mss/backends/series_backend.hpp"
#include "mss/model/segments.hpp"
#include "mss/model/values.hpp"

namespace gpualgo::mss::gpu {

Extremes extremes(const Device& device, const Values& values);
ByteHistogram histogram(const Device& device, const Values& bytes);
PositionSummary summarize(const Device& device, const Values& values);
Segments regions(const Device& device, const Values& values, const Surroundings& surroundings, int64_t best);
Candidates candidates(const Device& device, const Values& values, const Surroundings& surroundings,
                      const SegmentFilter& filter);
// `out` is in the device's memory.
void best_through(const Device& device, const Values& values, const Surroundings& surroundings, int64_t* out);

// In the next two, `values` starts at record 0, and the layout's offsets are in the device's memory.
// Every record's best sum must fit int64. With `top`, a batch's records must be short, as kDeviceBatch defines.
DeviceList maximal_segments(const Device& device, const Values& values, const RecordRanges& records,
                            const MaximalQuery& query);

struct RecordAnswers {
  DeviceBuffer<Answer> answers;
  // The first record whose best sum is above int64, and the first whose best sum is the least int64; or kInt64Max.
  int64_t first_too_great;
  int64_t first_least;
};
// `values` may be empty.
RecordAnswers answer_records(const Device& device, const Values& values, const RecordRanges& records);

// The working memory of maximal_segments(), without its result.
inline constexpr int64_t kMaximalBytesPerValue = 5;

// Copies `count` numbers that lie `stride` bytes apart.
void gather(const Device& device, const char* first, int64_t stride, int64_t count, int64_t* out);

}  // namespace gpualgo::mss::gpu
