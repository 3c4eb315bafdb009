#include "knn/formats/row_list.hpp"

#include <cmath>
#include <unordered_set>

#include "core/table/fields.hpp"

namespace gpualgo::knn {
namespace {

// A line may be a cell of CSV, in quotes and perhaps after the apostrophe that keeps a spreadsheet from running it.
std::string without_quotes(std::string_view line) {
  std::vector<Field> fields;
  std::string unescaped;
  if (!split_fields(line, '\n', fields, unescaped)) return std::string(line);
  std::string_view text = fields[0].text;
  if (text.size() > 1 && text[0] == '\'' && holds("=+-@", text[1])) text.remove_prefix(1);
  return std::string(text);
}

// `find` gives a text's row, if it has one. `lack` precedes a line without a row in the message.
template <class Row, class Find>
std::vector<Row> read_rows(Input& input, std::string_view title, std::string_view lack, const Find& find) {
  input.begin_text();
  LineReader lines(input);
  std::vector<Row> rows;
  bool is_first = true;
  while (const std::optional<std::string_view> line = lines.next()) {
    if (trim_blanks(*line).empty()) continue;
    const std::string text = without_quotes(*line);
    std::optional<Row> row = find(*line);
    if (!row) row = find(text);
    if (row) {
      rows.push_back(*row);
      input.job().require_memory(2 * std::ssize(rows) * int64_t{sizeof(Row)}, "the list of rows");
    } else if (!is_first || !(equal_ignoring_case(text, title) || is_among(text, " id ids row rows "))) {
      fail_at(lines.place(), GPUALGO_BAD_INPUT, "{} {}{}", lack, excerpt(text),
              is_utf8(text) ? "" : "; name the file's encoding, as in --encoding windows-1252");
    }
    is_first = false;
  }
  return rows;
}

}  // namespace

std::vector<std::string_view> read_row_names(Input& input, const TextColumn& names) {
  std::unordered_set<std::string_view> known;
  for (int64_t row = 0; row < std::ssize(names.starts); ++row) known.insert(names.at(row));
  return read_rows<std::string_view>(input, names.title, "the model has no row named", [&](std::string_view text) {
    const auto name = known.find(text);
    return name != known.end() ? std::optional(*name) : std::nullopt;
  });
}

std::vector<int64_t> read_row_ids(Input& input, const RowIds& ids) {
  const auto find = [&](std::string_view text) -> std::optional<int64_t> {
    const double number = parse_real<double>(text).value_or(-1);  // numpy.savetxt writes even integers as floats.
    if (number < 0 || number >= static_cast<double>(ids.next) || number != std::floor(number)) return std::nullopt;
    const auto id = static_cast<int64_t>(number);
    return ids.row_of(id) ? std::optional(id) : std::nullopt;
  };
  return read_rows<int64_t>(input, "id", "the model's rows have no names, and none has the number", find);
}

}  // namespace gpualgo::knn
