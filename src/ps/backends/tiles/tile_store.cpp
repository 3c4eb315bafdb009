#include "ps/backends/tiles/tile_store.hpp"

#include <algorithm>
#include <numeric>

#include "core/memory/host_buffer.hpp"
#include "ps/backends/tiles/plane_table.hpp"
#include "ps/backends/tiles/pool.hpp"
#include "ps/tuning.hpp"

namespace gpualgo::ps {
namespace {

// A table with one row may use only a few words of each tile.
int64_t wordwise_cost(const TableView& table) { return ceil_div(kWordwiseCost * std::max(table.words, 1), kTileWords); }

// Planes on their way to or from an executor. Small planes travel together, since each trip to a GPU costs a wait.
class PlaneTransfer {
 public:
  PlaneTransfer(const Job& job, TileExecutor& executor, int64_t members, int32_t planes)
      : planes_(planes),
        plane_words_(words_for(members)),
        most_(static_cast<int32_t>(
            std::max<int64_t>(std::min<int64_t>(kChunkWords / std::max<int64_t>(plane_words_, 1), planes), 1))),
        on_executor_(executor.allocate<uint64_t>(job, most_ * plane_words_)),
        on_host_(most_ * plane_words_) {}

  const PlaneChunk& chunk() const { return chunk_; }
  bool holds(int32_t plane) const { return plane >= chunk_.first && plane < chunk_.first + chunk_.count; }
  void start_at(int32_t plane) { chunk_ = {plane, std::min(most_, planes_ - plane), plane_words_, on_executor_.get()}; }
  std::span<uint64_t> words_of(int32_t plane) {
    return on_host_.span().subspan((plane - chunk_.first) * plane_words_, plane_words_);
  }

  void send(const Job& job, TileExecutor& executor) { executor.copy_in(job, chunk_.words, on_host_.data(), bytes()); }
  void fetch(const Job& job, TileExecutor& executor) { executor.copy_out(job, on_host_.data(), chunk_.words, bytes()); }

 private:
  static constexpr int64_t kChunkWords = 1 << 14;

  int64_t bytes() const { return chunk_.count * plane_words_ * int64_t{sizeof(uint64_t)}; }

  int32_t planes_;
  int64_t plane_words_;
  int32_t most_;
  ExecutorArray<uint64_t> on_executor_;
  HostBuffer<uint64_t> on_host_;
  PlaneChunk chunk_{};
};

// Some members of a table with their ranks. Dense members need none in order to be packed.
class RankedMembers {
 public:
  RankedMembers(const Job& job, TilePool& pool, const TableView& table, Bit among, bool is_dense = false)
      : pool_(pool), table_(table) {
    if (is_dense) return;
    TileExecutor& executor = pool.executor();
    const int64_t words = table.rows * table.words;
    masks_ = executor.allocate<uint64_t>(job, words);
    ranks_ = executor.allocate<int64_t>(job, words + 1);
    ranking_ = {masks_.get(), ranks_.get(), words};
    pool.queue_reading(job, RankKernel{{}, table, among, ranking_}, table.rows, wordwise_cost(table));
    executor.exclusive_scan(job, ranks_.get(), words + 1);
  }

  const Ranking& ranking() const { return ranking_; }

  // Valid while this object lasts.
  Packing pack(const Job& job, int64_t skipped, int64_t members, int64_t offset) {
    if (!ranks_) return {table_, ranking_, skipped, members, offset, nullptr};
    const int64_t tiles = ceil_div(offset + members, kTileSlots);
    starts_ = pool_.executor().allocate<int64_t>(job, tiles * kTileWords);
    const Packing packing{table_, ranking_, skipped, members, offset, starts_.get()};
    pool_.queue_reading(job, LocateKernel{{}, packing}, tiles, 4 * kWordwiseCost);
    return packing;
  }

 private:
  TilePool& pool_;
  TableView table_;
  ExecutorArray<uint64_t> masks_;
  ExecutorArray<int64_t> ranks_;
  ExecutorArray<int64_t> starts_;
  Ranking ranking_{};
};

class TileStore final : public Store {
 public:
  TileStore(std::unique_ptr<TileExecutor> executor, bool gapless) : pool_(std::move(executor)), gapless_(gapless) {}

