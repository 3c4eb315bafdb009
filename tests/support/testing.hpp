// CMocka for C++ tests. Each TEST registers itself; the program's one argument names the back end under test.
#pragma once

#include <gpualgo/gpualgo.h>

#include <csetjmp>
#include <cstdarg>
#include <cstddef>
#include <cstdint>
#include <filesystem>
#include <functional>
#include <memory>
#include <string>
#include <string_view>
#include <vector>

extern "C" {
#include <cmocka.h>
}
// These two would capture the standard library's members of the same name.
#undef fail
#undef skip

#define TEST(name)                                                                               \
  static void name();                                                                            \
  static const bool name##_registered = ::testing::register_test(#name, [](void**) { name(); }); \
  static void name()

#define assert_ok(call) ::testing::check_status(call, GPUALGO_OK, "", __FILE__, __LINE__)
// The call must fail with this status, and its message must contain `text`.
#define assert_fails(call, status, text) ::testing::check_status(call, status, text, __FILE__, __LINE__)
#define assert_text_equal(got, expected) assert_string_equal(std::string(got).c_str(), std::string(expected).c_str())
// For the first line of a test that does not apply to every back end.
#define skip_unless(condition) ((condition) ? void() : _skip(__FILE__, __LINE__))

namespace testing {

bool register_test(const char* name, CMUnitTestFunction function);
void check_status(gpualgo_status_t got, gpualgo_status_t expected, std::string_view text, const char* file, int line);

// From the command line; `auto` without an argument. For `cuda` with no GPU the program exits as skipped.
gpualgo_backend_t backend();

// Owns a library handle: Owned<ps_model_t, ps_model_destroy> model; assert_ok(ps_model_create(model.out()));
template <class T, void (*Destroy)(T*)>
class Owned {
 public:
  operator T*() const { return *slot_; }
  T** out() {
    *this = Owned();
    return slot_.get();
  }

 private:
  std::shared_ptr<T*> slot_{new T*(), [](T** slot) {
                              Destroy(*slot);
                              delete slot;
                            }};
};

using Context = Owned<gpualgo_context_t, gpualgo_context_destroy>;
Context make_context(gpualgo_backend_t on = backend(), int32_t threads = 0);

// A folder that is removed with everything in it.
class TemporaryFolder {
 public:
  TemporaryFolder();
  TemporaryFolder(const TemporaryFolder&) = delete;
  TemporaryFolder& operator=(const TemporaryFolder&) = delete;
  ~TemporaryFolder();

  std::string path(std::string_view name) const { return root_ / name; }
  // Returns the file's path.
  std::string write(std::string_view name, std::string_view contents) const;

 private:
  std::filesystem::path root_;
};

std::string read_file(const std::string& path);

// Runs `body` on one thread for each rank, with contexts joined by an in-process transport.
// CMocka's assertions work only on the main thread, so `body` should record results and not assert.
void run_on_ranks(int ranks, gpualgo_backend_t on, const std::function<void(gpualgo_context_t*, int rank)>& body);

}  // namespace testing
