// The tiles of one machine, the tables that keep them alive, and launches that make room when tiles run out.
#pragma once

#include <cstddef>
#include <cstring>
#include <list>
#include <span>
#include <vector>

#include "ps/stores/tiles/machine.hpp"

namespace gpualgo::ps {

// Memory that launches use in turn, since each allocation on a GPU adds to the time between them.
class ReusedArray {
 public:
  // A new array only if the last is too small or still held.
  MachineArray<uint8_t> borrow(const Job& job, Machine& machine, int64_t bytes);

 private:
  MachineArray<uint8_t> array_;
  int64_t bytes_ = 0;
};

class TilePool;

// The small arrays of one launch, sent to the machine in one copy, and its results, fetched in another.
class Parcel {
 public:
  template <class T>
  struct Ticket {
    size_t offset;
    size_t count;
  };

  struct Progress {
    int64_t taken;
    int64_t unfinished;
  };

  Parcel() { reserve<Progress>(1); }

  // Zeros for the kernel to add to. These come before any add().
  template <class T>
  Ticket<T> reserve(size_t count) {
    const Ticket<T> ticket = extend<T>(count);
    result_bytes_ = bytes_.size();
    return ticket;
  }
  template <class T>
  Ticket<T> add(std::span<const T> values) {
    const Ticket<T> ticket = extend<T>(values.size());
    if (!values.empty()) std::memcpy(bytes_.data() + ticket.offset, values.data(), values.size_bytes());
    return ticket;
  }

  void send(const Job& job, TilePool& pool);
  void fetch(const Job& job, Machine& machine) { machine.copy_out(job, bytes_.data(), sent_.get(), result_bytes_); }

  template <class T>
  T* sent(Ticket<T> ticket) const {
    return reinterpret_cast<T*>(sent_.get() + ticket.offset);
  }
  template <class T>
  std::vector<T> fetched(Ticket<T> ticket) const {
    std::vector<T> values(ticket.count);
    if (!values.empty()) std::memcpy(values.data(), bytes_.data() + ticket.offset, values.size() * sizeof(T));
    return values;
  }

  static constexpr Ticket<Progress> kProgress{0, 1};

 private:
  template <class T>
  Ticket<T> extend(size_t count) {
    constexpr int64_t kCacheLine = 64;
    const auto offset = static_cast<size_t>(round_up(std::ssize(bytes_), kCacheLine));
    bytes_.resize(offset + count * sizeof(T));
    return {offset, count};
  }

  std::vector<std::byte> bytes_;
  size_t result_bytes_ = 0;
  MachineArray<uint8_t> sent_;
};

class TilePool {
 public:
  // Its tiles stay for as long as it does. It starts with every cell false.
  class Table {
   public:
    Table(const Job& job, TilePool& pool, int64_t slots, int32_t planes);
    Table(const Table&) = delete;
    Table& operator=(const Table&) = delete;
    ~Table() { pool_.tables_.erase(entry_); }

    const TableView& view() const { return *entry_; }

   private:
    TilePool& pool_;
    MachineArray<Bit> cells_;
    std::list<TableView>::iterator entry_;
  };

  explicit TilePool(std::unique_ptr<Machine> machine) : machine_(std::move(machine)) {}

  Machine& machine() const { return *machine_; }
  MachineArray<uint8_t> parcel_room(const Job& job, int64_t bytes) {
    return for_parcels_.borrow(job, *machine_, bytes);
  }

  // Returns once every task is done, with the parcel's results fetched. `cost` is roughly the tiles a task touches.
  void run(const Job& job, const Kernel& kernel, int64_t tasks, int64_t cost, Parcel& parcel);
  // For a kernel that has no results and makes at most one tile a task. It waits only if tiles could run out.
  void queue(const Job& job, const Kernel& kernel, int64_t tasks, int64_t cost, Parcel& parcel);
  void queue(const Job& job, const Kernel& kernel, int64_t tasks, int64_t cost);
  // For a kernel that makes no tiles.
  void queue_reading(const Job& job, const Kernel& kernel, int64_t tasks, int64_t cost);

 private:
  MachineArray<Bit> cleared_cells(const Job& job, int64_t count);
  MachineArray<uint32_t> allocate_scratch(const Job& job, const Kernel& kernel, Launch& launch);
  void make_room(const Job& job, int64_t wanted);
  void grow(const Job& job, int64_t tiles);
  void collect(const Job& job);
  int64_t capacity() const { return std::ssize(slabs_) * kSlabTiles; }

  std::unique_ptr<Machine> machine_;
  std::list<TableView> tables_;
  std::vector<MachineArray<uint64_t>> blocks_;
  std::vector<uint64_t*> slabs_;
  MachineArray<uint64_t*> sent_slabs_;
  MachineArray<uint32_t> free_tiles_;
  int64_t free_begin_ = 0;
  int64_t free_end_ = 0;
  MachineArray<Bit> cleared_;  // Its first `cleared_count_` cells are in no table yet.
  int64_t cleared_count_ = 0;
  ReusedArray for_parcels_;
  ReusedArray for_finished_;
  int64_t appetite_ = 0;  // Tiles that recent launches have taken.
};

}  // namespace gpualgo::ps
