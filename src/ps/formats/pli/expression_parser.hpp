// The phrases that statements are made of: expressions, names, labels and ranges.
#pragma once

#include <optional>

#include "ps/formats/pli/syntax.hpp"

namespace gpualgo::ps::pli {

// One more level of recursion.
class Nested {
 public:
  explicit Nested(int64_t& depth) : depth_(++depth) {}
  Nested(const Nested&) = delete;
  Nested& operator=(const Nested&) = delete;
  ~Nested() { --depth_; }

 private:
  int64_t& depth_;
};

// The recursive functions leave their other work to helpers that are never inlined. Their frames thus stay small, and
// the default limit on nesting fits a small thread's stack.
class ExpressionParser {
 public:
  ExpressionParser(Lexer& lexer, Program& program) : lexer_(lexer), program_(program) {}

  Code expression();
  // A number, variable or parenthesis with one sign at most: all that may follow the `*` of a multiplicity.
  Code operand();
  // Comma-separated expressions, and the closing symbol.
  Code list(std::string_view closing);

  bool at_name() const;
  Symbol symbol(std::string_view what);
  Name name(std::string_view what);
  Name label();
  PoolSpan<Range> ranges();

  // Fails past GPUALGO_LIMIT_NESTING.
  [[gnu::noinline]] Nested nest();

 private:
  void parse_binary(int loosest);
  void parse_functions();
  void parse_operand();
  [[gnu::noinline]] bool accept_constant();
  void parse_number();
  // After an opening parenthesis: the rest of a cast, if it is one.
  [[gnu::noinline]] std::optional<Operator> accept_cast();
  // The function that the name just read stands for, if a parenthesis follows.
  [[gnu::noinline]] std::optional<Operator> function_named(Symbol symbol) const;
  uint16_t parse_list(std::string_view closing);
  Range range();
  bool accept_comparator(bool& open);
  [[gnu::noinline]] void emit(Operator op, Offset at);
  [[gnu::noinline]] void emit(Symbol variable, uint16_t indices, Offset at);
  void emit(Value constant, Offset at);

  Lexer& lexer_;
  Program& program_;
  int64_t depth_ = 0;
};

}  // namespace gpualgo::ps::pli
