// The values of P-Lingua expressions, and arithmetic on them.
#pragma once

#include <compare>
#include <cstdint>
#include <optional>
#include <variant>

namespace gpualgo::ps::pli {

// A string, by its number in Program::symbols.
enum class Text : int32_t {};

// pLinguaCore has only doubles. Whole numbers stay integers here while they fit, so that counts above 2^53 are exact.
using Value = std::variant<int64_t, double, Text>;

enum class Operator : uint8_t {
  // One operand.
  negate,
  floor,
  ceil,
  log,
  sin,
  cos,
  round,
  max0,
  to_real,   // P-Lingua 5's (double_t).
  to_whole,  // Its (int_t) and (long_t).
  random,    // Its random(n), which the evaluator draws.
  // Two operands.
  add,
  subtract,
  multiply,
  divide,
  divide_whole,    // pLinguaCore's //.
  divide_by_type,  // P-Lingua 5's /, which is whole if both operands are.
  remainder,
  power,
  exclusive_or,
};

constexpr bool is_unary(Operator op) { return op < Operator::add; }

// These take numbers only. The result is not finite where there is none, as after a division by zero.
Value calculate(Operator op, Value operand);
Value calculate(Operator op, Value left, Value right);
std::partial_ordering compare(Value left, Value right);
double as_real(Value number);
// Cut toward zero; nothing if that needs more than 64 bits.
std::optional<int64_t> truncated(Value number);

}  // namespace gpualgo::ps::pli
