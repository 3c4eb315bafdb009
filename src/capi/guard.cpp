#include "capi/guard.hpp"

#include <array>
#include <filesystem>
#include <new>

namespace gpualgo::capi {
namespace {

thread_local std::array<char, 2048> last_error{};

gpualgo_status_t record(gpualgo_status_t status, std::string_view message) noexcept {
  const size_t length = std::min(message.size(), last_error.size() - 1);
  std::copy_n(message.begin(), length, last_error.begin());
  last_error[length] = '\0';
  return status;
}

}  // namespace

void clear_last_error() noexcept { last_error[0] = '\0'; }

gpualgo_status_t record_current_exception() noexcept {
  try {
    throw;
  } catch (const Error& error) {
    return record(error.status(), error.what());
  } catch (const std::bad_alloc&) {
    return record(GPUALGO_OUT_OF_MEMORY, "out of memory");
  } catch (const std::length_error&) {
    return record(GPUALGO_OUT_OF_MEMORY, "out of memory");
  } catch (const std::filesystem::filesystem_error& error) {
    return record(GPUALGO_IO_ERROR, error.what());
  } catch (const std::exception& error) {
    return record(GPUALGO_INTERNAL, error.what());
  } catch (...) {
    return record(GPUALGO_INTERNAL, "unrecognised exception");
  }
}

}  // namespace gpualgo::capi

const char* gpualgo_last_error() { return gpualgo::capi::last_error.data(); }
