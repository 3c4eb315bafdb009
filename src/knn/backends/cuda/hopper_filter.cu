// The tensor-core filter for Hopper, whose copies and matrix products are asynchronous. fp16_filter.cu has the same
// filter for any GPU.
#include <algorithm>
#include <cuda/ptx>

#include "knn/backends/cuda/common.cuh"
#include "knn/backends/cuda/plan.hpp"
#include "knn/backends/cuda/warpgroup.cuh"

namespace gpualgo::knn {
namespace {

namespace ptx = cuda::ptx;

constexpr int kScoringThreads = kTileRows / kWarpgroupRows * kWarpgroupThreads;
constexpr int kScoringWarps = kScoringThreads / kWarpLanes;
constexpr int kThreads = kScoringThreads + kWarpgroupThreads;
constexpr int kRowStepBytes = kTileRows * kStepColumns * sizeof(uint16_t);
constexpr int kQueryStepBytes = kTileQueries * kStepColumns * sizeof(uint16_t);
constexpr int kMostSlots = 16;
constexpr int kMostResidentSteps = 16;

// A lane's sums come in patches. A patch is two rows, 8 apart, by four queries.
constexpr int kPatchSums = 8;
constexpr int kPatches = sizeof(WarpgroupSums) / sizeof(float) / kPatchSums;
__device__ constexpr int row_in_patch(int sum) { return sum / 2 % 2 * 8; }
__device__ constexpr int query_in_patch(int sum) { return sum / 4 * 8 + sum % 2; }

// One warp's patches that hold a candidate. They wait until there are enough to share the wait for global atomics.
struct PatchQueue {
  float4 scores[2][kWarpLanes];
  int32_t positions[kWarpLanes];
  int32_t queries[kWarpLanes];  // Within the tile.
};

// In shared memory, this is followed by the slots of the ring buffer, and then by the queries if they stay resident.
struct alignas(128) SharedState {
  uint64_t filled[kMostSlots];
  uint64_t emptied[kMostSlots];
  uint64_t queries_arrived;
  float cutoffs[kTileQueries];
  PatchQueue queues[kScoringWarps];
};

struct Ring {
  int slots;
  int slot_bytes;
  bool queries_stay;  // Otherwise each slot has its steps of the queries after those of the rows.
};

struct RingCursor {
  int slot = 0;
  uint32_t parity = 0;

  __device__ void advance(const Ring& ring) {
    if (++slot < ring.slots) return;
    slot = 0;
    parity ^= 1;
  }
};

__device__ void await(uint64_t& barrier, uint32_t parity) {
  while (!ptx::mbarrier_try_wait_parity(&barrier, parity)) {
  }
}

__device__ void expect(uint64_t& barrier, uint32_t bytes) {
  ptx::mbarrier_arrive_expect_tx(ptx::sem_release, ptx::scope_cta, ptx::space_shared, &barrier, bytes);
}

__device__ void copy_in_bulk(void* target, const void* source, uint32_t bytes, uint64_t& barrier) {
  ptx::cp_async_bulk(ptx::space_cluster, ptx::space_global, target, source, bytes, &barrier);
}

// Mapping:   a block takes one tile of 256 queries and `block_tiles` tiles of 128 rows. Each of two warpgroups scores
//            half of each tile, and one thread of a third keeps the ring full, `Steps` steps to a slot.
// Invariant: a slot is read only after `filled` flips, and refilled only after every scoring warp has left it.
// Cost:      two operations for each score, done while the other warpgroup has the tensor cores.
template <int Steps>
class TileFilter {
 public:
  __device__ TileFilter(const DeviceRows& rows, const DeviceQueries& queries, RowRange range, int block_tiles,
                        Ring ring)
      : rows_(rows), queries_(queries), range_(range), ring_(ring), assigned_(queries, range, block_tiles) {
    if (threadIdx.x < kTileQueries) shared().cutoffs[threadIdx.x] = queries.cutoffs[first_slot() + threadIdx.x];
    if (threadIdx.x < kMostSlots) {
      ptx::mbarrier_init(&shared().filled[threadIdx.x], 1);
      ptx::mbarrier_init(&shared().emptied[threadIdx.x], +kScoringWarps);
      if (threadIdx.x == 0) ptx::mbarrier_init(&shared().queries_arrived, 1);
      ptx::fence_proxy_async(ptx::space_shared);
    }
    __syncthreads();
  }

