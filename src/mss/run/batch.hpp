// Many records in one array. A long record is split among the threads and ranks. A short one goes to one thread whole.
#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <string_view>

#include "mss/run/series.hpp"

namespace gpualgo::mss {

// Record r is values[offsets[r], offsets[r + 1]). Every rank holds all the values.
struct Batch {
  Values values;  // With their conversion. Floating-point values must have been checked already: see FloatValues.
  std::span<const int64_t> offsets;
  std::string_view names;  // For messages. Each ends with a NUL; without names, messages give numbers.
};

// Rethrows the error that is being handled. If values caused it, the message gains the name of the batch's record
// `index`, or else `number`.
[[noreturn]] void fail_in_record(const Error& error, std::string_view names, int64_t index, int64_t number);

// Appends the solutions of the batch's records to `out`.
void solve_records(const Execution& execution, const RankGroup& ranks, const Batch& batch, const Request& request,
                   const CustomScan& scan, Records& out);

// Chooses the back end and the scale, and solves on this rank alone.
mss_result solve_batch(const Job& job, const Values& values, std::span<const int64_t> offsets, const Request& request,
                       const CustomScan& scan);

// Solves a batch whose request asks to keep the result on the device. Returns nothing if any of the work needs the
// host.
std::optional<mss_result> solve_batch_on_device(const Job& job, Values values, const BatchLayout& layout,
                                                const Request& request);

}  // namespace gpualgo::mss
