// Rows of numbers that the engine owns, and the passes over rows that its parts share.
//
// Most code reads rows as float64, a tile at a time, and so does not depend on the type in which they are stored:
//   for_each_row(view, 0, view.rows, [&](int64_t row, const double* values) { sums[row] = values[0] + values[1]; });
#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <functional>
#include <memory>
#include <string_view>
#include <utility>
#include <vector>

#include "core/call/job.hpp"
#include "core/memory/array_view.hpp"
#include "core/memory/half.hpp"
#include "core/memory/host_buffer.hpp"

namespace gpualgo::knn {

// Row-major values. They are in host memory and start uninitialised, unless a constructor says otherwise.
class Matrix {
 public:
  Matrix() = default;
  Matrix(int64_t rows, int64_t width, gpualgo_type_t type)
      : bytes_(saturating_product(saturating_product(rows, width), bytes_of(type))),
        view_{bytes_.data(), rows, width, type} {}
  // Read-only rows in a mapped file. `check` keeps the mapping alive, and fails if the file is damaged.
  Matrix(const ArrayView& mapped, std::function<void(const Job&)> check) : view_(mapped), check_(std::move(check)) {}
  // Read-only rows in device memory, which `owner` frees. Host code reads them through IndexedModel::on_host().
  Matrix(const ArrayView& on_device, std::shared_ptr<const void> owner) : view_(on_device), owner_(std::move(owner)) {}

  bool is_on_device() const { return view_.memory == GPUALGO_MEMORY_DEVICE; }
  const ArrayView& view() const { return view_; }
  bool is_mapped() const { return check_ != nullptr; }
  // A call that may read mapped rows must call this before it reads them, and again before it gives an answer.
  void require_intact(const Job& job) const {
    if (is_mapped()) check_(job);
  }
  std::byte* row_start(int64_t row) { return bytes_.data() + row * view_.row_bytes(); }
  // Stores one row, rounded to the matrix's type, which must be float32 or float64.
  void encode(int64_t row, const double* values);
  // Stores `rows` from `first` on. The matrix has their type, or else a float32 or float64 that holds their values.
  void copy_rows(int64_t first, const ArrayView& rows);

 private:
  HostBuffer<std::byte> bytes_;
  ArrayView view_;
  std::function<void(const Job&)> check_;
  std::shared_ptr<const void> owner_;
};

// The types in which the engine stores rows and takes queries.
constexpr bool is_row_type(gpualgo_type_t type) { return is_floating(type) || bytes_of(type) == 1; }

// Calls `body` with a pointer of the values' own type, and compiles `body` once for each type that is_row_type()
// allows. This is for the few inner loops that decoding would slow down.
template <class Body>
decltype(auto) with_row_type(const ArrayView& rows, Body&& body) {
  if (rows.type == GPUALGO_FLOAT32) return body(static_cast<const float*>(rows.data));
  if (rows.type == GPUALGO_UINT8) return body(static_cast<const uint8_t*>(rows.data));
  if (rows.type == GPUALGO_INT8) return body(static_cast<const int8_t*>(rows.data));
  if (rows.type == GPUALGO_FLOAT16) return body(static_cast<const Float16*>(rows.data));
  if (rows.type == GPUALGO_BFLOAT16) return body(static_cast<const BFloat16*>(rows.data));
  return body(static_cast<const double*>(rows.data));
}

// Converts `count` rows from `first` on to float64.
void decode_rows(const ArrayView& rows, int64_t first, int64_t count, double* out);

// Calls body(row, values) for each row in [first, end). `values` is a float64 copy, which `body` may change.
template <class Body>
void for_each_row(const ArrayView& rows, int64_t first, int64_t end, Body body) {
  constexpr int64_t kTileValues = 1024;
  const int64_t tile_rows = std::max<int64_t>(1, std::min(kTileValues / rows.width, end - first));
  HostBuffer<double> tile(tile_rows * rows.width);
  for (int64_t start = first; start < end; start += tile_rows) {
    const int64_t count = std::min(tile_rows, end - start);
    decode_rows(rows, start, count, tile.data());
    for (int64_t i = 0; i < count; ++i) body(start + i, &tile[i * rows.width]);
  }
}

// The rows that a thread takes at a time, or that pass between two checks for cancellation.
constexpr int64_t rows_per_chunk(int64_t width) { return std::max<int64_t>(1, (1 << 18) / width); }

// Fails if `bytes` of rows would pass GPUALGO_LIMIT_TABLE_BYTES or the machine's memory.
void require_table_bytes(const Job& job, int64_t bytes, const Place& place);
// A matrix that has passed require_table_bytes(). In these functions, `source` names the rows in messages.
Matrix allocate_rows(const Job& job, int64_t rows, int64_t width, gpualgo_type_t type, std::string_view source);

// Fails with `status` at the first value that is NaN or infinite. The message counts rows from `first_row`.
void require_finite(const Job& job, const ArrayView& rows, int64_t first_row, gpualgo_status_t status,
                    std::string_view source);
// Copies a caller's rows from the host or a device to the host. A value that is not finite is an invalid argument.
Matrix copy_finite_rows(const Job& job, const ArrayView& rows, int64_t first_row, std::string_view source);
// Returns the row of each NaN, in no order. An infinite value is bad input.
std::vector<int64_t> find_nan_rows(const Job& job, const ArrayView& rows, int64_t first_row, std::string_view source);

}  // namespace gpualgo::knn
