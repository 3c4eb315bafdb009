// `auto` keeps every committed step, whatever stops a move between its stores.
#include <algorithm>

#include "capi/ps/handles.hpp"
#include "ps/support/fake_gpu.hpp"
#include "ps/support/system_spec.hpp"

using namespace testing;

namespace {

// A thousand membranes or so, all different. Under PS_POLICY_RANDOM, rules compete from the first step.
constexpr const char* kGrowing = R"(
  @mu = [k*5 [d{0}, z]'2]'1;
  [d{i}]'2 --> [e{i}] [f{i}] : 0 <= i < 10;
  { [e{i} --> d{i+1}]'2; [f{i} --> d{i+1}, t{i}, w*(i+1)]'2; } : 0 <= i < 10;
  [z --> y]'2; [z --> x]'2;
  [d{10}]'2 --> +[]#; k +[]'2 --> -[k];)";

Context context_with_warnings(std::vector<std::string>& warnings) {
  const Context context = make_context(GPUALGO_BACKEND_AUTO, 1);
  const auto keep = [](void* user, const char* message) -> int32_t {
    static_cast<std::vector<std::string>*>(user)->emplace_back(message);
    return 0;
  };
  assert_ok(gpualgo_context_set_warning(context, keep, &warnings));
  return context;
}

std::string traced_run(const gpualgo_context_t* context, ps_system_t* system) {
  std::string trace;
  assert_ok(ps_system_trace(context, system, PS_UNTIL_HALTED, describe_step, &trace));
  return trace;
}

Model scrambler() {
  Model model;
  assert_ok(ps_model_load(nullptr, "ps/data/long_runs/scrambler.pli", nullptr, model.out()));
  return model;
}

}  // namespace

TEST(a_gpu_that_fails_at_any_call_costs_a_warning_and_nothing_else) {
  using enum FakeGpu::Fault;
  const Model model = model_of(kGrowing);
  const ps_options_t options = options_of(32, PS_POLICY_RANDOM, 7);
  const Context plain = make_context(GPUALGO_BACKEND_REFERENCE);
  const System expected = start(plain, model, options);
  const std::string expected_trace = traced_run(plain, expected);
  const std::string expected_state = state_of(plain, expected);

  for (const FakeGpu::Fault fault : {full_once, full, broken}) {
    for (int64_t call = 0;; call += 1 + call / 64) {
      FakeGpu gpu{.fault = fault, .failing_call = call};
      std::vector<std::string> warnings;
      const Context context = context_with_warnings(warnings);
      const System system = start_with(gpu, context, model, options);
      assert_true(traced_run(context, system) == expected_trace);
      const bool has_failed = gpu.has_failed;
      gpu.failing_call = INT64_MAX;
      assert_true(state_of(context, system) == expected_state);
      assert_int_equal(summary_of(system).backend, has_failed ? GPUALGO_BACKEND_CPU : GPUALGO_BACKEND_CUDA);
      assert_int_equal(warnings.size(), has_failed ? 1 : 0);
      assert_true(has_failed ? warnings[0].find("the fake GPU gave out") != std::string::npos : call > 100);
      if (!has_failed) break;
    }
  }
}

TEST(a_gpu_that_the_host_does_not_wait_for_agrees_with_reference) {
  const Context plain = make_context(GPUALGO_BACKEND_REFERENCE);
  const Context context = make_context(GPUALGO_BACKEND_AUTO, 1);
  FakeGpu gpu;
  for (int seed = 0; seed < 40; ++seed) {
    const Model model =
        model_of(random_spec(seed, {.objects = 6, .rules = 30, .most_copies = 2, .other_children = 1, .siblings = 70}));
    const ps_options_t options = options_of(1, PS_POLICY_RANDOM, seed);
    const System system = start_with(gpu, context, model, options);
    const System expected = start(plain, model, options);
    assert_int_equal(ps_system_run(context, system, 5), ps_system_run(plain, expected, 5));
    assert_same_history({state_of(context, system)}, {state_of(plain, expected)}, "seed " + std::to_string(seed));
  }
  assert_in_range(gpu.runs_with_late_gates, 20, INT64_MAX);
}

