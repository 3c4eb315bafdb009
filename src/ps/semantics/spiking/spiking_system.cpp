#include "ps/semantics/spiking/spiking_system.hpp"

#include <algorithm>
#include <numeric>
#include <utility>

#include "ps/model/spiking_rule.hpp"
#include "ps/tuning.hpp"

namespace gpualgo::ps {
namespace {

// Groups values by neuron, in the order given. `for_each` passes each neuron and value to its argument, and is called
// twice.
template <class ForEach>
void group_by_neuron(int32_t neurons, std::vector<int32_t>& starts, std::vector<int32_t>& values,
                     const ForEach& for_each) {
  starts.assign(neurons + 1, 0);
  for_each([&](int32_t neuron, int32_t /*value*/) { ++starts[neuron + 1]; });
  std::partial_sum(starts.begin(), starts.end(), starts.begin());
  values.resize(starts.back());
  std::vector<int32_t> next = starts;
  for_each([&](int32_t neuron, int32_t value) { values[next[neuron]++] = value; });
}

uint32_t hash_of(std::span<const NeuronRule> rules) {
  uint64_t hash = 0;
  for (const NeuronRule& rule : rules) {
    for (const int64_t field : {rule.consumed, int64_t{rule.sent}, int64_t{rule.delay}, rule.table}) {
      hash = random_word(hash, static_cast<uint64_t>(field));
    }
  }
  return static_cast<uint32_t>(hash);
}

}  // namespace

SpikingSystem::SpikingSystem(const Job& job, Model source) : FixedSystem(job, std::move(source)) {
  const Network& network = model().network;
  const int64_t count = std::ssize(membranes());
  const int64_t synapses = std::ssize(network.synapses) + std::ssize(network.outputs);
  if (synapses > INT32_MAX) fail(GPUALGO_LIMIT_EXCEEDED, "there are more than 2^31 - 1 synapses");
  constexpr int64_t kBytesPerNeuron = 512;  // Most of them are in the configurations.
  job.require_memory(count * kBytesPerNeuron + synapses * int64_t{sizeof(Synapse) + sizeof(int32_t)}, "the network");
  slots_.objects.assign(count, 0);
  slots_.starts.resize(count + 1);
  std::iota(slots_.starts.begin(), slots_.starts.end(), 0);
  slots_.starts.push_back(slots_.size());
  list_rules_by_neuron(job);
  compile_rules(job);
  compile_synapses(job);
}

void SpikingSystem::list_rules_by_neuron(const Job& job) {
  std::vector<int32_t> neuron_of(model().labels.size(), kNoNeuron);
  for (int32_t neuron = 0; neuron < neurons(); ++neuron) neuron_of[membranes()[neuron].label] = neuron;
  group_by_neuron(neurons(), first_source_, sources_, [&](const auto& add) {
    for (RuleId id = 0; id < model().rules.size(); ++id) {
      poll_now_and_then(job, id);
      if (const int32_t neuron = neuron_of[model().rules[id].left.label]; neuron != kNoNeuron) add(neuron, id);
    }
  });
}

void SpikingSystem::compile_rules(const Job& job) {
  const Expressions& expressions = model().network.expressions;
  std::vector<int64_t> tables;
  for (int32_t i = 0; i < expressions.size(); ++i) {
    tables.push_back(std::ssize(set_members_));
    set_members_.insert(set_members_.end(), expressions.set(i).members.begin(), expressions.set(i).members.end());
  }
  IdTable known;  // Of the first neuron with each list.
  std::vector<NeuronRule> own;
  for (int32_t neuron = 0; neuron < neurons(); ++neuron) {
    poll_now_and_then(job, neuron);
    own.clear();
    for (const RuleId id : rules_of(neuron)) {
      const GeneralRule rule = model().rules[id];
      const auto sent = static_cast<int32_t>(spikes_in(rule.right.value_or(RuleMembrane()).objects));
      NeuronRule& compiled = own.emplace_back(NeuronRule{spikes_in(rule.left.objects), sent, rule.annotation.delay});
      has_delays_ = has_delays_ || compiled.delay > 0;
      if (rule.annotation.expression == kNoExpression) continue;
      const SpikeSet& set = expressions.set(rule.annotation.expression);
      compiled.table = tables[rule.annotation.expression];
      compiled.start = static_cast<int32_t>(set.start);
      compiled.period = static_cast<int32_t>(set.period());
    }
    const uint32_t hash = hash_of(own);
    const auto has_same_rules = [&](int32_t other) {
      return std::ranges::equal(own, std::span(rules_).subspan(lists_[other].first, lists_[other].size));
    };
    if (const std::optional<int32_t> twin = known.find(hash, has_same_rules)) {
      lists_.push_back(lists_[*twin]);
      continue;
    }
    known.add(hash, neuron, [&] {
      lists_.push_back({static_cast<int32_t>(rules_.size()), static_cast<int32_t>(own.size())});
      rules_.insert(rules_.end(), own.begin(), own.end());
    });
  }
}

void SpikingSystem::compile_synapses(const Job& job) {
  const Network& network = model().network;
  group_by_neuron(neurons(), first_synapse_, targets_, [&](const auto& add) {
    job.poll();
    for (const Synapse& synapse : network.synapses) add(synapse.source, synapse.target);
    for (const int32_t output : network.outputs) add(output, 0);
  });
  std::vector<int32_t> last_source(neurons(), kNoNeuron);
  for (int32_t source = 0; source < neurons(); ++source) {
    poll_now_and_then(job, source);
    for (int32_t i = first_synapse_[source]; i < first_synapse_[source + 1]; ++i) {
      if (std::exchange(last_source[targets_[i]], source) != source) continue;
      fail(GPUALGO_INVALID_ARGUMENT, "the synapse from {} to {} is listed twice",
           excerpt(model().labels[membranes()[source].label]), excerpt(model().labels[membranes()[targets_[i]].label]));
    }
  }
  output_of_.assign(neurons(), -1);
  for (int32_t i = 0; i < std::ssize(network.outputs); ++i) output_of_[network.outputs[i]] = i;
}

int64_t SpikingSystem::input_at(int64_t step) const {
  const std::vector<InputSpikes>& train = model().network.train;
  const auto found = std::ranges::lower_bound(train, step, {}, &InputSpikes::step);
  return found != train.end() && found->step == step ? found->spikes : 0;
}

int64_t SpikingSystem::last_input_step() const {
  const Network& network = model().network;
  return network.input == kNoNeuron || network.train.empty() ? 0 : network.train.back().step;
}

void SpikingSystem::list_firings(std::span<const int32_t> chosen, std::vector<Firing>& firings) const {
  for (int32_t neuron = 0; neuron < std::ssize(chosen); ++neuron) {
    if (chosen[neuron] >= 0) firings.push_back({rules_of(neuron)[chosen[neuron]], 1});
  }
}

bool SpikingSystem::is_large() const { return neurons() + std::ssize(targets_) >= kLargeNetworkFrom; }

SpikingSystem::Delays SpikingSystem::spread_delays(const RunState& state) const {
  if (!has_delays_) return {};
  Delays delays{std::vector<int64_t>(neurons()), std::vector<int32_t>(neurons())};
  for (const DelayedFiring& firing : state.delayed) {
    delays.opens[firing.neuron] = firing.step;
    delays.held[firing.neuron] = firing.spikes;
  }
  return delays;
}

void SpikingSystem::collect_delays(const Delays& delays, RunState& state) {
  state.delayed.clear();
  for (int32_t neuron = 0; neuron < std::ssize(delays.opens); ++neuron) {
    if (delays.opens[neuron] > state.steps)
      state.delayed.push_back({neuron, delays.held[neuron], delays.opens[neuron]});
  }
}

}  // namespace gpualgo::ps
