// gpualgo knn.
#pragma once

#include "command.hpp"

namespace cli {

CommandGroup knn_commands();

}  // namespace cli
