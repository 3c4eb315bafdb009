#include "core/text.hpp"

#include <fast_float/fast_float.h>

#include <algorithm>
#include <charconv>

namespace gpualgo {
namespace {

constexpr std::string_view kNoBreakSpace = "\u00A0";

char lower(char c) { return c >= 'A' && c <= 'Z' ? static_cast<char>(c - 'A' + 'a') : c; }

}  // namespace

std::string_view trim(std::string_view text, std::string_view padding) {
  text.remove_prefix(std::min(text.find_first_not_of(padding), text.size()));
  return text.substr(0, text.find_last_not_of(padding) + 1);
}

std::string_view trim_blanks(std::string_view text) {
  for (size_t before = 0; before != text.size();) {
    before = text.size();
    while (!text.empty() && is_blank(text.front())) text.remove_prefix(1);
    while (!text.empty() && is_blank(text.back())) text.remove_suffix(1);
    if (text.starts_with(kNoBreakSpace)) text.remove_prefix(kNoBreakSpace.size());
    if (text.ends_with(kNoBreakSpace)) text.remove_suffix(kNoBreakSpace.size());
  }
  return text;
}

bool equal_ignoring_case(std::string_view a, std::string_view b) { return std::ranges::equal(a, b, {}, lower, lower); }

std::string lower_case(std::string_view text) {
  std::string lowered(text);
  std::ranges::transform(lowered, lowered.begin(), lower);
  return lowered;
}

bool is_missing_marker(std::string_view field) {
  return field.empty() || field == "?" || field == "NA" || field == "#N/A" || equal_ignoring_case(field, "n/a") ||
         equal_ignoring_case(field, "null");
}

std::optional<int64_t> parse_integer(std::string_view text) {
  if (text.starts_with('+') && !text.starts_with("+-")) text.remove_prefix(1);
  int64_t value = 0;
  const auto [end, error] = std::from_chars(text.begin(), text.end(), value);
  return error == std::errc() && end == text.end() ? std::optional(value) : std::nullopt;
}

template <class Real>
std::optional<Real> parse_real(std::string_view text, char decimal_mark) {
  const bool negated = text.starts_with(kMinusSign);
  if (negated || text.starts_with('+')) {
    text.remove_prefix(negated ? kMinusSign.size() : 1);
    if (text.starts_with('-')) return std::nullopt;
  }
  Real value = 0;
  const char* const end = text.data() + text.size();
  const fast_float::parse_options options(fast_float::chars_format::general, decimal_mark);
  const auto [stop, error] = fast_float::from_chars_advanced(end - text.size(), end, value, options);
  if (error == std::errc::invalid_argument || stop != end) return std::nullopt;
  return negated ? -value : value;
}
template std::optional<float> parse_real(std::string_view, char);
template std::optional<double> parse_real(std::string_view, char);

}  // namespace gpualgo
