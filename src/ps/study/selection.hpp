// Which totals a study takes.
#pragma once

#include <compare>
#include <cstdint>
#include <string>
#include <vector>

#include "gpualgo/ps_study.h"
#include "ps/model/model.hpp"

namespace gpualgo::ps {

// What a total is of. An `object` beyond the model's is one of the sums.
struct Series {
  LabelId environment;
  LabelId label;
  ObjectId object;

  auto operator<=>(const Series&) const = default;
};

class Selection {
 public:
  Selection(const Model& model, const ps_totals_options_t& options);

  int64_t every() const { return every_; }
  // The first step after `step` at which totals are taken, for a run that may go on to `last_step`.
  int64_t next_sample(int64_t step, int64_t last_step) const;
  // Whether the user has chosen objects, and does not want all.
  bool is_chosen() const { return is_chosen_; }
  // The model's objects and the sums.
  int32_t objects() const { return model_.objects.size() + static_cast<int32_t>(sums_.size()); }
  const std::string& object_name(ObjectId object) const;
  // The series of the sums, which are listed even if they are always 0.
  std::vector<Series> series_of_sums() const;
  // Equal for two selections of the same totals.
  const std::string& text() const { return text_; }

  // Calls `add` with each series that the count of an object in a membrane belongs to.
  template <class Add>
  void for_each_series(const Series& place, const Add& add) const {
    if (!has_label_.empty() && (place.label == kNoLabel || !has_label_[place.label])) return;
    if (!is_chosen_ || is_watched_[place.object]) add(place);
    for (size_t i = 0; i < sums_.size(); ++i) {
      if (!sums_[i].has_object[place.object]) continue;
      const auto sum = static_cast<ObjectId>(model_.objects.size() + i);
      add(Series{kNoLabel, kNoLabel, sum});
      if (environments_.size() > 1 && place.environment != kNoLabel) add(Series{place.environment, kNoLabel, sum});
    }
  }

 private:
  struct Sum {
    std::string name;
    std::vector<bool> has_object;
  };

  const Model& model_;
  int64_t every_;
  bool is_chosen_ = false;
  std::vector<LabelId> environments_;  // Each once, if there are sums.
  std::vector<bool> is_watched_;
  std::vector<bool> has_label_;  // Empty if all labels count.
  std::vector<Sum> sums_;
  std::string text_;
};

}  // namespace gpualgo::ps
