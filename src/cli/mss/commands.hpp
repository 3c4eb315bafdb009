#pragma once

#include "command.hpp"

namespace cli {

CommandGroup mss_commands();

}  // namespace cli
