// The rules and neurons of spiking systems. `[a*c --> a*p]'h` fires, and with p = 0 it forgets.
#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "ps/model/model_flaw.hpp"

namespace gpualgo::ps {

inline constexpr std::string_view kSpike = "a";
// The label of membrane 0 in a spiking system that is read from a file.
inline constexpr std::string_view kSpikingRootLabel = "environment";

// The entries of KindTraits.
const char* find_spiking_flaw(const GeneralRule& rule);
std::string describe_spiking_rule(const Model& model, const GeneralRule& rule);

// The size of a multiset of spikes.
inline int64_t spikes_in(TermSpan terms) { return terms.empty() ? 0 : saturated(terms[0].count); }

std::optional<ModelFlaw> find_spiking_model_flaw(const Model& model);

}  // namespace gpualgo::ps
