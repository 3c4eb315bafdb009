#include "mss/run/single.hpp"

#include "mss/run/scaling.hpp"

namespace gpualgo::mss {
namespace {

Record locate_record(const Job& job, const RankGroup& ranks, const Values& shard, const Request& request) {
  const Record record{choose_execution(job, shard.memory), ranks, shard, locate_shard(ranks, shard, request)};
  request.require_range_within(record.extent.length);
  return record;
}

FloatValues floats_of(Series& series, const RankGroup& ranks, const Request& request) {
  return {ranks, series.host_chunks_in_range(), series.extremes_in_range(), request};
}

// Returns the scale.
double summarize_for_segments(Series& series, const RankGroup& ranks, const Request& request) {
  if (!request.of_floats) {
    series.summarize(request.conversion());
    return request.conversion().scale;
  }
  const FloatValues floats = floats_of(series, ranks, request);
  const double scale = floats.scale(series.range().length());
  series.summarize({.scale = scale});
  floats.require_precision(scale, series.range(), series.answer());
  return scale;
}

}  // namespace

mss_result solve_series(const Job& job, const RankGroup& ranks, const Values& shard, const Request& request,
                        const CustomScan& scan) {
  const Record record = locate_record(job, ranks, shard, request);
  const Stopwatch stopwatch;  // Started earlier, it would count the wait for ranks that are still reading.
  mss_result result{
      .scale = request.conversion().scale, .backend = record.execution.backend, .scan = request.options.scan};
  if (scan) {
    result.records.add(scan(record));
  } else {
    Series series(record, request);
    result.scale = summarize_for_segments(series, ranks, request);
    result.on_device = series.keep_maximal_segments();
    result.records.add(result.on_device ? series.solution({}) : series.solution());
  }
  result.seconds = stopwatch.seconds();
  return result;
}

double find_best_through(const Job& job, const Values& shard, const Request& request, int64_t* out) {
  const Record record = locate_record(job, RankGroup::all_of(job), shard, request);
  Series series(record, request);
  Conversion conversion = request.conversion();
  if (request.of_floats) {
    // M has a sum through every value, so no value may be clamped.
    const FloatValues floats = floats_of(series, record.ranks, request);
    conversion.scale = floats.scale_without_clamping(series.range().length());
    floats.require_precision(conversion.scale, series.range());
  }
  series.summarize(conversion);
  series.best_through(out);
  return conversion.scale;
}

}  // namespace gpualgo::mss
