// Compiles fmt in, here alone, so that users need no libfmt.so.
#define FMT_HEADER_ONLY
#include "core/error.hpp"

#include <fmt/format.h>

#include <array>
#include <cerrno>
#include <system_error>

namespace gpualgo {

std::string format_arguments(fmt::string_view pattern, fmt::format_args arguments) {
  return fmt::vformat(pattern, arguments);
}

std::string describe(const Place& place) {
  std::string text(place.file);
  if (place.line > 0) text += formatted(":{}", place.line);
  if (place.line > 0 && place.column > 0) text += formatted(":{}", place.column);
  return text;
}

std::string excerpt(std::string_view text) {
  constexpr size_t kLongest = 60;
  return formatted("{:?}{}", text.substr(0, kLongest), text.size() > kLongest ? "..." : "");
}

std::string describe_bytes(int64_t bytes) {
  if (bytes < 1024) return formatted("{} bytes", bytes);
  constexpr std::array kUnits{"KiB", "MiB", "GiB", "TiB", "PiB", "EiB"};
  double amount = static_cast<double>(bytes) / 1024;
  size_t unit = 0;
  for (; amount >= 1024; ++unit) amount /= 1024;
  return formatted("{:.1f} {}", amount, kUnits[unit]);
}

std::string errno_message() { return std::generic_category().message(errno); }

}  // namespace gpualgo
