#include "ps/formats/pli/network_builder.hpp"

#include <algorithm>
#include <numeric>
#include <utility>

#include "ps/model/spiking_rule.hpp"

namespace gpualgo::ps::pli {

int64_t NetworkBuilder::bytes() const {
  return static_cast<int64_t>(2 * (synapse_ends_.size() + outputs_.size()) * sizeof(Mention) +
                              2 * train_.size() * sizeof(InputSpikes)) +
         model_.network.expressions.bytes();
}

void NetworkBuilder::add(const NeuronList& list, Offset at) {
  for (uint32_t i = list.names.begin; i < list.names.end; ++i) {
    const Name& name = terms_.program().neuron_names[i];
    const Mention mention{terms_.label(name), name.at};
    if (list.use == NeuronList::Use::neurons) {
      add_neuron(mention);
    } else if (list.use == NeuronList::Use::input) {
      input_ = mention;
    } else {
      (list.use == NeuronList::Use::synapses ? synapse_ends_ : outputs_).push_back(mention);
    }
  }
  sources_.require_within(GPUALGO_LIMIT_RULES, std::max(std::ssize(synapse_ends_) / 2, std::ssize(outputs_)), at);
}

// Naming a neuron again changes nothing.
void NetworkBuilder::add_neuron(const Mention& mention) {
  if (model_.membranes.empty()) {
    model_.membranes.push_back({.label = model_.labels.intern(kSpikingRootLabel)});
    model_.objects.intern(kSpike);
  }
  if (mention.label == model_.membranes[0].label) {
    sources_.reject(mention.at, "the label {} is the environment's, and cannot be a neuron's", kSpikingRootLabel);
  }
  neurons_.resize(model_.labels.size(), kNoNeuron);
  if (neurons_[mention.label] != kNoNeuron) return;
  neurons_[mention.label] = static_cast<int32_t>(model_.membranes.size());
  model_.membranes.push_back({.parent = 0, .label = mention.label});
}

void NetworkBuilder::add(InputTrain train, Offset at) {
  for (uint32_t i = train.begin; i < train.end; ++i) {
    const InputSyntax& input = terms_.program().inputs[i];
    train_.push_back({terms_.evaluator().whole_number(input.step, 1, kInt64Max, "step"),
                      terms_.evaluator().whole_number(input.spikes, 0, kInt64Max, "number of spikes")});
    train_at_ = at;
  }
  sources_.require_within(GPUALGO_LIMIT_RULES, std::ssize(train_), at);
}

int32_t NetworkBuilder::expression(Symbol text, Offset at) {
  constexpr int64_t kWorkPerOperation = 16;
  Expressions& expressions = model_.network.expressions;
  const std::string& source = terms_.program().symbols[text];
  const int64_t work_before = expressions.work();
  int32_t number = kNoExpression;
  try {
    number = expressions.intern(source);
  } catch (const Error& error) {
    fail_at(sources_.place(at), error.status(), "{}", error.what());
  }
  terms_.evaluator().spend(std::ssize(source) + (expressions.work() - work_before) / kWorkPerOperation, at);
  return number;
}

int32_t NetworkBuilder::neuron_of(const Mention& mention) const {
  if (mention.label < std::ssize(neurons_) && neurons_[mention.label] != kNoNeuron) return neurons_[mention.label];
  sources_.reject(mention.at, "no neuron has the label {}", excerpt(model_.labels[mention.label]));
}

void NetworkBuilder::require_distinct_synapses() const {
  const std::vector<Synapse>& synapses = model_.network.synapses;
  std::vector<size_t> order(synapses.size());
  std::iota(order.begin(), order.end(), 0);
  const auto synapse_at = [&](size_t position) { return synapses[position]; };
  std::ranges::sort(order, {}, [&](size_t position) { return std::pair(synapses[position], position); });
  const auto twice = std::ranges::adjacent_find(order, {}, synapse_at);
  if (twice == order.end()) return;
  const size_t source = 2 * twice[1];
  sources_.reject(synapse_ends_[source].at, "the synapse from {} to {} is listed twice",
                  excerpt(model_.labels[synapse_ends_[source].label]),
                  excerpt(model_.labels[synapse_ends_[source + 1].label]));
}

void NetworkBuilder::finish() {
  Network& network = model_.network;
  for (size_t i = 0; i < synapse_ends_.size(); i += 2) {
    // A synapse to the environment makes an output neuron.
    if (model_.labels[synapse_ends_[i + 1].label] == kSpikingRootLabel) {
      outputs_.push_back(synapse_ends_[i]);
      continue;
    }
    const size_t kept = 2 * network.synapses.size();
    network.synapses.push_back({neuron_of(synapse_ends_[i]), neuron_of(synapse_ends_[i + 1])});
    synapse_ends_[kept] = synapse_ends_[i];
    synapse_ends_[kept + 1] = synapse_ends_[i + 1];
  }
  require_distinct_synapses();
  if (input_) network.input = neuron_of(*input_);
  network.train = as_train(train_);
  if (!input_ && !network.train.empty()) {
    sources_.job().warn(describe(sources_.place(train_at_)) + ": no @min names an input neuron, so @minst is not used");
  }
  std::vector<bool> is_output(outputs_.empty() ? 0 : model_.membranes.size());
  for (const Mention& mention : outputs_) {
    const int32_t neuron = neuron_of(mention);
    if (!is_output[neuron]) network.outputs.push_back(neuron);
    is_output[neuron] = true;
  }
}

}  // namespace gpualgo::ps::pli
