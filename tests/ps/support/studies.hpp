// Probabilistic and spiking models, and totals, as tests write and compare them.
#pragma once

#include <gpualgo/ps_spiking.h>
#include <gpualgo/ps_study.h>

#include <map>
#include <string>

#include "ps/support/systems.hpp"

namespace testing {

using Totals = Owned<ps_totals_t, ps_totals_destroy>;

// Whole programs whose main module has `statements`, from line 2 on.
std::string probabilistic(const std::string& statements, const std::string& globals = "");
std::string spiking(const std::string& statements);
Model parsed(const std::string& program, const char* definitions = nullptr, int64_t seed = 0);
// The status of reading the program, creating its system and taking the steps.
gpualgo_status_t try_steps(const std::string& program, int64_t steps = 0);
// The system after the steps, on the back end under test.
System after_steps(const ps_model_t* model, int64_t steps, int64_t seed = 0);

// Programs whose rules compete, change charges, are delayed and so on. The probabilistic ones may clash over a charge.
std::string random_probabilistic(int seed);
std::string random_spiking(int seed, int neurons = 0);

// The output trains, as "name=0110 ".
std::string trains_of(const ps_system_t* system);

struct Total {
  double mean = 0;
  double deviation = 0;

  bool operator==(const Total&) const = default;
};
// By "step environment label object", with "-" for a name that is not there.
using Table = std::map<std::string, Total>;
Table table_of(const ps_totals_t* totals);

// The table and the tally of an ensemble, or the error. It never asserts, so that ranks may call it.
struct Study {
  Table table;
  std::string outcome;

  bool operator==(const Study&) const = default;
};
Study study_of(const gpualgo_context_t* context, const ps_model_t* model, int64_t runs, int64_t steps,
               ps_totals_options_t totals_options = {}, ps_ensemble_options_t options = {});

}  // namespace testing
