#include "knn/formats/read.hpp"

#include <cmath>

#include "core/cluster/ranks.hpp"
#include "core/io/npy.hpp"
#include "core/io/text.hpp"
#include "knn/formats/vector_file.hpp"

namespace gpualgo::knn {
namespace {

knn_format_t detect_format(Input& input) {
  if (is_npy(input) || has_extension(input.name(), ".npy")) return KNN_FORMAT_NPY;
  if (const knn_format_t format = vector_format_of(input.name()); holds_vectors(format)) return format;
  if (input.peek(8) == "GPUALKNN") fail_at({input.name()}, GPUALGO_BAD_INPUT, "this is a saved model, not a table");
  input.begin_text();
  // Every file of vectors begins with 32-bit counts.
  if (holds(input.peek(8), '\0')) {
    fail_at({input.name()}, GPUALGO_BAD_INPUT,
            "the file holds a zero byte, so it is not text; a file of vectors needs its extension, such as .fvecs or "
            ".u8bin");
  }
  return has_extension(input.name(), ".arff") || is_arff(input) ? KNN_FORMAT_ARFF : KNN_FORMAT_CSV;
}

Table read_format(Input& input, const ReadOptions& options) {
  const knn_format_t format = options.format != KNN_FORMAT_DETECT ? options.format : detect_format(input);
  if (format == KNN_FORMAT_NPY) return read_npy(input, options);
  if (holds_vectors(format)) return read_vectors(input, format, options);
  if (options.labels_path != nullptr) {
    fail_at({input.name()}, GPUALGO_INVALID_ARGUMENT,
            "a file of labels goes with .npy or .fvecs rows; text keeps its labels in a column");
  }
  return format == KNN_FORMAT_ARFF ? read_arff(input, options) : read_csv(input, options);
}

void warn_of_missing_values(const Input& input, const Table& table, const ReadOptions& options) {
  if (const int64_t count = table.imputed_values; count > 0) {
    input.job().warn(formatted("{}: {} missing value{} filled in with the training column's mean or commonest value",
                               input.name(), count, count == 1 ? " is" : "s are"));
  }
  if (const size_t count = table.dropped_rows.size(); count > 0) {
    input.job().warn(formatted("{}: dropped {} row{} with a missing {}", input.name(), count, count == 1 ? "" : "s",
                               options.missing == KNN_MISSING_DROP ? "value" : "label"));
  }
}

}  // namespace

Input open_table(const Job& job, const std::string& path, knn_format_t format) {
  const bool is_raw = holds_vectors(format != KNN_FORMAT_DETECT ? format : vector_format_of(path));
  return Input::open(job, path, is_raw ? Input::Contents::raw : Input::Contents::recognisable);
}

Table read_table(Input& input, ReadOptions options) {
  const Job& job = input.job();
  if (options.labels == KNN_LABELS_DETECT && options.training != nullptr) {
    const knn_labels_t known = options.training->schema.labels;
    options.labels = known != KNN_LABELS_NONE ? known : KNN_LABELS_SKIPPED_IF_ANY;
  }
  Table table = read_format(input, options);
  for (const int64_t rows : gather_values(job, table.partition.total())) {
    if (rows == table.partition.total()) continue;
    fail_at({input.name()}, GPUALGO_BAD_INPUT, "the file is not the same on every rank");
  }
  warn_of_missing_values(input, table, options);
  table.is_for_model = options.training != nullptr;
  if (options.training != nullptr && table.imputed_values > 0) {
    options.training->partition.require_same_ranks(job);
    const std::vector<double> fills = options.fills();
    for_each_row(table.values.view(), 0, table.partition.total(), [&](int64_t row, double* values) {
      for (size_t j = 0; j < fills.size(); ++j) values[j] = std::isnan(values[j]) ? fills[j] : values[j];
      table.values.encode(row, values);
    });
  }
  return table;
}

}  // namespace gpualgo::knn
