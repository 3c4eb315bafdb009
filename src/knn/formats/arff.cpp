// Weka's ARFF: dense and sparse rows of numeric, nominal and string attributes.
#include <algorithm>

#include "core/text.hpp"
#include "knn/formats/table_builder.hpp"

namespace gpualgo::knn {
namespace {

struct Token {
  std::string_view text;
  bool quoted = false;
};

// Reads one line. Tokens last as long as it does.
class Scanner {
 public:
  Scanner(std::string_view line, const Place& place, std::string& unescaped)
      : line_(line), place_(place), unescaped_(unescaped) {
    unescaped_.reserve(line.size());  // Tokens point into it, so it must not move.
    rewind();
  }

  void rewind() {
    rest_ = line_;
    unescaped_.clear();
  }

  // A comment runs from % to the end of the line.
  bool at_end() {
    while (!rest_.empty() && (rest_[0] == ' ' || rest_[0] == '\t')) rest_.remove_prefix(1);
    return rest_.empty() || rest_[0] == '%';
  }

  bool take(char mark) {
    if (at_end() || rest_[0] != mark) return false;
    rest_.remove_prefix(1);
    return true;
  }

  // A quoted string, or text up to a mark of the format. It may be empty.
  Token token(bool may_hold_blanks = false) {
    if (at_end()) return {};
    if (rest_[0] == '\'' || rest_[0] == '"') return {quoted(), true};
    const auto ends = [&](char c) {
      return c == ',' || c == '{' || c == '}' || c == '%' || c == '\t' || (c == ' ' && !may_hold_blanks);
    };
    const auto length = static_cast<size_t>(std::ranges::find_if(rest_, ends) - rest_.begin());
    const std::string_view text = rest_.substr(0, length);
    rest_.remove_prefix(length);
    return {trim_blanks(text)};
  }

  const Place& place() const { return place_; }
  [[noreturn]] void expected(std::string_view what) {
    fail_at(place_, GPUALGO_BAD_INPUT, "expected {}, but found {}", what, at_end() ? "the line's end" : excerpt(rest_));
  }

 private:
  std::string_view quoted() {
    const size_t start = unescaped_.size();
    for (size_t at = 1; at < rest_.size(); ++at) {
      char c = rest_[at];
      if (c == rest_[0]) {
        rest_.remove_prefix(at + 1);
        return std::string_view(unescaped_).substr(start);
      }
      if (c == '\\' && at + 1 < rest_.size()) {
        c = rest_[++at];
        c = c == 'n' ? '\n' : c == 't' ? '\t' : c == 'r' ? '\r' : c;
      }
      unescaped_ += c;
    }
    fail_at(place_, GPUALGO_BAD_INPUT, "the quote before {} is never closed", excerpt(rest_.substr(1)));
  }

  std::string_view line_;
  std::string_view rest_;
  Place place_;
  std::string& unescaped_;
};

struct Header {
  std::vector<Column> columns;
  std::vector<Dictionary> declared;
  std::vector<std::pair<int64_t, int64_t>> dates;  // Their columns and lines.
  int64_t bytes = 0;
};

// What each takes beyond its text, in the header and in the table that is planned from it.
constexpr int64_t kBytesPerAttribute = 512;
constexpr int64_t kBytesPerDeclaredValue = 256;

void hold(const Job& job, Header& header, int64_t bytes, const Place& place) {
  job.require_within(GPUALGO_LIMIT_PARSE_BYTES, header.bytes += bytes, place);
}

void read_attribute(const Job& job, Scanner& line, Header& header) {
  Column& column = header.columns.emplace_back(Column{std::string(line.token().text)});
  Dictionary& declared = header.declared.emplace_back();
  if (column.title.empty()) line.expected("the attribute's name");
  require_name(job, column.title, line.place());
  hold(job, header, kBytesPerAttribute, line.place());
  if (line.take('{')) {
    while (!line.take('}')) {
      const Token value = line.token(true);
      if (value.text.empty() && !value.quoted) line.expected("a nominal value or '}'");
      declared.add(job, value.text, line.place());
      hold(job, header, kBytesPerDeclaredValue + 2 * std::ssize(value.text), line.place());
      line.take(',');
    }
    column.nominal = true;
    column.declared_values = declared.names();
    return;
  }
  std::string_view type = line.token().text;
  type = type.substr(0, type.find('['));  // A range may follow, as in "integer [1,10]".
  const auto is = [&](std::string_view name) { return equal_ignoring_case(type, name); };
  column.nominal = is("string");
  if (is("date")) header.dates.emplace_back(std::ssize(header.columns) - 1, line.place().line);
  if (is("string") || is("date") || is("numeric") || is("real") || is("integer")) return;
  fail_at(line.place(), is("relational") ? GPUALGO_UNSUPPORTED : GPUALGO_BAD_INPUT,
          "attribute {} has the type {}; use numeric, real, integer, string or a list in braces", excerpt(column.title),
          excerpt(type));
}

Header read_header(const Job& job, LineReader& lines) {
  Header header;
  std::string unescaped;
  while (const std::optional<std::string_view> text = lines.next()) {
    hold(job, header, std::ssize(*text) + kBytesPerLine, lines.place());
    Scanner line(*text, lines.place(), unescaped);
    if (line.at_end()) continue;
    const std::string_view keyword = line.token().text;
    if (equal_ignoring_case(keyword, "@attribute")) {
      read_attribute(job, line, header);
    } else if (equal_ignoring_case(keyword, "@data")) {
      if (header.columns.empty()) fail_at(lines.place(), GPUALGO_BAD_INPUT, "@data comes before any @attribute");
      if (!line.at_end()) line.expected("nothing after @data");
      return header;
    } else if (!equal_ignoring_case(keyword, "@relation")) {
      fail_at(lines.place(), GPUALGO_BAD_INPUT, "expected @relation, @attribute or @data, but found {}",
              excerpt(*text));
    }
  }
  fail_at(lines.place(), GPUALGO_BAD_INPUT, "the file ends before @data");
}

class ArffRecord {
 public:
  explicit ArffRecord(const Header& header) : header_(header) {
    for (const Column& column : header.columns) {
      omitted_.push_back({column.declared_values.empty() ? std::string_view("0") : column.declared_values[0], true});
    }
  }

