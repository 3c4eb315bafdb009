// Probabilistic systems: worked cases, exact moments, and every back end against `reference`.
#include <cmath>

#include "ps/support/studies.hpp"

using namespace testing;

namespace {

const std::string kTree = "@mu = [ [[[]'1]'0]'101,101 ]'world;";

Table means_after(const std::string& statements, int64_t steps, int64_t runs = 1, int32_t rounds = 1) {
  const Model model = parsed(probabilistic(statements));
  assert_ok(ps_model_set_rounds(model, rounds));
  const Study study = study_of(make_context(), model, runs, steps);
  if (study.table.empty()) print_error("%s\n", study.outcome.c_str());
  return study.table;
}

// The mean is within five standard errors, and the deviation within a tenth.
void assert_near(const Total& got, double mean, double deviation, int64_t runs) {
  assert_true(std::abs(got.mean - mean) <= 5 * deviation / std::sqrt(runs));
  assert_true(std::abs(got.deviation - deviation) <= deviation / 10);
}

void assert_agrees_with_reference(int seed, int steps) {
  const std::string program = random_probabilistic(seed);
  const Model model = parsed(program);
  assert_ok(ps_model_set_rounds(model, seed % 4));
  const Context context = make_context();
  const Context reference = make_context(GPUALGO_BACKEND_REFERENCE);
  const ps_options_t options = options_of(1, PS_POLICY_RANDOM, seed);
  const std::vector<std::string> expected = history_of(reference, model, options, steps, 100);
  assert_same_history(history_of(context, model, options, steps, 100), expected, program);
  // Steps that are taken at once end in the same state, also where one fails.
  const System system = start(context, model, options);
  const std::string status = gpualgo_status_name(ps_system_run(context, system, steps));
  assert_true(expected.back().starts_with(status) && expected.back().ends_with("\n" + state_of(context, system)));
  assert_true(study_of(context, model, 5, steps, {.every = 3}) == study_of(reference, model, 5, steps, {.every = 3}));
}

}  // namespace

TEST(counts_are_binomial) {
  constexpr int64_t kRuns = 2000;
  for (const double herd : {7.0, 5000.0, 4e12}) {
    Table table = means_after(kTree + "@ms(1) = alive*" + std::to_string(herd) +
                                  "; [alive --> alive]'1 :: 0.8; [alive --> bone*3]'1 :: 0.15;"
                                  "[alive]'1 --> gone []'1 :: 0.05; [alive --> ghost]'1 :: 0;",
                              3, kRuns);
    const auto assert_binomial = [&](const char* key, double p, double copies) {
      assert_near(table[key], copies * herd * p, copies * std::sqrt(herd * p * (1 - p)), kRuns);
    };
    assert_binomial("3 101 1 alive", 0.512, 1);
    assert_binomial("3 101 1 bone", 0.488 * 0.75, 3);
    assert_binomial("3 101 0 gone", 0.488 * 0.25, 1);
    assert_int_equal(table.size(), 3);
  }
}

// With weights 3 and 2, goats get 61 of 102 grass and cows 40. The 3 that are left feed one more goat or one more cow.
TEST(blocks_share_out_and_then_fill_up) {
  const std::string pasture = kTree +
                              "@ms(1) = grass*102, cow*1000; [goat, grass*2 --> fed_goat]'1 :: 1;"
                              "[cow, grass*3 --> fed_cow]'1 :: 1; @ms(1) += goat*";
  Table table = means_after(pasture + "1000;", 1, 1000);
  assert_near(table["1 101 1 fed_goat"], 30.5, 0.5, 1000);
  assert_true(std::abs(table["1 101 1 fed_goat"].mean + table["1 101 1 fed_cow"].mean - 44) < 1e-9);
  assert_true((means_after(pasture + "5;", 1, 20)["1 101 1 fed_cow"] == Total{30, 0}));
  // Without sharing out, whichever comes first takes all the grass.
  assert_near(means_after(pasture + "1000;", 1, 1000, 0)["1 101 1 fed_goat"], 25.5, 25.5, 1000);
}

// a gets 1 of its share of 30, and the second round splits the other 29 between b and c.
TEST(a_further_round_shares_out_what_is_left) {
  const std::string statements =
      kTree + "@ms(1) = f*90, a, b*99, c*99; [f, a --> x]'1 :: 1; [f, b --> y]'1 :: 1; [f, c --> z]'1 :: 1;";
  assert_near(means_after(statements, 1, 500)["1 101 1 y"], 44.5, 14.5, 500);
  assert_near(means_after(statements, 1, 500, 2)["1 101 1 y"], 44.5, 0.5, 500);
}

TEST(shares_of_large_counts_are_exact) {
  const Model model = parsed(probabilistic(kTree + "@ms(1) = f*9000000000000000000, a*(2^62), b*(2^62);"
                                                   "[f*1000, a --> x]'1 :: 1; [f*2000, b --> y]'1 :: 1;"));
  const std::string membranes = membranes_of(nullptr, after_steps(model, 1));
  assert_true(membranes.ends_with(" x*6000000000000000 y*1500000000000000]'1\n"));
}

