#include "knn/backends/cpu/float_scan.hpp"

#include <algorithm>
#include <array>
#include <bit>
#include <cmath>
#include <limits>

#include "core/hardware/simd.hpp"
#include "knn/model/distance.hpp"
#include "knn/model/matrix.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "knn/backends/cpu/float_scan.cpp"
#include <hwy/foreach_target.h>
// After foreach_target.h, which includes this file once for each target.
#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace gpualgo::knn::HWY_NAMESPACE {
namespace {

namespace hn = hwy::HWY_NAMESPACE;
using Tag = hn::CappedTag<float, kFloatQueryPadding>;
using Vector = hn::Vec<Tag>;

constexpr int kLanes = static_cast<int>(hn::MaxLanes(Tag()));
// The sums of this many vectors of queries and 6 rows fill the registers that the operands leave free.
constexpr int kMostVectors = HWY_TARGET == HWY_AVX3 ? 4 : 2;
constexpr int kRowsAtOnce = 4;  // With a column in each lane. It divides kFloatTileRows.
// A shorter row may have lost its length to underflow.
constexpr float kLeastSquares = 1e-20F;

template <knn_metric_t Metric>
HWY_INLINE Vector add_column(Vector sum, Vector query, Vector row) {
  if constexpr (Metric == KNN_METRIC_INNER_PRODUCT) return hn::NegMulAdd(query, row, sum);
  if constexpr (Metric == KNN_METRIC_COSINE) return hn::MulAdd(row, row, sum);  // For normalising the row.
  const Vector gap = hn::Sub(query, row);
  if constexpr (Metric == KNN_METRIC_EUCLIDEAN) return hn::MulAdd(gap, gap, sum);
  return Metric == KNN_METRIC_MANHATTAN ? hn::Add(sum, hn::Abs(gap)) : hn::Max(sum, hn::Abs(gap));
}

// The partial scores of kRowsAtOnce consecutive rows, with a column in each lane. `width` is at least kLanes.
template <knn_metric_t Metric>
HWY_INLINE std::array<Vector, kRowsAtOnce> sum_columns(const float* query, const float* rows, int64_t width) {
  const Tag tag;
  std::array<Vector, kRowsAtOnce> sums;
  for (Vector& sum : sums) sum = hn::Zero(tag);
  const auto add = [&](int r, int64_t at) HWY_ATTR {
    return add_column<Metric>(sums[r], hn::LoadU(tag, query + at), hn::LoadU(tag, rows + r * width + at));
  };
  int64_t j = 0;
  for (; j + kLanes <= width; j += kLanes) {
    for (int r = 0; r < kRowsAtOnce; ++r) sums[r] = add(r, j);
  }
  if (j == width) return sums;
  // The last vector overlaps the one before it.
  const auto overlap = hn::FirstN(tag, kLanes - (width - j));
  for (int r = 0; r < kRowsAtOnce; ++r) sums[r] = hn::IfThenElse(overlap, sums[r], add(r, width - kLanes));
  return sums;
}

template <knn_metric_t Metric, class Lanes>
HWY_INLINE Lanes combine(Lanes a, Lanes b) {
  return Metric == KNN_METRIC_CHEBYSHEV ? hn::Max(a, b) : hn::Add(a, b);
}

#if HWY_TARGET != HWY_SCALAR
// Combines the 128-bit blocks of a vector into one.
template <knn_metric_t Metric, class BlocksTag>
HWY_INLINE auto fold_blocks(BlocksTag tag, hn::Vec<BlocksTag> blocks) {
  if constexpr (hn::MaxLanes(tag) == kRowsAtOnce) {
    return blocks;
  } else {
    const hn::Half<BlocksTag> half;
    return fold_blocks<Metric>(half, combine<Metric>(hn::LowerHalf(half, blocks), hn::UpperHalf(half, blocks)));
  }
}
#endif

// Totals the lanes of each of the sums, in a third of the instructions that totalling them one by one takes.
template <knn_metric_t Metric>
HWY_INLINE std::array<float, kRowsAtOnce> totals_of(const std::array<Vector, kRowsAtOnce>& sums) {
  std::array<float, kRowsAtOnce> totals;
#if HWY_TARGET == HWY_SCALAR
  for (int r = 0; r < kRowsAtOnce; ++r) totals[r] = hn::GetLane(sums[r]);
#else
  const auto zip = [](Vector a, Vector b) HWY_ATTR {
    return combine<Metric>(hn::InterleaveLower(Tag(), a, b), hn::InterleaveUpper(Tag(), a, b));
  };
  hn::StoreU(fold_blocks<Metric>(Tag(), zip(zip(sums[0], sums[2]), zip(sums[1], sums[3]))),
             hn::CappedTag<float, kRowsAtOnce>(), totals.data());
#endif
  return totals;
}

bool is_wanted(const FloatScan& scan, int64_t row) {
  return row < scan.stored.rows && (scan.allowed == nullptr || scan.allowed->contains(scan.first_row + row));
}

HWY_INLINE void append(Shortlist& list, float score, int64_t row) {
  list.scores[list.size] = score;
  list.rows[list.size++] = static_cast<int32_t>(row);
}

template <knn_metric_t Metric>
void scan_by_columns(const FloatScan& scan) {
  const int64_t width = scan.stored.width;
  const int64_t row_bytes = scan.stored.row_bytes();
  const char* const ahead = static_cast<const char*>(scan.stored.data) + scan.stored.bytes();
  for (int64_t first = 0; first < scan.stored.rows; first += kRowsAtOnce) {
    for (int64_t at = 0; at < kRowsAtOnce * row_bytes; at += 64)
      __builtin_prefetch(ahead + first * row_bytes + at, 0, 2);
    for (size_t q = 0; q < scan.shortlists.size(); ++q) {
      const auto scores =
          totals_of<Metric>(sum_columns<Metric>(scan.queries + q * width, scan.tile + first * width, width));
      for (int r = 0; r < kRowsAtOnce; ++r) {
        if (HWY_UNLIKELY(!(scores[r] > scan.cutoffs[q])) && is_wanted(scan, first + r)) {
          append(scan.shortlists[q], scores[r], scan.first_row + first + r);
        }
      }
    }
  }
}

// `scores` has `lanes` scores, of the queries from `first_query` on, for each of `rows` rows from `first` on.
HWY_NOINLINE void append_passing(const FloatScan& scan, const float* scores, int lanes, int64_t first_query,
                                 int64_t first, int rows) {
  const Tag tag;
  const int64_t present = std::min<int64_t>(lanes, std::ssize(scan.shortlists) - first_query);
  Shortlist* const lists = &scan.shortlists[first_query];
  for (int64_t row = first; row < first + rows; ++row, scores += lanes) {
    uint64_t above = 0;
    for (int lane = 0; lane < lanes; lane += kLanes) {
      uint64_t bits = 0;
      hn::StoreMaskBits(tag, hn::Gt(hn::Load(tag, scores + lane), hn::Load(tag, scan.cutoffs + first_query + lane)),
                        reinterpret_cast<uint8_t*>(&bits));
      above |= bits << lane;
    }
    uint64_t passing = ~above & (~uint64_t{0} >> (64 - present));
    if (passing == 0 || !is_wanted(scan, row)) continue;
    for (const int64_t number = scan.first_row + row; passing != 0; passing &= passing - 1) {
      const int lane = std::countr_zero(passing);
      append(lists[lane], scores[lane], number);
    }
  }
}

// Scans the tile for `Vectors` vectors of queries, with a query in each lane.
template <knn_metric_t Metric, int Vectors>
HWY_NOINLINE void scan_by_queries(const FloatScan& scan, int64_t first_query) {
  constexpr int kRows = Vectors == kMostVectors ? 6 : 8;
  const Tag tag;
  const int64_t width = scan.stored.width;
  const float* queries[Vectors];
  for (int v = 0; v < Vectors; ++v) {
    const int64_t query = first_query + v * kLanes;
    queries[v] = scan.queries + query / kFloatQueryPadding * kFloatQueryPadding * width + query % kFloatQueryPadding;
  }
  const char* ahead = static_cast<const char*>(scan.stored.data) + scan.stored.bytes();
  const int64_t step_ahead = kRows * bytes_of(scan.stored.type);
  for (int64_t first = 0; first < scan.stored.rows; first += kRows) {
    const float* const rows = scan.tile + first * width;
    Vector sums[kRows][Vectors];
#pragma GCC unroll 8
    for (int r = 0; r < kRows; ++r) {
#pragma GCC unroll 4
      for (int v = 0; v < Vectors; ++v) sums[r][v] = hn::Zero(tag);
    }
    for (int64_t j = 0; j < width; ++j, ahead += step_ahead) {
      __builtin_prefetch(ahead, 0, 2);
#pragma GCC unroll 8
      for (int r = 0; r < kRows; ++r) {
        const Vector row = hn::Set(tag, rows[r * width + j]);
#pragma GCC unroll 4
        for (int v = 0; v < Vectors; ++v) {
          sums[r][v] = add_column<Metric>(sums[r][v], hn::Load(tag, queries[v] + j * kFloatQueryPadding), row);
        }
      }
    }
    auto all_above = hn::FirstN(tag, kLanes);
#pragma GCC unroll 4
    for (int v = 0; v < Vectors; ++v) {
      const Vector cutoffs = hn::Load(tag, scan.cutoffs + first_query + v * kLanes);
#pragma GCC unroll 8
      for (int r = 0; r < kRows; ++r) all_above = hn::And(all_above, hn::Gt(sums[r][v], cutoffs));
    }
    if (HWY_LIKELY(hn::AllTrue(tag, all_above))) continue;
    HWY_ALIGN float scores[kRows * Vectors * kLanes];
#pragma GCC unroll 8
    for (int r = 0; r < kRows; ++r) {
#pragma GCC unroll 4
      for (int v = 0; v < Vectors; ++v) hn::Store(sums[r][v], tag, scores + (r * Vectors + v) * kLanes);
    }
    append_passing(scan, scores, Vectors * kLanes, first_query, first, kRows);
  }
}

template <knn_metric_t Metric>
void scan_with(const FloatScan& scan) {
  const int64_t count = std::ssize(scan.shortlists);
  if (takes_queries_as_rows(count, scan.stored.width)) return scan_by_columns<Metric>(scan);
  int64_t q = 0;
  for (; count - q > (kMostVectors - 1) * kLanes; q += kMostVectors * kLanes) {
    scan_by_queries<Metric, kMostVectors>(scan, q);
  }
  if constexpr (kMostVectors > 3) {
    if (count - q > 2 * kLanes) return scan_by_queries<Metric, 3>(scan, q);
  }
  for (; count - q > kLanes; q += 2 * kLanes) scan_by_queries<Metric, 2>(scan, q);
  if (q < count) scan_by_queries<Metric, 1>(scan, q);
}

float largest_of(const float* values, int64_t count) {
  const Tag tag;
  const auto size_at = [&](int64_t at) HWY_ATTR { return hn::Abs(hn::LoadU(tag, values + at)); };
  Vector most = hn::Zero(tag);
  int64_t i = 0;
  for (; i + 4 * kLanes <= count; i += 4 * kLanes) {
    most = hn::Max(most, hn::Max(hn::Max(size_at(i), size_at(i + kLanes)),
                                 hn::Max(size_at(i + 2 * kLanes), size_at(i + 3 * kLanes))));
  }
  float largest = hn::GetLane(hn::MaxOfLanes(tag, most));
  for (; i < count; ++i) largest = std::max(largest, std::fabs(values[i]));
  return largest;
}

template <class Real>
void convert(const Real* stored, int64_t count, float* out) {
  int64_t i = 0;
  // The compiler vectorises the other types by itself.
  if constexpr (std::is_same_v<Real, Float16> && HWY_TARGET != HWY_SCALAR) {
    const hn::Rebind<hwy::float16_t, Tag> halves;
    for (; i + kLanes <= count; i += kLanes) {
      hn::StoreU(hn::PromoteTo(Tag(), hn::LoadU(halves, reinterpret_cast<const hwy::float16_t*>(stored + i))), Tag(),
                 out + i);
    }
  }
  for (; i < count; ++i) out[i] = static_cast<float>(stored[i]);
}

// `out` may be `rows`.
void normalise(const float* rows, int64_t count, int64_t width, float* out) {
  const hn::CappedTag<float, 8> tag;
  for (int64_t first = 0; first < count; first += kFloatTileRows) {
    HWY_ALIGN float factors[kFloatTileRows] = {};
    const int64_t some = std::min(kFloatTileRows, count - first);
    for (int64_t i = 0; i < some; i += kRowsAtOnce) {
      const float* const group = rows + (first + i) * width;
      std::array<float, kRowsAtOnce> squares{};
      if (width >= kLanes) squares = totals_of<KNN_METRIC_COSINE>(sum_columns<KNN_METRIC_COSINE>(group, group, width));
      for (int r = 0; r < kRowsAtOnce; ++r) {
        for (int64_t j = 0; width < kLanes && j < width; ++j) squares[r] += group[r * width + j] * group[r * width + j];
        factors[i + r] = squares[r] >= kLeastSquares ? squares[r] : std::numeric_limits<float>::quiet_NaN();
      }
    }
    for (size_t i = 0; i < kFloatTileRows; i += hn::Lanes(tag)) {
      hn::Store(hn::Div(hn::Set(tag, 1.0F), hn::Sqrt(hn::Load(tag, factors + i))), tag, factors + i);
    }
    for (int64_t i = 0; i < some; ++i) {
      for (int64_t at = (first + i) * width; at < (first + i + 1) * width; ++at) out[at] = rows[at] * factors[i];
    }
  }
}

}  // namespace

