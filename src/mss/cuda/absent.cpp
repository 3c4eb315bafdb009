// The `cuda` back end has no kernels for these sums yet, and says so.
#include "mss/block/solve.hpp"
#include "mss/slice.hpp"

namespace gpualgo::mss {
namespace {

[[noreturn]] void refuse() { fail(GPUALGO_BACKEND_UNAVAILABLE, "the cuda back end cannot solve subsequence sums"); }

}  // namespace

std::unique_ptr<Slice> open_cuda_slice(const Job&, const Values&) { refuse(); }
void summarize_records_on_cuda(const Job&, const Values&, std::span<const int64_t>, Summary*) { refuse(); }
Block best_block_on_cuda(const Job&, const BlockProblem&) { refuse(); }

}  // namespace gpualgo::mss
