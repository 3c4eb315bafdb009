// Carries out the statements of a spiking system, which leave its neurons, synapses, input and output.
#pragma once

#include <deque>
#include <optional>
#include <vector>

#include "ps/formats/pli/term_builder.hpp"

namespace gpualgo::ps::pli {

class NetworkBuilder {
 public:
  explicit NetworkBuilder(TermBuilder& terms) : terms_(terms), sources_(terms.sources()), model_(terms.model()) {}

  void add(const NeuronList& list, Offset at);
  void add(InputTrain train, Offset at);
  // The number in Network::expressions of a rule's string.
  int32_t expression(Symbol text, Offset at);
  // Finds the neurons that the statements named, so that `@marcs` may come before `@mu`.
  void finish();

  int64_t bytes() const;

 private:
  struct Mention {
    LabelId label;
    Offset at;
  };

  void add_neuron(const Mention& mention);
  int32_t neuron_of(const Mention& mention) const;
  void require_distinct_synapses() const;

  TermBuilder& terms_;
  const Sources& sources_;
  Model& model_;
  std::vector<int32_t> neurons_;  // By label.
  std::deque<Mention> synapse_ends_;
  std::optional<Mention> input_;
  std::deque<Mention> outputs_;
  std::vector<InputSpikes> train_;
  Offset train_at_{};
};

}  // namespace gpualgo::ps::pli
