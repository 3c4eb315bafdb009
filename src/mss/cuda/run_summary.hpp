// BasicSummary::append() for one GPU thread's short run, where every instruction shows when ties are many.
#pragma once

#include "mss/summary.hpp"

namespace gpualgo::mss::gpu {

// Each extreme winner is one number, its length above its start, so that keeping it is one comparison.
template <class Sum>
class RunSummary {
 public:
  static constexpr int32_t kMostValues = 1023;

  GPUALGO_HOST_DEVICE bool is_exact() const { return outline_.is_exact(); }

  GPUALGO_HOST_DEVICE void append(Sum value) {
    const Sum old_best = outline_.best;
    append_with_ties(outline_, low_, high_, value);
    const int32_t end = outline_.length;
    const Sum sum = minus(outline_.total, outline_.low);
    if (sum < old_best) return;
    const bool is_new = sum > old_best;
    longest_ = larger(is_new ? 0 : longest_, (end - low_.first) * kBase + kMostValues - low_.first);
    shortest_ = smaller(is_new ? INT32_MAX : shortest_, (end - low_.last) * kBase + low_.last);
    minimal_ = is_new ? 1 : minimal_ + (low_.last != last_start_ ? 1 : 0);
    if (is_new) first_end_ = end;
    last_start_ = low_.last;
  }

  GPUALGO_HOST_DEVICE BasicSummary<Sum, int32_t> finished() const {
    const auto span = [](int32_t start, int32_t key) { return Span<int32_t>{start, start + key / kBase}; };
    return {outline_,
            low_,
            high_,
            {span(kMostValues - longest_ % kBase, longest_), span(shortest_ % kBase, shortest_), minimal_, first_end_,
             last_start_}};
  }

 private:
  static constexpr int32_t kBase = kMostValues + 1;

  BasicOutline<Sum, int32_t> outline_;
  Ties<int32_t> low_;
  Ties<int32_t> high_;
  int32_t longest_ = 0;
  int32_t shortest_ = 0;
  int32_t minimal_ = 0;
  int32_t first_end_ = 0;
  int32_t last_start_ = 0;
};

}  // namespace gpualgo::mss::gpu
