#include "gpualgo/mss.h"

#include <algorithm>
#include <memory>
#include <utility>
#include <vector>

#include "capi/jobs.hpp"
#include "mss/biology/named_scores.hpp"
#include "mss/biology/scans.hpp"
#include "mss/biology/track_file.hpp"
#include "mss/block/file.hpp"
#include "mss/block/solve.hpp"
#include "mss/formats/score_file.hpp"
#include "mss/questions/solve.hpp"
#include "mss/run/batch.hpp"
#include "mss/run/series_file.hpp"
#include "mss/run/single.hpp"
#include "mss/run/stream.hpp"

using namespace gpualgo;
using namespace gpualgo::capi;
using namespace gpualgo::mss;

namespace {

// `type` and `memory` have been checked.
Values checked_values(const void* data, int64_t count, gpualgo_type_t type, gpualgo_memory_t memory,
                      std::string_view name = "values") {
  const Values values{data, count, type, memory};
  require_array(data, count, values.element_bytes(), name);
  if (reinterpret_cast<uintptr_t>(data) % values.element_bytes() != 0) {
    fail(GPUALGO_INVALID_ARGUMENT, "{} is not aligned for {}", name, gpualgo_type_name(type));
  }
  return values;
}

BatchLayout checked_layout(const int64_t* offsets, int64_t records, int64_t count) {
  require_between(records, 0, kInt64Max - 1, "records");
  const auto all = required_span(offsets, records + 1, "offsets");
  const BatchLayout layout = BatchLayout::of(all);
  if (const auto fall = layout.length_bits < 0 ? std::ranges::is_sorted_until(all) : all.end(); fall != all.end()) {
    fail(GPUALGO_INVALID_ARGUMENT, "offsets[{}] is less than the one before it", fall - all.begin());
  }
  require_between(all.front(), 0, count, "the first offset");
  require_between(all.back(), 0, count, "the last offset");
  return layout;
}

std::vector<int64_t> offsets_of(const Job& job, const BatchLayout& layout) {
  job.require_memory(saturating_product(layout.records, sizeof(Answer) + sizeof(int64_t)), "the result");
  std::vector<int64_t> offsets(static_cast<size_t>(layout.records + 1));
  for (int64_t r = 0; r <= layout.records; ++r) offsets[r] = layout.start(r);
  return offsets;
}

// For calls that read no array of the caller's.
mss_options_t options_for_file(const mss_options_t* given) {
  const auto options = read_options(given, "options");
  if (options.keep_on_device != 0) fail(GPUALGO_INVALID_ARGUMENT, "keep_on_device needs values in device memory");
  return options;
}

mss_file_options_t checked_format(const mss_file_options_t* given) {
  const auto format = read_options(given, "file_options");
  if (format.raw_type < 0 || format.raw_type > GPUALGO_UINT8) {
    fail(GPUALGO_INVALID_ARGUMENT, "raw_type is {}, which names no type of a series", format.raw_type);
  }
  if (format.decimal_mark != 0 && format.decimal_mark != '.' && format.decimal_mark != ',') {
    fail(GPUALGO_INVALID_ARGUMENT, "decimal_mark must be 0, '.' or ','");
  }
  require_between(format.missing, MSS_MISSING_REFUSE, MSS_MISSING_BREAK, "missing");
  require_between(format.titles, MSS_TITLES_DETECT, MSS_TITLES_ABSENT, "titles");
  require_between(format.row_names, MSS_TITLES_DETECT, MSS_TITLES_ABSENT, "row_names");
  if (format.column != nullptr && format.flatten != 0) {
    fail(GPUALGO_INVALID_ARGUMENT, "a series is either one column or a flattened table, not both");
  }
  if (format.flatten != 0 && (format.names_column != nullptr || format.every_column != 0)) {
    fail(GPUALGO_INVALID_ARGUMENT, "a flattened table has neither named positions nor separate columns");
  }
  if (format.column != nullptr && format.every_column != 0) {
    fail(GPUALGO_INVALID_ARGUMENT, "choose either one column or every column, not both");
  }
  return format;
}

// Checks the options before the file is read, which may take long.
Request request_for_file(const mss_options_t* given) {
  Request request(GPUALGO_FLOAT64, nullptr, options_for_file(given));
  request.options.memory = GPUALGO_MEMORY_HOST;
  return request;
}

// The options that apply to M and, without the range, to blocks. Fails on those that would change the sums.
mss_options_t without_lists(const mss_options_t& options, int64_t top = 0) {
  mss_options_t any_scan = options;
  any_scan.scan = MSS_SCAN_NONE;
  if (Request(GPUALGO_UINT8, nullptr, any_scan).has_questions() || options.scores_path != nullptr ||
      options.keep_on_device != 0) {
    fail(GPUALGO_UNSUPPORTED,
         "the options from `worst` on apply neither to blocks nor to the best sums through positions");
  }
  return {.memory = options.memory,
          .scale = options.scale,
          .range_start = options.range_start,
          .range_end = options.range_end,
          .top = top};
}

mss_blocks blocks_of_array(const Job& job, const void* values, const Shape& shape, gpualgo_type_t type,
                           const mss_options_t& options) {
  require_between(shape[0], 0, kInt64Max, "layers");
  require_between(shape[1], 0, kInt64Max, "rows");
  require_between(shape[2], 0, kInt64Max, "columns");
  const Request request(type, nullptr, options);
  const int64_t count = saturating_product(saturating_product(shape[0], shape[1]), shape[2]);
  return solve_blocks(job, checked_values(values, count, type, options.memory), shape, request);
}

mss_blocks blocks_of_file(const Job& job, const char* path, const mss_file_options_t* format,
                          const mss_options_t& options) {
  return solve_blocks_file(job, required_text(path, "path"), checked_format(format),
                           {.scale = options.scale, .top = options.top});
}

}  // namespace

