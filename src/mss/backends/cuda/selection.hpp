// A subset of some items, as a bit for each, which can be counted and indexed in parallel.
//
// Example: if items 1, 4 and 70 are selected, rank(5) is 2 and nth(2) is 70.
#pragma once

#include <bit>
#include <cstdint>

#include "mss/model/batch_layout.hpp"

namespace gpualgo::mss::gpu {

inline constexpr int kWordBits = 64;

GPUALGO_HOST_DEVICE inline int count_ones(uint64_t bits) {
#ifdef __CUDA_ARCH__
  return __popcll(bits);
#else
  return std::popcount(bits);
#endif
}

// The `count` lowest bits, for a count from 0 to 63.
GPUALGO_HOST_DEVICE inline uint64_t low_bits(int64_t count) { return (uint64_t{1} << count) - 1; }

struct Selection {
  uint64_t* words;
  int64_t* ranks;  // The number of selected items before each word, and then the number of all.
  int64_t word_count;

  // The number of selected items before this one, which may be one past the last.
  GPUALGO_HOST_DEVICE int64_t rank(int64_t item) const {
    const int64_t word = item / kWordBits;
    return ranks[word] + (word < word_count ? count_ones(words[word] & low_bits(item % kWordBits)) : 0);
  }

  // The next selected item, if it lies in this item's word or the next. Otherwise kInt64Max.
  GPUALGO_HOST_DEVICE int64_t next_nearby(int64_t item) const {
    int64_t word = item / kWordBits;
    uint64_t later = words[word] & ~low_bits(item % kWordBits) << 1;
    if (later == 0 && word + 1 < word_count) later = words[++word];
    return later == 0 ? kInt64Max : word * kWordBits + count_ones((later - 1) & ~later);
  }

  GPUALGO_HOST_DEVICE int64_t nth(int64_t index) const {
    const int64_t word = last_not_above(ranks, word_count, index);
    const uint64_t bits = words[word];
    const int64_t earlier = index - ranks[word];
    int bit = 0;
    for (int step = kWordBits / 2; step > 0; step /= 2) {
      if (count_ones(bits & low_bits(bit + step)) <= earlier) bit += step;
    }
    return word * kWordBits + bit;
  }
};

}  // namespace gpualgo::mss::gpu
