#include "ps/model/configuration.hpp"

#include <algorithm>
#include <unordered_map>

#include "ps/model/subtree_pool.hpp"

namespace gpualgo::ps {
namespace {

// The children of one membrane of the model, in cohorts ordered by their first member.
std::vector<std::vector<int32_t>> group(std::span<const InitialMembrane> membranes,
                                        const std::vector<std::vector<int32_t>>& children, int32_t parent) {
  std::vector<std::vector<int32_t>> cohorts;
  std::unordered_map<LabelId, size_t> elementary;
  for (const int32_t child : children[parent]) {
    size_t cohort = cohorts.size();
    if (children[child].empty()) cohort = elementary.try_emplace(membranes[child].label, cohort).first->second;
    if (cohort == cohorts.size()) cohorts.emplace_back();
    cohorts[cohort].push_back(child);
  }
  return cohorts;
}

// Lists the membranes breadth first, and calls `on_cohort` with each cohort but the skin's.
template <class OnCohort>
std::vector<int32_t> walk_cohorts(std::span<const InitialMembrane> membranes, const OnCohort& on_cohort) {
  std::vector<std::vector<int32_t>> children(membranes.size());
  for (int32_t i = 1; i < std::ssize(membranes); ++i) children[membranes[i].parent].push_back(i);
  std::vector<int32_t> order{0};
  for (int64_t membrane = 0; membrane < std::ssize(order); ++membrane) {
    for (const std::vector<int32_t>& members : group(membranes, children, order[membrane])) {
      const Range range{std::ssize(order), std::ssize(order) + std::ssize(members)};
      on_cohort(Cohort{membranes[members[0]].label, membrane, range});
      order.insert(order.end(), members.begin(), members.end());
    }
  }
  return order;
}

}  // namespace

void Configuration::link() {
  child_ends.resize(membranes.size());
  int64_t cohort = 1;
  for (int64_t membrane = 0; membrane < membranes.size(); ++membrane) {
    while (cohort < std::ssize(cohorts) && cohorts[cohort].parent == membrane) ++cohort;
    child_ends[membrane] = cohort;
  }
  size = 0;
  for (const Cohort& one : cohorts) size = capped_sum(size, one.size());
  if (size == kMostCount) fail_too_many_membranes();
}

void Configuration::copy_whole(Range members, Membranes& into) const {
  const IdleObjects::Counts none;
  for (int64_t membrane = members.begin; membrane < members.end; ++membrane) {
    const int64_t first = std::ssize(into.terms);
    const IdleObjects* set_aside = idle_of(membrane);
    append_sum(membranes.objects(membrane), set_aside != nullptr ? set_aside->counts() : none, into.terms);
    std::sort(into.terms.begin() + first, into.terms.end());
    into.finish(membranes.charges[membrane]);
  }
}

Configuration make_configuration(const Model& model, std::span<const InitialMembrane> membranes, TermSpan counted) {
  Configuration configuration;
  configuration.cohorts.push_back({skin_label(model), kNoParent, {0, 1}});
  for (const int32_t position :
       walk_cohorts(membranes, [&](Cohort cohort) { configuration.cohorts.push_back(std::move(cohort)); })) {
    const InitialMembrane& initial = membranes[position];
    const bool is_environment = position == 0 && root_is_environment(model.kind);
    configuration.membranes.append(initial.charge, is_environment ? counted : TermSpan(initial.objects));
  }
  configuration.link();
  return configuration;
}

std::vector<int32_t> configuration_order(std::span<const InitialMembrane> membranes) {
  return walk_cohorts(membranes, [](const Cohort&) {});
}

PopulationPtr as_population(const Job& job, Store& store, const Configuration& configuration, Range members) {
  if (configuration.idle.lower_bound(members.begin) == configuration.idle.lower_bound(members.end)) {
    return make_population(job, store, configuration.membranes, members);
  }
  Membranes whole;
  configuration.copy_whole(members, whole);
  return make_population(job, store, whole, {0, whole.size()});
}

double count_objects(const Job& job, const Configuration& configuration) {
  if (configuration.subtrees) return configuration.subtrees->objects(configuration.root);
  long double total = 0;
  for (const Term& term : configuration.membranes.terms) total += static_cast<long double>(term.count);
  for (const auto& entry : configuration.idle) total += entry.second->copies();
  for (const Cohort& cohort : configuration.cohorts) {
    if (cohort.population) total += count_objects(job, *cohort.population);
  }
  return static_cast<double>(total);
}

std::vector<int64_t> cohort_starts(const Configuration& configuration) {
  std::vector<int64_t> starts{0};
  for (const Cohort& cohort : configuration.cohorts) starts.push_back(saturated(starts.back() + cohort.size()));
  return starts;
}

Page read_page(const Job& job, const Model& model, const Configuration& configuration, std::span<const int64_t> starts,
               Range numbers) {
  if (configuration.subtrees) return read_shared_page(job, model, configuration, numbers);
  const std::vector<Cohort>& cohorts = configuration.cohorts;
  const auto number_of = [&](int64_t membrane) {
    if (membrane == kNoParent) return kNoParent;
    const auto holder =
        std::ranges::upper_bound(cohorts, membrane, {}, [](const Cohort& one) { return one.members.end; });
    return starts[holder - cohorts.begin()] + membrane - holder->members.begin;
  };

  Page page;
  for (auto i = std::ranges::upper_bound(starts, numbers.begin) - starts.begin() - 1; starts[i] < numbers.end; ++i) {
    const Cohort& cohort = cohorts[i];
    const Range wanted{std::max(numbers.begin, starts[i]) - starts[i],
                       std::min(numbers.end, starts[i + 1]) - starts[i]};
    if (wanted.size() == 0) break;
    if (cohort.population) {
      unpack(job, *cohort.population, wanted, page.membranes);
    } else {
      configuration.copy_whole({cohort.members.begin + wanted.begin, cohort.members.begin + wanted.end},
                               page.membranes);
    }
    page.labels.resize(page.membranes.size(), i == 0 ? model.membranes[0].label : cohort.label);
    page.parents.resize(page.membranes.size(), number_of(cohort.parent));
  }
  return page;
}

}  // namespace gpualgo::ps
