// The part of running a program that knows nothing of P systems: variables, expressions, loops and the work limit.
#pragma once

#include <deque>
#include <optional>
#include <string>
#include <vector>

#include "ps/formats/pli/syntax.hpp"

namespace gpualgo::ps::pli {

class Evaluator {
  struct Loop {
    uint32_t range;
    Value next;
    Value last;
  };

 public:
  // The state of the loops that a statement's ranges make.
  struct Rounds {
    PoolSpan<Range> ranges;
    std::vector<Loop> loops;
    bool has_begun = false;
  };

  // `seed` is that of random().
  Evaluator(Program& program, const Sources& sources, int64_t seed)
      : program_(program), sources_(sources), seed_(seed) {}

  // The name with its indices filled in, valid until the next call.
  std::string_view text_of(const Name& name);
  int64_t count(Code multiplicity);
  int32_t priority(Code code);
  // A value within 1e-9 of 0 or 1 becomes that.
  double probability(Code code);
  // `what` names the value in the message that refuses it.
  int64_t whole_number(Code code, int64_t lowest, int64_t highest, std::string_view what);

  void assign(const Assignment& assignment);
  // Sets a global from the host's definitions. The program's own top-level assignments to it are then skipped.
  void define(const Assignment& assignment);
  void require_definitions_were_used() const;

  // Evaluates the indices of parameters such as `size{1}`.
  void name_parameters(Module& module);
  // Opens a scope that holds the module's parameters. The result is for the leave() that closes it.
  size_t enter(const Module& module, const Call& call, Offset at);
  void leave(size_t scope);
  // Sets the iterators for the next round, the rightmost outermost, if there is one. Without ranges there is one round.
  bool next_round(Rounds& rounds);

  // Work is counted in operations, so that a loop cannot outlast GPUALGO_LIMIT_LOOP_ROUNDS by having a long body.
  static constexpr int64_t kOperationsPerRound = 16;
  void spend(int64_t operations, Offset at);

  int64_t bytes() const;

 private:
  // A variable's value in the innermost call that has set it. Those of outer calls wait in `shadowed_`.
  struct Local {
    std::optional<Value> value;
    int32_t depth = 0;
  };
  struct Variable {
    Local local;
    std::optional<Value> global;
    bool defined_by_host = false;  // And not overwritten since.
    bool used = false;             // Whether the host's value was read, or took the place of an assignment.
  };

  void run(Code code);
  Value evaluate(Code code);
  Value number(Code code);
  void apply(const Instruction& instruction);
  void warn_of_lost_fraction();
  int64_t draw_below(Value bound, Offset at);
  std::string_view spell(Symbol symbol, size_t indices, Offset at);
  Symbol intern(std::string_view text, Offset at);
  Symbol variable_named(const Name& name);
  Variable& variable(Symbol symbol);
  Value load(std::optional<Symbol> symbol, std::string_view name, Offset at);
  void require_type(Symbol symbol, Value value, Offset at) const;
  void store(Symbol symbol, Value value, Offset at);
  void store_local(Symbol symbol, Value value, Offset at);
  void skip(const Assignment& assignment, Variable& target);
  Loop start_loop(uint32_t range);
  bool advance(Loop& loop);
  bool excluded(PoolSpan<Range> ranges);

  Program& program_;
  const Sources& sources_;
  int64_t seed_;
  uint64_t draws_ = 0;
  std::optional<Offset> lost_fraction_;  // Where the latest expression had a division such as 1/3, which gave 0.
  bool has_warned_ = false;
  std::vector<Value> stack_;
  std::string text_;
  std::deque<Variable> variables_;
  std::vector<std::pair<Symbol, Local>> shadowed_;
  std::vector<std::pair<Symbol, Offset>> definitions_;
  int32_t depth_ = 0;
  int64_t generated_symbols_ = 0;
  int64_t operations_ = 0;
  int64_t next_poll_ = 0;
};

}  // namespace gpualgo::ps::pli
