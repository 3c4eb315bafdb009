// Numbering nominal values and classes.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <unordered_map>
#include <vector>

#include "core/call/job.hpp"

namespace gpualgo::knn {

// Variants are two spellings of what is probably one name: "basil" and "Basil", "yes" and "yes.", "True" and "1".
// Single letters are variants only when merging, and only if the known names have no letter in both cases. This says
// how a dictionary treats variants.
enum class Variants {
  distinct,  // They are different names.
  refused,   // They are different names, and refuse_variants() fails.
  merged,    // They are one name. So are "1.0" and "1", and "yes" and "1" if every name is a truth value.
};

// Numbers names in the order in which it meets them. Example: adding "sand", "clay", "sand" returns 0, 1, 0.
class Dictionary {
 public:
  Dictionary() = default;
  explicit Dictionary(const std::vector<std::string>& names, Variants variants = Variants::distinct);

  const std::vector<std::string>& names() const { return names_; }
  // The line on which add() first met a name.
  int64_t line_of(size_t number) const { return lines_[number]; }

  std::optional<int32_t> find(std::string_view name) const;
  // Fails if a new name is too long, is not text, or is one too many.
  int32_t add(const Job& job, std::string_view name, const Place& place) {
    const auto entry = numbers_.find(name);
    return entry != numbers_.end() ? entry->second : add_new(job, name, place);
  }
  void refuse_variants(std::string_view file, int64_t column) const;

 private:
  struct Hash : std::hash<std::string_view> {
    using is_transparent = void;
  };

  int32_t add_new(const Job& job, std::string_view name, const Place& place);
  std::string variant_key(std::string_view name) const;
  std::optional<int32_t> find_variant(const std::string& key) const;
  void remember(std::string_view name, std::string key, int64_t line);

  Variants variants_ = Variants::distinct;
  bool holds_truth_values_ = false;
  bool merges_letters_ = false;
  int64_t added_bytes_ = 0;
  std::vector<std::string> names_;
  std::vector<int64_t> lines_;
  std::unordered_map<std::string, int32_t, Hash, std::equal_to<>> numbers_;
  std::unordered_map<std::string, int32_t> by_variant_key_;  // -1 for a key that several names share.
  std::optional<std::pair<int32_t, int32_t>> first_variants_;
};

// Fails if a name is too long or holds a zero byte.
void require_name(const Job& job, std::string_view name, const Place& place);

// The value of a name that is a finite number, and small enough that different numbers give different doubles.
std::optional<double> number_named(std::string_view name);

}  // namespace gpualgo::knn
