// Between the stages of a scoring filter: each query's cutoff rises to what its best scores suggest.
#include <algorithm>
#include <cub/warp/warp_scan.cuh>

#include "knn/backends/cuda/common.cuh"

namespace gpualgo::knn {
namespace {

constexpr int kMostThreads = 1024;
constexpr int kScoreBits = 32;
constexpr int kDigitBits = 8;
constexpr int kDigits = 1 << kDigitBits;
constexpr int kLaneDigits = kDigits / kWarpLanes;

// The state of a radix selection, which finds the wanted score one 8-bit digit at a time.
struct Selection {
  int histogram[kDigits];
  cub::WarpScan<int>::TempStorage scan;
  uint32_t prefix;  // The digits found so far.
  int rank;         // The wanted score's rank, from 1, among the scores that start with the prefix.
};

// For the first warp: finds the digit in whose histogram bin the rank falls.
__device__ void choose_digit(Selection& selection, uint32_t prefix, int rank) {
  const int first = static_cast<int>(threadIdx.x) * kLaneDigits;
  int own = 0;
  for (int digit = first; digit < first + kLaneDigits; ++digit) own += selection.histogram[digit];
  int before = 0;
  cub::WarpScan<int>(selection.scan).ExclusiveSum(own, before);
  if (rank <= before || rank > before + own) return;
  int digit = first;
  for (rank -= before; rank > selection.histogram[digit]; ++digit) rank -= selection.histogram[digit];
  selection.prefix = prefix << kDigitBits | digit;
  selection.rank = rank;
}

// The k-th greatest score, by radix selection.
__device__ float kth_score(const Candidate* candidates, int count, int k) {
  __shared__ Selection selection;
  uint32_t prefix = 0;
  int rank = k;
  for (int shift = kScoreBits - kDigitBits; shift >= 0; shift -= kDigitBits) {
    for (unsigned digit = threadIdx.x; digit < kDigits; digit += blockDim.x) selection.histogram[digit] = 0;
    __syncthreads();
#pragma unroll 4
    for (int i = static_cast<int>(threadIdx.x); i < count; i += static_cast<int>(blockDim.x)) {
      const uint32_t leading = flipped(__float_as_uint(candidates[i].score)) >> shift;
      if (leading >> kDigitBits == prefix) atomicAdd(&selection.histogram[leading % kDigits], 1);
    }
    __syncthreads();
    if (threadIdx.x < kWarpLanes) choose_digit(selection, prefix, rank);
    __syncthreads();
    prefix = selection.prefix;
    rank = selection.rank;
  }
  return __uint_as_float(flipped(prefix));
}

// Mapping: a block for each query. It finds the cutoff, and then packs the candidates that stay. A query is given up
// if its candidates did not fit, or as soon as those that no cutoff can drop show that they will not.
__global__ void __launch_bounds__(kMostThreads)
    raise_cutoff(DeviceRows rows, DeviceQueries queries, RowRange range, int rank, int crowd) {
  __shared__ float raised;
  __shared__ float highest;
  __shared__ uint32_t kept;
  const int64_t slot = blockIdx.x;
  const float before = queries.cutoffs[slot];
  if (before == kHighestCutoff) return;
  const int64_t listed = range.first == 0 ? range.end : queries.candidate_counts[slot];
  const auto count = static_cast<int>(min(listed, queries.capacity));
  Candidate* const candidates = queries.candidates + slot * queries.capacity;
  // A shard may have fewer than k rows, and a guess may have left fewer.
  const float score = count < rank ? before : kth_score(candidates, count, rank);
  if (threadIdx.x == 0) {
    with_quantizer(rows, [&](const auto& quantizer) {
      raised = count < rank ? before : fmaxf(before, quantizer.likely_cutoff(queries.points[slot], score));
      highest = count < crowd ? kHighestCutoff : quantizer.highest_cutoff(queries.points[slot]);
    });
    kept = 0;
  }
  __syncthreads();

  const float cutoff = raised;
  int lasting = 0;
  for (int first = 0; first < count; first += static_cast<int>(blockDim.x)) {
    const int i = first + static_cast<int>(threadIdx.x);
    const Candidate candidate = i < count ? candidates[i] : Candidate{0, kLowestCutoff};
    lasting += __syncthreads_count(candidate.score > highest);
    if (candidate.score > cutoff) candidates[atomicAdd(&kept, 1U)] = candidate;
  }
  __syncthreads();
  if (threadIdx.x != 0) return;
  if (listed > count || lasting >= crowd) {
    queries.last_cutoffs[queries.query_in(slot)] = cutoff;
    queries.candidate_counts[slot] = static_cast<uint32_t>(queries.capacity + 1);
    queries.cutoffs[slot] = kHighestCutoff;
  } else {
    queries.candidate_counts[slot] = kept;
    queries.cutoffs[slot] = cutoff;
  }
}

}  // namespace

void raise_cutoffs(const Device& device, const DeviceRows& rows, const DeviceQueries& queries, RowRange range,
                   int threads) {
  const int64_t rank = std::min(guessed_rank(queries.k, range.end, rows.count), rows.count + 1);
  const int64_t crowd = std::max(kFewestCrowdedCandidates + rank, queries.capacity * range.end / rows.count + 1);
  launch(device, raise_cutoff, {grid_of(queries.count), dim3(threads)}, rows, queries, range, static_cast<int>(rank),
         static_cast<int>(crowd));
}

}  // namespace gpualgo::knn
