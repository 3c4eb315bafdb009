#include "ps/tree/configuration.hpp"

#include <algorithm>
#include <unordered_map>

namespace gpualgo::ps {
namespace {

// The children of one membrane of the model, in cohorts ordered by their first member.
std::vector<std::vector<int32_t>> group(const Model& model, const std::vector<std::vector<int32_t>>& children,
                                        int32_t parent) {
  std::vector<std::vector<int32_t>> cohorts;
  std::unordered_map<LabelId, size_t> elementary;
  for (const int32_t child : children[parent]) {
    size_t cohort = cohorts.size();
    if (children[child].empty()) cohort = elementary.try_emplace(model.membranes[child].label, cohort).first->second;
    if (cohort == cohorts.size()) cohorts.emplace_back();
    cohorts[cohort].push_back(child);
  }
  return cohorts;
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
  for (const Cohort& one : cohorts) size = saturating_sum(size, one.size());
  if (size == kInt64Max) fail_too_many_membranes();
}

Configuration initial_configuration(const Model& model, LabelId skin_label) {
  std::vector<std::vector<int32_t>> children(model.membranes.size());
  for (int32_t i = 1; i < std::ssize(model.membranes); ++i) children[model.membranes[i].parent].push_back(i);

  Configuration configuration;
  std::vector<int32_t> order{0};
  configuration.cohorts.push_back({skin_label, kNoParent, {0, 1}});
  for (int64_t membrane = 0; membrane < std::ssize(order); ++membrane) {
    const InitialMembrane& initial = model.membranes[order[membrane]];
    configuration.membranes.append(initial.charge, initial.objects);
    for (const std::vector<int32_t>& members : group(model, children, order[membrane])) {
      const Range range{std::ssize(order), std::ssize(order) + std::ssize(members)};
      configuration.cohorts.push_back({model.membranes[members[0]].label, membrane, range});
      order.insert(order.end(), members.begin(), members.end());
    }
  }
  configuration.link();
  return configuration;
}

double count_objects(const Job& job, const Configuration& configuration) {
  long double total = 0;
  for (const Term& term : configuration.membranes.terms) total += term.count;
  for (const Cohort& cohort : configuration.cohorts) {
    if (cohort.population) total += count_objects(job, *cohort.population);
  }
  return static_cast<double>(total);
}

std::vector<int64_t> cohort_starts(const Configuration& configuration) {
  std::vector<int64_t> starts{0};
  for (const Cohort& cohort : configuration.cohorts) starts.push_back(starts.back() + cohort.size());
  return starts;
}

Page read_page(const Job& job, const Model& model, const Configuration& configuration, std::span<const int64_t> starts,
               Range numbers) {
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
      for (int64_t at = cohort.members.begin + wanted.begin; at < cohort.members.begin + wanted.end; ++at) {
        const std::span<const Term> objects = configuration.membranes.objects(at);
        page.membranes.append(configuration.membranes.charges[at], objects);
        std::sort(page.membranes.terms.end() - std::ssize(objects), page.membranes.terms.end());
      }
    }
    page.labels.resize(page.membranes.size(), i == 0 ? model.membranes[0].label : cohort.label);
    page.parents.resize(page.membranes.size(), number_of(cohort.parent));
  }
  return page;
}

}  // namespace gpualgo::ps