gpualgo_status_t mss_solve(const gpualgo_context_t* context, const void* values, int64_t count, gpualgo_type_t type,
                           const int32_t* scores, const mss_options_t* options, mss_result_t** out_result) {
  return make_handle<Scope::collective>(context, out_result, "out_result", [&](const Job& job) {
    const Request request = request_with_scores(job, type, scores, read_options(options, "options"));
    const Values mine = checked_values(values, count, type, request.options.memory);
    return restarting_on_cpu(job, [&] { return scan_series(job, mine, request); });
  });
}

gpualgo_status_t mss_solve_batch(const gpualgo_context_t* context, const void* values, int64_t count,
                                 gpualgo_type_t type, const int32_t* scores, const int64_t* offsets, int64_t records,
                                 const mss_options_t* options, mss_result_t** out_result) {
  return make_handle<Scope::local>(context, out_result, "out_result", [&](const Job& job) {
    const Request request = request_with_scores(job, type, scores, read_options(options, "options"));
    const Values all = checked_values(values, count, type, request.options.memory);
    const BatchLayout layout = checked_layout(offsets, records, count);
    return restarting_on_cpu(job, [&] {
      auto kept = solve_batch_on_device(job, all, layout, request);
      return kept ? std::move(*kept) : scan_batch(job, all, {offsets, static_cast<size_t>(records + 1)}, request);
    });
  });
}

gpualgo_status_t mss_solve_rows(const gpualgo_context_t* context, const void* values, int64_t rows, int64_t columns,
                                gpualgo_type_t type, const int32_t* scores, const mss_options_t* options,
                                mss_result_t** out_result) {
  return make_handle<Scope::local>(context, out_result, "out_result", [&](const Job& job) {
    const Request request = request_with_scores(job, type, scores, read_options(options, "options"));
    require_between(rows, 0, kInt64Max - 1, "rows");
    require_between(columns, 0, kInt64Max, "columns");
    const Values all = checked_values(values, saturating_product(rows, columns), type, request.options.memory);
    const BatchLayout layout{.records = rows, .length_bits = columns};
    return restarting_on_cpu(job, [&] {
      auto kept = solve_batch_on_device(job, all, layout, request);
      return kept ? std::move(*kept) : scan_batch(job, all, offsets_of(job, layout), request);
    });
  });
}

gpualgo_status_t mss_solve_file(const gpualgo_context_t* context, const char* path,
                                const mss_file_options_t* file_options, const mss_options_t* options,
                                mss_result_t** out_result) {
  return make_handle<Scope::collective>(context, out_result, "out_result", [&](const Job& job) {
    const Request request = request_for_file(options);
    const mss_file_options_t format = checked_format(file_options);
    const bool has_questions = request.has_questions() || format.names_column != nullptr || format.every_column != 0;
    return (has_questions ? solve_file_questions : solve_series_file)(job, required_text(path, "path"), format,
                                                                      request.options);
  });
}

gpualgo_status_t mss_solve_track(const gpualgo_context_t* context, const char* path,
                                 const mss_file_options_t* file_options, const mss_options_t* options,
                                 mss_result_t** out_result) {
  return make_handle<Scope::collective>(context, out_result, "out_result", [&](const Job& job) {
    return solve_track_file(job, required_text(path, "path"), checked_format(file_options),
                            request_for_file(options).options);
  });
}

gpualgo_status_t mss_solve_fasta(const gpualgo_context_t* context, const char* path, const int32_t* scores,
                                 const mss_options_t* options, mss_result_t** out_result) {
  return make_handle<Scope::collective>(context, out_result, "out_result", [&](const Job& job) {
    Request request = request_with_scores(job, GPUALGO_UINT8, scores, options_for_file(options));
    if (!request.table && !request.has_custom_scan()) required(scores, "scores");
    return scan_sequence_file(job, required_text(path, "path"), std::move(request));
  });
}

