#include "ps/formats/pli/evaluator.hpp"

#include <algorithm>
#include <array>
#include <charconv>
#include <cmath>
#include <utility>

#include "core/io/text.hpp"
#include "ps/planes/random.hpp"

namespace gpualgo::ps::pli {
namespace {

bool is_text(Value value) { return std::holds_alternative<Text>(value); }

bool is_division(Operator op) { return op >= Operator::divide && op <= Operator::remainder; }

}  // namespace

void Evaluator::spend(int64_t operations, Offset at) {
  operations_ += operations;
  sources_.require_within(GPUALGO_LIMIT_LOOP_ROUNDS, operations_ / kOperationsPerRound, at);
  if (operations_ < next_poll_) return;
  next_poll_ = operations_ + (1 << 16);
  sources_.job().report("compiling", operations_ / kOperationsPerRound, 0);
  sources_.poll(at);
}

int64_t Evaluator::bytes() const {
  return static_cast<int64_t>(variables_.size() * sizeof(Variable) + shadowed_.capacity() * sizeof(shadowed_[0]));
}

// ---- Expressions ----

void Evaluator::run(Code code) {
  if (code.empty()) return;
  spend(3 * int64_t{code.size()}, program_.code[code.begin].at);
  for (uint32_t i = code.begin; i < code.end; ++i) {
    const Instruction& instruction = program_.code[i];
    switch (instruction.kind) {
      case Instruction::Kind::small_integer:
        stack_.emplace_back(int64_t{instruction.operand});
        break;
      case Instruction::Kind::constant:
        stack_.push_back(program_.constants[static_cast<uint32_t>(instruction.operand)]);
        break;
      case Instruction::Kind::variable:
        if (instruction.indices == 0) {
          stack_.push_back(load(instruction.operand, program_.symbols[instruction.operand], instruction.at));
        } else {
          const std::string_view name = spell(instruction.operand, instruction.indices, instruction.at);
          stack_.push_back(load(program_.symbols.find(name), name, instruction.at));
        }
        break;
      case Instruction::Kind::calculate:
        apply(instruction);
        break;
    }
  }
}

void Evaluator::apply(const Instruction& instruction) {
  const Operator op = instruction.op;
  const Value right = stack_.back();
  if (!is_unary(op)) stack_.pop_back();
  Value& left = stack_.back();
  if (op == Operator::add && is_text(left) && is_text(right)) {
    const auto text = [&](Value value) { return program_.symbols[static_cast<Symbol>(std::get<Text>(value))]; };
    const std::string joined = text(left) + text(right);
    spend(kOperationsPerRound + 2 * std::ssize(joined), instruction.at);
    left = static_cast<Text>(intern(joined, instruction.at));
    return;
  }
  if (is_text(left) || is_text(right)) sources_.reject(instruction.at, "a string can only be added to a string");
  if (op == Operator::random) {
    left = draw_below(right, instruction.at);
    return;
  }
  const Value before = std::exchange(left, is_unary(op) ? calculate(op, right) : calculate(op, left, right));
  if (op == Operator::divide_by_type && left == Value(int64_t{0}) && before != left) lost_fraction_ = instruction.at;
  const auto* real = std::get_if<double>(&left);
  // These can take a hundred times as long as a sum.
  if (op == Operator::power || (real != nullptr && (op == Operator::remainder || op < Operator::to_real))) {
    spend(4 * kOperationsPerRound, instruction.at);
  }
  if (real == nullptr || std::isfinite(*real)) return;
  sources_.reject(instruction.at, "{}",
                  is_division(op) && as_real(right) == 0 ? "division by zero" : "the result is undefined or too large");
}

int64_t Evaluator::draw_below(Value bound, Offset at) {
  const int64_t whole = truncated(bound).value_or(0);
  if (whole < 1) sources_.reject(at, "random({}) needs a bound from 1 to 2^63 - 1", as_real(bound));
  constexpr uint64_t kStream = 1;  // Runs draw from stream 0 of their seed.
  const uint64_t word = random_word(random_word(seed_, kStream), draws_++);
  return static_cast<int64_t>(__uint128_t{word} * static_cast<uint64_t>(whole) >> 64);
}

// A rate that is cut to 0 drops its rules without any other sign.
void Evaluator::warn_of_lost_fraction() {
  if (!lost_fraction_ || program_.kind != SystemKind::probabilistic || std::exchange(has_warned_, true)) return;
  sources_.job().warn(describe(sources_.place(*lost_fraction_)) +
                      ": P-Lingua 5 divides whole numbers here, and gets 0; for the fraction, write 1.0 in place of 1, "
                      "or (double_t) before a variable");
}

Value Evaluator::evaluate(Code code) {
  lost_fraction_.reset();
  run(code);
  const Value value = stack_.back();
  stack_.pop_back();
  return value;
}

Value Evaluator::number(Code code) {
  const Value value = evaluate(code);
  if (is_text(value)) sources_.reject(program_.code[code.begin].at, "expected a number, found a string");
  return value;
}

int64_t Evaluator::count(Code multiplicity) {
  if (multiplicity.empty()) return 1;
  const Value value = number(multiplicity);
  const Offset at = program_.code[multiplicity.begin].at;
  // In a probabilistic system, a product of rates that should be 0 is often a little less.
  const bool is_negative = program_.kind == SystemKind::probabilistic ? as_real(value) <= -1 : as_real(value) < 0;
  if (is_negative) sources_.reject(at, "the multiplicity {} is negative", as_real(value));
  const std::optional<int64_t> whole = truncated(value);
  if (!whole) fail_at(sources_.place(at), GPUALGO_OVERFLOW, "the multiplicity {} passes 2^63 - 1", as_real(value));
  return *whole;
}

int32_t Evaluator::priority(Code code) {
  if (code.empty()) return kNoPriority;
  const double value = as_real(number(code));
  if (value < INT32_MIN || value >= kNoPriority || static_cast<int32_t>(value) != value) {
    sources_.reject(program_.code[code.begin].at, "the priority {} is not a whole number below 2^31 - 1", value);
  }
  return static_cast<int32_t>(value);
}

double Evaluator::probability(Code code) {
  constexpr double kRounding = 1e-9;
  const double value = as_real(number(code));
  warn_of_lost_fraction();
  if (value < -kRounding || value > 1 + kRounding) {
    sources_.reject(program_.code[code.begin].at, "the probability {} is not from 0 to 1", value);
  }
  return value <= kRounding ? 0 : value >= 1 - kRounding ? 1 : value;
}

int64_t Evaluator::whole_number(Code code, int64_t lowest, int64_t highest, std::string_view what) {
  const Value value = number(code);
  const std::optional<int64_t> whole = truncated(value);
  if (!whole || !std::is_eq(compare(value, *whole)) || *whole < lowest || *whole > highest) {
    sources_.reject(program_.code[code.begin].at, "the {} {} is not a whole number from {} to {}", what, as_real(value),
                    lowest, highest);
  }
  return *whole;
}

// ---- Names ----

// Takes the indices off the stack.
std::string_view Evaluator::spell(Symbol symbol, size_t indices, Offset at) {
  text_ = symbol != kNoSymbol ? std::string_view(program_.symbols[symbol]) : "";
  const bool braces = symbol != kNoSymbol && indices > 0;
  if (braces) text_ += '{';
  for (size_t i = stack_.size() - indices; i < stack_.size(); ++i) {
    if (is_text(stack_[i])) sources_.reject(at, "an index cannot be a string");
    const double index = as_real(stack_[i]);
    if (index < INT32_MIN || index > INT32_MAX || static_cast<int32_t>(index) != index) {
      sources_.reject(at, "the index {} is not a whole number that fits 32 bits", index);
    }
    std::array<char, 12> digits{};
    text_.append(digits.data(), std::to_chars(digits.begin(), digits.end(), static_cast<int32_t>(index)).ptr);
    if (i + 1 < stack_.size()) text_ += ',';
  }
  if (braces) text_ += '}';
  stack_.resize(stack_.size() - indices);
  sources_.require_within(GPUALGO_LIMIT_NAME_BYTES, std::ssize(text_), at);
  spend(kOperationsPerRound + 2 * std::ssize(text_), at);
  return text_;
}

std::string_view Evaluator::text_of(const Name& name) {
  Symbol symbol = name.symbol;
  if (symbol != kNoSymbol && program_.symbols[symbol].starts_with('$')) {
    symbol = static_cast<Symbol>(std::get<Text>(load(symbol, program_.symbols[symbol], name.at)));
    const std::string& text = program_.symbols[symbol];
    if (text.empty() || text == "#" || text.find('\0') != std::string::npos) {
      sources_.reject(name.at, "the string {} cannot be a name", excerpt(text));
    }
  }
  run(name.indices);
  return spell(symbol, stack_.size(), name.at);
}

Symbol Evaluator::intern(std::string_view text, Offset at) {
  sources_.require_within(GPUALGO_LIMIT_NAME_BYTES, std::ssize(text), at);
  if (const std::optional<Symbol> known = program_.symbols.find(text)) return *known;
  sources_.require_within(GPUALGO_LIMIT_RULES, ++generated_symbols_, at);
  return program_.symbols.intern(text);
}

Symbol Evaluator::variable_named(const Name& name) {
  if (name.indices.empty()) return name.symbol;
  run(name.indices);
  return intern(spell(name.symbol, stack_.size(), name.at), name.at);
}

// ---- Variables ----

Evaluator::Variable& Evaluator::variable(Symbol symbol) {
  const auto index = static_cast<size_t>(symbol);
  if (index >= variables_.size()) variables_.resize(index + 1);
  return variables_[index];
}

Value Evaluator::load(std::optional<Symbol> symbol, std::string_view name, Offset at) {
  if (symbol) {
    Variable& found = variable(*symbol);
    if (found.local.depth == depth_ && found.local.value) return *found.local.value;
    if (found.global) {
      found.used = found.used || found.defined_by_host;
      return *found.global;
    }
  }
  sources_.reject(at, "the variable {} has no value here", excerpt(name));
}

void Evaluator::require_type(Symbol symbol, Value value, Offset at) const {
  const std::string& name = program_.symbols[symbol];
  if (name.starts_with('$') == is_text(value)) return;
  sources_.reject(at, "{} cannot hold a {}: exactly the variables that start with $ hold strings", excerpt(name),
                  is_text(value) ? "string" : "number");
}

void Evaluator::store_local(Symbol symbol, Value value, Offset at) {
  require_type(symbol, value, at);
  Local& local = variable(symbol).local;
  if (local.depth != depth_) {
    shadowed_.emplace_back(symbol, local);
    sources_.require_within(GPUALGO_LIMIT_RULES, std::ssize(shadowed_) - program_.symbols.size(), at);
  }
  local = {value, depth_};
}

void Evaluator::store(Symbol symbol, Value value, Offset at) {
  Variable& target = variable(symbol);
  const bool overwrites_global = program_.dialect == Dialect::version5 && target.global && target.local.depth != depth_;
  if (depth_ > 0 && !overwrites_global) return store_local(symbol, value, at);
  require_type(symbol, value, at);
  target.global = value;
  target.defined_by_host = false;
}

// The host's value takes the place of this assignment's.
void Evaluator::skip(const Assignment& assignment, Variable& target) {
  target.used = true;
  bool is_real = false;
  for (uint32_t i = assignment.value.begin; i < assignment.value.end; ++i) {
    const Instruction& skipped = program_.code[i];
    if (skipped.kind == Instruction::Kind::constant) {
      is_real = is_real || std::holds_alternative<double>(program_.constants[static_cast<uint32_t>(skipped.operand)]);
    } else if (skipped.kind == Instruction::Kind::calculate) {
      is_real = skipped.op == Operator::to_real || (is_real && skipped.op != Operator::to_whole);
      // The draws still count, so that replacing one global leaves the others as they were.
      if (skipped.op == Operator::random) ++draws_;
    }
  }
  // A spreadsheet saves 10.0 as 10, which P-Lingua 5 would divide as a whole number.
  const auto* whole = std::get_if<int64_t>(&*target.global);
  if (is_real && whole != nullptr && program_.dialect == Dialect::version5 &&
      std::is_eq(compare(*whole, as_real(*whole)))) {
    target.global = as_real(*whole);
  }
  spend(assignment.value.size(), assignment.variable.at);
}

void Evaluator::assign(const Assignment& assignment) {
  const Symbol symbol = variable_named(assignment.variable);
  if (Variable& target = variable(symbol); depth_ == 0 && target.defined_by_host) return skip(assignment, target);
  store(symbol, evaluate(assignment.value), assignment.variable.at);
  warn_of_lost_fraction();
}

void Evaluator::define(const Assignment& assignment) {
  const Symbol symbol = variable_named(assignment.variable);
  store(symbol, evaluate(assignment.value), assignment.variable.at);
  warn_of_lost_fraction();
  variable(symbol).defined_by_host = true;
  definitions_.emplace_back(symbol, assignment.variable.at);
}

void Evaluator::require_definitions_were_used() const {
  for (const auto& [symbol, at] : definitions_) {
    if (variables_[static_cast<size_t>(symbol)].used) continue;
    const auto stem_of = [&](Symbol name) {
      return program_.symbols[name].substr(0, program_.symbols[name].find('{'));
    };
    std::string hint;
    for (Symbol other = 0; other < std::ssize(variables_) && hint.empty(); ++other) {
      const Variable& known = variables_[static_cast<size_t>(other)];
      if (known.global && (known.used || !known.defined_by_host) &&
          equal_ignoring_case(stem_of(other), stem_of(symbol)))
        hint = "; it has " + excerpt(program_.symbols[other]);
    }
    sources_.reject(at, "the program has no global variable {}{}", excerpt(program_.symbols[symbol]), hint);
  }
}

void Evaluator::name_parameters(Module& module) {
  for (const Name& name : module.parameter_names) module.parameters.push_back(variable_named(name));
  std::vector<Symbol> sorted = module.parameters;
  std::ranges::sort(sorted);
  if (const auto twice = std::ranges::adjacent_find(sorted); twice != sorted.end()) {
    sources_.reject(module.at, "two parameters are named {}", excerpt(program_.symbols[*twice]));
  }
}

size_t Evaluator::enter(const Module& module, const Call& call, Offset at) {
  spend(kOperationsPerRound, at);
  run(call.arguments);
  if (stack_.size() != module.parameters.size()) {
    sources_.reject(at, "the module {} takes {} arguments, not {}", excerpt(program_.symbols[call.module]),
                    module.parameters.size(), stack_.size());
  }
  const size_t outer = shadowed_.size();
  ++depth_;
  for (size_t i = 0; i < stack_.size(); ++i) store_local(module.parameters[i], stack_[i], at);
  stack_.clear();
  return outer;
}

void Evaluator::leave(size_t scope) {
  --depth_;
  for (; shadowed_.size() > scope; shadowed_.pop_back()) {
    variable(shadowed_.back().first).local = shadowed_.back().second;
  }
}

// ---- Loops ----

Evaluator::Loop Evaluator::start_loop(uint32_t range) {
  const Range& bounds = program_.ranges[range];
  return {range, calculate(Operator::add, number(bounds.low), int64_t{bounds.open_low ? 1 : 0}),
          calculate(Operator::subtract, number(bounds.high), int64_t{bounds.open_high ? 1 : 0})};
}

// Gives the iterator its next value, or ends the loop.
bool Evaluator::advance(Loop& loop) {
  const Range& bounds = program_.ranges[loop.range];
  if (compare(loop.next, loop.last) == std::partial_ordering::greater) {
    Local& local = variable(bounds.variable).local;
    if (program_.dialect == Dialect::core && local.depth == depth_) local.value.reset();
    return false;
  }
  spend(kOperationsPerRound, bounds.at);
  store(bounds.variable, loop.next, bounds.at);
  loop.next = calculate(Operator::add, loop.next, int64_t{1});
  return true;
}

bool Evaluator::excluded(PoolSpan<Range> ranges) {
  for (uint32_t i = ranges.begin; i < ranges.end; ++i) {
    const Range& range = program_.ranges[i];
    if (range.variable != kNoSymbol) continue;
    const Value left = number(range.low);
    if (std::is_eq(compare(left, number(range.high)))) return true;
  }
  return false;
}

bool Evaluator::next_round(Rounds& rounds) {
  auto& [ranges, loops, has_begun] = rounds;
  if (ranges.empty()) return !std::exchange(has_begun, true);
  while (true) {
    uint32_t unopened = ranges.end;
    if (std::exchange(has_begun, true)) {
      while (!loops.empty() && !advance(loops.back())) loops.pop_back();
      if (loops.empty()) return false;
      unopened = loops.back().range;
    }
    while (unopened > ranges.begin && program_.ranges[unopened - 1].variable == kNoSymbol) {
      spend(1, program_.ranges[--unopened].at);
    }
    if (unopened > ranges.begin) {
      loops.push_back(start_loop(unopened - 1));
      continue;
    }
    spend(ranges.size() - 1, program_.ranges[ranges.begin].at);
    if (!excluded(ranges)) return true;
  }
}

}  // namespace gpualgo::ps::pli
