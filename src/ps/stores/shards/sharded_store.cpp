#include "ps/stores/shards/sharded_store.hpp"

#include <algorithm>
#include <bit>
#include <numeric>

#include "ps/stores/bit_runs.hpp"
#include "ps/stores/shards/shards.hpp"

namespace gpualgo::ps {
namespace {

class ShardedStore final : public Store {
 public:
  ShardedStore(const Job& job, std::vector<std::unique_ptr<Store>> stores, int64_t slack)
      : shards_(job, std::move(stores)), slack_(slack) {}

  PlanesPtr load(const Job& job, int64_t size, int32_t count, const PlaneSource& source) override;
  const Shards& shards() const { return shards_; }
  int64_t slack() const { return slack_; }

 private:
  Shards shards_;
  int64_t slack_;
};

Bit add_gate(Program& program, const Gate& gate) {
  program.gates.push_back(gate);
  return bit_at(program.planes + std::ssize(program.gates));
}

// Every shard's words, one after another.
Words joined(const std::vector<Words>& by_shard) {
  Words all;
  for (const Words& words : by_shard) all.insert(all.end(), words.begin(), words.end());
  return all;
}

// In each part, the key's digits follow the caller's planes, lowest first.
class ShardedPlanes final : public Planes {
 public:
  ShardedPlanes(ShardedStore& store, int64_t size, int32_t count, Parts parts)
      : Planes(store, size, count),
        store_(store),
        shards_(store.shards()),
        parts_(std::move(parts)),
        digits_(parts_[0]->count() - count) {}

  Evaluation run(const Job& job, const Program& program) const override {
    const auto moved = [&](Bit bit) {
      return index_of(bit) > static_cast<uint32_t>(count()) ? bit + bit_at(digits_) : bit;
    };
    Program inner = empty_program();
    for (const Gate& gate : program.gates)
      add_gate(inner, {moved(gate.condition), moved(gate.then), moved(gate.otherwise)});
    for (const Bit bit : program.kept) inner.kept.push_back(moved(bit));
    for (const Census& census : program.counted) inner.counted.push_back({moved(census.bit), moved(census.within)});
    return run_inner(job, std::move(inner));
  }

  PlanesPtr with_window(const Job& job, Bit among, int64_t begin, int64_t end) const override {
    Program program = empty_program();
    const Bit early = first_members(job, among, begin, program);
    const Bit window = add_gate(program, {early, kFalse, first_members(job, among, end, program)});
    program.kept = every_plane(count());
    program.kept.push_back(window);
    return run_inner(job, std::move(program)).planes;
  }

  PlanesPtr regroup(const Job& job, const Regrouping& regrouping) const override {
    Regrouping inner = regrouping;
    append_key(inner.stayed);
    append_key(inner.copied);
    if (regrouping.dividing != kFalse) {
      inner.stayed.push_back(kFalse);
      inner.copied.push_back(kTrue);
    }
    Parts parts(parts_.size());
    const Words gathered = joined(shards_.gather(job, [&](size_t part) {
      parts[part] = parts_[part]->regroup(job, inner);
      return Words{static_cast<uint64_t>(parts[part]->size())};
    }));
    const std::vector<int64_t> sizes(gathered.begin(), gathered.end());
    const int64_t members = std::reduce(sizes.begin(), sizes.end());
    const int64_t mean = ceil_div(members, shards_.total());
    if (std::ranges::max(sizes) > mean + mean / 4 + store_.slack()) parts = shards_.redeal(job, parts, sizes);
    return std::make_shared<ShardedPlanes>(store_, members, regrouping.stayed.size(), std::move(parts));
  }

  PlaneSource read(const Job& job, Bit among) const override {
    std::vector<PlaneSource> sources(parts_.size());
    std::vector<int64_t> own_sizes(parts_.size());
    const Words sizes = joined(shards_.gather(job, [&](size_t part) {
      sources[part] = parts_[part]->read(job, among);
      own_sizes[part] = parts_[part]->run(job, {.planes = count() + digits_, .counted = {{among}}}).counts[0];
      return Words{static_cast<uint64_t>(own_sizes[part])};
    }));
    auto gather_plane = [this, &job, sources, own_sizes](int32_t plane) {
      return joined(shards_.gather(job, [&](size_t part) {
        Words words(words_for(own_sizes[part]));
        sources[part](plane, words);
        return words;
      }));
    };
    return [runs = runs_in_order(job, sizes, gather_plane), gather_plane](int32_t plane, std::span<uint64_t> words) {
      const Words gathered = gather_plane(plane);
      int64_t at = 0;
      for (const Run& run : runs) {
        copy_bits(words.data(), at, gathered.data(), run.first, run.length);
        at += run.length;
      }
    };
  }

