// Seeded random systems go through the same configurations as on `reference`, however they are held.
#include "ps/support/system_spec.hpp"

using namespace testing;

namespace {

constexpr int kTile = 32768;

struct Trial {
  int seed;
  SpecSize size;
  ps_options_t options;
  int steps = 8;
  int64_t most_membranes = 2000;

  std::vector<std::string> on(const gpualgo_context_t* context, const ps_model_t* model) const {
    return history_of(context, model, options, steps, most_membranes);
  }
  std::string name() const { return "seed " + std::to_string(seed) + ", siblings " + std::to_string(size.siblings); }
};

void check(const Trial& trial, const gpualgo_context_t* context) {
  const Model model = model_of(random_spec(trial.seed, trial.size));
  assert_same_history(trial.on(context, model), trial.on(make_context(GPUALGO_BACKEND_REFERENCE), model), trial.name());
}

void check_on_ranks(const Trial& trial, int ranks) {
  const Model model = model_of(random_spec(trial.seed, trial.size));
  std::vector<std::vector<std::string>> histories(ranks);
  run_on_ranks(ranks, backend(),
               [&](gpualgo_context_t* context, int rank) { histories[rank] = trial.on(context, model); });
  const std::vector<std::string> expected = trial.on(make_context(GPUALGO_BACKEND_REFERENCE), model);
  for (const auto& history : histories) assert_same_history(history, expected, trial.name());
}

SpecSize size_for(int seed) {
  constexpr std::array kSiblings{0, 1, 2, 5, 7, 8, 31, 63, 64, 65, 127, 129, 511, 513};
  return {.objects = 3 + seed % 4,
          .rules = 30,
          .most_copies = seed % 3,
          .other_children = 3,
          .siblings = kSiblings.at(seed % kSiblings.size())};
}

// Each step on a device waits for several launches.
int rounds(int on_host) { return backend() == GPUALGO_BACKEND_CUDA ? on_host / 8 : on_host; }

bool can_choose() { return backend() != GPUALGO_BACKEND_SYMBOLIC; }

// Its weights count down, which makes the deep and narrow programs that a GPU runs as chains.
void check_subset_sum(int items, int target, gpualgo_backend_t against) {
  const std::string definitions = "n = " + std::to_string(items) + "; target = " + std::to_string(target);
  auto options = GPUALGO_INIT(ps_load_options_t);
  options.definitions = definitions.c_str();
  Model model;
  assert_ok(ps_model_load(nullptr, "../examples/models/subset_sum.pli", &options, model.out()));
  const auto halted_on = [&](const Context& context) {
    const System system = start(context, model);
    assert_ok(ps_system_run(context, system, PS_UNTIL_HALTED));
    assert_int_equal(summary_of(system).answer, PS_ANSWER_YES);
    return state_of(context, system);
  };
  assert_same_history({halted_on(make_context())}, {halted_on(make_context(against))}, definitions);
}

}  // namespace

// compute-sanitizer runs the cases that start with `small_inputs`. Between them they reach every kernel, and they have
// few launches and few waves, which are what its check for races is slow at.
TEST(small_inputs_that_count_down) { check_subset_sum(4, 14, GPUALGO_BACKEND_REFERENCE); }

// Each object needs a gate. The widths reach each way in which a GPU gets a program and keeps a row's values.
TEST(small_inputs_with_wide_programs) {
  for (const int width : {4, 100, 300, 1300}) {
    std::string objects;
    for (int i = 0; i < width; ++i) objects += (i == 0 ? "a{" : ", a{") + std::to_string(i) + "}";
    std::string text = "@mu = [+[" + objects;
    text += "]'2 -[" + objects + "]'2 +[b*3]'2 -[]'2]'1; +[b]'2 --> +[] b;";
    text += "+[a{i} --> a{i+1}]'2 : 0 <= i < " + std::to_string(width) + ";";
    const Model model = model_of(text);
    const auto states_on = [&](const Context& context) {
      const System system = start(context, model);
      assert_ok(ps_system_run(context, system, width < 1000 ? 2 : 1));
      return std::vector{state_of(context, system)};
    };
    assert_same_history(states_on(make_context()), states_on(make_context(GPUALGO_BACKEND_REFERENCE)),
                        "width " + std::to_string(width));
  }
}

// Only the last steps leave the host: one sums, and the others count down. A GPU runs so many rows in another way.
TEST(small_inputs_in_many_rows) {
  const Model model = model_of(
      "@mu = [[d{0}, a*1000]'2]'1; [d{23} --> go]'2; [go]'2 --> +[] go; +[a]'2 --> +[] a;"
      "{ [d{i}]'2 --> [l{i}] [r{i}]; [l{i} --> d{i+1}, a*(i+1)]'2; [r{i} --> d{i+1}]'2; } : 0 <= i < 23;");
  const auto firings_on = [&](const Context& context) {
    const System system = start(context, model, options_of(int64_t{256} * kTile));
    std::string firings;
    assert_ok(ps_system_run(context, system, 48));
    assert_ok(ps_system_trace(context, system, 2, describe_step, &firings));
    assert_int_equal(summary_of(system).membranes, int64_t{256} * kTile + 1);
    return firings;
  };
  const bool is_symbolic = backend() == GPUALGO_BACKEND_SYMBOLIC;
  assert_text_equal(firings_on(make_context()),
                    firings_on(make_context(is_symbolic ? GPUALGO_BACKEND_CPU : GPUALGO_BACKEND_SYMBOLIC)));
}

