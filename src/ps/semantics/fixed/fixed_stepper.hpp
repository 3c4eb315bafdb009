// Steps a simulation through Runs. Converting a configuration to counts and back costs more than a step does, so this
// stepper takes many steps at once where nobody watches each.
#pragma once

#include <memory>

#include "ps/semantics/fixed/fixed_system.hpp"

namespace gpualgo::ps {

std::unique_ptr<Stepper> make_fixed_stepper(const FixedSystem& system, const StepperSetting& setting);

}  // namespace gpualgo::ps
