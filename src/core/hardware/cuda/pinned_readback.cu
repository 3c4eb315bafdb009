#include <atomic>
#include <chrono>
#include <cstring>
#include <mutex>
#include <utility>

#include "core/hardware/cuda/launch.cuh"
#include "core/hardware/cuda/pinned_readback.cuh"

namespace gpualgo {

// A Page is aligned because the system pins whole pages, and no other object should share one.
struct alignas(4096) PinnedReadback::Page {
  static constexpr int kWords = 4000;

  uint32_t words[kWords];
  // The numbers of the latest deliveries.
  uint32_t delivered = 0;
  uint32_t expected = 0;
  Page* next_idle = nullptr;
};

namespace {

using Page = PinnedReadback::Page;

constexpr int kThreads = 128;
// After polling for this long the host copies and waits as usual, which may sleep, and which reports a kernel's
// failure.
constexpr std::chrono::microseconds kLongestWatch{500};

// Pinning a page takes longer than a small job does, so idle pages are kept for later jobs.
std::mutex idle_mutex;
Page* first_idle = nullptr;

Page* take_page() {
  const std::lock_guard lock(idle_mutex);
  return first_idle == nullptr ? new Page : std::exchange(first_idle, first_idle->next_idle);
}

// Pins the page and returns its device address, or null if the system cannot pin memory. Resetting a device unpins its
// pages, so each PinnedReadback pins its page again.
Page* locked_for_device(Page* page) {
  const auto address = [page] {
    cudaPointerAttributes attributes{};
    check_cuda(cudaPointerGetAttributes(&attributes, page), "locating an array");
    return attributes.type == cudaMemoryTypeHost ? static_cast<Page*>(attributes.devicePointer) : nullptr;
  };
  if (address() == nullptr && cudaHostRegister(page, sizeof *page, cudaHostRegisterDefault) != cudaSuccess) {
    cudaGetLastError();
  }
  return address();
}

// Mapping: one block.
__global__ void __launch_bounds__(kThreads) deliver_alone(Delivery delivery) { deliver(delivery); }

}  // namespace

PinnedReadback::PinnedReadback(const Device& /*device*/)
    : page_(take_page()), on_device_(locked_for_device(page_.get())) {}

void PinnedReadback::KeepIdle::operator()(Page* page) const noexcept {
  const std::lock_guard lock(idle_mutex);
  page->next_idle = std::exchange(first_idle, page);
}

Delivery PinnedReadback::expect(const void* source, int64_t bytes) {
  const bool is_words = (reinterpret_cast<uintptr_t>(source) | bytes) % sizeof(uint32_t) == 0;
  if (on_device_ == nullptr || !is_words || bytes > int64_t{sizeof page_->words}) return {source, bytes};
  return {source, bytes, on_device_->words, &on_device_->delivered, ++page_->expected};
}

bool PinnedReadback::arrives_soon(const Delivery& delivery) const {
  if (delivery.target == nullptr) return false;
  const std::atomic_ref delivered(page_->delivered);
  const auto deadline = std::chrono::steady_clock::now() + kLongestWatch;
  while (delivered.load() != delivery.number) {
    if (std::chrono::steady_clock::now() > deadline) return false;
  }
  return true;
}

void PinnedReadback::receive(const Device& device, const Delivery& delivery, void* host) {
  if (arrives_soon(delivery)) {
    std::memcpy(host, page_->words, delivery.bytes);
  } else {
    device.copy_bytes(host, delivery.source, delivery.bytes);
    device.wait();
  }
}

void PinnedReadback::fetch(const Device& device, void* host, const void* source, int64_t bytes) {
  const Delivery delivery = expect(source, bytes);
  if (delivery.target != nullptr) launch(device, deliver_alone, {dim3(1), dim3(kThreads)}, delivery);
  receive(device, delivery, host);
}

}  // namespace gpualgo
