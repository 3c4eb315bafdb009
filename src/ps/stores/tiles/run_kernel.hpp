// Runs a whole program on one row of a table.
//
// Mapping:   one task for each row; the first lane folds gates until one needs computing, which all lanes then do.
// Invariant: a tile that the task made is freed with the last use of any gate that refers to it.
// Cost:      a few scalar operations for a folded gate; up to four tiles read and one written for any other.
#pragma once

#include "ps/random.hpp"
#include "ps/stores/tiles/tile.hpp"

namespace gpualgo::ps {

struct RunKernel {
  TableView in;
  TableView out;
  const Gate* gates;
  const uint32_t* uses;  // By gate: as an operand, kept or counted.
  int32_t gate_count;
  const Bit* kept;
  Spread* spreads;
  const Census* counted;
  int64_t* counts;
  int32_t census_count;

  GPUALGO_HOST_DEVICE int64_t stack_words() const { return gate_count + int64_t{kSpareTiles}; }
  GPUALGO_HOST_DEVICE int64_t scratch_words() const { return 1 + in.planes + 3 * int64_t{gate_count}; }

  template <class Team>
  GPUALGO_HOST_DEVICE bool operator()(Team& worker, int64_t row) const {
    using Lanes = typename Team::Lanes;
    const Bit* const cells = in.row(row);
    const Bit alive = cells[0];
    if (alive == kFalse) return true;
    Registers<Team> registers(*this, worker);
    for (int i = Lanes::lane(); i <= in.planes; i += Lanes::kCount) registers.values[i] = i == 0 ? kFalse : cells[i];
    Lanes::synchronize();

    for (int32_t next = 0;; ++next) {
      Gate gate{};
      if (Team::leads()) next = registers.fold_from(next, gate);
      next = static_cast<int32_t>(Lanes::broadcast(next));
      if (next == gate_count) break;
      gate = {Lanes::broadcast(gate.condition), Lanes::broadcast(gate.then), Lanes::broadcast(gate.otherwise)};
      const Bit tile = compute(worker, gate, alive, row);
      if (tile == kNoBit) return false;
      if (Team::leads()) registers.assign(next, tile, is_constant(tile) ? kNoMaker : next);
    }
    Lanes::synchronize();
    keep<Lanes>(registers.values, row);
    count(worker, registers.values, alive);
    return true;
  }

 private:
  static constexpr uint32_t kNoMaker = UINT32_MAX;

  template <class Team>
  struct Registers {
    const RunKernel& kernel;
    Team& worker;
    Bit* values;        // By index of the program.
    uint32_t* makers;   // By gate: the gate that made its tile, if one did.
    uint32_t* pending;  // By gate that made a tile: uses to come.

    GPUALGO_HOST_DEVICE Registers(const RunKernel& run, Team& team)
        : kernel(run),
          worker(team),
          values(team.scratch()),
          makers(values + 1 + run.in.planes + run.gate_count),
          pending(makers + run.gate_count) {}

    GPUALGO_HOST_DEVICE uint32_t maker_of(Bit operand) const {
      const int64_t gate = int64_t{index_of(operand)} - 1 - kernel.in.planes;
      return gate < 0 ? kNoMaker : makers[gate];
    }

    GPUALGO_HOST_DEVICE void use(Bit operand) {
      const uint32_t maker = maker_of(operand);
      if (maker != kNoMaker && --pending[maker] == 0) worker.release(values[index_of(operand)]);
    }

    GPUALGO_HOST_DEVICE void assign(uint32_t gate, Bit tile, uint32_t maker) {
      values[1 + kernel.in.planes + gate] = tile;
      makers[gate] = maker;
      if (maker != kNoMaker) pending[maker] = (maker == gate ? 0 : pending[maker]) + kernel.uses[gate];
      const Gate& operands = kernel.gates[gate];
      if (is_random(operands)) return;
      use(operands.condition);
      use(operands.then);
      use(operands.otherwise);
    }

    // Returns the first gate from `next` on that must be computed, with its tiles in `open`.
    GPUALGO_HOST_DEVICE int32_t fold_from(int32_t next, Gate& open) {
      for (; next < kernel.gate_count; ++next) {
        const Gate operands = open = kernel.gates[next];
        if (is_random(operands)) break;
        open = {look_up(values, operands.condition), look_up(values, operands.then),
                look_up(values, operands.otherwise)};
        const Bit tile = fold(open);
        if (tile == kNoBit) break;
        const Bit source = index_of(tile) == index_of(open.condition) ? operands.condition
                           : tile == open.then                        ? operands.then
                                                                      : operands.otherwise;
        assign(next, tile, is_constant(tile) ? kNoMaker : maker_of(source));
      }
      return next;
    }
  };

  template <class Team>
  GPUALGO_HOST_DEVICE Bit compute(Team& worker, Gate gate, Bit alive, int64_t row) const {
    if (is_random(gate)) {
      const uint64_t key = key_of(gate);
      return worker.make_tile(in.words, alive, [=](int word) { return random_word(key, row * kTileWords + word); });
    }
    const Bit sign = normalize(gate);
    const uint64_t* const condition = worker.view(gate.condition).words;
    const TileView then = worker.view(gate.then);
    const uint64_t* const otherwise = worker.view(gate.otherwise).words;
    const Bit tile = worker.make_tile(in.words, alive, [=](int word) {
      return (condition[word] & then[word]) | (~condition[word] & otherwise[word]);
    });
    return tile == kNoBit ? kNoBit : tile ^ sign;
  }

  template <class Lanes>
  GPUALGO_HOST_DEVICE void keep(const Bit* values, int64_t row) const {
    if (out.planes == 0) return;
    Bit* const cells = out.row(row);
    if (Lanes::lane() == 0) cells[0] = in.row(row)[0];
    for (int i = Lanes::lane(); i < out.planes; i += Lanes::kCount) {
      const Bit tile = cells[i + 1] = look_up(values, kept[i]);
      Lanes::atomic_or(&spreads[i], (tile != kFalse ? kSomeSet : 0) | (tile != kTrue ? kSomeClear : 0));
    }
  }

  template <class Team>
  GPUALGO_HOST_DEVICE void count(Team& worker, const Bit* values, Bit alive) const {
    using Lanes = typename Team::Lanes;
    for (int i = 0; i < census_count; ++i) {
      const int64_t members =
          worker.count(in.words, look_up(values, counted[i].bit), look_up(values, counted[i].within), alive);
      if (Team::leads() && members > 0) Lanes::atomic_add(&counts[i], members);
    }
  }
};

}  // namespace gpualgo::ps
