#include "core/formats/fields.hpp"

#include <algorithm>

namespace gpualgo {
namespace {

// Appends the quoted text that opens at `at` to `unescaped`, and returns where it ends; null if it does not.
const char* take_quoted(const char* at, const char* end, std::string& unescaped) {
  for (++at; at < end; ++at) {
    if (*at == '"') {
      ++at;
      if (at == end || *at != '"') return at;
    }
    unescaped += *at;
  }
  return nullptr;
}

}  // namespace

bool split_fields(std::string_view line, char separator, std::vector<std::string_view>& fields,
                  std::string& unescaped) {
  fields.clear();
  unescaped.clear();
  if (separator == kBlanks) line = trim_blanks(line);
  const char twin = separator == kBlanks ? '\t' : separator;
  const char* const end = line.data() + line.size();
  for (const char* at = line.data();; ++at) {
    while (at < end && is_blank(*at) && (*at != separator || separator == kBlanks)) ++at;
    const char* start = at;
    const size_t quoted_from = unescaped.size();
    const bool quoted = at < end && *at == '"';
    if (quoted) {
      unescaped.reserve(line.size());  // Earlier fields point into it, so it must not move later.
      start = at = take_quoted(at, end, unescaped);
      if (at == nullptr) return false;
    }
    while (at < end && *at != separator && *at != twin) ++at;
    std::string_view field(start, static_cast<size_t>(at - start));
    if (quoted) field = std::string_view(unescaped.append(field)).substr(quoted_from);
    if (!field.empty() && !is_trimmed(field)) field = trim_blanks(field);
    fields.emplace_back(field.data(), field.size());
    if (at == end) return true;
  }
}

bool is_number(std::string_view text) { return parse_real<double>(text, '.') || parse_real<double>(text, ','); }

bool could_group_thousands(std::string_view text) {
  if (text.starts_with('-') || text.starts_with('+')) text.remove_prefix(1);
  const size_t comma = text.find(',');
  return comma >= 1 && comma <= 3 && text.size() == comma + 4 && text[0] != '0' &&
         std::ranges::all_of(text.substr(comma + 1), is_digit);
}

}  // namespace gpualgo
