// A whole search: choosing the back end, batching the queries, and merging the ranks' lists.
#pragma once

#include <functional>
#include <span>

#include "knn/model.hpp"

namespace gpualgo::knn {

struct Queries {
  MatrixView rows;
  const Slices* slices = nullptr;  // Set if each rank holds only a slice, which is then checked and scaled already.
  bool are_training_rows = false;  // If so, each is left out of its own list.

  static Queries training_rows(const Model& model) { return {model.space().rows, &model.table().slices, true}; }
  int64_t count() const { return slices != nullptr ? slices->total() : rows.rows; }
};

void require_k(const Model& model, const Queries& queries, int64_t k);

// Receives the lists of consecutive queries from `first` on: k each, nearest first, with distances as keys.
using ListConsumer = std::function<void(int64_t first, std::span<const Neighbor> lists)>;

// Collective. `bytes_per_query` is what the consumer needs, and counts against the memory limit.
void find_neighbors(const Job& job, const Model& model, const Queries& queries, int64_t k, const Mapping& mapping,
                    Tally& tally, int64_t bytes_per_query, const ListConsumer& consume);

// The same into a caller's arrays, either of which may be null.
void write_neighbors(const Job& job, const Model& model, const Queries& queries, int64_t k, const Mapping& mapping,
                     Tally& tally, gpualgo_memory_t where, int64_t* rows, double* distances);

}  // namespace gpualgo::knn
