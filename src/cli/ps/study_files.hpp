// The files of a study: its totals as a tidy table, and as a plot over time.
#pragma once

#include <span>

#include "cli/ps/sweep.hpp"
#include "cli/ps/totals.hpp"

namespace cli {

// Writes --csv and --plot, if they are given. There is a table for each setting of the sweep.
void save_study(const TotalsOptions& options, const Sweep& sweep, std::span<const TotalsTable* const> tables);

}  // namespace cli
