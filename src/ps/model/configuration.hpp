// A configuration: the membrane tree, stored breadth first and without pointers, so that no depth needs recursion.
//
// Siblings are kept in cohorts. A cohort starts as the elementary children of one label that a membrane has in the
// model, or as one child that has children. Second daughters join the end of their mother's cohort, and the cohorts
// inside a dissolved membrane follow the one that it was in. This order decides a contested send-in on every back end.
//
// `[ []'2 [ []'4 ]'3 []'2 ]'1` has four cohorts: the skin (membrane 0), the two labelled 2 (membranes 1 and 2), the one
// labelled 3 (membrane 3), and its child (membrane 4). `child_ends` is {3, 3, 3, 4, 4}.
#pragma once

#include <cstdint>
#include <map>
#include <memory>
#include <vector>

#include "ps/model/idle_objects.hpp"
#include "ps/model/membranes.hpp"
#include "ps/model/population.hpp"

namespace gpualgo::ps {

inline constexpr int64_t kNoParent = -1;

class SubtreePool;

// A cohort is never empty. Its members are held either one by one or as a population.
struct Cohort {
  LabelId label = 0;           // For the skin, skin_label().
  int64_t parent = kNoParent;  // A position in Configuration::membranes.
  Range members;               // Positions in Configuration::membranes; empty for a population.
  PopulationPtr population;

  Count size() const { return population ? population->size() : members.size(); }
};

// A closed neuron, which will send `spikes` and open in step `step`.
struct DelayedFiring {
  int32_t neuron;
  int32_t spikes;
  int64_t step;
};

struct Configuration {
  std::vector<Cohort> cohorts;      // The skin's cohort is first. Their order is that of members and of parents.
  Membranes membranes;              // Those held one by one.
  std::vector<int64_t> child_ends;  // By membrane: where the cohorts of its children end.
  Count size = 0;                   // All membranes, the members of populations included.
  // By membrane: its idle objects, if any. Copies of a configuration share them until one changes them.
  std::map<int64_t, std::shared_ptr<IdleObjects>> idle;
  // If set, the whole tree is `root` in this pool, and `cohorts` and `membranes` are empty.
  std::shared_ptr<SubtreePool> subtrees;
  int32_t root = 0;
  std::vector<DelayedFiring> delayed;  // In a spiking system, in rising order of neuron.

  const IdleObjects* idle_of(int64_t membrane) const {
    const auto found = idle.find(membrane);
    return found != idle.end() ? found->second.get() : nullptr;
  }
  // Appends membranes with all their objects, the idle ones too, in rising order.
  void copy_whole(Range members, Membranes& into) const;

  Range children(int64_t membrane) const {
    return {membrane == 0 ? 1 : child_ends[membrane - 1], child_ends[membrane]};
  }
  bool is_elementary(Range members) const { return children(members.begin).begin == children(members.end - 1).end; }

  // Sets `child_ends` and `size` from the cohorts.
  void link();
};

// For loops over membranes, where checking for cancellation every time would cost as much as the work.
inline void poll_now_and_then(const Job& job, int64_t membrane) {
  if (membrane % 1024 == 1023) job.poll();
}

// The label of the skin's cohort. It is none of the model's, since the skin cannot use every rule of its own label.
inline LabelId skin_label(const Model& model) { return model.labels.size(); }

// A configuration of `membranes`, which use the labels and objects of `model`. A root that is the environment
// holds `counted` in place of its own objects.
Configuration make_configuration(const Model& model, std::span<const InitialMembrane> membranes, TermSpan counted = {});
inline Configuration initial_configuration(const Model& model) { return make_configuration(model, model.membranes); }

// For each membrane of such a configuration, its position in `membranes`.
std::vector<int32_t> configuration_order(std::span<const InitialMembrane> membranes);

PopulationPtr as_population(const Job& job, Store& store, const Configuration& configuration, Range members);

double count_objects(const Job& job, const Configuration& configuration);

// Consecutive membranes, copied out for a caller. `parents` has public numbers, which count populations too.
struct Page {
  Membranes membranes;
  std::vector<LabelId> labels;
  std::vector<int64_t> parents;
};

// The public number of each cohort's first member, then the configuration's size. These stop at 2^63 - 1, as public
// numbers do. read_page() takes them as `starts`.
std::vector<int64_t> cohort_starts(const Configuration& configuration);
Page read_page(const Job& job, const Model& model, const Configuration& configuration, std::span<const int64_t> starts,
               Range numbers);

}  // namespace gpualgo::ps
