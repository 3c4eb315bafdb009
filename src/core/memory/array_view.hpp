// A row-major array of numbers that someone else owns, on the host or on a device. A series is one column.
//
// Example: six floats as three rows of two.
//   const ArrayView points{values, 3, 2, GPUALGO_FLOAT32};
//   points.slice(1, 2)            // Rows 1 and 2: `data` moves on by row_bytes(), which is 8.
//   points.decode(1, 2, doubles)  // The same four values, converted to double.
#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>

#include "core/arithmetic.hpp"
#include "gpualgo/gpualgo.h"

namespace gpualgo {

GPUALGO_HOST_DEVICE constexpr int64_t bytes_of(gpualgo_type_t type) {
  if (type == GPUALGO_INT8 || type == GPUALGO_UINT8) return 1;
  if (type == GPUALGO_INT16 || type == GPUALGO_FLOAT16 || type == GPUALGO_BFLOAT16) return 2;
  return type == GPUALGO_INT32 || type == GPUALGO_FLOAT32 ? 4 : 8;
}

GPUALGO_HOST_DEVICE constexpr bool is_floating(gpualgo_type_t type) {
  return type == GPUALGO_FLOAT32 || type == GPUALGO_FLOAT64 || type == GPUALGO_FLOAT16 || type == GPUALGO_BFLOAT16;
}

struct ArrayView {
  const void* data = nullptr;
  int64_t rows = 0;
  int64_t width = 1;
  gpualgo_type_t type = GPUALGO_FLOAT64;
  gpualgo_memory_t memory = GPUALGO_MEMORY_HOST;

  GPUALGO_HOST_DEVICE int64_t size() const { return rows * width; }
  GPUALGO_HOST_DEVICE int64_t row_bytes() const { return width * bytes_of(type); }
  GPUALGO_HOST_DEVICE int64_t bytes() const { return rows * row_bytes(); }
  GPUALGO_HOST_DEVICE const std::byte* row_start(int64_t row) const {
    return static_cast<const std::byte*>(data) + row * row_bytes();
  }
  GPUALGO_HOST_DEVICE ArrayView slice(int64_t first, int64_t count) const {
    return {row_start(first), count, width, type, memory};
  }

  // Calls `use` with a pointer of the elements' own type. Each call compiles `use` seven times. Floats of 16 bits,
  // which only KNN takes, are not among the types.
#ifdef __CUDACC__
#pragma nv_exec_check_disable
#endif
  template <class Use>
  GPUALGO_HOST_DEVICE auto visit(const Use& use) const {
    switch (type) {
      case GPUALGO_INT8:
        return use(static_cast<const int8_t*>(data));
      case GPUALGO_UINT8:
        return use(static_cast<const uint8_t*>(data));
      case GPUALGO_INT16:
        return use(static_cast<const int16_t*>(data));
      case GPUALGO_INT32:
        return use(static_cast<const int32_t*>(data));
      case GPUALGO_INT64:
        return use(static_cast<const int64_t*>(data));
      case GPUALGO_FLOAT32:
        return use(static_cast<const float*>(data));
      default:
        return use(static_cast<const double*>(data));
    }
  }

  // Converts `count` rows from `first` on into `out`, so that a caller can decode a tile at a time. Host arrays only.
  template <class Number>
  void decode(int64_t first, int64_t count, Number* out) const {
    visit([&](const auto* elements) { std::copy_n(elements + first * width, count * width, out); });
  }
};

}  // namespace gpualgo
