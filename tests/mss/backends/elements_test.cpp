// What a back end learns of stored elements before any conversion: their histogram and their extremes.
#include <algorithm>
#include <cmath>

#include "mss/backends/series_backend.hpp"
#include "mss/outcome.hpp"

namespace {

namespace mss = gpualgo::mss;
using namespace mss_testing;

std::unique_ptr<mss::SeriesBackend> open(const gpualgo::Job& job, const mss::Values& values) {
  return mss::open_backend(mss::choose_execution(job, GPUALGO_MEMORY_HOST), values);
}

// The sizes lie around those of vectors and tiles, and the alphabets around the number that the CPU compares.
TEST(histograms_count_every_byte) {
  auto random = seeded(1);
  for (const int64_t length : {0, 1, 255, 256, 257, 16'383, 16'384, 16'641, 300'001}) {
    for (const uint64_t alphabet : {1, 4, 12, 13, 256}) {
      std::vector<uint8_t> bytes(static_cast<size_t>(length) + 1);
      for (uint8_t& byte : bytes) byte = static_cast<uint8_t>(255 - random() % alphabet * 7);
      bytes[bytes.size() * 2 / 3] = 0;
      mss::ByteHistogram expected;
      std::for_each(bytes.begin() + 1, bytes.end(), [&](uint8_t byte) { ++expected.counts[byte]; });
      for (const testing::Context& context : contexts()) {
        const gpualgo::Job job(context);
        assert_true(open(job, {bytes.data() + 1, length, GPUALGO_UINT8})->histogram().counts == expected.counts);
      }
    }
  }
}

TEST(extremes_are_found_wherever_they_lie) {
  auto random = seeded(2);
  for (const size_t length : {3, 33, 513, 40'000, 300'001}) {
    for (int round = 0; round < 4; ++round) {
      std::vector<float> values(length, round % 2 == 0 ? 0 : 2);
      const size_t at = round == 0 ? length - 3 : random() % (length - 2);
      std::ranges::copy(std::array{-7.5F, 0.25F, 9.0F}, &values[at]);
      for (const testing::Context& context : contexts()) {
        const gpualgo::Job job(context);
        const mss::Extremes found = open(job, {values.data(), std::ssize(values), GPUALGO_FLOAT32})->extremes();
        assert_true(found.least == -7.5 && found.greatest == 9 && found.nearest_zero == 0.25);
      }
    }
  }
}

template <class T>
void check_extremes_at_every_position(T greatest, double expected) {
  const testing::Context context = testing::make_context();
  const gpualgo::Job job(context);
  for (size_t at = 0; at < 37; ++at) {
    std::vector<T> values(37, 5);
    values[at] = greatest;
    values[(at + 9) % values.size()] = 3;
    const mss::Extremes found = open(job, {values.data(), std::ssize(values), kTypeOf<T>})->extremes();
    assert_true(found.least == 3 && found.greatest == expected);
  }
}

TEST(extremes_of_every_type) {
  check_extremes_at_every_position<int8_t>(127, 127);
  check_extremes_at_every_position<uint8_t>(255, 255);
  check_extremes_at_every_position<int16_t>(300, 300);
  check_extremes_at_every_position<int32_t>(INT32_MAX, INT32_MAX);
  check_extremes_at_every_position<int64_t>(INT64_MAX, 0x1p63);
  check_extremes_at_every_position<float>(NAN, HUGE_VAL);
  check_extremes_at_every_position<double>(NAN, HUGE_VAL);
}

}  // namespace
