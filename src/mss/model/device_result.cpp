#include "mss/model/device_result.hpp"

#include "core/memory/host_buffer.hpp"

namespace gpualgo::mss {

template <class Entry>
std::vector<Entry> DeviceResult::on_host(Array array) const {
  const Job job;
  job.require_memory(size(array) * int64_t{sizeof(Entry)}, "a host copy of the result");
  std::vector<Entry> entries;
  reserve_large(entries, size(array));
  entries.resize(static_cast<size_t>(size(array)));
  download(job, array, entries.data());
  return entries;
}

const std::vector<Answer>& DeviceResult::answers() const {
  const std::lock_guard lock(mutex_);
  if (!answers_) answers_ = on_host<Answer>(Array::answers);
  return *answers_;
}

const SegmentList& DeviceResult::segments() const {
  const std::lock_guard lock(mutex_);
  if (!segments_) segments_.emplace(on_host<int64_t>(Array::offsets), on_host<Segment>(Array::segments));
  return *segments_;
}

}  // namespace gpualgo::mss
