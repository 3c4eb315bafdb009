#include "ps/model/system_kind.hpp"

#include "ps/model/active_rule.hpp"
#include "ps/model/cooperative_rule.hpp"
#include "ps/model/probabilistic_rule.hpp"
#include "ps/model/spiking_rule.hpp"

namespace gpualgo::ps {

std::span<const KindTraits> system_kinds() {
  static constexpr KindTraits kKinds[] = {
      {SystemKind::active_membranes, kActiveModelName, kActiveModelName, "membrane_division_model.pli",
       find_active_flaw, active_normal_form, describe_active_rule},
      {SystemKind::tissue_division, "tissue_psystems", "tissue_division", "tissue_division_model.pli", find_tissue_flaw,
       cooperative_normal_form, describe_cooperative_rule},
      {SystemKind::tissue_separation, "TSCS", "tissue_separation", "tissue_separation_model.pli", find_tissue_flaw,
       cooperative_normal_form, describe_cooperative_rule},
      {SystemKind::transition, "transition", "transition", "transition_model.pli", find_transition_flaw,
       cooperative_normal_form, describe_cooperative_rule},
      {SystemKind::symport_antiport, "symport_antiport", "", "", find_symport_flaw, cooperative_normal_form,
       describe_cooperative_rule},
      {SystemKind::infinite_environment, "infEnv_symport_antiport", "", "", find_infinite_environment_flaw,
       cooperative_normal_form, describe_cooperative_rule},
      {SystemKind::probabilistic, "probabilistic", "probabilistic", "pdp_model.pli", find_probabilistic_flaw,
       cooperative_normal_form, describe_probabilistic_rule},
      {SystemKind::spiking, "spiking_psystems", "", "", find_spiking_flaw, cooperative_normal_form,
       describe_spiking_rule},
  };
  return kKinds;
}

}  // namespace gpualgo::ps