 private:
  struct Run {
    int64_t first;
    int64_t length;
  };

  Program empty_program() const { return {.planes = count() + digits_}; }
  Bit key_digit(int32_t place) const { return bit_at(count() + 1 + place); }
  void append_key(std::vector<Bit>& planes) const {
    for (int32_t place = 0; place < digits_; ++place) planes.push_back(key_digit(place));
  }

  Evaluation run_inner(const Job& job, Program program) const {
    const size_t kept = program.kept.size();
    if (kept > 0) append_key(program.kept);
    Parts parts;
    Evaluation evaluation = shards_.run(job, parts_, program, parts);
    evaluation.spreads.resize(kept);
    if (kept > 0) evaluation.planes = std::make_shared<ShardedPlanes>(store_, size(), kept, std::move(parts));
    return evaluation;
  }

  // Adds to `program` the `wanted` members of `among` that have the lowest keys.
  Bit first_members(const Job& job, Bit among, int64_t wanted, Program& program) const {
    Program probe = empty_program();
    Bit probe_tied = among;
    Bit tied = among;
    Bit chosen = kFalse;
    for (int32_t place = digits_ - 1; place >= 0 && wanted > 0; --place) {
      probe.counted = {{negated(key_digit(place)), probe_tied}};
      const int64_t lower = run_inner(job, probe).counts[0];
      const bool takes_lower = lower <= wanted;
      if (takes_lower) {
        wanted -= lower;
        chosen = add_gate(program, {tied, negated(key_digit(place)), chosen});
      }
      const Bit still_tied = takes_lower ? key_digit(place) : negated(key_digit(place));
      tied = add_gate(program, {tied, still_tied, kFalse});
      probe_tied = add_gate(probe, {probe_tied, still_tied, kFalse});
    }
    return wanted > 0 ? add_gate(program, {tied, kTrue, chosen}) : chosen;
  }

  // Where the members lie in a gathered plane, by rising key: a radix sort, one digit at a time.
  std::vector<Run> runs_in_order(const Job& job, const Words& sizes,
                                 const std::function<Words(int32_t)>& gather_plane) const {
    const auto members = static_cast<int64_t>(std::reduce(sizes.begin(), sizes.end()));
    job.require_memory(saturating_product(members, 4 * sizeof(int64_t)), "putting the membranes in order");
    std::vector<int64_t> order;
    order.reserve(members);
    int64_t first = 0;
    for (const uint64_t size : sizes) {
      for (uint64_t member = 0; member < size; ++member) order.push_back(first + static_cast<int64_t>(member));
      first += round_up(static_cast<int64_t>(size), kWordBits);
    }
    for (int32_t place = 0; place < digits_; ++place) {
      const Words digit = gather_plane(count() + place);
      std::ranges::stable_partition(order, [&](int64_t at) { return !test_bit(digit.data(), at); });
    }
    std::vector<Run> runs;
    for (const int64_t at : order) {
      if (runs.empty() || runs.back().first + runs.back().length != at) runs.push_back({at, 0});
      ++runs.back().length;
    }
    return runs;
  }

  ShardedStore& store_;
  const Shards& shards_;
  Parts parts_;
  int32_t digits_;
};

PlanesPtr ShardedStore::load(const Job& job, int64_t size, int32_t count, const PlaneSource& source) {
  const auto digits = static_cast<int32_t>(std::bit_width(static_cast<uint64_t>(size - 1)));
  const auto with_key = [&](int32_t plane, std::span<uint64_t> words) {
    if (plane < count) return source(plane, words);
    const int64_t stretch = int64_t{1} << (plane - count);
    fill_bits(words.data(), 0, stretch, false);
    fill_bits(words.data(), stretch, std::min(stretch, size - stretch), true);
    for (int64_t done = 2 * stretch; done < size; done *= 2) {
      copy_bits(words.data(), done, words.data(), 0, std::min(done, size - done));
    }
  };
  return std::make_shared<ShardedPlanes>(*this, size, count, shards_.deal(job, size, count + digits, with_key));
}

}  // namespace

std::unique_ptr<Store> make_sharded_store(const Job& job, std::vector<std::unique_ptr<Store>> stores, int64_t slack) {
  return std::make_unique<ShardedStore>(job, std::move(stores), slack);
}

}  // namespace gpualgo::ps
