// Which back end runs a search.
#pragma once

#include <optional>

#include "knn/run/indexed_model.hpp"

namespace gpualgo::knn {

// Fails if the job names a back end that cannot search on this machine.
void require_backend(const Job& job);

// A copy of a caller's rows on their own device, if the model should keep them there. That needs a job that may use
// that device alone, no scaling, finite values, and room for the rows and their index.
std::optional<Matrix> keep_on_device(const Job& job, const ArrayView& rows, const knn_fit_options_t& options);

// Whether a GPU should finish before the CPU, for `queries` queries that are in `where`. The estimate makes no CUDA
// call, so a small job never starts CUDA.
bool gpu_should_win(const Job& job, const IndexedModel& model, int64_t queries, gpualgo_memory_t where,
                    bool cuda_is_started);

// The back end that the job or the strategy demands, or else the one that should finish first.
gpualgo_backend_t choose_backend(const Job& job, const IndexedModel& model, int64_t queries, gpualgo_memory_t where,
                                 knn_strategy_t strategy);

}  // namespace gpualgo::knn
