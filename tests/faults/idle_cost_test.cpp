// What idle objects and rules cost, counted in terms visited and bytes allocated, and failures while they move.
#include "capi/ps/handles.hpp"
#include "injection.hpp"
#include "support/testing.hpp"

using namespace testing;

namespace {

using Model = Owned<ps_model_t, ps_model_destroy>;
using System = Owned<ps_system_t, ps_system_destroy>;

Model model_with(int64_t n, const std::string& statements) {
  const std::string text = "@model<membrane_division> n = " + std::to_string(n) + "; def main() {" + statements + "}";
  Model model;
  assert_ok(ps_model_parse(nullptr, text.data(), std::ssize(text), nullptr, model.out()));
  return model;
}

// Each takes n steps, with about n objects that do nothing in most of them.
constexpr const char* kSentOut = "@mu = []'1; @ms(1) += a{i} : 1 <= i <= n; [a{i}]'1 --> [] b{i} : 1 <= i <= n;";
constexpr const char* kSentIn = "@mu = [[]'2]'1; @ms(1) += a{i} : 1 <= i <= n; a{i} []'2 --> [b{i}] : 1 <= i <= n;";
constexpr const char* kPiledUp = "@mu = [[t{0}]'2]'1; [t{i} --> t{i+1}, litter{i}]'2 : 0 <= i < n;";
constexpr const char* kFlipping =
    "@mu = [+[]'2]'1; @ms(2) += a{i} : 1 <= i <= n; { +[a{i}]'2 --> -[] b{i}; -[a{i}]'2 --> +[] b{i}; } : 1 <= i <= n;";

struct Cost {
  int64_t terms = 0;
  int64_t bytes = 0;
};

Cost cost_of_run(int64_t n, const std::string& statements) {
  const Context context = make_context();
  const gpualgo::Job job(context);
  const Model model = model_with(n, statements);
  gpualgo::ps::Simulation simulation(job, static_cast<ps_model_t*>(model)->model, GPUALGO_INIT(ps_options_t));
  Cost cost{.bytes = -faults::bytes_allocated()};
  const auto count_terms = [&] { cost.terms += std::ssize(simulation.computation().configuration.membranes.terms); };
  simulation.run(job, PS_UNTIL_HALTED, {.between_steps = count_terms});
  cost.bytes += faults::bytes_allocated();
  assert_int_equal(simulation.summary().steps, n);
  return cost;
}

int64_t bytes_of_ensemble(const ps_model_t* model, int64_t runs) {
  auto tally = GPUALGO_INIT(ps_tally_t);
  const Context context = make_context(backend(), 1);
  const int64_t before = faults::bytes_allocated();
  assert_ok(ps_model_tally(context, model, 0, runs, PS_UNTIL_HALTED, &tally));
  assert_true(tally.yes + tally.no == runs && tally.competed == runs);
  return faults::bytes_allocated() - before;
}

}  // namespace

TEST(the_work_of_a_run_grows_with_its_steps_and_not_with_its_idle_objects) {
  for (const char* statements : {kSentOut, kSentIn, kPiledUp, kFlipping}) {
    const Cost small = cost_of_run(2000, statements);
    const Cost large = cost_of_run(8000, statements);
    // If every step carried them, both would grow sixteenfold.
    assert_in_range(large.terms, small.terms, 5 * small.terms);
    assert_in_range(large.bytes, small.bytes, 5 * small.bytes);
  }
}

TEST(idle_rules_and_objects_cost_an_ensemble_nothing_for_each_run) {
  skip_unless(backend() != GPUALGO_BACKEND_SYMBOLIC);  // It cannot choose at random.
  const auto bytes_for_each_run = [](int64_t n) {
    const Model model = model_with(n, R"(@mu = [a]'1; [a]'1 --> []yes; [a]'1 --> []no;
        [x{i} --> x{i+1}]'1 : 0 <= i < n; @ms(1) += y{i} : 0 <= i < n;)");
    return (bytes_of_ensemble(model, 102) - bytes_of_ensemble(model, 2)) / 100;
  };
  assert_in_range(bytes_for_each_run(20'000), 1, bytes_for_each_run(200) + 100);
}

TEST(no_object_is_lost_if_memory_fails_while_it_is_set_aside_or_recalled) {
  const Context context = make_context();
  const Model model = model_with(300, kFlipping);
  for (int64_t nth = 0; nth == 0 || faults::has_failed(); nth += 7) {
    System system;
    assert_ok(ps_system_create(context, model, nullptr, system.out()));
    assert_ok(ps_system_run(context, system, 126));
    faults::fail_allocation(faults::Memory::host, nth);
    faults::pause(false);
    const gpualgo_status_t status = ps_system_run(context, system, 4);
    faults::pause(true);
    assert_true(status == GPUALGO_OK || status == GPUALGO_OUT_OF_MEMORY);
    assert_ok(ps_system_run(context, system, PS_UNTIL_HALTED));
    auto summary = GPUALGO_INIT(ps_summary_t);
    assert_ok(ps_system_get_summary(system, &summary));
    assert_int_equal(summary.steps, 300);
  }
}
