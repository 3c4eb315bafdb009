// Sequential passes over one piece in its setting, which every back end runs on its own pieces.
// They follow the summary, so the greatest sum is known to fit int64, and with it every gain.
#pragma once

#include <cstdint>

#include "mss/summary.hpp"

namespace gpualgo::mss {

struct Segment {
  int64_t start;
  int64_t end;
  int64_t score;
};

// Calls emit(Segment) for each run of the piece's positions that lie in a winner. `units[i]` is its i-th value.
template <class Units, class Emit>
GPUALGO_HOST_DEVICE void sweep_regions(const Units& units, int64_t count, const Setting& setting, int64_t best,
                                       Emit&& emit) {
  Span<int64_t> run{-1, -1};
  const auto cover = [&](int64_t start, int64_t end) {
    if (start > run.end) {
      if (run.end >= 0) emit(Segment{setting.origin + run.start, setting.origin + run.end, best});
      run.start = start;
    }
    run.end = end;
  };
  auto gain = static_cast<int64_t>(setting.gain_before);
  int64_t start = 0;  // Of the longest segment that has this gain.
  for (int64_t i = 0; i < count; ++i) {
    gain += units[i];
    if (gain == best) cover(start, i + 1);
    start = gain < 0 ? i + 1 : start;
    gain = larger<int64_t>(gain, 0);
  }
  if (start < count && gain + setting.gain_after == best) cover(start, count);
  if (run.end >= 0) emit(Segment{setting.origin + run.start, setting.origin + run.end, best});
}

// The array M: the best segment that ends at each position, plus the most it can gain beyond.
template <class Units>
void sweep_best_through(const Units& units, int64_t count, const Setting& setting, int64_t* out) {
  auto gain = static_cast<int64_t>(setting.gain_before);
  for (int64_t i = 0; i < count; ++i) {
    out[i] = gain + units[i];
    gain = larger<int64_t>(out[i], 0);
  }
  gain = static_cast<int64_t>(setting.gain_after);
  for (int64_t i = count - 1; i >= 0; --i) {
    out[i] += gain;
    gain = larger<int64_t>(gain + units[i], 0);
  }
}

// A stretch over which the heights rise, from `low` at `start` to `high` at `end`, and stay strictly between.
struct Rise {
  Wide low;
  Wide high;
  int64_t start;
  int64_t end;
  int64_t lower;  // In a stack: the nearest earlier rise that starts lower, or -1.

  GPUALGO_HOST_DEVICE Segment segment() const { return {start, end, static_cast<int64_t>(high - low)}; }
};

// Which maximal segments are wanted. What fails it fails for every segment inside, so it can be applied early.
struct Filter {
  Wide min_score = 1;
  int64_t min_length = 0;

  GPUALGO_HOST_DEVICE bool passes(const Rise& rise) const {
    return rise.high - rise.low >= min_score && rise.end - rise.start >= min_length;
  }
};

// Ruzzo and Tompa's algorithm on one piece. It calls sink(rise, is_open) for the piece's own maximal segments in order.
// An open one may grow across the piece's edges: it ends above all earlier heights, or starts below all later ones.
// The others are final unless an open one grows over them.
template <class Stack, class Sink>
class Skyline {
 public:
  GPUALGO_HOST_DEVICE Skyline(Stack& stack, Sink& sink, const Setting& setting)
      : stack_(stack), sink_(sink), height_(setting.height), highest_(setting.height), position_(setting.origin) {}

  GPUALGO_HOST_DEVICE void step(int64_t value) { move(1, value); }

  // Goes straight over values that no wanted segment touches.
  GPUALGO_HOST_DEVICE void move(int64_t length, Wide change) {
    if (change > 0) add(height_, height_ + change, position_, position_ + length);
    height_ += change;
    position_ += length;
  }

  // Goes through valleys and peaks in turn, which are given relative to here.
  void follow(const int64_t* positions, const int64_t* heights, int64_t count) {
    for (int64_t peak = 1; peak < count; peak += 2) {
      add(height_ + heights[peak - 1], height_ + heights[peak], position_ + positions[peak - 1],
          position_ + positions[peak]);
    }
    height_ += heights[count - 1];
    position_ += positions[count - 1];
  }

  // Goes over values that score too little on their own. A wanted segment can then start only at their last low point
  // and end only at their first high point, since any other choice leaves a better segment wholly among them.
  GPUALGO_HOST_DEVICE void pass(const Summary& piece) {
    const Outline& outline = piece.outline;
    const bool low_first = piece.low.last < piece.high.first;
    const int64_t near = smaller(piece.low.last, piece.high.first);
    const int64_t far = larger(piece.low.last, piece.high.first);
    const Wide near_height = low_first ? outline.low : outline.high;
    const Wide far_height = low_first ? outline.high : outline.low;
    move(near, near_height);
    move(far - near, far_height - near_height);
    move(outline.length - far, outline.total - far_height);
  }

  GPUALGO_HOST_DEVICE void add(Wide low, Wide high, int64_t start, int64_t end) {
    int64_t lower = size() - 1;
    while (lower >= 0 && stack_[lower].low >= low) lower = stack_[lower].lower;
    while (lower >= 0 && stack_[lower].high < high) {
      const int64_t absorbed = lower;
      low = stack_[absorbed].low;
      start = stack_[absorbed].start;
      lower = stack_[absorbed].lower;
      stack_.resize(absorbed);
    }
    if (lower < 0) flush();
    stack_.emplace_back(low, high, start, end, lower);
  }

  GPUALGO_HOST_DEVICE void finish() {
    for (int64_t next = size() - 1; next >= 0;) {
      Rise& rise = stack_[next];
      next = rise.lower;
      if (rise.low < height_) rise.lower = kBelowAllLater;
    }
    flush();
  }

 private:
  static constexpr int64_t kBelowAllLater = -2;

  GPUALGO_HOST_DEVICE int64_t size() const { return static_cast<int64_t>(stack_.size()); }

  GPUALGO_HOST_DEVICE void flush() {
    for (int64_t i = 0; i < size(); ++i) {
      const Rise& rise = stack_[i];
      sink_(rise, rise.high > highest_ || rise.lower == kBelowAllLater);
      highest_ = larger(highest_, rise.high);
    }
    stack_.resize(0);
  }

  Stack& stack_;
  Sink& sink_;
  Wide height_;
  Wide highest_;
  int64_t position_;
};

}  // namespace gpualgo::mss
