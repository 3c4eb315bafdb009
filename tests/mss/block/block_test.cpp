// Matrices and 3D arrays against trying every block.
#include <array>

#include "mss/outcome.hpp"

namespace {

using namespace mss_testing;
using Shape = std::array<int64_t, 3>;
// The sum, then front, back, top, bottom, left and right.
using Found = std::array<int64_t, 7>;

Found by_trying_all(const Series& values, const Shape& shape) {
  const auto [layers, rows, columns] = shape;
  Found best{};
  bool has_one = false;
  for (int64_t front = 0; front < layers; ++front) {
    std::vector<__int128_t> plane(rows * columns);
    for (int64_t back = front + 1; back <= layers; ++back) {
      for (int64_t i = 0; i < rows * columns; ++i) plane[i] += values[(back - 1) * rows * columns + i];
      for (int64_t top = 0; top < rows; ++top) {
        std::vector<__int128_t> line(columns);
        for (int64_t bottom = top + 1; bottom <= rows; ++bottom) {
          for (int64_t i = 0; i < columns; ++i) line[i] += plane[(bottom - 1) * columns + i];
          for (int64_t left = 0; left < columns; ++left) {
            __int128_t sum = 0;
            for (int64_t right = left + 1; right <= columns; ++right) {
              sum += line[right - 1];
              if (has_one && sum <= best[0]) continue;
              best = {static_cast<int64_t>(sum), front, back, top, bottom, left, right};
              has_one = true;
            }
          }
        }
      }
    }
  }
  return best;
}

template <class T>
gpualgo_status_t attempt(const gpualgo_context_t* context, const Series& values, const Shape& shape, Found& found) {
  const mss_options_t options{.struct_size = sizeof options, .scale = 1};
  auto block = GPUALGO_INIT(mss_block_t);
  const gpualgo_status_t status =
      mss_solve_block(context, converted<T>(values).data(), shape[0], shape[1], shape[2], kTypeOf<T>, &options, &block);
  found = {block.sum, block.front, block.back, block.top, block.bottom, block.left, block.right};
  return status;
}

template <class T>
void check_as(const Series& values, const Shape& shape, const Found& expected) {
  for (const auto& context : contexts()) {
    Found found;
    assert_ok(attempt<T>(context, values, shape, found));
    for (size_t i = 0; i < found.size(); ++i) assert_int_equal(found[i], expected[i]);
  }
}

int64_t size_of(const Shape& shape) { return shape[0] * shape[1] * shape[2]; }

TEST(small_arrays_of_every_shape_and_type) {
  auto random = seeded(1);
  for (int code = 0; code < 4 * 5 * 5 * 3; ++code) {
    const Shape shape{1 + code % 4, 1 + code / 4 % 5, 1 + code / 20 % 5};
    const Series values = uniform(random, size_of(shape), -2, code / 100 - 1);
    const Found expected = by_trying_all(values, shape);
    check_as<int8_t>(values, shape, expected);
    check_as<int16_t>(values, shape, expected);
    check_as<int64_t>(values, shape, expected);
    check_as<float>(values, shape, expected);
  }
}

TEST(pruning_keeps_the_best_block_and_the_tie_rule) {
  auto random = seeded(5);
  for (int round = 0; round < 12; ++round) {
    const Shape shape{1, round % 2 == 0 ? 127 + round : 150, round % 2 == 0 ? 150 : 127 + round};
    Series values = uniform(random, size_of(shape), -1 - round % 3, round < 10 ? 1 : 0);
    // Sparse values give many blocks of the best sum, and large ones make 32-bit sums wrap.
    for (int64_t& value : values) value *= round / 3 == 1 ? random() % 500 == 0 : round / 3 == 2 ? 7'000'000 : 1;
    const auto reference = testing::make_context(GPUALGO_BACKEND_REFERENCE);
    Found expected;
    assert_ok(attempt<int32_t>(reference, values, shape, expected));
    check_as<int32_t>(values, shape, expected);
  }
}

// A GPU prunes only matrices that have a few tiles for each multiprocessor, and those are too large for `reference`.
TEST(pruning_on_a_gpu_keeps_the_best_block_and_the_tie_rule) {
  skip_unless(testing::backend() == GPUALGO_BACKEND_CUDA);
  auto random = seeded(7);
  for (int round = 0; round < 8; ++round) {
    const Shape shape{1, round % 2 == 0 ? 2045 + round : 2100, round % 2 == 0 ? 2100 : 2047 + round};
    Series values = uniform(random, size_of(shape), round == 1 ? -2 : -1, round == 7 ? -1 : 1);
    const int64_t factor = std::array<int64_t, 8>{1, 1, 1, 1, 500'000, int64_t{1} << 40, 1, 1}[round];
    for (int64_t& value : values) value *= round / 2 == 1 ? random() % 100'000 == 0 : factor;
    if (round == 6) std::fill_n(values.begin() + 700 * shape[2], 333 * shape[2] + 500, 1);
    Found expected;
    assert_ok(attempt<int64_t>(testing::make_context(GPUALGO_BACKEND_CPU), values, shape, expected));
    check_as<int64_t>(values, shape, expected);
  }
}

TEST(each_further_block_is_the_best_of_what_is_left) {
  auto random = seeded(6);
  for (int round = 0; round < 60; ++round) {
    const Shape shape{1 + round % 2, 1 + round % 5, 2 + round % 7};
    Series values = uniform(random, size_of(shape), -4, round % 4);
    const mss_options_t options{.struct_size = sizeof options, .top = round % 6};
    testing::Owned<mss_blocks_t, mss_blocks_destroy> blocks;
    assert_ok(mss_solve_blocks(testing::make_context(), values.data(), shape[0], shape[1], shape[2], GPUALGO_INT64,
                               &options, blocks.out()));
    int64_t count = 0;
    assert_ok(mss_blocks_count(blocks, &count));
    for (int64_t index = 0; index < count; ++index) {
      auto b = GPUALGO_INIT(mss_block_t);
      assert_ok(mss_blocks_get(blocks, index, &b));
      assert_true((Found{b.sum, b.front, b.back, b.top, b.bottom, b.left, b.right}) == by_trying_all(values, shape));
      assert_true(index == 0 || b.sum > 0);
      for (int64_t i = 0; i < std::ssize(values); ++i) {
        const Shape at{i / shape[2] / shape[1], i / shape[2] % shape[1], i % shape[2]};
        if (at[0] >= b.front && at[0] < b.back && at[1] >= b.top && at[1] < b.bottom && at[2] >= b.left &&
            at[2] < b.right) {
          values[i] = -1000;
        }
      }
    }
    assert_true(count == options.top || by_trying_all(values, shape)[0] <= 0);
  }
}

TEST(ties_across_panel_edges_go_to_the_least_corners) {
  auto random = seeded(2);
  for (const Shape& shape : {Shape{1, 15, 40}, Shape{1, 16, 16}, Shape{1, 70, 33}, Shape{1, 64, 66}, Shape{1, 700, 2},
                             Shape{3, 20, 18}, Shape{19, 4, 17}, Shape{17, 18, 5}, Shape{2, 66, 65}}) {
    for (int kind = 0; kind < kTieKinds; ++kind) {
      const Series values = with_ties(random, size_of(shape), kind);
      check_as<int32_t>(values, shape, by_trying_all(values, shape));
    }
  }
}

TEST(sums_widen_as_they_need_to) {
  auto random = seeded(3);
  const Shape shape{2, 20, 30};
  for (const int bits : {20, 24, 25, 31, 52, 56}) {
    const Series values = uniform(random, size_of(shape), -(int64_t{1} << bits), int64_t{1} << bits);
    check_as<int64_t>(values, shape, by_trying_all(values, shape));
  }
  const Series rising = uniform(random, size_of(shape), -100, 1 << 24);
  check_as<int32_t>(rising, shape, by_trying_all(rising, shape));
  const Series extremes{INT64_MIN, INT64_MIN, INT64_MAX, INT64_MIN, INT64_MIN, -1};
  check_as<int64_t>(extremes, {1, 2, 3}, {INT64_MAX, 0, 1, 0, 1, 2, 3});

  Found found;
  assert_fails(attempt<int64_t>(testing::make_context(), Series(1200, INT64_MAX / 1000), shape, found),
               GPUALGO_OVERFLOW, "overflows 64 bits");
}

}  // namespace
