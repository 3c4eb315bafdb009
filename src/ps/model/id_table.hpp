// A hash index over items that are numbered and stored elsewhere. std::unordered_map would hold each item a second
// time, and miss the cache more often.
#pragma once

#include <algorithm>
#include <cstdint>
#include <optional>
#include <utility>
#include <vector>

namespace gpualgo::ps {

// Hashes a sequence of words for an IdTable.
class IdHash {
 public:
  explicit IdHash(uint64_t first) { mix(first); }

  void mix(uint64_t word) { state_ = (state_ ^ (state_ >> 29) ^ word) * 0x9E3779B97F4A7C15; }
  uint32_t value() const { return static_cast<uint32_t>(state_ >> 32); }

 private:
  uint64_t state_ = 1;
};

class IdTable {
 public:
  // `matches(id)` says whether that item is the one sought.
  template <class Matches>
  std::optional<int32_t> find(uint32_t hash, const Matches& matches) const {
    if (slots_.empty()) return std::nullopt;
    for (size_t index = hash; at(index).id >= 0; ++index) {
      if (at(index).hash == hash && matches(at(index).id)) return at(index).id;
    }
    return std::nullopt;
  }

  // Calls `store`, which makes the item that `id` stands for. If anything throws, neither has been added.
  template <class Store>
  void add(uint32_t hash, int32_t id, const Store& store) {
    if (2 * used_ >= slots_.size()) grow();
    store();
    place({hash, id});
    ++used_;
  }

  // Keeps the room, so adding as many again allocates nothing.
  void clear() {
    std::ranges::fill(slots_, Slot());
    used_ = 0;
  }

  int64_t bytes() const { return static_cast<int64_t>(slots_.size() * sizeof(Slot)); }

 private:
  struct Slot {
    uint32_t hash = 0;
    int32_t id = -1;
  };

  const Slot& at(size_t index) const { return slots_[index & (slots_.size() - 1)]; }

  void place(Slot slot) {
    size_t index = slot.hash;
    while (at(index).id >= 0) ++index;
    slots_[index & (slots_.size() - 1)] = slot;
  }

  void grow() {
    for (const Slot slot : std::exchange(slots_, std::vector<Slot>(std::max<size_t>(16, 2 * slots_.size())))) {
      if (slot.id >= 0) place(slot);
    }
  }

  std::vector<Slot> slots_;
  size_t used_ = 0;
};

}  // namespace gpualgo::ps
