// Totals and ensembles, for every kind of system.
#include <cmath>

#include "ps/support/studies.hpp"

using namespace testing;

namespace {

// Runs halt at different steps.
const std::string kHerds = probabilistic(
    "@mu = [ [[]'1]'101,101 [[]'1]'102,102 ]'0; @ms(1) = x{1}*6, x{2}*3, rock;"
    "[x{i} --> x{i}]'1 :: 0.5 : 1 <= i <= 2; [x{i}]'1 --> bone []'1 :: 0.5 : 1 <= i <= 2;");

const std::string kChoices =
    "@model<membrane_division> def main() { @mu = [ [d{0}]'2 ]'1; [d{i}]'2 --> [d{i+1}] [d{i+1}] : 0 <= i < 4;"
    "[d{4} --> p*2]'2; [d{4} --> q]'2; [q]'2 --> []yes; [yes]'1 --> []yes; }";

const std::string kExchanges =
    "@model<tissue_psystems> def main() { @mu = [ f [a*9]'1 [b*4]'2 ]'0; [a]'1 <--> [b]'2; [a*2]'1 <--> [f]'0; }";

std::vector<Model> models() {
  return {parsed(kHerds), parsed(random_spiking(1)), parsed(kChoices), parsed(kExchanges)};
}

Table totals_of_run(const ps_model_t* model, int64_t steps, const ps_options_t& options,
                    ps_totals_options_t chosen = {}) {
  const Context context = make_context();
  chosen.struct_size = sizeof chosen;
  Totals totals;
  assert_ok(ps_system_run_totals(context, start(context, model, options), steps, &chosen, totals.out()));
  return table_of(totals);
}

}  // namespace

TEST(an_ensemble_has_the_mean_and_deviation_of_its_runs_alone) {
  constexpr int kRuns = 12;
  for (const Model& model : models()) {
    const ps_totals_options_t chosen{.every = 2};
    std::map<std::string, std::array<double, 2>> sums;
    for (int run = 0; run < kRuns; ++run) {
      for (const auto& [key, total] : totals_of_run(model, 7, options_of(0, PS_POLICY_RANDOM, 40 + run), chosen)) {
        sums[key] = {sums[key][0] + total.mean, sums[key][1] + total.mean * total.mean};
      }
    }
    Table table = study_of(make_context(), model, kRuns, 7, chosen, {.first_seed = 40}).table;
    assert_int_equal(table.size(), sums.size());
    for (const auto& [key, sum] : sums) {
      assert_true(table[key].mean == sum[0] / kRuns);
      assert_true(std::abs(table[key].deviation - std::sqrt((sum[1] - sum[0] * sum[0] / kRuns) / (kRuns - 1))) < 1e-6);
    }
  }
}

TEST(threads_devices_and_ranks_change_no_digit) {
  for (const Model& model : models()) {
    const auto study_on = [&](const gpualgo_context_t* context) {
      return study_of(context, model, 301, 9, {.every = 4});
    };
    const Study expected = study_on(make_context(GPUALGO_BACKEND_REFERENCE));
    assert_false(expected.table.empty());
    for (const int32_t threads : {1, 2, 5}) assert_true(study_on(make_context(backend(), threads)) == expected);
    std::array<Study, 3> by_rank;
    run_on_ranks(3, backend(), [&](gpualgo_context_t* context, int rank) { by_rank.at(rank) = study_on(context); });
    for (const Study& study : by_rank) assert_true(study == expected);
    if (backend() != GPUALGO_BACKEND_CUDA) continue;
    const Context shards = make_context();
    assert_ok(gpualgo_context_set_devices(shards, std::array{0, 0, 0}.data(), 3));
    assert_true(study_on(shards) == expected);
  }
}

