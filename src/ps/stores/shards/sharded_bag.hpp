// Bags over several devices or ranks. Daughters stay in their mother's shard, so a step exchanges only counts.
// Every call on the store or its bags is collective.
#pragma once

#include <memory>
#include <vector>

#include "ps/stores/bag.hpp"

namespace gpualgo::ps {

// Members are dealt again when a shard has a quarter more than the mean, and `slack` more besides.
std::unique_ptr<BagStore> make_sharded_bags(const Job& job, std::vector<std::unique_ptr<Store>> stores, int64_t slack);

}  // namespace gpualgo::ps
