// Tile kernels on a GPU, with a block for each worker.
#include <algorithm>
#include <bit>
#include <cstring>
#include <cub/device/device_scan.cuh>
#include <vector>

#include "core/hardware/cuda/launch.cuh"
#include "core/hardware/cuda/pinned_readback.hpp"
#include "ps/backends/tiles/chain_gates.cuh"
#include "ps/backends/tiles/direct_run.cuh"
#include "ps/backends/tiles/wave_gates.cuh"

namespace gpualgo::ps {
namespace {

// With 64 registers a thread, a multiprocessor holds this many blocks of one team.
constexpr int kTeamsPerMultiprocessor = kMostTeams;
constexpr int kChainsPerMultiprocessor = 5;
// A larger program keeps its values in global memory, where they do not cost resident blocks.
constexpr int64_t kMostSharedScratchWords = 6 << 10;
constexpr int64_t kMostDirectRows = 128;
constexpr int64_t kMostBytesInFlight = 16 << 20;

// Mapping: block b takes tasks b, b + workers, and so on; lane l takes words l, l + 128, and so on of every tile.
template <class OneKernel>
__global__ void __launch_bounds__(BlockLanes::kCount, kTeamsPerMultiprocessor)
    run_tasks(OneKernel kernel, Launch launch) {
  static_assert(OneKernel::scratch_words() == 0);
  __shared__ uint32_t spare_tiles[OneKernel::stack_words()];
  Worker<BlockLanes> worker(launch, spare_tiles, OneKernel::stack_words());
  for (int64_t task = blockIdx.x; task < launch.tasks; task += launch.workers) worker.attempt(kernel, task);
}

template <class Gates>
__device__ void run_rows(RowBlock& block, Gates gates, const Launch& launch) {
  for (int64_t row = blockIdx.x; row < launch.tasks; row += launch.workers) {
    if (launch.is_due(row)) launch.conclude<BlockLanes>(row, block.run(row, gates));
  }
}

template <bool IsScratchShared>
__global__ void __launch_bounds__(kMostTeams* kTeamLanes)
    run_waves(const __grid_constant__ RunKernel kernel, const __grid_constant__ Launch launch) {
  __shared__ RowBlock::Totals totals;
  auto* const list = dynamic_shared_memory<RowBlock::Entry>();
  uint32_t* const scratch =
      IsScratchShared ? reinterpret_cast<uint32_t*>(list + blockDim.x) : launch.scratch_of(blockIdx.x);
  RowBlock block(kernel, launch.pool, totals, list, scratch);
  run_rows(block, WaveGates(block), launch);
}

__global__ void __launch_bounds__(kTeamLanes, kChainsPerMultiprocessor)
    run_chain(const __grid_constant__ RunKernel kernel, const __grid_constant__ Launch launch) {
  __shared__ RowBlock::Totals totals;
  __shared__ RowBlock::Entry list[kTeamLanes];
  __shared__ ChainGates::Shared shared;
  auto* const slots = dynamic_shared_memory<ChainGates::Slot>();
  auto* const scratch = reinterpret_cast<uint32_t*>(slots + kernel.schedule.input_count + kernel.schedule.slots);
  RowBlock block(kernel, launch.pool, totals, list, scratch);
  run_rows(block, ChainGates(block, shared, slots), launch);
}

// Work and memory are queued on one stream, and the host waits only for what it reads.
class CudaExecutor final : public TileExecutor {
 public:
  CudaExecutor(const Job& job, const HostBudget& budget, int device)
      : TileExecutor({.word_granule = kTileWords,
                      .least_tiles = 256 * kSlabTiles,
                      .reserve_factor = 2,
                      .is_gpu = true,
                      .scratch_words_on_chip = kMostSharedScratchWords,
                      .most_direct_rows = kMostDirectRows}),
        budget_(budget),
        readback_(Device(job, device)),
        queue_(job, device),
        most_workers_(Device(job, queue_).multiprocessors() * kTeamsPerMultiprocessor) {}

