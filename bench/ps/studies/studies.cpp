// bench_ps_studies [--corpus DIR] [PART]: the rows whose names hold PART. Times are warm medians of whole calls, so an
// ensemble's include compiling its blocks and taking its totals.
#include <gpualgo/ps_spiking.h>
#include <gpualgo/ps_study.h>
#include <sys/resource.h>

#include <cstdio>
#include <filesystem>
#include <functional>
#include <optional>

#include "ps/workloads.hpp"

using namespace bench;

namespace {

struct Ecosystem {
  const char* name;
  int64_t steps;
  int64_t cpu_runs;
  int64_t gpu_runs;
};

void report(const std::string& name, double seconds) {
  rusage usage{};
  getrusage(RUSAGE_SELF, &usage);
  std::printf("%-64s %12.3f ms %7ld MiB so far\n", name.c_str(), 1e3 * seconds, usage.ru_maxrss >> 10);
  std::fflush(stdout);
}

// The seconds that the runs took, without compiling.
double run_ensemble(const gpualgo_context_t* context, const Model& model, int64_t runs, int64_t steps) {
  ps_totals_t* raw = nullptr;
  check(ps_model_run_ensemble(context, model.get(), runs, steps, nullptr, nullptr, &raw));
  const std::shared_ptr<ps_totals_t> totals(raw, ps_totals_destroy);
  auto tally = GPUALGO_INIT(ps_tally_t);
  check(ps_totals_get_tally(raw, &tally));
  return tally.seconds;
}

// Each neuron has synapses to ten random others. It fires on an odd number of spikes and forgets on an even one, so
// about a third of the neurons fire in each step.
Model random_network(int32_t neurons) {
  constexpr int kSynapsesEach = 10;
  ps_model_t* raw = nullptr;
  check(ps_model_create(&raw));
  Model model(raw, ps_model_destroy);
  check(ps_model_set_kind(raw, PS_MODEL_KIND_SPIKING));
  check(ps_model_add_membrane(raw, PS_NONE, "environment", PS_CHARGE_NEUTRAL, nullptr));
  std::mt19937 random(1);
  std::vector<int32_t> sources;
  std::vector<int32_t> targets;
  for (int32_t neuron = 1; neuron <= neurons; ++neuron) {
    const char* const spike = "a";
    const auto spikes = static_cast<int64_t>(random() % 4);
    check(ps_model_add_membrane(raw, 0, std::to_string(neuron).c_str(), PS_CHARGE_NEUTRAL, nullptr));
    check(ps_model_add_objects(raw, neuron, &spike, &spikes, 1));
    for (int k = 0; k < kSynapsesEach; ++k) {
      sources.push_back(neuron);
      targets.push_back(1 + k + kSynapsesEach * static_cast<int32_t>(random() % (neurons / kSynapsesEach)));
    }
  }
  check(ps_model_add_synapses(raw, sources.data(), targets.data(), std::ssize(sources)));
  const auto context = make_context(GPUALGO_BACKEND_CPU);
  for (const gpualgo_limit_t limit : {GPUALGO_LIMIT_RULES, GPUALGO_LIMIT_LOOP_ROUNDS, GPUALGO_LIMIT_PARSE_BYTES}) {
    check(gpualgo_context_set_limit(context.get(), limit, INT32_MAX));
  }
  const std::string all = " : 1 <= i <= " + std::to_string(neurons) + ";";
  check(ps_model_add_rules(context.get(), raw,
                           ("[a --> a]'{i} \"a(aa)*\"" + all + "[a*2 --> #]'{i} \"(aa)+\"" + all).c_str()));
  return model;
}

class Rows {
 public:
  explicit Rows(std::vector<std::string> words) {
    if (words.size() >= 2 && words[0] == "--corpus") {
      corpus_ = words[1];
      words.erase(words.begin(), words.begin() + 2);
    }
    if (!words.empty()) part_ = words[0];
  }

