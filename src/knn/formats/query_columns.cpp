// Finds a model's features among the columns of a file of queries.
#include <algorithm>

#include "core/table/amount.hpp"
#include "knn/formats/columns.hpp"

namespace gpualgo::knn {
namespace {

class QueryPlanner {
 public:
  QueryPlanner(const TextColumns& columns, const ReadOptions& options)
      : columns_(columns),
        options_(options),
        training_(options.training->schema),
        schema_{.file_columns = columns.size()} {}

  Schema plan() {
    if (options_.label_column != nullptr) schema_.label_column = columns_.find(options_.label_column);
    list_training_columns();
    const auto has_name = [](const Feature& feature) { return !feature.name.empty(); };
    if (columns_.has_titles() && std::ranges::any_of(schema_.features, has_name)) {
      match_by_title();
    } else {
      match_by_position();
    }
    for (size_t j = 0; j < vector_widths_.size(); ++j) require_same_kind(schema_.features[j], vector_widths_[j]);
    if (options_.wants_labels() && schema_.label_column < 0) {
      refuse("the file has no column for the label" +
             (training_.label_name.empty() ? "" : " " + excerpt(training_.label_name)));
    }
    return std::move(schema_);
  }

 private:
  [[noreturn]] void refuse(const std::string& cause) const { fail_at({columns_.file}, GPUALGO_BAD_INPUT, "{}", cause); }

  // Lists one feature for each training column, by folding the features of a vector back into one.
  void list_training_columns() {
    for (const Feature& feature : training_.features) {
      if (!schema_.features.empty() && schema_.features.back().column == feature.column) {
        vector_widths_.back() = std::max<int64_t>(vector_widths_.back(), 1) + 1;
        schema_.features.back().name = feature.name.substr(0, feature.name.rfind('['));
        continue;
      }
      schema_.features.push_back(feature);
      vector_widths_.push_back(0);
    }
  }

  // The columns that are neither skipped, nor row names, nor the label.
  std::vector<int64_t> plain_columns() const {
    const std::vector<bool> skipped = columns_.find_all(options_.skipped_columns);
    const std::vector<bool> kept = columns_.find_all(options_.kept_columns);
    const bool has_titles = columns_.has_titles();
    std::vector<int64_t> plain;
    for (int64_t i = 0; i < columns_.size(); ++i) {
      if (!skipped[i] && i != schema_.label_column && (kept[i] || !has_titles || !columns_.names_rows(i)))
        plain.push_back(i);
    }
    return plain;
  }

  void match_by_title() {
    const auto is_in_place = [&](const Feature& feature) {
      return feature.column < columns_.size() && columns_.list[feature.column].title == feature.name;
    };
    const TitleIndex titles(columns_);
    if (!std::ranges::all_of(schema_.features, is_in_place)) {
      for (Feature& feature : schema_.features) {
        feature.column = titles.find(feature.name);
        if (feature.column >= 0) continue;
        std::vector<std::string> here;
        std::ranges::transform(columns_.list, std::back_inserter(here), &Column::title);
        refuse(
            formatted("the training rows have a feature {}, but no single column here has that title; rename one of {}",
                      excerpt(feature.name), excerpts(here)));
      }
    }
    if (schema_.label_column < 0) schema_.label_column = titles.find(training_.label_name);
    if (schema_.label_column >= 0 || training_.labels == KNN_LABELS_NONE) return;
    std::vector<bool> taken(columns_.size());
    for (const Feature& feature : schema_.features) taken[feature.column] = true;
    std::vector<int64_t> others = plain_columns();
    std::erase_if(others, [&](int64_t i) { return taken[i]; });
    // One spare column is the label, unless it could also be a column that training left out.
    const bool is_only_choice = others.size() == 1 && (columns_.size() == training_.file_columns ||
                                                       training_.file_columns <= std::ssize(schema_.features) + 1);
    if (is_only_choice) schema_.label_column = others[0];
  }

