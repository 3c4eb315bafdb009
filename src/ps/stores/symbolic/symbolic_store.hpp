// The store of the `symbolic` back end: each plane is a Boolean function of the members' slot numbers.
// A division adds a top binary digit to those numbers and copies nothing, and counting members is counting models.
#pragma once

#include <memory>

#include "ps/planes/store.hpp"
#include "ps/stores/symbolic/diagrams.hpp"

namespace gpualgo::ps {

// A store `on_trial` throws AllowanceSpent once it has cost a fair part of what tiles would have, if they would fit.
// It cannot run programs with random bits.
std::unique_ptr<Store> make_symbolic_store(HostBudget& budget, bool on_trial);

}  // namespace gpualgo::ps
