// The kernels that pick members by rank and move them: for contested send-in, division, dissolution and reading.
#pragma once

#include "ps/backends/tiles/tile.hpp"

namespace gpualgo::ps {

// Some members of a table, as plain words, with the number of them before each word and after the last.
struct Ranking {
  uint64_t* masks;
  int64_t* ranks;
  int64_t words;

  // The word in [low, high) that holds the member of this rank.
  GPUALGO_HOST_DEVICE int64_t find(int64_t rank, int64_t low, int64_t high) const {
    while (high - low > 1) {
      const int64_t middle = low + (high - low) / 2;
      (ranks[middle] <= rank ? low : high) = middle;
    }
    return low;
  }

  // The same, for a word that is likely to be soon after `low`.
  GPUALGO_HOST_DEVICE int64_t find_after(int64_t rank, int64_t low) const {
    int64_t reach = 2;
    for (; low + reach < words && ranks[low + reach] <= rank; reach *= 2) low += reach;
    return find(rank, low, low + reach < words ? low + reach : words);
  }
};

// One task for each row: how many members of `among` it has.
struct RowSizeKernel : PlainKernel {
  TableView in;
  Bit among;
  int64_t* sizes;

  template <class Team>
  GPUALGO_HOST_DEVICE bool operator()(Team& worker, int64_t row) const {
    const int64_t size = worker.count(in.words, in.tile(row, among), kTrue, in.row(row)[0]);
    if (Team::leads()) sizes[row] = size;
    return true;
  }
};

// One task for each row. It leaves each word's count in `ranks`, for a scan to add up.
struct RankKernel : PlainKernel {
  TableView in;
  Bit among;
  Ranking ranking;

  template <class Team>
  GPUALGO_HOST_DEVICE bool operator()(Team& worker, int64_t row) const {
    using Lanes = typename Team::Lanes;
    const TileView alive = worker.view(in.row(row)[0]);
    const TileView chosen = worker.view(in.tile(row, among));
    for (int word = Lanes::lane(); word < in.words; word += Lanes::kCount) {
      const uint64_t mask = ranking.masks[row * kTileWords + word] = alive[word] & chosen[word];
      ranking.ranks[row * kTileWords + word] = Lanes::popcount(mask);
    }
    if (row == 0 && Team::leads()) ranking.ranks[ranking.words] = 0;
    return true;
  }
};

// One task for each row: copies it, and adds the plane of the ranks in [begin, end).
struct WindowKernel : PlainKernel {
  TableView in;
  TableView out;
  Ranking ranking;
  int64_t begin;
  int64_t end;

  template <class Team>
  GPUALGO_HOST_DEVICE bool operator()(Team& worker, int64_t row) const {
    using Lanes = typename Team::Lanes;
    const int64_t first = row * kTileWords;
    Bit tile = kFalse;
    if (ranking.ranks[first] < end && ranking.ranks[first + in.words] > begin) {
      tile = worker.make_tile(in.words, in.row(row)[0], [&](int word) {
        const uint64_t mask = ranking.masks[first + word];
        const int64_t rank = ranking.ranks[first + word];
        return without_first(mask, begin - rank) & ~without_first(mask, end - rank);
      });
    }
    if (tile == kNoBit) return false;
    for (int i = Lanes::lane(); i <= out.planes; i += Lanes::kCount)
      out.row(row)[i] = i <= in.planes ? in.row(row)[i] : tile;
    return true;
  }

 private:
  GPUALGO_HOST_DEVICE static uint64_t without_first(uint64_t mask, int64_t count) {
    if (count >= kWordBits) return 0;
    for (; count > 0; --count) mask &= mask - 1;
    return mask;
  }
};

// One task for each row: gives it to `out` where it lies, sharing its tiles, with only the members of `among` alive.
struct ShareKernel : PlainKernel {
  TableView in;
  TableView out;
  int64_t first_row;
  Bit among;
  const Bit* sources;  // By plane of `out`.

  template <class Team>
  GPUALGO_HOST_DEVICE bool operator()(Team& worker, int64_t row) const {
    using Lanes = typename Team::Lanes;
    Gate both{in.row(row)[0], in.tile(row, among), kFalse};
    Bit alive = fold(both);
    if (alive == kNoBit) {
      const TileView before = worker.view(both.condition);
      const TileView chosen = worker.view(both.then);
      alive = worker.make_tile(in.words, kTrue, [=](int word) { return before[word] & chosen[word]; });
    }
    if (alive == kNoBit) return false;
    if (alive == kFalse) return true;
    Bit* const cells = out.row(first_row + row);
    for (int i = Lanes::lane(); i <= out.planes; i += Lanes::kCount)
      cells[i] = i == 0 ? alive : in.tile(row, sources[i - 1]);
    return true;
  }
};

// The ranked members of a table, laid side by side from slot `offset` on. Each word of the result is gathered on its
// own, so no two lanes ever write the same one.
struct Packing {
  TableView in;
  Ranking ranking;
  int64_t skipped;  // Ranks before the first member wanted.
  int64_t members;
  int64_t offset;  // Less than a tile.
  // By word of the result: the word of `in` that holds its first member. On a CPU, null says that ranks are slots.
  int64_t* starts;

  GPUALGO_HOST_DEVICE int64_t first_rank(int64_t word) const {
    return skipped + (word * kWordBits > offset ? word * kWordBits - offset : 0);
  }
  GPUALGO_HOST_DEVICE uint64_t slots_filled(int64_t word) const {
    return low_bits(offset + members - word * kWordBits) & ~low_bits(offset - word * kWordBits);
  }

