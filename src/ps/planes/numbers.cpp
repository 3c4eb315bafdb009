#include "ps/planes/numbers.hpp"

#include <algorithm>
#include <array>
#include <utility>

namespace gpualgo::ps {
namespace {

using Digits = std::array<Bit, kCountDigits + 1>;

}  // namespace

Number append_number(std::vector<Bit>& list, std::span<const Bit> digits) {
  Number number = trimmed(digits, {0, std::ssize(digits)});
  if (number.is_uniform()) return number;
  number.value = std::ssize(list);
  for (const Bit digit : digits.first(number.digits)) list.push_back(digit);
  return number;
}

Number append_constant(std::vector<Bit>& list, Count count) {
  if (count <= kInt64Max) return {static_cast<int64_t>(count)};
  const Number number{std::ssize(list), width_of(count)};
  for (; count != 0; count >>= 1) list.push_back(static_cast<Bit>(count & 1));
  return number;
}

Bit Numbers::is_positive(Number number) {
  if (number.is_uniform()) return number.value > 0 ? kTrue : kFalse;
  Bit positive = kFalse;
  for (int place = 0; place < number.digits; ++place) positive = circuit_.either(positive, digit(number, place));
  return positive;
}

Number Numbers::sum(Number a, Number b, Bit& overflow) {
  if (a.is_zero()) return b;
  if (b.is_zero()) return a;
  if (a.is_uniform() && b.is_uniform() && a.value <= kInt64Max - b.value) return {a.value + b.value};
  const int width = std::max(a.width(), b.width());
  Digits digits;
  Bit carry = kFalse;
  for (int place = 0; place < width; ++place) {
    const Bit odd = circuit_.differ(digit(a, place), digit(b, place));
    digits[place] = circuit_.differ(odd, carry);
    carry = carry == kFalse ? circuit_.both(digit(a, place), digit(b, place))
                            : circuit_.select(odd, carry, std::min(digit(a, place), digit(b, place)));
  }
  digits[width] = carry;
  if (width == kCountDigits) overflow = circuit_.either(overflow, carry);
  return from_digits(std::span(digits).first(std::min(width + 1, kCountDigits)));
}

Number Numbers::product(Number number, int64_t factor, Bit& overflow) {
  if (factor == 1) return number;
  if (int64_t value = 0; number.is_uniform() && !__builtin_mul_overflow(number.value, factor, &value)) return {value};
  Number total;
  for (int shift = 0; factor >> shift != 0; ++shift) {
    if ((factor >> shift & 1) == 0) continue;
    Digits digits;
    std::fill_n(digits.begin(), shift, kFalse);
    for (int place = 0; place < number.width(); ++place) {
      if (place + shift < kCountDigits) {
        digits[place + shift] = digit(number, place);
      } else {
        overflow = circuit_.either(overflow, digit(number, place));
      }
    }
    total = sum(total, from_digits(std::span(digits).first(std::min(number.width() + shift, kCountDigits))), overflow);
  }
  return total;
}

Number Numbers::difference(Number a, Number b, Bit& borrow) {
  const int width = std::max(a.width(), b.width());
  Digits digits;
  borrow = kFalse;
  for (int place = 0; place < width; ++place) {
    const Bit odd = circuit_.differ(digit(a, place), digit(b, place));
    digits[place] = circuit_.differ(odd, borrow);
    borrow = circuit_.select(odd, digit(b, place), borrow);
  }
  return from_digits(std::span(digits).first(width));
}

Number Numbers::remainder(Number a, Number b) {
  if (b.is_zero()) return a;
  Bit never = kFalse;
  const Number wide = difference(a, b, never);
  Digits digits;
  for (int place = 0; place < a.width(); ++place) digits[place] = digit(wide, place);
  return from_digits(std::span(digits).first(a.width()));
}

// Long division, from the highest digit of the quotient down.
Number Numbers::quotient(Number number, int64_t divisor) {
  if (number.is_uniform()) return {number.value / divisor};
  if (divisor == 1) return number;
  Digits digits;
  const int width = std::max(number.width() - width_of(divisor) + 1, 0);
  for (int place = width - 1; place >= 0; --place) {
    Bit is_less = kFalse;
    const Number rest = difference(number, from_count(Count{divisor} << place), is_less);
    number = select(is_less, number, rest);
    digits[place] = negated(is_less);
  }
  return from_digits(std::span(digits).first(width));
}

Number Numbers::minimum(Number a, Number b) {
  if (a.width() > b.width()) std::swap(a, b);
  if (a.width() <= 1) return from_bit(circuit_.both(digit(a, 0), is_positive(b)));
  Bit is_less = kFalse;
  difference(a, b, is_less);
  Digits digits;
  for (int place = 0; place < a.width(); ++place) {
    digits[place] = circuit_.select(is_less, digit(a, place), digit(b, place));
  }
  return from_digits(std::span(digits).first(a.width()));
}

bool Numbers::are_same(Number a, Number b) const {
  for (int place = 0; place < std::max(a.width(), b.width()); ++place) {
    if (digit(a, place) != digit(b, place)) return false;
  }
  return true;
}

Number Numbers::select(Bit condition, Number then, Number otherwise) {
  if (then == otherwise || condition == kTrue) return then;
  if (condition == kFalse) return otherwise;
  const Number chosen{std::ssize(list_), std::max(then.width(), otherwise.width())};
  for (int place = 0; place < chosen.digits; ++place) {
    list_.push_back(circuit_.select(condition, digit(then, place), digit(otherwise, place)));
  }
  return trimmed(list_, chosen);
}

Number Numbers::share(Number copies, std::span<const Bit> drawn) {
  Digits within_width;
  Digits within_copies;
  Bit reached = kFalse;
  for (int place = copies.width() - 1; place >= 0; --place) {
    reached = circuit_.either(reached, digit(copies, place));
    within_width[place] = circuit_.both(drawn[place], reached);
    within_copies[place] = circuit_.both(drawn[place], digit(copies, place));
  }
  const Number wanted = from_digits(std::span(within_width).first(copies.width()));
  Bit too_many = kFalse;
  difference(copies, wanted, too_many);
  return select(too_many, from_digits(std::span(within_copies).first(copies.width())), wanted);
}

}  // namespace gpualgo::ps
