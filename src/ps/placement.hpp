// Where each cohort is held: one by one, as planes on the host, or in the store for large populations.
// This is all that back ends differ in, and it never changes a result.
#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <vector>

#include "gpualgo/ps.h"
#include "ps/host_budget.hpp"
#include "ps/stores/symbolic/diagrams.hpp"
#include "ps/tree/configuration.hpp"

namespace gpualgo::ps {

class Placement {
 public:
  // What holds large populations. `auto` starts by awaiting its trial, and the simulation moves it on.
  enum class Method { none, awaiting_trial, symbolic_trial, tiles, symbolic };

  Placement(const Job& job, const ps_options_t& options, HostBudget& budget);

  gpualgo_backend_t backend() const { return backend_; }
  Method method() const { return method_; }
  bool is_automatic() const { return is_automatic_; }
  bool is_symbolic() const { return backend_ == GPUALGO_BACKEND_SYMBOLIC; }

  // Frees the diagrams and, except around the trial, the other stores too. They must hold nothing.
  void change_method(Method method);

  bool is_trial_due(const Job& job, const Configuration& configuration) const;
  // Whether the trial has cost as much as starting CUDA would, on populations that a GPU is faster for.
  bool should_start_device(int64_t peak_membranes) const;
  bool needs_moves(const Configuration& configuration) const;
  Configuration moved(const Job& job, const Configuration& configuration);

  // For a population that is being loaded.
  Store& store_for(const Job& job, int64_t size);
  // For work that is still queued on devices.
  void wait(const Job& job);

 private:
  enum class Home { members, host, large };

  Home home_of(const Cohort& cohort) const;
  Home best_home(const Configuration& configuration, const Cohort& cohort) const;
  bool uses_diagrams() const { return method_ == Method::symbolic || method_ == Method::symbolic_trial; }
  bool is_large(int64_t size) const;
  Store& store_at(const Job& job, Home home);
  std::unique_ptr<Store> make_large_tiles(const Job& job);

  HostBudget& budget_;
  bool is_random_;
  bool is_automatic_ = false;
  bool starts_on_device_ = false;
  gpualgo_backend_t backend_;
  Method method_ = Method::none;
  std::vector<int> devices_;
  int64_t planes_from_ = kInt64Max;
  int64_t large_from_ = kInt64Max;
  int64_t trial_from_ = kInt64Max;
  DiagramWork diagram_work_;
  std::unique_ptr<Store> host_;
  std::unique_ptr<Store> large_;
  std::unique_ptr<Store> diagrams_;
  std::vector<Store*> device_stores_;  // Within `large_`.
};

}  // namespace gpualgo::ps
