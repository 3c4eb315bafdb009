// Records as whole units in host memory, for the questions that the engine cannot answer from the stored values: the
// worst sum, transforms, subtraction, words, bounds on length, circles and p-values.
//
// A call goes through load_records(), prepare() and solve_host_series(). Every rank does all of that work.
#pragma once

#include <algorithm>
#include <cstdint>
#include <span>
#include <vector>

#include "mss/run/series.hpp"

namespace gpualgo::mss {

struct HostSeries {
  std::vector<int64_t> units;
  std::vector<int64_t> gaps;  // The indices of the missing values, in rising order. Their units are 0.
  bool gaps_break = false;
  // For a track: units[i] is the value of each position in [edges[i], edges[i + 1]). Otherwise empty.
  std::vector<int64_t> edges;
  double subtracted = 0;

  int64_t size() const { return std::ssize(units); }
  int64_t weight(int64_t index) const { return edges.empty() ? 1 : edges[index + 1] - edges[index]; }

  // Calls use(index) for each index in the range that is not a gap.
  template <class Use>
  void for_each_value(Interval<int64_t> range, const Use& use) const {
    auto gap = std::ranges::lower_bound(gaps, range.start);
    for (int64_t i = range.start; i < range.end; ++i) {
      if (gap != gaps.end() && *gap == i) {
        ++gap;
      } else {
        use(i);
      }
    }
  }
};

struct HostRecords {
  std::vector<HostSeries> series;
  double scale = 1;
  bool is_exact = true;    // Integers, scores or decimals, whose scale may grow by powers of ten.
  bool may_round = false;  // Decimals from text, whose scale may also shrink.
  bool rounded = false;
};

// All the ranks' values of one series, in host memory on every rank.
class WholeSeries {
 public:
  WholeSeries(const Job& job, const RankGroup& ranks, const Values& shard);
  const Values& values() const { return values_; }
  std::span<const uint8_t> letters() const {
    return {static_cast<const uint8_t*>(values_.data), static_cast<size_t>(values_.length())};
  }

 private:
  ReadableValues readable_;
  std::vector<char> gathered_;
  Values values_;
};

// Replaces NaN by 0 in a range of float32 or float64 values, warns of it, and returns where it stood.
std::vector<int64_t> take_nan(const Job& job, std::span<char> bytes, gpualgo_type_t type, Interval<int64_t> range,
                              const Request& request, mss_missing_t missing);

// Record r is values[offsets[r], offsets[r + 1]), in host memory. `gaps` are indices into `values`. For log returns,
// the units are those of the values' logarithms.
HostRecords load_records(const Job& job, const Values& values, std::span<const int64_t> offsets, const Request& request,
                         std::span<const int64_t> gaps = {});

// Takes differences, subtracts, and for the worst sums negates, as the request says.
void prepare(const Job& job, const Request& request, HostRecords& records);

}  // namespace gpualgo::mss
