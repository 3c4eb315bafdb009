// Where the records of a batch lie. Records of equal length need no offsets, and so none are copied to a device.
//
// Example: for the offsets {4, 6, 6, 9}, start() gives 0, 2, 2 and 5 for records 0 to 3, and holding(2) is 2.
#pragma once

#include <algorithm>
#include <cstdint>
#include <span>

#include "core/arithmetic.hpp"

namespace gpualgo::mss {

// The index of the last of `count` rising numbers that is at most `wanted`. The first must be at most `wanted`.
GPUALGO_HOST_DEVICE inline int64_t last_not_above(const int64_t* numbers, int64_t count, int64_t wanted) {
  int64_t found = 0;
  for (; count > 1; count -= count / 2) {
    if (numbers[found + count / 2] <= wanted) found += count / 2;
  }
  return found;
}

struct BatchLayout {
  int64_t records = 0;
  int64_t first = 0;  // The index of record 0's first value in the caller's array. Other positions count from there.
  // The bitwise OR of the records' lengths. It is below a power of two if and only if every length is.
  int64_t length_bits = 0;
  const int64_t* offsets = nullptr;  // Null if all records have one length, which is then `length_bits`.

  // Refers to `offsets`. Unless they start at 0 or more and never fall, `length_bits` is negative.
  static BatchLayout of(std::span<const int64_t> offsets) {
    auto signs = static_cast<uint64_t>(offsets[0]);
    uint64_t in_any = 0;
    uint64_t in_all = offsets.size() > 1 ? ~uint64_t{0} : 0;
    for (size_t r = 1; r < offsets.size(); ++r) {
      const uint64_t length = static_cast<uint64_t>(offsets[r]) - static_cast<uint64_t>(offsets[r - 1]);
      signs |= static_cast<uint64_t>(offsets[r]);
      in_any |= length;
      in_all &= length;
    }
    return {std::ssize(offsets) - 1, offsets[0], static_cast<int64_t>(in_any | (signs >> 63 << 63)),
            in_any == in_all ? nullptr : offsets.data()};
  }

  GPUALGO_HOST_DEVICE int64_t start(int64_t record) const {
    return offsets != nullptr ? offsets[record] - first : record * length_bits;
  }
  int64_t values() const { return start(records); }

  int64_t longest() const {
    if (offsets == nullptr) return length_bits;
    int64_t most = 0;
    for (int64_t r = 0; r < records; ++r) most = std::max(most, offsets[r + 1] - offsets[r]);
    return most;
  }

  GPUALGO_HOST_DEVICE int64_t holding(int64_t position) const {
    return offsets != nullptr ? last_not_above(offsets, records, first + position) : position / length_bits;
  }
};

}  // namespace gpualgo::mss
