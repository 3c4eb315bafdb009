#include "mss/backends/series_backend.hpp"

#include "core/hardware/device.hpp"

namespace gpualgo::mss {

Execution choose_execution(const Job& job, gpualgo_memory_t memory) {
  gpualgo_backend_t backend = job.backend();
  if (backend == GPUALGO_BACKEND_SYMBOLIC) {
    fail(GPUALGO_BACKEND_UNAVAILABLE, "the symbolic back end runs only P systems");
  }
  if (backend == GPUALGO_BACKEND_AUTO) {
    const bool on_device = memory == GPUALGO_MEMORY_DEVICE && !job.has_given_up_device();
    backend = on_device ? GPUALGO_BACKEND_CUDA : GPUALGO_BACKEND_CPU;
  }
  if (backend == GPUALGO_BACKEND_CUDA) shard_devices(job);  // Fails if there is none.
  return {job, backend, backend == GPUALGO_BACKEND_CPU ? job.threads() : 1};
}

std::unique_ptr<SeriesBackend> open_backend(const Execution& execution, const Values& values) {
  if (execution.backend == GPUALGO_BACKEND_REFERENCE || values.length() == 0)
    return open_reference_backend(execution.job, values);
  if constexpr (kCudaBuilt) {
    if (execution.backend == GPUALGO_BACKEND_CUDA) return open_cuda_backend(execution.job, values);
  }
  return open_cpu_backend(execution.job, execution.workers, values);
}

void summarize_records(const Execution& execution, const Values& values, std::span<const int64_t> offsets,
                       PositionSummary* out) {
  if (execution.backend == GPUALGO_BACKEND_CPU) {
    summarize_records_on_cpu(execution.job, values, offsets, out);
    return;
  }
  for (size_t r = 0; r + 1 < offsets.size(); ++r) {
    out[r] =
        open_backend(execution, values.slice(offsets[r], offsets[r + 1] - offsets[r]))->summarize(values.conversion);
  }
}

ReadableValues::ReadableValues(const Job& job, gpualgo_backend_t backend, const Values& values) : values_(values) {
  if (values.memory == GPUALGO_MEMORY_HOST || backend == GPUALGO_BACKEND_CUDA) return;
  job.require_memory(values.bytes(), "a host copy of the values");
  copy_ = HostBuffer<char>(values.bytes());
  copy_to_host(job, copy_.data(), values.data, values.memory, values.bytes());
  values_.data = copy_.data();
  values_.memory = GPUALGO_MEMORY_HOST;
}

}  // namespace gpualgo::mss
