// The rules and environments of probabilistic systems. A rule is a skeleton rule, `u [v]'h --> w [x]'h`, or a move
// between the children of a membrane, `[[x]'e --> [y]'f]'h`. Only a move has `children`.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "ps/model/model_flaw.hpp"

namespace gpualgo::ps {

// The entries of KindTraits.
const char* find_probabilistic_flaw(const GeneralRule& rule);
std::string describe_probabilistic_rule(const Model& model, const GeneralRule& rule);

// The environment of a membrane: the one that its label names, or else its parent's. A child of the root that names
// none is the environment that has its own label. The root has kNoLabel.
inline LabelId environment_within(const InitialMembrane& membrane, LabelId of_parent) {
  if (membrane.environment != kNoLabel) return membrane.environment;
  return membrane.parent == 0 ? membrane.label : of_parent;
}
// The environment of each of the model's membranes. In a model of another kind, all are kNoLabel.
std::vector<LabelId> environments_of(const Model& model);

// "1,101"
std::string full_label(const Model& model, LabelId label, LabelId environment);
// "membrane 1 of environment 101", for messages.
std::string describe_membrane(const Model& model, LabelId label, LabelId environment);

std::optional<ModelFlaw> find_probabilistic_model_flaw(const Model& model);

}  // namespace gpualgo::ps
