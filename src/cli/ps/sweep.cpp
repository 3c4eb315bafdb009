#include "cli/ps/sweep.hpp"

#include <algorithm>
#include <optional>
#include <utility>

#include "cli/command.hpp"
#include "cli/numbers.hpp"
#include "cli/output.hpp"
#include "cli/ps/model_options.hpp"

namespace cli {
namespace {

std::string trimmed(std::string_view text) {
  text.remove_prefix(std::min(text.find_first_not_of(' '), text.size()));
  return std::string(text.substr(0, text.find_last_not_of(' ') + 1));
}

}  // namespace

Sweep::Sweep(const std::vector<std::string>& options) : settings_(1) {
  constexpr size_t kMostSettings = 100'000;
  for (const std::string& option : options) {
    const auto refuse = [&](std::string_view cause) {
      throw UsageError(formatted("--sweep {}: {}", printable(option), cause));
    };
    const size_t equals = option.find('=');
    const std::string name = trimmed(option.substr(0, equals));
    if (equals == std::string::npos || name.empty() || option.find_first_of(";:") != std::string::npos) {
      refuse("expected NAME=VALUE,VALUE,...");
    }
    if (std::ranges::find(names_, name) != names_.end()) refuse("that parameter is swept already");
    names_.push_back(name);
    std::vector<std::string> values;
    for (size_t comma = equals; comma != std::string::npos;) {
      const size_t start = std::exchange(comma, option.find(',', comma + 1)) + 1;
      if (values.emplace_back(trimmed(option.substr(start, comma - start))).empty()) refuse("a value is missing");
    }
    if (std::ranges::any_of(values, [](const std::string& value) { return value.ends_with('%'); })) {
      refuse("write a percentage as a fraction, such as 0.1");
    }
    if (settings_.size() * values.size() > kMostSettings) refuse(formatted("more than {} settings", kMostSettings));
    for (const Setting& earlier : std::exchange(settings_, {})) {
      for (const std::string& value : values) settings_.emplace_back(earlier).push_back(value);
    }
  }
}

std::vector<std::string> Sweep::definitions(const Setting& setting) const {
  std::vector<std::string> all(names_.size());
  for (size_t i = 0; i < names_.size(); ++i) all[i] = names_[i] + "=" + setting[i];
  return all;
}

std::string Sweep::describe(const Setting& setting) const { return printable(joined(definitions(setting), ", ")); }

void Sweep::write(Json& json, const Setting& setting) const {
  json.begin_object();
  for (size_t i = 0; i < names_.size(); ++i) {
    json.key(names_[i]);
    if (const std::optional<int64_t> whole = parse_number<int64_t>(setting[i])) {
      json.value(*whole);
    } else if (const std::optional<double> real = parse_number<double>(setting[i])) {
      json.value(*real);
    } else {
      json.value(setting[i]);
    }
  }
  json.end_object();
}

}  // namespace cli
