// Expressions over a population's planes. They are simplified as they are built, and computed only on request.
#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "ps/planes/store.hpp"

namespace gpualgo::ps {

class Circuit {
 public:
  // A plane's Bit means the same here as in `planes`.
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

  // The members of `among` whose rank there is in [begin, end). This one runs the store at once.
  Bit window(Bit among, int64_t begin, int64_t end);

  std::vector<int64_t> count(std::span<const Census> censuses);

  // Computes `bits` and rewrites each as a constant or a plane of the result, which is never null.
  Evaluation materialize(std::span<Bit> bits, std::span<const Census> censuses);

 private:
  struct Node {
    Gate gate;
    int32_t plane;  // Counted from 1; 0 for a gate.
  };

  Bit add_gate(Gate gate);
  void rehash();
  Evaluation run(std::span<const Bit> kept, std::span<const Census> censuses);
  Program compile(std::span<const Bit> kept, std::span<const Census> censuses) const;
  bool reuses_planes(std::span<const Bit> distinct) const;

  const Job& job_;
  PlanesPtr planes_;
  int32_t first_planes_;
  std::vector<Node> nodes_;
  std::vector<uint32_t> slots_;  // Open addressing over the gates.
};

}  // namespace gpualgo::ps
