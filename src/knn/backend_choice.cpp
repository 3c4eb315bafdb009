#include "knn/backend_choice.hpp"

#include "core/device.hpp"

namespace gpualgo::knn {

gpualgo_backend_t choose_backend(const Job& job, const Model&, int64_t, gpualgo_memory_t, const Mapping& mapping) {
  require_backend(job);
  if (mapping.strategy != KNN_STRATEGY_TUNED) {
    if (job.backend() != GPUALGO_BACKEND_AUTO && job.backend() != GPUALGO_BACKEND_CUDA) {
      fail(GPUALGO_INVALID_ARGUMENT, "the thread, block and column strategies run only on the cuda back end, not on {}",
           gpualgo_backend_name(job.backend()));
    }
    shard_devices(job);
    return GPUALGO_BACKEND_CUDA;
  }
  return job.backend() != GPUALGO_BACKEND_AUTO ? job.backend() : GPUALGO_BACKEND_CPU;
}

}  // namespace gpualgo::knn