  __device__ void fill_ring() const {
    const auto steps = static_cast<int>(rows_.quantizer.steps);
    const auto* row_source = reinterpret_cast<const char*>(rows_.fp16) + assigned_.first_tile * steps * kRowStepBytes;
    const auto* const query_source =
        reinterpret_cast<const char*>(queries_.fp16) + int64_t{assigned_.query_tile} * steps * kQueryStepBytes;
    if (ring_.queries_stay) {
      expect(shared().queries_arrived, steps * kQueryStepBytes);
      copy_in_bulk(slot_at(ring_.slots), query_source, steps * kQueryStepBytes, shared().queries_arrived);
    }
    RingCursor cursor;
    for (int tile = 0; tile < assigned_.tiles; ++tile) {
      for (int step = 0; step < steps; step += Steps, row_source += Steps * kRowStepBytes) {
        char* const slot = slot_at(cursor.slot);
        uint64_t& filled = shared().filled[cursor.slot];
        await(shared().emptied[cursor.slot], cursor.parity ^ 1);
        expect(filled, ring_.slot_bytes);
        copy_in_bulk(slot, row_source, Steps * kRowStepBytes, filled);
        if (!ring_.queries_stay) {
          copy_in_bulk(slot + Steps * kRowStepBytes, query_source + step * kQueryStepBytes, Steps * kQueryStepBytes,
                       filled);
        }
        cursor.advance(ring_);
      }
    }
  }

  template <bool Marks>
  __device__ void score_tiles() {
    float cutoffs[kPatches][4];
#pragma unroll
    for (int i = 0; i < 4 * kPatches; ++i) cutoffs[i / 4][i % 4] = shared().cutoffs[i / 2 * 8 + lane() % 4 * 2 + i % 2];
    auto position = static_cast<int32_t>(assigned_.first_tile * kTileRows + warp() * kGroupPoints + lane() / 4);
    float2 next_biases{rows_.biases[position], rows_.biases[position + 8]};
    if (ring_.queries_stay) await(shared().queries_arrived, 0);

    WarpgroupSums sums = {};
    for (int tile = 0; tile < assigned_.tiles; ++tile, position += kTileRows) {
      const float2 biases = next_biases;
      if (tile + 1 < assigned_.tiles) {
        next_biases = {rows_.biases[position + kTileRows], rows_.biases[position + kTileRows + 8]};
      }
      multiply_tile(sums);
      unsigned patches = 0;
#pragma unroll
      for (int patch = 0; patch < kPatches; ++patch) {
        bool passes = false;
#pragma unroll
        for (int query = 0; query < 4; ++query) {
          float* const upper = sums + patch * kPatchSums + query / 2 * 4 + query % 2;
          passes |= fmaxf(upper[0] += biases.x, upper[2] += biases.y) > cutoffs[patch][query];
        }
        if (passes) patches |= 1U << patch;
      }
      if constexpr (Marks) {
        if (patches != 0) mark(sums, cutoffs, position);
      } else {
        enqueue(sums, patches, position);
      }
    }
    drain_queue();
  }

 private:
  __device__ static SharedState& shared() { return *dynamic_shared_memory<SharedState>(); }
  __device__ static int lane() { return static_cast<int>(threadIdx.x % kWarpLanes); }
  __device__ static int warp() { return static_cast<int>(threadIdx.x / kWarpLanes); }
  __device__ char* slot_at(int index) const {
    return reinterpret_cast<char*>(&shared() + 1) + index * ring_.slot_bytes;
  }
  __device__ int first_slot() const { return assigned_.query_tile * kTileQueries; }

  __device__ void multiply_tile(WarpgroupSums& sums) {
    const int own_rows = static_cast<int>(threadIdx.x) / kWarpgroupThreads * (kRowStepBytes / 2);
    const auto leave = [](int slot) {
      if (lane() == 0) ptx::mbarrier_arrive(&shared().emptied[slot]);
    };
    int previous = 0;
    pin(sums);
    for (int step = 0; step < rows_.quantizer.steps; step += Steps) {
      const char* const slot = slot_at(cursor_.slot);
      const uint64_t rows = describe_points(slot + own_rows);
      const uint64_t queries = describe_points(ring_.queries_stay ? slot_at(ring_.slots) + step * kQueryStepBytes
                                                                  : slot + Steps * kRowStepBytes);
      await(shared().filled[cursor_.slot], cursor_.parity);
      begin_products();
#pragma unroll
      for (int i = 0; i < Steps; ++i) {
        multiply(sums, rows + i * kRowStepBytes / kDescribedBytes, queries + i * kQueryStepBytes / kDescribedBytes,
                 step + i > 0);
      }
      end_products();
      await_products<1>();
      if (step > 0) leave(previous);
      previous = cursor_.slot;
      cursor_.advance(ring_);
    }
    await_products<0>();
    pin(sums);
    leave(previous);
  }

  __device__ void mark(const WarpgroupSums& scores, const float (&cutoffs)[kPatches][4], int32_t position) const {
#pragma unroll
    for (int row = 0; row < 2; ++row) {
      bool passes = false;
#pragma unroll
      for (int i = 0; i < 4 * kPatches; ++i) passes |= scores[i / 2 * 4 + 2 * row + i % 2] > cutoffs[i / 4][i % 4];
      if (passes && position + 8 * row < range_.end) queries_.marks[position + 8 * row] = 1;
    }
  }

