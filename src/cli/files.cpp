#include "cli/files.hpp"

#include <array>
#include <filesystem>
#include <fstream>
#include <pugixml.hpp>

#include "cli/command.hpp"
#include "cli/output.hpp"
#include "core/io/atomic_file.hpp"

namespace cli {
namespace {

namespace fs = std::filesystem;

bool is_output(FileRole role) {
  return role == FileRole::output || role == FileRole::picture || role == FileRole::checkpoint;
}

// Whether two paths name one file, perhaps through links. A device or pipe holds nothing to lose, and an output may not
// exist yet.
bool are_one_file(const fs::path& a, const fs::path& b) {
  std::error_code unknown;
  if (fs::exists(a, unknown)) return fs::is_regular_file(a, unknown) && fs::equivalent(a, b, unknown);
  const auto resolved = [&](const fs::path& path) { return fs::weakly_canonical(fs::absolute(path), unknown); };
  return !resolved(a).empty() && resolved(a) == resolved(b);
}

bool is_svg(const std::string& path) {
  std::array<char, 4096> start{};
  const auto count = std::ifstream(path).read(start.data(), start.size()).gcount();
  pugi::xml_document document;
  document.load_buffer(start.data(), static_cast<size_t>(count));  // pugixml keeps what it parsed before the cut.
  return std::string_view(document.document_element().name()) == "svg";
}

}  // namespace

void Files::add(const std::string& path, FileRole role) {
  if (path == "-" && role == FileRole::output) return;  // Standard output.
  const File added{path == "-" && !is_output(role) ? "/dev/stdin" : path, role};
  for (const File& earlier : files_) {
    const File& output = is_output(role) ? added : earlier;
    const File& other = is_output(role) ? earlier : added;
    const bool continues_run = output.role == FileRole::checkpoint && other.role == FileRole::resumed;
    if (!is_output(output.role) || continues_run || !are_one_file(output.path, other.path)) continue;
    throw UsageError(formatted("{}: this output would replace {}; choose another name", printable(output.path),
                               is_output(other.role) ? "another output of the run" : "an input of the run"));
  }
  files_.push_back(added);
}

void Files::check_outputs() const {
  for (const auto& [path, role] : files_) {
    std::error_code unknown;
    const fs::file_status status = fs::status(path, unknown);
    if (!is_output(role) || fs::is_other(status)) continue;  // Opening a pipe would be seen by its reader.
    if (role == FileRole::picture && fs::is_regular_file(status) && !fs::is_empty(path, unknown) && !is_svg(path)) {
      throw UsageError(formatted("{}: a plot replaces only an SVG picture, and this file is none; choose another name",
                                 printable(path)));
    }
    const gpualgo::AtomicFile trial(path);
  }
}

void write_file(const std::string& path, std::string_view bytes) {
  gpualgo::AtomicFile file(path);
  file.write(bytes);
  file.commit();
}

}  // namespace cli
