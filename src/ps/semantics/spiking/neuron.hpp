// One neuron's part in a step, for the back ends `cpu` and `cuda`.
//
// A pass over the neurons for step t first hands each the spikes that were sent to it in step t - 1, and then lets it
// choose and fire. Spikes wait in two arrays that take turns, so the neurons of a pass do not depend on each other.
#pragma once

#include <cstdint>

#include "ps/model/spike_set.hpp"
#include "ps/semantics/fixed/runs.hpp"

namespace gpualgo::ps {

struct NeuronRule {
  int64_t consumed;
  int32_t sent;
  int32_t delay;
  // The rule's SpikeSet, whose table begins at `table`. With the period 0 the rule has no expression.
  int64_t table;
  int32_t start;
  int32_t period;

  bool operator==(const NeuronRule&) const = default;
};

// A neuron's rules, in source order. Neurons with equal rules share them, so the rules of a large network stay cached.
struct RuleList {
  int32_t first;
  int32_t size;
};

struct NetworkTables {
  const RuleList* lists;  // By neuron.
  const NeuronRule* rules;
  const uint8_t* set_members;
  const int32_t* first_synapse;  // By neuron, and then the end.
  const int32_t* targets;
  const int32_t* output_of;  // By neuron: its place among the outputs, or -1.
  int32_t neurons;
  int32_t input;
  bool has_delays;
};

// One run's arrays, by neuron. `opens` and `held` are there only if the network has delays.
struct NeuronArrays {
  int64_t* spikes;
  int64_t* arrived;  // Sent in the step before.
  int64_t* opens;    // The step in which a closed neuron fires. For an open one it is past.
  int32_t* held;     // The spikes that a closed neuron will send.
};

struct Pass {
  int64_t step;
  int64_t input_spikes;  // Those of the step before that the input neuron has yet to get.
  bool only_looks;       // The pass hands over the spikes and finds the busy neurons, but takes no step.
};

struct NeuronOutcome {
  int32_t sent = 0;
  int32_t chosen = -1;   // A place in the neuron's list of rules.
  bool is_busy = false;  // It is closed, or can apply a rule.
  bool competes = false;
  bool overflows = false;  // In the step before.
};

// Which of `count` applicable rules a neuron picks.
GPUALGO_HOST_DEVICE constexpr int32_t pick_rule(int64_t seed, int64_t step, int32_t neuron, int32_t count) {
  const uint64_t word = random_word(step_key(seed, step), static_cast<uint64_t>(neuron));
  return static_cast<int32_t>(__uint128_t{word} * static_cast<uint64_t>(count) >> 64);
}

GPUALGO_HOST_DEVICE inline bool is_applicable(const NetworkTables& network, const NeuronRule& rule, int64_t spikes) {
  if (rule.period == 0) return spikes == rule.consumed;
  return spikes >= rule.consumed &&
         network.set_members[rule.table + periodic_position(spikes, rule.start, rule.period)] != 0;
}

GPUALGO_HOST_DEVICE inline NeuronOutcome step_neuron(const NetworkTables& network, const NeuronArrays& run,
                                                     const Pass& pass, int64_t seed, int32_t neuron) {
  NeuronOutcome outcome;
  const int64_t arrived = run.arrived[neuron];
  if (arrived != 0) run.arrived[neuron] = 0;
  if (network.has_delays && run.opens[neuron] >= pass.step) {
    outcome.is_busy = true;
    if (run.opens[neuron] == pass.step && !pass.only_looks) outcome.sent = run.held[neuron];
    return outcome;
  }
  const int64_t before = run.spikes[neuron];
  const int64_t input = neuron == network.input ? pass.input_spikes : 0;
  if (arrived > kInt64Max - before || input > kInt64Max - before - arrived) {
    outcome.overflows = true;
    return outcome;
  }
  int64_t spikes = before + arrived + input;
  const RuleList list = spikes > 0 ? network.lists[neuron] : RuleList{};
  const NeuronRule* const rules = network.rules + list.first;
  int32_t applicable = 0;
  int32_t chosen = 0;
  for (int32_t i = 0; i < list.size; ++i) {
    if (is_applicable(network, rules[i], spikes) && applicable++ == 0) chosen = i;
  }
  outcome.is_busy = applicable > 0;
  if (applicable > 0 && !pass.only_looks) {
    outcome.competes = applicable > 1;
    for (int32_t skipped = outcome.competes ? pick_rule(seed, pass.step, neuron, applicable) : 0; skipped > 0;) {
      if (is_applicable(network, rules[++chosen], spikes)) --skipped;
    }
    const NeuronRule& rule = rules[chosen];
    outcome.chosen = chosen;
    spikes -= rule.consumed;
    if (rule.delay == 0) {
      outcome.sent = rule.sent;
    } else {
      run.opens[neuron] = pass.step + rule.delay;
      run.held[neuron] = rule.sent;
    }
  }
  if (spikes != before) run.spikes[neuron] = spikes;
  return outcome;
}

}  // namespace gpualgo::ps
