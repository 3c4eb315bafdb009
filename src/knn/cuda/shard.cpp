#include "knn/cuda/shard.hpp"

#include <algorithm>
#include <cstddef>
#include <utility>

namespace gpualgo::knn {
namespace {

template <class T>
DeviceBuffer<T> upload(const Device& device, const T* host, int64_t count, Lifetime lifetime) {
  constexpr int64_t kPiece = (256 << 20) / sizeof(T);
  DeviceBuffer<T> buffer(device, count, lifetime);
  for (int64_t at = 0; at < count; at += kPiece) {
    device.job().poll();
    device.copy(buffer.data() + at, host + at, std::min(kPiece, count - at));
  }
  return buffer;
}

}  // namespace

Shard::Shard(const Device& device, const Space& space, const Frame& frame, Lifetime lifetime)
    : values_(upload(device, space.rows.row_start(0), space.rows.bytes(), lifetime)),
      nominal_(upload(device, space.nominal, space.nominal != nullptr ? space.rows.width : 0, lifetime)),
      rows_{.values = values_.data(),
            .count = space.rows.rows,
            .width = space.rows.width,
            .type = space.rows.type,
            .metric = space.metric,
            .nominal = nominal_.data(),
            .scatter = Scatter::over(space.rows.rows)} {
  if (frame.usable) {
    const int64_t positions = round_up(rows_.count, kTileRows);
    rows_.grid = HalfGrid::over(frame, rows_.width);
    origin_ = upload(device, frame.medians.data(), rows_.width, lifetime);
    halves_ = DeviceBuffer<uint16_t>(device, positions * rows_.grid.steps * kStepColumns, lifetime);
    biases_ = DeviceBuffer<float>(device, positions, lifetime);
    rows_.origin = origin_.data();
    rows_.halves = halves_.data();
    rows_.biases = biases_.data();
    pack_rows(device, rows_);
  }
  device.wait();  // Other threads' streams may use it next.
}

int64_t Shard::queries_per_pass(const Mapping& mapping, int64_t k, int64_t working_bytes) const {
  const Filter used = mapping.strategy == KNN_STRATEGY_TUNED ? filter() : Filter::none;
  return knn::queries_per_pass(used, rows_.count, rows_.width, k, working_bytes);
}

Pass::Pass(const Device& device, const Shard& shard, const MatrixView& queries, int64_t k, const Mapping& mapping,
           Tally& tally, DeviceOutput out)
    : device_(device),
      rows_(shard.rows()),
      values_(device, queries.rows * queries.width),
      lists_(device, queries.rows * k),
      status_(device, 1),
      all_{.values = values_.data(),
           .lists = lists_.data(),
           .k = k,
           .out = out,
           .count = queries.rows,
           .status = status_.data()} {
  device.fill_bytes(all_.status, 0, sizeof(PassStatus));
  const bool on_host = queries.memory == GPUALGO_MEMORY_HOST;
  const auto uploaded = upload(device, queries.row_start(0), on_host ? queries.bytes() : 0, Lifetime::scratch);
  widen_queries(device, {on_host ? uploaded.data() : queries.data, queries.rows, queries.width, queries.type},
                values_.data(), all_.status);
  if (mapping.strategy != KNN_STRATEGY_TUNED) {
    run_mapped(mapping);
    tally.count_exhaustive(all_.count, rows_.count);
    return;
  }

  // Each filter lists the queries that it gives up on in one half of this, and the next reads them from there.
  const DeviceBuffer<int32_t> given_up(device, 2 * all_.count);
  DeviceQueries left = all_;
  for (const Filter filter : {Filter::halves, Filter::exact_tiles, Filter::none}) {
    if (filter < shard.filter()) continue;
    int32_t* const list = given_up.data() + (filter == Filter::exact_tiles ? all_.count : 0);
    const int64_t step = filter == shard.filter() ? left.count : timely_queries(filter, rows_.count, rows_.width);
    int64_t listed = 0;
    for (int64_t first = 0; first < left.count; first += step) {
      DeviceQueries some = left;
      some.chosen = left.chosen != nullptr ? left.chosen + first : nullptr;
      some.count = std::min(step, left.count - first);
      some.given_up = list + listed;
      listed += run_stages(filter, some, tally);
    }
    left.chosen = list;
    left.count = listed;
  }
}

void Pass::run_mapped(const Mapping& mapping) {
  const int64_t step = rows_per_launch(mapping, all_.count, rows_.width);
  for (int64_t first = 0; first < rows_.count; first += step) {
    device_.job().poll();
    run_mapping(device_, mapping, rows_, all_, {first, std::min(rows_.count, first + step)});
    device_.wait();
  }
  unpack_lists(device_, rows_.metric, all_);
  read_status();
}

void Pass::queue_stages(Filter filter, DeviceQueries left) const {
  device_.job().poll();
  const Stages stages = plan_stages(filter, rows_.count, left.count, left.k);
  const int64_t slots = filter == Filter::halves ? round_up(left.count, kTileQueries) : 0;
  const DeviceBuffer<uint32_t> counts(device_, left.count);
  const DeviceBuffer<Survivor> survivors(device_, left.count * stages.capacity);
  const DeviceBuffer<uint16_t> halves(device_, slots * rows_.grid.steps * kStepColumns);
  const DeviceBuffer<HalfQuery> points(device_, std::min(slots, left.count));
  const DeviceBuffer<float> cutoffs(device_, slots);
  left.survivor_counts = counts.data();
  left.survivors = survivors.data();
  left.capacity = stages.capacity;
  left.halves = halves.data();
  left.points = points.data();
  left.cutoffs = cutoffs.data();
  if (filter == Filter::halves) {
    pack_queries(device_, rows_, left);
  } else {
    device_.fill_bytes(counts.data(), 0, left.count * int64_t{sizeof(uint32_t)});
    device_.fill_bytes(left.status, 0, offsetof(PassStatus, faulty));
  }

  int64_t first = 0;
  for (const int64_t end : stages.ends) {
    const Run run{std::exchange(first, end), end};
    if (filter == Filter::halves) {
      filter_by_halves(device_, rows_, left, run);
      narrow(device_, rows_, left, run, stages.narrowing_threads);
    } else {
      if (run.first > 0) filter_exactly(device_, rows_, left, run);
      refine(device_, rows_, left, run, stages.refining_threads);
    }
  }
  if (filter == Filter::halves) refine(device_, rows_, left, {0, rows_.count}, stages.refining_threads);
}

int64_t Pass::run_stages(Filter filter, const DeviceQueries& left, Tally& tally) {
  queue_stages(filter, left);
  const PassStatus status = read_status();
  if (filter != Filter::halves) tally.count_exhaustive(left.count, rows_.count);
  tally.exact_distances += static_cast<int64_t>(status.exact_distances);
  return status.given_up;
}

PassStatus Pass::read_status() {
  PassStatus status{};
  device_.copy(&status, all_.status, 1);
  device_.wait();
  is_faulty_ = status.faulty != 0;
  return status;
}

void Pass::read_lists(Neighbor* host) const {
  device_.copy(host, lists_.data(), lists_.size());
  device_.wait();
}

}  // namespace gpualgo::knn