  void read(Scanner& line) {
    place_ = line.place();
    if (line.take('{')) {
      read_sparse(line);
    } else {
      read_dense(line);
    }
    if (line.take('{') || (line.take(',') && line.take('{'))) {
      fail_at(place_, GPUALGO_UNSUPPORTED, "this row has a weight in braces, and rows cannot be weighted");
    }
    if (!line.at_end()) line.expected("the end of the row");
    if (fields_.size() != omitted_.size()) {
      fail_at(place(static_cast<int64_t>(std::min(fields_.size(), omitted_.size()))), GPUALGO_BAD_INPUT,
              "this row has {} value{}, but {} attributes are declared", fields_.size(), fields_.size() == 1 ? "" : "s",
              omitted_.size());
    }
  }

  template <class Real>
  Real number(int64_t column) const {
    return parse_real<Real>(fields_[column].text).value_or(std::numeric_limits<Real>::quiet_NaN());
  }
  bool is_missing(int64_t column) const {
    const Token& field = fields_[column];
    if (!header_.columns[column].nominal) return is_missing_marker(field.text);
    return !field.quoted && (field.text == "?" || field.text.empty());
  }
  std::string_view text(int64_t column) const {
    const std::string_view value = fields_[column].text;
    const Dictionary& declared = header_.declared[column];
    if (!declared.names().empty() && !declared.find(value)) {
      fail_at(place(column), GPUALGO_BAD_INPUT, "{} is not among the values declared for {}", excerpt(value),
              excerpt(header_.columns[column].title));
    }
    return value;
  }
  std::string_view class_text(int64_t column) const { return text(column); }
  Place place(int64_t column) const { return {place_.file, place_.line, column + 1}; }

 private:
  // Values are separated by commas or by blanks; where there are commas, a value may hold spaces.
  void read_dense(Scanner& line) {
    for (const bool may_hold_blanks : {false, true}) {
      fields_.clear();
      for (bool more = true; more;) {
        const Token field = line.token(may_hold_blanks);
        const bool comma = line.take(',');
        if (!comma && field.text.empty() && !field.quoted && (!line.at_end() || fields_.size() == omitted_.size()))
          break;
        fields_.push_back(field);
        more = comma || !line.at_end();
      }
      if (fields_.size() <= omitted_.size() || may_hold_blanks) return;
      line.rewind();
    }
  }

  void read_sparse(Scanner& line) {
    fields_ = omitted_;
    for (int64_t previous = -1; !line.take('}');) {
      const std::string_view digits = line.token().text;
      if (digits.empty()) line.expected("an attribute's index or '}'");
      const int64_t index = parse_integer(digits).value_or(-1);
      if (index <= previous || index >= std::ssize(fields_)) {
        fail_at(place_, GPUALGO_BAD_INPUT, "the index {} is out of place; indices must rise within 0..{}",
                excerpt(digits), fields_.size() - 1);
      }
      fields_[previous = index] = line.token();
      if (fields_[index].text.empty() && !fields_[index].quoted) line.expected("a value after its index");
      line.take(',');
    }
  }

  const Header& header_;
  std::vector<Token> omitted_;
  std::vector<Token> fields_;
  Place place_;
};

}  // namespace

bool is_arff(Input& input) {
  std::string_view text = input.peek(1 << 20);
  if (text.starts_with("\xEF\xBB\xBF")) text.remove_prefix(3);
  while (true) {
    text.remove_prefix(std::min(text.find_first_not_of(" \t\r\n"), text.size()));
    if (!text.starts_with('%')) break;
    text.remove_prefix(std::min(text.find_first_of("\r\n"), text.size()));
  }
  return equal_ignoring_case(text.substr(0, 9), "@relation") || equal_ignoring_case(text.substr(0, 10), "@attribute");
}

Table read_arff(Input& input, const ReadOptions& options) {
  LineReader lines(input);
  const Header header = read_header(input.job(), lines);
  TableBuilder builder(input, options, header.columns);
  std::vector<bool> numeric(header.columns.size());
  for (const Feature& feature : builder.schema().features) numeric[feature.column] = !feature.nominal;
  for (const auto& [column, line] : header.dates) {
    if (!numeric[column]) continue;
    fail_at({input.name(), line}, GPUALGO_UNSUPPORTED, "attribute {} is a date; list it in --skip or --nominal",
            excerpt(header.columns[column].title));
  }
  ArffRecord record(header);
  std::string unescaped;
  while (const std::optional<std::string_view> text = lines.next()) {
    Scanner line(*text, lines.place(), unescaped);
    if (line.at_end()) continue;
    input.job().poll();  // A short sparse row can stand for very many values.
    record.read(line);
    builder.add(record);
  }
  return builder.finish();
}

}  // namespace gpualgo::knn
