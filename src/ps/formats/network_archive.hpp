// The network of a spiking system inside an archive, and what a run of it keeps besides its spikes.
#pragma once

#include <vector>

#include "core/io/archive.hpp"
#include "ps/model/configuration.hpp"

namespace gpualgo::ps {

void write_network(ArchiveWriter& archive, const Network& network);
// `membranes` counts the environment too.
Network read_network(ArchiveReader& archive, int64_t membranes);

// In these, `steps` is the number of steps that the run has taken.
void write_delayed_firings(ArchiveWriter& archive, const std::vector<DelayedFiring>& firings);
std::vector<DelayedFiring> read_delayed_firings(ArchiveReader& archive, int64_t membranes, int64_t steps);
void write_trains(ArchiveWriter& archive, const std::vector<bool>& trains);
std::vector<bool> read_trains(ArchiveReader& archive, const Network& network, int64_t steps);

}  // namespace gpualgo::ps
