// searcher.hpp for builds without CUDA, where asking for a device fails with the reason.
#include "core/hardware/device.hpp"
#include "knn/backends/cuda/searcher.hpp"

namespace gpualgo::knn {

std::optional<Matrix> copy_within_device(const Job& /*job*/, const IndexedRows& /*indexed*/) { return std::nullopt; }

void CudaSearcher::prepare(const Job& job) const { shard_devices(job); }

void CudaSearcher::search(const Job& job, const Batch& /*batch*/) const { prepare(job); }

bool CudaSearcher::search_on_device(const Job& /*job*/, const ArrayView& /*queries*/, int64_t /*k*/,
                                    const knn_query_options_t& /*options*/, SearchStats& /*stats*/, int64_t* /*rows*/,
                                    double* /*distances*/) const {
  return false;
}

}  // namespace gpualgo::knn