  int64_t available(const Job& job) override {
    const Device device(job, queue_);
    wait(device);  // For the arrays that are being freed.
    return std::min(device.memory_budget(), within_limit(job));
  }

  ExecutorArray<void> allocate_bytes(const Job& job, int64_t bytes) override {
    if (const int64_t left = within_limit(job); bytes > left) {
      throw Error(GPUALGO_OUT_OF_MEMORY, shortage(bytes, "the limit is " + describe_bytes(held_bytes_ + left)));
    }
    try {
      const auto held = std::make_shared<Held>(Device(job, queue_), bytes, held_bytes_);
      return {held, held->buffer.data()};
    } catch (const Error& error) {
      if (error.status() != GPUALGO_OUT_OF_MEMORY) throw;
      throw DeviceFailure(GPUALGO_OUT_OF_MEMORY, shortage(bytes, "it has too little free"));
    }
  }

  void copy_in(const Job& job, void* target, const void* host, int64_t bytes) override {
    const auto* const first = static_cast<const std::byte*>(host);
    const Device device(job, queue_);
    if (bytes_in_flight_ > kMostBytesInFlight) wait(device);
    device.copy_bytes(target, in_flight_.emplace_back(first, first + bytes).data(), bytes);
    bytes_in_flight_ += bytes;
  }
  void copy_out(const Job& job, void* host, const void* source, int64_t bytes) override {
    readback_.fetch(Device(job, queue_), host, source, bytes);
    forget_copies();
  }
  void clear(const Job& job, void* target, int64_t bytes) override { Device(job, queue_).fill_bytes(target, 0, bytes); }

  void exclusive_scan(const Job& job, int64_t* values, int64_t count) override {
    const Device device(job, queue_);
    size_t bytes = 0;
    check_cuda(cub::DeviceScan::ExclusiveSum(nullptr, bytes, values, count, device.stream()), "sizing a scan");
    const ExecutorArray<void> scratch = allocate_bytes(job, static_cast<int64_t>(bytes));
    check_cuda(cub::DeviceScan::ExclusiveSum(scratch.get(), bytes, values, count, device.stream()), "scanning");
  }

  void wait(const Job& job) override { wait(Device(job, queue_)); }

  int32_t workers_for(const Job& /*job*/, int64_t tasks, int64_t /*cost*/) override {
    return static_cast<int32_t>(std::clamp<int64_t>(tasks, 1, most_workers_));
  }

  void launch(const Job& job, const Kernel& kernel, const Launch& plan, int64_t /*cost*/) override {
    job.poll();
    const Device device(job, queue_);
    std::visit([&](const auto& one) { launch_one(device, one, plan); }, kernel);
  }

  void run_directly(const Job& job, const RunKernel& kernel, const Launch& plan, const DirectRun& run) override {
    job.poll();
    const Device device(job, queue_);
    const Delivery delivery = run.fetched.empty() ? Delivery() : readback_.expect(run.results, std::ssize(run.fetched));
    if (kernel.schedule.is_chain()) {
      launch_directly(device, run_chain_directly<kFewInputBytes>, kernel, plan, run, delivery);
    } else if (run.inputs.size() > kFewInputBytes && run.inputs.size() <= kManyInputBytes) {
      launch_directly(device, run_waves_directly<kManyInputBytes>, kernel, plan, run, delivery);
    } else {
      launch_directly(device, run_waves_directly<kFewInputBytes>, kernel, plan, run, delivery);
    }
    if (!run.fetched.empty()) readback_.receive(device, delivery, run.fetched.data());
  }

 private:
  // An array that counts towards the limit for as long as it lasts.
  struct Held {
    Held(const Device& device, int64_t bytes, int64_t& all_bytes) : buffer(device, bytes), total(all_bytes) {
      total += buffer.size();
    }
    Held(const Held&) = delete;
    Held& operator=(const Held&) = delete;
    ~Held() { total -= buffer.size(); }

    DeviceBuffer<std::byte> buffer;
    int64_t& total;
  };

  template <class OneKernel>
  static void launch_one(const Device& device, const OneKernel& kernel, const Launch& plan) {
    gpualgo::launch(device, run_tasks<OneKernel>, {dim3(plan.workers), dim3(BlockLanes::kCount)}, kernel, plan);
  }

