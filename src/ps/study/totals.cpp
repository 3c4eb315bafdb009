#include "ps/study/totals.hpp"

#include <algorithm>
#include <set>
#include <tuple>
#include <utility>

#include "ps/study/sampling.hpp"

namespace gpualgo::ps {
namespace {

// The series that have a total, in order, each with the rest of its row.
struct SeriesList {
  std::vector<Series> series;
  std::vector<Totals::Row> rows;
};

SeriesList list_series(const Model& model, const Selection& selection, const Outcomes& outcomes, Names& names) {
  SeriesList list;
  list.series = selection.series_of_sums();
  for (const TotalEntry& entry : outcomes.entries()) list.series.push_back(entry.series);
  std::ranges::sort(list.series);
  list.series.erase(std::ranges::unique(list.series).begin(), list.series.end());
  const auto label = [&](LabelId id) { return id == kNoLabel ? PS_NONE : names.intern(model.labels[id]); };
  for (const Series& series : list.series) {
    list.rows.push_back(
        {0, label(series.label), label(series.environment), names.intern(selection.object_name(series.object))});
  }
  return list;
}

void require_room_for_rows(const Job& job, int64_t rows) {
  job.require_memory(saturating_product(rows, 2 * sizeof(Totals::Row)),
                     "the table of totals (watch fewer objects, or take totals less often)");
}

}  // namespace

// A series has a row at each sample from that of its first final total on.
void require_room_for_table(const Job& job, const Selection& selection, const Outcomes& outcomes, int64_t last_step) {
  if (selection.every() == 0 || last_step == kInt64Max) return;
  std::set<Series> series;
  int64_t latest = 0;
  for (const TotalEntry& entry : outcomes.entries()) {
    if (!entry.sample.is_final || entry.sample.step > last_step / 2) continue;
    series.insert(entry.series);
    latest = std::max(latest, entry.sample.step);
  }
  require_room_for_rows(job, saturating_product(std::ssize(series), (last_step - latest) / selection.every()));
}

Totals tabulate(const Job& job, const Model& model, const Selection& selection, const Outcomes& outcomes,
                int64_t first_step, int64_t last_step) {
  require_room_for_table(job, selection, outcomes, last_step);
  Totals totals;
  totals.tally = outcomes.tally();
  totals.runs = outcomes.runs();
  totals.last_step = last_step == kInt64Max ? totals.tally.most_steps : last_step;
  const SeriesList list = list_series(model, selection, outcomes, totals.names);
  std::vector<const TotalEntry*> by_step;
  for (const TotalEntry& entry : outcomes.entries()) by_step.push_back(&entry);
  std::ranges::sort(by_step, {}, [](const TotalEntry* entry) { return entry->sample.step; });

  std::vector<Moments> of_ended_runs(list.series.size());
  std::vector<Moments> of_others(list.series.size());
  auto next = by_step.begin();
  for (int64_t step = selection.every() > 0 ? first_step : totals.last_step;;) {
    job.poll();
    const bool is_last = step == totals.last_step;
    for (; next != by_step.end() && ((*next)->sample.step <= step || is_last); ++next) {
      const auto position = std::ranges::lower_bound(list.series, (*next)->series) - list.series.begin();
      ((*next)->sample.is_final ? of_ended_runs : of_others)[position].add((*next)->moments);
    }
    const size_t rows_before = totals.rows.size();
    for (size_t i = 0; i < list.series.size(); ++i) {
      if (of_others[i].is_zero() && of_ended_runs[i].is_zero() && !selection.is_chosen()) continue;
      Moments all = std::exchange(of_others[i], {});
      all.add(of_ended_runs[i]);
      Totals::Row& row = totals.rows.emplace_back(list.rows[i]);
      std::tie(row.step, row.mean, row.deviation) = std::tuple(step, all.mean(totals.runs), all.deviation(totals.runs));
    }
    if (is_last || (next == by_step.end() && totals.rows.size() == rows_before)) return totals;
    require_room_for_rows(job, std::ssize(totals.rows));
    step = selection.next_sample(step, totals.last_step);
  }
}

Totals run_for_totals(const Job& job, Simulation& simulation, int64_t max_steps, const ps_totals_options_t& options,
                      const Observers& observers) {
  const Selection selection(simulation.model(), options);
  const int64_t first_step = simulation.computation().steps;
  const int64_t last_step = max_steps < 0 ? kInt64Max : saturating_sum(first_step, max_steps);
  Outcomes outcomes(job);
  sample_simulation(job, simulation, last_step, &selection, observers, outcomes);
  Totals totals = tabulate(job, simulation.model(), selection, outcomes, first_step, last_step);
  totals.tally.seconds = simulation.summary().seconds;
  return totals;
}

}  // namespace gpualgo::ps
