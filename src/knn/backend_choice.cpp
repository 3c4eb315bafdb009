#include "knn/backend_choice.hpp"

#include "core/device.hpp"
#include "knn/cuda/plan.hpp"

namespace gpualgo::knn {
namespace {

// Cautious guesses for a data-centre GPU, in seconds; they have not been fitted to measurements.
constexpr double kStartUp = 0.5;
constexpr double kPerCall = 3e-4;
constexpr double kPerByteCopied = 2e-10;
constexpr double kPerValueFiltered = 2e-14;
constexpr double kPerValueExact = 1e-12;

}  // namespace

bool gpu_should_win(const Job& job, const Model& model, int64_t queries, bool cuda_is_started) {
  const MatrixView& rows = model.space().rows;
  const auto count = static_cast<double>(queries);
  const double values = count * static_cast<double>(rows.rows) * static_cast<double>(rows.width + 16);
  const double bytes = count * static_cast<double>(rows.row_bytes()) +
                       (model.cuda().is_prepared() ? 0 : static_cast<double>(rows.bytes()));
  const double seconds = (cuda_is_started ? 0 : kStartUp) + kPerCall + kPerByteCopied * bytes +
                         (first_filter(model.space()) == Filter::halves ? kPerValueFiltered : kPerValueExact) * values;
  return seconds < model.cpu().expected_seconds(job, queries);
}

gpualgo_backend_t choose_backend(const Job& job, const Model& model, int64_t queries, gpualgo_memory_t where,
                                 const Mapping& mapping) {
  require_backend(job);
  if (mapping.strategy != KNN_STRATEGY_TUNED) {
    if (job.backend() != GPUALGO_BACKEND_AUTO && job.backend() != GPUALGO_BACKEND_CUDA) {
      fail(GPUALGO_INVALID_ARGUMENT, "the thread, block and column strategies run only on the cuda back end, not on {}",
           gpualgo_backend_name(job.backend()));
    }
    shard_devices(job);
    return GPUALGO_BACKEND_CUDA;
  }
  if (job.backend() != GPUALGO_BACKEND_AUTO) return job.backend();
  // A caller with arrays on a device is likely to search again, so the rows are worth uploading once.
  const bool wanted = where == GPUALGO_MEMORY_DEVICE || gpu_should_win(job, model, queries, cuda_is_warm());
  return wanted && device_count() > 0 ? GPUALGO_BACKEND_CUDA : GPUALGO_BACKEND_CPU;
}

}  // namespace gpualgo::knn
