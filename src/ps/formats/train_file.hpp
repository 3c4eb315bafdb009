// Files of input spikes.
#pragma once

#include <vector>

#include "core/io/input.hpp"
#include "ps/model/network.hpp"

namespace gpualgo::ps {

// The file is one of:
// - a table with the columns step and spikes, in that order or with titles;
// - one column or one row of counts, for the steps from 1 on;
// - one column or row under a title such as "step" or "spike time", which lists the steps that have one spike;
// - a line such as 0110, with one digit for each step.
std::vector<InputSpikes> read_train(Input& input);

}  // namespace gpualgo::ps
