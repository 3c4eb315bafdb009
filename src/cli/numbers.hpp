// Numbers as people type them.
#pragma once

#include <charconv>
#include <optional>
#include <string_view>

namespace cli {

// Nothing unless all of `text` is a decimal number that fits. It may start with "+".
template <class Number>
std::optional<Number> parse_number(std::string_view text) {
  if (text.starts_with('+') && !text.starts_with("+-")) text.remove_prefix(1);
  Number value = 0;
  const auto [stop, error] = std::from_chars(text.begin(), text.end(), value);
  return error == std::errc() && stop == text.end() ? std::optional(value) : std::nullopt;
}

}  // namespace cli
