// The steps of a run, kept for --trace and --plot until the run is known to have succeeded.
#pragma once

#include <gpualgo/ps.h>

#include <cstdint>
#include <functional>
#include <string>
#include <vector>

#include "json.hpp"
#include "run_context.hpp"

namespace cli {

class History {
 public:
  // Runs the system. Which rules fired is kept only `with_rules`.
  gpualgo_status_t record(RunContext& context, ps_system_t* system, int64_t max_steps, bool with_rules);

  void write(Json& json, const ps_model_t* model) const;
  void describe(const ps_model_t* model, const std::function<void(const std::string& line)>& emit) const;
  void plot(const std::string& path) const;

 private:
  struct Step {
    int64_t number;
    int64_t membranes;
    double objects;
    std::vector<int32_t> rules;
    std::vector<int64_t> applications;
  };

  std::vector<Step> steps_;
};

}  // namespace cli
