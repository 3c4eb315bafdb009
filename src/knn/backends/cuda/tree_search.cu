// Searches the k-d tree with a thread for each query.
#include "knn/backends/cuda/common.cuh"

namespace gpualgo::knn {
namespace {

constexpr int kThreads = 64;
constexpr int kMostSharedBytes = 64 << 10;  // Which every supported GPU has.

constexpr int kEntryBytes = sizeof(double) + sizeof(int32_t);

template <int Width>
__global__ void find_first_leaf(DeviceRows rows, DeviceQueries queries, uint64_t* leaves, int32_t* numbers) {
  const int64_t slot = thread_in_grid();
  if (slot >= queries.count) return;
  const int64_t query = queries.query_in(slot);
  leaves[slot] =
      TreeSearch<KNN_METRIC_MANHATTAN, Width>(rows.tree, queries.values + query * rows.width, rows.width).first_leaf();
  numbers[slot] = static_cast<int32_t>(query);
}

// Mapping: a thread for each query. Its heap is in shared memory if that has room, and else in `scratch`. The warp then
//          writes its lists out together.
// Cost:    a warp waits for its slowest thread, so neighbouring slots should hold neighbouring queries.
template <knn_metric_t Metric, int Width, bool IsShared>
__global__ void __launch_bounds__(kThreads)
    search_tree(const __grid_constant__ DeviceRows rows, const __grid_constant__ DeviceQueries queries,
                double* scratch) {
  const int lane = static_cast<int>(threadIdx.x) % kWarpLanes;
  const auto k = static_cast<int>(queries.k);
  const int64_t query = thread_in_grid() < queries.count ? queries.query_in(thread_in_grid()) : -1;
  const int warp_doubles = k * (kWarpLanes * kEntryBytes / static_cast<int>(sizeof(double)));
  double* const keys = IsShared ? dynamic_shared_memory<double>() + threadIdx.x / kWarpLanes * warp_doubles
                                : scratch + thread_in_grid() / kWarpLanes * warp_doubles;
  const auto heap_of = [&](int owner) {
    return InterleavedHeap<kWarpLanes>{keys + owner, reinterpret_cast<int32_t*>(keys + k * kWarpLanes) + owner, k};
  };
  int64_t distances = 0;
  if (query >= 0) {
    const TreeSearch<Metric, Width> search(rows.tree, queries.values + query * rows.width, rows.width);
    distances = search.run(heap_of(lane));
    if (distances == search.kGivenUp) give_up(queries, query);
  }
  __syncwarp();
  const int64_t answered = distances > 0 ? query : -1;
  for (int i = lane; i < kWarpLanes * k; i += kWarpLanes) {
    const int64_t its_query = __shfl_sync(kWholeWarp, answered, i / k);
    if (its_query >= 0) put_neighbor(Metric, queries, its_query * k + i % k, heap_of(i / k).at(i % k));
  }
  distances = lane_sum<kWarpLanes>(max(distances, int64_t{0}));
  if (lane == 0) atomicAdd(&queries.status->exact_distances, static_cast<unsigned long long>(distances));
}

template <knn_metric_t Metric, int Width>
void search_with_lists(const Device& device, const DeviceRows& rows, const DeviceQueries& queries) {
  const dim3 grid = grid_of(ceil_div(queries.count, kThreads));
  const int64_t bytes = kThreads * queries.k * kEntryBytes;
  if (bytes <= kMostSharedBytes) {
    launch(device, search_tree<Metric, Width, true>, {grid, dim3(kThreads), static_cast<size_t>(bytes)}, rows, queries,
           nullptr);
  } else {
    const DeviceBuffer<double> scratch(device, grid.x * bytes / int64_t{sizeof(double)});
    launch(device, search_tree<Metric, Width, false>, {grid, dim3(kThreads)}, rows, queries, scratch.data());
  }
}

template <int Width>
void search_with_width(const Device& device, const DeviceRows& rows, DeviceQueries queries) {
  const bool sorts = queries.count >= kFewestSortedTreeQueries;
  SortedNumbers order(device, sorts ? queries.count : 0);
  if (sorts) {
    launch(device, find_first_leaf<Width>, thread_for_each(queries.count), rows, queries, order.keys(),
           order.numbers());
    order.sort(rows.tree.depth);
    queries.chosen = order.numbers();
  }
  if (rows.metric == KNN_METRIC_EUCLIDEAN) search_with_lists<KNN_METRIC_EUCLIDEAN, Width>(device, rows, queries);
  if (rows.metric == KNN_METRIC_MANHATTAN) search_with_lists<KNN_METRIC_MANHATTAN, Width>(device, rows, queries);
  if (rows.metric == KNN_METRIC_CHEBYSHEV) search_with_lists<KNN_METRIC_CHEBYSHEV, Width>(device, rows, queries);
}

}  // namespace

void search_by_tree(const Device& device, const DeviceRows& rows, const DeviceQueries& queries) {
  static_assert(padded_tree_width(kMostGpuTreeColumns) == 6);
  if (rows.tree.width == 2) search_with_width<2>(device, rows, queries);
  if (rows.tree.width == 3) search_with_width<3>(device, rows, queries);
  if (rows.tree.width == 4) search_with_width<4>(device, rows, queries);
  if (rows.tree.width == 6) search_with_width<6>(device, rows, queries);
}

}  // namespace gpualgo::knn
