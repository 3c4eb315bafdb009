// An order of a program's gates for a machine that computes many at once.
#pragma once

#include <algorithm>
#include <numeric>
#include <vector>

#include "ps/planes/store.hpp"

namespace gpualgo::ps {

// A gate's operands are planes, or gates of earlier waves.
struct Turn {
  uint32_t gate;
  uint32_t wave;
};

// Every gate in the earliest wave that it can have, sorted by wave. Waves count from 1, and none is empty.
inline std::vector<Turn> schedule_in_waves(const Program& program) {
  const size_t first_gate = program.planes + size_t{1};
  std::vector<uint32_t> waves(first_gate);
  std::vector<uint32_t> starts(program.gates.size() + 2);
  for (const Gate& gate : program.gates) {
    const auto wave_of = [&](Bit operand) { return is_random(gate) ? 0 : waves[index_of(operand)]; };
    waves.push_back(1 + std::max({wave_of(gate.condition), wave_of(gate.then), wave_of(gate.otherwise)}));
    ++starts[waves.back() + 1];
  }
  std::partial_sum(starts.begin(), starts.end(), starts.begin());
  std::vector<Turn> turns(program.gates.size());
  for (uint32_t gate = 0; gate < turns.size(); ++gate) {
    const uint32_t wave = waves[first_gate + gate];
    turns[starts[wave]++] = {gate, wave};
  }
  return turns;
}

}  // namespace gpualgo::ps