  PlanesPtr load(const Job& job, int64_t size, int32_t count, const PlaneSource& source) override;
  void wait(const Job& job) override { pool_.executor().wait(job); }
  TilePool& pool() { return pool_; }
  bool is_gapless() const { return gapless_; }

 private:
  TilePool pool_;
  bool gapless_;
};

class TilePlanes final : public Planes {
 public:
  TilePlanes(TileStore& store, int64_t size, int32_t count, PlaneTable table)
      : Planes(store, size, count), store_(store), pool_(store.pool()), table_(std::move(table)) {}

  const TableView& table() const { return table_.view(); }

  GateResults run(const Job& job, const GateProgram& program) const override {
    PlaneTable::Run run = table_.run(job, program);
    PlanesPtr kept;
    if (run.kept) kept = std::make_shared<TilePlanes>(store_, tiled_size(), program.kept.size(), std::move(*run.kept));
    return {std::move(kept), std::move(run.value_sets), std::move(run.counts)};
  }

  PlanesPtr with_window(const Job& job, Bit among, Count begin, Count end) const override {
    const TableView in = table();
    const RankedMembers ranked(job, pool_, in, among);
    const auto widened = successor(job, tiled_size(), table_.slots(), count() + 1);
    pool_.queue(job, WindowKernel{{}, in, widened->table(), ranked.ranking(), saturated(begin), saturated(end)},
                in.rows, kWordwiseCost);
    return widened;
  }

  PlanesPtr regroup(const Job& job, const Regrouping& regrouping) const override {
    const std::optional<GroupSizes>& sizes = regrouping.sizes;
    const int64_t staying = saturated(sizes ? sizes->staying : count_members(job, regrouping.staying));
    const int64_t dividing = saturated(sizes ? sizes->dividing : count_members(job, regrouping.dividing));
    const int64_t whole_rows = table().rows * kTileSlots;
    const bool keeps_slots = is_worth_sharing(staying, table_.slots());
    // Copies that share their mothers' tiles must start a new row, so the gap before that row has to be small.
    const bool has_small_gap = whole_rows == table_.slots() || (!store_.is_gapless() && table().rows >= 8);
    const bool shares_copies = keeps_slots && has_small_gap && is_worth_sharing(dividing, table_.slots());

    const int64_t first_copy = shares_copies ? whole_rows : keeps_slots ? table_.slots() : staying;
    const auto next = successor(job, staying + dividing, first_copy + (shares_copies ? table_.slots() : dividing),
                                static_cast<int32_t>(regrouping.stayed.size()));
    if (keeps_slots) {
      share(job, regrouping.staying, regrouping.stayed, next->table(), 0);
    } else if (staying > 0) {
      pack(job, regrouping.staying, staying, regrouping.stayed, next->table(), 0);
    }
    if (shares_copies) {
      share(job, regrouping.dividing, regrouping.copied, next->table(), table().rows);
    } else if (dividing > 0) {
      pack(job, regrouping.dividing, dividing, regrouping.copied, next->table(), first_copy);
    }
    return next;
  }

  // Only the rows that hold the members are ranked, so that a page costs little in a large population.
  PlaneSource read(const Job& job, Bit among, int64_t begin, int64_t end) const override {
    if (begin == end) return [](int32_t, std::span<uint64_t>) {};
    const std::vector<int64_t> row_ends = count_rows(job, among);
    const int64_t first = std::ranges::upper_bound(row_ends, begin) - row_ends.begin();
    const int64_t last = std::ranges::lower_bound(row_ends, end) - row_ends.begin();
    const TableView rows{table().row(first), last + 1 - first, count(), table().words};
    const auto ranked = std::make_shared<RankedMembers>(job, pool_, rows, among, is_dense(among));
    const Packing packing = ranked->pack(job, begin - (first > 0 ? row_ends[first - 1] : 0), end - begin, 0);
    const auto transfer = std::make_shared<PlaneTransfer>(job, pool_.executor(), packing.members, count());
    return [this, &job, ranked, packing, transfer](int32_t plane, std::span<uint64_t> words) {
      if (!transfer->holds(plane)) {
        transfer->start_at(plane);
        const int64_t tiles = ceil_div(packing.members, kTileSlots) * transfer->chunk().count;
        pool_.queue_reading(job, ExportKernel{{}, packing, transfer->chunk()}, tiles,
                            packing.starts == nullptr ? kWordwiseCost / 4 : kWordwiseCost);
        transfer->fetch(job, pool_.executor());
      }
      std::ranges::copy(transfer->words_of(plane).first(words.size()), words.begin());
    };
  }

