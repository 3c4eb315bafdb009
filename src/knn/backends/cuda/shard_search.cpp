#include "knn/backends/cuda/shard_search.hpp"

#include <algorithm>
#include <utility>

namespace gpualgo::knn {
namespace {

// Gives the queries of a pass room for their candidates.
class CandidateBuffers {
 public:
  CandidateBuffers(const Device& device, DeviceQueries& queries, int64_t capacity)
      : counts_(device, queries.count), candidates_(device, queries.count * capacity) {
    queries.candidate_counts = counts_.data();
    queries.candidates = candidates_.data();
    queries.capacity = capacity;
  }

 private:
  DeviceBuffer<uint32_t> counts_;
  DeviceBuffer<Candidate> candidates_;
};

// Gives the queries of a pass their points and first cutoffs.
class PointBuffers {
 public:
  PointBuffers(const Device& device, const DeviceRows& rows, DeviceQueries& queries)
      : cutoffs_(device, round_up(queries.count, kTileQueries)),
        words_(device, cutoffs_.size() * point_bytes(rows.filter, rows.width) / int64_t{sizeof(uint32_t)}),
        points_(device, queries.count) {
    queries.cutoffs = cutoffs_.data();
    queries.words = words_.data();
    queries.fp16 = reinterpret_cast<uint16_t*>(words_.data());
    queries.points = points_.data();
    pack_queries(device, rows, queries);
  }

