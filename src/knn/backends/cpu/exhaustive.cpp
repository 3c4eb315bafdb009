#include "knn/backends/cpu/exhaustive.hpp"

#include <algorithm>
#include <bit>
#include <vector>

#include "core/hardware/simd.hpp"
#include "knn/backends/cpu/tasks.hpp"
#include "knn/backends/tuning.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "knn/backends/cpu/exhaustive.cpp"
#include <hwy/foreach_target.h>
// After foreach_target.h, which includes this file once for each target.
#include <hwy/highway.h>

#include "knn/backends/cpu/load_values-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace gpualgo::knn::HWY_NAMESPACE {
namespace {

namespace hn = hwy::HWY_NAMESPACE;
using Tag = hn::ScalableTag<double>;
using Vector = hn::Vec<Tag>;

constexpr int kLanes = static_cast<int>(hn::MaxLanes(Tag()));
constexpr int kVectors = HWY_TARGET == HWY_AVX3 ? 4 : 2;
constexpr int kTileRows = kLanes * kVectors;
constexpr int kTileQueries = 4;

// Up to kTileRows rows, decoded to float64 and transposed. A short tile repeats its last row.
struct Tile {
  const double* columns;  // kTileRows values for each column.
  const double* lengths;  // The length of each row, for the cosine.
  const uint8_t* nominal;
  int64_t width;
  int64_t first_row;
  int64_t rows;
};

// Distance::add() for each lane.
template <knn_metric_t Metric>
HWY_INLINE Vector add_column(Vector sum, Vector query, Vector row, bool nominal) {
  if constexpr (uses_products(Metric)) return hn::Add(sum, hn::Mul(query, row));
  Vector gap = hn::Sub(query, row);
  if (nominal) gap = hn::IfThenZeroElse(hn::Eq(query, row), hn::Set(Tag(), 1.0));
  if constexpr (Metric == KNN_METRIC_EUCLIDEAN) return hn::Add(sum, hn::Mul(gap, gap));
  return Metric == KNN_METRIC_MANHATTAN ? hn::Add(sum, hn::Abs(gap)) : hn::Max(sum, hn::Abs(gap));
}

// Distance::key() for each lane.
template <knn_metric_t Metric>
HWY_INLINE Vector keys_of(Vector sum, double query_length, const double* row_lengths) {
  const Tag tag;
  auto finite = hn::Lt(hn::Abs(sum), hn::Set(tag, kInfinity));
  Vector keys = Metric == KNN_METRIC_INNER_PRODUCT ? hn::Sub(hn::Zero(tag), sum) : sum;
  if constexpr (Metric == KNN_METRIC_COSINE) {
    const Vector lengths = hn::Mul(hn::Set(tag, query_length), hn::LoadU(tag, row_lengths));
    finite = hn::And(finite, hn::Lt(lengths, hn::Set(tag, kInfinity)));
    keys = hn::Sub(hn::Set(tag, 1.0), hn::IfThenZeroElse(hn::Eq(lengths, hn::Zero(tag)), hn::Div(sum, lengths)));
  }
  return hn::IfThenElse(finite, keys, hn::Set(tag, kOverflowKey));
}

// Offers those rows of the tile whose keys are within the collector's bound.
HWY_NOINLINE void offer_lanes(const double* keys, const Tile& tile, const QueryCollector& collector) {
  const Tag tag;
  const Vector bound = hn::Set(tag, collector.bound().key);
  uint64_t within = 0;
  for (int lane = 0; lane < kTileRows; lane += kLanes) {
    uint8_t bits[8];
    hn::StoreMaskBits(tag, hn::Le(hn::Load(tag, keys + lane), bound), bits);
    within |= uint64_t{bits[0]} << lane;
  }
  for (within &= (uint64_t{1} << tile.rows) - 1; within != 0; within &= within - 1) {
    const int lane = std::countr_zero(within);
    collector.offer({keys[lane], tile.first_row + lane});
  }
}

// Offers the tile's rows to `Queries` of the task's queries, from query `first` on.
template <knn_metric_t Metric, int Queries, bool AnyNominal>
void compare_tile(const Tile& tile, const double* queries, const double* query_lengths, const Task& task,
                  int64_t first) {
  const Tag tag;
  Vector sums[Queries][kVectors];
  for (auto& query_sums : sums) {
    for (Vector& sum : query_sums) sum = hn::Zero(tag);
  }
  for (int64_t j = 0; j < tile.width; ++j) {
    const bool nominal = AnyNominal && tile.nominal[j] != 0;
#pragma GCC unroll 4
    for (int q = 0; q < Queries; ++q) {
      const Vector query = hn::Set(tag, queries[(first + q) * tile.width + j]);
#pragma GCC unroll 4
      for (int v = 0; v < kVectors; ++v) {
        const Vector row = hn::Load(tag, tile.columns + j * kTileRows + v * kLanes);
        sums[q][v] = add_column<Metric>(sums[q][v], query, row, nominal);
      }
    }
  }
  // All keys are stored before any call, which would otherwise make the compiler keep the sums out of registers.
  HWY_ALIGN double keys[Queries][kTileRows];
  unsigned offering = 0;
#pragma GCC unroll 4
  for (int q = 0; q < Queries; ++q) {
    Vector least = hn::Set(tag, kInfinity);
#pragma GCC unroll 4
    for (int v = 0; v < kVectors; ++v) {
      const Vector some = keys_of<Metric>(sums[q][v], query_lengths[first + q], tile.lengths + v * kLanes);
      hn::Store(some, tag, keys[q] + v * kLanes);
      least = hn::Min(least, some);
    }
    const Neighbor& bound = task.collectors[first + q].bound();
    if (HWY_LIKELY(hn::AllFalse(tag, hn::Le(least, hn::Set(tag, bound.key))))) continue;
    // A row with the bound's own key is wanted only if it comes before the bound's row.
    if (tile.first_row < bound.row || !hn::AllFalse(tag, hn::Lt(least, hn::Set(tag, bound.key)))) offering |= 1U << q;
  }
  for (; offering != 0; offering &= offering - 1) {
    const int q = std::countr_zero(offering);
    offer_lanes(keys[q], tile, task.collectors[first + q]);
  }
}

#if HWY_TARGET == HWY_AVX3 || HWY_TARGET == HWY_AVX2
using FourTag = hn::CappedTag<double, 4>;

// Transposes a whole tile in squares of 4 by 4, and returns the number of columns that the squares cover.
template <class Real>
int64_t transpose_squares(const Real* rows, int64_t width, double* columns) {
  const FourTag tag;
  for (int i = 0; i < kTileRows; i += 4, rows += 4 * width) {
    for (int64_t j = 0; j + 4 <= width; j += 4) {
      // The processor does not foresee reads from four rows in turn, so the next tile is fetched ahead, in order.
      for (size_t at = 0; at < 16; at += 64 / sizeof(Real)) __builtin_prefetch(rows + kTileRows * width + 4 * j + at);
      const auto a = load_values(tag, rows + j);
      const auto b = load_values(tag, rows + width + j);
      const auto c = load_values(tag, rows + 2 * width + j);
      const auto d = load_values(tag, rows + 3 * width + j);
      const auto even_ab = hn::InterleaveLower(tag, a, b);
      const auto even_cd = hn::InterleaveLower(tag, c, d);
      const auto odd_ab = hn::InterleaveUpper(tag, a, b);
      const auto odd_cd = hn::InterleaveUpper(tag, c, d);
      double* const out = columns + j * kTileRows + i;
      hn::Store(hn::ConcatLowerLower(tag, even_cd, even_ab), tag, out);
      hn::Store(hn::ConcatLowerLower(tag, odd_cd, odd_ab), tag, out + kTileRows);
      hn::Store(hn::ConcatUpperUpper(tag, even_cd, even_ab), tag, out + 2 * kTileRows);
      hn::Store(hn::ConcatUpperUpper(tag, odd_cd, odd_ab), tag, out + 3 * kTileRows);
    }
  }
  return width / 4 * 4;
}
#else
template <class Real>
int64_t transpose_squares(const Real* /*rows*/, int64_t /*width*/, double* /*columns*/) {
  return 0;
}
#endif

// With few queries, this takes most of the search's time.
template <class Real>
void transpose(const Real* values, const Tile& tile, double* columns) {
  const Real* const rows = values + tile.first_row * tile.width;
  const int64_t done = tile.rows == kTileRows ? transpose_squares(rows, tile.width, columns) : 0;
  for (int64_t i = 0; i < kTileRows && done < tile.width; ++i) {
    const Real* const row = rows + std::min(i, tile.rows - 1) * tile.width;
    for (int64_t j = done; j < tile.width; ++j) columns[j * kTileRows + i] = row[j];
  }
}

void measure_rows(const Tile& tile, double* lengths) {
  const Tag tag;
  for (int lane = 0; lane < kTileRows; lane += kLanes) {
    Vector squares = hn::Zero(tag);
    for (int64_t j = 0; j < tile.width; ++j) {
      const Vector row = hn::Load(tag, tile.columns + j * kTileRows + lane);
      squares = hn::Add(squares, hn::Mul(row, row));
    }
    hn::StoreU(hn::Sqrt(squares), tag, lengths + lane);
  }
}

template <knn_metric_t Metric, bool AnyNominal>
void scan_rows(const Job& job, const IndexedRows& indexed, const Task& task, const double* queries,
               const double* lengths) {
  const int64_t width = indexed.values.width;
  const int64_t count = std::ssize(task.queries);
  HostBuffer<double> columns(width * kTileRows);
  double row_lengths[kTileRows] = {};
  const int64_t rows_between_polls = round_up(rows_per_chunk(width), kTileRows);
  for (int64_t row = task.first_row, next_poll = row; row < task.end_row; row += kTileRows) {
    if (row == next_poll) {
      job.poll();
      next_poll += rows_between_polls;
    }
    const int64_t rows = std::min<int64_t>(kTileRows, task.end_row - row);
    const Tile tile{columns.data(), row_lengths, indexed.nominal, width, row, rows};
    with_row_type(indexed.values, [&](const auto* values) { transpose(values, tile, columns.data()); });
    if constexpr (Metric == KNN_METRIC_COSINE) measure_rows(tile, row_lengths);
    int64_t q = 0;
    for (; q + kTileQueries <= count; q += kTileQueries) {
      compare_tile<Metric, kTileQueries, AnyNominal>(tile, queries, lengths, task, q);
    }
    for (; q < count; ++q) compare_tile<Metric, 1, AnyNominal>(tile, queries, lengths, task, q);
  }
}

}  // namespace

