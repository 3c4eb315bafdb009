// The numbers of spikes that a regular expression over the letter `a` matches.
#pragma once

#include <cstdint>
#include <string_view>
#include <vector>

#include "core/arithmetic.hpp"

namespace gpualgo::ps {

// Where the number `spikes` is in a table that lists the numbers below `start`, and then one period.
GPUALGO_HOST_DEVICE constexpr int64_t periodic_position(int64_t spikes, int64_t start, int64_t period) {
  if (spikes < start + period) return spikes;
  return period == 1 ? start : start + (spikes - start) % period;
}

// Such a set is periodic from some number on. "a|a{4}(aa)*" has `start` 3 and `members` {0, 1, 0, 0, 1}: the period is
// 2, and from 3 on the even numbers match.
struct SpikeSet {
  int64_t start = 0;
  std::vector<uint8_t> members{0};

  int64_t size() const { return std::ssize(members); }
  int64_t period() const { return size() - start; }
  bool contains(int64_t spikes) const { return members[periodic_position(spikes, start, period())] != 0; }
};

// The longest table that an expression, or a part of one, may need.
inline constexpr int64_t kLongestSpikeSet = 1 << 20;

// Fails with GPUALGO_BAD_INPUT or GPUALGO_LIMIT_EXCEEDED, and a message without a place. Adds the table entries that
// it has computed to `work`.
SpikeSet compile_expression(std::string_view expression, int64_t& work);

}  // namespace gpualgo::ps
