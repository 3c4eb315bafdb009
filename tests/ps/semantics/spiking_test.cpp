// Spiking systems: worked cases, and every back end against `reference`.
#include <cmath>

#include "ps/support/studies.hpp"

using namespace testing;

namespace {

std::string trains_after(const std::string& statements, int64_t steps) {
  return trains_of(after_steps(parsed(spiking(statements)), steps));
}

void assert_agrees_with_reference(int seed, int steps) {
  const std::string program = random_spiking(seed);
  const Model model = parsed(program);
  const Context context = make_context();
  const Context reference = make_context(GPUALGO_BACKEND_REFERENCE);
  const ps_options_t options = options_of(1, PS_POLICY_RANDOM, seed);
  assert_same_history(history_of(context, model, options, steps, 100),
                      history_of(reference, model, options, steps, 100), program);
  const System at_once = after_steps(model, steps, seed);
  const System by_steps = start(reference, model, options);
  for (int step = 0; step < steps; ++step) assert_ok(ps_system_run(reference, by_steps, 1));
  assert_text_equal(state_of(context, at_once) + trains_of(at_once),
                    state_of(reference, by_steps) + trains_of(by_steps));
  assert_true(study_of(context, model, 9, steps, {.every = 4}) == study_of(reference, model, 9, steps, {.every = 4}));
}

}  // namespace

TEST(a_closed_neuron_loses_spikes_until_the_step_in_which_it_opens) {
  const std::string statements =
      "@mu = s; @mu += d{k} : 0 <= k <= 2; @ms(s) = a*100; @marcs = (s, d{k}) : 0 <= k <= 2;"
      "@mout = d{k} : 0 <= k <= 2; [a --> a]'s \"a+\"; [a --> a]'d{k} :: k : 0 <= k <= 2;";
  assert_text_equal(trains_after(statements, 10), "d{0}=0111111111 d{1}=0010101010 d{2}=0001001001 ");
}

TEST(without_an_expression_a_rule_needs_exactly_its_spikes) {
  assert_text_equal(
      trains_after("@mu = x, y; @ms(x) = a*3; @ms(y) = a*2; @mout = x, y; [a*2 --> a]'x; [a*2]'y --> [a*2]'y;", 9),
      "x=0 y=1 ");
}

TEST(an_output_has_one_digit_a_step_and_feeds_the_environment) {
  const System system = after_steps(parsed(spiking("@mu = x, y, z; @ms(x) = a*7; @marcs = (x, y), (x, z); @mout = x;"
                                                   "[a*3 --> a*2]'x \"a+\"; [a*2 --> #]'z;")),
                                    PS_UNTIL_HALTED);
  assert_text_equal(trains_of(system), "x=110 ");
  assert_text_equal(membranes_of(nullptr, system), "-1 [a*4]'environment\n0 [a]'x\n0 [a*4]'y\n0 []'z\n");
  assert_true((environment_of(system) == Objects{{"a", 4}}));
}

TEST(a_system_waits_for_its_input) {
  const std::string door = "@mu = x; @min = x; @mout = x; [a --> a]'x; [a*2 --> a]'x :: 1;";
  assert_text_equal(trains_after(door + "@minst = (1,1), (5,3), (5,2), (6,1), (9,0);", PS_UNTIL_HALTED), "x=0100001 ");
  assert_text_equal(trains_after(door + "@minst = (20000,1);", PS_UNTIL_HALTED), "x=" + std::string(20000, '0') + "1 ");
}

TEST(a_neuron_picks_among_its_rules_uniformly) {
  const Model model = parsed(spiking("@mu = x; @ms(x) = a*9; [a*k --> #]'x \"a{9}\" : 1 <= k <= 3; [a*5 --> a]'x;"));
  const Total total = study_of(make_context(), model, 3000, 1).table["1 - x a"];
  assert_true(std::abs(total.mean - 7) < 0.075 && std::abs(total.deviation - std::sqrt(2.0 / 3)) < 0.04);
  const ps_summary_t summary = summary_of(after_steps(model, 1));
  assert_true(summary.competition_step == 1 && summary.competing_rule == 0 && summary.rival_rule == 1);
}

TEST(expressions_match_counts_too_large_to_spell) {
  assert_text_equal(
      trains_after("@mu = x; @ms(x) = a*(10^18); @mout = x; [a --> a]'x \"a(aaa)*\"; [a --> #]'x \"(aaa)*(aa)?\";", 7),
      "x=1001001 ");
}

