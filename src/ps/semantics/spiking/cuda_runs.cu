// Runs of a spiking system on a GPU: one kernel for each step, with a thread for each neuron of each run.
#include <algorithm>
#include <bit>

#include "core/hardware/cuda/launch.cuh"
#include "ps/semantics/fixed/device_runs.hpp"
#include "ps/semantics/spiking/spiking_system.hpp"

namespace gpualgo::ps {
namespace {

constexpr unsigned kMostThreads = 256;

// Steps that the passes of one run have noted. The last two hold their first step, or kNever.
struct Milestones {
  unsigned long long busy;
  unsigned long long competition;
  unsigned long long overflow;
};
constexpr unsigned long long kNever = ~0ULL;

struct Batch {
  NeuronArrays arrays;  // Of the first run. Those of the others follow.
  int64_t* arriving;
  Milestones* milestones;
  int64_t first_seed;
  unsigned blocks_per_run;
  uint8_t* fired;   // By output; null unless the trains are wanted.
  int32_t* chosen;  // By neuron; null unless the rules are traced.
};

__device__ void send(int64_t* arriving, int32_t target, int32_t spikes) {
  atomicAdd(reinterpret_cast<unsigned long long*>(arriving + target), static_cast<unsigned long long>(spikes));
}

// Mapping:   one thread for each neuron, and a thread block within one run. A warp sends the spikes of a neuron with
//            many synapses together.
// Invariant: a pass reads one array of spikes in transit, and only adds to the other.
// Cost:      reads 24 bytes for each neuron, and makes one atomic addition for each synapse of a neuron that fires.
__global__ void __launch_bounds__(kMostThreads) pass_over_neurons(NetworkTables network, Batch batch, Pass pass) {
  const int64_t run = blockIdx.x / batch.blocks_per_run;
  const int64_t neuron = int64_t{blockIdx.x % batch.blocks_per_run} * blockDim.x + threadIdx.x;
  const int64_t offset = run * network.neurons;
  const int64_t delay_offset = network.has_delays ? offset : 0;
  const NeuronArrays arrays{batch.arrays.spikes + offset, batch.arrays.arrived + offset,
                            batch.arrays.opens + delay_offset, batch.arrays.held + delay_offset};
  NeuronOutcome outcome;
  if (neuron < network.neurons) {
    outcome = step_neuron(network, arrays, pass, batch.first_seed + run, static_cast<int32_t>(neuron));
    if (batch.chosen != nullptr) batch.chosen[neuron] = outcome.chosen;
  }

  int64_t first = 0;
  int64_t end = 0;
  if (outcome.sent != 0) {
    first = network.first_synapse[neuron];
    end = network.first_synapse[neuron + 1];
    if (batch.fired != nullptr && network.output_of[neuron] >= 0) batch.fired[network.output_of[neuron]] = 1;
  }
  int64_t* const arriving = batch.arriving + offset;
  const bool has_many = end - first >= kWarpLanes;
  if (!has_many) {
    for (int64_t i = first; i < end; ++i) send(arriving, __ldg(network.targets + i), outcome.sent);
  }
  for (unsigned lanes = __ballot_sync(kWholeWarp, has_many); lanes != 0; lanes &= lanes - 1) {
    const int lane = __ffs(static_cast<int>(lanes)) - 1;
    const int32_t spikes = __shfl_sync(kWholeWarp, outcome.sent, lane);
    const int64_t last = __shfl_sync(kWholeWarp, end, lane);
    for (int64_t i = __shfl_sync(kWholeWarp, first, lane) + threadIdx.x % kWarpLanes; i < last; i += kWarpLanes) {
      send(arriving, __ldg(network.targets + i), spikes);
    }
  }

  const bool is_busy = __syncthreads_or(outcome.is_busy) != 0;
  const bool competes = __syncthreads_or(outcome.competes) != 0;
  const auto step = static_cast<unsigned long long>(pass.step);
  Milestones& milestones = batch.milestones[run];
  if (threadIdx.x == 0 && is_busy) atomicMax(&milestones.busy, step);
  if (threadIdx.x == 0 && competes) atomicMin(&milestones.competition, step);
  if (outcome.overflows) atomicMin(&milestones.overflow, step - 1);
}

class CudaNetwork final : public DeviceRuns {
 public:
  CudaNetwork(const Job& job, const SpikingSystem& system, int id, int64_t runs)
      : DeviceRuns(id, system.neurons()), system_(system), outputs_(std::ssize(system.model().network.outputs)) {
    const Device device(job, id);
    network_ = system.tables([&](const auto& array) { return upload_table(device, array); });
    const int64_t bytes_per_neuron =
        3 * sizeof(int64_t) + (network_.has_delays ? sizeof(int64_t) + sizeof(int32_t) : 0);
    allocate_counts(device, runs_that_fit(device, runs, network_.neurons * bytes_per_neuron + sizeof(Milestones)));
    const int64_t neurons = capacity() * network_.neurons;
    in_transit_ = lasting<int64_t>(device, 2 * neurons);
    opens_ = lasting<int64_t>(device, network_.has_delays ? neurons : 0);
    held_ = lasting<int32_t>(device, network_.has_delays ? neurons : 0);
    milestones_ = lasting<Milestones>(device, capacity());
  }

