// The table of a population's planes, and the launches that run programs on it.
#pragma once

#include <memory>
#include <optional>
#include <vector>

#include "ps/backends/tiles/pool.hpp"

namespace gpualgo::ps {

class PlaneTable {
 public:
  struct Run;

  // Every cell is false.
  PlaneTable(const Job& job, TilePool& pool, int64_t slots, int32_t planes);
  // The same, for planes that come from those of `source` by moving members.
  PlaneTable(const Job& job, const PlaneTable& source, int64_t slots, int32_t planes);

  int64_t slots() const { return slots_; }
  const TableView& view() const { return table_->view(); }
  // A GPU may still be making the kept planes on return.
  Run run(const Job& job, const GateProgram& program) const;

 private:
  bool may_stage(const GateProgram& program) const;
  Run launch(const Job& job, const GateProgram& program, int32_t late_gates) const;

  TilePool* pool_;
  int64_t slots_;
  std::unique_ptr<TilePool::Table> table_;
  // Since the host last learnt of every plane whether it is constant: the programs, and the planes there were then.
  int32_t staged_runs_ = 0;
  int32_t checked_planes_;
};

struct PlaneTable::Run {
  std::optional<PlaneTable> kept;
  std::vector<ValueSet> value_sets;
  std::vector<Count> counts;
};

}  // namespace gpualgo::ps
