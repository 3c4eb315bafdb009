#include "ps/formats/pli/rule_parser.hpp"

#include <optional>

namespace gpualgo::ps::pli {

// ---- Multisets and membranes ----

Terms RuleParser::multiset(Within within) {
  const uint32_t begin = program_.terms.size();
  if (!phrases_.at_name() && !lexer_.at("#") && !lexer_.at("&") && !lexer_.at("<") && !lexer_.at_word("@d")) return {};
  std::optional<Offset> empty_mark;
  do {
    const Offset at = lexer_.peek().at;
    if (lexer_.accept("#")) {
      empty_mark = at;
    } else if (lexer_.accept_word("@d")) {
      if (within == Within::child) sources_.reject(at, "a rule cannot dissolve a child");
      if (within != Within::products) sources_.reject(at, "@d belongs inside the membrane on a rule's right side");
      dissolves_ = true;
    } else if (lexer_.accept("&")) {
      if (within == Within::configuration) sources_.reject(at, "&{{...}} is allowed only inside a rule");
      repeated_terms();
    } else {
      term();
    }
  } while (lexer_.accept(","));
  if (empty_mark && program_.terms.size() > begin && !lexer_.version5()) {
    sources_.reject(*empty_mark, "# is the empty multiset, and cannot stand beside objects");
  }
  return program_.terms.since(begin);
}

void RuleParser::term() {
  if (lexer_.at("<")) lexer_.unsupported("string objects such as <a.b> are");
  TermSyntax result{.object = phrases_.name("an object")};
  if (lexer_.accept("*")) result.count = phrases_.operand();
  if (lexer_.at("*") || lexer_.at("/") || lexer_.at("^")) {
    sources_.reject(lexer_.peek().at, "a multiplicity with an operator needs parentheses, as in a*(2*n)");
  }
  program_.terms.push(result);
}

void RuleParser::repeated_terms() {
  const uint32_t begin = program_.terms.size();
  lexer_.expect("{");
  do {
    term();
  } while (lexer_.accept(","));
  for (const std::string_view symbol : {"}", ":", "{"}) lexer_.expect(symbol);
  const PoolSpan<Range> ranges = phrases_.ranges();
  lexer_.expect("}");
  for (uint32_t i = begin; i < program_.terms.size(); ++i) program_.terms[i].ranges = ranges;
}

Charge RuleParser::open_membrane() {
  const Charge charge = lexer_.accept("+") ? Charge::plus : lexer_.accept("-") ? Charge::minus : Charge::neutral;
  lexer_.expect("[");
  return charge;
}

Label RuleParser::close_membrane(bool needs_label) {
  lexer_.expect("]");
  if (!lexer_.accept("'")) {
    if (needs_label) lexer_.expected("the membrane's label, such as '1");
    return {};
  }
  return label();
}

Label RuleParser::label() {
  Label result{phrases_.label()};
  if (const Offset comma = lexer_.peek().at; lexer_.accept(",")) {
    if (at_membrane()) sources_.reject(comma, "no comma comes between membranes");
    result.second_part = static_cast<int32_t>(program_.second_parts.size());
    program_.second_parts.push(phrases_.label());
  }
  return result;
}

// ---- Rules ----

Code RuleParser::priority() {
  if (!lexer_.at("(")) return {};
  if (program_.kind != SystemKind::transition) lexer_.unsupported("priorities outside the model transition are");
  lexer_.take();
  const Code code = phrases_.expression();
  lexer_.expect(")");
  return code;
}

MembraneSyntax RuleParser::rule_contents(Charge charge, Within within, PoolSpan<MembraneSyntax>& children) {
  const MembraneSyntax membrane{.objects = multiset(within), .charge = charge};
  const uint32_t begin = program_.rule_children.size();
  while (at_membrane()) {
    if (program_.kind != SystemKind::transition && program_.kind != SystemKind::probabilistic) {
      lexer_.unsupported("membranes nested in a rule, outside the models transition and probabilistic, are");
    }
    MembraneSyntax child{.charge = open_membrane()};
    child.objects = multiset(Within::child);
    if (at_membrane()) sources_.reject(lexer_.peek().at, "a rule can name children, but not their children");
    child.label = close_membrane(/*needs_label=*/true);
    program_.rule_children.push(child);
  }
  children = program_.rule_children.since(begin);
  return membrane;
}

RuleSyntax RuleParser::rule(Terms left_outside, Code rule_priority, Offset at) {
  sources_.require_within(GPUALGO_LIMIT_RULES, ++rules_, at);
  const Place place = sources_.place(at);
  RuleSyntax result{.left_outside = left_outside,
                    .source = {program_.files.intern(place.file), static_cast<int32_t>(place.line)}};
  const uint32_t begin = program_.membranes.size();
  dissolves_ = false;
  RuleExtra extra{rule_priority};
  MembraneSyntax left = rule_contents(open_membrane(), Within::rule, extra.left_children);
  result.short_form = accept_arrow();
  const MembraneSyntax right =
      result.short_form ? rule_contents(left.charge, Within::products, extra.right_children) : MembraneSyntax{};
  left.label = close_membrane(/*needs_label=*/true);
  program_.membranes.push(left);
  if (result.short_form) {
    if (!left_outside.empty()) sources_.reject(at, "a send-in rule is written a []'h --> [b]");
    program_.membranes.push(right);
    debug_note();
  } else if (is_tissue(program_.kind) && (lexer_.accept("<-->") || (lexer_.version5() && lexer_.accept("<->")))) {
    MembraneSyntax partner = rule_contents(open_membrane(), Within::rule, extra.right_children);
    partner.label = close_membrane(/*needs_label=*/true);
    program_.membranes.push(partner);
    result.exchanges = true;
  } else {
    if (is_tissue(program_.kind) && lexer_.at("<->")) sources_.reject(lexer_.peek().at, "the two-way arrow is <-->");
    if (program_.kind == SystemKind::spiking) expression(extra);
    if (lexer_.version5() && left_outside.empty()) result.left_outside = multiset(Within::rule);
    if (!accept_arrow()) lexer_.expected("'-->'");
    result.right_outside = right_side(extra.right_children);
    // A neuron's `[a]'h --> #` forgets, and does not dissolve.
    if (program_.kind == SystemKind::spiking && program_.membranes.size() == begin + 1) program_.membranes.push({});
  }
  if (program_.kind == SystemKind::probabilistic) probability(extra);
  if (program_.kind == SystemKind::spiking) expression_and_delay(extra);
  if (has_fixed_structure(program_.kind) || !extra.priority.empty() || !extra.left_children.empty() ||
      !extra.right_children.empty()) {
    result.extra = static_cast<int32_t>(program_.rule_extras.size());
    program_.rule_extras.push(extra);
  }
  result.membranes = program_.membranes.since(begin);
  result.dissolves = dissolves_;
  return result;
}

void RuleParser::probability(RuleExtra& extra) {
  if (!lexer_.accept("::")) lexer_.expected("the rule's probability, as in :: 0.5 or :: 1");
  extra.probability = phrases_.expression();
  skip_features();
}

bool RuleParser::skip_features() {
  const auto at_feature = [&] { return lexer_.peek().kind == Token::Kind::directive; };
  if (program_.kind != SystemKind::probabilistic || !at_feature()) return false;
  if (is_among(lexer_.peek().text, " @mu @ms ")) return false;
  do {
    if (!at_feature() && !phrases_.at_name()) lexer_.expected("a feature");
    lexer_.take();
    if (lexer_.accept("=")) phrases_.expression();
  } while (lexer_.accept(",") || at_feature());
  return true;
}

void RuleParser::expression(RuleExtra& extra) {
  const Token token = lexer_.peek();
  if (token.kind != Token::Kind::string || extra.expression != kNoSymbol) return;
  const std::string_view text = token.text.substr(1, token.text.size() - 2);
  if (!text.empty()) extra.expression = program_.symbols.intern(text);
  extra.expression_at = lexer_.take().at;
}

void RuleParser::expression_and_delay(RuleExtra& extra) {
  if (lexer_.at("|") || lexer_.at("/")) lexer_.unsupported("neuron division and budding are");
  expression(extra);
  if (lexer_.accept("::")) extra.delay = phrases_.expression();
}

void RuleParser::debug_note() {
  if (!lexer_.accept_word("@debug")) return;
  if (lexer_.peek().kind != Token::Kind::string) lexer_.expected("a string");
  lexer_.take();
}

// Returns the objects outside its membranes.
Terms RuleParser::right_side(PoolSpan<MembraneSyntax>& children) {
  const Terms before = multiset(Within::rule);
  for (int daughters = 0; at_membrane(); ++daughters) {
    if (daughters == 2) sources_.reject(lexer_.peek().at, "a membrane divides into two, not more");
    MembraneSyntax membrane = rule_contents(open_membrane(), Within::products, children);
    membrane.label = close_membrane(/*needs_label=*/false);
    program_.membranes.push(membrane);
  }
  return before.empty() ? multiset(Within::rule) : before;
}

}  // namespace gpualgo::ps::pli
