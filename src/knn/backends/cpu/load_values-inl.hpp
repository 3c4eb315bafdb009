// Loads stored values as a vector of float64. Include it after highway.h, in a file that is compiled for each target.
#if defined(GPUALGO_KNN_LOAD_VALUES) == defined(HWY_TARGET_TOGGLE)
#ifdef GPUALGO_KNN_LOAD_VALUES
#undef GPUALGO_KNN_LOAD_VALUES
#else
#define GPUALGO_KNN_LOAD_VALUES
#endif

#include <hwy/highway.h>

#include <type_traits>

#include "core/memory/half.hpp"

HWY_BEFORE_NAMESPACE();
namespace gpualgo::knn::HWY_NAMESPACE {

template <class Tag, class Real>
HWY_INLINE auto load_values(Tag tag, const Real* values) {
  namespace hn = hwy::HWY_NAMESPACE;
  if constexpr (std::is_same_v<Real, double>) {
    return hn::LoadU(tag, values);
  } else if constexpr (std::is_same_v<Real, float>) {
    return hn::PromoteTo(tag, hn::LoadU(hn::Rebind<float, Tag>(), values));
  } else if constexpr (sizeof(Real) == 1) {
    return hn::PromoteTo(tag, hn::PromoteTo(hn::Rebind<int32_t, Tag>(), hn::LoadU(hn::Rebind<Real, Tag>(), values)));
  } else {
    using Half = std::conditional_t<std::is_same_v<Real, Float16>, hwy::float16_t, hwy::bfloat16_t>;
    const auto halves = hn::LoadU(hn::Rebind<Half, Tag>(), reinterpret_cast<const Half*>(values));
    return hn::PromoteTo(tag, hn::PromoteTo(hn::Rebind<float, Tag>(), halves));
  }
}

}  // namespace gpualgo::knn::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
