// A saved model holds the fit options, the table as it was read, the transform and the ids. No index or scaled copy is
// stored. All these functions are collective.
#pragma once

#include <memory>
#include <span>
#include <string>

#include "core/io/input.hpp"
#include "knn/model/row_ids.hpp"
#include "knn/model/transform.hpp"

namespace gpualgo::knn {

struct SavedModel {
  std::shared_ptr<const Table> table;
  knn_fit_options_t options;
  Transform transform;
  RowIds ids;
};

void save_model(const Job& job, const SavedModel& model, const std::string& path);
// Returns the size of the model's file, and copies as much of the file as fits into `room`.
int64_t serialize_model(const Job& job, const SavedModel& model, std::span<char> room);
// Maps the rows of a large index, and reads all other rows.
SavedModel load_model(const Job& job, const std::string& path);
SavedModel parse_model(Input input);

}  // namespace gpualgo::knn
