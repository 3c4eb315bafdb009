#include "support/testing.hpp"

#include <cstdio>
#include <cstdlib>
#include <fstream>
#include <iterator>

namespace testing {
namespace {

constexpr int kSkipped = 77;

gpualgo_backend_t chosen_backend = GPUALGO_BACKEND_AUTO;

std::vector<CMUnitTest>& registered_tests() {
  static std::vector<CMUnitTest> tests;
  return tests;
}

bool choose_backend(std::string_view wanted) {
  for (int32_t i = 0; const char* name = gpualgo_backend_name(static_cast<gpualgo_backend_t>(i)); ++i) {
    chosen_backend = static_cast<gpualgo_backend_t>(i);
    if (wanted == name) return true;
  }
  return false;
}

}  // namespace

bool register_test(const char* name, CMUnitTestFunction function) {
  registered_tests().push_back({.name = name, .test_func = function});
  return true;
}

void check_status(gpualgo_status_t got, gpualgo_status_t expected, std::string_view text, const char* file, int line) {
  if (got == expected && std::string_view(gpualgo_last_error()).find(text) != std::string_view::npos) return;
  print_error("expected %s \"%s\", got %s \"%s\"\n", gpualgo_status_name(expected), std::string(text).c_str(),
              gpualgo_status_name(got), gpualgo_last_error());
  _fail(file, line);
}

gpualgo_backend_t backend() { return chosen_backend; }

Context make_context(gpualgo_backend_t on, int32_t threads) {
  Context context;
  assert_ok(gpualgo_context_create(context.out()));
  assert_ok(gpualgo_context_set_backend(context, on));
  assert_ok(gpualgo_context_set_threads(context, threads));
  return context;
}

TemporaryFolder::TemporaryFolder() {
  std::string pattern = std::filesystem::temp_directory_path() / "gpualgo-test-XXXXXX";
  assert_non_null(mkdtemp(pattern.data()));
  root_ = pattern;
}

TemporaryFolder::~TemporaryFolder() { std::filesystem::remove_all(root_); }

std::string TemporaryFolder::write(std::string_view name, std::string_view contents) const {
  std::ofstream file(path(name), std::ios::binary);
  assert_true((file << contents).flush().good());
  return path(name);
}

std::string read_file(const std::string& path) {
  std::ifstream file(path, std::ios::binary);
  assert_true(file.good());
  return {std::istreambuf_iterator<char>(file), {}};
}

}  // namespace testing

int main(int argc, char** argv) {
  if (argc > 1 && !testing::choose_backend(argv[1])) {
    std::fprintf(stderr, "usage: %s [BACKEND [TEST-PATTERN]]\n", argv[0]);
    return EXIT_FAILURE;
  }
  if (testing::backend() == GPUALGO_BACKEND_CUDA && gpualgo_device_count() == 0) {
    std::puts("skipped: no GPU");
    return testing::kSkipped;
  }
  if (argc > 2) cmocka_set_test_filter(argv[2]);
  const std::vector<CMUnitTest>& tests = testing::registered_tests();
  return _cmocka_run_group_tests(argv[0], tests.data(), tests.size(), nullptr, nullptr) == 0 ? EXIT_SUCCESS
                                                                                             : EXIT_FAILURE;
}
