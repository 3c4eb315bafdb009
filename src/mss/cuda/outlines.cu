// Both scans of the outlines, as a tree. Outlines are large, and CUB's single-pass scan spends its time handing them
// on.
#include <cub/block/block_scan.cuh>

#include "mss/cuda/joining.cuh"
#include "mss/cuda/outlines.hpp"
#include "mss/cuda/placement.hpp"

namespace gpualgo::mss::gpu {
namespace {

constexpr int kGroupPieces = 128;

template <bool Backwards>
__device__ void scan_group(const OutlineView& outlines, const OutlineView& groups) {
  using Scan = cub::BlockScan<Outline, kGroupPieces, cub::BLOCK_SCAN_WARP_SCANS>;
  __shared__ Scan::TempStorage storage;
  const Join<Backwards> direction;
  const int64_t group = blockIdx.x;
  const int64_t piece = group * kGroupPieces + (Backwards ? kGroupPieces - 1 - threadIdx.x : threadIdx.x);
  Outline passed;
  if (Backwards && group + 1 < gridDim.x) passed = groups.from[group + 1];
  if (!Backwards && group > 0) passed = groups.up_to[group - 1];
  Outline own;
  if (piece < outlines.count) own = outlines.pieces[piece];
  Scan(storage).InclusiveScan(own, own, direction);
  if (piece < outlines.count) (Backwards ? outlines.from : outlines.up_to)[piece] = direction(passed, own);
}

// Mapping: a block for each group and direction. The groups have been scanned, unless there is only one.
__global__ void __launch_bounds__(kGroupPieces) scan_groups(OutlineView outlines, OutlineView groups) {
  if (blockIdx.y == 0) {
    scan_group<false>(outlines, groups);
  } else {
    scan_group<true>(outlines, groups);
  }
}

}  // namespace

Outlines::Outlines(const Device& device, int64_t count) : device_(device), count_(count) {
  require_device_memory(device.job(), 3 * count * int64_t{sizeof(Outline)}, "outlining the series");
  buffer_ = DeviceBuffer<Outline>(device, 3 * count);
}

void Outlines::scan() const {
  const auto count = static_cast<unsigned>(ceil_div(count_, kGroupPieces));
  const Outlines groups(device_, count > 1 ? count : 0);
  if (count > 1) {
    launch(device_, join_groups<Outline, kGroupPieces>, {dim3(count), dim3(kGroupPieces)}, view().pieces, count_,
           groups.view().pieces);
    groups.scan();
  }
  launch(device_, scan_groups, {dim3(count, 2), dim3(kGroupPieces)}, view(), groups.view());
}

}  // namespace gpualgo::mss::gpu
