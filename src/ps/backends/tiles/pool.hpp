// The tiles of one executor, the tables that keep them alive, and launches that make room when tiles run out.
#pragma once

#include <cstddef>
#include <cstring>
#include <list>
#include <span>
#include <vector>

#include "ps/backends/tiles/executor.hpp"

namespace gpualgo::ps {

// Memory that launches use in turn, since each allocation on a GPU adds to the time between them.
class ReusedArray {
 public:
  // Allocates only if the last array is too small or still in use.
  ExecutorArray<uint8_t> borrow(const Job& job, TileExecutor& executor, int64_t bytes);

 private:
  ExecutorArray<uint8_t> array_;
  int64_t bytes_ = 0;
};

class TilePool;

// The small arrays of one launch. They are sent to the executor in one copy, and the results are fetched in another.
class LaunchArguments {
 public:
  template <class T>
  struct Field {
    size_t offset;
    size_t count;
  };

  struct Progress {
    int64_t taken;
    int64_t unfinished;
    uint32_t arrivals;
  };

  explicit LaunchArguments(size_t expected_bytes = 0) {
    bytes_.reserve(expected_bytes);
    reserve<Progress>(1);
  }

  // Reserves zeroed results for the kernel to add to. Reserve all of them before any add().
  template <class T>
  Field<T> reserve(size_t count) {
    const Field<T> field = extend<T>(count);
    result_bytes_ = bytes_.size();
    return field;
  }
  template <class T>
  Field<T> add(std::span<const T> values) {
    const Field<T> field = extend<T>(values.size());
    if (!values.empty()) std::memcpy(bytes_.data() + field.offset, values.data(), values.size_bytes());
    return field;
  }

  void send(const Job& job, TilePool& pool);
  // Takes the place of send() for a direct run. The inputs stay on the host.
  void make_room_for_results(const Job& job, TilePool& pool);
  DirectRun direct_run(bool is_awaited);
  void fetch(const Job& job, TileExecutor& executor) {
    executor.copy_out(job, bytes_.data(), sent_.get(), result_bytes_);
  }

  template <class T>
  T* sent(Field<T> field) const {
    return reinterpret_cast<T*>(sent_.get() + field.offset);
  }
  template <class T>
  const T* input(Field<T> field) const {
    return is_direct_ ? reinterpret_cast<const T*>(bytes_.data() + field.offset) : sent(field);
  }
  template <class T>
  std::vector<T> fetched(Field<T> field) const {
    std::vector<T> values(field.count);
    if (!values.empty()) std::memcpy(values.data(), bytes_.data() + field.offset, values.size() * sizeof(T));
    return values;
  }

  static constexpr Field<Progress> kProgress{0, 1};
  static constexpr int64_t kCacheLine = 64;

 private:
  template <class T>
  Field<T> extend(size_t count) {
    const auto offset = static_cast<size_t>(round_up(std::ssize(bytes_), kCacheLine));
    bytes_.resize(offset + count * sizeof(T));
    return {offset, count};
  }

  std::vector<std::byte> bytes_;
  size_t result_bytes_ = 0;
  ExecutorArray<uint8_t> sent_;
  bool is_direct_ = false;
};

class TilePool {
 public:
  // A table keeps its tiles alive. It starts with every cell false.
  class Table {
   public:
    Table(const Job& job, TilePool& pool, int64_t slots, int32_t planes);
    Table(const Table&) = delete;
    Table& operator=(const Table&) = delete;
    ~Table() { pool_.tables_.erase(entry_); }

    const TableView& view() const { return *entry_; }

   private:
    TilePool& pool_;
    ExecutorArray<Bit> cells_;
    std::list<TableView>::iterator entry_;
  };

  explicit TilePool(std::unique_ptr<TileExecutor> executor) : executor_(std::move(executor)) {}

  TileExecutor& executor() const { return *executor_; }
  ExecutorArray<uint8_t> argument_room(const Job& job, int64_t bytes) {
    return for_arguments_.borrow(job, *executor_, bytes);
  }

  // Returns once every task is done, with the arguments' results fetched. `cost` is roughly the tiles a task touches.
  void run(const Job& job, const Kernel& kernel, int64_t tasks, int64_t cost, LaunchArguments& arguments);
  // A direct run sets aside a tile for every gate of every row, so it never has to be repeated.
  bool suits_direct_run(const TableView& in, int32_t gates) const;
  // False if memory is too short.
  bool make_room_for_direct_run(const Job& job, const TableView& in, int32_t gates);
  // Returns with the results fetched, if the kernel is awaited.
  void run_directly(const Job& job, const RunKernel& kernel, LaunchArguments& arguments);
  // For a kernel that has no results and makes at most one tile a task. It waits only if tiles could run out.
  void queue(const Job& job, const Kernel& kernel, int64_t tasks, int64_t cost, LaunchArguments& arguments);
  void queue(const Job& job, const Kernel& kernel, int64_t tasks, int64_t cost);
  // For a kernel that makes no tiles.
  void queue_reading(const Job& job, const Kernel& kernel, int64_t tasks, int64_t cost);

  ExecutorArray<Bit> cleared_cells(const Job& job, int64_t count);

 private:
  ExecutorArray<uint32_t> allocate_scratch(const Job& job, const Kernel& kernel, Launch& launch);
  void make_room(const Job& job, int64_t wanted);
  void grow(const Job& job, int64_t tiles);
  void collect(const Job& job);
  int64_t capacity() const { return std::ssize(slabs_) * kSlabTiles; }

  std::unique_ptr<TileExecutor> executor_;
  std::list<TableView> tables_;
  std::vector<ExecutorArray<uint64_t>> blocks_;
  std::vector<uint64_t*> slabs_;
  ExecutorArray<uint64_t*> sent_slabs_;
  ExecutorArray<uint32_t> free_tiles_;
  int64_t free_begin_ = 0;
  int64_t free_end_ = 0;
  ExecutorArray<Bit> cleared_;  // Its first `cleared_count_` cells are in no table yet.
  int64_t cleared_count_ = 0;
  ReusedArray for_arguments_;
  ReusedArray for_finished_;
  int64_t recent_demand_ = 0;  // Tiles that recent launches have taken.
};

}  // namespace gpualgo::ps
