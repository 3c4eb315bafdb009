#include "ps/formats/pli/network_parser.hpp"

#include <array>
#include <utility>

namespace gpualgo::ps::pli {
namespace {

void refuse_extensions(const Lexer& lexer) {
  constexpr std::array<std::pair<std::string_view, std::string_view>, 3> kExtensions{
      {{" @mboundall @mlocset @mvalid ", "sequential and asynchronous modes"},
       {" @masth @mastf @mastfunc ", "astrocytes"},
       {" @mdict ", "neuron division and budding"}}};
  const std::string_view directive = lexer.peek().text;
  for (const auto& [directives, name] : kExtensions) {
    if (is_among(directive, directives)) lexer.unsupported(formatted("{} ({}) are", name, directive));
  }
}

// In these lists `=` adds, just as `+=` does.
template <class Item>
void parse_list(Lexer& lexer, const Item& item) {
  lexer.take();
  if (!lexer.accept("+=")) lexer.expect("=");
  if (lexer.at(";")) return;
  do {
    item();
  } while (lexer.accept(","));
}

template <class Part>
void parse_pair(Lexer& lexer, const Part& part) {
  lexer.expect("(");
  part();
  lexer.expect(",");
  part();
  lexer.expect(")");
}

InputTrain parse_train(Lexer& lexer, Program& program, ExpressionParser& phrases) {
  const uint32_t begin = program.inputs.size();
  parse_list(lexer, [&] {
    InputSyntax input;
    parse_pair(lexer, [&] { (input.step.empty() ? input.step : input.spikes) = phrases.expression(); });
    program.inputs.push(input);
  });
  return program.inputs.since(begin);
}

NeuronList parse_neurons(Lexer& lexer, Program& program, ExpressionParser& phrases) {
  using enum NeuronList::Use;
  constexpr std::array<std::pair<std::string_view, NeuronList::Use>, 4> kUses{
      {{"@mu", neurons}, {"@marcs", synapses}, {"@min", input}, {"@mout", outputs}}};
  for (const auto& [directive, use] : kUses) {
    if (!lexer.at_word(directive)) continue;
    const Offset at = lexer.peek().at;
    const uint32_t begin = program.neuron_names.size();
    const auto neuron = [&] { program.neuron_names.push(phrases.label()); };
    use == synapses ? parse_list(lexer, [&] { parse_pair(lexer, neuron); }) : parse_list(lexer, neuron);
    const PoolSpan<Name> names = program.neuron_names.since(begin);
    if (use == input && names.size() > 1) lexer.sources().reject(at, "there can be only one input neuron");
    return {use, names};
  }
  lexer.expected("a rule, or one of @mu, @ms, @marcs, @min, @minst and @mout");
}

}  // namespace

void parse_network_statement(Lexer& lexer, Program& program, ExpressionParser& phrases, Statement& statement) {
  refuse_extensions(lexer);
  // A statement that changes nothing becomes an empty train.
  if (lexer.at_word("@mseq") || lexer.at_word("@masynch")) {
    lexer.take();
    lexer.expect("=");
    if (lexer.peek().text != "0") lexer.unsupported("sequential and asynchronous modes, other than 0, are");
    lexer.take();
    statement.action = InputTrain();
  } else if (is_among(lexer.peek().text, " @moutres_binary @moutres_natural @moutres_summatories ")) {
    // These only choose pLinguaCore's reports.
    lexer.take();
    if (lexer.accept("(") && !lexer.accept(")")) phrases.list(")");
    statement.action = InputTrain();
  } else if (lexer.at_word("@minst")) {
    statement.action = parse_train(lexer, program, phrases);
  } else {
    statement.action = parse_neurons(lexer, program, phrases);
  }
}

}  // namespace gpualgo::ps::pli
