#include "gpualgo/ps_sat.h"

#include <memory>

#include "capi/guard.hpp"
#include "capi/ps_handles.hpp"
#include "ps/problems/sat.hpp"

using namespace gpualgo;
using namespace gpualgo::capi;

struct ps_formula {
  ps::Formula formula;
};

namespace {

// Solutions are read through ps.h, as any program would read them.
void check(gpualgo_status_t status) {
  if (status != GPUALGO_OK) throw Error(status, gpualgo_last_error());
}

int64_t survivors_of(const ps_system_t* system) {
  auto summary = GPUALGO_INIT(ps_summary_t);
  check(ps_system_get_summary(system, &summary));
  if (summary.stop != PS_STOP_HALTED) fail(GPUALGO_INVALID_ARGUMENT, "the system has not halted");
  return summary.membranes - 1;
}

// For each object, the literal that it shows to be true, or 0.
std::vector<int32_t> literals_by_object(const ps_system_t* system, int32_t variables) {
  ps_model_t* copy = nullptr;
  check(ps_system_get_model(system, &copy));
  const std::unique_ptr<ps_model_t> model(copy);
  std::vector<int32_t> literals(static_cast<size_t>(model->model.objects.size()));
  for (int32_t variable = 1; variable <= variables; ++variable) {
    for (const int32_t literal : {variable, -variable}) {
      const auto object = model->model.objects.find(ps::literal_name(literal));
      if (!object) fail(GPUALGO_INVALID_ARGUMENT, "the system was not made from this formula");
      literals[static_cast<size_t>(*object)] = literal;
    }
  }
  return literals;
}

void read_page(const ps_page_t* page, const ps::Formula& formula, const std::vector<int32_t>& literals,
               int32_t* out_rows) {
  int64_t membranes = 0;
  int64_t entries = 0;
  check(ps_page_get_size(page, &membranes, &entries));
  std::vector<int64_t> ends(static_cast<size_t>(membranes));
  std::vector<int32_t> objects(static_cast<size_t>(entries));
  check(ps_page_get_membranes(page, nullptr, nullptr, nullptr, ends.data(), membranes));
  check(ps_page_get_entries(page, objects.data(), nullptr, entries));
  int64_t entry = 0;
  for (const int64_t end : ends) {
    const std::span row(out_rows, static_cast<size_t>(formula.variables));
    std::ranges::fill(row, 0);
    for (; entry < end; ++entry) {
      const int32_t literal = literals[static_cast<size_t>(objects[static_cast<size_t>(entry)])];
      if (literal != 0) row[static_cast<size_t>(std::abs(literal) - 1)] = literal;
    }
    if (std::ranges::count(row, 0) > 0 || !satisfies(row, formula)) {
      fail(GPUALGO_INVALID_ARGUMENT, "a membrane holds no solution: the system was not made from this formula");
    }
    out_rows += formula.variables;
  }
}

}  // namespace

gpualgo_status_t ps_formula_load(const gpualgo_context_t* context, const char* path, ps_formula_t** out_formula) {
  return guarded([&] {
    auto& slot = handle_slot(out_formula, "out_formula");
    const Job job(context);
    Input input = Input::open(job, required_text(path, "path"));
    slot = new ps_formula{ps::read_dimacs(input)};
  });
}

gpualgo_status_t ps_formula_parse(const gpualgo_context_t* context, const void* bytes, int64_t size,
                                  ps_formula_t** out_formula) {
  return guarded([&] {
    auto& slot = handle_slot(out_formula, "out_formula");
    const auto text = required_span(static_cast<const char*>(bytes), size, "bytes");
    const Job job(context);
    Input input = Input::memory(job, {text.data(), text.size()});
    slot = new ps_formula{ps::read_dimacs(input)};
  });
}

gpualgo_status_t ps_formula_create(int32_t variables, const int32_t* literals, int64_t size,
                                   ps_formula_t** out_formula) {
  return guarded([&] {
    auto& slot = handle_slot(out_formula, "out_formula");
    require_between(variables, 0, INT32_MAX, "variables");
    const auto list = required_span(literals, size, "literals");
    for (const int32_t literal : list) require_between(literal, -variables, variables, "a literal");
    if (!list.empty() && list.back() != 0) fail(GPUALGO_INVALID_ARGUMENT, "the last clause does not end with 0");
    slot = new ps_formula{{variables, std::ranges::count(list, 0), {list.begin(), list.end()}}};
  });
}

gpualgo_status_t ps_formula_create_queens(int32_t n, ps_formula_t** out_formula) {
  return guarded([&] {
    constexpr int64_t kLargestBoard = 100;
    auto& slot = handle_slot(out_formula, "out_formula");
    require_between(n, 1, kLargestBoard, "the number of queens");
    slot = new ps_formula{ps::queens_formula(n)};
  });
}

void ps_formula_destroy(ps_formula_t* formula) { delete formula; }

gpualgo_status_t ps_formula_get_info(const ps_formula_t* formula, ps_formula_info_t* info) {
  return guarded([&] {
    const ps::Formula& plain = required(formula, "formula").formula;
    write_struct(info, {.variables = plain.variables, .clauses = plain.clauses, .size = std::ssize(plain.literals)},
                 "info");
  });
}

gpualgo_status_t ps_formula_get_literals(const ps_formula_t* formula, int32_t* out_literals, int64_t capacity) {
  return guarded([&] {
    const std::vector<int32_t>& literals = required(formula, "formula").formula.literals;
    require_between(capacity, std::ssize(literals), kInt64Max, "capacity");
    std::ranges::copy(literals, required_span(out_literals, capacity, "out_literals").begin());
  });
}

gpualgo_status_t ps_formula_to_model(const gpualgo_context_t* context, const ps_formula_t* formula,
                                     ps_model_t** out_model) {
  return guarded([&] {
    auto& slot = handle_slot(out_model, "out_model");
    slot = new ps_model{ps::sat_model(Job(context), required(formula, "formula").formula)};
  });
}

gpualgo_status_t ps_formula_count_solutions(const ps_formula_t* formula, const ps_system_t* system,
                                            int64_t* out_count) {
  return guarded([&] {
    literals_by_object(system, required(formula, "formula").formula.variables);
    required(out_count, "out_count") = survivors_of(system);
  });
}

gpualgo_status_t ps_formula_read_solutions(const gpualgo_context_t* context, const ps_formula_t* formula,
                                           const ps_system_t* system, int64_t first, int64_t count,
                                           int32_t* out_literals) {
  return guarded([&] {
    const ps::Formula& plain = required(formula, "formula").formula;
    const int64_t survivors = survivors_of(system);
    require_between(first, 0, survivors, "first");
    require_between(count, 0, survivors - first, "count");
    require_array(out_literals, saturating_product(count, plain.variables), sizeof(int32_t), "out_literals");
    const std::vector<int32_t> literals = literals_by_object(system, plain.variables);
    constexpr int64_t kPageMembranes = 1 << 14;
    for (int64_t done = 0; done < count; done += kPageMembranes) {
      ps_page_t* read = nullptr;
      check(ps_system_read(context, system, 1 + first + done, std::min(kPageMembranes, count - done), &read));
      const std::unique_ptr<ps_page_t, decltype(&ps_page_destroy)> page(read, ps_page_destroy);
      read_page(page.get(), plain, literals, out_literals + done * plain.variables);
    }
  });
}