TEST(a_move_repeats_what_the_host_added_and_forgets_a_replaced_configuration) {
  const Model model = model_of(kGrowing);
  const Model replacement = model_of("@mu = [k*2 [d{2}, w]'2]'1;");
  // Under `first` the run moves to diagrams on trial, and under `random` to the GPU, which then breaks.
  for (const ps_policy_t policy : {PS_POLICY_FIRST, PS_POLICY_RANDOM}) {
    for (int64_t breaking_step = 10; breaking_step < 30; ++breaking_step) {
      const auto final_state = [&](const gpualgo_context_t* context, ps_system_t* system, FakeGpu& gpu) {
        for (int64_t step = 0; step < 30; ++step) {
          if (step == breaking_step) gpu.failing_call = 0;
          if (step == 14) assert_ok(ps_system_set_configuration(context, system, replacement));
          const char* const object = "w";
          assert_ok(ps_system_add_objects(context, system, summary_of(system).membranes - 1, &object, &step, 1));
          assert_ok(ps_system_add_input(context, system, "2", "t{1}"));
          assert_ok(ps_system_run(context, system, 1));
        }
        return state_of(context, system);
      };
      const ps_options_t options = options_of(32, policy, 7);
      const Context plain = make_context(GPUALGO_BACKEND_REFERENCE);
      const Context context = make_context(GPUALGO_BACKEND_AUTO, 1);
      FakeGpu unused;
      FakeGpu gpu;
      const System system = start_with(gpu, context, model, options);
      assert_true(final_state(context, system, gpu) == final_state(plain, start(plain, model, options), unused));
      assert_true(policy == PS_POLICY_RANDOM ? gpu.has_failed : summary_of(system).backend == GPUALGO_BACKEND_SYMBOLIC);
    }
  }
}

TEST(a_gpu_that_breaks_between_calls_loses_nothing) {
  const Model model = model_of(kGrowing);
  const ps_options_t options = options_of(32, PS_POLICY_RANDOM, 7);
  const Context context = make_context(GPUALGO_BACKEND_AUTO, 1);
  const System expected = start(make_context(GPUALGO_BACKEND_REFERENCE), model, options);
  assert_ok(ps_system_run(context, expected, 18));

  FakeGpu gpu;
  const System system = start_with(gpu, context, model, options);
  assert_ok(ps_system_run(context, system, 17));
  assert_int_equal(summary_of(system).backend, GPUALGO_BACKEND_CUDA);
  gpu.failing_call = 0;
  // The warning cancels, so the first call ends before the steps have been repeated.
  const Context cancelling = make_context(GPUALGO_BACKEND_AUTO, 1);
  assert_ok(gpualgo_context_set_warning(cancelling, [](void*, const char*) -> int32_t { return 1; }, nullptr));
  assert_fails(ps_system_run(cancelling, system, 1), GPUALGO_CANCELLED, "cancelled");
  assert_int_equal(summary_of(system).steps, 17);
  // Saves are due throughout, and fail until the CPU has caught up.
  const TemporaryFolder folder;
  const std::string path = folder.path("run");
  assert_ok(ps_system_set_autosave(context, system, path.c_str(), 0));
  assert_ok(ps_system_run(context, system, 1));
  assert_true(state_of(context, system) == state_of(context, expected));
  System resumed;
  assert_ok(ps_system_load(context, path.c_str(), resumed.out()));
  assert_true(membranes_of(context, resumed) == membranes_of(context, expected));
}

TEST(a_gpu_that_cannot_start_leaves_a_cold_run_on_the_cpu) {
  FakeGpu gpu{.is_warm = false, .failing_call = 0};
  std::vector<std::string> warnings;
  const Context context = context_with_warnings(warnings);
  const Model model = model_of("@mu = [a [d]'2]'1; [d]'2 --> [d][d]; [a --> b]'1; [a --> c]'1;");
  const System system = start_with(gpu, context, model, options_of(0, PS_POLICY_RANDOM));
  assert_ok(ps_system_run(context, system, 26));
  assert_int_equal(summary_of(system).membranes, (1 << 26) + 1);
  assert_true(summary_of(system).backend == GPUALGO_BACKEND_CPU && gpu.calls == 1 && warnings.size() == 1);
}

