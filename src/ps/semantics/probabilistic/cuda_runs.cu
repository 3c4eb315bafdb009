// Runs of a probabilistic system on a GPU. This file is compiled without fused multiply-add, as binomial.hpp requires.
#include <algorithm>
#include <bit>

#include "core/hardware/cuda/launch.cuh"
#include "ps/semantics/fixed/device_runs.hpp"
#include "ps/semantics/probabilistic/dcba.hpp"
#include "ps/semantics/probabilistic/probabilistic_system.hpp"
#include "ps/tuning.hpp"

namespace gpualgo::ps {
namespace {

// This bound lets a thread have 128 registers.
constexpr int kMostThreads = 512;

struct ThreadBlock {
  static constexpr bool kIsSequential = false;

  __device__ static int32_t rank() { return static_cast<int32_t>(threadIdx.x); }
  __device__ static int32_t size() { return static_cast<int32_t>(blockDim.x); }
  __device__ static void sync() { __syncthreads(); }
  __device__ static bool any(bool flag) { return __syncthreads_or(flag) != 0; }
  __device__ static int32_t add(int32_t& target, int32_t amount) { return atomicAdd(&target, amount); }
  __device__ static uint64_t add(uint64_t& target, uint64_t amount) { return atomicAdd(word(target), amount); }
  __device__ static void set_bits(uint32_t& target, uint32_t bits) { atomicOr(&target, bits); }
  __device__ static void raise(uint64_t& target, uint64_t least) { atomicMax(word(target), least); }
  __device__ static void clear(uint64_t& target) { atomicExch(word(target), 0); }
  __device__ static int32_t collect(int32_t& length) {
    __syncthreads();
    const int32_t value = length;
    __syncthreads();
    if (threadIdx.x == 0) length = 0;
    __syncthreads();
    return value;
  }
  __device__ static int32_t count_bits(uint32_t bits) { return __popc(bits); }
  __device__ static int32_t lowest_bit(uint32_t bits) { return __ffs(static_cast<int>(bits)) - 1; }

  __device__ static unsigned long long* word(uint64_t& target) {
    return reinterpret_cast<unsigned long long*>(&target);
  }
};

struct Batch {
  int64_t* counts;
  Charge* charges;
  RunStatus* statuses;
  int64_t runs;
  int64_t first_seed;
  int64_t last_step;
  int64_t* applications;
  std::byte* workspaces;  // One for each thread block, unless they are in shared memory.
  unsigned long long* next_run;
};

template <class T>
__device__ void copy_together(T* target, const T* source, int32_t count) {
  for (int32_t i = ThreadBlock::rank(); i < count; i += ThreadBlock::size()) target[i] = source[i];
}

// Mapping:   a thread block takes one run after another, and its threads share the slots and blocks of each step. A
//            small system's counts and workspace are in shared memory while its steps are taken.
// Invariant: a workspace is the block's own, and a run's counts are used by one block at a time.
// Cost:      a small system is bound by its binomial draws, and a large one by the latency of scattered reads.
template <bool kInSharedMemory>
__global__ void __launch_bounds__(kMostThreads) take_dcba_steps(BlockTables tables, Batch batch) {
  __shared__ int64_t run;
  __shared__ ListLengths lengths;
  const int64_t workspace_bytes = Workspace(tables, nullptr).bytes;
  std::byte* const memory =
      kInSharedMemory ? dynamic_shared_memory<std::byte>() : batch.workspaces + blockIdx.x * workspace_bytes;
  Workspace work(tables, memory);
  work.lengths = &lengths;
  if (threadIdx.x == 0) lengths = {};
  for (int64_t i = threadIdx.x; i < work.zeroed_bytes / 8; i += blockDim.x) reinterpret_cast<int64_t*>(memory)[i] = 0;
  for (;;) {
    __syncthreads();
    if (threadIdx.x == 0) run = static_cast<int64_t>(atomicAdd(batch.next_run, 1));
    __syncthreads();
    if (run >= batch.runs) return;
    RunStatus status = batch.statuses[run];
    if (status.end != RunEnd::paused) continue;
    int64_t* const stored_counts = batch.counts + run * tables.slot_count;
    Charge* const stored_charges = batch.charges + run * tables.membrane_count;
    int64_t* counts = stored_counts;
    Charge* charges = stored_charges;
    if constexpr (kInSharedMemory) {
      counts = reinterpret_cast<int64_t*>(memory + workspace_bytes);
      charges = reinterpret_cast<Charge*>(counts + tables.slot_count);
      copy_together(counts, stored_counts, tables.slot_count);
      copy_together(charges, stored_charges, tables.membrane_count);
    }
    Dcba<ThreadBlock> dcba(tables, work, counts, charges, batch.applications);
    dcba.mark_triggers();
    dcba.advance(status, batch.first_seed + run, batch.last_step);
    if constexpr (kInSharedMemory) {
      copy_together(stored_counts, counts, tables.slot_count);
      copy_together(stored_charges, charges, tables.membrane_count);
    }
    if (threadIdx.x == 0) batch.statuses[run] = status;
  }
}

class CudaDcba final : public DeviceRuns {
 public:
  CudaDcba(const Job& job, const ProbabilisticSystem& system, int id, int64_t runs)
      : DeviceRuns(id, system.slots().size()), system_(system) {
    const Device device(job, id);
    tables_ = tables_of(system.blocks(), system.model().rounds,
                        [&](const auto& array) { return upload_table(device, array); });
    const int64_t workspace_bytes = Workspace(tables_, nullptr).bytes;
    const int64_t state_bytes = tables_.slot_count * int64_t{sizeof(int64_t)} + tables_.membrane_count;
    const bool is_small = workspace_bytes + state_bytes <= kMostSharedBytesPerRun;
    kernel_ = is_small ? take_dcba_steps<true> : take_dcba_steps<false>;
    shape_.shared_bytes = is_small ? workspace_bytes + state_bytes : 0;
    const auto warps = std::bit_ceil(static_cast<unsigned>(ceil_div(tables_.block_count, kBlocksPerWarp)));
    shape_.block = std::min<unsigned>(warps * kWarpLanes, kMostThreadsPerRun);
    int resident = 0;
    check_cuda(cudaOccupancyMaxActiveBlocksPerMultiprocessor(&resident, kernel_, static_cast<int>(shape_.block.x),
                                                             shape_.shared_bytes),
               "sizing a kernel");
    int64_t blocks = std::min<int64_t>(runs, int64_t{resident} * device.multiprocessors());
    if (!is_small) {
      blocks = runs_that_fit(device, blocks, workspace_bytes, state_bytes);
      workspaces_ = lasting<std::byte>(device, blocks * workspace_bytes);
    }
    const int64_t fitting = runs_that_fit(device, runs, state_bytes + sizeof(RunStatus), workspaces_.size());
    allocate_counts(device, fitting > blocks && fitting < runs ? fitting / blocks * blocks : fitting);
    shape_.grid = static_cast<unsigned>(blocks);
    charges_ = lasting<Charge>(device, capacity() * tables_.membrane_count);
    statuses_ = lasting<RunStatus>(device, capacity());
  }

