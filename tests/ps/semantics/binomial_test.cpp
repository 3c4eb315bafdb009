// The binomial sampler against exact probabilities, and a GPU's way of filling up against the reference.
#include "ps/semantics/probabilistic/binomial.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>
#include <vector>

#include "ps/formats/formats.hpp"
#include "ps/semantics/probabilistic/cpu_run.hpp"
#include "ps/support/studies.hpp"

namespace {

namespace ps = gpualgo::ps;

// Neighbouring values share a bin. `ends` has the last value of each bin but the last.
struct Bins {
  std::vector<int64_t> ends;
  std::vector<double> masses;
};

// The masses follow from their ratios, out to nine deviations. Bins are narrower in the tails, where a sampler is the
// most likely to be wrong, and none expects fewer than 20 draws.
Bins exact_bins(int64_t n, double p, int64_t draws) {
  const double mean = static_cast<double>(n) * p;
  const double reach = 9 * std::sqrt(mean * (1 - p)) + 30;
  const auto low = static_cast<int64_t>(std::max(mean - reach, 0.0));
  const auto high = std::min(static_cast<int64_t>(mean + reach), n);
  const int64_t mode = std::clamp(static_cast<int64_t>(mean), low, high);
  const auto ratio = [&](int64_t k) { return static_cast<double>(n - k) / static_cast<double>(k + 1) * p / (1 - p); };
  std::vector<double> masses(high - low + 1, 1);
  for (int64_t k = mode; k < high; ++k) masses[k + 1 - low] = masses[k - low] * ratio(k);
  for (int64_t k = mode; k > low; --k) masses[k - 1 - low] = masses[k - low] / ratio(k - 1);
  const double total = std::accumulate(masses.begin(), masses.end(), 0.0);
  const double least = 20.0 / static_cast<double>(draws);
  Bins bins{{}, {0}};
  double below = 0;
  for (int64_t k = low; k <= high; ++k) {
    bins.masses.back() += masses[k - low] / total;
    below += masses[k - low] / total;
    if (bins.masses.back() < std::clamp(std::min(below, 1 - below) / 2, least, 0.02) || 1 - below < least) continue;
    bins.ends.push_back(k);
    bins.masses.push_back(0);
  }
  return bins;
}

// Pearson's statistic, as a standard normal deviate by Wilson and Hilferty's cube root.
double misfit(int64_t n, double p, int64_t draws, uint64_t seed) {
  const Bins bins = exact_bins(n, p, draws);
  const ps::Chance chance = ps::chance_of(p, 1 - p);
  std::vector<double> seen(bins.masses.size());
  for (int64_t i = 0; i < draws; ++i) {
    const int64_t drawn = ps::draw_binomial(n, chance, ps::random_word(seed, i));
    if (drawn < 0 || drawn > n) return INFINITY;
    ++seen[std::ranges::lower_bound(bins.ends, drawn) - bins.ends.begin()];
  }
  if (bins.ends.empty()) return 0;
  double statistic = 0;
  for (size_t i = 0; i < seen.size(); ++i) {
    const double expected = bins.masses[i] * static_cast<double>(draws);
    statistic += (seen[i] - expected) * (seen[i] - expected) / expected;
  }
  const auto freedom = static_cast<double>(bins.ends.size());
  return (std::cbrt(statistic / freedom) - 1 + 2 / (9 * freedom)) / std::sqrt(2 / (9 * freedom));
}

void assert_fits(int64_t n, double p, int64_t draws = 100'000) {
  static uint64_t case_number = 0;
  const double deviate = misfit(n, p, draws, ps::random_word(7, ++case_number));
  if (deviate >= 4.5) print_error("N = %ld, p = %g: the misfit is %g deviations\n", n, p, deviate);
  assert_true(deviate < 4.5);
}

// Works as a thread block does, but alone.
struct LoneBlock : ps::LoneThread {
  static constexpr bool kIsSequential = false;
};

}  // namespace

