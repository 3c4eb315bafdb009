#include "ps/study/outcomes.hpp"

#include <algorithm>

#include "ps/planes/random.hpp"

namespace gpualgo::ps {

void Outcomes::count(const ps_summary_t& summary) {
  ps_tally_t one{.competed = summary.competition_step > 0 ? 1 : 0,
                 .fewest_steps = summary.steps,
                 .most_steps = summary.steps,
                 .backend = summary.backend};
  const TallyFields answered = summary.answer == PS_ANSWER_YES ? kYes : kNo;
  const TallyFields halted = summary.answer == PS_ANSWER_NONE ? kUnanswered : answered;
  const TallyFields ending = summary.stop == PS_STOP_HALTED ? halted : kUnfinished;
  one.*ending.runs = 1;
  one.*ending.seed = summary.seed;
  merge(one, {});
}

Moments& Outcomes::moments(const Sample& sample, const Series& series) {
  const auto word = [](int32_t number) { return uint64_t{static_cast<uint32_t>(number)}; };
  const uint64_t place = word(series.label) << 32 | word(series.environment);
  const uint64_t time =
      (2 * static_cast<uint64_t>(sample.step) + (sample.is_final ? 1 : 0)) << 32 | word(series.object);
  const auto hash = static_cast<uint32_t>(random_word(time, place));
  const auto is_wanted = [&](int32_t id) { return entries_[id].sample == sample && entries_[id].series == series; };
  if (const std::optional<int32_t> known = ids_.find(hash, is_wanted)) return entries_[*known].moments;
  if (entries_.size() == entries_.capacity()) {
    if (entries_.size() > INT32_MAX / 2) fail(GPUALGO_LIMIT_EXCEEDED, "more than 2^30 totals; watch fewer objects");
    job_->require_memory(copies_ * (2 * std::ssize(entries_) * int64_t{sizeof(TotalEntry)} + ids_.bytes()),
                         "keeping so many totals (watch fewer objects, or take totals less often)");
  }
  ids_.add(hash, static_cast<int32_t>(entries_.size()), [&] { entries_.push_back({sample, series}); });
  return entries_.back().moments;
}

void Outcomes::merge(const ps_tally_t& tally, std::span<const TotalEntry> entries, int64_t times) {
  // Making room first means that a failure adds nothing.
  for (const TotalEntry& entry : entries) moments(entry.sample, entry.series);
  for (const TotalEntry& entry : entries) moments(entry.sample, entry.series).add(entry.moments, times);
  for (const auto [count, seed] : kEndings) {
    if (tally.*count == 0) continue;
    tally_.*seed = tally_.*count == 0 ? tally.*seed : std::min(tally_.*seed, tally.*seed);
    tally_.*count += tally.*count * times;
    tally_.backend = tally.backend;
  }
  tally_.competed += tally.competed * times;
  tally_.fewest_steps = std::min(tally_.fewest_steps, tally.fewest_steps);
  tally_.most_steps = std::max(tally_.most_steps, tally.most_steps);
}

}  // namespace gpualgo::ps