 private:
  void load(const Device& device, const RunState& state) override {
    fill_with_copies(device, charges_.data(), state.charges.data(), tables_.membrane_count, std::ssize(statuses));
    device.copy(statuses_.data(), statuses.data(), std::ssize(statuses));
  }

  void store(const Device& device, RunState& state) override {
    state.charges = downloaded(device, charges_.data(), tables_.membrane_count);
  }

  void take_steps(const Device& device, int64_t /*from*/, int64_t to, const StepLog& log) override {
    const int64_t runs = std::ssize(statuses);
    const DeviceBuffer<int64_t> applications(device, log.firings != nullptr ? std::ssize(system_.blocks().rules) : 0);
    const DeviceBuffer<unsigned long long> next_run(device, 1);
    device.fill_bytes(applications.data(), 0, applications.size() * int64_t{sizeof(int64_t)});
    device.fill_bytes(next_run.data(), 0, sizeof(unsigned long long));
    LaunchShape shape = shape_;
    shape.grid = static_cast<unsigned>(std::min<int64_t>(shape_.grid.x, runs));
    launch(device, kernel_, shape, tables_,
           {counts.data(), charges_.data(), statuses_.data(), runs, seed, to, applications.data(), workspaces_.data(),
            next_run.data()});
    device.copy(statuses.data(), statuses_.data(), runs);
    device.wait();
    if (log.firings == nullptr) return;
    system_.list_firings(downloaded(device, applications.data(), applications.size()), *log.firings);
  }

  const ProbabilisticSystem& system_;
  BlockTables tables_{};
  void (*kernel_)(BlockTables, Batch) = nullptr;
  LaunchShape shape_;
  DeviceBuffer<std::byte> workspaces_;
  DeviceBuffer<Charge> charges_;
  DeviceBuffer<RunStatus> statuses_;
};

}  // namespace

std::unique_ptr<Runs> ProbabilisticSystem::make_cuda_runs(const Job& job, int device, int64_t runs) const {
  return std::make_unique<CudaDcba>(job, *this, device, runs);
}

}  // namespace gpualgo::ps
