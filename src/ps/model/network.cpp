#include "ps/model/network.hpp"

#include <algorithm>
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

std::vector<InputSpikes> as_train(std::vector<InputSpikes> entries) {
  std::ranges::reverse(entries);
  std::ranges::stable_sort(entries, {}, &InputSpikes::step);
  entries.erase(std::ranges::unique(entries, {}, &InputSpikes::step).begin(), entries.end());
  std::erase_if(entries, [](const InputSpikes& entry) { return entry.spikes == 0; });
  return entries;
}

}  // namespace gpualgo::ps
