// bench_ps WORKLOAD BACKEND [--corpus DIR]: one row, in a process of its own so that its peak memory is its own.
// The back end "device" is `cuda` with even the smallest populations on the GPU, where they would stay on the host.
// A workload on `cuda` that the host could hold up gets a second row, which compares its time with that of its kernels.
#include <sys/resource.h>

#include <array>
#include <cstdio>
#include <filesystem>
#include <functional>
#include <map>

#include "ps/workloads.hpp"
#ifdef HAS_CUPTI
#include "ps/kernel_clock.hpp"
#endif

using namespace bench;

namespace {

constexpr int64_t kGiB = int64_t{1} << 30;
constexpr int kCpuThreads = 2;
constexpr int64_t kSmallestSpread = 8;

struct Workload {
  std::function<Model()> generate;
  int64_t steps = PS_UNTIL_HALTED;
  const char* corpus_file = nullptr;
  int64_t device_limit = 0;
  bool times_kernels = false;
  bool is_run_once = false;  // It takes too long for a median.
};

Model nested(int depth, bool as_siblings) {
  ps_model_t* raw = nullptr;
  check(ps_model_create(&raw));
  Model model(raw, ps_model_destroy);
  for (int32_t membrane = 0; membrane <= depth; ++membrane) {
    const std::string label = std::to_string(membrane);
    const char* const object = "a";
    check(ps_model_add_membrane(raw, as_siblings ? std::min(membrane - 1, 0) : membrane - 1, label.c_str(),
                                PS_CHARGE_NEUTRAL, nullptr));
    check(ps_model_add_objects(raw, membrane, &object, nullptr, 1));
    check(ps_model_add_send_out(raw, label.c_str(), PS_CHARGE_NEUTRAL, object, PS_CHARGE_NEUTRAL, object));
    check(ps_model_add_send_in(raw, label.c_str(), PS_CHARGE_NEUTRAL, object, PS_CHARGE_NEUTRAL, object));
  }
  return model;
}

std::map<std::string, Workload> workloads() {
  const auto own = [](const char* name) { return load_model(std::string("bench/ps/models/") + name + ".pli"); };
  const auto subset_sum = [](int n) {
    return load_model("examples/models/subset_sum.pli",
                      "n = " + std::to_string(n) + "; target = " + std::to_string(5 * n));
  };
  const auto sized = [](const char* path, int n) {
    return [=] { return load_model(path, "n = " + std::to_string(n)); };
  };
  const char* const tissue_sat = "examples/models/tissue_sat.pli";
  const char* const qsat = "bench/ps/models/qsat.pli";
  return {
      {"4-queens", {[] { return published_sat(queens(4)); }, PS_UNTIL_HALTED, "sat_4_queen.bin", 0, true}},
      {"5-queens", {[] { return published_sat(queens(5)); }, PS_UNTIL_HALTED, "sat_5_queen.bin", 6 * kGiB}},
      {"6-queens", {[] { return published_sat(queens(6)); }}},
      {"7-queens", {[] { return published_sat(queens(7)); }}},
      {"ps-queens-6", {[] { return own_sat(queens(6)); }}},
      {"ps-queens-7", {[] { return own_sat(queens(7)); }}},
      {"ps-queens-8", {[] { return own_sat(queens(8)); }}},
      {"ps-queens-10", {.generate = [] { return own_sat(queens(10)); }, .is_run_once = true}},
      {"sat-18", {[] { return published_sat(random_3sat(18, 25)); }, PS_UNTIL_HALTED, "sat_n18.bin", 0, true}},
      {"sat-30", {[] { return published_sat(random_3sat(30, 100)); }}},
      {"ps-sat-30", {[] { return own_sat(random_3sat(30, 100)); }}},
      {"wide-alphabet", {[=] { return own("wide_alphabet"); }, 16, "test8192.bin"}},
      {"subset-sum-16", {[=] { return subset_sum(16); }}},
      {"subset-sum-24", {[=] { return subset_sum(24); }}},
      {"growth-small", {[=] { return own("uneven_growth"); }, 42}},
      {"growth-large", {[=] { return own("uneven_growth"); }, 48}},
      {"tissue-sat-12", {sized(tissue_sat, 12)}},
      {"tissue-sat-24", {sized(tissue_sat, 24)}},
      {"tissue-sat-30", {sized(tissue_sat, 30)}},
      {"tissue-sat-60", {sized(tissue_sat, 60)}},
      {"tissue-sat-100", {sized(tissue_sat, 100)}},
      {"qsat-15", {sized(qsat, 15)}},
      {"qsat-21", {sized(qsat, 21)}},
      {"deep-narrow", {[=] { return own("deep_narrow"); }, 4000}},
      {"nested-10k", {[] { return nested(10'000, false); }, 20}},
      {"nested-100k", {[] { return nested(100'000, false); }, 20}},
      {"siblings-10k", {[] { return nested(10'000, true); }, 20}},
      {"siblings-100k", {[] { return nested(100'000, true); }, 20}},
  };
}

gpualgo_backend_t backend_named(const std::string& name) {
  for (int32_t i = 0; const char* known = gpualgo_backend_name(static_cast<gpualgo_backend_t>(i)); ++i) {
    if (name == known) return static_cast<gpualgo_backend_t>(i);
  }
  throw std::runtime_error("unknown back end " + name);
}

Model from_corpus(const std::filesystem::path& folder, const char* name) {
  for (const auto& entry : std::filesystem::recursive_directory_iterator(folder)) {
    if (entry.path().filename() == name) return load_model(entry.path());
  }
  throw std::runtime_error(folder.string() + " has no " + name);
}

void compare_with_kernels(const char* name, [[maybe_unused]] double seconds,
                          [[maybe_unused]] const std::function<double()>& run) {
#ifdef HAS_CUPTI
  const KernelClock clock;
  KernelClock::Reading kernels{};
  const double in_kernels = median_of([&] {
    run();
    return (kernels = clock.read()).seconds;
  });
  std::printf("%-16s %-10s %12.2f ms in %ld launches; time over kernels' time %.2f\n", name, "kernels",
              1e3 * in_kernels, kernels.launches, seconds / in_kernels);
#else
  std::printf("%-16s %-10s skipped: this CUDA toolkit has no CUPTI\n", name, "kernels");
#endif
}

void measure(const std::vector<std::string>& words) {
  const Workload workload = workloads().at(words.at(0));
  const bool is_forced = words.at(1) == "device";
  const gpualgo_backend_t backend = is_forced ? GPUALGO_BACKEND_CUDA : backend_named(words[1]);
  const ps_options_t options{.struct_size = sizeof options, .spread_from = is_forced ? kSmallestSpread : 0};
  if (backend == GPUALGO_BACKEND_CUDA && gpualgo_device_count() == 0) {
    std::printf("%-16s %-10s skipped: no GPU\n", words[0].c_str(), words[1].c_str());
    return;
  }
  const bool uses_corpus = workload.corpus_file != nullptr && words.size() == 4 && words[2] == "--corpus";
  const Model model = uses_corpus ? from_corpus(words[3], workload.corpus_file) : workload.generate();
  const auto context = make_context(backend, kCpuThreads);
  if (backend == GPUALGO_BACKEND_CUDA) check(gpualgo_context_set_memory_limit(context.get(), workload.device_limit));
  // Warm times leave out the start of CUDA, so `auto` must find it running too.
  if (backend == GPUALGO_BACKEND_AUTO && gpualgo_device_count() > 0) {
    simulate(make_context(GPUALGO_BACKEND_CUDA).get(), published_sat(queens(4)));
  }
  ps_summary_t summary{};
  std::array<char, PS_COUNT_SIZE> peak{};
  const auto run = [&] {
    return (summary = simulate(context.get(), model, workload.steps, &options, peak.data())).seconds;
  };
  const double seconds = workload.is_run_once ? run() : median_of(run);
  const char* const name = uses_corpus ? workload.corpus_file : words[0].c_str();
  rusage usage{};
  getrusage(RUSAGE_SELF, &usage);
  std::printf("%-16s %-10s %12.2f ms %7ld MiB %6ld steps %16s membranes, on %s\n", name, words[1].c_str(),
              1e3 * seconds, usage.ru_maxrss >> 10, summary.steps, peak.data(), gpualgo_backend_name(summary.backend));
  if (workload.times_kernels && words[1] == "cuda") compare_with_kernels(name, seconds, run);
}

}  // namespace

int main(int argc, char** argv) {
  try {
    measure({argv + 1, argv + argc});
  } catch (const std::exception& error) {
    std::fprintf(stderr, "%s\n", error.what());
    return 1;
  }
}
