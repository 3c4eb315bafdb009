#include "knn/formats/columns.hpp"

#include <algorithm>
#include <map>

#include "core/formats/delimited.hpp"

namespace gpualgo::knn {
namespace {

bool has_titles(std::span<const Column> columns) {
  return std::ranges::any_of(columns, [](const Column& column) { return !column.title.empty(); });
}

int64_t find_one(std::string_view wanted, std::span<const Column> columns, std::string_view file) {
  std::vector<std::string> titles(has_titles(columns) ? columns.size() : 0);
  std::ranges::transform(columns.first(titles.size()), titles.begin(), &Column::title);
  return find_column(trim_blanks(wanted), titles, std::ssize(columns), file);
}

// The columns that are neither skipped nor the label.
std::vector<int64_t> plain_columns(std::span<const Column> columns, const ReadOptions& options, int64_t label,
                                   std::string_view file) {
  std::vector<bool> skipped = find_columns(options.skipped_columns, columns, file);
  // R and pandas write their row names first, under an empty title.
  const auto is_titled = [](const Column& column) { return !column.title.empty(); };
  if (columns.size() > 1 && !is_titled(columns[0]) && std::ranges::all_of(columns.subspan(1), is_titled)) {
    skipped[0] = true;
  }
  std::vector<int64_t> plain;
  for (int64_t i = 0; i < std::ssize(columns); ++i) {
    if (!skipped[i] && i != label) plain.push_back(i);
  }
  return plain;
}

void plan_training(std::span<const Column> columns, const ReadOptions& options, std::string_view file, Schema& schema) {
  std::vector<int64_t> plain = plain_columns(columns, options, schema.label_column, file);
  if (schema.label_column < 0 && options.labels != KNN_LABELS_NONE && !plain.empty()) {
    schema.label_column = plain.back();
    plain.pop_back();
  }
  if (plain.empty()) {
    fail_at({file}, GPUALGO_BAD_INPUT, "there is no feature beside the label; the file has {} column{}", columns.size(),
            columns.size() == 1 ? "" : "s");
  }
  const std::vector<bool> named_nominal = find_columns(options.nominal_columns, columns, file);
  for (const int64_t i : plain) {
    schema.features.push_back(
        {columns[i].title, i, columns[i].nominal || named_nominal[i], columns[i].declared_values});
  }
}

// Finds titles exactly, or else in any letter case. A title that comes twice is never found.
class TitleIndex {
 public:
  explicit TitleIndex(std::span<const Column> columns) {
    for (int64_t i = 0; i < std::ssize(columns); ++i) {
      if (columns[i].title.empty()) continue;
      note(exact_, columns[i].title, i);
      note(folded_, lower_case(columns[i].title), i);
    }
  }

  int64_t find(const std::string& title) const {
    if (const auto entry = exact_.find(title); entry != exact_.end()) return entry->second;
    const auto entry = folded_.find(lower_case(title));
    return entry != folded_.end() ? entry->second : -1;
  }

 private:
  static void note(std::map<std::string, int64_t>& places, const std::string& title, int64_t column) {
    if (const auto [entry, fresh] = places.emplace(title, column); !fresh) entry->second = -1;
  }

