// Tissue, transition and symport/antiport systems: worked cases, and random ones against a second definition.
#include "ps/support/cooperative_spec.hpp"

using namespace testing;

namespace {

Model model_named(const std::string& name, const std::string& statements) {
  return model_of_text("@model<" + name + "> def main() {\n" + statements + "\n}");
}

System halted(const Model& model, int64_t steps = PS_UNTIL_HALTED) {
  const Context context = make_context();
  System system = start(context, model);
  assert_ok(ps_system_run(context, system, steps));
  return system;
}

std::string after(const std::string& name, const std::string& statements, int64_t steps = PS_UNTIL_HALTED) {
  return membranes_of(nullptr, halted(model_named(name, statements), steps));
}

// Returns the number of steps that had several choices.
int check_steps(const CooperativeSpec& spec, ps_policy_t policy, int seed) {
  const Context context = make_context();
  const System system = start(context, model_of_text(text_of(spec)), options_of(1, policy, seed));
  int contested = 0;
  for (int step = 0; step < 4 && summary_of(system).membranes < 9; ++step) {
    const MaximalSteps allowed = maximal_steps(spec, system);
    if (!allowed.is_known) break;
    assert_ok(ps_system_run(context, system, 1));
    contested += allowed.choices > 1 ? 1 : 0;
    const ps_summary_t summary = summary_of(system);
    const bool is_right =
        allowed.choices == 0 ? summary.steps == step : allowed.states.contains(unordered_state(system));
    const bool reports_competition = (summary.competition_step > 0) == (contested > 0);
    if (!is_right || !reports_competition) {
      print_error("seed %d, step %d:\n%s", seed, step + 1, text_of(spec).c_str());
      print_error("%s", state_of(context, system).c_str());
    }
    assert_true(is_right);
    assert_true(reports_competition);
    if (allowed.choices == 0) break;
  }
  return contested;
}

void check_agreement(const CooperativeSpec& spec, const ps_options_t& options, int ranks = 1) {
  const Model model = model_of_text(text_of(spec));
  const auto history = [&](const gpualgo_context_t* context) {
    return history_of(context, model, options, ranks == 1 ? 6 : 3, 1500);
  };
  std::vector<std::vector<std::string>> histories(ranks);
  if (ranks == 1) {
    histories[0] = history(make_context());
  } else {
    run_on_ranks(ranks, backend(), [&](gpualgo_context_t* context, int rank) { histories[rank] = history(context); });
  }
  const std::vector<std::string> expected = history(make_context(GPUALGO_BACKEND_REFERENCE));
  for (const auto& got : histories) assert_same_history(got, expected, text_of(spec));
}

// Each step on a device waits for several launches.
int rounds(int on_host) { return backend() == GPUALGO_BACKEND_CUDA ? on_host / 8 : on_host; }

}  // namespace

TEST(every_step_is_legal_and_maximal) {
  skip_unless(backend() == GPUALGO_BACKEND_REFERENCE);
  for (const ps_model_kind_t kind : kCooperativeKinds) {
    int contested = 0;
    for (int seed = 0; seed < 600; ++seed) {
      contested +=
          check_steps(random_cooperative_spec(kind, seed), seed % 3 == 0 ? PS_POLICY_FIRST : PS_POLICY_RANDOM, seed);
    }
    assert_true(contested > 20);
  }
}

TEST(small_inputs_agree_with_reference) {
  skip_unless(backend() != GPUALGO_BACKEND_REFERENCE);
  for (int seed = 0; seed < rounds(120); ++seed) {
    const CooperativeSpec spec = random_cooperative_spec(kCooperativeKinds.at(seed % 5), seed);
    check_agreement(spec, options_of(1, seed % 3 == 2 ? PS_POLICY_RANDOM : PS_POLICY_FIRST, seed));
  }
}

TEST(tissues_in_bulk_agree_with_reference) {
  skip_unless(backend() != GPUALGO_BACKEND_REFERENCE);
  constexpr std::array kCells{1, 3, 7, 20, 65};
  constexpr std::array kCopies{1, 2, 9};
  for (int seed = 0; seed < rounds(160); ++seed) {
    check_agreement(
        random_cooperative_spec(kCooperativeKinds.at(seed % 2), seed, kCells.at(seed % 5), kCopies.at(seed % 3)),
        options_of(seed % 7 < 3 ? 0 : 1));
  }
}

TEST(every_kind_agrees_on_three_ranks) {
  for (int seed = 0; seed < 10; ++seed) {
    const ps_policy_t policy = seed < 5 ? PS_POLICY_FIRST : PS_POLICY_RANDOM;
    check_agreement(random_cooperative_spec(kCooperativeKinds.at(seed % 5), seed), options_of(1, policy, seed), 3);
  }
}

TEST(tissues_in_bulk_agree_on_three_ranks) {
  skip_unless(backend() != GPUALGO_BACKEND_REFERENCE);
  for (int seed = 0; seed < rounds(8); ++seed) {
    check_agreement(random_cooperative_spec(kCooperativeKinds.at(seed % 2), seed, 6, 1 + seed % 3), options_of(), 3);
  }
}

TEST(first_serves_the_lowest_cells_and_divides_last) {
  assert_text_equal(after("tissue_psystems",
                          "@mu = [[a*2]'1 [a*3]'1 [a, d]'1 [x]'2 [x*3]'2]'0; [d]'1 --> [l] [r]; [a]'1 <--> [x]'2;", 1),
                    "-1 []'0\n0 [x*2]'1\n0 [a x*2]'1\n0 [a l]'1\n0 [a r]'1\n0 [a]'2\n0 [a*3]'2\n");
  assert_text_equal(
      after("tissue_psystems", "@mu = [[a*2]'1 [a]'1 [d]'2 []'2]'0; [d]'2 --> [] []; []'2 <--> [a]'1;", 1),
      "-1 []'0\n0 []'1\n0 []'1\n0 [a*3 d]'2\n0 []'2\n");
}

