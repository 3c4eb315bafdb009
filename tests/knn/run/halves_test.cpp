// Rows of float16 and bfloat16, against float32 rows of the same values on the reference back end.
#include <gpualgo/mss.h>

#include <cmath>

#include "knn/support.hpp"

using namespace testing;

namespace {

// The value of 16 bits, from the definition of the two formats.
float value_of(uint16_t bits, gpualgo_type_t type) {
  const int fraction_bits = type == GPUALGO_FLOAT16 ? 10 : 7;
  const int bias = type == GPUALGO_FLOAT16 ? 15 : 127;
  const int exponent = (bits & 0x7fff) >> fraction_bits;
  const int significand = bits % (1 << fraction_bits) + (exponent > 0 ? 1 << fraction_bits : 0);
  const float size = std::ldexp(static_cast<float>(significand), std::max(exponent, 1) - bias - fraction_bits);
  return bits >= 0x8000 ? -size : size;
}

uint16_t infinity_of(gpualgo_type_t type) { return type == GPUALGO_FLOAT16 ? 0x7c00 : 0x7f80; }

struct Halves {
  gpualgo_type_t type;
  Data wide;
  std::vector<uint16_t> bits;

  void append(uint16_t value) {
    bits.push_back(value);
    wide.floats.push_back(value_of(value, type));
  }
  knn_rows_t rows() const { return {sizeof(knn_rows_t), bits.data(), wide.count(), wide.width, type}; }
};

// Values of either sign, whose other 15 bits are in [low, high).
Halves random_halves(gpualgo_type_t type, int64_t count, int64_t width, std::pair<int, int> range, uint64_t seed) {
  auto random = seeded(seed);
  Halves made{type, {width}};
  for (int64_t i = 0; i < count * width; ++i) {
    const uint64_t drawn = random();
    made.append(range.first + drawn % (range.second - range.first) + (drawn >> 63 << 15));
  }
  return made;
}

Model fit_halves(const Halves& halves, knn_metric_t metric = KNN_METRIC_EUCLIDEAN, gpualgo_backend_t on = backend()) {
  const knn_rows_t rows = halves.rows();
  const knn_fit_options_t options{sizeof options, metric};
  Model model;
  assert_ok(knn_model_fit(make_context(on), &rows, &options, model.out()));
  return model;
}

Lists search_halves(const knn_model_t* model, const Halves& queries, int64_t k) {
  const knn_rows_t rows = queries.rows();
  Lists found{.rows = std::vector<int64_t>(rows.count * k), .distances = std::vector<double>(rows.count * k)};
  assert_ok(
      knn_model_search(make_context(), model, &rows, k, nullptr, found.rows.data(), found.distances.data(), nullptr));
  return found;
}

gpualgo_type_t type_of(const knn_model_t* model) {
  auto info = GPUALGO_INIT(knn_model_info_t);
  assert_ok(knn_model_get_info(model, &info));
  return info.type;
}

Lists by_reference(const Data& rows, knn_metric_t metric, const Data& queries, int64_t k) {
  return search(make_context(GPUALGO_BACKEND_REFERENCE), fit(nullptr, rows, metric), &queries, k);
}

}  // namespace

TEST(halves_give_the_answers_of_their_values) {
  uint64_t seed = 0;
  for (const gpualgo_type_t type : {GPUALGO_FLOAT16, GPUALGO_BFLOAT16}) {
    // Near 1, with many ties, subnormal, and of every size.
    for (const std::pair<int, int>& range :
         {std::pair(0x3b00, 0x3f80), {0x3c00, 0x3c02}, {0, 0x480}, {0, infinity_of(type)}}) {
      for (const int64_t width : {3, 37, 64}) {
        const Halves rows = random_halves(type, 1100, width, range, ++seed);
        for (const knn_metric_t metric : kMetrics) {
          ++seed;
          const Halves queries = random_halves(type, seed % 3 == 0 ? 1 : 9, width, range, seed);
          const Lists wanted = by_reference(rows.wide, metric, queries.wide, 6);
          const Model model = fit_halves(rows, metric);
          assert_true(search_and_compare(make_context(), model, &queries.wide, 6).same_as(wanted));
          assert_true(search_halves(model, queries, 6).same_as(wanted));
          // Fitting on `auto` builds no index.
          assert_true(search_halves(fit_halves(rows, metric, GPUALGO_BACKEND_AUTO), queries, 6).same_as(wanted));
        }
      }
    }
  }
}