  std::map<std::string, int64_t> exact_, folded_;
};

// False if the titles say nothing: they are the training file's own, or none of them is.
bool match_by_title(std::span<const Column> columns, const Schema& training, std::string_view file, Schema& schema) {
  const auto in_place = [&](const Feature& feature) {
    return feature.column < std::ssize(columns) && columns[feature.column].title == feature.name;
  };
  if (!has_titles(columns)) return false;
  const TitleIndex titles(columns);
  if (!std::ranges::all_of(schema.features, in_place)) {
    const auto is_found = [&](const Feature& feature) { return titles.find(feature.name) >= 0; };
    if (std::ranges::none_of(schema.features, is_found)) return false;
    for (Feature& feature : schema.features) {
      feature.column = titles.find(feature.name);
      if (feature.column >= 0) continue;
      fail_at({file}, GPUALGO_BAD_INPUT,
              "the training rows have a feature {}, but no single column here has that title", excerpt(feature.name));
    }
  }
  if (schema.label_column < 0) schema.label_column = titles.find(training.label_name);
  if (schema.label_column < 0 && columns.size() == schema.features.size() + 1) {
    std::vector<bool> taken(columns.size());
    for (const Feature& feature : schema.features) taken[feature.column] = true;
    schema.label_column = std::ranges::find(taken, false) - taken.begin();
  }
  return true;
}

void match_by_position(std::span<const Column> columns, const ReadOptions& options, std::string_view file,
                       Schema& schema) {
  const Schema& training = options.training->schema;
  const int64_t count = std::ssize(columns);
  const int64_t width = std::ssize(schema.features);
  const bool as_in_training = options.skipped_columns.empty() && schema.label_column < 0;
  if (as_in_training && count == training.file_columns) {
    schema.label_column = training.label_column;
    return;
  }
  if (as_in_training && training.label_column >= 0 && count == training.file_columns - 1 && !options.wants_labels()) {
    if (count == width + 1) {
      fail_at({file}, GPUALGO_BAD_INPUT,
              "the file has one column fewer than the training file, which could be the label or the skipped one; add "
              "titles, or name the other with --skip");
    }
    for (Feature& feature : schema.features) feature.column -= feature.column > training.label_column ? 1 : 0;
    return;
  }
  std::vector<int64_t> plain = plain_columns(columns, options, schema.label_column, file);
  if (schema.label_column < 0 && options.labels != KNN_LABELS_NONE && std::ssize(plain) == width + 1) {
    schema.label_column = plain.back();
    plain.pop_back();
  }
  if (std::ssize(plain) != width) {
    fail_at({file}, GPUALGO_BAD_INPUT, "the file has {} column{}, but the training rows have {} feature{}{}", count,
            count == 1 ? "" : "s", width, width == 1 ? "" : "s",
            training.labels != KNN_LABELS_NONE ? " and a label" : "");
  }
  for (int64_t j = 0; j < width; ++j) schema.features[j].column = plain[j];
}

void plan_queries(std::span<const Column> columns, const ReadOptions& options, std::string_view file, Schema& schema) {
  const Table& training = *options.training;
  schema.features = training.schema.features;
  const bool matched = !schema.features.empty() && match_by_title(columns, training.schema, file, schema);
  schema.features.resize(training.width());
  if (!matched) match_by_position(columns, options, file, schema);
  if (options.wants_labels() && schema.label_column < 0) {
    fail_at({file}, GPUALGO_BAD_INPUT, "the file has no column for the label{}{}",
            training.schema.label_name.empty() ? "" : " ",
            training.schema.label_name.empty() ? "" : excerpt(training.schema.label_name));
  }
}

}  // namespace

std::vector<bool> find_columns(std::string_view list, std::span<const Column> columns, std::string_view file) {
  std::vector<bool> named(columns.size());
  while (!list.empty()) {
    const size_t comma = std::min(list.find(','), list.size());
    named[find_one(list.substr(0, comma), columns, file)] = true;
    list.remove_prefix(std::min(comma + 1, list.size()));
  }
  return named;
}

Schema plan_columns(std::span<const Column> columns, const ReadOptions& options, std::string_view file) {
  Schema schema{.file_columns = std::ssize(columns),
                .labels = options.wants_labels() ? options.labels : KNN_LABELS_NONE};
  if (options.label_column) schema.label_column = find_one(*options.label_column, columns, file);
  if (options.training != nullptr) {
    plan_queries(columns, options, file, schema);
  } else {
    plan_training(columns, options, file, schema);
  }
  if (schema.label_column >= 0) schema.label_name = columns[schema.label_column].title;
  return schema;
}

}  // namespace gpualgo::knn
