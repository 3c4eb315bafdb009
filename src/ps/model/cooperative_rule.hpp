// The kinds whose rules are cooperative, with several objects on the left: tissue, transition and symport/antiport
// systems. This says which rules and membrane structures each allows.
#pragma once

#include <optional>
#include <span>
#include <string>

#include "ps/model/model_flaw.hpp"

namespace gpualgo::ps {

// The entries of KindTraits. In the normal form a rule has `right`, every membrane has its label, and the left side
// of an exchange is not empty.
const char* find_tissue_flaw(const GeneralRule& rule);
const char* find_transition_flaw(const GeneralRule& rule);
const char* find_symport_flaw(const GeneralRule& rule);
const char* find_infinite_environment_flaw(const GeneralRule& rule);
GeneralRule cooperative_normal_form(GeneralRule rule);
std::string describe_cooperative_rule(const Model& model, const GeneralRule& rule);

// The flaw of a rule whose membranes lack a label or change it, or that is an exchange.
const char* find_label_flaw(const GeneralRule& rule);

bool changes_a_charge(const GeneralRule& rule);

// Whether the environment never runs out of the object.
bool is_unlimited(const Model& model, ObjectId object);

// The first rule that separates, if the model has neither alphabet; else kNoRule.
RuleId separation_without_alphabets(const Model& model);

// For the kinds here whose root is the environment, the parts of find_structure_flaw() and find_model_flaw().
const char* find_flaw_in_environment(const Model& model, std::span<const InitialMembrane> membranes);
std::optional<ModelFlaw> find_cooperative_model_flaw(const Model& model);

}  // namespace gpualgo::ps
