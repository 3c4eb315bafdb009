#include "ps/placement.hpp"

#include <algorithm>

#include "core/device.hpp"
#include "core/ranks.hpp"
#include "ps/stores/keyed_store.hpp"
#include "ps/stores/shards/sharded_bag.hpp"
#include "ps/stores/symbolic/symbolic_bag.hpp"
#include "ps/stores/tiles/tile_store.hpp"

namespace gpualgo::ps {
namespace {

// Planning a step for a population costs about as much as stepping this many membranes one by one.
constexpr int64_t kPlanesFrom = 8;
// Each plane takes at least a tile, so where cohorts are many they must be larger.
constexpr size_t kFewCohorts = 256;
constexpr int64_t kCrowdingFactor = 64;
// A population moves back only when far below the size that moved it, so that it does not go to and fro.
constexpr int64_t kHysteresis = 4;

// Below these, a step on the host is over before a launch or a round would pay.
constexpr int64_t kOneDeviceFrom = 1 << 16;
constexpr int64_t kChosenDeviceFrom = 1 << 17;
constexpr int32_t kPlanesThatCountDouble = 128;
constexpr int64_t kShardsFrom = 1 << 20;
constexpr int64_t kShardsFromPerRank = 1 << 18;
// `auto` gives diagrams a trial from here on, where the 30 ms that a failed one takes are a small part of the run.
constexpr int64_t kTrialFrom = 1 << 24;
constexpr int64_t kTrialWork = 400'000;
// A GPU that is already running beats diagrams on what it can hold.
constexpr int64_t kTrialOnDeviceFrom = int64_t{1} << 32;
// It pays for starting CUDA only from here on.
constexpr int64_t kColdDeviceFrom = 1 << 24;
// Diagrams do about this much in the third of a second that CUDA takes to start.
constexpr int64_t kWorkOfStartingCuda = 5'000'000;

bool has_device() {
  static const bool found = device_count() > 0;
  return found;
}

}  // namespace

Placement::Placement(const Job& job, const ps_options_t& options, HostBudget& budget)
    : budget_(budget), is_random_(options.policy == PS_POLICY_RANDOM), backend_(job.backend()) {
  if (backend_ == GPUALGO_BACKEND_AUTO) {
    // Ranks could disagree about a trial, and whoever names devices wants them used.
    is_automatic_ = rank_count(job) == 1 && job.devices().empty();
    backend_ = job.devices().empty() ? GPUALGO_BACKEND_CPU : GPUALGO_BACKEND_CUDA;
  }
  if (backend_ == GPUALGO_BACKEND_REFERENCE) return;
  if (backend_ == GPUALGO_BACKEND_CUDA) devices_ = shard_devices(job);
  const bool is_sharded = devices_.size() > 1 || rank_count(job) > 1;
  large_from_ = is_sharded ? std::max(kShardsFrom, rank_count(job) * kShardsFromPerRank) : kOneDeviceFrom;
  if (is_automatic_) large_from_ = kChosenDeviceFrom;
  if (options.spread_from > 0) large_from_ = options.spread_from;
  planes_from_ = std::min(kPlanesFrom, large_from_);
  if (backend_ == GPUALGO_BACKEND_SYMBOLIC) {
    method_ = Method::symbolic;
  } else if (is_automatic_) {
    method_ = Method::awaiting_trial;
    starts_on_device_ = cuda_is_warm();
    trial_from_ = options.spread_from > 0 ? options.spread_from : (starts_on_device_ ? kTrialOnDeviceFrom : kTrialFrom);
  } else if (!devices_.empty() || (rank_count(job) > 1 && !is_random_)) {
    method_ = Method::tiles;
  }
}

void Placement::change_method(Method method) {
  diagrams_.reset();
  diagram_work_ = {.allowed = method == Method::symbolic_trial ? kTrialWork : kInt64Max};
  if (method_ != Method::symbolic_trial && method != Method::symbolic_trial) {
    host_.reset();
    device_stores_.clear();
    large_.reset();
  }
  backend_ = large_ ? GPUALGO_BACKEND_CUDA : GPUALGO_BACKEND_CPU;
  method_ = method;
}

Placement::Home Placement::home_of(const Cohort& cohort) const {
  if (!cohort.population) return Home::members;
  return &cohort.population->planes->store() == host_.get() ? Home::host : Home::large;
}

bool Placement::is_trial_due(const Job& job, const Configuration& configuration) const {
  if (method_ != Method::awaiting_trial) return false;
  return std::ranges::any_of(configuration.cohorts, [&](const Cohort& cohort) {
    if (!cohort.population) return false;
    if (cohort.size() >= trial_from_) return true;
    // Under a tight limit, diagrams must take over while there is still room for them.
    return home_of(cohort) == Home::host && cohort.size() * cohort.population->planes->count() > job.memory_limit() / 4;
  });
}

bool Placement::should_start_device(int64_t peak_membranes) const {
  return method_ == Method::symbolic_trial && !starts_on_device_ && diagram_work_.done > kWorkOfStartingCuda &&
         peak_membranes >= kColdDeviceFrom && peak_membranes < kTrialOnDeviceFrom && has_device();
}

bool Placement::is_large(int64_t size) const {
  if (method_ == Method::awaiting_trial) return starts_on_device_ && size >= large_from_;
  if (method_ != Method::tiles) return uses_diagrams();
  return size >= large_from_ && (!is_automatic_ || ((size >= kColdDeviceFrom || cuda_is_warm()) && has_device()));
}

Placement::Home Placement::best_home(const Configuration& configuration, const Cohort& cohort) const {
  const Home home = home_of(cohort);
  const int64_t crowding = configuration.cohorts.size() > kFewCohorts ? kCrowdingFactor : 1;
  const int64_t size = home == Home::members ? cohort.size() : saturating_product(cohort.size(), kHysteresis);
  if (size / crowding < planes_from_ || planes_from_ == kInt64Max) return Home::members;
  if (home == Home::members && (cohort.parent == kNoParent || !configuration.is_elementary(cohort.members) ||
                                is_too_sparse(configuration.membranes, cohort.members))) {
    return Home::members;
  }
  if (home == Home::large && is_automatic_) return Home::large;
  const bool is_heavy =
      is_automatic_ && cohort.population && cohort.population->planes->count() >= kPlanesThatCountDouble;
  const int64_t weight = home == Home::large ? size : saturating_product(cohort.size(), is_heavy ? 2 : 1);
  return is_large(weight) ? Home::large : Home::host;
}

bool Placement::needs_moves(const Configuration& configuration) const {
  return std::ranges::any_of(configuration.cohorts, [&](const Cohort& cohort) {
    return (cohort.population || cohort.members.size() >= planes_from_) &&
           best_home(configuration, cohort) != home_of(cohort);
  });
}

std::unique_ptr<Store> Placement::make_large_tiles(const Job& job) {
  if (is_automatic_) {
    devices_ = shard_devices(job);
    backend_ = GPUALGO_BACKEND_CUDA;
  }
  std::vector<std::unique_ptr<Store>> stores;
  if constexpr (kCudaBuilt) {
    for (const int device : devices_)
      stores.push_back(make_tile_store(make_cuda_machine(job, budget_, device), is_random_));
  }
  // Random bits go by a member's rank in the whole population, which a shard does not know.
  if (is_random_ && stores.size() > 1) stores.resize(1);
  std::vector<Store*> on_devices(stores.size());
  std::ranges::transform(stores, on_devices.begin(), &std::unique_ptr<Store>::get);
  if (stores.empty()) stores.push_back(make_tile_store(make_cpu_machine(budget_), is_random_));
  std::unique_ptr<Store> store =
      is_random_ || (stores.size() == 1 && rank_count(job) == 1)
          ? std::move(stores[0])
          : make_keyed_store(make_sharded_bags(job, std::move(stores), large_from_ / 16 / rank_count(job)));
  device_stores_ = std::move(on_devices);
  return store;
}

Store& Placement::store_at(const Job& job, Home home) {
  if (home == Home::host) {
    if (!host_) host_ = make_tile_store(make_cpu_machine(budget_), is_random_);
    return *host_;
  }
  if (!uses_diagrams()) {
    if (!large_) large_ = make_large_tiles(job);
    return *large_;
  }
  if (!diagrams_) diagrams_ = make_keyed_store(make_symbolic_bags(budget_, diagram_work_));
  backend_ = GPUALGO_BACKEND_SYMBOLIC;
  return *diagrams_;
}

void Placement::wait(const Job& job) {
  for (Store* store : device_stores_) store->wait(job);
}

Store& Placement::store_for(const Job& job, int64_t size) {
  return store_at(job, is_large(size) ? Home::large : Home::host);
}

Configuration Placement::moved(const Job& job, const Configuration& configuration) {
  Configuration next;
  std::vector<int64_t> renumbered(configuration.membranes.size());
  for (const Cohort& cohort : configuration.cohorts) {
    const Home home = best_home(configuration, cohort);
    Cohort placed{
        cohort.label, cohort.parent == kNoParent ? kNoParent : renumbered[cohort.parent], {next.membranes.size()}};
    if (home != Home::members && !cohort.population) {
      placed.population = make_population(job, store_at(job, home), configuration.membranes, cohort.members);
    } else if (home != Home::members) {
      placed.population =
          home == home_of(cohort) ? cohort.population : moved_to(job, store_at(job, home), *cohort.population);
    } else if (cohort.population) {
      unpack(job, *cohort.population, {0, cohort.size()}, next.membranes);
    } else {
      for (int64_t member = cohort.members.begin; member < cohort.members.end; ++member) {
        renumbered[member] = next.membranes.size();
        next.membranes.append(configuration.membranes.charges[member], configuration.membranes.objects(member));
      }
    }
    placed.members.end = next.membranes.size();
    next.cohorts.push_back(std::move(placed));
  }
  next.link();
  return next;
}

}  // namespace gpualgo::ps
