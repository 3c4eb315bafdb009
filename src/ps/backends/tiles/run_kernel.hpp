// Runs a whole program on one row of a table.
//
// Mapping:   one task for each row, which goes through the gates in order. A GPU has RowBlock instead.
// Invariant: a tile that the task made is freed with the last use of any gate that refers to it.
// Cost:      a few scalar operations for a folded gate; up to four tiles read and one written for any other.
#pragma once

#include <cstddef>

#include "ps/backends/tiles/schedule.hpp"
#include "ps/backends/tiles/tile.hpp"
#include "ps/planes/random.hpp"

namespace gpualgo::ps {

inline constexpr uint32_t kNoMaker = UINT32_MAX;

// Which of a gate's operands it passed on, when their `tiles` folded to `tile`.
GPUALGO_HOST_DEVICE constexpr Bit source_of(Bit tile, const Gate& tiles, const Gate& operands) {
  if (is_constant(tile)) return tile;
  if (index_of(tile) == index_of(tiles.condition)) return operands.condition;
  return tile == tiles.then ? operands.then : operands.otherwise;
}

struct RunKernel {
  TableView in;
  TableView out;
  const Gate* gates;
  const uint32_t* uses;   // By gate: as an operand, kept or counted.
  ScheduleView schedule;  // Only for a GPU.
  int32_t gate_count;
  const Bit* kept;
  ValueSet* value_sets;
  const CountQuery* counted;
  int64_t* counts;
  int32_t query_count;

  GPUALGO_HOST_DEVICE int64_t stack_words() const { return gate_count + int64_t{kSpareTiles}; }
  GPUALGO_HOST_DEVICE int64_t scratch_words() const { return 1 + in.planes + 3 * int64_t{gate_count}; }

  // The host has nothing to wait for if it asks for no count and some gates are late.
  GPUALGO_HOST_DEVICE bool is_awaited() const { return query_count > 0 || schedule.late_gates == 0; }

  // This kernel, if the block of memory that holds its program has moved.
  GPUALGO_HOST_DEVICE RunKernel with_inputs_moved(const std::byte* from, const std::byte* to) const {
    RunKernel moved = *this;
    const auto move = [=]<class T>(const T*& array) {
      array = reinterpret_cast<const T*>(to + (reinterpret_cast<const std::byte*>(array) - from));
    };
    move(moved.gates);
    move(moved.uses);
    move(moved.schedule.order);
    move(moved.schedule.links);
    move(moved.schedule.inputs);
    move(moved.kept);
    move(moved.counted);
    return moved;
  }

  // The gate that made an operand's tile, if one did.
  GPUALGO_HOST_DEVICE uint32_t maker_of(const uint32_t* makers, Bit operand) const {
    const int64_t gate = gate_number(operand, in.planes);
    return gate < 0 ? kNoMaker : makers[gate];
  }

  template <class Lanes>
  GPUALGO_HOST_DEVICE void keep_plane(const Bit* values, int64_t row, int plane) const {
    const Bit tile = out.row(row)[plane + 1] = look_up(values, kept[plane]);
    Lanes::atomic_or(&value_sets[plane], (tile != kFalse ? kSomeSet : 0) | (tile != kTrue ? kSomeClear : 0));
  }

  template <class Team>
  bool operator()(Team& worker, int64_t row) const {
    using Lanes = typename Team::Lanes;
    static_assert(Lanes::kCount == 1);
    const Bit* const cells = in.row(row);
    const Bit alive = cells[0];
    if (alive == kFalse) return true;
    Registers<Team> registers(*this, worker);
    Bit* const values = registers.values;
    for (int i = 0; i <= in.planes; ++i) values[i] = i == 0 ? kFalse : cells[i];

    for (int32_t gate = 0; gate < gate_count; ++gate) {
      const Gate operands = gates[gate];
      Gate tiles = is_random(operands) ? operands : look_up(values, operands);
      if (const Bit tile = is_random(operands) ? kNoBit : fold(tiles); tile != kNoBit) {
        registers.assign(gate, tile, maker_of(registers.makers, source_of(tile, tiles, operands)));
        continue;
      }
      const Bit tile = compute(worker, tiles, alive, row);
      if (tile == kNoBit) return false;
      registers.assign(gate, tile, is_constant(tile) ? kNoMaker : gate);
    }

    if (out.planes > 0) out.row(row)[0] = alive;
    for (int i = 0; i < out.planes; ++i) keep_plane<Lanes>(values, row, i);
    for (int i = 0; i < query_count; ++i) {
      const int64_t members =
          worker.count(in.words, look_up(values, counted[i].bit), look_up(values, counted[i].within), alive);
      if (members > 0) Lanes::atomic_add(&counts[i], members);
    }
    return true;
  }

 private:
  template <class Team>
  struct Registers {
    const RunKernel& kernel;
    Team& worker;
    Bit* values;        // By index of the program.
    uint32_t* makers;   // By gate: the gate that made its tile, if one did.
    uint32_t* pending;  // By gate that made a tile: uses to come.

    Registers(const RunKernel& run, Team& team)
        : kernel(run),
          worker(team),
          values(team.scratch()),
          makers(values + 1 + run.in.planes + run.gate_count),
          pending(makers + run.gate_count) {}

    void use(Bit operand) {
      const uint32_t maker = kernel.maker_of(makers, operand);
      if (maker != kNoMaker && --pending[maker] == 0) worker.release(values[index_of(operand)]);
    }

    void assign(uint32_t gate, Bit tile, uint32_t maker) {
      values[1 + kernel.in.planes + gate] = tile;
      makers[gate] = maker;
      if (maker != kNoMaker) pending[maker] = (maker == gate ? 0 : pending[maker]) + kernel.uses[gate];
      const Gate& operands = kernel.gates[gate];
      if (is_random(operands)) return;
      use(operands.condition);
      use(operands.then);
      use(operands.otherwise);
    }
  };

  template <class Team>
  Bit compute(Team& worker, Gate gate, Bit alive, int64_t row) const {
    if (is_random(gate)) {
      const uint64_t key = key_of(gate);
      return worker.make_tile(in.words, alive, [=](int word) { return random_word(key, row * kTileWords + word); });
    }
    const Bit sign = normalize(gate);
    const uint64_t* const condition = worker.view(gate.condition).words;
    const TileView then = worker.view(gate.then);
    const uint64_t* const otherwise = worker.view(gate.otherwise).words;
    const Bit tile = worker.make_tile(
        in.words, alive, [=](int word) { return select_bits(condition[word], then[word], otherwise[word]); });
    return tile == kNoBit ? kNoBit : tile ^ sign;
  }
};

}  // namespace gpualgo::ps
