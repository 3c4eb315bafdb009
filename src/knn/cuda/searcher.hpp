// The cuda back end: the rows are divided among the context's devices, which search at once.
#pragma once

#include "knn/backend.hpp"

namespace gpualgo::knn {

class CudaSearcher {
 public:
  explicit CudaSearcher(const Space& space) : space_(space) {}

  bool is_prepared() const { return placement_.is_built(); }
  void prepare(const Job& job) const;
  void search(const Job& job, const Batch& batch) const;

  // Searches unchecked queries into arrays in device memory, with no trip through the host. False unless one device
  // holds everything, or if a query or a distance is not finite; search() must then be used.
  bool search_on_device(const Job& job, const MatrixView& queries, int64_t k, const Mapping& mapping, Tally& tally,
                        int64_t* rows, double* distances) const;

 private:
  struct Placement;

  std::shared_ptr<const Placement> placement(const Job& job) const;

  Space space_;
  Cached<Placement> placement_;
};

}  // namespace gpualgo::knn
