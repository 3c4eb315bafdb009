// Kernels that change the form of rows, queries and results.
#include <cuda_fp16.h>

#include "knn/backends/cuda/common.cuh"

namespace gpualgo::knn {
namespace {

// Four lanes share a point, so that a warp writes whole runs of the layouts, in which 8 points lie side by side.
constexpr int kPointLanes = 4;

__device__ int64_t own_point() { return thread_in_grid() / kPointLanes; }
__device__ int own_part() { return static_cast<int>(threadIdx.x) % kPointLanes; }

template <class Value>
__device__ double point_squares(const Value* values, int64_t width) {
  double squares = 0;
#pragma unroll 4
  for (int64_t j = own_part(); j < width; j += kPointLanes) squares += static_cast<double>(values[j]) * values[j];
  return lane_sum<kPointLanes>(squares);
}

struct Fp16Sums {
  double squares, displacement_squares;
};

// These two round `width` values, and pad them with zeros.
template <bool IsQuery, class Value>
__device__ Fp16Sums round_to_fp16(const DeviceRows& rows, const Value* values, int width, double factor,
                                  uint16_t* fp16) {
  Fp16Sums sums{0, 0};
  const auto columns = static_cast<int>(rows.quantizer.steps) * kStepColumns;
  for (int first = own_part() * kSquareSide; first < columns; first += kPointLanes * kSquareSide) {
    uint32_t pairs[kSquareSide / 2] = {};
#pragma unroll
    for (int i = 0; i < kSquareSide; ++i) {
      const int j = first + i;
      const double exact = j < width ? rows.quantizer.coordinate(values[j], factor, rows.origin[j]) : 0;
      const __half half = __double2half(Fp16Quantizer::flushed(exact));
      const double rounded = __half2float(half);
      pairs[i / 2] |= uint32_t{__half_as_ushort(half)} << i % 2 * 16;
      sums.squares += rounded * rounded;
      if (IsQuery) sums.displacement_squares += (rounded - exact) * (rounded - exact);
    }
    *reinterpret_cast<uint4*>(fp16 + fp16_index(IsQuery, own_point(), first, rows.quantizer.steps)) = {
        pairs[0], pairs[1], pairs[2], pairs[3]};
  }
  return {lane_sum<kPointLanes>(sums.squares), lane_sum<kPointLanes>(sums.displacement_squares)};
}

template <class Value>
__device__ ByteQuantizer::Sums round_to_bytes(const DeviceRows& rows, const Value* values, int width, uint32_t* words) {
  ByteQuantizer::Sums sums;
  for (int word = own_part(); word < rows.bytes.words; word += kPointLanes) {
    uint32_t bytes = 0;
#pragma unroll
    for (int i = 0; i < kWordColumns; ++i) {
      const int j = word * kWordColumns + i;
      if (j < width) bytes |= rows.bytes.round(values[j], rows.origin[j], sums) << 8 * i;
    }
    words[rows.bytes.word_index(own_point(), word)] = bytes;
  }
  return {lane_sum<kPointLanes>(sums.squares), lane_sum<kPointLanes>(sums.displacement),
          lane_sum<kPointLanes>(sums.overhang)};
}

// Positions past the last row repeat earlier rows.
template <GpuFilter Filter>
__global__ void pack_row(DeviceRows rows) {
  const auto width = static_cast<int>(rows.width);
  const float bias = with_values(rows.values, rows.type, [&](const auto* all) {
    const auto* const values = all + rows.row_at(own_point()) * width;
    if constexpr (Filter == GpuFilter::manhattan) {
      return ByteQuantizer::manhattan_bias(round_to_bytes(rows, values, width, rows.words));
    } else {
      const double squares = uses_products(rows.metric) ? point_squares(values, width) : 0;
      const double factor = rows.quantizer.embedding.row_factor(squares);
      return rows.quantizer.bias(round_to_fp16<false>(rows, values, width, factor, rows.fp16).squares, squares);
    }
  });
  if (own_part() == 0) rows.biases[own_point()] = bias;
}

// Padding gets a cutoff that nothing passes. So does a query that the bounds do not cover, which is given up at once.
__global__ void pack_query(DeviceRows rows, DeviceQueries queries) {
  const int64_t slot = own_point();
  const bool present = slot < queries.count;
  const int64_t query = present ? queries.query_in(slot) : 0;
  const double* const values = queries.values + query * rows.width;
  const double squares = point_squares(values, present ? rows.width : 0);
  const Embedding& embedding = rows.filter == GpuFilter::fp16 ? rows.quantizer.embedding : rows.bytes.embedding;
  const bool admitted = present && embedding.admits_query(squares);
  const int width = admitted ? static_cast<int>(rows.width) : 0;
  QueryPoint point{};
  if (rows.filter == GpuFilter::fp16) {
    const Fp16Sums sums = round_to_fp16<true>(rows, values, width, embedding.query_factor(squares), queries.fp16);
    point = {squares, std::sqrt(sums.squares), std::sqrt(sums.displacement_squares), 0};
  } else {
    point = rows.bytes.query_point(squares, round_to_bytes(rows, values, width, queries.words));
  }
  if (own_part() != 0) return;
  queries.cutoffs[slot] = admitted ? kLowestCutoff : kHighestCutoff;
  if (!present) return;
  queries.points[slot] = point;
  if (queries.marks != nullptr) {
    queries.cutoffs[slot] = queries.last_cutoffs[query];
  } else {
    queries.last_cutoffs[query] = kLowestCutoff;
    queries.candidate_counts[slot] = admitted ? 0 : static_cast<uint32_t>(queries.capacity + 1);
  }
}

// A value that is not finite becomes 0, so that no later kernel meets it.
__global__ void widen_value(const void* given, gpualgo_type_t type, int64_t count, double* values,
                            SearchStatus* status) {
  const int64_t i = thread_in_grid();
  if (i >= count) return;
  const double value = value_at(given, type, i);
  const bool finite = std::fabs(value) < kInfinity;
  values[i] = finite ? value : 0;
  if (!finite) atomicOr(&status->not_finite, 1U);
}

__global__ void unpack_neighbor(knn_metric_t metric, DeviceQueries queries) {
  const int64_t index = thread_in_grid();
  if (index < queries.count * queries.k) put_neighbor(metric, queries, index, queries.lists[index]);
}

}  // namespace

void widen_queries(const Device& device, const ArrayView& given, double* values, SearchStatus* status) {
  const int64_t count = given.rows * given.width;
  launch(device, widen_value, thread_for_each(count), given.data, given.type, count, values, status);
}

void pack_rows(const Device& device, const DeviceRows& rows) {
  launch(device, rows.filter == GpuFilter::fp16 ? pack_row<GpuFilter::fp16> : pack_row<GpuFilter::manhattan>,
         thread_for_each(round_up(rows.count, kTileRows) * kPointLanes), rows);
}

void pack_queries(const Device& device, const DeviceRows& rows, const DeviceQueries& queries) {
  launch(device, pack_query, thread_for_each(round_up(queries.count, kTileQueries) * kPointLanes), rows, queries);
}

void unpack_lists(const Device& device, knn_metric_t metric, const DeviceQueries& queries) {
  launch(device, unpack_neighbor, thread_for_each(queries.count * queries.k), metric, queries);
}

}  // namespace gpualgo::knn
