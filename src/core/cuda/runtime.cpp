#include "core/cuda/runtime.hpp"

#include <algorithm>
#include <atomic>
#include <cstring>
#include <map>
#include <mutex>

namespace gpualgo {
namespace {

std::atomic<bool> warm = false;

// The library's own pool, so that the host program's default pool keeps its settings.
cudaMemPool_t scratch_pool(int device) {
  static std::mutex mutex;
  static std::map<int, cudaMemPool_t> pools;
  const std::lock_guard lock(mutex);
  cudaMemPool_t& pool = pools[device];
  if (pool == nullptr) {
    cudaMemPoolProps properties{};
    properties.allocType = cudaMemAllocationTypePinned;
    properties.location.type = cudaMemLocationTypeDevice;
    properties.location.id = device;
    check_cuda(cudaMemPoolCreate(&pool, &properties), "creating a memory pool");
    uint64_t kept_between_calls = uint64_t{1} << 30;
    check_cuda(cudaMemPoolSetAttribute(pool, cudaMemPoolAttrReleaseThreshold, &kept_between_calls),
               "creating a memory pool");
  }
  return pool;
}

int require_devices() {
  int count = 0;
  const cudaError_t code = cudaGetDeviceCount(&count);
  if (code == cudaSuccess && count > 0) return count;
  cudaGetLastError();
  int driver = 0;
  cudaDriverGetVersion(&driver);
  fail(GPUALGO_BACKEND_UNAVAILABLE, "the cuda back end cannot run: {}",
       driver == 0 ? "no NVIDIA driver is installed" : cudaGetErrorString(code));
}

void require_device(int device) {
  if (const int count = require_devices(); device < 0 || device >= count) {
    fail(GPUALGO_BACKEND_UNAVAILABLE, "there is no CUDA device {}; this machine has 0..{}", device, count - 1);
  }
}

void copy_with_caller(const Job& job, void* target, const void* source, const void* callers, gpualgo_memory_t where,
                      int64_t bytes) {
  if (bytes == 0) return;
  if (where == GPUALGO_MEMORY_HOST) {
    std::memcpy(target, source, static_cast<size_t>(bytes));
    return;
  }
  const Device device(job, device_holding(callers, "the array"));
  device.copy_bytes(target, source, bytes);
  device.wait();
}

// For destructors, which may run on any thread and cannot report a failure.
template <class Call>
void clean_up_on(int device, const Call& call) noexcept {
  int current = device;
  cudaGetDevice(&current);
  if (current != device) cudaSetDevice(device);
  if (call() != cudaSuccess) cudaGetLastError();
  if (current != device) cudaSetDevice(current);
}

}  // namespace

void check_cuda(cudaError_t code, std::string_view action) {
  if (code == cudaSuccess) return;
  cudaGetLastError();  // Or the next launch would report it again.
  fail(code == cudaErrorMemoryAllocation ? GPUALGO_OUT_OF_MEMORY : GPUALGO_DEVICE_ERROR, "CUDA failed while {}: {}",
       action, cudaGetErrorString(code));
}

int device_count() {
  int count = 0;
  if (cudaGetDeviceCount(&count) == cudaSuccess) return count;
  cudaGetLastError();
  return 0;
}

gpualgo_device_info_t device_info(int device) {
  require_device(device);
  cudaDeviceProp properties{};
  check_cuda(cudaGetDeviceProperties(&properties, device), "describing a device");
  auto info = GPUALGO_INIT(gpualgo_device_info_t);
  std::string_view(properties.name).copy(info.name, sizeof info.name - 1);
  info.memory_bytes = static_cast<int64_t>(properties.totalGlobalMem);
  info.compute_capability = properties.major * 10 + properties.minor;
  info.multiprocessors = properties.multiProcessorCount;
  return info;
}

bool cuda_is_warm() { return warm; }

std::vector<int> shard_devices(const Job& job) {
  require_devices();
  std::vector<int> devices(job.devices().begin(), job.devices().end());
  std::ranges::for_each(devices, require_device);
  if (devices.empty()) check_cuda(cudaGetDevice(&devices.emplace_back()), "finding the current device");
  return devices;
}

int device_holding(const void* pointer, std::string_view name) {
  require_devices();
  cudaPointerAttributes attributes{};
  check_cuda(cudaPointerGetAttributes(&attributes, pointer), "locating an array");
  if (attributes.type != cudaMemoryTypeDevice && attributes.type != cudaMemoryTypeManaged) {
    fail(GPUALGO_INVALID_ARGUMENT, "{} is said to be in device memory, but is not", name);
  }
  return attributes.device;
}

void copy_to_host(const Job& job, void* host, const void* source, gpualgo_memory_t where, int64_t bytes) {
  copy_with_caller(job, host, source, source, where, bytes);
}

void copy_from_host(const Job& job, void* target, gpualgo_memory_t where, const void* host, int64_t bytes) {
  copy_with_caller(job, target, host, target, where, bytes);
}

Queue::Queue(const Job& job, int device) : device_(device) {
  const Device current(job, device);
  check_cuda(cudaStreamCreateWithFlags(&stream_, cudaStreamNonBlocking), "creating a stream");
}

Queue::~Queue() {
  clean_up_on(device_, [&] { return cudaStreamSynchronize(stream_); });
  clean_up_on(device_, [&] { return cudaStreamDestroy(stream_); });
}

Device::Device(const Job& job, int id) : job_(job), id_(id) {
  require_device(id);
  check_cuda(cudaGetDevice(&previous_), "finding the current device");
  if (job.stream() != nullptr) {
    const auto callers = static_cast<cudaStream_t>(job.stream());
    int owner = 0;
    check_cuda(cudaStreamGetDevice(callers, &owner), "examining the context's stream");
    if (owner == id && job.devices().size() <= 1) {
      stream_ = callers;
    } else {
      check_cuda(cudaStreamSynchronize(callers), "waiting for the context's stream");
    }
  }
  check_cuda(cudaSetDevice(id), "selecting a device");
  warm = true;
}

Device::Device(const Job& job, const Queue& queue)
    : job_(job), id_(queue.device()), stream_(queue.stream()), waits_on_leaving_(false) {
  check_cuda(cudaGetDevice(&previous_), "finding the current device");
  check_cuda(cudaSetDevice(id_), "selecting a device");
}

Device::~Device() {
  if (waits_on_leaving_ && cudaStreamSynchronize(stream_) != cudaSuccess) cudaGetLastError();
  if (previous_ != id_) cudaSetDevice(previous_);
}

int Device::attribute(cudaDeviceAttr which) const {
  int value = 0;
  check_cuda(cudaDeviceGetAttribute(&value, which, id_), "describing a device");
  return value;
}

int Device::compute_capability() const {
  return attribute(cudaDevAttrComputeCapabilityMajor) * 10 + attribute(cudaDevAttrComputeCapabilityMinor);
}

int64_t Device::memory_budget() const {
  size_t free = 0;
  size_t total = 0;
  check_cuda(cudaMemGetInfo(&free, &total), "measuring free memory");
  const auto usable = static_cast<int64_t>(free / 10 * 9);
  return job_.requested_memory_limit() > 0 ? std::min(usable, job_.requested_memory_limit()) : usable;
}

void Device::copy_bytes(void* target, const void* source, int64_t bytes) const {
  if (bytes == 0) return;
  check_cuda(cudaMemcpyAsync(target, source, static_cast<size_t>(bytes), cudaMemcpyDefault, stream_), "copying");
}

void Device::fill_bytes(void* target, int value, int64_t bytes) const {
  if (bytes == 0) return;
  check_cuda(cudaMemsetAsync(target, value, static_cast<size_t>(bytes), stream_), "filling memory");
}

void Device::wait() const { check_cuda(cudaStreamSynchronize(stream_), "running kernels"); }

namespace detail {

DeviceMemory allocate_device_memory(const Device& device, int64_t bytes, Lifetime lifetime) {
  void* memory = nullptr;
  const auto size = static_cast<size_t>(bytes);
  if (bytes == 0) return {};
  const cudaError_t code = lifetime == Lifetime::scratch
                               ? cudaMallocFromPoolAsync(&memory, size, scratch_pool(device.id()), device.stream())
                               : cudaMalloc(&memory, size);
  if (code != cudaSuccess)
    check_cuda(code, formatted("allocating {} for device {}", describe_bytes(bytes), device.id()));
  return {memory, {lifetime, device.id(), device.stream()}};
}

void FreeDeviceMemory::operator()(void* memory) const noexcept {
  clean_up_on(device, [&] { return lifetime == Lifetime::scratch ? cudaFreeAsync(memory, stream) : cudaFree(memory); });
}

}  // namespace detail
}  // namespace gpualgo
