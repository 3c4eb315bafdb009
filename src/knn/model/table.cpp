#include "knn/model/table.hpp"

#include <algorithm>

#include "core/cluster/ranks.hpp"

namespace gpualgo::knn {
namespace {

template <class T>
std::vector<T> gather_labels(const Job& job, const T* mine, int64_t count) {
  std::vector<T> all;
  for (const std::vector<T>& shard : gather_arrays(job, std::span(mine, static_cast<size_t>(count)))) {
    all.insert(all.end(), shard.begin(), shard.end());
  }
  return all;
}

// A rank without rows need not point at labels, so it learns the kind of label from the other ranks.
knn_labels_t agree_on_layout(const Job& job, const ArrayView& rows, knn_labels_t labels) {
  struct Layout {
    int64_t rows, width;
    gpualgo_type_t type;
    knn_labels_t labels;
  };
  const std::vector<Layout> layouts = gather_values(job, Layout{rows.rows, rows.width, rows.type, labels});
  const Layout& fullest = *std::ranges::max_element(layouts, {}, &Layout::rows);
  for (const Layout& layout : layouts) {
    if (layout.width != fullest.width || layout.type != fullest.type ||
        (layout.rows > 0 && layout.labels != fullest.labels)) {
      fail(GPUALGO_INVALID_ARGUMENT, "the ranks' rows differ in width, type or kind of label");
    }
  }
  return fullest.labels;
}

}  // namespace

std::vector<uint8_t> Schema::nominal_flags() const {
  if (std::ranges::none_of(features, &Feature::nominal)) return {};
  std::vector<uint8_t> flags(features.size());
  std::ranges::transform(features, flags.begin(), [](const Feature& feature) {
    return static_cast<uint8_t>(feature.nominal ? std::clamp<size_t>(feature.values.size(), 1, UINT8_MAX) : 0);
  });
  return flags;
}

void Table::write_file_rows(std::span<int64_t> out) const {
  int64_t dropped = 0;
  for (int64_t row = 0; row < std::ssize(out); ++row) {
    while (dropped < std::ssize(dropped_rows) && dropped_rows[dropped] == row + dropped) ++dropped;
    out[row] = row + dropped;
  }
}

int64_t count_classes(std::span<const int32_t> classes, std::string_view source) {
  int64_t count = 0;
  for (size_t row = 0; row < classes.size(); ++row) {
    if (classes[row] < 0 || classes[row] >= kMostNames) {
      fail(GPUALGO_INVALID_ARGUMENT, "{}[{}] is {}, but must be in 0..{}", source, row, classes[row], kMostNames - 1);
    }
    count = std::max<int64_t>(count, classes[row] + 1);
  }
  return count;
}

Table table_from_arrays(const Job& job, const ArrayView& rows, const int32_t* classes, const double* targets,
                        std::optional<Matrix> copy) {
  const knn_labels_t given = classes != nullptr   ? KNN_LABELS_CLASSES
                             : targets != nullptr ? KNN_LABELS_TARGETS
                                                  : KNN_LABELS_NONE;
  Table table;
  table.schema.labels = agree_on_layout(job, rows, given);
  table.partition = RankPartition::gathered(job, rows.rows);
  if (table.partition.total() == 0) fail(GPUALGO_INVALID_ARGUMENT, "rows->count is 0, but a model needs a row");
  table.values = copy ? std::move(*copy) : copy_finite_rows(job, rows, table.partition.first(), "rows");
  if (table.schema.labels == KNN_LABELS_CLASSES) {
    table.classes = gather_labels(job, classes, rows.rows);
    table.schema.class_count = count_classes(table.classes, "rows->classes");
  } else if (table.schema.labels == KNN_LABELS_TARGETS) {
    table.targets = gather_labels(job, targets, rows.rows);
    require_finite(job, {table.targets.data(), table.partition.total(), 1}, 0, GPUALGO_INVALID_ARGUMENT,
                   "rows->targets");
  }
  return table;
}

Table select_labels(const Table& table, const RowSet& kept) {
  Table subset{.schema = table.schema,
               .partition = table.partition,
               .values = Matrix(0, table.width(), table.values.view().type),
               .imputed_values = table.imputed_values};
  for (int64_t& start : subset.partition.starts) start = kept.rank(start);
  if (!table.classes.empty()) kept.for_each([&](int64_t row) { subset.classes.push_back(table.classes[row]); });
  if (!table.targets.empty()) kept.for_each([&](int64_t row) { subset.targets.push_back(table.targets[row]); });
  for (const TextColumn& text : table.texts) {
    TextColumn& copy = subset.texts.emplace_back(TextColumn{text.title, text.names_rows});
    kept.for_each([&](int64_t row) { copy.append(text.at(row)); });
  }
  return subset;
}

void gather_rows(const Job& job, const ArrayView& rows, const RowSet& kept, Matrix& out, int64_t first) {
  const int64_t step = rows_per_chunk(rows.width);
  kept.for_each([&](int64_t row) {
    if (first % step == 0) job.poll();
    out.copy_rows(first++, rows.slice(row, 1));
  });
}

Table select_rows(const Job& job, const Table& table, const RowSet& kept) {
  Table subset = select_labels(table, kept);
  const ArrayView& source = table.values.view();
  subset.values = allocate_rows(job, subset.partition.count(), source.width, source.type, "the selected rows");
  gather_rows(job, source, kept.slice(table.partition.first(), source.rows), subset.values, 0);
  return subset;
}

}  // namespace gpualgo::knn
