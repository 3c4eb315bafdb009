#include "ps/formats/parameter_file.hpp"

#include <algorithm>
#include <optional>
#include <utility>
#include <vector>

#include "core/table/amount.hpp"
#include "core/table/records.hpp"

namespace gpualgo::ps {
namespace {

constexpr size_t kNowhere = std::string_view::npos;
constexpr std::string_view kNameBytes = "$_0123456789abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ";

std::string_view stem_of(std::string_view text) { return text.substr(0, text.find_first_not_of(kNameBytes)); }

// The length of the `rate` or `k{1,2}` with which the text starts, or 0.
size_t name_length(std::string_view text) {
  const size_t stem = stem_of(text).size();
  if (stem == 0 || is_digit(text[0])) return 0;
  if (stem == text.size() || text[stem] != '{') return stem;
  return text.find('}') == kNowhere ? 0 : text.find('}') + 1;
}

bool is_name(std::string_view text) { return !text.empty() && name_length(text) == text.size(); }

// A number or a percentage.
std::optional<Amount> number_in(std::string_view text) {
  std::optional<Amount> amount = parse_amount(text);
  return amount && (amount->unit.empty() || amount->unit == "%") ? amount : std::nullopt;
}

struct Parameter {
  int64_t line;
  std::string name;
  std::string value;
  std::optional<Amount> number;  // Nothing if the value is an expression.
};

// The name and the right side of a line that starts with `name =` or `let name =`.
std::optional<std::pair<std::string_view, std::string_view>> split_assignment(std::string_view line) {
  line = trim_blanks(line);
  if (equal_ignoring_case(stem_of(line), "let")) line = trim_blanks(line.substr(3));
  const std::string_view name = line.substr(0, name_length(line));
  const std::string_view rest = trim_blanks(line.substr(name.size()));
  if (name.empty() || !rest.starts_with('=')) return std::nullopt;
  return std::pair(name, trim_blanks(rest.substr(1)));
}

// Whether // surely starts a comment, and is not pLinguaCore's whole division.
bool starts_comment(std::string_view before, std::string_view after) {
  before = trim_blanks(before);
  return before.empty() || before.ends_with(';') || std::ranges::any_of(after, is_letter);
}

std::string without_comments(std::string_view rest, bool& is_in_comment) {
  std::string kept;
  while (!rest.empty()) {
    if (rest.starts_with(is_in_comment ? "*/" : "/*")) {
      is_in_comment = !is_in_comment;
      rest.remove_prefix(2);
      continue;
    }
    if (!is_in_comment && (rest[0] == '#' || (rest.starts_with("//") && starts_comment(kept, rest.substr(2))))) break;
    if (!is_in_comment) kept += rest[0];
    rest.remove_prefix(1);
  }
  return kept;
}

// The fields of a row, up to its last that is not empty. A name that its own commas have split is joined again.
std::vector<std::string> cells_of(const std::vector<Field>& fields) {
  std::vector<std::string> cells;
  for (const Field& field : std::span(fields).first(width_without_padding(fields))) {
    if (!cells.empty() && holds(cells.back(), '{') && !holds(cells.back(), '}')) {
      cells.back().append(",").append(field.text);
    } else {
      cells.emplace_back(field.text);
    }
  }
  // Such commas can also hide that blanks are the separator.
  if (const size_t length = cells.size() == 1 ? name_length(cells[0]) : 0; length > 0 && is_blank(cells[0][length])) {
    const std::string value(trim_blanks(std::string_view(cells[0]).substr(length)));
    if (parse_real<double>(value)) cells = {cells[0].substr(0, length), value};
  }
  return cells;
}

class ParameterReader {
 public:
  ParameterReader(Input& input, const IsGlobal& is_global) : input_(input), is_global_(is_global) {}

  void read_assignments() {
    LineReader lines(input_);
    bool is_in_comment = false;
    while (const std::optional<std::string_view> whole = lines.next()) {
      begin_line(lines.place().line);
      const std::string kept = without_comments(*whole, is_in_comment);
      const std::string_view line = trim(trim_blanks(kept), "; \t");
      if (line.empty() || (all_.empty() && !holds(line, '=') && !is_global_(stem_of(line)))) continue;
      const auto sides = split_assignment(line);
      if (!sides) refuse("expected NAME = VALUE, found " + excerpt(line));
      const auto [name, value] = *sides;
      if (value.find("//") != kNowhere) refuse("// could be a division or a comment; write the value, or use #");
      // As an amount, a number in parentheses would be negative.
      all_.push_back(
          {line_, std::string(name), std::string(value), value.starts_with('(') ? std::nullopt : number_in(value)});
    }
    if (is_in_comment) refuse("a comment is never closed");
  }

  void read_table() {
    RecordReader records(input_, 0);
    separator_ = records.separator();
    while (records.next()) {
      begin_line(records.line());
      cells_ = cells_of(records.fields());
      if (cells_.empty()) continue;
      if (has_row_of_values_) refuse("there is a second row of values");
      value_column_ ? read_row(*value_column_) : read_top_row();
    }
  }

  std::string as_assignments() {
    if (all_.empty()) {
      line_ = 0;
      refuse("there are no parameters; expected lines such as rate = 0.25, or a table of names and values");
    }
    const bool has_decimal_commas = separator_ == ';' || std::ranges::any_of(all_, [](const Parameter& parameter) {
                                      return parameter.number && parameter.number->by_point.empty();
                                    });
    std::string text;
    line_ = 1;
    for (const auto& [line, name, value, number] : all_) {
      text.append(static_cast<size_t>(line - std::exchange(line_, line)), '\n');
      // 1.250 has a decimal point, as in P-Lingua, unless the file suggests otherwise.
      if (number && number->depends_on_mark() && !number->by_point.empty() && !number->by_comma.empty() &&
          (holds(value, ',') || has_decimal_commas)) {
        refuse(
            formatted("{} could be {} or {}; write it without a mark for thousands, or with another number of decimals",
                      excerpt(value), number->by_point, number->by_comma));
      }
      text += formatted("{} = {};", name, !number ? value : number->by_mark(number->by_point.empty() ? ',' : '.'));
    }
    return text;
  }

