#include "knn/formats/names.hpp"

#include <algorithm>
#include <cmath>
#include <map>
#include <numeric>

#include "core/text.hpp"

namespace gpualgo::knn {
namespace {

std::optional<double> finite_number(std::string_view name) {
  const std::optional<double> value = parse_real<double>(name);
  return value && std::isfinite(*value) ? value : std::nullopt;
}

// Larger numbers may differ in digits that a double lacks.
bool identifies(std::optional<double> value) { return value && std::fabs(*value) < 0x1p53; }

std::vector<std::string> training_classes(const Schema& schema) {
  std::vector<std::string> names = schema.class_names;
  while (std::ssize(names) < schema.class_count) names.push_back(std::to_string(names.size()));
  return names;
}

}  // namespace

Dictionary::Dictionary(const std::vector<std::string>& names, Twins twins) : twins_(twins) {
  for (const std::string& name : names) remember(name);
}

void Dictionary::remember(std::string_view name) {
  const auto number = static_cast<int32_t>(names_.size());
  numbers_.emplace(names_.emplace_back(name), number);
  if (twins_ == Twins::differ || name.size() == 1) return;
  if (const auto [entry, fresh] = by_lower_case_.emplace(lower_case(name), number); !fresh) entry->second = -1;
}

std::optional<int32_t> Dictionary::find_twin(std::string_view name) const {
  const auto entry = by_lower_case_.find(lower_case(name));
  return entry != by_lower_case_.end() && entry->second >= 0 ? std::optional(entry->second) : std::nullopt;
}

std::optional<int32_t> Dictionary::find(std::string_view name) const {
  const auto entry = numbers_.find(name);
  if (entry != numbers_.end()) return entry->second;
  return twins_ == Twins::joined ? find_twin(name) : std::nullopt;
}

int32_t Dictionary::add(const Job& job, std::string_view name, const Place& place) {
  if (const std::optional<int32_t> known = find(name)) return *known;
  require_name(job, name, place);
  require_table_bytes(job, added_bytes_ += std::ssize(name), place);
  if (std::ssize(names_) == kMostNames) {
    fail_at(place, GPUALGO_LIMIT_EXCEEDED, "a column may hold at most {} different names", kMostNames);
  }
  if (const std::optional<int32_t> twin = find_twin(name)) {
    fail_at(place, GPUALGO_BAD_INPUT,
            "{} differs from {} only in letter case; spell them alike, or list the column in --nominal to keep both",
            excerpt(name), excerpt(names_[*twin]));
  }
  remember(name);
  return static_cast<int32_t>(names_.size() - 1);
}

void require_name(const Job& job, std::string_view name, const Place& place) {
  job.require_within(GPUALGO_LIMIT_NAME_BYTES, std::ssize(name), place);
  if (name.find('\0') != name.npos)
    fail_at(place, GPUALGO_BAD_INPUT, "{} holds a zero byte; is this text?", excerpt(name));
}

void settle_classes(Table& table, const Dictionary& met, bool declared, const ReadOptions& options) {
  const std::vector<std::string>& names = met.names();
  std::vector<std::optional<double>> values(names.size());
  std::ranges::transform(names, values.begin(), finite_number);
  const bool numeric = std::ranges::all_of(values, [](const auto& value) { return value.has_value(); });
  std::vector<int32_t> order(names.size());
  std::iota(order.begin(), order.end(), 0);
  if (!declared) {
    std::ranges::sort(order, [&](int32_t a, int32_t b) {
      return numeric ? std::pair(*values[a], a) < std::pair(*values[b], b) : names[a] < names[b];
    });
  }

  std::vector<std::string>& classes = table.schema.class_names;
  if (options.training != nullptr) classes = training_classes(options.training->schema);
  const Dictionary known(classes, Twins::joined);
  std::map<double, int32_t> class_of_value;
  for (size_t i = 0; i < classes.size(); ++i) {
    if (const auto value = finite_number(classes[i]); identifies(value)) class_of_value.emplace(*value, i);
  }
  std::vector<int32_t> renumbered(names.size());
  for (const int32_t i : order) {
    const auto fresh = static_cast<int32_t>(classes.size());
    std::optional<int32_t> number = known.find(names[i]);
    if (!number && numeric && identifies(values[i]) && (!declared || options.training != nullptr)) {
      number = class_of_value.emplace(*values[i], fresh).first->second;
    }
    renumbered[i] = number.value_or(fresh);
    if (renumbered[i] == fresh) classes.push_back(names[i]);
  }
  for (int32_t& label : table.classes) label = renumbered[label];
  table.schema.class_count = std::ssize(classes);
}

}  // namespace gpualgo::knn
