#include "knn/run/segment_search.hpp"

#include <algorithm>

#include "core/cluster/ranks.hpp"
#include "core/hardware/device.hpp"
#include "knn/backends/radius_collector.hpp"
#include "knn/backends/tuning.hpp"
#include "knn/run/backend_choice.hpp"

namespace gpualgo::knn {
namespace {

// Leaves rows that are numbered among the segment's kept rows.
void search_segment(const QueryCall& call, const Segment& segment, const Batch& batch) {
  const Job& job = call.job;
  const auto on_gpu = [&] {
    const auto rows = segment.compacted(job);
    if (batch.collector.keeps_nearest()) return rows->cuda().search(job, batch);
    search_radius_by_nearest(job, rows->cuda(), segment.rows(), batch);
  };
  if (call.stats.backend == GPUALGO_BACKEND_CUDA && search_on_gpu(call, on_gpu)) return;
  if (segment.kept == nullptr || segment.rows() < segment.stored_rows() / kMostRowsPerAllowedRow) {
    return segment.compacted(job)->searcher(job, call.stats.backend).search(job, batch);
  }
  const RowSet& kept = segment.kept->rows;
  segment.all->searcher(job, call.stats.backend).search(job, batch.into(batch.collector, &kept));
  for (int64_t query = 0; query < batch.queries.rows; ++query) {
    for (Neighbor& neighbor : batch.collector.found(query)) neighbor.row = kept.rank(neighbor.row);
  }
}

}  // namespace

void choose_call_backend(const QueryCall& call, const Queries& queries) {
  call.model.table().partition.require_same_ranks(call.job);
  const Segment& largest = *std::ranges::max_element(call.model.segments(), {}, &Segment::rows);
  // With removed rows, the estimate counts only as many queries as would cost the same among all rows.
  int64_t count = queries.count();
  if (largest.kept != nullptr) {
    count = count < kQueriesWorthCopyingForGpu ? 0 : count / ceil_div(largest.stored_rows(), largest.rows());
    if (count == 0 && call.job.backend() == GPUALGO_BACKEND_AUTO && call.options.strategy == KNN_STRATEGY_TUNED) {
      call.stats.backend = GPUALGO_BACKEND_CPU;
      return;
    }
  }
  call.stats.backend = choose_backend(call.job, *largest.all, count, queries.rows.memory, call.options.strategy);
}

void search_segments(const QueryCall& call, const Batch& batch) {
  const std::span<const Segment> segments = call.model.segments();
  if (segments[0].rows() == 0) return batch.collector.clear(batch.queries.rows);
  search_segment(call, segments[0], batch);
  if (segments.size() == 1) return;
  const std::unique_ptr<Collector> partial = batch.collector.make_partial(batch.queries.rows);
  int64_t first = segments[0].rows();
  for (const Segment& segment : segments.subspan(1)) {
    search_segment(call, segment, batch.into(*partial));
    batch.collector.merge(call.job, *partial, batch.all_queries(), first);
    first += segment.rows();
  }
}

bool search_on_gpu(const QueryCall& call, const std::function<void()>& search) {
  if (call.options.strategy != KNN_STRATEGY_TUNED) {
    search();  // Only a GPU has these strategies, so there is nothing to fall back on.
    return true;
  }
  if (try_on_device(call.job, search)) return true;
  call.stats.backend = GPUALGO_BACKEND_CPU;
  call.stats.shards = 1;
  return false;
}

int64_t batch_size(const Job& job, const Queries& queries, double request, int64_t bytes_each) {
  bytes_each += 2 * 8 * queries.rows.width;
  job.require_memory(bytes_each, "one query with its neighbours");
  const int64_t budget =
      std::min(job.memory_limit() / 4, rank_count(job) > 1 ? kMostBatchBytesWithRanks : kMostBatchBytes);
  struct RankCall {
    double request;
    int64_t queries, partitioned, size;
  };
  const RankCall mine{request, queries.count(), queries.partition != nullptr,
                      std::clamp<int64_t>(budget / bytes_each, 1, kMostBatchQueries)};
  int64_t size = mine.size;
  for (const RankCall& call : gather_values(job, mine)) {
    if (call.queries != mine.queries || call.request != request || call.partitioned != mine.partitioned) {
      fail(GPUALGO_INVALID_ARGUMENT, "the ranks differ in their queries or in k or the radius; all must pass the same");
    }
    size = std::min(size, call.size);
  }
  return size;
}

void fail_overflow(int64_t query, int64_t row) {
  fail(GPUALGO_OVERFLOW, "the distance from query {} to row {} (counted from 0) overflows float64; scale the data",
       query, row);
}

}  // namespace gpualgo::knn
