#include "mss/segments.hpp"

#include <algorithm>
#include <iterator>
#include <utility>

namespace gpualgo::mss {

void Candidates::append(Candidates&& later) {
  open.insert(open.end(), later.open.begin(), later.open.end());
  closed.insert(closed.end(), std::make_move_iterator(later.closed.begin()),
                std::make_move_iterator(later.closed.end()));
}

int64_t Candidates::bytes() const {
  size_t total = open.size() * sizeof(Rise);
  for (const Segments& chunk : closed) total += chunk.size() * sizeof(Segment);
  return static_cast<int64_t>(total);
}

Candidates CandidateFinder::finish() {
  skyline_.finish();
  Candidates found{std::move(open_)};
  if (!closed_.empty()) found.closed.push_back(std::move(closed_));
  return found;
}

Segments settle(Candidates candidates, const Filter& filter) {
  Segments grown;
  auto keep = [&](const Rise& rise, bool /*is_open*/) {
    if (filter.passes(rise)) grown.push_back(rise.segment());
  };
  std::vector<Rise> stack;
  Skyline skyline(stack, keep, Setting{});
  for (const Rise& rise : candidates.open) skyline.add(rise);
  skyline.finish();
  if (candidates.closed.empty()) return grown;

  size_t most = grown.size();
  for (const Segments& chunk : candidates.closed) most += chunk.size();
  Segments all;
  all.reserve(most);
  auto next = grown.begin();
  for (Segments& chunk : candidates.closed) {
    for (const Segment& segment : chunk) {
      while (next != grown.end() && next->start < segment.start) all.push_back(*next++);
      if (all.empty() || all.back().end <= segment.start) all.push_back(segment);
    }
    chunk = Segments();
  }
  all.insert(all.end(), next, grown.end());
  return all;
}

void keep_best(Segments& segments, int64_t top) {
  if (top == 0 || top >= std::ssize(segments)) return;
  const auto is_better = [](const Segment& a, const Segment& b) {
    return a.score != b.score ? a.score > b.score : a.start < b.start;
  };
  Segments best(static_cast<size_t>(top));
  std::ranges::partial_sort_copy(segments, best, is_better);
  std::ranges::sort(best, {}, &Segment::start);
  segments = std::move(best);
}

void add_region(Segments& regions, const Segment& region) {
  if (!regions.empty() && regions.back().end == region.start) {
    regions.back().end = region.end;
  } else {
    regions.push_back(region);
  }
}

std::vector<Setting> settings_of(std::span<const Outline> pieces, const Setting& outer) {
  std::vector<Setting> settings(pieces.size(), outer);
  for (size_t i = pieces.size(); i-- > 1;) settings[i - 1] = between({}, pieces[i], settings[i]);
  for (size_t i = 1; i < pieces.size(); ++i) {
    const Wide gain_after = settings[i].gain_after;
    settings[i] = between(pieces[i - 1], {}, settings[i - 1]);
    settings[i].gain_after = gain_after;
  }
  return settings;
}

}  // namespace gpualgo::mss
