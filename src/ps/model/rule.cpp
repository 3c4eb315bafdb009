#include "ps/model/rule.hpp"

#include <algorithm>

#include "core/error.hpp"

namespace gpualgo::ps {

bool have_same_shape(const GeneralRule& one, const GeneralRule& other) {
  const auto charge_of = [](const std::optional<RuleMembrane>& membrane) {
    return membrane ? static_cast<int>(membrane->charge) : -1;
  };
  return one.left.charge == other.left.charge && charge_of(one.right) == charge_of(other.right) &&
         charge_of(one.second) == charge_of(other.second) && one.dissolves == other.dissolves &&
         one.sends_out == other.sends_out && one.exchanges == other.exchanges && one.priority == other.priority &&
         one.annotation.probability == other.annotation.probability && one.annotation.delay == other.annotation.delay;
}

void RuleTable::push_back(const GeneralRule& rule) {
  if (size() == kNoRule - 1) fail(GPUALGO_LIMIT_EXCEEDED, "more than {} rules", size());
  constexpr size_t kMostTermsPerBlock = 1 << 14;  // Unless one rule has more.
  const auto multisets = rule.multisets();
  size_t count = 0;
  for (const TermSpan terms : multisets) count += terms.size();
  if (blocks_.empty() || blocks_.back().capacity() - blocks_.back().size() < count) {
    blocks_.emplace_back().reserve(std::max(count, std::min(terms_, kMostTermsPerBlock)));
  }
  std::vector<Term>& block = blocks_.back();
  terms_ += count;
  const RuleMembrane right = rule.right.value_or(RuleMembrane());
  const RuleMembrane second = rule.second.value_or(RuleMembrane());
  Record record{.block = static_cast<uint32_t>(blocks_.size() - 1),
                .first_term = static_cast<uint32_t>(block.size()),
                .labels = {rule.left.label, right.label, second.label},
                .source = rule.source,
                .extra = -1,
                .charges = {rule.left.charge, right.charge, second.charge},
                .has_right = rule.right.has_value(),
                .has_second = rule.second.has_value(),
                .dissolves = rule.dissolves,
                .sends_out = rule.sends_out,
                .exchanges = rule.exchanges};
  if (rule.priority != kNoPriority || !rule.children.empty()) {
    record.extra = static_cast<int32_t>(extras_.size());
    extras_.push_back({rule.priority, {rule.children.begin(), rule.children.end()}});
    extra_bytes_ += 2 * sizeof(Extra);
    for (const RuleChild& child : rule.children) {
      extra_bytes_ += 2 * sizeof child + (child.taken.size() + child.given.size()) * sizeof(Term);
    }
  }
  for (size_t place = 0; const TermSpan terms : multisets) {
    for (const Term& term : terms) block.push_back(term);
    record.sizes[place++] = static_cast<uint32_t>(terms.size());
  }
  if (rule.annotation != RuleAnnotation() || annotations_.size() > records_.size()) {
    annotations_.resize(records_.size() + 1);
    annotations_.back() = rule.annotation;
  }
  records_.push_back(record);
}

void RuleTable::truncate(RuleId size) noexcept {
  records_.resize(size);
  annotations_.resize(std::min(annotations_.size(), records_.size()));
}

GeneralRule RuleTable::operator[](RuleId rule) const {
  const Record& record = records_[rule];
  std::array<TermSpan, GeneralRule::kPlaces> multisets;
  const Term* next = blocks_[record.block].data() + record.first_term;
  for (size_t place = 0; place < multisets.size(); next += record.sizes[place++]) {
    multisets[place] = {next, record.sizes[place]};
  }
  const auto& [left_outside, left, right_outside, right, second] = multisets;
  GeneralRule result{.left_outside = left_outside,
                     .left = {record.charges[0], record.labels[0], left},
                     .right_outside = right_outside,
                     .dissolves = record.dissolves,
                     .sends_out = record.sends_out,
                     .source = record.source,
                     .exchanges = record.exchanges};
  if (record.extra >= 0) {
    result.priority = extras_[record.extra].priority;
    result.children = extras_[record.extra].children;
  }
  if (rule < std::ssize(annotations_)) result.annotation = annotations_[rule];
  if (record.has_right) result.right = {record.charges[1], record.labels[1], right};
  if (record.has_second) result.second = {record.charges[2], record.labels[2], second};
  return result;
}

}  // namespace gpualgo::ps
