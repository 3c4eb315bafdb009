// Rows from a .npy file or a file of vectors.
#include <algorithm>
#include <cmath>

#include "core/cluster/ranks.hpp"
#include "core/io/npy.hpp"
#include "knn/formats/label_file.hpp"
#include "knn/formats/vector_file.hpp"

namespace gpualgo::knn {
namespace {

void check_array(const Input& input, const ReadOptions& options, int64_t rows, int64_t width) {
  const Place file{input.name()};
  if (rows == 0 || width == 0) fail_at(file, GPUALGO_BAD_INPUT, "the file has no rows of data");
  if ((options.label_column != nullptr && options.labels_path == nullptr) || lists_any(options.skipped_columns) ||
      lists_any(options.nominal_columns) || options.id_column != nullptr || lists_any(options.attribute_columns)) {
    fail_at(file, GPUALGO_INVALID_ARGUMENT,
            "every column of an array is a numeric feature; give labels by --labels FILE");
  }
  if (options.training == nullptr) return;
  if (width != options.training->width()) {
    fail_at(file, GPUALGO_BAD_INPUT, "the rows have {} features, but the training rows have {}", width,
            options.training->width());
  }
  if (!options.training->schema.nominal_flags().empty()) {
    fail_at(file, GPUALGO_BAD_INPUT, "the training rows have nominal features, so queries must be CSV or ARFF");
  }
}

// In an array, NaN is a missing value. Counts the values to impute, or drops their rows.
Table settle_missing_values(const Input& source, const ReadOptions& options, Table table) {
  const Job& job = source.job();
  const std::vector<int64_t> mine = find_nan_rows(job, table.values.view(), table.partition.first(), source.name());
  const auto shards = table.partition.ranks() > 1 ? gather_arrays<int64_t>(job, mine) : std::vector(1, mine);
  for (const std::vector<int64_t>& shard : shards) table.imputed_values += std::ssize(shard);
  if (table.imputed_values == 0) return table;
  if (options.missing == KNN_MISSING_IMPUTE) {
    if (table.values.view().type != GPUALGO_FLOAT16) return table;
    // A mean would lose too much in 16 bits.
    Matrix wide = allocate_rows(job, table.partition.count(), table.width(), GPUALGO_FLOAT32, source.name());
    wide.copy_rows(0, table.values.view());
    table.values = std::move(wide);
    return table;
  }
  std::vector<bool> is_dropped(table.partition.total());
  for (const std::vector<int64_t>& shard : shards) {
    for (const int64_t row : shard) is_dropped[row] = true;
  }
  table.imputed_values = 0;
  Table kept =
      select_rows(job, table, RowSet::where(table.partition.total(), [&](int64_t row) { return !is_dropped[row]; }));
  if (kept.partition.total() == 0) fail_at({source.name()}, GPUALGO_BAD_INPUT, "every row has a missing value");
  for (int64_t row = 0; row < table.partition.total(); ++row) {
    if (is_dropped[row]) kept.dropped_rows.push_back(row);
  }
  return kept;
}

Table finish_table(const Input& source, const ReadOptions& options, const RankPartition& partition, Matrix values) {
  if (options.missing == KNN_MISSING_REFUSE)
    require_finite(source.job(), values.view(), partition.first(), GPUALGO_BAD_INPUT, source.name());
  Table table{.partition = partition, .values = std::move(values)};
  if (options.labels_path != nullptr && options.wants_labels()) read_label_file(source.job(), options, table);
  return options.missing == KNN_MISSING_REFUSE ? std::move(table)
                                               : settle_missing_values(source, options, std::move(table));
}

gpualgo_type_t stored_type(const ArrayLayout& layout, const ReadOptions& options) {
  if (options.float32 != 0) return GPUALGO_FLOAT32;
  if (options.keep_type != 0 && layout.element_bytes == 1) return layout.type();
  if (options.keep_type != 0 && layout.element_bytes == 2 && layout.kind == 'f') return GPUALGO_FLOAT16;
  return layout.element_bytes <= (layout.kind == 'f' ? 4 : 2) ? GPUALGO_FLOAT32 : GPUALGO_FLOAT64;
}

}  // namespace

Table read_npy(Input& input, const ReadOptions& options) {
  ArrayReader reader(input, read_npy_header(input));
  const ArrayLayout& layout = reader.layout();
  check_array(input, options, layout.rows(), layout.row_size());
  const gpualgo_type_t type = stored_type(layout, options);
  const RankPartition partition = options.partition(input.job(), layout.rows());
  Matrix values = allocate_rows(input.job(), partition.count(), layout.row_size(), type, input.name());
  reader.read_rows(partition.first(), partition.count(), type, values.row_start(0));
  return finish_table(input, options, partition, std::move(values));
}

Table read_vectors(Input& input, knn_format_t format, const ReadOptions& options) {
  VectorReader reader(input, format, options.float32 != 0);
  check_array(input, options, 1, reader.width());
  if (const std::optional<int64_t> rows = reader.rows()) {
    const RankPartition partition = options.partition(input.job(), *rows);
    if (partition.count() > 0) reader.skip(partition.first());
    return finish_table(input, options, partition, reader.read(partition.count()));
  }
  Matrix values = reader.read(kInt64Max);
  const RankPartition partition = options.partition(input.job(), values.view().rows);
  if (partition.ranks() == 1) return finish_table(input, options, partition, std::move(values));
  Matrix shard(partition.count(), reader.width(), reader.type());
  shard.copy_rows(0, values.view().slice(partition.first(), partition.count()));
  return finish_table(input, options, partition, std::move(shard));
}

}  // namespace gpualgo::knn
