#include "mss/run/collective.hpp"

#include <array>
#include <bit>
#include <string_view>
#include <utility>
#include <vector>

namespace gpualgo::mss {
namespace {

// What every rank must pass alike. The options are compared as bytes, so that a new option needs no line here.
struct RequestKey {
  std::array<uint64_t, sizeof(mss_options_t) / sizeof(uint64_t)> options;
  uint64_t scores_hash = 0;
  int64_t type = 0;

  bool operator==(const RequestKey&) const = default;
};

RequestKey key_of(gpualgo_type_t type, const Request& request) {
  mss_options_t options = request.options;
  options.struct_size = 0;               // Ranks may have been compiled against different headers,
  options.memory = GPUALGO_MEMORY_HOST;  // and each may keep its shard where it likes.
  options.keep_on_device = 0;
  options.scores_path = nullptr;
  RequestKey key{.options = std::bit_cast<decltype(RequestKey::options)>(options), .type = type};
  if (request.table) {
    const std::string_view bytes(reinterpret_cast<const char*>(request.table->scores.data()), sizeof(Scores));
    key.scores_hash = std::hash<std::string_view>()(bytes);
  }
  for (const auto& [word, score] : request.words)
    key.scores_hash += std::hash<std::string>()(word) * static_cast<uint64_t>(score);
  return key;
}

}  // namespace

ShardExtent locate_shard(const RankGroup& ranks, const Values& shard, const Request& request) {
  if (!ranks.are_several()) return {0, shard.length()};
  struct Message {
    RequestKey key;
    int64_t length;
  };
  const auto messages = ranks.gather(Message{key_of(shard.type, request), shard.length()});
  ShardExtent extent;
  for (int rank = 0; rank < ranks.count(); ++rank) {
    if (messages[rank].key != messages[0].key) {
      fail(GPUALGO_INVALID_ARGUMENT, "ranks 0 and {} differ in their type, scores or options", rank);
    }
    if (rank == ranks.rank()) extent.first = extent.length;
    extent.length += messages[rank].length;
  }
  return extent;
}

JoinedShards join_ranks(const RankGroup& ranks, const PositionSummary& mine, int64_t origin) {
  if (!ranks.are_several()) return {mine, {.origin = origin}};
  PositionSummary whole;
  std::vector<SumSummary> shard_sums;
  for (const PositionSummary& part : ranks.gather(mine)) {
    whole = join(whole, part);
    shard_sums.push_back(part.sums);
  }
  return {whole, surroundings_of(shard_sums, {.origin = origin})[ranks.rank()]};
}

Segments merge_candidates_of_ranks(const RankGroup& ranks, Candidates mine, const Surroundings& surroundings,
                                   int64_t length, const SegmentFilter& filter, int64_t top) {
  mine.open = ranks.concatenate(std::move(mine.open));
  Segments segments = merge_candidates(std::move(mine), filter);
  if (ranks.are_several()) {
    // Every rank now has the segments that came from open candidates, so each reports only those that start in its
    // shard.
    std::erase_if(segments, [&](const Segment& segment) {
      return segment.start < surroundings.origin || segment.start >= surroundings.origin + length;
    });
    keep_best(segments, top);
    segments = ranks.concatenate(std::move(segments));
  }
  keep_best(segments, top);
  return segments;
}

}  // namespace gpualgo::mss
