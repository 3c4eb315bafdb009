#include "ps/model/next_population.hpp"

#include <algorithm>
#include <utility>

namespace gpualgo::ps {
namespace {

// Gives each distinct pair of old planes one new plane.
class PlanePairs {
 public:
  PlanePairs(Regrouping& regrouping, int32_t planes) : regrouping_(regrouping), latest_(planes + size_t{1}, kFalse) {}

  Bit join(Bit stayed, Bit copied) {
    if (stayed == copied && is_constant(stayed)) return stayed;
    const Bit sign = sign_of(stayed);
    Bit& latest = latest_[index_of(stayed)];
    if (latest == kFalse || regrouping_.copied[index_of(latest) - 1] != (copied ^ sign)) {
      regrouping_.stayed.push_back(stayed ^ sign);
      regrouping_.copied.push_back(copied ^ sign);
      latest = bit_at(std::ssize(regrouping_.stayed));
    }
    return latest ^ sign;
  }

 private:
  Regrouping& regrouping_;
  std::vector<Bit> latest_;
};

}  // namespace

NextPopulation::NextPopulation(const Part& staying, const Part& copies, size_t columns) {
  bits_.reserve(kMasks + 2 * columns);
  bits_ = {staying.members, staying.plus, staying.minus, copies.members, copies.plus, copies.minus};
  columns_.reserve(columns);
  if (divides()) copy_counts_.reserve(columns);
}

std::vector<Count> NextPopulation::compute(Circuit& circuit, std::vector<CountQuery> queries) {
  queries.reserve(queries.size() + kMasks);
  for (int mask = 0; mask < kMasks; ++mask)
    queries.push_back({bits_[mask], bits_[mask < kDividing ? kStaying : kDividing]});
  GateResults results = circuit.materialize(bits_, queries);
  planes_ = std::move(results.planes);
  std::copy(results.counts.end() - kMasks, results.counts.end(), counts_.begin());
  return std::move(results.counts);
}

void NextPopulation::regroup(const Job& job, Population& next) {
  const bool copies = counts_[kDividing] > 0;
  Regrouping regrouping{counts_[kStaying] == planes_->size() ? kTrue : bits_[kStaying],
                        counts_[kDividing] == planes_->size() ? kTrue : (copies ? bits_[kDividing] : kFalse)};
  regrouping.sizes = {counts_[kStaying], counts_[kDividing]};
  PlanePairs pairs(regrouping, planes_->count());
  next.plus = pairs.join(bits_[kPlus], bits_[copies ? kCopyPlus : kPlus]);
  next.minus = pairs.join(bits_[kMinus], bits_[copies ? kCopyMinus : kMinus]);
  for (size_t i = 0; i < columns_.size(); ++i) {
    Number& count = columns_[i].count;
    const Number copy_count = copies ? copy_counts_[i] : count;
    if (count.is_uniform() && count == copy_count) continue;
    const int width = std::max(count.width(), copy_count.width());
    std::array<Bit, kCountDigits> digits;
    for (int place = 0; place < width; ++place) {
      digits[place] = pairs.join(count.digit(bits_, place), copy_count.digit(bits_, place));
    }
    count = append_number(next.digits, std::span(digits).first(width));
  }
  next.planes = planes_->regroup(job, regrouping);
}

PopulationPtr NextPopulation::finish(const Job& job) {
  if (counts_[kStaying] == 0) return nullptr;
  const Count size = capped_sum(counts_[kStaying], counts_[kDividing]);
  if (size == kMostCount) fail_too_many_membranes();

  auto next = std::make_shared<Population>();
  if (counts_[kStaying] == planes_->size() && counts_[kDividing] == 0) {
    next->planes = planes_;
    next->plus = bits_[kPlus];
    next->minus = bits_[kMinus];
    for (Column& column : columns_) column.count = trimmed(bits_, column.count);
    next->digits = std::move(bits_);
  } else {
    next->digits.reserve(bits_.size());
    regroup(job, *next);
  }
  std::erase_if(columns_, [](const Column& column) { return column.count.is_zero(); });
  next->columns = std::move(columns_);

  const Count plus = counts_[kPlus] + counts_[kCopyPlus];
  const Count minus = counts_[kMinus] + counts_[kCopyMinus];
  next->charged = {size - plus - minus, plus, minus};
  if (plus == 0 || plus == size) next->plus = plus == 0 ? kFalse : kTrue;
  if (minus == 0 || plus + minus == size) next->minus = minus == 0 ? kFalse : negated(next->plus);
  return next;
}

}  // namespace gpualgo::ps
