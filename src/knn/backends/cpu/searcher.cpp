#include "knn/backends/cpu/searcher.hpp"

#include <algorithm>
#include <optional>

#include "knn/backends/cpu/exhaustive.hpp"
#include "knn/backends/cpu/float_filter.hpp"
#include "knn/backends/cpu/kd_tree.hpp"
#include "knn/backends/cpu/quantized_index.hpp"
#include "knn/backends/reference.hpp"
#include "knn/backends/tuning.hpp"

namespace gpualgo::knn {

CpuSearcher::CpuSearcher(const IndexedRows& indexed) : indexed_(indexed), method_(best_method(indexed)) {}

CpuSearcher::Method CpuSearcher::best_method(const IndexedRows& indexed) {
  const int64_t width = indexed.values.width;
  if (indexed.values.rows < kFewestIndexedRows) return Method::exhaustive;
  const bool has_filter = indexed.metric != KNN_METRIC_CHEBYSHEV;
  if (indexed.nominal == nullptr && !uses_products(indexed.metric) && width <= KdTree::kWidest) {
    const int64_t factor = has_filter ? kKdTreeRowsOverQuantized : kKdTreeRowsOverExhaustive;
    if (width <= kWidthAlwaysKdTree || indexed.values.rows >= factor << 2 * width) return Method::kd_tree;
  }
  return has_filter && QuantizedIndex::point_width(indexed) <= QuantizedIndex::kWidest ? Method::quantized
                                                                                       : Method::exhaustive;
}

int64_t CpuSearcher::rows_per_shard(const Job& job) const {
  const int64_t width = QuantizedIndex::point_width(indexed_);
  const int64_t quantized_bytes =
      QuantizedIndex::bytes_per_row(width, Precision::int8) + QuantizedIndex::bytes_per_row(width, Precision::int16);
  const int64_t bytes_per_row = method_ == Method::kd_tree ? KdTree::bytes_per_row(width) : quantized_bytes;
  return std::min(job.memory_limit() / 2 / bytes_per_row, RowPermutation::kMostRows);
}

bool CpuSearcher::building_pays(int64_t queries, int64_t neighbors) const {
  const bool is_tree = method_ == Method::kd_tree;
  const int64_t enough = is_tree ? kQueriesWorthKdTree : kQueriesWorthQuantizing;
  if (!suits_float_filter(indexed_, queries, neighbors)) return queries * kFloatQueriesPerExhaustive >= enough;
  return queries >= enough &&
         indexed_.values.rows >= (is_tree ? kRowsPerNeighborWorthKdTree * neighbors
                                          : kRowsWorthQuantizing + kRowsPerNeighborWorthQuantizing * neighbors);
}

bool CpuSearcher::index_suits(int64_t neighbors) const {
  const int64_t rows_each = method_ == Method::kd_tree ? kFewestKdTreeRowsPerNeighbor : kFewestQuantizedRowsPerNeighbor;
  return method_ != Method::exhaustive && indexed_.values.rows >= rows_each * neighbors;
}

std::shared_ptr<const KdTree> CpuSearcher::kd_tree(const Job& job) const {
  return kd_tree_.get(job, [&] { return std::make_shared<KdTree>(job, indexed_); });
}

std::shared_ptr<const QuantizedIndex> CpuSearcher::quantized_index(const Job& job, Precision precision) const {
  const bool is_manhattan = indexed_.metric == KNN_METRIC_MANHATTAN;
  if ((precision == Precision::uint8) != is_manhattan ||
      (precision == Precision::int8 && !supports_int8(job.vectors()))) {
    return nullptr;
  }
  const auto range = data_range_.get(job, [&] {
    const IndexedRows points{indexed_.values, is_manhattan ? KNN_METRIC_EUCLIDEAN : indexed_.metric, indexed_.nominal};
    return std::make_shared<DataRange>(measure_range(job, points));
  });
  if (!range->usable) return nullptr;
  const Cached<QuantizedIndex>& cached = precision == Precision::int16 ? int16_index_ : byte_index_;
  return cached.get(job, [&] { return std::make_shared<QuantizedIndex>(job, indexed_, *range, precision); });
}

void CpuSearcher::prepare(const Job& job) const {
  if (method_ == Method::exhaustive || indexed_.values.rows > rows_per_shard(job)) return;
  if (method_ == Method::kd_tree) {
    kd_tree(job);
    return;
  }
  for (const Precision precision : {Precision::uint8, Precision::int8, Precision::int16}) {
    if (quantized_index(job, precision) != nullptr) return;
  }
}

// For rows whose index would pass the memory limit: each shard's index is built, used and dropped in turn.
void CpuSearcher::search_in_shards(const Job& job, const Batch& batch) const {
  const int64_t rows = indexed_.values.rows;
  const int64_t shards = ceil_div(rows, rows_per_shard(job));
  const std::vector<int64_t> queries = batch.all_queries();
  const std::unique_ptr<Collector> partial = batch.collector.make_partial(batch.queries.rows);
  batch.collector.clear(batch.queries.rows);
  for (int64_t shard = 0; shard < shards; ++shard) {
    const int64_t first = split_point(rows, shards, shard);
    const int64_t count = split_point(rows, shards, shard + 1) - first;
    const auto allowed = batch.allowed != nullptr ? std::optional(batch.allowed->slice(first, count)) : std::nullopt;
    CpuSearcher(indexed_.slice(first, count)).search(job, batch.into(*partial, allowed ? &*allowed : nullptr));
    batch.collector.merge(job, *partial, queries, first);
  }
  batch.stats.shards = std::max(batch.stats.shards, shards);
}

void CpuSearcher::search(const Job& job, const Batch& batch) const {
  // If the rows are so wide that a tile for each thread does not fit, the reference compares them one by one.
  const int64_t scratch = saturating_product(indexed_.values.width, kExhaustiveBytesPerColumn * job.threads());
  if (scratch > std::min(job.memory_limit(), kMostExhaustiveScratchBytes)) {
    return ReferenceSearcher(indexed_).search(job, batch);
  }
  const int64_t count = batch.queries.rows;
  const int64_t neighbors = batch.collector.expected_neighbors();
  const int64_t foreseen =
      (queries_seen_ += std::max(count, kQueriesPerPass)) + (batch.queries_in_all - batch.queries_before - count);
  const int64_t shard_rows = rows_per_shard(job);
  const bool index_fits = indexed_.values.rows <= shard_rows;
  if (!index_fits && shard_rows >= kFewestIndexedRows && index_suits(neighbors) && building_pays(count, neighbors)) {
    return search_in_shards(job, batch);
  }
  std::vector<int64_t> left = batch.all_queries();
  const bool is_built = kd_tree_.is_built() || data_range_.is_built();
  if (index_fits && index_suits(neighbors) && (is_built || building_pays(foreseen, neighbors))) {
    if (method_ == Method::kd_tree) left = kd_tree(job)->search(job, batch, left);
    for (const Precision precision : {Precision::uint8, Precision::int8, Precision::int16}) {
      // A few queries that int8 gave up on do not pay for building the int16 index.
      const bool too_few =
          std::ssize(left) < count && !building_pays(std::ssize(left), neighbors) && !int16_index_.is_built();
      if (method_ != Method::quantized || left.empty() || too_few) break;
      if (const auto index = quantized_index(job, precision)) left = index->search(job, batch, left);
    }
  }
  if (suits_float_filter(indexed_, std::ssize(left), neighbors)) left = search_by_floats(job, indexed_, batch, left);
  search_exhaustively(job, indexed_, batch, left);
}

double CpuSearcher::expected_seconds(const Job& job, int64_t queries) const {
  const int64_t width = indexed_.values.width;
  const double values = static_cast<double>(indexed_.values.rows) * static_cast<double>(width + 4);
  double per_query =
      (suits_float_filter(indexed_, queries, 1) ? kFloatSecondsPerValue : kExhaustiveSecondsPerValue) * values;
  if (method_ == Method::kd_tree) per_query = std::ldexp(kKdTreeSecondsPerQuery, static_cast<int>(width / 2));
  if (method_ == Method::quantized) per_query = kQuantizedSecondsPerQuery + kQuantizedSecondsPerValue * values;
  return per_query * static_cast<double>(queries) / job.threads();
}

}  // namespace gpualgo::knn
