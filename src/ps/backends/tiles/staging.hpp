// Orders a program's gates so that a GPU and the host work at the same time. The host needs a step's counts before it
// can plan the next step, but few gates serve those. The others are late: they run once the host has the counts.
#pragma once

#include "ps/planes/store.hpp"

namespace gpualgo::ps {

struct StagedProgram {
  GateProgram program;  // Its late gates are the last.
  int32_t late_gates = 0;
};

// No gate is late if the host waits for counts and only a few gates could be.
StagedProgram staged(const GateProgram& program);

}  // namespace gpualgo::ps
