#include "knn/formats/mapped_file.hpp"

#include <fcntl.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

#include "core/error.hpp"

namespace gpualgo::knn {

std::shared_ptr<const MappedFile> MappedFile::open(const std::string& path) {
  struct stat status{};
  // Opening and closing a named pipe would end its writer.
  if (path == "-" || stat(path.c_str(), &status) != 0 || !S_ISREG(status.st_mode)) return nullptr;
  const auto file = std::make_shared<MappedFile>(path);
  file->descriptor_ = ::open(path.c_str(), O_RDONLY | O_CLOEXEC);
  if (file->descriptor_ < 0 || fstat(file->descriptor_, &status) != 0) return nullptr;
  const auto size = static_cast<size_t>(status.st_size);
  void* const start = mmap(nullptr, size, PROT_READ, MAP_SHARED, file->descriptor_, 0);
  if (start == MAP_FAILED) return nullptr;
  file->bytes_ = {static_cast<std::byte*>(start), size};
  return file;
}

MappedFile::~MappedFile() {
  if (!bytes_.empty()) munmap(bytes_.data(), bytes_.size());
  if (descriptor_ >= 0) close(descriptor_);
}

bool MappedFile::is_at_its_path() const {
  struct stat held{};
  struct stat named{};
  return fstat(descriptor_, &held) == 0 && stat(path_.c_str(), &named) == 0 && held.st_dev == named.st_dev &&
         held.st_ino == named.st_ino;
}

uint64_t MappedFile::modified() const {
  struct stat status{};
  if (fstat(descriptor_, &status) != 0) fail(GPUALGO_IO_ERROR, "{}: cannot read: {}", path_, errno_message());
  if (status.st_size != std::ssize(bytes_)) {
    fail(GPUALGO_IO_ERROR, "{}: the file had {} bytes when it was opened, and now has {}; open it again", path_,
         bytes_.size(), status.st_size);
  }
  return static_cast<uint64_t>(status.st_mtim.tv_sec) * 1'000'000'000 + static_cast<uint64_t>(status.st_mtim.tv_nsec);
}

}  // namespace gpualgo::knn