TEST(the_environment_counts_what_is_not_unlimited) {
  const Model model = model_named(
      "tissue_psystems", "@mu = [[g*2, yes]'1]'0; @ms(0) = g, h; [g]'1 <--> [h*3]'0; [h*6, yes]'1 <--> [#]'0;");
  const System system = halted(model);
  assert_text_equal(membranes_of(nullptr, system), "-1 [yes]'0\n0 []'1\n");
  assert_true(environment_of(system) == (Objects{{"yes", 1}}));
  assert_int_equal(summary_of(system).verdict, PS_VERDICT_RECOGNIZER);

  assert_ok(ps_system_add_input(nullptr, system, "0", "g, yes"));
  assert_ok(ps_system_set_configuration(nullptr, system, model));
  assert_text_equal(membranes_of(nullptr, system), "-1 [yes*2]'0\n0 [g*2 yes]'1\n");
  assert_fails(ps_system_set_configuration(nullptr, system, model_of("@mu = [[[]'1]'1]'0;")), GPUALGO_INVALID_ARGUMENT,
               "nested");
}

TEST(competition_names_the_two_rules) {
  const System system = halted(
      model_named("tissue_psystems", "@mu = [[a, b]'1]'0; [b]'1 <--> [#]'0; [z]'1 <--> [#]'0; [a]'1 --> [] [];"));
  assert_int_equal(summary_of(system).competition_step, 1);
  assert_int_equal(summary_of(system).competing_rule, 0);
  assert_int_equal(summary_of(system).rival_rule, 2);
}

TEST(dissolution_follows_the_dialect) {
  const std::string body = "def main() { @mu = [[a*3 []'3]'2]'1; [a --> b, @d]'2; }";
  assert_text_equal(membranes_of(nullptr, halted(model_of_text("@model<transition> " + body))),
                    "-1 [a*2 b]'1\n0 []'3\n");
  assert_text_equal(
      membranes_of(nullptr, halted(model_of_text("@include \"transition_model.pli\" @model<transition> " + body))),
      "-1 [b*3]'1\n0 []'3\n");
}

TEST(transition_rules_test_and_change_charges) {
  assert_text_equal(after("transition", "@mu = [a, b []'2]'1; [a []'2 --> +[x]'2]'1; [b +[x]'2]'1 --> -[c -[]'2]'1;"),
                    "-1 -[c]'1\n0 -[]'2\n");
  const System system = halted(model_named("transition", "@mu = [a, b]'1; [a]'1 --> +[]; [b]'1 --> -[];"));
  assert_text_equal(membranes_of(nullptr, system), "-1 -[]'1\n");
  assert_int_equal(summary_of(system).rival_rule, 1);
}

TEST(an_overflow_leaves_the_last_configuration) {
  const Context context = make_context();
  struct Case {
    const char* name;
    const char* statements;
    int64_t steps_that_fit;
  };
  for (const auto& [name, statements, steps_that_fit] :
       std::initializer_list<Case>{{"tissue_psystems", "@mu = [a [a*(2^62)]'1 [a]'1]'0; [a]'1 <--> [a*2]'0;", 64},
                                   {"tissue_psystems",
                                    "@mu = [b, c [a*(2^62)]'1 [a*(2^62)]'1]'0;"
                                    "[a]'1 <--> [b*(2^32)]'0; [b]'1 <--> [c*(2^32)]'0; [c]'1 <--> [#]'0;",
                                    2},
                                   {"transition", "@mu = [a*(2^62)]'1; [a]'1 --> b*(2^62) [a*2];", 3}}) {
    const System system = start(context, model_named(name, statements));
    assert_ok(ps_system_run(context, system, steps_that_fit));
    const std::string before = membranes_of(context, system);
    assert_fails(ps_system_run(context, system, 1), GPUALGO_OVERFLOW, "passes 2^127 - 1");
    assert_text_equal(membranes_of(context, system), before);
  }
}

TEST(random_choices_reach_both_answers) {
  auto tally = GPUALGO_INIT(ps_tally_t);
  const Model coin =
      model_named("tissue_psystems", "@mu = [[c, yes, no]'1]'0; [c, yes]'1 <--> []'0; [c, no]'1 <--> []'0;");
  assert_ok(ps_model_tally(make_context(), coin, 0, 40, PS_UNTIL_HALTED, &tally));
  assert_true(tally.yes > 5 && tally.no > 5 && tally.yes + tally.no == 40);
}

TEST(checkpoints_resume_every_kind) {
  const Context context = make_context();
  const Context reference = make_context(GPUALGO_BACKEND_REFERENCE);
  const TemporaryFolder folder;
  const std::string path = folder.path("checkpoint");
  for (int seed = 0; seed < 20; ++seed) {
    const Model model = model_of_text(text_of(random_cooperative_spec(kCooperativeKinds.at(seed % 5), seed)));
    const System system = start(context, model, options_of(1, seed < 15 ? PS_POLICY_FIRST : PS_POLICY_RANDOM, seed));
    assert_ok(ps_system_run(context, system, 2));
    assert_ok(ps_system_save(context, system, path.c_str()));
    System resumed;
    assert_ok(ps_system_load(reference, path.c_str(), resumed.out()));
    assert_ok(ps_system_run(context, system, 2));
    assert_ok(ps_system_run(reference, resumed, 2));
    assert_text_equal(state_of(reference, resumed), state_of(context, system));
  }
}
