#include "ps/model/model_flaw.hpp"

#include <algorithm>

#include "core/error.hpp"
#include "ps/model/cooperative_rule.hpp"
#include "ps/model/probabilistic_rule.hpp"
#include "ps/model/spiking_rule.hpp"

namespace gpualgo::ps {

const char* find_structure_flaw(const Model& model, std::span<const InitialMembrane> membranes) {
  if (has_fixed_structure(model.kind)) {
    const auto same_place = [&](const InitialMembrane& one, const InitialMembrane& other) {
      return one.parent == other.parent && one.label == other.label &&
             (model.kind != SystemKind::spiking || one.charge == Charge::neutral);
    };
    return std::ranges::equal(membranes, model.membranes, same_place)
               ? nullptr
               : "a probabilistic or spiking system must keep its membranes, in their order";
  }
  return root_is_environment(model.kind) ? find_flaw_in_environment(model, membranes) : nullptr;
}

std::optional<ModelFlaw> find_model_flaw(const Model& model) {
  if (model.kind == SystemKind::probabilistic) return find_probabilistic_model_flaw(model);
  if (model.kind == SystemKind::spiking) return find_spiking_model_flaw(model);
  return root_is_environment(model.kind) ? find_cooperative_model_flaw(model) : std::nullopt;
}

std::string describe(const Model& model, const ModelFlaw& flaw) {
  return flaw.rule == kNoRule ? flaw.cause : formatted("{}: {}", flaw.cause, excerpt(describe_rule(model, flaw.rule)));
}

void require_no_flaw(const Model& model) {
  if (const std::optional<ModelFlaw> flaw = find_model_flaw(model)) {
    fail(GPUALGO_INVALID_ARGUMENT, "{}", describe(model, *flaw));
  }
}

}  // namespace gpualgo::ps
