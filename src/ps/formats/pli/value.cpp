#include "ps/formats/pli/value.hpp"

#include <algorithm>
#include <cmath>
#include <limits>

namespace gpualgo::ps::pli {
namespace {

constexpr double kUndefined = std::numeric_limits<double>::quiet_NaN();

Value whole_if_it_fits(double rounded) {
  const std::optional<int64_t> whole = truncated(rounded);
  return whole ? Value(*whole) : Value(rounded);
}

std::optional<int64_t> whole_power(int64_t base, int64_t exponent) {
  if (exponent < 0) return std::nullopt;
  int64_t result = 1;
  for (; exponent > 0; exponent >>= 1) {
    if ((exponent & 1) != 0 && __builtin_mul_overflow(result, base, &result)) return std::nullopt;
    if (exponent > 1 && __builtin_mul_overflow(base, base, &base)) return std::nullopt;
  }
  return result;
}

// Nothing if the exact result is not a 64-bit integer.
std::optional<int64_t> calculate_whole(Operator op, int64_t left, int64_t right) {
  const bool divisible = right != 0 && (right != -1 || left != std::numeric_limits<int64_t>::min());
  int64_t result = 0;
  switch (op) {
    case Operator::add:
      return __builtin_add_overflow(left, right, &result) ? std::nullopt : std::optional(result);
    case Operator::subtract:
      return __builtin_sub_overflow(left, right, &result) ? std::nullopt : std::optional(result);
    case Operator::multiply:
      return __builtin_mul_overflow(left, right, &result) ? std::nullopt : std::optional(result);
    case Operator::divide:
      return divisible && left % right == 0 ? std::optional(left / right) : std::nullopt;
    case Operator::divide_whole:
    case Operator::divide_by_type:
      return divisible ? std::optional(left / right) : std::nullopt;
    case Operator::remainder:
      return divisible ? std::optional(left % right) : std::nullopt;
    case Operator::power:
      return whole_power(left, right);
    default:
      return left ^ right;
  }
}

}  // namespace

double as_real(Value number) {
  const auto* whole = std::get_if<int64_t>(&number);
  return whole != nullptr ? static_cast<double>(*whole) : std::get<double>(number);
}

std::optional<int64_t> truncated(Value number) {
  if (const auto* whole = std::get_if<int64_t>(&number)) return *whole;
  const double real = std::get<double>(number);
  return real >= -0x1p63 && real < 0x1p63 ? std::optional(static_cast<int64_t>(real)) : std::nullopt;
}

std::partial_ordering compare(Value left, Value right) {
  if (std::holds_alternative<int64_t>(left) && std::holds_alternative<int64_t>(right)) return left <=> right;
  return as_real(left) <=> as_real(right);
}

Value calculate(Operator op, Value operand) {
  const bool whole = std::holds_alternative<int64_t>(operand);
  const double real = as_real(operand);
  switch (op) {
    case Operator::negate:
      return calculate(Operator::subtract, int64_t{0}, operand);
    case Operator::floor:
      return whole ? operand : whole_if_it_fits(std::floor(real));
    case Operator::ceil:
      return whole ? operand : whole_if_it_fits(std::ceil(real));
    case Operator::round:
      return whole ? operand : whole_if_it_fits(std::floor(real + 0.5));  // Cofactors go up, as in Java.
    case Operator::log:
      return std::log2(real);
    case Operator::sin:
      return std::sin(real);
    case Operator::cos:
      return std::cos(real);
    case Operator::to_real:
      return real;
    case Operator::to_whole:
      return whole ? operand : whole_if_it_fits(std::trunc(real));
    default:
      return real > 0 ? operand : int64_t{0};
  }
}

Value calculate(Operator op, Value left, Value right) {
  if (std::holds_alternative<int64_t>(left) && std::holds_alternative<int64_t>(right)) {
    if (const auto exact = calculate_whole(op, std::get<int64_t>(left), std::get<int64_t>(right))) return *exact;
  }
  const double a = as_real(left);
  const double b = as_real(right);
  switch (op) {
    case Operator::add:
      return a + b;
    case Operator::subtract:
      return a - b;
    case Operator::multiply:
      return a * b;
    case Operator::divide:
    case Operator::divide_by_type:
      return a / b;
    case Operator::divide_whole:
      return whole_if_it_fits(std::trunc(a / b));
    case Operator::remainder:
      return std::fmod(a, b);
    case Operator::power:
      return std::pow(a, b);
    default:
      return kUndefined;
  }
}

}  // namespace gpualgo::ps::pli
