#include "mss/run/series.hpp"

#include <algorithm>
#include <utility>

#include "core/call/parallel.hpp"
#include "core/hardware/device.hpp"

namespace gpualgo::mss {
namespace {

int64_t clamp_to(int64_t position, const Values& values) { return std::clamp<int64_t>(position, 0, values.length()); }

Values slice_between(const Values& values, int64_t start, int64_t end) {
  return values.slice(clamp_to(start, values), clamp_to(end, values) - clamp_to(start, values));
}

}  // namespace

Series::Series(const Record& record, const Request& request)
    : record_(record),
      request_(request),
      range_(request.range_in(record.extent.length)),
      skipped_(clamp_to(range_.start - record.extent.first, record.shard)),
      origin_(record.extent.first + skipped_),
      readable_(job(), record.execution.backend,
                slice_between(record.shard, skipped_, range_.end - record.extent.first)),
      values_(readable_.values()),
      backend_(open_backend(record.execution, values_)) {}

ByteHistogram Series::histogram_of_shard() {
  ByteHistogram histogram = backend_->histogram();
  const Values& shard = record_.shard;
  for (const Values& outside : {shard.slice(0, skipped_), shard.slice(skipped_ + values_.length(), shard.length())}) {
    if (outside.length() == 0) continue;
    const ReadableValues readable(job(), record_.execution.backend, outside);
    histogram += open_backend(record_.execution, readable.values())->histogram();
  }
  return histogram;
}

void Series::summarize(const Conversion& conversion) {
  values_.conversion = conversion;
  const JoinedShards joined = join_ranks(record_.ranks, backend_->summarize(conversion), range_.start);
  surroundings_ = joined.surroundings;
  answer_ = answer_from(joined.whole, record_.extent.length, range_.start, conversion.scale, request_);
}

Solution Series::solution(Segments scanned) {
  Solution solved{answer_};
  if (answer_.disjoint == 0) return solved;
  const mss_options_t& options = request_.options;
  solved.lists[MSS_LIST_SEGMENTS] = std::move(scanned);
  if (options.winners != 0) solved.lists[MSS_LIST_WINNERS] = winners();
  if (options.regions != 0) solved.lists[MSS_LIST_REGIONS] = regions();
  if (options.windows > 0 && record_.wants_windows) solved.lists[MSS_LIST_WINDOWS] = windows();
  return solved;
}

Solution Series::solution() {
  if (request_.options.scan != MSS_SCAN_MAXIMAL) return solution({});
  return solution(maximal_segments(request_.filter(values_.conversion.scale), request_.options.top));
}

Segments Series::regions() {
  Segments mine = backend_->regions(surroundings_, answer_.sum);
  if (!record_.ranks.are_several()) return mine;
  return join_regions(gather_arrays<Segment>(job(), mine));
}

Segments Series::maximal_segments(const SegmentFilter& filter, int64_t top) {
  if (answer_.sum < filter.min_score) return {};
  if (!record_.ranks.are_several()) {
    if (auto found = backend_->maximal_segments({filter, top, origin_, answer_.sum})) return std::move(*found);
  }
  return merge_candidates_of_ranks(record_.ranks, backend_->candidates(surroundings_, filter), surroundings_,
                                   values_.length(), filter, top);
}

std::unique_ptr<DeviceResult> Series::keep_maximal_segments() {
  const mss_options_t& options = request_.options;
  if (options.keep_on_device == 0 || options.scan != MSS_SCAN_MAXIMAL || record_.ranks.are_several()) return nullptr;
  const SegmentFilter filter = request_.filter(values_.conversion.scale);
  if (answer_.sum < filter.min_score) return nullptr;
  return backend_->keep_maximal_segments({filter, options.top, origin_, answer_.sum});
}

Segments Series::winners() {
  job().require_memory(saturating_product(answer_.disjoint, sizeof(Segment)), "the list of winners");
  if (answer_.sum > 0) return maximal_segments({answer_.sum}, 0);
  // No value is positive, so the regions are runs of the greatest value, and each position in them is a winner.
  Segments singles;
  singles.reserve(static_cast<size_t>(answer_.disjoint));
  for (const Segment& region : regions()) {
    for (int64_t i = region.start; i < region.end; ++i) singles.push_back({i, i + 1, region.score});
  }
  return singles;
}

std::vector<uint8_t> Series::bytes_of_segments(const Segments& segments) const {
  int64_t total = 0;
  for (const Segment& segment : segments) total += segment.end - segment.start;
  job().require_memory(record_.ranks.are_several() ? 3 * total : total, "the letters of the segments");
  std::vector<uint8_t> bytes;
  bytes.reserve(static_cast<size_t>(std::min(total, values_.length())));
  for (const Segment& segment : segments) {
    const Values mine = slice_between(values_, segment.start - origin_, segment.end - origin_);
    if (mine.length() == 0) continue;
    bytes.resize(bytes.size() + static_cast<size_t>(mine.length()));
    copy_to_host(job(), &*(bytes.end() - mine.length()), mine.data, mine.memory, mine.length());
  }
  return record_.ranks.concatenate(std::move(bytes));
}

Segments Series::windows() {
  const int64_t count = std::min(request_.options.windows, range_.length());
  job().require_memory(saturating_product(count, sizeof(Wide) * (record_.ranks.count() + 3)), "the list of windows");
  const auto edge = [&](int64_t window) { return range_.start + split_point(range_.length(), count, window); };
  std::vector<Wide> totals(static_cast<size_t>(count));
  parallel_for(job(), record_.execution.workers, count, [&](int64_t w, int /*worker*/) {
    const Values inside = slice_between(values_, edge(w) - origin_, edge(w + 1) - origin_);
    totals[w] = open_backend({job(), record_.execution.backend, 1}, inside)->summarize(values_.conversion).sums.total;
  });
  totals = record_.ranks.concatenate(std::move(totals));
  Segments list;
  for (int64_t w = 0; w < count; ++w) {
    Wide total = 0;
    for (int64_t i = w; i < std::ssize(totals); i += count) total += totals[i];
    list.push_back({edge(w), edge(w + 1), static_cast<int64_t>(std::clamp<Wide>(total, -kInt64Max - 1, kInt64Max))});
  }
  return list;
}

void Series::best_through(int64_t* out) {
  if (values_.memory == record_.shard.memory) {
    backend_->best_through(surroundings_, out + skipped_);
    return;
  }
  const int64_t bytes = saturating_product(values_.length(), sizeof(int64_t));
  job().require_memory(saturating_sum(bytes, values_.bytes()), "a host copy of the sums");
  HostBuffer<int64_t> sums(values_.length());
  backend_->best_through(surroundings_, sums.data());
  copy_from_host(job(), out + skipped_, record_.shard.memory, sums.data(), bytes);
}

}  // namespace gpualgo::mss
