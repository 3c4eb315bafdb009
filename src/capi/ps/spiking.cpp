// The synapses, input and output of spiking systems.
#include "gpualgo/ps_spiking.h"

#include <algorithm>
#include <utility>

#include "capi/ps/handles.hpp"
#include "ps/formats/train_file.hpp"
#include "ps/model/name_pattern.hpp"

using namespace gpualgo;
using namespace gpualgo::capi;
using namespace gpualgo::ps;

namespace {

Model& spiking_model(ps_model_t* model) {
  Model& plain = required(model, "model").model;
  if (plain.kind != SystemKind::spiking) {
    fail(GPUALGO_INVALID_ARGUMENT, "only a spiking system has neurons, and this model is {}",
         traits_of(plain.kind).model_name);
  }
  return plain;
}

// The neuron with each label, or kNoNeuron.
std::vector<int32_t> neurons_by_label(const Model& model) {
  std::vector<int32_t> neurons(model.labels.size(), kNoNeuron);
  for (int32_t i = 1; i < std::ssize(model.membranes); ++i) neurons[model.membranes[i].label] = i;
  return neurons;
}

void set_train(Model& model, std::vector<InputSpikes> train) {
  if (model.network.input == kNoNeuron && !train.empty()) {
    fail(GPUALGO_INVALID_ARGUMENT, "the model has no input neuron to get the train; name one, as with @min");
  }
  model.network.train = std::move(train);
}

}  // namespace

gpualgo_status_t ps_model_add_synapses(ps_model_t* model, const int32_t* sources, const int32_t* targets,
                                       int64_t size) {
  return guarded([&] {
    Model& plain = spiking_model(model);
    for (const auto neurons : {required_span(sources, size, "sources"), required_span(targets, size, "targets")}) {
      for (const int32_t neuron : neurons) require_between(neuron, 1, std::ssize(plain.membranes) - 1, "a neuron");
    }
    std::vector<Synapse>& synapses = plain.network.synapses;
    const int64_t before = std::ssize(synapses);
    synapses.resize(before + size);
    for (int64_t i = 0; i < size; ++i) synapses[before + i] = {sources[i], targets[i]};
  });
}

gpualgo_status_t ps_model_set_input_neuron(ps_model_t* model, const char* label) {
  return guarded([&] {
    Model& plain = spiking_model(model);
    const std::optional<LabelId> known = label != nullptr ? plain.labels.find(label) : std::nullopt;
    const int32_t neuron = known ? neurons_by_label(plain)[*known] : kNoNeuron;
    if (label != nullptr && neuron == kNoNeuron) {
      fail(GPUALGO_INVALID_ARGUMENT, "no neuron has the label {}", excerpt(label));
    }
    plain.network.input = neuron;
  });
}

gpualgo_status_t ps_model_set_input_train(ps_model_t* model, const int64_t* steps, const int64_t* spikes,
                                          int64_t size) {
  return guarded([&] {
    Model& plain = spiking_model(model);
    required_span(spikes, size, "spikes");
    std::vector<InputSpikes> entries;
    for (const int64_t step : required_span(steps, size, "steps")) {
      entries.push_back({step, spikes[entries.size()]});
      require_between(step, 1, kInt64Max, "a step");
      require_between(entries.back().spikes, 0, kInt64Max, "a number of spikes");
    }
    set_train(plain, as_train(entries));
  });
}

gpualgo_status_t ps_model_load_input_train(const gpualgo_context_t* context, ps_model_t* model, const char* path) {
  return run_job<Scope::local>(context, [&](const Job& job) {
    Model& plain = spiking_model(model);
    Input input = Input::open(job, required_text(path, "path"));
    set_train(plain, read_train(input));
  });
}

gpualgo_status_t ps_model_set_output_neurons(ps_model_t* model, const char* patterns) {
  return guarded([&] {
    Model& plain = spiking_model(model);
    const std::vector<int32_t> neurons = neurons_by_label(plain);
    std::vector<bool> is_output(plain.membranes.size());
    std::vector<int32_t> outputs;
    for (const NamePattern& pattern : match_patterns(required_text(patterns, "patterns"), plain.labels, "neuron")) {
      if (std::ranges::all_of(pattern.matches, [&](LabelId label) { return neurons[label] == kNoNeuron; })) {
        fail(GPUALGO_INVALID_ARGUMENT, "no neuron matches {}", excerpt(pattern.text));
      }
      for (const LabelId label : pattern.matches) {
        if (neurons[label] == kNoNeuron || is_output[neurons[label]]) continue;
        is_output[neurons[label]] = true;
        outputs.push_back(neurons[label]);
      }
    }
    plain.network.outputs = std::move(outputs);
  });
}

const char* ps_model_output_neuron(const ps_model_t* model, int32_t output) {
  if (model == nullptr || output < 0 || output >= std::ssize(model->model.network.outputs)) return nullptr;
  return model->model.labels[model->model.membranes[model->model.network.outputs[output]].label].c_str();
}

gpualgo_status_t ps_system_get_train(const ps_system_t* system, int32_t output, char* out_text, int64_t capacity,
                                     int64_t* out_size) {
  return guarded([&] {
    const Simulation& simulation = simulation_of(system);
    const int64_t outputs = std::ssize(simulation.model().network.outputs);
    if (output < 0 || output >= outputs) {
      fail(GPUALGO_INVALID_ARGUMENT, "there is no output neuron {}: the system has {}", output, outputs);
    }
    const auto room = required_span(out_text, capacity, "out_text");
    const Computation& computation = simulation.computation();
    required(out_size, "out_size") = computation.steps;
    if (room.empty()) return;
    const int64_t digits = std::min(computation.steps, capacity - 1);
    for (int64_t step = 0; step < digits; ++step) room[step] = computation.trains[step * outputs + output] ? '1' : '0';
    room[digits] = '\0';
  });
}
