#include "knn/cpu/lattice_scan.hpp"

#include <bit>

#include "core/simd.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "knn/cpu/lattice_scan.cpp"
#include <hwy/foreach_target.h>
// After foreach_target.h, which includes this file once for each target.
#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace gpualgo::knn::HWY_NAMESPACE {
namespace {

namespace hn = hwy::HWY_NAMESPACE;
using Tag = hn::ScalableTag<int32_t>;
using Vector = hn::Vec<Tag>;

// The sums of a tile fill the registers that its operands leave.
constexpr int kLanes = static_cast<int>(hn::MaxLanes(Tag()));
constexpr int kVectors = HWY_TARGET == HWY_AVX3 ? 4 : 2;
constexpr int kTileRows = kLanes * kVectors;
constexpr int kTileQueries = HWY_TARGET == HWY_AVX3 ? 6 : 5;

struct HalfWords {
  static HWY_INLINE Vector add_products(Vector sum, Vector rows, Vector query) {
#if HWY_TARGET == HWY_AVX3
    return hn::Add(sum, Vector{_mm512_madd_epi16(rows.raw, query.raw)});
#elif HWY_TARGET == HWY_AVX2
    return hn::Add(sum, Vector{_mm256_madd_epi16(rows.raw, query.raw)});
#else
    const Vector low =
        hn::Mul(hn::ShiftRight<16>(hn::ShiftLeft<16>(rows)), hn::ShiftRight<16>(hn::ShiftLeft<16>(query)));
    return hn::Add(sum, hn::Add(low, hn::Mul(hn::ShiftRight<16>(rows), hn::ShiftRight<16>(query))));
#endif
  }
};

#if HWY_TARGET == HWY_AVX3
// As assembly, because the intrinsics would need a target of their own for these two instructions.
struct FusedHalfWords {
  static HWY_INLINE Vector add_products(Vector sum, Vector rows, Vector query) {
    auto raw = sum.raw;
    asm("vpdpwssd %2, %1, %0" : "+v"(raw) : "v"(rows.raw), "v"(query.raw));
    return Vector{raw};
  }
};
struct FusedBytes {
  static HWY_INLINE Vector add_products(Vector sum, Vector rows, Vector query) {
    auto raw = sum.raw;
    asm("vpdpbusd %2, %1, %0" : "+v"(raw) : "v"(rows.raw), "v"(query.raw));
    return Vector{raw};
  }
};
#endif

HWY_INLINE uint64_t lanes_above(Vector sum, Vector cutoff) {
  uint64_t bits = 0;
  hn::StoreMaskBits(Tag(), hn::Gt(sum, cutoff), reinterpret_cast<uint8_t*>(&bits));
  return bits;
}

// Leaves a bit for each surviving row in each query's mask, and says whether there is any.
template <class Multiplier, int Queries>
HWY_INLINE bool scan_tile(const int32_t* rows, const int32_t* queries, const int32_t* cutoffs, int64_t words,
                          uint64_t* masks) {
  const Tag tag;
  Vector sums[Queries][kVectors];
#pragma GCC unroll 8
  for (int q = 0; q < Queries; ++q) {
#pragma GCC unroll 4
    for (int v = 0; v < kVectors; ++v) sums[q][v] = hn::Load(tag, rows + v * kLanes);
  }
  int64_t word = 0;
  do {
    rows += kPanelRows;
#pragma GCC unroll 8
    for (int q = 0; q < Queries; ++q) {
      const Vector query = hn::Set(tag, queries[q * words + word]);
#pragma GCC unroll 4
      for (int v = 0; v < kVectors; ++v) {
        sums[q][v] = Multiplier::add_products(sums[q][v], hn::Load(tag, rows + v * kLanes), query);
      }
    }
  } while (++word < words);
  bool any = false;
#pragma GCC unroll 8
  for (int q = 0; q < Queries; ++q) {
    const Vector cutoff = hn::Set(tag, cutoffs[q]);
    Vector greatest = sums[q][0];
#pragma GCC unroll 4
    for (int v = 1; v < kVectors; ++v) greatest = hn::Max(greatest, sums[q][v]);
    if (HWY_LIKELY(hn::AllFalse(tag, hn::Gt(greatest, cutoff)))) continue;
    any = true;
#pragma GCC unroll 4
    for (int v = 0; v < kVectors; ++v) masks[q] |= lanes_above(sums[q][v], cutoff) << (v * kLanes);
  }
  return any;
}

// Also clears the masks.
HWY_NOINLINE void list_survivors(uint64_t* masks, int64_t query, int64_t position, std::vector<Survivor>& survivors) {
  for (int q = 0; q < kTileQueries; ++q) {
    for (uint64_t& mask = masks[q]; mask != 0; mask &= mask - 1) {
      survivors.push_back({static_cast<int32_t>(query + q), static_cast<int32_t>(position + std::countr_zero(mask))});
    }
  }
}

template <class Multiplier>
HWY_NOINLINE void scan_with(const LatticeScan& scan, std::vector<Survivor>& survivors) {
  const int64_t words = scan.words;
  uint64_t masks[kTileQueries] = {};
  for (int64_t position = scan.first_panel * kPanelRows; position < scan.end_panel * kPanelRows;
       position += kTileRows) {
    const int32_t* rows = scan.panels + position / kPanelRows * kPanelRows * (words + 1) + position % kPanelRows;
    int64_t q = 0;
    for (; q + kTileQueries <= scan.query_count; q += kTileQueries) {
      if (scan_tile<Multiplier, kTileQueries>(rows, scan.queries + q * words, scan.cutoffs + q, words, masks)) {
        list_survivors(masks, q, position, survivors);
      }
    }
    for (; q < scan.query_count; ++q) {
      if (scan_tile<Multiplier, 1>(rows, scan.queries + q * words, scan.cutoffs + q, words, masks)) {
        list_survivors(masks, q, position, survivors);
      }
    }
  }
}

}  // namespace

void scan_panels(const LatticeScan& scan, std::vector<Survivor>& survivors) {
#if HWY_TARGET == HWY_AVX3
  if (scan.grain == Grain::byte) return scan_with<FusedBytes>(scan, survivors);
  if (multiplies_bytes(GPUALGO_VECTORS_AVX512)) return scan_with<FusedHalfWords>(scan, survivors);
#endif
  scan_with<HalfWords>(scan, survivors);
}

}  // namespace gpualgo::knn::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace gpualgo::knn {

bool multiplies_bytes([[maybe_unused]] gpualgo_vectors_t vectors) {
#if HWY_TARGETS & HWY_AVX3
  return vectors == GPUALGO_VECTORS_AVX512 && __builtin_cpu_supports("avx512vnni");
#else
  return false;
#endif
}

void scan_lattice(gpualgo_vectors_t vectors, const LatticeScan& scan, std::vector<Survivor>& survivors) {
  GPUALGO_VECTORIZED(vectors, scan_panels)(scan, survivors);
}

}  // namespace gpualgo::knn
#endif
