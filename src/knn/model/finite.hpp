// The check that every fit and every query makes of its values.
#pragma once

#include "core/memory/array_view.hpp"

namespace gpualgo::knn {

// Whether no value is NaN or infinite. The rows are on the host.
bool all_finite(gpualgo_vectors_t vectors, const ArrayView& rows);
// Copies the rows to `out`, and returns whether the copy is all_finite().
bool copy_and_check(gpualgo_vectors_t vectors, const ArrayView& rows, void* out);

}  // namespace gpualgo::knn
