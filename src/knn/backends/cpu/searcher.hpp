// The cpu back end. Each query goes through these methods until one of them finishes it:
//   1. A k-d tree, if there are few columns; or else an index quantised to bytes, and then one quantised to int16.
//   2. The float32 filter, which needs no index.
//   3. The exhaustive search, which computes every distance.
// An index is built once enough queries have been seen, or are still to come in the call, to pay for it.
#pragma once

#include <atomic>
#include <cstdint>

#include "knn/backends/cached.hpp"
#include "knn/backends/searcher.hpp"

namespace gpualgo::knn {

struct DataRange;
class KdTree;
class QuantizedIndex;
enum class Precision;

class CpuSearcher final : public Searcher {
 public:
  explicit CpuSearcher(const IndexedRows& indexed);

  void prepare(const Job& job) const override;
  void search(const Job& job, const Batch& batch) const override;

  // A rough forecast for `auto`, from rates measured on one machine.
  double expected_seconds(const Job& job, int64_t queries) const;

 private:
  enum class Method { exhaustive, kd_tree, quantized };

  static Method best_method(const IndexedRows& indexed);
  // The most rows whose index fits the memory limit.
  int64_t rows_per_shard(const Job& job) const;
  bool index_suits(int64_t neighbors) const;
  bool building_pays(int64_t queries, int64_t neighbors) const;
  void search_in_shards(const Job& job, const Batch& batch) const;
  std::shared_ptr<const KdTree> kd_tree(const Job& job) const;
  // Null if the metric, the rows or the processor do not allow this index.
  std::shared_ptr<const QuantizedIndex> quantized_index(const Job& job, Precision precision) const;

  IndexedRows indexed_;
  Method method_;
  mutable std::atomic<int64_t> queries_seen_ = 0;
  Cached<KdTree> kd_tree_;
  Cached<DataRange> data_range_;
  Cached<QuantizedIndex> byte_index_;
  Cached<QuantizedIndex> int16_index_;
};

}  // namespace gpualgo::knn
