// A file that is mapped for reading. The mapping keeps the old contents if the file is deleted, or replaced by a
// rename.
#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <span>
#include <string>

namespace gpualgo::knn {

class MappedFile {
 public:
  // Null if `path` is not a regular file that the system will map.
  static std::shared_ptr<const MappedFile> open(const std::string& path);
  explicit MappedFile(std::string path) : path_(std::move(path)) {}
  MappedFile(const MappedFile&) = delete;
  MappedFile& operator=(const MappedFile&) = delete;
  ~MappedFile();

  const std::string& path() const { return path_; }
  std::span<const std::byte> bytes() const { return bytes_; }
  // Whether the path still leads to this file.
  bool is_at_its_path() const;
  // When the file was last written, in nanoseconds. Fails if its size has changed, since reading a mapping beyond the
  // end of its file would raise SIGBUS.
  uint64_t modified() const;

 private:
  std::string path_;
  int descriptor_ = -1;
  std::span<std::byte> bytes_;
};

}  // namespace gpualgo::knn
