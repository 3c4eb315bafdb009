#include "ps/study/side_by_side.hpp"

#include <algorithm>
#include <atomic>
#include <mutex>
#include <new>

#include "core/call/parallel.hpp"
#include "core/hardware/device.hpp"
#include "ps/tuning.hpp"

namespace gpualgo::ps {

bool SideBySide::uses_arrays(const EnsemblePlan& plan) {
  return plan.compiled->fixed() != nullptr && !plan.compiled->fixed()->can_answer();
}

SideBySide::SideBySide(const Job& job, const EnsemblePlan& plan, bool on_gpu, int64_t most_runs)
    : job_(job), plan_(plan) {
  const FixedSystem* const fixed = plan.compiled->fixed();
  int64_t workers = job.backend() == GPUALGO_BACKEND_REFERENCE ? 1 : std::min<int64_t>(job.threads(), most_runs);
  if (uses_arrays(plan)) {
    sampler_.emplace(job, *fixed, plan.last_step, plan.selection);
    constexpr int64_t kBytesPerPart = 64;  // An upper bound, for each slot, rule and synapse of a run.
    workers = std::min(workers, job.memory_limit() / (kBytesPerPart * (fixed->size() + fixed->slots().size())));
    if (on_gpu) devices_ = shard_devices(job);
  }
  workers_.resize(is_on_gpu() ? devices_.size() : std::max<int64_t>(workers, 1));
  if (is_on_gpu()) {
    const int64_t each = ceil_div(most_runs, std::ssize(devices_));
    for (size_t i = 0; i < devices_.size(); ++i) workers_[i].runs = fixed->cuda_runs(job, devices_[i], each);
  }
  const bool names_devices = job.backend() == GPUALGO_BACKEND_CUDA || !job.devices().empty();
  alone_.backend = job.backend();
  if (job.backend() == GPUALGO_BACKEND_AUTO)
    alone_.backend = names_devices ? GPUALGO_BACKEND_CUDA : GPUALGO_BACKEND_CPU;
  if (alone_.backend == GPUALGO_BACKEND_CUDA) alone_.devices = {shard_devices(job).front()};
  alone_.threads = 1;
  alone_.memory_limit = std::max<int64_t>(job.memory_limit() / std::ssize(workers_), 1);
  alone_.vectors = job.wants_portable_code() ? GPUALGO_VECTORS_PORTABLE : job.vectors();
}

int64_t SideBySide::width() const {
  int64_t runs = 0;
  for (const Worker& worker : workers_) runs += worker.runs ? worker.runs->capacity() : 1;
  return runs;
}

std::optional<int64_t> SideBySide::run_on_arrays(Worker& worker, int64_t first_seed, int64_t count,
                                                 Outcomes& outcomes) {
  const FixedSystem& system = *plan_.compiled->fixed();
  if (!worker.runs) {
    worker.runs = job_.backend() == GPUALGO_BACKEND_REFERENCE ? system.reference_run() : system.cpu_run(job_);
  }
  for (int64_t done = 0; done < count; done += worker.runs->capacity()) {
    int64_t runs = std::min(worker.runs->capacity(), count - done);
    std::optional<int64_t> lowest;
    // Runs on a GPU stop at the first failure, but a lower seed might have failed later.
    while (runs > 0) {
      const std::optional<int64_t> failed = sampler_->sample(*worker.runs, first_seed + done, runs, outcomes);
      if (failed) lowest = failed;
      runs = failed ? *failed - (first_seed + done) : 0;
    }
    if (lowest) return lowest;
  }
  return std::nullopt;
}

std::optional<int64_t> SideBySide::run_simulations(Worker& worker, int64_t first_seed, int64_t count,
                                                   Outcomes& outcomes) {
  if (!worker.scratch) worker.scratch = std::make_shared<ObjectScratch>(plan_.compiled->model());
  const Job job(&alone_);
  for (int64_t run = 0; run < count; ++run) {
    try {
      Simulation simulation(job, plan_.compiled, plan_.initial, {.seed = first_seed + run, .policy = PS_POLICY_RANDOM});
      simulation.share_scratch(worker.scratch);
      const auto watch = [&] {
        job_.poll();
        if (simulation.computation().peak_membranes <= kMostMembranesSideBySide) return;
        fail(GPUALGO_OUT_OF_MEMORY, "the run is too large to go beside others");
      };
      sample_simulation(job, simulation, plan_.last_step, plan_.selection, {.between_steps = watch}, outcomes);
    } catch (const Error& error) {
      if (error.status() == GPUALGO_CANCELLED) throw;
      return first_seed + run;
    }
  }
  return std::nullopt;
}

std::optional<int64_t> SideBySide::run(int64_t first_seed, int64_t count, Outcomes& outcomes,
                                       const std::function<void(int64_t done)>& progress) {
  constexpr int64_t kTasksPerThread = 16;
  const auto workers = static_cast<int>(workers_.size());
  const int64_t tasks = std::min(count, is_on_gpu() ? workers : workers * kTasksPerThread);
  std::vector<Outcomes> parts(workers, Outcomes(job_, workers + 2));
  std::atomic<int64_t> done = 0;
  std::mutex mutex;
  std::optional<int64_t> lowest_failure;
  parallel_for(job_, workers, tasks, [&](int64_t task, int thread) {
    const int64_t seed = first_seed + split_point(count, tasks, task);
    const int64_t runs = split_point(count, tasks, task + 1) - split_point(count, tasks, task);
    if (const std::scoped_lock lock(mutex); lowest_failure && *lowest_failure < seed) return;
    const int64_t own = is_on_gpu() ? task : thread;
    const std::optional<int64_t> failed = sampler_ ? run_on_arrays(workers_[own], seed, runs, parts[own])
                                                   : run_simulations(workers_[own], seed, runs, parts[own]);
    progress(done += runs);
    const std::scoped_lock lock(mutex);
    if (failed) lowest_failure = std::min(*failed, lowest_failure.value_or(kInt64Max));
  });
  for (const Outcomes& part : parts) outcomes.merge(part);
  return lowest_failure;
}

}  // namespace gpualgo::ps
