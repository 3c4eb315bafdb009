#include "knn/cuda/plan.hpp"

#include <algorithm>

#include "knn/cuda/half_points.hpp"

namespace gpualgo::knn {
namespace {

constexpr int64_t kMostWorkingBytes = 512 << 20;
// In one or two columns, neighbours are closer than half precision can tell, and defined distances are cheap.
constexpr int64_t kFewColumns = 2;

// Values (pairs times columns) that take a small part of a second.
constexpr int64_t kFilteredValuesPerPass = int64_t{1} << 44;
constexpr int64_t kExactValuesPerPass = int64_t{1} << 38;
constexpr int64_t kMappedValuesPerLaunch = int64_t{1} << 33;
constexpr int64_t kValuesPerThread = 1 << 20;

int64_t half_bytes(int64_t width) { return 2 * kStepColumns * steps_for(width); }

// Its values as given, as float64 and as halves; its list; its survivors; and a few numbers.
int64_t bytes_per_query(int64_t width, int64_t k, int64_t capacity) {
  return 16 * width + half_bytes(width) + k * int64_t{sizeof(Neighbor)} + 4 * capacity + 64;
}

[[noreturn]] void refuse(const char* purpose, int64_t needed, int64_t budget) {
  fail(GPUALGO_OUT_OF_MEMORY, "{} needs {} bytes ({}) of device memory, but only {} can be used for it", purpose,
       needed, describe_bytes(needed), describe_bytes(budget));
}

}  // namespace

Filter first_filter(const Space& space) {
  const int64_t width = space.rows.width;
  const bool suits = has_embedding(space.metric) && space.nominal == nullptr;
  return suits && width > kFewColumns && width <= HalfGrid::kWidest ? Filter::halves : Filter::exact_tiles;
}

DevicePlan plan_device(const Space& space, int64_t budget) {
  const int64_t width = space.rows.width;
  const int64_t working = std::min(budget / 2, kMostWorkingBytes);
  const int64_t per_row = space.rows.row_bytes() + (first_filter(space) == Filter::halves ? half_bytes(width) + 4 : 0);
  const int64_t per_column = 9;  // Its origin and its nominal flag.
  const int64_t tiles = (budget - working - per_column * width) / (per_row * kTileRows);
  if (tiles < 1) refuse("the smallest part of the rows", 2 * (per_row * kTileRows + per_column * width), budget);
  const int64_t part_rows = std::min(tiles, Scatter::kMostRows / kTileRows) * kTileRows;
  return {ceil_div(space.rows.rows, part_rows), working};
}

Stages plan_stages(Filter filter, int64_t rows, int64_t queries, int64_t k) {
  // Launches cost few queries more than survivors do, so they take fewer and longer stages.
  const bool few = queries <= kFewQueries;
  const int64_t growth = few && k <= 32 ? 32 : 4;
  Stages stages{.refining_threads = few ? 512 : k <= 16 ? 64 : 128};
  int64_t end = filter == Filter::none ? rows : round_up(std::max<int64_t>(2 * k, few ? 1024 : 1), kTileRows);
  for (; end < rows; end *= growth) stages.ends.push_back(end);
  stages.ends.push_back(rows);
  // The constant lets a whole tight cluster survive.
  if (stages.ends.size() > 1) stages.capacity = std::min(rows, 4096 + 4 * growth * k);
  return stages;
}

int64_t timely_queries(Filter filter, int64_t rows, int64_t width) {
  const int64_t values = filter == Filter::halves ? kFilteredValuesPerPass : kExactValuesPerPass;
  return std::max<int64_t>(values / saturating_product(rows, width + kStepColumns), kTileQueries);
}

int64_t queries_per_pass(Filter filter, int64_t rows, int64_t width, int64_t k, int64_t working_bytes) {
  // A last, short pass may take the other schedule.
  const int64_t capacity =
      std::max(plan_stages(filter, rows, 1, k).capacity, plan_stages(filter, rows, kInt64Max, k).capacity);
  const int64_t each = bytes_per_query(width, k, capacity);
  const int64_t padding = filter == Filter::halves ? kTileQueries * (half_bytes(width) + 4) : 0;
  if (each + padding > working_bytes) refuse("one query with its neighbours", each + padding, working_bytes);
  // The mappings bound their launches by rows instead.
  const int64_t timely = filter == Filter::none ? kInt64Max : timely_queries(filter, rows, width);
  const int64_t count = std::min((working_bytes - padding) / each, timely);
  return count > kTileQueries ? count / kTileQueries * kTileQueries : count;
}

int64_t rows_per_launch(const Mapping& mapping, int64_t queries, int64_t width) {
  const int64_t threads = mapping.strategy == KNN_STRATEGY_BLOCK ? mapping.threads_per_block : 1;
  return std::max<int64_t>(1, std::min(kValuesPerThread * threads, kMappedValuesPerLaunch / queries) / (width + 8));
}

int64_t tiles_per_block(int64_t row_tiles, int64_t query_tiles, int multiprocessors) {
  constexpr int64_t kBlocksPerMultiprocessor = 16;
  const int64_t balanced = row_tiles * query_tiles / (kBlocksPerMultiprocessor * multiprocessors);
  return std::clamp<int64_t>(balanced, 1, 128);
}

}  // namespace gpualgo::knn
