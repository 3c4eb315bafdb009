// The execution stage of a step. It builds the next configuration beside the last, so a failure leaves the last intact.
// This class handles the membranes held one by one, and passes each population to execute() of plane_execution.hpp.
#pragma once

#include <cstdint>
#include <vector>

#include "ps/host_budget.hpp"
#include "ps/semantics/active/plane_execution.hpp"
#include "ps/semantics/active/tree_selection.hpp"

namespace gpualgo::ps {

class TreeExecution {
 public:
  // `firings` is null unless the run is traced; it then gets each step's applications, in no special order.
  TreeExecution(const Job& job, const Model& model, ObjectScratch& scratch, TreeSelection& selection,
                HostBudget& budget, std::vector<Firing>* firings);

  // Returns the object that the skin sent to the environment, or kNoObject.
  ObjectId run(const Configuration& last, const Choice& choice, Configuration& next);
  // Whether the last run found competing rules in a population, under ConflictSearch::during_execution.
  bool found_conflict() const { return found_conflict_; }

 private:
  // A membrane's contents after the step, before it divides or dissolves.
  struct Outcome {
    Range terms;
    Charge charge;
    int64_t bytes_below;  // The memory that its children and idle objects take in the next configuration.
  };
  // A cohort of the last configuration that is being copied, from its member `next` on.
  struct Visit {
    int64_t cohort;
    int64_t last_cohort;
    int64_t next;
  };

  const ActiveRule* blocking_rule(int64_t membrane) const;
  bool applies(int64_t membrane, RuleKind kind) const;
  TermSpan contents(int64_t membrane) const;

  void settle(int64_t cohort, int64_t membrane);
  bool keeps_idle_objects(int64_t membrane) const;
  void account_for_idle_objects(int64_t membrane, const IdleObjects& idle);
  void evolve(int64_t cohort, int64_t membrane);
  Charge settle_charge(int64_t cohort, int64_t membrane);
  int64_t take_in(int64_t cohort);

  void copy_children(int64_t source, int64_t parent, Configuration& next);
  void copy_cohort(int64_t cohort, int64_t parent, Configuration& next);
  void copy_membrane(int64_t membrane, Charge charge, ObjectId extra, Configuration& next);

  const Job& job_;
  const Model& model_;
  const RuleIndex& rules_;
  TreeSelection& selection_;
  HostBudget::Share memory_;
  std::vector<Firing>* firings_;
  const Configuration* last_ = nullptr;
  Choice choice_;
  bool found_conflict_ = false;

  MultisetSum& sum_;
  std::vector<int32_t>& column_of_;
  std::vector<RuleId> charge_setters_;  // The rules that evolve() has just applied, of which one sets the charge.
  std::vector<Outcome> outcomes_;
  std::vector<Term> outcome_terms_;
  std::vector<PopulationPtr> populations_;  // By cohort.
  std::vector<int64_t> sources_;            // By membrane of the next configuration: the one that it comes from.
  std::vector<Visit> visits_;
};

}  // namespace gpualgo::ps
