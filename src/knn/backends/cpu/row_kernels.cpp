#include "knn/backends/cpu/row_kernels.hpp"

#include <algorithm>
#include <array>

#include "core/hardware/simd.hpp"
#include "knn/model/distance.hpp"
#include "knn/model/matrix.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "knn/backends/cpu/row_kernels.cpp"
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
// One sum waits for its previous addition, so several pairs are refined at once even without wide vectors.
constexpr int kPairs = std::max(kLanes, 4);

template <class Real>
struct Group {
  std::array<const double*, kPairs> queries;
  std::array<const Real*, kPairs> rows;
  std::array<const Real*, kPairs> next_rows;
};

#if HWY_TARGET == HWY_AVX3 || HWY_TARGET == HWY_AVX2
// The even or the odd 128-bit blocks of `a`, and then those of `b`.
template <bool Odd>
HWY_INLINE Vector alternate_blocks(Vector a, Vector b) {
#if HWY_TARGET == HWY_AVX3
  return Vector{_mm512_maskz_shuffle_f64x2(0xff, a.raw, b.raw, Odd ? 0xdd : 0x88)};
#else
  return Odd ? hn::ConcatUpperUpper(Tag(), b, a) : hn::ConcatLowerLower(Tag(), b, a);
#endif
}

// terms[i] holds consecutive columns of pair i. Transposing them gives each pair a lane, in which its terms are added
// in column order.
template <knn_metric_t Metric>
HWY_INLINE Vector add_in_order(Vector sums, std::array<Vector, kLanes> terms) {
#pragma GCC unroll 3
  for (int round = 1; round < kLanes; round *= 2) {
    const std::array<Vector, kLanes> old = terms;
#pragma GCC unroll 4
    for (int i = 0; i < kLanes / 2; ++i) {
      const Vector a = old[2 * i];
      const Vector b = old[2 * i + 1];
      terms[i] = round == 1 ? hn::InterleaveLower(Tag(), a, b) : alternate_blocks<false>(a, b);
      terms[kLanes / 2 + i] = round == 1 ? hn::InterleaveUpper(Tag(), a, b) : alternate_blocks<true>(a, b);
    }
  }
#pragma GCC unroll 8
  for (int i = 0; i < kLanes; ++i)
    sums = Metric == KNN_METRIC_CHEBYSHEV ? hn::Max(sums, terms[i]) : hn::Add(sums, terms[i]);
  return sums;
}

// What Distance::add() adds to its sum, for each lane.
template <knn_metric_t Metric, bool AnyNominal>
HWY_INLINE Vector terms_of(Vector query, Vector row, const double* nominal) {
  if constexpr (uses_products(Metric)) return hn::Mul(query, row);
  Vector gap = hn::Sub(query, row);
  if constexpr (AnyNominal) {
    const Vector ones = hn::LoadU(Tag(), nominal);
    gap = hn::IfThenElse(hn::AndNot(hn::Eq(query, row), hn::Gt(ones, hn::Zero(Tag()))), ones, gap);
  }
  return Metric == KNN_METRIC_EUCLIDEAN ? hn::Mul(gap, gap) : hn::Abs(gap);
}

// Sums the columns that fill whole vectors, and returns their number.
template <knn_metric_t Metric, bool AnyNominal, class Real>
HWY_INLINE int64_t sum_vectors(const Group<Real>& group, int64_t width, const double* nominal, double* sums,
                               double* row_squares) {
  Vector sum = hn::Zero(Tag());
  Vector squares = sum;
  int64_t j = 0;
  for (; j + kLanes <= width; j += kLanes) {
    std::array<Vector, kLanes> terms;
    std::array<Vector, kLanes> row_terms;
#pragma GCC unroll 8
    for (int i = 0; i < kLanes; ++i) {
      const Vector row = load_values(Tag(), group.rows[i] + j);
      terms[i] =
          terms_of<Metric, AnyNominal>(hn::LoadU(Tag(), group.queries[i] + j), row, AnyNominal ? nominal + j : nullptr);
      row_terms[i] = hn::Mul(row, row);
    }
    if (j * sizeof(Real) % 64 == 0) {
      for (const Real* next : group.next_rows) __builtin_prefetch(next + j, 0, 2);
    }
    sum = add_in_order<Metric>(sum, terms);
    if constexpr (Metric == KNN_METRIC_COSINE) squares = add_in_order<Metric>(squares, row_terms);
  }
  hn::StoreU(sum, Tag(), sums);
  hn::StoreU(squares, Tag(), row_squares);
  return j;
}
#else
template <knn_metric_t Metric, bool AnyNominal, class Real>
int64_t sum_vectors(const Group<Real>& /*group*/, int64_t /*width*/, const double* /*nominal*/, double* /*sums*/,
                    double* /*row_squares*/) {
  return 0;
}
#endif

