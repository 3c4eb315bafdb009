#include <algorithm>
#include <array>
#include <cmath>
#include <cstddef>
#include <cstring>

#include "capi/jobs.hpp"
#include "core/memory/host_buffer.hpp"
#include "gpualgo/mss.h"
#include "mss/formats/features.hpp"
#include "mss/formats/units_text.hpp"
#include "mss/model/device_result.hpp"
#include "mss/model/result.hpp"

using namespace gpualgo;
using namespace gpualgo::capi;
using namespace gpualgo::mss;

namespace {

int64_t record_count(const mss_result_t* result) { return required(result, "result").record_count(); }

int64_t segment_count(const mss_result_t* result, mss_list_t list) {
  require_between(list, 0, kListCount - 1, "list");
  return required(result, "result").segment_count(list);
}

void require_slice(int64_t first, int64_t count, int64_t size) {
  require_between(first, 0, size, "first");
  require_between(count, 0, size - first, "count");
}

// The byte offset of a field in an Answer.
size_t member_of(mss_field_t field) {
  require_between(field, MSS_FIELD_LENGTH, MSS_FIELD_DISJOINT, "field");
  constexpr size_t kEnd = offsetof(Interval<int64_t>, end);
  constexpr std::array kInOrder{offsetof(Answer, length),   offsetof(Answer, sum),
                                offsetof(Answer, longest),  offsetof(Answer, longest) + kEnd,
                                offsetof(Answer, shortest), offsetof(Answer, shortest) + kEnd,
                                offsetof(Answer, disjoint)};
  return kInOrder[field];
}

// One int64 member of consecutive entries of one of a result's arrays.
struct Column {
  const mss_result& result;
  DeviceResult::Array array;
  mss_list_t list;
  size_t member;
  Interval<int64_t> entries;

  void write_on_host(int64_t* out) const {
    if (entries.length() == 0) return;
    const auto copy = [&](const auto& all) {
      for (int64_t i = entries.start; i < entries.end; ++i) {
        std::memcpy(out++, reinterpret_cast<const char*>(&all[i]) + member, sizeof *out);
      }
    };
    if (array == DeviceResult::Array::answers) {
      copy(result.answers());
    } else if (const SegmentList& segments = result.list(list); array == DeviceResult::Array::segments) {
      copy(segments.segments());
    } else {
      for (int64_t i = entries.start; i < entries.end; ++i) *out++ = segments.offset(i);
    }
  }

  void write_on_device(const Job& job, int64_t* out) const {
    if (entries.length() == 0) return;
    if (reinterpret_cast<uintptr_t>(out) % sizeof *out != 0) {
      fail(GPUALGO_INVALID_ARGUMENT, "an output is not aligned for int64");
    }
    const bool is_kept =
        array == DeviceResult::Array::answers ? result.has_answers_on_device() : result.has_list_on_device(list);
    if (is_kept && result.on_device->copy_member(job, array, member, entries, out)) return;
    const int64_t bytes = entries.length() * int64_t{sizeof *out};
    job.require_memory(bytes, "a host copy of the output");
    HostBuffer<int64_t> on_host(entries.length());
    write_on_host(on_host.data());
    copy_from_host(job, out, GPUALGO_MEMORY_DEVICE, on_host.data(), bytes);
  }
};

Column field_column(const mss_result_t* result, mss_field_t field, int64_t first, int64_t count) {
  const int64_t records = record_count(result);
  const size_t member = member_of(field);
  require_slice(first, count, records);
  return {*result, DeviceResult::Array::answers, MSS_LIST_SEGMENTS, member, {first, first + count}};
}

Column offset_column(const mss_result_t* result, mss_list_t list, int64_t first, int64_t count) {
  segment_count(result, list);
  require_slice(first, count, record_count(result) + 1);
  return {*result, DeviceResult::Array::offsets, list, 0, {first, first + count}};
}

// Calls write(column, output) for the starts, the ends and the scores, unless their output is null.
template <class Write>
void write_segments(const mss_result_t* result, mss_list_t list, int64_t first, int64_t count,
                    const std::array<int64_t*, 3>& outputs, const Write& write) {
  require_slice(first, count, segment_count(result, list));
  constexpr std::array kMembers{offsetof(Segment, start), offsetof(Segment, end), offsetof(Segment, score)};
  for (size_t i = 0; i < outputs.size(); ++i) {
    if (outputs[i] == nullptr) continue;
    write(Column{*result, DeviceResult::Array::segments, list, kMembers[i], {first, first + count}}, outputs[i]);
  }
}

void describe_regions(std::span<const Segment> regions, mss_answer_t& answer) {
  if (regions.empty()) return;
  const auto length = [](const Segment& region) { return region.end - region.start; };
  const Segment& longest = *std::ranges::max_element(regions, {}, length);
  const Segment& shortest = *std::ranges::min_element(regions, {}, length);
  answer.regions = std::ssize(regions);
  answer.longest_region_start = longest.start;
  answer.longest_region_end = longest.end;
  answer.shortest_region_start = shortest.start;
  answer.shortest_region_end = shortest.end;
}

void write_text(std::string_view text, char* out_text, int64_t capacity, int64_t* out_size) {
  const auto room = required_span(out_text, capacity, "out_text");
  required(out_size, "out_size") = std::ssize(text);
  if (!room.empty()) room[text.copy(room.data(), room.size() - 1)] = '\0';
}

std::string checked_text(const Job& job, const mss_result_t* result, mss_list_t list, FeatureFormat format,
                         int64_t first, int64_t count) {
  require_slice(first, count, segment_count(result, list));
  return feature_text(job, *result, list, format, {first, first + count});
}

gpualgo_status_t checked_save(const gpualgo_context_t* context, const mss_result_t* result, mss_list_t list,
                              FeatureFormat format, const char* path) {
  return run_job<Scope::local>(context, [&](const Job& job) {
    segment_count(result, list);
    save_features(job, *result, list, format, required_text(path, "path"));
  });
}

}  // namespace

