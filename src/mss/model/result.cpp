#include "mss/model/result.hpp"

#include <algorithm>
#include <atomic>
#include <cmath>
#include <numeric>
#include <utility>

#include "mss/model/device_result.hpp"

namespace gpualgo::mss {

Answer answer_from(const PositionSummary& summary, int64_t length, int64_t origin, double scale,
                   const Request& request) {
  const SumSummary& sums = summary.sums;
  if (sums.length == 0) return {length};
  const WinnerSummary<int64_t> winners = shifted(summary.winners, origin);
  const double mean = static_cast<double>(sums.total) / static_cast<double>(sums.length) / scale;
  return {length, request.checked_sum(sums.best), winners.longest, winners.shortest, winners.minimal, mean};
}

int64_t SegmentList::offset(int64_t record) const {
  return record < std::ssize(offsets_) ? offsets_[record] : std::ssize(segments_);
}

int64_t SegmentList::record_holding(int64_t index) const {
  return std::ranges::upper_bound(offsets_, index) - offsets_.begin() - 1;
}

std::span<const Segment> SegmentList::of(int64_t record) const {
  return std::span(segments_).subspan(offset(record), offset(record + 1) - offset(record));
}

void SegmentList::take(Segments&& segments) {
  if (segments_.empty()) {
    segments_ = std::move(segments);
  } else {
    segments_.insert(segments_.end(), segments.begin(), segments.end());
  }
}

void SegmentList::add(int64_t record, Segments&& segments) {
  if (segments.empty()) return;
  offsets_.resize(static_cast<size_t>(record + 1), std::ssize(segments_));
  take(std::move(segments));
}

void SegmentList::append(int64_t first_record, SegmentList&& later) {
  if (later.segments_.empty()) return;
  offsets_.resize(static_cast<size_t>(first_record), std::ssize(segments_));
  for (const int64_t start : later.offsets_) offsets_.push_back(std::ssize(segments_) + start);
  take(std::move(later.segments_));
}

SegmentList SegmentList::concatenated(const RankGroup& ranks, int64_t records) const {
  SegmentList all;
  all.segments_ = ranks.concatenate(segments_);
  if (all.segments_.empty()) return all;
  std::vector<int64_t> counts(static_cast<size_t>(records));
  for (int64_t r = 0; r < records; ++r) counts[r] = std::ssize(of(r));
  all.offsets_ = ranks.concatenate(std::move(counts));
  std::exclusive_scan(all.offsets_.begin(), all.offsets_.end(), all.offsets_.begin(), int64_t{0});
  return all;
}

int64_t SegmentList::bytes() const {
  return static_cast<int64_t>(segments_.size() * sizeof(Segment) + offsets_.size() * sizeof(int64_t));
}

double SegmentList::greatest_magnitude() const {
  const std::atomic_ref known(greatest_magnitude_);
  double greatest = known;
  if (greatest >= 0) return greatest;
  greatest = 0;
  for (const Segment& segment : segments_) greatest = std::max(greatest, std::abs(static_cast<double>(segment.score)));
  return known = greatest;
}

int64_t Records::bytes() const {
  int64_t total = size() * int64_t{sizeof(Answer)};
  for (const SegmentList& list : lists) total += list.bytes();
  return total;
}

void Records::add(Solution&& solution) {
  for (size_t i = 0; i < kListCount; ++i) lists[i].add(size(), std::move(solution.lists[i]));
  answers.push_back(solution.answer);
}

void Records::append(Records&& later) {
  for (size_t i = 0; i < kListCount; ++i) lists[i].append(size(), std::move(later.lists[i]));
  if (answers.capacity() == 0) {
    answers = std::move(later.answers);
  } else {
    answers.insert(answers.end(), later.answers.begin(), later.answers.end());
  }
}

Records Records::concatenated(const RankGroup& ranks) const {
  Records all{ranks.concatenate(answers)};
  for (size_t i = 0; i < kListCount; ++i) all.lists[i] = lists[i].concatenated(ranks, size());
  return all;
}

std::array<int64_t, 2> RowNames::rows_of(int64_t record, Interval<int64_t> segment) const {
  if (!of_changes) return {segment.start, (segment.end - 1) % std::ssize(names)};
  // A row without a value stands for the last row that had one, or at the start for the first row that has one.
  const auto is_missing = [&](int64_t row) { return std::ranges::binary_search(missing_rows[record], row); };
  const auto with_value = [&](int64_t row) {
    while (row > 0 && is_missing(row)) --row;
    while (row + 1 < std::ssize(names) && is_missing(row)) ++row;
    return row;
  };
  return {with_value(segment.start), with_value(segment.end)};
}

}  // namespace gpualgo::mss

using Array = gpualgo::mss::DeviceResult::Array;

bool mss_result::has_answers_on_device() const { return on_device && on_device->size(Array::answers) > 0; }

bool mss_result::has_list_on_device(mss_list_t which) const {
  return which == MSS_LIST_SEGMENTS && on_device && on_device->size(Array::offsets) > 0;
}

int64_t mss_result::record_count() const {
  return has_answers_on_device() ? on_device->size(Array::answers) : records.size();
}

int64_t mss_result::segment_count(mss_list_t which) const {
  return has_list_on_device(which) ? on_device->size(Array::segments) : std::ssize(records.lists[which].segments());
}

const std::vector<gpualgo::mss::Answer>& mss_result::answers() const {
  return has_answers_on_device() ? on_device->answers() : records.answers;
}

const gpualgo::mss::SegmentList& mss_result::list(mss_list_t which) const {
  return has_list_on_device(which) ? on_device->segments() : records.lists[which];
}

void mss_result::add_names(std::string_view more) {
  for (size_t start = 0; start < more.size(); start = more.find('\0', start) + 1) {
    name_offsets.push_back(static_cast<int64_t>(names.size() + start));
  }
  names += more;
}