  // Whether the file is laid out as the training file was, with or without its label.
  bool match_training_layout() {
    if (lists_any(options_.skipped_columns) || schema_.label_column >= 0 || schema_.features.empty()) return false;
    const auto is_identifier = [&](const Feature& feature) {
      return feature.column < columns_.size() && !columns_.list[feature.column].title.empty() &&
             columns_.names_rows(feature.column);
    };
    if (std::ranges::any_of(schema_.features, is_identifier)) return false;
    if (columns_.size() == training_.file_columns) {
      schema_.label_column = training_.label_column;
      return true;
    }
    if (training_.label_column < 0 || columns_.size() != training_.file_columns - 1 || options_.wants_labels())
      return false;
    if (columns_.size() == std::ssize(schema_.features) + 1) {
      refuse(
          "the file has one column fewer than the training file, which could be the label or the skipped one; add "
          "titles, or name the other with --skip");
    }
    for (Feature& feature : schema_.features) feature.column -= feature.column > training_.label_column ? 1 : 0;
    return true;
  }

  void match_by_position() {
    if (match_training_layout()) return;
    std::vector<int64_t> plain = plain_columns();
    // Rows from an array have no columns of their own, so each number here is a feature, in a vector or not.
    const bool from_array = schema_.features.empty();
    int64_t offered = 0;
    for (const int64_t i : plain) offered += from_array ? std::max<int64_t>(1, columns_.list[i].vector_width) : 1;
    const int64_t width = from_array ? options_.training->width() : std::ssize(schema_.features);
    if (offered == width + 1 && take_label_from(plain)) --offered;
    if (offered != width) {
      refuse(formatted("the file has {} column{}, but the training rows have {} feature{}{}", columns_.size(),
                       columns_.size() == 1 ? "" : "s", width, width == 1 ? "" : "s",
                       training_.labels != KNN_LABELS_NONE ? " and a label" : ""));
    }
    schema_.features.resize(plain.size());
    for (size_t j = 0; j < plain.size(); ++j) schema_.features[j].column = plain[j];
  }

  bool take_label_from(std::vector<int64_t>& plain) {
    if (schema_.label_column >= 0 || options_.labels == KNN_LABELS_NONE) return false;
    auto label = std::ranges::find_if(plain, [&](int64_t i) { return is_label_title(columns_.list[i].title); });
    if (label == plain.end()) {
      const bool expects_label = options_.labels != KNN_LABELS_SKIPPED_IF_ANY || training_.label_column >= 0;
      if (--label; columns_.list[*label].vector_width > 0 || (!expects_label && !columns_.list[*label].nominal))
        return false;
    }
    schema_.label_column = *label;
    plain.erase(label);
    return true;
  }

  // A bare number is taken to be in the model's unit, unless that unit changes what the number means.
  void require_same_kind(const Feature& feature, int64_t vector_width) const {
    const Column& column = columns_.list[feature.column];
    if (feature.nominal) return;
    if (std::max<int64_t>(column.vector_width, 1) != std::max<int64_t>(vector_width, 1)) {
      refuse(formatted("{} holds {} numbers in a cell, but the training rows had {}", columns_.describe(feature.column),
                       std::max<int64_t>(column.vector_width, 1), std::max<int64_t>(vector_width, 1)));
    }
    if (column.unit == feature.unit || column.nominal || (feature.unit.empty() && is_currency(column.unit))) return;
    const std::vector<const Cell*> cells = columns_.sample(feature.column);
    const auto is_zero = [](const Cell* cell) {
      return is_missing(cell->kind) || parse_real<double>(cell->text) == 0.0;
    };
    const bool is_converted = feature.unit == kDateUnit || feature.unit == "%" || feature.unit.starts_with("h:m");
    if (column.unit.empty() && (!is_converted || std::ranges::all_of(cells, is_zero))) return;
    refuse(formatted("{} holds {}, but in the training rows it held {}; spell them alike",
                     columns_.describe(feature.column), describe_unit(column.unit), describe_unit(feature.unit)));
  }

  const TextColumns& columns_;
  const ReadOptions& options_;
  const Schema& training_;
  Schema schema_;
  std::vector<int64_t> vector_widths_;  // In the training rows, for each feature of schema_.
};

}  // namespace

Schema plan_query_columns(const TextColumns& columns, const ReadOptions& options) {
  return QueryPlanner(columns, options).plan();
}

}  // namespace gpualgo::knn
