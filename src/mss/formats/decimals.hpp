// Decimal numbers in text, brought to one power-of-ten scale without passing through binary floating point.
#pragma once

#include <cstdint>
#include <optional>
#include <string_view>
#include <vector>

#include "core/job.hpp"

namespace gpualgo::mss {

// digits * 10^exponent.
struct Decimal {
  int64_t digits = 0;
  int exponent = 0;
  bool is_integer = true;  // As written: without a decimal mark or an exponent.
  bool truncated = false;  // Digits were dropped that 64 bits could not hold.
};

// Nothing unless all of `text` is a finite number. It may be quoted, and its sign may be U+2212.
std::optional<Decimal> parse_decimal(std::string_view text, char decimal_mark = '.');

// The same, but fails with the cause. An integer must fit 64 bits.
Decimal require_decimal(std::string_view text, char decimal_mark, const Place& place);

struct ScaledNumbers {
  std::vector<int64_t> units;
  double scale = 1;
  bool rounded = false;
};

class DecimalList {
 public:
  DecimalList(const Job& job, std::string_view file) : job_(job), file_(file) {}

  int64_t size() const { return std::ssize(digits_); }

  void add(int64_t integer) {
    if (digits_.size() == digits_.capacity()) grow();
    digits_.push_back(integer);
  }
  void add(const Decimal& number);

  // Integers stay as they are. Otherwise `scale` is a power of ten, or 0 for the least that loses nothing, or failing
  // that, the greatest at which no sum can overflow.
  ScaledNumbers scaled(double scale) &&;

 private:
  void grow();
  int finest_places() const;

  const Job& job_;
  std::string_view file_;
  std::vector<int64_t> digits_;
  std::vector<int16_t> exponents_;  // Up to the last number that is not an integer.
  bool truncated_ = false;
};

}  // namespace gpualgo::mss
