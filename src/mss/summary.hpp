// The algebra that lanes, threads, GPUs, chunks and ranks share: a piece of a series reduces to a record of fixed size,
// and the records of neighbouring pieces join. Joining is associative but not commutative.
//
// P[0..n] are a piece's prefix sums, or heights. Segments start at heights 0..n-1 and end at heights 1..n.
#pragma once

#include <cstdint>
#include <type_traits>

#include "core/arithmetic.hpp"

namespace gpualgo::mss {

// Holds any sum of int64 values that memory or a stream can deliver.
using Wide = __int128_t;

// Beyond every height, yet safe to add a few of.
template <class Sum>
inline constexpr Sum kFar = Sum{1} << (8 * sizeof(Sum) - 2);
template <>
inline constexpr Wide kFar<Wide> = Wide{1} << 124;

template <class T>
GPUALGO_HOST_DEVICE constexpr T larger(T a, T b) {
  return a < b ? b : a;
}
template <class T>
GPUALGO_HOST_DEVICE constexpr T smaller(T a, T b) {
  return b < a ? b : a;
}

// Narrow sums may wrap; Outline::is_exact() tells afterwards whether they did.
template <class Sum>
using Wrapping = std::conditional_t<sizeof(Sum) == 4, uint32_t, std::conditional_t<sizeof(Sum) == 8, uint64_t, Wide>>;

template <class Sum>
GPUALGO_HOST_DEVICE constexpr Sum plus(Sum a, Sum b) {
  return static_cast<Sum>(static_cast<Wrapping<Sum>>(a) + static_cast<Wrapping<Sum>>(b));
}
template <class Sum>
GPUALGO_HOST_DEVICE constexpr Sum minus(Sum a, Sum b) {
  return static_cast<Sum>(static_cast<Wrapping<Sum>>(a) - static_cast<Wrapping<Sum>>(b));
}

// A piece's sums without their positions: what one pass at memory speed can learn.
template <class Sum, class Index>
struct BasicOutline {
  Sum total = 0;
  Sum low = kFar<Sum>;    // The least height at which a segment can start.
  Sum high = -kFar<Sum>;  // The greatest at which one can end.
  Sum best = -kFar<Sum>;
  Index length = 0;

  GPUALGO_HOST_DEVICE void append(Sum value) {
    low = smaller(low, total);
    total = plus(total, value);
    high = larger(high, total);
    best = larger(best, minus(total, low));
    ++length;
  }

  // One step from inside (-kFar, kFar) cannot wrap back into it, so heights that all lie inside are the true ones.
  GPUALGO_HOST_DEVICE bool is_exact() const { return smaller(low, total) > -kFar<Sum> && high < kFar<Sum>; }
};

using Outline = BasicOutline<Wide, int64_t>;

template <class WiderSum = Wide, class WiderIndex = int64_t, class Sum, class Index>
GPUALGO_HOST_DEVICE BasicOutline<WiderSum, WiderIndex> widened(const BasicOutline<Sum, Index>& piece) {
  if (piece.length == 0) return {};
  return {piece.total, piece.low, piece.high, piece.best, piece.length};
}

template <class Sum, class Index>
GPUALGO_HOST_DEVICE BasicOutline<Sum, Index> join(const BasicOutline<Sum, Index>& left,
                                                  const BasicOutline<Sum, Index>& right) {
  if (left.length == 0) return right;
  if (right.length == 0) return left;
  const Sum across = left.total + right.high - left.low;
  return {left.total + right.total, smaller(left.low, left.total + right.low),
          larger(left.high, left.total + right.high), larger(across, larger(left.best, right.best)),
          left.length + right.length};
}

template <class Index>
struct Span {
  Index start = 0;
  Index end = 0;

  GPUALGO_HOST_DEVICE Index length() const { return end - start; }
};

// The first and the last position at which an extreme height is reached.
template <class Index>
struct Ties {
  Index first = 0;
  Index last = 0;
};

// BasicOutline::append(), keeping track of where the extremes lie.
template <class Sum, class Index>
GPUALGO_HOST_DEVICE void append_with_ties(BasicOutline<Sum, Index>& outline, Ties<Index>& low, Ties<Index>& high,
                                          Sum value) {
  if (outline.total < outline.low) low.first = outline.length;
  if (outline.total <= outline.low) low.last = outline.length;
  const Sum old_high = outline.high;
  outline.append(value);
  if (outline.total > old_high) high.first = outline.length;
  if (outline.total >= old_high) high.last = outline.length;
}

template <class Index>
struct Winners {
  Span<Index> longest;
  Span<Index> shortest;
  Index minimal = 0;  // Winners that contain no other. They never overlap, so this is the answer `disjoint`.
  Index first_end = 0;
  Index last_start = 0;
};

// An outline with the positions behind it: all four answers, and enough to join.
template <class Sum, class Index>
struct BasicSummary {
  BasicOutline<Sum, Index> outline;
  Ties<Index> low;
  Ties<Index> high;
  Winners<Index> winners;

  GPUALGO_HOST_DEVICE bool is_exact() const { return outline.is_exact(); }

