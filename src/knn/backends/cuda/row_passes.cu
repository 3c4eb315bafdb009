// Passes over rows that are in device memory, so that fitting them needs no copy on the host.
#include <algorithm>
#include <vector>

#include "knn/backends/cuda/common.cuh"

namespace gpualgo::knn {
namespace {

constexpr int kEach = 8;  // A thread copies this many values, to keep enough loads in flight.

__global__ void copy_value(ArrayView from, void* to, uint32_t* not_finite) {
  const int64_t first = int64_t{blockIdx.x} * blockDim.x * kEach + threadIdx.x;
  with_values(from.data, from.type, [&]<class Value>(const Value* values) {
    Value own[kEach];
#pragma unroll
    for (int i = 0; i < kEach; ++i) own[i] = values[min(first + i * blockDim.x, from.size() - 1)];
#pragma unroll
    for (int i = 0; i < kEach; ++i) {
      if (first + i * blockDim.x < from.size()) static_cast<Value*>(to)[first + i * blockDim.x] = own[i];
      if (!(std::fabs(static_cast<double>(own[i])) < kInfinity)) atomicOr(not_finite, 1U);
    }
  });
}

// Eight lanes for each row. Sums that are not negative are ordered as their bits are.
constexpr int kRowLanes = 8;

__global__ void measure_row(DeviceRows rows, Embedding embedding, unsigned long long* greatest) {
  const int64_t first = min(thread_in_grid() / kRowLanes, rows.count - 1) * rows.width;
  double squares = 0;
  with_values(rows.values, rows.type, [&](const auto* values) {
#pragma unroll 4
    for (int64_t j = first + threadIdx.x % kRowLanes; j < first + rows.width; j += kRowLanes) {
      squares += static_cast<double>(values[j]) * values[j];
    }
  });
  squares = lane_sum<kRowLanes>(squares);
  const auto bits =
      static_cast<unsigned long long>(__double_as_longlong(embedding.admits_row(squares) ? squares : kInfinity));
  if (threadIdx.x % kRowLanes == 0 && bits > __ldcg(greatest)) atomicMax(greatest, bits);
}

__global__ void sample_value(DeviceRows rows, int64_t count, double* sample) {
  const int64_t i = thread_in_grid();
  if (i >= count * rows.width) return;
  sample[i] = value_at(rows.values, rows.type, rows.row_at(i / rows.width) * rows.width + i % rows.width);
}

}  // namespace

bool copy_if_finite(const Device& device, const ArrayView& from, void* to) {
  if (bytes_of(from.type) == 1) {
    device.copy_bytes(to, from.data, from.bytes());
    device.wait();
    return true;
  }
  const DeviceBuffer<uint32_t> flag(device, 1);
  device.fill_bytes(flag.data(), 0, sizeof(uint32_t));
  launch(device, copy_value, thread_for_each(ceil_div(from.size(), kEach)), from, to, flag.data());
  uint32_t not_finite = 0;
  device.copy(&not_finite, flag.data(), 1);
  device.wait();
  return not_finite == 0;
}

DataRange measure_range(const Device& device, const DeviceRows& rows) {
  const knn_metric_t metric = rows.metric == KNN_METRIC_MANHATTAN ? KNN_METRIC_EUCLIDEAN : rows.metric;
  const int64_t count = std::min(rows.count, kGpuSampleRows);
  // The greatest sum of squares follows the sample, so that one copy brings both.
  std::vector<double> sample(count * rows.width + 1);
  const DeviceBuffer<double> measured(device, std::ssize(sample));
  double* const greatest = measured.data() + count * rows.width;
  device.fill_bytes(greatest, 0, sizeof(double));
  if (needs_greatest_squares(metric, rows.type)) {
    launch(device, measure_row, thread_for_each(rows.count * kRowLanes), rows, Embedding{metric},
           reinterpret_cast<unsigned long long*>(greatest));
  }
  launch(device, sample_value, thread_for_each(count * rows.width), rows, count, measured.data());
  device.copy(sample.data(), measured.data(), measured.size());
  device.wait();
  return measure_range(device.job(), {{sample.data(), count, rows.width}, metric}, sample.back());
}

}  // namespace gpualgo::knn
