#include "knn/backends/collector.hpp"

#include <algorithm>
#include <numeric>
#include <vector>

#include "core/call/parallel.hpp"
#include "knn/backends/neighbor_heap.hpp"
#include "knn/model/matrix.hpp"

namespace gpualgo::knn {
namespace {

// Merges list i of `others` into the list at list_of(i), for each i below `count`.
template <class ListOf>
void merge_each(const Job& job, int64_t count, const ListOf& list_of, const Neighbor* others, int64_t k,
                int64_t row_offset) {
  const int64_t step = rows_per_chunk(4 * k);
  parallel_for(job, ceil_div(count, step), [&](int64_t task, int) {
    std::vector<Neighbor> held(k);
    for (int64_t i = task * step; i < std::min(count, (task + 1) * step); ++i) {
      const std::span<Neighbor> list(list_of(i), k);
      std::ranges::copy(list, held.begin());
      const Neighbor* mine = held.data();
      const Neighbor* theirs = others + i * k;
      for (Neighbor& next : list) {
        const Neighbor other{theirs->key, saturating_sum(theirs->row, row_offset)};
        const bool take_other = other < *mine;
        next = take_other ? other : *mine;
        ++(take_other ? theirs : mine);
      }
    }
  });
}

}  // namespace

const Neighbor& TopKCollector::start(int64_t query) {
  room_[query] = k_;
  return lists_[query * k_] = no_neighbor();  // A heap keeps its farthest neighbour first.
}

void TopKCollector::insert(int64_t query, Neighbor neighbor) {
  const std::span<Neighbor> list = lists(query, 1);
  if (room_[query] == 0) return NeighborHeap(list.data(), k_).replace_farthest(neighbor);
  list[--room_[query]] = neighbor;
  if (room_[query] == 0) std::make_heap(list.begin(), list.end());
}

void TopKCollector::finish(int64_t query) {
  const std::span<Neighbor> list = lists(query, 1);
  std::fill_n(list.begin(), room_[query], no_neighbor());
  sort_neighbors(list);
}

std::span<Neighbor> TopKCollector::found(int64_t query) {
  const std::span<Neighbor> list = lists(query, 1);
  return {list.begin(), std::lower_bound(list.begin(), list.end(), no_neighbor())};
}

void TopKCollector::select(int64_t query, std::span<const Neighbor> all) {
  const std::span<Neighbor> list = lists(query, 1);
  std::fill(std::partial_sort_copy(all.begin(), all.end(), list.begin(), list.end()), list.end(), no_neighbor());
}

std::unique_ptr<Collector> TopKCollector::make_partial(int64_t queries) const {
  return std::make_unique<TopKCollector>(queries, k_);
}

void TopKCollector::merge(const Job& job, const Collector& partial, std::span<const int64_t> queries,
                          int64_t row_offset) {
  const auto list_of = [&](int64_t i) { return &lists_[queries[i] * k_]; };
  merge_each(job, std::ssize(queries), list_of, dynamic_cast<const TopKCollector&>(partial).lists_.data(), k_,
             row_offset);
}

// Comparisons of keys cannot be predicted, so a long list is first dealt into buckets of equal width, which need none.
void sort_neighbors(std::span<Neighbor> list) {
  constexpr size_t kFewestDealt = 12;
  constexpr size_t kFullestBucket = 48;
  constexpr size_t kMostDealt = 1 << 16;
  if (list.size() < kFewestDealt || list.size() > kMostDealt) return std::sort(list.begin(), list.end());
  double least = kInfinity;
  double greatest = -kInfinity;
  for (const Neighbor& neighbor : list) {
    least = std::min(least, neighbor.key);
    greatest = std::max(greatest, neighbor.key);
  }
  const size_t buckets = 2 * list.size();
  const double scale = static_cast<double>(buckets - 1) / (greatest - least);
  if (!std::isnormal(scale)) return std::sort(list.begin(), list.end());
  const auto bucket_of = [&](const Neighbor& neighbor) {
    return static_cast<uint32_t>((neighbor.key - least) * scale);
  };
  std::vector<uint32_t> ends(buckets + 1);
  for (const Neighbor& neighbor : list) ++ends[bucket_of(neighbor) + 1];
  const uint32_t fullest = std::ranges::max(ends);
  if (fullest >= kFullestBucket) return std::sort(list.begin(), list.end());
  std::partial_sum(ends.begin(), ends.end(), ends.begin());
  std::vector<Neighbor> dealt(list.size());
  for (const Neighbor& neighbor : list) dealt[ends[bucket_of(neighbor)]++] = neighbor;
  for (size_t i = 0; i < list.size(); ++i) {
    size_t place = i;
    for (; place > 0 && dealt[i] < list[place - 1]; --place) list[place] = list[place - 1];
    list[place] = dealt[i];
  }
}

void merge_lists(const Job& job, std::span<Neighbor> lists, const Neighbor* others, int64_t k, int64_t row_offset) {
  const auto list_of = [&](int64_t i) { return &lists[i * k]; };
  merge_each(job, std::ssize(lists) / k, list_of, others, k, row_offset);
}

}  // namespace gpualgo::knn
