// Runs go in batches, which the ranks split. After each batch every rank has the outcomes of all runs so far, and those
// runs are the first ones, so a checkpoint needs only their number.
#include "ps/study/ensemble.hpp"

#include <algorithm>
#include <optional>

#include "core/cluster/ranks.hpp"
#include "core/hardware/device.hpp"
#include "ps/formats/model_archive.hpp"
#include "ps/study/ensemble_checkpoint.hpp"
#include "ps/study/side_by_side.hpp"
#include "ps/tuning.hpp"

namespace gpualgo::ps {
namespace {

class Ensemble {
 public:
  Ensemble(const Job& job, const EnsemblePlan& plan, int64_t first_seed, int64_t runs, Outcomes& done)
      : job_(job),
        plan_(plan),
        first_seed_(first_seed),
        runs_(runs),
        done_(done),
        is_automatic_(job.backend() == GPUALGO_BACKEND_AUTO && job.devices().empty() && rank_count(job) == 1),
        on_gpu_(job.backend() == GPUALGO_BACKEND_CUDA ||
                (job.backend() == GPUALGO_BACKEND_AUTO && !job.devices().empty())),
        goes_alone_(!SideBySide::uses_arrays(plan)) {}

  int64_t left() const { return runs_ - done_.runs(); }

  // The first batch is one run, which shows what the others will be like.
  void run_batch() {
    job_.report("runs", done_.runs(), runs_);
    Outcomes batch(job_, 3);
    if (goes_alone_) {
      const Count peak = run_alone(next_seed(), batch);
      goes_alone_ = !is_first_ || peak > kMostMembranesSideBySide / 4;
    } else if (!run_side_by_side(batch)) {
      return;
    }
    // A run without competition drew nothing, so every other seed would repeat it.
    done_.merge(batch, batch.runs() == 1 && batch.tally().competed == 0 ? left() : 1);
    is_first_ = false;
  }

 private:
  // What a rank tells the others of its share of a batch.
  struct Report {
    ps_tally_t tally;
    bool has_failed;
    int64_t failed_seed;
    int64_t width;
    double seconds;
  };

  int64_t next_seed() const { return first_seed_ + done_.runs(); }

  // One simulation has all the threads, devices and ranks. Returns its peak of membranes.
  Count run_alone(int64_t seed, Outcomes& outcomes) {
    if (!scratch_) scratch_ = std::make_shared<ObjectScratch>(plan_.compiled->model());
    Simulation simulation(job_, plan_.compiled, plan_.initial, {.seed = seed, .policy = PS_POLICY_RANDOM});
    simulation.share_scratch(scratch_);
    try {
      sample_simulation(job_, simulation, plan_.last_step, plan_.selection, {}, outcomes);
    } catch (const Error& error) {
      fail(error.status(), "seed {}, {}", seed, error.what());
    }
    return simulation.computation().peak_membranes;
  }

  Report run_own_share(int64_t count, Outcomes& outcomes) {
    const int64_t ranks = rank_count(job_);
    if (!workers_) workers_.emplace(job_, plan_, on_gpu_, ceil_div(left(), ranks));
    const int64_t first = split_point(count, ranks, rank_of(job_));
    const int64_t own = split_point(count, ranks, rank_of(job_) + 1) - first;
    const Stopwatch stopwatch;
    const auto progress = [&](int64_t finished) {
      job_.report("runs", done_.runs() + std::min(finished * ranks, count), runs_);
    };
    const std::optional<int64_t> failed =
        own > 0 ? workers_->run(next_seed() + first, own, outcomes, progress) : std::nullopt;
    return {outcomes.tally(), failed.has_value(), failed.value_or(0), workers_->width(), stopwatch.seconds()};
  }

