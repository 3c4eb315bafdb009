#include "knn/run/backend_choice.hpp"

#include <cmath>

#include "core/hardware/device.hpp"
#include "knn/backends/cuda/plan.hpp"
#include "knn/backends/tuning.hpp"

namespace gpualgo::knn {
namespace {

double gpu_seconds_per_query(const IndexedRows& indexed) {
  const int64_t width = indexed.values.width;
  const GpuFilter filter = first_filter(indexed);
  if (filter == GpuFilter::tree) return std::ldexp(kGpuTreeSecondsPerQuery, static_cast<int>(width));
  double per_value = scores_rows(filter) ? kGpuTensorSecondsPerValue : kGpuExactSecondsPerValue;
  if (filter == GpuFilter::manhattan) per_value = kGpuManhattanSecondsPerValue;
  return kGpuSecondsPerQuery + per_value * static_cast<double>(indexed.values.rows) * static_cast<double>(width + 16);
}

}  // namespace

void require_backend(const Job& job) {
  if (job.backend() == GPUALGO_BACKEND_SYMBOLIC) {
    fail(GPUALGO_BACKEND_UNAVAILABLE, "the symbolic back end runs only P systems");
  }
  if (job.backend() == GPUALGO_BACKEND_CUDA) shard_devices(job);
}

std::optional<Matrix> keep_on_device(const Job& job, const ArrayView& rows, const knn_fit_options_t& options) {
  const bool may_use_gpu = job.backend() == GPUALGO_BACKEND_AUTO || job.backend() == GPUALGO_BACKEND_CUDA;
  if (rows.memory != GPUALGO_MEMORY_DEVICE || rows.rows == 0 || !may_use_gpu || options.scaling != KNN_SCALING_NONE) {
    return std::nullopt;
  }
  job.require_within(GPUALGO_LIMIT_TABLE_BYTES, saturating_product(rows.rows, rows.row_bytes()), {"rows"});
  return copy_within_device(job, {rows, options.metric});
}

bool gpu_should_win(const Job& job, const IndexedModel& model, int64_t queries, gpualgo_memory_t where,
                    bool cuda_is_started) {
  const ArrayView& rows = model.indexed().values;
  const auto count = static_cast<double>(queries);
  const double moving_rows = static_cast<double>(rows.bytes()) / kBytesCopiedPerSecond;
  const double moving_queries = count * static_cast<double>(rows.row_bytes()) / kBytesCopiedPerSecond;
  const double on_gpu = kGpuSecondsPerCall + count * gpu_seconds_per_query(model.indexed());
  const double on_cpu = model.cpu().expected_seconds(job, queries) + (model.has_rows_on_host() ? 0 : moving_rows);
  // A caller with arrays on a device is likely to search again, so the rows are worth uploading once.
  if (where == GPUALGO_MEMORY_DEVICE) return on_gpu < kGpuSecondsPerCall + moving_queries + on_cpu;
  const bool has_rows = rows.memory == GPUALGO_MEMORY_DEVICE || model.cuda().is_prepared();
  return (cuda_is_started ? 0 : kCudaStartSeconds) + (has_rows ? 0 : moving_rows) + moving_queries + on_gpu < on_cpu;
}

gpualgo_backend_t choose_backend(const Job& job, const IndexedModel& model, int64_t queries, gpualgo_memory_t where,
                                 knn_strategy_t strategy) {
  require_backend(job);
  if (strategy != KNN_STRATEGY_TUNED) {
    if (job.backend() != GPUALGO_BACKEND_AUTO && job.backend() != GPUALGO_BACKEND_CUDA) {
      fail(GPUALGO_INVALID_ARGUMENT, "the thread, block and column strategies run only on the cuda back end, not on {}",
           gpualgo_backend_name(job.backend()));
    }
    shard_devices(job);
    return GPUALGO_BACKEND_CUDA;
  }
  if (job.backend() != GPUALGO_BACKEND_AUTO) return job.backend();
  const bool wanted = gpu_should_win(job, model, queries, where, cuda_is_warm());
  return wanted && auto_finds_device(job) ? GPUALGO_BACKEND_CUDA : GPUALGO_BACKEND_CPU;
}

}  // namespace gpualgo::knn
