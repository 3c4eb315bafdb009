// The `cuda` back end on values that are on the device already, beside a CUB sum of the same buffer.
// Arguments name the parts to run: sum, sweep, other, segments, batches, blocks.
#include <array>
#include <bit>
#include <cstdio>
#include <cub/device/device_reduce.cuh>
#include <string>

#include "mss/inputs.hpp"

namespace {

using namespace bench;
using namespace bench::mss;

constexpr int kCount = 1 << 29;
constexpr int kSome = 1 << 26;

void check_cuda(cudaError_t code) {
  if (code != cudaSuccess) throw std::runtime_error(cudaGetErrorString(code));
}

template <class T>
std::shared_ptr<T> allocate(size_t count) {
  T* memory = nullptr;
  check_cuda(cudaMalloc(&memory, count * sizeof(T)));
  return {memory, cudaFree};
}

// Like a call of the library, it ends with the answer on the host.
double cub_sum_seconds(const int32_t* values, int count) {
  const auto sum = allocate<int32_t>(1);
  size_t bytes = 0;
  check_cuda(cub::DeviceReduce::Sum(nullptr, bytes, values, sum.get(), count));
  const auto scratch = allocate<char>(bytes);
  return median_seconds([&] {
    int32_t on_host = 0;
    check_cuda(cub::DeviceReduce::Sum(scratch.get(), bytes, values, sum.get(), count));
    check_cuda(cudaMemcpy(&on_host, sum.get(), sizeof on_host, cudaMemcpyDeviceToHost));
  });
}

constexpr int kBandsPerThread = 16;

// Kadane's step with no memory to wait for. Each band's values come from other bands, so that none can be hoisted.
__global__ void step_in_registers(int columns, int32_t* sink) {
  int32_t ending_here[kBandsPerThread];
  int32_t bests[kBandsPerThread] = {};
#pragma unroll
  for (int band = 0; band < kBandsPerThread; ++band) ending_here[band] = sink[band];
#pragma unroll 4
  for (int column = 0; column < columns; ++column) {
#pragma unroll
    for (int band = 0; band < kBandsPerThread; ++band) {
      const int32_t value = ending_here[(band + 1) % kBandsPerThread] - ending_here[(band + 2) % kBandsPerThread];
      ending_here[band] = max(ending_here[band], 0) + value;
      bests[band] = max(bests[band], ending_here[band]);
    }
  }
#pragma unroll
  for (int band = 0; band < kBandsPerThread; ++band) {
    if (bests[band] > static_cast<int>(threadIdx.x)) sink[band] = bests[band];
  }
}

double kadane_steps_per_second() {
  constexpr int kBlocks = 1 << 14;
  constexpr int kThreads = 256;
  constexpr int kColumns = 1 << 10;
  const auto sink = allocate<int32_t>(kBandsPerThread);
  check_cuda(cudaMemset(sink.get(), 0, kBandsPerThread * sizeof(int32_t)));
  const double seconds = median_seconds([&] {
    step_in_registers<<<kBlocks, kThreads>>>(kColumns, sink.get());
    check_cuda(cudaDeviceSynchronize());
  });
  return double{kBlocks} * kThreads * kBandsPerThread * kColumns / seconds;
}

template <class Work>
void report(const std::string& name, const Work& work) {
  std::printf("%-58s cuda %9.3f ms\n", name.c_str(), 1e3 * median_seconds(work));
}

template <class T, class Make>
__global__ void fill_with(T* values, Make make) {
  const uint64_t index = uint64_t{blockIdx.x} * blockDim.x + threadIdx.x;
  values[index] = static_cast<T>(make(index));
}

// value_at() less `drift`, times `factor`.
struct Noise {
  Pattern pattern = Pattern::random;
  int32_t drift = 0;
  double factor = 1;
  __device__ double operator()(uint64_t index) const { return (value_at(index, pattern) - drift) * factor; }
};

// Each rise and each fall is smaller than the one before, so every climb runs to the end of the series.
struct Narrowing {
  __device__ int32_t operator()(uint64_t index) const { return (index % 2 == 0 ? 1 : -1) * (kSome - index); }
};

enum class Matrix { noise, planted, negative, sparse, zeros };

struct Cell {
  Matrix matrix;
  __device__ int32_t operator()(uint64_t index) const {
    if (matrix == Matrix::planted) return planted_cell(index);
    if (matrix == Matrix::negative) return negative_cell(index);
    if (matrix == Matrix::sparse) return value_at(index) - 3000;
    return matrix == Matrix::noise ? value_at(index) : 0;
  }
};

class Benchmark {
 public:
  void against_sum() const {
    one_type<int32_t>(GPUALGO_INT32, {Pattern::zeros}, "zeros");
    one_type<int32_t>(GPUALGO_INT32, {Pattern::alternating}, "+1 -1");
    one_type<int32_t>(GPUALGO_INT32, {}, "random");
    one_type<int64_t>(GPUALGO_INT64, {}, "random");
    one_type<float>(GPUALGO_FLOAT32, {.factor = 0.001}, "random");
    one_type<double>(GPUALGO_FLOAT64, {.factor = 0.001}, "random");
  }

