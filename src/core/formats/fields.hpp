// The fields of one line of a delimited file.
#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "core/text.hpp"

namespace gpualgo {

// As a separator, any run of spaces and tabs.
inline constexpr char kBlanks = ' ';

// Fields point into `line` or, if quoted, into `unescaped`. False if the line ends inside quotes.
bool split_fields(std::string_view line, char separator, std::vector<std::string_view>& fields, std::string& unescaped);

template <class Fields>
size_t width_without_padding(const Fields& fields) {
  size_t width = fields.size();
  while (width > 0 && fields[width - 1].empty()) --width;
  return width;
}

inline bool holds(std::string_view text, char c) { return text.find(c) != std::string_view::npos; }

// Nearly every field starts and ends with plain ASCII, and needs no second look.
inline bool is_trimmed(std::string_view text) {
  return static_cast<signed char>(text.front()) > ' ' && static_cast<signed char>(text.back()) > ' ';
}

// With either decimal mark.
bool is_number(std::string_view text);
// "1,234" is a thousand and more to some, and little more than one to others.
bool could_group_thousands(std::string_view text);

}  // namespace gpualgo
