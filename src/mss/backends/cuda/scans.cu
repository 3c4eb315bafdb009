// All prefix scans on a device: of summaries, of list sizes, and for the array M. No other file includes Thrust.

// Otherwise Thrust compiles each scan twice, for 32-bit and for 64-bit offsets.
#define THRUST_FORCE_64_BIT_OFFSET_TYPE
#include <thrust/execution_policy.h>
#include <thrust/iterator/counting_iterator.h>
#include <thrust/iterator/transform_iterator.h>
#include <thrust/scan.h>
#include <thrust/system_error.h>

#include <cstddef>
#include <cub/block/block_scan.cuh>
#include <vector>

#include "mss/backends/cuda/device_values.hpp"
#include "mss/backends/cuda/joining.cuh"
#include "mss/backends/cuda/kernels.hpp"
#include "mss/backends/cuda/scans.hpp"

namespace gpualgo::mss::gpu {
namespace {

// Gives Thrust scratch memory from the device's pool. The memory is freed in stream order, after the algorithm.
class ScratchAllocator {
 public:
  using value_type = char;

  explicit ScratchAllocator(const Device& device) : device_(device) {}
  char* allocate(std::ptrdiff_t bytes) { return buffers_.emplace_back(device_, bytes).data(); }
  void deallocate(char* /*memory*/, size_t /*bytes*/) {}

 private:
  const Device& device_;
  std::vector<DeviceBuffer<char>> buffers_;
};

// Calls algorithm(policy), with a policy that queues work on the device's stream and does not wait.
template <class Algorithm>
auto with_thrust(const Device& device, const Algorithm& algorithm) {
  ScratchAllocator allocator(device);
  try {
    return algorithm(thrust::cuda::par_nosync(allocator).on(device.stream()));
  } catch (const thrust::system_error& error) {
    cudaGetLastError();  // Or the next launch would report it again.
    throw DeviceFailure(GPUALGO_DEVICE_ERROR, formatted("CUDA failed while summing: {}", error.what()));
  }
}

thrust::counting_iterator<int64_t> index_at(int64_t index) { return thrust::counting_iterator<int64_t>(index); }

// SummaryScan works as a tree of groups. A SumSummary is large, so CUB's single-pass scan would spend its time passing
// summaries from block to block.
constexpr int kGroupParts = 128;

template <bool Backwards>
__device__ void scan_group(const ScanView& view, const ScanView& groups) {
  using Scan = cub::BlockScan<SumSummary, kGroupParts, cub::BLOCK_SCAN_WARP_SCANS>;
  __shared__ Scan::TempStorage storage;
  const Join<Backwards> direction;
  const int64_t group = blockIdx.x;
  const int64_t part = group * kGroupParts + (Backwards ? kGroupParts - 1 - threadIdx.x : threadIdx.x);
  SumSummary passed;
  if (Backwards && group + 1 < gridDim.x) passed = groups.from[group + 1];
  if (!Backwards && group > 0) passed = groups.up_to[group - 1];
  SumSummary own;
  if (part < view.count) own = view.parts[part];
  Scan(storage).InclusiveScan(own, own, direction);
  if (part < view.count) (Backwards ? view.from : view.up_to)[part] = direction(passed, own);
}

// Mapping: a block for each group and direction. The groups have been scanned, unless there is only one.
__global__ void __launch_bounds__(kGroupParts) scan_groups(ScanView view, ScanView groups) {
  if (blockIdx.y == 0) {
    scan_group<false>(view, groups);
  } else {
    scan_group<true>(view, groups);
  }
}

// One type for both operations compiles the scan once.
struct Combiner {
  Combine how;
  __host__ __device__ int64_t operator()(int64_t a, int64_t b) const {
    return how == Combine::sum ? plus(a, b) : larger(a, b);
  }
};

// Maps the steps of a scan to positions. One type for both directions compiles each scan once.
struct Direction {
  int64_t count;
  bool backwards;
  __host__ __device__ int64_t operator()(int64_t step) const { return backwards ? count - 1 - step : step; }
};

// The effect of some consecutive values on a gain g, which becomes max(g + total, floor). Gains fit int64, so a total
// below the range of int64 can never matter, and is clamped.
struct GainStep {
  int64_t total;
  int64_t floor;
};

struct ThenStep {
  __host__ __device__ GainStep operator()(const GainStep& first, const GainStep& second) const {
    return {static_cast<int64_t>(larger<Wide>(Wide{first.total} + second.total, INT64_MIN)),
            larger(plus(first.floor, second.total), second.floor)};
  }
};

// One of the two sweeps for M. The forward sweep stores the best sum of a segment that ends at each position. The
// backward sweep adds the gain after that position.
struct Sweep {
  Values values;
  int64_t* out;
  Direction position;
};

struct ReadStep {
  Sweep sweep;
  __host__ __device__ GainStep operator()(int64_t step) const { return {sweep.values[sweep.position(step)], 0}; }
};

// The scan's output for one step. Assigning to the slot writes straight into M, so the scan needs no array of its own.
struct GainSlot {
  int64_t* sum;
  int64_t without_gain;

  __host__ __device__ GainSlot& operator=(const GainStep& so_far) {
    *sum = without_gain + so_far.floor;
    return *this;
  }
};

struct SlotOfStep {
  Sweep sweep;
  __host__ __device__ GainSlot operator()(int64_t step) const {
    const int64_t at = sweep.position(step);
    return {sweep.out + at, sweep.position.backwards ? sweep.out[at] : sweep.values[at]};
  }
};

}  // namespace

SummaryScan::SummaryScan(const Device& device, int64_t count) : device_(device), count_(count) {
  require_device_memory(device.job(), 3 * count * int64_t{sizeof(SumSummary)}, "summarising the series");
  buffer_ = DeviceBuffer<SumSummary>(device, 3 * count);
}

void SummaryScan::scan() const {
  const auto count = static_cast<unsigned>(ceil_div(count_, kGroupParts));
  const SummaryScan groups(device_, count > 1 ? count : 0);
  if (count > 1) {
    launch(device_, join_groups<SumSummary, kGroupParts>, {dim3(count), dim3(kGroupParts)}, view().parts, count_,
           groups.view().parts);
    groups.scan();
  }
  launch(device_, scan_groups, {dim3(count, 2), dim3(kGroupParts)}, view(), groups.view());
}

void scan_exclusively(const Device& device, int64_t* numbers, int64_t size, Combine how) {
  with_thrust(device, [&](auto policy) {
    thrust::exclusive_scan(policy, numbers, numbers + size, numbers, int64_t{0}, Combiner{how});
  });
}

void best_through(const Device& device, const Values& values, const Surroundings& surroundings, int64_t* out) {
  for (const bool backwards : {false, true}) {
    const Sweep sweep{values, out, {values.length(), backwards}};
    const GainStep start{INT64_MIN,
                         static_cast<int64_t>(backwards ? surroundings.gain_after : surroundings.gain_before)};
    const auto steps = thrust::make_transform_iterator(index_at(0), ReadStep{sweep});
    const auto slots = thrust::make_transform_iterator(index_at(0), SlotOfStep{sweep});
    with_thrust(device, [&](auto policy) {
      thrust::exclusive_scan(policy, steps, steps + values.length(), slots, start, ThenStep{});
    });
  }
  device.wait();
}

}  // namespace gpualgo::mss::gpu
