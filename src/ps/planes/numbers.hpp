// Bit-sliced counts: one Bit for each binary digit gives every member of a population its own number.
#pragma once

#include <bit>
#include <cstdint>
#include <span>
#include <vector>

#include "ps/planes/circuit.hpp"

namespace gpualgo::ps {

inline constexpr int kCountDigits = 63;

// A count that is the same in every member has no digits.
struct Number {
  int64_t value = 0;  // That count, or else where the digits begin in a list of them, lowest first.
  int64_t digits = 0;

  bool is_uniform() const { return digits == 0; }
  bool is_zero() const { return value == 0 && digits == 0; }
  int width() const {
    return is_uniform() ? static_cast<int>(std::bit_width(static_cast<uint64_t>(value))) : static_cast<int>(digits);
  }
  Bit digit(std::span<const Bit> list, int place) const {
    if (is_uniform()) return place < kCountDigits ? static_cast<Bit>(value >> place & 1) : kFalse;
    return place < digits ? list[value + place] : kFalse;
  }
  bool operator==(const Number&) const = default;
};

// Appends digits to a list, without leading zeros, unless all are constant.
Number append_number(std::vector<Bit>& list, std::span<const Bit> digits);

// The members whose result passes 2^63 - 1 are added to `overflow`.
class Numbers {
 public:
  Numbers(Circuit& circuit, std::vector<Bit> list) : circuit_(circuit), list_(std::move(list)) {}

  Bit digit(Number number, int place) const { return number.digit(list_, place); }
  Number from_digits(std::span<const Bit> digits) { return append_number(list_, digits); }
  Number from_bit(Bit bit) { return from_digits(std::span(&bit, 1)); }

  Bit is_positive(Number number);
  Number sum(Number a, Number b, Bit& overflow);
  Number product(Number number, int64_t factor, Bit& overflow);
  // Wraps where `b` is the larger, and sets `borrow` there.
  Number difference(Number a, Number b, Bit& borrow);
  Number select(Bit condition, Number then, Number otherwise);
  // Choice::share() for every member at once; `drawn` has a random Bit for each digit of `copies`.
  Number share(Number copies, std::span<const Bit> drawn);

 private:
  Circuit& circuit_;
  std::vector<Bit> list_;
};

}  // namespace gpualgo::ps
