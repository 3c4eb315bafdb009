#include "ps/model/moments.hpp"

#include <cmath>
#include <ranges>

namespace gpualgo::ps {
namespace {

template <size_t kWords>
double rounded(const WideNumber<kWords>& number) {
  double value = 0;
  for (const uint64_t word : std::views::reverse(number.words)) value = value * 0x1p64 + static_cast<double>(word);
  return value;
}

WideNumber<1> wide(int64_t number) { return {{static_cast<uint64_t>(number)}}; }

}  // namespace

void Moments::add(const Moments& other, int64_t times) {
  sum.add_product(other.sum, wide(times));
  squares.add_product(other.squares, wide(times));
}

// The whole part is exact, so runs that all agree have their count as the mean.
double Moments::mean(int64_t runs) const {
  const auto divisor = static_cast<uint64_t>(runs);
  if (sum.words[2] == 0 && sum.words[1] == 0 && sum.words[0] >> 53 == 0)
    return rounded(sum) / static_cast<double>(runs);
  WideNumber<3> quotient = sum;
  __uint128_t rest = 0;
  for (uint64_t& word : std::views::reverse(quotient.words)) {
    rest = rest << 64 | word;
    word = static_cast<uint64_t>(rest / divisor);
    rest %= divisor;
  }
  return rounded(quotient) + static_cast<double>(rest) / static_cast<double>(runs);
}

// runs * squares - sum^2 is taken exactly, since rounding first would lose a small deviation of large counts.
double Moments::deviation(int64_t runs) const {
  if (runs < 2) return 0;
  WideNumber<6> difference{};
  difference.add_product(sum, sum);
  for (uint64_t& word : difference.words) word = ~word;
  difference.add(1);
  difference.add_product(squares, wide(runs));
  return std::sqrt(rounded(difference) / static_cast<double>(runs) / static_cast<double>(runs - 1));
}

}  // namespace gpualgo::ps
