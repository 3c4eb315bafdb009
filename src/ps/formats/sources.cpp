#include "ps/formats/sources.hpp"

#include <algorithm>

namespace gpualgo::ps {

const Source& Sources::add(std::string name, std::string text) {
  const int64_t start = next_start_;
  job_.require_within(GPUALGO_LIMIT_PARSE_BYTES, held() + std::ssize(text), {name});
  if (start + std::ssize(text) >= INT32_MAX) {
    fail_at({name}, GPUALGO_UNSUPPORTED, "a model's text cannot be longer than 2 GiB");
  }
  // The gap makes a flood of empty included files reach the limit too, and gives the end of each text a place.
  constexpr int64_t kGap = 4096;
  next_start_ += std::ssize(text) + (entries_.empty() ? 1 : kGap);
  entries_.push_back({{std::move(name), std::move(text), static_cast<uint32_t>(start)}, {}});
  return entries_.back().source;
}

void Sources::poll(Offset offset, int64_t more) const {
  job_.poll();
  const int64_t bytes = held() + more;
  require_within(GPUALGO_LIMIT_PARSE_BYTES, bytes, offset);
  job_.require_memory(bytes, "reading the model");
}

Place Sources::place(Offset offset) const {
  const auto wanted = static_cast<uint32_t>(offset);
  const auto start_of = [](const Entry& entry) { return entry.source.start; };
  const auto& [source, cursor] = *std::prev(std::ranges::upper_bound(entries_, wanted, {}, start_of));
  const std::string& text = source.text;
  const size_t position = std::min<size_t>(wanted - source.start, text.size());
  if (position < cursor.position) cursor = {};
  for (; cursor.position < position; ++cursor.position) {
    const char byte = text[cursor.position];
    if (byte == '\n' || (byte == '\r' && text[cursor.position + 1] != '\n')) {
      ++cursor.line;
      cursor.column = 1;
    } else if ((byte & 0xC0) != 0x80) {  // A UTF-8 sequence is one column.
      ++cursor.column;
    }
  }
  return {source.name, cursor.line, cursor.column};
}

}  // namespace gpualgo::ps
