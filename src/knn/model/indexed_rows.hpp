// The rows that a back end searches, with the metric that compares them.
#pragma once

#include <cstdint>

#include "core/memory/array_view.hpp"
#include "gpualgo/knn.h"

namespace gpualgo::knn {

struct IndexedRows {
  ArrayView values;  // Finite, and already imputed and scaled. Only the cuda back end takes them on a device.
  knn_metric_t metric = KNN_METRIC_EUCLIDEAN;
  const uint8_t* nominal = nullptr;  // As Schema::nominal_flags() gives them; null if no column is nominal.

  IndexedRows slice(int64_t first, int64_t count) const { return {values.slice(first, count), metric, nominal}; }
};

}  // namespace gpualgo::knn
