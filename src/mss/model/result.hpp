// What stands behind mss_result_t: an answer for each record, and the lists of segments.
#pragma once

#include <array>
#include <cstdint>
#include <memory>
#include <span>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "mss/model/rank_group.hpp"
#include "mss/model/request.hpp"
#include "mss/model/segments.hpp"

namespace gpualgo::mss {

// The fields are those of mss_answer_t.
struct Answer {
  int64_t length = 0;
  int64_t sum = 0;
  Interval<int64_t> longest;
  Interval<int64_t> shortest;
  int64_t disjoint = 0;
  double mean = 0;
  int32_t gc_score = 0;
  int32_t at_score = 0;
};

// The answer of a record of `length` values. `summary` covers the range to solve, which starts at `origin`.
Answer answer_from(const PositionSummary& summary, int64_t length, int64_t origin, double scale,
                   const Request& request);

inline constexpr size_t kListCount = MSS_LIST_WINDOWS + 1;

// One record's answer and lists. The lists are indexed by mss_list_t.
struct Solution {
  Answer answer;
  std::array<Segments, kListCount> lists;
};

// One list's segments for all records, in one array.
//
// Example: if records 0, 1 and 2 have two, no and one segments, offset() gives 0, 2, 2 and 3 for records 0 to 3.
class SegmentList {
 public:
  SegmentList() = default;
  SegmentList(std::vector<int64_t> offsets, Segments segments)
      : segments_(std::move(segments)), offsets_(std::move(offsets)) {}

  const Segments& segments() const { return segments_; }
  // The index of the record's first segment. For a record beyond those added, the number of segments.
  int64_t offset(int64_t record) const;
  // The record that holds segments()[index].
  int64_t record_holding(int64_t index) const;
  std::span<const Segment> of(int64_t record) const;

  // Records must come in rising order, but those without segments can be left out.
  void add(int64_t record, Segments&& segments);
  void append(int64_t first_record, SegmentList&& later);
  SegmentList concatenated(const RankGroup& ranks, int64_t records) const;
  int64_t bytes() const;
  // Of any score in the list. The first call reads the whole list; threads may call at once.
  double greatest_magnitude() const;

 private:
  void take(Segments&& segments);

  Segments segments_;
  std::vector<int64_t> offsets_;
  mutable double greatest_magnitude_ = -1;  // Negative until it is known.
};

// The solutions of consecutive records.
struct Records {
  std::vector<Answer> answers;
  std::array<SegmentList, kListCount> lists;

  int64_t size() const { return std::ssize(answers); }
  int64_t bytes() const;
  void add(Solution&& solution);
  void append(Records&& later);
  // Every rank's records, in rank order.
  Records concatenated(const RankGroup& ranks) const;
};

// What a record has besides its Answer if the request has questions.
struct Statistics {
  double subtracted = 0;
  double p_value = 0;
  // A segment that scores s units has the E-value exp(log_kn - lambda |s|). Both are NaN if the theory does not apply.
  double lambda = 0;
  double log_kn = 0;
};

// The names of a table's rows.
//
// Example: for prices on Mon, Tue (missing) and Wed, the changes [1, 2) lead from Mon to Wed.
struct RowNames {
  std::vector<std::string> names;
  bool of_changes = false;                         // Whether position i is the change from row i to row i + 1.
  std::vector<std::vector<int64_t>> missing_rows;  // For each record, if `of_changes`.

  // The rows at which a segment begins and ends.
  std::array<int64_t, 2> rows_of(int64_t record, Interval<int64_t> segment) const;
};

class DeviceResult;

}  // namespace gpualgo::mss

struct mss_result {
  gpualgo::mss::Records records;
  std::string names;  // The records' names, each ending with a NUL. Empty if the records have no names.
  std::vector<int64_t> name_offsets;
  double scale = 1;
  double seconds = 0;
  gpualgo_backend_t backend = GPUALGO_BACKEND_AUTO;
  mss_scan_t scan = MSS_SCAN_NONE;
  bool rounded = false;
  std::vector<gpualgo::mss::Statistics> statistics;  // For each record, or empty.
  bool has_p_values = false;
  gpualgo::mss::RowNames rows;
  std::shared_ptr<const gpualgo::mss::DeviceResult> on_device;  // What this holds, `records` lacks.

  // Readers of a finished result use these. The two counts copy nothing from a device.
  int64_t record_count() const;
  int64_t segment_count(mss_list_t which) const;
  const std::vector<gpualgo::mss::Answer>& answers() const;
  const gpualgo::mss::SegmentList& list(mss_list_t which) const;
  bool has_answers_on_device() const;
  bool has_list_on_device(mss_list_t which) const;

  // Names the next records. Each name in `more` ends with a NUL.
  void add_names(std::string_view more);
  const char* name(int64_t record) const { return names.empty() ? "" : &names[name_offsets[record]]; }
};
