// Text that lists some of a model's rows, one on each line. Blank lines and a title are passed over, and any other line
// that matches no row is an error.
#pragma once

#include <string_view>
#include <vector>

#include "core/io/input.hpp"
#include "knn/model/row_ids.hpp"
#include "knn/model/table.hpp"

namespace gpualgo::knn {

// The result points into `names`.
std::vector<std::string_view> read_row_names(Input& input, const TextColumn& names);
std::vector<int64_t> read_row_ids(Input& input, const RowIds& ids);

}  // namespace gpualgo::knn
