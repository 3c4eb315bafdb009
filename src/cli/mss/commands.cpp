#include "cli/mss/commands.hpp"

#include <array>
#include <cmath>
#include <memory>
#include <string_view>

#include "cli/mss/report.hpp"
#include "cli/mss/running_score.hpp"
#include "cli/numbers.hpp"
#include "cli/output.hpp"

namespace cli::mss {
namespace {

struct Arguments {
  std::string file;
  std::optional<std::string> column, missing_words, range, plot, scores, names, subtract;
  int32_t raw_type = 0;
  int32_t decimal_mark = 0;
  mss_missing_t missing = MSS_MISSING_ZERO;
  mss_titles_t titles = MSS_TITLES_DETECT, row_names = MSS_TITLES_DETECT;
  std::optional<double> scale, min_score, odds_ratio;
  mss_transform_t transform = MSS_TRANSFORM_NONE;
  std::optional<int64_t> top, min_length, split_above, at_least, at_most;
  bool winners = false, regions = false, maximal = false, gc_rich = false, at_rich = false, flatten = false;
  bool every_column = false, worst = false, circular = false, p_value = false, gff3 = false;
};

template <class T>
T above(T floor, const std::optional<T>& value, std::string_view option) {
  if (value && !(*value > floor && std::isfinite(*value))) {
    throw UsageError(formatted("{} must be greater than {}", option, floor));
  }
  return value.value_or(0);
}

void parse_range(const std::string& text, mss_options_t& options) {
  const auto parse = [](std::string_view digits, int64_t& value) {
    if (!digits.empty()) value = parse_number<int64_t>(digits).value_or(-1);
    return value >= 0;
  };
  const size_t colon = text.find(':');
  const std::string_view whole = text;
  if (colon == text.npos || !parse(whole.substr(0, colon), options.range_start) ||
      !parse(whole.substr(colon + 1), options.range_end) ||
      (colon + 1 < text.size() && options.range_end <= options.range_start)) {
    throw UsageError(formatted("--range {}: expected START:END, counted from 0, with START < END", printable(text)));
  }
}

void parse_subtraction(const std::string& text, mss_options_t& options) {
  if (text == "mean" || text == "median") {
    options.baseline = text == "mean" ? MSS_BASELINE_MEAN : MSS_BASELINE_MEDIAN;
    return;
  }
  options.subtract = parse_number<double>(text).value_or(NAN);
  if (!std::isfinite(options.subtract)) {
    throw UsageError(formatted("--subtract {}: expected a number, mean or median", printable(text)));
  }
}

void add_questions(const Arguments& given, mss_options_t& options) {
  options.worst = given.worst ? 1 : 0;
  options.circular = given.circular ? 1 : 0;
  options.p_value = given.p_value ? 1 : 0;
  options.transform = given.transform;
  options.at_least = above<int64_t>(0, given.at_least, "--at-least");
  options.at_most = above<int64_t>(0, given.at_most, "--at-most");
  if (given.at_most && options.at_least > options.at_most) throw UsageError("--at-least is greater than --at-most");
  if (given.subtract) parse_subtraction(*given.subtract, options);
}

mss_options_t options_from(const Arguments& given, mss_scan_t scan = MSS_SCAN_NONE) {
  auto options = GPUALGO_INIT(mss_options_t);
  const bool wants_maximal = given.maximal || given.top || given.min_score || given.min_length;
  options.scan = scan == MSS_SCAN_NONE && wants_maximal ? MSS_SCAN_MAXIMAL : scan;
  options.winners = given.winners ? 1 : 0;
  options.regions = given.regions ? 1 : 0;
  options.scale = above(0.0, given.scale, "--scale");
  options.top = above<int64_t>(0, given.top, "--top");
  options.min_length = above<int64_t>(-1, given.min_length, "--min-length");
  options.odds_ratio = above(1.0, given.odds_ratio, "--odds-ratio");
  options.split_above = above<int64_t>(0, given.split_above, "--split-above");
  options.min_score = given.min_score.value_or(0);
  options.has_min_score = given.min_score ? 1 : 0;
  if (!std::isfinite(options.min_score)) throw UsageError("--min-score must be a finite number");
  if (given.range) parse_range(*given.range, options);
  if (given.plot) request_running_scores(options);
  add_questions(given, options);
  return options;
}

mss_file_options_t format_from(const Arguments& given) {
  if (given.column && (given.raw_type != 0 || given.flatten)) {
    throw UsageError("--column reads one column of a table, and goes with neither --type nor --flatten");
  }
  auto format = GPUALGO_INIT(mss_file_options_t);
  format.column = given.column ? given.column->c_str() : nullptr;
  format.raw_type = given.raw_type;
  format.decimal_mark = given.decimal_mark;
  format.missing = given.missing;
  format.titles = given.titles;
  format.row_names = given.row_names;
  format.flatten = given.flatten ? 1 : 0;
  format.missing_words = given.missing_words ? given.missing_words->c_str() : nullptr;
  format.names_column = given.names ? given.names->c_str() : nullptr;
  format.every_column = given.every_column ? 1 : 0;
  return format;
}

Results plotted(Results results, const Arguments& given, const mss_options_t& options, const RunContext& context) {
  if (given.plot && context.rank() == 0) plot_running_scores(*given.plot, results, options, given.file);
  return results;
}

Results solve_fasta(const Arguments& given, mss_options_t options, const RunContext& context) {
  std::array<int32_t, MSS_SCORE_COUNT> scores{};
  const bool is_named = given.scores && mss_scores_named(given.scores->c_str(), scores.data()) == GPUALGO_OK;
  if (given.scores && !is_named) options.scores_path = given.scores->c_str();
  Handle<mss_result_t, mss_result_destroy> result;
  check(mss_solve_fasta(context, given.file.c_str(), is_named ? scores.data() : nullptr, &options, result.out()));
  return plotted(Results(std::move(result)), given, options, context);
}

void run_series(const Arguments& given, RunContext& context) {
  const mss_options_t options = options_from(given);
  const mss_file_options_t format = format_from(given);
  Handle<mss_result_t, mss_result_destroy> result;
  check(mss_solve_file(context, given.file.c_str(), &format, &options, result.out()));
  const Results results = plotted(Results(std::move(result), given.names.has_value()), given, options, context);
  (given.every_column ? report_records : report_series)(results, options, context.json());
}

void run_fasta(const Arguments& given, RunContext& context) {
  if (!given.scores) throw UsageError("--scores is required: gc, kd, zl or the file of a score table");
  const mss_options_t options = options_from(given);
  report_records(solve_fasta(given, options, context), options, context.json());
}

void run_scan(const Arguments& given, mss_scan_t scan, RunContext& context) {
  const mss_options_t options = options_from(given, scan);
  report_scan(solve_fasta(given, options, context), options, given.gff3, context);
}

void run_islands(const Arguments& given, RunContext& context) {
  if (given.gc_rich && given.at_rich) throw UsageError("give --gc-rich or --at-rich, or neither to find both kinds");
  const bool gc_rich = given.gc_rich || given.odds_ratio;
  run_scan(given, given.at_rich ? MSS_SCAN_AT_ISLANDS : gc_rich ? MSS_SCAN_GC_ISLANDS : MSS_SCAN_ISLANDS, context);
}

void run_helices(const Arguments& given, RunContext& context) {
  run_scan(given, given.scores ? MSS_SCAN_HELICES : MSS_SCAN_MEMBRANE_HELICES, context);
}

void run_cpg(const Arguments& given, RunContext& context) { run_scan(given, MSS_SCAN_CPG_ISLANDS, context); }

void run_track(const Arguments& given, RunContext& context) {
  const mss_options_t options = options_from(given, MSS_SCAN_MAXIMAL);
  const mss_file_options_t format = format_from(given);
  Handle<mss_result_t, mss_result_destroy> result;
  check(mss_solve_track(context, given.file.c_str(), &format, &options, result.out()));
  report_scan(Results(std::move(result)), options, given.gff3, context);
}

void run_matrix(const Arguments& given, RunContext& context) {
  mss_options_t options = options_from(given);
  if (!given.top) options.top = 1;
  const mss_file_options_t format = format_from(given);
  Handle<mss_blocks_t, mss_blocks_destroy> found;
  check(mss_solve_blocks_file(context, given.file.c_str(), &format, &options, found.out()));
  int64_t count = 0;
  check(mss_blocks_count(found, &count));
  std::vector blocks(static_cast<size_t>(count), GPUALGO_INIT(mss_block_t));
  for (int64_t i = 0; i < count; ++i) check(mss_blocks_get(found, i, &blocks[i]));
  report_blocks(blocks, given.top.has_value(), context.json());
}

Option missing_option(Arguments& given) {
  return {"--missing", "A missing value scores 0, ends any segment, or is an error (default: zero)",
          choice_of(given.missing,
                    {{"zero", MSS_MISSING_ZERO}, {"break", MSS_MISSING_BREAK}, {"refuse", MSS_MISSING_REFUSE}})};
}

std::vector<Option> number_options(Arguments& given) {
  const auto presence = [](mss_titles_t& target) {
    return choice_of(target, {{"detect", MSS_TITLES_DETECT}, {"yes", MSS_TITLES_PRESENT}, {"no", MSS_TITLES_ABSENT}});
  };
  return {missing_option(given),
          {"--missing-words", "The words that mean \"missing\", separated by commas", &given.missing_words},
          {"--titles", "Whether the first row holds column titles (default: detect)", presence(given.titles)},
          {"--row-names", "Whether the first column names the rows (default: detect)", presence(given.row_names)},
          {"--decimal-mark", "In text, where commas alone do not show it",
           choice_of<int32_t>(given.decimal_mark, {{"point", '.'}, {"comma", ','}})},
          {"--scale", "Round to multiples of 1/SCALE, a power of ten for text (default: the finest)", &given.scale}};
}

std::vector<Option> series_options(Arguments& given) {
  std::vector<std::pair<std::string, int32_t>> types;
  for (int32_t i = GPUALGO_INT8; i <= GPUALGO_UINT8; ++i) {
    types.emplace_back(gpualgo_type_name(static_cast<gpualgo_type_t>(i)), i);
  }
  return {{"--column", "Read this column of a CSV or TSV table: its title, or its number from 1", &given.column},
          {"--every-column", "Solve each column of numbers in a table", &given.every_column},
          {"--names", "Name positions by this column, such as one of dates", &given.names},
          {"--transform", "Solve the changes from each value to the next",
           choice_of(given.transform, {{"diff", MSS_TRANSFORM_DIFF}, {"log-returns", MSS_TRANSFORM_LOG_RETURNS}})},
          {"--flatten", "Read all the cells of a table as one series, row after row", &given.flatten},
          {"--type", "The file is raw little-endian values of this type", choice_of(given.raw_type, types)}};
}

std::vector<Option> sign_options(Arguments& given) {
  return {{"--worst", "Find the least sums in place of the greatest", &given.worst},
          {"--subtract", "Subtract a number, or each record's mean or median, from every value", &given.subtract}};
}

std::vector<Option> question_options(Arguments& given) {
  return {{"--at-least", "Only segments at least this long can win", &given.at_least},
          {"--at-most", "Only segments at most this long can win", &given.at_most},
          {"--p-value", "Give the best sum's p-value, and the E-values of maximal segments", &given.p_value}};
}

std::vector<Option> list_options(Arguments& given) {
  return {{"--winners", "List a largest set of disjoint best segments", &given.winners},
          {"--regions", "List the runs of positions that lie in a best segment", &given.regions},
          {"--maximal", "List all maximal scoring segments", &given.maximal}};
}

std::vector<Option> filter_options(Arguments& given) {
  return {{"--top", "Keep only this many of the best maximal segments", &given.top},
          {"--min-score", "Keep only maximal segments that score at least this", &given.min_score},
          {"--min-length", "Keep only maximal segments at least this long", &given.min_length}};
}

std::vector<Option> view_options(Arguments& given) {
  return {{"--range", "Solve START:END alone, counted from 0 and without END", &given.range},
          {"--plot", "Draw the running score and the segments in this SVG file", &given.plot, FileRole::picture}};
}

}  // namespace
}  // namespace cli::mss