  void sweep() const {
    fill<int32_t>(kCount, Noise{});
    const std::vector<int32_t> on_host = make_values(kCount);
    const auto reference = make_context(GPUALGO_BACKEND_REFERENCE);
    const mss_options_t host = options_on(GPUALGO_MEMORY_HOST);
    for (int power = 20; power <= 29; ++power) {
      const double ours = median_seconds([&] { solve(cuda_.get(), values_.get(), 1 << power, options_); });
      const double uploading = median_seconds([&] { solve(cuda_.get(), on_host.data(), 1 << power, host); });
      const double baseline = seconds_of([&] { solve(reference.get(), on_host.data(), 1 << power, host); });
      std::printf("2^%d int32: cuda %7.3f ms (%7.2f ms from the host)   reference %7.1f ms   speed-up %6.0f\n", power,
                  1e3 * ours, 1e3 * uploading, 1e3 * baseline, baseline / ours);
    }
  }

  void other_questions() const {
    fill<int32_t>(kCount, Noise{});
    const gpualgo_context_t* context = cuda_.get();
    const int32_t* values = values_.get();
    std::array<int32_t, MSS_SCORE_COUNT> scores{};
    check(mss_scores_named("gc", scores.data()));
    report("2^29 bytes with a score table",
           [&] { solve(context, values, kCount, options_, GPUALGO_UINT8, scores.data()); });
    mss_options_t regions = options_;
    regions.regions = 1;
    report("2^26 int32, regions", [&] { solve(context, values, kSome, regions); });
    const auto sums = allocate<int64_t>(kSome);
    report("2^26 int32, M", [&] {
      check(mss_best_through(context, values, kSome, GPUALGO_INT32, nullptr, &options_, sums.get(), nullptr));
    });
  }

  void segments() const {
    for (const int32_t drift : {0, 100, 2000}) {
      fill<int32_t>(kSome, Noise{.drift = drift});
      maximal_segments("with the mean " + std::to_string(-drift));
    }
    fill<int32_t>(kSome, Narrowing{});
    maximal_segments("in a narrowing zigzag");
  }

  void batches() const {
    fill<int32_t>(kSome, Noise{});
    const auto batch = [&](const char* name, const std::vector<int64_t>& offsets, const mss_options_t& options) {
      report(name, [&] { solve_batch(cuda_.get(), values_.get(), offsets, options); });
    };
    mss_options_t kept = options_;
    kept.keep_on_device = 1;
    report("2^20 rows of 64 int32, left on the device", [&] {
      mss_result_t* result = nullptr;
      check(mss_solve_rows(cuda_.get(), values_.get(), 1 << 20, 64, GPUALGO_INT32, nullptr, &kept, &result));
      mss_result_destroy(result);
    });
    std::vector<int64_t> offsets = equal_records(1 << 20, 64);
    batch("2^20 records of 64 int32, left on the device", offsets, kept);
    batch("  to the host", offsets, options_);
    for (size_t r = 1; r + 1 < offsets.size(); ++r) offsets[r] += value_at(r) / 313;
    batch("  of 34 to 94 values, left on the device", offsets, kept);

    offsets = equal_records(1 << 17, 512);
    kept.scan = MSS_SCAN_MAXIMAL;
    kept.min_score = 100'000;
    batch("2^17 records of 512, segments from 100,000, on the device", offsets, kept);
    mss_options_t to_host = kept;
    to_host.keep_on_device = 0;
    batch("  to the host", offsets, to_host);
    kept.min_score = 0;
    batch("  all segments, on the device", offsets, kept);
  }

