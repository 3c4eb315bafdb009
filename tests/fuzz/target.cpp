// The libFuzzer target of the reader that $GPUALGO_READER names.
#include <cstdint>
#include <cstdlib>

#include "readers.hpp"

extern "C" int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) {
  static const char* const name = std::getenv("GPUALGO_READER");
  static const fuzz::Reader& reader = fuzz::readers().at(name != nullptr ? name : "pli");
  reader({reinterpret_cast<const char*>(data), size});
  return 0;
}
