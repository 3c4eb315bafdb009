// Maximal segments without Ruzzo and Tompa's stack, so that threads can start anywhere.
//
// A climb from a position follows the prefix sums while they stay above their first value, and ends the segment at
// their first peak. That is the longest tight segment with this start. Tight segments are nested or disjoint, so a
// climb gives a maximal segment unless an earlier climb passes its start. A tree lets a climb skip many values at once.
//
// Example: in 3 -1 2 -4 5, the climb from 0 stops at the -4 and gives [0, 3). That passes the climb from 2.
#pragma once

#include <array>
#include <cstdint>

#include "mss/backends/cuda/selection.hpp"
#include "mss/model/batch_layout.hpp"
#include "mss/model/ruzzo_tompa.hpp"
#include "mss/model/values.hpp"
#include "mss/tuning.hpp"

namespace gpualgo::mss::gpu {

// The prefix sums after each of some consecutive values. A sum below int64 is clamped. That changes no climb, since the
// best sum fits int64 and so every climb stops there.
struct alignas(16) PeakNode {
  int64_t total;
  int64_t low;
  int64_t high;
  int64_t peak;  // The position after the first value at which the sum is `high`.
};

// Level 0 is the values. Node i of level l covers the values from i * size(l) on; a node that is not full is left out.
struct PeakTree {
  static constexpr int kFanOut = 1 << kPeakTreeFanOutBits;
  static constexpr int kMostLevels = 48 / kPeakTreeFanOutBits;

  explicit PeakTree(const Values& all) : values(all) {
    for (int level = 1; level < kMostLevels; ++level) level_starts[level + 1] = level_starts[level] + nodes_in(level);
  }

  GPUALGO_HOST_DEVICE static int64_t size(int level) { return int64_t{1} << (level * kPeakTreeFanOutBits); }
  int64_t nodes_in(int level) const { return level < kMostLevels ? values.length() / size(level) : 0; }
  int64_t node_count() const { return level_starts.back(); }

  GPUALGO_HOST_DEVICE PeakNode at(int level, int64_t position) const {
    if (level > 0) return nodes[level_starts[level] + (position >> (level * kPeakTreeFanOutBits))];
    const int64_t value = values[position];
    return {value, value, value, position + 1};
  }

  // The level below must have been built.
  GPUALGO_HOST_DEVICE void build(int level, int64_t index) const {
    const int64_t first = index * size(level);
    PeakNode node = at(level - 1, first);
    for (int child = 1; child < kFanOut; ++child) {
      const PeakNode next = at(level - 1, first + child * size(level - 1));
      const int64_t high = clamped_sum(node.total, next.high);
      node = {clamped_sum(node.total, next.total), smaller(node.low, clamped_sum(node.total, next.low)),
              larger(node.high, high), high > node.high ? next.peak : node.peak};
    }
    nodes[level_starts[level] + index] = node;
  }

  Values values;
  PeakNode* nodes = nullptr;
  std::array<int64_t, kMostLevels + 1> level_starts{};

 private:
  // A sum can be too great only in a node that spans records or leaves a range, and no climb reads such a node.
  GPUALGO_HOST_DEVICE static int64_t clamped_sum(int64_t a, int64_t b) {
    const int64_t sum = plus(a, b);
    return (a & b & ~sum) < 0 ? INT64_MIN : sum;
  }
};

class Climb {
 public:
  GPUALGO_HOST_DEVICE explicit Climb(int64_t start) : segment_{start, start, 0}, position_(start) {}

  // The score is 0 if the first value is not positive.
  GPUALGO_HOST_DEVICE const Segment& segment() const { return segment_; }

  // Reads one node, of values before `limit`. Returns whether the climb goes on.
  GPUALGO_HOST_DEVICE bool step(const PeakTree& tree, int64_t limit) {
    while (position_ + PeakTree::size(level_) > limit) most_level_ = --level_;
    const PeakNode node = tree.at(level_, position_);
    const bool rises = plus(gain_, node.high) > segment_.score;
    if (plus(gain_, node.low) <= 0) {
      most_level_ = --level_;
      return rises;
    }
    if (rises) segment_ = {segment_.start, node.peak, gain_ + node.high};
    gain_ += node.total;
    position_ += PeakTree::size(level_);
    if (level_ < most_level_ && (position_ & (PeakTree::size(level_ + 1) - 1)) == 0) ++level_;
    return position_ < limit;
  }

 private:
  Segment segment_;
  int64_t position_;
  int64_t gain_ = 0;
  int level_ = 0;
  int most_level_ = PeakTree::kMostLevels - 1;  // Once a node is known to hold the climb's end, only its parts matter.
};

// The records in which to list segments, each cut to a range.
struct RecordRanges {
  BatchLayout layout;
  Interval<int64_t> range{0, kInt64Max};

  GPUALGO_HOST_DEVICE Interval<int64_t> of(int64_t record) const {
    const int64_t start = layout.start(record);
    const int64_t length = layout.start(record + 1) - start;
    return {start + smaller(range.start, length), start + smaller(range.end, length)};
  }
};

// The steps that find maximal segments. A chunk is the positions of one word of `starts`.
struct MaximalSearch {
  PeakTree tree;
  RecordRanges records;
  SegmentFilter filter;
  Selection starts;

  // Marks the starts of the segments that would be maximal if the record began at the chunk. Returns their last end.
  GPUALGO_HOST_DEVICE int64_t mark(int64_t chunk) const {
    const int64_t first = chunk * kWordBits;
    const int64_t end = smaller(first + kWordBits, tree.values.length());
    uint64_t marks = 0;
    int64_t reach = 0;
    for (int64_t position = first; position < end;) {
      const int64_t record = records.layout.holding(position);
      const Interval<int64_t> inside = records.of(record);
      const int64_t stop = smaller(end, inside.end);
      // One loop serves all climbs, so that the threads of a warp need not wait for each other's longest climb.
      for (Climb climb(larger(position, inside.start)); climb.segment().start < stop;) {
        if (climb.step(tree, inside.end)) continue;
        const Segment found = climb.segment();
        if (filter.passes({0, found.score, found.start, found.end})) {
          marks |= uint64_t{1} << (found.start - first);
          reach = found.end;
        }
        // The value after a peak is not positive, so no segment starts there.
        climb = Climb(found.end + 1);
      }
      position = records.layout.start(record + 1);
    }
    starts.words[chunk] = marks;
    return reach;
  }

  // Unmarks the starts before `reach`, the furthest end of earlier chunks' segments. Returns how many are left.
  GPUALGO_HOST_DEVICE int64_t unmark_covered(int64_t chunk, int64_t reach) const {
    const int64_t covered = reach - chunk * kWordBits;
    if (covered > 0) starts.words[chunk] &= covered < kWordBits ? ~low_bits(covered) : 0;
    return count_ones(starts.words[chunk]);
  }

  // Positions count from the record's start.
  GPUALGO_HOST_DEVICE Segment segment(int64_t index) const {
    Climb climb(starts.nth(index));
    const int64_t record = records.layout.holding(climb.segment().start);
    // The segment ends before the next one starts, which spares the climb from going far beyond its peak.
    const int64_t limit = smaller(records.of(record).end, starts.next_nearby(climb.segment().start));
    while (climb.step(tree, limit)) {
    }
    const int64_t origin = records.layout.start(record);
    return {climb.segment().start - origin, climb.segment().end - origin, climb.segment().score};
  }
};

}  // namespace gpualgo::mss::gpu