  // A row gets several teams if the rows are too few to fill the device. With wide waves it gets several even if the
  // blocks then need up to kMostRounds rounds; otherwise the few rows in which nothing folds would delay the launch.
  unsigned teams_for(const RunKernel& kernel, int64_t rows) const {
    constexpr int kGatesPerTeam = 32;
    constexpr int kMostRounds = 8;
    const int64_t for_waves = kernel.gate_count / std::max(kernel.schedule.waves, 1) / kGatesPerTeam;
    const int64_t teams = std::max(most_workers_ / rows, std::min(for_waves, kMostRounds * most_workers_ / rows));
    return std::bit_floor(static_cast<unsigned>(std::clamp<int64_t>(teams, 1, kMostTeams)));
  }

  LaunchShape shape_of(const RunKernel& kernel, const Launch& plan) const {
    const size_t scratch_bytes = plan.scratch_words * sizeof(uint32_t);
    if (const ScheduleView& chain = kernel.schedule; chain.is_chain()) {
      const size_t bytes = (chain.input_count + chain.slots) * sizeof(ChainGates::Slot) + scratch_bytes;
      return {dim3(plan.workers), dim3(kTeamLanes), bytes};
    }
    const unsigned threads = teams_for(kernel, plan.tasks) * kTeamLanes;
    const size_t bytes = threads * sizeof(RowBlock::Entry) + (plan.scratch == nullptr ? scratch_bytes : 0);
    return {dim3(plan.workers), dim3(threads), bytes};
  }

  void launch_one(const Device& device, const RunKernel& kernel, const Launch& plan) const {
    auto* const waves = plan.scratch == nullptr ? run_waves<true> : run_waves<false>;
    gpualgo::launch(device, kernel.schedule.is_chain() ? run_chain : waves, shape_of(kernel, plan), kernel, plan);
  }

  template <size_t Bytes>
  void launch_directly(const Device& device, void (*function)(DirectParameters<Bytes>), const RunKernel& kernel,
                       const Launch& plan, const DirectRun& run, const Delivery& delivery) {
    DirectParameters<Bytes> parameters{kernel, plan.pool, delivery, run.arrivals, run.inputs.data()};
    ExecutorArray<std::byte> sent;
    if (run.inputs.size() <= Bytes) {
      std::memcpy(parameters.inputs, run.inputs.data(), run.inputs.size());
    } else {
      sent = allocate<std::byte>(device.job(), std::ssize(run.inputs));
      copy_in(device.job(), sent.get(), run.inputs.data(), std::ssize(run.inputs));
      parameters.on_device = sent.get();
    }
    gpualgo::launch(device, function, shape_of(kernel, plan), parameters);
  }

  void wait(const Device& device) {
    device.wait();
    forget_copies();
  }

  void forget_copies() {
    in_flight_.clear();
    bytes_in_flight_ = 0;
  }

  int64_t within_limit(const Job& job) const {
    const int64_t limit = job.requested_memory_limit();
    return limit > 0 ? budget_.allowed(limit) - held_bytes_ : kInt64Max;
  }

  std::string shortage(int64_t bytes, std::string_view cause) const {
    const int64_t needed = saturating_sum(held_bytes_, bytes);
    return formatted("the simulation needs {} bytes ({}) of memory on device {}, but {}", needed,
                     describe_bytes(needed), queue_.device(), cause);
  }

  const HostBudget& budget_;
  // The sources of queued copies, which CUDA may read at any time until the next wait. They outlast the queue.
  std::vector<std::vector<std::byte>> in_flight_;
  int64_t bytes_in_flight_ = 0;
  PinnedReadback readback_;
  Queue queue_;
  int32_t most_workers_;
  int64_t held_bytes_ = 0;
};

}  // namespace

std::unique_ptr<TileExecutor> make_cuda_executor(const Job& job, const HostBudget& budget, int device) {
  return std::make_unique<CudaExecutor>(job, budget, device);
}

}  // namespace gpualgo::ps