  template <class Team>
  GPUALGO_HOST_DEVICE uint64_t gather(const Team& worker, Bit plane, int64_t word) const {
    using Lanes = typename Team::Lanes;
    const uint64_t slots = slots_filled(word);
    if (slots == 0 || is_constant(plane)) return plane == kTrue ? slots : 0;
    int64_t rank = first_rank(word);
    int64_t filled = offset + rank - skipped - word * kWordBits;
    if constexpr (Lanes::kCount == 1) {
      if (starts == nullptr) return bits_from(worker, plane, rank) << filled & slots;
    }
    uint64_t bits = 0;
    for (int64_t source = starts[word];;) {
      const uint64_t whole = worker.view(in.tile(source / kTileWords, plane))[source % kTileWords];
      bits |= Lanes::extract(whole, ranking.masks[source]) >> (rank - ranking.ranks[source]) << filled;
      filled += ranking.ranks[source + 1] - rank;
      rank = ranking.ranks[++source];
      if (filled >= kWordBits || rank >= skipped + members) return bits & slots;
      if (ranking.masks[source] == 0) source = ranking.find_after(rank, source);
    }
  }

 private:
  // The 64 bits from a slot on, as far as members are wanted.
  template <class Team>
  GPUALGO_HOST_DEVICE uint64_t bits_from(const Team& worker, Bit plane, uint64_t slot) const {
    const auto word_at = [&](uint64_t word) {
      return worker.view(in.tile(word / kTileWords, plane))[word % kTileWords];
    };
    const uint64_t word = slot / kWordBits;
    const uint64_t shift = slot % kWordBits;
    const bool needs_next = shift != 0 && static_cast<int64_t>(word + 1) * kWordBits < skipped + members;
    return word_at(word) >> shift | (needs_next ? word_at(word + 1) << (kWordBits - shift) : 0);
  }
};

// One task for each tile of the result: fills in `starts`.
struct LocateKernel : PlainKernel {
  Packing packing;

  template <class Team>
  GPUALGO_HOST_DEVICE bool operator()(Team& /*worker*/, int64_t tile) const {
    using Lanes = typename Team::Lanes;
    for (int64_t word = tile * kTileWords + Lanes::lane(); word < (tile + 1) * kTileWords; word += Lanes::kCount) {
      if (packing.slots_filled(word) == 0) continue;
      packing.starts[word] = packing.ranking.find(packing.first_rank(word), 0, packing.ranking.words);
    }
    return true;
  }
};

// One task for each cell of the rows that the packing reaches. The first `offset` slots keep what they hold.
struct PackKernel : PlainKernel {
  Packing packing;
  TableView out;
  int64_t first_row;
  const Bit* sources;  // By plane of `out`.

  template <class Team>
  GPUALGO_HOST_DEVICE bool operator()(Team& worker, int64_t task) const {
    const int64_t row = task / (out.planes + 1);
    const int64_t column = task % (out.planes + 1);
    const Bit plane = column == 0 ? kTrue : sources[column - 1];
    Bit& cell = out.row(first_row + row)[column];
    const TileView before = worker.view(cell);
    const int64_t first = row * kTileWords;
    const Bit tile = worker.make_tile(out.words, kTrue, [&](int word) {
      const uint64_t kept = low_bits(packing.offset - (first + word) * kWordBits);
      return (before[word] & kept) | packing.gather(worker, plane, first + word);
    });
    if (tile != kNoBit && Team::leads()) cell = tile;
    return tile != kNoBit;
  }
};

// Some consecutive planes as plain words, one plane after another. Planes are numbered from 0.
struct PlaneChunk {
  int32_t first;
  int32_t count;
  int64_t plane_words;
  uint64_t* words;
};

// One task for each tile of each plane of the chunk: fills it from the packing.
struct ExportKernel : PlainKernel {
  Packing packing;
  PlaneChunk chunk;

  template <class Team>
  GPUALGO_HOST_DEVICE bool operator()(Team& worker, int64_t task) const {
    using Lanes = typename Team::Lanes;
    const int64_t plane = task % chunk.count;
    const int64_t first = task / chunk.count * kTileWords;
    const int64_t end = chunk.plane_words < first + kTileWords ? chunk.plane_words : first + kTileWords;
    for (int64_t word = first + Lanes::lane(); word < end; word += Lanes::kCount) {
      chunk.words[plane * chunk.plane_words + word] = packing.gather(worker, bit_at(chunk.first + plane + 1), word);
    }
    return true;
  }
};

// One task for each row of each plane of the chunk. A chunk without words fills in which slots hold a member.
struct ImportKernel : PlainKernel {
  TableView out;
  int64_t members;
  PlaneChunk chunk;

  template <class Team>
  GPUALGO_HOST_DEVICE bool operator()(Team& worker, int64_t task) const {
    const int64_t plane = task % chunk.count;
    const int64_t row = task / chunk.count;
    const int64_t first = row * kTileWords;
    const bool is_plane = chunk.words != nullptr;
    const Bit tile = worker.make_tile(out.words, is_plane ? out.row(row)[0] : kTrue, [&](int word) {
      const uint64_t slots = low_bits(members - (first + word) * kWordBits);
      return is_plane && slots != 0 ? chunk.words[plane * chunk.plane_words + first + word] : slots;
    });
    if (tile != kNoBit && Team::leads()) out.row(row)[is_plane ? chunk.first + plane + 1 : 0] = tile;
    return tile != kNoBit;
  }
};

}  // namespace gpualgo::ps
