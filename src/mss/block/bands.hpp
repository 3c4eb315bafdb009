// The best block of a matrix or 3D array, as many one-dimensional problems.
//
// The longest axis is scanned `along`. A pair of edges on the next, `across`, makes a band, and a pair of edges on the
// shortest, `outer`, makes a slab. A table of prefix sums over those two gives any band's values by subtraction.
// Edges across are grouped in panels, and a tile is all the bands between two panels in one slab.
#pragma once

#include <array>
#include <cmath>
#include <cstdint>

#include "mss/summary.hpp"
#include "mss/values.hpp"

namespace gpualgo::mss {

// Layers, rows and columns.
using Shape = std::array<int64_t, 3>;

struct Block {
  Wide sum = -kFar<Wide>;
  std::array<Span<int64_t>, 3> sides{};
};

GPUALGO_HOST_DEVICE inline bool is_better(const Block& a, const Block& b) {
  if (a.sum != b.sum) return a.sum > b.sum;
  for (size_t axis = 0; axis < 3; ++axis) {
    if (a.sides[axis].start != b.sides[axis].start) return a.sides[axis].start < b.sides[axis].start;
    if (a.sides[axis].end != b.sides[axis].end) return a.sides[axis].end < b.sides[axis].end;
  }
  return false;
}

GPUALGO_HOST_DEVICE inline Block better(const Block& a, const Block& b) { return is_better(b, a) ? b : a; }

// The index-th of the pairs start <= end, ordered by end and then start.
GPUALGO_HOST_DEVICE inline Span<int64_t> nth_pair(int64_t index) {
  auto end = static_cast<int64_t>((sqrt(8 * static_cast<double>(index) + 1) - 1) / 2);
  while (end * (end + 1) / 2 > index) --end;
  while ((end + 1) * (end + 2) / 2 <= index) ++end;
  return {index - end * (end + 1) / 2, end};
}

struct Tile {
  Span<int64_t> slab;
  int64_t near_panel;
  int64_t far_panel;
};

struct BandLayout {
  struct Axis {
    size_t index;
    int64_t size;
    int64_t stride;  // In the caller's array.
  };

  BandLayout(const Shape& shape, int64_t panel_edges);

  Axis along;
  Axis across;
  Axis outer;
  int64_t width;  // Edges in a panel.
  int64_t panels;

  GPUALGO_HOST_DEVICE int64_t panel_size() const { return along.size * width; }
  GPUALGO_HOST_DEVICE int64_t plane_size() const { return panels * panel_size(); }
  GPUALGO_HOST_DEVICE int64_t table_size() const { return outer.size * plane_size(); }
  GPUALGO_HOST_DEVICE int64_t tiles_per_slab() const { return panels * (panels + 1) / 2; }
  int64_t tiles() const { return saturating_product(outer.size * (outer.size + 1) / 2, tiles_per_slab()); }

  // Where a panel starts in the plane of an outer edge from 1 on. The plane of edge 0 is all zeros, and is not stored.
  GPUALGO_HOST_DEVICE int64_t panel_start(int64_t outer_edge, int64_t panel) const {
    return (outer_edge - 1) * plane_size() + panel * panel_size();
  }

  GPUALGO_HOST_DEVICE Tile tile(int64_t index) const {
    const Span<int64_t> layers = nth_pair(index / tiles_per_slab());
    const Span<int64_t> pair = nth_pair(index % tiles_per_slab());
    return {{layers.start, layers.end + 1}, pair.start, pair.end};
  }

  GPUALGO_HOST_DEVICE bool is_band(int64_t near_edge, int64_t far_edge) const {
    return near_edge < far_edge && far_edge <= across.size;
  }

  GPUALGO_HOST_DEVICE Block block(Wide sum, Span<int64_t> slab, Span<int64_t> band, Span<int64_t> run) const {
    Block made{sum};
    made.sides[outer.index] = slab;
    made.sides[across.index] = band;
    made.sides[along.index] = run;
    return made;
  }

