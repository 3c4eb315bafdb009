#include "cli/ps/totals.hpp"

#include <algorithm>
#include <array>
#include <map>
#include <utility>

#include "cli/output.hpp"
#include "cli/ps/model_options.hpp"

namespace cli {
namespace {

void write_rows(Json& json, std::span<const TotalRow> rows, bool with_steps) {
  json.begin_array();
  for (const TotalRow& row : rows) {
    json.begin_object();
    if (with_steps) json.field("step", row.step);
    json.field("label", row.label).field("environment", row.environment).field("object", row.object);
    json.field("mean", row.mean).field("deviation", row.deviation).end_object();
  }
  json.end_array();
}

// Above 2^53 a double has lost digits, so they must not look exact.
std::string rounded(double value) {
  return value < 1e5 || value > 0x1p53 ? formatted("{:.6g}", value) : formatted("{:.0f}", value);
}

// The names of a total, with "" for those that it lacks.
using Series = std::array<std::string_view, 3>;

Series series_of(const TotalRow& row) {
  return {row.environment != nullptr ? row.environment : "", row.label != nullptr ? row.label : "", row.object};
}

}  // namespace

bool TotalsOptions::are_wanted(const ps_model_t* model) const {
  return all || every || chooses_objects() || !labels.empty() || !csv.empty() || has_fixed_structure(model);
}

std::vector<Option> totals_options(TotalsOptions& options) {
  return {
      {"--totals", "List each object's count by label and environment; with --runs, its mean and deviation",
       &options.all},
      {"--every", "Also take the totals at the start, and after every so many steps", &options.every},
      {"--watch", "Take the totals of these objects only, such as hare or 'X{1,*}'", &options.watch},
      {"--sum", "Take one total of all the objects that match, such as 'X{1,*}'", &options.sums},
      {"--label", "Count only the membranes or neurons with these labels", &options.labels},
      {"--csv", "Write the totals to this file as a tidy table", &options.csv, FileRole::output},
  };
}

LibraryTotalsOptions::LibraryTotalsOptions(const TotalsOptions& options)
    : watch_(joined(options.watch, ",")), sums_(joined(options.sums, ",")), labels_(joined(options.labels, ",")) {
  options_.every = options.every.value_or(options.has_series() ? 1 : 0);
  options_.watch = watch_.c_str();
  options_.sums = sums_.c_str();
  options_.labels = labels_.c_str();
}

TotalsTable::TotalsTable(TotalsHandle totals) : totals_(std::move(totals)) {
  check(ps_totals_get_info(totals_, &info_));
  check(ps_totals_get_tally(totals_, &tally_));
  const auto size = static_cast<size_t>(info_.rows);
  std::vector<int64_t> steps(size);
  std::vector<int32_t> labels(size);
  std::vector<int32_t> environments(size);
  std::vector<int32_t> objects(size);
  std::vector<double> means(size);
  std::vector<double> deviations(size);
  check(ps_totals_get_rows(totals_, steps.data(), labels.data(), environments.data(), objects.data(), means.data(),
                           deviations.data(), info_.rows));
  const auto name = [&](int32_t number) { return ps_totals_name(totals_, number); };
  rows_.reserve(size);
  for (size_t i = 0; i < size; ++i) {
    rows_.push_back({steps[i], name(labels[i]), name(environments[i]), name(objects[i]), means[i], deviations[i]});
  }
}

void TotalsTable::add_zeros(std::span<TotalsTable* const> tables, int64_t every) {
  std::map<Series, size_t> numbers;
  std::vector<TotalRow> zeros;
  for (const TotalsTable* table : tables) {
    for (const TotalRow& row : table->rows_) {
      if (numbers.try_emplace(series_of(row), zeros.size()).second)
        zeros.push_back({0, row.label, row.environment, row.object});
    }
  }
  for (TotalsTable* table : tables) {
    if (table->last_rows().size() == zeros.size()) continue;
    const int64_t last_step = table->info_.last_step;
    std::vector<TotalRow> rows;
    auto next = table->rows_.begin();
    for (int64_t step = every > 0 ? 0 : last_step;; step += std::min(every, last_step - step)) {
      const size_t first = rows.size();
      for (const TotalRow& zero : zeros) rows.emplace_back(zero).step = step;
      for (; next != table->rows_.end() && next->step == step; ++next)
        rows[first + numbers.at(series_of(*next))] = *next;
      if (step == last_step) break;
    }
    table->rows_ = std::move(rows);
  }
}

std::span<const TotalRow> TotalsTable::last_rows() const {
  return {std::ranges::lower_bound(rows_, info_.last_step, {}, &TotalRow::step), rows_.end()};
}

void TotalsTable::write_fields(Json& json, const TotalsOptions& options) const {
  write_rows(json.key("totals"), last_rows(), /*with_steps=*/false);
  if (options.every) write_rows(json.key("series"), rows_, /*with_steps=*/true);
}

// What goes to a file, or was not asked for, is shown only in part.
void TotalsTable::print_rows(const TotalsOptions& options) const {
  constexpr size_t kMostUnaskedRows = 40;
  const bool has_file = !options.csv.empty() || !options.plot.empty();
  const bool with_steps = options.every && !has_file;
  const bool is_asked_for =
      options.all || ((with_steps || options.chooses_objects() || !options.labels.empty()) && !has_file);
  const std::span<const TotalRow> all = with_steps ? rows() : last_rows();
  const std::span<const TotalRow> shown = is_asked_for ? all : all.first(std::min(all.size(), kMostUnaskedRows));
  if (all.empty()) {
    print_text("\nEvery total is 0.\n");
    return;
  }
  const auto is_used = [&](const char* TotalRow::* name) {
    return std::ranges::any_of(shown, [&](const TotalRow& row) { return row.*name != nullptr; });
  };
  const bool with_environments = is_used(&TotalRow::environment);
  const bool with_labels = is_used(&TotalRow::label);
  std::vector<std::vector<std::string>> table;
  const auto add = [&](std::string step, const TotalRow& names, std::string mean, std::string deviation) {
    const auto text = [](const char* name) { return name != nullptr ? printable(name) : "-"; };
    std::vector<std::string>& cells = table.emplace_back();
    if (with_steps) cells.push_back(std::move(step));
    if (with_environments) cells.push_back(text(names.environment));
    if (with_labels) cells.push_back(text(names.label));
    cells.insert(cells.end(), {text(names.object), std::move(mean)});
    if (runs() > 1) cells.push_back(std::move(deviation));
  };
  add("step", {0, "label", "environment", "object"}, runs() > 1 ? "mean" : "count", "deviation");
  for (const TotalRow& row : shown) add(std::to_string(row.step), row, rounded(row.mean), rounded(row.deviation));
  print_text("\n");
  print_table(table);
  if (shown.size() < all.size()) print("and {} more, which --totals lists\n", all.size() - shown.size());
}

}  // namespace cli
