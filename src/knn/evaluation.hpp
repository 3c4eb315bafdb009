// Predictions for rows whose labels are known, for several k from one search.
#pragma once

#include <span>
#include <vector>

#include "knn/voting.hpp"

namespace gpualgo::knn {

struct Trial {
  std::span<const int64_t> k_values;
  Mapping mapping;
  VotingRules rules;
};

// Only the kind that the model has is filled.
struct Labels {
  std::vector<int32_t> classes;
  std::vector<double> targets;
};

struct Evaluation {
  knn_labels_t kind = KNN_LABELS_CLASSES;
  int64_t rows = 0;
  int64_t class_count = 0;
  std::vector<int64_t> k_values;
  Labels actual;
  std::vector<Labels> predicted;  // For each k.
  std::vector<int64_t> folds;     // For each row, in a cross-validation.

  knn_score_t score(int64_t index) const;
  void confusion(int64_t index, int64_t* counts) const;
  void class_scores(int64_t index, double* precision, double* recall) const;
};

// These are collective.
Evaluation leave_one_out(const Job& job, const Model& model, const Trial& trial, Tally& tally);
Evaluation evaluate_on(const Job& job, const Model& model, const MatrixView& rows, const int32_t* classes,
                       const double* targets, const Trial& trial, Tally& tally);
Evaluation cross_validate(const Job& job, const Model& model, int64_t folds, uint64_t seed, const Trial& trial,
                          Tally& tally);

}  // namespace gpualgo::knn
