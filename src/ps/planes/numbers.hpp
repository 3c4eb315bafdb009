// Bit-sliced counts: one Bit for each binary digit gives every member of a population its own number.
//
// If three members hold 2, 3 and 0 copies, the Number has two digits: the planes 0,1,0 (ones) and 1,1,0 (twos). If all
// hold 5, the Number is uniform, {.value = 5}, and needs no plane. If all hold 2^63 or more, the Number is not called
// uniform: it lists its digits, which are constants.
#pragma once

#include <algorithm>
#include <bit>
#include <cstdint>
#include <span>
#include <vector>

#include "ps/planes/circuit.hpp"

namespace gpualgo::ps {

inline constexpr int kUniformDigits = 63;

struct Number {
  int64_t value = 0;   // The count if it is uniform; else the position of its lowest digit in a list of Bits.
  int64_t digits = 0;  // 0 if the count is uniform.

  bool is_uniform() const { return digits == 0; }
  bool is_zero() const { return value == 0 && digits == 0; }
  int width() const {
    return is_uniform() ? static_cast<int>(std::bit_width(static_cast<uint64_t>(value))) : static_cast<int>(digits);
  }
  Bit digit(std::span<const Bit> list, int place) const {
    if (is_uniform()) return place < kUniformDigits ? static_cast<Bit>(value >> place & 1) : kFalse;
    return place < digits ? list[value + place] : kFalse;
  }
  bool operator==(const Number&) const = default;
};

// The same number without leading zeros, and uniform if it can be. Its digits stay where they are in `list`.
inline Number trimmed(std::span<const Bit> list, Number number) {
  if (number.is_uniform()) return number;
  std::span<const Bit> digits = list.subspan(number.value, number.digits);
  if (!is_constant(digits.back())) return number;
  while (!digits.empty() && digits.back() == kFalse) digits = digits.first(digits.size() - 1);
  if (digits.size() > kUniformDigits || !std::ranges::all_of(digits, is_constant)) {
    return {number.value, std::ssize(digits)};
  }
  Number uniform;
  for (size_t place = 0; place < digits.size(); ++place) uniform.value |= int64_t{digits[place]} << place;
  return uniform;
}

// The Number with these digits, lowest first. Unless it is uniform, this appends them to `list` without leading zeros.
Number append_number(std::vector<Bit>& list, std::span<const Bit> digits);
// The Number that is `count` in every member.
Number append_constant(std::vector<Bit>& list, Count count);

// Arithmetic on Numbers, as gates of a circuit. Members whose result passes 2^127 - 1 are added to `overflow`.
class Numbers {
 public:
  Numbers(Circuit& circuit, std::span<const Bit> list) : circuit_(circuit) {
    list_.reserve(2 * list.size() + 32);
    list_.assign(list.begin(), list.end());
  }

  Bit digit(Number number, int place) const { return number.digit(list_, place); }
  // For a number that is not uniform. Valid until the next number is made.
  std::span<const Bit> digits(Number number) const { return std::span(list_).subspan(number.value, number.digits); }
  Number from_digits(std::span<const Bit> digits) { return append_number(list_, digits); }
  Number from_count(Count count) { return append_constant(list_, count); }
  Number from_bit(Bit bit) { return from_digits(std::span(&bit, 1)); }

  Bit is_positive(Number number);
  Number sum(Number a, Number b, Bit& overflow);
  Number product(Number number, int64_t factor, Bit& overflow);
  // In the members where `b` is larger than `a`, the result wraps and `borrow` is set.
  Number difference(Number a, Number b, Bit& borrow);
  // For a `b` that is at most `a` in every member.
  Number remainder(Number a, Number b);
  // Rounds down. `divisor` must be positive.
  Number quotient(Number number, int64_t divisor);
  Number minimum(Number a, Number b);
  // Whether the two have the same digits. Numbers that only happen to be equal in every member may not.
  bool are_same(Number a, Number b) const;
  Number select(Bit condition, Number then, Number otherwise);
  // A random number from 0 to `copies`. `drawn` has a random Bit for each digit of `copies`. The result is `drawn`, cut
  // to the width of the member's count, if that is at most the count; else it is `drawn & copies`.
  Number share(Number copies, std::span<const Bit> drawn);

 private:
  Circuit& circuit_;
  std::vector<Bit> list_;
};

}  // namespace gpualgo::ps
