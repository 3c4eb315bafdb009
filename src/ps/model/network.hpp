// What a spiking system has besides membranes and rules. A neuron goes by its number in Model::membranes.
#pragma once

#include <compare>
#include <cstdint>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "ps/model/multiset.hpp"
#include "ps/model/spike_set.hpp"

namespace gpualgo::ps {

inline constexpr int32_t kNoNeuron = -1;

struct Synapse {
  int32_t source;
  int32_t target;

  auto operator<=>(const Synapse&) const = default;
};

// The spikes that the input neuron gets at the end of a step.
struct InputSpikes {
  int64_t step;
  int64_t spikes;

  bool operator==(const InputSpikes&) const = default;
};

// The regular expressions of the rules, numbered in order of first use.
class Expressions {
 public:
  // Fails as compile_expression() does, and then adds nothing.
  int32_t intern(std::string_view text);

  int32_t size() const { return texts_.size(); }
  const std::string& text(int32_t expression) const { return texts_[expression]; }
  const SpikeSet& set(int32_t expression) const { return sets_[expression]; }
  int64_t bytes() const { return texts_.bytes() + set_bytes_; }
  // The work that compiling them has taken, in table entries.
  int64_t work() const { return work_; }

 private:
  Names texts_;
  std::vector<SpikeSet> sets_;
  int64_t set_bytes_ = 0;
  int64_t work_ = 0;
};

struct Network {
  std::vector<Synapse> synapses;
  int32_t input = kNoNeuron;
  std::vector<InputSpikes> train;  // In rising order of step, and each with some spikes.
  std::vector<int32_t> outputs;    // Each neuron once.
  Expressions expressions;
};

// Makes any list a Network::train. Of several entries for one step, the last counts.
std::vector<InputSpikes> as_train(std::span<const InputSpikes> entries);

// Compares all but the expressions.
inline bool have_same_wiring(const Network& one, const Network& other) {
  return one.synapses == other.synapses && one.input == other.input && one.train == other.train &&
         one.outputs == other.outputs;
}

}  // namespace gpualgo::ps
