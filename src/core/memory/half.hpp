// The two floating-point types of 16 bits. The library only reads them, and float holds each of their values exactly.
#pragma once

#include <cstdint>
#include <cstring>

#include "core/arithmetic.hpp"

namespace gpualgo {

GPUALGO_HOST_DEVICE inline float float_with_bits(uint32_t bits) {
  float value = 0;
  std::memcpy(&value, &bits, sizeof value);
  return value;
}

// IEEE 754's binary16: a sign, 5 bits of exponent and 10 of fraction.
struct Float16 {
  static constexpr uint16_t kExponentMask = 0x7c00;
  uint16_t bits;

  GPUALGO_HOST_DEVICE operator float() const {
    const uint32_t size = bits & 0x7fffU;
    const uint32_t sign = (bits & 0x8000U) << 16;
    if (size < 0x400) return static_cast<float>(size) * float_with_bits(sign | (127U - 24) << 23);  // Subnormal.
    const uint32_t rebias = size < kExponentMask ? 127 - 15 : 255 - 31;
    return float_with_bits(sign | ((size << 13) + (rebias << 23)));
  }
};

// The upper half of a float.
struct BFloat16 {
  static constexpr uint16_t kExponentMask = 0x7f80;
  uint16_t bits;

  GPUALGO_HOST_DEVICE operator float() const { return float_with_bits(uint32_t{bits} << 16); }
};

}  // namespace gpualgo
