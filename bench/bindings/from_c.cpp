// Prints the seconds of one MSS call on 100 MB, as FromJava.java and FromCSharp.cs do.
#include <gpualgo/mss.h>

#include <cstdio>

#include "support/timing.hpp"

int main() {
  std::vector<int32_t> values(25'000'000);
  for (uint32_t i = 0; i < values.size(); ++i) values[i] = static_cast<int32_t>(i * 2654435761U >> 24) - 128;
  const auto context = bench::make_context(GPUALGO_BACKEND_CPU);
  std::vector<double> times(201);
  for (double& time : times) {
    time = bench::seconds_of([&] {
      mss_result_t* result = nullptr;
      bench::check(
          mss_solve(context.get(), values.data(), std::ssize(values), GPUALGO_INT32, nullptr, nullptr, &result));
      mss_result_destroy(result);
    });
  }
  std::printf("%.6f\n", std::ranges::min(times));
}