TEST(a_cancelled_move_leaves_the_steps_that_were_done) {
  constexpr int64_t kSteps = 100'044;
  const Context context = make_context(GPUALGO_BACKEND_AUTO, 1);
  const System system = start(context, scrambler(), options_of(64));
  assert_ok(ps_system_run(context, system, kSteps));
  const ps_summary_t before = summary_of(system);
  assert_int_not_equal(before.backend, GPUALGO_BACKEND_SYMBOLIC);

  // The tiles soon outgrow this limit. The move to diagrams pauses before each step that it repeats.
  assert_ok(gpualgo_context_set_memory_limit(context, 64 << 20));
  gpualgo::ps::Simulation& simulation = gpualgo::capi::simulation_of(system);
  for (const int repeated : {1, 2, 20}) {
    std::vector<int64_t> pauses;
    const auto cancel_in_the_move = [&] {
      pauses.push_back(simulation.computation().steps);
      gpualgo_context_cancel(context, std::ranges::count(pauses, pauses.back()) > repeated ? 1 : 0);
    };
    const auto run = [&] { simulation.run(gpualgo::Job(context), 40, {.between_steps = cancel_in_the_move}); };
    assert_fails(gpualgo::capi::guarded(run), GPUALGO_CANCELLED, "cancelled");
    assert_true(pauses.front() >= kSteps && std::ranges::is_sorted(pauses));
    assert_int_equal(summary_of(system).steps, pauses.back());
    assert_int_equal(summary_of(system).backend, before.backend);
  }

  gpualgo_context_cancel(context, 0);
  const int64_t membranes = summary_of(system).membranes;
  const auto cancel_if_behind = [](void*, const char*, int64_t done, int64_t) -> int32_t { return done < kSteps; };
  assert_ok(gpualgo_context_set_progress(context, cancel_if_behind, nullptr));
  assert_fails(ps_system_run(context, system, 2), GPUALGO_OUT_OF_MEMORY,
               "memory limit");  // Diagrams do not fit either.
  assert_int_equal(summary_of(system).membranes, membranes);
  assert_ok(ps_system_run(make_context(), system, 2));
  assert_int_equal(summary_of(system).membranes - 1, 2 * (membranes - 1));
}

TEST(a_limit_that_no_store_can_meet_leaves_the_steps_that_were_done) {
  const Context context = make_context(GPUALGO_BACKEND_AUTO, 1);
  const System system = start(context, scrambler(), options_of(64));
  assert_ok(ps_system_run(context, system, 100'034));
  const ps_summary_t before = summary_of(system);
  assert_ok(gpualgo_context_set_memory_limit(context, 100'000));
  assert_fails(ps_system_run(context, system, 9), GPUALGO_OUT_OF_MEMORY, "step 100035: ");
  assert_true(summary_of(system).steps == before.steps && summary_of(system).membranes == before.membranes);
  assert_ok(ps_system_run(make_context(), system, 2));
  assert_int_equal(summary_of(system).membranes - 1, 2 * (before.membranes - 1));
}

// Reading is work for the diagrams too, but the allowance of the trial must not stop it.
TEST(a_configuration_on_trial_can_be_read_at_length) {
  const Context context = make_context(GPUALGO_BACKEND_AUTO, 1);
  const Model model = model_of(kGrowing);
  const System system = start(context, model, options_of(64));
  const System expected = start(make_context(GPUALGO_BACKEND_REFERENCE), model);
  for (ps_system_t* one : {&*system, &*expected}) assert_ok(ps_system_run(context, one, PS_UNTIL_HALTED));
  assert_int_equal(summary_of(system).backend, GPUALGO_BACKEND_SYMBOLIC);
  const std::string whole = membranes_of(context, expected);
  for (const int64_t page_size : {1, 2, 3, 5, 7}) assert_true(membranes_of(context, system, page_size) == whole);
}
