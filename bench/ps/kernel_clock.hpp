// Adds up the time that a GPU spends in kernels, as CUPTI records it. Recording slows the host, so time a run apart.
#pragma once

#include <cupti.h>

#include <atomic>
#include <cstdint>
#include <stdexcept>

namespace bench {

class KernelClock {
 public:
  struct Reading {
    int64_t launches;
    double seconds;
  };

  KernelClock() {
    require(cuptiActivityRegisterCallbacks(lend_buffer, read_buffer));
    require(cuptiActivityEnable(CUPTI_ACTIVITY_KIND_CONCURRENT_KERNEL));
  }

  // The kernels that have finished since the last reading.
  Reading read() const {
    require(cuptiActivityFlushAll(CUPTI_ACTIVITY_FLAG_FLUSH_FORCED));
    return {launches_.exchange(0), 1e-9 * static_cast<double>(nanoseconds_.exchange(0))};
  }

 private:
  static void require(CUptiResult result) {
    const char* text = "CUPTI failed";
    if (result == CUPTI_SUCCESS) return;
    cuptiGetResultString(result, &text);
    throw std::runtime_error(text);
  }

  static void CUPTIAPI lend_buffer(uint8_t** buffer, size_t* bytes, size_t* most_records) {
    *bytes = size_t{1} << 20;
    *buffer = new uint8_t[*bytes];
    *most_records = 0;
  }

  static void CUPTIAPI read_buffer(CUcontext /*context*/, uint32_t /*stream*/, uint8_t* buffer, size_t /*bytes*/,
                                   size_t used) {
    for (CUpti_Activity* record = nullptr; cuptiActivityGetNextRecord(buffer, used, &record) == CUPTI_SUCCESS;) {
      if (record->kind != CUPTI_ACTIVITY_KIND_CONCURRENT_KERNEL) continue;
      // Later versions of the record begin with the same fields.
      const auto* const kernel = reinterpret_cast<const CUpti_ActivityKernel9*>(record);
      nanoseconds_ += kernel->end - kernel->start;
      ++launches_;
    }
    delete[] buffer;
  }

  static inline std::atomic<int64_t> launches_;
  static inline std::atomic<uint64_t> nanoseconds_;
};

}  // namespace bench
