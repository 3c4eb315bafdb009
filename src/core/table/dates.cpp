#include "core/table/dates.hpp"

#include <algorithm>
#include <array>
#include <chrono>
#include <span>

#include "core/io/text.hpp"

namespace gpualgo {
namespace {

constexpr size_t kLongestDate = 64;

std::string_view take_while(std::string_view& text, bool (*wanted)(char)) {
  const std::string_view run = text.substr(0, std::ranges::find_if_not(text, wanted) - text.begin());
  text.remove_prefix(run.size());
  return run;
}

bool take(std::string_view& text, char mark) {
  const bool found = text.starts_with(mark);
  text.remove_prefix(found ? 1 : 0);
  return found;
}

int value_of(std::string_view digits) { return static_cast<int>(parse_integer(digits).value_or(0)); }

// Minutes or seconds: two digits, perhaps with a fraction.
std::optional<double> take_sixtieths(std::string_view& text) {
  const std::string_view start = text;
  if (take_while(text, is_digit).size() != 2) return std::nullopt;
  const char mark = text.starts_with(',') ? ',' : '.';
  if (take(text, mark)) take_while(text, is_digit);
  const std::optional<double> value = parse_real<double>(start.substr(0, start.size() - text.size()), mark);
  return value && *value <= 60 ? value : std::nullopt;
}

// Reads hours from the start of `text`, and leaves what follows them.
std::optional<double> take_time(std::string_view& text) {
  const std::string_view hour = take_while(text, is_digit);
  if (hour.empty() || hour.size() > 3) return std::nullopt;
  const bool has_minutes = take(text, ':');
  const std::optional<double> minutes = has_minutes ? take_sixtieths(text) : 0;
  const std::optional<double> seconds = take(text, ':') ? take_sixtieths(text) : 0;
  if (!minutes || !seconds) return std::nullopt;
  int hours = value_of(hour);
  text = trim_blanks(text);
  if (is_among(text.substr(0, 2), " am pm ")) {
    if (hours > 12) return std::nullopt;
    hours = hours % 12 + (holds("pP", text[0]) ? 12 : 0);
    text = trim_blanks(text.substr(2));
  } else if (!has_minutes) {
    return std::nullopt;
  }
  return hours + *minutes / 60 + *seconds / 3600;
}

// The hours by which a zone such as "Z", "UTC" or "+05:30" is ahead of UTC.
double take_zone(std::string_view& text) {
  if (text.starts_with("UTC") || text.starts_with("GMT")) text.remove_prefix(3);
  take(text, 'Z');
  const int sign = take(text, '+') ? 1 : take(text, '-') ? -1 : 0;
  if (sign == 0) return 0;
  const std::string_view digits = take_while(text, is_digit);
  const std::string_view minutes =
      take(text, ':') ? take_while(text, is_digit) : digits.substr(std::min<size_t>(2, digits.size()));
  return sign * (value_of(digits.substr(0, 2)) + value_of(minutes) / 60.0);
}

std::optional<double> days_since_1970(std::string_view year, int month, std::string_view day) {
  constexpr int kFirstShortYear = 69;  // As POSIX has it: 69 is 1969, and 68 is 2068.
  if ((year.size() != 2 && year.size() != 4) || day.size() > 2 || month > 12) return std::nullopt;
  const int number = value_of(year) + (year.size() == 4 ? 0 : value_of(year) < kFirstShortYear ? 2000 : 1900);
  const auto date = std::chrono::year(number) / month / value_of(day);
  if (!date.ok()) return std::nullopt;
  return static_cast<double>(std::chrono::sys_days(date).time_since_epoch().count());
}

// The numbers and words of a date without its time.
class DateParts {
 public:
  bool add(std::string_view text) {
    while (!text.empty()) {
      if (is_digit(text[0])) {
        if (count_ == numbers_.size()) return false;
        numbers_[count_++] = take_while(text, is_digit);
      } else if (is_letter(text[0])) {
        if (!add_word(take_while(text, is_letter))) return false;
      } else if (holds("-/., ", text[0])) {
        if (count_ == 1 && mark_ == 0) mark_ = text[0];
        text.remove_prefix(1);
      } else if (is_among(text.substr(0, 3),
                          " \u5E74 \u6708 \u65E5 ")) {  // Year, month and day in Chinese and Japanese.
        mark_ = '-';
        text.remove_prefix(3);
      } else {
        return false;
      }
    }
    return true;
  }

