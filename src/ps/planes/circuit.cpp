#include "ps/planes/circuit.hpp"

#include <algorithm>
#include <bit>
#include <utility>

namespace gpualgo::ps {
namespace {

constexpr size_t kMostNodes = size_t{1} << 30;

}  // namespace

Circuit::Circuit(const Job& job, PlanesPtr planes)
    : job_(job), planes_(std::move(planes)), first_planes_(planes_->count()) {
  nodes_.reserve(2 * static_cast<size_t>(first_planes_) + 16);
  for (int32_t plane = 0; plane <= first_planes_; ++plane) nodes_.push_back({{}, plane});
}

void Circuit::rehash() {
  if (nodes_.size() >= kMostNodes)
    fail(GPUALGO_OUT_OF_MEMORY, "the step has more than {} plane operations", kMostNodes);
  job_.poll();
  slots_.assign(std::bit_ceil(4 * nodes_.size()), 0);
  for (size_t node = first_planes_ + 1; node < nodes_.size(); ++node) {
    size_t slot = hash_of(nodes_[node].gate) & (slots_.size() - 1);
    while (slots_[slot] != 0) slot = (slot + 1) & (slots_.size() - 1);
    slots_[slot] = static_cast<uint32_t>(node);
  }
}

Bit Circuit::add_gate(Gate gate) {
  const Bit sign = normalize(gate);
  if (2 * (nodes_.size() - first_planes_) >= slots_.size()) rehash();
  size_t slot = hash_of(gate) & (slots_.size() - 1);
  while (slots_[slot] != 0 && nodes_[slots_[slot]].gate != gate) slot = (slot + 1) & (slots_.size() - 1);
  if (slots_[slot] == 0) {
    nodes_.push_back({gate, 0});
    slots_[slot] = static_cast<uint32_t>(nodes_.size() - 1);
  }
  return bit_at(slots_[slot]) ^ sign;
}

Bit Circuit::random(uint64_t key) {
  nodes_.push_back({random_gate(key), 0});
  return bit_at(std::ssize(nodes_) - 1);
}

Bit Circuit::window(Bit among, int64_t begin, int64_t end) {
  if (begin >= end) return kFalse;
  Program program = compile(std::span(&among, 1), {});
  const Bit compiled = program.kept[0];
  program.kept = every_plane(planes_->count());
  program.kept.push_back(compiled);
  const PlanesPtr widened = planes_->run(job_, program).planes;
  planes_ = widened->with_window(job_, bit_at(widened->count()), begin, end);
  nodes_.push_back({{}, planes_->count()});
  return bit_at(std::ssize(nodes_) - 1);
}

// Only the gates that the results need, each right after its operands, so that few values are alive at once.
Program Circuit::compile(std::span<const Bit> kept, std::span<const Census> censuses) const {
  Program program{.planes = planes_->count()};
  std::vector<Bit> compiled(nodes_.size(), kNoBit);
  compiled[0] = kFalse;
  std::vector<uint32_t> waiting;
  const auto is_ready = [&](Bit bit) {
    const uint32_t node = index_of(bit);
    if (nodes_[node].plane != 0) compiled[node] = bit_at(nodes_[node].plane);
    if (compiled[node] == kNoBit) waiting.push_back(node);
    return compiled[node] != kNoBit;
  };
  const auto emit = [&](Bit root) {
    for (is_ready(root); !waiting.empty();) {
      const uint32_t node = waiting.back();
      Gate gate = nodes_[node].gate;
      if (!is_random(gate)) {
        if (!is_ready(gate.condition) || !is_ready(gate.then) || !is_ready(gate.otherwise)) continue;
        gate = look_up(compiled.data(), gate);
      }
      program.gates.push_back(gate);
      compiled[node] = bit_at(program.planes + std::ssize(program.gates));
      waiting.pop_back();
    }
    return look_up(compiled.data(), root);
  };
  program.kept.reserve(kept.size());
  for (const Bit bit : kept) program.kept.push_back(emit(bit));
  for (const Census& census : censuses) program.counted.push_back({emit(census.bit), emit(census.within)});
  return program;
}

// Counts that constants settle never reach the store.
Evaluation Circuit::run(std::span<const Bit> kept, std::span<const Census> censuses) {
  const auto settled = [](const Census& census) {
    Gate both{census.bit, census.within, kFalse};
    return fold(both);
  };
  std::vector<Census> open;
  for (const Census& census : censuses) {
    if (!is_constant(settled(census))) open.push_back(census);
  }
  Evaluation evaluation;
  if (!kept.empty() || !open.empty()) evaluation = planes_->run(job_, compile(kept, open));
  const std::vector<int64_t> counted = std::exchange(evaluation.counts, {});
  size_t next = 0;
  evaluation.counts.reserve(censuses.size());
  for (const Census& census : censuses) {
    const Bit value = settled(census);
    evaluation.counts.push_back(is_constant(value) ? value * planes_->size() : counted[next++]);
  }
  return evaluation;
}

std::vector<int64_t> Circuit::count(std::span<const Census> censuses) { return run({}, censuses).counts; }

// A step that only renames columns leaves the store alone, unless much of it has become garbage.
bool Circuit::reuses_planes(std::span<const Bit> distinct) const {
  return 8 * std::ssize(distinct) >= 7 * int64_t{planes_->count()} &&
         std::ranges::all_of(distinct, [&](Bit bit) { return index_of(bit) <= static_cast<uint32_t>(first_planes_); });
}

Evaluation Circuit::materialize(std::span<Bit> bits, std::span<const Census> censuses) {
  std::vector<Bit> results(nodes_.size(), kNoBit);
  results[0] = kFalse;
  std::vector<Bit> kept;
  for (const Bit bit : bits) {
    if (results[index_of(bit)] != kNoBit) continue;
    kept.push_back(bit_at(index_of(bit)));
    results[index_of(bit)] = bit_at(std::ssize(kept));
  }
  if (reuses_planes(kept)) return {.planes = planes_, .counts = count(censuses)};
  if (kept.empty()) return {.planes = planes_->regroup(job_, {}), .counts = count(censuses)};

  Evaluation evaluation = run(kept, censuses);
  for (size_t i = 0; i < kept.size(); ++i) {
    if ((evaluation.spreads[i] & kSomeSet) == 0) results[index_of(kept[i])] = kFalse;
    if (evaluation.spreads[i] == kSomeSet) results[index_of(kept[i])] = kTrue;
  }
  for (Bit& bit : bits) bit = look_up(results.data(), bit);
  return evaluation;
}

}  // namespace gpualgo::ps
