// Columns that say where a row lies, such as years, times or positions, and so must not be summed.
#pragma once

#include <array>
#include <optional>
#include <string_view>

#include "core/table/column_profile.hpp"

namespace gpualgo::mss {

// Whether the cells name or date their rows by their spelling alone.
bool holds_labels(const ColumnProfile& profile);

// Whether a column rises steadily while its neighbour does not. In one series wrapped over several lines, both would
// rise. Both samples have a cell for each row. A falling column counts too, but needs more rows.
bool is_axis(CellSample column, CellSample neighbour);

// Whether a column says when its rows are, although its cells are no dates: by its title, or by holding years, perhaps
// with their months and days, as in 20240131.
bool is_time_title(std::string_view title);
bool holds_years(CellSample cells);

// Follows a column of times from row to row. Dates such as 01/02/2024 run forwards if they do so with either the day or
// the month first. Cells that are no times are passed over.
class TimeOrder {
 public:
  void add(std::string_view cell, int64_t line);

  bool runs_backwards() const;
  // The first line by which the times have both risen and fallen, or 0.
  int64_t disorder_line() const;

 private:
  struct Reading {
    DateOrder order;
    std::optional<double> last;
    bool is_possible = true;
    int64_t first_rise = 0;  // A line, or 0.
    int64_t first_fall = 0;
  };
  std::array<Reading, 2> readings_{{{DateOrder::day_first}, {DateOrder::month_first}}};
};

// What a column at the edge of a matrix is.
enum class ColumnRole { data, axis, unclear };
ColumnRole role_of_column(std::string_view title, CellSample column, CellSample neighbour);

}  // namespace gpualgo::mss
