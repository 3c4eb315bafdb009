// Changes that a host program makes to a configuration between steps. None depends on the kind of P system.
#pragma once

#include <cstdint>

#include "ps/model/configuration.hpp"

namespace gpualgo::ps {

// Objects for every membrane with `label` or, if that is kNoLabel, for the one numbered `membrane`.
struct Addition {
  LabelId label = kNoLabel;
  int64_t membrane = 0;
  Multiset objects;
};

// The configuration with the objects added. Populations stay in their stores, so with ranks this is collective.
// Fails if no membrane is chosen, or if a count would pass 2^127 - 1.
Configuration with_addition(const Job& job, const Model& model, const Configuration& configuration,
                            const Addition& addition);

// These translate a host's names into the numbers of `model`, and fail on a name that the model lacks.
LabelId known_label(const Model& model, std::string_view name);
// An addition without objects yet. In a probabilistic system, the label "h,e" chooses one membrane.
Addition addition_to(const Model& model, std::string_view label);
Multiset known_objects(const Model& model, TermSpan terms, const Names& names);
// The initial configuration of `source`.
Configuration known_configuration(const Model& model, const Model& source, TermSpan environment);

}  // namespace gpualgo::ps
