// A run of a spiking system on the CPU. A large network's neurons are shared among threads.
#include <algorithm>
#include <array>
#include <atomic>

#include "core/call/parallel.hpp"
#include "ps/semantics/spiking/spiking_system.hpp"
#include "ps/tuning.hpp"

namespace gpualgo::ps {
namespace {

class CpuNetwork final : public HostRun {
 public:
  explicit CpuNetwork(const SpikingSystem& system)
      : system_(system), network_(system.tables([](const auto& array) { return array.data(); })) {}

  gpualgo_backend_t backend() const override { return GPUALGO_BACKEND_CPU; }

  void start(const Job& job, const RunState& state, int64_t first_seed, int64_t runs) override {
    HostRun::start(job, state, first_seed, runs);
    delays_ = system_.spread_delays(state);
    for (std::vector<int64_t>& spikes : in_transit_) spikes.assign(network_.neurons, 0);
  }

  std::span<const RunStatus> advance(const Job& job, int64_t last_step, const StepLog& log) override {
    chosen_.resize(log.firings != nullptr ? network_.neurons : 0);
    for (int64_t input_spikes = 0;; input_spikes = system_.input_at(++status.steps)) {
      const Pass pass{status.steps + 1, input_spikes, status.steps == last_step};
      fired_.assign(log.trains != nullptr ? system_.model().network.outputs.size() : 0, 0);
      const NeuronOutcome all = run_pass(job, pass);
      if (all.overflows) {
        --status.steps;
        status.end = RunEnd::failed;
        break;
      }
      status.end = all.is_busy || pass.step <= system_.last_input_step() ? RunEnd::paused : RunEnd::halted;
      if (status.end == RunEnd::halted || pass.only_looks) break;
      if (all.competes && status.competition_step == 0) status.competition_step = pass.step;
      if (log.trains != nullptr) log.trains->insert(log.trains->end(), fired_.begin(), fired_.end());
      if (log.firings != nullptr) system_.list_firings(chosen_, *log.firings);
    }
    return {&status, 1};
  }

  RunState state(const Job& job) override {
    RunState copy = HostRun::state(job);
    SpikingSystem::collect_delays(delays_, copy);
    return copy;
  }

 private:
  static void merge(NeuronOutcome& all, const NeuronOutcome& one) {
    all.is_busy |= one.is_busy;
    all.competes |= one.competes;
    all.overflows |= one.overflows;
  }

  template <bool kIsShared>
  NeuronOutcome step_neurons(const Pass& pass, int32_t begin, int32_t end) {
    const NetworkTables network = network_;
    const NeuronArrays arrays{now.counts.data(), in_transit_[pass.step % 2].data(), delays_.opens.data(),
                              delays_.held.data()};
    int64_t* const arriving = in_transit_[(pass.step + 1) % 2].data();
    NeuronOutcome all;
    for (int32_t neuron = begin; neuron < end; ++neuron) {
      const NeuronOutcome outcome = step_neuron(network, arrays, pass, seed, neuron);
      merge(all, outcome);
      if (!chosen_.empty()) chosen_[neuron] = outcome.chosen;
      if (outcome.sent == 0) continue;
      if (!fired_.empty() && network.output_of[neuron] >= 0) fired_[network.output_of[neuron]] = 1;
      for (int32_t i = network.first_synapse[neuron], last = network.first_synapse[neuron + 1]; i < last; ++i) {
        if constexpr (kIsShared) {
          std::atomic_ref(arriving[network.targets[i]]).fetch_add(outcome.sent, std::memory_order_relaxed);
        } else {
          arriving[network.targets[i]] += outcome.sent;
        }
      }
    }
    return all;
  }

  NeuronOutcome run_pass(const Job& job, const Pass& pass) {
    if (job.threads() == 1 || system_.size() < kThreadedNetworkFrom)
      return step_neurons<false>(pass, 0, network_.neurons);
    std::vector<NeuronOutcome> outcomes(ceil_div(network_.neurons, kNeuronsPerTask));
    parallel_for(job, std::ssize(outcomes), [&](int64_t task, int /*worker*/) {
      const auto begin = static_cast<int32_t>(task * kNeuronsPerTask);
      outcomes[task] = step_neurons<true>(pass, begin, begin + std::min(kNeuronsPerTask, network_.neurons - begin));
    });
    NeuronOutcome all;
    for (const NeuronOutcome& outcome : outcomes) merge(all, outcome);
    return all;
  }

  const SpikingSystem& system_;
  NetworkTables network_;
  SpikingSystem::Delays delays_;
  std::array<std::vector<int64_t>, 2> in_transit_;
  std::vector<uint8_t> fired_;   // By output, if the trains are wanted.
  std::vector<int32_t> chosen_;  // By neuron, if the rules are traced.
};

}  // namespace

std::unique_ptr<Runs> SpikingSystem::cpu_run(const Job& /*job*/) const { return std::make_unique<CpuNetwork>(*this); }

}  // namespace gpualgo::ps
