// Which columns of a text file are features, and which is the label.
#pragma once

#include <span>
#include <string>
#include <vector>

#include "knn/formats/read.hpp"

namespace gpualgo::knn {

// What a file says of a column, or what its first rows suggest.
struct Column {
  std::string title;
  bool nominal = false;
  std::vector<std::string> declared_values;
};

// Everything of a schema but its classes. Queries get the training features, found by title or else by position.
Schema plan_columns(std::span<const Column> columns, const ReadOptions& options, std::string_view file);

// The columns that a comma-separated list names.
std::vector<bool> find_columns(std::string_view list, std::span<const Column> columns, std::string_view file);

}  // namespace gpualgo::knn
