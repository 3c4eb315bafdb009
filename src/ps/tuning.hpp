// The thresholds of the P system engine. They change speed and memory, never a result.
// Each group names the workloads of bench/ps/run on which to measure a change.
#pragma once

#include <cstddef>
#include <cstdint>

namespace gpualgo::ps {

// ---- When siblings become a population: growth-small, nested-100k, siblings-100k ----

// Planning a step for a population costs about as much as stepping this many membranes one by one.
inline constexpr int64_t kPlanesFrom = 8;
// Each plane takes at least a tile, so a configuration with more cohorts than this needs larger ones, by the factor.
inline constexpr size_t kFewCohorts = 256;
inline constexpr int64_t kCrowdingFactor = 64;
// A population moves back only once it is this many times below the size that moved it.
inline constexpr int64_t kHysteresis = 4;

// ---- When a population leaves the host: 4-queens, sat-18, growth-large on `cuda`; bench/mpi for shards ----

// Below these sizes, a step on the host is over before a kernel launch or an exchange between ranks would pay.
inline constexpr int64_t kOneDeviceFrom = 1 << 16;
inline constexpr int64_t kChosenDeviceFrom = 1 << 17;  // For `auto`, once CUDA is running.
inline constexpr int64_t kShardsFrom = 1 << 20;
inline constexpr int64_t kShardsFromPerRank = 1 << 18;
// For `auto`, a population with this many planes counts as twice its size.
inline constexpr int32_t kPlanesThatCountDouble = 128;
// The size from which a GPU pays for starting CUDA.
inline constexpr int64_t kColdDeviceFrom = 1 << 24;

// ---- The trial of decision diagrams by `auto`: 5-queens, sat-30, subset-sum-24, growth-large ----
// Work is counted in nodes visited.

// From this size on, the 30 ms that a failed trial takes are a small part of the run.
inline constexpr int64_t kTrialFrom = 1 << 24;
// A GPU that is already running beats diagrams on any population that it can hold.
inline constexpr int64_t kTrialOnDeviceFrom = int64_t{1} << 32;
// The trial starts with this much work. Each plane operation adds one node for every kMembersPerTrialWork members,
// and moving members counts as kRegroupingCost operations for each plane.
inline constexpr int64_t kTrialWork = 400'000;
inline constexpr int64_t kMembersPerTrialWork = int64_t{1} << 13;
inline constexpr int64_t kRegroupingCost = 16;
// Diagrams do about this much work in the third of a second that CUDA takes to start.
inline constexpr int64_t kWorkOfStartingCuda = 5'000'000;

// ---- Decision diagrams: 7-queens, ps-queens-7, and bench_ps_checkpoint ----

// Members are split into two subsets by a plane on which this many gates branch, and at least a quarter as many as
// there are planes.
inline constexpr int32_t kGatesWorthSplitting = 32;
inline constexpr size_t kMostSubsets = 4096;
// Up to this ratio, reading a population through its truth tables takes less time and memory than sorting its members.
inline constexpr int64_t kAssignmentsPerMember = 32;
// A population of at most this size is numbered afresh once its keys have kSpareDigits more digits than it needs.
inline constexpr int64_t kRenumberableMembers = 1 << 22;
inline constexpr int32_t kSpareDigits = 64;

// ---- Tiles: sat-18 and wide-alphabet on `cpu`; subset-sum-24 on `cuda` ----

// The tile operations that are worth handing to another CPU thread.
inline constexpr int64_t kTilesPerChunk = 256;
// Ranking or packing a tile goes word by word, and costs about as much as this many gates.
inline constexpr int64_t kWordwiseCost = 32;
// A GPU runs a program as a chain if it has at least this many waves, and at most so many gates for each. A chain
// cannot skip gates whose operands turn out to be constant, which only a deep program makes up for.
inline constexpr int32_t kLeastChainWaves = 6;
inline constexpr int32_t kMostLinksPerWave = 4;

// ---- Direct runs on a GPU: 4-queens and sat-18 on `cuda` and `device` ----

// A direct run sets aside a tile for each gate of each row. With more than this many, collections would be frequent.
inline constexpr int64_t kMostTilesOfDirectRun = 1 << 14;
// The host does not wait for the gates that no count needs, if they are at least this many.
inline constexpr int32_t kLeastLateGates = 32;
// After this many such programs in a row, the host waits for a whole one, and learns which planes are constant.
inline constexpr int32_t kMostStagedRuns = 31;

// ---- Shared subtrees: qsat-15, qsat-21, nested-100k ----

// Sharing is tried from this many cohorts on, and again whenever the system has doubled.
inline constexpr size_t kSharingFrom = 64;
// Stepping a subtree's root costs about as much as stepping this many membranes one by one. Sharing starts if it saves
// twice that, and ends once it saves less.
inline constexpr int64_t kCostOfSubtree = 2;
// A pool is not compacted below this size.
inline constexpr int64_t kSmallPoolBytes = 1 << 20;

// ---- Probabilistic and spiking systems, and ensembles: bench/ps/studies ----

// Steps are taken in stretches of this many visits to slots, rules and synapses at most. A stretch cannot be cancelled
// on the CPU, and a simulation converts its configuration after each.
inline constexpr int64_t kWorkAtOnce = int64_t{1} << 27;
inline constexpr int64_t kWorkAtOnceOnGpu = int64_t{1} << 36;
inline constexpr int64_t kFewestStepsAtOnce = 4;
inline constexpr int64_t kMostStepsAtOnce = 1 << 14;
// From this many neurons and synapses on, one run of a spiking system is spread over threads, or goes to a GPU.
inline constexpr int64_t kThreadedNetworkFrom = 1 << 18;
inline constexpr int64_t kLargeNetworkFrom = 1 << 20;
inline constexpr int32_t kNeuronsPerTask = 1 << 12;
// An ensemble merges its totals, and may save them, after each batch of runs. Batches grow until they take this long.
inline constexpr double kBatchSeconds = 0.25;
// `auto` moves an ensemble to a GPU if this many runs are left, and the CPU would need this long beyond starting CUDA.
inline constexpr int64_t kFewestRunsForGpu = 256;
inline constexpr double kSecondsWorthGpu = 0.1;
// The runs of a larger system go one after another, since each can use all the threads, devices and ranks.
inline constexpr int64_t kMostMembranesSideBySide = 1 << 18;
// A GPU holds at most this many runs at once, and this many bytes of their counts.
inline constexpr int64_t kMostRunsOnGpu = 1 << 16;
inline constexpr int64_t kMostCountBytesOnGpu = int64_t{8} << 30;
// A run of a probabilistic system gets a warp for so many blocks of rules, and shared memory if this much is enough.
inline constexpr int64_t kBlocksPerWarp = 128;
inline constexpr unsigned kMostThreadsPerRun = 256;
inline constexpr int64_t kMostSharedBytesPerRun = 32 << 10;

// ---- Idle objects: deep-narrow, and tests/faults/idle_cost_test.cpp ----

// Setting an object aside and recalling it cost about as much as carrying it through a few dozen steps.
inline constexpr int64_t kStepsBetweenSettingAside = 128;
// Fewer objects than this cost a step little.
inline constexpr int64_t kFewestToSetAside = 128;
// An idle object waits in a queue for each of its send-in rules, so one with more rules than this is not set aside.
inline constexpr size_t kMostSendInsOfIdleObject = 16;

}  // namespace gpualgo::ps
