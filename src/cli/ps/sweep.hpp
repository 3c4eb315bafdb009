// The settings of --sweep: every combination of the listed values.
#pragma once

#include <string>
#include <vector>

#include "cli/json.hpp"

namespace cli {

// One value for each swept parameter.
using Setting = std::vector<std::string>;

class Sweep {
 public:
  // Each option is NAME=VALUE,VALUE,... Without any there is one setting, which is empty.
  explicit Sweep(const std::vector<std::string>& options);

  const std::vector<std::string>& names() const { return names_; }
  // The last parameter changes fastest.
  const std::vector<Setting>& settings() const { return settings_; }

  // "NAME=VALUE" for each parameter.
  std::vector<std::string> definitions(const Setting& setting) const;
  std::string describe(const Setting& setting) const;
  void write(Json& json, const Setting& setting) const;

 private:
  std::vector<std::string> names_;
  std::vector<Setting> settings_;
};

}  // namespace cli