TEST(memory_does_not_grow_with_the_runs) {
  const Context context = make_context(backend(), 2);
  assert_ok(gpualgo_context_set_memory_limit(context, 256 << 10));
  const Table table = study_of(context, parsed(kHerds), 100'000, 1).table;
  assert_true(std::abs(table.at("1 101 1 x{1}").mean - 3) < 0.02);
}

TEST(patterns_choose_and_sum_objects) {
  const Model model = parsed(kHerds);
  const auto at_start = [&](const ps_totals_options_t& chosen) {
    return study_of(make_context(), model, 3, 0, chosen);
  };
  assert_true(
      (at_start({.watch = "x{ 2 }, rock", .labels = "1"}).table ==
       Table{{"0 101 1 rock", {1, 0}}, {"0 101 1 x{2}", {3, 0}}, {"0 102 1 rock", {1, 0}}, {"0 102 1 x{2}", {3, 0}}}));
  assert_true(at_start({.watch = "x"}) == at_start({.watch = "x{*}"}));
  assert_true((at_start({.sums = "x"}).table ==
               Table{{"0 - - sum(x)", {18, 0}}, {"0 101 - sum(x)", {9, 0}}, {"0 102 - sum(x)", {9, 0}}}));
  assert_true(at_start({.sums = "x", .labels = "101"}).table.at("0 102 - sum(x)") == Total());
  assert_text_equal(at_start({.watch = "Rock"}).outcome, "no object matches \"Rock\"; the model has \"rock\"");
  assert_true(at_start({.sums = "x{*,*}"}).outcome.starts_with("no object matches"));
  // Every animal is alive or a bone, so their sum has no deviation although each part has.
  assert_true((study_of(make_context(), model, 50, 2, {.sums = "*"}).table.at("2 - - sum(*)") == Total{20, 0}));
}

TEST(halted_runs_keep_their_totals) {
  const Model model = parsed(kHerds);
  const Table limited = study_of(make_context(), model, 20, 1001, {.every = 500, .watch = "x{1}, bone"}).table;
  assert_int_equal(limited.size(), 4 * 4);
  assert_true((limited.at("0 101 101 bone") == Total{0, 0} && limited.at("1000 101 1 x{1}") == Total{0, 0}));
  assert_true((limited.at("500 101 101 bone") == Total{9, 0} && limited.at("1001 101 101 bone") == Total{9, 0}));
  auto tally = GPUALGO_INIT(ps_tally_t);
  assert_ok(ps_model_tally(make_context(), model, 0, 20, PS_UNTIL_HALTED, &tally));
  assert_true(tally.unanswered == 20 && tally.fewest_steps < tally.most_steps);
  assert_true(study_of(make_context(), model, 20, PS_UNTIL_HALTED, {.every = 3}) ==
              study_of(make_context(), model, 20, tally.most_steps, {.every = 3}));
  assert_true(study_of(make_context(), model, 2, INT64_MAX / 2, {.every = 1}).outcome.find("memory limit") !=
              std::string::npos);
}

TEST(a_small_deviation_of_large_counts_is_kept) {
  const Model model =
      parsed(probabilistic("@mu = [a*9000000000000000000, b]'0; [b --> a]'0 :: 0.5; [b --> #]'0 :: 0.5;"));
  const Total total = study_of(make_context(), model, 1000, 1).table.at("1 - 0 a");
  assert_true(total.mean == 9e18 && std::abs(total.deviation - 0.5) < 0.01);
}

TEST(totals_cover_populations_and_shared_subtrees) {
  const Model planes = model_of(
      "@mu = [ [d{0}]'2 ]'1; [d{i}]'2 --> [d{i+1}] +[d{i+1}] : 0 <= i < 10; +[d{i}]'2 --> [d{i+1}] +[d{i+1}] : 0 <= i "
      "< 10;"
      "+[d{10} --> x*5]'2;");
  assert_true((totals_of_run(planes, 11, options_of()) == Table{{"11 - 2 d{10}", {512, 0}}, {"11 - 2 x", {2560, 0}}}));
  const Model nested =
      model_of("@mu = [k]'1; @mu(1) += [m*2 [d]'3]'2 : 1 <= i <= 100; [d]'3 --> [e] [e]; [k]'1 --> []out;");
  assert_true((totals_of_run(nested, 3, options_of(0)) ==
               Table{{"3 - - out", {1, 0}}, {"3 - 2 m", {200, 0}}, {"3 - 3 e", {200, 0}}}));
}

// The clash comes in a later step for some seeds than for others.
TEST(a_failure_names_the_lowest_seed_that_fails) {
  const Model model = parsed(probabilistic(
      "@mu = [a]'0; [a --> a]'0 :: 0.9999; [a --> b, c]'0 :: 0.0001; [b]'0 --> +[] :: 1; [c --> d]'0 :: 1;"));
  const std::string expected = study_of(make_context(GPUALGO_BACKEND_REFERENCE), model, 5000, 150).outcome;
  assert_true(expected.starts_with("seed ") && !expected.starts_with("seed 0,"));
  assert_text_equal(study_of(make_context(backend(), 3), model, 5000, 150).outcome, expected);
  std::array<std::string, 3> by_rank;
  run_on_ranks(3, backend(), [&](gpualgo_context_t* context, int rank) {
    by_rank.at(rank) = study_of(context, model, 5000, 150).outcome;
  });
  for (const std::string& outcome : by_rank) assert_true(outcome.starts_with(expected));
}

TEST(an_ensemble_resumes_and_grows) {
  const TemporaryFolder folder;
  const std::string path = folder.path("study");
  const Context context = make_context();
  const std::vector<Model> all = models();
  const auto study = [&](int64_t position, int64_t runs, const char* resume, int64_t steps = 6) {
    return study_of(
        context, all[position], runs, steps, {.every = 3},
        {.first_seed = 5, .checkpoint_path = path.c_str(), .resume_path = resume, .sweep_position = position});
  };
  for (int64_t position = 0; position < 4; ++position) study(position, 10, position == 0 ? nullptr : path.c_str());
  for (int64_t position = 0; position < 4; ++position) {
    assert_true(study(position, 9, path.c_str()).outcome.find("it holds 10 runs") != std::string::npos);
    assert_true(study(position, 30, path.c_str(), 7).outcome.find("another model") != std::string::npos);
    assert_true(study(position, 30, path.c_str()) ==
                study_of(context, all[position], 30, 6, {.every = 3}, {.first_seed = 5}));
  }
}

TEST(a_cancelled_ensemble_saves_its_finished_runs) {
  const TemporaryFolder folder;
  const std::string path = folder.path("study");
  const Context context = make_context();
  const auto cancel_once_runs_are_done = [](void*, const char* stage, int64_t done, int64_t) {
    return std::string_view(stage) == "runs" && done > 100 ? 1 : 0;
  };
  assert_ok(gpualgo_context_set_progress(context, cancel_once_runs_are_done, nullptr));
  const Model model = parsed(kHerds);
  const std::string outcome = study_of(context, model, INT64_MAX, 2, {}, {.checkpoint_path = path.c_str()}).outcome;
  assert_true(outcome.starts_with("cancelled; "));
  const int64_t runs = std::stoll(outcome.substr(outcome.find(' '))) + 7;
  assert_true(runs > 7);
  assert_true(study_of(make_context(), model, runs, 2, {}, {.resume_path = path.c_str()}) ==
              study_of(make_context(), model, runs, 2));
}
