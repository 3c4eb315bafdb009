#include "ps/run/ensemble.hpp"

#include <algorithm>

#include "ps/run/simulation.hpp"

namespace gpualgo::ps {

ps_tally_t run_ensemble(const Job& job, const Model& model, int64_t first_seed, int64_t runs, int64_t max_steps) {
  const Stopwatch stopwatch;
  ps_tally_t tally{.fewest_steps = kInt64Max};
  const std::shared_ptr<CompiledModel> compiled = compile(model);
  const Configuration initial = compiled->ensemble_start(job.backend() == GPUALGO_BACKEND_REFERENCE);
  const auto scratch = std::make_shared<ObjectScratch>(compiled->model());
  for (int64_t run = 0; run < runs;) {
    const int64_t seed = first_seed + run;
    Simulation simulation(job, compiled, initial, {.seed = seed, .policy = PS_POLICY_RANDOM});
    simulation.share_scratch(scratch);
    try {
      simulation.run(job, max_steps);
    } catch (const Error& error) {
      fail(error.status(), "seed {}, {}", seed, error.what());
    }
    const ps_summary_t summary = simulation.summary();
    // A run without competition drew nothing, so every other seed would repeat it.
    const int64_t alike = summary.competition_step == 0 ? runs - run : 1;
    const auto count = [&](int64_t& total, int64_t& example) {
      if (total == 0) example = seed;
      total += alike;
    };
    if (summary.stop != PS_STOP_HALTED) {
      count(tally.unfinished, tally.unfinished_seed);
    } else if (summary.answer == PS_ANSWER_YES) {
      count(tally.yes, tally.yes_seed);
    } else if (summary.answer == PS_ANSWER_NO) {
      count(tally.no, tally.no_seed);
    } else {
      count(tally.unanswered, tally.unanswered_seed);
    }
    if (summary.competition_step > 0) ++tally.competed;
    tally.fewest_steps = std::min(tally.fewest_steps, summary.steps);
    tally.most_steps = std::max(tally.most_steps, summary.steps);
    tally.backend = summary.backend;
    run += alike;
  }
  tally.seconds = stopwatch.seconds();
  return tally;
}

}  // namespace gpualgo::ps
