#include "knn/backends/cpu/tasks.hpp"

#include <algorithm>
#include <vector>

#include "core/call/parallel.hpp"
#include "knn/backends/tuning.hpp"

namespace gpualgo::knn {
namespace {

// Each task pairs one group of the queries with one chunk of the rows.
struct TaskGrid {
  int64_t groups;
  int64_t chunks;
};

TaskGrid plan_tasks(int64_t threads, const Batch& batch, int64_t queries, int64_t most_queries, int64_t rows,
                    int64_t tiles) {
  int64_t groups = std::max(ceil_div(queries, most_queries), std::min(threads, queries / kFewestTaskQueries));
  if (groups > threads) groups = std::min(queries, round_up(groups, threads));
  const int64_t values = rows * batch.queries.width;
  const int64_t useful_chunks =
      std::min({values / kFewestChunkValues,
                rows / (kFewestChunkRowsPerNeighbor * batch.collector.expected_neighbors()), tiles});
  // Each group reads every row. If the rows come from main memory, it is faster to divide the rows than the queries.
  while (values > kMostCachedValues && groups <= threads && groups % 2 == 0 && queries <= groups / 2 * most_queries &&
         threads <= groups / 2 * useful_chunks) {
    groups /= 2;
  }
  return {groups, std::max<int64_t>(1, std::min(threads / groups, useful_chunks))};
}

}  // namespace

void for_each_task(const Job& job, const Batch& batch, std::span<const int64_t> queries, int64_t most_queries,
                   int64_t rows, int64_t tile_rows, const std::function<void(const Task&)>& scan) {
  const int64_t count = std::ssize(queries);
  if (count == 0) return;
  const int64_t tiles = ceil_div(rows, tile_rows);
  const TaskGrid grid = plan_tasks(job.threads(), batch, count, most_queries, rows, tiles);

  // Groups of whole vectors of queries leave no lane idle.
  const bool is_ample = most_queries % kTaskQueryStep == 0 && count >= 4 * kTaskQueryStep * grid.groups;
  const int64_t step = is_ample ? kTaskQueryStep : 1;
  const auto start_of = [&](int64_t group) {
    return std::min(count, split_point(ceil_div(count, step), grid.groups, group) * step);
  };

  // The first chunk of the rows goes straight to the batch's collector.
  std::vector<std::unique_ptr<Collector>> later_chunks(grid.chunks - 1);
  for (auto& partial : later_chunks) partial = batch.collector.make_partial(count);
  parallel_for(job, grid.groups * grid.chunks, [&](int64_t task, int) {
    const int64_t chunk = task % grid.chunks;
    const int64_t first = start_of(task / grid.chunks);
    const int64_t end = start_of(task / grid.chunks + 1);
    batch.report(job, batch.queries.rows - count + first);
    std::vector<QueryCollector> collectors;
    collectors.reserve(end - first);
    for (int64_t i = first; i < end; ++i) {
      collectors.emplace_back(chunk == 0 ? batch.collector : *later_chunks[chunk - 1], chunk == 0 ? queries[i] : i,
                              batch.allowed);
    }
    scan({queries.subspan(first, end - first), collectors, split_point(tiles, grid.chunks, chunk) * tile_rows,
          std::min(rows, split_point(tiles, grid.chunks, chunk + 1) * tile_rows)});
    for (const QueryCollector& collector : collectors) {
      job.poll();
      collector.finish();
    }
  });
  for (const auto& partial : later_chunks) batch.collector.merge(job, *partial, queries, 0);
}

}  // namespace gpualgo::knn
