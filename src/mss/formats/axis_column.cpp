#include "mss/formats/axis_column.hpp"

#include <algorithm>
#include <cmath>
#include <optional>
#include <vector>

#include "core/table/amount.hpp"

namespace gpualgo::mss {
namespace {

// The rows in which both columns hold a number.
struct ColumnPair {
  ColumnPair(CellSample column, CellSample neighbour) {
    for (size_t row = 0; row < column.size(); ++row) {
      const std::optional<double> own = value_of(*column[row]);
      const std::optional<double> other = value_of(*neighbour[row]);
      if (!own || !other) continue;
      values.push_back(*own);
      beside.push_back(*other);
    }
  }

  static std::optional<double> value_of(const Cell& cell) {
    if (is_missing(cell.kind)) return std::nullopt;
    const std::optional<Amount> amount = parse_amount(cell.text);
    if (!amount) return std::nullopt;
    return parse_real<double>(amount->by_point.empty() ? amount->by_comma : amount->by_point);
  }

  std::vector<double> values;
  std::vector<double> beside;
};

struct Steps {
  explicit Steps(const std::vector<double>& values) : count(std::max<int64_t>(std::ssize(values) - 1, 0)) {
    constexpr double kPrintedPrecision = 1e-3;
    for (int64_t i = 0; i < count; ++i) {
      const double step = values[i + 1] - values[i];
      rises += step > 0 ? 1 : 0;
      falls += step < 0 ? 1 : 0;
      are_equal =
          are_equal && step != 0 && std::abs(step - (values[1] - values[0])) <= kPrintedPrecision * std::abs(step);
    }
  }

  bool have_one_direction() const { return count > 0 && (rises == count || falls == count); }
  // Times may repeat, and positions start again with each chromosome.
  bool mostly_have_one_direction() const {
    return 4 * std::max(rises, falls) > count && 10 * std::min(rises, falls) < std::max(rises, falls);
  }

