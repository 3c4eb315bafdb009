#include "ps/stores/shards/sharded_bag.hpp"

#include <algorithm>
#include <numeric>

#include "ps/stores/bit_runs.hpp"
#include "ps/stores/shards/shards.hpp"

namespace gpualgo::ps {
namespace {

// Every shard's number, from the one that `mine` gives for each of this rank's.
std::vector<int64_t> gather_numbers(const Job& job, const Shards& shards,
                                    const std::function<int64_t(size_t part)>& mine) {
  std::vector<int64_t> numbers;
  for (const Words& words : shards.gather(job, [&](size_t part) { return Words{static_cast<uint64_t>(mine(part))}; })) {
    numbers.push_back(static_cast<int64_t>(words[0]));
  }
  return numbers;
}

class ShardedBag final : public Bag {
 public:
  ShardedBag(const Shards& shards, int64_t slack, int64_t size, Parts parts)
      : Bag(size, parts[0]->count()), shards_(shards), slack_(slack), parts_(std::move(parts)) {}

  Result run(const Job& job, const Program& program) const override {
    // Each shard's message is its counts, then its spreads at two bits each.
    constexpr size_t kSpreadsPerWord = kWordBits / 2;
    const size_t counts = program.counted.size();
    Parts kept(parts_.size());
    const std::vector<Words> messages = shards_.gather(job, [&](size_t part) {
      Evaluation evaluation = parts_[part]->run(job, program);
      kept[part] = std::move(evaluation.planes);
      Words words(evaluation.counts.begin(), evaluation.counts.end());
      words.resize(counts + words_for(2 * std::ssize(program.kept)));
      for (size_t i = 0; i < program.kept.size(); ++i) {
        words[counts + i / kSpreadsPerWord] |= uint64_t{evaluation.spreads[i]} << (i % kSpreadsPerWord * 2);
      }
      return words;
    });
    Result total{nullptr, std::vector<Spread>(program.kept.size()), std::vector<int64_t>(counts)};
    for (const Words& words : messages) {
      for (size_t i = 0; i < counts; ++i) total.counts[i] += static_cast<int64_t>(words[i]);
      for (size_t i = 0; i < program.kept.size(); ++i) {
        total.spreads[i] |= words[counts + i / kSpreadsPerWord] >> (i % kSpreadsPerWord * 2) & (kSomeSet | kSomeClear);
      }
    }
    if (!program.kept.empty()) total.kept = std::make_shared<ShardedBag>(shards_, slack_, size(), std::move(kept));
    return total;
  }

  BagPtr regroup(const Job& job, const Regrouping& regrouping) const override {
    Regrouping of_a_part = regrouping;
    of_a_part.sizes.reset();
    Parts parts(parts_.size());
    const std::vector<int64_t> sizes = gather_numbers(job, shards_, [&](size_t part) {
      parts[part] = parts_[part]->regroup(job, of_a_part);
      return parts[part]->size();
    });
    const int64_t members = std::reduce(sizes.begin(), sizes.end());
    const int64_t mean = ceil_div(members, shards_.total());
    if (std::ranges::max(sizes) > mean + mean / 4 + slack_) parts = shards_.redeal(job, parts, sizes);
    return std::make_shared<ShardedBag>(shards_, slack_, members, std::move(parts));
  }

  PlaneSource read(const Job& job, Bit among) const override {
    std::vector<PlaneSource> sources(parts_.size());
    std::vector<int64_t> own_sizes(parts_.size());
    const std::vector<int64_t> sizes = gather_numbers(job, shards_, [&](size_t part) {
      own_sizes[part] = parts_[part]->run(job, {.planes = count(), .counted = {{among}}}).counts[0];
      sources[part] = parts_[part]->read(job, among, 0, own_sizes[part]);
      return own_sizes[part];
    });
    return [this, &job, sources, own_sizes, sizes](int32_t plane, std::span<uint64_t> words) {
      const std::vector<Words> pieces = shards_.gather(job, [&](size_t part) {
        Words piece(words_for(own_sizes[part]));
        sources[part](plane, piece);
        return piece;
      });
      int64_t at = 0;
      for (size_t shard = 0; shard < pieces.size(); ++shard) {
        copy_bits(words.data(), at, pieces[shard].data(), 0, sizes[shard]);
        at += sizes[shard];
      }
    };
  }

 private:
  const Shards& shards_;
  int64_t slack_;
  Parts parts_;
};

class ShardedBags final : public BagStore {
 public:
  ShardedBags(const Job& job, std::vector<std::unique_ptr<Store>> stores, int64_t slack)
      : shards_(job, std::move(stores)), slack_(slack) {}

  BagPtr load(const Job& job, int64_t size, int32_t count, const PlaneSource& source) override {
    return std::make_shared<ShardedBag>(shards_, slack_, size, shards_.deal(job, size, count, source));
  }

 private:
  Shards shards_;
  int64_t slack_;
};

}  // namespace

std::unique_ptr<BagStore> make_sharded_bags(const Job& job, std::vector<std::unique_ptr<Store>> stores, int64_t slack) {
  return std::make_unique<ShardedBags>(job, std::move(stores), slack);
}

}  // namespace gpualgo::ps
