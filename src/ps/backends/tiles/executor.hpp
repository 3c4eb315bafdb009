// A tile executor is all that differs between the `cpu` and `cuda` stores: memory, launching a kernel, and a scan.
#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <span>
#include <variant>

#include "ps/backends/tiles/collector_kernels.hpp"
#include "ps/backends/tiles/member_kernels.hpp"
#include "ps/backends/tiles/run_kernel.hpp"
#include "ps/host_budget.hpp"

namespace gpualgo::ps {

using Kernel = std::variant<RunKernel, RowSizeKernel, RankKernel, WindowKernel, ShareKernel, LocateKernel, PackKernel,
                            ExportKernel, ImportKernel, MarkKernel, SweepKernel>;

// Memory of an executor, which must be freed before the executor is.
template <class T>
using ExecutorArray = std::shared_ptr<T>;

// The memory of a direct run: one that needs no copy before it and none after it.
struct DirectRun {
  std::span<const std::byte> inputs;  // On the host. The kernel's program points into them.
  const void* results;                // On the executor.
  std::span<std::byte> fetched;       // Gets the results. If it is empty, the host does not wait.
  uint32_t* arrivals;                 // A zero on the executor, for its own use.
};

// Calls take effect in order, and what copy_out() reads is on the host when it returns.
class TileExecutor {
 public:
  struct Traits {
    int word_granule;     // The words in use in a tile are a multiple of this.
    int64_t least_tiles;  // The pool starts with this many, if memory allows.
    // A worker that runs out of tiles must repeat its task. To make that rare on a GPU, the pool keeps free this many
    // times the tiles that recent launches took.
    int reserve_factor;
    // A GPU gets its gates in waves, and its workers take no more tiles than a plain task asks for.
    bool is_gpu = false;
    int64_t scratch_words_on_chip = 0;  // A launch whose workers need no more is given no scratch.
    int64_t most_direct_rows = 0;       // The most rows of run_directly().
  };

  explicit TileExecutor(const Traits& traits) : traits_(traits) {}
  TileExecutor(const TileExecutor&) = delete;
  TileExecutor& operator=(const TileExecutor&) = delete;
  virtual ~TileExecutor() = default;

  const Traits& traits() const { return traits_; }

  // Bytes that the limit still allows. Allocating more fails with a message that names the total.
  virtual int64_t available(const Job& job) = 0;
  virtual ExecutorArray<void> allocate_bytes(const Job& job, int64_t bytes) = 0;
  template <class T>
  ExecutorArray<T> allocate(const Job& job, int64_t count) {
    return std::static_pointer_cast<T>(allocate_bytes(job, saturating_product(count, sizeof(T))));
  }

  virtual void copy_in(const Job& job, void* target, const void* host, int64_t bytes) = 0;
  virtual void copy_out(const Job& job, void* host, const void* source, int64_t bytes) = 0;
  virtual void clear(const Job& job, void* target, int64_t bytes) = 0;
  virtual void exclusive_scan(const Job& job, int64_t* values, int64_t count) = 0;
  virtual void wait(const Job& /*job*/) {}

  // `cost` is roughly the tiles that one task touches.
  virtual int32_t workers_for(const Job& job, int64_t tasks, int64_t cost) = 0;
  virtual void launch(const Job& job, const Kernel& kernel, const Launch& launch, int64_t cost) = 0;
  // Each row has a worker, its scratch on the chip and tiles enough. This may return before the late gates
  // have run, and the value sets of their planes then list both values.
  virtual void run_directly(const Job& /*job*/, const RunKernel& /*kernel*/, const Launch& /*launch*/,
                            const DirectRun& /*run*/) {}

 private:
  Traits traits_;
};

std::unique_ptr<TileExecutor> make_cpu_executor(HostBudget& budget);
// Only in builds with CUDA.
std::unique_ptr<TileExecutor> make_cuda_executor(const Job& job, const HostBudget& budget, int device);

// The bits of `word` where `mask` is set, moved down side by side. Each of six rounds moves the bits whose distance
// has that binary digit set; a prefix parity of the gaps below each bit finds them.
GPUALGO_HOST_DEVICE constexpr uint64_t extract_bits(uint64_t word, uint64_t mask) {
  if (mask == ~uint64_t{0}) return word;
  word &= mask;
  uint64_t gaps = ~mask << 1;
  for (int distance = 1; distance < kWordBits; distance *= 2) {
    uint64_t odd = gaps;
    for (int shift = 1; shift < kWordBits; shift *= 2) odd ^= odd << shift;
    const uint64_t moving = odd & mask;
    mask = (mask & ~moving) | moving >> distance;
    word = (word & ~moving) | (word & moving) >> distance;
    gaps &= ~odd;
  }
  return word;
}

}  // namespace gpualgo::ps
