#include "core/input.hpp"

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>
#include <zlib.h>

#include <algorithm>
#include <new>
#include <utility>

namespace gpualgo {
namespace {

constexpr size_t kChunkBytes = 1 << 16;
constexpr size_t kBytesBetweenReports = 16 << 20;

}  // namespace

void Input::CloseFile::operator()(gzFile_s* file) const noexcept { gzclose_r(file); }

Input Input::open(const Job& job, const std::string& path) {
  const bool standard = path == "-";
  Input input(job, standard ? "<stdin>" : path);
  const int descriptor =
      standard ? fcntl(STDIN_FILENO, F_DUPFD_CLOEXEC, 0) : ::open(path.c_str(), O_RDONLY | O_CLOEXEC);
  if (descriptor < 0) fail(GPUALGO_IO_ERROR, "{}: cannot open: {}", input.name_, errno_message());
  input.file_.reset(gzdopen(descriptor, "rb"));
  if (!input.file_) {
    close(descriptor);
    throw std::bad_alloc();
  }
  gzbuffer(input.file_.get(), kChunkBytes / 2);
  struct stat status{};
  if (fstat(descriptor, &status) == 0 && S_ISREG(status.st_mode) && !standard) {
    input.stored_bytes_ = status.st_size;
    if (gzdirect(input.file_.get()) != 0) input.size_ = status.st_size;
  }
  return input;
}

Input Input::memory(const Job& job, std::string_view bytes, std::string name) {
  Input input(job, std::move(name));
  input.memory_ = bytes;
  input.size_ = std::ssize(bytes);
  return input;
}

size_t Input::read_source(std::span<char> into) {
  if (!file_) {
    job_->poll();
    const size_t count = memory_.copy(into.data(), into.size());
    memory_.remove_prefix(count);
    return count;
  }
  size_t filled = 0;
  while (filled < into.size()) {
    job_->report("reading", stored_bytes_ > 0 ? gzoffset(file_.get()) : position_, stored_bytes_);
    const size_t wanted = std::min(into.size() - filled, kBytesBetweenReports);
    const size_t count = gzfread(into.data() + filled, 1, wanted, file_.get());
    filled += count;
    if (count == wanted) continue;
    int code = Z_OK;
    gzerror(file_.get(), &code);
    if (code == Z_OK) break;
    if (code == Z_MEM_ERROR) throw std::bad_alloc();
    if (code == Z_ERRNO) fail(GPUALGO_IO_ERROR, "{}: cannot read: {}", name_, errno_message());
    fail(GPUALGO_BAD_INPUT, "{}: the gzip stream is {} after {} bytes of its contents", name_,
         code == Z_BUF_ERROR ? "cut off" : "damaged", gztell(file_.get()));
  }
  return filled;
}

size_t Input::read(std::span<char> into) {
  size_t count = peeked_.copy(into.data(), into.size());
  peeked_.erase(0, count);
  if (count < into.size()) count += read_source(into.subspan(count));
  position_ += static_cast<int64_t>(count);
  return count;
}

void Input::fail_cut_short(std::string_view what) const {
  fail(GPUALGO_BAD_INPUT, "{}: byte {}: the file ends inside {}", name_, size_.value_or(position_), what);
}

void Input::read_exactly(void* into, int64_t bytes, std::string_view what) {
  const auto wanted = static_cast<size_t>(bytes);
  if (read({static_cast<char*>(into), wanted}) != wanted) fail_cut_short(what);
}

void Input::skip(int64_t bytes, std::string_view what) {
  if (size_ && bytes > *size_ - position_) fail_cut_short(what);
  if (size_ && file_ && bytes > std::ssize(peeked_)) {
    position_ += bytes;
    peeked_.clear();
    if (gzseek(file_.get(), position_, SEEK_SET) < 0) {
      fail(GPUALGO_IO_ERROR, "{}: cannot seek: {}", name_, errno_message());
    }
    return;
  }
  std::string discarded(std::min(static_cast<size_t>(bytes), kChunkBytes), '\0');
  for (; bytes > 0; bytes -= std::ssize(discarded)) {
    read_exactly(discarded.data(), std::min(bytes, std::ssize(discarded)), what);
  }
}

std::string_view Input::peek(size_t bytes) {
  if (const size_t held = peeked_.size(); held < bytes) {
    peeked_.resize(bytes);
    peeked_.resize(held + read_source(std::span(peeked_).subspan(held)));
  }
  return std::string_view(peeked_).substr(0, bytes);
}

std::string Input::read_rest(int64_t held) {
  std::string text;
  if (size_) {
    job_->require_within(GPUALGO_LIMIT_PARSE_BYTES, held + *size_ - position_, {name_});
    text.reserve(static_cast<size_t>(*size_ - position_));
  }
  std::string chunk(kChunkBytes, '\0');
  while (const size_t count = read(chunk)) {
    // Growing holds the text twice.
    const size_t copies = text.size() + count > text.capacity() ? 2 : 1;
    job_->require_within(GPUALGO_LIMIT_PARSE_BYTES, held + static_cast<int64_t>(copies * text.size() + count), {name_});
    text.append(chunk, 0, count);
  }
  return text;
}

void Input::begin_text() {
  const std::string_view start = peek(3);
  if (start.starts_with("\xFF\xFE") || start.starts_with("\xFE\xFF")) {
    fail_at({name_, 1, 1}, GPUALGO_BAD_INPUT, "the file is UTF-16 text; save it as UTF-8");
  }
  if (start == "\xEF\xBB\xBF") skip(3, "the byte-order mark");
}

LineReader::LineReader(Input& input) : input_(input) { input_.begin_text(); }

bool LineReader::refill() {
  buffer_.erase(0, start_);
  next_feed_ -= start_;
  start_ = 0;
  const size_t held = buffer_.size();
  input_.job().require_within(GPUALGO_LIMIT_LINE_BYTES, static_cast<int64_t>(held), {input_.name(), line_ + 1});
  // Growing with the line keeps a very long one linear.
  buffer_.resize(held + std::max(kChunkBytes, held / 4));
  buffer_.resize(held + input_.read(std::span(buffer_).subspan(held)));
  return buffer_.size() > held;
}

std::optional<std::string_view> LineReader::next() {
  if (start_ == buffer_.size() && !refill()) return std::nullopt;
  if (std::exchange(after_return_, false) && buffer_[start_] == '\n') {
    next_feed_ = ++start_;
    return next();
  }
  size_t length = 0;
  do {
    next_feed_ = std::min(buffer_.find('\n', next_feed_), buffer_.size());
    const std::string_view to_feed = std::string_view(buffer_).substr(start_, next_feed_ - start_);
    length = std::min(to_feed.find('\r', length), to_feed.size());
  } while (start_ + length == buffer_.size() && refill());

  const std::string_view line = std::string_view(buffer_).substr(start_, length);
  ++line_;
  input_.job().require_within(GPUALGO_LIMIT_LINE_BYTES, std::ssize(line), place());
  start_ += length;
  if (start_ < buffer_.size()) after_return_ = buffer_[start_++] == '\r';
  next_feed_ = std::max(next_feed_, start_);
  return line;
}

}  // namespace gpualgo
