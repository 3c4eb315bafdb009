// CSV and TSV.
#include <algorithm>
#include <unordered_set>

#include "core/table/delimited.hpp"
#include "knn/formats/table_builder.hpp"

namespace gpualgo::knn {
namespace {

// The current line, in the form that TableBuilder reads.
template <class Parsed>
struct CsvRow {
  DelimitedReader& reader;
  bool matches_model;
  std::vector<Parsed> numbers = std::vector<Parsed>(reader.columns());

  bool next() { return reader.next(std::span(numbers)); }

  template <class Real>
  Real number(int64_t column) const {
    if (std::is_same_v<Real, Parsed> && !std::isnan(numbers[column])) return numbers[column];
    const std::optional<Real> value = text(column).empty() ? std::nullopt : reader.number<Real>(column);
    return value.value_or(std::numeric_limits<Real>::quiet_NaN());
  }
  [[noreturn]] void refuse_number(int64_t column) const {
    reader.refuse_number(column, matches_model ? "" : "list the column in --nominal or --skip");
  }
  bool is_missing_number(int64_t column) const {
    return (std::isnan(numbers[column]) || !is_digit(text(column).back())) &&
           reader.missing_words().among_numbers(text(column));
  }
  // For queries a quoted "NA" is missing too, unless the model has that value.
  bool is_missing_word(int64_t column) const {
    return reader.missing_words().among_words({text(column), field(column).quoted && !matches_model});
  }
  const Field& field(int64_t column) const { return reader.field(column); }
  std::string_view text(int64_t column) const { return reader.field(column).text; }
  // A numeric class has one name, whichever decimal mark the file uses.
  std::string_view class_text(int64_t column) const {
    if (reader.decimal_mark() == '.' && !std::isnan(numbers[column])) return text(column);
    const ColumnProfile& profile = reader.profile(column);
    const bool respells = profile.kind == ColumnKind::numbers && profile.unit.empty() && holds(text(column), ',');
    return respells ? reader.number_text(column).value_or(text(column)) : text(column);
  }
  Place place(int64_t column) const { return reader.place(column); }
};

TextColumns describe_columns(const Input& input, const DelimitedReader& reader) {
  TextColumns columns{input.name(), std::vector<Column>(reader.columns()), [&](int64_t i) { return reader.sample(i); }};
  for (int64_t i = 0; i < reader.columns(); ++i) {
    const ColumnProfile& profile = reader.profile(i);
    Column& column = columns.list[i];
    if (!reader.titles().empty()) require_name(input.job(), column.title = reader.titles()[i], {input.name()});
    column.nominal = profile.kind == ColumnKind::words;
    column.starts_empty = profile.kind == ColumnKind::empty;
    if (profile.kind == ColumnKind::numbers) column.unit = profile.unit;
    if (profile.kind != ColumnKind::vectors) continue;
    const std::vector<const Cell*> cells = reader.sample(i);
    column.vector_width = std::ssize(split_vector((*std::ranges::find(cells, CellKind::vector, &Cell::kind))->text));
  }
  return columns;
}

template <class Real>
void add_rows(DelimitedReader& reader, TableBuilder& builder, bool matches_model) {
  for (CsvRow<Real> row{reader, matches_model}; row.next();) builder.add<Real>(row);
}

}  // namespace

Table read_csv(Input& input, const ReadOptions& options) {
  std::vector<std::string> known_titles;
  std::unordered_set<std::string_view> known_words;
  TableOptions layout{.header = {options.title_row()}, .spelling = options.spelling()};
  if (options.training != nullptr && !options.training->schema.features.empty()) {
    const Schema& schema = options.training->schema;
    for (const Feature& feature : schema.features) {
      known_titles.push_back(feature.name);
      for (const std::string& value : feature.values) known_words.insert(trim(value, "'"));
    }
    known_titles.push_back(schema.label_name);
    for (const TextColumn& text : options.training->texts) {
      if (!parse_integer(text.title)) known_titles.push_back(text.title);
    }
    known_words.insert(schema.class_names.begin(), schema.class_names.end());
    layout.header.known_titles = known_titles;
    layout.header.known_words = &known_words;
  }
  DelimitedReader reader(input, layout);
  if (reader.columns() == 0) fail_at({input.name()}, GPUALGO_BAD_INPUT, "the file has no rows of data");
  const TextColumns columns = describe_columns(input, reader);
  TableBuilder builder(input.job(), options, columns);
  (options.float32 != 0 ? add_rows<float> : add_rows<double>)(reader, builder, options.training != nullptr);
  return builder.finish();
}

}  // namespace gpualgo::knn
