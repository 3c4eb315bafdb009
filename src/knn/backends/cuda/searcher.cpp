#include "knn/backends/cuda/searcher.hpp"

#include <algorithm>
#include <optional>

#include "core/call/parallel.hpp"
#include "knn/backends/cuda/shard_search.hpp"

namespace gpualgo::knn {
namespace {

// The rows of one entry in the context's device list.
struct Assignment {
  int device;
  int64_t first_row;
  IndexedRows indexed;
  DevicePlan plan;
  std::optional<Shard> resident;  // Set if the rows fit the device as one shard, and so stay there.
};

// Each entry of the list gets a thread of its own, however few the context has for the CPU.
template <class Assignments, class Body>
void on_each_device(const Job& job, Assignments& assignments, const Body& body) {
  parallel_for(job, static_cast<int>(assignments.size()), std::ssize(assignments), [&](int64_t index, int) {
    const Device device(job, assignments[index].device);
    body(device, assignments[index]);
  });
}

// Calls body(shard, its first row) for each of the assignment's shards in turn.
template <class Body>
void for_each_shard(const Device& device, const Assignment& assignment, const Body& body) {
  if (assignment.resident) return body(*assignment.resident, assignment.first_row);
  const int64_t rows = assignment.indexed.values.rows;
  for (int64_t shard = 0; shard < assignment.plan.shards; ++shard) {
    const int64_t first = split_point(rows, assignment.plan.shards, shard);
    const IndexedRows indexed =
        assignment.indexed.slice(first, split_point(rows, assignment.plan.shards, shard + 1) - first);
    body(Shard(device, indexed, Lifetime::scratch), assignment.first_row + first);
  }
}

// Rows that are on the device already have taken their share of its free memory.
DevicePlan plan_on(const Device& device, const IndexedRows& indexed, int64_t sharing) {
  const int64_t budget = device.memory_budget() / sharing;
  if (is_held_by(device, indexed.values)) {
    const int64_t limit = device.job().requested_memory_limit();
    const int64_t with_rows = std::min(budget + indexed.values.bytes(), limit > 0 ? limit / sharing : kInt64Max);
    if (rows_per_shard(indexed, with_rows) >= indexed.values.rows) return plan_device(indexed, with_rows);
  }
  return plan_device(indexed, budget);
}

}  // namespace

std::optional<Matrix> copy_within_device(const Job& job, const IndexedRows& indexed) {
  const int holder = device_holding(indexed.values.data, "the array");
  std::optional<Matrix> copy;
  if (shard_devices(job) != std::vector{holder}) return copy;
  try_on_device(job, [&] {
    const Device device(job, holder);
    if (rows_per_shard(indexed, device.memory_budget()) < indexed.values.rows) return;
    auto owner = std::make_shared<DeviceBuffer<std::byte>>(device, indexed.values.bytes(), Lifetime::lasting);
    if (!copy_if_finite(device, indexed.values, owner->data())) return;
    ArrayView view = indexed.values;
    view.data = owner->data();
    copy.emplace(view, std::move(owner));
  });
  return copy;
}

// Where the rows are. A call with other devices or another memory limit replaces the layout.
struct CudaSearcher::DeviceLayout {
  std::vector<int> devices;
  int64_t memory_limit;
  std::vector<Assignment> assignments;

  int64_t shards() const {
    int64_t count = 0;
    for (const Assignment& assignment : assignments) count += assignment.plan.shards;
    return count;
  }
};

std::shared_ptr<const CudaSearcher::DeviceLayout> CudaSearcher::layout(const Job& job) const {
  const std::vector<int> devices = shard_devices(job);
  const auto place = [&] {
    auto made = std::make_shared<DeviceLayout>(DeviceLayout{devices, job.requested_memory_limit()});
    const int64_t rows = indexed_.values.rows;
    const int64_t count = std::min(std::ssize(devices), rows);
    for (int64_t i = 0; i < count; ++i) {
      const int64_t first = split_point(rows, count, i);
      const IndexedRows indexed = indexed_.slice(first, split_point(rows, count, i + 1) - first);
      const DevicePlan plan = plan_on(Device(job, devices[i]), indexed, std::ranges::count(devices, devices[i]));
      made->assignments.push_back({devices[i], first, indexed, plan});
    }
    on_each_device(job, made->assignments, [&](const Device& device, Assignment& assignment) {
      if (assignment.plan.shards == 1) assignment.resident.emplace(device, assignment.indexed, Lifetime::lasting);
    });
    return made;
  };
  return layout_.get(job, place, [&](const DeviceLayout& held) {
    return held.devices == devices && held.memory_limit == job.requested_memory_limit();
  });
}

void CudaSearcher::prepare(const Job& job) const { layout(job); }

void CudaSearcher::search(const Job& job, const Batch& batch) const {
  auto& nearest = dynamic_cast<TopKCollector&>(batch.collector);
  const int64_t k = nearest.k();
  const auto placed = layout(job);
  const int64_t shards = placed->shards();
  const int64_t queries = batch.queries.rows;
  batch.stats.shards = shards;
  if (shards > 1) nearest.clear(queries);
  std::mutex merging;
  std::atomic<int64_t> done = 0;
  on_each_device(job, placed->assignments, [&](const Device& device, const Assignment& assignment) {
    for_each_shard(device, assignment, [&](const Shard& shard, int64_t first_row) {
      const SearchTask task{shard, k, assignment.plan.working_bytes, batch.options, batch.stats};
      const int64_t step = std::min(queries, task.queries_per_batch());
      HostBuffer<Neighbor> shard_lists(shards > 1 ? step * k : 0);
      for (int64_t first = 0; first < queries; first += step) {
        const int64_t count = std::min(step, queries - first);
        batch.report(job, done.fetch_add(count) / shards);
        ShardSearch(device, task, batch.queries.slice(first, count))
            .read_lists(shards > 1 ? shard_lists.data() : nearest.lists(first, count).data());
        if (shards == 1) continue;
        // The order of merging cannot matter, since (key, row) orders all rows.
        const std::lock_guard lock(merging);
        merge_lists(job, nearest.lists(first, count), shard_lists.data(), k, first_row);
      }
    });
  });
}

bool CudaSearcher::search_on_device(const Job& job, const ArrayView& queries, int64_t k,
                                    const knn_query_options_t& options, SearchStats& stats, int64_t* rows,
                                    double* distances) const {
  const auto placed = layout(job);
  const Assignment& assignment = placed->assignments[0];
  const auto is_here = [&](const void* array, const char* name) {
    return array == nullptr || device_holding(array, name) == assignment.device;
  };
  if (placed->shards() > 1 || !is_here(rows, "out_rows") || !is_here(distances, "out_distances") ||
      (queries.memory == GPUALGO_MEMORY_DEVICE && !is_here(queries.data, "queries->values"))) {
    return false;
  }
  const Device device(job, assignment.device);
  const SearchTask task{*assignment.resident, k, assignment.plan.working_bytes, options, stats};
  const int64_t step = task.queries_per_batch();
  for (int64_t first = 0; first < queries.rows; first += step) {
    job.report("searching", first, queries.rows);
    const DeviceOutput out{rows != nullptr ? rows + first * k : nullptr,
                           distances != nullptr ? distances + first * k : nullptr};
    const ArrayView some = queries.slice(first, std::min(step, queries.rows - first));
    if (ShardSearch(device, task, some, out).met_non_finite()) return false;
  }
  return true;
}

}  // namespace gpualgo::knn
