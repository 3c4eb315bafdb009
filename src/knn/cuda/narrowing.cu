// Between the stages of the filter of halves: each query's cutoff rises to what its k best scores suggest.
#include <cub/warp/warp_scan.cuh>

#include "knn/cuda/common.cuh"

namespace gpualgo::knn {
namespace {

constexpr int kMostThreads = 1024;
constexpr int kScoreBits = 32;
constexpr int kDigitBits = 8;
constexpr int kDigits = 1 << kDigitBits;
constexpr int kLaneDigits = kDigits / kWarpLanes;

// Numbers the floats from the greatest down. The same flip leads back.
__device__ uint32_t flipped(uint32_t bits) { return bits >> (kScoreBits - 1) != 0 ? bits : bits ^ (UINT32_MAX >> 1); }

struct Selection {
  int tallies[kDigits];
  cub::WarpScan<int>::TempStorage scan;
  uint32_t prefix;  // The digits found so far.
  int rank;         // Of the wanted score among those that start with them, from 1.
};

// For the first warp: finds the digit in whose tally the rank falls.
__device__ void choose_digit(Selection& selection, uint32_t prefix, int rank) {
  const int first = static_cast<int>(threadIdx.x) * kLaneDigits;
  int own = 0;
  for (int digit = first; digit < first + kLaneDigits; ++digit) own += selection.tallies[digit];
  int before = 0;
  cub::WarpScan<int>(selection.scan).ExclusiveSum(own, before);
  if (rank <= before || rank > before + own) return;
  int digit = first;
  for (rank -= before; rank > selection.tallies[digit]; ++digit) rank -= selection.tallies[digit];
  selection.prefix = prefix << kDigitBits | digit;
  selection.rank = rank;
}

// The k-th greatest score, by radix selection.
__device__ float kth_score(const Survivor* survivors, int count, int k) {
  __shared__ Selection selection;
  uint32_t prefix = 0;
  int rank = k;
  for (int shift = kScoreBits - kDigitBits; shift >= 0; shift -= kDigitBits) {
    for (unsigned digit = threadIdx.x; digit < kDigits; digit += blockDim.x) selection.tallies[digit] = 0;
    __syncthreads();
#pragma unroll 4
    for (int i = static_cast<int>(threadIdx.x); i < count; i += static_cast<int>(blockDim.x)) {
      const uint32_t leading = flipped(__float_as_uint(survivors[i].score)) >> shift;
      if (leading >> kDigitBits == prefix) atomicAdd(&selection.tallies[leading % kDigits], 1);
    }
    __syncthreads();
    if (threadIdx.x < kWarpLanes) choose_digit(selection, prefix, rank);
    __syncthreads();
    prefix = selection.prefix;
    rank = selection.rank;
  }
  return __uint_as_float(flipped(prefix));
}

// Mapping: a block for each query. It finds the cutoff, and then packs the survivors that stay.
__global__ void __launch_bounds__(kMostThreads) narrow_query(HalfGrid grid, DeviceQueries queries, Run run) {
  __shared__ float raised;
  __shared__ uint32_t kept;
  const int64_t slot = blockIdx.x;
  const int64_t listed = queries.survivor_counts[slot];
  if (listed > queries.capacity) {
    if (threadIdx.x == 0) queries.cutoffs[slot] = std::numeric_limits<float>::infinity();
    return;
  }
  const auto count = static_cast<int>(run.first == 0 ? run.end : listed);
  Survivor* const survivors = queries.survivors + slot * queries.capacity;
  const float before = queries.cutoffs[slot];
  const HalfQuery point = queries.points[slot];
  // A part of the rows may have fewer than k.
  const float score = count < queries.k ? before : kth_score(survivors, count, static_cast<int>(queries.k));
  if (threadIdx.x == 0) {
    raised = count < queries.k ? before : fmaxf(before, grid.likely_cutoff(point, score));
    kept = 0;
  }
  __syncthreads();

  const float cutoff = raised;
  for (int first = 0; first < count; first += static_cast<int>(blockDim.x)) {
    const int i = first + static_cast<int>(threadIdx.x);
    const Survivor survivor = i < count ? survivors[i] : Survivor{0, cutoff};
    __syncthreads();
    if (survivor.score > cutoff) survivors[atomicAdd(&kept, 1U)] = survivor;
  }
  __syncthreads();
  if (threadIdx.x != 0) return;
  queries.survivor_counts[slot] = kept;
  queries.cutoffs[slot] = cutoff;
}

}  // namespace

void narrow(const Device& device, const DeviceRows& rows, const DeviceQueries& queries, Run run, int threads) {
  launch(device, narrow_query, {grid_of(queries.count), dim3(threads)}, rows.grid, queries, run);
}

}  // namespace gpualgo::knn
