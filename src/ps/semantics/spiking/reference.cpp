// The definition of a step of a spiking system, on the model's own rules and synapses. docs/spiking.md gives it in
// words.
#include <algorithm>

#include "ps/model/spiking_rule.hpp"
#include "ps/semantics/spiking/spiking_system.hpp"

namespace gpualgo::ps {
namespace {

class ReferenceNetwork final : public ReferenceRun {
 public:
  explicit ReferenceNetwork(const SpikingSystem& system)
      : system_(system), model_(system.model()), network_(model_.network) {}

  bool is_halted() const override {
    if (!now.delayed.empty() || status.steps < system_.last_input_step()) return false;
    for (int32_t neuron = 0; neuron < system_.neurons(); ++neuron) {
      if (!applicable_rules(neuron).empty()) return false;
    }
    return true;
  }

  RuleConflict find_conflict() const override {
    RuleConflict least;
    for (int32_t neuron = 0; neuron < system_.neurons(); ++neuron) {
      const std::vector<RuleId> rules = applicable_rules(neuron);
      if (rules.size() > 1) least.keep_least({rules[0], rules[1]});
    }
    return least;
  }

  void step(const StepLog& log) override {
    const int64_t step = status.steps + 1;
    std::vector<DelayedFiring> firings = now.delayed;
    for (int32_t neuron = 0; neuron < system_.neurons(); ++neuron) {
      const std::vector<RuleId> rules = applicable_rules(neuron);
      if (rules.empty()) continue;
      const RuleId chosen = rules[pick_rule(seed, step, neuron, static_cast<int32_t>(rules.size()))];
      const GeneralRule rule = model_.rules[chosen];
      now.counts[neuron] -= spikes_in(rule.left.objects);
      const auto spikes = static_cast<int32_t>(spikes_in(rule.right.value_or(RuleMembrane()).objects));
      firings.push_back({neuron, spikes, step + rule.annotation.delay});
      if (log.firings != nullptr) log.firings->push_back({chosen, 1});
    }

    std::vector<int32_t> sent(system_.neurons());
    now.delayed.clear();
    std::ranges::sort(firings, {}, &DelayedFiring::neuron);
    for (const DelayedFiring& firing : firings) {
      if (firing.step == step) sent[firing.neuron] = firing.spikes;
      if (firing.step > step) now.delayed.push_back(firing);
    }

    for (const Synapse& synapse : network_.synapses) give(synapse.target, sent[synapse.source], synapse.source);
    if (network_.input != kNoNeuron) give(network_.input, system_.input_at(step), kNoNeuron);
    for (const int32_t output : network_.outputs) {
      give(0, sent[output], output);
      if (log.trains != nullptr) log.trains->push_back(sent[output] > 0);
    }
  }

 private:
  bool is_closed(int32_t neuron) const {
    return std::ranges::binary_search(now.delayed, neuron, {}, &DelayedFiring::neuron);
  }

  std::vector<RuleId> applicable_rules(int32_t neuron) const {
    std::vector<RuleId> rules;
    const int64_t spikes = now.counts[neuron];
    if (spikes == 0 || is_closed(neuron)) return rules;
    for (const RuleId id : system_.rules_of(neuron)) {
      const GeneralRule rule = model_.rules[id];
      const int64_t consumed = spikes_in(rule.left.objects);
      const int32_t expression = rule.annotation.expression;
      const bool matches =
          expression == kNoExpression ? spikes == consumed : network_.expressions.set(expression).contains(spikes);
      if (matches && spikes >= consumed) rules.push_back(id);
    }
    return rules;
  }

  std::string name_of(int32_t neuron) const {
    return neuron == 0 ? "the environment" : "neuron " + excerpt(model_.labels[model_.membranes[neuron].label]);
  }

  void give(int32_t target, int64_t spikes, int32_t source) {
    if (spikes == 0 || is_closed(target)) return;
    if (now.counts[target] <= kInt64Max - spikes) {
      now.counts[target] += spikes;
    } else if (source == kNoNeuron) {
      fail(GPUALGO_OVERFLOW, "the spikes of {} pass 2^63 - 1, by the input train", name_of(target));
    } else {
      fail(GPUALGO_OVERFLOW, "the spikes of {} pass 2^63 - 1, by a firing of {}, whose rules are:{}", name_of(target),
           name_of(source), list_rules(model_, system_.rules_of(source)));
    }
  }

  const SpikingSystem& system_;
  const Model& model_;
  const Network& network_;
};

}  // namespace

std::unique_ptr<ReferenceRun> SpikingSystem::reference_run() const { return std::make_unique<ReferenceNetwork>(*this); }

}  // namespace gpualgo::ps
