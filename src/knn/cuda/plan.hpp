// How the cuda back end divides its work. Free of CUDA's headers, so that tests without a GPU reach it.
#pragma once

#include <cstdint>
#include <vector>

#include "knn/backend.hpp"

namespace gpualgo::knn {

// What rules rows out before their defined distances are computed. A query that one gives up on goes to the next.
enum class Filter { halves, exact_tiles, none };

Filter first_filter(const Space& space);

// One device's rows. With one part they stay on the device; more are uploaded in turn for each batch.
struct DevicePlan {
  int64_t parts;
  int64_t working_bytes;
};

// Fails with the amount needed if `budget` cannot hold the smallest part.
DevicePlan plan_device(const Space& space, int64_t budget);

// The first stage's rows all survive. Each later one is filtered by the k best before it, and is a fixed multiple of
// those rows, so it leaves about that multiple of k survivors.
struct Stages {
  std::vector<int64_t> ends;  // Positions, all but the last at multiples of a tile.
  int64_t capacity = 0;       // A query with more survivors at one time is given up.
  int narrowing_threads = 0;
  int refining_threads = 0;
};

// Up to this many queries are bound by reading the rows, not by arithmetic.
inline constexpr int64_t kFewQueries = 32;

Stages plan_stages(Filter filter, int64_t rows, int64_t queries, int64_t k);

// Few enough to finish soon, so that cancellation is prompt.
int64_t timely_queries(Filter filter, int64_t rows, int64_t width);
// As few, and within the working memory.
int64_t queries_per_pass(Filter filter, int64_t rows, int64_t width, int64_t k, int64_t working_bytes);
int64_t rows_per_launch(const Mapping& mapping, int64_t queries, int64_t width);

// Row tiles for each block of the tensor-core filter, such that the last round of blocks ends soonest.
int tiles_per_block(int64_t row_tiles, int64_t query_tiles, int64_t steps, int multiprocessors);

}  // namespace gpualgo::knn
