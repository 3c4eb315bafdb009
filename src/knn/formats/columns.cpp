#include "knn/formats/columns.hpp"

#include <algorithm>
#include <utility>

#include "core/table/delimited.hpp"

namespace gpualgo::knn {
namespace {

// Whether the last two titles name coordinates: "y, z", or titles that differ only in their number, such as "f1, f2".
bool are_coordinate_titles(std::string_view before_last, std::string_view last) {
  if (equal_ignoring_case(before_last, "y") && equal_ignoring_case(last, "z")) return true;
  const auto stem = [](std::string_view title) { return title.substr(0, title.find_last_not_of("0123456789") + 1); };
  return !stem(last).empty() && stem(last) != last && stem(last) == stem(before_last);
}

std::string folded(std::string_view title) { return caseless_form(trim(title, "#' ")); }

// Chooses the label and the features of a file of training rows.
class TrainingPlanner {
 public:
  TrainingPlanner(const Job& job, const TextColumns& columns, const ReadOptions& options)
      : job_(job),
        columns_(columns),
        options_(options),
        named_nominal_(columns.find_all(options.nominal_columns)),
        kept_(columns.find_all(options.kept_columns)) {}

  Schema plan() {
    Schema schema{.file_columns = columns_.size()};
    if (options_.label_column != nullptr) schema.label_column = columns_.find(options_.label_column);
    list_candidates(schema.label_column);
    if (schema.label_column < 0 && options_.labels != KNN_LABELS_NONE && !candidates_.empty() && !filters_by_label()) {
      schema.label_column = choose_label();
      std::erase(candidates_, schema.label_column);
    }
    if (candidates_.empty()) {
      fail_at({columns_.file}, GPUALGO_BAD_INPUT, "there is no feature beside the label; the file has {} column{}{}",
              columns_.size(), columns_.size() == 1 ? "" : "s",
              has_row_names_         ? ", and --keep uses row names as a feature"
              : columns_.size() == 1 ? ", as no tab, semicolon, bar or comma stands outside quotes"
                                     : "");
    }
    schema.features.reserve(candidates_.size());
    for (const int64_t i : candidates_) {
      const Column& column = columns_.list[i];
      schema.features.push_back(
          {column.title, i, is_nominal(i), column.declared_values, is_nominal(i) ? "" : column.unit});
      if (!is_nominal(i)) warn_of_conversion(i);
    }
    warn_of_row_numbers();
    return schema;
  }

 private:
  bool is_nominal(int64_t column) const { return columns_.list[column].nominal || named_nominal_[column]; }
  void warn(int64_t column, std::string_view what) const {
    job_.warn(formatted("{}: {} {}", columns_.file, columns_.describe(column), what));
  }

  void list_candidates(int64_t label) {
    std::vector<bool> skipped = columns_.find_all(options_.skipped_columns);
    // An attribute may be the label too, and is then still found by its title.
    for (const TextSource& text : plan_texts(columns_, options_)) {
      const bool is_label =
          !text.names_rows && options_.wants_labels() && is_label_title(columns_.list[text.column].title);
      if (!kept_[text.column] && !is_label) skipped[text.column] = true;
    }
    const bool has_titles = columns_.has_titles();
    for (int64_t i = 0; i < columns_.size(); ++i) {
      if (skipped[i] || i == label) continue;
      if (kept_[i] || named_nominal_[i] || !has_titles || !columns_.names_rows(i)) {
        candidates_.push_back(i);
      } else if (ValueCounts(columns_.sample(i)).filled > 0) {
        has_row_names_ = true;
        warn(i, "is left out, as row names or identifiers; --keep uses it as a feature");
      }
    }
  }

  // Whether the column that a search would leave out as the label is an attribute. No other column then takes its
  // place, since a filter must not change the distances.
  bool filters_by_label() const {
    if (options_.labels != KNN_LABELS_SKIPPED_IF_ANY) return false;
    const auto has_label_title = [&](int64_t i) { return is_label_title(columns_.list[i].title); };
    if (std::ranges::any_of(candidates_, has_label_title)) return false;
    return std::ranges::any_of(plan_texts(columns_, options_), [&](const TextSource& text) {
      return !text.names_rows && !kept_[text.column] &&
             (has_label_title(text.column) || (text.column > candidates_.back() && is_nominal(text.column)));
    });
  }

