// The cuda back end. The rows are divided among the context's devices, which search at the same time.
#pragma once

#include <optional>

#include "knn/backends/cached.hpp"
#include "knn/backends/searcher.hpp"

namespace gpualgo::knn {

// Copies rows that are on a device to the same device. Returns nothing unless that is the job's only device, it has
// room to search them as one shard, and they are finite.
std::optional<Matrix> copy_within_device(const Job& job, const IndexedRows& indexed);

class CudaSearcher final : public Searcher {
 public:
  explicit CudaSearcher(const IndexedRows& indexed) : indexed_(indexed) {}

  // Whether the rows have been uploaded, so that a search need not pay for that.
  bool is_prepared() const { return layout_.is_built(); }
  void prepare(const Job& job) const override;
  // The kernels keep a list of k rows for each query, so the batch's collector must be a TopKCollector.
  void search(const Job& job, const Batch& batch) const override;

  // Searches a caller's unchecked queries, and writes to arrays in device memory with no trip through the host.
  // Returns false unless one device holds the rows and all arrays, or if a query or a distance is not finite. The
  // caller must then use search().
  bool search_on_device(const Job& job, const ArrayView& queries, int64_t k, const knn_query_options_t& options,
                        SearchStats& stats, int64_t* rows, double* distances) const;

 private:
  struct DeviceLayout;

  std::shared_ptr<const DeviceLayout> layout(const Job& job) const;

  IndexedRows indexed_;
  Cached<DeviceLayout> layout_;
};

}  // namespace gpualgo::knn
