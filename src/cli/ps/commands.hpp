// gpualgo ps ...
#pragma once

#include "command.hpp"

namespace cli {

Command ps_run_command();

inline CommandGroup ps_commands() { return {"ps", "Simulate P systems with active membranes", {ps_run_command()}}; }

}  // namespace cli
