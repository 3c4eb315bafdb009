// What the knn commands share: reading tables, fitting a model, and describing both.
#pragma once

#include <gpualgo/knn.h>

#include <chrono>
#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "cli/json.hpp"
#include "cli/knn/settings.hpp"

namespace cli::knn {

// The kind of label that --regress and --classify ask for.
knn_labels_t label_kind(const Settings& settings);

// A table that was read from one of the command's files.
class Table {
 public:
  // Reads the command's main file, to which the options about columns apply. `model` is null for training rows.
  static Table read(RunContext& context, const Settings& settings, knn_labels_t labels,
                    const knn_model_t* model = nullptr);
  // Reads the file of --query or --test, whose columns are matched to the model's.
  static Table read_queries(RunContext& context, const Settings& settings, knn_labels_t labels,
                            const knn_model_t* model);

  operator const knn_table_t*() const { return handle_; }
  const knn_table_info_t& info() const { return info_; }
  const knn_rows_t& rows() const { return rows_; }
  const std::vector<int64_t>& dropped_rows() const { return dropped_; }
  std::vector<std::string> class_names() const;
  bool has_targets() const { return info_.labels == KNN_LABELS_TARGETS; }
  void require_labels(const char* option, const char* otherwise = "") const;

  // A kept row's number in the file, which is the number that the commands print.
  int64_t file_row(int64_t row) const { return file_rows_.empty() ? row : file_rows_[row]; }
  // Calls `body` for each of the file's rows, with the row's number in the table, or with nothing if it was dropped.
  void for_each_file_row(const std::function<void(std::optional<int64_t>)>& body) const;

 private:
  Table(RunContext& context, const std::string& path, const knn_read_options_t& options);

  std::string path_;
  Handle<knn_table_t, knn_table_destroy> handle_;
  knn_table_info_t info_ = GPUALGO_INIT(knn_table_info_t);
  knn_rows_t rows_ = GPUALGO_INIT(knn_rows_t);
  std::vector<int64_t> dropped_;
  std::vector<int64_t> file_rows_;  // Empty if no row was dropped.
};

using Model = Handle<knn_model_t, knn_model_destroy>;

knn_model_info_t info_of(const knn_model_t* model);
// "1 row" or "2 rows".
std::string count_rows(int64_t count);

// The time spent in the engine, and the report of its search.
class Timing {
 public:
  Model fit(RunContext& context, const Table& table, const Settings& settings);
  knn_report_t* report() { return &report_; }
  double seconds() const { return fit_seconds_ + report_.seconds; }
  const char* backend() const { return gpualgo_backend_name(report_.backend); }
  void write(Json& json) const { json.field("backend", backend()).field("seconds", seconds()); }

 private:
  double fit_seconds_ = 0;
  knn_report_t report_ = GPUALGO_INIT(knn_report_t);
};

// For example, "150 rows, 4 features, 3 classes".
std::string describe(const Table& table);
// Writes the keys label, feature_names and skipped.
void describe_columns(const Table& table, Json& json);
// Writes those keys, the keys rows, features and classes, and what was done about missing values.
void describe(const Table& table, const std::vector<std::string>& classes, Json& json);

}  // namespace cli::knn
