// The container of everything the library saves: versioned, checksummed, written atomically.
//
// Layout, little-endian: 8 bytes that name the kind, a 32-bit version, then blocks of at most 1 MiB, each a 32-bit
// length, its bytes, and the CRC-32 of the file so far less earlier checksums. An empty block ends the file.
// A block is checked before any of it is used, so damage is never mistaken for contents.
#pragma once

#include <algorithm>
#include <bit>
#include <cstdint>
#include <functional>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <type_traits>
#include <vector>

#include "core/io/atomic_file.hpp"
#include "core/io/input.hpp"

namespace gpualgo {

static_assert(std::endian::native == std::endian::little);

struct ArchiveKind {
  std::string_view signature;    // The first 8 bytes of the file.
  std::string_view description;  // For messages, such as "KNN model".
  uint32_t version;              // The version that is written, and the newest that can be read.
};

template <class T>
concept Storable = std::is_arithmetic_v<T> && !std::is_same_v<T, bool>;

class ArchiveWriter {
 public:
  ArchiveWriter(const Job& job, const std::string& path, const ArchiveKind& kind);
  // Gives the bytes that a file would hold to `sink`, in order.
  using Sink = std::function<void(std::string_view bytes)>;
  ArchiveWriter(const Job& job, Sink sink, const ArchiveKind& kind);

  void write_bytes(const void* bytes, int64_t count);
  template <Storable T>
  void write(T value) {
    write_bytes(&value, sizeof value);
  }
  // write_array() and write_string() store the length first.
  template <Storable T>
  void write_array(std::span<const T> values) {
    write<int64_t>(std::ssize(values));
    write_bytes(values.data(), static_cast<int64_t>(values.size_bytes()));
  }
  void write_string(std::string_view text) { write_array<char>(text); }

  void commit();

 private:
  void flush_block();
  void write_summed(std::string_view bytes);

  const Job& job_;
  std::optional<AtomicFile> file_;
  Sink sink_;
  std::string block_;
  uint32_t checksum_ = 0;
};

class ArchiveReader {
 public:
  ArchiveReader(Input& input, const ArchiveKind& kind);

  uint32_t version() const { return version_; }

  void read_bytes(void* into, int64_t count);
  template <Storable T>
  T read() {
    T value;
    read_bytes(&value, sizeof value);
    return value;
  }
  // Reads an int64_t that must lie in [low, high].
  int64_t read_between(int64_t low, int64_t high, std::string_view what);
  // Reads a number of items, and fails if the file or the memory limit could not hold that many.
  int64_t read_count(int64_t bytes_each, std::string_view what);
  template <Storable T>
  std::vector<T> read_array(std::string_view what) {
    const auto count = static_cast<size_t>(read_count(sizeof(T), what));
    // The array grows as its bytes arrive, since a pipe's size is unknown and a damaged count could be huge.
    std::vector<T> values;
    if (input_.size()) values.reserve(count);
    while (values.size() < count) {
      const size_t held = values.size();
      values.resize(std::min(count, held + (1 << 20)));
      read_bytes(values.data() + held, static_cast<int64_t>((values.size() - held) * sizeof(T)));
    }
    return values;
  }
  std::string read_string(std::string_view what);

  // Fails unless the whole file has been read.
  void finish();
  // The same for a file that goes on after its empty block. The caller reads and checks the rest of the input.
  void finish_blocks();
  [[noreturn]] void fail_damaged(std::string_view cause) const;

 private:
  void read_block();
  void read_summed(void* into, size_t bytes);

  Input& input_;
  ArchiveKind kind_;
  std::string block_;
  size_t used_ = 0;
  uint32_t version_ = 0;
  uint32_t checksum_ = 0;
};

}  // namespace gpualgo
