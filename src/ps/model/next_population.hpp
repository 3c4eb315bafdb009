// Turns the expressions that a step has built into the next population: add_column() for each object, then compute(),
// then finish().
#pragma once

#include <array>
#include <cstdint>
#include <span>
#include <vector>

#include "ps/model/population.hpp"

namespace gpualgo::ps {

class NextPopulation {
 public:
  // Some of the members, and the charges they will have.
  struct Part {
    Bit members;
    Bit plus;
    Bit minus;
  };

  // The next population is `staying`, followed by `copies`.
  NextPopulation(const Part& staying, const Part& copies, size_t columns);

  void add_column(ObjectId object, const Numbers& numbers, Number count, Number copy_count) {
    const Number listed = list(numbers, count);
    Column& column = columns_.emplace_back();
    column.object = object;
    column.count = listed;
    if (divides()) copy_counts_.emplace_back() = copy_count == count ? listed : list(numbers, copy_count);
  }

  // Runs the store once, for the new planes and for the caller's queries. The result starts with the queries' counts.
  std::vector<Count> compute(Circuit& circuit, std::vector<CountQuery> queries);
  // Null if no member is left.
  PopulationPtr finish(const Job& job);

 private:
  // The first entries of `bits_`, and the entries of `counts_`.
  enum Mask { kStaying, kPlus, kMinus, kDividing, kCopyPlus, kCopyMinus, kMasks };

  bool divides() const { return bits_[kDividing] != kFalse; }
  Number list(const Numbers& numbers, Number number) {
    if (number.is_uniform()) return number;
    for (const Bit digit : numbers.digits(number)) bits_.push_back(digit);
    return {std::ssize(bits_) - number.digits, number.digits};
  }
  void regroup(const Job& job, Population& next);

  std::vector<Bit> bits_;
  std::vector<Column> columns_;
  std::vector<Number> copy_counts_;
  PlanesPtr planes_;
  std::array<Count, kMasks> counts_{};
};

}  // namespace gpualgo::ps
