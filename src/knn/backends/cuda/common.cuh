// Device functions that several kernels share.
#pragma once

#include "core/hardware/cuda/launch.cuh"
#include "core/memory/half.hpp"
#include "knn/backends/cuda/kernels.hpp"

namespace gpualgo::knn {

inline dim3 grid_of(int64_t blocks) { return {static_cast<unsigned>(blocks)}; }

// The kernels' counterpart of with_row_type().
__device__ inline double value_at(const void* values, gpualgo_type_t type, int64_t index) {
  if (type == GPUALGO_FLOAT32) return static_cast<const float*>(values)[index];
  if (type == GPUALGO_FLOAT64) return static_cast<const double*>(values)[index];
  if (type == GPUALGO_UINT8) return static_cast<const uint8_t*>(values)[index];
  if (type == GPUALGO_FLOAT16) return static_cast<const Float16*>(values)[index];
  if (type == GPUALGO_BFLOAT16) return static_cast<const BFloat16*>(values)[index];
  return static_cast<const int8_t*>(values)[index];
}

template <knn_metric_t Metric>
__device__ double key_of(const DeviceRows& rows, const double* query, int64_t row) {
  const int64_t width = rows.width;
  if (rows.type == GPUALGO_FLOAT64) {
    return exact_key<Metric>(query, static_cast<const double*>(rows.values) + row * width, width, rows.nominal);
  }
  if (rows.type != GPUALGO_FLOAT32) {
    Distance<Metric> narrow;  // Rows of 8 or 16 bits come from arrays, which have no nominal columns.
#pragma unroll 1
    for (int64_t j = 0; j < width; ++j) narrow.add(query[j], value_at(rows.values, rows.type, row * width + j));
    return narrow.key();
  }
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
  put_candidate(queries, slot, candidate_place(queries, range, slot, candidate.position), candidate);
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

// Writes one entry of the lists to the caller's arrays.
__device__ inline void write_neighbor(knn_metric_t metric, const DeviceQueries& queries, int64_t index) {
  const Neighbor neighbor = queries.lists[index];
  if (neighbor.key == kOverflowKey) atomicOr(&queries.status->not_finite, 1U);
  if (queries.out.rows != nullptr) queries.out.rows[index] = neighbor.row;
  if (queries.out.distances != nullptr) queries.out.distances[index] = reported_distance(metric, neighbor.key);
}

}  // namespace gpualgo::knn
