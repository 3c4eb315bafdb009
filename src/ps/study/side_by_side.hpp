// This rank's share of a batch of runs, on its threads or devices.
#pragma once

#include <cstdint>
#include <functional>
#include <memory>
#include <optional>
#include <vector>

#include "ps/study/sampling.hpp"

namespace gpualgo::ps {

// What all runs of an ensemble have in common.
struct EnsemblePlan {
  std::shared_ptr<CompiledModel> compiled;
  Configuration initial;
  int64_t last_step;
  const Selection* selection;  // Null if the runs are only counted.
};

class SideBySide {
 public:
  // `on_gpu` counts only if the runs are of a fixed system. This rank will have `most_runs` at most.
  SideBySide(const Job& job, const EnsemblePlan& plan, bool on_gpu, int64_t most_runs);

  // Whether the runs of this plan go on arrays of counts. Any others are whole simulations.
  static bool uses_arrays(const EnsemblePlan& plan);

  bool is_on_gpu() const { return !devices_.empty(); }
  // The runs that keep all workers busy.
  int64_t width() const;

  // Adds the runs to `outcomes`, and calls `progress` from any thread with the number that are done. If some runs fail,
  // or need more than a worker's share of the machine, returns the lowest of their seeds.
  std::optional<int64_t> run(int64_t first_seed, int64_t count, Outcomes& outcomes,
                             const std::function<void(int64_t done)>& progress);

 private:
  // Each worker has one of the two, from its first task on.
  struct Worker {
    std::unique_ptr<Runs> runs;
    std::shared_ptr<ObjectScratch> scratch;
  };

  std::optional<int64_t> run_on_arrays(Worker& worker, int64_t first_seed, int64_t count, Outcomes& outcomes);
  std::optional<int64_t> run_simulations(Worker& worker, int64_t first_seed, int64_t count, Outcomes& outcomes);

  const Job& job_;
  const EnsemblePlan& plan_;
  std::optional<FixedSampler> sampler_;
  std::vector<int> devices_;
  std::vector<Worker> workers_;
  gpualgo_context alone_;  // The settings of a simulation that has one thread, and no ranks.
};

}  // namespace gpualgo::ps
