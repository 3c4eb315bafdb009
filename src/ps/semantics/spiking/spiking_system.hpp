// A compiled spiking system. A neuron's number is also that of its slot. Neuron 0 is the environment, which has no
// rules, and a synapse from each output neuron.
#pragma once

#include <memory>
#include <span>
#include <vector>

#include "core/hardware/device.hpp"
#include "ps/semantics/fixed/fixed_system.hpp"
#include "ps/semantics/spiking/neuron.hpp"

namespace gpualgo::ps {

class SpikingSystem final : public FixedSystem {
 public:
  SpikingSystem(const Job& job, Model source);

  int32_t neurons() const { return slots_.size(); }
  // The numbers in the model of a neuron's rules, in source order.
  std::span<const RuleId> rules_of(int32_t neuron) const {
    return {sources_.data() + first_source_[neuron], sources_.data() + first_source_[neuron + 1]};
  }
  // The spikes that the input train has for a step.
  int64_t input_at(int64_t step) const;
  // The system does not halt before it has taken this step.
  int64_t last_input_step() const;
  // Appends the rules that the neurons chose, from each neuron's NeuronOutcome::chosen.
  void list_firings(std::span<const int32_t> chosen, std::vector<Firing>& firings) const;

  // `place` gives the address at which one of the vectors is to be read.
  template <class Place>
  NetworkTables tables(const Place& place) const {
    return {place(lists_),   place(rules_),     place(set_members_), place(first_synapse_),
            place(targets_), place(output_of_), neurons(),           model().network.input,
            has_delays_};
  }

  // A state's delayed firings as NeuronArrays::opens and held, and back.
  struct Delays {
    std::vector<int64_t> opens;
    std::vector<int32_t> held;
  };
  Delays spread_delays(const RunState& state) const;
  static void collect_delays(const Delays& delays, RunState& state);

  const Slots& slots() const override { return slots_; }
  int64_t size() const override { return neurons() + std::ssize(sources_) + std::ssize(targets_); }
  bool is_large() const override;

  std::unique_ptr<ReferenceRun> reference_run() const override;
  std::unique_ptr<Runs> cpu_run(const Job& job) const override;
  std::unique_ptr<Runs> cuda_runs(const Job& job, int device, int64_t runs) const override {
    if constexpr (kCudaBuilt) return make_cuda_runs(job, device, runs);
    return nullptr;  // Never reached: without CUDA there is no device to name.
  }

 private:
  void list_rules_by_neuron(const Job& job);
  void compile_rules(const Job& job);
  void compile_synapses(const Job& job);
  std::unique_ptr<Runs> make_cuda_runs(const Job& job, int device, int64_t runs) const;

  Slots slots_;
  std::vector<int32_t> first_source_;
  std::vector<RuleId> sources_;
  std::vector<RuleList> lists_;
  std::vector<NeuronRule> rules_;
  std::vector<uint8_t> set_members_;
  std::vector<int32_t> first_synapse_;
  std::vector<int32_t> targets_;
  std::vector<int32_t> output_of_;
  bool has_delays_ = false;
};

}  // namespace gpualgo::ps
