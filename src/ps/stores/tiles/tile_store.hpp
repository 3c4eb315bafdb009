// The store of the `cpu` and `cuda` back ends.
#pragma once

#include <memory>

#include "ps/stores/tiles/machine.hpp"

namespace gpualgo::ps {

// Random bits go by slot, so a store that will draw them must be `gapless`: each member's slot is then its rank.
// Otherwise dead slots are squeezed out only once they are the majority.
std::unique_ptr<Store> make_tile_store(std::unique_ptr<Machine> machine, bool gapless);

}  // namespace gpualgo::ps
