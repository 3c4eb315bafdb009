// Regions, maximal segments and short records on a device: each thread runs the host's sweep over a short run.
// A list is found twice, once to count each run's entries and once to write them in their place.
#include <thrust/scan.h>

#include <algorithm>
#include <utility>

#include "mss/cuda/algorithms.cuh"
#include "mss/cuda/kernels.hpp"
#include "mss/cuda/outlines.hpp"
#include "mss/cuda/placement.hpp"

namespace gpualgo::mss::gpu {
namespace {

constexpr int64_t kRunValues = 512;
// Each rise but the last is followed by a value that does not rise.
constexpr int64_t kMostRises = kRunValues / 2;
constexpr int64_t kMostStacks = 1 << 14;

template <class Piece>
__host__ __device__ Piece reduced(const Values& values) {
  Piece piece;
  for (int64_t i = 0; i < values.count; ++i) piece.append(values[i]);
  return piece;
}

struct Runs {
  Values values;
  OutlineView outlines;
  Setting outer;

  __host__ __device__ Values run(int64_t index) const { return values.part(index * kRunValues, kRunValues); }
  __host__ __device__ void operator()(int64_t index) const { outlines.pieces[index] = reduced<Outline>(run(index)); }
};

struct Counts {
  int64_t open;
  int64_t closed;
};

struct AddCounts {
  __host__ __device__ Counts operator()(const Counts& a, const Counts& b) const {
    return {a.open + b.open, a.closed + b.closed};
  }
};

// Counts entries, and writes them too if it has somewhere to.
struct Output {
  Rise* open;
  Segment* closed;
  Counts next;

  __host__ __device__ void operator()(const Segment& segment) {
    if (closed != nullptr) closed[next.closed] = segment;
    ++next.closed;
  }
  __host__ __device__ void operator()(const Rise& rise) {
    if (open != nullptr) open[next.open] = rise;
    ++next.open;
  }
};

struct RegionFinder {
  int64_t best;

  __host__ __device__ void operator()(const Values& run, const Outline& outline, const Setting& setting,
                                      int64_t /*thread*/, Output& output) const {
    if (best_with_an_end_in(outline, setting) == best) {
      sweep_regions(run, run.count, setting, best, output);
    } else if (best_touching(outline, setting) == best) {
      output(Segment{setting.origin, setting.origin + run.count, best});
    }
  }
};

// As much of std::vector as a Skyline uses.
class RiseStack {
 public:
  __host__ __device__ explicit RiseStack(Rise* rises) : rises_(rises) {}
  __host__ __device__ int64_t size() const { return size_; }
  __host__ __device__ void resize(int64_t size) { size_ = size; }
  __host__ __device__ Rise& operator[](int64_t index) { return rises_[index]; }
  __host__ __device__ void emplace_back(Wide low, Wide high, int64_t start, int64_t end, int64_t lower) {
    rises_[size_++] = {low, high, start, end, lower};
  }

 private:
  Rise* rises_;
  int64_t size_ = 0;
};

struct MaximalFinder {
  Filter filter;
  Rise* stacks;

  __host__ __device__ void operator()(const Values& run, const Outline& outline, const Setting& setting, int64_t thread,
                                      Output& output) const {
    if (best_touching(outline, setting) < filter.min_score) return;
    RiseStack stack(stacks + thread * kMostRises);
    auto sink = [&](const Rise& rise, bool is_open) {
      if (is_open) {
        output(rise);
      } else if (filter.passes(rise)) {
        output(rise.segment());
      }
    };
    Skyline<RiseStack, decltype(sink)> skyline(stack, sink, setting);
    if (outline.best < filter.min_score) {
      skyline.pass(reduced<Summary>(run));
    } else {
      for (int64_t i = 0; i < run.count; ++i) skyline.step(run[i]);
    }
    skyline.finish();
  }
};

// One thread's runs. `counts` receives each run's, or when writing, holds where each run's entries start.
template <class Finder>
struct Pass {
  Runs runs;
  Finder finder;
  int64_t threads;
  Counts* counts;
  bool writing = false;
  Rise* open = nullptr;
  Segment* closed = nullptr;

  __host__ __device__ void operator()(int64_t thread) const {
    for (int64_t i = thread; i < runs.outlines.count; i += threads) {
      Output output{open, closed, writing ? counts[i] : Counts{}};
      finder(runs.run(i), runs.outlines.pieces[i], runs.outlines.setting(i, runs.outer), thread, output);
      if (!writing) counts[i] = output.next;
    }
  }
};

template <class Finder>
Candidates collect(const Device& device, const Values& values, const Setting& setting, const Finder& finder,
                   int64_t threads) {
  const int64_t count = ceil_div(values.count, kRunValues);
  const Outlines outlines(device, count);
  const Runs runs{values, outlines.view(), setting};
  for_each_index(device, count, runs);
  outlines.scan();

  const DeviceBuffer<Counts> counts(device, count + 1);
  device.fill_bytes(counts.data() + count, 0, sizeof(Counts));
  for_each_index(device, threads, Pass<Finder>{runs, finder, threads, counts.data()});
  with_thrust(device, [&](auto policy) {
    thrust::exclusive_scan(policy, counts.data(), counts.data() + count + 1, counts.data(), Counts{}, AddCounts{});
  });
  const Counts total = download(device, counts.data() + count, 1).front();
  device.job().poll();
  ListBudget(device.job()).spend(total.open * int64_t{sizeof(Rise)} + total.closed * int64_t{sizeof(Segment)});

  const DeviceBuffer<Rise> open(device, total.open);
  const DeviceBuffer<Segment> closed(device, total.closed);
  for_each_index(device, threads, Pass<Finder>{runs, finder, threads, counts.data(), true, open.data(), closed.data()});
  Candidates found{download(device, open.data(), total.open)};
  found.closed.push_back(download(device, closed.data(), total.closed));
  return found;
}

struct RecordSummarizer {
  Values values;
  const int64_t* offsets;
  Summary* summaries;

  __host__ __device__ void operator()(int64_t r) const {
    summaries[r] = reduced<Summary>(values.part(offsets[r] - offsets[0], offsets[r + 1] - offsets[r]));
  }
};

}  // namespace

Segments regions(const Device& device, const Values& values, const Setting& setting, int64_t best) {
  return join_regions(collect(device, values, setting, RegionFinder{best}, ceil_div(values.count, kRunValues)).closed);
}

Candidates candidates(const Device& device, const Values& values, const Setting& setting, const Filter& filter) {
  const int64_t affordable = device.job().memory_limit() / 4 / (kMostRises * int64_t{sizeof(Rise)});
  const int64_t threads = std::min({ceil_div(values.count, kRunValues), kMostStacks, std::max<int64_t>(affordable, 1)});
  const DeviceBuffer<Rise> stacks(device, threads * kMostRises);
  return collect(device, values, setting, MaximalFinder{filter, stacks.data()}, threads);
}

void summarize_records(const Device& device, const Values& values, std::span<const int64_t> offsets, Summary* out) {
  const int64_t records = std::ssize(offsets) - 1;
  require_device_memory(device.job(), records * int64_t{sizeof(Summary) + sizeof(int64_t)}, "summarising the records");
  const DeviceBuffer<int64_t> placed_offsets(device, records + 1);
  const DeviceBuffer<Summary> summaries(device, records);
  device.copy(placed_offsets.data(), offsets.data(), records + 1);
  for_each_index(device, records, RecordSummarizer{values, placed_offsets.data(), summaries.data()});
  device.copy(out, summaries.data(), records);
  device.wait();
}

}  // namespace gpualgo::mss::gpu
