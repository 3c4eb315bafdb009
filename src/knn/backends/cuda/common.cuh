// Device functions that several kernels share.
#pragma once

#include "core/hardware/cuda/launch.cuh"
#include "core/memory/half.hpp"
#include "knn/backends/cuda/kernels.hpp"

namespace gpualgo::knn {

inline dim3 grid_of(int64_t blocks) { return {static_cast<unsigned>(blocks)}; }

inline LaunchShape thread_for_each(int64_t count) {
  constexpr int kThreads = 256;
  return {grid_of(ceil_div(count, kThreads)), dim3(kThreads)};
}

// The sum over each `Lanes` neighbouring lanes, all of which get the same bits. The whole warp must call this.
template <int Lanes, class Number>
__device__ Number lane_sum(Number value) {
#pragma unroll
  for (int gap = Lanes / 2; gap > 0; gap /= 2) value += __shfl_xor_sync(kWholeWarp, value, gap);
  return value;
}

// Maps a float's bits to an integer that is smaller for a greater float. Applying it twice gives the bits back.
__device__ inline uint32_t flipped(uint32_t bits) { return bits > INT32_MAX ? bits : bits ^ INT32_MAX; }

template <class Index>
__device__ Index count_before(const Neighbor* sorted, Index size, const Neighbor& entry) {
  Index low = 0;
  while (low < size) {
    const Index middle = (low + size) / 2;
    if (sorted[middle] < entry) {
      low = middle + 1;
    } else {
      size = middle;
    }
  }
  return low;
}

// The kernels' counterpart of with_row_type().
template <class Body>
__device__ auto with_values(const void* values, gpualgo_type_t type, const Body& body) {
  if (type == GPUALGO_FLOAT32) return body(static_cast<const float*>(values));
  if (type == GPUALGO_FLOAT64) return body(static_cast<const double*>(values));
  if (type == GPUALGO_UINT8) return body(static_cast<const uint8_t*>(values));
  if (type == GPUALGO_FLOAT16) return body(static_cast<const Float16*>(values));
  if (type == GPUALGO_BFLOAT16) return body(static_cast<const BFloat16*>(values));
  return body(static_cast<const int8_t*>(values));
}

__device__ inline double value_at(const void* values, gpualgo_type_t type, int64_t index) {
  return with_values(values, type, [&](const auto* typed) { return static_cast<double>(typed[index]); });
}

// Values of one or two bytes come from arrays, which have no nominal columns.
template <knn_metric_t Metric>
__device__ __noinline__ double key_of_narrow(const void* all, gpualgo_type_t type, int64_t width, const double* query,
                                             int64_t row) {
  Distance<Metric> distance;
  with_values(all, type, [&]<class Value>(const Value* values) {
    if constexpr (sizeof(Value) <= 2) {
      struct alignas(16) Vector {
        Value values[16 / sizeof(Value)];
      };
      values += row * width;
      const int64_t in_vectors = width * sizeof(Value) % sizeof(Vector) == 0 ? width : 0;
#pragma unroll 1
      for (int64_t j = 0; j < in_vectors;) {
        const Vector vector = *reinterpret_cast<const Vector*>(values + j);
#pragma unroll
        for (const Value value : vector.values) distance.add(query[j++], value);
      }
#pragma unroll 1
      for (int64_t j = in_vectors; j < width; ++j) distance.add(query[j], values[j]);
    }
  });
  return distance.key();
}

template <knn_metric_t Metric>
__device__ double key_of(const DeviceRows& rows, const double* query, int64_t row) {
  const int64_t width = rows.width;
  if (rows.type == GPUALGO_FLOAT64) {
    return exact_key<Metric>(query, static_cast<const double*>(rows.values) + row * width, width, rows.nominal);
  }
  if (rows.type != GPUALGO_FLOAT32) return key_of_narrow<Metric>(rows.values, rows.type, width, query, row);
  const float* const values = static_cast<const float*>(rows.values) + row * width;
  if (rows.nominal != nullptr || width % 4 != 0) return exact_key<Metric>(query, values, width, rows.nominal);
  // Each lane reads a row of its own, so every load is a separate request. Wider loads mean fewer requests.
  Distance<Metric> distance;
#pragma unroll 8
  for (int64_t j = 0; j < width; j += 4) {
    const float4 four = *reinterpret_cast<const float4*>(values + j);
    distance.add(query[j], four.x);
    distance.add(query[j + 1], four.y);
    distance.add(query[j + 2], four.z);
    distance.add(query[j + 3], four.w);
  }
  return distance.key();
}

__device__ inline Neighbor exact_neighbor(const DeviceRows& rows, const double* query, int64_t row) {
  switch (rows.metric) {
    case KNN_METRIC_MANHATTAN:
      return {key_of<KNN_METRIC_MANHATTAN>(rows, query, row), row};
    case KNN_METRIC_CHEBYSHEV:
      return {key_of<KNN_METRIC_CHEBYSHEV>(rows, query, row), row};
    case KNN_METRIC_COSINE:
      return {key_of<KNN_METRIC_COSINE>(rows, query, row), row};
    case KNN_METRIC_INNER_PRODUCT:
      return {key_of<KNN_METRIC_INNER_PRODUCT>(rows, query, row), row};
    default:
      return {key_of<KNN_METRIC_EUCLIDEAN>(rows, query, row), row};
  }
}

// The order of candidates depends on timing; the lists, which are sorted by (key, row), do not.
// The first stage rules nothing out, so it needs no counting.
__device__ inline uint32_t candidate_place(const DeviceQueries& queries, RowRange range, int64_t slot,
                                           int32_t position) {
  return range.first == 0 ? position : atomicAdd(&queries.candidate_counts[slot], 1U);
}

__device__ inline void put_candidate(const DeviceQueries& queries, int64_t slot, uint32_t place, Candidate candidate) {
  if (place < queries.capacity) queries.candidates[slot * queries.capacity + place] = candidate;
}

__device__ inline void add_candidate(const DeviceQueries& queries, RowRange range, int64_t slot, Candidate candidate) {
  if (queries.marks != nullptr) {
    queries.marks[candidate.position] = 1;
  } else {
    put_candidate(queries, slot, candidate_place(queries, range, slot, candidate.position), candidate);
  }
}

__device__ inline void give_up(const DeviceQueries& queries, int64_t query) {
  queries.given_up[atomicAdd(&queries.status->given_up, 1U)] = static_cast<int32_t>(query);
}

template <class Body>
__device__ auto with_quantizer(const DeviceRows& rows, const Body& body) {
  return rows.filter == GpuFilter::fp16 ? body(rows.quantizer) : body(rows.bytes);
}

// A scoring filter's cutoffs are estimates. They lost no row if the last, which is the highest, is at most the cutoff
// that the exact k-th key proves. Otherwise the proven cutoff is kept for the next filter.
__device__ inline bool check_cutoff(const DeviceRows& rows, const DeviceQueries& queries, int64_t slot, double key) {
  const float proven =
      with_quantizer(rows, [&](const auto& quantizer) { return quantizer.cutoff(queries.points[slot], key); });
  if (queries.cutoffs[slot] <= proven) return true;
  queries.last_cutoffs[queries.query_in(slot)] = proven;
  return false;
}

// The tiles that one block takes in a stage of the fp16 filter. Neighbouring blocks have the same rows, which therefore
// come from the second-level cache.
struct BlockTiles {
  __device__ BlockTiles(const DeviceQueries& queries, RowRange range, int block_tiles) {
    const auto query_tiles = static_cast<unsigned>(ceil_div(queries.count, kTileQueries));
    query_tile = static_cast<int>(blockIdx.x % query_tiles);
    first_tile = range.first / kTileRows + int64_t{blockIdx.x / query_tiles} * block_tiles;
    tiles = min(static_cast<int>(ceil_div(range.end, kTileRows) - first_tile), block_tiles);
  }

  int query_tile;
  int64_t first_tile;
  int tiles;
};

// Writes one entry of a finished list to where the results go.
__device__ inline void put_neighbor(knn_metric_t metric, const DeviceQueries& queries, int64_t index,
                                    Neighbor neighbor) {
  if (neighbor.key == kOverflowKey) atomicOr(&queries.status->not_finite, 1U);
  if (queries.out.rows == nullptr && queries.out.distances == nullptr) queries.lists[index] = neighbor;
  if (queries.out.rows != nullptr) queries.out.rows[index] = neighbor.row;
  if (queries.out.distances != nullptr) queries.out.distances[index] = reported_distance(metric, neighbor.key);
}

}  // namespace gpualgo::knn
