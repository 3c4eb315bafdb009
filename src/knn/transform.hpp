// Imputing and scaling. What is learnt does not depend on how the rows are spread over ranks.
#pragma once

#include <vector>

#include "knn/table.hpp"

namespace gpualgo::knn {

// Each column's mean, or its commonest nominal value (the first of equals); 0 if it has no values. Collective.
std::vector<double> typical_values(const Job& job, const Table& table);

class Transform {
 public:
  // Collective.
  Transform(const Job& job, const Table& training, knn_scaling_t scaling);

  bool imputes() const { return !fills_.empty(); }
  bool scales() const { return !offsets_.empty(); }

  // Scaled values are float64. `first_row` is for messages.
  Matrix apply(const Job& job, const MatrixView& rows, int64_t first_row) const;

 private:
  std::vector<double> fills_;
  std::vector<double> offsets_;
  std::vector<double> divisors_;
};

}  // namespace gpualgo::knn
