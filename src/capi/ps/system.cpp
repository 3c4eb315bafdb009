#include <algorithm>
#include <cmath>
#include <memory>
#include <optional>

#include "capi/ps/counts.hpp"
#include "capi/ps/handles.hpp"
#include "capi/ps/names.hpp"
#include "gpualgo/ps.h"
#include "ps/formats/formats.hpp"
#include "ps/formats/reader_support.hpp"
#include "ps/run/checkpoint.hpp"

struct ps_page {
  gpualgo::ps::Page page;
};

using namespace gpualgo;
using namespace gpualgo::capi;
using namespace gpualgo::ps;

namespace {

// Unlike run_job() this leaves the first poll to the simulation, which records why it stopped.
gpualgo_status_t run_steps(const gpualgo_context_t* context, ps_system_t* system, int64_t max_steps,
                           const auto& make_observers) noexcept {
  return guarded([&] {
    const Job job(context);
    collectively(job, [&] {
      Observers observers = make_observers();
      Simulation& simulation = simulation_on(job, system);
      observers.between_steps = autosaving(job, *system);
      simulation.run(job, step_limit(max_steps), observers);
      job.deliver_warnings();
    });
  });
}

void copy_terms(std::span<const Term> terms, int32_t* out_objects, int64_t* out_counts, int64_t capacity,
                const char* twin) {
  require_between(capacity, std::ssize(terms), kInt64Max, "capacity");
  copy_out(out_objects, terms, &Term::object);
  copy_out(out_counts, terms, [&](const Term& term) { return count_in_64_bits(term.count, twin); });
}

void copy_exact_terms(std::span<const Term> terms, int32_t* out_objects, char* out_counts, int64_t capacity) {
  require_between(capacity, std::ssize(terms), kInt64Max, "capacity");
  copy_out(out_objects, terms, &Term::object);
  if (out_counts == nullptr) return;
  for (size_t i = 0; i < terms.size(); ++i) write_count_text(terms[i].count, out_counts + i * PS_COUNT_SIZE);
}

}  // namespace

gpualgo_status_t ps_system_create(const gpualgo_context_t* context, const ps_model_t* model,
                                  const ps_options_t* options, ps_system_t** out_system) {
  return make_handle<Scope::collective>(context, out_system, "out_system", [&](const Job& job) {
    const ps_options_t given = read_options(options, "options");
    require_between(given.policy, PS_POLICY_FIRST, PS_POLICY_RANDOM, "options->policy");
    require_between(given.spread_from, 0, kInt64Max, "options->spread_from");
    warn_of_idle_rules(job, required(model, "model").model, /*from_file=*/false);
    return ps_system{std::make_unique<Simulation>(job, model->model, given)};
  });
}

void ps_system_destroy(ps_system_t* system) { delete system; }

gpualgo_status_t ps_system_run(const gpualgo_context_t* context, ps_system_t* system, int64_t max_steps) {
  return run_steps(context, system, max_steps, [] { return Observers(); });
}

gpualgo_status_t ps_system_trace(const gpualgo_context_t* context, ps_system_t* system, int64_t max_steps,
                                 ps_trace_fn trace, void* user) {
  return run_steps(context, system, max_steps, [&] {
    required(trace, "trace");
    return Observers{[=](const ps_step_t& step) {
      if (call_host(trace, user, &step) != 0) fail(GPUALGO_CANCELLED, "cancelled");
    }};
  });
}

gpualgo_status_t ps_system_set_configuration(const gpualgo_context_t* context, ps_system_t* system,
                                             const ps_model_t* configuration) {
  return run_job<Scope::collective>(context, [&](const Job& job) {
    Simulation& simulation = simulation_on(job, system);
    const Model& source = required(configuration, "configuration").model;
    simulation.set_configuration(job, known_configuration(simulation.model(), source, simulation.environment()));
  });
}

gpualgo_status_t ps_system_add_objects(const gpualgo_context_t* context, ps_system_t* system, int64_t membrane,
                                       const char* const* objects, const int64_t* counts, int64_t size) {
  return run_job<Scope::collective>(context, [&](const Job& job) {
    Simulation& simulation = simulation_on(job, system);
    require_between(membrane, 0, kInt64Max, "membrane");
    Names names;
    const Multiset terms = multiset_from(names, objects, counts, size);
    simulation.add(job, {.membrane = membrane, .objects = known_objects(simulation.model(), terms, names)});
  });
}

gpualgo_status_t ps_system_add_input(const gpualgo_context_t* context, ps_system_t* system, const char* label,
                                     const char* multiset) {
  return run_job<Scope::collective>(context, [&](const Job& job) {
    Simulation& simulation = simulation_on(job, system);
    Addition addition = addition_to(simulation.model(), required_text(label, "label"));
    Names names;
    const Multiset terms = read_plingua_multiset(job, required_text(multiset, "multiset"), names);
    addition.objects = known_objects(simulation.model(), terms, names);
    simulation.add(job, addition);
  });
}

