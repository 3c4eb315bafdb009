#include "ps/model/network.hpp"

#include <algorithm>
#include <numeric>
#include <utility>

namespace gpualgo::ps {

int32_t Expressions::intern(std::string_view text) {
  if (const std::optional<int32_t> known = texts_.find(text)) return *known;
  SpikeSet set = compile_expression(text, work_);
  set.members.shrink_to_fit();
  sets_.resize(texts_.size() + 1);
  set_bytes_ += 2 * int64_t{sizeof set} + set.size();
  sets_.back() = std::move(set);
  return texts_.intern(text);
}

std::vector<InputSpikes> as_train(std::span<const InputSpikes> entries) {
  std::vector<size_t> order(entries.size());
  std::iota(order.begin(), order.end(), 0);
  std::ranges::sort(order, {}, [&](size_t position) { return std::pair(entries[position].step, position); });
  std::vector<InputSpikes> train;
  for (const size_t position : order) {
    if (!train.empty() && train.back().step == entries[position].step) train.pop_back();
    if (entries[position].spikes > 0) train.push_back(entries[position]);
  }
  return train;
}

}  // namespace gpualgo::ps
