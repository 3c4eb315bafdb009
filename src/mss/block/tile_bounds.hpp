// Bounds on the best sum in each tile of a matrix, for a device. Its tiles are too large to bound as a whole, so the
// edges across are also grouped into strips.
//
// A band from strip p to strip q is three bands: up to the first edge of p + 1, from there to the first edge of q, and
// the rest. Their best sums, each taken as at least 0, bound the band's own. The middle one is a coarse band: it lies
// between the first edges of two strips.
#pragma once

#include <array>
#include <cstdint>

#include "mss/block/bands.hpp"

namespace gpualgo::mss {

inline constexpr int kStripEdges = 16;
inline constexpr int kStripBands = kStripEdges * kStripEdges;

// What is known of a tile's best sum before the tile is solved.
struct TileBounds {
  int64_t reached;  // The sum of some block, not always in this tile.
  int64_t most;
};

// The steps, in order. Each takes every index below the count that stands before it. The panels' width must be a
// multiple of kStripEdges.
template <class Sum>
struct TileBounder {
  static constexpr Sum kNoBand = -kSumBound<Sum> - kSumBound<Sum>;

  // The best sums of the bands within a strip and the first edge of the next.
  struct Strip {
    Sum inside;
    Sum to_end;
    Sum from_start;
  };

  BandLayout layout;
  const Sum* table;
  Sum* coarse_table = nullptr;  // For each position along, the table's entry at the first edge of each strip.
  Sum* band_sums = nullptr;     // Those of the coarse bands, and then kStripBands for each strip.
  Strip* strips = nullptr;

  GPUALGO_HOST_DEVICE int64_t strip_count() const { return layout.across.size / kStripEdges + 1; }

  GPUALGO_HOST_DEVICE int64_t coarse_entries() const { return strip_count() * layout.along.size; }
  GPUALGO_HOST_DEVICE void gather(int64_t entry) const {
    coarse_table[entry] = column(entry % strip_count() * kStripEdges)[entry / strip_count() * layout.width];
  }

  GPUALGO_HOST_DEVICE int64_t bands() const { return strip_count() * (strip_count() + kStripBands); }
  GPUALGO_HOST_DEVICE void sum_band(int64_t band) const {
    const int64_t count = strip_count();
    const int64_t fine = band - count * count;
    const int64_t near = fine < 0 ? band / count : fine / kStripEdges;
    const int64_t far = fine < 0 ? band % count : fine / kStripBands * kStripEdges + fine % kStripEdges + 1;
    if (!layout.is_band(near, far)) {
      band_sums[band] = kNoBand;
    } else {
      band_sums[band] = best_sum(fine < 0 ? coarse_table + near : column(near),
                                 fine < 0 ? coarse_table + far : column(far), fine < 0 ? count : layout.width);
    }
  }

  // For strip_count() strips.
  GPUALGO_HOST_DEVICE void sum_strip(int64_t index) const {
    const Sum* const sums = band_sums + strip_count() * strip_count() + index * kStripBands;
    Strip strip{kNoBand, 0, 0};
    for (int i = 0; i < kStripBands; ++i) strip.inside = larger(strip.inside, sums[i]);
    for (int i = 0; i < kStripEdges; ++i) {
      strip.to_end = larger(strip.to_end, sums[i * kStripEdges + kStripEdges - 1]);
      strip.from_start = larger(strip.from_start, sums[i]);
    }
    strips[index] = strip;
  }

  // For layout.tiles() tiles.
  GPUALGO_HOST_DEVICE TileBounds bounds(int64_t index) const {
    const Tile tile = layout.tile(index);
    const int64_t per_panel = layout.width / kStripEdges;
    const int64_t count = strip_count();
    Sum reached = kNoBand;
    Wide most = kNoBand;
    for (int64_t p = tile.near_panel * per_panel; p < smaller((tile.near_panel + 1) * per_panel, count); ++p) {
      reached = larger(reached, strips[p].inside);
      for (int64_t q = larger(p, tile.far_panel * per_panel); q < smaller((tile.far_panel + 1) * per_panel, count);
           ++q) {
        const Sum between = p < q ? larger<Sum>(band_sums[(p + 1) * count + q], 0) : 0;
        reached = larger(reached, band_sums[p * count + q]);
        most = larger(most, p < q ? Wide{strips[p].to_end} + between + strips[q].from_start : strips[p].inside);
      }
    }
    return {reached, static_cast<int64_t>(smaller<Wide>(most, kInt64Max))};
  }

 private:
  GPUALGO_HOST_DEVICE const Sum* column(int64_t edge) const {
    return table + layout.panel_start(1, edge / layout.width) + edge % layout.width;
  }

  // Kadane's algorithm. A device has few of these bands, so each thread keeps many loads in flight.
  GPUALGO_HOST_DEVICE Sum best_sum(const Sum* near, const Sum* far, int64_t stride) const {
    constexpr int kAtOnce = 32;
    Sum ending_here = 0;
    Sum best = kNoBand;
    const auto step = [&](Sum value) {
      ending_here = plus(larger<Sum>(ending_here, 0), value);
      best = larger(best, ending_here);
    };
    int64_t i = 0;
    for (; i + kAtOnce <= layout.along.size; i += kAtOnce) {
      std::array<Sum, kAtOnce> values;
      for (int k = 0; k < kAtOnce; ++k) values[k] = minus(far[(i + k) * stride], near[(i + k) * stride]);
      for (const Sum value : values) step(value);
    }
    for (; i < layout.along.size; ++i) step(minus(far[i * stride], near[i * stride]));
    return best;
  }
};

}  // namespace gpualgo::mss
