// The extremes and the histogram of stored elements. In both kernels neighbouring threads read neighbouring elements,
// and each thread then moves on by the size of the grid.
#include <algorithm>
#include <cstring>
#include <limits>
#include <numeric>
#include <type_traits>
#include <vector>

#include "core/hardware/cuda/launch.cuh"
#include "mss/backends/cuda/device_values.hpp"
#include "mss/backends/cuda/kernels.hpp"

namespace gpualgo::mss::gpu {
namespace {

constexpr int kBlockThreads = 512;
constexpr int kBlockWarps = kBlockThreads / kWarpLanes;
constexpr int kBins = 256;

// Enough blocks to fill a large GPU, but few enough for the host to add up their results.
int64_t blocks_for(const Values& values) {
  constexpr int64_t kMostBlocks = 2048;
  constexpr int64_t kFewestValuesPerThread = 64;
  return std::min(ceil_div(values.length(), kBlockThreads * kFewestValuesPerThread), kMostBlocks);
}

LaunchShape shape_of(int64_t blocks) { return {dim3(static_cast<unsigned>(blocks)), dim3(kBlockThreads)}; }

__device__ int64_t threads_in_grid() { return int64_t{gridDim.x} * kBlockThreads; }

// Every lane gets the extremes of the whole warp.
__device__ Extremes across_warp(Extremes own) {
  for (int distance = kWarpLanes / 2; distance > 0; distance /= 2) {
    const auto other = [&](double value) { return __shfl_xor_sync(kWholeWarp, value, distance); };
    own = own + Extremes{other(own.least), other(own.greatest), other(own.nearest_zero)};
  }
  return own;
}

// The extremes of whole 16-byte words, compared in the elements' own type.
template <class Element>
__device__ Extremes extremes_of_words(const uint4* words, int64_t count) {
  using Limits = std::numeric_limits<Element>;
  if (thread_in_grid() >= count) return {};
  constexpr Element kMost = Limits::has_infinity ? Limits::infinity() : Limits::max();
  Element least = kMost;
  Element greatest = Limits::has_infinity ? -kMost : Limits::lowest();
  Element nearest_zero = kMost;
#pragma unroll 4
  for (int64_t i = thread_in_grid(); i < count; i += threads_in_grid()) {
    const uint4 word = __ldg(words + i);
    Element elements[sizeof word / sizeof(Element)];
    memcpy(elements, &word, sizeof word);
#pragma unroll
    for (Element element : elements) {
      if constexpr (std::is_floating_point_v<Element>) {
        element = element < kMost ? element : kMost;
        if (element != 0) nearest_zero = smaller(nearest_zero, fabs(element));
      }
      least = smaller(least, element);
      greatest = larger(greatest, element);
    }
  }
  return {static_cast<double>(least), static_cast<double>(greatest), static_cast<double>(nearest_zero)};
}

// Mapping: each block writes the extremes of what its threads read. Cost: reads every element once.
__global__ void __launch_bounds__(kBlockThreads) find_extremes(Values values, Extremes* of_blocks) {
  __shared__ double of_warps[kBlockWarps][3];
  // The elements before the first aligned word and after the last are read one by one.
  const int64_t per_word = sizeof(uint4) / values.element_bytes();
  const auto gap = static_cast<int64_t>(-reinterpret_cast<uintptr_t>(values.data) % sizeof(uint4));
  const int64_t head = smaller(gap / values.element_bytes(), values.length());
  const int64_t words = (values.length() - head) / per_word;
  Extremes own = values.visit([&]<class Element>(const Element* elements) {
    return extremes_of_words<Element>(reinterpret_cast<const uint4*>(elements + head), words);
  });
  if (const int64_t i = thread_in_grid() < head ? thread_in_grid() : thread_in_grid() + words * per_word;
      i < values.length()) {
    own = own + Extremes::of(values.real(i));
  }
  own = across_warp(own);
  if (threadIdx.x % kWarpLanes == 0) {
    double* const row = of_warps[threadIdx.x / kWarpLanes];
    row[0] = own.least;
    row[1] = own.greatest;
    row[2] = own.nearest_zero;
  }
  __syncthreads();
  if (threadIdx.x != 0) return;
  for (const auto& row : of_warps) own = own + Extremes{row[0], row[1], row[2]};
  of_blocks[blockIdx.x] = own;
}

// Mapping:   a block counts in shared memory, with a copy of every bin for each lane, and then adds to `counts`.
// Invariant: lane l touches only bank l, so a warp's increments never conflict, however few different bytes there are.
//            A copy counts at most one byte in 16384 of a long array, which fits 32 bits.
// Cost:      reads every byte once, with one shared atomic.
__global__ void __launch_bounds__(kBlockThreads)
    count_bytes(const uint8_t* bytes, int64_t length, unsigned long long* counts) {
  __shared__ uint32_t bins[kBins][kWarpLanes];
  const unsigned lane = threadIdx.x % kWarpLanes;
  for (unsigned bin = threadIdx.x / kWarpLanes; bin < kBins; bin += kBlockWarps) bins[bin][lane] = 0;
  __syncthreads();
#pragma unroll 8
  for (int64_t i = thread_in_grid(); i < length; i += threads_in_grid()) atomicAdd(&bins[__ldg(bytes + i)][lane], 1U);
  __syncthreads();
  if (threadIdx.x >= kBins) return;
  unsigned long long total = 0;
  for (unsigned copy = 0; copy < kWarpLanes; ++copy) total += bins[threadIdx.x][(copy + lane) % kWarpLanes];
  if (total > 0) atomicAdd(counts + threadIdx.x, total);
}

}  // namespace

Extremes extremes(const Device& device, const Values& values) {
  const DeviceBuffer<Extremes> of_blocks(device, blocks_for(values));
  launch(device, find_extremes, shape_of(of_blocks.size()), values, of_blocks.data());
  const std::vector<Extremes> found = download(device, of_blocks.data(), of_blocks.size());
  return std::accumulate(found.begin(), found.end(), Extremes{});
}

ByteHistogram histogram(const Device& device, const Values& bytes) {
  ByteHistogram found;
  const DeviceBuffer<unsigned long long> counts(device, kBins);
  device.fill_bytes(counts.data(), 0, sizeof found.counts);
  launch(device, count_bytes, shape_of(blocks_for(bytes)), static_cast<const uint8_t*>(bytes.data), bytes.length(),
         counts.data());
  device.copy_bytes(found.counts.data(), counts.data(), sizeof found.counts);
  device.wait();
  return found;
}

}  // namespace gpualgo::mss::gpu
