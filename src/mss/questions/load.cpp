#include <cmath>
#include <map>
#include <unordered_map>

#include "mss/formats/missing_warning.hpp"
#include "mss/questions/host_series.hpp"
#include "mss/run/scaling.hpp"

namespace gpualgo::mss {
namespace {

constexpr double kLogScale = 1e12;

// A word is looked up by its letters at five bits each, the first letter lowest.
class WordTable {
 public:
  explicit WordTable(std::span<const WordScore> words) {
    for (const auto& [word, score] : words) {
      uint64_t key = 0;
      for (size_t i = word.size(); i-- > 0;) key = prepended(key, static_cast<uint8_t>(word[i]));
      by_mask_[(uint64_t{1} << (kLetterBits * word.size())) - 1][key] = score;
    }
  }

  void add_scores(const uint8_t* letters, bool is_circular, std::vector<int64_t>& units) const {
    const int64_t length = std::ssize(units);
    if (by_mask_.empty() || length == 0) return;
    uint64_t ahead = 0;
    for (int64_t i = is_circular ? kLongestWord : 0; i-- > 0;) ahead = prepended(ahead, letters[i % length]);
    for (int64_t i = length; i-- > 0;) {
      ahead = prepended(ahead, letters[i]);
      for (const auto& [mask, scores] : by_mask_) {
        if (const auto found = scores.find(ahead & mask); found != scores.end()) units[i] += found->second;
      }
    }
  }

 private:
  static constexpr int kLetterBits = 5;

  static uint64_t prepended(uint64_t key, uint8_t byte) {
    const unsigned letter = (byte | 0x20U) - 'a';
    return key << kLetterBits | (letter < 26 ? letter + 1 : 0);
  }

  std::map<uint64_t, std::unordered_map<uint64_t, int32_t>> by_mask_;  // One table for each length of word.
};

// Negation, differences and bounds on length can each bring a barrier into the answer, so no value is clamped.
double float_scale(const Job& job, const Values& values, std::span<const int64_t> offsets, const Request& request) {
  const Values used = values.slice(offsets.front(), offsets.back() - offsets.front());
  const FloatValues floats(RankGroup::alone(), {job, used, offsets.front()},
                           open_backend({job, GPUALGO_BACKEND_CPU, job.threads()}, used)->extremes(), request);
  if (request.options.transform == MSS_TRANSFORM_LOG_RETURNS) return 1;
  int64_t longest = 1;
  for (size_t r = 1; r < offsets.size(); ++r) longest = std::max(longest, offsets[r] - offsets[r - 1]);
  // A difference, and then a subtraction, can each double a value.
  double scale = floats.scale_without_clamping(4 * longest);
  if (floats.has_given_scale()) return scale;
  const double subtracted = std::abs(request.options.subtract);
  if (floats.extremes().magnitude() == 0 && subtracted > 0) scale = 0x1p1000;
  while (subtracted * scale * static_cast<double>(longest) > kTwoTo63 / 4) scale /= 2;
  floats.require_precision(scale, {offsets.front(), offsets.back()});
  return scale;
}

int64_t log_units(const Values& record, int64_t index, const Request& request) {
  const double value =
      is_floating(record.type) ? record.real(index) : static_cast<double>(record[index]) / record.conversion.scale;
  if (value > 0) return std::llround(std::log(value) * kLogScale);
  fail(GPUALGO_BAD_INPUT, "{}element {} is {:g}, but log returns need positive values", request.source, index, value);
}

}  // namespace

WholeSeries::WholeSeries(const Job& job, const RankGroup& ranks, const Values& shard)
    : readable_(job, GPUALGO_BACKEND_CPU, shard), values_(readable_.values()) {
  if (!ranks.are_several()) return;
  int64_t bytes = 0;
  for (const int64_t some : ranks.gather(values_.bytes())) bytes += some;
  job.require_memory(saturating_product(bytes, 3), "gathering the series");
  const auto* const first = static_cast<const char*>(values_.data);
  gathered_ = ranks.concatenate(std::vector(first, first + values_.bytes()));
  values_ = {gathered_.data(), bytes / shard.element_bytes(), shard.type, GPUALGO_MEMORY_HOST, shard.conversion};
}

std::vector<int64_t> take_nan(const Job& job, std::span<char> bytes, gpualgo_type_t type, Interval<int64_t> range,
                              const Request& request, mss_missing_t missing) {
  std::vector<int64_t> gaps;
  const auto take_from = [&](auto* reals) {
    for (int64_t i = range.start; i < range.end; ++i) {
      if (!std::isnan(reals[i])) continue;
      reals[i] = 0;
      gaps.push_back(i);
    }
  };
  type == GPUALGO_FLOAT32 ? take_from(reinterpret_cast<float*>(bytes.data()))
                          : take_from(reinterpret_cast<double*>(bytes.data()));
  if (!gaps.empty())
    warn_of_missing(job, formatted("{}element {}", request.source, gaps[0]), std::ssize(gaps), missing);
  return gaps;
}

HostRecords load_records(const Job& job, const Values& values, std::span<const int64_t> offsets, const Request& request,
                         std::span<const int64_t> gaps) {
  const int64_t count = std::ssize(offsets) - 1;
  job.require_memory(saturating_sum(saturating_product(offsets.back() - offsets.front(), sizeof(int64_t)),
                                    saturating_product(count, sizeof(HostSeries))),
                     request.source + "holding the values as 64-bit units");
  Values converted = values;
  converted.conversion = request.conversion();
  if (is_floating(values.type)) converted.conversion.scale = float_scale(job, values, offsets, request);
  const bool takes_logs = request.options.transform == MSS_TRANSFORM_LOG_RETURNS;
  HostRecords records{std::vector<HostSeries>(static_cast<size_t>(count)),
                      takes_logs ? kLogScale : converted.conversion.scale, !takes_logs && !is_floating(values.type)};
  const WordTable words(request.words);
  auto gap = gaps.begin();
  for (int64_t r = 0; r < count; ++r) {
    const Values record = converted.slice(offsets[r], offsets[r + 1] - offsets[r]);
    HostSeries& series = records.series[r];
    for (; gap != gaps.end() && *gap < offsets[r + 1]; ++gap) series.gaps.push_back(*gap - offsets[r]);
    reserve_large(series.units, record.length());
    series.units.resize(static_cast<size_t>(record.length()));
    series.for_each_value({0, record.length()}, [&](int64_t i) {
      if (i % (1 << 20) == 0) job.poll();
      series.units[i] = takes_logs ? log_units(record, i, request) : record[i];
    });
    words.add_scores(static_cast<const uint8_t*>(record.data), request.options.circular != 0, series.units);
  }
  return records;
}

}  // namespace gpualgo::mss
