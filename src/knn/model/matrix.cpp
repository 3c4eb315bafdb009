#include "knn/model/matrix.hpp"

#include <cmath>

#include "core/call/parallel.hpp"
#include "core/hardware/device.hpp"
#include "core/process/resources.hpp"
#include "knn/model/finite.hpp"

namespace gpualgo::knn {
namespace {

// Fails on a value that is not finite. If `nan_rows` is given, the row of a NaN is appended to it instead.
void check_chunk(const Job& job, const ArrayView& chunk, int64_t first_row, gpualgo_status_t status,
                 std::string_view source, std::vector<int64_t>* nan_rows = nullptr) {
  if (all_finite(job.vectors(), chunk)) return;
  for_each_row(chunk, 0, chunk.rows, [&](int64_t row, const double* values) {
    for (int64_t j = 0; j < chunk.width; ++j) {
      if (std::isfinite(values[j])) continue;
      if (nan_rows == nullptr || !std::isnan(values[j])) {
        fail(status, "{}: row {}, column {} (counted from 0) is {}, but values must be finite", source, first_row + row,
             j, std::isnan(values[j]) ? "NaN" : "infinite");
      }
      nan_rows->push_back(first_row + row);
    }
  });
}

// Calls body(first row, chunk, thread) for each chunk of `step` rows, in parallel.
template <class Body>
void for_each_chunk(const Job& job, const ArrayView& rows, int64_t step, const Body& body) {
  parallel_for(job, ceil_div(rows.rows, step), [&](int64_t task, int thread) {
    body(task * step, rows.slice(task * step, std::min(step, rows.rows - task * step)), thread);
  });
}

}  // namespace

void Matrix::encode(int64_t row, const double* values) {
  if (view_.type == GPUALGO_FLOAT32) {
    std::copy_n(values, view_.width, reinterpret_cast<float*>(row_start(row)));
  } else {
    std::copy_n(values, view_.width, reinterpret_cast<double*>(row_start(row)));
  }
}

void Matrix::copy_rows(int64_t first, const ArrayView& rows) {
  if (rows.type == view_.type) {
    std::copy_n(rows.row_start(0), rows.bytes(), row_start(first));
  } else {
    for_each_row(rows, 0, rows.rows, [&](int64_t row, const double* values) { encode(first + row, values); });
  }
}

void decode_rows(const ArrayView& rows, int64_t first, int64_t count, double* out) {
  with_row_type(rows, [&](const auto* values) { std::copy_n(values + first * rows.width, count * rows.width, out); });
}

void require_table_bytes(const Job& job, int64_t bytes, const Place& place) {
  job.require_within(GPUALGO_LIMIT_TABLE_BYTES, bytes, place);
  if (bytes > host_memory_bytes() / 10 * 9) {
    fail_at(place, GPUALGO_OUT_OF_MEMORY, "the rows need {}, and this machine has {}; spread them over ranks",
            describe_bytes(bytes), describe_bytes(host_memory_bytes()));
  }
}

Matrix allocate_rows(const Job& job, int64_t rows, int64_t width, gpualgo_type_t type, std::string_view source) {
  require_table_bytes(job, saturating_product(saturating_product(rows, width), bytes_of(type)), {source});
  return {rows, width, type};
}

void require_finite(const Job& job, const ArrayView& rows, int64_t first_row, gpualgo_status_t status,
                    std::string_view source) {
  for_each_chunk(job, rows, rows_per_chunk(rows.width), [&](int64_t first, const ArrayView& chunk, int) {
    check_chunk(job, chunk, first_row + first, status, source);
  });
}

Matrix copy_finite_rows(const Job& job, const ArrayView& rows, int64_t first_row, std::string_view source) {
  Matrix copy = allocate_rows(job, rows.rows, rows.width, rows.type, source);
  if (rows.memory == GPUALGO_MEMORY_DEVICE) {
    const int64_t step = 256 * rows_per_chunk(rows.width);
    for (int64_t first = 0; first < rows.rows; first += step) {
      job.poll();
      const ArrayView chunk = rows.slice(first, std::min(step, rows.rows - first));
      copy_to_host(job, copy.row_start(first), chunk.data, chunk.memory, chunk.bytes());
    }
    require_finite(job, copy.view(), first_row, GPUALGO_INVALID_ARGUMENT, source);
    return copy;
  }
  // A chunk spans several huge pages, so that threads seldom fault on the same one. Each tile of the chunk is checked
  // while the copying still has it in the cache.
  const int64_t tile_rows = ceil_div(rows_per_chunk(rows.width), 32);
  for_each_chunk(job, rows, 4 * rows_per_chunk(rows.width), [&](int64_t first, const ArrayView& chunk, int) {
    for (int64_t row = first; row < first + chunk.rows; row += tile_rows) {
      const ArrayView tile = copy.view().slice(row, std::min(tile_rows, first + chunk.rows - row));
      if (copy_and_check(job.vectors(), rows.slice(row, tile.rows), copy.row_start(row))) continue;
      check_chunk(job, tile, first_row + row, GPUALGO_INVALID_ARGUMENT, source);
    }
  });
  return copy;
}

std::vector<int64_t> find_nan_rows(const Job& job, const ArrayView& rows, int64_t first_row, std::string_view source) {
  std::vector<std::vector<int64_t>> found(job.threads());
  for_each_chunk(job, rows, rows_per_chunk(rows.width), [&](int64_t first, const ArrayView& chunk, int thread) {
    check_chunk(job, chunk, first_row + first, GPUALGO_BAD_INPUT, source, &found[thread]);
  });
  for (size_t i = 1; i < found.size(); ++i) found[0].insert(found[0].end(), found[i].begin(), found[i].end());
  return std::move(found[0]);
}

}  // namespace gpualgo::knn
