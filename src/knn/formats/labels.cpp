#include "knn/formats/labels.hpp"

#include <algorithm>
#include <map>
#include <numeric>
#include <utility>

#include "knn/formats/categories.hpp"

namespace gpualgo::knn {
namespace {

std::vector<std::string> model_class_names(const ReadOptions& options) {
  if (options.training == nullptr) return {};
  const Schema& schema = options.training->schema;
  std::vector<std::string> names = schema.class_names;
  while (std::ssize(names) < schema.class_count) names.push_back(std::to_string(names.size()));
  return names;
}

std::optional<double> finite_number(std::string_view name) {
  const std::optional<double> value = parse_real<double>(name);
  return value && std::isfinite(*value) ? value : std::nullopt;
}

// numpy.savetxt writes the class 1 as 1.000000000000000000e+00.
std::string class_name(const std::string& name) {
  const std::optional<double> value =
      holds(name, '.') && name.find("e+") != name.npos ? number_named(name) : std::nullopt;
  return value ? formatted("{}", *value) : name;
}

}  // namespace

LabelBuilder::LabelBuilder(const Job& job, const ReadOptions& options, Source source)
    : job_(job),
      options_(options),
      source_(std::move(source)),
      detects_(options.labels == KNN_LABELS_DETECT && source_.declared_classes.empty() && !source_.named_nominal),
      holds_targets_(options.labels == KNN_LABELS_TARGETS),
      names_(source_.declared_classes,
             options.training != nullptr || source_.named_nominal || !source_.declared_classes.empty()
                 ? Variants::distinct
                 : Variants::refused),
      model_classes_(model_class_names(options), Variants::merged) {}

void LabelBuilder::add_target(double value, std::string_view text, const Place& place) {
  if (!std::isfinite(value)) {
    fail_at(place, GPUALGO_BAD_INPUT, "the regression target {} is not a finite number{}", excerpt(text),
            detects_ ? "; list it in --missing-words, or give --classify if the labels are classes" : "");
  }
  targets_.push_back(value);
}

// Takes the value of a new name. The first fraction among numeric labels turns all labels so far into targets.
void LabelBuilder::detect_targets(double value) {
  values_.push_back(value);
  all_are_numbers_ = all_are_numbers_ && std::isfinite(value);
  if (!all_are_numbers_ || value == std::floor(value)) return;
  holds_targets_ = true;
  for (const int32_t label : std::exchange(classes_, {})) targets_.push_back(values_[label]);
}

void LabelBuilder::move_last_to_front() {
  const auto rotate = [](auto& labels) {
    std::rotate(labels.begin(), labels.end() - (labels.empty() ? 0 : 1), labels.end());
  };
  rotate(classes_);
  rotate(targets_);
}

void LabelBuilder::require_plausible_classes() const {
  constexpr int64_t kFewClasses = 20;
  const auto distinct = std::ssize(names_.names());
  std::vector<int64_t> rows_of_class(distinct);
  for (const int32_t label : classes_) ++rows_of_class[label];
  const bool are_too_many = hardly_repeats(distinct, size()) ||
                            (distinct > kFewClasses && 2 * std::ranges::count(rows_of_class, 1) > distinct);
  const std::optional<size_t> number = detects_ && !all_are_numbers_ ? find_numbers_among(names_) : std::nullopt;
  const auto is_fraction = [](const std::string& name) { return std::fmod(finite_number(name).value_or(0), 1) != 0; };
  if (number && (are_too_many || std::ranges::any_of(names_.names(), is_fraction))) {
    fail_at({source_.file, names_.line_of(*number), source_.column + 1}, GPUALGO_BAD_INPUT,
            "{} mixes numbers such as {} with other values; list those in --missing-words, or give --classify",
            source_.name, excerpt(names_.names()[*number]));
  }
  if (detects_ && all_are_numbers_ && are_too_many) {
    fail_at(
        {source_.file}, GPUALGO_BAD_INPUT,
        "{} has {} different whole numbers in {} rows; give --regress if they are quantities, --classify if they are "
        "classes, or --label for another column",
        source_.name, distinct, size());
  }
  if (distinct == 1 && size() > 1) {
    job_.warn(formatted("{}: {} has only one class; --label chooses another column", source_.file, source_.name));
  }
  if (size() > kFewClasses && 2 * distinct > size() && source_.declared_classes.empty()) {
    job_.warn(formatted(
        "{}: {} rows have {} different labels; use --regress for numeric targets, or --label for another column",
        source_.file, size(), distinct));
  }
}

void LabelBuilder::number_classes(Table& table) const {
  const std::vector<std::string>& names = names_.names();
  const bool declared = !source_.declared_classes.empty();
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

  std::vector<std::string>& classes = table.schema.class_names = model_classes_.names();
  std::map<double, int32_t> class_of_value;
  Dictionary matched(classes, Variants::merged);
  std::vector<int32_t> renumbered(names.size());
  for (const int32_t i : order) {
    const auto fresh = static_cast<int32_t>(classes.size());
    std::optional<int32_t> number = model_classes_.find(names[i]);
    // Two spellings of a class that the model lacks are one class, as they would be if they came one after the other.
    if (!number && options_.training != nullptr && !numeric && !declared)
      number = matched.add(job_, names[i], {source_.file});
    if (!number && numeric && !declared && number_named(names[i]))
      number = class_of_value.emplace(*values[i], fresh).first->second;
    renumbered[i] = number.value_or(fresh);
    if (renumbered[i] == fresh) classes.push_back(declared ? names[i] : class_name(names[i]));
  }
  for (int32_t& label : table.classes) label = renumbered[label];
  table.schema.class_count = std::ssize(classes);
}

void LabelBuilder::finish(Table& table) {
  table.schema.labels = holds_targets_ ? KNN_LABELS_TARGETS : KNN_LABELS_CLASSES;
  if (holds_targets_) {
    if (detects_)
      job_.warn(formatted("{}: {} has fractions, so this is a regression; --classify makes them classes", source_.file,
                          source_.name));
    table.targets = std::move(targets_);
    return;
  }
  names_.refuse_variants(source_.file, source_.column);
  if (options_.training == nullptr) require_plausible_classes();
  table.classes = std::move(classes_);
  number_classes(table);
  const std::span fresh = std::span(table.schema.class_names).subspan(model_classes_.names().size());
  if (options_.training != nullptr && !fresh.empty()) {
    job_.warn(formatted("{}: no training row has the class {}", source_.file, excerpts(fresh)));
  }
}

}  // namespace gpualgo::knn