FloatTile load_tile(const ArrayView& rows, knn_metric_t metric, float* scratch) {
  const auto* values = static_cast<const float*>(rows.data);
  if (rows.type != GPUALGO_FLOAT32 || rows.rows % kFloatTileRows != 0) {
    with_row_type(rows, [&](const auto* stored) { convert(stored, rows.size(), scratch); });
    std::fill(scratch + rows.size(), scratch + round_up(rows.rows, kFloatTileRows) * rows.width, 0.0F);
    values = scratch;
  }
  const float largest = uses_products(metric) || rows.type == GPUALGO_FLOAT64 ? largest_of(values, rows.size()) : 0;
  if (metric != KNN_METRIC_COSINE) return {values, largest};
  normalise(values, rows.rows, rows.width, scratch);
  return {scratch, largest};
}

void scan_tile(const FloatScan& scan) {
  with_metric(scan.metric,
              [&](auto metric) { scan_with<metric() == KNN_METRIC_COSINE ? KNN_METRIC_EUCLIDEAN : metric()>(scan); });
}

// Bisection counts with vectors, and has none of the unpredictable branches of selecting by comparisons.
float bisect_scores(const Shortlist& list, int64_t k) {
  // A score's place among all floats.
  const auto place_of = [](float score) {
    const int64_t size = std::bit_cast<int32_t>(score) & INT32_MAX;
    return std::signbit(score) ? -size : size;
  };
  const auto score_at = [](int64_t place) {
    return std::bit_cast<float>(static_cast<uint32_t>(place < 0 ? 0x80000000 - place : place));
  };
  const Tag tag;
  const Vector infinity = hn::Set(tag, std::numeric_limits<float>::infinity());
  hn::StoreU(infinity, tag, list.scores + list.size);
  Vector least = infinity;
  for (int64_t i = 0; i < list.size; i += kLanes) {
    const Vector scores = hn::LoadU(tag, list.scores + i);
    least = hn::IfThenElse(hn::Lt(scores, least), scores, least);
  }
  int64_t low = place_of(hn::GetLane(hn::MinOfLanes(tag, least))) - 1;
  int64_t high = place_of(hn::GetLane(infinity));
  if (k == 1) return score_at(low + 1);
  for (int64_t step = 1 << 23; high - low > 1;) {
    // The k-th score is usually near the least, so the first steps are short. 2^23 places are one doubling.
    const int64_t middle = std::min((low + high) / 2, low + step);
    step = std::min(2 * step, high - low);
    const Vector limit = hn::Set(tag, score_at(middle));
    int64_t within = 0;
    for (int64_t i = 0; i < list.size; i += kLanes)
      within += hn::CountTrue(tag, hn::Le(hn::LoadU(tag, list.scores + i), limit));
    (within >= k ? high : low) = middle;
    if (within >= k && within <= k + k / 32) break;
  }
  return score_at(high);
}

}  // namespace gpualgo::knn::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace gpualgo::knn {

FloatTile load_float_tile(gpualgo_vectors_t vectors, const ArrayView& rows, knn_metric_t metric, float* scratch) {
  return GPUALGO_VECTORIZED(vectors, load_tile)(rows, metric, scratch);
}

void scan_float_tile(gpualgo_vectors_t vectors, const FloatScan& scan) { GPUALGO_VECTORIZED(vectors, scan_tile)(scan); }

float kth_score(gpualgo_vectors_t vectors, const Shortlist& list, int64_t k) {
  return GPUALGO_VECTORIZED(vectors, bisect_scores)(list, k);
}

}  // namespace gpualgo::knn
#endif
