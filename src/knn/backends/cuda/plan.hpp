// How the cuda back end divides its work. No CUDA header is included, so tests need no GPU.
#pragma once

#include <cstdint>
#include <optional>
#include <vector>

#include "knn/backends/tuning.hpp"
#include "knn/model/indexed_rows.hpp"

namespace gpualgo::knn {

// The ways to rule rows out before refining the rest. A query that one filter gives up on goes to next_filter().
enum class GpuFilter {
  fp16,
  bytes,
  manhattan,
  tree,
  marked_tiles,  // Exact tiles of only the rows that pass the last cutoff of some query.
  exact_tiles,
  none,
};

// Whether the filter compares scores of rounded points with cutoffs.
GPUALGO_HOST_DEVICE constexpr bool scores_rows(GpuFilter filter) { return filter <= GpuFilter::manhattan; }

GpuFilter first_filter(const IndexedRows& indexed);
GpuFilter next_filter(GpuFilter filter);

// One thread keeps a query's whole list, so a tree loses to exact tiles for a large k and few queries.
bool tree_pays(int64_t rows, int64_t queries, int64_t k);

// The bytes of a scoring filter's point.
int64_t point_bytes(GpuFilter filter, int64_t width);

// How one device holds its rows. A single shard stays on the device. Several are uploaded in turn for each batch.
struct DevicePlan {
  int64_t shards;
  int64_t working_bytes;
};

// The most rows of this kind that `budget` holds as one shard.
int64_t rows_per_shard(const IndexedRows& indexed, int64_t budget);
// Fails with the amount needed if `budget` cannot hold the smallest shard.
DevicePlan plan_device(const IndexedRows& indexed, int64_t budget);

// A filter goes through the rows in stages. Every row of the first stage is a candidate. Each later stage is filtered
// by the k best rows before it, and is a fixed multiple of those earlier rows, so it leaves about that multiple of k
// candidates. Example: for 1,000 queries in 10,000 rows with k = 10, the stages end at 128, 512, 2048, 8192 and 10000.
struct Stages {
  std::vector<int64_t> ends;  // Positions. All but the last are multiples of a tile.
  int64_t capacity = 0;       // A query with more candidates at one time is given up.
  int cutoff_threads = 0;     // The block size of raise_cutoffs().
  int refining_threads = 0;   // The block size of refine(); 0 calls for refine_long_lists().
};

Stages plan_stages(GpuFilter filter, int64_t rows, int64_t queries, int64_t k);

// A scoring filter follows the row of this rank among those seen, which is very unlikely to be nearer than the k-th of
// all rows. Example: with k = 10,000 and a hundredth of the rows seen, the rank is 154.
int64_t guessed_rank(int64_t k, int64_t seen, int64_t rows);

struct SearchSize {
  int64_t rows, width, k;
  int64_t working_bytes;
};

// A batch holds its queries and their lists, in at most half of the working memory. A filter takes a batch in passes,
// whose candidates fit the rest. Both finish soon, so that cancelling is prompt.
int64_t queries_per_batch(GpuFilter filter, const SearchSize& size);
int64_t queries_per_pass(GpuFilter filter, const SearchSize& size, int64_t batch);

// The stages of a scoring filter with all the room for candidates that pays, for a pass of `queries` that it gave up
// on. There are none if that room would not be much more than before.
std::optional<Stages> plan_second_try(GpuFilter filter, const SearchSize& size, int64_t batch, int64_t queries);

// These two are for the thread, block and column strategies.
inline int threads_per_block(const knn_query_options_t& options) {
  constexpr int kDefault = 256;
  return options.threads_per_block != 0 ? static_cast<int>(options.threads_per_block) : kDefault;
}
int64_t rows_per_launch(const knn_query_options_t& options, int64_t queries, int64_t width);

// Row tiles for each block of the tensor-core filter, such that the last round of blocks ends soonest.
int tiles_per_block(int64_t row_tiles, int64_t query_tiles, int64_t steps, int multiprocessors);

}  // namespace gpualgo::knn
