// Series and matrices in tables, read by the rules that all of the library's tables follow.
#pragma once

#include <cstdint>
#include <span>
#include <string>
#include <vector>

#include "core/table/delimited.hpp"
#include "gpualgo/mss.h"
#include "mss/formats/decimals.hpp"

namespace gpualgo::mss {

TableOptions table_options(const mss_file_options_t& format);

// Tells the user if numbers in this unit are not summed as they are written.
void warn_of_unit(const Input& input, std::string_view unit);

// The columns [first, end) that hold a matrix. Row names, remarks and totals stand on either side.
// `titles` may be empty, and `samples` has the first cells of each column. Fails if the first column could be
// either data or row names.
Interval<int64_t> data_columns(const Input& input, const mss_file_options_t& format,
                               std::span<const std::string> titles, std::span<const std::vector<const Cell*>> samples);

// Reads the column that `format` names.
void read_column(Input& input, const mss_file_options_t& format, DecimalList& out);

struct NamedColumns {
  std::vector<std::string> titles;     // Of the columns that were read; a column without one has its number.
  std::vector<std::string> row_names;  // Empty unless the format has a `names_column`.
  bool runs_backwards = false;         // The rows go from the newest to the oldest.
};

// Reads the chosen column, or all columns of numbers row after row. With `checks_order`, warns unless the rows go
// forwards in time.
NamedColumns read_named_columns(Input& input, const mss_file_options_t& format, bool checks_order, DecimalList& out);

// Reads all data_columns(), row after row, and returns the number of those columns. `separator` is 0 to detect it.
int64_t read_cells(Input& input, const mss_file_options_t& format, char separator, DecimalList& out);

}  // namespace gpualgo::mss
