#include <array>
#include <cmath>
#include <utility>

#include "core/io/npy.hpp"
#include "mss/formats/table_numbers.hpp"
#include "mss/formats/text_numbers.hpp"
#include "mss/model/rounding_loss.hpp"
#include "mss/questions/solve.hpp"
#include "mss/run/file_input.hpp"

namespace gpualgo::mss {
namespace {

struct BinarySeries {
  std::vector<char> bytes;
  gpualgo_type_t type;
};

BinarySeries read_npy_series(Input& input) {
  ArrayLayout layout = series_layout(input, read_npy_header(input));
  const int64_t length = layout.rows();
  const gpualgo_type_t type = layout.type();
  const int64_t bytes = saturating_product(length, bytes_of(type));
  input.job().require_memory(bytes, input.name() + ": holding the series");
  BinarySeries series{std::vector<char>(static_cast<size_t>(bytes)), type};
  ArrayReader(input, std::move(layout)).read_rows(0, length, type, series.bytes.data());
  require_end(input);
  return series;
}

BinarySeries read_raw_series(Input& input, gpualgo_type_t type) {
  constexpr size_t kChunkBytes = 1 << 16;
  BinarySeries series{{}, type};
  for (size_t got = kChunkBytes; got == kChunkBytes;) {
    const size_t held = series.bytes.size();
    input.job().require_memory(static_cast<int64_t>(2 * held), input.name() + ": holding the series");
    series.bytes.resize(held + kChunkBytes);
    got = input.read(std::span(series.bytes).subspan(held));
    series.bytes.resize(held + got);
  }
  whole_elements(input, std::ssize(series.bytes), type);
  return series;
}

HostRecords load_binary(Input& input, const mss_file_options_t& format, const mss_options_t& options) {
  refuse_column(input, format);
  BinarySeries series =
      is_npy(input) ? read_npy_series(input) : read_raw_series(input, static_cast<gpualgo_type_t>(format.raw_type));
  const Request request = request_for(input, series.type, options);
  const Values values{series.bytes.data(), std::ssize(series.bytes) / bytes_of(series.type), series.type};
  std::vector<int64_t> gaps;
  if (is_floating(series.type) && format.missing != MSS_MISSING_REFUSE) {
    gaps = take_nan(input.job(), series.bytes, series.type, {0, values.length()}, request, format.missing);
  }
  return load_records(input.job(), values, std::array<int64_t, 2>{0, values.length()}, request, gaps);
}

// From row after row to column after column, each from its last row if `is_reversed`.
void transpose(const Job& job, int64_t columns, bool is_reversed, std::vector<int64_t>& cells,
               std::vector<int64_t>& gaps) {
  if (columns == 1 && !is_reversed) return;
  job.require_memory(2 * std::ssize(cells) * int64_t{sizeof(int64_t)}, "the table's columns");
  const int64_t rows = std::ssize(cells) / columns;
  const auto moved = [&](int64_t index) {
    return index % columns * rows + (is_reversed ? rows - 1 - index / columns : index / columns);
  };
  std::vector<int64_t> by_column(cells.size());
  for (int64_t i = 0; i < std::ssize(cells); ++i) by_column[moved(i)] = cells[i];
  cells = std::move(by_column);
  std::ranges::transform(gaps, gaps.begin(), moved);
  std::ranges::sort(gaps);
}

// The columns share one scale, so a column of huge numbers can round away another.
ScaledNumbers scaled_columns(const Input& input, DecimalList list, double scale, std::span<const std::string> titles) {
  if (titles.size() < 2) return scaled_without_clamping(input, std::move(list), scale);
  const int64_t count = list.size();
  ScaledNumbers numbers = std::move(list).scaled(scale, {0, count}, Barriers::none);
  if (!RoundingLoss{std::ssize(numbers.lost), numbers.kept}.is_serious()) return numbers;
  const auto largest =
      std::ranges::max_element(numbers.units, {}, [](int64_t units) { return std::abs(static_cast<double>(units)); });
  fail(GPUALGO_OVERFLOW,
       "{}: the column {} holds {:g}, and beside it 64-bit sums would lose the small values of the column {}; solve "
       "each with --column, or accept a rounding with --scale",
       input.name(), excerpt(titles[(largest - numbers.units.begin()) % std::ssize(titles)]),
       static_cast<double>(*largest) / numbers.scale, excerpt(titles[numbers.lost[0] % std::ssize(titles)]));
}

// `numbers` and `gaps` are row after row.
void require_positive(const Input& input, const ScaledNumbers& numbers, std::span<const int64_t> gaps,
                      std::span<const std::string> titles) {
  for (int64_t i = 0; i < std::ssize(numbers.units); ++i) {
    if (numbers.units[i] > 0 || std::ranges::binary_search(gaps, i)) continue;
    fail(GPUALGO_BAD_INPUT, "{}: element {} of the column {} is {:g}, but log returns need positive values",
         input.name(), i / std::ssize(titles), excerpt(titles[i % std::ssize(titles)]),
         static_cast<double>(numbers.units[i]) / numbers.scale);
  }
}

// Gives `result` the names of the columns and rows.
HostRecords load_text(Input& input, const mss_file_options_t& format, const mss_options_t& options,
                      mss_result& result) {
  DecimalList list(input, format.missing);
  std::vector<std::string> titles;  // Of the records, if each column is one.
  bool is_reversed = false;
  if (format.column != nullptr || format.names_column != nullptr || format.every_column != 0) {
    NamedColumns table = read_named_columns(input, format, options.transform != MSS_TRANSFORM_NONE, list);
    // Many sources list the newest price first, which would turn every fall into a rise.
    is_reversed = table.runs_backwards;
    if (is_reversed) std::ranges::reverse(table.row_names);
    result.rows.names = std::move(table.row_names);
    if (format.every_column != 0) titles = std::move(table.titles);
    for (const std::string& title : titles) result.add_names(title.substr(0, title.find('\0')) + '\0');
  } else {
    read_text_numbers(input, Arrangement::series, format, list);
  }
  if (list.size() == 0) fail(GPUALGO_BAD_INPUT, "{}: the series is empty", input.name());
  std::vector<int64_t> gaps = list.missing();
  ScaledNumbers numbers = scaled_columns(input, std::move(list), options.scale, titles);
  const int64_t columns = std::max<int64_t>(1, std::ssize(titles));
  if (columns > 1 && options.transform == MSS_TRANSFORM_LOG_RETURNS) require_positive(input, numbers, gaps, titles);
  transpose(input.job(), columns, is_reversed, numbers.units, gaps);
  std::vector<int64_t> offsets;
  for (int64_t c = 0; c <= columns; ++c) offsets.push_back(c * (std::ssize(numbers.units) / columns));
  HostRecords records = load_records(input.job(), numbers.values(), offsets,
                                     request_for(input, GPUALGO_INT64, options, numbers.scale), gaps);
  records.may_round = records.is_exact;
  records.rounded = numbers.rounded;
  return records;
}

}  // namespace

mss_result solve_file_questions(const Job& job, const std::string& path, const mss_file_options_t& format,
                                const mss_options_t& options) {
  require_shareable(RankGroup::all_of(job), path);
  Input input = Input::open(job, path, format.raw_type != 0 ? Input::Contents::raw : Input::Contents::recognisable);
  mss_result result;
  HostRecords records = is_npy(input) || format.raw_type != 0 ? load_binary(input, format, options)
                                                              : load_text(input, format, options, result);
  const Stopwatch stopwatch;
  result.rows.of_changes = options.transform != MSS_TRANSFORM_NONE;
  for (HostSeries& series : records.series) {
    series.gaps_break = format.missing == MSS_MISSING_BREAK;
    if (result.rows.of_changes && !result.rows.names.empty()) result.rows.missing_rows.push_back(series.gaps);
  }
  const Request request = request_for(input, GPUALGO_INT64, options);
  solve_questions(choose_execution(job, GPUALGO_MEMORY_HOST), std::move(records), request, result);
  if (format.every_column == 0) require_answer(result, request);
  result.seconds = stopwatch.seconds();
  return result;
}

}  // namespace gpualgo::mss
