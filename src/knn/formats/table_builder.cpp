#include "knn/formats/table_builder.hpp"

#include <algorithm>

#include "knn/formats/categories.hpp"

namespace gpualgo::knn {
namespace {

Schema plan_schema(const Job& job, const TextColumns& columns, const ReadOptions& options) {
  Schema schema =
      options.training != nullptr ? plan_query_columns(columns, options) : plan_training_columns(job, columns, options);
  expand_vectors(columns, schema);
  if (schema.label_column >= 0) schema.label_name = columns.list[schema.label_column].title;
  return schema;
}

}  // namespace

TableBuilder::TableBuilder(const Job& job, const ReadOptions& options, const TextColumns& columns)
    : job_(job),
      options_(options),
      columns_(columns),
      named_nominal_(columns.find_all(options.nominal_columns)),
      kept_(columns.find_all(options.kept_columns)),
      table_{.schema = plan_schema(job, columns, options)},
      values_(job, std::ssize(table_.schema.features), options.float32 != 0 ? GPUALGO_FLOAT32 : GPUALGO_FLOAT64) {
  const bool has_nominal = std::ranges::any_of(table_.schema.features, &Feature::nominal);
  sources_.reserve(table_.schema.features.size());
  for (const Feature& feature : table_.schema.features) {
    const Column& column = columns.list[feature.column];
    sources_.push_back({feature.column, feature.nominal           ? Kind::nominal
                                        : column.vector_width > 0 ? Kind::vector
                                                                  : Kind::numeric});
    const bool is_declared = named_nominal_[feature.column] || !column.declared_values.empty();
    if (has_nominal)
      dictionaries_.emplace_back(feature.values, options.training != nullptr ? Variants::merged
                                                 : is_declared               ? Variants::distinct
                                                                             : Variants::refused);
  }
  text_sources_ = plan_texts(columns, options);
  for (const TextSource& text : text_sources_) table_.texts.push_back({text.title, text.names_rows});
  if (!options.wants_labels()) return;
  const int64_t label = table_.schema.label_column;
  labels_.emplace(job, options,
                  LabelBuilder::Source{columns.file, columns.describe(label), label,
                                       columns.list[label].declared_values, named_nominal_[label]});
  label_is_nominal_ = !labels_->holds_targets() && (columns.list[label].nominal || named_nominal_[label]);
}

// An empty `text` is a missing vector.
template <class Real>
size_t TableBuilder::read_vector(std::string_view text, size_t first, Real* values, const Place& place) {
  const auto width = static_cast<size_t>(columns_.list[sources_[first].column].vector_width);
  const std::vector<std::string_view> elements = split_vector(text);
  if (!text.empty() && elements.size() != width) {
    fail_at(place, GPUALGO_BAD_INPUT,
            "{} is not a list of {} numbers, as the first of its column is; mend it, or list the column in --skip",
            excerpt(text), width);
  }
  for (size_t i = 0; i < width; ++i) {
    values[first + i] = text.empty() ? std::numeric_limits<Real>::quiet_NaN() : *parse_real<Real>(elements[i]);
    if (std::isinf(values[first + i])) refuse_infinite(elements[i], place);
    if (std::isnan(values[first + i])) note_missing(first + i, place);
  }
  return width;
}
template size_t TableBuilder::read_vector(std::string_view, size_t, float*, const Place&);
template size_t TableBuilder::read_vector(std::string_view, size_t, double*, const Place&);

// A column that has been empty so far takes its kind from its first value.
bool TableBuilder::turns_nominal(size_t j, std::string_view text) {
  if (options_.training != nullptr || sources_[j].missing < values_.rows() || Cell({text}, {}).is_numeric())
    return false;
  if (!columns_.list[sources_[j].column].starts_empty) return false;
  sources_[j].kind = Kind::nominal;
  table_.schema.features[j].nominal = true;
  dictionaries_.resize(sources_.size());
  dictionaries_[j] = Dictionary({}, Variants::refused);
  return true;
}

bool TableBuilder::is_model_value(size_t j, const Field& field) const {
  const std::vector<std::string>& known = table_.schema.features[j].values;
  return options_.training != nullptr && field.text != "?" && std::ranges::count(known, field.text) > 0;
}

// Among plain numbers, a class such as "3a" is a name, and not the amount 3 in the unit "a".
bool TableBuilder::is_numeric_label(std::string_view text) const {
  if (label_is_nominal_) return false;
  return !columns_.list[table_.schema.label_column].unit.empty() || Cell({text}, {}).kind <= CellKind::amount;
}

void TableBuilder::refuse_infinite(std::string_view text, const Place& place) {
  const bool fits_float64 = std::isfinite(parse_real<double>(text).value_or(parse_real<double>(text, ',').value_or(0)));
  fail_at(place, GPUALGO_BAD_INPUT, "{} is not finite{}", excerpt(text),
          fits_float64 ? " as float32" : "; if it marks a missing value, list it in --missing-words");
}

void TableBuilder::require_missing_allowed(const Place& place) const {
  if (options_.missing != KNN_MISSING_REFUSE) return;
  fail_at(place, GPUALGO_BAD_INPUT, "a value is missing; fill it in, or use --missing impute or --missing drop");
}

void TableBuilder::note_missing(size_t j, const Place& place) {
  require_missing_allowed(place);
  missing_in_row_.push_back(j);
}

void TableBuilder::keep_text(size_t index, std::string_view text, const Place& place) {
  TextColumn& kept = table_.texts[index];
  require_name(job_, text, place);
  require_table_bytes(job_, std::ssize(kept.bytes) + 8 * std::ssize(kept.starts), place);
  kept.append(text);
}

void TableBuilder::drop_row(const Place& place) {
  require_table_bytes(job_, 8 * std::ssize(table_.dropped_rows), place);
  table_.dropped_rows.push_back(values_.rows() + std::ssize(table_.dropped_rows));
}

// Whether feature j of the training rows is worth keeping. Warns if it is left out.
bool TableBuilder::is_useful(size_t j) {
  const int64_t column = sources_[j].column;
  const int64_t filled = values_.rows() - sources_[j].missing;
  const auto leave_out = [&](std::string_view why) {
    job_.warn(formatted("{}: {} is left out, as {}; --keep uses it as a feature", columns_.file,
                        columns_.describe(column), why));
    return false;
  };
  if (sources_[j].kind == Kind::vector || named_nominal_[column] || !columns_.list[column].declared_values.empty())
    return true;
  if (filled == 0 && !kept_[column]) return leave_out("it has no values");
  if (sources_[j].kind == Kind::numeric) return true;
  if (!kept_[column] &&
      !holds_categories(columns_, column, dictionaries_[j], filled + std::ssize(table_.dropped_rows))) {
    return leave_out("hardly any of its words repeat");
  }
  dictionaries_[j].refuse_variants(columns_.file, column);
  return true;
}

// Returns the features that stay; the list is empty if all stay.
std::vector<int64_t> TableBuilder::leave_out_useless_features() {
  std::vector<Feature>& features = table_.schema.features;
  std::vector<int64_t> staying;
  for (size_t j = 0; j < sources_.size(); ++j) {
    if (options_.training == nullptr && !is_useful(j)) continue;
    if (features[j].nominal) {
      if (options_.training != nullptr)
        check_new_categories(job_, columns_, sources_[j].column, dictionaries_[j], features[j].values.size());
      features[j].values = dictionaries_[j].names();
    }
    table_.imputed_values += sources_[j].missing;
    if (staying.size() != j) features[staying.size()] = std::move(features[j]);
    staying.push_back(static_cast<int64_t>(j));
  }
  if (staying.empty()) {
    fail_at({columns_.file}, GPUALGO_BAD_INPUT,
            "no column beside the label holds numbers or words that repeat; --keep or --nominal uses one all the same");
  }
  features.resize(staying.size());
  return staying.size() == sources_.size() ? std::vector<int64_t>() : staying;
}

Table TableBuilder::finish() {
  if (values_.rows() == 0) {
    fail_at({columns_.file}, GPUALGO_BAD_INPUT, "{}",
            table_.dropped_rows.empty() ? "the file has no rows of data"
            : options_.missing == KNN_MISSING_DROP
                ? "every row has a missing value"
                : columns_.describe(table_.schema.label_column) +
                      " has no values, so it cannot be the label; name another with --label");
  }
  const bool is_guessed = options_.labels == KNN_LABELS_DETECT && options_.label_column == nullptr &&
                          !is_label_title(table_.schema.label_name);
  if (is_guessed && options_.missing == KNN_MISSING_IMPUTE && std::ssize(table_.dropped_rows) > values_.rows()) {
    fail_at({columns_.file}, GPUALGO_BAD_INPUT,
            "{} is the last, but most rows have no value in it; name the label with --label",
            columns_.describe(table_.schema.label_column));
  }
  const std::vector<int64_t> staying = leave_out_useless_features();
  if (labels_) labels_->finish(table_);
  table_.partition = options_.partition(job_, values_.rows());
  table_.values = values_.take(table_.partition.first(), table_.partition.count(), staying);

  std::vector<bool> used(columns_.size());
  for (const Feature& feature : table_.schema.features) used[feature.column] = true;
  for (int64_t i = 0; i < columns_.size(); ++i) {
    if (!used[i] && i != table_.schema.label_column) table_.skipped_titles.push_back(columns_.list[i].title);
  }
  return std::move(table_);
}

}  // namespace gpualgo::knn
