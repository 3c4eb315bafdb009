#include "ps/backends/tiles/pool.hpp"

#include <algorithm>

#include "ps/tuning.hpp"

namespace gpualgo::ps {
namespace {

// Bookkeeping for a row or a slab costs about as much as touching this many tiles.
constexpr int64_t kSlabCost = 8;
constexpr int64_t kMostCellsThatShare = 1 << 16;
constexpr int64_t kTablesClearedAtOnce = 16;
constexpr int64_t kLeastCellsClearedAtOnce = 1 << 15;

// A whole number of cache lines, so that no two workers share one.
template <class OneKernel>
int64_t scratch_words_of(const OneKernel& kernel) {
  return round_up(kernel.stack_words() + kernel.scratch_words(), 32);
}

// The rows take no more tiles than this.
int64_t most_tiles(const RunKernel& kernel) { return kernel.in.rows * kernel.stack_words(); }

}  // namespace

ExecutorArray<uint8_t> ReusedArray::borrow(const Job& job, TileExecutor& executor, int64_t bytes) {
  if (array_.use_count() > 1) return executor.allocate<uint8_t>(job, bytes);
  if (bytes > bytes_) {
    array_ = executor.allocate<uint8_t>(job, bytes);
    bytes_ = bytes;
  }
  return array_;
}

void LaunchArguments::send(const Job& job, TilePool& pool) {
  sent_ = pool.argument_room(job, std::ssize(bytes_));
  pool.executor().copy_in(job, sent_.get(), bytes_.data(), std::ssize(bytes_));
}

void LaunchArguments::make_room_for_results(const Job& job, TilePool& pool) {
  const ExecutorArray<Bit> cells = pool.cleared_cells(job, static_cast<int64_t>(result_bytes_ / sizeof(Bit)));
  sent_ = {cells, reinterpret_cast<uint8_t*>(cells.get())};
  is_direct_ = true;
}

DirectRun LaunchArguments::direct_run(bool is_awaited) {
  return {.inputs = std::span(bytes_).subspan(result_bytes_ / kCacheLine * kCacheLine),
          .results = sent_.get(),
          .fetched = std::span(bytes_).first(is_awaited ? result_bytes_ : 0),
          .arrivals = &sent(kProgress)->arrivals};
}

TilePool::Table::Table(const Job& job, TilePool& pool, int64_t slots, int32_t planes) : pool_(pool) {
  const int64_t rows = ceil_div(slots, kTileSlots);
  const int64_t words =
      std::min<int64_t>(round_up(words_for(slots), pool.executor().traits().word_granule), kTileWords);
  cells_ = pool.cleared_cells(job, saturating_product(rows, planes + int64_t{1}));
  entry_ = pool.tables_.insert(pool.tables_.end(), {cells_.get(), rows, planes, static_cast<int32_t>(words)});
}

// Clearing costs a GPU a launch, so small tables share one.
ExecutorArray<Bit> TilePool::cleared_cells(const Job& job, int64_t count) {
  count = saturating_sum(count, count % 2);  // Results are 64 bits wide.
  if (count > cleared_count_) {
    const bool shares = executor_->traits().is_gpu && count <= kMostCellsThatShare;
    const int64_t cells = shares ? std::max(kTablesClearedAtOnce * count, kLeastCellsClearedAtOnce) : count;
    ExecutorArray<Bit> cleared = executor_->allocate<Bit>(job, cells);
    executor_->clear(job, cleared.get(), cells * int64_t{sizeof(Bit)});
    if (!shares) return cleared;
    cleared_ = std::move(cleared);
    cleared_count_ = cells;
  }
  cleared_count_ -= count;
  return {cleared_, cleared_.get() + cleared_count_};
}

ExecutorArray<uint32_t> TilePool::allocate_scratch(const Job& job, const Kernel& kernel, Launch& launch) {
  launch.scratch_words = std::visit([](const auto& one) { return scratch_words_of(one); }, kernel);
  if (launch.scratch_words <= executor_->traits().scratch_words_on_chip) return nullptr;
  ExecutorArray<uint32_t> scratch = executor_->allocate<uint32_t>(job, launch.scratch_words * launch.workers);
  launch.scratch = scratch.get();
  return scratch;
}

void TilePool::run(const Job& job, const Kernel& kernel, int64_t tasks, int64_t cost, LaunchArguments& arguments) {
  if (tasks == 0) return;
  const int64_t reserve = recent_demand_ * executor_->traits().reserve_factor;
  if (slabs_.empty() || free_end_ - free_begin_ < reserve / 2) make_room(job, reserve);

  Launch launch{.tasks = tasks, .workers = executor_->workers_for(job, tasks, cost)};
  const ExecutorArray<uint32_t> scratch = allocate_scratch(job, kernel, launch);
  const ExecutorArray<uint8_t> finished = for_finished_.borrow(job, *executor_, tasks);
  LaunchArguments::Progress* const progress = arguments.sent(LaunchArguments::kProgress);
  launch.finished = finished.get();
  launch.unfinished = &progress->unfinished;

  for (int64_t waiting = tasks, consumed = 0;;) {
    const int64_t offered = free_end_ - free_begin_;
    launch.pool = {sent_slabs_.get(), free_tiles_.get() + free_begin_, offered, &progress->taken};
    free_begin_ = free_end_;  // If the launch fails, any offered tile may be in a table.
    executor_->launch(job, kernel, launch, cost);
    arguments.fetch(job, *executor_);
    const auto [taken, unfinished, arrivals] = arguments.fetched(LaunchArguments::kProgress)[0];
    free_begin_ -= offered - std::min(taken, offered);
    recent_demand_ = std::max(std::min(taken, offered), recent_demand_ - recent_demand_ / 16);
    if (unfinished == 0) return;

    const bool is_stuck = unfinished == waiting;
    if (!is_stuck) consumed += offered;
    waiting = unfinished;
    make_room(job, is_stuck ? 2 * offered : 0);
    if (is_stuck && free_end_ <= offered) {
      // Fewer workers hold fewer tiles at once. If a single worker cannot finish a task, the pool must grow.
      if (launch.workers == 1) {
        const int64_t per_task = consumed / std::max<int64_t>(tasks - unfinished, 1);
        grow(job, round_up(std::max<int64_t>(per_task * unfinished, 1), kSlabTiles));
      }
      launch.workers = (launch.workers + 1) / 2;
    }
    executor_->clear(job, progress, sizeof *progress);
    launch.is_retry = true;
  }
}

bool TilePool::suits_direct_run(const TableView& in, int32_t gates) const {
  const TileExecutor::Traits& traits = executor_->traits();
  const RunKernel kernel{.in = in, .gate_count = gates};
  return in.rows > 0 && in.rows <= traits.most_direct_rows && most_tiles(kernel) <= kMostTilesOfDirectRun &&
         scratch_words_of(kernel) <= traits.scratch_words_on_chip;
}

bool TilePool::make_room_for_direct_run(const Job& job, const TableView& in, int32_t gates) {
  const int64_t tiles = most_tiles({.in = in, .gate_count = gates});
  // A pool that could not reach its usual size would be collected for every run.
  if (free_end_ - free_begin_ < tiles && capacity() >= executor_->traits().least_tiles) make_room(job, 0);
  return free_end_ - free_begin_ >= tiles;
}

void TilePool::run_directly(const Job& job, const RunKernel& kernel, LaunchArguments& arguments) {
  const int64_t offered = most_tiles(kernel);
  const Launch launch{.pool = {sent_slabs_.get(), free_tiles_.get() + free_begin_, offered,
                               &arguments.sent(LaunchArguments::kProgress)->taken},
                      .tasks = kernel.in.rows,
                      .workers = static_cast<int32_t>(kernel.in.rows),
                      .scratch_words = scratch_words_of(kernel)};
  const bool has_late_gates = kernel.schedule.late_gates > 0;
  free_begin_ += offered;  // After late gates, the next collection finds the tiles that were not taken.
  executor_->run_directly(job, kernel, launch, arguments.direct_run(kernel.is_awaited()));
  if (!has_late_gates)
    free_begin_ -= offered - std::min(arguments.fetched(LaunchArguments::kProgress)[0].taken, offered);
}

void TilePool::queue(const Job& job, const Kernel& kernel, int64_t tasks, int64_t cost, LaunchArguments& arguments) {
  if (!executor_->traits().is_gpu || tasks == 0 || tasks > free_end_ - free_begin_) {
    return run(job, kernel, tasks, cost, arguments);
  }
  Launch launch{.tasks = tasks, .workers = executor_->workers_for(job, tasks, cost)};
  const ExecutorArray<uint32_t> scratch = allocate_scratch(job, kernel, launch);
  launch.pool = {sent_slabs_.get(), free_tiles_.get() + free_begin_, tasks,
                 &arguments.sent(LaunchArguments::kProgress)->taken};
  free_begin_ += tasks;  // The next collection finds the tiles that were not taken.
  executor_->launch(job, kernel, launch, cost);
}

void TilePool::queue(const Job& job, const Kernel& kernel, int64_t tasks, int64_t cost) {
  LaunchArguments arguments;
  arguments.send(job, *this);
  queue(job, kernel, tasks, cost, arguments);
}

void TilePool::queue_reading(const Job& job, const Kernel& kernel, int64_t tasks, int64_t cost) {
  if (tasks == 0) return;
  const Launch launch{.pool = {sent_slabs_.get()}, .tasks = tasks, .workers = executor_->workers_for(job, tasks, cost)};
  executor_->launch(job, kernel, launch, cost);
}

void TilePool::collect(const Job& job) {
  free_begin_ = free_end_ = 0;
  LaunchArguments arguments;
  const auto free_count = arguments.reserve<int64_t>(1);
  arguments.send(job, *this);
  const ExecutorArray<uint32_t> marks = executor_->allocate<uint32_t>(job, capacity() / 32);
  executor_->clear(job, marks.get(), capacity() / 8);
  for (const TableView& table : tables_) {
    queue_reading(job, MarkKernel{{}, table, marks.get()}, table.rows, 1 + table.planes / 64);
  }
  queue_reading(job, SweepKernel{{}, marks.get(), free_tiles_.get(), arguments.sent(free_count)}, std::ssize(slabs_),
                kSlabCost);
  arguments.fetch(job, *executor_);
  free_end_ = arguments.fetched(free_count)[0];
}

// Aims for `wanted` free tiles, and for enough that collections stay rare, as far as memory allows.
void TilePool::make_room(const Job& job, int64_t wanted) {
  if (!slabs_.empty()) collect(job);
  const int64_t in_use = capacity() - free_end_;
  wanted = std::max({wanted, in_use / 16, executor_->traits().least_tiles - 1});
  if (free_end_ >= wanted) return;
  // An eighth is left for tables and the like.
  const int64_t allowed = executor_->available(job) / 8 * 7 / (kSlabTiles * kTileBytes) * kSlabTiles;
  const int64_t tiles = std::min(round_up(wanted + wanted / 4 - free_end_, kSlabTiles), allowed);
  if (tiles > 0 || slabs_.empty()) grow(job, std::max(tiles, kSlabTiles));
}

void TilePool::grow(const Job& job, int64_t tiles) {
  const ExecutorArray<uint64_t> block = executor_->allocate<uint64_t>(job, tiles * kTileWords);
  if (capacity() + tiles > kMostTiles) fail(GPUALGO_OUT_OF_MEMORY, "the planes need more than {} tiles", kMostTiles);
  if (slabs_.empty()) executor_->clear(job, block.get(), kTileBytes);
  std::vector<uint64_t*> slabs = slabs_;
  for (int64_t tile = 0; tile < tiles; tile += kSlabTiles) slabs.push_back(block.get() + tile * kTileWords);
  ExecutorArray<uint64_t*> sent_slabs = executor_->allocate<uint64_t*>(job, std::ssize(slabs));
  executor_->copy_in(job, sent_slabs.get(), slabs.data(), static_cast<int64_t>(slabs.size() * sizeof(uint64_t*)));
  ExecutorArray<uint32_t> free_tiles = executor_->allocate<uint32_t>(job, capacity() + tiles);
  blocks_.push_back(block);

  slabs_ = std::move(slabs);
  sent_slabs_ = std::move(sent_slabs);
  free_tiles_ = std::move(free_tiles);
  collect(job);
}

}  // namespace gpualgo::ps
