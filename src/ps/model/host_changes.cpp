#include "ps/model/host_changes.hpp"

#include <algorithm>

#include "ps/model/cooperative_rule.hpp"
#include "ps/model/next_population.hpp"
#include "ps/model/probabilistic_rule.hpp"
#include "ps/model/subtree_pool.hpp"

namespace gpualgo::ps {
namespace {

// The members of a cohort that get the objects, counted from its first member.
struct Chosen {
  Count begin = 0;
  Count end = 0;

  Count size() const { return end - begin; }
};

PopulationPtr with_objects(const Job& job, const Model& model, const Population& population, Chosen members,
                           const Multiset& objects) {
  Circuit circuit(job, population.planes);
  Numbers numbers(circuit, population.digits);
  const Bit chosen = members.size() == population.size() ? kTrue : circuit.window(kTrue, members.begin, members.end);

  std::map<ObjectId, size_t> column_of;
  std::vector<Column> columns = population.columns;
  for (size_t i = 0; i < columns.size(); ++i) column_of[columns[i].object] = i;
  std::vector<CountQuery> overflows;
  for (const Term& term : objects) {
    Number& count = column_of.contains(term.object) ? columns[column_of[term.object]].count
                                                    : columns.emplace_back(Column{term.object}).count;
    Bit overflow = kFalse;
    count = numbers.sum(count, numbers.select(chosen, numbers.from_count(term.count), {}), overflow);
    overflows.push_back({overflow});
  }

  NextPopulation next({kTrue, population.plus, population.minus}, {kFalse, kFalse, kFalse}, columns.size());
  for (const Column& column : columns) next.add_column(column.object, numbers, column.count, column.count);
  const std::vector<Count> overflowing = next.compute(circuit, overflows);
  for (size_t i = 0; i < objects.size(); ++i) {
    if (overflowing[i] > 0) fail_overflow(model, objects[i].object);
  }
  return next.finish(job);
}

Multiset with_objects(const Model& model, const Configuration& configuration, int64_t membrane,
                      const Multiset& objects) {
  const TermSpan held = configuration.membranes.objects(membrane);
  Multiset sum(held.begin(), held.end());
  sum.insert(sum.end(), objects.begin(), objects.end());
  if (membrane == 0) std::erase_if(sum, [&](const Term& term) { return is_unlimited(model, term.object); });
  normalize(sum, model.objects, has_fixed_structure(model.kind) ? kInt64Max : kMostCount);
  if (const IdleObjects* idle = configuration.idle_of(membrane)) {
    for (const Term& term : sum) {
      if (idle->would_overflow(term)) fail_overflow(model, term.object);
    }
  }
  return sum;
}

// `start` is the number of the cohort's first member.
Chosen chosen_members(const Model& model, const Cohort& cohort, Count start, const Addition& addition) {
  if (addition.label == kNoLabel) {
    const Count member = addition.membrane - start;
    return member >= 0 && member < cohort.size() ? Chosen{member, member + 1} : Chosen();
  }
  const LabelId label = cohort.parent == kNoParent ? model.membranes[0].label : cohort.label;
  return {0, label == addition.label ? cohort.size() : 0};
}

Configuration added_to_cohorts(const Job& job, const Model& model, const Configuration& configuration,
                               const Addition& addition) {
  Configuration next;
  next.cohorts = configuration.cohorts;
  next.idle = configuration.idle;
  next.delayed = configuration.delayed;
  bool has_chosen = false;
  Count start = 0;
  for (Cohort& cohort : next.cohorts) {
    const Chosen chosen = chosen_members(model, cohort, start, addition);
    start += cohort.size();
    has_chosen = has_chosen || chosen.size() > 0;
    if (cohort.population && chosen.size() > 0) {
      cohort.population = with_objects(job, model, *cohort.population, chosen, addition.objects);
    }
    for (int64_t member = 0; member < cohort.members.size(); ++member) {
      const int64_t membrane = cohort.members.begin + member;
      const Charge charge = configuration.membranes.charges[membrane];
      poll_now_and_then(job, membrane);
      if (member < chosen.begin || member >= chosen.end) {
        next.membranes.append(charge, configuration.membranes.objects(membrane));
        continue;
      }
      next.membranes.append(charge, with_objects(model, configuration, membrane, addition.objects));
      job.require_memory(2 * std::ssize(next.membranes.terms) * int64_t{sizeof(Term)}, "adding the objects");
    }
  }
  if (!has_chosen && addition.label != kNoLabel) {
    fail(GPUALGO_INVALID_ARGUMENT, "no membrane has the label {}", excerpt(model.labels[addition.label]));
  }
  if (!has_chosen) {
    fail(GPUALGO_INVALID_ARGUMENT, "there is no membrane {}: the system has {}", addition.membrane, configuration.size);
  }
  next.link();
  return next;
}

}  // namespace

Configuration with_addition(const Job& job, const Model& model, const Configuration& configuration,
                            const Addition& addition) {
  if (configuration.subtrees) return added_to_cohorts(job, model, unfolded(job, configuration), addition);
  return added_to_cohorts(job, model, configuration, addition);
}

LabelId known_label(const Model& model, std::string_view name) {
  const std::optional<LabelId> label = model.labels.find(name);
  if (!label) fail(GPUALGO_INVALID_ARGUMENT, "the system's model has no label {}", excerpt(name));
  return *label;
}

Addition addition_to(const Model& model, std::string_view label) {
  if (model.kind == SystemKind::probabilistic && label.find(',') != std::string_view::npos) {
    const std::vector<LabelId> environments = environments_of(model);
    const std::vector<int32_t> order = configuration_order(model.membranes);
    for (int64_t number = 1; number < std::ssize(order); ++number) {
      const int32_t own = order[number];
      if (label == full_label(model, model.membranes[own].label, environments[own])) return {.membrane = number};
    }
  }
  return {.label = known_label(model, label)};
}

Multiset known_objects(const Model& model, TermSpan terms, const Names& names) {
  Multiset known;
  for (const Term& term : terms) {
    const std::optional<ObjectId> object = model.objects.find(names[term.object]);
    if (!object) fail(GPUALGO_INVALID_ARGUMENT, "the system's model has no object {}", excerpt(names[term.object]));
    known.push_back({*object, term.count});
  }
  std::ranges::sort(known);
  return known;
}

Configuration known_configuration(const Model& model, const Model& source, TermSpan environment) {
  if (source.membranes.empty()) fail(GPUALGO_INVALID_ARGUMENT, "the configuration has no membranes");
  const std::string& skin = model.labels[model.membranes[0].label];
  if (const std::string& given = source.labels[source.membranes[0].label]; given != skin) {
    fail(GPUALGO_INVALID_ARGUMENT, "the skin of the configuration has the label {}, but that of the system has {}",
         excerpt(given), excerpt(skin));
  }
  std::vector<InitialMembrane> membranes;
  membranes.reserve(source.membranes.size());
  for (const InitialMembrane& membrane : source.membranes) {
    membranes.push_back({membrane.parent, known_label(model, source.labels[membrane.label]), membrane.charge,
                         known_objects(model, membrane.objects, source.objects)});
  }
  if (const char* flaw = find_structure_flaw(model, membranes)) fail(GPUALGO_INVALID_ARGUMENT, "{}", flaw);
  return make_configuration(model, membranes, environment);
}

}  // namespace gpualgo::ps