gpualgo_status_t ps_system_get_summary(const ps_system_t* system, ps_summary_t* summary) {
  return guarded([&] {
    const Simulation& simulation = simulation_of(system);
    const Computation& now = simulation.computation();
    count_in_64_bits(std::max(now.peak_membranes, now.configuration.size), "ps_system_get_exact_summary");
    write_struct(summary, simulation.summary(), "summary");
  });
}

gpualgo_status_t ps_system_get_exact_summary(const ps_system_t* system, ps_summary_t* summary, char* out_membranes,
                                             char* out_peak_membranes) {
  return guarded([&] {
    const Simulation& simulation = simulation_of(system);
    write_struct(summary, simulation.summary(), "summary");
    write_count_text(simulation.computation().configuration.size, out_membranes);
    write_count_text(simulation.computation().peak_membranes, out_peak_membranes);
  });
}

gpualgo_status_t ps_system_get_model(const ps_system_t* system, ps_model_t** out_model) {
  return guarded([&] {
    ps_model_t*& slot = handle_slot(out_model, "out_model");
    slot = new ps_model{simulation_of(system).model()};
  });
}

gpualgo_status_t ps_system_get_environment(const ps_system_t* system, int32_t* out_objects, int64_t* out_counts,
                                           int64_t capacity) {
  return guarded([&] {
    copy_terms(simulation_of(system).environment(), out_objects, out_counts, capacity,
               "ps_system_get_exact_environment");
  });
}

gpualgo_status_t ps_system_get_exact_environment(const ps_system_t* system, int32_t* out_objects, char* out_counts,
                                                 int64_t capacity) {
  return guarded([&] { copy_exact_terms(simulation_of(system).environment(), out_objects, out_counts, capacity); });
}

gpualgo_status_t ps_system_read(const gpualgo_context_t* context, const ps_system_t* system, int64_t first,
                                int64_t count, ps_page_t** out_page) {
  return make_handle<Scope::collective>(context, out_page, "out_page", [&](const Job& job) {
    require_between(first, 0, kInt64Max, "first");
    require_between(count, 0, kInt64Max, "count");
    return ps_page{simulation_on(job, system).read(job, first, count)};
  });
}

void ps_page_destroy(ps_page_t* page) { delete page; }

gpualgo_status_t ps_page_get_size(const ps_page_t* page, int64_t* out_membranes, int64_t* out_entries) {
  return guarded([&] {
    const Membranes& membranes = required(page, "page").page.membranes;
    required(out_membranes, "out_membranes") = membranes.size();
    required(out_entries, "out_entries") = std::ssize(membranes.terms);
  });
}

gpualgo_status_t ps_page_get_membranes(const ps_page_t* page, int32_t* out_labels, int32_t* out_charges,
                                       int64_t* out_parents, int64_t* out_entry_ends, int64_t capacity) {
  return guarded([&] {
    const Page& read = required(page, "page").page;
    require_between(capacity, read.membranes.size(), kInt64Max, "capacity");
    copy_out(out_labels, read.labels, std::identity());
    copy_out(out_charges, read.membranes.charges, [](Charge charge) { return static_cast<int32_t>(charge); });
    copy_out(out_parents, read.parents, std::identity());
    copy_out(out_entry_ends, read.membranes.term_ends, std::identity());
  });
}

gpualgo_status_t ps_page_get_entries(const ps_page_t* page, int32_t* out_objects, int64_t* out_counts,
                                     int64_t capacity) {
  return guarded([&] {
    copy_terms(required(page, "page").page.membranes.terms, out_objects, out_counts, capacity,
               "ps_page_get_exact_entries");
  });
}

gpualgo_status_t ps_page_get_exact_entries(const ps_page_t* page, int32_t* out_objects, char* out_counts,
                                           int64_t capacity) {
  return guarded(
      [&] { copy_exact_terms(required(page, "page").page.membranes.terms, out_objects, out_counts, capacity); });
}

gpualgo_status_t ps_system_save(const gpualgo_context_t* context, const ps_system_t* system, const char* path) {
  return run_job<Scope::collective>(
      context, [&](const Job& job) { save_checkpoint(job, simulation_on(job, system), required_text(path, "path")); });
}

gpualgo_status_t ps_system_set_autosave(const gpualgo_context_t* context, ps_system_t* system, const char* path,
                                        double interval_seconds) {
  std::optional<Autosave> autosave;
  const gpualgo_status_t status = run_job<Scope::collective>(context, [&](const Job& job) {
    simulation_on(job, system);
    if (path == nullptr) return;
    if (std::isnan(interval_seconds) || interval_seconds < 0) {
      fail(GPUALGO_INVALID_ARGUMENT, "interval_seconds is {}, but must be at least 0", interval_seconds);
    }
    autosave = Autosave::to(job, path, interval_seconds);
  });
  if (status == GPUALGO_OK) system->autosave = std::move(autosave);
  return status;
}

gpualgo_status_t ps_system_load(const gpualgo_context_t* context, const char* path, ps_system_t** out_system) {
  return make_handle<Scope::collective>(context, out_system, "out_system", [&](const Job& job) {
    return ps_system{load_checkpoint(job, required_text(path, "path"))};
  });
}