TEST(rules_form_blocks_as_published_models_need) {
  // Two rules with the probability 1 are two blocks, and rules that differ only in their probability both count.
  assert_true(
      (means_after(kTree + "@ms(1) = a*10; [a --> b]'1 :: 1; [a --> c]'1 :: 1;", 1)["1 101 1 b"] == Total{5, 0}));
  assert_true(
      (means_after(kTree + "@ms(1) = a*9; [a --> b]'1 :: 0.3; [a --> b]'1 :: 0.7;", 1)["1 101 1 b"] == Total{9, 0}));
  // A rule for one environment may repeat a rule for all.
  assert_ok(try_steps(probabilistic(kTree + "[a --> b]'1 :: 0.5; [a --> c]'1 :: 0.5; [a --> c]'1,101 :: 0.5;")));
  // Rules of two membranes that take the same objects are joined.
  Table joined = means_after(kTree + "@ms(0) = y*100; y []'1 --> +[z]'1 :: 0.03; [y --> #]'0 :: 0.97;", 1, 1000);
  assert_near(joined["1 101 1 z"], 3, std::sqrt(100 * 0.03 * 0.97), 1000);
  assert_int_equal(joined.size(), 1);
}

TEST(every_spelling_of_a_move_moves) {
  const std::string islands = "@mu = [ []'1,1 []'2,2 []'3,3 ]'sea; @ms(1) = x*4;";
  for (const char* rule : {"[[x]'1 []'2]'sea --> [[]'1 [y]'2]'sea", "[[x]'1 --> [y]'2]'sea",
                           "[[x]'1]'sea --> [[y]'2]'sea", "[[#]'2 [x]'1]'sea --> [[#]'1 [y]'2]'sea"}) {
    assert_true((means_after(islands + rule + " :: 1;", 1) == Table{{"1 2 2 y", {4, 0}}}));
  }
  assert_true((means_after(islands + "[[x]'1 []'1]'sea --> [[]'1 [y]'1 [z*2]'3]'sea :: 1;", 1) ==
               Table{{"1 1 1 y", {4, 0}}, {"1 3 3 z", {8, 0}}}));
}

TEST(environments_have_their_own_rules_and_objects) {
  const Table table = means_after(
      "@mu = []'p; @mu(p) += [[]'0]'{k},{k} : 7 <= k <= 8; @mu(0) += []'1; @mu(0,8) += []'2;"
      "@ms(1) = a; @ms(1,8) = a*2; @ms(2) = d; [a --> b]'1,7 :: 1; [a --> c]'1,8 :: 1;",
      1);
  assert_true((table == Table{{"1 7 1 b", {1, 0}}, {"1 8 1 c", {3, 0}}, {"1 8 2 d", {1, 0}}}));
}

TEST(charges_change_after_the_step_and_only_by_an_applied_rule) {
  const Model model =
      parsed(probabilistic(kTree + "@ms(1) = a; @ms(0) = p; [a]'1 --> +[b]'1 :: 1; p +[]'1 --> q -[]'1 :: 1;"));
  assert_true(membranes_of(nullptr, after_steps(model, 1)).ends_with("1 [p]'0\n2 +[b]'1\n"));
  const System system = after_steps(model, 9);
  assert_true(membranes_of(nullptr, system).ends_with("1 [q]'0\n2 -[b]'1\n"));
  assert_int_equal(summary_of(system).steps, 2);
  assert_int_equal(summary_of(system).stop, PS_STOP_HALTED);
  assert_int_equal(summary_of(system).competition_step, 0);
}

TEST(the_root_can_answer) {
  const Model model =
      parsed(probabilistic("@mu = [a{0}]'1; [a{i} --> a{i+1}]'1 :: 1 : 0 <= i < 3;"
                           "[a{3}]'1 --> yes []'1 :: 0.25; [a{3}]'1 --> no []'1 :: 0.75;"));
  const ps_summary_t summary = summary_of(after_steps(model, PS_UNTIL_HALTED));
  assert_int_equal(summary.verdict, PS_VERDICT_RECOGNIZER);
  assert_int_equal(summary.competition_step, 4);
  auto tally = GPUALGO_INIT(ps_tally_t);
  assert_ok(ps_model_tally(make_context(), model, 0, 60, PS_UNTIL_HALTED, &tally));
  assert_in_range(tally.yes, 3, 30);
  assert_int_equal(tally.yes + tally.no, 60);
}