void scan_task(const Job& job, const IndexedRows& indexed, const Task& task, const double* queries,
               const double* lengths) {
  with_metric(indexed.metric, [&](auto metric) {
    if (indexed.nominal == nullptr) {
      scan_rows<metric(), false>(job, indexed, task, queries, lengths);
    } else if constexpr (!uses_products(metric())) {
      scan_rows<metric(), true>(job, indexed, task, queries, lengths);
    }
  });
}

}  // namespace gpualgo::knn::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace gpualgo::knn {

void search_exhaustively(const Job& job, const IndexedRows& indexed, const Batch& batch,
                         std::span<const int64_t> queries) {
  constexpr int64_t kWidestTile = 32;
  const int64_t width = indexed.values.width;
  const int64_t most_queries = std::clamp<int64_t>(kExhaustiveTaskValues / width, 8, 128);
  const auto scan = GPUALGO_VECTORIZED(job.vectors(), scan_task);
  for_each_task(job, batch, queries, most_queries, indexed.values.rows, kWidestTile, [&](const Task& task) {
    std::vector<double> values(task.queries.size() * width);
    std::vector<double> lengths(task.queries.size());
    for (size_t i = 0; i < task.queries.size(); ++i) {
      double* const query = &values[i * width];
      decode_rows(batch.queries, task.queries[i], 1, query);
      for (int64_t j = 0; j < width; ++j) lengths[i] = add_product(lengths[i], query[j], query[j]);
      lengths[i] = std::sqrt(lengths[i]);
    }
    scan(job, indexed, task, values.data(), lengths.data());
  });
  batch.stats.count_exhaustive(std::ssize(queries), indexed.values.rows);
}

}  // namespace gpualgo::knn
#endif
