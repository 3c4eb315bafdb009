#include "ps/backends/tiles/staging.hpp"

#include <algorithm>

#include "ps/tuning.hpp"

namespace gpualgo::ps {
namespace {

// By gate: 1 if a count needs it.
std::vector<uint8_t> counted_gates(const GateProgram& program) {
  std::vector<uint8_t> is_needed(program.gates.size());
  const auto need = [&](Bit bit) {
    if (const int64_t gate = gate_number(bit, program.planes); gate >= 0) is_needed[gate] = 1;
  };
  for (const CountQuery& query : program.counted) {
    need(query.bit);
    need(query.within);
  }
  for (int64_t i = std::ssize(is_needed) - 1; i >= 0; --i) {
    const Gate& gate = program.gates[i];
    if (is_needed[i] == 0 || is_random(gate)) continue;
    need(gate.condition);
    need(gate.then);
    need(gate.otherwise);
  }
  return is_needed;
}

}  // namespace

StagedProgram staged(const GateProgram& program) {
  const std::vector<uint8_t> is_early = counted_gates(program);
  StagedProgram result{program, static_cast<int32_t>(std::ranges::count(is_early, 0))};
  if (result.late_gates < kLeastLateGates && !program.counted.empty()) {
    result.late_gates = 0;
    return result;
  }
  std::vector<Bit> renamed(1 + program.planes + program.gates.size());
  for (int32_t plane = 1; plane <= program.planes; ++plane) renamed[plane] = bit_at(plane);
  const int64_t gates = std::ssize(program.gates);
  for (int64_t i = 0, next_early = 0, next_late = gates - result.late_gates; i < gates; ++i) {
    const Gate& gate = program.gates[i];
    const int64_t place = is_early[i] != 0 ? next_early++ : next_late++;
    result.program.gates[place] = is_random(gate) ? gate : look_up(renamed.data(), gate);
    renamed[1 + program.planes + i] = bit_at(1 + program.planes + place);
  }
  for (Bit& bit : result.program.kept) bit = look_up(renamed.data(), bit);
  for (CountQuery& query : result.program.counted) {
    query = {look_up(renamed.data(), query.bit), look_up(renamed.data(), query.within)};
  }
  return result;
}

}  // namespace gpualgo::ps
