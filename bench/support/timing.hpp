// What the benchmarks share: warm medians, and stopping on a failed call.
#pragma once

#include <gpualgo/gpualgo.h>

#include <algorithm>
#include <chrono>
#include <memory>
#include <stdexcept>
#include <vector>

namespace bench {

inline void check(gpualgo_status_t status) {
  if (status != GPUALGO_OK) throw std::runtime_error(gpualgo_last_error());
}

inline std::shared_ptr<gpualgo_context_t> make_context(gpualgo_backend_t backend, int32_t threads = 0) {
  gpualgo_context_t* raw = nullptr;
  check(gpualgo_context_create(&raw));
  std::shared_ptr<gpualgo_context_t> context(raw, gpualgo_context_destroy);
  check(gpualgo_context_set_backend(raw, backend));
  check(gpualgo_context_set_threads(raw, threads));
  return context;
}

template <class Work>
double seconds_of(Work&& work) {
  const auto start = std::chrono::steady_clock::now();
  work();
  return std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count();
}

// The median of the seconds that `measure` returns, after one warm-up: of 3 to 21 runs, as many as fit two seconds.
template <class Measure>
double median_of(Measure&& measure) {
  measure();
  std::vector<double> times;
  for (double spent = 0; times.size() < 3 || (spent < 2 && times.size() < 21);) spent += times.emplace_back(measure());
  std::ranges::sort(times);
  return times[times.size() / 2];
}

template <class Work>
double median_seconds(Work&& work) {
  return median_of([&] { return seconds_of(work); });
}

}  // namespace bench
