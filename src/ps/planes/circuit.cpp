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
  nodes_.resize(first_planes_ + size_t{1});
  for (int32_t plane = 0; Node& node : nodes_) node.plane = plane++;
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

Bit Circuit::window(Bit among, Count begin, Count end) {
  if (begin >= end) return kFalse;
  GateProgram program = compile(std::span(&among, 1), {});
  const Bit compiled = program.kept[0];
  program.kept = every_plane(planes_->count());
  program.kept.push_back(compiled);
  const PlanesPtr widened = planes_->run(job_, program).planes;
  planes_ = widened->with_window(job_, bit_at(widened->count()), begin, end);
  nodes_.push_back({{}, planes_->count()});
  return bit_at(std::ssize(nodes_) - 1);
}

// Lists the node's gate after those of its operands that have no index in the program yet.
void Circuit::list_gates(uint32_t node, Bit* compiled, std::vector<uint32_t>& waiting, GateProgram& program) const {
  for (;;) {
    Gate gate = nodes_[node].gate;
    if (!is_random(gate)) {
      const auto is_missing = [=](Bit bit) { return compiled[index_of(bit)] == kNoBit; };
      if (is_missing(gate.condition) || is_missing(gate.then) || is_missing(gate.otherwise)) {
        waiting.push_back(node);
        node = index_of(is_missing(gate.condition) ? gate.condition
                        : is_missing(gate.then)    ? gate.then
                                                   : gate.otherwise);
        continue;
      }
      gate = look_up(compiled, gate);
    }
    program.gates.push_back(gate);
    compiled[node] = bit_at(program.planes + std::ssize(program.gates));
    if (waiting.empty()) return;
    node = waiting.back();
    waiting.pop_back();
  }
}

// Lists only the gates that the results need, each right after its operands, so that few values are alive at once.
GateProgram Circuit::compile(std::span<const Bit> kept, std::span<const CountQuery> queries) const {
  GateProgram program{.planes = planes_->count()};
  program.gates.reserve(nodes_.size() - first_planes_);
  std::vector<Bit> compiled(nodes_.size());
  for (size_t node = 1; node < nodes_.size(); ++node) {
    compiled[node] = nodes_[node].plane != 0 ? bit_at(nodes_[node].plane) : kNoBit;
  }
  std::vector<uint32_t> waiting;
  const auto emit = [&, values = compiled.data()](Bit root) {
    if (values[index_of(root)] == kNoBit) list_gates(index_of(root), values, waiting, program);
    return look_up(values, root);
  };
  program.kept.resize(kept.size());
  std::ranges::transform(kept, program.kept.begin(), emit);
  program.counted.reserve(queries.size());
  for (const CountQuery& query : queries) program.counted.push_back({emit(query.bit), emit(query.within)});
  return program;
}

// A query whose operands are constants is answered here, without the store.
GateResults Circuit::run(std::span<const Bit> kept, std::span<const CountQuery> queries) {
  const auto settled = [](const CountQuery& query) {
    Gate both{query.bit, query.within, kFalse};
    return fold(both);
  };
  std::vector<CountQuery> open;
  open.reserve(queries.size());
  for (const CountQuery& query : queries) {
    if (!is_constant(settled(query))) open.push_back(query);
  }
  GateResults results;
  if (!kept.empty() || !open.empty()) results = planes_->run(job_, compile(kept, open));
  const std::vector<Count> counted = std::exchange(results.counts, {});
  size_t next = 0;
  results.counts.reserve(queries.size());
  for (const CountQuery& query : queries) {
    const Bit value = settled(query);
    results.counts.push_back(is_constant(value) ? (value == kTrue ? planes_->size() : 0) : counted[next++]);
  }
  return results;
}

std::vector<Count> Circuit::count(std::span<const CountQuery> queries) { return run({}, queries).counts; }

// A step that only renames columns leaves the store alone, unless more than an eighth of the planes are unused.
bool Circuit::reuses_planes(std::span<const Bit> distinct) const {
  return 8 * std::ssize(distinct) >= 7 * int64_t{planes_->count()} &&
         std::ranges::all_of(distinct, [&](Bit bit) { return index_of(bit) <= static_cast<uint32_t>(first_planes_); });
}

GateResults Circuit::materialize(std::span<Bit> bits, std::span<const CountQuery> queries) {
  std::vector<Bit> renamed(nodes_.size(), kNoBit);
  renamed[0] = kFalse;
  std::vector<Bit> kept(bits.size());
  int64_t distinct = 0;
  for (const Bit bit : bits) {
    if (renamed[index_of(bit)] != kNoBit) continue;
    kept[distinct++] = bit_at(index_of(bit));
    renamed[index_of(bit)] = bit_at(distinct);
  }
  kept.resize(distinct);
  if (reuses_planes(kept)) return {.planes = planes_, .counts = count(queries)};
  if (kept.empty()) return {.planes = planes_->regroup(job_, {}), .counts = count(queries)};

  GateResults results = run(kept, queries);
  for (size_t i = 0; i < kept.size(); ++i) {
    const ValueSet values = results.value_sets[i];
    if (values != (kSomeSet | kSomeClear)) renamed[index_of(kept[i])] = values == kSomeSet ? kTrue : kFalse;
  }
  for (Bit& bit : bits) bit = look_up(renamed.data(), bit);
  return results;
}

}  // namespace gpualgo::ps
