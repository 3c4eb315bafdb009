// What some runs have come to: their tally, and the moments of their totals. Outcomes of different runs merge in any
// order to the same result.
#pragma once

#include <array>
#include <compare>
#include <cstdint>
#include <span>
#include <vector>

#include "core/call/job.hpp"
#include "ps/model/id_table.hpp"
#include "ps/model/moments.hpp"
#include "ps/study/selection.hpp"

namespace gpualgo::ps {

// When a total was taken. A run that has ended gives one final total, which also holds for all later samples.
struct Sample {
  int64_t step;
  bool is_final;

  auto operator<=>(const Sample&) const = default;
};

struct TotalEntry {
  Sample sample;
  Series series;
  Moments moments;
};

class Outcomes {
 public:
  // As many as `copies` outcomes may be held at once, and must fit the memory limit together.
  explicit Outcomes(const Job& job, int copies = 1) : job_(&job), copies_(copies) {}

  int64_t runs() const { return tally_.yes + tally_.no + tally_.unanswered + tally_.unfinished; }
  const ps_tally_t& tally() const { return tally_; }
  std::span<const TotalEntry> entries() const { return entries_; }

  // Counts one run. Only the summary's steps, stop, answer, competition_step, seed and backend are read.
  void count(const ps_summary_t& summary);
  // The result is valid until the next call.
  Moments& moments(const Sample& sample, const Series& series);
  // Adds other runs, each `times` times.
  void merge(const ps_tally_t& tally, std::span<const TotalEntry> entries, int64_t times = 1);
  void merge(const Outcomes& other, int64_t times = 1) { merge(other.tally_, other.entries_, times); }

 private:
  const Job* job_;
  int copies_;
  ps_tally_t tally_{.struct_size = sizeof(ps_tally_t), .fewest_steps = kInt64Max};
  std::vector<TotalEntry> entries_;
  IdTable ids_;
};

// The fields of a tally for each way in which a run can end.
struct TallyFields {
  int64_t ps_tally_t::* runs;
  int64_t ps_tally_t::* seed;
};
inline constexpr TallyFields kYes{&ps_tally_t::yes, &ps_tally_t::yes_seed};
inline constexpr TallyFields kNo{&ps_tally_t::no, &ps_tally_t::no_seed};
inline constexpr TallyFields kUnanswered{&ps_tally_t::unanswered, &ps_tally_t::unanswered_seed};
inline constexpr TallyFields kUnfinished{&ps_tally_t::unfinished, &ps_tally_t::unfinished_seed};
inline constexpr std::array kEndings{kYes, kNo, kUnanswered, kUnfinished};

}  // namespace gpualgo::ps
