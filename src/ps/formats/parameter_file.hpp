// Files of values for the globals of a P-Lingua program.
#pragma once

#include <functional>
#include <string>
#include <string_view>

#include "core/io/input.hpp"

namespace gpualgo::ps {

// Whether the program sets a global of this name, which has no indices.
using IsGlobal = std::function<bool(std::string_view name)>;

// Reads lines such as `rate = 0.25`, or a table of names and values. Returns them as P-Lingua assignments, each on the
// line that it has in the file, so that later messages name the right place. Lines above the first parameter are a
// title, unless they start with the name of a global.
std::string read_parameter_file(Input& input, const IsGlobal& is_global);

}  // namespace gpualgo::ps
