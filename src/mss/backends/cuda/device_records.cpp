#include "mss/backends/cuda/device_records.hpp"

#include "mss/backends/cuda/device_values.hpp"
#include "mss/backends/cuda/kernels.hpp"

namespace gpualgo::mss::gpu {
namespace {

// The memory comes from the pool, on a stream of the result's own. cudaMalloc() and cudaFree() would take longer than
// solving does, and would wait for the whole device.
class KeptRecords final : public DeviceResult {
 public:
  KeptRecords(const Device& device, const std::function<DeviceRecords(const Device&)>& solve)
      : queue_(device.job(), device.id()) {
    const Device own(device.job(), queue_);
    records_ = solve(own);
    own.wait();
  }

  int64_t size(Array array) const override { return view_of(array).count; }

  bool copy_member(const Job& job, Array array, size_t member, Interval<int64_t> entries, int64_t* out) const override {
    if (!is_on(queue_.device(), out, GPUALGO_MEMORY_DEVICE)) return false;
    const View view = view_of(array);
    const Device device(job, queue_.device());
    gather(device, view.bytes + entries.start * view.entry_bytes + member, view.entry_bytes, entries.length(), out);
    return true;
  }

 private:
  struct View {
    template <class Entry>
    explicit View(const DeviceBuffer<Entry>& buffer)
        : bytes(reinterpret_cast<const char*>(buffer.data())), count(buffer.size()), entry_bytes(sizeof(Entry)) {}

    const char* bytes;
    int64_t count;
    int64_t entry_bytes;
  };

  View view_of(Array array) const {
    if (array == Array::answers) return View(records_.answers);
    return array == Array::offsets ? View(records_.maximal.offsets) : View(records_.maximal.segments);
  }

  void download(const Job& job, Array array, void* host) const override {
    const View view = view_of(array);
    const Device device(job, queue_);
    device.copy_bytes(host, view.bytes, view.count * view.entry_bytes);
    device.wait();
  }

  Queue queue_;
  DeviceRecords records_;
};

}  // namespace

Records download_records(const Device& device, const DeviceRecords& records) {
  const auto& [offsets, segments] = records.maximal;
  ListBudget(device.job()).spend(segments.size() * int64_t{sizeof(Segment)});
  Records on_host;
  on_host.answers = download(device, records.answers.data(), records.answers.size());
  if (segments.size() == 0) return on_host;
  on_host.lists[MSS_LIST_SEGMENTS] = {download(device, offsets.data(), offsets.size() - 1),
                                      download(device, segments.data(), segments.size())};
  return on_host;
}

std::unique_ptr<DeviceResult> keep_records(const Device& device,
                                           const std::function<DeviceRecords(const Device&)>& solve) {
  // The result's own stream follows no other, and an idle stream does not wait for the caller's default one.
  wait_for_callers_arrays(device.job(), device.id());
  device.wait();
  return std::make_unique<KeptRecords>(device, solve);
}

}  // namespace gpualgo::mss::gpu