 private:
  [[noreturn]] void refuse(const std::string& cause) const {
    fail_at({input_.name(), line_}, GPUALGO_BAD_INPUT, "{}", cause);
  }

  void begin_line(int64_t line) {
    line_ = line;
    const int64_t bytes = input_.position() + line * kBytesPerLine + 2 * std::ssize(all_) * int64_t{sizeof(Parameter)};
    input_.job().require_within(GPUALGO_LIMIT_PARSE_BYTES, bytes, {input_.name(), line});
  }

  const std::string& cell(size_t column) const {
    static const std::string empty;
    return column < cells_.size() ? cells_[column] : empty;
  }

  void add(const std::string& name, const std::string& value) {
    if (!is_name(name) || !number_in(value)) {
      refuse(formatted("expected a parameter's name and a number, found {} and {}", excerpt(name), excerpt(value)));
    }
    all_.push_back({line_, name, value, number_in(value)});
  }

  // A row of globals is no title, so their values must follow it.
  void require_no_names_above() {
    if (has_titled_values_ || titles_.empty()) return;
    if (!is_global_(stem_of(titles_.back())) && globals_among(titles_) < 2) return;
    line_ = title_line_;
    refuse(formatted("expected a row of values below this one, which has {}", excerpt(titles_.back())));
  }

  bool names_global(const std::string& text) const { return is_name(text) && is_global_(stem_of(text)); }

  int64_t globals_among(const std::vector<std::string>& texts) const {
    return std::ranges::count_if(texts, [&](const std::string& text) { return names_global(text); });
  }

  // A column of text, such as the scenario's name, is ignored unless its title is a global.
  void read_row_of_values() {
    if (cells_.size() > titles_.size()) refuse("there are more values than names; write a fraction with a point");
    for (size_t i = 0; i < titles_.size(); ++i) {
      if (names_global(titles_[i]) || (!titles_[i].empty() && number_in(cell(i)))) add(titles_[i], cell(i));
    }
    has_row_of_values_ = true;
  }

  // Until the column of values is known, a row may be a title, the titles of the columns, or the first with values.
  void read_top_row() {
    const auto column_titled = [&](std::string_view words) {
      return static_cast<size_t>(
          std::ranges::find_if(cells_, [&](const std::string& title) { return is_among(title, words); }) -
          cells_.begin());
    };
    const auto first = static_cast<size_t>(std::ranges::find_if_not(cells_, &std::string::empty) - cells_.begin());
    const bool are_titles = globals_among(cells_) > 1 || (cells_.size() == first + 1 && names_global(cells_[first]));
    if (const size_t values = column_titled(" value values "); values < cells_.size() && cells_.size() > 1) {
      const size_t names = column_titled(" name names parameter parameters variable global ");
      name_column_ = names < cells_.size() ? names : values > 0 ? values - 1 : 1;
      value_column_ = values;
      has_titled_values_ = true;
    } else if ((number_in(cells_.back()) && titles_.size() == cells_.size() && number_in(cells_[first])) ||
               (globals_among(titles_) > 0 && globals_among(cells_) == 0)) {
      return read_row_of_values();
    } else if (number_in(cell(first + 1)) || (is_global_(stem_of(cells_[first])) && !are_titles)) {
      name_column_ = first;
      value_column_ = first + 1;
      return read_row(first + 1);
    }
    require_no_names_above();
    titles_ = cells_;
    title_line_ = line_;
  }

  void read_row(size_t values) {
    if (all_.empty()) require_no_names_above();
    const bool is_beside_notes =
        values + 1 >= titles_.size() ||
        is_among(titles_[values + 1], " note notes comment comments unit units description remarks ");
    if (separator_ == ',' && is_beside_notes && parse_integer(cell(values)) && parse_integer(cell(values + 1))) {
      refuse(excerpt(cell(name_column_)) + " has two values; write a fraction with a point");
    }
    for (size_t other = values + 1; !has_titled_values_ && other < cells_.size(); ++other) {
      if (number_in(cells_[other]))
        refuse(excerpt(cell(name_column_)) + " has several values; give one column the title value");
    }
    add(cell(name_column_), cell(values));
  }

  Input& input_;
  const IsGlobal& is_global_;
  std::vector<Parameter> all_;
  int64_t line_ = 0;
  // The rest is for tables.
  char separator_ = 0;
  std::vector<std::string> cells_;
  std::vector<std::string> titles_;  // The latest row that had no values.
  int64_t title_line_ = 0;
  size_t name_column_ = 0;
  std::optional<size_t> value_column_;
  bool has_titled_values_ = false;
  bool has_row_of_values_ = false;
};

bool has_assignments(Input& input) {
  constexpr size_t kLookAhead = 1 << 16;
  for (std::string_view rest = input.peek(kLookAhead); !rest.empty();) {
    const std::string_view line = rest.substr(0, rest.find_first_of("\r\n"));
    if (!line.starts_with("sep=") && split_assignment(line)) return true;
    rest.remove_prefix(std::min(line.size() + 1, rest.size()));
  }
  return false;
}

}  // namespace

std::string read_parameter_file(Input& input, const IsGlobal& is_global) {
  input.begin_text();
  ParameterReader reader(input, is_global);
  has_assignments(input) ? reader.read_assignments() : reader.read_table();
  return reader.as_assignments();
}

}  // namespace gpualgo::ps
