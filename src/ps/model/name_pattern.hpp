// The patterns by which users choose objects and labels.
#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "ps/model/multiset.hpp"

namespace gpualgo::ps {

// "X" matches X, and X with any indices. "X{1,*}" matches X{1,7}, but neither X{2,7} nor X{1}. "*" matches any name.
struct NamePattern {
  std::string text;
  std::vector<int32_t> matches;  // In rising order.
};

// The patterns of a list, which is split at the commas outside braces. A null list has none. Fails with
// GPUALGO_INVALID_ARGUMENT if a pattern matches none of `names`; `what` is their kind, such as "object".
std::vector<NamePattern> match_patterns(const char* list, const Names& names, std::string_view what);

}  // namespace gpualgo::ps
