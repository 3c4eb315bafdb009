// The handles of knn.h, and the checks that its functions share.
#pragma once

#include <memory>

#include "capi/jobs.hpp"
#include "core/io/input.hpp"
#include "knn/learning/evaluation.hpp"
#include "knn/run/radius.hpp"

struct knn_table {
  std::shared_ptr<const gpualgo::knn::Table> table;
};

struct knn_model {
  gpualgo::knn::SegmentedModel model;
};

struct knn_lists {
  gpualgo::knn::NeighborLists lists;
};

struct knn_evaluation {
  gpualgo::knn::Evaluation evaluation;
};

namespace gpualgo::capi {

// Runs use(the model), which may read the model's rows. They may be in a mapped file, which others can write.
template <class Use>
void use_rows(const Job& job, const knn_model_t* handle, const Use& use) {
  const knn::SegmentedModel& model = required(handle, "model").model;
  model.require_intact(job);
  use(model);
  model.require_intact(job);
}

inline void require_memory_kind(gpualgo_memory_t memory, std::string_view name) {
  require_between(memory, GPUALGO_MEMORY_HOST, GPUALGO_MEMORY_DEVICE, name);
}

inline knn_rows_t read_rows(const knn_rows_t* given, std::string_view name) {
  const knn_rows_t rows = read_options(&required(given, name), name);
  const std::string field = std::string(name) + "->";
  require_between(rows.count, 0, kInt64Max, field + "count");
  require_between(rows.width, 1, INT64_MAX / 64, field + "width");
  if (!knn::is_row_type(rows.type)) {
    fail(GPUALGO_INVALID_ARGUMENT,
         "{}type is {}, but must be GPUALGO_FLOAT32, GPUALGO_FLOAT64, a float of 16 bits or an integer of 8", field,
         static_cast<int>(rows.type));
  }
  require_memory_kind(rows.memory, field + "memory");
  require_array(rows.values, saturating_product(rows.count, rows.width), bytes_of(rows.type), field + "values");
  return rows;
}

inline knn_rows_t read_rows_for(const knn::SegmentedModel& model, const knn_rows_t* given, std::string_view name) {
  const knn_rows_t rows = read_rows(given, name);
  if (rows.width != model.table().width()) {
    fail(GPUALGO_INVALID_ARGUMENT, "{}->width is {}, but the model has {} features", name, rows.width,
         model.table().width());
  }
  return rows;
}

inline void require_one_kind_of_label(const knn_rows_t& rows) {
  if (rows.classes == nullptr || rows.targets == nullptr) return;
  fail(GPUALGO_INVALID_ARGUMENT, "rows has both classes and targets, but a model takes one kind of label");
}

inline ArrayView view_of(const knn_rows_t& rows) {
  return {rows.values, rows.count, rows.width, rows.type, rows.memory};
}

inline Input memory_input(const Job& job, const void* bytes, int64_t count, bool is_raw = false) {
  const auto contents = required_span(static_cast<const char*>(bytes), count, "bytes");
  return Input::memory(job, {contents.data(), contents.size()}, "<memory>",
                       is_raw ? Input::Contents::raw : Input::Contents::recognisable);
}

}  // namespace gpualgo::capi
