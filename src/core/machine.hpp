// What the host offers.
#pragma once

#include <cstdint>

#include "gpualgo/gpualgo.h"

namespace gpualgo {

gpualgo_vectors_t best_vectors();

// Physical memory, or the container's share of it.
int64_t host_memory_bytes();

}  // namespace gpualgo
