// The part of a result that stays in a device's memory: a batch's answers, and the list MSS_LIST_SEGMENTS.
#pragma once

#include <cstdint>
#include <mutex>
#include <optional>
#include <vector>

#include "mss/model/result.hpp"

namespace gpualgo::mss {

class DeviceResult {
 public:
  // Arrays of Answer, of int64_t and of Segment. An array that was not kept is empty.
  enum class Array : uint8_t { answers, offsets, segments };

  DeviceResult() = default;
  DeviceResult(const DeviceResult&) = delete;
  DeviceResult& operator=(const DeviceResult&) = delete;
  virtual ~DeviceResult() = default;

  virtual int64_t size(Array array) const = 0;
  // Writes the int64 member at the byte offset `member` of some entries to device memory. Returns false, having done
  // nothing, if `out` is on another device.
  virtual bool copy_member(const Job& job, Array array, size_t member, Interval<int64_t> entries,
                           int64_t* out) const = 0;

  // The first call of each copies its arrays to the host. Threads may call at once.
  const std::vector<Answer>& answers() const;
  const SegmentList& segments() const;

 private:
  virtual void download(const Job& job, Array array, void* host) const = 0;

  template <class Entry>
  std::vector<Entry> on_host(Array array) const;

  mutable std::mutex mutex_;
  mutable std::optional<std::vector<Answer>> answers_;
  mutable std::optional<SegmentList> segments_;
};

}  // namespace gpualgo::mss