gpualgo_status_t mss_best_through(const gpualgo_context_t* context, const void* values, int64_t count,
                                  gpualgo_type_t type, const int32_t* scores, const mss_options_t* options,
                                  int64_t* out_sums, double* out_scale) {
  return run_job<Scope::collective>(context, [&](const Job& job) {
    const Request request(type, scores, without_lists(read_options(options, "options")));
    const Values mine = checked_values(values, count, type, request.options.memory);
    checked_values(out_sums, count, GPUALGO_INT64, mine.memory, "out_sums");
    const double scale = restarting_on_cpu(job, [&] { return find_best_through(job, mine, request, out_sums); });
    if (out_scale != nullptr) *out_scale = scale;
  });
}

gpualgo_status_t mss_stream_create(gpualgo_type_t type, const int32_t* scores, const mss_options_t* options,
                                   mss_stream_t** out_stream) {
  return guarded([&] {
    auto& slot = handle_slot(out_stream, "out_stream");
    slot = new mss_stream(type, Request(type, scores, read_options(options, "options")));
  });
}

void mss_stream_destroy(mss_stream_t* stream) { delete stream; }

gpualgo_status_t mss_stream_feed(const gpualgo_context_t* context, mss_stream_t* stream, const void* values,
                                 int64_t count) {
  return run_job<Scope::local>(context, [&](const Job& job) {
    required(stream, "stream");
    const Values chunk = checked_values(values, count, stream->type(), stream->memory());
    restarting_on_cpu(job, [&] { stream->feed(job, chunk); });
  });
}

gpualgo_status_t mss_stream_finish(const gpualgo_context_t* context, const mss_stream_t* stream,
                                   mss_result_t** out_result) {
  return make_handle<Scope::collective>(context, out_result, "out_result", [&](const Job& job) {
    return required(stream, "stream").finish(job, RankGroup::all_of(job));
  });
}

gpualgo_status_t mss_solve_block(const gpualgo_context_t* context, const void* values, int64_t layers, int64_t rows,
                                 int64_t columns, gpualgo_type_t type, const mss_options_t* options,
                                 mss_block_t* block) {
  return run_job<Scope::local>(context, [&](const Job& job) {
    known_bytes(required(block, "block"), "block");
    const mss_options_t only_best = without_lists(read_options(options, "options"), 1);
    write_struct(block, blocks_of_array(job, values, {layers, rows, columns}, type, only_best).all[0], "block");
  });
}

gpualgo_status_t mss_solve_block_file(const gpualgo_context_t* context, const char* path,
                                      const mss_file_options_t* file_options, const mss_options_t* options,
                                      mss_block_t* block) {
  return run_job<Scope::local>(context, [&](const Job& job) {
    known_bytes(required(block, "block"), "block");
    const mss_options_t only_best = without_lists(read_options(options, "options"), 1);
    write_struct(block, blocks_of_file(job, path, file_options, only_best).all[0], "block");
  });
}

gpualgo_status_t mss_solve_blocks(const gpualgo_context_t* context, const void* values, int64_t layers, int64_t rows,
                                  int64_t columns, gpualgo_type_t type, const mss_options_t* options,
                                  mss_blocks_t** out_blocks) {
  return make_handle<Scope::local>(context, out_blocks, "out_blocks", [&](const Job& job) {
    const auto given = read_options(options, "options");
    return blocks_of_array(job, values, {layers, rows, columns}, type, without_lists(given, given.top));
  });
}

gpualgo_status_t mss_solve_blocks_file(const gpualgo_context_t* context, const char* path,
                                       const mss_file_options_t* file_options, const mss_options_t* options,
                                       mss_blocks_t** out_blocks) {
  return make_handle<Scope::local>(context, out_blocks, "out_blocks", [&](const Job& job) {
    const auto given = read_options(options, "options");
    return blocks_of_file(job, path, file_options, without_lists(given, given.top));
  });
}

void mss_blocks_destroy(mss_blocks_t* blocks) { delete blocks; }

gpualgo_status_t mss_blocks_count(const mss_blocks_t* blocks, int64_t* out_count) {
  return guarded([&] { required(out_count, "out_count") = std::ssize(required(blocks, "blocks").all); });
}

gpualgo_status_t mss_blocks_get(const mss_blocks_t* blocks, int64_t index, mss_block_t* block) {
  return guarded([&] {
    require_between(index, 0, std::ssize(required(blocks, "blocks").all) - 1, "index");
    write_struct(block, blocks->all[index], "block");
  });
}

gpualgo_status_t mss_scores_named(const char* name, int32_t* out_scores) {
  return guarded(
      [&] { std::ranges::copy(named_scores(required_text(name, "name")), &required(out_scores, "out_scores")); });
}

gpualgo_status_t mss_scores_read(const gpualgo_context_t* context, const char* path, int32_t* out_scores,
                                 double* out_scale) {
  return run_job<Scope::local>(context, [&](const Job& job) {
    required(out_scores, "out_scores");
    required(out_scale, "out_scale");
    Input input = Input::open(job, required_text(path, "path"));
    const ScaledScores table = read_scores(input);
    if (!table.words.empty()) {
      fail(GPUALGO_UNSUPPORTED, "{}: this table scores words, so give its path as the option scores_path",
           input.name());
    }
    std::ranges::copy(table.scores, out_scores);
    *out_scale = table.scale;
  });
}
