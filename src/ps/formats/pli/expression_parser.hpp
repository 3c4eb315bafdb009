// The phrases that statements are made of: expressions, names, labels and ranges.
#pragma once

#include "ps/formats/pli/syntax.hpp"

namespace gpualgo::ps::pli {

// One more level of recursion, within GPUALGO_LIMIT_NESTING.
class Nested {
 public:
  Nested(int64_t& depth, const Sources& sources, Offset at) : depth_(depth) {
    sources.require_within(GPUALGO_LIMIT_NESTING, depth + 1, at);
    ++depth_;
  }
  Nested(const Nested&) = delete;
  Nested& operator=(const Nested&) = delete;
  ~Nested() { --depth_; }

 private:
  int64_t& depth_;
};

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
  Slice<Range> ranges();

  Nested nest() { return {depth_, lexer_.sources(), lexer_.peek().at}; }

 private:
  void parse_binary(int loosest);
  void parse_functions();
  void parse_operand();
  void parse_number();
  uint16_t parse_list(std::string_view closing);
  Range range();
  bool accept_comparator(bool& open);
  void emit(Operator op, Offset at) { program_.code.push({.kind = Instruction::Kind::calculate, .op = op, .at = at}); }
  void emit(Value constant, Offset at);

  Lexer& lexer_;
  Program& program_;
  int64_t depth_ = 0;
};

}  // namespace gpualgo::ps::pli
