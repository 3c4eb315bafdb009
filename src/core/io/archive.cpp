#include "core/io/archive.hpp"

#include <zlib.h>

#include "core/arithmetic.hpp"

namespace gpualgo {
namespace {

constexpr size_t kBlockBytes = 1 << 20;

uint32_t extend_checksum(uint32_t checksum, const void* bytes, size_t count) {
  return static_cast<uint32_t>(crc32_z(checksum, static_cast<const Bytef*>(bytes), count));
}

std::string_view bytes_of(const uint32_t& value) { return {reinterpret_cast<const char*>(&value), sizeof value}; }

}  // namespace

ArchiveWriter::ArchiveWriter(const Job& job, const std::string& path, const ArchiveKind& kind)
    : job_(job), file_(std::in_place, path), sink_([this](std::string_view bytes) { file_->write(bytes); }) {
  write_summed(kind.signature);
  write_summed(bytes_of(kind.version));
}

ArchiveWriter::ArchiveWriter(const Job& job, Sink sink, const ArchiveKind& kind) : job_(job), sink_(std::move(sink)) {
  write_summed(kind.signature);
  write_summed(bytes_of(kind.version));
}

void ArchiveWriter::write_summed(std::string_view bytes) {
  checksum_ = extend_checksum(checksum_, bytes.data(), bytes.size());
  sink_(bytes);
}

void ArchiveWriter::write_bytes(const void* bytes, int64_t count) {
  for (std::string_view rest(static_cast<const char*>(bytes), static_cast<size_t>(count)); !rest.empty();) {
    const std::string_view part = rest.substr(0, kBlockBytes - block_.size());
    block_ += part;
    rest.remove_prefix(part.size());
    if (block_.size() == kBlockBytes) flush_block();
  }
}

void ArchiveWriter::flush_block() {
  job_.poll();
  write_summed(bytes_of(static_cast<uint32_t>(block_.size())));
  write_summed(block_);
  sink_(bytes_of(checksum_));
  block_.clear();
}

void ArchiveWriter::commit() {
  if (!block_.empty()) flush_block();
  flush_block();
  if (file_) file_->commit();
}

ArchiveReader::ArchiveReader(Input& input, const ArchiveKind& kind) : input_(input), kind_(kind) {
  if (input_.peek(kind.signature.size()) != kind.signature) {
    fail(GPUALGO_BAD_INPUT, "{}: byte 0: this is not a gpualgo {}", input_.name(), kind.description);
  }
  std::string signature(kind.signature.size(), '\0');
  read_summed(signature.data(), signature.size());
  read_summed(&version_, sizeof version_);
  read_block();
  if (version_ == 0 || version_ > kind.version) {
    fail(GPUALGO_UNSUPPORTED, "{}: this {} has format version {}, and this library reads up to {}; upgrade gpualgo",
         input_.name(), kind.description, version_, kind.version);
  }
}

void ArchiveReader::read_summed(void* into, size_t bytes) {
  input_.read_exactly(into, static_cast<int64_t>(bytes), formatted("the {}", kind_.description));
  checksum_ = extend_checksum(checksum_, into, bytes);
}

void ArchiveReader::read_block() {
  uint32_t length = 0;
  read_summed(&length, sizeof length);
  if (length > kBlockBytes) fail_damaged("a block is longer than any that is written");
  block_.resize(length);
  used_ = 0;
  read_summed(block_.data(), length);
  uint32_t stored = 0;
  input_.read_exactly(&stored, sizeof stored, "a checksum");
#ifndef FUZZING_BUILD_MODE_UNSAFE_FOR_PRODUCTION  // A fuzzer must get past the checksum to test what is behind it.
  if (stored != checksum_) fail_damaged("the checksum of the block that ends here is wrong");
#endif
}

void ArchiveReader::read_bytes(void* into, int64_t count) {
  for (std::span rest(static_cast<char*>(into), static_cast<size_t>(count)); !rest.empty();) {
    if (used_ == block_.size() && !block_.empty()) read_block();
    if (block_.empty()) fail_damaged("its contents end early");
    const size_t copied = block_.copy(rest.data(), rest.size(), used_);
    used_ += copied;
    rest = rest.subspan(copied);
  }
}

int64_t ArchiveReader::read_between(int64_t low, int64_t high, std::string_view what) {
  const auto value = read<int64_t>();
  if (value < low || value > high) fail_damaged(formatted("{} is {}, outside {}..{}", what, value, low, high));
  return value;
}

int64_t ArchiveReader::read_count(int64_t bytes_each, std::string_view what) {
  const auto count = read<int64_t>();
  if (count < 0 || saturating_product(count, bytes_each) > input_.size().value_or(kInt64Max)) {
    fail_damaged(formatted("it cannot hold the {} items declared for {}", count, what));
  }
  input_.job().require_memory(saturating_product(count, bytes_each), what);
  return count;
}

std::string ArchiveReader::read_string(std::string_view what) {
  const std::vector<char> text = read_array<char>(what);
  return {text.begin(), text.end()};
}

void ArchiveReader::finish_blocks() {
  if (used_ == block_.size() && !block_.empty()) read_block();
  if (!block_.empty()) fail_damaged("there is more after its end");
}

void ArchiveReader::finish() {
  finish_blocks();
  if (!input_.peek(1).empty()) fail_damaged("there is more after its end");
}

void ArchiveReader::fail_damaged(std::string_view cause) const {
  fail(GPUALGO_BAD_INPUT, "{}: byte {}: the {} is damaged: {}", input_.name(), input_.position(), kind_.description,
       cause);
}

}  // namespace gpualgo
