// An array on the current CUDA device, as a caller of the library would hold it.
#pragma once

#include <cuda_runtime_api.h>

#include <vector>

#include "support/testing.hpp"

namespace testing {

template <class T>
class DeviceArray {
 public:
  explicit DeviceArray(const std::vector<T>& values) : count_(values.size()) {
    assert_int_equal(cudaMalloc(&memory_, count_ * sizeof(T)), cudaSuccess);
    assert_int_equal(cudaMemcpy(memory_, values.data(), count_ * sizeof(T), cudaMemcpyHostToDevice), cudaSuccess);
    assert_int_equal(cudaDeviceSynchronize(), cudaSuccess);
  }
  DeviceArray(const DeviceArray&) = delete;
  DeviceArray& operator=(const DeviceArray&) = delete;
  ~DeviceArray() { cudaFree(memory_); }

  T* data() const { return static_cast<T*>(memory_); }
  std::vector<T> on_host() const {
    std::vector<T> values(count_);
    assert_int_equal(cudaMemcpy(values.data(), memory_, count_ * sizeof(T), cudaMemcpyDeviceToHost), cudaSuccess);
    return values;
  }

 private:
  void* memory_ = nullptr;
  size_t count_;
};

}  // namespace testing
