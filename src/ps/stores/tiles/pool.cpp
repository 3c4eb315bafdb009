#include "ps/stores/tiles/pool.hpp"

#include <algorithm>

namespace gpualgo::ps {
namespace {

// Bookkeeping for a row or a slab costs about as much as touching this many tiles.
constexpr int64_t kSlabCost = 8;
constexpr int64_t kMostCellsThatShare = 1 << 16;
constexpr int64_t kTablesClearedAtOnce = 16;

}  // namespace

MachineArray<uint8_t> ReusedArray::borrow(const Job& job, Machine& machine, int64_t bytes) {
  if (array_.use_count() > 1) return machine.allocate<uint8_t>(job, bytes);
  if (bytes > bytes_) {
    array_ = machine.allocate<uint8_t>(job, bytes);
    bytes_ = bytes;
  }
  return array_;
}

void Parcel::send(const Job& job, TilePool& pool) {
  sent_ = pool.parcel_room(job, std::ssize(bytes_));
  pool.machine().copy_in(job, sent_.get(), bytes_.data(), std::ssize(bytes_));
}

TilePool::Table::Table(const Job& job, TilePool& pool, int64_t slots, int32_t planes) : pool_(pool) {
  const int64_t rows = ceil_div(slots, kTileSlots);
  const int64_t words = std::min<int64_t>(round_up(words_for(slots), pool.machine().traits().word_granule), kTileWords);
  cells_ = pool.cleared_cells(job, saturating_product(rows, planes + int64_t{1}));
  entry_ = pool.tables_.insert(pool.tables_.end(), {cells_.get(), rows, planes, static_cast<int32_t>(words)});
}

// Clearing costs a GPU a launch, so small tables share one.
MachineArray<Bit> TilePool::cleared_cells(const Job& job, int64_t count) {
  if (count > cleared_count_) {
    const bool shares = machine_->traits().is_gpu && count <= kMostCellsThatShare;
    const int64_t cells = shares ? kTablesClearedAtOnce * count : count;
    MachineArray<Bit> cleared = machine_->allocate<Bit>(job, cells);
    machine_->clear(job, cleared.get(), cells * int64_t{sizeof(Bit)});
    if (!shares) return cleared;
    cleared_ = std::move(cleared);
    cleared_count_ = cells;
  }
  cleared_count_ -= count;
  return {cleared_, cleared_.get() + cleared_count_};
}

MachineArray<uint32_t> TilePool::allocate_scratch(const Job& job, const Kernel& kernel, Launch& launch) {
  // A whole number of cache lines, so that no two workers share one.
  launch.scratch_words =
      round_up(std::visit([](const auto& one) { return one.stack_words() + one.scratch_words(); }, kernel), 32);
  if (launch.scratch_words <= machine_->traits().scratch_words_on_chip) return nullptr;
  MachineArray<uint32_t> scratch = machine_->allocate<uint32_t>(job, launch.scratch_words * launch.workers);
  launch.scratch = scratch.get();
  return scratch;
}

void TilePool::run(const Job& job, const Kernel& kernel, int64_t tasks, int64_t cost, Parcel& parcel) {
  if (tasks == 0) return;
  const int64_t reserve = appetite_ * machine_->traits().reserve_factor;
  if (slabs_.empty() || free_end_ - free_begin_ < reserve / 2) make_room(job, reserve);

  Launch launch{.tasks = tasks, .workers = machine_->workers_for(job, tasks, cost)};
  const MachineArray<uint32_t> scratch = allocate_scratch(job, kernel, launch);
  const MachineArray<uint8_t> finished = for_finished_.borrow(job, *machine_, tasks);
  Parcel::Progress* const progress = parcel.sent(Parcel::kProgress);
  launch.finished = finished.get();
  launch.unfinished = &progress->unfinished;

  for (int64_t waiting = tasks, consumed = 0;;) {
    const int64_t offered = free_end_ - free_begin_;
    launch.pool = {sent_slabs_.get(), free_tiles_.get() + free_begin_, offered, &progress->taken};
    free_begin_ = free_end_;  // If the launch fails, any of them may be in a table.
    machine_->launch(job, kernel, launch, cost);
    parcel.fetch(job, *machine_);
    const auto [taken, unfinished] = parcel.fetched(Parcel::kProgress)[0];
    free_begin_ -= offered - std::min(taken, offered);
    appetite_ = std::max(std::min(taken, offered), appetite_ - appetite_ / 16);
    if (unfinished == 0) return;

    const bool is_stuck = unfinished == waiting;
    if (!is_stuck) consumed += offered;
    waiting = unfinished;
    make_room(job, is_stuck ? 2 * offered : 0);
    if (is_stuck && free_end_ <= offered) {
      // Fewer workers hold fewer tiles at once. If one cannot finish a task, what is held in reserve must go too.
      if (launch.workers == 1) {
        const int64_t per_task = consumed / std::max<int64_t>(tasks - unfinished, 1);
        grow(job, round_up(std::max<int64_t>(per_task * unfinished, 1), kSlabTiles));
      }
      launch.workers = (launch.workers + 1) / 2;
    }
    machine_->clear(job, progress, sizeof *progress);
    launch.is_retry = true;
  }
}

void TilePool::queue(const Job& job, const Kernel& kernel, int64_t tasks, int64_t cost, Parcel& parcel) {
  if (!machine_->traits().is_gpu || tasks == 0 || tasks > free_end_ - free_begin_) {
    return run(job, kernel, tasks, cost, parcel);
  }
  Launch launch{.tasks = tasks, .workers = machine_->workers_for(job, tasks, cost)};
  const MachineArray<uint32_t> scratch = allocate_scratch(job, kernel, launch);
  launch.pool = {sent_slabs_.get(), free_tiles_.get() + free_begin_, tasks, &parcel.sent(Parcel::kProgress)->taken};
  free_begin_ += tasks;  // The next collection finds those that were not taken.
  machine_->launch(job, kernel, launch, cost);
}

void TilePool::queue(const Job& job, const Kernel& kernel, int64_t tasks, int64_t cost) {
  Parcel parcel;
  parcel.send(job, *this);
  queue(job, kernel, tasks, cost, parcel);
}

void TilePool::queue_reading(const Job& job, const Kernel& kernel, int64_t tasks, int64_t cost) {
  if (tasks == 0) return;
  const Launch launch{.pool = {sent_slabs_.get()}, .tasks = tasks, .workers = machine_->workers_for(job, tasks, cost)};
  machine_->launch(job, kernel, launch, cost);
}

void TilePool::collect(const Job& job) {
  free_begin_ = free_end_ = 0;
  Parcel parcel;
  const auto free_count = parcel.reserve<int64_t>(1);
  parcel.send(job, *this);
  const MachineArray<uint32_t> marks = machine_->allocate<uint32_t>(job, capacity() / 32);
  machine_->clear(job, marks.get(), capacity() / 8);
  for (const TableView& table : tables_) {
    queue_reading(job, MarkKernel{{}, table, marks.get()}, table.rows, 1 + table.planes / 64);
  }
  queue_reading(job, SweepKernel{{}, marks.get(), free_tiles_.get(), parcel.sent(free_count)}, std::ssize(slabs_),
                kSlabCost);
  parcel.fetch(job, *machine_);
  free_end_ = parcel.fetched(free_count)[0];
}

// Aims for `wanted` free tiles, and for enough that collections stay rare, as far as memory allows.
void TilePool::make_room(const Job& job, int64_t wanted) {
  if (!slabs_.empty()) collect(job);
  const int64_t in_use = capacity() - free_end_;
  wanted = std::max({wanted, in_use / 16, machine_->traits().least_tiles - 1});
  if (free_end_ >= wanted) return;
  // An eighth is left for tables and the like.
  const int64_t allowed = machine_->available(job) / 8 * 7 / (kSlabTiles * kTileBytes) * kSlabTiles;
  const int64_t tiles = std::min(round_up(wanted + wanted / 4 - free_end_, kSlabTiles), allowed);
  if (tiles > 0 || slabs_.empty()) grow(job, std::max(tiles, kSlabTiles));
}

void TilePool::grow(const Job& job, int64_t tiles) {
  const MachineArray<uint64_t> block = machine_->allocate<uint64_t>(job, tiles * kTileWords);
  if (capacity() + tiles > kMostTiles) fail(GPUALGO_OUT_OF_MEMORY, "the planes need more than {} tiles", kMostTiles);
  if (slabs_.empty()) machine_->clear(job, block.get(), kTileBytes);
  std::vector<uint64_t*> slabs = slabs_;
  for (int64_t tile = 0; tile < tiles; tile += kSlabTiles) slabs.push_back(block.get() + tile * kTileWords);
  MachineArray<uint64_t*> sent_slabs = machine_->allocate<uint64_t*>(job, std::ssize(slabs));
  machine_->copy_in(job, sent_slabs.get(), slabs.data(), static_cast<int64_t>(slabs.size() * sizeof(uint64_t*)));
  MachineArray<uint32_t> free_tiles = machine_->allocate<uint32_t>(job, capacity() + tiles);
  blocks_.push_back(block);

  slabs_ = std::move(slabs);
  sent_slabs_ = std::move(sent_slabs);
  free_tiles_ = std::move(free_tiles);
  collect(job);
}

}  // namespace gpualgo::ps
