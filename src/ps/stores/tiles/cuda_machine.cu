// Tile kernels on a GPU, with a warp for each worker.
#include <algorithm>
#include <cub/device/device_scan.cuh>
#include <vector>

#include "core/cuda/launch.cuh"
#include "ps/stores/tiles/machine.hpp"

namespace gpualgo::ps {
namespace {

constexpr int kWarp = 32;
constexpr int kWarpsPerBlock = 4;
constexpr int kWarpsPerMultiprocessor = 16;

struct WarpLanes {
  static constexpr int kCount = kWarp;
  static constexpr int kBatch = kTileWords / kWarp;
  static constexpr int kTilesAtOnce = 4;
  static constexpr unsigned kAll = 0xffffffff;

  __device__ static int lane() { return static_cast<int>(threadIdx.x % kWarp); }
  __device__ static void synchronize() { __syncwarp(); }
  __device__ static uint32_t broadcast(uint32_t value) { return __shfl_sync(kAll, value, 0); }
  __device__ static bool any(bool value) { return __any_sync(kAll, value ? 1 : 0) != 0; }
  __device__ static int32_t sum(int32_t value) {
    for (int distance = kWarp / 2; distance > 0; distance /= 2) value += __shfl_xor_sync(kAll, value, distance);
    return value;
  }
  __device__ static int popcount(uint64_t word) { return __popcll(word); }
  __device__ static uint64_t extract(uint64_t word, uint64_t mask) { return extract_bits(word, mask); }
  __device__ static int64_t atomic_add(int64_t* target, int64_t value) {
    using Word = unsigned long long;
    return static_cast<int64_t>(atomicAdd(reinterpret_cast<Word*>(target), static_cast<Word>(value)));
  }
  // A stale read only costs an atomic that was not needed.
  __device__ static void atomic_or(uint32_t* target, uint32_t bits) {
    if ((*static_cast<volatile uint32_t*>(target) & bits) != bits) atomicOr(target, bits);
  }
};

// Mapping:   warp w takes tasks w, w + workers, and so on; lane l takes words l, l + 32, and so on of every tile.
// Invariant: all lanes of a warp reach each shuffle and vote together. Warps share only counters and flags.
// Cost:      a computed gate moves up to 20 KiB with all its loads in flight at once; bandwidth is the limit.
template <class OneKernel>
__global__ void __launch_bounds__(kWarp* kWarpsPerBlock) run_tasks(OneKernel kernel, Launch launch) {
  const int64_t index = int64_t{blockIdx.x} * kWarpsPerBlock + threadIdx.x / kWarp;
  if (index >= launch.workers) return;
  Worker<WarpLanes> worker(launch, index, kernel.stack_words());
  for (int64_t task = index; task < launch.tasks; task += launch.workers) worker.attempt(kernel, task);
}

// Work and memory are queued on one stream, and the host waits only for what it reads.
class CudaMachine final : public Machine {
 public:
  CudaMachine(const Job& job, const HostBudget& budget, int device)
      : Machine({.word_granule = kTileWords, .least_tiles = 64 * kSlabTiles, .reserve_factor = 2}),
        budget_(budget),
        queue_(job, device),
        most_workers_(Device(job, queue_).multiprocessors() * kWarpsPerMultiprocessor) {}

  int64_t available(const Job& job) override {
    const Device device(job, queue_);
    wait(device);  // For the arrays that are being freed.
    return std::min(device.memory_budget(), within_limit(job));
  }

  MachineArray<void> allocate_bytes(const Job& job, int64_t bytes) override {
    if (const int64_t left = within_limit(job); bytes > left) {
      refuse(bytes, "the limit is " + describe_bytes(held_bytes_ + left));
    }
    try {
      const auto held = std::make_shared<Held>(Device(job, queue_), bytes, held_bytes_);
      return {held, held->buffer.data()};
    } catch (const Error& error) {
      if (error.status() == GPUALGO_OUT_OF_MEMORY) refuse(bytes, "it has too little free");
      throw;
    }
  }

  void copy_in(const Job& job, void* target, const void* host, int64_t bytes) override {
    const auto* const first = static_cast<const std::byte*>(host);
    Device(job, queue_).copy_bytes(target, in_flight_.emplace_back(first, first + bytes).data(), bytes);
  }
  void copy_out(const Job& job, void* host, const void* source, int64_t bytes) override {
    const Device device(job, queue_);
    device.copy_bytes(host, source, bytes);
    wait(device);
  }
  void clear(const Job& job, void* target, int64_t bytes) override { Device(job, queue_).fill_bytes(target, 0, bytes); }

  void exclusive_scan(const Job& job, int64_t* values, int64_t count) override {
    const Device device(job, queue_);
    size_t bytes = 0;
    check_cuda(cub::DeviceScan::ExclusiveSum(nullptr, bytes, values, count, device.stream()), "sizing a scan");
    const MachineArray<void> scratch = allocate_bytes(job, static_cast<int64_t>(bytes));
    check_cuda(cub::DeviceScan::ExclusiveSum(scratch.get(), bytes, values, count, device.stream()), "scanning");
  }

  int32_t workers_for(const Job& /*job*/, int64_t tasks, int64_t /*cost*/) override {
    return static_cast<int32_t>(std::clamp<int64_t>(tasks, 1, most_workers_));
  }

  void launch(const Job& job, const Kernel& kernel, const Launch& plan, int64_t /*cost*/) override {
    job.poll();
    const Device device(job, queue_);
    const LaunchShape shape{static_cast<unsigned>(ceil_div(plan.workers, kWarpsPerBlock)), kWarp * kWarpsPerBlock};
    std::visit([&](const auto& one) { launch_one(device, shape, one, plan); }, kernel);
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
  static void launch_one(const Device& device, const LaunchShape& shape, const OneKernel& kernel, const Launch& plan) {
    gpualgo::launch(device, run_tasks<OneKernel>, shape, kernel, plan);
  }

  void wait(const Device& device) {
    device.wait();
    in_flight_.clear();
  }

  int64_t within_limit(const Job& job) const {
    const int64_t limit = job.requested_memory_limit();
    return limit > 0 ? budget_.allowed(limit) - held_bytes_ : kInt64Max;
  }

  [[noreturn]] void refuse(int64_t bytes, std::string_view cause) const {
    const int64_t needed = saturating_sum(held_bytes_, bytes);
    fail(GPUALGO_OUT_OF_MEMORY, "the simulation needs {} bytes ({}) of memory on device {}, but {}", needed,
         describe_bytes(needed), queue_.device(), cause);
  }

  const HostBudget& budget_;
  // The sources of queued copies, which CUDA may read at any time until the next wait. They outlast the queue.
  std::vector<std::vector<std::byte>> in_flight_;
  Queue queue_;
  int32_t most_workers_;
  int64_t held_bytes_ = 0;
};

}  // namespace

std::unique_ptr<Machine> make_cuda_machine(const Job& job, const HostBudget& budget, int device) {
  return std::make_unique<CudaMachine>(job, budget, device);
}

}  // namespace gpualgo::ps