  // Returns false if the batch must be run again in another way.
  bool run_side_by_side(Outcomes& batch) {
    const int64_t count = std::min(batch_size_, left());
    Outcomes own(job_, 3);
    Report mine{};
    const auto work = [&] { mine = run_own_share(count, own); };
    if (!is_automatic_) {
      work();
    } else if (!try_on_device(job_, work)) {
      change_workers(/*on_gpu=*/false);
      return false;
    }
    const std::vector<Report> reports = gather_values(job_, mine);
    if (const auto failure = std::ranges::find_if(reports, &Report::has_failed); failure != reports.end()) {
      // This throws the reason, unless the run only needed more of the machine.
      change_workers(on_gpu_);
      run_alone(failure->failed_seed, batch);
      goes_alone_ = true;
      return false;
    }
    int64_t width = 0;
    double seconds = 0;
    for (size_t rank = 0; const std::vector<TotalEntry>& entries : gather_arrays(job_, own.entries())) {
      const Report& report = reports[rank++];
      batch.merge(report.tally, entries);
      width += report.width;
      seconds = std::max(seconds, report.seconds);
    }
    constexpr int64_t kGrowth = 4;
    batch_size_ = std::max(width, seconds < kBatchSeconds ? saturating_product(count, kGrowth) : count);
    const double seconds_per_run = seconds / static_cast<double>(std::max(count, width));
    if (batch.tally().competed > 0 && should_move_to_gpu(left() - count, seconds_per_run))
      change_workers(/*on_gpu=*/true);
    return true;
  }

  bool should_move_to_gpu(int64_t runs, double seconds_per_run) const {
    if (!is_automatic_ || on_gpu_ || !SideBySide::uses_arrays(plan_)) return false;
    if (runs < kFewestRunsForGpu && !plan_.compiled->fixed()->is_large()) return false;
    const double to_start = cuda_is_warm() ? 0 : kCudaStartSeconds;
    return static_cast<double>(runs) * seconds_per_run > kSecondsWorthGpu + 2 * to_start && auto_finds_device(job_);
  }

  void change_workers(bool on_gpu) {
    workers_.reset();
    on_gpu_ = on_gpu;
    batch_size_ = 1;
  }

  const Job& job_;
  const EnsemblePlan& plan_;
  int64_t first_seed_;
  int64_t runs_;
  Outcomes& done_;
  bool is_automatic_;
  bool on_gpu_;
  bool goes_alone_;
  bool is_first_ = true;
  int64_t batch_size_ = 1;
  std::shared_ptr<ObjectScratch> scratch_;
  std::optional<SideBySide> workers_;
};

}  // namespace

Totals run_ensemble(const Job& job, const Model& model, int64_t runs, int64_t max_steps,
                    const ps_ensemble_options_t& options, const ps_totals_options_t& totals_options) {
  const Selection selection(model, totals_options);
  const bool takes_totals = options.tally_only == 0;
  const std::shared_ptr<CompiledModel> compiled = compile(job, model);
  const Stopwatch stopwatch;
  const EnsemblePlan plan{compiled, compiled->ensemble_start(job.backend() == GPUALGO_BACKEND_REFERENCE),
                          max_steps < 0 ? kInt64Max : max_steps, takes_totals ? &selection : nullptr};

  const bool has_file = options.checkpoint_path != nullptr || options.resume_path != nullptr;
  const std::string setting =
      formatted("{} {} {}", options.first_seed, max_steps, takes_totals ? selection.text() : "");
  EnsembleCheckpoint checkpoint(job, options, has_file ? fingerprint_of(job, model, setting) : 0);
  Outcomes done(job, 3);
  checkpoint.resume(done, {model.labels.size(), model.labels.size(), selection.objects()});
  if (done.runs() > runs) {
    fail(GPUALGO_INVALID_ARGUMENT, "{}: it holds {} runs, which is more than the {} that are asked for",
         options.resume_path, done.runs(), runs);
  }

  try {
    for (Ensemble ensemble(job, plan, options.first_seed, runs, done); ensemble.left() > 0;) {
      const bool is_first = done.runs() == 0;
      ensemble.run_batch();
      if (is_first) require_room_for_table(job, selection, done, plan.last_step);
      checkpoint.save_if_due(done);
    }
  } catch (const Error& error) {
    if (!checkpoint.save(done)) throw;
    fail(error.status(), "{}; {} runs are saved in {}", error.what(), done.runs(), options.checkpoint_path);
  }
  checkpoint.save(done);
  Totals totals = tabulate(job, model, selection, done, 0, plan.last_step);
  totals.tally.seconds = stopwatch.seconds();
  return totals;
}

}  // namespace gpualgo::ps
