// A search of one shard: the filters in turn, each for the queries that the one before it gave up on.
#pragma once

#include "knn/backends/cuda/shard.hpp"
#include "knn/backends/searcher.hpp"

namespace gpualgo::knn {

// What the batches of one search of one shard have in common.
struct SearchTask {
  const Shard& shard;
  int64_t k;
  int64_t working_bytes;
  const knn_query_options_t& options;
  SearchStats& stats;

  SearchSize size() const { return {shard.rows().count, shard.rows().width, k, working_bytes}; }
  int64_t queries_per_batch() const {
    return knn::queries_per_batch(options.strategy == KNN_STRATEGY_TUNED ? shard.rows().filter : GpuFilter::none,
                                  size());
  }
};

// One batch of queries. The constructor runs the search. The results go to `out` if that names an array, and else to
// lists on the device that read_lists() copies to the host.
class ShardSearch {
 public:
  // Queries in device memory must be on this device.
  ShardSearch(const Device& device, const SearchTask& task, const ArrayView& queries, DeviceOutput out = {});

  void read_lists(Neighbor* host) const;
  // Whether a query was not finite or a distance overflowed.
  bool met_non_finite() const { return status_.not_finite != 0; }

 private:
  void search_by_strategy();
  void search_by_filters();
  // Each of these queues one pass.
  void queue_scoring(DeviceQueries some, const Stages& stages) const;
  void queue_crowded(DeviceQueries some) const;
  bool queue_marked_tiles(DeviceQueries some) const;
  void queue_exact_tiles(const DeviceRows& rows, DeviceQueries some) const;
  void score(const DeviceQueries& some, RowRange range) const;
  void read_status();

  const Device& device_;
  const SearchTask& task_;
  const DeviceRows& rows_;
  DeviceBuffer<double> values_;
  DeviceBuffer<Neighbor> lists_;
  DeviceBuffer<SearchStatus> device_status_;
  DeviceQueries all_{};
  SearchStatus status_{};
};

}  // namespace gpualgo::knn
