#include "cli/knn/inputs.hpp"

#include "cli/command.hpp"
#include "cli/output.hpp"

namespace cli::knn {
namespace {

std::string counted(int64_t count, std::string_view one, std::string_view many) {
  return formatted("{} {}", count, count == 1 ? one : many);
}

// A column without a title has "".
std::vector<std::string> titles(const Table& table, int64_t count,
                                const char* (*title_of)(const knn_table_t*, int64_t)) {
  std::vector<std::string> all(count);
  for (int64_t i = 0; i < count; ++i) {
    if (const char* title = title_of(table, i)) all[i] = title;
  }
  return all;
}

}  // namespace

knn_labels_t label_kind(const Settings& settings) {
  if (settings.regress && settings.classify) throw UsageError("--regress cannot go with --classify");
  return settings.regress ? KNN_LABELS_TARGETS : settings.classify ? KNN_LABELS_CLASSES : KNN_LABELS_DETECT;
}

Table::Table(RunContext& context, const std::string& path, const knn_read_options_t& options) : path_(path) {
  context.require_readable_by_all(path);
  check(knn_table_read(context, path.c_str(), &options, handle_.out()));
  check(knn_table_get_info(handle_, &info_));
  check(knn_table_get_rows(handle_, &rows_));
  if (info_.dropped_rows == 0) return;
  dropped_.resize(info_.dropped_rows);
  check(knn_table_get_dropped_rows(handle_, dropped_.data()));
  file_rows_.resize(info_.rows);
  check(knn_table_get_file_rows(handle_, file_rows_.data()));
}

Table Table::read(RunContext& context, const Settings& settings, knn_labels_t labels, const knn_model_t* model) {
  knn_read_options_t options = settings.reading;
  if (settings.no_label && (options.label_column != nullptr || options.labels_path != nullptr || settings.regress)) {
    throw UsageError("--no-label cannot go with --label, --labels or --regress");
  }
  options.labels = settings.no_label ? KNN_LABELS_NONE : labels;
  options.model = model;
  return {context, settings.data, options};
}

Table Table::read_queries(RunContext& context, const Settings& settings, knn_labels_t labels,
                          const knn_model_t* model) {
  knn_read_options_t options = settings.reading;
  options.labels = labels;
  options.model = model;
  // The format and the named columns describe only the main file. --label also applies to a second file of labels.
  options.format = KNN_FORMAT_DETECT;
  options.skipped_columns = options.nominal_columns = options.kept_columns = nullptr;
  options.id_column = options.attribute_columns = nullptr;
  if (options.labels_path == nullptr || !settings.query_labels) options.label_column = nullptr;
  options.labels_path = settings.query_labels ? settings.query_labels->c_str() : nullptr;
  return {context, *settings.queries, options};
}

std::vector<std::string> Table::class_names() const {
  std::vector<std::string> names;
  while (const char* name = knn_table_class_name(handle_, std::ssize(names))) names.emplace_back(name);
  return names;
}

void Table::require_labels(const char* option, const char* otherwise) const {
  if (info_.labels != KNN_LABELS_NONE) return;
  throw Failure(GPUALGO_BAD_INPUT,
                formatted("{}: an array holds no labels; give them with {} FILE{}", path_, option, otherwise));
}

void Table::for_each_file_row(const std::function<void(std::optional<int64_t>)>& body) const {
  for (int64_t place = 0, row = 0; place < info_.rows + info_.dropped_rows; ++place) {
    body(row < info_.rows && file_row(row) == place ? std::optional(row++) : std::nullopt);
  }
}

knn_model_info_t info_of(const knn_model_t* model) {
  auto info = GPUALGO_INIT(knn_model_info_t);
  check(knn_model_get_info(model, &info));
  return info;
}

std::string count_rows(int64_t count) { return counted(count, "row", "rows"); }

Model Timing::fit(RunContext& context, const Table& table, const Settings& settings) {
  Model model;
  const auto start = std::chrono::steady_clock::now();
  check(knn_model_fit_table(context, table, &settings.fitting, model.out()));
  fit_seconds_ = std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count();
  return model;
}

std::string describe(const Table& table) {
  const knn_table_info_t& info = table.info();
  std::string text = count_rows(info.rows) + ", " + counted(info.features, "feature", "features");
  if (info.nominal_features > 0) text += formatted(" ({} nominal)", info.nominal_features);
  if (info.labels == KNN_LABELS_CLASSES) text += ", " + counted(info.classes, "class", "classes");
  if (info.imputed_values > 0) text += ", " + counted(info.imputed_values, "value", "values") + " imputed";
  return text;
}

void describe_columns(const Table& table, Json& json) {
  const char* const label = knn_table_label_name(table);
  json.key("label");
  label != nullptr ? json.value(label) : json.value(nullptr);
  json.field("feature_names", titles(table, table.info().features, knn_table_feature_name));
  json.field("skipped", titles(table, table.info().skipped_columns, knn_table_skipped_name));
}

void describe(const Table& table, const std::vector<std::string>& classes, Json& json) {
  describe_columns(table, json);
  const knn_table_info_t& info = table.info();
  json.field("rows", info.rows).field("features", info.features).field("nominal_features", info.nominal_features);
  json.field("classes", classes).field("imputed_values", info.imputed_values);
  json.field("dropped_rows", table.dropped_rows());
}

}  // namespace cli::knn
