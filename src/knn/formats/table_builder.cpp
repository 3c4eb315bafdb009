#include "knn/formats/table_builder.hpp"

#include <algorithm>
#include <cstring>

#include "core/text.hpp"

namespace gpualgo::knn {
namespace {

// Large enough that the allocator returns each chunk to the system when it is freed.
constexpr int64_t kLargestChunkBytes = 40 << 20;
constexpr int64_t kSmallestChunkBytes = 16 << 10;

}  // namespace

void GrowingMatrix::grow(const Place& place) {
  const int64_t row_bytes = width_ * real_bytes(type_);
  const int64_t held = rows_ * row_bytes;
  require_table_bytes(job_, held + row_bytes, place);
  const int64_t bytes =
      std::min(std::clamp(held, kSmallestChunkBytes, kLargestChunkBytes), job_.limit(GPUALGO_LIMIT_TABLE_BYTES) - held);
  room_ = std::max<int64_t>(1, bytes / row_bytes);
  next_ = chunks_.emplace_back(room_, width_, type_).row_start(0);
}

Matrix GrowingMatrix::take(int64_t first, int64_t count) {
  Matrix whole(count, width_, type_);
  int64_t start = 0;
  for (Matrix& held : chunks_) {
    job_.poll();
    const Matrix chunk = std::move(held);
    const int64_t from = std::max(first, start);
    const int64_t to = std::min(first + count, start + chunk.view().rows);
    if (from < to) {
      std::memcpy(whole.row_start(from - first), chunk.view().row_start(from - start),
                  static_cast<size_t>((to - from) * chunk.view().row_bytes()));
    }
    start += chunk.view().rows;
  }
  return whole;
}

TableBuilder::TableBuilder(const Input& input, const ReadOptions& options, std::span<const Column> columns)
    : job_(input.job()),
      file_(input.name()),
      options_(options),
      table_{.schema = plan_columns(columns, options, file_)},
      values_(job_, std::ssize(table_.schema.features), options.float32 ? GPUALGO_FLOAT32 : GPUALGO_FLOAT64) {
  const std::vector<bool> named_nominal = find_columns(options.nominal_columns, columns, file_);
  const auto twins_in = [&](int64_t column, Twins in_queries) {
    if (options.training != nullptr) return in_queries;
    return named_nominal[column] || !columns[column].declared_values.empty() ? Twins::differ : Twins::refused;
  };
  if (std::ranges::any_of(table_.schema.features, &Feature::nominal)) {
    for (const Feature& feature : table_.schema.features) {
      dictionaries_.emplace_back(feature.values, twins_in(feature.column, Twins::joined));
    }
  }
  if (options.labels == KNN_LABELS_CLASSES) {
    const int64_t column = table_.schema.label_column;
    classes_ = Dictionary(columns[column].declared_values, twins_in(column, Twins::differ));
    classes_are_declared_ = !classes_.names().empty();
  }
}

void TableBuilder::note_missing(const Place& place) {
  if (options_.missing == KNN_MISSING_REFUSE) {
    fail_at(place, GPUALGO_BAD_INPUT, "a value is missing; fill it in, or use --missing impute or --missing drop");
  }
  ++missing_in_row_;
}

float TableBuilder::not_a_number(std::string_view text, const Place& place) {
  std::optional<double> value = parse_real<double>(text);
  if (!value) value = parse_real<double>(text, ',');
  if (!value) {
    fail_at(place, GPUALGO_BAD_INPUT, "{} is not a number, but this feature is numeric", excerpt(text));
  } else if (!std::isnan(*value)) {
    fail_at(place, GPUALGO_BAD_INPUT, "{} is not finite{}", excerpt(text), std::isinf(*value) ? "" : " as float32");
  } else if (options_.missing == KNN_MISSING_REFUSE) {
    fail_at(place, GPUALGO_BAD_INPUT,
            "{} is not a finite number; if it marks a missing value, use --missing impute or --missing drop",
            excerpt(text));
  }
  ++missing_in_row_;
  return std::numeric_limits<float>::quiet_NaN();
}

Table TableBuilder::finish() {
  if (values_.rows() == 0) {
    fail_at({file_}, GPUALGO_BAD_INPUT, "{}",
            table_.dropped_rows.empty() ? "the file has no rows of data" : "every row has a missing value");
  }
  table_.slices = options_.slices(job_, values_.rows());
  table_.values = values_.take(table_.slices.first(), table_.slices.count());
  for (size_t j = 0; j < dictionaries_.size(); ++j) table_.schema.features[j].values = dictionaries_[j].names();
  if (options_.labels == KNN_LABELS_CLASSES) settle_classes(table_, classes_, classes_are_declared_, options_);
  return std::move(table_);
}

}  // namespace gpualgo::knn