TEST(counters_in_several_tiles) {
  check_subset_sum(18, 70, backend() == GPUALGO_BACKEND_SYMBOLIC ? GPUALGO_BACKEND_CPU : GPUALGO_BACKEND_SYMBOLIC);
}

TEST(small_inputs_of_random_systems) {
  for (const int seed : {4, 7, 10, 11, 13}) {
    const ps_policy_t policy = seed % 2 == 1 && can_choose() ? PS_POLICY_RANDOM : PS_POLICY_FIRST;
    check({seed, size_for(seed), options_of(1, policy, seed), 2}, make_context());
  }
}

TEST(small_populations_in_the_back_ends_own_store) {
  const Context context = make_context();
  for (int seed = 0; seed < rounds(600); ++seed) {
    assert_ok(gpualgo_context_set_vectors(context, static_cast<gpualgo_vectors_t>(seed % 4)));
    check({seed, size_for(seed), options_of(1)}, context);
  }
}

TEST(populations_that_move_between_stores) {
  for (int seed = 1000; seed < 1000 + rounds(300); ++seed) {
    check({seed, size_for(seed), options_of(seed % 2 == 0 ? 0 : 100), 12}, make_context());
  }
}

TEST(a_seed_gives_one_random_run_everywhere) {
  skip_unless(can_choose());
  for (int seed = 2000; seed < 2000 + rounds(400); ++seed) {
    check({seed, size_for(seed), options_of(1, PS_POLICY_RANDOM, seed)}, make_context());
  }
}

TEST(populations_across_tile_edges) {
  constexpr std::array kSiblings{kTile - 1, kTile, kTile + 1, 2 * kTile + 77};
  for (int seed = 0; seed < 12; ++seed) {
    const ps_policy_t policy = seed % 3 == 2 && can_choose() ? PS_POLICY_RANDOM : PS_POLICY_FIRST;
    const SpecSize size{
        .objects = 3, .rules = 20, .most_copies = 2, .other_children = 1, .siblings = kSiblings.at(seed % 4)};
    check({seed, size, options_of(1, policy, seed), 4, 3 * kTile}, make_context(backend(), 1 + seed % 3));
  }
}

TEST(more_tiles_than_a_device_has_blocks) {
  skip_unless(backend() == GPUALGO_BACKEND_CUDA);
  Model model;
  assert_ok(ps_model_load(nullptr, "../bench/ps/models/uneven_growth.pli", nullptr, model.out()));
  const auto firings_on = [&](gpualgo_backend_t where, gpualgo_backend_t expected) {
    const Context context = make_context(where);
    const System system = start(context, model, options_of(0));
    std::string firings;
    assert_ok(ps_system_trace(context, system, 51, describe_step, &firings));
    assert_true(summary_of(system).membranes > int64_t{2000} * kTile && summary_of(system).backend == expected);
    return firings;
  };
  const std::string wanted = firings_on(GPUALGO_BACKEND_CPU, GPUALGO_BACKEND_CPU);
  assert_text_equal(firings_on(GPUALGO_BACKEND_CUDA, GPUALGO_BACKEND_CUDA), wanted);
  // CUDA is running by now, so `auto` has no start to pay for.
  assert_text_equal(firings_on(GPUALGO_BACKEND_AUTO, GPUALGO_BACKEND_CUDA), wanted);
}

TEST(ranks_agree) {
  for (int seed = 3000; seed < 3000 + rounds(120); ++seed) {
    const ps_policy_t policy = seed % 10 == 0 && can_choose() ? PS_POLICY_RANDOM : PS_POLICY_FIRST;
    check_on_ranks({seed, size_for(seed), options_of(seed % 5 == 0 ? 40 : 1, policy), 6, 700},
                   std::array{1, 2, 3, 5}.at(seed % 4));
  }
}

TEST(one_device_named_three_times) {
  skip_unless(backend() == GPUALGO_BACKEND_CUDA);
  const Context context = make_context();
  constexpr std::array<int32_t, 3> kDevices{0, 0, 0};
  assert_ok(gpualgo_context_set_devices(context, kDevices.data(), kDevices.size()));
  for (int seed = 4000; seed < 4040; ++seed) check({seed, size_for(seed), options_of(1)}, context);
}

TEST(a_resumed_run_equals_an_unbroken_one) {
  const TemporaryFolder folder;
  const std::string path = folder.path("run.checkpoint");
  const std::array<Context, 3> contexts{make_context(), make_context(GPUALGO_BACKEND_REFERENCE),
                                        make_context(GPUALGO_BACKEND_CPU)};
  for (int seed = 5000; seed < 5000 + rounds(160); ++seed) {
    const Model model = model_of(random_spec(seed, size_for(seed)));
    const ps_options_t options =
        options_of(1, seed % 2 == 0 && can_choose() ? PS_POLICY_RANDOM : PS_POLICY_FIRST, seed);
    const System unbroken = start(contexts[1], model, options);
    const gpualgo_status_t expected = ps_system_run(contexts[1], unbroken, 4);

    System system = start(contexts[0], model, options);
    for (int leg = 0; leg < 3; ++leg) {
      ps_system_run(contexts.at(leg), system, 1);
      assert_ok(ps_system_save(contexts.at(leg), system, path.c_str()));
      assert_ok(ps_system_load(contexts.at((leg + 1) % 3), path.c_str(), system.out()));
    }
    assert_int_equal(ps_system_run(contexts[0], system, 1), expected);
    assert_same_history({state_of(contexts[0], system)}, {state_of(contexts[1], unbroken)}, std::to_string(seed));
  }
}
