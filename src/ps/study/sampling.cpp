#include "ps/study/sampling.hpp"

#include <algorithm>
#include <map>
#include <utility>

#include "ps/model/subtree_pool.hpp"

namespace gpualgo::ps {
namespace {

// The totals of one configuration. A count stops at kMostCount.
class ConfigurationTotals {
 public:
  ConfigurationTotals(const Job& job, const Simulation& simulation, const Selection& selection)
      : job_(job), model_(simulation.model()), selection_(selection) {
    const HostBudget::Reading reading = simulation.begin_reading();
    const Configuration& configuration = simulation.computation().configuration;
    for (const auto& [object, count] : simulation.computation().environment) add({kNoLabel, kNoLabel, object}, count);
    if (configuration.subtrees) add_subtrees(*configuration.subtrees, configuration.root);
    const FixedSystem* const fixed = simulation.compiled().fixed();
    for (const Cohort& cohort : configuration.cohorts) {
      if (cohort.population) add_population(cohort.label, *cohort.population);
      for (int64_t member = cohort.members.begin; member < cohort.members.end; ++member) {
        poll_now_and_then(job, member);
        one_.clear();
        configuration.copy_whole({member, member + 1}, one_);
        add_terms(fixed != nullptr ? fixed->membranes()[member].environment : kNoLabel, cohort.label, one_.terms, 1);
      }
    }
  }

  void add_to(Outcomes& outcomes, const Sample& sample) const {
    for (const auto& [series, count] : totals_) {
      if (count == kMostCount) {
        fail(GPUALGO_OVERFLOW, "the total of {} reaches 2^127 - 1", excerpt(selection_.object_name(series.object)));
      }
      outcomes.moments(sample, series).add(count);
    }
  }

 private:
  void add(Series place, Count count) {
    if (count == 0) return;
    if (place.label == skin_label(model_)) place.label = model_.membranes[0].label;
    selection_.for_each_series(place, [&](const Series& series) {
      Count& total = totals_[series];
      total = capped_sum(total, count);
    });
  }

  void add_terms(LabelId environment, LabelId label, TermSpan terms, Count times) {
    for (const Term& term : terms) add({environment, label, term.object}, capped_product(term.count, times));
  }

  void add_population(LabelId label, const Population& population) {
    std::vector<CountQuery> queries;
    for (const Column& column : population.columns) {
      for (int place = 0; place < column.count.width(); ++place) {
        queries.push_back({column.count.digit(population.digits, place)});
      }
    }
    const std::vector<Count> counts = Circuit(job_, population.planes).count(queries);
    auto next = counts.begin();
    for (const Column& column : population.columns) {
      for (int place = 0; place < column.count.width(); ++place) {
        add({kNoLabel, label, column.object}, capped_product(*next++, Count{1} << place));
      }
    }
  }

  // A parent has a higher number than its children, so going down meets a node after all that contain it.
  void add_subtrees(const SubtreePool& pool, NodeId root) {
    std::vector<Count> copies(root + 1);
    copies[root] = 1;
    for (NodeId node = root; node >= 0; --node) {
      poll_now_and_then(job_, node);
      if (copies[node] == 0) continue;
      const Subtree subtree = pool[node];
      add_terms(kNoLabel, subtree.label, subtree.objects, copies[node]);
      for (const ChildLink& child : subtree.children) copies[child.node] += copies[node];
    }
  }

  const Job& job_;
  const Model& model_;
  const Selection& selection_;
  Membranes one_;
  std::map<Series, Count> totals_;
};

// Calls `reach` with each step at which totals are taken, until it returns true.
template <class Reach>
void for_each_sample(const Selection* selection, int64_t first_step, int64_t last_step, const Reach& reach) {
  if (selection == nullptr || selection->every() == 0) {
    reach(last_step);
    return;
  }
  for (int64_t step = first_step; !reach(step);) step = selection->next_sample(step, last_step);
}

}  // namespace

void sample_simulation(const Job& job, Simulation& simulation, int64_t last_step, const Selection* selection,
                       const Observers& observers, Outcomes& outcomes) {
  for_each_sample(selection, simulation.computation().steps, last_step, [&](int64_t step) {
    simulation.run(job, step == kInt64Max ? PS_UNTIL_HALTED : step - simulation.computation().steps, observers);
    const bool is_final = step == last_step || simulation.has_halted();
    if (selection != nullptr) ConfigurationTotals(job, simulation, *selection).add_to(outcomes, {step, is_final});
    return is_final;
  });
  outcomes.count(simulation.summary());
}

FixedSampler::FixedSampler(const Job& job, const FixedSystem& system, int64_t last_step, const Selection* selection)
    : job_(job),
      system_(system),
      last_step_(last_step),
      selection_(selection),
      initial_(system.state_of(system.initial(), 0)) {
  if (selection == nullptr) return;
  const auto add_probe = [&](const Series& series, std::span<const int32_t> slots) {
    series_.push_back(series);
    probes_.slots.insert(probes_.slots.end(), slots.begin(), slots.end());
    probes_.starts.push_back(std::ssize(probes_.slots));
  };
  std::map<Series, std::vector<int32_t>> sums;
  const Slots& slots = system.slots();
  for (int32_t membrane = 0; membrane <= slots.outside(); ++membrane) {
    const FixedMembrane own =
        membrane < slots.outside() ? system.membranes()[membrane] : FixedMembrane{kNoLabel, kNoLabel};
    for (int32_t slot = slots.starts[membrane]; slot < slots.starts[membrane + 1]; ++slot) {
      const Series place{own.environment, own.label, slots.objects[slot]};
      // Labels are unique, so only a sum has more than one slot.
      selection->for_each_series(place, [&](const Series& series) {
        series == place ? add_probe(series, {&slot, 1}) : sums[series].push_back(slot);
      });
    }
  }
  for (const auto& [series, summed] : sums) add_probe(series, summed);
}

std::optional<int64_t> FixedSampler::sample(Runs& runs, int64_t first_seed, int64_t count, Outcomes& outcomes) const {
  const int64_t at_once = system_.steps_at_once(runs.backend());
  std::span<const RunStatus> statuses;
  const auto first_with = [&](RunEnd end) {
    return std::ranges::find(statuses, end, &RunStatus::end) - statuses.begin();
  };
  runs.start(job_, initial_, first_seed, count);
  int64_t reached = 0;
  for_each_sample(selection_, 0, last_step_, [&](int64_t step) {
    do {
      job_.poll();
      reached += std::min(step - reached, at_once);
      statuses = runs.advance(job_, reached, {});
      if (first_with(RunEnd::failed) < count) return true;
    } while (reached < step && first_with(RunEnd::paused) < count);
    const Sample sample{step, step == last_step_ || first_with(RunEnd::paused) == count};
    runs.measure(job_, probes_, [&](int64_t probe) -> Moments& { return outcomes.moments(sample, series_[probe]); });
    return sample.is_final;
  });
  if (first_with(RunEnd::failed) < count) return first_seed + first_with(RunEnd::failed);
  for (int64_t run = 0; run < count; ++run) {
    outcomes.count({.steps = statuses[run].steps,
                    .competition_step = statuses[run].competition_step,
                    .seed = first_seed + run,
                    .stop = statuses[run].end == RunEnd::halted ? PS_STOP_HALTED : PS_STOP_STEP_LIMIT,
                    .backend = runs.backend()});
  }
  return std::nullopt;
}

}  // namespace gpualgo::ps
