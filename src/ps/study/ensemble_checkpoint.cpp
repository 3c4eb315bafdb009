#include "ps/study/ensemble_checkpoint.hpp"

#include <algorithm>
#include <filesystem>
#include <limits>
#include <utility>

#include "core/cluster/ranks.hpp"
#include "core/io/archive.hpp"
#include "ps/run/checkpoint.hpp"

namespace gpualgo::ps {
namespace {

constexpr ArchiveKind kEnsemble{kEnsembleSignature, "checkpoint of an ensemble", 1};
constexpr double kUsualInterval = 180;

void write_ensemble(ArchiveWriter& archive, int64_t position, uint64_t fingerprint, const ps_tally_t& tally,
                    std::span<const TotalEntry> entries) {
  archive.write(position);
  archive.write(fingerprint);
  for (const auto [count, seed] : kEndings) {
    archive.write(tally.*count);
    archive.write(tally.*seed);
  }
  for (const int64_t number : {tally.competed, tally.fewest_steps, tally.most_steps, int64_t{tally.backend}}) {
    archive.write(number);
  }
  archive.write<int64_t>(std::ssize(entries));
  for (const auto& [sample, series, moments] : entries) {
    for (const int64_t number : {sample.step, int64_t{sample.is_final ? 1 : 0}, int64_t{series.environment},
                                 int64_t{series.label}, int64_t{series.object}}) {
      archive.write(number);
    }
    for (const uint64_t word : moments.sum.words) archive.write(word);
    for (const uint64_t word : moments.squares.words) archive.write(word);
  }
}

ps_tally_t read_tally(ArchiveReader& archive) {
  auto tally = GPUALGO_INIT(ps_tally_t);
  int64_t runs = 0;
  for (const auto [count, seed] : kEndings) {
    runs += tally.*count = archive.read_between(0, kInt64Max - runs, "a number of runs");
    tally.*seed = archive.read<int64_t>();
  }
  tally.competed = archive.read_between(0, runs, "the runs with competition");
  tally.fewest_steps = archive.read_between(0, kInt64Max, "the steps of a run");
  tally.most_steps = archive.read_between(0, kInt64Max, "the steps of a run");
  tally.backend = static_cast<gpualgo_backend_t>(archive.read_between(0, GPUALGO_BACKEND_SYMBOLIC, "a back end"));
  return tally;
}

std::vector<TotalEntry> read_entries(ArchiveReader& archive) {
  const auto name = [&](int32_t lowest) {
    return static_cast<int32_t>(archive.read_between(lowest, INT32_MAX, "a name"));
  };
  std::vector<TotalEntry> entries;
  for (int64_t left = archive.read_count(sizeof(TotalEntry), "totals"); left > 0; --left) {
    TotalEntry& entry = entries.emplace_back();
    entry.sample = {archive.read_between(0, kInt64Max, "a step"), archive.read_between(0, 1, "a flag") == 1};
    entry.series = {name(kNoLabel), name(kNoLabel), name(0)};
    for (uint64_t& word : entry.moments.sum.words) word = archive.read<uint64_t>();
    for (uint64_t& word : entry.moments.squares.words) word = archive.read<uint64_t>();
  }
  return entries;
}

}  // namespace

EnsembleCheckpoint::EnsembleCheckpoint(const Job& job, const ps_ensemble_options_t& options, uint64_t fingerprint)
    : job_(job),
      resume_path_(options.resume_path != nullptr ? options.resume_path : ""),
      path_(options.checkpoint_path != nullptr && rank_of(job) == 0 ? options.checkpoint_path : ""),
      interval_(options.checkpoint_seconds > 0 ? options.checkpoint_seconds : kUsualInterval),
      position_(options.sweep_position),
      fingerprint_(fingerprint) {
  if (path_.empty()) return;
  if (std::error_code unknown; std::filesystem::is_other(path_, unknown)) {
    interval_ = std::numeric_limits<double>::infinity();  // A pipe or device can take only one checkpoint.
    return;
  }
  const AtomicFile trial(path_);
}

void EnsembleCheckpoint::resume(Outcomes& outcomes, const Series& bounds) {
  if (resume_path_.empty()) return;
  Input input = Input::open(job_, resume_path_);
  ArchiveReader archive(input, kEnsemble);
  for (int64_t left = archive.read_count(sizeof(ps_tally_t), "ensembles"); left > 0; --left) {
    Saved& saved = others_[archive.read_between(0, kInt64Max, "a place in the sweep")];
    saved.fingerprint = archive.read<uint64_t>();
    saved.tally = read_tally(archive);
    saved.entries = read_entries(archive);
  }
  archive.finish();
  const auto own = others_.extract(position_);
  if (!own) return;
  if (own.mapped().fingerprint != fingerprint_) {
    fail(GPUALGO_BAD_INPUT, "{}: it was saved with another model, or with other parameters, seed, steps or totals",
         resume_path_);
  }
  for (const auto& [sample, series, moments] : own.mapped().entries) {
    if (std::max(series.environment, series.label) >= bounds.label || series.object >= bounds.object) {
      archive.fail_damaged("a total is of no object or label of the model");
    }
  }
  outcomes.merge(own.mapped().tally, own.mapped().entries);
}

void EnsembleCheckpoint::save_if_due(const Outcomes& outcomes) {
  if (since_last_save_.seconds() < interval_) return;
  save(outcomes);
  since_last_save_ = {};
}

bool EnsembleCheckpoint::save(const Outcomes& outcomes) {
  if (path_.empty()) return false;
  try {
    const Job never_cancelled;
    ArchiveWriter archive(never_cancelled, path_, kEnsemble);
    archive.write<int64_t>(std::ssize(others_) + 1);
    for (const auto& [position, saved] : others_) {
      write_ensemble(archive, position, saved.fingerprint, saved.tally, saved.entries);
    }
    write_ensemble(archive, position_, fingerprint_, outcomes.tally(), outcomes.entries());
    archive.commit();
    return true;
  } catch (const Error& error) {
    job_.warn(formatted("the checkpoint was not saved: {}", error.what()));
  }
  return false;
}

}  // namespace gpualgo::ps
