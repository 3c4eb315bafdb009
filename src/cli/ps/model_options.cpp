#include "cli/ps/model_options.hpp"

#include <gpualgo/ps_spiking.h>

#include <algorithm>

#include "cli/output.hpp"

namespace cli {
namespace {

size_t equals_sign_in(const std::string& text, std::string_view option, std::string_view form) {
  const size_t position = text.find('=');
  if (position == 0 || position == std::string::npos) {
    throw UsageError(formatted("{} {}: expected {}", option, printable(text), form));
  }
  return position;
}

void adapt_network(RunContext& context, const ModelOptions& options, ps_model_t* model) {
  if (options.input_neuron) check(ps_model_set_input_neuron(model, options.input_neuron->c_str()));
  if (!options.spikes.empty()) {
    context.require_readable_by_all(options.spikes);
    check(ps_model_load_input_train(context, model, options.spikes.c_str()));
  }
  if (!options.output_neurons.empty())
    check(ps_model_set_output_neurons(model, joined(options.output_neurons, ",").c_str()));
}

}  // namespace

std::string joined(const std::vector<std::string>& items, std::string_view separator) {
  std::string text;
  for (const std::string& item : items) text.append(&item == items.data() ? "" : separator).append(item);
  return text;
}

ps_model_kind_t kind_of(const ps_model_t* model) {
  ps_model_kind_t kind{};
  check(ps_model_get_kind(model, &kind));
  return kind;
}

bool has_fixed_structure(const ps_model_t* model) {
  return kind_of(model) == PS_MODEL_KIND_PROBABILISTIC || kind_of(model) == PS_MODEL_KIND_SPIKING;
}

bool changes_the_model(const ModelOptions& options) {
  return !options.definitions.empty() || !options.parameters.empty() || options.seed || !options.inputs.empty() ||
         options.rounds || options.input_neuron || !options.spikes.empty() || !options.output_neurons.empty();
}

std::vector<Option> model_options(ModelOptions& options) {
  return {
      {"FILE", "A P system as P-Lingua source, XML or pLinguaCore's binary", &options.file, FileRole::input},
      {"-D,--define", "NAME=VALUE overrides a global variable of P-Lingua source", &options.definitions},
      {"--parameters", "A file of such values: lines like n = 6, or a table of names and values", &options.parameters,
       FileRole::input},
      {"--model-seed", "Seed of random() in P-Lingua source (default: --seed, or 0)", &options.seed},
      {"--input", "LABEL=MULTISET adds objects, such as '2=x{1},fuel*3', to the membranes with that label",
       &options.inputs},
      {"--spikes", "A file with the input train of a spiking system", &options.spikes, FileRole::input},
      {"--input-neuron", "The neuron that gets the input train", &options.input_neuron},
      {"--output-neurons", "The neurons whose trains are kept, such as out or '*'", &options.output_neurons},
      {"--no-include", "Do not let @include read files", &options.no_include},
      {"--charge-rule", "Which evolution rule of a step sets the charge (default: as the file's dialect does)",
       choice_of<std::optional<ps_charge_rule_t>, ps_charge_rule_t>(
           options.charge_rule,
           {{"latest-change", PS_CHARGE_RULE_LATEST_CHANGE}, {"latest-rule", PS_CHARGE_RULE_LATEST_RULE}})},
  };
}

ModelHandle load_model(RunContext& context, const ModelOptions& options) {
  for (const std::string& definition : options.definitions) equals_sign_in(definition, "-D", "NAME=VALUE");
  const std::string definitions = joined(options.definitions, ";\n");
  auto how = GPUALGO_INIT(ps_load_options_t);
  how.definitions = definitions.c_str();
  how.parameters_path = options.parameters.c_str();
  how.seed = options.seed.value_or(0);
  how.includes = options.no_include ? PS_INCLUDES_OFF : PS_INCLUDES_ON;
  context.require_readable_by_all(options.file);
  context.require_readable_by_all(options.parameters);
  ModelHandle model;
  check(ps_model_load(context, options.file.c_str(), &how, model.out()));
  for (int32_t file = 0; context.rank() == 0 && ps_model_included_file(model, file) != nullptr; ++file) {
    context.files().add(ps_model_included_file(model, file), FileRole::input);
  }
  if (options.charge_rule) check(ps_model_set_charge_rule(model, *options.charge_rule));
  if (options.rounds) {
    check(ps_model_set_rounds(model, static_cast<int32_t>(std::clamp<int64_t>(*options.rounds, INT32_MIN, INT32_MAX))));
  }
  adapt_network(context, options, model);
  for (const std::string& input : options.inputs) {
    const size_t equals = equals_sign_in(input, "--input", "LABEL=MULTISET");
    const std::string label = input.substr(0, input.find_last_not_of(' ', equals - 1) + 1);
    check(ps_model_add_input(context, model, label.c_str(), input.c_str() + equals + 1));
  }
  return model;
}

void save_model(RunContext& context, const ps_model_t* model, const std::string& path, ps_format_t format) {
  if (context.rank() != 0) return;
  const gpualgo_status_t status = ps_model_save(context, model, path.c_str(), format);
  if (status == GPUALGO_INVALID_ARGUMENT) throw UsageError(gpualgo_last_error());
  check(status);
}

std::string serialize_model(RunContext& context, const ps_model_t* model, ps_format_t format) {
  int64_t size = 0;
  check(ps_model_serialize(context, model, format, nullptr, 0, &size));
  std::string bytes(static_cast<size_t>(size), '\0');
  check(ps_model_serialize(context, model, format, bytes.data(), size, &size));
  return bytes;
}

}  // namespace cli
