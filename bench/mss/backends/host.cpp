// The host back ends, each beside its baseline. Arguments name the parts to run: sum, sweep, types, lists, blocks.
#include <omp.h>

#include <array>
#include <cstdio>
#include <functional>
#include <string>

#include "mss/inputs.hpp"

namespace {

using namespace bench;
using namespace bench::mss;

const mss_options_t kFourAnswers = options_on(GPUALGO_MEMORY_HOST);

// The cheapest way to read every value: a sum that wraps at 32 bits.
#ifdef __x86_64__
__attribute__((target_clones("avx512f", "avx2", "default")))
#endif
uint32_t sum_of(const int32_t* values, int64_t count) {
  uint32_t sum = 0;
  for (int64_t i = 0; i < count; ++i) sum += static_cast<uint32_t>(values[i]);
  return sum;
}

void plain_sum(const std::vector<int32_t>& values, int threads) {
  constexpr int64_t kChunk = 1 << 20;
  uint32_t sum = 0;
#pragma omp parallel for num_threads(threads) reduction(+ : sum) schedule(dynamic)
  for (int64_t first = 0; first < std::ssize(values); first += kChunk) sum += sum_of(values.data() + first, kChunk);
  asm volatile("" : : "r"(sum));
}

// Takes turns and keeps each side's best, so that other work on the machine favours neither.
std::array<double, 2> race(const std::function<void()>& ours, const std::function<void()>& baseline) {
  std::array best{1e9, 1e9};
  double spent = 0;
  for (int round = 0; round < 25 && (round == 0 || spent < 2); ++round) {
    const std::array times{seconds_of(ours), seconds_of(baseline)};
    best = {std::min(best[0], times[0]), std::min(best[1], times[1])};
    spent += times[0] + times[1];
  }
  return best;
}

void against_reference(const std::string& name, const std::function<void(const gpualgo_context_t*)>& work) {
  const auto cpu = make_context(GPUALGO_BACKEND_CPU);
  const auto reference = make_context(GPUALGO_BACKEND_REFERENCE);
  work(cpu.get());
  const auto [ours, baseline] = race([&] { work(cpu.get()); }, [&] { work(reference.get()); });
  std::printf("%-46s cpu %9.3f ms   reference %9.1f ms   speed-up %5.1f\n", name.c_str(), 1e3 * ours, 1e3 * baseline,
              baseline / ours);
}

void against_sum() {
  for (const auto& [pattern, name] : {std::pair(Pattern::random, "random"), std::pair(Pattern::zeros, "zeros"),
                                      std::pair(Pattern::alternating, "+1 -1")}) {
    const std::vector<int32_t> values = make_values(1 << 28, pattern);
    for (const int threads : {1, omp_get_max_threads()}) {
      const auto cpu = make_context(GPUALGO_BACKEND_CPU, threads);
      const auto [ours, baseline] = race([&] { solve(cpu.get(), values.data(), std::ssize(values), kFourAnswers); },
                                         [&] { plain_sum(values, threads); });
      std::printf("2^28 int32, %-6s on %2d threads %15s %9.3f ms   plain sum %9.1f ms   ratio    %5.2f\n", name,
                  threads, "cpu", 1e3 * ours, 1e3 * baseline, ours / baseline);
    }
  }
}

void sweep() {
  const std::vector<int32_t> values = make_values(1 << 29);
  for (int power = 20; power <= 29; ++power) {
    against_reference("2^" + std::to_string(power) + " int32",
                      [&](const auto* context) { solve(context, values.data(), 1 << power, kFourAnswers); });
  }
}

template <class T>
void one_type(const std::vector<int32_t>& source, gpualgo_type_t type, const int32_t* scores = nullptr) {
  std::vector<T> values(source.size());
  std::ranges::transform(source, values.begin(), [&](int32_t x) { return scores ? "ACGT"[x & 3] : x / 40; });
  against_reference(std::string("2^26 ") + (scores ? "letters" : gpualgo_type_name(type)), [&](const auto* context) {
    solve(context, values.data(), std::ssize(values), kFourAnswers, type, scores);
  });
}

void types() {
  const std::vector<int32_t> source = make_values(1 << 26);
  std::array<int32_t, MSS_SCORE_COUNT> scores{};
  check(mss_scores_named("gc", scores.data()));
  one_type<uint8_t>(source, GPUALGO_UINT8, scores.data());
  one_type<int8_t>(source, GPUALGO_INT8);
  one_type<int16_t>(source, GPUALGO_INT16);
  one_type<int64_t>(source, GPUALGO_INT64);
  one_type<float>(source, GPUALGO_FLOAT32);
  one_type<double>(source, GPUALGO_FLOAT64);
}

void lists() {
  std::vector<int32_t> values = make_values(1 << 26);
  for (int32_t& value : values) value -= 100;
  const auto with = [&](const char* name, mss_options_t options) {
    options.struct_size = sizeof options;
    against_reference(name, [&](const auto* context) { solve(context, values.data(), std::ssize(values), options); });
  };
  with("2^26 int32 drifting down, maximal segments", {.scan = MSS_SCAN_MAXIMAL});
  with("the same, scoring 200,000 or more", {.scan = MSS_SCAN_MAXIMAL, .min_score = 200'000});
  with("the same, regions and winners", {.winners = 1, .regions = 1});
  std::vector<int64_t> sums(values.size());
  against_reference("the same, M", [&](const auto* context) {
    check(mss_best_through(context, values.data(), std::ssize(values), GPUALGO_INT32, nullptr, nullptr, sums.data(),
                           nullptr));
  });
  const std::vector<int64_t> offsets = equal_records(1 << 20, 64);
  against_reference("2^20 records of 64 int32",
                    [&](const auto* context) { solve_batch(context, values.data(), offsets, kFourAnswers); });
}

void blocks() {
  const std::vector<int32_t> values = make_values(1 << 24);
  against_reference("1024 x 1024 int32",
                    [&](const auto* context) { solve_block(context, values.data(), 1, 1024, kFourAnswers); });
  against_reference("64 x 64 x 64 int32",
                    [&](const auto* context) { solve_block(context, values.data(), 64, 64, kFourAnswers); });
  const auto cpu = make_context(GPUALGO_BACKEND_CPU);
  const auto time_matrix = [&](const char* name, const auto& cell) {
    std::vector<int32_t> matrix(values.size());
    for (size_t i = 0; i < matrix.size(); ++i) matrix[i] = cell(i);
    const double seconds = median_seconds([&] { solve_block(cpu.get(), matrix.data(), 1, 4096, kFourAnswers); });
    std::printf("%-46s cpu %9.3f ms\n", name, 1e3 * seconds);
  };
  time_matrix("4096 x 4096 int32, noise", [](uint64_t index) { return value_at(index); });
  time_matrix("4096 x 4096 int32, a planted block", planted_cell);
  time_matrix("4096 x 4096 int32, all negative", negative_cell);
}

}  // namespace

int main(int argc, char** argv) {
  const std::vector<std::string> wanted(argv + 1, argv + argc);
  std::printf("MSS on the host: %d threads, %s\n", omp_get_max_threads(), gpualgo_vectors_name(gpualgo_best_vectors()));
  for (const auto& [name, part] : std::initializer_list<std::pair<const char*, void (*)()>>{
           {"sum", against_sum}, {"sweep", sweep}, {"types", types}, {"lists", lists}, {"blocks", blocks}}) {
    if (wanted.empty() || std::ranges::count(wanted, name) > 0) part();
  }
}
