// Solves a series that is already in GPU memory, on the program's own stream.
#include <cuda_runtime.h>
#include <gpualgo/mss.h>

#include <cstdint>
#include <cstdlib>
#include <iostream>
#include <vector>

namespace {

[[noreturn]] void quit(const char* message) {
  std::cerr << message << '\n';
  std::exit(1);
}

void check(cudaError_t error) {
  if (error != cudaSuccess) quit(cudaGetErrorString(error));
}

void check(gpualgo_status_t status) {
  if (status != GPUALGO_OK) quit(gpualgo_last_error());
}

}  // namespace

int main() {
  if (gpualgo_device_count() == 0) quit("this example needs a GPU");

  const std::vector<int32_t> values{5, 10, -20, 15, -30, 4, 3, 6, 2};
  const size_t bytes = values.size() * sizeof(int32_t);
  cudaStream_t stream = nullptr;
  void* on_device = nullptr;
  check(cudaStreamCreate(&stream));
  check(cudaMalloc(&on_device, bytes));
  check(cudaMemcpyAsync(on_device, values.data(), bytes, cudaMemcpyHostToDevice, stream));

  // The library's work follows the copy on the same stream, so there is no need to wait for it.
  gpualgo_context_t* context = nullptr;
  check(gpualgo_context_create(&context));
  check(gpualgo_context_set_stream(context, stream));
  auto options = GPUALGO_INIT(mss_options_t);
  options.memory = GPUALGO_MEMORY_DEVICE;
  mss_result_t* result = nullptr;
  check(mss_solve(context, on_device, std::ssize(values), GPUALGO_INT32, nullptr, &options, &result));

  auto answer = GPUALGO_INIT(mss_answer_t);
  check(mss_result_get_answer(result, 0, &answer));
  std::cout << "sum " << answer.sum << " from " << answer.longest_start << " to " << answer.longest_end << '\n';

  mss_result_destroy(result);
  gpualgo_context_destroy(context);
  check(cudaFree(on_device));
  check(cudaStreamDestroy(stream));
}
