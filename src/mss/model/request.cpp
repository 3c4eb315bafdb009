#include "mss/model/request.hpp"

#include <algorithm>
#include <cmath>
#include <limits>
#include <string_view>

#include "core/error.hpp"

namespace gpualgo::mss {
namespace {

void require(bool holds, std::string_view rule) {
  if (!holds) fail(GPUALGO_INVALID_ARGUMENT, "{}", rule);
}

void require_count(int64_t value, std::string_view name) {
  if (value < 0) fail(GPUALGO_INVALID_ARGUMENT, "{} is {}, but cannot be negative", name, value);
}

void check(const mss_options_t& options) {
  require(options.memory == GPUALGO_MEMORY_HOST || options.memory == GPUALGO_MEMORY_DEVICE,
          "memory is not a gpualgo_memory_t");
  require(options.scan >= MSS_SCAN_NONE && options.scan <= MSS_SCAN_CPG_ISLANDS, "scan is not an mss_scan_t");
  require(std::isfinite(options.scale) && options.scale >= 0, "scale must be finite and not negative");
  require(std::isfinite(options.min_score), "min_score must be finite");
  require(options.odds_ratio == 0 || (options.odds_ratio > 1 && options.odds_ratio <= 1e6),
          "odds_ratio must be above 1 and at most a million");
  require_count(options.range_start, "range_start");
  require_count(options.range_end, "range_end");
  require(options.range_end == 0 || options.range_start < options.range_end, "the range must end after it starts");
  require_count(options.top, "top");
  require_count(options.min_length, "min_length");
  require_count(options.split_above, "split_above");
  require_count(options.windows, "windows");
  require_count(options.window_records, "window_records");
  require(options.transform >= MSS_TRANSFORM_NONE && options.transform <= MSS_TRANSFORM_LOG_RETURNS,
          "transform is not an mss_transform_t");
  require(options.baseline >= MSS_BASELINE_NONE && options.baseline <= MSS_BASELINE_MEDIAN,
          "baseline is not an mss_baseline_t");
  require(options.keep_on_device == 0 || options.memory == GPUALGO_MEMORY_DEVICE,
          "keep_on_device needs values in device memory");
  require(std::isfinite(options.subtract), "subtract must be finite");
  require_count(options.at_least, "at_least");
  require_count(options.at_most, "at_most");
  require(options.at_most == 0 || options.at_least <= options.at_most, "at_least is greater than at_most");
}

bool changes_values(const mss_options_t& options) {
  return options.worst != 0 || options.transform != MSS_TRANSFORM_NONE || options.baseline != MSS_BASELINE_NONE ||
         options.subtract != 0;
}

void check_combinations(const Request& request) {
  const mss_options_t& options = request.options;
  require(!request.bounds_length() || (options.scan == MSS_SCAN_NONE && options.p_value == 0),
          "bounds on length go with neither a list of maximal segments nor a p-value; a minimum length narrows a list");
  require(!request.has_custom_scan() || (!changes_values(options) && options.p_value == 0),
          "islands and helices go with no worst sum, transform, subtraction or p-value");
  if (options.circular == 0) return;
  require(options.range_start == 0 && options.range_end == 0 && options.regions == 0 && options.p_value == 0 &&
              !request.bounds_length() && options.transform == MSS_TRANSFORM_NONE,
          "a circle goes with no range, regions, bounds on length, transform or p-value");
  require(options.scan != MSS_SCAN_HELICES && options.scan != MSS_SCAN_MEMBRANE_HELICES,
          "helices are not found on a circle");
}

// The least whole number of units that reaches `score`. A product that is whole but for rounding counts as whole,
// so that 1.1 at the scale 100 is 110.
Wide units_reaching(double score, double scale) {
  const double units = std::clamp(score * scale, 1.0, 2 * kTwoTo63);
  const double nearest = std::rint(units);
  const bool is_whole = std::abs(units - nearest) <= 2 * std::numeric_limits<double>::epsilon() * units;
  return static_cast<Wide>(is_whole ? nearest : std::ceil(units));
}

}  // namespace

Request::Request(gpualgo_type_t type, const int32_t* scores, const mss_options_t& given)
    : options(given), of_floats(is_floating(type)) {
  check(options);
  check_combinations(*this);
  if (gpualgo_type_name(type) == nullptr) fail(GPUALGO_INVALID_ARGUMENT, "type is {}, which names none", +type);
  require(type <= GPUALGO_UINT8, "float16 and bfloat16 are only for nearest neighbours; convert the values to float32");
  require((scores == nullptr && !has_custom_scan()) || type == GPUALGO_UINT8,
          "scores, islands and helices apply only to letters, of type uint8");
  if (scores == nullptr) return;
  Scores copy;
  std::copy_n(scores, copy.size(), copy.begin());
  table.emplace(copy);
}

bool Request::has_questions() const {
  return changes_values(options) || bounds_length() || options.circular != 0 || options.p_value != 0 || !words.empty();
}

bool Request::needs_values_again() const {
  return has_custom_scan() || has_questions() || options.winners != 0 || options.regions != 0 || options.windows > 0;
}

Interval<int64_t> Request::range_in(int64_t length) const {
  return {std::min(options.range_start, length), options.range_end == 0 ? length : std::min(options.range_end, length)};
}

void Request::require_range_within(int64_t length) const {
  if (length == 0) fail(GPUALGO_BAD_INPUT, "{}the series is empty", source);
  if (options.range_start >= length || options.range_end > length) {
    fail(GPUALGO_INVALID_ARGUMENT, "{}the range goes past the end of the series, which has {} values", source, length);
  }
}

SegmentFilter Request::filter(double scale, double default_min_score) const {
  const double given = options.worst != 0 ? std::abs(options.min_score) : options.min_score;
  return {units_reaching(wants_default_min_score() ? default_min_score : given, scale), options.min_length};
}

int64_t Request::checked_sum(Wide best) const {
  if (of_floats && options.scale > 0 && best < -kInt64Max) {
    fail(GPUALGO_OVERFLOW, "{}even the greatest value does not fit 64 bits at the scale {}", source, options.scale);
  }
  if (best <= kInt64Max) return static_cast<int64_t>(best);
  fail(GPUALGO_OVERFLOW, "{}the greatest sum, about {:.4g}, overflows 64 bits", source, static_cast<double>(best));
}

}  // namespace gpualgo::mss