void mss_result_destroy(mss_result_t* result) { delete result; }

gpualgo_status_t mss_result_get_info(const mss_result_t* result, mss_result_info_t* info) {
  return guarded([&] {
    const int64_t records = record_count(result);
    write_struct(info,
                 {.records = records,
                  .scale = result->scale,
                  .seconds = result->seconds,
                  .backend = result->backend,
                  .rounded = result->rounded ? 1 : 0},
                 "info");
  });
}

gpualgo_status_t mss_result_get_answer(const mss_result_t* result, int64_t record, mss_answer_t* answer) {
  return guarded([&] {
    require_between(record, 0, record_count(result) - 1, "record");
    const Answer& found = result->answers()[record];
    mss_answer_t full{.length = found.length,
                      .sum = found.sum,
                      .longest_start = found.longest.start,
                      .longest_end = found.longest.end,
                      .shortest_start = found.shortest.start,
                      .shortest_end = found.shortest.end,
                      .disjoint = found.disjoint,
                      .mean = found.mean,
                      .gc_score = found.gc_score,
                      .at_score = found.at_score};
    if (!result->statistics.empty()) {
      full.p_value = result->statistics[record].p_value;
      full.subtracted = result->statistics[record].subtracted;
    }
    describe_regions(result->list(MSS_LIST_REGIONS).of(record), full);
    write_struct(answer, full, "answer");
  });
}

gpualgo_status_t mss_result_get_field(const mss_result_t* result, mss_field_t field, int64_t first, int64_t count,
                                      int64_t* out_values) {
  return guarded([&] {
    const Column column = field_column(result, field, first, count);
    column.write_on_host(required_span(out_values, count, "out_values").data());
  });
}

gpualgo_status_t mss_result_get_field_on_device(const gpualgo_context_t* context, const mss_result_t* result,
                                                mss_field_t field, int64_t first, int64_t count, int64_t* out_values) {
  return run_job<Scope::local>(context, [&](const Job& job) {
    const Column column = field_column(result, field, first, count);
    column.write_on_device(job, required_span(out_values, count, "out_values").data());
  });
}

gpualgo_status_t mss_result_get_name(const mss_result_t* result, int64_t record, const char** out_name) {
  return guarded([&] {
    require_between(record, 0, record_count(result) - 1, "record");
    required(out_name, "out_name") = result->name(record);
  });
}

gpualgo_status_t mss_result_get_segment_names(const mss_result_t* result, int64_t record, int64_t start, int64_t end,
                                              const char** out_first, const char** out_last) {
  return guarded([&] {
    require_between(record, 0, record_count(result) - 1, "record");
    const RowNames& rows = result->rows;
    if (rows.names.empty()) fail(GPUALGO_INVALID_ARGUMENT, "positions have names only with the option names_column");
    const int64_t length = result->answers()[record].length;
    require_between(start, 0, length - 1, "start");
    require_between(end, start + 1, rows.of_changes ? length : start + length, "end");
    const auto [first, last] = rows.rows_of(record, {start, end});
    required(out_first, "out_first") = rows.names[first].c_str();
    required(out_last, "out_last") = rows.names[last].c_str();
  });
}

