#include "mss/formats/table_numbers.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "mss/formats/axis_column.hpp"

namespace gpualgo::mss {
namespace {

using Samples = std::vector<std::vector<const Cell*>>;

constexpr std::string_view kPandasTotal = "All";

// Such a label is weaker evidence than says_total(), so the row is a total only if its numbers add up too.
bool may_name_total(std::string_view label) {
  return label.empty() || label == kPandasTotal ||
         (!is_digit(label[0]) && equal_ignoring_case(label.substr(0, 6), "total "));
}

Samples samples_of(const DelimitedReader& table) {
  Samples samples;
  for (int64_t column = 0; column < table.columns(); ++column) samples.push_back(table.sample(column));
  return samples;
}

std::string column_name(const DelimitedReader& table, int64_t column) {
  const bool has_title = !table.titles().empty() && !table.titles()[column].empty();
  return has_title ? excerpt(table.titles()[column]) : std::to_string(column + 1);
}

// What an empty row or a blank line among the data stands for.
struct EmptyRows {
  bool rows_are_missing = false;
  bool lines_are_missing = false;
  bool leading_lines_count = false;
};

class CellReader {
 public:
  CellReader(Input& input, DelimitedReader& table, DecimalList& out) : input_(input), table_(table), out_(out) {}

  // Also appends each row's cell of this column to `names`, and "" for a row that is only a gap.
  void name_rows(int64_t column, std::vector<std::string>& names) {
    names_column_ = column;
    names_ = &names;
  }

  // Also gives `order` each row's cell of this column.
  void follow_times(int64_t column, TimeOrder& order) {
    times_column_ = column;
    order_ = &order;
  }

  // `columns` rise. Unless they are solved `apart`, they must have one unit.
  void read(std::span<const int64_t> columns, const EmptyRows& empty, bool apart = false) {
    for (int64_t column = 0; column < table_.columns(); ++column) {
      if (std::ranges::binary_search(columns, column)) {
        refuse_dates(column);
      } else {
        table_.ignore_numbers(column);
      }
    }
    std::vector<uint8_t> is_plain(static_cast<size_t>(table_.columns()));
    int64_t doubtful_line = 0;
    for (bool is_first = true; table_.next(std::span(is_plain)); is_first = false) {
      if (!table_.gap().is_empty()) take_gap(columns, empty, is_first);
      if (table_.is_total()) {
        fail_at(table_.place(), GPUALGO_BAD_INPUT,
                "this row, {}, seems to be a total of others, which would be summed twice; remove or rename it",
                excerpt(table_.field(table_.field(0).text.empty() ? 1 : 0).text));
      }
      for (const int64_t column : columns) take_cell(column, is_plain[column] != 0);
      if (names_ != nullptr) add_name(table_.field(names_column_).text);
      if (order_ != nullptr) order_->add(table_.field(times_column_).text, table_.place().line);
      doubtful_line = columns[0] > 0 && may_name_total(table_.field(0).text) ? table_.place().line : 0;
    }
    if (doubtful_line > 0 && out_.remove_last_row_if_total(std::ssize(columns))) {
      if (names_ != nullptr) names_->pop_back();
      input_.job().warn(describe({input_.name(), doubtful_line}) + ": this row is left out, as a total of the others");
    }
    // Spreadsheets pad a table with rows of separators, but only a missing value is written as "".
    if (table_.columns() == 1 && empty.rows_are_missing)
      add_missing(table_.gap().empty_rows, table_.place().line + 1, columns);
    for (const int64_t column : columns) check_unit(column, apart ? column : columns[0]);
  }

 private:
  void take_cell(int64_t column, bool is_plain) {
    if (const std::string_view cell = table_.field(column).text; is_plain) {
      out_.add(require_decimal(cell, table_.decimal_mark(), table_.place(column)));
    } else if (const std::optional<std::string_view> text = table_.number_text(column)) {
      out_.add(require_decimal(*text, '.', table_.place(column)));
    } else if (table_.missing_words().among_numbers(cell)) {
      out_.add_missing(table_.place(column));
    } else {
      table_.refuse_number(column);
    }
  }

  void take_gap(std::span<const int64_t> columns, const EmptyRows& empty, bool is_first) {
    const Gap& gap = table_.gap();
    const bool lines_count = empty.lines_are_missing && (!is_first || empty.leading_lines_count);
    const int64_t count = (empty.rows_are_missing ? gap.empty_rows : 0) + (lines_count ? gap.blank_lines : 0);
    add_missing(count, table_.place().line - count, columns);
  }

  void add_missing(int64_t count, int64_t line, std::span<const int64_t> columns) {
    for (int64_t i = 0; i < count; ++i) {
      for (const int64_t column : columns) out_.add_missing({input_.name(), line + i, column + 1});
      if (names_ != nullptr) add_name("");
    }
  }

  void add_name(std::string_view name) {
    name_bytes_ += static_cast<int64_t>(2 * sizeof(std::string) + name.size());
    input_.job().require_memory(name_bytes_, "the names of the rows");
    names_->emplace_back(name);
  }

