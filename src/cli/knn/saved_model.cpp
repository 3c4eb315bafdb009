// gpualgo knn fit and gpualgo knn predict.
#include <span>

#include "cli/command.hpp"
#include "cli/knn/inputs.hpp"
#include "cli/output.hpp"

namespace cli::knn {
namespace {

struct Predictions {
  bool regress = false;
  std::vector<std::string> names;
  std::vector<int32_t> classes;
  std::vector<double> values;
  std::vector<double> probabilities;

  std::span<const double> shares(int64_t row) const {
    return probabilities.empty() ? std::span<const double>()
                                 : std::span(probabilities).subspan(row * names.size(), names.size());
  }
};

void write_json(const Table& table, const Predictions& predictions, const Timing& timing) {
  Json json;
  const auto write_rows = [&](std::string_view key, const auto& write_row) {
    json.key(key).begin_array();
    table.for_each_file_row([&](std::optional<int64_t> row) { row ? write_row(*row) : json.value(nullptr); });
    json.end_array();
  };
  describe_columns(table, json.begin_object());
  json.field("classes", predictions.names);
  write_rows("predicted", [&](int64_t row) -> Json& {
    return predictions.regress ? json.value(predictions.values[row])
                               : json.value(predictions.names[predictions.classes[row]]);
  });
  if (!predictions.probabilities.empty()) {
    write_rows("probabilities", [&](int64_t row) -> Json& { return json.value(predictions.shares(row)); });
  }
  timing.write(json);
  json.end_object();
}

// A line for each of the file's rows, so that the two can be set side by side.
void write_csv(const Table& table, const Predictions& predictions) {
  std::vector<std::string> fields;
  fields.reserve(predictions.names.size());
  for (const std::string& name : predictions.names) fields.push_back(csv_field(name));
  const size_t share_columns = predictions.shares(0).size();
  print_text("predicted");
  for (size_t i = 0; i < share_columns; ++i) print(",{}", fields[i]);
  print_text("\n");
  table.for_each_file_row([&](std::optional<int64_t> row) {
    if (!row) {
      print("\"\"{}\n", std::string(share_columns, ','));
      return;
    }
    print_text(predictions.regress ? formatted("{}", predictions.values[*row]) : fields[predictions.classes[*row]]);
    for (const double share : predictions.shares(*row)) print(",{}", share);
    print_text("\n");
  });
}

}  // namespace

void run_fit(RunContext& context, const Settings& settings) {
  if (settings.model.empty()) throw UsageError("-o MODEL is required");
  const Table table = Table::read(context, settings, label_kind(settings));
  if (!settings.no_label) table.require_labels("--labels", ", or make an index with --no-label");
  Timing timing;
  const Model model = timing.fit(context, table, settings);
  check(knn_model_save(context, model, settings.model.c_str()));
  if (!context.json()) {
    print("{}: {}\n", printable(settings.model), describe(table));
    return;
  }
  Json json;
  json.begin_object();
  describe(table, table.class_names(), json);
  // No search runs, and without a named back end the fit is the CPU's work.
  const gpualgo_backend_t backend = context.backend() != GPUALGO_BACKEND_AUTO ? context.backend() : GPUALGO_BACKEND_CPU;
  json.field("backend", gpualgo_backend_name(backend)).field("seconds", timing.seconds()).end_object();
}

void run_predict(RunContext& context, const Settings& settings) {
  Model model;
  check(knn_model_load(context, settings.model.c_str(), model.out()));
  const knn_model_info_t info = info_of(model);
  if (info.labels == KNN_LABELS_NONE) {
    throw Failure(GPUALGO_BAD_INPUT, settings.model + ": the model has no labels; search it with `knn neighbors`");
  }
  Predictions predictions{.regress = info.labels == KNN_LABELS_TARGETS};
  if (predictions.regress && settings.probabilities) throw UsageError("a regression model has no probabilities");
  for (int64_t i = 0; i < info.classes; ++i) {
    const char* const name = knn_model_class_name(model, i);
    predictions.names.push_back(name != nullptr ? name : std::to_string(i));
  }

  const Table table = Table::read(context, settings, KNN_LABELS_SKIPPED, model);
  const knn_rows_t& rows = table.rows();
  Timing timing;
  if (predictions.regress) {
    predictions.values.resize(rows.count);
    check(knn_model_regress(context, model, &rows, settings.k(), &settings.querying, predictions.values.data(),
                            timing.report()));
  } else {
    predictions.classes.resize(rows.count);
    predictions.probabilities.resize(settings.probabilities ? rows.count * info.classes : 0);
    check(knn_model_classify(context, model, &rows, settings.k(), &settings.querying, predictions.classes.data(),
                             predictions.probabilities.data(), timing.report()));
  }
  if (context.json()) {
    write_json(table, predictions, timing);
  } else {
    write_csv(table, predictions);
  }
}

}  // namespace cli::knn
