// What can be wrong with a whole model, although each of its rules is valid alone.
#pragma once

#include <optional>
#include <span>
#include <string>

#include "ps/model/model.hpp"

namespace gpualgo::ps {

struct ModelFlaw {
  std::string cause;
  RuleId rule = kNoRule;  // kNoRule for a flaw in the membranes.
};

// Why the model's kind does not allow these membranes, as a sentence for the user; null if it does.
const char* find_structure_flaw(const Model& model, std::span<const InitialMembrane> membranes);

// The model must have a membrane.
std::optional<ModelFlaw> find_model_flaw(const Model& model);
std::string describe(const Model& model, const ModelFlaw& flaw);
// Fails with GPUALGO_INVALID_ARGUMENT.
void require_no_flaw(const Model& model);

}  // namespace gpualgo::ps
