// The steps by which a GPU finds maximal segments, run one after another on the host.
#include "mss/backends/cuda/peak_tree.hpp"

#include <algorithm>

#include "mss/outcome.hpp"

namespace {

namespace mss = gpualgo::mss;
using namespace mss_testing;

void check_records(const Series& values, const Series& offsets, const mss_options_t& options) {
  const mss::BatchLayout layout = mss::BatchLayout::of(offsets);
  mss::gpu::PeakTree tree({values.data() + layout.first, layout.values(), GPUALGO_INT64});
  std::vector<mss::gpu::PeakNode> nodes(tree.node_count());
  tree.nodes = nodes.data();
  for (int level = 1; tree.nodes_in(level) > 0; ++level) {
    for (int64_t index = 0; index < tree.nodes_in(level); ++index) tree.build(level, index);
  }
  std::vector<uint64_t> words(gpualgo::ceil_div(layout.values(), mss::gpu::kWordBits));
  Series ranks(words.size() + 1);
  const mss::gpu::MaximalSearch search{
      tree,
      {layout, {options.range_start, options.range_end > 0 ? options.range_end : INT64_MAX}},
      {std::max(static_cast<int64_t>(options.min_score), int64_t{1}), options.min_length},
      {words.data(), ranks.data(), std::ssize(words)}};
  for (int64_t chunk = 0, reach = 0; chunk < std::ssize(words); ++chunk) {
    const int64_t own_reach = search.mark(chunk);
    ranks[chunk + 1] = ranks[chunk] + search.unmark_covered(chunk, reach);
    reach = std::max(reach, own_reach);
  }
  for (int64_t r = 0; r < layout.records; ++r) {
    Outcome found;
    for (int64_t i = search.starts.rank(layout.start(r)); i < search.starts.rank(layout.start(r + 1)); ++i) {
      const auto [start, end, score] = search.segment(i);
      found.maximal.push_back({start, end, score});
    }
    const Series record(values.begin() + offsets[r], values.begin() + offsets[r + 1]);
    const Outcome expected = record.size() < 2000 ? by_definition(record, options) : by_reference(record, options);
    assert_same(found, Outcome{.maximal = expected.maximal});
  }
}

TEST(climbs_find_the_maximal_segments_of_series_and_batches) {
  auto random = seeded(1);
  for (int round = 0; round < 330; ++round) {
    const int64_t length = round % 30 == 0 ? 70'000 : round % 7 == 0 ? 512 : 10 + round * 4;
    const Series values =
        round % 3 == 0 ? uniform(random, length, -100, 100 - round % 9) : with_ties(random, length, round % kTieKinds);
    mss_options_t options{.struct_size = sizeof options, .scan = MSS_SCAN_MAXIMAL};
    options.min_score = round % 5;
    options.min_length = round % 11 == 0 ? 4 : 0;
    options.range_start = round % 13 == 0 ? 3 : 0;
    options.range_end = round % 4 == 1 ? 9 : 0;
    check_records(values, {0, length}, options);
    check_records(values, {1, 1 + length / 3, 1 + length / 3 * 2}, options);
    Series offsets = uniform(random, 40, 0, length);
    std::ranges::sort(offsets);
    check_records(values, offsets, options);
  }
}

TEST(clamped_sums_change_no_climb) {
  auto random = seeded(2);
  const mss_options_t options{.struct_size = sizeof options, .scan = MSS_SCAN_MAXIMAL};
  for (int round = 0; round < 200; ++round) {
    Series values = uniform(random, 700, -(int64_t{1} << 56), int64_t{1} << 56);
    for (int64_t& value : values) value = random() % (2 + round) == 0 ? INT64_MIN + (value & 1) : value;
    values.insert(values.begin() + round, {INT64_MIN, INT64_MAX, INT64_MIN, INT64_MIN, INT64_MAX, INT64_MIN});
    check_records(values, {0, std::ssize(values)}, options);
  }
  // Neighbouring records overflow together.
  check_records(Series(128, INT64_MAX / 40), {0, 40, 80, 120, 128}, options);
}

}  // namespace
