#include "ps/stores/symbolic/symbolic_store.hpp"

#include <algorithm>
#include <bit>

#include "ps/stores/bit_runs.hpp"

namespace gpualgo::ps {
namespace {

// Operations recurse once for each level, and must fit a small thread stack.
constexpr int32_t kMostLevels = 2000;
// Slot numbers gain a digit in every step with a division. A population this small can be numbered afresh.
constexpr int64_t kRenumberableMembers = 1 << 22;
constexpr int32_t kSpareLevels = 64;

// A trial may make this many nodes, and one more for so many members of each plane operation.
constexpr int64_t kTrialWork = 20'000;
constexpr int64_t kMembersPerTrialWork = int64_t{1} << 18;

int32_t levels_for(int64_t slots) { return static_cast<int32_t>(std::bit_width(static_cast<uint64_t>(slots - 1))); }

class SymbolicStore final : public Store {
 public:
  SymbolicStore(HostBudget& budget, bool on_trial) : diagrams_(budget) {
    if (on_trial) diagrams_.limit_work(kTrialWork);
  }

  PlanesPtr load(const Job& job, int64_t size, int32_t count, const PlaneSource& source) override;
  Diagrams& diagrams() { return diagrams_; }

 private:
  Bit from_word(const Job& job, uint64_t word, int32_t level);
  Bit from_words(const Job& job, std::span<const uint64_t> words, int32_t level);

  Diagrams diagrams_;
};

class SymbolicPlanes final : public Planes {
 public:
  SymbolicPlanes(SymbolicStore& store, int64_t size, int32_t count, int32_t levels)
      : Planes(store, size, count),
        store_(store),
        diagrams_(store.diagrams()),
        levels_(levels),
        functions_(diagrams_, count + size_t{2}) {}

  // Planes are numbered from 1, and the slots that hold a member come last.
  void set(int32_t plane, Bit function) { functions_[plane] = function; }
  void set_alive(Bit function) { set(count() + 1, function); }
  Bit alive() const { return functions_[count() + size_t{1}]; }

  Evaluation run(const Job& job, const Program& program) const override {
    earn_work(job, std::ssize(program.gates) + std::ssize(program.counted));
    Diagrams::Roots values(diagrams_, 1 + count() + program.gates.size());
    for (int32_t plane = 1; plane <= count(); ++plane) values[plane] = functions_[plane];
    const auto value = [&](Bit bit) { return look_up(values.data(), bit); };
    size_t next = count();
    for (const Gate& gate : program.gates) {
      diagrams_.collect_if_due(job);
      values[++next] = diagrams_.select(job, value(gate.condition), value(gate.then), value(gate.otherwise));
    }

    Evaluation evaluation;
    for (const Census& census : program.counted) {
      diagrams_.collect_if_due(job);
      const Bit living = diagrams_.both(job, value(census.within), alive());
      evaluation.counts.push_back(diagrams_.count(diagrams_.both(job, value(census.bit), living), levels_));
    }
    if (program.kept.empty()) return evaluation;
    auto kept = std::make_shared<SymbolicPlanes>(store_, size(), program.kept.size(), levels_);
    kept->set_alive(alive());
    for (int32_t i = 0; i < kept->count(); ++i) {
      const Bit bit = program.kept[i];
      const Bit function = index_of(bit) > static_cast<uint32_t>(count()) ? tidy(job, value(bit), alive()) : value(bit);
      kept->set(i + 1, function);
      evaluation.spreads.push_back((function != kFalse ? kSomeSet : 0) | (function != kTrue ? kSomeClear : 0));
    }
    evaluation.planes = std::move(kept);
    return evaluation;
  }

  PlanesPtr with_window(const Job& job, Bit among, int64_t begin, int64_t end) const override {
    earn_work(job, kRegroupingCost);
    auto widened = std::make_shared<SymbolicPlanes>(store_, size(), count() + 1, levels_);
    for (int32_t plane = 1; plane <= count(); ++plane) widened->set(plane, functions_[plane]);
    widened->set_alive(alive());
    const Bit members = living(job, among);
    const Bit early = first_members(job, members, levels_, begin);
    widened->set(count() + 1, diagrams_.both(job, first_members(job, members, levels_, end), negated(early)));
    return widened;
  }

  PlanesPtr regroup(const Job& job, const Regrouping& regrouping) const override {
    const bool is_whole = is_constant(regrouping.staying | regrouping.dividing);
    earn_work(job, is_whole ? 1 : kRegroupingCost * std::ssize(regrouping.stayed));
    diagrams_.collect_if_due(job);
    const Bit staying = living(job, regrouping.staying);
    const Bit dividing = living(job, regrouping.dividing);
    const int32_t levels = dividing == kFalse ? levels_ : levels_ + 1;
    if (levels > kMostLevels) {
      fail(GPUALGO_UNSUPPORTED,
           "the symbolic back end cannot follow a large population through more than {} steps with division",
           kMostLevels);
    }
    const int64_t members = diagrams_.count(staying, levels_) + diagrams_.count(dividing, levels_);
    auto next = std::make_shared<SymbolicPlanes>(store_, members, regrouping.stayed.size(), levels);
    const auto part = [&](Bit plane, Bit within) {
      return within == alive() ? function_of(plane) : tidy(job, function_of(plane), within);
    };
    for (int32_t i = 0; i < next->count(); ++i) {
      const Bit stayed = part(regrouping.stayed[i], staying);
      next->set(i + 1, dividing == kFalse ? stayed
                                          : diagrams_.join(job, levels, stayed, part(regrouping.copied[i], dividing)));
    }
    next->set_alive(dividing == kFalse ? staying : diagrams_.join(job, levels, staying, dividing));
    if (members > kRenumberableMembers || levels <= levels_for(members) + kSpareLevels) return next;
    return store_.load(job, members, next->count(), next->read(job, kTrue));
  }

