#include "ps/study/selection.hpp"

#include <algorithm>
#include <span>

#include "core/error.hpp"
#include "ps/model/name_pattern.hpp"
#include "ps/model/probabilistic_rule.hpp"

namespace gpualgo::ps {
namespace {

std::vector<bool> matched_by(std::span<const NamePattern> patterns, const Names& names) {
  std::vector<bool> is_matched(names.size());
  for (const NamePattern& pattern : patterns) {
    for (const int32_t name : pattern.matches) is_matched[name] = true;
  }
  return is_matched;
}

}  // namespace

Selection::Selection(const Model& model, const ps_totals_options_t& options)
    : model_(model), every_(options.every), text_(std::to_string(every_)) {
  const std::vector<NamePattern> watched = match_patterns(options.watch, model.objects, "object");
  const std::vector<NamePattern> summed = match_patterns(options.sums, model.objects, "object");
  const std::vector<NamePattern> labels = match_patterns(options.labels, model.labels, "label");
  is_chosen_ = !watched.empty() || !summed.empty();
  is_watched_ = matched_by(watched, model.objects);
  if (!labels.empty()) has_label_ = matched_by(labels, model.labels);
  for (const NamePattern& pattern : summed) {
    sums_.push_back({formatted("sum({})", pattern.text), matched_by({&pattern, 1}, model.objects)});
  }
  for (const auto* patterns : {&watched, &summed, &labels}) {
    text_ += '\n';
    for (const NamePattern& pattern : *patterns) text_ += pattern.text + '\t';
  }
  if (sums_.empty()) return;
  environments_ = environments_of(model);
  std::erase(environments_, kNoLabel);
  std::ranges::sort(environments_);
  environments_.erase(std::ranges::unique(environments_).begin(), environments_.end());
}

std::vector<Series> Selection::series_of_sums() const {
  std::vector<Series> all;
  for (ObjectId sum = model_.objects.size(); sum < objects(); ++sum) {
    all.push_back({kNoLabel, kNoLabel, sum});
    if (environments_.size() == 1) continue;
    for (const LabelId environment : environments_) all.push_back({environment, kNoLabel, sum});
  }
  return all;
}

int64_t Selection::next_sample(int64_t step, int64_t last_step) const {
  return every_ == 0 ? last_step : std::min(saturating_sum(step - step % every_, every_), last_step);
}

const std::string& Selection::object_name(ObjectId object) const {
  return object < model_.objects.size() ? model_.objects[object] : sums_[object - model_.objects.size()].name;
}

}  // namespace gpualgo::ps