  // No block of the tile with this sum is better.
  GPUALGO_HOST_DEVICE Block bound(const Tile& tile, Wide sum) const {
    return block(sum, tile.slab, {tile.near_panel * width, tile.far_panel * width}, {0, 1});
  }
};

// Fills the table at one position along, in one plane, with the prefix sums of that layer alone.
template <class Sum>
void fill_line(const BandLayout& layout, const Values& values, int64_t layer, int64_t position, Sum* table) {
  const int64_t first = layer * layout.outer.stride + position * layout.along.stride;
  Sum prefix = 0;
  int64_t edge = 0;
  for (int64_t panel = 0; panel < layout.panels; ++panel) {
    Sum* const line = table + layout.panel_start(layer + 1, panel) + position * layout.width;
    for (int64_t i = 0; i < layout.width; ++i, ++edge) {
      line[i] = prefix;
      if (edge < layout.across.size) prefix += static_cast<Sum>(values[first + edge * layout.across.stride]);
    }
  }
}

// Then sums one cell of the planes over the layers.
template <class Sum>
GPUALGO_HOST_DEVICE void accumulate_layers(const BandLayout& layout, int64_t cell, Sum* table) {
  for (int64_t at = cell + layout.plane_size(); at < layout.table_size(); at += layout.plane_size()) {
    table[at] += table[at - layout.plane_size()];
  }
}

// One edge across within a slab: the sum of what lies before it, at each position along.
template <class Sum>
class SlabEdge {
 public:
  SlabEdge() = default;
  GPUALGO_HOST_DEVICE SlabEdge(const BandLayout& layout, const Sum* table, Span<int64_t> slab, int64_t edge)
      : back_(table + layout.panel_start(slab.end, edge / layout.width) + edge % layout.width),
        to_front_(slab.start > 0 ? slab.length() * layout.plane_size() : 0) {}

  // `offset` is the position times the layout's width.
  GPUALGO_HOST_DEVICE Sum at(int64_t offset) const {
    return to_front_ == 0 ? back_[offset] : back_[offset] - back_[offset - to_front_];
  }

 private:
  const Sum* back_ = nullptr;
  int64_t to_front_ = 0;
};

// Kadane's algorithm on one band. The first winner to end, taken from its earliest start, is the least.
template <class Sum>
GPUALGO_HOST_DEVICE Block best_in_band(const BandLayout& layout, const Sum* table, Span<int64_t> slab,
                                       Span<int64_t> band) {
  const SlabEdge<Sum> near(layout, table, slab, band.start);
  const SlabEdge<Sum> far(layout, table, slab, band.end);
  Sum best = 0;
  Sum gain = 0;
  int64_t start = 0;
  Span<int64_t> run;
  for (int64_t i = 0; i < layout.along.size; ++i) {
    gain += far.at(i * layout.width) - near.at(i * layout.width);
    if (gain > best || i == 0) {
      best = gain;
      run = {start, i + 1};
    }
    start = gain < 0 ? i + 1 : start;
    gain = larger<Sum>(gain, 0);
  }
  return layout.block(best, slab, band, run);
}

// Whether sums of a narrow type can be trusted, given the greatest magnitude of a value in units.
struct SumBounds {
  Wide section;  // On the sum of any values at one position along.
  Wide whole;

  template <class Sum>
  static constexpr Wide kLargest = 2 * Wide{kFar<Sum>} - 1;

  template <class Sum>
  bool allow_trying() const {
    return section < kFar<Sum> || whole <= kLargest<Sum>;
  }
  // A running sum that wrapped must first have been within one section of the limit, and so would `best` be.
  template <class Sum>
  bool confirm(Wide best) const {
    return best + section <= kLargest<Sum> || whole <= kLargest<Sum>;
  }
};

}  // namespace gpualgo::mss