 private:
  int64_t* in_transit(int64_t step) const {
    return in_transit_.data() + step % 2 * std::ssize(statuses) * network_.neurons;
  }

  void load(const Device& device, const RunState& state) override {
    const int64_t runs = std::ssize(statuses);
    const SpikingSystem::Delays delays = system_.spread_delays(state);
    fill_with_copies(device, opens_.data(), delays.opens.data(), std::ssize(delays.opens) * sizeof(int64_t), runs);
    fill_with_copies(device, held_.data(), delays.held.data(), std::ssize(delays.held) * sizeof(int32_t), runs);
    device.fill_bytes(in_transit_.data(), 0, 2 * runs * network_.neurons * int64_t{sizeof(int64_t)});
    const Milestones none{static_cast<unsigned long long>(state.steps), kNever, kNever};
    fill_with_copies(device, milestones_.data(), &none, sizeof none, runs);
    device.wait();
  }

  void store(const Device& device, RunState& state) override {
    const int64_t size = network_.has_delays ? network_.neurons : 0;
    state.charges.assign(network_.neurons, Charge::neutral);
    SpikingSystem::collect_delays({downloaded(device, opens_.data(), size), downloaded(device, held_.data(), size)},
                                  state);
  }

  void run_pass(const Device& device, const Pass& pass, uint8_t* fired, int32_t* chosen) {
    const unsigned threads = std::clamp<unsigned>(std::bit_ceil<unsigned>(network_.neurons), kWarpLanes, kMostThreads);
    const auto blocks_per_run = static_cast<unsigned>(ceil_div(network_.neurons, threads));
    const NeuronArrays arrays{counts.data(), in_transit(pass.step), opens_.data(), held_.data()};
    launch(device, pass_over_neurons, {blocks_per_run * static_cast<unsigned>(statuses.size()), threads}, network_,
           {arrays, in_transit(pass.step + 1), milestones_.data(), seed, blocks_per_run, fired, chosen}, pass);
  }

  // A run that has halted never changes, so the host need not know of that before the last pass.
  void take_steps(const Device& device, int64_t from, int64_t to, const StepLog& log) override {
    const int64_t digits_per_step = log.trains != nullptr ? outputs_ : 0;
    const DeviceBuffer<uint8_t> fired(device, (to - from) * digits_per_step);
    const DeviceBuffer<int32_t> chosen(device, log.firings != nullptr && to > from ? network_.neurons : 0);
    device.fill_bytes(fired.data(), 0, fired.size());
    const auto input_before = [&](int64_t step) { return step - 1 > from ? system_.input_at(step - 1) : 0; };
    for (int64_t step = from + 1; step <= to; ++step) {
      run_pass(device, {step, input_before(step), false}, fired.data() + (step - from - 1) * digits_per_step,
               chosen.data());
    }
    run_pass(device, {to + 1, input_before(to + 1), true}, nullptr, nullptr);

    const std::vector<Milestones> reached = downloaded(device, milestones_.data(), std::ssize(statuses));
    for (size_t run = 0; run < statuses.size(); ++run) statuses[run] = status_of(reached[run], to);
    const int64_t steps = std::max<int64_t>(statuses[0].steps - from, 0);
    if (log.trains != nullptr) {
      const std::vector<uint8_t> digits = downloaded(device, fired.data(), steps * digits_per_step);
      log.trains->insert(log.trains->end(), digits.begin(), digits.end());
    }
    if (log.firings != nullptr) system_.list_firings(downloaded(device, chosen.data(), chosen.size()), *log.firings);
  }

  RunStatus status_of(const Milestones& reached, int64_t last_step) const {
    const int64_t competition = reached.competition == kNever ? 0 : static_cast<int64_t>(reached.competition);
    if (reached.overflow != kNever) return {static_cast<int64_t>(reached.overflow) - 1, competition, RunEnd::failed};
    const int64_t busy = std::max(static_cast<int64_t>(reached.busy), system_.last_input_step());
    return {std::min(busy, last_step), competition, busy > last_step ? RunEnd::paused : RunEnd::halted};
  }

  const SpikingSystem& system_;
  int64_t outputs_;
  NetworkTables network_{};
  DeviceBuffer<int64_t> in_transit_;
  DeviceBuffer<int64_t> opens_;
  DeviceBuffer<int32_t> held_;
  DeviceBuffer<Milestones> milestones_;
};

}  // namespace

std::unique_ptr<Runs> SpikingSystem::make_cuda_runs(const Job& job, int device, int64_t runs) const {
  return std::make_unique<CudaNetwork>(job, *this, device, runs);
}

}  // namespace gpualgo::ps
