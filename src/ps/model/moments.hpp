// Exact sums of counts and of their squares. Integer sums do not depend on their order, so runs may be added on any
// thread, device or rank.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>

#include "core/arithmetic.hpp"
#include "ps/planes/count.hpp"

namespace gpualgo::ps {

// An unsigned integer of 64-bit words, of which the lowest comes first.
template <size_t kWords>
struct WideNumber {
  std::array<uint64_t, kWords> words;

  // Adds `value` times 2^(64 * word).
  GPUALGO_HOST_DEVICE constexpr void add(__uint128_t value, size_t word = 0) {
    for (; value != 0 && word < kWords; ++word) {
      const __uint128_t sum = __uint128_t{words[word]} + static_cast<uint64_t>(value);
      words[word] = static_cast<uint64_t>(sum);
      value = (value >> 64) + (sum >> 64);
    }
  }
  template <size_t kOne, size_t kOther>
  GPUALGO_HOST_DEVICE constexpr void add_product(const WideNumber<kOne>& one, const WideNumber<kOther>& other) {
    for (size_t i = 0; i < kOne; ++i) {
      for (size_t j = 0; j < kOther; ++j) add(__uint128_t{one.words[i]} * other.words[j], i + j);
    }
  }
};

// The words have room for 2^63 counts of 2^127.
struct Moments {
  WideNumber<3> sum{};
  WideNumber<5> squares{};

  GPUALGO_HOST_DEVICE constexpr void add(Count count) {
    const WideNumber<2> wide{{static_cast<uint64_t>(count), static_cast<uint64_t>(count >> 64)}};
    sum.add(static_cast<__uint128_t>(count));
    squares.add_product(wide, wide);
  }
  void add(const Moments& other, int64_t times = 1);

  bool is_zero() const { return (sum.words[0] | sum.words[1] | sum.words[2]) == 0; }
  // These are of `runs` counts, among which the zeros need not have been added.
  double mean(int64_t runs) const;
  double deviation(int64_t runs) const;
};

}  // namespace gpualgo::ps
