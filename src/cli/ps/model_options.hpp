// The file that a command reads a model from, and the options that adapt it.
#pragma once

#include <gpualgo/ps_model.h>

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "cli/command.hpp"

namespace cli {

using ModelHandle = Handle<ps_model_t, ps_model_destroy>;

struct ModelOptions {
  std::string file;
  std::vector<std::string> definitions;
  std::string parameters;
  std::optional<int64_t> seed;
  std::vector<std::string> inputs;
  std::optional<int64_t> rounds;
  std::optional<std::string> input_neuron;
  std::string spikes;
  std::vector<std::string> output_neurons;
  bool no_include = false;
  std::optional<ps_charge_rule_t> charge_rule;
};

// The positional FILE, then the options for all of ModelOptions but `rounds`, which no file holds.
std::vector<Option> model_options(ModelOptions& options);

ModelHandle load_model(RunContext& context, const ModelOptions& options);
bool changes_the_model(const ModelOptions& options);

ps_model_kind_t kind_of(const ps_model_t* model);
// Whether the model is probabilistic or spiking.
bool has_fixed_structure(const ps_model_t* model);

std::string joined(const std::vector<std::string>& items, std::string_view separator);

// Only rank 0 writes.
void save_model(RunContext& context, const ps_model_t* model, const std::string& path,
                ps_format_t format = PS_FORMAT_AUTO);
std::string serialize_model(RunContext& context, const ps_model_t* model, ps_format_t format);

}  // namespace cli
