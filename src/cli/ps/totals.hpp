// The options that choose totals, and a table of totals as JSON and as text.
#pragma once

#include <gpualgo/ps_study.h>

#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "cli/command.hpp"
#include "cli/json.hpp"

namespace cli {

using TotalsHandle = Handle<ps_totals_t, ps_totals_destroy>;

struct TotalsOptions {
  bool all = false;
  std::optional<int64_t> every;
  std::vector<std::string> watch;
  std::vector<std::string> sums;
  std::vector<std::string> labels;
  std::string csv;
  std::string plot;  // --plot, if it is to draw the totals.

  bool chooses_objects() const { return !watch.empty() || !sums.empty(); }
  bool has_series() const { return every || !plot.empty(); }
  // Totals are the result of a probabilistic or spiking system, so those need no option.
  bool are_wanted(const ps_model_t* model) const;
};

std::vector<Option> totals_options(TotalsOptions& options);

// The options as the library takes them.
class LibraryTotalsOptions {
 public:
  explicit LibraryTotalsOptions(const TotalsOptions& options);
  LibraryTotalsOptions(const LibraryTotalsOptions&) = delete;
  LibraryTotalsOptions& operator=(const LibraryTotalsOptions&) = delete;
  ~LibraryTotalsOptions() = default;

  const ps_totals_options_t* get() const { return &options_; }

 private:
  std::string watch_;
  std::string sums_;
  std::string labels_;
  ps_totals_options_t options_ = GPUALGO_INIT(ps_totals_options_t);
};

// The names may be null.
struct TotalRow {
  int64_t step;
  const char* label;
  const char* environment;
  const char* object;
  double mean;
  double deviation;
};

class TotalsTable {
 public:
  explicit TotalsTable(TotalsHandle totals);

  // Gives each table of a sweep, as zeros, the watched totals that only others have. The tables then share their names.
  static void add_zeros(std::span<TotalsTable* const> tables, int64_t every);

  const ps_tally_t& tally() const { return tally_; }
  int64_t runs() const { return info_.runs; }
  std::span<const TotalRow> rows() const { return rows_; }
  std::span<const TotalRow> last_rows() const;

  // Adds `totals`, and under --every `series`, to an open object.
  void write_fields(Json& json, const TotalsOptions& options) const;
  void print_rows(const TotalsOptions& options) const;

 private:
  TotalsHandle totals_;  // It owns the names.
  ps_totals_info_t info_ = GPUALGO_INIT(ps_totals_info_t);
  ps_tally_t tally_ = GPUALGO_INIT(ps_tally_t);
  std::vector<TotalRow> rows_;
};

}  // namespace cli
