// The search of the GPU's k-d tree, run on the host.
#include "knn/backends/cuda/tree.hpp"

#include <algorithm>
#include <numeric>

#include "knn/support.hpp"

using namespace gpualgo;
using namespace gpualgo::knn;
using testing::Data;
using testing::make_data;
using testing::Shape;

namespace {

// A tree of three columns, whose levels split the columns in turn.
struct HostTree {
  explicit HostTree(const Data& data) : tree(DeviceTree::shaped(data.count(), 3)), rows(data.count()) {
    std::iota(rows.begin(), rows.end(), 0);
    for (int level = 0; level < tree.depth; ++level) {
      for (int64_t index = 0; index < 1 << level; ++index) {
        std::ranges::sort(rows.begin() + tree.first_position(level, index),
                          rows.begin() + tree.first_position(level, index + 1), {},
                          [&](int32_t row) { return std::pair(data.doubles[3 * row + level % 3], row); });
      }
    }
    for (const int32_t row : rows) points.insert(points.end(), &data.doubles[3 * row], &data.doubles[3 * row] + 3);
    least_rows.resize(2 * tree.leaves());
    boxes.resize(6 * least_rows.size());
    tree = {tree.count, 3, tree.depth, rows.data(), points.data(), boxes.data(), least_rows.data()};
    for (uint32_t node = 2 * tree.leaves() - 1; node > 0; --node) tree.measure(node);
  }

  DeviceTree tree;
  std::vector<int32_t> rows, least_rows;
  std::vector<double> points, boxes;
};

// Returns the distances computed for each query.
template <knn_metric_t Metric>
int64_t compare_with_sorting(const Data& rows, const Data& queries, int k) {
  const HostTree built(rows);
  int64_t distances = 0;
  for (int64_t i = 0; i < queries.count(); ++i) {
    const double* const query = &queries.doubles[3 * i];
    std::vector<Neighbor> all(rows.count());
    for (int64_t row = 0; row < rows.count(); ++row) {
      all[row] = {exact_key<Metric>(query, &rows.doubles[3 * row], 3, nullptr), row};
    }
    std::partial_sort(all.begin(), all.begin() + k, all.end());
    std::vector<double> keys(2 * k);
    std::vector<int32_t> found(2 * k);
    const InterleavedHeap<2> list{keys.data(), found.data(), k};
    distances += TreeSearch<Metric, 3>(built.tree, query, 3).run(list);
    for (int j = 0; j < k; ++j) assert_true(list.at(j).row == all[j].row && list.at(j).key == all[j].key);
  }
  return distances / queries.count();
}

}  // namespace

TEST(the_nodes_of_a_level_divide_the_positions) {
  for (const int64_t count : {17, 50, 512, 513, 1000}) {
    const DeviceTree tree = DeviceTree::shaped(count, 2);
    assert_in_range(count >> tree.depth, kGpuLeafPoints / 2, kGpuLeafPoints);
    for (int64_t position = 0; position < count; ++position) {
      const int64_t leaf = tree.index_holding(tree.depth, position);
      assert_in_range(position, tree.first_position(tree.depth, leaf), tree.first_position(tree.depth, leaf + 1) - 1);
    }
  }
}

TEST(a_tree_finds_what_sorting_finds) {
  for (int index = 0; index < testing::kShapes; ++index) {
    const Data rows = make_data(static_cast<Shape>(index), 1000 + 97 * index, 3, 1, GPUALGO_FLOAT64);
    const Data queries = make_data(static_cast<Shape>(index), 20, 3, 2, GPUALGO_FLOAT64);
    compare_with_sorting<KNN_METRIC_EUCLIDEAN>(rows, queries, 1 + 3 * index);
    compare_with_sorting<KNN_METRIC_MANHATTAN>(rows, queries, 5);
    compare_with_sorting<KNN_METRIC_CHEBYSHEV>(rows, queries, 5);
  }
}

TEST(a_tree_skips_most_rows_even_if_they_tie) {
  for (const Shape shape : {Shape::uniform, Shape::duplicates}) {
    const Data rows = make_data(shape, 20'000, 3, 1, GPUALGO_FLOAT64);
    const Data queries = make_data(shape, 20, 3, 2, GPUALGO_FLOAT64);
    assert_in_range(compare_with_sorting<KNN_METRIC_EUCLIDEAN>(rows, queries, 5), 5, 200);
  }
}

TEST(a_tree_gives_up_if_a_key_could_overflow) {
  Data rows = make_data(Shape::uniform, 100, 3, 1, GPUALGO_FLOAT64);
  rows.doubles[31] = 1e200;
  const HostTree built(rows);
  const TreeSearch<KNN_METRIC_EUCLIDEAN, 3> search(built.tree, rows.doubles.data(), 3);
  double key = 0;
  int32_t row = 0;
  assert_true(search.run(InterleavedHeap<1>{&key, &row, 1}) == search.kGivenUp);
}