  PlaneSource read(const Job& job, Bit among) const override {
    const auto members = std::make_shared<Diagrams::Roots>(diagrams_, 1);
    (*members)[0] = living(job, among);
    return [this, &job, members](int32_t plane, std::span<uint64_t> words) {
      job.poll();
      spell_out(functions_[plane + size_t{1}], (*members)[0], words.data(), 0, levels_);
    };
  }

 private:
  // Moving members costs tiles about this many plane operations.
  static constexpr int64_t kRegroupingCost = 32;

  Bit function_of(Bit plane) const { return look_up(functions_.data(), plane); }
  Bit living(const Job& job, Bit plane) const { return diagrams_.both(job, function_of(plane), alive()); }

  void earn_work(const Job& job, int64_t operations) const {
    const bool tiles_fit = saturating_product(size() / 4, count()) < job.memory_limit();
    diagrams_.allow_more_work(tiles_fit ? saturating_product(size(), operations) / kMembersPerTrialWork : kInt64Max);
  }

  // Forgets what a function says about slots outside `members`.
  Bit tidy(const Job& job, Bit function, Bit members) const {
    const Bit within = diagrams_.both(job, function, members);
    return within == members ? kTrue : within;
  }

  Bit first_members(const Job& job, Bit members, int32_t level, int64_t wanted) const {
    if (wanted <= 0) return kFalse;
    if (wanted >= diagrams_.count(members, level)) return members;
    const auto [low, high] = diagrams_.split(members, level);
    const Bit first_low = first_members(job, low, level - 1, wanted);
    return diagrams_.join(job, level, first_low,
                          first_members(job, high, level - 1, wanted - diagrams_.count(low, level - 1)));
  }

  // Writes the function's value in each of `members` from bit `at` on, and returns how many they are.
  int64_t spell_out(Bit function, Bit members, uint64_t* words, int64_t at, int32_t level) const {
    if (members == kFalse) return 0;
    if (is_constant(function)) {
      const int64_t length = diagrams_.count(members, level);
      fill_bits(words, at, length, function == kTrue);
      return length;
    }
    const Diagrams::Halves functions = diagrams_.split(function, level);
    const Diagrams::Halves halves = diagrams_.split(members, level);
    const int64_t low = spell_out(functions.low, halves.low, words, at, level - 1);
    if (functions.low != functions.high || halves.low != halves.high) {
      return low + spell_out(functions.high, halves.high, words, at + low, level - 1);
    }
    copy_bits(words, at + low, words, at, low);
    return 2 * low;
  }

  SymbolicStore& store_;
  Diagrams& diagrams_;
  int32_t levels_;
  Diagrams::Roots functions_;
};

Bit SymbolicStore::from_word(const Job& job, uint64_t word, int32_t level) {
  const int width = 1 << level;
  word &= low_bits(width);
  if (word == 0 || word == low_bits(width)) return word == 0 ? kFalse : kTrue;
  const Bit low = from_word(job, word, level - 1);
  const bool repeats = word >> width / 2 == (word & low_bits(width / 2));
  return repeats ? low : diagrams_.join(job, level, low, from_word(job, word >> width / 2, level - 1));
}

// `words` holds exactly 2^level bits, or is one word.
Bit SymbolicStore::from_words(const Job& job, std::span<const uint64_t> words, int32_t level) {
  if (words.size() == 1) return from_word(job, words[0], level);
  const std::span<const uint64_t> first = words.first(words.size() / 2);
  const std::span<const uint64_t> second = words.subspan(words.size() / 2);
  const Bit low = from_words(job, first, level - 1);
  return std::ranges::equal(first, second) ? low : diagrams_.join(job, level, low, from_words(job, second, level - 1));
}

PlanesPtr SymbolicStore::load(const Job& job, int64_t size, int32_t count, const PlaneSource& source) {
  const int32_t levels = levels_for(size);
  const int64_t slots = int64_t{1} << levels;
  auto planes = std::make_shared<SymbolicPlanes>(*this, size, count, levels);
  std::vector<uint64_t> words(words_for(slots));
  for (int32_t plane = 0; plane < count; ++plane) {
    source(plane, std::span(words).first(words_for(size)));
    fill_bits(words.data(), size, slots - size, false);
    planes->set(plane + 1, from_words(job, words, levels));
  }
  fill_bits(words.data(), 0, size, true);
  planes->set_alive(from_words(job, words, levels));
  return planes;
}

}  // namespace

std::unique_ptr<Store> make_symbolic_store(HostBudget& budget, bool on_trial) {
  return std::make_unique<SymbolicStore>(budget, on_trial);
}

}  // namespace gpualgo::ps
