// A parsed P-Lingua program. Lists lie in shared pools and expressions are postfix code, so that neither a long sum
// nor a deep membrane tree needs recursion, and a file of a million rules stays small.
#pragma once

#include <cstdint>
#include <deque>
#include <map>
#include <variant>
#include <vector>

#include "ps/formats/pli/lexer.hpp"
#include "ps/formats/pli/value.hpp"
#include "ps/model/model.hpp"

namespace gpualgo::ps::pli {

// Consecutive items of one of the program's pools.
template <class Item>
struct PoolSpan {
  uint32_t begin = 0;
  uint32_t end = 0;

  bool empty() const { return begin == end; }
  uint32_t size() const { return end - begin; }
};

template <class Item>
class Pool {
 public:
  void push(Item item) { items_.push_back(std::move(item)); }
  uint32_t size() const { return static_cast<uint32_t>(items_.size()); }
  PoolSpan<Item> since(uint32_t begin) const { return {begin, size()}; }
  int64_t bytes() const { return size() * int64_t{sizeof(Item) + sizeof(Item) / 16}; }
  Item& operator[](uint32_t index) { return items_[index]; }
  const Item& operator[](uint32_t index) const { return items_[index]; }

 private:
  std::deque<Item> items_;  // Growing a vector would briefly hold everything twice.
};

using Symbol = int32_t;
inline constexpr Symbol kNoSymbol = -1;

struct Instruction {
  enum class Kind : uint8_t { small_integer, constant, variable, calculate };

  Kind kind;
  Operator op{};
  uint16_t indices = 0;  // Of a variable, taken from the stack.
  int32_t operand = 0;   // The integer, a position in Program::constants, or the variable's symbol.
  Offset at{};
};

// Leaves one value on the stack for each expression in it.
using Code = PoolSpan<Instruction>;

// `x{i, j+1}`: an object, variable or label. A label may have either part alone.
struct Name {
  Symbol symbol = kNoSymbol;
  Code indices;
  Offset at{};

  bool absent() const { return symbol == kNoSymbol && indices.empty(); }
};

// The iterator `low <= variable < high`, or with no variable the exclusion `low <> high`.
struct Range {
  Symbol variable = kNoSymbol;
  bool open_low = false;
  bool open_high = false;
  Code low;
  Code high;
  Offset at{};
};

struct TermSyntax {
  Name object;
  Code count;              // Empty for one copy.
  PoolSpan<Range> ranges;  // From `&{...}:{...}`.
};
using Terms = PoolSpan<TermSyntax>;

// `2,1`. With the second part, `@ms` and `@mu` single out a membrane. In a probabilistic system the second part names
// an environment, and rules see it too.
struct Label {
  Name name;
  int32_t second_part = -1;  // In Program::second_parts, since few labels have one.
};

struct MembraneSyntax {
  Label label;
  Terms objects;
  int32_t parent = -1;  // Counted from the start of its tree.
  Charge charge = Charge::neutral;
};

struct Statement;

struct Assignment {
  Name variable;
  Code value;
};

struct Call {
  Symbol module;  // In lower case.
  Code arguments;
};

struct Block {
  std::vector<Statement> statements;
};

// `@mu`. Without a parent it replaces the whole tree.
struct Tree {
  Label parent;
  PoolSpan<MembraneSyntax> membranes;
};

// `@ms`.
struct LabelObjects {
  Label label;
  Terms objects;
  bool replaces;
};

// `@ms1`, `@ms2` and `@msInfEnv`.
struct ObjectSet {
  enum class Use : uint8_t { first_alphabet, second_alphabet, unlimited };

  Use use;
  Terms objects;
  bool replaces;
};

struct RuleSyntax {
  PoolSpan<MembraneSyntax> membranes;  // The left side's, then up to two of the right side.
  Terms left_outside;
  Terms right_outside;
  SourceLine source;
  bool dissolves;
  bool short_form;  // The arrow is inside the brackets, as in `[a --> b]`.
  bool exchanges;
  int32_t extra = -1;  // In Program::rule_extras, since few rules have one.
};

struct RuleExtra {
  Code priority;
  PoolSpan<MembraneSyntax> left_children;  // In Program::rule_children, as are the right ones.
  PoolSpan<MembraneSyntax> right_children;
  Code probability;
  Code delay;
  Symbol expression = kNoSymbol;
  Offset expression_at{};
};

// In a spiking system: `@mu`, `@marcs`, whose names come in pairs, `@min` and `@mout`.
struct NeuronList {
  enum class Use : uint8_t { neurons, synapses, input, outputs };

  Use use;
  PoolSpan<Name> names;  // In Program::neuron_names.
};

// One pair of `@minst`.
struct InputSyntax {
  Code step;
  Code spikes;
};
using InputTrain = PoolSpan<InputSyntax>;

struct Statement {
  std::variant<Assignment, Call, Block, Tree, LabelObjects, ObjectSet, RuleSyntax, NeuronList, InputTrain> action;
  PoolSpan<Range> ranges;
  Offset at{};
};

struct Module {
  std::vector<Name> parameter_names;
  std::vector<Symbol> parameters;  // The parameter names with their indices evaluated, once the globals are set.
  Block body;
  Offset at{};
};

struct Program {
  Dialect dialect = Dialect::core;
  SystemKind kind = SystemKind::active_membranes;
  bool has_version5_name = false;  // Whether the header names the kind as P-Lingua 5 does.
  Names symbols;
  Names files;
  Pool<Instruction> code;
  Pool<Value> constants;
  Pool<Range> ranges;
  Pool<TermSyntax> terms;
  Pool<MembraneSyntax> membranes;
  Pool<Name> second_parts;
  Pool<RuleExtra> rule_extras;
  Pool<MembraneSyntax> rule_children;
  Pool<Name> neuron_names;
  Pool<InputSyntax> inputs;
  std::vector<Statement> globals;
  std::map<Symbol, Module> modules;
  int64_t statements = 0;
  int64_t parameters = 0;

  int64_t bytes() const {
    constexpr int64_t kBytesPerModule = 2 * sizeof(Module);
    constexpr int64_t kBytesPerStatement = 3 * sizeof(Statement) / 2;  // Their lists grow by doubling.
    return symbols.bytes() + code.bytes() + constants.bytes() + ranges.bytes() + terms.bytes() + membranes.bytes() +
           second_parts.bytes() + rule_extras.bytes() + rule_children.bytes() + neuron_names.bytes() + inputs.bytes() +
           std::ssize(modules) * kBytesPerModule + statements * kBytesPerStatement +
           parameters * 2 * int64_t{sizeof(Name) + sizeof(Symbol)};
  }
};

}  // namespace gpualgo::ps::pli