  Date date() const {
    const auto either = [](std::optional<double> days) { return Date{days, days}; };
    const auto& [first, second, third] = numbers_;
    const bool year_leads = first.size() == 4;
    if (std::ranges::any_of(numbers_, [](std::string_view number) { return number.size() > 4; })) return {};
    if (quarter_) {
      const int quarter = value_of(year_leads ? second : first);
      if (count_ != 2 || month_ != 0 || (!year_leads && second.size() != 4)) return {};
      return either(days_since_1970(year_leads ? first : second, 3 * quarter - 2, "1"));
    }
    if (month_ != 0) {
      if (count_ == 1 && year_leads) return either(days_since_1970(first, month_, "1"));
      if (count_ != 2) return {};
      return either(year_leads ? days_since_1970(first, month_, second) : days_since_1970(second, month_, first));
    }
    if (mark_ == 0 || !holds("-/.", mark_)) return {};
    if (count_ == 2 && mark_ != '.') {
      if (year_leads && second.size() == 2) return either(days_since_1970(first, value_of(second), "1"));
      if (second.size() == 4 && mark_ == '/') return either(days_since_1970(second, value_of(first), "1"));
    }
    if (count_ != 3 || second.size() > 2) return {};  // 1.009,50 is a number.
    if (year_leads) return either(days_since_1970(first, value_of(second), third));
    if (third.size() == 2 && mark_ == '-') return {};  // 20-01-02 could also begin with its year.
    const std::optional<double> day_first = days_since_1970(third, value_of(second), first);
    const std::optional<double> month_first = days_since_1970(third, value_of(first), second);
    return mark_ == '.' && day_first ? either(day_first) : Date{day_first, month_first};
  }

 private:
  bool add_word(std::string_view word) {
    if (word == "T" || is_among(word,
                                " st nd rd th at of mon tue wed thu fri sat sun monday tuesday wednesday "
                                "thursday friday saturday sunday ")) {
      return true;
    }
    if (word == "Q" || word == "q") return quarter_ = true;
    return month_ == 0 && (month_ = month_named(word)) != 0;
  }

  std::array<std::string_view, 3> numbers_;
  size_t count_ = 0;
  int month_ = 0;
  bool quarter_ = false;
  char mark_ = 0;  // After the first number.
};

}  // namespace

int month_named(std::string_view word) {
  constexpr std::string_view kMonths[] = {"january", "february", "march",     "april",   "may",      "june",
                                          "july",    "august",   "september", "october", "november", "december"};
  const auto* month = std::ranges::find_if(kMonths, [&](std::string_view name) {
    return word.size() >= 3 && equal_ignoring_case(word, name.substr(0, word.size()));
  });
  return month != std::end(kMonths) ? static_cast<int>(month - kMonths) + 1 : 0;
}

std::optional<Date> parse_date(std::string_view text) {
  if (text.size() > kLongestDate || text.starts_with('-')) return std::nullopt;
  size_t time_start = text.size();
  if (const size_t colon = text.find(':'); colon != text.npos) {
    time_start = text.substr(0, colon).find_last_not_of("0123456789") + 1;
  }
  std::string_view rest = text.substr(time_start);
  std::optional<double> hours = rest.empty() ? 0 : take_time(rest);
  if (hours) *hours -= take_zone(rest);
  DateParts parts;
  // C's asctime puts the year after the time.
  if (!hours || !parts.add(text.substr(0, time_start)) || !parts.add(rest)) return std::nullopt;
  Date date = parts.date();
  if (date.day_first) *date.day_first += *hours / 24;
  if (date.month_first) *date.month_first += *hours / 24;
  return date.day_first || date.month_first ? std::optional(date) : std::nullopt;
}

std::optional<double> parse_time(std::string_view text) {
  const std::optional<double> hours = take_time(text);
  return text.empty() ? hours : std::nullopt;
}

}  // namespace gpualgo