  void refuse_dates(int64_t column) const {
    if (table_.profile(column).unit != kDateUnit) return;
    fail(GPUALGO_BAD_INPUT, "{}: the column {} holds dates, which cannot be summed", input_.name(),
         column_name(table_, column));
  }

  void check_unit(int64_t column, int64_t first) const {
    const ColumnProfile& profile = table_.profile(column);
    const std::string& first_unit = table_.profile(first).unit;
    refuse_dates(column);
    const bool is_bare_money =
        (profile.unit.empty() && is_currency(first_unit)) || (first_unit.empty() && is_currency(profile.unit));
    const bool is_empty = profile.kind != ColumnKind::numbers || table_.profile(first).kind != ColumnKind::numbers;
    if (profile.unit != first_unit && !is_bare_money && !is_empty) {
      fail(GPUALGO_BAD_INPUT, "{}: the columns {} and {} have different units, so their cells cannot be summed",
           input_.name(), column_name(table_, first), column_name(table_, column));
    }
    warn_of_unit(input_, profile.unit);
  }

  Input& input_;
  DelimitedReader& table_;
  DecimalList& out_;
  int64_t names_column_ = 0;
  std::vector<std::string>* names_ = nullptr;
  int64_t name_bytes_ = 0;
  int64_t times_column_ = 0;
  TimeOrder* order_ = nullptr;
};

// If rows have labels, a missing observation still has its date or name, so an empty row is only a spacer.
bool has_row_labels(const DelimitedReader& table) {
  for (int64_t column = 0; column < table.columns() && table.columns() > 1; ++column) {
    if (table.names_rows(column) || holds_labels(table.profile(column))) return true;
  }
  if (table.columns() == 1) return false;
  const std::string_view title = table.titles().empty() ? std::string_view() : table.titles()[0];
  return role_of_column(title, table.sample(0), table.sample(1)) == ColumnRole::axis ||
         is_axis(table.sample(0), table.sample(1));
}

// The columns that each hold a series, and so not the column `names`.
std::vector<int64_t> series_columns(const Input& input, mss_file_options_t format, const DelimitedReader& table,
                                    int64_t names) {
  if (names >= 0) format.row_names = MSS_TITLES_ABSENT;
  const Interval<int64_t> data = data_columns(input, format, table.titles(), samples_of(table));
  std::vector<int64_t> columns;
  for (int64_t column = 0; column < table.columns(); ++column) {
    if (column == names) continue;
    if (column >= data.start && column < data.end && !holds_labels(table.profile(column))) {
      columns.push_back(column);
    } else {
      input.job().warn(formatted("{}: the column {} is left out, as names, times or totals of the rows", input.name(),
                                 column_name(table, column)));
    }
  }
  return columns;
}

// The column that says when the rows are, or -1. The column of `names` is preferred, and dates are preferred to
// numbers.
int64_t times_column(const DelimitedReader& table, int64_t names, std::span<const int64_t> solved) {
  std::vector<int64_t> columns(static_cast<size_t>(table.columns()));
  std::iota(columns.begin(), columns.end(), 0);
  if (names >= 0) columns.insert(columns.begin(), names);
  for (const int64_t column : columns) {
    if (table.profile(column).unit == kDateUnit) return column;
  }
  for (const int64_t column : columns) {
    if (std::ranges::binary_search(solved, column)) continue;
    if (!table.titles().empty() && is_time_title(table.titles()[column])) return column;
    if ((column == names || column == 0) && holds_years(table.sample(column))) return column;
  }
  return -1;
}

void warn_of_order(const Input& input, const TimeOrder& order, const std::string& column) {
  if (order.runs_backwards()) {
    input.job().warn(
        formatted("{}: the rows run backwards in the column {}, so they are taken from the last to the "
                  "first, and position 0 is the last row",
                  input.name(), column));
  } else if (order.disorder_line() > 0) {
    input.job().warn(
        formatted("{}: the column {} is out of order here, but changes are taken from each row to the "
                  "next; sort the rows, and give each series a column of its own",
                  describe({input.name(), order.disorder_line()}), column));
  }
}

}  // namespace

TableOptions table_options(const mss_file_options_t& format) {
  TableOptions options;
  options.header.title_row = format.titles == MSS_TITLES_DETECT    ? TitleRow::detect
                             : format.titles == MSS_TITLES_PRESENT ? TitleRow::present
                                                                   : TitleRow::absent;
  options.spelling.decimal_mark = static_cast<char>(format.decimal_mark);
  if (format.missing_words != nullptr) options.spelling.missing_words = MissingWords(format.missing_words);
  return options;
}

void warn_of_unit(const Input& input, std::string_view unit) {
  if (unit == "%") input.job().warn(input.name() + ": percentages are read as fractions, so 1.2% is 0.012");
  if (unit.starts_with("h:m")) input.job().warn(input.name() + ": times are read as hours, so 1:30 is 1.5");
}

Interval<int64_t> data_columns(const Input& input, const mss_file_options_t& format,
                               std::span<const std::string> titles, std::span<const std::vector<const Cell*>> samples) {
  const auto title_of = [&](int64_t column) { return titles.empty() ? std::string_view() : titles[column]; };
  Interval<int64_t> data{0, std::ssize(samples)};
  if (titles.empty() && data.end > 3 && !samples[0].empty() && samples[0][0]->text.starts_with("chr")) {
    fail(GPUALGO_UNSUPPORTED, "{}: this file is in the BED or bedGraph format, and its positions cannot be summed",
         input.name());
  }
  if (format.row_names == MSS_TITLES_PRESENT && data.length() > 1) ++data.start;
  for (; format.row_names != MSS_TITLES_ABSENT && data.length() > 1; ++data.start) {
    const CellSample cells = samples[data.start];
    if (holds_labels(ColumnProfile(cells))) continue;
    if (!titles.empty() && names_rows(titles[data.start], data.start, cells)) continue;
    const ColumnRole role = role_of_column(title_of(data.start), cells, samples[data.start + 1]);
    if (role == ColumnRole::axis) continue;
    if (role == ColumnRole::data || format.row_names == MSS_TITLES_PRESENT) break;
    fail(GPUALGO_BAD_INPUT,
         "{}: column {} moves steadily from {}, so it may name the rows or be data; give --row-names yes or no",
         input.name(), data.start + 1, excerpt(cells[0]->text));
  }
  for (; data.length() > 1 && !titles.empty(); --data.end) {
    const int64_t last = data.end - 1;
    if (says_total(titles[last]) || (data.start > 0 && titles[last] == kPandasTotal)) continue;
    if (format.row_names == MSS_TITLES_ABSENT) break;
    const bool is_axis = role_of_column(titles[last], samples[last], samples[last - 1]) == ColumnRole::axis;
    if (!is_axis && !holds_labels(ColumnProfile(samples[last]))) break;
  }
  return data;
}

void read_column(Input& input, const mss_file_options_t& format, DecimalList& out) {
  DelimitedReader table(input, table_options(format));
  if (table.columns() == 0) return;
  const int64_t column = find_column(format.column, table.titles(), table.columns(), input.name());
  const EmptyRows empty{!has_row_labels(table), table.columns() == 1 && !table.is_double_spaced(), true};
  CellReader(input, table, out).read({&column, 1}, empty);
}

int64_t read_cells(Input& input, const mss_file_options_t& format, char separator, DecimalList& out) {
  TableOptions options = table_options(format);
  options.separator = separator;
  DelimitedReader table(input, options);
  const Interval<int64_t> data = data_columns(input, format, table.titles(), samples_of(table));
  for (int64_t column = 0; column < table.columns(); ++column) {
    if (column >= data.start && column < data.end) continue;
    input.job().warn(formatted("{}: the column {} is left out, as names, times or totals of the rows{}", input.name(),
                               column_name(table, column),
                               column < data.start ? "; --row-names no makes it data" : ""));
  }
  const bool is_column = table.columns() == 1;
  const bool has_cells = is_column && !table.titles().empty() && format.flatten == 0 && !table.is_double_spaced();
  std::vector<int64_t> columns(static_cast<size_t>(data.length()));
  std::iota(columns.begin(), columns.end(), data.start);
  if (!columns.empty()) CellReader(input, table, out).read(columns, {is_column, has_cells, false});
  return data.length();
}

NamedColumns read_named_columns(Input& input, const mss_file_options_t& format, bool checks_order, DecimalList& out) {
  DelimitedReader table(input, table_options(format));
  if (table.columns() == 0) return {};
  const auto find = [&](const char* name) { return find_column(name, table.titles(), table.columns(), input.name()); };
  const int64_t names = format.names_column != nullptr ? find(format.names_column) : -1;
  const std::vector<int64_t> columns =
      format.column != nullptr ? std::vector{find(format.column)} : series_columns(input, format, table, names);
  if (columns.empty()) fail(GPUALGO_BAD_INPUT, "{}: the table has no column of numbers to solve", input.name());
  if (columns.size() > 1 && format.every_column == 0) {
    fail(GPUALGO_BAD_INPUT, "{}: the table has {} columns of numbers; choose one with --column, or give --every-column",
         input.name(), columns.size());
  }
  NamedColumns named;
  for (const int64_t column : columns) {
    const bool has_title = !table.titles().empty() && !table.titles()[column].empty();
    named.titles.push_back(has_title ? table.titles()[column] : std::to_string(column + 1));
  }
  const EmptyRows empty{!has_row_labels(table), table.columns() == 1 && !table.is_double_spaced(), true};
  CellReader reader(input, table, out);
  if (names >= 0) reader.name_rows(names, named.row_names);
  TimeOrder order;
  const int64_t times = checks_order ? times_column(table, names, columns) : -1;
  if (times >= 0) reader.follow_times(times, order);
  reader.read(columns, empty, true);
  if (times >= 0) warn_of_order(input, order, column_name(table, times));
  named.runs_backwards = order.runs_backwards();
  return named;
}

}  // namespace gpualgo::mss