TEST(draws_fit_over_the_whole_range) {
  for (const int64_t n : std::initializer_list<int64_t>{1, 2, 5, 19, 20, 21, 100, 1000, 100'000, 100'000'000,
                                                        4'294'967'297, 1'000'000'000'000}) {
    for (const double p : {1e-9, 1e-6, 1e-3, 0.05, 0.3, 0.5, 0.500001, 0.9, 0.999, 1 - 1e-9}) assert_fits(n, p);
  }
}

TEST(draws_fit_on_both_sides_of_the_switch_to_rejection) {
  for (const int64_t n : std::initializer_list<int64_t>{20, 21, 33, 1000, 10'000'000'000}) {
    for (const double mean : {9.999, 10.0, 10.001}) {
      assert_fits(n, mean / static_cast<double>(n), 400'000);
      assert_fits(n, 1 - mean / static_cast<double>(n));
    }
  }
}

// Rejection compares masses by a product within 15 of the mode, and beyond that by bounds if the variance allows them,
// and by Stirling's series.
TEST(draws_fit_where_rejection_changes_its_test) {
  for (const int64_t n : {60, 130, 140, 400, 2000}) assert_fits(n, 0.5, 1'000'000);
  for (const double mean : {17.0, 25.0, 34.0, 60.0}) assert_fits(1'000'000, mean / 1e6, 1'000'000);
}

TEST(the_test_of_rejection_is_exact_to_many_digits) {
  for (const double n : {45.0, 300.0, 1e4, 1e7}) {
    const double p = 0.37;
    const double mode = std::floor((n + 1) * p);
    const double variance = n * p * (1 - p);
    for (const double side : {-1.0, 1.0}) {
      double mass = 1;
      for (double k = mode; mass > 1e-12 && k > 0 && k < n;) {
        mass *= side > 0 ? (n - k) / (k + 1) * p / (1 - p) : k / (n - k + 1) * (1 - p) / p;
        k += side;
        const auto is_under = [&](double height) {
          return ps::binomial_detail::is_under_mass(height, mode, n - mode, k - mode, variance, p / (1 - p));
        };
        assert_true(is_under(mass * (1 - 1e-9)) && !is_under(mass * (1 + 1e-9)));
      }
    }
  }
}

TEST(the_largest_counts_keep_their_last_digit) {
  constexpr int64_t kDraws = 20'000;
  const double n = 0x1p63;
  int64_t odd = 0;
  double squares = 0;
  for (int64_t i = 0; i < kDraws; ++i) {
    const int64_t drawn = ps::draw_binomial(INT64_MAX, ps::chance_of(3, 1), ps::random_word(1, i));
    odd += drawn % 2;
    squares += std::pow(static_cast<double>(drawn) - 0.75 * n, 2) / (n * 0.75 * 0.25);
  }
  assert_in_range(odd, kDraws / 2 - 300, kDraws / 2 + 300);
  assert_true(std::abs(squares / kDraws - 1) < 0.05);
}

TEST(the_own_logarithm_and_exponential_are_accurate) {
  for (int i = -3000; i < 3000; ++i) {
    const double x = std::pow(1.07, i);
    assert_true(std::abs(ps::binomial_detail::log_of(x) - std::log(x)) <= 1e-15 * std::abs(std::log(x)));
    const double change = -0.5 * std::pow(1.01, -std::abs(i));
    assert_true(std::abs(ps::binomial_detail::log_ratio(1, change) / std::log1p(change) - 1) < 2e-15);
    assert_true(std::abs(ps::binomial_detail::exp_of(28 * change) / std::exp(28 * change) - 1) < 1e-13);
  }
}

TEST(a_team_fills_up_as_the_reference_does) {
  const gpualgo::Job job;
  for (int seed = 0; seed < 60; ++seed) {
    const std::string text = testing::random_probabilistic(seed);
    gpualgo::Input input = gpualgo::Input::memory(job, text);
    ps::Model model = ps::read_model(input, GPUALGO_INIT(ps_load_options_t));
    model.rounds = seed % 4;
    const ps::ProbabilisticSystem system(job, model);
    ps::CpuDcba<LoneBlock> team(job, system);
    const auto reference = system.reference_run();
    const auto run = [&](ps::Runs& runs) {
      runs.start(job, system.state_of(system.initial(), 0), seed, 1);
      const ps::RunStatus status = runs.advance(job, 8, {})[0];
      std::vector<int64_t> numbers = status.end == ps::RunEnd::failed ? std::vector<int64_t>() : runs.state(job).counts;
      numbers.push_back(status.steps);
      return numbers;
    };
    assert_true(run(team) == run(*reference));
  }
}
