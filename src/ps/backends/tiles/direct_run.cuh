// RunKernel on a few rows, in a single launch with no copy before or after. The program travels among the kernel's
// parameters, and the kernel itself hands the results to the host.
//
// Mapping:   one block for each row.
// Invariant: the pool has tiles for every gate of every row, so no row fails.
// Cost:      as in an ordinary launch, and one trip across the bus. If the schedule has late gates, the host gets the
//            counts before those run.
#pragma once

#include "core/hardware/cuda/pinned_readback.cuh"
#include "ps/backends/tiles/chain_gates.cuh"
#include "ps/backends/tiles/wave_gates.cuh"

namespace gpualgo::ps {

// A launch copies all of its parameters, whether they are used or not.
inline constexpr size_t kFewInputBytes = 2 << 10;
inline constexpr size_t kManyInputBytes = 6 << 10;

template <size_t Bytes>
struct DirectParameters {
  RunKernel kernel;  // Its inputs point into the host's memory, from `on_host` on.
  PoolView pool;
  Delivery delivery;
  uint32_t* arrivals;
  const std::byte* on_host;
  const std::byte* on_device;  // Null if the inputs fit in `inputs`.
  alignas(16) std::byte inputs[Bytes];

  // For all threads together.
  __device__ const RunKernel& kernel_on_device() const {
    __shared__ alignas(RunKernel) std::byte room[sizeof(RunKernel)];
    RunKernel& moved = *reinterpret_cast<RunKernel*>(room);
    if (threadIdx.x == 0) moved = kernel.with_inputs_moved(on_host, on_device != nullptr ? on_device : inputs);
    __syncthreads();
    return moved;
  }
};

template <size_t Bytes>
__global__ void __launch_bounds__(kMostTeams* kTeamLanes)
    run_waves_directly(const __grid_constant__ DirectParameters<Bytes> given) {
  __shared__ RowBlock::Totals totals;
  const RunKernel& kernel = given.kernel_on_device();
  auto* const list = dynamic_shared_memory<RowBlock::Entry>();
  RowBlock block(kernel, given.pool, totals, list, reinterpret_cast<uint32_t*>(list + blockDim.x));
  WaveGates gates(block);
  const int64_t row = blockIdx.x;
  const int32_t early = given.kernel.gate_count - given.kernel.schedule.late_gates;
  const bool has_late_gates = early < given.kernel.gate_count;
  // Until a late gate has run, any tile that is not constant stands in for it.
  for (int32_t gate = early + RowBlock::thread(); gate < given.kernel.gate_count; gate += RowBlock::threads()) {
    block.value_of(gate) = bit_at(1);
  }

  const Bit alive = block.begin(row);
  if (alive != kFalse) {
    gates.run(row, 0, early);
    if (given.kernel.is_awaited()) block.keep(row, alive);
    block.count(alive);
  }
  deliver_when_all_arrive(given.delivery, given.arrivals);
  if (alive != kFalse && has_late_gates) {
    gates.run(row, early, given.kernel.gate_count);
    block.keep(row, alive);
  }
}

template <size_t Bytes>
__global__ void __launch_bounds__(kTeamLanes)
    run_chain_directly(const __grid_constant__ DirectParameters<Bytes> given) {
  __shared__ RowBlock::Totals totals;
  __shared__ RowBlock::Entry list[kTeamLanes];
  __shared__ ChainGates::Shared shared;
  const RunKernel& kernel = given.kernel_on_device();
  auto* const slots = dynamic_shared_memory<ChainGates::Slot>();
  auto* const scratch = reinterpret_cast<uint32_t*>(slots + kernel.schedule.input_count + kernel.schedule.slots);
  RowBlock block(kernel, given.pool, totals, list, scratch);
  ChainGates gates(block, shared, slots);
  block.run(blockIdx.x, gates);
  deliver_when_all_arrive(given.delivery, given.arrivals);
}

}  // namespace gpualgo::ps
