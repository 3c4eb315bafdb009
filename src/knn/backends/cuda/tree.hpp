// The GPU's k-d tree, for few columns, and the search that one thread makes of it. No CUDA header is included, so tests
// need no GPU.
//
// The tree is complete. Node 1 is the root, node n has the children 2n and 2n + 1, and the nodes of a level divide the
// positions evenly. Example: with 50 rows and the depth 2, the leaves 4 to 7 start at the positions 0, 12, 25 and 37.
// Any order of the rows gives right answers, since each box is measured from its points.
#pragma once

#include <algorithm>
#include <bit>
#include <cstdint>

#include "knn/backends/tuning.hpp"
#include "knn/model/distance.hpp"

namespace gpualgo::knn {

// Points of one or five columns get a further column of zeros, which changes no key and saves compiling their kernels.
GPUALGO_HOST_DEVICE constexpr int padded_tree_width(int64_t width) {
  return static_cast<int>(width == 3 ? width : round_up(width, 2));
}

struct DeviceTree {
  int64_t count = 0;
  int width = 0;  // Padded.
  int depth = 0;  // The level of the leaves.
  int32_t* rows = nullptr;
  double* points = nullptr;
  double* boxes = nullptr;        // For each node, the least value of each column and then the greatest.
  int32_t* least_rows = nullptr;  // For each node. They let a search skip rows that could only tie, and lose.

  static DeviceTree shaped(int64_t count, int64_t width) {
    return {count, padded_tree_width(width),
            static_cast<int>(std::bit_width(static_cast<uint64_t>((count - 1) / kGpuLeafPoints)))};
  }

  GPUALGO_HOST_DEVICE uint32_t leaves() const { return 1U << depth; }
  // These two number a level's nodes from 0.
  GPUALGO_HOST_DEVICE int64_t first_position(int level, int64_t index) const { return index * count >> level; }
  GPUALGO_HOST_DEVICE int64_t index_holding(int level, int64_t position) const {
    return (((position + 1) << level) - 1) / count;
  }

  // Sets a node's box and least row: a leaf's from its points, and another node's from its children.
  GPUALGO_HOST_DEVICE void measure(uint32_t node) const {
    const bool is_leaf = node >= leaves();
    const int64_t first = is_leaf ? first_position(depth, node - leaves()) : 2 * int64_t{node};
    const int64_t end = is_leaf ? first_position(depth, node - leaves() + 1) : first + 2;
    const double* const corners = is_leaf ? points + first * width : boxes + 2 * first * width;
    double* const box = boxes + 2 * int64_t{node} * width;
    for (int j = 0; j < width; ++j) {
      double low = kInfinity;
      double high = -kInfinity;
      for (int64_t i = 0; i < (is_leaf ? end - first : 4); ++i) {
        low = std::fmin(low, corners[i * width + j]);
        high = std::fmax(high, corners[i * width + j]);
      }
      box[j] = low;
      box[width + j] = high;
    }
    int32_t least = INT32_MAX;
    for (int64_t i = first; i < end; ++i) least = std::min(least, is_leaf ? rows[i] : least_rows[i]);
    least_rows[node] = least;
  }
};

// A NeighborHeap whose entries are `Stride` apart. The heaps of a warp's threads are interleaved, so that each thread
// has its own banks of shared memory, whichever entry it reads.
template <int Stride>
struct InterleavedHeap {
  double* keys;
  int32_t* rows;
  int k;

  GPUALGO_HOST_DEVICE Neighbor at(int index) const { return {keys[index * Stride], rows[index * Stride]}; }

  GPUALGO_HOST_DEVICE void clear() const {
    for (int index = 0; index < k; ++index) put(index, kInfinity, INT32_MAX);
  }
  // Replaces the farthest of the first `size` entries.
  GPUALGO_HOST_DEVICE void replace_top(double key, int32_t row, int size) const {
    int index = 0;
    for (int child = 1; child < size; index = child, child = 2 * child + 1) {
      const int other = std::min(child + 1, size - 1);
      double child_key = keys[child * Stride];
      int32_t child_row = rows[child * Stride];
      const double other_key = keys[other * Stride];
      const int32_t other_row = rows[other * Stride];
      if (is_nearer(child_key, child_row, other_key, other_row)) {
        child = other;
        child_key = other_key;
        child_row = other_row;
      }
      if (!is_nearer(key, row, child_key, child_row)) break;
      put(index, child_key, child_row);
    }
    put(index, key, row);
  }
  GPUALGO_HOST_DEVICE void sort() const {
    for (int size = k - 1; size > 0; --size) {
      const double key = keys[size * Stride];
      const int32_t row = rows[size * Stride];
      put(size, keys[0], rows[0]);
      replace_top(key, row, size);
    }
  }

 private:
  // Neighbor's order, without a branch that would part the threads.
  GPUALGO_HOST_DEVICE static bool is_nearer(double key, int32_t row, double other_key, int32_t other_row) {
    return (static_cast<int>(key < other_key) |
            (static_cast<int>(key == other_key) & static_cast<int>(row < other_row))) != 0;
  }
  GPUALGO_HOST_DEVICE void put(int index, double key, int32_t row) const {
    keys[index * Stride] = key;
    rows[index * Stride] = row;
  }
};

template <knn_metric_t Metric, int Width>
class TreeSearch {
 public:
  static constexpr int64_t kGivenUp = -1;

  GPUALGO_HOST_DEVICE TreeSearch(const DeviceTree& tree, const double* query, int64_t width) : tree_(tree) {
    for (int j = 0; j < Width; ++j) query_[j] = j < width ? query[j] : 0;
  }

