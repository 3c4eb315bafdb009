// Staging changes when a program's gates run, and never what the program computes.
#include "ps/backends/tiles/staging.hpp"

#include <algorithm>
#include <random>

#include "ps/planes/random.hpp"
#include "ps/tuning.hpp"
#include "support/testing.hpp"

namespace {

using namespace gpualgo::ps;
using Words = std::vector<uint64_t>;

struct Values {
  Words kept;
  Words counted;
  bool operator==(const Values&) const = default;
};

// Each plane has 64 members. Only the first `gates` gates have run when the queries are answered.
Values values_of(const GateProgram& program, const Words& planes, size_t gates) {
  assert_int_equal(planes.size(), program.planes);
  Words words{0};
  words.insert(words.end(), planes.begin(), planes.end());
  const auto at = [&](Bit bit) { return sign_of(bit) != 0 ? ~words.at(index_of(bit)) : words.at(index_of(bit)); };
  const auto run = [&](std::span<const Gate> some) {
    for (const Gate& gate : some) {
      words.push_back(is_random(gate)
                          ? random_word(key_of(gate), 0)
                          : (at(gate.condition) & at(gate.then)) | (~at(gate.condition) & at(gate.otherwise)));
    }
  };
  Values values;
  run(std::span(program.gates).first(gates));
  for (const CountQuery& query : program.counted) values.counted.push_back(at(query.bit) & at(query.within));
  run(std::span(program.gates).subspan(gates));
  for (const Bit bit : program.kept) values.kept.push_back(at(bit));
  return values;
}

GateProgram random_program(std::mt19937_64& random, int32_t planes) {
  GateProgram program{.planes = planes};
  const auto any_bit = [&] {
    const size_t reach = random() % 4 == 0 ? program.gates.size() : 0;
    return static_cast<Bit>(random() % (2 * (1 + planes + reach)));
  };
  for (size_t left = random() % (random() % 2 == 0 ? 10 : 6 * kLeastLateGates); left > 0; --left) {
    program.gates.push_back(random() % 20 == 0 ? random_gate(random()) : Gate{any_bit(), any_bit(), any_bit()});
  }
  const auto any_result = [&] { return static_cast<Bit>(random() % (2 * (1 + planes + program.gates.size()))); };
  program.kept.resize(1 + random() % 100);
  std::ranges::generate(program.kept, any_result);
  for (size_t left = random() % 3; left > 0; --left) program.counted.push_back({any_result(), any_result()});
  return program;
}

TEST(a_staged_program_has_its_counts_before_its_late_gates_and_the_same_planes_after) {
  std::mt19937_64 random(1);
  int with_late_gates = 0;
  for (int round = 0; round < 500; ++round) {
    const Words planes{random(), random(), random(), random()};
    const GateProgram program = random_program(random, 4);
    const StagedProgram stages = staged(program);
    assert_true(values_of(stages.program, planes, program.gates.size() - stages.late_gates) ==
                values_of(program, planes, program.gates.size()));
    with_late_gates += stages.late_gates > 0 ? 1 : 0;
  }
  assert_in_range(with_late_gates, 200, 400);
}

TEST(a_few_gates_are_late_only_if_nothing_is_counted) {
  const auto late_gates = [](int uncounted, const std::vector<CountQuery>& counted) {
    GateProgram program{.planes = 2, .kept = {bit_at(3)}, .counted = counted};
    program.gates.resize(counted.size() + uncounted, {bit_at(1), bit_at(2), kFalse});
    return staged(program).late_gates;
  };
  assert_int_equal(late_gates(kLeastLateGates - 1, {{bit_at(3)}}), 0);
  assert_int_equal(late_gates(kLeastLateGates, {{bit_at(3)}}), kLeastLateGates);
  assert_int_equal(late_gates(2, {}), 2);
}

}  // namespace