  // pandas calls the empty column after a trailing separator "Unnamed: 32".
  bool may_be_label(int64_t i) const {
    const Column& column = columns_.list[i];
    return column.vector_width == 0 && !kept_[i] && !(column.starts_empty && column.title.starts_with("Unnamed: "));
  }

  // Returns the label's column, or -1 if no column is the label.
  int64_t choose_label() const {
    std::vector<int64_t> possible;
    std::ranges::copy_if(candidates_, std::back_inserter(possible), [&](int64_t i) { return may_be_label(i); });
    if (possible.empty()) {
      if (!options_.wants_labels()) return -1;
      fail_at({columns_.file}, GPUALGO_BAD_INPUT, "the file has no column for the label");
    }
    const int64_t last = possible.back();
    std::erase_if(possible, [&](int64_t i) { return !is_label_title(columns_.list[i].title); });
    if (possible.size() > 1) {
      fail_at({columns_.file}, GPUALGO_BAD_INPUT, "{} and {} could each be the label; choose with --label or --skip",
              columns_.describe(possible[0]), columns_.describe(possible[1]));
    }
    const int64_t label = possible.empty() ? last : possible[0];
    if (options_.labels == KNN_LABELS_SKIPPED_IF_ANY) {
      if (possible.empty() && (candidates_.size() == 1 || !is_label_among_points(last))) return -1;
      warn(label, "is left out, as the label; --no-label uses it as a feature");
    } else if (label != last) {
      warn(label, "is the label, by its title; --label chooses another");
    } else if (options_.labels == KNN_LABELS_DETECT && possible.empty() && columns_.list[last].unit == kDateUnit) {
      fail_at({columns_.file}, GPUALGO_BAD_INPUT, "{} is the last, but holds dates; name the label with --label",
              columns_.describe(last));
    }
    return label;
  }

  // Whether the last column of a file of points is a label. Words are a label, and measurements are a coordinate.
  // Whole numbers that repeat could be either, and are refused.
  bool is_label_among_points(int64_t last) const {
    if (is_nominal(last)) return true;
    const std::vector<const Cell*> cells = columns_.sample(last);
    const ValueCounts counts(cells);
    const bool measures = ColumnProfile(cells).has_fraction || !columns_.list[last].unit.empty() ||
                          counts.distinct == counts.filled || hardly_repeats(counts.distinct, counts.filled);
    if (measures || (last > 0 && are_coordinate_titles(columns_.list[last - 1].title, columns_.list[last].title)))
      return false;
    fail_at({columns_.file}, GPUALGO_BAD_INPUT,
            "{} holds whole numbers that may be classes or a coordinate; give --label {} or --no-label",
            columns_.describe(last), last + 1);
  }

  void warn_of_conversion(int64_t column) const {
    const std::string& unit = columns_.list[column].unit;
    if (unit == kDateUnit) warn(column, "holds dates, which are read as days since 1970");
    if (unit.starts_with("h:m")) warn(column, "holds times, which are read as hours");
    if (unit == "%") warn(column, "holds percentages, which are read as fractions of 1");
  }

  // Without a title, nothing tells row numbers from a dose or a week.
  void warn_of_row_numbers() const {
    constexpr size_t kFewestRows = 4;
    if (candidates_[0] != 0 || !columns_.list[0].title.empty() || kept_[0]) return;
    const std::vector<const Cell*> cells = columns_.sample(0);
    if (cells.size() >= kFewestRows && counts_rows(cells))
      warn(0, "counts up by 1, and is used as a feature; if it numbers the rows, give --skip 1");
  }

