#include "mss/formats/track.hpp"

#include <algorithm>
#include <cmath>
#include <map>
#include <optional>
#include <utility>

#include "core/table/cell.hpp"
#include "core/table/fields.hpp"
#include "core/table/foreign_formats.hpp"

namespace gpualgo::mss {
namespace {

constexpr int64_t kLastPosition = int64_t{1} << 48;            // Keeps the sums of runs far inside 128 bits.
constexpr int64_t kBytesPerRun = 2 * sizeof(Track::Run) + 48;  // With its number, and its entries in a series.

// pandas writes 500 as "500.0", and R writes 100000 as "1e+05" because that is shorter. Other programs use an exponent
// only when they drop digits, and the point in "2.000" may stand between thousands.
std::optional<int64_t> parse_position(std::string_view text) {
  if (const std::optional<int64_t> whole = parse_integer(text)) return whole;
  const double value = parse_real<double>(text).value_or(-1);
  if (value < 0 || value > kLastPosition || value != std::floor(value)) return std::nullopt;
  const auto position = static_cast<int64_t>(value);
  const bool is_exact = holds(text, 'e') ? text.size() < std::to_string(position).size() : text.ends_with(".0");
  return is_exact ? std::optional(position) : std::nullopt;
}

class TrackReader {
 public:
  TrackReader(Input& input, const mss_file_options_t& format, DecimalList& numbers)
      : input_(input),
        lines_(input),
        numbers_(numbers),
        missing_words_(format.missing_words != nullptr ? MissingWords(format.missing_words) : MissingWords()) {
    if (format.column == nullptr) return;
    const int64_t column = parse_integer(format.column).value_or(0);
    if (column < 3) {
      fail(GPUALGO_INVALID_ARGUMENT, "the column of a depth file is a number from 3 on, not {}",
           excerpt(format.column));
    }
    depth_column_ = static_cast<size_t>(column - 1);
    track_.is_depth = true;
  }

  Track read() && {
    while (const std::optional<std::string_view> line = lines_.next()) read_line(*line);
    if (track_.chromosomes.empty()) fail(GPUALGO_BAD_INPUT, "{}: the track has no values", input_.name());
    for (Track::Chromosome& chromosome : track_.chromosomes) put_in_order(chromosome);
    if (track_.is_depth && may_be_bed_ && runs_ > 1) {
      if (width_ > 3) refuse_intervals({input_.name()});
      input_.job().warn(input_.name() + ": the lines are read as position and depth, but may be BED without values");
    }
    return std::move(track_);
  }

 private:
  // A WIG declaration. `step` is 0 for variableStep.
  struct Steps {
    int64_t next = 0;
    int64_t step = 0;
    int64_t span = 1;
    std::string chromosome;
  };

  [[noreturn]] static void refuse_intervals(const Place& place) {
    fail_at(place, GPUALGO_BAD_INPUT,
            "these lines seem to be BED, but a track of intervals has 4 fields and takes no --column: chromosome, "
            "start, end and value; choose them with `cut -f`");
  }

  // Blanks separate the fields, unless the first rows show that a spreadsheet has saved the track as CSV.
  void split(std::string_view line) {
    if (width_ == 0) separator_ = kBlanks;
    split_fields(line, separator_, fields_, unescaped_);
    if (width_ > 0 || steps_ || holds(line, '=')) return;
    const char separator = holds(line, ';') ? ';' : ',';
    if (fields_.size() >= 3 && (!holds(fields_[0].text, separator) || parse_position(fields_[1].text))) return;
    if (std::ranges::count(line, separator) >= 2) split_fields(line, separator_ = separator, fields_, unescaped_);
  }

  // Takes a caption or a row of titles above the values.
  bool take_titles() {
    if (runs_ > 0 || steps_ || fields_.size() < 3) return false;
    if (is_among(fields_[1].text, " pos position ")) {
      track_.is_depth = true;
      may_be_bed_ = false;
      return true;
    }
    const auto is_word = [&](size_t i) {
      return !missing_words_.among_numbers(fields_[i].text) && is_letter(fields_[i].text[0]);
    };
    has_intervals_ = has_intervals_ || is_among(fields_[2].text, " end stop chromend ");
    return (is_word(1) && is_word(2)) || width_without_padding(fields_) == 1;
  }

