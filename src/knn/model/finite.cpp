#include "knn/model/finite.hpp"

#include <algorithm>
#include <cmath>
#include <cstring>

#include "core/hardware/simd.hpp"
#include "core/memory/half.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "knn/model/finite.cpp"
#include <hwy/foreach_target.h>
// After foreach_target.h, which includes this file once for each target.
#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace gpualgo::knn::HWY_NAMESPACE {
namespace {

namespace hn = hwy::HWY_NAMESPACE;

// x - x is 0 for a finite x, and NaN for any other. The loop has no early exit, since nearly all rows pass.
template <bool Copies, class Real>
bool are_finite(const Real* values, int64_t count, Real* copy = nullptr) {
  const hn::ScalableTag<Real> tag;
  const auto lanes = static_cast<int64_t>(hn::Lanes(tag));
  const auto faults_at = [&](int64_t at) HWY_ATTR {
    const auto some = hn::LoadU(tag, values + at);
    if constexpr (Copies) hn::StoreU(some, tag, copy + at);
    return hn::Sub(some, some);
  };
  auto faults = hn::Zero(tag);
  int64_t i = 0;
  for (; i + 2 * lanes <= count; i += 2 * lanes) faults = hn::Or(faults, hn::Or(faults_at(i), faults_at(i + lanes)));
  if constexpr (Copies) std::copy(values + i, values + count, copy + i);
  return hn::AllTrue(tag, hn::Eq(faults, hn::Zero(tag))) &&
         std::all_of(values + i, values + count, [](Real value) { return std::isfinite(value); });
}

template <class Half>
bool halves_are_finite(const Half* values, int64_t count) {
  uint16_t greatest = 0;
  for (int64_t i = 0; i < count; ++i) greatest = std::max<uint16_t>(greatest, values[i].bits & Half::kExponentMask);
  return greatest != Half::kExponentMask;
}

}  // namespace

bool floats_are_finite(const ArrayView& rows) {
  if (rows.type == GPUALGO_FLOAT32) return are_finite<false>(static_cast<const float*>(rows.data), rows.size());
  if (rows.type == GPUALGO_FLOAT16) return halves_are_finite(static_cast<const Float16*>(rows.data), rows.size());
  if (rows.type == GPUALGO_BFLOAT16) return halves_are_finite(static_cast<const BFloat16*>(rows.data), rows.size());
  return are_finite<false>(static_cast<const double*>(rows.data), rows.size());
}

bool copy_floats(const ArrayView& rows, void* out) {
  if (rows.type == GPUALGO_FLOAT32)
    return are_finite<true>(static_cast<const float*>(rows.data), rows.size(), static_cast<float*>(out));
  return are_finite<true>(static_cast<const double*>(rows.data), rows.size(), static_cast<double*>(out));
}

}  // namespace gpualgo::knn::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace gpualgo::knn {

bool all_finite(gpualgo_vectors_t vectors, const ArrayView& rows) {
  return !is_floating(rows.type) || GPUALGO_VECTORIZED(vectors, floats_are_finite)(rows);
}

bool copy_and_check(gpualgo_vectors_t vectors, const ArrayView& rows, void* out) {
  if (bytes_of(rows.type) >= 4) return GPUALGO_VECTORIZED(vectors, copy_floats)(rows, out);
  return all_finite(vectors, {std::memcpy(out, rows.data, rows.bytes()), rows.rows, rows.width, rows.type});
}

}  // namespace gpualgo::knn
#endif