  // The leaf that a search visits first, numbered from 0.
  GPUALGO_HOST_DEVICE uint32_t first_leaf() const {
    uint32_t node = 1;
    while (node < tree_.leaves()) node = 2 * node + (bound(2 * node + 1) < bound(2 * node) ? 1 : 0);
    return node - tree_.leaves();
  }

  // Leaves the k nearest rows in the heap, nearest first, and returns the number of distances computed. Gives up if a
  // key could overflow, since such a key sorts first, or if the boxes rule out too little.
  template <class Heap>
  GPUALGO_HOST_DEVICE int64_t run(const Heap& nearest) const {
    if (could_overflow()) return kGivenUp;
    nearest.clear();
    Neighbor farthest = no_neighbor();
    const int64_t most = kFreeTreeDistances + kTreeDistancesPerNeighbor * nearest.k;
    int64_t distances = 0;
    // Bit i of `pending` says that the sibling of the node's ancestor i levels up is still to be visited.
    uint32_t pending = 0;
    for (uint32_t node = 1;; node = next_pending(node, pending, farthest)) {
      // Each of a warp's threads finds a leaf before any of them scans one.
      while (node != 0 && !descend(node, pending, farthest)) node = next_pending(node, pending, farthest);
      if (node == 0 || distances > most) break;
      const auto first = static_cast<int>(tree_.first_position(tree_.depth, node - tree_.leaves()));
      const auto end = static_cast<int>(tree_.first_position(tree_.depth, node - tree_.leaves() + 1));
      for (int at = first; at < end; at += kScanned) scan(at, end, nearest, farthest);
      distances += end - first;
    }
    if (distances > most) return kGivenUp;
    nearest.sort();
    return distances;
  }

 private:
  static constexpr int kScanned = 8;

  // Computes several keys at once, so that their loads overlap. The threads then insert in step, each its next row.
  template <class Heap>
  GPUALGO_HOST_DEVICE void scan(int first, int end, const Heap& nearest, Neighbor& farthest) const {
    struct alignas(Width % 2 == 0 ? 16 : 8) Point {
      double values[Width];
    };
    double keys[kScanned];
    int32_t rows[kScanned];
    unsigned wanted = 0;
    for (int i = 0; i < kScanned; ++i) {
      const int at = std::min(first + i, end - 1);
      const Point point = reinterpret_cast<const Point*>(tree_.points)[at];
      Distance<Metric> distance;
      for (int j = 0; j < Width; ++j) distance.add(query_[j], point.values[j]);
      keys[i] = distance.sum;
      rows[i] = tree_.rows[at];
      wanted |= (keys[i] <= farthest.key ? 1U : 0U) << i;
    }
    if (end - first < kScanned) wanted &= (1U << (end - first)) - 1;
    for (; wanted != 0; wanted &= wanted - 1) {
      // Registers cannot be indexed at run time.
      Neighbor next{};
      for (int i = kScanned - 1; i >= 0; --i) {
        if ((wanted >> i & 1) != 0) next = Neighbor{keys[i], rows[i]};
      }
      if (!(next < farthest)) continue;
      nearest.replace_top(next.key, static_cast<int32_t>(next.row), nearest.k);
      farthest = nearest.at(0);
    }
  }

  struct alignas(16) Box {
    double low[Width], high[Width];
  };

  GPUALGO_HOST_DEVICE Box box_of(uint32_t node) const { return reinterpret_cast<const Box*>(tree_.boxes)[node]; }

  // No row of the node is nearer than this. Rounded operations are monotone, so the bound needs no margin.
  GPUALGO_HOST_DEVICE Neighbor bound(uint32_t node) const {
    const Box box = box_of(node);
    Distance<Metric> distance;
    for (int j = 0; j < Width; ++j) {
      const double raised = query_[j] < box.low[j] ? box.low[j] : query_[j];
      distance.add(query_[j], raised > box.high[j] ? box.high[j] : raised);
    }
    return {distance.sum, tree_.least_rows[node]};
  }

  GPUALGO_HOST_DEVICE bool could_overflow() const {
    const Box box = box_of(1);
    Distance<Metric> distance;
    for (int j = 0; j < Width; ++j) {
      distance.add(std::fmax(std::fabs(query_[j] - box.low[j]), std::fabs(query_[j] - box.high[j])), 0);
    }
    return distance.key() == kOverflowKey;
  }

  // Follows the nearer children. Returns false if it stops above the leaves.
  GPUALGO_HOST_DEVICE bool descend(uint32_t& node, uint32_t& pending, const Neighbor& farthest) const {
    while (node < tree_.leaves()) {
      const Neighbor left = bound(2 * node);
      const Neighbor right = bound(2 * node + 1);
      const bool wants_left = left < farthest;
      const bool wants_right = right < farthest;
      if (!wants_left && !wants_right) return false;
      node = 2 * node + (right < left ? 1 : 0);
      pending = 2 * pending + (wants_left && wants_right ? 1 : 0);
    }
    return true;
  }

  // The lowest pending node that may still hold a neighbour, or 0.
  GPUALGO_HOST_DEVICE uint32_t next_pending(uint32_t node, uint32_t& pending, const Neighbor& farthest) const {
    while (pending != 0) {
      for (; pending % 2 == 0; pending /= 2) node /= 2;
      node ^= 1;
      pending ^= 1;
      if (bound(node) < farthest) return node;
    }
    return 0;
  }

  const DeviceTree& tree_;
  double query_[Width];
};

}  // namespace gpualgo::knn