  void read_line(std::string_view whole_line) {
    const std::string_view line = trim_blanks(whole_line);
    if (trim(line, ",;").empty() || (line[0] == '#' && (runs_ > 0 || !line.starts_with("#CHROM")))) return;
    split(line);
    if (fields_.empty()) fail_at(lines_.place(), GPUALGO_BAD_INPUT, "a quote is not closed");
    const std::string_view first = fields_[0].text;
    if ((first == "browser" || first == "track") && (fields_.size() < 2 || !parse_integer(fields_[1].text))) {
      steps_.reset();
    } else if (equal_ignoring_case(first, "fixedStep") || equal_ignoring_case(first, "variableStep")) {
      read_declaration(equal_ignoring_case(first, "fixedStep"));
    } else if (steps_ && fields_.size() != 4) {
      read_step(*steps_);
    } else if (!take_titles() && line[0] != '#') {
      // pandas leaves the cell of a missing value empty.
      if (fields_.size() + 1 == width_ && whole_line.ends_with('\t')) fields_.emplace_back();
      while (fields_.size() > std::max<size_t>(4, width_) && fields_.back().text.empty()) fields_.pop_back();
      read_row();
    }
  }

  int64_t number(std::string_view text, int64_t least, std::string_view what) const {
    const std::optional<int64_t> found = parse_position(text);
    if (found && *found >= least && *found <= kLastPosition) return *found;
    fail_at(lines_.place(), GPUALGO_BAD_INPUT, "the {} is {}, but must be a whole number from {} to 2^48", what,
            excerpt(text), least);
  }

  void read_declaration(bool is_fixed) {
    Steps steps{.next = -1, .step = is_fixed ? 1 : 0};
    for (const Field& field : std::span(fields_).subspan(1)) {
      const std::string_view key = field.text.substr(0, field.text.find('='));
      const std::string_view value = field.text.substr(std::min(key.size() + 1, field.text.size()));
      if (key == "chrom") {
        steps.chromosome = trim(value, "\"");
      } else if (key == "span") {
        steps.span = number(value, 1, key);
      } else if (key == "start" && is_fixed) {
        steps.next = number(value, 1, key) - 1;
      } else if (key == "step" && is_fixed) {
        steps.step = number(value, 1, key);
      } else {
        fail_at(lines_.place(), GPUALGO_BAD_INPUT, "{} is no setting of {}", excerpt(field.text), fields_[0].text);
      }
    }
    if (steps.chromosome.empty() || (is_fixed && steps.next < 0)) {
      fail_at(lines_.place(), GPUALGO_BAD_INPUT, "{} needs chrom={}", fields_[0].text, is_fixed ? " and start=" : "");
    }
    steps_ = std::move(steps);
  }

  void read_step(Steps& steps) {
    const bool is_fixed = steps.step > 0;
    if (fields_.size() != (is_fixed ? 1U : 2U)) {
      fail_at(lines_.place(), GPUALGO_BAD_INPUT, "expected {}", is_fixed ? "one value" : "a position and a value");
    }
    const int64_t start = is_fixed ? steps.next : number(fields_[0].text, 1, "position") - 1;
    if (start > kLastPosition) fail_at(lines_.place(), GPUALGO_BAD_INPUT, "the position is beyond 2^48");
    steps.next += steps.step;
    add(steps.chromosome, start, start + steps.span, fields_.back().text);
  }

  void read_row() {
    if (width_ == 0) {
      width_ = fields_.size();
      track_.is_depth = track_.is_depth || width_ == 3;
      if (track_.is_depth && (has_intervals_ || (width_ > 3 && fields_[1].text == "0"))) {
        refuse_intervals(lines_.place());
      }
      if (track_.is_depth && width_ <= depth_column_ && depth_column_ > 2) {
        fail_at(lines_.place(), GPUALGO_BAD_INPUT, "this line has no column {}, but only {}", depth_column_ + 1,
                width_);
      }
      if (track_.is_depth ? width_ < 3 : width_ != 4) {
        fail_at(lines_.place(), GPUALGO_BAD_INPUT,
                "this line has {} field{}, but bedGraph has 4 and a depth file 3, or more with --column", width_,
                width_ == 1 ? "" : "s");
      }
      if (track_.is_depth && width_ > 3) {
        input_.job().warn(formatted("{}: only the depths in column {} are read", input_.name(), depth_column_ + 1));
      }
    }
    if (fields_.size() != width_) {
      fail_at(lines_.place(), GPUALGO_BAD_INPUT, "this line has {} fields, but earlier ones have {}", fields_.size(),
              width_);
    }
    if (track_.is_depth) {
      const int64_t end = number(fields_[1].text, 1, "position");
      may_be_bed_ = may_be_bed_ && end != last_end_ + 1 && parse_integer(fields_[2].text).value_or(0) > end;
      last_end_ = end;
      add(fields_[0].text, end - 1, end, fields_[depth_column_].text);
      return;
    }
    const int64_t start = number(fields_[1].text, 0, "start");
    const int64_t end = number(fields_[2].text, 0, "end");
    if (end <= start) {
      fail_at(lines_.place(), GPUALGO_BAD_INPUT,
              "the interval ends at {}, not after its start; for a depth file of two samples, give --column", end);
    }
    add(fields_[0].text, start, end, fields_[3].text);
  }

