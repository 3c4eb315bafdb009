// A P system as plain data: what readers produce and what a semantics compiles.
#pragma once

#include <array>
#include <cstdint>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "ps/model/multiset.hpp"
#include "ps/model/network.hpp"
#include "ps/model/rule.hpp"
#include "ps/model/system_kind.hpp"

namespace gpualgo::ps {

struct InitialMembrane {
  int32_t parent = -1;
  LabelId label = 0;
  Charge charge = Charge::neutral;
  Multiset objects;
  // The second part of a label such as '1,101, which only a probabilistic system keeps. See environments_of().
  LabelId environment = kNoLabel;
};

inline constexpr int32_t kMostRounds = 1000;

// Which of the evolution rules that a membrane applies in one step sets its charge. With `+[a]'h --> [b]` and then
// `+[c --> d]'h`, the membrane stays positive under `latest_rule` and becomes neutral under the others.
enum class ChargeRule : uint8_t {
  latest_change,  // The latest in the source that changes the charge, as in P-Lingua 5.
  latest_rule,    // The latest in the source, as in pLinguaCore.
  format_1,       // For checkpoints of format 1: `latest_change` under every policy, so charges never compete.
};

// `@mu = [[a*2]'2]'1; [a --> b]'2;` has the objects {a, b}, the labels {1, 2}, one rule, and the membranes
// {parent -1, label 0} and {parent 0, label 1, objects {{0, 2}}}.
struct Model {
  Names objects;
  Names labels;
  Names files;
  SystemKind kind = SystemKind::active_membranes;
  std::vector<InitialMembrane> membranes;  // The skin is first, and parents precede their children.
  // Valid for the kind, and in its normal form. Their order is the order of choice under the policy `first`.
  RuleTable rules;
  ChargeRule charge_rule = ChargeRule::latest_change;
  Names included_files;  // The files that `@include` read. Checkpoints do not keep them.
  // The objects that separation gives to the first cell, and to the second. Each count is 1.
  std::array<Multiset, 2> alphabets;
  // In a transition system, whether a membrane applies one dissolving rule once, as in pLinguaCore. In P-Lingua 5 it
  // applies them as often as any other rule.
  bool dissolves_once = true;
  int32_t rounds = 1;  // Of DCBA, in a probabilistic system.
  Network network;     // Of a spiking system.
};

// Adds the objects of `more` to an alphabet.
void extend_alphabet(Multiset& alphabet, TermSpan more);

// Adds the rules and alphabets of `more`, matching names by their text. A failure adds no rule.
void append_rules(Model& model, const Model& more);

// Whether the membranes and rules are the same, with names compared by their text.
bool are_equal(const Model& one, const Model& other);

// P-Lingua's spellings: "+", "-" or nothing; "a, b*2" or "#"; and a label as it follows the apostrophe.
std::string_view describe(Charge charge);
std::string describe(const Model& model, TermSpan terms);
std::string describe_label(const Model& model, LabelId label);
// "file:line: ", or nothing for a rule added by a call.
std::string place_prefix(const Model& model, SourceLine source);

// The rule as one P-Lingua statement, without the semicolon.
inline std::string describe_rule(const Model& model, RuleId rule) {
  return traits_of(model.kind).describe(model, model.rules[rule]);
}

// For a message: the first few of the rules, each with its place and on a line of its own.
std::string list_rules(const Model& model, std::span<const RuleId> rules);

}  // namespace gpualgo::ps
