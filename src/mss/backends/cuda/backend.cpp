// The `cuda` back end: a shard for each device, or several if its share of a host array does not fit.
#include "mss/backends/series_backend.hpp"

#include <algorithm>
#include <optional>
#include <utility>

#include "core/call/parallel.hpp"
#include "mss/backends/cuda/device_values.hpp"
#include "mss/backends/cuda/kernels.hpp"
#include "mss/tuning.hpp"

namespace gpualgo::mss {
namespace {

// The device memory needed for each value besides the value itself: an entry of M, and a share of the summaries.
constexpr int64_t kWorkingBytesPerValue = 10;

gpu::RecordRanges as_one_record(const Values& values) { return {{.records = 1, .length_bits = values.length()}}; }

// Candidates need far less memory than the tree does. Asking the driver is slow, so a small tree is simply tried.
bool has_room_for_tree(const Device& device, const Values& values) {
  constexpr int64_t kMostBytesWithoutAsking = 1 << 30;
  const int64_t bytes = values.length() * gpu::kMaximalBytesPerValue;
  if (bytes <= kMostBytesWithoutAsking && device.job().requested_memory_limit() == 0) return true;
  return bytes <= device.memory_budget() / 2;
}

class DeviceBackend final : public SeriesBackend {
 public:
  DeviceBackend(const Job& job, int device, const Values& values, bool keep_copy)
      : job_(job), device_(device), values_(values), callers_memory_(values.memory), keep_copy_(keep_copy) {
    values_.conversion = {};
  }

  Extremes extremes() override { return run(gpu::extremes); }
  ByteHistogram histogram() override { return run(gpu::histogram); }

  PositionSummary summarize(const Conversion& conversion) override {
    values_.conversion = conversion;
    return run(gpu::summarize);
  }

  Segments regions(const Surroundings& surroundings, int64_t best) override {
    return run(gpu::regions, surroundings, best);
  }
  Candidates candidates(const Surroundings& surroundings, const SegmentFilter& filter) override {
    return run(gpu::candidates, surroundings, filter);
  }

  std::optional<Segments> maximal_segments(const MaximalQuery& query) override {
    return run([&](const Device& device, const Values& values) -> std::optional<Segments> {
      if (!has_room_for_tree(device, values)) return std::nullopt;
      const DeviceBuffer<Segment> found = gpu::maximal_segments(device, values, as_one_record(values), query).segments;
      ListBudget(job_).spend(found.size() * int64_t{sizeof(Segment)});
      return gpu::download(device, found.data(), found.size());
    });
  }

  std::unique_ptr<DeviceResult> keep_maximal_segments(const MaximalQuery& query) override {
    return run([&](const Device& device, const Values& values) -> std::unique_ptr<DeviceResult> {
      if (!has_room_for_tree(device, values)) return nullptr;
      return gpu::keep_records(device, [&](const Device& own) {
        return gpu::DeviceRecords{{}, gpu::maximal_segments(own, values, as_one_record(values), query)};
      });
    });
  }

  void best_through(const Surroundings& surroundings, int64_t* out) override {
    run([&](const Device& device, const Values& values) {
      const bool in_place = gpu::is_on(device_, out, callers_memory_);
      const DeviceBuffer<int64_t> sums(device, in_place ? 0 : values.length());
      gpu::best_through(device, values, surroundings, in_place ? out : sums.data());
      device.copy(out, sums.data(), sums.size());
      device.wait();
    });
  }

 private:
  template <class Work, class... Arguments>
  std::invoke_result_t<Work, const Device&, const Values&, const Arguments&...> run(const Work& work,
                                                                                    const Arguments&... arguments) {
    job_.poll();
    const Device device(job_, device_);
    if (keep_copy_ && !kept_) {
      kept_.emplace(device, Values{values_.data, values_.length(), values_.type, values_.memory}, Lifetime::lasting);
      values_.data = kept_->values().data;
      values_.memory = GPUALGO_MEMORY_DEVICE;
    }
    const gpu::DeviceValues on_device(device, values_);
    return work(device, on_device.values(), arguments...);
  }