TEST(every_finite_half_is_read_exactly_and_the_others_are_refused) {
  for (const gpualgo_type_t type : {GPUALGO_FLOAT16, GPUALGO_BFLOAT16}) {
    Halves all{type};
    for (int bits = 0; bits < infinity_of(type); ++bits) all.append(bits);
    const Data zero{1, {0}};
    const Lists found = search(make_context(), fit_halves(all, KNN_METRIC_MANHATTAN), &zero, all.wide.count());
    assert_true(std::ranges::equal(found.distances, all.wide.floats));
    for (const int bits : {0, 1, 0x8000}) {
      all.bits[700] = infinity_of(type) + bits;
      const knn_rows_t rows = all.rows();
      Model model;
      assert_fails(
          knn_model_fit(make_context(), &rows, nullptr, model.out()), GPUALGO_INVALID_ARGUMENT,
          bits == 1 ? "row 700, column 0 (counted from 0) is NaN" : "row 700, column 0 (counted from 0) is inf");
    }
  }
}

TEST(halves_are_no_series) {
  const uint16_t one = 0x3c00;
  Owned<mss_result_t, mss_result_destroy> result;
  assert_fails(mss_solve(nullptr, &one, 1, GPUALGO_FLOAT16, nullptr, nullptr, result.out()), GPUALGO_INVALID_ARGUMENT,
               "only for nearest neighbours");
}

TEST(halves_keep_their_type_until_another_is_added) {
  for (const gpualgo_type_t type : {GPUALGO_FLOAT16, GPUALGO_BFLOAT16}) {
    const Halves first = random_halves(type, 1100, 16, {0x3b00, 0x3f80}, 1);
    const Halves other =
        random_halves(type == GPUALGO_FLOAT16 ? GPUALGO_BFLOAT16 : GPUALGO_FLOAT16, 9, 16, {0x3b00, 0x3f80}, 2);
    Model model = fit_halves(first);
    Data all = first.wide;
    for (const Halves* more : {&first, &other}) {
      const knn_rows_t rows = more->rows();
      Model grown;
      assert_ok(knn_model_add(make_context(), model, &rows, grown.out()));
      all.floats.insert(all.floats.end(), more->wide.floats.begin(), more->wide.floats.end());
      std::string file(all.floats.size() * (more == &first ? 2 : 4) + 500, '\0');
      int64_t size = 0;
      assert_ok(knn_model_serialize(nullptr, grown, file.data(), std::ssize(file), &size));
      assert_ok(knn_model_parse(make_context(), file.data(), size, model.out()));
      assert_true(type_of(model) == (more == &first ? type : GPUALGO_FLOAT32));
      const Lists wanted = by_reference(all, KNN_METRIC_EUCLIDEAN, other.wide, 4);
      assert_true(search_halves(grown, other, 4).same_as(wanted) && search_halves(model, other, 4).same_as(wanted));
    }
  }
}

TEST(an_array_keeps_its_type_on_request_unless_values_are_imputed) {
  const auto type_read = [](const std::string& file, knn_read_options_t options, const char* values) {
    options.labels = KNN_LABELS_NONE;
    Model model;
    assert_ok(knn_model_fit_table(nullptr, parse(file, options), nullptr, model.out()));
    const Data zero{1, {0}};
    const std::vector<double> found = search(make_context(), model, &zero, 2).distances;
    assert_text_equal(std::to_string(found[0]).substr(0, 4) + " " + std::to_string(found[1]).substr(0, 4), values);
    return type_of(model);
  };
  const std::string halves = npy_file<uint16_t>("<f2", "(2, 1)", {0x3c00, 0x4100});
  assert_true(type_read(halves, {}, "1.00 2.50") == GPUALGO_FLOAT32);
  assert_true(type_read(halves, {.float32 = 1, .keep_type = 1}, "1.00 2.50") == GPUALGO_FLOAT32);
  assert_true(type_read(halves, {.missing = KNN_MISSING_IMPUTE, .keep_type = 1}, "1.00 2.50") == GPUALGO_FLOAT16);
  assert_true(type_read(npy_file<uint16_t>(">f2", "(2, 1)", {0x3c, 0x41}), {.keep_type = 1}, "1.00 2.50") ==
              GPUALGO_FLOAT16);
  assert_true(type_read(npy_file<int8_t>("|i1", "(2, 1)", {-1, 3}), {.keep_type = 1}, "1.00 3.00") == GPUALGO_INT8);
  const std::string gap = npy_file<uint16_t>("<f2", "(3, 1)", {0x3c00, 0x7e00, 0x4100});
  assert_true(type_read(gap, {.missing = KNN_MISSING_DROP, .keep_type = 1}, "1.00 2.50") == GPUALGO_FLOAT16);
  assert_true(type_read(gap, {.missing = KNN_MISSING_IMPUTE, .keep_type = 1}, "1.00 1.75") == GPUALGO_FLOAT32);
}