  void ecosystem(const Ecosystem& each) const {
    const std::string name = each.name;
    const std::optional<std::string> path = name == "deer" ? "examples/models/deer.pli" : find(name + ".pli");
    if (!path) {
      std::printf("%-64s skipped: it needs --corpus\n", each.name);
      return;
    }
    const auto cpu = make_context(GPUALGO_BACKEND_CPU, 1);
    row(name + ", reading and compiling",
        [&] { return median_seconds([&] { simulate(cpu.get(), load_model(*path), 0); }); });
    const Model model = load_model(*path);
    const std::string steps = name + ", " + std::to_string(each.steps) + " steps, ";
    for (const gpualgo_backend_t backend : {GPUALGO_BACKEND_REFERENCE, GPUALGO_BACKEND_CPU}) {
      const auto context = make_context(backend, 1);
      const int64_t runs = backend == GPUALGO_BACKEND_CPU ? each.cpu_runs : each.cpu_runs / 5;
      row(steps + "a run of an ensemble, " + gpualgo_backend_name(backend), [&] {
        return median_of([&] { return run_ensemble(context.get(), model, runs, each.steps); }) /
               static_cast<double>(runs);
      });
    }
    row(steps + "a run alone, cpu",
        [&] { return median_of([&] { return simulate(cpu.get(), model, each.steps).seconds; }); });
    gpu_row(steps + std::to_string(each.gpu_runs) + " runs, cuda", [&](const gpualgo_context_t* context) {
      return median_seconds([&] { run_ensemble(context, model, each.gpu_runs, each.steps); });
    });
  }

  void sorter() const {
    row("spiking_sorter, n = 100, reading, compiling and running", [] {
      return median_seconds([] { simulate(nullptr, load_model("examples/models/spiking_sorter.pli", "n = 100")); });
    });
  }

  // A call's time includes converting the configuration to arrays and back.
  void network() const {
    Model model;
    const auto per_step = [&](const gpualgo_context_t* context, int64_t steps) {
      if (!model) model = random_network(1'000'000);
      ps_system_t* raw = nullptr;
      check(ps_system_create(context, model.get(), nullptr, &raw));
      const std::shared_ptr<ps_system_t> system(raw, ps_system_destroy);
      const double seconds = median_seconds([&] { check(ps_system_run(context, raw, steps)); });
      auto summary = GPUALGO_INIT(ps_summary_t);
      check(ps_system_get_summary(raw, &summary));
      if (summary.stop != PS_STOP_STEP_LIMIT) throw std::runtime_error("the network has halted");
      return seconds / static_cast<double>(steps);
    };
    const std::string name = "network of 1M neurons, 10M synapses, a step of ";
    row(name + "20, cpu", [&] { return per_step(make_context(GPUALGO_BACKEND_CPU, 2).get(), 20); });
    gpu_row(name + "5,000, cuda", [&](const gpualgo_context_t* context) { return per_step(context, 5000); });
  }

 private:
  std::optional<std::string> find(const std::string& name) const {
    if (corpus_.empty()) return std::nullopt;
    for (const auto& entry : std::filesystem::recursive_directory_iterator(corpus_)) {
      if (entry.path().filename() == name) return entry.path();
    }
    return std::nullopt;
  }

  void row(const std::string& name, const std::function<double()>& measure) const {
    if (name.find(part_) != std::string::npos) report(name, measure());
  }

  void gpu_row(const std::string& name, const std::function<double(const gpualgo_context_t*)>& measure) const {
    if (gpualgo_device_count() > 0) return row(name, [&] { return measure(make_context(GPUALGO_BACKEND_CUDA).get()); });
    std::printf("%-64s skipped: no GPU\n", name.c_str());
  }

  std::string corpus_;
  std::string part_;
};

}  // namespace

int main(int argc, char** argv) {
  try {
    const Rows rows({argv + 1, argv + argc});
    rows.ecosystem({"deer", 120, 1000, 1'000'000});
    rows.ecosystem({"bv_model_bwmc12", 42, 1000, 1'000'000});
    rows.sorter();
    rows.ecosystem({"zebra_mussel", 102, 50, 10'000});
    rows.network();
  } catch (const std::exception& error) {
    std::fprintf(stderr, "%s\n", error.what());
    return 1;
  }
}
