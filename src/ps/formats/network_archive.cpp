#include "ps/formats/network_archive.hpp"

namespace gpualgo::ps {

void write_network(ArchiveWriter& archive, const Network& network) {
  const auto write = [&](int64_t number) { archive.write(number); };
  write(std::ssize(network.synapses));
  for (const Synapse& synapse : network.synapses) {
    write(synapse.source);
    write(synapse.target);
  }
  write(network.input == kNoNeuron ? 0 : network.input);
  write(std::ssize(network.train));
  for (const InputSpikes& input : network.train) {
    write(input.step);
    write(input.spikes);
  }
  write(std::ssize(network.outputs));
  for (const int32_t neuron : network.outputs) write(neuron);
  write(network.expressions.size());
  for (int32_t i = 0; i < network.expressions.size(); ++i) archive.write_string(network.expressions.text(i));
}

Network read_network(ArchiveReader& archive, int64_t membranes) {
  constexpr int64_t kNumberBytes = sizeof(int64_t);
  const auto neuron = [&](int64_t lowest = 1) {
    return static_cast<int32_t>(archive.read_between(lowest, membranes - 1, "a neuron"));
  };
  Network network;
  for (int64_t left = archive.read_count(2 * kNumberBytes, "synapses"); left > 0; --left) {
    network.synapses.push_back({neuron(), neuron()});
  }
  if (const int32_t input = neuron(0); input != 0) network.input = input;
  for (int64_t left = archive.read_count(2 * kNumberBytes, "input spikes"); left > 0; --left) {
    network.train.push_back({archive.read_between(1, kInt64Max, "a step of the input"),
                             archive.read_between(1, kInt64Max, "a number of spikes")});
  }
  network.train = as_train(network.train);
  std::vector<bool> is_output(membranes);
  for (int64_t left = archive.read_between(0, membranes - 1, "the number of output neurons"); left > 0; --left) {
    const int32_t output = network.outputs.emplace_back(neuron());
    if (is_output[output]) archive.fail_damaged("an output neuron is listed twice");
    is_output[output] = true;
  }
  for (int64_t i = 0, count = archive.read_count(kNumberBytes, "expressions"); i < count; ++i) {
    const std::string text = archive.read_string("an expression");
    try {
      if (network.expressions.intern(text) == i) continue;
    } catch (const Error& error) {
      archive.fail_damaged(error.what());
    }
    archive.fail_damaged("an expression is listed twice");
  }
  return network;
}

void write_delayed_firings(ArchiveWriter& archive, const std::vector<DelayedFiring>& firings) {
  archive.write<int64_t>(std::ssize(firings));
  for (const DelayedFiring& firing : firings) {
    for (const int64_t number : {int64_t{firing.neuron}, int64_t{firing.spikes}, firing.step}) archive.write(number);
  }
}

std::vector<DelayedFiring> read_delayed_firings(ArchiveReader& archive, int64_t membranes, int64_t steps) {
  std::vector<DelayedFiring> firings;
  for (int64_t left = archive.read_between(0, membranes - 1, "the number of closed neurons"); left > 0; --left) {
    const int64_t lowest = firings.empty() ? 1 : firings.back().neuron + 1;
    firings.push_back({static_cast<int32_t>(archive.read_between(lowest, membranes - 1, "a closed neuron")),
                       static_cast<int32_t>(archive.read_between(1, INT32_MAX, "the spikes of a firing")),
                       archive.read_between(steps + 1, steps + INT32_MAX, "the step of a firing")});
  }
  return firings;
}

void write_trains(ArchiveWriter& archive, const std::vector<bool>& trains) {
  std::vector<uint8_t> bytes((trains.size() + 7) / 8);
  for (size_t digit = 0; digit < trains.size(); ++digit) bytes[digit / 8] |= (trains[digit] ? 1U : 0U) << (digit % 8);
  archive.write_array<uint8_t>(bytes);
}

std::vector<bool> read_trains(ArchiveReader& archive, const Network& network, int64_t steps) {
  const std::vector<uint8_t> bytes = archive.read_array<uint8_t>("the trains");
  const int64_t digits = saturating_product(steps, std::ssize(network.outputs));
  if (std::ssize(bytes) != ceil_div(digits, 8)) archive.fail_damaged("the trains do not have a digit for each step");
  std::vector<bool> trains(digits);
  for (int64_t digit = 0; digit < digits; ++digit) trains[digit] = (bytes[digit / 8] >> (digit % 8) & 1) != 0;
  return trains;
}

}  // namespace gpualgo::ps
