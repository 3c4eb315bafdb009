#include "knn/formats/names.hpp"

#include <algorithm>
#include <cmath>
#include <set>

#include "core/table/cell.hpp"
#include "knn/model/table.hpp"

namespace gpualgo::knn {
namespace {

std::optional<int> loose_truth_value(std::string_view name) {
  if (is_among(name, " true yes y t 1 1.0 ")) return 1;
  return is_among(name, " false no n f 0 0.0 ") ? std::optional(0) : std::nullopt;
}

bool is_one_letter(std::string_view name) { return name.size() == 1 && is_letter(name[0]); }

bool has_letter_in_both_cases(const std::vector<std::string>& names) {
  std::set<std::string> letters;
  return std::ranges::any_of(
      names, [&](std::string_view name) { return is_one_letter(name) && !letters.insert(lower_case(name)).second; });
}

}  // namespace

Dictionary::Dictionary(const std::vector<std::string>& names, Variants variants)
    : variants_(variants),
      holds_truth_values_(
          variants == Variants::merged &&
          std::ranges::all_of(names, [](std::string_view name) { return loose_truth_value(name).has_value(); })),
      merges_letters_(variants == Variants::merged && !has_letter_in_both_cases(names)) {
  for (const std::string& name : names) remember(name, variant_key(name), 0);
}

// A key that a name shares with its variants; empty if the name can have none.
std::string Dictionary::variant_key(std::string_view name) const {
  if (variants_ == Variants::distinct) return "";
  if (const std::optional<int> truth = holds_truth_values_ ? loose_truth_value(name) : truth_value(name))
    return std::to_string(*truth);
  if (name.size() > 2 && name.front() == '\'' && name.back() == '\'')
    name = name.substr(1, name.size() - 2);
  else if (is_one_letter(name) && !merges_letters_)
    return "";
  if (const std::optional<double> number = variants_ == Variants::merged ? number_named(name) : std::nullopt)
    return formatted("{}", *number);
  if (name.size() > 1 && name.ends_with('.') && !is_digit(name[name.size() - 2])) name.remove_suffix(1);
  return caseless_form(name);
}

void Dictionary::remember(std::string_view name, std::string key, int64_t line) {
  const auto number = static_cast<int32_t>(names_.size());
  numbers_.emplace(names_.emplace_back(name), number);
  lines_.push_back(line);
  if (key.empty()) return;
  if (const auto [entry, fresh] = by_variant_key_.emplace(std::move(key), number); !fresh) entry->second = -1;
}

std::optional<int32_t> Dictionary::find_variant(const std::string& key) const {
  const auto entry = by_variant_key_.find(key);
  return entry != by_variant_key_.end() && entry->second >= 0 ? std::optional(entry->second) : std::nullopt;
}

std::optional<int32_t> Dictionary::find(std::string_view name) const {
  const auto entry = numbers_.find(name);
  if (entry != numbers_.end()) return entry->second;
  if (variants_ != Variants::merged) return std::nullopt;
  const std::string key = variant_key(name);
  return find_variant(key.empty() ? lower_case(name) : key);
}

int32_t Dictionary::add_new(const Job& job, std::string_view name, const Place& place) {
  require_name(job, name, place);
  require_table_bytes(job, added_bytes_ += std::ssize(name), place);
  if (std::ssize(names_) == kMostNames) {
    fail_at(place, GPUALGO_LIMIT_EXCEEDED, "a column may hold at most {} different names; leave it out with --skip",
            kMostNames);
  }
  std::string key = variant_key(name);
  const std::optional<int32_t> variant = variants_ == Variants::merged ? find(name) : find_variant(key);
  // An accent may be stored with its letter or after it, and the text is the same.
  if (variant && (variants_ == Variants::merged || canonical_form(name) == canonical_form(names_[*variant]))) {
    return numbers_.emplace(name, *variant).first->second;
  }
  if (variant && !first_variants_) first_variants_ = {*variant, static_cast<int32_t>(names_.size())};
  remember(name, std::move(key), place.line);
  return static_cast<int32_t>(names_.size() - 1);
}

void Dictionary::refuse_variants(std::string_view file, int64_t column) const {
  if (!first_variants_) return;
  const std::string& earlier = names_[first_variants_->first];
  const std::string& later = names_[first_variants_->second];
  fail_at({file, lines_[first_variants_->second], column + 1}, GPUALGO_BAD_INPUT,
          "{} differs from {} only in {}; spell them alike, or list the column in --nominal to keep both",
          excerpt(later), excerpt(earlier), equal_ignoring_case(earlier, later) ? "letter case" : "spelling");
}

void require_name(const Job& job, std::string_view name, const Place& place) {
  job.require_within(GPUALGO_LIMIT_NAME_BYTES, std::ssize(name), place);
  if (holds(name, '\0')) fail_at(place, GPUALGO_BAD_INPUT, "{} holds a zero byte; is this text?", excerpt(name));
}

std::optional<double> number_named(std::string_view name) {
  const std::optional<double> value = parse_real<double>(name);
  return value && std::fabs(*value) < 0x1p53 ? value : std::nullopt;
}

}  // namespace gpualgo::knn