gpualgo_status_t mss_result_count_segments(const mss_result_t* result, mss_list_t list, int64_t* out_count) {
  return guarded([&] { required(out_count, "out_count") = segment_count(result, list); });
}

gpualgo_status_t mss_result_get_offsets(const mss_result_t* result, mss_list_t list, int64_t first, int64_t count,
                                        int64_t* out_offsets) {
  return guarded([&] {
    const Column column = offset_column(result, list, first, count);
    column.write_on_host(required_span(out_offsets, count, "out_offsets").data());
  });
}

gpualgo_status_t mss_result_get_offsets_on_device(const gpualgo_context_t* context, const mss_result_t* result,
                                                  mss_list_t list, int64_t first, int64_t count, int64_t* out_offsets) {
  return run_job<Scope::local>(context, [&](const Job& job) {
    const Column column = offset_column(result, list, first, count);
    column.write_on_device(job, required_span(out_offsets, count, "out_offsets").data());
  });
}

gpualgo_status_t mss_result_get_segments(const mss_result_t* result, mss_list_t list, int64_t first, int64_t count,
                                         int64_t* out_starts, int64_t* out_ends, int64_t* out_scores) {
  return guarded([&] {
    write_segments(result, list, first, count, {out_starts, out_ends, out_scores},
                   [](const Column& column, int64_t* out) { column.write_on_host(out); });
  });
}

gpualgo_status_t mss_result_get_segments_on_device(const gpualgo_context_t* context, const mss_result_t* result,
                                                   mss_list_t list, int64_t first, int64_t count, int64_t* out_starts,
                                                   int64_t* out_ends, int64_t* out_scores) {
  return run_job<Scope::local>(context, [&](const Job& job) {
    write_segments(result, list, first, count, {out_starts, out_ends, out_scores},
                   [&](const Column& column, int64_t* out) { column.write_on_device(job, out); });
  });
}

gpualgo_status_t mss_result_get_e_values(const mss_result_t* result, int64_t first, int64_t count, double* out_values) {
  return guarded([&] {
    if (!required(result, "result").has_p_values) fail(GPUALGO_INVALID_ARGUMENT, "E-values need the option p_value");
    const SegmentList& list = result->list(MSS_LIST_SEGMENTS);
    require_slice(first, count, std::ssize(list.segments()));
    for (double& value : required_span(out_values, count, "out_values")) {
      const Statistics& record = result->statistics[list.record_holding(first)];
      value = std::exp(record.log_kn - record.lambda * std::abs(static_cast<double>(list.segments()[first++].score)));
    }
  });
}

gpualgo_status_t mss_result_get_bed_text(const gpualgo_context_t* context, const mss_result_t* result, mss_list_t list,
                                         int64_t first, int64_t count, char* out_text, int64_t capacity,
                                         int64_t* out_size) {
  return run_job<Scope::local>(context, [&](const Job& job) {
    write_text(checked_text(job, result, list, FeatureFormat::bed, first, count), out_text, capacity, out_size);
  });
}

gpualgo_status_t mss_result_save_bed(const gpualgo_context_t* context, const mss_result_t* result, mss_list_t list,
                                     const char* path) {
  return checked_save(context, result, list, FeatureFormat::bed, path);
}

gpualgo_status_t mss_result_get_gff_text(const gpualgo_context_t* context, const mss_result_t* result, mss_list_t list,
                                         int64_t first, int64_t count, char* out_text, int64_t capacity,
                                         int64_t* out_size) {
  return run_job<Scope::local>(context, [&](const Job& job) {
    write_text(checked_text(job, result, list, FeatureFormat::gff3, first, count), out_text, capacity, out_size);
  });
}

gpualgo_status_t mss_result_save_gff(const gpualgo_context_t* context, const mss_result_t* result, mss_list_t list,
                                     const char* path) {
  return checked_save(context, result, list, FeatureFormat::gff3, path);
}

gpualgo_status_t mss_units_to_text(int64_t units, double scale, char* out_text, int64_t capacity, int64_t* out_size) {
  return guarded([&] {
    if (!std::isfinite(scale) || scale <= 0) {
      fail(GPUALGO_INVALID_ARGUMENT, "scale is {}, but must be finite and positive", scale);
    }
    write_text(UnitsText(scale)(units), out_text, capacity, out_size);
  });
}
