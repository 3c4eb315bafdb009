// The values that the host and device benchmarks share, and the calls they time.
#pragma once

#include <gpualgo/mss.h>

#include <algorithm>
#include <cstdint>
#include <vector>

#include "support/timing.hpp"

namespace bench::mss {

enum class Pattern { random, zeros, alternating };

// `random` is uniform in -5000..4999, from SplitMix64's mix of the index.
constexpr int32_t value_at(uint64_t index, Pattern pattern = Pattern::random) {
  if (pattern != Pattern::random) return pattern == Pattern::zeros ? 0 : index % 2 == 0 ? 1 : -1;
  uint64_t bits = (index + 1) * 0x9E3779B97F4A7C15;
  bits = (bits ^ bits >> 30) * 0xBF58476D1CE4E5B9;
  bits = (bits ^ bits >> 27) * 0x94D049BB133111EB;
  return static_cast<int32_t>((bits >> 32) * 10000 >> 32) - 5000;
}

inline std::vector<int32_t> make_values(int64_t count, Pattern pattern = Pattern::random) {
  std::vector<int32_t> values(static_cast<size_t>(count));
  for (uint64_t i = 0; i < values.size(); ++i) values[i] = value_at(i, pattern);
  return values;
}

// The cells of the 4096 x 4096 matrices.
constexpr int32_t planted_cell(uint64_t index) {
  return value_at(index) + (index / 4096 / 1000 == 1 && index % 4096 / 700 == 2 ? 500 : 0);
}
// No bound is below a negative best sum, so nothing is pruned.
constexpr int32_t negative_cell(uint64_t index) { return -1 - std::max(value_at(index), -value_at(index)); }

inline mss_options_t options_on(gpualgo_memory_t memory) {
  return {.struct_size = sizeof(mss_options_t), .memory = memory};
}

inline void solve(const gpualgo_context_t* context, const void* values, int64_t count, const mss_options_t& options,
                  gpualgo_type_t type = GPUALGO_INT32, const int32_t* scores = nullptr) {
  mss_result_t* result = nullptr;
  check(mss_solve(context, values, count, type, scores, &options, &result));
  mss_result_destroy(result);
}

inline void solve_batch(const gpualgo_context_t* context, const int32_t* values, const std::vector<int64_t>& offsets,
                        const mss_options_t& options) {
  mss_result_t* result = nullptr;
  check(mss_solve_batch(context, values, offsets.back(), GPUALGO_INT32, nullptr, offsets.data(),
                        std::ssize(offsets) - 1, &options, &result));
  mss_result_destroy(result);
}

inline std::vector<int64_t> equal_records(int64_t records, int64_t length) {
  std::vector<int64_t> offsets(static_cast<size_t>(records + 1));
  for (int64_t r = 0; r <= records; ++r) offsets[r] = r * length;
  return offsets;
}

inline void solve_block(const gpualgo_context_t* context, const int32_t* values, int64_t layers, int64_t side,
                        const mss_options_t& options) {
  auto block = GPUALGO_INIT(mss_block_t);
  check(mss_solve_block(context, values, layers, side, side, GPUALGO_INT32, &options, &block));
}

}  // namespace bench::mss
