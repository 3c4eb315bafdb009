#include "ps/backends/tiles/schedule.hpp"

#include <algorithm>
#include <array>
#include <bit>
#include <numeric>
#include <optional>

#include "ps/tuning.hpp"

namespace gpualgo::ps {
namespace {

// A chain keeps a row's cells in shared memory, which bounds the planes.
constexpr int32_t kMostChainPlanes = 2048;

// The wave of each gate.
std::vector<uint32_t> waves_of(const GateProgram& program, int32_t late_gates) {
  std::vector<uint32_t> waves(program.gates.size());
  const auto wave_of = [&](Bit operand) {
    const int64_t source = gate_number(operand, program.planes);
    return source < 0 ? 0 : waves[source];
  };
  const auto list = [&](size_t begin, size_t end, uint32_t waves_before) {
    uint32_t last = waves_before;
    for (size_t i = begin; i < end; ++i) {
      const Gate& gate = program.gates[i];
      const uint32_t operands =
          is_random(gate) ? 0 : std::max({wave_of(gate.condition), wave_of(gate.then), wave_of(gate.otherwise)});
      last = std::max(last, waves[i] = 1 + std::max(operands, waves_before));
    }
    return last;
  };
  const size_t early = waves.size() - late_gates;
  list(early, waves.size(), list(0, early, 0));
  return waves;
}

int32_t wave_count_of(const std::vector<uint32_t>& waves) {
  return waves.empty() ? 0 : static_cast<int32_t>(std::ranges::max(waves));
}

std::vector<ScheduledGate> sorted_by_wave(const std::vector<uint32_t>& waves, int32_t wave_count) {
  std::vector<uint32_t> starts(wave_count + size_t{2});
  for (const uint32_t wave : waves) ++starts[wave + 1];
  std::partial_sum(starts.begin(), starts.end(), starts.begin());
  std::vector<ScheduledGate> order(waves.size());
  for (uint32_t gate = 0; gate < order.size(); ++gate) order[starts[waves[gate]]++] = {gate, waves[gate]};
  return order;
}

bool suits_a_chain(const GateProgram& program, int32_t wave_count) {
  return wave_count >= kLeastChainWaves && program.planes <= kMostChainPlanes &&
         std::ssize(program.gates) <= std::min<int64_t>(kMostLinks, int64_t{kMostLinksPerWave} * wave_count) &&
         std::ranges::none_of(program.gates, is_random);
}

// Assigns slots from the last gate to the first, so a gate gets its slot at its last use. A gate may reuse the slot of
// an operand that it is the last to read. Returns nothing if shared memory cannot hold the slots.
std::optional<Schedule> chained(const GateProgram& program, const std::vector<uint32_t>& waves, int32_t wave_count) {
  constexpr uint8_t kNoSlot = UINT8_MAX;
  Schedule chain{.waves = wave_count};
  chain.links.reserve(waves.size());
  for (const uint32_t wave : waves) chain.links.push_back({static_cast<uint8_t>(wave), kNoSlot, false});
  const auto keep = [&](Bit bit) {
    if (const int64_t gate = gate_number(bit, program.planes); gate >= 0) chain.links[gate].is_result = true;
  };
  std::ranges::for_each(program.kept, keep);
  for (const CountQuery& query : program.counted) std::ranges::for_each(std::array{query.bit, query.within}, keep);

  uint32_t taken = 0;
  const auto give_slot = [&](Link& link) {
    if (link.slot == kNoSlot) link.slot = static_cast<uint8_t>(std::countr_one(taken));
    taken |= 1U << link.slot;
    chain.slots = std::max(chain.slots, link.slot + 1);
  };
  for (int64_t gate = std::ssize(waves) - 1; gate >= 0; --gate) {
    give_slot(chain.links[gate]);
    taken &= ~(1U << chain.links[gate].slot);
    const Gate& operands = program.gates[gate];
    for (const Bit operand : {operands.condition, operands.then, operands.otherwise}) {
      const Bit plane = bit_at(index_of(operand));
      if (const int64_t source = gate_number(operand, program.planes); source >= 0) {
        give_slot(chain.links[source]);
      } else if (plane != kFalse && std::ranges::find(chain.inputs, plane) == chain.inputs.end()) {
        chain.inputs.push_back(plane);
      }
    }
    if (chain.slots + std::ssize(chain.inputs) > kMostSlots) return std::nullopt;
  }
  return chain;
}

}  // namespace

bool suits_a_chain(const GateProgram& program) {
  return program.gates.size() <= kMostLinks && suits_a_chain(program, wave_count_of(waves_of(program, 0)));
}

Schedule schedule_for_gpu(const GateProgram& program, int32_t late_gates) {
  const std::vector<uint32_t> waves = waves_of(program, late_gates);
  const int32_t wave_count = wave_count_of(waves);
  if (late_gates == 0 && suits_a_chain(program, wave_count)) {
    if (std::optional<Schedule> chain = chained(program, waves, wave_count)) return std::move(*chain);
  }
  return {.waves = wave_count, .order = sorted_by_wave(waves, wave_count)};
}

}  // namespace gpualgo::ps
