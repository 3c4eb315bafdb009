// The membranes and slots of a system with a fixed structure. Membranes are numbered as in its configurations.
#pragma once

#include <algorithm>
#include <cstdint>
#include <optional>
#include <vector>

#include "ps/model/configuration.hpp"

namespace gpualgo::ps {

struct FixedMembrane {
  LabelId label;
  LabelId environment;
  int32_t parent;  // For the root, the number of membranes, which stands for the outside.
};

// Slots are in the order of membrane and then object. The slots of the objects that the root sends out come last.
struct Slots {
  std::vector<int32_t> starts{0};  // By membrane, then for the outside, and then the end.
  std::vector<ObjectId> objects;

  int32_t size() const { return starts.back(); }
  int32_t outside() const { return static_cast<int32_t>(starts.size()) - 2; }
  int32_t membrane_of(int32_t slot) const {
    return static_cast<int32_t>(std::ranges::upper_bound(starts, slot) - starts.begin()) - 1;
  }
  std::optional<int32_t> find(int64_t membrane, ObjectId object) const {
    const auto end = objects.begin() + starts[membrane + 1];
    const auto found = std::lower_bound(objects.begin() + starts[membrane], end, object);
    if (found == end || *found != object) return std::nullopt;
    return static_cast<int32_t>(found - objects.begin());
  }
};

}  // namespace gpualgo::ps
