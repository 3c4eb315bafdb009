// The two orders in which a GPU takes a program's gates: side by side in waves, or one after another in a chain.
// With the gates g0 = a & b, g1 = c & d and g2 = g0 | g1, wave 1 has g0 and g1, and wave 2 has g2.
#pragma once

#include <vector>

#include "ps/planes/store.hpp"

namespace gpualgo::ps {

// A gate's operands are planes, or gates of earlier waves.
struct ScheduledGate {
  uint32_t gate;
  uint32_t wave;
};

// A gate of a chain. Its bits stay on the chip, in a slot, until their last use.
struct Link {
  uint8_t wave;
  uint8_t slot;
  bool is_result;  // Kept or counted, so it needs a tile too.
};

inline constexpr int kMostLinks = 128;
// For inputs and gates together. With more, a chain would not fit in the 64 KiB of the oldest GPUs.
inline constexpr int kMostSlots = 22;

// Waves count from 1, none is empty, and every gate is in the earliest that it can have. Late gates follow all others.
struct Schedule {
  int32_t waves = 0;
  std::vector<ScheduledGate> order;  // Sorted by wave.
  // A chain has these instead of `order`.
  std::vector<Link> links;  // By gate.
  std::vector<Bit> inputs;  // The planes that gates read.
  int32_t slots = 0;
};

// A schedule in an executor's memory.
struct ScheduleView {
  const ScheduledGate* order;
  const Link* links;
  const Bit* inputs;
  int32_t waves;
  int32_t input_count;
  int32_t slots;
  int32_t late_gates;

  GPUALGO_HOST_DEVICE bool is_chain() const { return slots > 0; }
};

// Chooses a chain for a short, deep and narrow program, such as a counter's, whose waves would each wait for memory.
// A program with late gates, which are its last so many, always gets waves.
Schedule schedule_for_gpu(const GateProgram& program, int32_t late_gates = 0);

bool suits_a_chain(const GateProgram& program);

}  // namespace gpualgo::ps
