// A run of a probabilistic system on one thread.
#pragma once

#include <cstddef>
#include <vector>

#include "ps/semantics/probabilistic/dcba.hpp"
#include "ps/semantics/probabilistic/probabilistic_system.hpp"

namespace gpualgo::ps {

// A test passes a Team that works as a GPU's does.
template <class Team>
class CpuDcba final : public HostRun {
 public:
  CpuDcba(const Job& job, const ProbabilisticSystem& system)
      : system_(system),
        tables_(tables_of(system.blocks(), system.model().rounds, [](const auto& array) { return array.data(); })) {
    const int64_t bytes = Workspace(tables_, nullptr).bytes;
    job.require_memory(bytes + 3 * int64_t{sizeof(int64_t)} * tables_.slot_count, "a run");
    memory_.resize(bytes);
  }

  gpualgo_backend_t backend() const override { return GPUALGO_BACKEND_CPU; }

  void start(const Job& job, const RunState& state, int64_t first_seed, int64_t runs) override {
    HostRun::start(job, state, first_seed, runs);
    dcba(nullptr).mark_triggers();
  }

  std::span<const RunStatus> advance(const Job& /*job*/, int64_t last_step, const StepLog& log) override {
    std::vector<int64_t> applications(log.firings != nullptr ? system_.blocks().rules.size() : 0);
    dcba(log.firings != nullptr ? applications.data() : nullptr).advance(status, seed, last_step);
    if (log.firings != nullptr) system_.list_firings(applications, *log.firings);
    return {&status, 1};
  }

 private:
  Dcba<Team> dcba(int64_t* applications) {
    return {tables_, Workspace(tables_, memory_.data()), now.counts.data(), now.charges.data(), applications};
  }

  const ProbabilisticSystem& system_;
  BlockTables tables_;
  std::vector<std::byte> memory_;
};

}  // namespace gpualgo::ps
