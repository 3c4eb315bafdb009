// The bags of the `symbolic` back end: each plane is a Boolean function of the division choices that made a member.
// A division adds a variable and copies nothing, and counting members is counting models.
#pragma once

#include <memory>

#include "ps/stores/bag.hpp"
#include "ps/stores/symbolic/diagrams.hpp"

namespace gpualgo::ps {

// The bags add to the work allowed a fair part of what tiles would have cost, and lift its limit if tiles would not
// fit. They cannot run programs with random bits.
std::unique_ptr<BagStore> make_symbolic_bags(HostBudget& budget, DiagramWork& work);

}  // namespace gpualgo::ps