  // The definition of the four answers: the best segments that end here start where the height was lowest.
  GPUALGO_HOST_DEVICE void append(Sum value) {
    const Sum old_best = outline.best;
    append_with_ties(outline, low, high, value);
    const Index end = outline.length;
    const Sum sum = minus(outline.total, outline.low);
    if (sum > old_best) {
      winners = {{low.first, end}, {low.last, end}, 1, end, low.last};
    } else if (sum == old_best) {
      if (end - low.first > winners.longest.length()) winners.longest = {low.first, end};
      if (end - low.last < winners.shortest.length()) winners.shortest = {low.last, end};
      if (low.last != winners.last_start) ++winners.minimal;
      winners.last_start = low.last;
    }
  }
};

using Summary = BasicSummary<Wide, int64_t>;

template <class Index, class WiderIndex>
GPUALGO_HOST_DEVICE Winners<WiderIndex> shifted(const Winners<Index>& winners, WiderIndex by) {
  return {{winners.longest.start + by, winners.longest.end + by},
          {winners.shortest.start + by, winners.shortest.end + by},
          winners.minimal,
          winners.first_end + by,
          winners.last_start + by};
}

template <class WiderSum = Wide, class WiderIndex = int64_t, class Sum, class Index>
GPUALGO_HOST_DEVICE BasicSummary<WiderSum, WiderIndex> widened(const BasicSummary<Sum, Index>& piece) {
  return {widened<WiderSum, WiderIndex>(piece.outline),
          {piece.low.first, piece.low.last},
          {piece.high.first, piece.high.last},
          shifted(piece.winners, WiderIndex{0})};
}

// Adds winners of the same sum. `into` may hold none yet.
template <class Index>
GPUALGO_HOST_DEVICE void pool(Winners<Index>& into, const Winners<Index>& more) {
  if (into.first_end == 0) {
    into = more;
    return;
  }
  const Index longer = more.longest.length() - into.longest.length();
  const Index shorter = into.shortest.length() - more.shortest.length();
  if (longer > 0 || (longer == 0 && more.longest.start < into.longest.start)) into.longest = more.longest;
  if (shorter > 0 || (shorter == 0 && more.shortest.start < into.shortest.start)) into.shortest = more.shortest;
  into.minimal += more.minimal;
  into.first_end = smaller(into.first_end, more.first_end);
  into.last_start = larger(into.last_start, more.last_start);
}

template <class Sum, class Index>
GPUALGO_HOST_DEVICE BasicSummary<Sum, Index> join(const BasicSummary<Sum, Index>& left,
                                                  const BasicSummary<Sum, Index>& right) {
  const auto& a = left.outline;
  const auto& b = right.outline;
  if (a.length == 0) return right;
  if (b.length == 0) return left;
  BasicSummary<Sum, Index> both{join(a, b)};
  const auto& whole = both.outline;
  const Ties<Index> right_low{right.low.first + a.length, right.low.last + a.length};
  const Ties<Index> right_high{right.high.first + a.length, right.high.last + a.length};
  both.low.first = a.low == whole.low ? left.low.first : right_low.first;
  both.low.last = a.total + b.low == whole.low ? right_low.last : left.low.last;
  both.high.first = a.high == whole.high ? left.high.first : right_high.first;
  both.high.last = a.total + b.high == whole.high ? right_high.last : left.high.last;

  const bool left_wins = a.best == whole.best;
  const bool right_wins = b.best == whole.best;
  if (left_wins) both.winners = left.winners;
  if (right_wins) pool(both.winners, shifted(right.winners, a.length));
  if (a.total + b.high - a.low == whole.best) {
    // Of the winners across the seam only the innermost can be minimal.
    const bool holds_another = (left_wins && left.winners.last_start >= left.low.last) ||
                               (right_wins && right.winners.first_end <= right.high.first);
    pool(both.winners, {{left.low.first, right_high.last},
                        {left.low.last, right_high.first},
                        holds_another ? 0 : 1,
                        right_high.first,
                        left.low.last});
  }
  return both;
}

// Where a piece lies in its series, and the most that a segment can gain by reaching out of it on either side.
struct Setting {
  Wide height = 0;
  Wide gain_before = 0;
  Wide gain_after = 0;
  int64_t origin = 0;
};

// The setting of what lies between `before` and `after`, when the three together have the setting `outer`.
GPUALGO_HOST_DEVICE inline Setting between(const Outline& before, const Outline& after, const Setting& outer) {
  return {outer.height + before.total,
          larger(Wide{0}, larger(outer.gain_before + before.total, before.total - before.low)),
          larger(Wide{0}, larger(outer.gain_after + after.total, after.high)), outer.origin + before.length};
}

// The best sum of a segment that starts or ends in the piece.
GPUALGO_HOST_DEVICE inline Wide best_with_an_end_in(const Outline& piece, const Setting& setting) {
  return larger(piece.best, larger(setting.gain_before + piece.high, piece.total - piece.low + setting.gain_after));
}

// The best sum of a segment that shares a position with the piece.
GPUALGO_HOST_DEVICE inline Wide best_touching(const Outline& piece, const Setting& setting) {
  return larger(best_with_an_end_in(piece, setting), setting.gain_before + piece.total + setting.gain_after);
}

// Whether any position in the summary of `whole` comes from this piece. If not, its outline can stand in for it.
GPUALGO_HOST_DEVICE inline bool holds_positions(const Outline& piece, const Setting& setting, const Outline& whole) {
  return best_with_an_end_in(piece, setting) == whole.best || setting.height + piece.low == whole.low ||
         setting.height + piece.high == whole.high;
}

}  // namespace gpualgo::mss
