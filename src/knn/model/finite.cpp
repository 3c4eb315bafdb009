#include "knn/model/finite.hpp"

#include <cmath>
#include <limits>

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

// The loop has no early exit, so that the compiler vectorises it.
template <class Real>
bool are_finite(const Real* values, int64_t count) {
  int faults = 0;
  for (int64_t i = 0; i < count; ++i) faults |= !(std::fabs(values[i]) <= std::numeric_limits<Real>::max());
  return faults == 0;
}

template <class Half>
bool halves_are_finite(const Half* values, int64_t count) {
  uint16_t greatest = 0;
  for (int64_t i = 0; i < count; ++i) greatest = std::max<uint16_t>(greatest, values[i].bits & Half::kExponentMask);
  return greatest != Half::kExponentMask;
}

}  // namespace

bool floats_are_finite(const ArrayView& rows) {
  if (rows.type == GPUALGO_FLOAT32) return are_finite(static_cast<const float*>(rows.data), rows.size());
  if (rows.type == GPUALGO_FLOAT16) return halves_are_finite(static_cast<const Float16*>(rows.data), rows.size());
  if (rows.type == GPUALGO_BFLOAT16) return halves_are_finite(static_cast<const BFloat16*>(rows.data), rows.size());
  return are_finite(static_cast<const double*>(rows.data), rows.size());
}

}  // namespace gpualgo::knn::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace gpualgo::knn {

bool all_finite(gpualgo_vectors_t vectors, const ArrayView& rows) {
  return !is_floating(rows.type) || GPUALGO_VECTORIZED(vectors, floats_are_finite)(rows);
}

}  // namespace gpualgo::knn
#endif
