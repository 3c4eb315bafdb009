// Exact binomial draws that give the same bits on every processor. The code uses only IEEE double +, -, *, / and
// square root, so it has its own logarithm and exponential. It must be compiled without fused multiply-add.
#pragma once

#include <cmath>
#include <cstdint>

#include "core/arithmetic.hpp"
#include "ps/planes/random.hpp"

namespace gpualgo::ps {

// A probability, prepared for drawing. Draws are made for the less likely of success and failure.
struct Chance {
  double p;      // At most 1/2.
  double log_q;  // log(1 - p).
  double odds;   // p / (1 - p).
  bool counts_failures;
};

// From this mean on, draws are made by rejection. Hoermann's constants hold only from there.
inline constexpr double kLeastMeanForRejection = 10;

namespace binomial_detail {

// log((1 + s) / (1 - s)), for |s| up to 0.172.
GPUALGO_HOST_DEVICE inline double log_series(double s) {
  const double t = s * s;
  const double t2 = t * t;
  const double t4 = t2 * t2;
  const double low = (2.0 / 3 + t * (2.0 / 5)) + t2 * (2.0 / 7 + t * (2.0 / 9));
  const double high = (2.0 / 11 + t * (2.0 / 13)) + t2 * (2.0 / 15 + t * (2.0 / 17));
  return s * (2 + t * (low + t4 * (high + t4 * (2.0 / 19 + t * (2.0 / 21)))));
}

// `x` is positive and normal.
GPUALGO_HOST_DEVICE inline double log_of(double x) {
  constexpr int64_t kBitsOfRootOfHalf = 0x3FE6A09E667F3BCD;
  constexpr double kLogOfTwo = 0x1.62E42FEFA39EFp-1;
  const auto bits = __builtin_bit_cast(int64_t, x);
  const int64_t exponent = (bits - kBitsOfRootOfHalf) >> 52;
  const auto near_one = __builtin_bit_cast(double, bits - exponent * (int64_t{1} << 52));
  return static_cast<double>(exponent) * kLogOfTwo + log_series((near_one - 1) / (near_one + 1));
}

// log((base + change) / base), without the loss of digits that dividing first has for a small change.
GPUALGO_HOST_DEVICE inline double log_ratio(double base, double change) {
  const double s = change / (2 * base + change);
  return std::abs(s) < 0.17 ? log_series(s) : log_of((base + change) / base);
}

// e^x for x from -14 to 0, as the 256th power of a Taylor series.
GPUALGO_HOST_DEVICE inline double exp_of(double x) {
  const double y = x * (1.0 / 256);
  const double y2 = y * y;
  const double high = (1.0 / 24 + y * (1.0 / 120)) + y2 * ((1.0 / 720 + y * (1.0 / 5040)) + y2 * (1.0 / 40320));
  double power = 1 + (y + y2 * ((0.5 + y * (1.0 / 6)) + y2 * high));
  for (int i = 0; i < 8; ++i) power *= power;
  return power;
}

// log(k!) less Stirling's (k + 1/2) log(k + 1) - (k + 1) + log(2 pi) / 2.
GPUALGO_HOST_DEVICE inline double stirling_error(double k) {
  double recurrence = 0;  // The series is good to 1e-11 only from 10 on.
  while (k < 10) {
    k += 1;
    recurrence += (k + 0.5) * log_ratio(k, 1) - 1;
  }
  const double r = 1 / (k + 1);
  return recurrence + r * (1.0 / 12 - r * r * (1.0 / 360 - r * r * (1.0 / 1260 - r * r * (1.0 / 1680))));
}

// Uniform between 0 and 1, and neither of them.
GPUALGO_HOST_DEVICE inline double uniform(uint64_t key, uint64_t draw) {
  return (static_cast<double>(static_cast<int64_t>(random_word(key, draw) >> 12)) + 0.5) * 0x1p-52;
}

// Walks up the distribution function from 0.
GPUALGO_HOST_DEVICE inline int64_t by_inversion(double n, const Chance& chance, uint64_t key) {
  constexpr int32_t kBeyondAnyDraw = 128;  // With a mean below 10, the tail from here is below 2^-300.
  const double log_none = n * chance.log_q;
  for (uint64_t draw = 0;; ++draw) {
    double rest = uniform(key, draw);
    if (rest <= 1 + log_none) return 0;  // This is a lower bound of the exponential.
    double mass = exp_of(log_none);
    for (int32_t k = 0; k <= n && k < kBeyondAnyDraw; ++k) {
      if (rest < mass) return k;
      rest -= mass;
      mass *= chance.odds * (n - k) / (k + 1);
    }
    // Rounding has left the masses a little short of 1, so draw again.
  }
}

// Whether `height` is at most f(mode + offset) / f(mode), for the binomial masses f. `above` is n - mode.
GPUALGO_HOST_DEVICE inline bool is_under_mass(double height, double mode, double above, double offset, double variance,
                                              double odds) {
  constexpr double kLongestProduct = 15;
  const double distance = std::abs(offset);
  if (distance <= kLongestProduct) {
    const double lowest = offset < 0 ? offset : 0;
    double rising = 1;
    double falling = 1;
    for (int32_t i = 0, factors = static_cast<int32_t>(distance); i < factors; ++i) {
      rising *= (above - lowest - i) * odds;
      falling *= mode + lowest + i + 1;
    }
    return offset < 0 ? height * rising <= falling : height * falling <= rising;
  }
  const double log_height = log_of(height);
  if (distance < variance / 2 - 1) {
    // Kachitvichyanukul and Schmeiser's bounds around the normal curve.
    const double normal = -distance * distance / (2 * variance);
    const double margin = distance / variance * ((distance * (distance / 3 + 0.625) + 1.0 / 6) / variance + 0.5);
    if (log_height < normal - margin) return true;
    if (log_height > normal + margin) return false;
  }
  const double k = mode + offset;
  return log_height <= offset * log_of(odds * (above + 1) / (mode + 1)) - (k + 0.5) * log_ratio(mode + 1, offset) -
                           (above - offset + 0.5) * log_ratio(above + 1, -offset) + stirling_error(mode) +
                           stirling_error(above) - stirling_error(k) - stirling_error(above - offset);
}

// Transformed rejection: W. Hoermann, "The generation of binomial random variates", 1993. The draw is made as an offset
// from the mode, so that counts above 2^53 keep their last digits.
GPUALGO_HOST_DEVICE inline int64_t by_rejection(int64_t trials, const Chance& chance, uint64_t key) {
  const auto n = static_cast<double>(trials);
  const double mean = n * chance.p;
  const double variance = mean * (1 - chance.p);
  const double spread = std::sqrt(variance);
  const double b = 1.15 + 2.53 * spread;
  const double a = -0.0873 + 0.0248 * b + 0.01 * chance.p;
  const auto whole_mode = static_cast<int64_t>(mean + chance.p);
  const auto mode = static_cast<double>(whole_mode);
  const double centre = (mean - mode) + 0.5;
  const auto above = static_cast<double>(trials - whole_mode);
  for (uint64_t draw = 0;; draw += 2) {
    const double u = uniform(key, draw) - 0.5;
    const double v = uniform(key, draw + 1);
    const double edge = 0.5 - std::abs(u);
    const double point = (2 * a / edge + b) * u + centre;
    if (point < -mode || point >= above + 1 || point > 0x1p62) continue;
    auto offset = static_cast<int64_t>(point);
    offset -= static_cast<double>(offset) > point ? 1 : 0;
    if (edge >= 0.07 && v * b <= 0.92 * b - 4.2) return whole_mode + offset;
    const double height = v * (2.83 * b + 5.1) * spread * edge * edge / (b * (a + b * edge * edge));
    if (is_under_mass(height, mode, above, static_cast<double>(offset), variance, chance.odds)) {
      return whole_mode + offset;
    }
  }
}

}  // namespace binomial_detail

// The chance `part / (part + rest)`, of two positive numbers.
inline Chance chance_of(double part, double rest) {
  const double p = (part < rest ? part : rest) / (part + rest);
  return {p, binomial_detail::log_ratio(1, -p), p / (1 - p), rest <= part};
}

// The successes among `trials`. The draw depends only on the arguments.
GPUALGO_HOST_DEVICE inline int64_t draw_binomial(int64_t trials, const Chance& chance, uint64_t key) {
  const auto n = static_cast<double>(trials);
  const int64_t drawn = n * chance.p < kLeastMeanForRejection ? binomial_detail::by_inversion(n, chance, key)
                                                              : binomial_detail::by_rejection(trials, chance, key);
  return chance.counts_failures ? trials - drawn : drawn;
}

}  // namespace gpualgo::ps
