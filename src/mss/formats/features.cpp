#include "mss/formats/features.hpp"

#include <algorithm>
#include <array>
#include <bit>
#include <cmath>
#include <string_view>

#include "core/io/atomic_file.hpp"
#include "core/io/text.hpp"
#include "mss/formats/units_text.hpp"

namespace gpualgo::mss {
namespace {

constexpr int64_t kChunkLines = 1 << 14;

const char* label_of(mss_list_t list, mss_scan_t scan) {
  static constexpr std::array kByScan{"",       "maximal", "GC_rich",   "AT_rich", "helix_candidate",
                                      "island", "helix",   "CpG_island"};
  static constexpr std::array kByList{"", "winner", "region", "window"};
  return list == MSS_LIST_SEGMENTS ? kByScan.at(scan) : kByList.at(list);
}

// A term of the Sequence Ontology.
const char* gff_type_of(mss_list_t list, mss_scan_t scan) {
  if (list != MSS_LIST_SEGMENTS) return "region";
  if (scan == MSS_SCAN_ISLANDS) return "genomic_island";
  if (scan == MSS_SCAN_CPG_ISLANDS) return "CpG_island";
  return scan == MSS_SCAN_MEMBRANE_HELICES ? "transmembrane_helix" : "region";
}

// Each broken sequence becomes one U+FFFD, as it does in the command's JSON.
std::string repaired_utf8(std::string_view text) {
  std::string repaired;
  for (size_t length = 0; !text.empty(); text.remove_prefix(length)) {
    const auto announced = static_cast<size_t>(std::countl_one(static_cast<uint8_t>(text[0])));
    const auto can_be_completed = [&](size_t bytes) {
      return is_utf8(std::string(text.substr(0, bytes)).append(announced - bytes, '\x80'));
    };
    length = 1;
    while (length < std::min(announced, text.size()) && can_be_completed(length + 1)) ++length;
    repaired += is_utf8(text.substr(0, length)) ? text.substr(0, length) : "\uFFFD";
  }
  return repaired;
}

// BED has no quoting, so a name must be one word.
std::string name_of(const mss_result& result, int64_t record) {
  const std::string_view given = result.name(record);
  if (given.empty()) return formatted("record_{}", record + 1);
  std::string name = is_utf8(given) ? std::string(given) : repaired_utf8(given);
  std::ranges::replace_if(name, [](unsigned char byte) { return byte <= ' ' || byte == 0x7F; }, '_');
  return name;
}

bool looks_like_header(std::string_view name) {
  return name.starts_with('#') || name.starts_with("track") || name.starts_with("browser");
}

// Names only the list's first such record, so that every chunk of one list gives the same warning.
void warn_of_header_name(const Job& job, const mss_result& result, const SegmentList& list) {
  int64_t record = 0;
  while (list.of(record).empty() || !looks_like_header(result.name(record))) ++record;
  job.warn(formatted("tools may take BED lines that begin with '{}' for headers; rename the record or use --json",
                     name_of(result, record)));
}

std::string gff_name_of(const mss_result& result, int64_t record) {
  std::string name;
  for (const char byte : std::string_view(result.name(record))) {
    const bool is_plain = is_letter(byte) || is_digit(byte) || holds(".:^*$@!+_?-|", byte);
    name += is_plain ? std::string(1, byte) : formatted("%{:02X}", static_cast<uint8_t>(byte));
  }
  return name.empty() ? name_of(result, record) : name;
}

// Browsers shade a feature by its score, which must lie in 0..1000.
int64_t bed_score(const Segment& segment, const SegmentList& list) {
  const double greatest = list.greatest_magnitude();
  return greatest > 0 ? std::lround(1000 * std::abs(static_cast<double>(segment.score)) / greatest) : 0;
}

}  // namespace

std::string feature_text(const Job& job, const mss_result& result, mss_list_t list, FeatureFormat format,
                         Interval<int64_t> segments) {
  const SegmentList& all = result.list(list);
  const bool is_bed = format == FeatureFormat::bed;
  const char* const label = label_of(list, result.scan);
  const UnitsText score_text(result.scale);
  std::string text = !is_bed && segments.start == 0 ? "##gff-version 3\n" : "";
  bool has_header_name = false;
  for (int64_t index = segments.start; index < segments.end;) {
    const int64_t record = all.record_holding(index);
    const int64_t length = result.answers()[record].length;
    const std::string name = is_bed ? name_of(result, record) : gff_name_of(result, record);
    has_header_name = has_header_name || (is_bed && looks_like_header(name));
    if (!is_bed && index == all.offset(record) && all.of(record).back().end > length) {
      text += formatted("{0}\tgpualgo\tregion\t1\t{1}\t.\t.\t.\tID={0};Is_circular=true\n", name, length);
    }
    for (const int64_t end = std::min(segments.end, all.offset(record + 1)); index < end; ++index) {
      const Segment& segment = all.segments()[index];
      const std::string score = score_text(segment.score);
      const auto add_bed_line = [&](int64_t start, int64_t stop) {
        text += formatted("{}\t{}\t{}\t{}\t{}\t.\t{}\n", name, start, stop, label, bed_score(segment, all), score);
      };
      if (is_bed) {
        add_bed_line(segment.start, std::min(segment.end, length));
        if (segment.end > length) add_bed_line(0, segment.end - length);
      } else {
        text += formatted("{0}\tgpualgo\t{1}\t{2}\t{3}\t{4}\t.\t.\tID={5}_{6};Name={5}\n", name,
                          gff_type_of(list, result.scan), segment.start + 1, segment.end, score, label, index + 1);
      }
      if (index % kChunkLines != kChunkLines - 1) continue;
      job.poll();
      job.require_memory(2 * std::ssize(text), is_bed ? "the BED text" : "the GFF3 text");
    }
  }
  if (has_header_name) warn_of_header_name(job, result, all);
  return text;
}

void save_features(const Job& job, const mss_result& result, mss_list_t list, FeatureFormat format,
                   const std::string& path) {
  const int64_t count = result.segment_count(list);
  AtomicFile file(path);
  for (int64_t first = 0; first == 0 || first < count; first += kChunkLines) {
    job.report("writing", first, count);
    file.write(feature_text(job, result, list, format, {first, std::min(count, first + kChunkLines)}));
  }
  file.commit();
}

}  // namespace gpualgo::mss
