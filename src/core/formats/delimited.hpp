// CSV and TSV as spreadsheets save them, one record at a time.
//
// The first lines decide the layout: the separator (tab, semicolon, bar, comma or runs of blanks), the decimal mark,
// the number of columns, and whether column titles and a caption stand above the data. Blank rows are passed over.
#pragma once

#include <cstdint>
#include <deque>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "core/input.hpp"
#include "core/text.hpp"

namespace gpualgo {

// The index of the column with this title, in any letter case, or else with this number counted from 1.
// `titles` may be empty. Fails with the choices, naming `file`.
int64_t find_column(std::string_view wanted, std::span<const std::string> titles, int64_t columns,
                    std::string_view file);

enum class TitleRow { detect, present, absent };

class DelimitedReader {
 public:
  // `known_titles` are those of a file that this one should resemble. They settle what text alone leaves open.
  explicit DelimitedReader(Input& input, TitleRow title_row = TitleRow::detect,
                           std::span<const std::string> known_titles = {});

  // 0 only if the file has no records at all.
  int64_t columns() const { return std::ssize(numeric_); }
  // One for each column, or none.
  const std::vector<std::string>& titles() const { return titles_; }
  // Whether at least half of the column's first values are numbers.
  bool looks_numeric(int64_t column) const { return numeric_[static_cast<size_t>(column)] != 0; }

  // Whether it has a first value at all. Ask before reading records.
  bool starts_filled(int64_t column) const;

  // Moves to the next data record; false at the end. Fails unless the record has columns() fields.
  bool next();
  // The same, and several times faster where most numbers are wanted: it parses them as it finds the fields.
  // Each column's entry of `numbers` is then its number<Real>(), or NaN if that is still to be asked.
  template <class Real>
  bool next(std::span<Real> numbers);
  // Without quotes and outer blanks; valid until next().
  std::string_view field(int64_t column) const { return fields_[static_cast<size_t>(column)]; }
  // The record's line, and the column counted from 1.
  Place place(int64_t column = -1) const { return {input_.name(), line_, column + 1}; }

  // The field as a float or double, or nothing if it is no number. Fails if the file mixes decimal marks, or if a
  // comma could as well separate thousands.
  template <class Real>
  std::optional<Real> number(int64_t column);
  // The same for callers that parse digits themselves: the field with a decimal point and no sign but "-".
  // Text that is no number comes back as it is. Valid until the next call.
  std::string_view number_text(int64_t column);

 private:
  struct Record {
    std::vector<std::string> fields;
    int64_t line;
  };

  std::optional<std::string_view> next_line();
  bool read_record(std::optional<std::string_view> line);
  bool check_width() const;
  template <class Real>
  bool split_plain(std::string_view line, std::span<Real> numbers);
  void choose_separator();
  void measure_columns();
  void take_titles(TitleRow title_row, std::span<const std::string> known_titles);
  void refuse_numbered_columns() const;
  bool holds_data(const Record& record) const;
  bool first_record_is_unique() const;
  void choose_decimal_mark();
  void settle_decimal_mark(int64_t column);

  Input& input_;
  LineReader lines_;
  std::deque<std::string> early_lines_;
  std::deque<Record> early_records_;
  int64_t lines_taken_ = 0;

  char separator_ = ',';
  char decimal_mark_ = 0;  // 0 until a number shows it.
  std::vector<uint8_t> numeric_;
  std::vector<std::string> titles_;

  int64_t line_ = 0;
  std::vector<std::string_view> fields_;
  // What fields_ and number_text() may point into.
  Record held_record_;
  std::string held_line_, joined_lines_, unescaped_, number_text_;
};

}  // namespace gpualgo
