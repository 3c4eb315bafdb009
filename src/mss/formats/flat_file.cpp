#include "mss/formats/flat_file.hpp"

#include <algorithm>
#include <optional>

#include "core/table/fields.hpp"
#include "mss/formats/fasta.hpp"
#include "mss/tuning.hpp"

namespace gpualgo::mss {
namespace {

bool starts_record(std::string_view line) { return line.starts_with("LOCUS ") || line.starts_with("ID   "); }

// The files of a GenBank release begin with some lines about the release.
bool starts_release(std::string_view text) {
  return text.substr(0, text.find_first_of("\r\n")).find("  Genetic Sequence Data Bank") != text.npos;
}

std::vector<std::string> words_of(std::string_view line) {
  std::vector<Field> fields;
  std::string unused;
  split_fields(trim_blanks(line), kBlanks, fields, unused, Quotes::are_text);
  std::vector<std::string> words;
  words.reserve(fields.size());
  for (const Field& field : fields) words.emplace_back(trim(field.text, ";."));
  return words;
}

// From "LOCUS X1 40 bp DNA" or "ID   X1; SV 2; linear; DNA; STD; PRO; 40 BP."
struct Heading {
  explicit Heading(std::string_view line) {
    const std::vector<std::string> words = words_of(line);
    if (words.size() > 1) name = words[1];
    if (words.size() > 3 && words[2] == "SV" && parse_integer(words[3])) name += '.' + words[3];
    for (size_t i = 2; i < words.size(); ++i) {
      if (!is_among(words[i], " bp aa ")) continue;
      ends_in_length = i == 2;
      if (const std::optional<int64_t> count = parse_integer(words[i - 1])) length = count;
    }
  }

  std::string name;
  std::optional<int64_t> length;
  bool ends_in_length = false;  // Prokka leaves no blank between a long name and the length.
};

}  // namespace

bool is_flat_file(Input& input) {
  constexpr size_t kBytesSeen = 4096;
  input.begin_text();
  const std::string_view start = trim(input.peek(kBytesSeen), "\r\n");
  return starts_record(start) || (!start.starts_with('>') && starts_release(start));
}

bool FlatFileReader::next_batch() {
  letters_.clear();
  offsets_.assign(1, 0);
  names_.clear();
  while (std::max(std::ssize(letters_), std::ssize(names_)) < kFastaBatchLetters &&
         std::ssize(offsets_) <= kFastaBatchRecords) {
    const std::optional<std::string_view> line = lines_.next();
    if (!line) break;
    in_release_notes_ = !starts_record(*line) && (in_release_notes_ || starts_release(*line));
    if (!in_release_notes_ && !trim_blanks(*line).empty()) read_record(*line);
  }
  return offsets_.size() > 1;
}

void FlatFileReader::read_record(std::string_view first_line) {
  const Place start = lines_.place();
  if (!starts_record(first_line)) fail_at(start, GPUALGO_BAD_INPUT, "a record must begin with LOCUS or ID");
  Heading heading(first_line);
  std::string version;
  bool in_sequence = false;
  for (auto line = lines_.next(); !line || !line->starts_with("//"); line = lines_.next()) {
    if (!line || starts_record(*line)) fail_at(start, GPUALGO_BAD_INPUT, "this record is cut off before its '//'");
    if (in_sequence) {
      read_letters(*line);
    } else if (line->starts_with("VERSION ")) {
      const std::vector<std::string> words = words_of(*line);
      if (words.size() > 1 && !words[1].empty()) version = words[1];
    } else {
      in_sequence = line->starts_with("ORIGIN") || line->starts_with("SQ ") || *line == "SQ";
    }
  }
  const int64_t length = std::ssize(letters_) - offsets_.back();
  if (!in_sequence) fail_at(start, GPUALGO_BAD_INPUT, "this record has no sequence; fetch it with its bases");
  if (heading.length && *heading.length != length) {
    fail_at(start, GPUALGO_BAD_INPUT, "this record should have {} letters, but has {}", *heading.length, length);
  }
  if (const std::string digits = std::to_string(length); heading.ends_in_length && heading.name.ends_with(digits)) {
    heading.name.resize(heading.name.size() - digits.size());
  }
  if (!version.empty()) heading.name = version;
  if (holds(heading.name, '\0')) fail_at(start, GPUALGO_BAD_INPUT, "the name holds a NUL byte");
  input_.job().require_within(GPUALGO_LIMIT_NAME_BYTES, std::ssize(heading.name), start);
  names_ += heading.name + '\0';
  offsets_.push_back(std::ssize(letters_));
}

void FlatFileReader::read_letters(std::string_view line) {
  if (letters_.size() + line.size() > letters_.capacity()) {
    input_.job().require_memory(3 * std::ssize(letters_), describe(lines_.place()) + ": holding the record");
  }
  for (size_t i = 0; i < line.size(); ++i) {
    if (is_residue(static_cast<uint8_t>(line[i]))) {
      letters_.push_back(static_cast<uint8_t>(line[i]));
    } else if (!is_blank(line[i]) && !is_digit(line[i])) {
      fail_at(lines_.place(static_cast<int64_t>(i) + 1), GPUALGO_BAD_INPUT, "{} is not a letter, '*', '-' or '.'",
              excerpt(line.substr(i, 1)));
    }
  }
}

}  // namespace gpualgo::mss
