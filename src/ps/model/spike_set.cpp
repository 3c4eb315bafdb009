#include "ps/model/spike_set.hpp"

#include <algorithm>
#include <numeric>
#include <optional>
#include <span>

#include "core/error.hpp"
#include "core/io/text.hpp"

namespace gpualgo::ps {
namespace {

// Arithmetic on sets, within limits on size and work.
class SetAlgebra {
 public:
  explicit SetAlgebra(int64_t& work) : work_(work), most_work_(work + kMostWork) {}

  // {number}
  SpikeSet only(int64_t number) {
    SpikeSet set = zeros(number + 1, 1);
    set.members[number] = 1;
    return set;
  }

  SpikeSet either(const SpikeSet& one, const SpikeSet& other) {
    SpikeSet set = zeros(std::max(one.start, other.start), std::lcm(one.period(), other.period()));
    for (int64_t i = 0; i < set.size(); ++i) set.members[i] = one.contains(i) || other.contains(i) ? 1 : 0;
    return shortened(std::move(set));
  }

  // Every x + y. From the sum of the starts and one common period on, one of the two can give up a period.
  SpikeSet sum(const SpikeSet& one, const SpikeSet& other) {
    const int64_t period = std::lcm(one.period(), other.period());
    SpikeSet set = zeros(one.start + other.start + period, period);
    std::vector<uint8_t> sparse = listed(one, set.size());
    std::vector<uint8_t> dense = listed(other, set.size());
    if (std::ranges::count(sparse, 1) > std::ranges::count(dense, 1)) std::swap(sparse, dense);
    for (int64_t x = 0; x < set.size(); ++x) {
      if (sparse[x] == 0) continue;
      spend((set.size() - x) / kEntriesPerVector);
      const std::span target = std::span(set.members).subspan(x);
      std::transform(target.begin(), target.end(), dense.begin(), target.begin(), std::bit_or());
    }
    return shortened(std::move(set));
  }

  // Every sum of any number of members. With m for the least positive member, x + m is such a sum if x is. So a stretch
  // of m numbers that holds every multiple of the common divisor of the members ends the search.
  SpikeSet closure(const SpikeSet& set) {
    int64_t least = 0;
    int64_t divisor = 0;
    for (int64_t x = set.size() + set.period(); x > 0; --x) {
      if (set.contains(x)) divisor = std::gcd(divisor, least = x);
    }
    if (least == 0) return only(0);
    for (int64_t start = 0;; start = std::max(least, 2 * start)) {
      SpikeSet sums = zeros(start, least);
      sums.members[0] = 1;
      for (int64_t x = least; x < sums.size(); x += divisor) {
        if (sums.members[x] != 0 || !set.contains(x)) continue;
        spend(sums.size() - x);
        for (int64_t y = x; y < sums.size(); ++y) sums.members[y] |= sums.members[y - x];
      }
      if (std::count(sums.members.begin() + start, sums.members.end(), 1) == least / divisor) {
        return shortened(std::move(sums));
      }
    }
  }

  // Every sum of exactly `times` members.
  SpikeSet power(SpikeSet set, int64_t times) {
    SpikeSet result = only(0);
    for (; times > 0; times /= 2) {
      if (times % 2 == 1) result = sum(result, set);
      if (times > 1) set = sum(set, set);
    }
    return result;
  }

 private:
  static constexpr int64_t kMostWork = 1 << 28;
  static constexpr int64_t kEntriesPerVector = 16;

  void spend(int64_t work) {
    work_ += work;
    if (work_ > most_work_) fail(GPUALGO_LIMIT_EXCEEDED, "it is too complex; use smaller counts, or several rules");
  }

  SpikeSet zeros(int64_t start, int64_t period) {
    if (start + period > kLongestSpikeSet) {
      fail(GPUALGO_LIMIT_EXCEEDED, "its counts and periods need a table of more than {} numbers", kLongestSpikeSet);
    }
    constexpr int64_t kWorkPerEntry = 8;
    constexpr int64_t kWorkPerSet = 64;
    spend(kWorkPerSet + kWorkPerEntry * (start + period));
    return {start, std::vector<uint8_t>(start + period)};
  }

  static std::vector<uint8_t> listed(const SpikeSet& set, int64_t size) {
    std::vector<uint8_t> members(size);
    for (int64_t i = 0; i < size; ++i) members[i] = i < set.size() ? set.members[i] : members[i - set.period()];
    return members;
  }