TEST(faults_name_the_lines_of_their_rules) {
  const auto fails = [](const std::string& statements, gpualgo_status_t status,
                        std::initializer_list<const char*> texts) {
    for (const char* text : texts) assert_fails(try_steps(probabilistic(kTree + statements), 100), status, text);
  };
  fails("\n[a --> b]'1 :: 0.5;\n[a --> c]'1 :: 0.4;", GPUALGO_BAD_INPUT,
        {"sum to 0.9,", "m.pli:3: [a]'1 --> [b]'1 :: 0.5", "m.pli:4: "});
  fails("\n[a --> b]'1 :: 0.7;\n[a --> c]'1 :: 0.4;", GPUALGO_BAD_INPUT, {"sum to 1.1,", "of environment"});
  fails("\n[a]'1 --> +[b] :: 0.5;\n[a]'1 --> [c] :: 0.5;", GPUALGO_BAD_INPUT,
        {"different charges", "m.pli:3", "m.pli:4"});
  fails("@ms(1) = s;\n[s --> a, b]'1 :: 1;\n[a]'1 --> +[] :: 1;\n[b --> c]'1 :: 1;", GPUALGO_BAD_INPUT,
        {"step 2: ", "different charges", "m.pli:4", "m.pli:5"});
  fails("@ms(1) = a;\n[a --> a*2]'1 :: 1;", GPUALGO_OVERFLOW, {"step 63: ", "2^63 - 1", "m.pli:3"});
  fails("@ms(1) = a*(2^40);\n[a --> b*(2^24)]'1 :: 1;", GPUALGO_OVERFLOW, {"step 1: "});
  fails("[a --> b]'1 :: 1.5;", GPUALGO_BAD_INPUT, {"m.pli:2:", "1.5 is not from 0 to 1"});
  fails("[a --> b]'1;", GPUALGO_BAD_INPUT, {"the rule's probability"});
  fails("[a*0 --> b]'1 :: 1;", GPUALGO_BAD_INPUT, {"needs an object"});
  fails("[a]'1 --> [b] [c] :: 1;", GPUALGO_BAD_INPUT, {"no division"});
  fails("a []'world --> [a] :: 1;", GPUALGO_BAD_INPUT, {"no parent"});
  fails("@mu(world) += []'101,102; [[a]'101 --> [b]'101]'world :: 1;", GPUALGO_BAD_INPUT, {"several have"});
  fails("@mu(0) += []'1;", GPUALGO_BAD_INPUT, {"has the label \"1\" twice"});
}

TEST(a_host_can_add_objects_that_no_rule_uses_there) {
  const Context context = make_context();
  const System system = after_steps(parsed(probabilistic(kTree + "@ms(1) = a; [a --> b]'1 :: 1;")), 5);
  assert_ok(ps_system_add_input(context, system, "0", "b*7"));
  assert_ok(ps_system_add_input(context, system, "1", "a*2"));
  assert_ok(ps_system_run(context, system, 5));
  assert_true(membranes_of(context, system).ends_with("1 [b*7]'0\n2 [b*3]'1\n"));
  assert_fails(ps_system_set_configuration(context, system, parsed(probabilistic("@mu = []'world;"))),
               GPUALGO_INVALID_ARGUMENT, "keep its membranes");
}

TEST(a_host_can_add_objects_in_one_environment) {
  const Context context = make_context();
  const System system = after_steps(parsed(probabilistic("@mu = [a [[]'1]'7,7 [[]'1]'8,8]'p;")), 0);
  assert_ok(ps_system_add_input(context, system, "1,7", "a*2"));
  assert_true(membranes_of(context, system).ends_with("1 [a*2]'1\n2 []'1\n"));
  assert_fails(ps_system_add_input(context, system, "1,9", "a"), GPUALGO_INVALID_ARGUMENT, "no label");
}

TEST(random_systems_agree_with_the_reference) {
  for (int seed = 0; seed < 60; ++seed) assert_agrees_with_reference(seed, 11);
}

// The second system is too large for a GPU's shared memory.
TEST(small_inputs_reach_every_kernel) {
  assert_agrees_with_reference(1, 4);
  const Model wide = parsed(probabilistic(kTree + "@ms(1) = f*5000; @ms(1) += x{i}*i : 1 <= i <= 40;"
                                                  "[x{i}, f*(1 + i % 7) --> x{i+30}, f]'1 :: 0.6 : 1 <= i <= 2000;"
                                                  "[x{i}, f*(1 + i % 7) --> x{i}]'1 :: 0.4 : 1 <= i <= 2000;"));
  assert_true(study_of(make_context(), wide, 4, 3) == study_of(make_context(GPUALGO_BACKEND_REFERENCE), wide, 4, 3));
}

TEST(a_checkpoint_resumes_on_another_back_end) {
  const TemporaryFolder folder;
  const Context context = make_context();
  for (const int seed : {1, 2, 4}) {
    const Model model = parsed(random_probabilistic(seed));
    assert_ok(ps_model_set_rounds(model, 2));
    System system = start(make_context(GPUALGO_BACKEND_REFERENCE), model, options_of(1, PS_POLICY_RANDOM, seed));
    const System unbroken = start(context, model, options_of(1, PS_POLICY_RANDOM, seed));
    ps_system_run(nullptr, system, 2);
    assert_ok(ps_system_save(nullptr, system, folder.path("run").c_str()));
    assert_ok(ps_system_load(context, folder.path("run").c_str(), system.out()));
    assert_int_equal(ps_system_run(context, system, 4), ps_system_run(context, unbroken, 6));
    assert_text_equal(state_of(context, system), state_of(context, unbroken));
  }
}
