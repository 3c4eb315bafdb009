// The order in which a GPU takes a program's gates.
#include "ps/stores/tiles/waves.hpp"

#include "support/testing.hpp"

namespace {

using namespace gpualgo::ps;

std::string schedule_of(const Program& program) {
  std::string text;
  for (const Turn& turn : schedule_in_waves(program)) {
    text += std::to_string(turn.wave) + ":" + std::to_string(turn.gate) + " ";
  }
  return text;
}

TEST(each_gate_follows_its_latest_operand) {
  const auto gate = [](int number) { return bit_at(3 + number); };
  const Program program{.planes = 2,
                        .gates = {{bit_at(1), bit_at(2), kFalse},
                                  {negated(gate(0)), bit_at(2), kTrue},
                                  {bit_at(2), kFalse, bit_at(1)},
                                  {bit_at(1), gate(2), gate(1)},
                                  {bit_at(1), gate(2), kFalse}}};
  assert_text_equal(schedule_of(program), "1:0 1:2 2:1 2:4 3:3 ");
}

TEST(the_key_of_a_random_gate_is_no_operand) {
  const Program program{.planes = 1, .gates = {random_gate(UINT64_MAX - 1), {bit_at(2), bit_at(1), kFalse}}};
  assert_text_equal(schedule_of(program), "1:0 2:1 ");
}

TEST(a_program_without_gates_has_no_waves) { assert_text_equal(schedule_of({.planes = 4}), ""); }

}  // namespace
