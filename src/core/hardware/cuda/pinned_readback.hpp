// Reads results back from a GPU with low latency. A kernel writes a small result to pinned (page-locked) host memory
// that the host polls, which is quicker than a copy followed by a wait for the stream.
#pragma once

#include "core/hardware/cuda/runtime.hpp"

namespace gpualgo {

// What a kernel needs in order to hand a result to the host; see pinned_readback.cuh.
struct Delivery {
  const void* source = nullptr;
  int64_t bytes = 0;
  uint32_t* target = nullptr;  // Null if the host must copy the result itself.
  uint32_t* signal = nullptr;
  uint32_t number = 0;
};

// A PinnedReadback serves one device, and one thread at a time. It must outlast the kernels that deliver to it.
class PinnedReadback {
 public:
  struct Page;

  // `device` must be the current device.
  explicit PinnedReadback(const Device& device);

  // Copies `bytes` from `source` on the device to `host`. On return, all earlier work on the stream is done.
  void fetch(const Device& device, void* host, const void* source, int64_t bytes);

  // For a kernel that delivers its own result, and may go on working afterwards. Only the latest can be received.
  Delivery expect(const void* source, int64_t bytes);
  void receive(const Device& device, const Delivery& delivery, void* host);

 private:
  struct KeepIdle {
    void operator()(Page* page) const noexcept;
  };

  bool arrives_soon(const Delivery& delivery) const;

  std::unique_ptr<Page, KeepIdle> page_;
  Page* on_device_;
};

}  // namespace gpualgo
