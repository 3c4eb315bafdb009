// The CPU filter: points rounded to small integers, whose distances are exact and bound the true ones from below.
#pragma once

#include <span>
#include <vector>

#include "knn/cpu/lattice_scan.hpp"
#include "knn/cpu/tasks.hpp"
#include "knn/embedding.hpp"

namespace gpualgo::knn {

class Lattice {
 public:
  // Sums of wider rows would not fit 32 bits.
  static constexpr int64_t kWidest = 1 << 15;

  static int64_t bytes_per_row(int64_t width, Grain grain) { return 4 * (words_for(width, grain) + 1); }

  Lattice(const Job& job, const Space& space, const Frame& frame, Grain grain);

  // Returns the queries that it gave up on, because too many rows survived; their lists are unspecified.
  std::vector<int64_t> search(const Job& job, const Batch& batch, std::span<const int64_t> queries) const;

 private:
  class Block;

  // In steps of the lattice.
  struct Point {
    double squares;  // Of the rounded coordinates.
    double sum;
    double moved;  // The distance that rounding moved it.
  };

  static int64_t words_for(int64_t width, Grain grain) { return ceil_div(width, grain == Grain::byte ? 4 : 2); }

  // Writes words_ words, `stride` apart. `values` is scratch afterwards.
  Point round_point(double* values, double factor, bool is_row, int32_t* words, int64_t stride) const;
  double pack_panel(int64_t panel, double* scratch);

  Space space_;
  Embedding embedding_;
  Scatter scatter_;
  Grain grain_;
  int64_t words_;
  std::vector<double> origin_;
  double extent_;  // Coordinates are clamped to this many steps either side of the origin.
  double steps_per_unit_;
  double farthest_moved_ = 0;
  HostBuffer<int32_t> panels_;
};

}  // namespace gpualgo::knn
