// A compiled probabilistic system, which DCBA (the Direct distribution based on Consistent Blocks Algorithm) steps.
#pragma once

#include <memory>
#include <utility>

#include "core/hardware/device.hpp"
#include "ps/semantics/fixed/fixed_system.hpp"
#include "ps/semantics/probabilistic/blocks.hpp"

namespace gpualgo::ps {

class ProbabilisticSystem final : public FixedSystem {
 public:
  ProbabilisticSystem(const Job& job, Model source)
      : FixedSystem(job, std::move(source)), blocks_(compile_blocks(job, model(), membranes(), initial().membranes)) {}

  const Blocks& blocks() const { return blocks_; }
  const Slots& slots() const override { return blocks_.slots; }
  int64_t size() const override {
    return std::ssize(blocks_.needs) + std::ssize(blocks_.rules) + std::ssize(blocks_.products) +
           std::ssize(membranes());
  }

  std::unique_ptr<ReferenceRun> reference_run() const override;
  std::unique_ptr<Runs> cpu_run(const Job& job) const override;
  std::unique_ptr<Runs> cuda_runs(const Job& job, int device, int64_t runs) const override {
    if constexpr (kCudaBuilt) return make_cuda_runs(job, device, runs);
    return nullptr;  // Never reached: without CUDA there is no device to name.
  }

  // Appends the rules whose entry of `applications`, by BlockRule, is not 0.
  void list_firings(std::span<const int64_t> applications, std::vector<Firing>& firings) const {
    for (size_t rule = 0; rule < applications.size(); ++rule) {
      if (applications[rule] > 0) firings.push_back({blocks_.rules[rule].source, applications[rule]});
    }
  }

 private:
  std::unique_ptr<Runs> make_cuda_runs(const Job& job, int device, int64_t runs) const;

  Blocks blocks_;
};

}  // namespace gpualgo::ps
