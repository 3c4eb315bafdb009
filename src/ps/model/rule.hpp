// The general form of a rule, which every reader produces and every kind of P system compiles.
#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <span>
#include <vector>

#include "ps/model/multiset.hpp"

namespace gpualgo::ps {

using RuleId = int32_t;
inline constexpr RuleId kNoRule = INT32_MAX;

// A smaller number goes first, and a rule without a number goes last.
inline constexpr int32_t kNoPriority = INT32_MAX;

struct SourceLine {
  int32_t file = -1;  // A number in Model::files, or -1 for a rule added by a call.
  int32_t line = 0;   // 0 if the format has no lines.
};

// A pair of brackets in a rule.
struct RuleMembrane {
  Charge charge = Charge::neutral;
  LabelId label = kNoLabel;
  TermSpan objects;
};

// A child that a rule names on both sides. `[a +[x]'j --> [w]'j]'h` has {j, plus, neutral, {x}, {w}}.
struct RuleChild {
  LabelId label = kNoLabel;
  Charge charge = Charge::neutral;
  Charge new_charge = Charge::neutral;
  Multiset taken;
  Multiset given;

  bool operator==(const RuleChild&) const = default;
};

inline constexpr int32_t kNoExpression = -1;

// What only the rules of probabilistic and spiking systems have.
struct RuleAnnotation {
  double probability = 1;
  LabelId environment = kNoLabel;      // The one environment in which the rule applies, if it names one.
  int32_t expression = kNoExpression;  // A number in Network::expressions.
  int32_t delay = 0;

  bool operator==(const RuleAnnotation&) const = default;
};

// A rule as two sides, with no kind: `left_outside [left] --> right_outside [right] [second]`. Each span is a Multiset
// that the rule does not own. For example, `a +[]'h --> -[b]` has left_outside {a}, left {plus, h, {}} and
// right {minus, h, {b}}.
struct GeneralRule {
  TermSpan left_outside;
  RuleMembrane left;
  TermSpan right_outside;
  std::optional<RuleMembrane> right;
  std::optional<RuleMembrane> second;  // Only beside `right`.
  bool dissolves = false;
  // Tells a send-out without a product, which only `.bin` and the builder calls can express, from an evolution rule.
  bool sends_out = false;
  SourceLine source;
  bool exchanges = false;  // `[left] <--> [right]`: two cells swap their objects.
  int32_t priority = kNoPriority;
  std::span<const RuleChild> children;
  RuleAnnotation annotation;

  // The objects of each place, in the order of the fields. A membrane that the rule lacks has none.
  static constexpr size_t kPlaces = 5;
  std::array<TermSpan, kPlaces> multisets() const {
    return {left_outside, left.objects, right_outside, right ? right->objects : TermSpan(),
            second ? second->objects : TermSpan()};
  }
};

// Whether the rules are equal in all but their objects, labels, expression, children and source.
bool have_same_shape(const GeneralRule& one, const GeneralRule& other);

// General rules with their terms in shared blocks, so that a rule needs no allocation of its own. Blocks never grow,
// since growing one array would briefly hold every term twice.
class RuleTable {
 public:
  // Copies the rule's terms. A failure adds no rule.
  void push_back(const GeneralRule& rule);
  // Drops the rules from number `size` on.
  void truncate(RuleId size) noexcept;
  // The result is valid until the table changes.
  GeneralRule operator[](RuleId rule) const;

  RuleId size() const { return static_cast<RuleId>(records_.size()); }
  int64_t bytes() const {
    return static_cast<int64_t>(records_.size() * sizeof(Record) + terms_ * sizeof(Term) + extra_bytes_ +
                                annotations_.size() * sizeof(RuleAnnotation));
  }

 private:
  struct Record {
    uint32_t block;
    uint32_t first_term;
    std::array<uint32_t, GeneralRule::kPlaces> sizes;
    std::array<LabelId, 3> labels;  // Of `left`, `right` and `second`, as are the charges.
    SourceLine source;
    int32_t extra;  // In `extras_`, or -1.
    std::array<Charge, 3> charges;
    bool has_right : 1;
    bool has_second : 1;
    bool dissolves : 1;
    bool sends_out : 1;
    bool exchanges : 1;
  };
  // What few rules have.
  struct Extra {
    int32_t priority;
    std::vector<RuleChild> children;
  };

  std::vector<Record> records_;
  std::vector<std::vector<Term>> blocks_;
  std::vector<Extra> extras_;
  std::vector<RuleAnnotation> annotations_;  // By rule, as far as the last one that has any.
  size_t terms_ = 0;
  size_t extra_bytes_ = 0;
};

}  // namespace gpualgo::ps
