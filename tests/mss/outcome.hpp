// What the tests compare: everything known about one series, from the library or from the definitions.
#pragma once

#include <gpualgo/mss.h>

#include <cstdint>
#include <random>
#include <string>
#include <vector>

#include "support/testing.hpp"

namespace mss_testing {

using Series = std::vector<int64_t>;
using Result = testing::Owned<mss_result_t, mss_result_destroy>;
using Stream = testing::Owned<mss_stream_t, mss_stream_destroy>;

struct Segment {
  int64_t start = 0;
  int64_t end = 0;
  int64_t score = 0;
  bool operator==(const Segment&) const = default;
};
using Segments = std::vector<Segment>;

struct Outcome {
  Segment longest;
  Segment shortest;
  int64_t disjoint = 0;
  Segments winners;
  Segments regions;
  Segments maximal;
  bool operator==(const Outcome&) const = default;
};

#define assert_same(got, expected) ::mss_testing::check_same(got, expected, __FILE__, __LINE__)
void check_same(const Outcome& got, const Outcome& expected, const char* file, int line);

// Options that ask for every list of an Outcome.
mss_options_t everything();

// Tries every segment, and shares no code with the library. It keeps only what `options` asks for.
Outcome by_definition(const Series& values, const mss_options_t& options = everything());
Series best_through_by_definition(const Series& values);

Segments list_of(const mss_result_t* result, mss_list_t list, int64_t record = 0);
mss_answer_t answer_of(const mss_result_t* result, int64_t record = 0);
mss_result_info_t info_of(const mss_result_t* result);
Outcome outcome_of(const mss_result_t* result, int64_t record = 0);

template <class T>
inline constexpr gpualgo_type_t kTypeOf = std::is_same_v<T, float>     ? GPUALGO_FLOAT32
                                          : std::is_same_v<T, double>  ? GPUALGO_FLOAT64
                                          : std::is_same_v<T, uint8_t> ? GPUALGO_UINT8
                                          : sizeof(T) == 1             ? GPUALGO_INT8
                                          : sizeof(T) == 2             ? GPUALGO_INT16
                                          : sizeof(T) == 4             ? GPUALGO_INT32
                                                                       : GPUALGO_INT64;

template <class T>
Result solve(const gpualgo_context_t* context, const std::vector<T>& values,
             const mss_options_t& options = everything(), const int32_t* scores = nullptr) {
  Result result;
  assert_ok(mss_solve(context, values.data(), std::ssize(values), kTypeOf<T>, scores, &options, result.out()));
  return result;
}

template <class T>
std::vector<T> converted(const Series& values) {
  return {values.begin(), values.end()};
}

// The `reference` back end, for series too long for by_definition().
Outcome by_reference(const Series& values, const mss_options_t& options = everything());

// The back end under test in each way it can run: by threads and vector instructions, or by devices.
std::vector<testing::Context> contexts();

inline std::mt19937_64 seeded(uint64_t seed) { return std::mt19937_64(seed); }
Series uniform(std::mt19937_64& random, int64_t count, int64_t low, int64_t high);
// One of several kinds of series, in -2..2, that are full of ties and of winners that span most of their length.
inline constexpr int kTieKinds = 8;
Series with_ties(std::mt19937_64& random, int64_t count, int kind);

}  // namespace mss_testing
