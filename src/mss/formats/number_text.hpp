// Series and matrices in text.
#pragma once

#include <cstdint>
#include <string_view>

#include "core/input.hpp"
#include "mss/formats/decimals.hpp"

namespace gpualgo::mss {

enum class Arrangement { series, matrix };

// Numbers between white space, commas or semicolons. `#` starts a comment, and leading lines without any number are
// titles. `decimal_mark` is as in mss_file_options_t. Returns the length of a matrix's rows.
int64_t read_loose_numbers(Input& input, Arrangement arrangement, char decimal_mark, DecimalList& out);

// One column of a CSV or TSV table.
void read_column(Input& input, std::string_view column, DecimalList& out);

}  // namespace gpualgo::mss
