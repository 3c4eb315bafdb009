// The search without an index. It scores every row in float32, which is several times as fast as the exact sum, and
// computes exact keys only for the rows that rounding leaves in doubt. docs/internals/knn.md derives the margins.
#pragma once

#include <span>
#include <vector>

#include "knn/backends/searcher.hpp"

namespace gpualgo::knn {

// Whether search_by_floats() can search these rows, and should beat search_exhaustively().
bool suits_float_filter(const IndexedRows& indexed, int64_t queries, int64_t neighbors);

// Searches for these queries of the batch. Returns those that it gave up, because float32 cannot hold their values or
// tell their neighbours apart.
std::vector<int64_t> search_by_floats(const Job& job, const IndexedRows& indexed, const Batch& batch,
                                      std::span<const int64_t> queries);

}  // namespace gpualgo::knn
