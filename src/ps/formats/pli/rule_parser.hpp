// Rules, and the multisets and membranes that they share with the statements of a configuration.
#pragma once

#include "ps/formats/pli/expression_parser.hpp"

namespace gpualgo::ps::pli {

// Where a multiset stands.
enum class Within { configuration, rule, products, child };

class RuleParser {
 public:
  RuleParser(Lexer& lexer, Program& program, ExpressionParser& phrases)
      : lexer_(lexer), sources_(lexer.sources()), program_(program), phrases_(phrases) {}

  // A multiset may be left out altogether.
  Terms multiset(Within within);
  bool at_membrane() const { return lexer_.at("[") || lexer_.at("+") || lexer_.at("-"); }
  Charge open_membrane();
  Label close_membrane(bool needs_label);
  Label label();

  // Empty if the statement has none.
  Code priority();
  // The rest of a rule, after its priority and the objects before its first bracket.
  RuleSyntax rule(Terms left_outside, Code rule_priority, Offset at);
  // Passes over P-Lingua 5's features, such as `@module = "1"`, which are hints to other simulators. Returns whether
  // there were any.
  bool skip_features();

 private:
  bool accept_arrow() { return lexer_.accept("-->") || (lexer_.version5() && lexer_.accept("->")); }
  void term();
  void repeated_terms();
  MembraneSyntax rule_contents(Charge charge, Within within, PoolSpan<MembraneSyntax>& children);
  Terms right_side(PoolSpan<MembraneSyntax>& children);
  void probability(RuleExtra& extra);
  void expression(RuleExtra& extra);
  void expression_and_delay(RuleExtra& extra);
  void debug_note();

  Lexer& lexer_;
  const Sources& sources_;
  Program& program_;
  ExpressionParser& phrases_;
  bool dissolves_ = false;  // Whether the rule under way has `@d` among its products.
  int64_t rules_ = 0;
};

}  // namespace gpualgo::ps::pli
