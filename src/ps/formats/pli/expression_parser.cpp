#include "ps/formats/pli/expression_parser.hpp"

#include <array>
#include <charconv>
#include <numbers>
#include <optional>

namespace gpualgo::ps::pli {
namespace {

struct Binary {
  Operator op;
  int tightness;
};

[[gnu::noinline]] std::optional<Binary> binary_at(const Lexer& lexer) {
  if (lexer.at("+")) return Binary{Operator::add, 1};
  if (lexer.at("-")) return Binary{Operator::subtract, 1};
  if (lexer.at("*")) return Binary{Operator::multiply, 2};
  if (lexer.at("/")) return Binary{lexer.version5() ? Operator::divide_by_type : Operator::divide, 2};
  if (lexer.at("//")) return Binary{Operator::divide_whole, 2};
  if (lexer.at("%")) return Binary{Operator::remainder, 2};
  if (lexer.at("^")) return lexer.version5() ? Binary{Operator::exclusive_or, 0} : Binary{Operator::power, 3};
  return std::nullopt;
}

[[gnu::noinline]] std::optional<Operator> function_at(const Lexer& lexer) {
  constexpr std::array<std::pair<std::string_view, Operator>, 7> kFunctions{{{"@floor", Operator::floor},
                                                                             {"@ceil", Operator::ceil},
                                                                             {"@log", Operator::log},
                                                                             {"@sin", Operator::sin},
                                                                             {"@cos", Operator::cos},
                                                                             {"@round", Operator::round},
                                                                             {"@max0", Operator::max0}}};
  if (lexer.peek().kind != Token::Kind::directive) return std::nullopt;
  for (const auto& [word, op] : kFunctions) {
    if (lexer.at_word(word)) return op;
  }
  return std::nullopt;
}

template <class Number, class... Base>
bool parses_as(std::string_view text, Number& number, Base... base) {
  const auto [end, error] = std::from_chars(text.begin(), text.end(), number, base...);
  return error == std::errc() && end == text.end();
}

}  // namespace

Code ExpressionParser::expression() {
  const uint32_t begin = program_.code.size();
  parse_binary(0);
  return program_.code.since(begin);
}

Code ExpressionParser::operand() {
  const uint32_t begin = program_.code.size();
  parse_operand();
  return program_.code.since(begin);
}

Code ExpressionParser::list(std::string_view closing) {
  const uint32_t begin = program_.code.size();
  parse_list(closing);
  return program_.code.since(begin);
}

uint16_t ExpressionParser::parse_list(std::string_view closing) {
  const Nested nested = nest();
  uint16_t count = 0;
  do {
    if (count++ == UINT16_MAX) lexer_.unsupported("more than 65535 indices or arguments are");
    parse_binary(0);
  } while (lexer_.accept(","));
  lexer_.expect(closing);
  return count;
}

void ExpressionParser::parse_binary(int loosest) {
  parse_functions();
  for (auto binary = binary_at(lexer_); binary && binary->tightness >= loosest; binary = binary_at(lexer_)) {
    const Nested nested = nest();
    const Offset at = lexer_.take().at;
    parse_binary(binary->tightness + 1);
    emit(binary->op, at);
  }
}

void ExpressionParser::parse_functions() {
  const std::optional<Operator> function = function_at(lexer_);
  if (!function) return parse_operand();
  const Nested nested = nest();
  const Offset at = lexer_.take().at;
  parse_functions();
  emit(*function, at);
}

void ExpressionParser::parse_operand() {
  const Offset sign = lexer_.peek().at;
  const bool negative = !lexer_.accept("+") && lexer_.accept("-");
  const Offset at = lexer_.peek().at;
  if (lexer_.accept("(")) {
    const Nested nested = nest();
    if (const std::optional<Operator> cast = accept_cast()) {
      parse_operand();
      emit(*cast, at);
    } else {
      parse_binary(0);
      lexer_.expect(")");
    }
  } else if (!accept_constant()) {
    const Symbol name = symbol("a number, a variable or '('");
    if (const std::optional<Operator> function = function_named(name)) {
      parse_operand();
      emit(*function, at);
      if (function != Operator::random) emit(Operator::to_real, at);
    } else {
      emit(name, lexer_.accept("{") ? parse_list("}") : 0, at);
    }
  }
  if (negative) emit(Operator::negate, sign);
}

std::optional<Operator> ExpressionParser::accept_cast() {
  const std::string_view type = lexer_.peek().text;
  if (type != "double_t" && type != "int_t" && type != "long_t") return std::nullopt;
  lexer_.take();
  lexer_.expect(")");
  return type == "double_t" ? Operator::to_real : Operator::to_whole;
}

bool ExpressionParser::accept_constant() {
  const Token token = lexer_.peek();
  if (token.kind == Token::Kind::number) {
    parse_number();
  } else if (token.kind == Token::Kind::string) {
    emit(static_cast<Text>(program_.symbols.intern(token.text.substr(1, token.text.size() - 2))), lexer_.take().at);
  } else if (lexer_.accept_word("@pi")) {
    emit(std::numbers::pi, token.at);
  } else {
    return false;
  }
  return true;
}

std::optional<Operator> ExpressionParser::function_named(Symbol symbol) const {
  if (!lexer_.at("(")) return std::nullopt;
  const std::string& name = program_.symbols[symbol];
  if (name == "ceil") return Operator::ceil;
  if (name == "floor") return Operator::floor;
  if (name == "random") return Operator::random;
  if (lexer_.version5()) lexer_.unsupported("modules used as functions are");
  return std::nullopt;
}

void ExpressionParser::parse_number() {
  const Token token = lexer_.take();
  const bool hexadecimal = token.text.size() > 1 && (token.text[1] | 0x20) == 'x';
  int64_t whole = 0;
  double real = 0;
  if (hexadecimal ? parses_as(token.text.substr(2), whole, 16) : parses_as(token.text, whole)) {
    emit(whole, token.at);
  } else if (parses_as(token.text, real)) {
    emit(real, token.at);
  } else {
    lexer_.sources().reject(token.at, "the number {} is malformed or out of range", excerpt(token.text));
  }
}

Nested ExpressionParser::nest() {
  lexer_.sources().require_within(GPUALGO_LIMIT_NESTING, depth_ + 1, lexer_.peek().at);
  return Nested(depth_);
}

void ExpressionParser::emit(Operator op, Offset at) {
  program_.code.push({.kind = Instruction::Kind::calculate, .op = op, .at = at});
}

void ExpressionParser::emit(Symbol variable, uint16_t indices, Offset at) {
  program_.code.push({.kind = Instruction::Kind::variable, .indices = indices, .operand = variable, .at = at});
}

void ExpressionParser::emit(Value constant, Offset at) {
  const auto* whole = std::get_if<int64_t>(&constant);
  if (whole != nullptr && *whole <= INT32_MAX) {
    program_.code.push({.kind = Instruction::Kind::small_integer, .operand = static_cast<int32_t>(*whole), .at = at});
    return;
  }
  const auto position = static_cast<int32_t>(program_.constants.size());
  program_.constants.push(constant);
  program_.code.push({.kind = Instruction::Kind::constant, .operand = position, .at = at});
}

bool ExpressionParser::at_name() const {
  return lexer_.peek().kind == Token::Kind::name && !lexer_.at_word("def") && !lexer_.at_word("call") &&
         !lexer_.at_word("let");
}

Symbol ExpressionParser::symbol(std::string_view what) {
  if (!at_name()) lexer_.expected(what);
  return program_.symbols.intern(lexer_.take().text);
}

Name ExpressionParser::name(std::string_view what) {
  Name result{.at = lexer_.peek().at};
  result.symbol = symbol(what);
  if (lexer_.accept("{")) result.indices = list("}");
  return result;
}

Name ExpressionParser::label() {
  const Token token = lexer_.peek();
  if (lexer_.accept("{")) return {.indices = list("}"), .at = token.at};
  if (token.kind == Token::Kind::number && token.text.find_first_not_of("0123456789") == std::string_view::npos) {
    return {.symbol = program_.symbols.intern(lexer_.take().text), .at = token.at};
  }
  return name("a label");
}

PoolSpan<Range> ExpressionParser::ranges() {
  const uint32_t begin = program_.ranges.size();
  do {
    program_.ranges.push(range());
  } while (lexer_.accept(","));
  return program_.ranges.since(begin);
}

bool ExpressionParser::accept_comparator(bool& open) {
  open = lexer_.accept("<");
  return open || lexer_.accept("<=") || lexer_.accept("=<");
}

Range ExpressionParser::range() {
  Range result{.at = lexer_.peek().at};
  result.low = expression();
  if (!lexer_.accept("<>") && !(lexer_.version5() && lexer_.accept("!="))) {
    if (!accept_comparator(result.open_low)) lexer_.expected("a range such as 1 <= i < n, or an exclusion i <> j");
    result.variable = symbol("the iterator's name, between its two bounds");
    if (!accept_comparator(result.open_high)) lexer_.expected("< or <= and the iterator's upper bound");
  }
  result.high = expression();
  return result;
}

}  // namespace gpualgo::ps::pli
