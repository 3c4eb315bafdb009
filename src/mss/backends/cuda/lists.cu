// Regions, and the candidates of one part of a series, on a device. Each thread runs the host's sweep over a short
// chunk. A list is found twice: once to count each chunk's entries, and once to write them in their place.
#include <algorithm>
#include <utility>

#include "mss/backends/cuda/device_values.hpp"
#include "mss/backends/cuda/for_each.cuh"
#include "mss/backends/cuda/kernels.hpp"
#include "mss/backends/cuda/scans.hpp"
#include "mss/tuning.hpp"

namespace gpualgo::mss::gpu {
namespace {

// Two candidates have a value between them that is not positive.
constexpr int64_t kMostCandidates = kListChunkValues / 2;

template <class Summary>
__host__ __device__ Summary reduced(const Values& values) {
  Summary part;
  for (int64_t i = 0; i < values.length(); ++i) part.append(values[i]);
  return part;
}

// The values in chunks. As the work of for_each_index(), this writes the SumSummary of each chunk.
struct Chunks {
  Values values;
  ScanView summaries;
  Surroundings outer;

  __host__ __device__ Values chunk(int64_t index) const {
    return values.slice(index * kListChunkValues, kListChunkValues);
  }
  __host__ __device__ void operator()(int64_t index) const {
    summaries.parts[index] = reduced<SumSummary>(chunk(index));
  }
};

// A number of open candidates and of closed segments.
struct ListCounts {
  int64_t open;
  int64_t closed;
};

// Counts the entries of a list, and also writes them unless its arrays are null.
struct Output {
  Candidate* open;
  Segment* closed;
  ListCounts next;

  __host__ __device__ void operator()(const Segment& segment) {
    if (closed != nullptr) closed[next.closed] = segment;
    ++next.closed;
  }
  __host__ __device__ void operator()(const Candidate& candidate) {
    if (open != nullptr) open[next.open] = candidate;
    ++next.open;
  }
};

struct RegionFinder {
  int64_t best;

  __host__ __device__ void operator()(const Values& chunk, const SumSummary& sums, const Surroundings& surroundings,
                                      int64_t /*thread*/, Output& output) const {
    if (best_with_an_end_in(sums, surroundings) == best) {
      sweep_regions(chunk, chunk.length(), surroundings, best, output);
    } else if (best_touching(sums, surroundings) == best) {
      output(Segment{surroundings.origin, surroundings.origin + chunk.length(), best});
    }
  }
};

// The part of std::vector that RuzzoTompa uses, over a fixed array.
class CandidateStack {
 public:
  __host__ __device__ explicit CandidateStack(Candidate* candidates) : candidates_(candidates) {}
  __host__ __device__ int64_t size() const { return size_; }
  __host__ __device__ void resize(int64_t size) { size_ = size; }
  __host__ __device__ Candidate& operator[](int64_t index) { return candidates_[index]; }
  __host__ __device__ void emplace_back(Wide low, Wide high, int64_t start, int64_t end, int64_t lower) {
    candidates_[size_++] = {low, high, start, end, lower};
  }

 private:
  Candidate* candidates_;
  int64_t size_ = 0;
};

struct MaximalFinder {
  SegmentFilter filter;
  Candidate* stacks;

  __host__ __device__ void operator()(const Values& chunk, const SumSummary& sums, const Surroundings& surroundings,
                                      int64_t thread, Output& output) const {
    if (best_touching(sums, surroundings) < filter.min_score) return;
    CandidateStack stack(stacks + thread * kMostCandidates);
    auto sink = [&](const Candidate& candidate, bool is_open) {
      if (is_open) {
        output(candidate);
      } else if (filter.passes(candidate)) {
        output(candidate.segment());
      }
    };
    RuzzoTompa<CandidateStack, decltype(sink)> ruzzo_tompa(stack, sink, surroundings);
    if (sums.best < filter.min_score) {
      ruzzo_tompa.skip_weak(reduced<PositionSummary>(chunk));
    } else {
      for (int64_t i = 0; i < chunk.length(); ++i) ruzzo_tompa.step(chunk[i]);
    }
    ruzzo_tompa.finish();
  }
};

// Runs a finder on one thread's chunks. The counting pass stores the number of each chunk's entries in the two arrays
// of counts. For the writing pass, those hold the offsets of each chunk's first entries.
template <class Finder>
struct Pass {
  Chunks chunks;
  Finder finder;
  int64_t threads;
  int64_t* open_counts;
  int64_t* closed_counts;
  bool writing = false;
  Candidate* open = nullptr;
  Segment* closed = nullptr;

  __host__ __device__ void operator()(int64_t thread) const {
    for (int64_t i = thread; i < chunks.summaries.count; i += threads) {
      Output output{open, closed, writing ? ListCounts{open_counts[i], closed_counts[i]} : ListCounts{}};
      finder(chunks.chunk(i), chunks.summaries.parts[i], chunks.summaries.surroundings(i, chunks.outer), thread,
             output);
      if (writing) continue;
      open_counts[i] = output.next.open;
      closed_counts[i] = output.next.closed;
    }
  }
};

template <class Finder>
Candidates collect(const Device& device, const Values& values, const Surroundings& surroundings, const Finder& finder,
                   int64_t threads) {
  const int64_t count = ceil_div(values.length(), kListChunkValues);
  const SummaryScan summaries(device, count);
  const Chunks chunks{values, summaries.view(), surroundings};
  for_each_index(device, count, chunks);
  summaries.scan();

  const DeviceBuffer<int64_t> counts(device, 2 * (count + 1));
  device.fill_bytes(counts.data(), 0, counts.size() * int64_t{sizeof(int64_t)});
  const Pass<Finder> pass{chunks, finder, threads, counts.data(), counts.data() + count + 1};
  for_each_index(device, threads, pass);
  const auto to_offsets = [&](int64_t* some) {
    scan_exclusively(device, some, count + 1, Combine::sum);
    return download(device, some + count, 1).front();
  };
  const ListCounts total{to_offsets(pass.open_counts), to_offsets(pass.closed_counts)};
  device.job().poll();
  ListBudget(device.job()).spend(total.open * int64_t{sizeof(Candidate)} + total.closed * int64_t{sizeof(Segment)});

  const DeviceBuffer<Candidate> open(device, total.open);
  const DeviceBuffer<Segment> closed(device, total.closed);
  for_each_index(
      device, threads,
      Pass<Finder>{chunks, finder, threads, pass.open_counts, pass.closed_counts, true, open.data(), closed.data()});
  Candidates found{download(device, open.data(), total.open)};
  found.closed.push_back(download(device, closed.data(), total.closed));
  return found;
}

}  // namespace

Segments regions(const Device& device, const Values& values, const Surroundings& surroundings, int64_t best) {
  return join_regions(
      collect(device, values, surroundings, RegionFinder{best}, ceil_div(values.length(), kListChunkValues)).closed);
}

Candidates candidates(const Device& device, const Values& values, const Surroundings& surroundings,
                      const SegmentFilter& filter) {
  const int64_t affordable = device.job().memory_limit() / 4 / (kMostCandidates * int64_t{sizeof(Candidate)});
  const int64_t threads =
      std::min({ceil_div(values.length(), kListChunkValues), kMostCandidateStacks, std::max<int64_t>(affordable, 1)});
  const DeviceBuffer<Candidate> stacks(device, threads * kMostCandidates);
  return collect(device, values, surroundings, MaximalFinder{filter, stacks.data()}, threads);
}

}  // namespace gpualgo::mss::gpu