  const Job& job_;
  int device_;
  Values values_;
  gpualgo_memory_t callers_memory_;
  bool keep_copy_;
  std::optional<gpu::DeviceValues> kept_;
};

// More than 1 if a device cannot hold all of its values at once.
int64_t shards_per_device(const Job& job, const std::vector<int>& devices, const Values& values) {
  const int64_t share = ceil_div(values.length(), std::ssize(devices));
  const int64_t bytes = saturating_product(share, values.element_bytes() + kWorkingBytesPerValue);
  if (bytes < kFewestBytesKeptOnDevice && job.requested_memory_limit() == 0) return 1;
  int64_t shards_each = 1;
  for (const int id : devices) {
    if (gpu::is_on(id, values.data, values.memory)) continue;
    const int64_t budget = Device(job, id).memory_budget() / std::ranges::count(devices, id);
    shards_each = std::max(shards_each, ceil_div(bytes, std::max<int64_t>(budget, 1 << 20)));
  }
  return shards_each;
}

// `values` is the caller's whole array. `extremes` gets the records that solve_records_on_cuda() returns.
gpu::DeviceRecords solve_on(const Device& device, const Values& values, const BatchLayout& layout,
                            const Request& request, std::vector<int64_t>& extremes) {
  const Values used = values.slice(layout.first, layout.values());
  // An empty slice may point past the end of the array, where CUDA cannot tell its device.
  const gpu::DeviceValues on_device(device, used.length() > 0 ? used : Values{nullptr, 0, values.type});
  const DeviceBuffer<int64_t> offsets(device, layout.offsets != nullptr ? layout.records + 1 : 0);
  device.copy(offsets.data(), layout.offsets, offsets.size());
  gpu::RecordRanges records{layout, request.range_in(kInt64Max)};
  records.layout.offsets = offsets.data();
  gpu::RecordAnswers found = gpu::answer_records(device, on_device.values(), records);
  const auto [earlier, later] = std::minmax(found.first_too_great, found.first_least);
  for (const int64_t record : {earlier, later}) {
    if (record != kInt64Max) extremes.push_back(record);
  }
  gpu::DeviceRecords solved{std::move(found.answers)};
  if (request.options.scan == MSS_SCAN_MAXIMAL && used.length() > 0 && found.first_too_great == kInt64Max) {
    const MaximalQuery query{request.filter(values.conversion.scale), request.options.top};
    solved.maximal = gpu::maximal_segments(device, on_device.values(), records, query);
  }
  return solved;
}

}  // namespace

std::unique_ptr<SeriesBackend> open_cuda_backend(const Job& job, const Values& values) {
  std::vector<int> devices = gpu::devices_for(job, values);
  devices.resize(static_cast<size_t>(std::min(std::ssize(devices), values.length())));
  const int64_t shards_each = shards_per_device(job, devices, values);
  const int64_t count = std::ssize(devices) * shards_each;
  std::vector<Shard> shards;
  for (int64_t i = 0; i < count; ++i) {
    const int64_t first = split_point(values.length(), count, i);
    const Values part = values.slice(first, split_point(values.length(), count, i + 1) - first);
    const bool keep_copy = shards_each == 1 && part.bytes() >= kFewestBytesKeptOnDevice;
    shards.push_back({std::make_unique<DeviceBackend>(job, devices[i / shards_each], part, keep_copy), first});
  }
  return join_shards(job, static_cast<int>(devices.size()), std::move(shards));
}

std::vector<int64_t> solve_records_on_cuda(const Job& job, const Values& values, std::span<const int64_t> offsets,
                                           const Request& request, Records& out) {
  const int64_t records = std::ssize(offsets) - 1;
  if (offsets.front() == offsets.back()) {  // The array may then be null.
    out.answers.resize(static_cast<size_t>(out.size() + records));
    return {};
  }
  const std::vector<int> devices = gpu::devices_for(job, values);
  const auto shards = static_cast<int>(std::min(std::ssize(devices), records));
  std::vector<Records> parts(static_cast<size_t>(shards));
  std::vector<std::vector<int64_t>> extremes(parts.size());
  parallel_for(job, shards, shards, [&](int64_t shard, int /*worker*/) {
    const int64_t first = split_point(records, shards, shard);
    const auto mine = offsets.subspan(first, split_point(records, shards, shard + 1) - first + 1);
    const Device device(job, devices[shard]);
    parts[shard] =
        gpu::download_records(device, solve_on(device, values, BatchLayout::of(mine), request, extremes[shard]));
  });
  std::vector<int64_t> all_extremes;
  for (int shard = 0; shard < shards; ++shard) {
    out.append(std::move(parts[shard]));
    for (const int64_t record : extremes[shard]) all_extremes.push_back(split_point(records, shards, shard) + record);
  }
  return all_extremes;
}

std::unique_ptr<DeviceResult> keep_records_on_cuda(const Job& job, const Values& values, const BatchLayout& layout,
                                                   const Request& request) {
  const std::vector<int> devices = gpu::devices_for(job, values);
  if (devices.size() > 1 || !gpu::is_on(devices[0], values.data, values.memory)) return nullptr;
  std::vector<int64_t> extremes;
  auto kept = gpu::keep_records(Device(job, devices[0]),
                                [&](const Device& own) { return solve_on(own, values, layout, request, extremes); });
  return extremes.empty() ? std::move(kept) : nullptr;
}

}  // namespace gpualgo::mss
