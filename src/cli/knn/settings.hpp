// The options of the knn commands, as commands.cpp fills them in.
#pragma once

#include <gpualgo/knn.h>

#include <optional>
#include <string>
#include <vector>

#include "cli/run_context.hpp"

namespace cli::knn {

struct Settings {
  // The library's options, which the commands pass on whole.
  knn_read_options_t reading = {
      .struct_size = sizeof(knn_read_options_t), .missing = KNN_MISSING_IMPUTE, .keep_type = 1};
  knn_fit_options_t fitting = {.struct_size = sizeof(knn_fit_options_t), .file_rows = 1};
  knn_query_options_t querying = GPUALGO_INIT(knn_query_options_t);

  // Which files to use, which calls to make, and what to print.
  std::string data;
  std::string model;
  std::optional<std::string> queries, query_labels, plot, output;
  std::vector<std::string> conditions;
  std::vector<int64_t> k_values;
  std::optional<int64_t> given_k, folds, seed;
  std::optional<double> radius;
  std::optional<knn_metric_t> given_metric;
  std::optional<knn_scaling_t> given_scaling;
  bool regress = false, classify = false, no_label = false;
  bool predictions = false, probabilities = false, only_counts = false;

  int64_t k() const { return given_k.value_or(5); }
};

void run_eval(RunContext& context, const Settings& settings);
void run_neighbors(RunContext& context, const Settings& settings);
void run_fit(RunContext& context, const Settings& settings);
void run_predict(RunContext& context, const Settings& settings);
void run_add(RunContext& context, const Settings& settings);
void run_remove(RunContext& context, const Settings& settings);

}  // namespace cli::knn