  int64_t count;
  int64_t rises = 0;
  int64_t falls = 0;
  bool are_equal = true;
};

bool is_whole(double value) { return value == std::floor(value); }

bool are_years(const std::vector<double>& values) {
  return std::ranges::all_of(values, [](double value) { return is_whole(value) && value >= 1800 && value <= 2200; });
}

// Whether the column is much larger than its neighbour, or is whole where its neighbour has fractions.
bool stands_apart(const ColumnPair& pair) {
  const double least = std::ranges::min(pair.values);
  const bool is_larger = std::ranges::all_of(pair.beside, [&](double other) { return 4 * std::abs(other) < least; });
  return is_larger || (std::ranges::all_of(pair.values, is_whole) && std::ranges::none_of(pair.beside, is_whole));
}

// If a smooth series is wrapped over several lines, each value is closer to the next on its line than to the one below.
bool keeps_in_step(const ColumnPair& pair) {
  int64_t near = 0;
  for (size_t i = 0; i + 1 < pair.values.size(); ++i) {
    const double step = pair.values[i + 1] - pair.values[i];
    const bool moves_alike = step * (pair.beside[i + 1] - pair.beside[i]) > 0;
    near += moves_alike && std::abs(pair.beside[i] - pair.values[i]) <= std::abs(step) ? 1 : 0;
  }
  return 4 * near >= 3 * (std::ssize(pair.values) - 1);
}

// The fewer the rows, the likelier it is that they rise by chance, and the more evidence is asked for.
bool is_steady(const ColumnPair& pair) {
  constexpr int64_t kStepsWithExceptions = 11;
  constexpr int64_t kStepsOfAnySize = 6;
  constexpr int64_t kStepsDownwards = 4;
  const Steps steps(pair.values);
  if (steps.count >= kStepsWithExceptions) return steps.mostly_have_one_direction();
  if (!steps.have_one_direction()) return false;
  if (steps.count >= kStepsOfAnySize || (steps.count >= kStepsDownwards && steps.are_equal)) return true;
  if (are_years(pair.values) && stands_apart(pair)) return true;
  if (steps.falls > 0 || pair.values[0] < 0) return false;
  if (steps.count == 1) return pair.values[1] - pair.values[0] == 1 && stands_apart(pair);
  return steps.are_equal || stands_apart(pair);
}

// "Year", "time (s)" or "time_ms", but not "day_1".
bool is_axis_title(std::string_view title) {
  const size_t end = std::min(title.find_first_of(" _(["), title.size());
  const std::string_view unit = trim(title.substr(end), " _()[]");
  return (unit.empty() || is_known_unit(unit)) &&
         is_among(title.substr(0, end),
                  " year yr quarter month week day date hour minute second time timestamp period epoch step frame "
                  "position pos ");
}

}  // namespace

bool holds_labels(const ColumnProfile& profile) {
  const bool holds_words = profile.kind == ColumnKind::words && !profile.only_missing_numbers;
  return holds_words || profile.unit == kDateUnit || profile.unit.starts_with("h:m");
}

bool is_axis(CellSample column, CellSample neighbour) {
  const ColumnPair pair(column, neighbour);
  return is_steady(pair) && !keeps_in_step(pair);
}

ColumnRole role_of_column(std::string_view title, CellSample column, CellSample neighbour) {
  const ColumnPair pair(column, neighbour);
  const Steps steps(pair.values);
  // Returns over a day or a week may have such titles too, but are fractions in no order.
  const bool is_whole_and_not_negative =
      std::ranges::all_of(pair.values, [](double value) { return is_whole(value) && value >= 0; });
  const bool rises = steps.mostly_have_one_direction() && steps.rises > steps.falls && pair.values[0] >= 0;
  if (is_axis_title(title) && (is_whole_and_not_negative || rises)) return ColumnRole::axis;
  if (steps.have_one_direction() && are_years(pair.values) && stands_apart(pair)) return ColumnRole::axis;
  // In a smooth surface or a multiplication table, the other columns rise as well.
  if (!is_steady(pair) || Steps(pair.beside).mostly_have_one_direction()) return ColumnRole::data;
  const bool counts = steps.are_equal && steps.count >= 3;
  return counts || stands_apart(pair) ? ColumnRole::unclear : ColumnRole::data;
}

bool is_time_title(std::string_view title) {
  return is_among(trim(title.substr(0, title.find_first_of(" _([")), "<>"),
                  " year yr month period date datetime time timestamp unix ");
}

bool holds_years(CellSample cells) {
  return std::ranges::all_of(cells, [](const Cell* cell) {
    const size_t digits = cell->text.size();
    return (digits == 4 || digits == 6 || digits == 8) && parse_integer(cell->text) &&
           are_years({parse_real<double>(cell->text.substr(0, 4)).value_or(0)});
  });
}

void TimeOrder::add(std::string_view cell, int64_t line) {
  if (cell.empty()) return;
  std::optional<Date> date = parse_date(cell);
  if (!date && is_letter(cell[0])) date = parse_date("1 " + std::string(cell));  // Spreadsheets write "Mar-24".
  if (!date && cell.size() >= 4 && cell.find_first_not_of("0123456789") >= 4) {
    if (const std::optional<double> number = parse_real<double>(cell)) date = Date{number, number};
  }
  if (!date) return;
  for (Reading& reading : readings_) {
    const std::optional<double> time = date->in_order(reading.order);
    reading.is_possible = reading.is_possible && time.has_value();
    if (reading.last && reading.first_rise == 0 && time > reading.last) reading.first_rise = line;
    if (reading.last && reading.first_fall == 0 && time < reading.last) reading.first_fall = line;
    reading.last = time;
  }
}

bool TimeOrder::runs_backwards() const {
  return std::ranges::none_of(readings_, [](const Reading& one) { return one.is_possible && one.first_fall == 0; }) &&
         std::ranges::any_of(readings_, [](const Reading& one) { return one.is_possible && one.first_rise == 0; });
}

int64_t TimeOrder::disorder_line() const {
  int64_t line = 0;
  for (const Reading& reading : readings_) {
    if (!reading.is_possible) continue;
    if (reading.first_rise == 0 || reading.first_fall == 0) return 0;
    line = std::max({line, reading.first_rise, reading.first_fall});
  }
  return line;
}

}  // namespace gpualgo::mss