TEST(an_overflow_names_its_step_and_rules) {
  const std::string program =
      spiking("@mu = x, y; @ms(x) = a*9; @ms(y) = a*9223372036854775803; @marcs = (x, y);\n[a --> a]'x \"a+\";");
  assert_ok(try_steps(program, 4));
  assert_fails(try_steps(program, 5), GPUALGO_OVERFLOW, "step 5: the spikes of neuron");
  assert_fails(try_steps(program, 50), GPUALGO_OVERFLOW, "m.pli:3: [a --> a]'x");
}

TEST(random_networks_agree_with_the_reference) {
  for (int seed = 0; seed < 60; ++seed) assert_agrees_with_reference(seed, 17);
}

TEST(small_inputs_reach_every_kernel) { assert_agrees_with_reference(5, 4); }

// The network is large enough for threads.
TEST(a_network_built_by_calls_agrees_on_threads) {
  constexpr int32_t kNeurons = 20'000;
  Model model;
  assert_ok(ps_model_create(model.out()));
  assert_ok(ps_model_set_kind(model, PS_MODEL_KIND_SPIKING));
  assert_ok(ps_model_add_membrane(model, PS_NONE, "environment", PS_CHARGE_NEUTRAL, nullptr));
  std::vector<int32_t> sources;
  std::vector<int32_t> targets;
  for (int32_t i = 1; i <= kNeurons; ++i) {
    assert_ok(ps_model_add_membrane(model, 0, ("n{" + std::to_string(i) + "}").c_str(), PS_CHARGE_NEUTRAL, nullptr));
    for (int32_t k = 1; k <= 12; ++k) {
      sources.push_back(i);
      targets.push_back(1 + (7 * i + 97 * k * k) % kNeurons);
    }
  }
  assert_ok(ps_model_add_synapses(model, sources.data(), targets.data(), std::ssize(sources)));
  assert_ok(ps_model_add_rules(
      nullptr, model, "[a --> a]'n{i} \"a+\" :: i % 2 : 1 <= i <= 20000; [a*3 --> #]'n{i} \"a+\" : 1 <= i <= 20000"));
  const int64_t steps[] = {2, 1};
  const int64_t spikes[] = {5, 1};
  assert_fails(ps_model_set_input_train(model, steps, spikes, 2), GPUALGO_INVALID_ARGUMENT, "no input neuron");
  assert_fails(ps_model_set_input_neuron(model, "environment"), GPUALGO_INVALID_ARGUMENT, "no neuron");
  assert_ok(ps_model_set_input_neuron(model, "n{2}"));
  assert_ok(ps_model_set_input_train(model, steps, spikes, 2));
  assert_ok(ps_model_set_output_neurons(model, "n{9}, n{19999}"));
  const auto result_on = [&](const Context& context) {
    const System system = start(context, model);
    assert_ok(ps_system_run(context, system, 20));
    return trains_of(system) + state_of(context, system);
  };
  const std::string expected = result_on(make_context(GPUALGO_BACKEND_REFERENCE));
  assert_true(expected.find('1', expected.find('=')) < expected.find(' '));
  assert_true(result_on(make_context(backend(), 3)) == expected);

  const int32_t beyond = kNeurons + 1;
  assert_fails(ps_model_add_synapses(model, sources.data(), &beyond, 1), GPUALGO_INVALID_ARGUMENT, "a neuron is 20001");
  assert_ok(ps_model_add_synapses(model, sources.data(), targets.data(), 1));
  assert_fails(ps_system_create(nullptr, model, nullptr, System().out()), GPUALGO_INVALID_ARGUMENT, "listed twice");
}

TEST(a_checkpoint_keeps_closed_neurons_and_trains) {
  const TemporaryFolder folder;
  const Context context = make_context();
  for (const int seed : {1, 2, 5, 9}) {
    const Model model = parsed(random_spiking(seed));
    System system = after_steps(model, 3, seed);
    assert_ok(ps_system_save(context, system, folder.path("run").c_str()));
    assert_ok(ps_system_load(context, folder.path("run").c_str(), system.out()));
    assert_ok(ps_system_run(context, system, 12));
    const System unbroken = after_steps(model, 15, seed);
    assert_text_equal(state_of(context, system) + trains_of(system), state_of(context, unbroken) + trains_of(unbroken));
  }
}