  // `patches` has a bit for each of this lane's patches that holds a candidate.
  __device__ void enqueue(const WarpgroupSums& scores, unsigned patches, int32_t position) {
    PatchQueue& queue = shared().queues[warp()];
    for (unsigned anywhere = 0; (anywhere = __reduce_or_sync(kWholeWarp, patches)) != 0;) {
#pragma unroll
      for (int patch = 0; patch < kPatches; ++patch) {
        if ((anywhere >> patch & 1) == 0) continue;
        const bool wants = (patches >> patch & 1) != 0;
        const unsigned wanting = __ballot_sync(kWholeWarp, wants ? 1 : 0);
        const int place = queued_ + __popc(wanting & ptx::get_sreg_lanemask_lt());
        queued_ += __popc(wanting);
        if (!wants || place >= kWarpLanes) continue;
        const float* const own = scores + patch * kPatchSums;
        queue.scores[0][place] = {own[0], own[1], own[2], own[3]};
        queue.scores[1][place] = {own[4], own[5], own[6], own[7]};
        queue.positions[place] = position;
        queue.queries[place] = patch * kGroupPoints + lane() % 4 * 2;
        patches &= ~(1U << patch);
      }
      if (queued_ >= kWarpLanes) drain_queue();
    }
  }

  // Each lane takes one patch. It issues all its atomics before it uses any result, so that it waits only once.
  __device__ void drain_queue() {
    const PatchQueue& queue = shared().queues[warp()];
    __syncwarp();
    if (lane() < queued_) {
      const float4 low = queue.scores[0][lane()];
      const float4 high = queue.scores[1][lane()];
      const float scores[kPatchSums] = {low.x, low.y, low.z, low.w, high.x, high.y, high.z, high.w};
      const int32_t position = queue.positions[lane()];
      const int32_t query = queue.queries[lane()];
      uint32_t places[kPatchSums];
#pragma unroll
      for (int i = 0; i < kPatchSums; ++i) {
        const bool passes =
            scores[i] > shared().cutoffs[query + query_in_patch(i)] && position + row_in_patch(i) < range_.end;
        const int32_t slot = first_slot() + query + query_in_patch(i);
        places[i] = passes ? candidate_place(queries_, range_, slot, position + row_in_patch(i)) : UINT32_MAX;
      }
#pragma unroll
      for (int i = 0; i < kPatchSums; ++i) {
        put_candidate(queries_, first_slot() + query + query_in_patch(i), places[i],
                      {position + row_in_patch(i), scores[i]});
      }
    }
    __syncwarp();
    queued_ = 0;
  }

  const DeviceRows& rows_;
  const DeviceQueries& queries_;
  RowRange range_;
  Ring ring_;
  BlockTiles assigned_;
  RingCursor cursor_;
  int queued_ = 0;
};

template <int Steps, bool Marks>
__global__ void __launch_bounds__(kThreads, 1)
    filter_by_warpgroups(const __grid_constant__ DeviceRows rows, const __grid_constant__ DeviceQueries queries,
                         RowRange range, int block_tiles, Ring ring) {
  TileFilter<Steps> filter(rows, queries, range, block_tiles, ring);
  // The sums and cutoffs need more registers than an even share, so the copying warpgroup gives up its own.
  if (threadIdx.x >= kScoringThreads) {
    asm volatile("setmaxnreg.dec.sync.aligned.u32 24;");
    if (threadIdx.x == kScoringThreads) filter.fill_ring();
  } else {
    asm volatile("setmaxnreg.inc.sync.aligned.u32 240;");
    filter.template score_tiles<Marks>();
  }
}

template <bool Marks>
auto kernel_for(int slot_steps) {
  if (slot_steps == 4) return filter_by_warpgroups<4, Marks>;
  return slot_steps == 2 ? filter_by_warpgroups<2, Marks> : filter_by_warpgroups<1, Marks>;
}

}  // namespace

void filter_on_hopper(const Device& device, const DeviceRows& rows, const DeviceQueries& queries, RowRange range,
                      dim3 grid, int block_tiles) {
  const auto steps = static_cast<int>(rows.quantizer.steps);
  const int slot_steps = steps % 4 == 0 ? 4 : std::min(steps, 2);
  Ring ring{.queries_stay = steps <= kMostResidentSteps};
  ring.slot_bytes = slot_steps * (kRowStepBytes + (ring.queries_stay ? 0 : kQueryStepBytes));
  const int other_bytes = static_cast<int>(sizeof(SharedState)) + (ring.queries_stay ? steps * kQueryStepBytes : 0);
  const int room = device.attribute(cudaDevAttrMaxSharedMemoryPerBlockOptin) - other_bytes;
  ring.slots = std::min(room / ring.slot_bytes, kMostSlots);
  auto* const kernel = queries.marks != nullptr ? kernel_for<true>(slot_steps) : kernel_for<false>(slot_steps);
  launch(device, kernel, {grid, dim3(kThreads), static_cast<size_t>(other_bytes + ring.slots * ring.slot_bytes)}, rows,
         queries, range, block_tiles, ring);
}

}  // namespace gpualgo::knn