 private:
  int64_t tiled_size() const { return saturated(size()); }

  std::shared_ptr<TilePlanes> successor(const Job& job, int64_t members, int64_t slots, int32_t planes) const {
    return std::make_shared<TilePlanes>(store_, members, planes, PlaneTable(job, table_, slots, planes));
  }

  // Whether each member of `among` has its slot for its rank, and the executor can make use of that.
  bool is_dense(Bit among) const {
    return among == kTrue && size() == table_.slots() && !pool_.executor().traits().is_gpu;
  }

  bool is_worth_sharing(int64_t members, int64_t slots) const {
    return members > 0 && (store_.is_gapless() ? members == slots : members >= slots - members);
  }

  Count count_members(const Job& job, Bit among) const {
    if (is_constant(among)) return among * size();
    return run(job, {.planes = count(), .counted = {{among}}}).counts[0];
  }

  // The members of `among` up to the end of each row.
  std::vector<int64_t> count_rows(const Job& job, Bit among) const {
    LaunchArguments arguments;
    const auto sizes = arguments.reserve<int64_t>(table().rows);
    arguments.send(job, pool_);
    pool_.run(job, RowSizeKernel{{}, table(), among, arguments.sent(sizes)}, table().rows, 2, arguments);
    std::vector<int64_t> ends = arguments.fetched(sizes);
    std::partial_sum(ends.begin(), ends.end(), ends.begin());
    return ends;
  }

  void share(const Job& job, Bit among, std::span<const Bit> sources, const TableView& out, int64_t first_row) const {
    LaunchArguments arguments;
    const auto sent = arguments.add(sources);
    arguments.send(job, pool_);
    pool_.queue(job, ShareKernel{{}, table(), out, first_row, among, arguments.sent(sent)}, table().rows,
                1 + out.planes / 32, arguments);
  }

  void pack(const Job& job, Bit among, int64_t members, std::span<const Bit> sources, const TableView& out,
            int64_t first_slot) const {
    RankedMembers ranked(job, pool_, table(), among, is_dense(among));
    const Packing packing = ranked.pack(job, 0, members, first_slot % kTileSlots);
    LaunchArguments arguments;
    const auto sent = arguments.add(sources);
    arguments.send(job, pool_);
    const int64_t cells = ceil_div(packing.offset + packing.members, kTileSlots) * (out.planes + 1);
    pool_.queue(job, PackKernel{{}, packing, out, first_slot / kTileSlots, arguments.sent(sent)}, cells,
                is_dense(among) ? ceil_div(wordwise_cost(out), 4) : wordwise_cost(out), arguments);
  }

  TileStore& store_;
  TilePool& pool_;
  PlaneTable table_;
};

PlanesPtr TileStore::load(const Job& job, int64_t size, int32_t count, const PlaneSource& source) {
  TileExecutor& executor = pool_.executor();
  auto planes = std::make_shared<TilePlanes>(*this, size, count, PlaneTable(job, pool_, size, count));
  const auto import_chunk = [&](const PlaneChunk& chunk) {
    pool_.queue(job, ImportKernel{{}, planes->table(), size, chunk}, planes->table().rows * chunk.count, 4);
  };
  import_chunk({.count = 1});
  PlaneTransfer transfer(job, executor, size, count);
  for (int32_t plane = 0; plane < count;) {
    for (transfer.start_at(plane); transfer.holds(plane); ++plane) {
      const std::span<uint64_t> words = transfer.words_of(plane);
      // A source may merge its bits into each word, and need not write those past the last member.
      std::ranges::fill(words, 0);
      source(plane, words);
    }
    transfer.send(job, executor);
    import_chunk(transfer.chunk());
  }
  return planes;
}

}  // namespace

std::unique_ptr<Store> make_tile_store(std::unique_ptr<TileExecutor> executor, bool gapless) {
  return std::make_unique<TileStore>(std::move(executor), gapless);
}

}  // namespace gpualgo::ps
