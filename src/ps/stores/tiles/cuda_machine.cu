// Tile kernels on a GPU, with a warp for each worker.
#include <algorithm>
#include <bit>
#include <cub/device/device_scan.cuh>
#include <map>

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

// Every call waits for its work, so an array that comes back to the cache is never still in use.
class CudaMachine final : public Machine {
 public:
  CudaMachine(const HostBudget& budget, int device)
      : Machine({.word_granule = kTileWords, .least_tiles = 64 * kSlabTiles, .reserve_factor = 2}),
        budget_(budget),
        device_(device) {}

  int64_t available(const Job& job) override {
    drop_cache();
    const int64_t usable = Device(job, device_).memory_budget();
    return std::min(usable, within_limit(job));
  }

  // Each step wants the arrays that the last one let go, and cudaMalloc would take longer than the step.
  MachineArray<void> allocate_bytes(const Job& job, int64_t bytes) override {
    bytes = size_class(bytes);
    Cache::node_type node = cache_.extract(bytes);
    if (node.empty()) node = allocate_new(job, bytes);
    void* const memory = node.mapped().data();
    return {std::make_shared<Loan>(*this, std::move(node)), memory};
  }

  void copy_in(const Job& job, void* target, const void* host, int64_t bytes) override {
    const Device device(job, device_);
    device.copy_bytes(target, host, bytes);
    device.wait();
  }
  void copy_out(const Job& job, void* host, const void* source, int64_t bytes) override {
    copy_in(job, host, source, bytes);
  }
  void clear(const Job& job, void* target, int64_t bytes) override {
    Device(job, device_).fill_bytes(target, 0, bytes);
  }

  void exclusive_scan(const Job& job, int64_t* values, int64_t count) override {
    const Device device(job, device_);
    size_t bytes = 0;
    check_cuda(cub::DeviceScan::ExclusiveSum(nullptr, bytes, values, count, device.stream()), "sizing a scan");
    const MachineArray<void> scratch = allocate_bytes(job, static_cast<int64_t>(bytes));
    check_cuda(cub::DeviceScan::ExclusiveSum(scratch.get(), bytes, values, count, device.stream()), "scanning");
    device.wait();
  }

  int32_t workers_for(const Job& job, int64_t tasks, int64_t /*cost*/) override {
    if (multiprocessors_ == 0) multiprocessors_ = Device(job, device_).multiprocessors();
    return static_cast<int32_t>(std::clamp<int64_t>(tasks, 1, int64_t{multiprocessors_} * kWarpsPerMultiprocessor));
  }

  void launch(const Job& job, const Kernel& kernel, const Launch& plan, int64_t /*cost*/) override {
    job.poll();
    const Device device(job, device_);
    const LaunchShape shape{static_cast<unsigned>(ceil_div(plan.workers, kWarpsPerBlock)), kWarp * kWarpsPerBlock};
    std::visit([&](const auto& one) { launch_one(device, shape, one, plan); }, kernel);
    device.wait();
  }

 private:
  using Cache = std::multimap<int64_t, DeviceBuffer<std::byte>>;

  struct Loan {
    Loan(CudaMachine& lender, Cache::node_type&& lent) : machine(lender), node(std::move(lent)) {}
    Loan(const Loan&) = delete;
    Loan& operator=(const Loan&) = delete;
    ~Loan() { machine.cache_.insert(std::move(node)); }

    CudaMachine& machine;
    Cache::node_type node;
  };

  template <class OneKernel>
  static void launch_one(const Device& device, const LaunchShape& shape, const OneKernel& kernel, const Launch& plan) {
    gpualgo::launch(device, run_tasks<OneKernel>, shape, kernel, plan);
  }

  // Few distinct sizes, so that arrays are reused; the pool's large blocks are not padded.
  static int64_t size_class(int64_t bytes) {
    constexpr int64_t kSmallest = 4 << 10;
    constexpr int64_t kCoarsest = 4 << 20;
    if (bytes > kCoarsest) return round_up(bytes, kCoarsest);
    return static_cast<int64_t>(std::bit_ceil(static_cast<uint64_t>(std::max(bytes, kSmallest))));
  }

  Cache::node_type allocate_new(const Job& job, int64_t bytes) {
    constexpr int64_t kAlwaysFits = 1 << 20;
    if ((bytes > kAlwaysFits || job.requested_memory_limit() > 0) && !fits(job, bytes)) {
      if (const int64_t left = available(job); bytes > left) {
        fail(GPUALGO_OUT_OF_MEMORY, "the simulation needs {} bytes ({}) on device {}, but the limit there is {}",
             held_ + bytes, describe_bytes(held_ + bytes), device_, describe_bytes(held_ + left));
      }
    }
    const auto added = cache_.emplace(bytes, DeviceBuffer<std::byte>(Device(job, device_), bytes, Lifetime::lasting));
    held_ += bytes;
    return cache_.extract(added);
  }

  int64_t within_limit(const Job& job) const {
    return job.requested_memory_limit() > 0 ? budget_.allowed(job.requested_memory_limit()) - held_ : kInt64Max;
  }
  bool fits(const Job& job, int64_t bytes) const {
    return bytes <= within_limit(job) && bytes <= Device(job, device_).memory_budget();
  }

  void drop_cache() {
    for (const auto& [bytes, buffer] : cache_) held_ -= bytes;
    cache_.clear();
  }

  const HostBudget& budget_;
  int device_;
  int multiprocessors_ = 0;
  int64_t held_ = 0;
  Cache cache_;
};

}  // namespace

std::unique_ptr<Machine> make_cuda_machine(const HostBudget& budget, int device) {
  return std::make_unique<CudaMachine>(budget, device);
}

}  // namespace gpualgo::ps