 private:
  DeviceBuffer<float> cutoffs_;
  DeviceBuffer<uint32_t> words_;
  DeviceBuffer<QueryPoint> points_;
};

}  // namespace

ShardSearch::ShardSearch(const Device& device, const SearchTask& task, const ArrayView& queries, DeviceOutput out)
    : device_(device),
      task_(task),
      rows_(task.shard.rows()),
      values_(device, queries.size()),
      lists_(device, queries.rows * task.k),
      device_status_(device, 1),
      all_{.values = values_.data(),
           .lists = lists_.data(),
           .k = task.k,
           .out = out,
           .status = device_status_.data(),
           .count = queries.rows} {
  device.fill_bytes(all_.status, 0, sizeof(SearchStatus));
  const bool on_host = queries.memory == GPUALGO_MEMORY_HOST;
  const DeviceBuffer<std::byte> uploaded(device, on_host ? queries.bytes() : 0);
  copy_in_chunks(device, uploaded.data(), queries.data, uploaded.size());
  widen_queries(device, {on_host ? uploaded.data() : queries.data, queries.rows, queries.width, queries.type},
                values_.data(), all_.status);
  task.options.strategy == KNN_STRATEGY_TUNED ? search_by_filters() : search_by_strategy();
}

void ShardSearch::search_by_strategy() {
  const int64_t step = rows_per_launch(task_.options, all_.count, rows_.width);
  for (int64_t first = 0; first < rows_.count; first += step) {
    device_.job().poll();
    run_strategy(device_, task_.options, rows_, all_, {first, std::min(rows_.count, first + step)});
    device_.wait();
  }
  unpack_lists(device_, rows_.metric, all_);
  read_status();
  task_.stats.count_exhaustive(all_.count, rows_.count);
}

void ShardSearch::search_by_filters() {
  constexpr int64_t kMostTimesGivenUp = 3;
  const DeviceBuffer<int32_t> given_up(device_, kMostTimesGivenUp * all_.count);
  const DeviceBuffer<float> last_cutoffs(device_, all_.count);
  DeviceQueries left = all_;
  left.given_up = given_up.data();
  left.last_cutoffs = last_cutoffs.data();
  left.filter = rows_.filter;
  if (left.filter == GpuFilter::tree && !tree_pays(rows_.count, left.count, left.k)) {
    left.filter = GpuFilter::exact_tiles;
  }
  for (; left.count > 0; left.filter = next_filter(left.filter)) {
    const int64_t listed_before = status_.given_up;
    const int64_t step = queries_per_pass(left.filter, task_.size(), all_.count);
    for (int64_t first = 0; first < left.count; first += step) {
      device_.job().poll();
      DeviceQueries some = left;
      some.chosen = left.chosen != nullptr ? left.chosen + first : nullptr;
      some.first = first;
      some.count = std::min(step, left.count - first);
      if (scores_rows(some.filter)) {
        queue_scoring(some, plan_stages(some.filter, rows_.count, some.count, some.k));
      } else if (some.filter == GpuFilter::tree) {
        search_by_tree(device_, rows_, some);
      } else if (some.filter == GpuFilter::marked_tiles) {
        queue_crowded(some);
      } else {
        queue_exact_tiles(rows_, some);
      }
      read_status();
    }
    left.chosen = given_up.data() + listed_before;
    left.count = status_.given_up - listed_before;
  }
  task_.stats.exact_distances += static_cast<int64_t>(status_.exact_distances);
}

void ShardSearch::score(const DeviceQueries& some, RowRange range) const {
  if (rows_.filter == GpuFilter::fp16) filter_by_fp16(device_, rows_, some, range);
  if (rows_.filter == GpuFilter::bytes) filter_by_bytes(device_, rows_, some, range);
  if (rows_.filter == GpuFilter::manhattan) filter_by_manhattan(device_, rows_, some, range);
}

void ShardSearch::queue_scoring(DeviceQueries some, const Stages& stages) const {
  const CandidateBuffers candidates(device_, some, stages.capacity);
  const PointBuffers points(device_, rows_, some);
  int64_t first = 0;
  for (const int64_t end : stages.ends) {
    const RowRange range{std::exchange(first, end), end};
    score(some, range);
    raise_cutoffs(device_, rows_, some, range, stages.cutoff_threads);
  }
  if (stages.refining_threads == 0) return refine_long_lists(device_, rows_, some);
  refine(device_, rows_, some, {0, rows_.count}, stages.refining_threads);
}

// Queries have too many candidates where rows crowd together. Among the dark patches of photographs, such queries share
// their candidates, which exact tiles take far faster than refining would. In many tight clusters, each has its own.
void ShardSearch::queue_crowded(DeviceQueries some) const {
  if (queue_marked_tiles(some)) return;
  const std::optional<Stages> stages = plan_second_try(rows_.filter, task_.size(), all_.count, some.count);
  if (!stages) return queue_exact_tiles(rows_, some);
  some.filter = rows_.filter;
  queue_scoring(some, *stages);
}

// Returns false, and leaves the queries as they were, if they mark no row or over half of the rows.
bool ShardSearch::queue_marked_tiles(DeviceQueries some) const {
  const DeviceBuffer<uint8_t> marks(device_, rows_.count);
  const DeviceBuffer<int32_t> list(device_, rows_.count / 2);
  device_.fill_bytes(marks.data(), 0, marks.size());
  some.marks = marks.data();
  const PointBuffers points(device_, rows_, some);
  score(some, {0, rows_.count});
  some.marks = nullptr;
  DeviceRows marked = rows_;
  marked.marked = list.data();
  marked.count = list_marked_rows(device_, rows_, marks.data(), list);
  if (marked.count == 0 || marked.count > list.size()) return false;
  queue_exact_tiles(marked, some);
  return true;
}

void ShardSearch::queue_exact_tiles(const DeviceRows& rows, DeviceQueries some) const {
  const Stages stages = plan_stages(some.filter, rows.count, some.count, some.k);
  const CandidateBuffers candidates(device_, some, stages.capacity);
  device_.fill_bytes(some.candidate_counts, 0, some.count * int64_t{sizeof(uint32_t)});
  int64_t first = 0;
  for (const int64_t end : stages.ends) {
    const RowRange range{std::exchange(first, end), end};
    if (range.first > 0) filter_exactly(device_, rows, some, range);
    refine(device_, rows, some, range, stages.refining_threads);
  }
  if (rows.marked == nullptr) return task_.stats.count_exhaustive(some.count, rows.count);
  task_.stats.exact_distances += some.count * rows.count;
}

void ShardSearch::read_status() {
  device_.copy(&status_, all_.status, 1);
  device_.wait();
}

void ShardSearch::read_lists(Neighbor* host) const {
  device_.copy(host, lists_.data(), lists_.size());
  device_.wait();
}

}  // namespace gpualgo::knn
