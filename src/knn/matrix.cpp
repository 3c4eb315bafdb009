#include "knn/matrix.hpp"

#include <cmath>
#include <limits>

#include "core/device.hpp"
#include "core/machine.hpp"
#include "core/parallel.hpp"

namespace gpualgo::knn {
namespace {

// Without an early exit, so that it is vectorised.
template <class Real>
bool all_finite(const Real* values, int64_t count) {
  int faults = 0;
  for (int64_t i = 0; i < count; ++i) faults |= !(std::fabs(values[i]) <= std::numeric_limits<Real>::max());
  return faults == 0;
}

}  // namespace

void require_table_bytes(const Job& job, int64_t bytes, const Place& place) {
  job.require_within(GPUALGO_LIMIT_TABLE_BYTES, bytes, place);
  if (bytes > host_memory_bytes() / 10 * 9) {
    fail_at(place, GPUALGO_OUT_OF_MEMORY, "the rows need {}, and this machine has {}; spread them over ranks",
            describe_bytes(bytes), describe_bytes(host_memory_bytes()));
  }
}

Matrix allocate_rows(const Job& job, int64_t rows, int64_t width, gpualgo_type_t type, std::string_view source) {
  require_table_bytes(job, saturating_product(saturating_product(rows, width), real_bytes(type)), {source});
  return {rows, width, type};
}

Matrix host_copy(const Job& job, const MatrixView& rows, std::string_view source) {
  Matrix copy = allocate_rows(job, rows.rows, rows.width, rows.type, source);
  const bool on_host = rows.memory == GPUALGO_MEMORY_HOST;
  const int64_t step = rows_per_task(rows.width) * (on_host ? 4 : 256);
  parallel_for(job, on_host ? job.threads() : 1, ceil_div(rows.rows, step), [&](int64_t task, int) {
    const MatrixView part = rows.slice(task * step, std::min(step, rows.rows - task * step));
    copy_to_host(job, copy.row_start(task * step), part.data, part.memory, part.bytes());
  });
  return copy;
}

void require_finite(const Job& job, const MatrixView& rows, int64_t first_row, gpualgo_status_t status,
                    std::string_view source) {
  constexpr int64_t kStep = 1 << 18;
  const int64_t count = rows.rows * rows.width;
  rows.visit([&](const auto* values) {
    parallel_for(job, ceil_div(count, kStep), [&](int64_t task, int) {
      int64_t at = task * kStep;
      if (all_finite(values + at, std::min(kStep, count - at))) return;
      while (std::isfinite(values[at])) ++at;
      fail(status, "{}: row {}, column {} (counted from 0) is {}, but values must be finite", source,
           first_row + at / rows.width, at % rows.width, std::isnan(values[at]) ? "NaN" : "infinite");
    });
  });
}

}  // namespace gpualgo::knn
