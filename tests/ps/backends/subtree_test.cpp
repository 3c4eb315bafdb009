// Systems whose equal subtrees are stepped once go through the same configurations as on `reference`.
#include "ps/support/system_spec.hpp"

using namespace testing;

namespace {

// The children of a random system's skin, inside each of 40 equal membranes.
Model repeated_model(int seed) {
  SystemSpec spec = random_spec(seed, {.objects = 3 + seed % 4,
                                       .rules = 4 + seed % 29,
                                       .most_copies = seed % 9 == 0 ? 0 : 1 + seed % 2,
                                       .other_children = 2,
                                       .siblings = 1 + seed % 3});
  MembraneSpec copy = spec.skin;
  copy.label = spec.skin.children[0].label;
  spec.skin.children.insert(spec.skin.children.end(), 40, copy);
  return model_of(spec);
}

// Each of 40 levels divides once, with all that it holds. Then every leaf sends a token, and the first to arrive
// climbs.
Model tower() {
  return model_of(
      "@mu = []'0; @mu({i-1}) += []'{i} : 1 <= i <= 40;"
      "{ @ms({i}) = d{i}; [d{j} --> d{j-1}]'{i} : 1 <= j <= i; [d{0}]'{i} --> [l] [r]; } : 1 <= i <= 40;"
      "[r --> yes]'40; [yes]'{i} --> +[] yes : 0 <= i <= 40;");
}

// These options leave small cohorts one by one, as the defaults do.
const ps_options_t kUsual = options_of(0);

}  // namespace

TEST(repeated_subtrees_agree_with_reference) {
  const Context reference = make_context(GPUALGO_BACKEND_REFERENCE);
  for (int seed = 0; seed < 60; ++seed) {
    const Model model = repeated_model(seed);
    assert_same_history(history_of(make_context(), model, kUsual, 6, 2500),
                        history_of(reference, model, kUsual, 6, 2500), "seed " + std::to_string(seed));
  }
}

TEST(repeated_subtrees_agree_within_one_call) {
  for (int seed = 60; seed < 120; ++seed) {
    const Model model = repeated_model(seed);
    const auto outcome_on = [&](const Context& context) {
      const System system = start(context, model, kUsual);
      std::string text;
      text += gpualgo_status_name(ps_system_trace(context, system, 3, describe_step, &text));
      return std::vector{text, state_of(context, system), membranes_of(context, system, 37)};
    };
    assert_same_history(outcome_on(make_context()), outcome_on(make_context(GPUALGO_BACKEND_REFERENCE)),
                        "seed " + std::to_string(seed));
  }
}

TEST(repeated_subtrees_agree_on_three_ranks) {
  for (int seed = 1; seed < 6; ++seed) {
    const Model model = repeated_model(seed);
    std::array<std::vector<std::string>, 3> histories;
    run_on_ranks(3, backend(), [&](gpualgo_context_t* context, int rank) {
      histories.at(rank) = history_of(context, model, kUsual, 5, 2500);
    });
    const auto expected = history_of(make_context(GPUALGO_BACKEND_REFERENCE), model, kUsual, 5, 2500);
    for (const auto& history : histories) assert_same_history(history, expected, "seed " + std::to_string(seed));
  }
}

// The pool grows past a megabyte, so it is compacted, both between readings and within a call.
TEST(a_tower_with_thousands_of_different_subtrees_agrees_with_reference) {
  auto options = GPUALGO_INIT(ps_load_options_t);
  options.definitions = "n = 13";
  Model model;
  assert_ok(ps_model_load(nullptr, "../bench/ps/models/qsat.pli", &options, model.out()));
  const auto history_on = [&](const Context& context) {
    const System system = start(context, model, kUsual);
    std::vector<std::string> history;
    for (const int64_t steps : {int64_t{34}, int64_t{12}, int64_t{PS_UNTIL_HALTED}}) {
      std::string firings;
      assert_ok(ps_system_trace(context, system, steps, describe_step, &firings));
      history.push_back(firings + state_of(context, system));
    }
    return history;
  };
  assert_same_history(history_on(make_context()), history_on(make_context(GPUALGO_BACKEND_REFERENCE)), "qsat");
}

TEST(a_tower_of_two_trillion_membranes_is_saved_resumed_and_read) {
  const Context context = make_context();
  const TemporaryFolder folder;
  const std::string path = folder.path("checkpoint");
  System system = start(context, tower(), kUsual);
  assert_ok(ps_system_run(context, system, 35));
  assert_ok(ps_system_save(context, system, path.c_str()));
  assert_ok(ps_system_load(context, path.c_str(), system.out()));
  assert_ok(ps_system_run(context, system, PS_UNTIL_HALTED));
  const ps_summary_t summary = summary_of(system);
  assert_int_equal(summary.membranes, (int64_t{1} << 41) - 1);
  assert_int_equal(summary.steps, 41 + 1 + 41);
  assert_int_equal(summary.verdict, PS_VERDICT_RECOGNIZER);

  Owned<ps_page_t, ps_page_destroy> page;
  int64_t parent = 0;
  assert_ok(ps_system_read(context, system, summary.membranes - 1, 5, page.out()));
  assert_ok(ps_page_get_membranes(page, nullptr, nullptr, &parent, nullptr, 1));
  assert_int_equal(parent, (int64_t{1} << 40) - 2);
  assert_fails(ps_system_add_input(context, system, "3", "l"), GPUALGO_OUT_OF_MEMORY, "one by one");
}

TEST(shared_subtrees_take_input_and_resume_on_reference) {
  const Context context = make_context();
  const Context reference = make_context(GPUALGO_BACKEND_REFERENCE);
  const TemporaryFolder folder;
  const std::string path = folder.path("checkpoint");
  const System system = start(context, tower(), kUsual);
  assert_ok(ps_system_run(context, system, 6));
  assert_ok(ps_system_save(context, system, path.c_str()));
  System resumed;
  assert_ok(ps_system_load(reference, path.c_str(), resumed.out()));
  assert_ok(ps_system_run(reference, resumed, 1));
  assert_ok(ps_system_run(context, system, 1));
  assert_ok(ps_system_add_input(reference, resumed, "3", "yes"));
  assert_ok(ps_system_add_input(context, system, "3", "yes"));
  assert_ok(ps_system_run(reference, resumed, 1));
  assert_ok(ps_system_run(context, system, 1));
  assert_true(state_of(context, system) == state_of(reference, resumed));
}
