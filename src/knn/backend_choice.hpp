// What `auto` means for a search.
#pragma once

#include "knn/model.hpp"

namespace gpualgo::knn {

// Whether a GPU should finish before the CPU. It asks nothing of CUDA, so a small job never starts it.
bool gpu_should_win(const Job& job, const Model& model, int64_t queries, gpualgo_memory_t where, bool cuda_is_started);

// The back end that the job names, or else the one that should finish first.
gpualgo_backend_t choose_backend(const Job& job, const Model& model, int64_t queries, gpualgo_memory_t where,
                                 const Mapping& mapping);

}  // namespace gpualgo::knn
