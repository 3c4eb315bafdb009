#include "cli/ps/trains.hpp"

#include "cli/output.hpp"
#include "cli/plot.hpp"
#include "cli/ps/model_options.hpp"

namespace cli {

Trains::Trains(const ps_system_t* system, const ps_model_t* model)
    : is_spiking_(kind_of(model) == PS_MODEL_KIND_SPIKING) {
  for (int32_t output = 0; const char* neuron = ps_model_output_neuron(model, output); ++output) {
    int64_t size = 0;
    check(ps_system_get_train(system, output, nullptr, 0, &size));
    neurons_.emplace_back(neuron);
    check(ps_system_get_train(system, output, digits_.emplace_back(size, ' ').data(), size + 1, &size));
  }
}

void Trains::write_field(Json& json) const {
  if (!is_spiking_) return;
  json.key("trains").begin_object();
  for (size_t i = 0; i < neurons_.size(); ++i) json.field(neurons_[i], digits_[i]);
  json.end_object();
}

void Trains::add_rows(std::vector<std::vector<std::string>>& rows) const {
  for (size_t i = 0; i < neurons_.size(); ++i) rows.push_back({"train of " + printable(neurons_[i]), digits_[i]});
}

void Trains::plot(const std::string& path) const { save_raster(path, neurons_, digits_); }

}  // namespace cli
