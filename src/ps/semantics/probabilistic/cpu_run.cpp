#include "ps/semantics/probabilistic/cpu_run.hpp"

namespace gpualgo::ps {

std::unique_ptr<Runs> ProbabilisticSystem::cpu_run(const Job& job) const {
  return std::make_unique<CpuDcba<LoneThread>>(job, *this);
}

}  // namespace gpualgo::ps
