// Holds this GPU's tensor cores to the assumption that the filter's bound rests on.
#include <cuda_fp16.h>

#include <algorithm>
#include <cmath>
#include <random>

#include "knn/cuda/common.cuh"
#include "knn/cuda/tensor_core.cuh"
#include "knn/support.hpp"

using namespace gpualgo;
using namespace gpualgo::knn;

namespace {

constexpr int kTrials = 3000;
constexpr int kHalves = kGroupPoints * kStepColumns;
constexpr int kSums = 16 * 8;

// A warp for each trial: one step of 16 rows and 8 queries, added to `sums`, which is [row][query].
__global__ void multiply_step(const uint16_t* rows, const uint16_t* queries, float* sums) {
  const uint4 row_operand = reinterpret_cast<const uint4*>(rows)[thread_in_grid()];
  const uint4 operand = reinterpret_cast<const uint4*>(queries)[thread_in_grid()];
  float* const mine = sums + blockIdx.x * kSums + threadIdx.x / 4 * 8 + threadIdx.x % 4 * 2;
  float held[4] = {mine[0], mine[1], mine[64], mine[65]};
  multiply_add(held, row_operand, operand.x, operand.y);
  for (int i = 0; i < 4; ++i) mine[i / 2 * 64 + i % 2] = held[i];
}

// Full significands, over a narrow or a wide range of exponents, with one sign or both.
float awkward_value(std::mt19937_64& random, int trial) {
  const int exponents = 1 + trial % 28;
  const float sign = trial % 3 == 0 && random() % 2 == 0 ? -1 : 1;
  const auto significand = static_cast<float>(trial % 5 == 0 ? 2047 : 1024 + random() % 1024);
  return sign * std::ldexp(significand, static_cast<int>(random() % exponents) - 24);
}

}  // namespace

TEST(a_step_errs_by_under_half_of_what_the_bound_allows) {
  std::mt19937_64 random = testing::seeded(1);
  std::vector<uint16_t> rows(kTrials * kHalves);
  std::vector<uint16_t> queries(rows.size());
  std::vector<float> before(kTrials * kSums);
  for (size_t i = 0; i < rows.size(); ++i) {
    rows[i] = __half_as_ushort(__float2half(awkward_value(random, static_cast<int>(i / kHalves))));
    queries[i] = __half_as_ushort(__float2half(awkward_value(random, static_cast<int>(i / kHalves))));
  }
  for (size_t i = 0; i < before.size(); ++i) {
    before[i] = std::ldexp(awkward_value(random, static_cast<int>(i / kSums)), static_cast<int>(i % 32) - 16) / 3;
  }

  std::vector<float> after(before.size());
  const Job job;
  const Device device(job, 0);
  const DeviceBuffer<uint16_t> device_rows(device, std::ssize(rows));
  const DeviceBuffer<uint16_t> device_queries(device, std::ssize(rows));
  const DeviceBuffer<float> sums(device, std::ssize(before));
  device.copy(device_rows.data(), rows.data(), std::ssize(rows));
  device.copy(device_queries.data(), queries.data(), std::ssize(rows));
  device.copy(sums.data(), before.data(), sums.size());
  launch(device, multiply_step, {grid_of(kTrials), dim3(kWarpLanes)}, device_rows.data(), device_queries.data(),
         sums.data());
  device.copy(after.data(), sums.data(), sums.size());
  device.wait();

  double worst = 0;
  for (size_t i = 0; i < before.size(); ++i) {
    const auto value = [&](const std::vector<uint16_t>& halves, bool is_query, size_t point, int column) -> double {
      return __half2float(__ushort_as_half(halves[i / kSums * kHalves + half_index(is_query, point, column, 1)]));
    };
    double exact = before[i];
    double magnitudes = std::fabs(exact);
    for (int column = 0; column < kStepColumns; ++column) {
      const double term = value(rows, false, i % kSums / 8, column) * value(queries, true, i % 8, column);
      exact += term;
      magnitudes += std::fabs(term);
    }
    worst = std::max(worst, std::fabs(after[i] - exact) / magnitudes);
  }
  print_message("worst error of a step: %.2f parts in 2^23\n", std::ldexp(worst, 23));
  assert_true(worst < HalfGrid::kErrorPerStep / 2);
}
