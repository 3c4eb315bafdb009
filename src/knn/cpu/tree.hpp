// A k-d tree, for few columns. nanoflann's prints when memory runs out, cannot be cancelled, and breaks no ties by row.
//
// A box is ruled out by the defined distance to its nearest point. Rounded subtraction, multiplication and addition
// are monotone, so no row inside has a smaller key, and the bound needs no margin.
#pragma once

#include <span>
#include <vector>

#include "knn/backend.hpp"

namespace gpualgo::knn {

class Tree {
 public:
  static constexpr int64_t kWidest = 16;

  // The points, their rows, the nodes, and what building them takes.
  static int64_t bytes_per_row(int64_t width) { return 20 * width + 32; }

  Tree(const Job& job, const Space& space);

  // Returns the queries that it leaves, because one of their distances might overflow.
  std::vector<int64_t> search(const Job& job, const Batch& batch, std::span<const int64_t> queries) const;

 private:
  template <knn_metric_t Metric>
  class Walk;

  // Node 1 is the root, and node n has the children 2n and 2n + 1. All leaves are at one depth.
  int64_t first_point(int64_t node) const;
  int64_t end_point(int64_t node) const;
  int64_t widest_column(int64_t node) const;
  int64_t leaf_around(const double* query) const;
  std::vector<int64_t> in_tree_order(const Job& job, const Batch& batch, std::span<const int64_t> queries) const;
  void measure(int64_t node);
  void split(const Job& job, int64_t node, Neighbor* order, double* moved_points, int64_t* moved_rows);

  knn_metric_t metric_;
  int64_t width_;
  int64_t leaves_ = 1;
  HostBuffer<double> points_;
  HostBuffer<int64_t> rows_;
  HostBuffer<double> boxes_;        // For each node, its least corner and then its greatest.
  HostBuffer<int64_t> least_rows_;  // For each node, so that among many equal rows only the first are visited.
};

}  // namespace gpualgo::knn
