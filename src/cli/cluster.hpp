// --mpi. The MPI library is loaded only then, so that the command runs where there is none.
#pragma once

#include <gpualgo/mpi.h>

#include "run_context.hpp"

namespace cli {

// Also gives the rank its share of its host's cores and GPUs, where the options do not name any.
gpualgo_mpi_place_t join_cluster(gpualgo_context_t* context, const SharedOptions& options);

}  // namespace cli
