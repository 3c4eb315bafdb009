// The texts that one model is read from. A place in any of them is one number, which keeps syntax trees small.
#pragma once

#include <cstdint>
#include <deque>
#include <string>
#include <string_view>

#include "core/job.hpp"

namespace gpualgo::ps {

enum class Offset : uint32_t {};

struct Source {
  std::string name;
  std::string text;
  uint32_t start = 0;

  Offset offset(size_t position) const { return static_cast<Offset>(start + position); }
};

class Sources {
 public:
  explicit Sources(const Job& job) : job_(job) {}

  const Job& job() const { return job_; }
  // The result stays where it is. All texts together stay within GPUALGO_LIMIT_TEXT_BYTES.
  const Source& add(std::string name, std::string text);

  // Places asked for in rising order within a text cost one pass over it in all.
  Place place(Offset offset) const;

  template <class... Args>
  [[noreturn]] void reject(Offset offset, fmt::format_string<const Args&...> pattern, const Args&... args) const {
    fail_at<Args...>(place(offset), GPUALGO_BAD_INPUT, pattern, args...);
  }

  void require_within(gpualgo_limit_t limit, int64_t amount, Offset offset) const {
    if (amount > job_.limit(limit)) job_.require_within(limit, amount, place(offset));
  }

 private:
  struct Cursor {
    size_t position = 0;
    int64_t line = 1;
    int64_t column = 1;
  };
  struct Entry {
    Source source;
    mutable Cursor cursor;
  };

  const Job& job_;
  std::deque<Entry> entries_;
  int64_t next_start_ = 0;
};

// ASCII letters only, whatever the locale.
std::string lower_case(std::string_view text);

}  // namespace gpualgo::ps