namespace cli {

CommandGroup mss_commands() {
  using namespace mss;
  const auto shared = std::make_shared<Arguments>();
  Arguments& given = *shared;
  const auto command = [&](const char* name, const char* help, const char* file_help, auto run,
                           std::initializer_list<std::vector<Option>> groups) {
    Command made{name, help, {{"file", file_help, &given.file, FileRole::input}}, [shared, run](RunContext& on) {
                   run(*shared, on);
                 }};
    for (const std::vector<Option>& group : groups) made.options.insert(made.options.end(), group.begin(), group.end());
    return made;
  };
  const Option scores{"--scores", "gc, kd, zl, or a file with letters and their score on each line", &given.scores,
                      FileRole::input};
  const Option gc_rich{"--gc-rich", "Find only GC-rich islands, against each record's own background", &given.gc_rich};
  const Option at_rich{"--at-rich", "Find only AT-rich islands, against each record's own background", &given.at_rich};
  const Option odds{"--odds-ratio", "How much richer in GC or AT an island is, in odds (default: 1.5)",
                    &given.odds_ratio};
  const Option split{"--split-above", "Split segments longer than this (default: 35)", &given.split_above};
  const Option circular{"--circular", "Segments may cross the end", &given.circular};
  const Option gff3{"--gff3", "Print GFF3 in place of BED", &given.gff3};
  const Option sample{"--column", "The number of the column to read in a depth file of several samples", &given.column};
  const Option blocks{"--top", "List up to this many disjoint blocks, best first", &given.top};
  const char* const dna = "DNA or RNA in FASTA, GenBank or EMBL";
  return {
      "mss",
      "Maximum subsequence sums",
      {command("series", "The best segments of a series of numbers", "Text, .npy, or raw binary with --type",
               run_series,
               {series_options(given),
                number_options(given),
                sign_options(given),
                question_options(given),
                {circular},
                list_options(given),
                filter_options(given),
                view_options(given)}),
       command("fasta", "The best segments of each sequence under a score table", "FASTA, GenBank or EMBL", run_fasta,
               {{scores},
                sign_options(given),
                question_options(given),
                {circular},
                list_options(given),
                filter_options(given),
                view_options(given)}),
       command("islands", "Genomic islands of unusual composition, as BED", dna, run_islands,
               {{gc_rich, at_rich, odds, circular, gff3}, filter_options(given), view_options(given)}),
       command("cpg", "CpG islands, as BED", dna, run_cpg,
               {{circular, gff3}, filter_options(given), view_options(given)}),
       command("helices", "Membrane helices, as BED; with --scores, every hydrophobic segment",
               "Proteins in FASTA, GenBank or UniProt text", run_helices,
               {{scores, split, gff3}, filter_options(given), view_options(given)}),
       command("track", "The high or low segments of values along chromosomes, as BED",
               "bedGraph, WIG or samtools depth", run_track,
               {sign_options(given), {missing_option(given), sample, gff3}, filter_options(given)}),
       command("matrix", "The best block of a matrix or 3D array", "Text with one row on each line, or .npy",
               run_matrix, {number_options(given), {blocks}})}};
}

}  // namespace cli
