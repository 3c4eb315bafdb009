// Members spread over the stores of all ranks, in no order. Every call is collective.
#pragma once

#include <cstdint>
#include <functional>
#include <memory>
#include <vector>

#include "ps/planes/store.hpp"

namespace gpualgo::ps {

// The planes of each of this rank's shards.
using Parts = std::vector<PlanesPtr>;
using Words = std::vector<uint64_t>;

class Shards {
 public:
  // `stores` are this rank's. Shards are numbered by rank, then by store.
  Shards(const Job& job, std::vector<std::unique_ptr<Store>> stores);

  int64_t total() const { return starts_.back(); }

  // Runs body(part) for all of this rank's shards at once.
  void for_each_part(const Job& job, const std::function<void(size_t part)>& body) const;

  // Every shard's words, by shard, from the words that `mine` makes for each of this rank's.
  std::vector<Words> gather(const Job& job, const std::function<Words(size_t part)>& mine) const;

  // Every rank reads the same planes, and keeps blocks of members in turn.
  Parts deal(const Job& job, int64_t size, int32_t planes, const PlaneSource& source) const;

  // Each shard gives an equal share of its members to every shard. `sizes` is by shard.
  Parts redeal(const Job& job, const Parts& parts, std::span<const int64_t> sizes) const;

 private:
  // `planes` is by part, and is emptied on the way.
  Parts load(const Job& job, std::span<const int64_t> sizes, std::vector<std::vector<Words>>& planes) const;

  std::vector<std::unique_ptr<Store>> stores_;
  std::vector<int64_t> starts_;  // By rank: its first shard.
  int64_t first_;
};

}  // namespace gpualgo::ps
