// The maximal segments of a whole series or of a batch's records, and the best of them, on one device.
// peak_tree.hpp has the method. The host waits once for the number of segments, and a few more times for `top`.
#include <bit>
#include <utility>

#include "mss/backends/cuda/device_values.hpp"
#include "mss/backends/cuda/for_each.cuh"
#include "mss/backends/cuda/kernels.hpp"
#include "mss/backends/cuda/scans.hpp"

namespace gpualgo::mss::gpu {
namespace {

constexpr int kBlockThreads = 256;

// Owns the memory of a Selection.
class SelectionBuffers {
 public:
  SelectionBuffers(const Device& device, int64_t items)
      : device_(device), words_(device, ceil_div(items, kWordBits)), ranks_(device, words_.size() + 1) {
    device.fill_bytes(ranks_.data() + words_.size(), 0, sizeof(int64_t));
  }

  Selection view() const { return {words_.data(), ranks_.data(), words_.size()}; }
  // Queues the ranks. Until then, `ranks` holds the number of each word's own items.
  void rank() const { scan_exclusively(device_, ranks_.data(), ranks_.size(), Combine::sum); }
  int64_t count() const { return download(device_, ranks_.data() + words_.size(), 1).front(); }

 private:
  const Device& device_;
  DeviceBuffer<uint64_t> words_;
  DeviceBuffer<int64_t> ranks_;
};

struct NodeBuilder {
  PeakTree tree;
  int level;
  __device__ void operator()(int64_t index) const { tree.build(level, index); }
};

// The next two keep each chunk's reach in `ranks`, until its count takes that place.
struct StartMarker {
  MaximalSearch search;
  __device__ void operator()(int64_t chunk) const { search.starts.ranks[chunk] = search.mark(chunk); }
};

struct StartCounter {
  MaximalSearch search;
  __device__ void operator()(int64_t chunk) const {
    search.starts.ranks[chunk] = search.unmark_covered(chunk, search.starts.ranks[chunk]);
  }
};

struct SegmentWriter {
  MaximalSearch search;
  int64_t origin;
  Segment* segments;
  __device__ void operator()(int64_t index) const {
    const Segment found = search.segment(index);
    segments[index] = {origin + found.start, origin + found.end, found.score};
  }
};

// A record's offset is the number of selected items before its first item.
struct OffsetWriter {
  BatchLayout items;
  Selection selected;
  int64_t* offsets;
  __device__ void operator()(int64_t record) const { offsets[record] = selected.rank(items.start(record)); }
};

DeviceList allocate_list(const Device& device, const BatchLayout& items, const SelectionBuffers& selected,
                         int64_t other_bytes) {
  const int64_t count = selected.count();
  device.job().poll();
  require_device_memory(device.job(), other_bytes + count * int64_t{sizeof(Segment)}, "the list of segments");
  DeviceBuffer<int64_t> offsets(device, items.records + 1);
  for_each_index(device, offsets.size(), OffsetWriter{items, selected.view(), offsets.data()});
  return {std::move(offsets), DeviceBuffer<Segment>(device, count)};
}

DeviceList list_all(const Device& device, const Values& values, const RecordRanges& records,
                    const MaximalQuery& query) {
  const int64_t working_bytes = values.length() * kMaximalBytesPerValue;
  require_device_memory(device.job(), working_bytes, "finding the maximal segments");
  PeakTree tree(values);
  const DeviceBuffer<PeakNode> nodes(device, tree.node_count());
  tree.nodes = nodes.data();
  for (int level = 1; tree.nodes_in(level) > 0; ++level) {
    for_each_index(device, tree.nodes_in(level), NodeBuilder{tree, level});
  }
  const SelectionBuffers starts(device, values.length());
  const MaximalSearch search{tree, records, query.filter, starts.view()};
  for_each_index(device, search.starts.word_count, StartMarker{search});
  scan_exclusively(device, search.starts.ranks, search.starts.word_count, Combine::maximum);
  for_each_index(device, search.starts.word_count, StartCounter{search});
  starts.rank();
  DeviceList list = allocate_list(device, records.layout, starts, working_bytes);
  if (list.segments.size() > 0) {
    for_each_index(device, list.segments.size(), SegmentWriter{search, query.origin, list.segments.data()});
  }
  return list;
}

// Mapping: a warp for each word of the selection, which takes the items for which is_wanted(item) holds.
template <class Predicate>
__global__ void __launch_bounds__(kBlockThreads) select_items(int64_t items, Predicate is_wanted, Selection selection) {
  const int64_t word = thread_in_grid() / kWarpLanes;
  if (word >= selection.word_count) return;
  const int64_t item = word * kWordBits + threadIdx.x % kWarpLanes;
  const uint64_t low = __ballot_sync(kWholeWarp, item < items && is_wanted(item));
  const uint64_t high = __ballot_sync(kWholeWarp, item + kWarpLanes < items && is_wanted(item + kWarpLanes));
  if (threadIdx.x % kWarpLanes != 0) return;
  selection.words[word] = high << kWarpLanes | low;
  selection.ranks[word] = count_ones(low) + count_ones(high);
}

template <class Predicate>
SelectionBuffers select(const Device& device, int64_t items, const Predicate& is_wanted) {
  SelectionBuffers selected(device, items);
  const dim3 grid(static_cast<unsigned>(ceil_div(selected.view().word_count, kBlockThreads / kWarpLanes)));
  launch(device, select_items<Predicate>, {grid, dim3(kBlockThreads)}, items, is_wanted, selected.view());
  selected.rank();
  return selected;
}

constexpr int kDigitBits = 11;
constexpr int kDigits = 1 << kDigitBits;

// Counts the scores by their digit at `shift`, among those whose higher digits are `prefix`.
__global__ void __launch_bounds__(kBlockThreads)
    count_digits(const Segment* segments, int64_t count, int64_t prefix, int shift, unsigned long long* counts) {
  __shared__ uint32_t bins[kDigits];
  for (unsigned bin = threadIdx.x; bin < kDigits; bin += kBlockThreads) bins[bin] = 0;
  __syncthreads();
#pragma unroll 4
  for (int64_t i = thread_in_grid(); i < count; i += int64_t{gridDim.x} * kBlockThreads) {
    const int64_t digits = segments[i].score >> shift;
    if (digits >> kDigitBits == prefix) atomicAdd(&bins[digits % kDigits], 1U);
  }
  __syncthreads();
  for (unsigned bin = threadIdx.x; bin < kDigits; bin += kBlockThreads) {
    if (bins[bin] > 0) atomicAdd(counts + bin, bins[bin]);
  }
}

// The best segments are those above `score`, and the first `ties` that have it.
struct Cutoff {
  int64_t score;
  int64_t ties;
};

// A radix selection, from the highest digit that a score can have.
Cutoff cutoff_of(const Device& device, const DeviceBuffer<Segment>& segments, const MaximalQuery& query) {
  constexpr int64_t kMostBlocks = 1024;
  const dim3 grid(static_cast<unsigned>(smaller(ceil_div(segments.size(), kDigits), kMostBlocks)));
  const DeviceBuffer<unsigned long long> counts(device, kDigits);
  Cutoff cutoff{0, query.top};
  const auto bits = static_cast<int>(std::bit_width(static_cast<uint64_t>(query.best)));
  for (int shift = (bits - 1) / kDigitBits * kDigitBits; shift >= 0; shift -= kDigitBits) {
    device.fill_bytes(counts.data(), 0, kDigits * sizeof(unsigned long long));
    launch(device, count_digits, {grid, dim3(kBlockThreads)}, segments.data(), segments.size(), cutoff.score, shift,
           counts.data());
    const auto found = download(device, counts.data(), kDigits);
    int digit = kDigits - 1;
    for (; static_cast<int64_t>(found[digit]) < cutoff.ties; --digit) cutoff.ties -= static_cast<int64_t>(found[digit]);
    cutoff.score = cutoff.score * kDigits + digit;
  }
  return cutoff;
}

struct HasScore {
  const Segment* segments;
  int64_t score;
  __device__ bool operator()(int64_t i) const { return segments[i].score == score; }
};

struct MakesCutoff {
  const Segment* segments;
  Cutoff cutoff;
  Selection ties;
  __device__ bool operator()(int64_t i) const {
    return segments[i].score == cutoff.score ? ties.rank(i) < cutoff.ties : segments[i].score > cutoff.score;
  }
};

// Counts the better segments of the record. That is quadratic at worst, which short records can afford.
struct IsAmongBestOfRecord {
  const Segment* segments;
  BatchLayout lists;
  int64_t top;
  __device__ bool operator()(int64_t i) const {
    const int64_t record = lists.holding(i);
    const int64_t end = lists.start(record + 1);
    const int64_t score = segments[i].score;
    int64_t better = 0;
    for (int64_t other = lists.start(record); other < end && better < top; ++other) {
      better += segments[other].score > score || (segments[other].score == score && other < i) ? 1 : 0;
    }
    return better < top;
  }
};

struct SegmentCopier {
  const Segment* all;
  Selection selected;
  Segment* out;
  __device__ void operator()(int64_t index) const { out[index] = all[selected.nth(index)]; }
};

DeviceList best_of(const Device& device, const DeviceList& all, const MaximalQuery& query) {
  const Segment* const segments = all.segments.data();
  const int64_t count = all.segments.size();
  const BatchLayout lists{.records = all.offsets.size() - 1, .offsets = all.offsets.data()};
  const auto select_best = [&] {
    if (query.best == 0) return select(device, count, IsAmongBestOfRecord{segments, lists, query.top});
    const Cutoff cutoff = cutoff_of(device, all.segments, query);
    const SelectionBuffers ties = select(device, count, HasScore{segments, cutoff.score});
    return select(device, count, MakesCutoff{segments, cutoff, ties.view()});
  };
  const SelectionBuffers selected = select_best();
  DeviceList best = allocate_list(device, lists, selected, count * int64_t{sizeof(Segment)});
  for_each_index(device, best.segments.size(), SegmentCopier{segments, selected.view(), best.segments.data()});
  return best;
}

}  // namespace

DeviceList maximal_segments(const Device& device, const Values& values, const RecordRanges& records,
                            const MaximalQuery& query) {
  DeviceList list = list_all(device, values, records, query);
  if (query.top > 0 && query.top < list.segments.size()) list = best_of(device, list, query);
  device.wait();
  return list;
}

}  // namespace gpualgo::mss::gpu
