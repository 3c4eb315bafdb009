#include "knn/inputs.hpp"

#include <algorithm>

#include "command.hpp"
#include "output.hpp"

namespace cli::knn {
namespace {

const char* text_or_null(const std::optional<std::string>& text) { return text ? text->c_str() : nullptr; }

std::string counted(int64_t count, std::string_view one, std::string_view many) {
  return formatted("{} {}", count, count == 1 ? one : many);
}

}  // namespace

Table::Table(RunContext& context, const std::string& path, const knn_read_options_t& options) : path_(path) {
  context.require_readable_by_all(path);
  check(knn_table_read(context, path.c_str(), &options, handle_.out()));
  check(knn_table_get_info(handle_, &info_));
  check(knn_table_get_rows(handle_, &rows_));
  dropped_.resize(info_.dropped_rows);
  check(knn_table_get_dropped_rows(handle_, dropped_.data()));
  if (!dropped_.empty()) {
    warn(formatted("{}: dropped {} with a missing value", path, counted(info_.dropped_rows, "row", "rows")));
  }
}

Table Table::read(RunContext& context, const Settings& settings, knn_labels_t labels, const knn_model_t* model) {
  if (settings.no_label && (settings.label || settings.labels || settings.regress)) {
    throw UsageError("--no-label cannot go with --label, --labels or --regress");
  }
  knn_read_options_t options = settings.reading;
  options.labels = settings.no_label ? KNN_LABELS_NONE : labels;
  options.float32 = settings.float32 ? 1 : 0;
  options.label_column = text_or_null(settings.label);
  options.labels_path = text_or_null(settings.labels);
  options.skipped_columns = text_or_null(settings.skip);
  options.nominal_columns = text_or_null(settings.nominal);
  options.model = model;
  return {context, settings.data, options};
}

Table Table::read_queries(RunContext& context, const Settings& settings, knn_labels_t labels,
                          const knn_model_t* model) {
  knn_read_options_t options = settings.reading;
  options.format = KNN_FORMAT_DETECT;
  options.labels = labels;
  options.float32 = settings.float32 ? 1 : 0;
  options.labels_path = text_or_null(settings.query_labels);
  options.label_column = settings.labels && settings.query_labels ? text_or_null(settings.label) : nullptr;
  options.model = model;
  return {context, *settings.queries, options};
}

std::vector<std::string> Table::class_names() const {
  std::vector<std::string> names;
  while (const char* name = knn_table_class_name(handle_, std::ssize(names))) names.emplace_back(name);
  return names;
}

void Table::require_labels(const char* option) const {
  if (info_.labels != KNN_LABELS_NONE) return;
  throw Failure(GPUALGO_BAD_INPUT, formatted("{}: an array holds no labels; give them with {} FILE", path_, option));
}

int64_t Table::file_row(int64_t row) const {
  const auto comes_before = [&](const int64_t& dropped) { return dropped - (&dropped - dropped_.data()) <= row; };
  return row + (std::ranges::partition_point(dropped_, comes_before) - dropped_.begin());
}

void Table::for_each_file_row(const std::function<void(std::optional<int64_t>)>& body) const {
  for (int64_t row = 0, gaps = 0; row < info_.rows + info_.dropped_rows; ++row) {
    const bool dropped = gaps < info_.dropped_rows && dropped_[gaps] == row;
    gaps += dropped ? 1 : 0;
    body(dropped ? std::nullopt : std::optional(row - gaps));
  }
}

Model Effort::fit(RunContext& context, const Table& table, const Settings& settings) {
  constexpr int64_t kFewRows = 20;
  if (const knn_table_info_t& info = table.info(); info.rows > kFewRows && 2 * info.classes > info.rows) {
    warn(formatted("{} rows have {} different labels; use --regress for numeric targets, or --label for another column",
                   info.rows, info.classes));
  }
  Model model;
  const auto start = std::chrono::steady_clock::now();
  check(knn_model_fit_table(context, table, &settings.fitting, model.out()));
  fit_seconds_ = std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count();
  return model;
}

std::string describe(const Table& table) {
  const knn_table_info_t& info = table.info();
  std::string text = counted(info.rows, "row", "rows") + ", " + counted(info.features, "feature", "features");
  if (info.nominal_features > 0) text += formatted(" ({} nominal)", info.nominal_features);
  if (info.labels == KNN_LABELS_CLASSES) text += ", " + counted(info.classes, "class", "classes");
  if (info.imputed_values > 0) text += ", " + counted(info.imputed_values, "value", "values") + " imputed";
  return text;
}

void describe(const Table& table, const std::vector<std::string>& classes, Json& json) {
  const knn_table_info_t& info = table.info();
  json.field("rows", info.rows).field("features", info.features).field("nominal_features", info.nominal_features);
  json.field("classes", classes).field("imputed_values", info.imputed_values);
  json.field("dropped_rows", table.dropped_rows());
}

}  // namespace cli::knn
