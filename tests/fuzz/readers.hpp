// Each reader of the library as a function of bytes, for libFuzzer and for replaying what it found.
#pragma once

#include <functional>
#include <map>
#include <string>
#include <string_view>

namespace fuzz {

// Reads the bytes and uses what was read. Throws std::logic_error if the library breaks a promise other than by
// crashing, and otherwise returns whether the input was accepted.
using Reader = std::function<bool(std::string_view bytes)>;

// By the name of its folder in seeds/.
const std::map<std::string, Reader>& readers();

}  // namespace fuzz
