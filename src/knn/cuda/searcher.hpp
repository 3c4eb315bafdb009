// The cuda back end.
#pragma once

#include "knn/backend.hpp"

namespace gpualgo::knn {

class CudaSearcher {
 public:
  explicit CudaSearcher(const Space& /*space*/) {}
  void prepare(const Job& /*job*/) const { refuse(); }
  void search(const Job& /*job*/, const Batch& /*batch*/) const { refuse(); }

 private:
  static void refuse() { fail(GPUALGO_BACKEND_UNAVAILABLE, "this library has no cuda back end for KNN"); }
};

}  // namespace gpualgo::knn
