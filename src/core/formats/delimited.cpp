#include "core/formats/delimited.hpp"

#include <fast_float/fast_float.h>

#include <algorithm>
#include <limits>

#include "core/formats/fields.hpp"

namespace gpualgo {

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
    if (!split_fields(*line, separator_, fields_, unescaped_)) {
      // Only a line that holds a quote can close the field, so others cost no second pass.
      const Place opening = place(std::ssize(fields_));
      const size_t first_bytes = joined_lines_.assign(*line).size();
      do {
        line = next_line();
        if (!line) fail_at(opening, GPUALGO_BAD_INPUT, "this quote is never closed");
        joined_lines_.append("\n").append(*line);
        input_.job().require_within(GPUALGO_LIMIT_NAME_BYTES, static_cast<int64_t>(joined_lines_.size() - first_bytes),
                                    opening);
      } while (!holds(*line, '"') || !split_fields(joined_lines_, separator_, fields_, unescaped_));
    }
    if (width_without_padding(fields_) > 0) return true;
  }
  return false;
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
