// The order in which a GPU takes a program's gates.
#include "ps/backends/tiles/schedule.hpp"

#include <algorithm>

#include "support/testing.hpp"

namespace {

using namespace gpualgo::ps;

std::string schedule_of(const GateProgram& program, int32_t late_gates = 0) {
  std::string text;
  for (const ScheduledGate& scheduled : schedule_for_gpu(program, late_gates).order) {
    text += std::to_string(scheduled.wave) + ":" + std::to_string(scheduled.gate) + " ";
  }
  return text;
}

TEST(each_gate_follows_its_latest_operand) {
  const auto gate = [](int number) { return bit_at(3 + number); };
  const GateProgram program{.planes = 2,
                            .gates = {{bit_at(1), bit_at(2), kFalse},
                                      {negated(gate(0)), bit_at(2), kTrue},
                                      {bit_at(2), kFalse, bit_at(1)},
                                      {bit_at(1), gate(2), gate(1)},
                                      {bit_at(1), gate(2), kFalse}}};
  assert_text_equal(schedule_of(program), "1:0 1:2 2:1 2:4 3:3 ");
  assert_text_equal(schedule_of(program, 3), "1:0 2:1 3:2 4:3 4:4 ");
}

TEST(the_key_of_a_random_gate_is_no_operand) {
  const GateProgram program{.planes = 1, .gates = {random_gate(UINT64_MAX - 1), {bit_at(2), bit_at(1), kFalse}}};
  assert_text_equal(schedule_of(program), "1:0 2:1 ");
}

// Plane 1 with a ripple of gates through it, each of which also takes the gate `reach` before.
GateProgram ripple(int gates, int reach) {
  GateProgram program{.planes = 1};
  for (int i = 1; i <= gates; ++i) program.gates.push_back({bit_at(i), bit_at(std::max(i + 1 - reach, 1)), kFalse});
  program.kept = {bit_at(1 + gates)};
  return program;
}

std::string slots_of(const GateProgram& program) {
  std::string text;
  for (const Link& link : schedule_for_gpu(program).links) {
    text += std::to_string(link.slot) + (link.is_result ? "R" : "");
  }
  return text;
}

TEST(a_chain_reuses_a_slot_at_its_last_use) {
  assert_text_equal(slots_of(ripple(6, 1)), "000000R");
  assert_text_equal(slots_of(ripple(6, 2)), "010100R");
  assert_int_equal(schedule_for_gpu(ripple(6, 2)).slots, 2);
}

TEST(a_counted_gate_is_a_result) {
  GateProgram program = ripple(6, 1);
  program.counted = {{negated(bit_at(3)), bit_at(5)}};
  assert_text_equal(slots_of(program), "00R00R00R");
}

TEST(what_a_chain_cannot_hold_runs_in_waves) {
  GateProgram random = ripple(20, 1);
  random.gates[0] = random_gate(1);
  for (const GateProgram& program : {ripple(kMostLinks + 1, 1), ripple(60, kMostSlots), random}) {
    assert_int_equal(schedule_for_gpu(program).order.size(), program.gates.size());
    assert_text_equal(slots_of(program), "");
  }
  assert_int_equal(schedule_for_gpu(ripple(kMostLinks, kMostSlots - 1)).slots, kMostSlots - 1);
}

TEST(a_program_without_gates_has_no_waves) { assert_text_equal(schedule_of({.planes = 4}), ""); }

}  // namespace
