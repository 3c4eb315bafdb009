// Exact keys for the shortlists of the float32 filter.
#pragma once

#include <span>
#include <vector>

#include "knn/backends/cpu/float_scan.hpp"
#include "knn/backends/cpu/row_kernels.hpp"
#include "knn/model/matrix.hpp"

namespace gpualgo::knn {

// Each row's sum of squares as the cosine's key adds it, or kOverflowKey.
std::vector<double> exact_squares(const Job& job, const ArrayView& rows);

// Refines several queries at once, so that short lists fill the vectors and long ones share rows while they are cached.
class Refiner {
 public:
  // `row_squares` is exact_squares() of the rows, which halves the cosine's work, or is empty.
  Refiner(const Job& job, const IndexedRows& indexed, std::span<const double> row_squares)
      : job_(job), indexed_(indexed), row_squares_(row_squares) {}

  // lists[i] belongs to the query numbers[i], and its rows rise.
  void refine(const ArrayView& queries, std::span<const int64_t> numbers, std::span<const Shortlist> lists);

  // The results of the last refine(). A pair's `query` is an index into `lists`.
  std::span<const CandidatePair> pairs() const { return pairs_; }
  std::span<const double> keys() const { return keys_; }

 private:
  void order_pairs(std::span<const Shortlist> lists);

  const Job& job_;
  const IndexedRows& indexed_;
  std::span<const double> row_squares_;
  std::vector<CandidatePair> pairs_;
  HostBuffer<double> values_;
  std::vector<double> keys_;
};

}  // namespace gpualgo::knn