  // The floor is one step for each column of each band of rows in each slab of layers, with nothing pruned.
  void blocks() const {
    const double steps_per_second = kadane_steps_per_second();
    std::printf("Kadane steps in registers: %.2f trillion a second\n", steps_per_second / 1e12);
    const auto against_steps = [&](int layers, int side, Matrix matrix, const char* name) {
      fill<int32_t>(int64_t{layers} * side * side, Cell{matrix});
      const auto intervals = [](double size) { return size * (size + 1) / 2; };
      const double ours = median_seconds([&] { solve_block(cuda_.get(), values_.get(), layers, side, options_); });
      std::printf("%3d x %4d x %4d int32, %-33s cuda %9.3f ms   floor %9.3f ms\n", layers, side, side, name, 1e3 * ours,
                  1e3 * intervals(layers) * intervals(side) * side / steps_per_second);
    };
    against_steps(1, 4096, Matrix::noise, "noise");
    against_steps(1, 4096, Matrix::planted, "a planted block");
    against_steps(1, 4096, Matrix::negative, "all negative");
    against_steps(1, 4096, Matrix::sparse, "mostly negative");
    against_steps(1, 4096, Matrix::zeros, "zeros");
    against_steps(1, 1792, Matrix::negative, "all negative");  // About the smallest matrix that gets bounds.
    against_steps(256, 256, Matrix::noise, "noise");
  }

 private:
  template <class T, class Make>
  void fill(int64_t count, const Make& make) const {
    constexpr int kThreads = 256;
    fill_with<<<count / kThreads, kThreads>>>(reinterpret_cast<T*>(values_.get()), make);
    check_cuda(cudaDeviceSynchronize());
  }

  // The values fill the buffer, whatever their type.
  template <class T>
  void one_type(gpualgo_type_t type, const Noise& noise, const char* name) const {
    constexpr uint64_t kValues = kCount * sizeof(int32_t) / sizeof(T);
    fill<T>(kValues, noise);
    const double ours = median_seconds([&] { solve(cuda_.get(), values_.get(), kValues, options_, type); });
    const double baseline = cub_sum_seconds(values_.get(), kCount);
    std::printf("2^%d %-8s %-44s cuda %9.3f ms   CUB sum %7.3f ms   reads %5.2f\n", std::countr_zero(kValues),
                gpualgo_type_name(type), name, 1e3 * ours, 1e3 * baseline, ours / baseline);
  }

  void maximal_segments(const std::string& name) const {
    mss_options_t options = options_;
    options.scan = MSS_SCAN_MAXIMAL;
    options.keep_on_device = 1;
    mss_result_t* result = nullptr;
    int64_t count = 0;
    check(mss_solve(cuda_.get(), values_.get(), kSome, GPUALGO_INT32, nullptr, &options, &result));
    check(mss_result_count_segments(result, MSS_LIST_SEGMENTS, &count));
    mss_result_destroy(result);
    std::printf("2^26 int32 %s: %ld maximal segments\n", name.c_str(), count);
    const auto call = [&] { solve(cuda_.get(), values_.get(), kSome, options); };
    report("  all, left on the device", call);
    options.keep_on_device = 0;
    report("  all, to the host", call);
    options.top = 100;
    report("  the top 100, to the host", call);
  }

  std::shared_ptr<gpualgo_context_t> cuda_ = make_context(GPUALGO_BACKEND_CUDA);
  std::shared_ptr<int32_t> values_ = allocate<int32_t>(kCount);
  mss_options_t options_ = options_on(GPUALGO_MEMORY_DEVICE);
};

}  // namespace

int main(int argc, char** argv) {
  if (gpualgo_device_count() == 0) {
    std::puts("MSS on a GPU: skipped, there is none");
    return 0;
  }
  auto device = GPUALGO_INIT(gpualgo_device_info_t);
  check(gpualgo_device_get_info(0, &device));
  std::printf("MSS on %s\n", device.name);
  const std::vector<std::string> wanted(argv + 1, argv + argc);
  const Benchmark benchmark;
  for (const auto& [name, part] :
       {std::pair("sum", &Benchmark::against_sum), std::pair("sweep", &Benchmark::sweep),
        std::pair("other", &Benchmark::other_questions), std::pair("segments", &Benchmark::segments),
        std::pair("batches", &Benchmark::batches), std::pair("blocks", &Benchmark::blocks)}) {
    if (wanted.empty() || std::ranges::count(wanted, name) > 0) (benchmark.*part)();
  }
}
