#include "core/formats/delimited.hpp"

#include <fast_float/fast_float.h>

#include <algorithm>
#include <limits>
#include <map>
#include <set>
#include <tuple>

namespace gpualgo {
namespace {

constexpr size_t kSampleLines = 200;
constexpr size_t kSampleBytes = 256 << 10;
constexpr size_t kFewestSampleLines = 6;
constexpr char kBlanks = ' ';

bool is_number(std::string_view text) { return parse_real<double>(text, '.') || parse_real<double>(text, ','); }
bool holds(std::string_view text, char c) { return text.find(c) != std::string_view::npos; }

// Nearly every field starts and ends with plain ASCII, and needs no second look.
bool is_trimmed(std::string_view text) {
  return static_cast<signed char>(text.front()) > ' ' && static_cast<signed char>(text.back()) > ' ';
}

// "1,234" is a thousand and more to some, and little more than one to others.
bool could_group_thousands(std::string_view text) {
  if (text.starts_with('-') || text.starts_with('+')) text.remove_prefix(1);
  const size_t comma = text.find(',');
  return comma >= 1 && comma <= 3 && text.size() == comma + 4 && text[0] != '0' &&
         std::ranges::all_of(text.substr(comma + 1), is_digit);
}

// Appends the quoted text that opens at `at` to `unescaped`, and returns where it ends; null if it does not.
const char* take_quoted(const char* at, const char* end, std::string& unescaped) {
  for (++at; at < end; ++at) {
    if (*at == '"') {
      ++at;
      if (at == end || *at != '"') return at;
    }
    unescaped += *at;
  }
  return nullptr;
}

// False if the line ends inside quotes.
bool split(std::string_view line, char separator, std::vector<std::string_view>& fields, std::string& unescaped) {
  fields.clear();
  unescaped.clear();
  if (separator == kBlanks) line = trim_blanks(line);
  const char twin = separator == kBlanks ? '\t' : separator;
  const char* const end = line.data() + line.size();
  for (const char* at = line.data();; ++at) {
    while (at < end && is_blank(*at) && (*at != separator || separator == kBlanks)) ++at;
    const char* start = at;
    const size_t quoted_from = unescaped.size();
    const bool quoted = at < end && *at == '"';
    if (quoted) {
      unescaped.reserve(line.size());  // Earlier fields point into it, so it must not move later.
      start = at = take_quoted(at, end, unescaped);
      if (at == nullptr) return false;
    }
    while (at < end && *at != separator && *at != twin) ++at;
    std::string_view field(start, static_cast<size_t>(at - start));
    if (quoted) field = std::string_view(unescaped.append(field)).substr(quoted_from);
    if (!field.empty() && !is_trimmed(field)) field = trim_blanks(field);
    fields.emplace_back(field.data(), field.size());
    if (at == end) return true;
  }
}

template <class Fields>
size_t width_without_padding(const Fields& fields) {
  size_t width = fields.size();
  while (width > 0 && fields[width - 1].empty()) --width;
  return width;
}

}  // namespace

int64_t find_column(std::string_view wanted, std::span<const std::string> titles, int64_t columns,
                    std::string_view file) {
  for (const bool exactly : {true, false}) {
    const auto matches = [&](std::string_view title) {
      return exactly ? title == wanted : equal_ignoring_case(title, wanted);
    };
    const auto count = std::ranges::count_if(titles, matches);
    if (count == 1) return std::ranges::find_if(titles, matches) - titles.begin();
    if (count > 1) {
      fail(GPUALGO_BAD_INPUT, "{}: {} columns are titled {}; choose one by its number", file, count, excerpt(wanted));
    }
  }
  if (const int64_t number = parse_integer(wanted).value_or(0); number >= 1 && number <= columns) return number - 1;
  constexpr size_t kTitlesShown = 12;
  std::string choices;
  for (const std::string& title : titles.first(std::min(titles.size(), kTitlesShown))) choices += excerpt(title) + ", ";
  if (titles.size() > kTitlesShown) choices += "..., ";
  fail(GPUALGO_BAD_INPUT, "{}: there is no column {}; choose {}{}a number in 1..{}", file, excerpt(wanted), choices,
       choices.empty() ? "" : "or ", columns);
}

DelimitedReader::DelimitedReader(Input& input, TitleRow title_row, std::span<const std::string> known_titles)
    : input_(input), lines_(input) {
  for (size_t bytes = 0, filled = 0; filled < kFewestSampleLines || (filled < kSampleLines && bytes < kSampleBytes);) {
    const std::optional<std::string_view> line = lines_.next();
    if (!line) break;
    if (early_lines_.empty() && line->empty()) {
      ++lines_taken_;
      continue;
    }
    bytes += early_lines_.emplace_back(*line).size();
    filled += !line->empty() || early_lines_.size() > 100 * kSampleLines;
    if (bytes > 64 * kSampleBytes) break;
  }
  choose_separator();
  while (!early_lines_.empty() && read_record(next_line()))
    early_records_.push_back({{fields_.begin(), fields_.end()}, line_});
  if (early_records_.empty()) return;
  measure_columns();
  take_titles(title_row, known_titles);
  choose_decimal_mark();
}

std::optional<std::string_view> DelimitedReader::next_line() {
  ++lines_taken_;
  if (early_lines_.empty()) return lines_.next();
  held_line_ = std::move(early_lines_.front());
  early_lines_.pop_front();
  return held_line_;
}

// Reads the record that starts with `line`, or the next one that is not blank.
bool DelimitedReader::read_record(std::optional<std::string_view> line) {
  for (; line; line = next_line()) {
    line_ = lines_taken_;
    if (!split(*line, separator_, fields_, unescaped_)) {
      // Only a line that holds a quote can close the field, so others cost no second pass.
      const Place opening = place(std::ssize(fields_));
      const size_t first_bytes = joined_lines_.assign(*line).size();
      do {
        line = next_line();
        if (!line) fail_at(opening, GPUALGO_BAD_INPUT, "this quote is never closed");
        joined_lines_.append("\n").append(*line);
        input_.job().require_within(GPUALGO_LIMIT_NAME_BYTES, static_cast<int64_t>(joined_lines_.size() - first_bytes),
                                    opening);
      } while (!holds(*line, '"') || !split(joined_lines_, separator_, fields_, unescaped_));
    }
    if (width_without_padding(fields_) > 0) return true;
  }
  return false;
}

// Of the separators that most lines hold, the one that yields most numbers; the earlier among equals.
void DelimitedReader::choose_separator() {
  if (!early_lines_.empty() && early_lines_[0].size() == 5 && early_lines_[0].starts_with("sep=")) {
    separator_ = next_line()->back();
    return;
  }
  const int64_t filled = std::ranges::count_if(early_lines_, [](auto& line) { return !trim_blanks(line).empty(); });
  int64_t most_numbers = -1;
  separator_ = '\t';
  for (const char separator : {'\t', ';', '|', ',', kBlanks}) {
    int64_t lines = 0;
    int64_t numbers = 0;
    for (const std::string& line : early_lines_) {
      split(line, separator, fields_, unescaped_);
      if (fields_.size() < 2) continue;
      ++lines;
      numbers += std::ranges::count_if(fields_, is_number);
    }
    if (lines == 0 || 2 * lines < filled || numbers <= most_numbers) continue;
    // Blanks also stand inside text, so they must explain the file far better than a true separator does.
    if (separator == kBlanks && numbers <= std::max<int64_t>(2 * most_numbers, lines - 1)) continue;
    std::tie(separator_, most_numbers) = std::pair(separator, numbers);
  }
}

void DelimitedReader::measure_columns() {
  std::map<size_t, int64_t> records_of_width;
  for (const Record& record : early_records_) {
    records_of_width[record.fields.size()] += std::ranges::any_of(record.fields, is_number) ? 2 : 1;
  }
  const auto by_count = [](const auto& entry) { return std::pair(entry.second, entry.first); };
  const size_t usual = std::ranges::max_element(records_of_width, {}, by_count)->first;

  size_t width = 0;
  std::vector<int64_t> numbers(usual);
  std::vector<int64_t> texts(usual);
  for (const Record& record : early_records_) {
    if (record.fields.size() != usual) continue;
    width = std::max(width, width_without_padding(record.fields));
    const bool has_number = std::ranges::any_of(record.fields, is_number);
    for (size_t i = 0; i < usual && has_number; ++i) {
      if (!is_missing_marker(record.fields[i])) ++(is_number(record.fields[i]) ? numbers : texts)[i];
    }
  }
  // A stray number among rows of text does not make its column numeric.
  const int64_t rows = std::ssize(early_records_);
  const bool mostly_text = rows > 8 && 4 * std::ranges::max(numbers) < rows;
  for (size_t i = 0; i < width; ++i) numeric_.push_back(!mostly_text && numbers[i] > 0 && numbers[i] >= texts[i]);
}

bool DelimitedReader::holds_data(const Record& record) const {
  const size_t width = width_without_padding(record.fields);
  if (is_number(record.fields[0]) && (width != numeric_.size() || numeric_[0])) return true;
  // A ragged row with numbers where the others have them is damaged data, which must not pass for a caption.
  const bool ragged = record.fields.size() < numeric_.size() || width > numeric_.size();
  if (ragged && 2 * width <= numeric_.size()) return false;
  if (width == 1 && numeric_.size() > 1) return false;
  int64_t numbers = 0;
  int64_t texts = 0;
  for (size_t i = 0; i < std::min(numeric_.size(), width); ++i) {
    if (numeric_[i] && !is_missing_marker(record.fields[i])) ++(is_number(record.fields[i]) ? numbers : texts);
  }
  return numbers >= texts && (!ragged || numbers > 0);
}

// In a table without numbers, titles are the values that never come again although others do.
bool DelimitedReader::first_record_is_unique() const {
  if (early_records_[0].fields.size() < numeric_.size()) return false;  // It is damaged data.
  bool others_repeat = early_records_.size() == 1;
  for (size_t i = 0; i < numeric_.size(); ++i) {
    std::map<std::string_view, int64_t> counts;
    for (const Record& record : early_records_) {
      if (i < record.fields.size()) others_repeat |= ++counts[record.fields[i]] > 1;
    }
    if (counts[early_records_[0].fields[i]] > 1) return false;
  }
  return others_repeat;
}

// pandas titles unnamed columns 0, 1, 2 and so on. Above fractions that is hardly data, but it could be.
void DelimitedReader::refuse_numbered_columns() const {
  constexpr size_t kFewestNumbered = 3;
  const Record& first = early_records_.front();
  const size_t start = first.fields[0].empty() ? 1 : 0;
  size_t end = start;
  while (end < first.fields.size() && first.fields[end] == std::to_string(end - start)) ++end;
  const auto is_text = [](const std::string& field) { return !is_number(field); };
  if (end - start < kFewestNumbered || !std::all_of(first.fields.begin() + end, first.fields.end(), is_text)) return;
  const auto has_fraction = [](const Record& record) {
    return std::ranges::any_of(record.fields, [](const std::string& field) {
      return is_number(field) && field.find_first_of(".,") != std::string::npos;
    });
  };
  if (std::ranges::none_of(early_records_, has_fraction)) return;
  fail_at(
      {input_.name(), first.line}, GPUALGO_BAD_INPUT,
      "this row counts from 0, so it may be column titles or data; name the columns, or give knn --titles yes or no");
}

void DelimitedReader::take_titles(TitleRow title_row, std::span<const std::string> known_titles) {
  const auto is_full = [&](const Record& record) { return width_without_padding(record.fields) == numeric_.size(); };
  const auto take_first = [&] {
    titles_ = std::move(early_records_.front().fields);
    titles_.resize(numeric_.size());
    early_records_.pop_front();
  };
  const bool has_numbers = std::ranges::find(numeric_, 1) != numeric_.end();
  while (!early_records_.empty() && !holds_data(early_records_.front())) {
    if (!is_full(early_records_.front())) {
      early_records_.pop_front();  // A caption.
    } else if (title_row != TitleRow::absent && (titles_.empty() || numeric_.size() == 1)) {
      take_first();
    } else {
      return;  // A second row of text is more likely damaged data than more titles, so its reader must judge it.
    }
  }
  if (!titles_.empty() || early_records_.empty() || title_row == TitleRow::absent) return;
  const std::set<std::string_view> known(known_titles.begin(), known_titles.end());
  const std::vector<std::string>& first = early_records_.front().fields;
  const auto is_known = [&](const std::string& field) { return !field.empty() && known.contains(field); };
  const bool repeats_known = !known.empty() && 2 * std::ranges::count_if(first, is_known) > std::ssize(numeric_);
  if (title_row == TitleRow::present || repeats_known || (known.empty() && !has_numbers && first_record_is_unique())) {
    take_first();
  } else {
    refuse_numbered_columns();
  }
}

void DelimitedReader::choose_decimal_mark() {
  for (const Record& record : early_records_) {
    for (size_t i = 0; i < std::min(record.fields.size(), numeric_.size()); ++i) {
      const std::string& text = record.fields[i];
      if (!numeric_[i] || !is_number(text)) continue;
      if (holds(text, '.')) decimal_mark_ = '.';
      if (holds(text, ',') && !could_group_thousands(text)) decimal_mark_ = ',';
      if (decimal_mark_ != 0) return;
    }
  }
}

bool DelimitedReader::starts_filled(int64_t column) const {
  return std::ranges::any_of(early_records_, [&](const Record& record) {
    return column < std::ssize(record.fields) && !is_missing_marker(record.fields[static_cast<size_t>(column)]);
  });
}

bool DelimitedReader::next() {
  if (!early_records_.empty()) {
    held_record_ = std::move(early_records_.front());
    early_records_.pop_front();
    fields_.assign(held_record_.fields.begin(), held_record_.fields.end());
    line_ = held_record_.line;
  } else if (!read_record(next_line())) {
    return false;
  }
  return check_width();
}

// False if the line is anything but one bare or simply quoted field for each column.
// Flattened, since a call for each number costs a good part of parsing it.
template <class Real>
[[gnu::flatten]] bool DelimitedReader::split_plain(std::string_view line, std::span<Real> numbers) {
  const char separator = separator_;
  const char mark = decimal_mark_ != 0 && decimal_mark_ != separator ? decimal_mark_ : '\n';
  const fast_float::parse_options options(fast_float::chars_format::general, mark);
  const char* const end = line.data() + line.size();
  const char* at = line.data();
  fields_.resize(numbers.size());
  for (size_t column = 0;; ++column, ++at) {
    const char* start = at;
    if (numeric_[column] != 0) at = fast_float::from_chars_advanced(at, end, numbers[column], options).ptr;
    if (at != start && (at == end || *at == separator)) {
      fields_[column] = {start, at};
    } else {
      numbers[column] = std::numeric_limits<Real>::quiet_NaN();
      const bool quoted = start < end && *start == '"';
      start += quoted ? 1 : 0;
      at = std::find(start, end, quoted ? '"' : separator);
      const std::string_view text = fields_[column] = {start, at};
      if (quoted && (at == end || (at + 1 != end && at[1] != separator))) return false;
      at += quoted ? 1 : 0;
      if (text.empty() ? column == 0 || separator == kBlanks : !is_trimmed(text) || holds(text, '\t')) return false;
    }
    if (at == end || column + 1 == numbers.size()) return at == end && column + 1 == numbers.size();
  }
}

template <class Real>
bool DelimitedReader::next(std::span<Real> numbers) {
  const bool early = !early_records_.empty();
  const std::optional<std::string_view> line = early ? std::nullopt : next_line();
  line_ = lines_taken_;
  if (line && split_plain(*line, numbers)) return true;
  std::ranges::fill(numbers, std::numeric_limits<Real>::quiet_NaN());
  return early ? next() : read_record(line) && check_width();
}
template bool DelimitedReader::next(std::span<float>);
template bool DelimitedReader::next(std::span<double>);

bool DelimitedReader::check_width() const {
  const size_t width = numeric_.size();
  if (fields_.size() < width || (fields_.size() > width && width_without_padding(fields_) > width)) {
    const size_t found = fields_.size() < width ? fields_.size() : width_without_padding(fields_);
    fail_at(place(static_cast<int64_t>(std::min(found, width))), GPUALGO_BAD_INPUT,
            "this row has {} field{}, but the table has {} column{}", found, found == 1 ? "" : "s", width,
            width == 1 ? "" : "s");
  }
  return true;
}

// Called for a number whose mark may not be the file's.
void DelimitedReader::settle_decimal_mark(int64_t column) {
  const std::string_view text = field(column);
  const char mark = holds(text, ',') ? ',' : holds(text, '.') ? '.' : decimal_mark_;
  if (mark == decimal_mark_) return;
  if (decimal_mark_ != 0) {
    fail_at(place(column), GPUALGO_BAD_INPUT,
            "{} has a '{}', but other numbers have the decimal mark '{}'; use one mark and no thousands separators",
            excerpt(text), mark, decimal_mark_);
  }
  if (mark == ',' && separator_ != ';' && could_group_thousands(text)) {
    fail_at(place(column), GPUALGO_BAD_INPUT,
            "the comma in {} may mark decimals or thousands; save the file with decimal points and no thousands "
            "separators",
            excerpt(text));
  }
  decimal_mark_ = mark;
}

template <class Real>
std::optional<Real> DelimitedReader::number(int64_t column) {
  // With no mark known yet, this reads whole numbers only.
  if (const auto value = parse_real<Real>(field(column), decimal_mark_ != 0 ? decimal_mark_ : '\n')) return value;
  if (!is_number(field(column))) return std::nullopt;
  settle_decimal_mark(column);
  return parse_real<Real>(field(column), decimal_mark_);
}
template std::optional<float> DelimitedReader::number(int64_t);
template std::optional<double> DelimitedReader::number(int64_t);

std::string_view DelimitedReader::number_text(int64_t column) {
  std::string_view text = field(column);
  const auto is_plain = [&](char c) { return is_digit(c) || c == '-' || (c == '.' && decimal_mark_ == '.'); };
  if (std::ranges::all_of(text, is_plain) || !number<double>(column)) return text;
  number_text_ = text.starts_with(kMinusSign) ? "-" : "";
  text.remove_prefix(text.starts_with(kMinusSign) ? kMinusSign.size() : text.starts_with('+') ? 1 : 0);
  std::ranges::replace(number_text_.append(text), ',', '.');
  return number_text_;
}

}  // namespace gpualgo
