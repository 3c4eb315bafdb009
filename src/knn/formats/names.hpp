// Numbering nominal values and classes.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <unordered_map>
#include <vector>

#include "knn/formats/read.hpp"

namespace gpualgo::knn {

// What becomes of a new name that differs from a known one only in letter case. Single letters always differ.
enum class Twins { differ, refused, joined };

// Numbers names in the order that it meets them.
class Dictionary {
 public:
  Dictionary() = default;
  explicit Dictionary(const std::vector<std::string>& names, Twins twins = Twins::differ);

  const std::vector<std::string>& names() const { return names_; }
  std::optional<int32_t> find(std::string_view name) const;
  // Fails if a new name is too long, is not text, or is one too many.
  int32_t add(const Job& job, std::string_view name, const Place& place);

 private:
  struct Hash : std::hash<std::string_view> {
    using is_transparent = void;
  };

  std::optional<int32_t> find_twin(std::string_view name) const;
  void remember(std::string_view name);

  Twins twins_ = Twins::differ;
  int64_t added_bytes_ = 0;
  std::vector<std::string> names_;
  std::unordered_map<std::string, int32_t, Hash, std::equal_to<>> numbers_;
  std::unordered_map<std::string, int32_t> by_lower_case_;  // -1 for a spelling that several names share.
};

void require_name(const Job& job, std::string_view name, const Place& place);

// Renumbers the table's classes, which index `met`, and names them: after the training classes if there are any,
// else as `met` has them if that is a declared order, else sorted. Spellings of one number, such as 1 and 1.0, join.
void settle_classes(Table& table, const Dictionary& met, bool declared, const ReadOptions& options);

}  // namespace gpualgo::knn
