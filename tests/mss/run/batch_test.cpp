// Batches and streams give what single series do.
#include <algorithm>
#include <array>
#include <cmath>

#include "mss/outcome.hpp"

namespace {

using namespace mss_testing;

struct Batch {
  std::vector<Series> records;
  Series values{99};  // Before the first offset.
  Series offsets{1};

  void add(const Series& record) {
    records.push_back(record);
    values.insert(values.end(), record.begin(), record.end());
    offsets.push_back(std::ssize(values));
  }

  template <class T>
  Result solve_as(const gpualgo_context_t* context, const mss_options_t& options) const {
    Result result;
    assert_ok(mss_solve_batch(context, converted<T>(values).data(), std::ssize(values), kTypeOf<T>, nullptr,
                              offsets.data(), std::ssize(records), &options, result.out()));
    assert_int_equal(info_of(result).records, records.size());
    return result;
  }
};

template <class... Types>
void check_batch(const Batch& batch, mss_options_t options) {
  options.scale = 1;
  std::vector<Outcome> expected;
  expected.reserve(batch.records.size());
  for (const Series& record : batch.records) {
    expected.push_back(record.size() < 2000 ? by_definition(record, options) : by_reference(record, options));
  }
  for (const auto& context : contexts()) {
    for (const Result& result : {batch.solve_as<Types>(context, options)...}) {
      for (int64_t r = 0; r < std::ssize(expected); ++r) {
        assert_same(outcome_of(result, r), expected[r]);
        assert_int_equal(answer_of(result, r).length, batch.records[r].size());
      }
    }
  }
}

Batch mixed_batch() {
  auto random = seeded(1);
  Batch batch;
  for (int r = 0; r < 2500; ++r) {
    const auto length = static_cast<int64_t>(r % 100 == 7 ? 1000 + random() % 50 : random() % 40);
    batch.add(with_ties(random, r == 1200 ? 600'000 : length, r % kTieKinds));
  }
  return batch;
}

TEST(records_of_any_length_get_their_four_answers) {
  check_batch<int8_t, int16_t, int32_t, int64_t, float, double>(mixed_batch(), GPUALGO_INIT(mss_options_t));
}

TEST(records_get_their_lists) { check_batch<int32_t>(mixed_batch(), everything()); }

TEST(maximal_segments_of_records_are_filtered_one_by_one) {
  const Batch batch = mixed_batch();
  mss_options_t options{.struct_size = sizeof options, .scan = MSS_SCAN_MAXIMAL};
  check_batch<int8_t, float>(batch, options);
  options.top = 2;
  options.min_score = 2;
  check_batch<int32_t>(batch, options);
  options.min_length = 2;
  options.range_start = 3;
  options.range_end = 900;
  check_batch<int64_t>(batch, options);
}

TEST(the_rows_of_a_matrix_are_records) {
  auto random = seeded(4);
  const Series values = uniform(random, 60, -3, 2);
  const mss_options_t options{.struct_size = sizeof options, .scan = MSS_SCAN_MAXIMAL};
  for (const auto& [rows, columns] : {std::pair(6, 10), std::pair(60, 1), std::pair(3, 0), std::pair(0, 3)}) {
    Result result;
    assert_ok(mss_solve_rows(testing::make_context(), values.data(), rows, columns, GPUALGO_INT64, nullptr, &options,
                             result.out()));
    assert_int_equal(info_of(result).records, rows);
    for (int64_t r = 0; r < rows; ++r) {
      const Series row(values.begin() + r * columns, values.begin() + (r + 1) * columns);
      assert_same(outcome_of(result, r), by_definition(row, options));
    }
  }
}

TEST(a_range_is_cut_to_fit_each_record) {
  mss_options_t options = everything();
  options.range_start = 5;
  options.range_end = 30;
  check_batch<int16_t>(mixed_batch(), options);
}

TEST(records_of_large_values_do_not_wrap) {
  auto random = seeded(2);
  Batch narrow;
  Batch wide;
  for (int r = 0; r < 100; ++r) {
    narrow.add(r % 30 == 0 ? uniform(random, 50, INT32_MIN, INT32_MAX) : uniform(random, 50, -9, 9));
    wide.add(r % 30 == 0 ? uniform(random, 50, INT64_MIN, INT64_MAX / 50) : uniform(random, 50, -9, 9));
  }
  check_batch<int32_t>(narrow, GPUALGO_INIT(mss_options_t));
  check_batch<int64_t>(wide, GPUALGO_INIT(mss_options_t));
}

TEST(an_overflow_names_its_record) {
  const Series values{1, INT64_MAX, 1};
  const Series offsets{0, 1, 3};
  for (const mss_options_t& options : {GPUALGO_INIT(mss_options_t), everything()}) {
    assert_fails(mss_solve_batch(testing::make_context(), values.data(), 3, GPUALGO_INT64, nullptr, offsets.data(), 2,
                                 &options, Result().out()),
                 GPUALGO_OVERFLOW, "in record 1");
  }
}

TEST(fields_come_in_bulk) {
  Batch batch;
  for (const Series& record : {Series{0, 5, 0, -9}, Series{}, Series{-3, -1, -1}}) batch.add(record);
  const Result result = batch.solve_as<int32_t>(testing::make_context(), everything());
  const std::array<Series, 7> expected{{{4, 0, 3}, {5, 0, -1}, {0, 0, 1}, {3, 0, 2}, {1, 0, 1}, {2, 0, 2}, {1, 0, 2}}};
  for (int32_t field = 0; field < std::ssize(expected); ++field) {
    Series got(3);
    assert_ok(mss_result_get_field(result, static_cast<mss_field_t>(field), 0, 3, got.data()));
    assert_true(got == expected[field]);
  }
  Series offsets(4);
  assert_ok(mss_result_get_offsets(result, MSS_LIST_WINNERS, 0, 4, offsets.data()));
  assert_true(offsets == (Series{0, 1, 1, 3}));
  // Four values of size 9 at 2^57 fit int64.
  assert_true(info_of(batch.solve_as<float>(testing::make_context(), everything())).scale == 0x1p57);
  assert_int_equal(info_of(Batch().solve_as<float>(testing::make_context(), everything())).records, 0);
}

Result finish(const gpualgo_context_t* context, const mss_stream_t* stream) {
  Result result;
  assert_ok(mss_stream_finish(context, stream, result.out()));
  return result;
}

TEST(a_stream_does_not_depend_on_its_chunks) {
  auto random = seeded(3);
  const testing::Context context = testing::make_context();
  for (int round = 0; round < 48; ++round) {
    const bool is_long = round % 3 == 0;
    const Series values = with_ties(random, is_long ? 100'000 : 300, round % kTieKinds);
    mss_options_t options{.struct_size = sizeof options, .scan = MSS_SCAN_MAXIMAL, .scale = 1};
    options.min_score = round % 5;
    options.range_start = round % 7 == 0 ? 40 : 0;
    options.range_end = round % 4 == 0 ? 250 : 0;
    Stream stream;
    assert_ok(mss_stream_create(GPUALGO_FLOAT32, nullptr, &options, stream.out()));
    const std::vector<float> reals = converted<float>(values);
    for (size_t at = 0, size = 0; at < reals.size(); at += size) {
      size = std::min<size_t>(random() % (is_long ? 40'000 : 9), reals.size() - at);
      assert_ok(mss_stream_feed(context, stream, reals.data() + at, static_cast<int64_t>(size)));
    }
    assert_same(outcome_of(finish(context, stream)),
                is_long ? by_reference(values, options) : by_definition(values, options));
  }
}

TEST(a_stream_survives_a_bad_chunk_and_goes_on_after_finishing) {
  const testing::Context context = testing::make_context();
  const mss_options_t options{.struct_size = sizeof options, .scale = 10};
  Stream stream;
  assert_ok(mss_stream_create(GPUALGO_FLOAT64, nullptr, &options, stream.out()));
  Result result;
  assert_fails(mss_stream_finish(context, stream, result.out()), GPUALGO_BAD_INPUT, "empty");
  const std::array<double, 3> chunk{1.5, -0.5, NAN};
  assert_ok(mss_stream_feed(context, stream, chunk.data(), 2));
  assert_fails(mss_stream_feed(context, stream, chunk.data(), 3), GPUALGO_BAD_INPUT, "element 4 is NaN");
  assert_int_equal(answer_of(finish(context, stream)).sum, 15);
  assert_ok(mss_stream_feed(context, stream, chunk.data(), 1));
  assert_int_equal(answer_of(finish(context, stream)).sum, 25);
}

TEST(a_stream_goes_past_2_to_the_32_values) {
  constexpr int64_t kChunk = 1 << 24;
  constexpr int64_t kChunks = 257;
  const testing::Context context = testing::make_context();
  // `reference` would take half a minute to get there, so it takes over only for the chunk beyond 2^32.
  const testing::Context early =
      testing::backend() == GPUALGO_BACKEND_REFERENCE ? testing::make_context(GPUALGO_BACKEND_CPU) : context;
  std::vector<int8_t> chunk(kChunk, 2);
  chunk.front() = -1;
  chunk.back() = 0;
  Stream stream;
  assert_ok(mss_stream_create(GPUALGO_INT8, nullptr, nullptr, stream.out()));
  for (int64_t i = 1; i < kChunks; ++i) assert_ok(mss_stream_feed(early, stream, chunk.data(), kChunk));
  assert_ok(mss_stream_feed(context, stream, chunk.data(), kChunk));
  const int64_t length = kChunks * kChunk;
  const int64_t sum = kChunks * (2 * kChunk - 5) + 1;
  assert_same(outcome_of(finish(context, stream)), (Outcome{{1, length, sum}, {1, length - 1, sum}, 1}));
}

}  // namespace
