// Finding the tiles that no table refers to. Tiles are shared so widely that counting references would cost more.
#pragma once

#include "ps/stores/tiles/tile.hpp"

namespace gpualgo::ps {

// One task for each row.
struct MarkKernel : PlainKernel {
  TableView table;
  uint32_t* marks;  // A bit for each tile.

  template <class Team>
  GPUALGO_HOST_DEVICE bool operator()(Team& /*worker*/, int64_t row) const {
    using Lanes = typename Team::Lanes;
    for (int i = Lanes::lane(); i <= table.planes; i += Lanes::kCount) {
      const uint32_t tile = index_of(table.row(row)[i]);
      Lanes::atomic_or(&marks[tile / 32], uint32_t{1} << (tile % 32));
    }
    return true;
  }
};

// One task for each slab. The list's order depends on timing, which no result does.
struct SweepKernel : PlainKernel {
  const uint32_t* marks;
  uint32_t* free_tiles;
  int64_t* free_count;

  template <class Team>
  GPUALGO_HOST_DEVICE bool operator()(Team& /*worker*/, int64_t slab) const {
    using Lanes = typename Team::Lanes;
    constexpr int kMarkWords = kSlabTiles / 32;
    for (int64_t word = slab * kMarkWords + Lanes::lane(); word < (slab + 1) * kMarkWords; word += Lanes::kCount) {
      const uint32_t unmarked = ~(marks[word] | (word == 0 ? 1 : 0));
      if (unmarked == 0) continue;
      int64_t next = Lanes::atomic_add(free_count, Lanes::popcount(unmarked));
      for (uint32_t bit = 0; bit < 32; ++bit) {
        if ((unmarked >> bit & 1) != 0) free_tiles[next++] = static_cast<uint32_t>(word) * 32 + bit;
      }
    }
    return true;
  }
};

}  // namespace gpualgo::ps
