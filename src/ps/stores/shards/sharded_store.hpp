// A store over several devices or ranks. Every call on it or its planes is collective.
//
// Daughters stay in their mother's shard, so a step exchanges only counts. The members' order is kept in extra
// planes, as a key: the position at loading, with a new top digit for each step with a division. A contested send-in
// finds its last winner's key by counting, one digit a round.
#pragma once

#include <memory>
#include <vector>

#include "ps/planes/store.hpp"

namespace gpualgo::ps {

// Members are dealt again when a shard has a quarter more than the mean, and `slack` more besides.
std::unique_ptr<Store> make_sharded_store(const Job& job, std::vector<std::unique_ptr<Store>> stores, int64_t slack);

}  // namespace gpualgo::ps
