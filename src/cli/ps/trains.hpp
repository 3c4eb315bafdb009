// The output trains of a spiking system: as JSON, as text and as a raster plot.
#pragma once

#include <gpualgo/ps_spiking.h>

#include <string>
#include <vector>

#include "cli/json.hpp"

namespace cli {

class Trains {
 public:
  Trains() = default;
  // `model` is the system's.
  Trains(const ps_system_t* system, const ps_model_t* model);

  // Adds `trains` to an open object, if the system is a spiking one.
  void write_field(Json& json) const;
  void add_rows(std::vector<std::vector<std::string>>& rows) const;
  void plot(const std::string& path) const;

 private:
  bool is_spiking_ = false;
  std::vector<std::string> neurons_;
  std::vector<std::string> digits_;  // By neuron.
};

}  // namespace cli
