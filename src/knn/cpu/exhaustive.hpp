// Every defined distance, a row to each vector lane, so that each sum keeps its column order.
#pragma once

#include <span>

#include "knn/backend.hpp"

namespace gpualgo::knn {

// The scratch of each thread, for each column: a tile of rows and a few queries, as float64.
inline constexpr int64_t kExhaustiveBytesPerColumn = 40 * sizeof(double);

void search_exhaustively(const Job& job, const Space& space, const Batch& batch, std::span<const int64_t> queries);

}  // namespace gpualgo::knn
