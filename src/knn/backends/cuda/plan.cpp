#include "knn/backends/cuda/plan.hpp"

#include <algorithm>
#include <tuple>

#include "core/hardware/device.hpp"
#include "knn/backends/cuda/byte_points.hpp"
#include "knn/backends/cuda/fp16_points.hpp"
#include "knn/backends/cuda/tree.hpp"

namespace gpualgo::knn {
namespace {

constexpr int64_t kSortBytes = 28;      // For each item: its key and number twice, and the sort's own counts.
constexpr int64_t kBytesPerColumn = 9;  // A column's origin and its nominal flag.
constexpr int64_t kCandidateBytes = 8;

int64_t working_bytes_within(int64_t budget) { return std::min(budget / 2, kMostGpuWorkingBytes); }

int64_t bytes_per_row(const IndexedRows& indexed) {
  constexpr int64_t kMarkingBytes = 3;  // A mark, and half of a place in the list of marked rows.
  const GpuFilter filter = first_filter(indexed);
  const int64_t bytes = indexed.values.row_bytes();
  if (filter == GpuFilter::tree) {
    // There are at most four nodes for the points of a full leaf.
    const int64_t point = 8 * padded_tree_width(indexed.values.width);
    return bytes + point + 4 + 4 * (2 * point + 4) / kGpuLeafPoints + kSortBytes;
  }
  if (!scores_rows(filter)) return bytes;
  return bytes + kMarkingBytes + (filter == GpuFilter::bytes ? 0 : point_bytes(filter, indexed.values.width) + 4);
}

// For the whole batch, a query needs its values as given and as float64, its list and a few numbers.
int64_t batch_bytes_per_query(const SearchSize& size) {
  return 16 * size.width + size.k * int64_t{sizeof(Neighbor)} + 16;
}

// In a pass of `queries` queries, each needs its point, its candidates and a few numbers.
int64_t pass_bytes_per_query(GpuFilter filter, const SearchSize& size, int64_t queries) {
  if (filter == GpuFilter::tree) return kSortBytes + 12 * size.k;  // Its heap, unless shared memory holds that.
  const Stages stages = plan_stages(filter, size.rows, queries, size.k);
  const int64_t candidate = kCandidateBytes + (stages.refining_threads == 0 ? int64_t{sizeof(Neighbor)} : 0);
  return point_bytes(filter, size.width) + candidate * stages.capacity + 48;
}

int64_t padding_bytes(GpuFilter filter, int64_t width) {
  return point_bytes(filter, width) > 0 ? kTileQueries * (point_bytes(filter, width) + 4) : 0;
}

int64_t room_for_pass(GpuFilter filter, const SearchSize& size, int64_t batch) {
  return size.working_bytes - batch * batch_bytes_per_query(size) - padding_bytes(filter, size.width);
}

int64_t queries_between_polls(GpuFilter filter, const SearchSize& size) {
  if (filter == GpuFilter::tree) return ceil_div(kTreeNeighborsBetweenPolls, size.k + kGpuLeafPoints);
  int64_t values = scores_rows(filter) ? kTensorValuesBetweenPolls : kExactValuesBetweenPolls;
  if (filter == GpuFilter::manhattan) values = kManhattanValuesBetweenPolls;
  return std::max<int64_t>(values / saturating_product(size.rows, size.width + kStepColumns), kTileQueries);
}

int64_t in_whole_tiles(int64_t queries) {
  return queries > kTileQueries ? queries / kTileQueries * kTileQueries : std::max<int64_t>(queries, 1);
}

[[noreturn]] void refuse(const char* purpose, int64_t needed, int64_t budget) {
  throw DeviceFailure(GPUALGO_OUT_OF_MEMORY,
                      formatted("{} needs {} bytes ({}) of device memory, but only {} can be used for it", purpose,
                                needed, describe_bytes(needed), describe_bytes(budget)));
}

}  // namespace

GpuFilter first_filter(const IndexedRows& indexed) {
  const int64_t width = indexed.values.width;
  if (indexed.nominal != nullptr) return GpuFilter::exact_tiles;
  if (!uses_products(indexed.metric) && width <= kMostGpuTreeColumns &&
      indexed.values.rows >= (width <= kWidthAlwaysKdTree ? kFewestIndexedRows : kGpuTreeRowsOverFilter << 2 * width)) {
    return GpuFilter::tree;
  }
  if (width <= kMostColumnsWithoutFilter) return GpuFilter::exact_tiles;
  if (indexed.metric == KNN_METRIC_MANHATTAN && width <= ByteQuantizer::kWidestManhattan) return GpuFilter::manhattan;
  if (indexed.metric == KNN_METRIC_EUCLIDEAN && bytes_of(indexed.values.type) == 1 &&
      width <= ByteQuantizer::kWidestEuclidean) {
    return GpuFilter::bytes;
  }
  return has_embedding(indexed.metric) && width <= Fp16Quantizer::kWidest ? GpuFilter::fp16 : GpuFilter::exact_tiles;
}

GpuFilter next_filter(GpuFilter filter) {
  if (scores_rows(filter)) return GpuFilter::marked_tiles;
  return filter < GpuFilter::exact_tiles ? GpuFilter::exact_tiles : GpuFilter::none;
}

bool tree_pays(int64_t rows, int64_t queries, int64_t k) {
  return rows >= kFewestGpuTreeRowsPerNeighbor * k && k <= kMostTreeNeighbors &&
         (k <= kMostNeighborsAlwaysForTree || rows * queries >= kPairsPerTreeNeighbor * k);
}

int64_t point_bytes(GpuFilter filter, int64_t width) {
  if (filter == GpuFilter::fp16) return 2 * kStepColumns * steps_for(width);
  if (filter == GpuFilter::bytes) return kChunkColumns * chunks_for(width);
  return filter == GpuFilter::manhattan ? round_up(width, kWordColumns) : 0;
}

int64_t rows_per_shard(const IndexedRows& indexed, int64_t budget) {
  const int64_t room = budget - working_bytes_within(budget) - kBytesPerColumn * indexed.values.width;
  return std::min(room / bytes_per_row(indexed), RowPermutation::kMostRows) / kTileRows * kTileRows;
}

DevicePlan plan_device(const IndexedRows& indexed, int64_t budget) {
  const int64_t shard_rows = rows_per_shard(indexed, budget);
  if (shard_rows < 1) {
    refuse("the smallest part of the rows",
           2 * (bytes_per_row(indexed) * kTileRows + kBytesPerColumn * indexed.values.width), budget);
  }
  return {ceil_div(indexed.values.rows, shard_rows), working_bytes_within(budget)};
}

int64_t guessed_rank(int64_t k, int64_t seen, int64_t rows) {
  const double share = static_cast<double>(seen) / static_cast<double>(rows);
  const double mean = share * static_cast<double>(k);
  const double rank = mean + kGuessDeviations * std::sqrt(mean * (1 - share)) + kSpareGuessedRanks;
  return std::min(k, static_cast<int64_t>(std::ceil(rank)));
}

Stages plan_stages(GpuFilter filter, int64_t rows, int64_t queries, int64_t k) {
  const bool few = queries <= kFewQueries;
  const bool scores = scores_rows(filter);
  int64_t growth = few && k <= kMostNeighborsForFastGrowth ? kStageGrowthForFew : kStageGrowth;
  if (few && scores) growth *= kScoringGrowthFactorForFew;
  const int64_t least_first = !few ? 1 : (scores ? kFirstScoringStageForFew : kFirstExactStageForFew);
  // Each query gets one block, so the block is large if there are few queries or long lists.
  Stages stages{.cutoff_threads = k > 128 ? 256 : 32, .refining_threads = k <= 16 && !few ? 64 : 128};
  if (few || k > 1024) stages.cutoff_threads = 1024;
  if (few && (!scores || k > 128)) stages.refining_threads = 512;
  if (scores && k >= kFewestNeighborsInLongLists) stages.refining_threads = 0;
  int64_t end = filter == GpuFilter::none ? rows : round_up(std::max(scores ? 1 : 2 * k, least_first), kTileRows);
  for (; end < rows; end *= growth) stages.ends.push_back(end);
  stages.ends.push_back(rows);
  if (!scores) {
    if (stages.ends.size() > 1) stages.capacity = std::min(rows, kSpareCandidates + 4 * growth * k);
    return stages;
  }
  // The wide margins of the Manhattan filter let more rows through than the rank implies.
  const int64_t room = filter == GpuFilter::manhattan ? 4 : 2;
  stages.capacity = stages.ends[0];
  for (size_t i = 1; i < stages.ends.size(); ++i) {
    const int64_t seen = stages.ends[i - 1];
    const int64_t expected = guessed_rank(k, seen, rows) * stages.ends[i] / seen;
    stages.capacity = std::max(stages.capacity, std::min(rows, kSpareCandidates + room * expected));
  }
  return stages;
}

int64_t queries_per_batch(GpuFilter filter, const SearchSize& size) {
  const auto pass_of_one = [&](GpuFilter used) {
    return pass_bytes_per_query(used, size, 1) + padding_bytes(used, size.width);
  };
  const int64_t each = batch_bytes_per_query(size);
  const int64_t pass = std::max(pass_of_one(filter), pass_of_one(std::max(filter, GpuFilter::exact_tiles)));
  if (each + pass > size.working_bytes) refuse("one query with its neighbours", each + pass, size.working_bytes);
  const int64_t fitting = std::min(size.working_bytes / 2, size.working_bytes - pass) / each;
  // The thread, block and column strategies keep their launches short by rows_per_launch() instead.
  return in_whole_tiles(filter == GpuFilter::none ? fitting : std::min(fitting, queries_between_polls(filter, size)));
}

int64_t queries_per_pass(GpuFilter filter, const SearchSize& size, int64_t batch) {
  const int64_t room = room_for_pass(filter, size, batch);
  // A short last pass gets the stages for few queries, which need more memory for each query.
  const int64_t as_few = room / pass_bytes_per_query(filter, size, 1);
  const int64_t fitting = as_few <= kFewQueries ? as_few : room / pass_bytes_per_query(filter, size, kInt64Max);
  const int64_t most = std::min(fitting, queries_between_polls(filter, size));
  return batch <= most ? batch : in_whole_tiles(most);
}

std::optional<Stages> plan_second_try(GpuFilter filter, const SearchSize& size, int64_t batch, int64_t queries) {
  Stages stages = plan_stages(filter, size.rows, queries, size.k);
  const int64_t spare = room_for_pass(filter, size, batch) / queries - pass_bytes_per_query(filter, size, queries);
  const int64_t capacity = std::min(stages.capacity + spare / kCandidateBytes, size.rows / kRowsPerSecondTryCandidate);
  if (stages.refining_threads == 0 || capacity < 2 * stages.capacity) return std::nullopt;
  return Stages{std::move(stages.ends), capacity, std::max(stages.cutoff_threads, kSecondTryThreads),
                kSecondTryThreads};
}

int64_t rows_per_launch(const knn_query_options_t& options, int64_t queries, int64_t width) {
  const int64_t threads = options.strategy == KNN_STRATEGY_BLOCK ? threads_per_block(options) : 1;
  return std::max<int64_t>(
      1, std::min(kStrategyValuesPerThread * threads, kStrategyValuesPerLaunch / queries) / (width + 8));
}

int tiles_per_block(int64_t row_tiles, int64_t query_tiles, int64_t steps, int multiprocessors) {
  int64_t best = row_tiles;
  int64_t least_cost = kInt64Max;
  for (int64_t splits = 1; splits <= std::min<int64_t>(row_tiles, multiprocessors); ++splits) {
    const int64_t tiles = ceil_div(row_tiles, splits);
    const int64_t rounds = ceil_div(query_tiles * ceil_div(row_tiles, tiles), multiprocessors);
    const int64_t cost = rounds * (tiles * std::max(steps, kLeastTileCost) + kBlockCost);
    if (cost < least_cost) std::tie(best, least_cost) = std::pair(tiles, cost);
  }
  return static_cast<int>(best);
}

}  // namespace gpualgo::knn
