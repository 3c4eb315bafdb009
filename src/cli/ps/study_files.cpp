#include "cli/ps/study_files.hpp"

#include <algorithm>
#include <array>
#include <map>

#include "cli/numbers.hpp"
#include "cli/output.hpp"
#include "cli/plot.hpp"

namespace cli {
namespace {

std::string csv_of(const Sweep& sweep, std::span<const TotalsTable* const> tables) {
  constexpr std::array<std::string_view, 6> kColumns{"step", "environment", "label", "object", "mean", "deviation"};
  std::string text;
  for (const std::string& name : sweep.names()) {
    text += csv_field(std::ranges::find(kColumns, name) != kColumns.end() ? "parameter " + name : name) + ",";
  }
  for (const std::string_view column : kColumns) text.append(column).push_back(column == kColumns.back() ? '\n' : ',');
  const auto field = [](const char* name) { return name != nullptr ? csv_field(name) : ""; };
  for (size_t i = 0; i < tables.size(); ++i) {
    std::string values;
    for (const std::string& value : sweep.settings()[i])
      values += (parse_number<double>(value) ? value : csv_field(value)) + ",";
    for (const TotalRow& row : tables[i]->rows()) {
      text += formatted("{}{},{},{},{},{},{}\n", values, row.step, field(row.environment), field(row.label),
                        field(row.object), row.mean, row.deviation);
    }
  }
  return text;
}

std::string name_of(const TotalRow& row) {
  if (row.label == nullptr && row.environment == nullptr) return row.object;
  if (row.label == nullptr || row.environment == nullptr || row.label == row.environment) {
    return formatted("{} in {}", row.object, row.label != nullptr ? row.label : row.environment);
  }
  return formatted("{} in {},{}", row.object, row.label, row.environment);
}

// A sweep has a panel for each total, with a line for each setting. Otherwise the totals share panels.
std::vector<Plot> plots_of(const Sweep& sweep, std::span<const TotalsTable* const> tables) {
  constexpr size_t kLinesPerPanel = 5;
  constexpr size_t kMostPanels = 40;
  const bool is_sweep = !sweep.names().empty();
  const int64_t runs = tables[0]->runs();
  const std::string y_label = runs > 1 ? formatted("mean and deviation of {} runs", runs) : "count";
  std::map<std::string, size_t> numbers;  // Of the totals, in order of first appearance.
  std::vector<Plot> plots;
  for (size_t setting = 0; setting < tables.size(); ++setting) {
    for (const TotalRow& row : tables[setting]->rows()) {
      const std::string name = name_of(row);
      const size_t number = numbers.try_emplace(name, numbers.size()).first->second;
      const size_t panel = is_sweep ? number : number / kLinesPerPanel;
      if (panel >= kMostPanels) continue;
      if (panel == plots.size()) plots.push_back({is_sweep ? name : "Totals over time", "step", y_label});
      std::vector<PlotLine>& lines = plots[panel].lines;
      const size_t line = is_sweep ? setting : number % kLinesPerPanel;
      while (lines.size() <= line) lines.push_back({is_sweep ? sweep.describe(sweep.settings()[lines.size()]) : name});
      lines[line].points.push_back({static_cast<double>(row.step), row.mean, row.deviation});
    }
  }
  if (const size_t drawn = is_sweep ? kMostPanels : kMostPanels * kLinesPerPanel; numbers.size() > drawn) {
    warn(formatted("--plot draws only the first {} of {} totals; choose fewer, or add them up with --sum", drawn,
                   numbers.size()));
  }
  if (plots.empty()) plots.push_back({"Every total is 0", "step", y_label});
  for (Plot& plot : plots) plot.starts_at_zero = true;
  return plots;
}

}  // namespace

void save_study(const TotalsOptions& options, const Sweep& sweep, std::span<const TotalsTable* const> tables) {
  if (options.csv == "-") {
    print_text(csv_of(sweep, tables));
  } else if (!options.csv.empty()) {
    write_file(options.csv, csv_of(sweep, tables));
  }
  if (!options.plot.empty()) save_plots(options.plot, plots_of(sweep, tables));
}

}  // namespace cli
