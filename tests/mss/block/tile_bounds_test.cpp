// The steps by which a GPU bounds the tiles of a matrix, run one after another on the host.
#include "mss/block/tile_bounds.hpp"

#include <algorithm>

#include "mss/outcome.hpp"

namespace {

namespace mss = gpualgo::mss;
using namespace mss_testing;

// Returns the number of tiles that could be skipped.
int64_t check_bounds(const Series& values, int64_t rows, int64_t columns) {
  const mss::BandLayout layout({1, rows, columns}, 64);
  Series table(layout.table_size());
  for (int64_t i = 0; i < columns; ++i) {
    for (int64_t edge = 0, sum = 0; edge <= rows; sum += edge < rows ? values[edge * columns + i] : 0, ++edge) {
      table[layout.panel_start(1, edge / layout.width) + i * layout.width + edge % layout.width] = sum;
    }
  }
  mss::TileBounder<int64_t> bounder{layout, table.data()};
  Series coarse(bounder.coarse_entries());
  Series sums(bounder.bands());
  std::vector<mss::TileBounder<int64_t>::Strip> strips(bounder.strip_count());
  bounder = {layout, table.data(), coarse.data(), sums.data(), strips.data()};
  for (int64_t i = 0; i < std::ssize(coarse); ++i) bounder.gather(i);
  for (int64_t i = 0; i < std::ssize(sums); ++i) bounder.sum_band(i);
  for (int64_t i = 0; i < std::ssize(strips); ++i) bounder.sum_strip(i);

  mss::Wide greatest = INT64_MIN;
  int64_t reached = INT64_MIN;
  Series bounds;
  for (int64_t index = 0; index < layout.tiles(); ++index) {
    const mss::Tile tile = layout.tile(index);
    bounds.push_back(bounder.bounds(index).most);
    reached = std::max(reached, bounder.bounds(index).reached);
    for (int64_t band = 0; band < layout.width * layout.width; ++band) {
      const int64_t near = tile.near_panel * layout.width + band / layout.width;
      const int64_t far = tile.far_panel * layout.width + band % layout.width;
      if (!layout.is_band(near, far)) continue;
      const mss::Wide sum = mss::best_in_band(layout, table.data(), tile.slab, {near, far}).sum;
      assert_true(sum <= bounds.back());
      greatest = std::max(greatest, sum);
    }
  }
  assert_true(reached <= greatest);
  return std::ranges::count_if(bounds, [&](int64_t most) { return most < reached; });
}

TEST(no_band_exceeds_the_bound_of_its_tile) {
  auto random = seeded(1);
  for (const int64_t rows : {127, 128, 143, 144, 145}) {
    for (const int64_t high : {-1, 1, 3, 4}) check_bounds(uniform(random, rows * 150, -3, high), rows, 150);
  }
  assert_true(check_bounds(uniform(random, 300 * 301, -3, 4), 300, 301) >= 10);
}

}  // namespace