  const Job& job_;
  const TextColumns& columns_;
  const ReadOptions& options_;
  std::vector<bool> named_nominal_;
  std::vector<bool> kept_;
  std::vector<int64_t> candidates_;  // The columns that are not left out.
  bool has_row_names_ = false;
};

}  // namespace

bool TextColumns::has_titles() const {
  return std::ranges::any_of(list, [](const Column& column) { return !column.title.empty(); });
}

int64_t TextColumns::find(std::string_view name) const {
  std::vector<std::string> titles(has_titles() ? list.size() : 0);
  std::ranges::transform(std::span(list).first(titles.size()), titles.begin(), &Column::title);
  return find_column(trim_blanks(name), titles, size(), file);
}

std::vector<bool> TextColumns::find_all(const char* names) const {
  std::vector<bool> named(list.size());
  const std::vector<std::string_view> items = split_list(names != nullptr ? names : "");
  const auto is_title = [&](std::string_view name) {
    return std::ranges::any_of(list, [&](const Column& column) { return equal_ignoring_case(column.title, name); });
  };
  const auto has_comma = [](const Column& column) { return holds(column.title, ','); };
  const bool is_plain = items.size() < 2 || std::ranges::none_of(list, has_comma) ||
                        std::ranges::all_of(
                            items,
                            [&](std::string_view item) {
                              const int64_t number = parse_integer(item).value_or(0);
                              return (number >= 1 && number <= size()) || is_title(item);
                            });
  // A title may hold commas itself. If some item names no column, the longest runs of items that are titles count.
  for (size_t first = 0, last = 0; first < items.size(); first = last + 1) {
    const auto joined = [&] { return std::string_view(items[first].begin(), items[last].end()); };
    last = is_plain ? first : items.size() - 1;
    while (last > first && !is_title(joined())) --last;
    named[find(joined())] = true;
  }
  return named;
}

bool TextColumns::names_rows(int64_t column) const {
  const std::string& title = list[column].title;
  const bool may_name_rows = column < 2 || title.empty() || is_identifier_title(title);  // Sampling ARFF is slow.
  return size() > 1 && may_name_rows && gpualgo::names_rows(title, column, sample(column));
}

std::string TextColumns::name(int64_t column) const {
  return list[column].title.empty() ? std::to_string(column + 1) : list[column].title;
}

std::string TextColumns::describe(int64_t column) const {
  return list[column].title.empty() ? formatted("column {}", column + 1) : "column " + excerpt(list[column].title);
}

TitleIndex::TitleIndex(const TextColumns& columns) {
  const auto note = [](std::map<std::string, int64_t>& places, const std::string& title, int64_t column) {
    if (const auto [entry, fresh] = places.emplace(title, column); !fresh) entry->second = -1;
  };
  for (int64_t i = 0; i < columns.size(); ++i) {
    if (columns.list[i].title.empty()) continue;
    note(exact_, columns.list[i].title, i);
    note(folded_, folded(columns.list[i].title), i);
  }
}

int64_t TitleIndex::find(const std::string& title) const {
  if (const auto entry = exact_.find(title); entry != exact_.end()) return entry->second;
  const auto entry = folded_.find(folded(title));
  return entry != folded_.end() ? entry->second : -1;
}

Schema plan_training_columns(const Job& job, const TextColumns& columns, const ReadOptions& options) {
  return TrainingPlanner(job, columns, options).plan();
}

std::vector<TextSource> plan_texts(const TextColumns& columns, const ReadOptions& options) {
  std::vector<TextSource> texts;
  const auto add = [&](int64_t column, bool names_rows) {
    texts.push_back({column, names_rows, columns.name(column)});
  };
  if (options.id_column != nullptr) add(columns.find(options.id_column), true);
  const std::vector<bool> attributes = columns.find_all(options.attribute_columns);
  for (int64_t i = 0; i < columns.size(); ++i) {
    if (attributes[i] && (texts.empty() || texts[0].column != i)) add(i, false);
  }
  if (!texts.empty() || options.training == nullptr) return texts;
  // A number names the same column only in a file that has the same columns.
  if (!columns.has_titles() && columns.size() != options.training->schema.file_columns) return texts;
  const TitleIndex titles(columns);
  for (const TextColumn& known : options.training->texts) {
    int64_t column = 0;
    while (column < columns.size() && columns.name(column) != known.title) ++column;
    if (column == columns.size()) column = titles.find(known.title);
    if (column >= 0) texts.push_back({column, known.names_rows, known.title});
  }
  return texts;
}

void expand_vectors(const TextColumns& columns, Schema& schema) {
  const auto width_of = [&](const Feature& feature) {
    return feature.nominal ? 0 : columns.list[feature.column].vector_width;
  };
  if (std::ranges::none_of(schema.features, width_of)) return;
  for (Feature& feature : std::exchange(schema.features, {})) {
    const int64_t width = width_of(feature);
    for (int64_t i = 0; i < width; ++i) {
      schema.features.push_back({feature.name.empty() ? "" : formatted("{}[{}]", feature.name, i), feature.column});
    }
    if (width == 0) schema.features.push_back(std::move(feature));
  }
}

}  // namespace gpualgo::knn
