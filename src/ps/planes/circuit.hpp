// Boolean expressions over a population's planes. They are simplified as they are built, and computed only on request.
//
//   Circuit circuit(job, planes);
//   Bit both = circuit.both(bit_at(1), negated(bit_at(2)));  // Only records a gate.
//   circuit.materialize(std::span(&both, 1), {});            // Runs the store; `both` now names a plane of the result.
#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "ps/planes/store.hpp"

namespace gpualgo::ps {

class Circuit {
 public:
  // bit_at(1) to bit_at(planes->count()) are the inputs.
  Circuit(const Job& job, PlanesPtr planes);

  Bit select(Bit condition, Bit then, Bit otherwise) {
    Gate gate{condition, then, otherwise};
    const Bit folded = fold(gate);
    return folded != kNoBit ? folded : add_gate(gate);
  }
  Bit both(Bit a, Bit b) { return a < b ? select(a, b, kFalse) : select(b, a, kFalse); }
  Bit either(Bit a, Bit b) { return negated(both(negated(a), negated(b))); }
  Bit differ(Bit a, Bit b) { return a < b ? select(a, negated(b), b) : select(b, negated(a), a); }
  Bit random(uint64_t key);

  // Numbers the members that have `among` set from 0, and marks those numbered [begin, end). Unlike a gate, window()
  // runs the store at once.
  Bit window(Bit among, Count begin, Count end);

  std::vector<Count> count(std::span<const CountQuery> queries);

  // Computes `bits` and rewrites each as a constant or a plane of the result. The result's planes are never null.
  GateResults materialize(std::span<Bit> bits, std::span<const CountQuery> queries);

 private:
  struct Node {
    Gate gate;
    int32_t plane;  // Counted from 1; 0 for a gate.
  };

  Bit add_gate(Gate gate);
  void rehash();
  GateResults run(std::span<const Bit> kept, std::span<const CountQuery> queries);
  void list_gates(uint32_t node, Bit* compiled, std::vector<uint32_t>& waiting, GateProgram& program) const;
  GateProgram compile(std::span<const Bit> kept, std::span<const CountQuery> queries) const;
  bool reuses_planes(std::span<const Bit> distinct) const;

  const Job& job_;
  PlanesPtr planes_;
  int32_t first_planes_;
  std::vector<Node> nodes_;
  std::vector<uint32_t> slots_;  // Open addressing over the gates.
};

}  // namespace gpualgo::ps
