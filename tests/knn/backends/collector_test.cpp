// Each of the CPU's methods serves a radius search, and so does a searcher of only the k nearest rows.
#include <vector>

#include "knn/backends/cpu/searcher.hpp"
#include "knn/backends/radius_collector.hpp"
#include "knn/backends/reference.hpp"
#include "knn/support.hpp"

using namespace gpualgo;
using namespace gpualgo::knn;
using testing::Data;
using testing::make_data;
using testing::Shape;

namespace {

ArrayView view_of(const Data& data) { return {data.floats.data(), data.count(), data.width, GPUALGO_FLOAT32}; }

struct Case {
  int64_t rows, width, queries;
  knn_metric_t metric = KNN_METRIC_EUCLIDEAN;
  int64_t memory_limit = 0;
  int64_t k = 3;
};

// The limit is the key of the first query's k-th neighbour, so at least one row lies exactly on it.
void compare_with_reference(const Case& given, SearchStats& stats) {
  const Data rows = make_data(Shape::uniform, given.rows, given.width, 1);
  const Data queries = make_data(Shape::uniform, given.queries, given.width, 2);
  const testing::Context context = testing::make_context(GPUALGO_BACKEND_CPU, 3);
  assert_ok(gpualgo_context_set_memory_limit(context, given.memory_limit));
  const Job job(context);
  const IndexedRows indexed{view_of(rows), given.metric};
  const knn_query_options_t options{};
  SearchStats ignored;

  TopKCollector nearest(1, given.k);
  ReferenceSearcher(indexed).search(job, {view_of(queries).slice(0, 1), nearest, options, ignored, 0, 1});
  ListMemory memory(job);
  const auto found_by = [&](const auto& search, SearchStats& counts) {
    RadiusCollector within(given.queries, nearest.lists(0, 1).back().key, false, memory);
    search(Batch{view_of(queries), within, options, counts, 0, given.queries});
    std::vector<std::vector<std::pair<double, int64_t>>> lists(given.queries);
    for (int64_t q = 0; q < given.queries; ++q) {
      for (const Neighbor& neighbor : within.found(q)) lists[q].emplace_back(neighbor.key, neighbor.row);
    }
    return lists;
  };
  const CpuSearcher cpu(indexed);
  const auto wanted = found_by([&](const Batch& batch) { ReferenceSearcher(indexed).search(job, batch); }, ignored);
  assert_int_equal(wanted[0].size(), given.k);
  assert_true(found_by([&](const Batch& batch) { cpu.search(job, batch); }, stats) == wanted);
  const auto as_a_gpu_does = [&](const Batch& batch) { search_radius_by_nearest(job, cpu, given.rows, batch); };
  assert_true(found_by(as_a_gpu_does, ignored) == wanted);
}

}  // namespace

TEST(the_kd_tree_and_the_filters_prune_by_a_fixed_bound) {
  for (const Case& given : {Case{3000, 2, 800}, Case{3000, 24, 260}, Case{3000, 24, 260, KNN_METRIC_COSINE},
                            Case{700, 9, 7, KNN_METRIC_MANHATTAN}, Case{40'000, 48, 2}}) {
    SearchStats stats;
    compare_with_reference(given, stats);
    assert_true(stats.exact_distances < given.rows * given.queries / 10);
  }
}

TEST(the_exhaustive_search_keeps_rows_on_the_bound) {
  // Neither case suits the float32 filter. The second has so few queries that threads divide the rows.
  for (const Case& given : {Case{120, 9, 7, KNN_METRIC_MANHATTAN}, Case{80'000, 15, 2, KNN_METRIC_COSINE}}) {
    SearchStats stats;
    compare_with_reference(given, stats);
    assert_int_equal(stats.exhaustive_queries, given.queries);
  }
}

TEST(the_results_of_shards_are_merged) {
  SearchStats stats;
  compare_with_reference({10'000, 24, 260, KNN_METRIC_EUCLIDEAN, 1 << 20}, stats);
  assert_true(stats.shards > 1);
}

TEST(lists_longer_than_the_first_k_are_searched_again) {
  for (const int64_t k : {32, 33, 300, 600}) {
    SearchStats stats;
    compare_with_reference({.rows = 600, .width = 5, .queries = 9, .k = k}, stats);
  }
}