template <knn_metric_t Metric, bool AnyNominal, class Real>
void refine_with(const Refining& refining, const Real* values, std::span<const CandidatePair> pairs, double* keys) {
  const int64_t width = refining.indexed.values.width;
  const auto pair_at = [&](size_t i) { return pairs[std::min(i, pairs.size() - 1)]; };
  for (size_t at = 0; at < pairs.size(); at += kPairs) {
    Group<Real> group;
    for (int i = 0; i < kPairs; ++i) {
      group.queries[i] = refining.queries + pair_at(at + i).query * width;
      group.rows[i] = values + pair_at(at + i).position * width;
      group.next_rows[i] = values + pair_at(at + i + 2 * kPairs).position * width;
      __builtin_prefetch(group.next_rows[i] + width - 1);
    }
    std::array<double, kPairs> sums{};
    std::array<double, kPairs> row_squares{};
    int64_t j = sum_vectors<Metric, AnyNominal>(group, width, refining.nominal, sums.data(), row_squares.data());
    std::array<Distance<Metric>, kPairs> distances;
    for (int i = 0; i < kPairs; ++i) distances[i] = {sums[i], 0, row_squares[i]};
    for (; j < width; ++j) {
      const bool nominal = AnyNominal && refining.nominal[j] != 0;
      for (int i = 0; i < kPairs; ++i) distances[i].add(group.queries[i][j], group.rows[i][j], nominal);
    }
    for (size_t i = 0; i < kPairs && at + i < pairs.size(); ++i) {
      distances[i].query_squares = refining.query_squares[pairs[at + i].query];
      keys[at + i] = distances[i].key();
    }
  }
}

double total(Vector lanes) { return hn::GetLane(hn::SumOfLanes(Tag(), lanes)); }

}  // namespace

RoundedPoint round_vectors(const Rounding& rounding, const double* values, double factor, int32_t* coordinates) {
  const Tag tag;
  const hn::Rebind<int32_t, Tag> whole_tag;
  const Vector extent = hn::Set(tag, rounding.extent);
  const Vector steps_per_unit = hn::Set(tag, rounding.steps_per_unit);
  const Vector no_fraction_bits = hn::Set(tag, 0x1.8p52);
  const double* const origin = rounding.origin;
  Vector squares = hn::Zero(tag);
  Vector sum = squares;
  Vector squared_errors = squares;
  Vector errors = squares;
  for (int64_t j = 0, width = rounding.padded_width; j < width; j += kLanes) {
    const Vector centred =
        hn::Sub(hn::Mul(hn::LoadU(tag, values + j), hn::Set(tag, factor)), hn::LoadU(tag, origin + j));
    const Vector steps = hn::Min(hn::Max(hn::Mul(centred, steps_per_unit), hn::Neg(extent)), extent);
    const Vector whole = hn::Sub(hn::Add(steps, no_fraction_bits), no_fraction_bits);
    const Vector error = hn::Sub(steps, whole);
    squares = hn::Add(squares, hn::Mul(whole, whole));
    sum = hn::Add(sum, whole);
    squared_errors = hn::Add(squared_errors, hn::Mul(error, error));
    errors = hn::Add(errors, hn::Abs(error));
    hn::StoreU(hn::DemoteTo(whole_tag, whole), whole_tag, coordinates + j);
  }
  return {total(squares), total(sum), std::sqrt(total(squared_errors)), total(errors)};
}

void refine_vectors(const Refining& refining, std::span<const CandidatePair> pairs, double* keys) {
  with_metric(refining.indexed.metric, [&](auto metric) {
    with_row_type(refining.indexed.values, [&]<class Real>([[maybe_unused]] const Real* values) {
      constexpr knn_metric_t kMetric = decltype(metric)::value;
      if (refining.nominal == nullptr) return refine_with<kMetric, false>(refining, values, pairs, keys);
      // Nominal columns come only from text, which is always stored in 32 or 64 bits.
      if constexpr (!uses_products(kMetric) && kMetric != KNN_METRIC_CHEBYSHEV && sizeof(Real) > 2)
        refine_with<kMetric, true>(refining, values, pairs, keys);
    });
  });
}

}  // namespace gpualgo::knn::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace gpualgo::knn {

RoundedPoint round_coordinates(gpualgo_vectors_t vectors, const Rounding& rounding, const double* values, double factor,
                               int32_t* coordinates) {
  return GPUALGO_VECTORIZED(vectors, round_vectors)(rounding, values, factor, coordinates);
}

void refine_pairs(gpualgo_vectors_t vectors, const Refining& refining, std::span<const CandidatePair> pairs,
                  double* keys) {
  GPUALGO_VECTORIZED(vectors, refine_vectors)(refining, pairs, keys);
}

}  // namespace gpualgo::knn
#endif