  std::vector<Track::Run>& runs_of(std::string_view name) {
    if (track_.chromosomes.empty() || track_.chromosomes[current_].name != name) {
      if (holds(name, '\0')) fail_at(lines_.place(), GPUALGO_BAD_INPUT, "the name holds a NUL byte");
      input_.job().require_within(GPUALGO_LIMIT_NAME_BYTES, std::ssize(name), lines_.place());
      const auto [entry, is_new] = indices_.try_emplace(std::string(name), track_.chromosomes.size());
      if (is_new) {
        track_.chromosomes.push_back({entry->first});
        bytes_ += 3 * std::ssize(name) + 256;
      }
      current_ = entry->second;
      last_value_.clear();
    }
    return track_.chromosomes[current_].runs;
  }

  void add(std::string_view chromosome, int64_t start, int64_t end, std::string_view value) {
    std::vector<Track::Run>& runs = runs_of(chromosome);
    if (!last_value_.empty() && value == last_value_ && runs.back().end == start) {
      runs.back().end = end;
      return;
    }
    last_value_ = value;
    ++runs_;
    bytes_ += kBytesPerRun;
    if (bytes_ > input_.job().memory_limit())
      input_.job().require_memory(bytes_, input_.name() + ": holding the track");
    const bool is_missing = missing_words_.among_numbers(value);
    runs.push_back({start, end, is_missing ? Track::kMissing : numbers_.size(), lines_.place().line});
    const char decimal_mark = separator_ == ';' && holds(value, ',') ? ',' : '.';
    if (!is_missing) numbers_.add(require_decimal(value, decimal_mark, lines_.place()));
  }

  void put_in_order(Track::Chromosome& chromosome) const {
    std::vector<Track::Run>& runs = chromosome.runs;
    const auto by_start = [](const Track::Run& run) { return std::pair(run.start, run.line); };
    if (!std::ranges::is_sorted(runs, {}, by_start)) std::ranges::sort(runs, {}, by_start);
    const auto clash = std::ranges::adjacent_find(runs, [](auto& a, auto& b) { return a.end > b.start; });
    if (clash == runs.end()) return;
    fail_at({input_.name(), clash[1].line}, GPUALGO_BAD_INPUT,
            "this overlaps the values of {} from line {} on; a file can hold only one track{}",
            excerpt(chromosome.name), clash->line,
            width_ == 4 && !track_.is_depth ? ", and a depth file of two samples needs --column" : "");
  }

  Input& input_;
  LineReader lines_;
  DecimalList& numbers_;
  MissingWords missing_words_;
  Track track_;
  std::map<std::string, size_t> indices_;
  size_t current_ = 0;
  std::string last_value_;  // Of the current chromosome's last run, or empty.
  std::optional<Steps> steps_;
  std::vector<Field> fields_;
  std::string unescaped_;
  char separator_ = kBlanks;
  size_t width_ = 0;
  size_t depth_column_ = 2;
  int64_t runs_ = 0;
  int64_t bytes_ = 0;
  int64_t last_end_ = -1;
  bool may_be_bed_ = true;
  bool has_intervals_ = false;  // As the titles say.
};

}  // namespace

Track read_track(Input& input, const mss_file_options_t& format, DecimalList& numbers) {
  constexpr size_t kBytesSeen = 4096;
  input.begin_text();
  const std::string_view other = foreign_format(input.peek(kBytesSeen));
  if (!other.empty() && other != "WIG" && other != "bedGraph") {
    fail_at({input.name()}, GPUALGO_UNSUPPORTED,
            "this file is in the {} format, but a track must be bedGraph, WIG or the output of samtools depth", other);
  }
  return TrackReader(input, format, numbers).read();
}

}  // namespace gpualgo::mss
