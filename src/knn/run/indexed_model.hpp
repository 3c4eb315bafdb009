// A model together with each back end's searcher of its rows.
#pragma once

#include "knn/backends/cpu/searcher.hpp"
#include "knn/backends/cuda/searcher.hpp"
#include "knn/backends/reference.hpp"
#include "knn/model/model.hpp"

namespace gpualgo::knn {

class IndexedModel : public Model, public std::enable_shared_from_this<IndexedModel> {
 public:
  // Builds no index yet.
  IndexedModel(const Job& job, std::shared_ptr<const Table> table, const knn_fit_options_t& options,
               Transform transform);

  // `backend` is `reference`, `cpu` or `cuda`.
  const Searcher& searcher(const Job& job, gpualgo_backend_t backend) const;
  const CpuSearcher& cpu() const { return cpu_; }
  const CudaSearcher& cuda() const { return cuda_; }

  // A model whose rows are on a device has a twin with its rows on the host, which is made on first use. Any other
  // model is its own twin.
  std::shared_ptr<const IndexedModel> on_host(const Job& job) const;
  bool has_rows_on_host() const { return !table().values.is_on_device() || twin_.is_built(); }

  // If the job names a back end, builds that back end's index now.
  void prepare(const Job& job) const;

 private:
  ReferenceSearcher reference_;
  CpuSearcher cpu_;
  CudaSearcher cuda_;
  Cached<IndexedModel> twin_;
};

}  // namespace gpualgo::knn
