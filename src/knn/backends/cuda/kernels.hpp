// What the kernels work on, and the functions that queue them. All pointers are to device memory.
#pragma once

#include <cstdint>

#include "core/hardware/cuda/runtime.hpp"
#include "knn/backends/cuda/byte_points.hpp"
#include "knn/backends/cuda/fp16_points.hpp"
#include "knn/backends/cuda/plan.hpp"
#include "knn/backends/cuda/tree.hpp"

namespace gpualgo::knn {

// One shard's rows.
struct DeviceRows {
  const void* values;
  int64_t count;
  int64_t width;
  gpualgo_type_t type;
  knn_metric_t metric;
  const uint8_t* nominal;
  RowPermutation permutation;
  const int32_t* marked;  // If set, these `count` rows take the place of the permutation.
  GpuFilter filter;       // The filter that the members below serve.

  // For the scoring filters. Points and biases are in the permutation's order.
  Fp16Quantizer quantizer;
  ByteQuantizer bytes;
  const double* origin;
  uint16_t* fp16;
  uint32_t* words;
  float* biases;

  DeviceTree tree;

  // Positions past the end repeat earlier rows.
  GPUALGO_HOST_DEVICE int64_t row_at(int64_t position) const {
    return marked != nullptr ? marked[position < count ? position : 0] : permutation.row_at(position);
  }
};

// Read back by the host after each pass. The counts run on through a whole batch.
struct SearchStatus {
  unsigned long long exact_distances;
  uint32_t given_up;
  uint32_t not_finite;  // A query is not finite, or a distance overflowed.
};

// A row that a filter could not rule out.
struct alignas(8) Candidate {
  int32_t position;
  float score;  // Set only by the scoring filters.
};

// The caller's arrays on the device. Either may be null. If both are, the results are left in the lists.
struct DeviceOutput {
  int64_t* rows = nullptr;
  double* distances = nullptr;
};

// One batch of queries. A filter works on some of them, each in a slot. Example: if the fp16 filter gave up on the
// queries 7 and 3, the next filter gets `chosen` {7, 3} and `count` 2. candidate_counts[1] then belongs to query 3,
// whose list is still at lists[3 * k].
struct DeviceQueries {
  const double* values;
  Neighbor* lists;  // k for each query, nearest first.
  int64_t k;
  DeviceOutput out;
  int32_t* given_up;    // The queries given up so far, by any filter.
  float* last_cutoffs;  // For each query that a scoring filter gave up on, its best cutoff.
  SearchStatus* status;

  // The query in each slot; null means that slot i holds query first + i. The arrays below are indexed by slot.
  const int32_t* chosen;
  int64_t first;
  int64_t count;
  GpuFilter filter;

  uint32_t* candidate_counts;  // A count above `capacity` stays, and marks a query as given up.
  Candidate* candidates;
  int64_t capacity;

  // For the scoring filters.
  uint16_t* fp16;
  uint32_t* words;
  QueryPoint* points;
  float* cutoffs;
  uint8_t* marks;  // If set, a filter lists no candidate, and marks the candidate's position here instead.

  GPUALGO_HOST_DEVICE int64_t query_in(int64_t slot) const { return chosen != nullptr ? chosen[slot] : first + slot; }
};

// The positions of one stage. For run_strategy(), these are row numbers.
struct RowRange {
  int64_t first;
  int64_t end;
};

// Numbers that are sorted by keys, any number of times. The sort is stable.
class SortedNumbers {
 public:
  SortedNumbers(const Device& device, int64_t count);

  uint64_t* keys() const { return keys_.data(); }  // They must be set anew before each sort.
  int32_t* numbers() const { return numbers_.data() + start_; }
  void sort(int key_bits);

 private:
  const Device& device_;
  int64_t count_;
  DeviceBuffer<uint64_t> keys_;
  DeviceBuffer<int32_t> numbers_;
  int64_t start_ = 0;
};

// Copies an array within the device. Returns false if a value is not finite.
bool copy_if_finite(const Device& device, const ArrayView& from, void* to);
// Only a sample of the rows goes to the host.
DataRange measure_range(const Device& device, const DeviceRows& rows);

// Converts queries in device memory to float64.
void widen_queries(const Device& device, const ArrayView& given, double* values, SearchStatus* status);
// These two make a scoring filter's points.
void pack_rows(const Device& device, const DeviceRows& rows);
void pack_queries(const Device& device, const DeviceRows& rows, const DeviceQueries& queries);
// Writes the finished lists to the caller's arrays.
void unpack_lists(const Device& device, knn_metric_t metric, const DeviceQueries& queries);

// Fills the arrays of rows.tree.
void build_tree(const Device& device, const DeviceRows& rows);
// Completes each query's list, or gives the query up.
void search_by_tree(const Device& device, const DeviceRows& rows, const DeviceQueries& queries);

// These four list each query's candidates.
void filter_by_fp16(const Device& device, const DeviceRows& rows, const DeviceQueries& queries, RowRange range);
void filter_by_bytes(const Device& device, const DeviceRows& rows, const DeviceQueries& queries, RowRange range);
void filter_by_manhattan(const Device& device, const DeviceRows& rows, const DeviceQueries& queries, RowRange range);
void filter_exactly(const Device& device, const DeviceRows& rows, const DeviceQueries& queries, RowRange range);
// filter_by_fp16() for many queries, on GPUs of exactly this compute capability.
inline constexpr int kHopper = 90;
void filter_on_hopper(const Device& device, const DeviceRows& rows, const DeviceQueries& queries, RowRange range,
                      dim3 grid, int block_tiles);

// After a stage of a scoring filter: raises the cutoffs, and drops the candidates that are now below them.
void raise_cutoffs(const Device& device, const DeviceRows& rows, const DeviceQueries& queries, RowRange range,
                   int threads);

// Returns how many positions are marked, having listed their rows in `list` as far as that has room.
int64_t list_marked_rows(const Device& device, const DeviceRows& rows, const uint8_t* marks,
                         const DeviceBuffer<int32_t>& list);

// Computes the candidates' exact distances and merges them into the lists. The first stage starts the lists, and
// without a scoring filter all its rows are candidates. The last stage writes the output, and lists the queries that
// were given up.
void refine(const Device& device, const DeviceRows& rows, const DeviceQueries& queries, RowRange range, int threads);
// The same, after all stages of a scoring filter.
void refine_long_lists(const Device& device, const DeviceRows& rows, const DeviceQueries& queries);

// The thread, block or column strategy. Ranges must come in rising order, and the last one completes the lists.
void run_strategy(const Device& device, const knn_query_options_t& options, const DeviceRows& rows,
                  const DeviceQueries& queries, RowRange range);

}  // namespace gpualgo::knn
