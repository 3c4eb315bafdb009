// Words and numbers in users' text. Nothing here depends on the locale, and only ASCII's letters have a case.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

namespace gpualgo {

inline constexpr std::string_view kMinusSign = "\u2212";

constexpr bool is_digit(char c) { return c >= '0' && c <= '9'; }
constexpr bool is_blank(char c) { return c == ' ' || c == '\t'; }

std::string_view trim(std::string_view text, std::string_view padding);
// No-break spaces too.
std::string_view trim_blanks(std::string_view text);

bool equal_ignoring_case(std::string_view a, std::string_view b);
std::string lower_case(std::string_view text);

// Empty, "?", "NA", "N/A", "#N/A" or "null".
bool is_missing_marker(std::string_view field);

// These give nothing unless all of `text` is a number, which may start with "+".
std::optional<int64_t> parse_integer(std::string_view text);
// The nearest Real (float or double). "nan" and "inf" are numbers.
template <class Real>
std::optional<Real> parse_real(std::string_view text, char decimal_mark = '.');

}  // namespace gpualgo