  // The same set, with its shortest period and its earliest start.
  static SpikeSet shortened(SpikeSet set) {
    const std::span cycle = std::span(set.members).subspan(set.start);
    size_t period = 1;
    while (cycle.size() % period != 0 ||
           !std::ranges::equal(cycle.subspan(period), cycle.first(cycle.size() - period))) {
      ++period;
    }
    while (set.start > 0 && set.members[set.start - 1] == set.members[set.start - 1 + period]) --set.start;
    set.members.resize(set.start + period);
    return set;
  }

  int64_t& work_;
  int64_t most_work_;
};

class ExpressionReader {
 public:
  ExpressionReader(std::string_view text, int64_t& work) : rest_(text), sets_(work) {}

  SpikeSet read() {
    SpikeSet set = alternatives(0);
    if (!rest_.empty()) refuse();
    return set;
  }

 private:
  bool accept(std::string_view text) {
    if (!rest_.starts_with(text)) return false;
    rest_.remove_prefix(text.size());
    return true;
  }

  [[noreturn]] void refuse() const {
    if (rest_.empty()) fail(GPUALGO_BAD_INPUT, "it ends early");
    if (rest_.size() > 1 && rest_[0] == '^' && is_digit(rest_[1]))
      fail(GPUALGO_BAD_INPUT, "write a number of spikes as a{{2}}, and not with ^");
    fail(GPUALGO_BAD_INPUT,
         "it cannot go on with {}; an expression has only a, [a], |, parentheses, and one of *, +, ?, {{n}}, {{n,}} or "
         "{{n,m}} after a part",
         excerpt(rest_));
  }

  SpikeSet alternatives(int depth) {
    constexpr int kDeepest = 64;
    if (depth > kDeepest) fail(GPUALGO_LIMIT_EXCEEDED, "it has more than {} levels of parentheses", kDeepest);
    SpikeSet set = sequence(depth);
    while (accept("|")) set = sets_.either(set, sequence(depth));
    return set;
  }

  SpikeSet sequence(int depth) {
    SpikeSet set = sets_.only(0);
    int64_t letters = 0;  // Plain letters are only counted, so that a long run of them takes linear time.
    while (!rest_.empty() && rest_[0] != '|' && rest_[0] != ')') {
      const bool is_letter = accept("a") || accept("[a]");
      if (is_letter && (rest_.empty() || !holds("*+?{", rest_[0]))) {
        ++letters;
      } else {
        set = sets_.sum(set, repeated(is_letter ? sets_.only(1) : group(depth)));
      }
    }
    return sets_.sum(set, sets_.only(letters));
  }

  SpikeSet group(int depth) {
    if (!accept("(?:") && !accept("(")) refuse();
    SpikeSet set = alternatives(depth + 1);
    if (!accept(")")) refuse();
    return set;
  }

  int64_t number() {
    const std::string_view digits = rest_.substr(0, rest_.find_first_not_of("0123456789"));
    const std::optional<int64_t> value = parse_integer(digits);
    if (!value) refuse();
    rest_.remove_prefix(digits.size());
    return *value;
  }

  SpikeSet repeated(const SpikeSet& part) {
    if (accept("*")) return sets_.closure(part);
    if (accept("+")) return sets_.sum(part, sets_.closure(part));
    if (accept("?")) return sets_.either(part, sets_.only(0));
    if (!accept("{")) return part;
    const int64_t least = number();
    if (accept(",}")) return sets_.sum(sets_.power(part, least), sets_.closure(part));
    const int64_t most = accept(",") ? number() : least;
    if (!accept("}")) refuse();
    if (most < least) fail(GPUALGO_BAD_INPUT, "the bounds of {{{},{}}} are in the wrong order", least, most);
    return sets_.sum(sets_.power(part, least), sets_.power(sets_.either(part, sets_.only(0)), most - least));
  }

  std::string_view rest_;
  SetAlgebra sets_;
};

}  // namespace

SpikeSet compile_expression(std::string_view expression, int64_t& work) {
  try {
    return ExpressionReader(expression, work).read();
  } catch (const Error& error) {
    fail(error.status(), "the regular expression {} is refused: {}", excerpt(expression), error.what());
  }
}

}  // namespace gpualgo::ps
