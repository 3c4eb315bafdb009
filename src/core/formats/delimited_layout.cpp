// How a DelimitedReader learns a file's layout from its first lines.
#include <algorithm>
#include <map>
#include <set>
#include <tuple>

#include "core/formats/delimited.hpp"
#include "core/formats/fields.hpp"

namespace gpualgo {
namespace {

constexpr size_t kSampleLines = 200;
constexpr size_t kSampleBytes = 256 << 10;
constexpr size_t kFewestSampleLines = 6;

}  // namespace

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
      split_fields(line, separator, fields_, unescaped_);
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

}  // namespace gpualgo
