#include "ps/model/name_pattern.hpp"

#include <algorithm>

#include "core/error.hpp"
#include "core/io/text.hpp"

namespace gpualgo::ps {
namespace {

bool matches(std::string_view pattern, std::string_view name) {
  if (pattern == "*" || pattern == name) return true;
  const size_t brace = pattern.find('{');
  if (brace == std::string_view::npos) return name.starts_with(pattern) && name[pattern.size()] == '{';
  for (const char wanted : pattern) {
    const size_t length = wanted == '*' ? name.find_first_of(",}") : name.starts_with(wanted) ? 1 : 0;
    if (length == 0 || length == std::string_view::npos) return false;
    name.remove_prefix(length);
  }
  return name.empty();
}

// Blanks around a pattern and between its braces are dropped.
std::vector<std::string> split_patterns(std::string_view list) {
  std::vector<std::string> patterns(1);
  bool is_in_braces = false;
  for (const char byte : list) {
    if (byte == '{' || byte == '}') is_in_braces = byte == '{';
    if (byte == ',' && !is_in_braces) {
      patterns.emplace_back();
    } else if (!is_in_braces || !is_blank(byte)) {
      patterns.back() += byte;
    }
  }
  for (std::string& pattern : patterns) pattern = std::string(trim_blanks(pattern));
  std::erase(patterns, "");
  return patterns;
}

[[noreturn]] void refuse(std::string_view pattern, const Names& names, std::string_view what) {
  const auto stem_of = [](std::string_view name) { return name.substr(0, name.find('{')); };
  std::string hint;
  for (int32_t id = 0; id < names.size() && hint.empty(); ++id) {
    if (equal_ignoring_case(stem_of(names[id]), stem_of(pattern))) hint = "; the model has " + excerpt(names[id]);
  }
  fail(GPUALGO_INVALID_ARGUMENT, "no {} matches {}{}", what, excerpt(pattern), hint);
}

}  // namespace

std::vector<NamePattern> match_patterns(const char* list, const Names& names, std::string_view what) {
  std::vector<NamePattern> patterns;
  for (const std::string& text : split_patterns(list != nullptr ? list : "")) {
    if (std::ranges::find(patterns, text, &NamePattern::text) != patterns.end()) continue;
    NamePattern& pattern = patterns.emplace_back(NamePattern{text});
    for (int32_t id = 0; id < names.size(); ++id) {
      if (matches(text, names[id])) pattern.matches.push_back(id);
    }
    if (pattern.matches.empty()) refuse(text, names, what);
  }
  return patterns;
}

}  // namespace gpualgo::ps
