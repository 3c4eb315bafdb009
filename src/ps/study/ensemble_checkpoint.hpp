// The checkpoint of an ensemble, or of each ensemble of a sweep: the outcomes of the runs that are finished. Every run
// follows from its seed, so the file holds no model and no configuration, only a fingerprint to recognise them by.
#pragma once

#include <cstdint>
#include <map>
#include <string>
#include <vector>

#include "ps/study/outcomes.hpp"

namespace gpualgo::ps {

class EnsembleCheckpoint {
 public:
  // Fails at once if options.checkpoint_path cannot be written.
  EnsembleCheckpoint(const Job& job, const ps_ensemble_options_t& options, uint64_t fingerprint);

  // Adds the runs that options.resume_path holds of this ensemble. Their series must lie below `bounds`.
  void resume(Outcomes& outcomes, const Series& bounds);
  // These do nothing without a path, or on another rank than 0. A save that fails is a warning, since ending the
  // ensemble would lose more. save() works after a cancellation too, and returns whether it has saved.
  void save_if_due(const Outcomes& outcomes);
  bool save(const Outcomes& outcomes);

 private:
  struct Saved {
    uint64_t fingerprint;
    ps_tally_t tally;
    std::vector<TotalEntry> entries;
  };

  const Job& job_;
  std::string resume_path_;
  std::string path_;
  double interval_;
  int64_t position_;
  uint64_t fingerprint_;
  std::map<int64_t, Saved> others_;  // By position in the sweep.
  Stopwatch since_last_save_;
};

}  // namespace gpualgo::ps
