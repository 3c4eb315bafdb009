#include "mss/series.hpp"

#include <algorithm>
#include <limits>
#include <tuple>
#include <utility>

#include "core/device.hpp"
#include "core/parallel.hpp"
#include "mss/helices.hpp"

namespace gpualgo::mss {
namespace {

// What every rank must pass alike.
struct Question {
  gpualgo_type_t type;
  uint64_t scores_digest;
  mss_options_t options;

  auto tied() const {
    const mss_options_t& o = options;
    return std::tie(type, scores_digest, o.scan, o.winners, o.regions, o.scale, o.range_start, o.range_end, o.top,
                    o.min_score, o.min_length, o.odds_ratio, o.split_above, o.windows);
  }
};

uint64_t digest(const std::optional<ScoreTable>& table) {
  if (!table) return 0;
  return std::hash<std::string_view>()({reinterpret_cast<const char*>(table->scores.data()), sizeof(Scores)});
}

int64_t clamp_to(int64_t position, const Values& values) { return std::clamp<int64_t>(position, 0, values.count); }

Values part_between(const Values& values, int64_t start, int64_t end) {
  return values.part(clamp_to(start, values), clamp_to(end, values) - clamp_to(start, values));
}

}  // namespace

Extent locate(const Peers& peers, const Values& mine, const Request& request) {
  if (!peers.are_several()) return {0, mine.count};
  struct Offer {
    Question question;
    int64_t count;
  };
  const auto offers = peers.gather(Offer{{mine.type, digest(request.table), request.options}, mine.count});
  Extent extent;
  for (int rank = 0; rank < peers.count(); ++rank) {
    if (offers[rank].question.tied() != offers[0].question.tied()) {
      fail(GPUALGO_INVALID_ARGUMENT, "ranks 0 and {} differ in their type, scores or options", rank);
    }
    if (rank == peers.rank()) extent.first = extent.length;
    extent.length += offers[rank].count;
  }
  return extent;
}

Joined join_ranks(const Peers& peers, const Summary& mine, int64_t origin) {
  if (!peers.are_several()) return {mine, {.origin = origin}};
  Summary whole;
  std::vector<Outline> outlines;
  for (const Summary& part : peers.gather(mine)) {
    whole = join(whole, part);
    outlines.push_back(part.outline);
  }
  return {whole, settings_of(outlines, {.origin = origin})[peers.rank()]};
}

Segments settle_ranks(const Peers& peers, Candidates mine, const Setting& setting, int64_t length, const Filter& filter,
                      int64_t top) {
  mine.open = peers.concatenate(std::move(mine.open));
  Segments segments = settle(std::move(mine), filter);
  if (peers.are_several()) {
    // Every rank now has the segments that grew, so each reports those that start in its slice.
    std::erase_if(segments, [&](const Segment& segment) {
      return segment.start < setting.origin || segment.start >= setting.origin + length;
    });
    keep_best(segments, top);
    segments = peers.concatenate(std::move(segments));
  }
  keep_best(segments, top);
  return segments;
}

Series::Series(const Engine& engine, const Peers& peers, const Values& mine, const Extent& extent,
               const Request& request, std::optional<double> known_scale)
    : engine_(engine),
      peers_(peers),
      request_(request),
      callers_memory_(mine.memory),
      range_(request.range_in(extent.length)),
      skipped_(clamp_to(range_.start - extent.first, mine)),
      origin_(extent.first + skipped_),
      reachable_(engine.job, engine.backend, part_between(mine, skipped_, range_.end - extent.first)),
      values_(reachable_.values()),
      slice_(open_slice(engine, values_)),
      answer_{extent.length} {
  values_.encoding = request.encoding();
  if (is_floating(values_.type)) values_.encoding.scale = known_scale ? *known_scale : choose_scale();
  if (request.wants_islands() && !choose_island_scores()) return;
  const Joined joined = join_ranks(peers, slice_->summarize(values_.encoding), range_.start);
  setting_ = joined.setting;
  const IslandScores islands = answer_.islands;
  answer_ = answer_from(joined.whole, extent.length, range_.start, scale(), request);
  answer_.islands = islands;
}

double Series::choose_scale() {
  Peak mine = slice_->peak();
  mine.position += origin_;
  Peak peak;
  for (const Peak& some : peers_.gather(mine)) peak = higher(peak, some);
  return request_.scale_for(peak, range_.length());
}

bool Series::choose_island_scores() {
  BaseCounts counts;
  for (const BaseCounts& some : peers_.gather(slice_->count_bases())) counts = counts + some;
  if (counts.gc == 0 || counts.at == 0) return false;
  const double ratio = request_.options.odds_ratio;
  answer_.islands = island_scores(counts, request_.options.scan == MSS_SCAN_GC_ISLANDS ? ratio : 1 / ratio);
  island_table_ = std::make_unique<ScoreTable>(answer_.islands.by_letter());
  values_.encoding.table = island_table_.get();
  return true;
}

Solution Series::solve(bool with_windows) {
  Solution solution{answer_};
  if (answer_.disjoint == 0) return solution;
  const mss_options_t& options = request_.options;
  if (options.scan == MSS_SCAN_HELICES) {
    solution.lists[MSS_LIST_SEGMENTS] = helices();
  } else if (options.scan != MSS_SCAN_NONE) {
    solution.lists[MSS_LIST_SEGMENTS] = maximal(request_.filter(range_.length(), scale()), options.top);
  }
  if (options.winners != 0) solution.lists[MSS_LIST_WINNERS] = winners();
  if (options.regions != 0) solution.lists[MSS_LIST_REGIONS] = regions();
  if (options.windows > 0 && with_windows) solution.lists[MSS_LIST_WINDOWS] = windows();
  return solution;
}

Segments Series::regions() {
  Segments pieces = slice_->regions(setting_, answer_.sum);
  if (!peers_.are_several()) return pieces;
  return join_regions(gather_arrays<Segment>(engine_.job, pieces));
}

Segments Series::maximal(const Filter& filter, int64_t top) {
  if (answer_.sum < filter.min_score) return {};
  return settle_ranks(peers_, slice_->candidates(setting_, filter), setting_, values_.count, filter, top);
}

Segments Series::winners() {
  engine_.job.require_memory(saturating_product(answer_.disjoint, sizeof(Segment)), "the list of winners");
  if (answer_.sum > 0) return maximal({answer_.sum}, 0);
  // No value is positive, so regions are runs of the greatest value, each of which wins alone.
  Segments singles;
  singles.reserve(static_cast<size_t>(answer_.disjoint));
  for (const Segment& region : regions()) {
    for (int64_t i = region.start; i < region.end; ++i) singles.push_back({i, i + 1, region.score});
  }
  return singles;
}

Segments Series::helices() {
  const Filter filter = request_.filter(range_.length(), scale());
  const Segments stretches = maximal(filter, 0);
  if (stretches.empty()) return {};
  // Splitting is sequential, and proteins are short, so every rank does all of it on the host.
  std::vector<uint8_t> letters(static_cast<size_t>(values_.count));
  copy_to_host(engine_.job, letters.data(), values_.data, values_.memory, values_.count);
  letters = peers_.concatenate(std::move(letters));
  Segments found = split_helices(engine_.job, {letters, range_.start, request_.table->scores}, stretches, filter,
                                 request_.options.split_above);
  keep_best(found, request_.options.top);
  return found;
}

Segments Series::windows() {
  const int64_t count = std::min(request_.options.windows, range_.length());
  engine_.job.require_memory(saturating_product(count, sizeof(Wide) * (peers_.count() + 3)), "the list of windows");
  const auto edge = [&](int64_t window) { return range_.start + split_point(range_.length(), count, window); };
  std::vector<Wide> totals(static_cast<size_t>(count));
  parallel_for(engine_.job, engine_.workers, count, [&](int64_t w, int /*worker*/) {
    const Values inside = part_between(values_, edge(w) - origin_, edge(w + 1) - origin_);
    totals[w] = open_slice({engine_.job, engine_.backend, 1}, inside)->summarize(values_.encoding).outline.total;
  });
  totals = peers_.concatenate(std::move(totals));
  Segments list;
  for (int64_t w = 0; w < count; ++w) {
    Wide total = 0;
    for (int64_t i = w; i < std::ssize(totals); i += count) total += totals[i];
    list.push_back({edge(w), edge(w + 1), static_cast<int64_t>(std::clamp<Wide>(total, -kInt64Max - 1, kInt64Max))});
  }
  return list;
}

void Series::best_through(int64_t* out) {
  if (values_.memory == callers_memory_) {
    slice_->best_through(setting_, out + skipped_);
    return;
  }
  const int64_t bytes = saturating_product(values_.count, sizeof(int64_t));
  engine_.job.require_memory(saturating_sum(bytes, values_.bytes()), "a host copy of the sums");
  HostBuffer<int64_t> sums(values_.count);
  slice_->best_through(setting_, sums.data());
  copy_from_host(engine_.job, out + skipped_, callers_memory_, sums.data(), bytes);
}

mss_result solve_series(const Job& job, const Peers& peers, const Values& mine, const Request& request) {
  const Engine engine = choose_engine(job, mine.memory);
  const Extent extent = locate(peers, mine, request);
  const Stopwatch stopwatch;  // Not before, or it would count the wait for ranks that are still reading.
  request.require_range_within(extent.length);
  Series series(engine, peers, mine, extent, request);
  mss_result result{.scale = series.scale(), .backend = engine.backend};
  result.records.add(series.solve(true));
  result.seconds = stopwatch.seconds();
  return result;
}

double find_best_through(const Job& job, const Values& mine, const Request& request, int64_t* out) {
  const Engine engine = choose_engine(job, mine.memory);
  const Peers peers = Peers::all_of(job);
  const Extent extent = locate(peers, mine, request);
  request.require_range_within(extent.length);
  Series series(engine, peers, mine, extent, request);
  series.best_through(out);
  return series.scale();
}

}  // namespace gpualgo::mss
