// Labelled rows, read from a file or copied from a caller's arrays.
//
// Example: this file gives two features, the second of them nominal with the values {"clay", "sand"}.
//   height,soil,kind      values        classes    class_names
//   12,clay,thyme         12    0       1          {"basil", "thyme"}
//   ?,sand,basil          NaN   1       0
//   30,sand,?             (dropped, so dropped_rows is {2})
#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "gpualgo/knn.h"
#include "knn/model/matrix.hpp"
#include "knn/model/rank_partition.hpp"
#include "knn/model/row_set.hpp"

namespace gpualgo::knn {

// Classes and nominal values are numbered below this limit, so that float32 holds their numbers exactly.
inline constexpr int64_t kMostNames = 1 << 24;

struct Feature {
  std::string name;
  int64_t column = 0;  // The file's column. The features that come from one vector cell share a column.
  bool nominal = false;
  std::vector<std::string> values;  // A nominal feature is stored as an index into these.
  std::string unit;                 // A numeric feature's unit in the file, as Cell::unit(). Queries must agree.
};

// What the columns and labels of a table mean.
struct Schema {
  std::vector<Feature> features;  // Empty for plain arrays.
  int64_t file_columns = 0;
  int64_t label_column = -1;
  std::string label_name;
  knn_labels_t labels = KNN_LABELS_NONE;
  int64_t class_count = 0;
  std::vector<std::string> class_names;  // Empty if classes are only numbers.

  // For each feature, 0 if it is numeric, and else its number of values, brought into 1..255. Empty if no feature is
  // nominal.
  std::vector<uint8_t> nominal_flags() const;
};

// A column that is kept as text, for naming or selecting rows. Every rank has all of it.
struct TextColumn {
  std::string title;  // In a file without titles, the column's number from 1.
  bool names_rows = false;
  std::string bytes;  // The text of each row, ended by a zero byte.
  std::vector<int64_t> starts;

  const char* at(int64_t row) const { return bytes.c_str() + starts[row]; }
  void append(std::string_view text) {
    starts.push_back(std::ssize(bytes));
    bytes.append(text).push_back('\0');
  }
};

struct Table {
  Schema schema;
  RankPartition partition;
  Matrix values;  // This rank's shard. NaN stands for a value that a model will impute.
  // Labels are small, so every rank has them all.
  std::vector<int32_t> classes;
  std::vector<double> targets;
  std::vector<TextColumn> texts;      // The column of row names, if there is one, is the first.
  std::vector<int64_t> dropped_rows;  // Row numbers in the file, rising.
  int64_t imputed_values = 0;
  bool is_for_model = false;  // The rows were matched to a model's, so every rank has them all and none is NaN.
  std::vector<std::string> skipped_titles;  // The titles of columns that are neither features nor the label.

  int64_t width() const { return values.view().width; }
  // Null if the rows have no names.
  const TextColumn* row_names() const { return !texts.empty() && texts[0].names_rows ? texts.data() : nullptr; }
  // Writes the file's row number of each row that was kept, over all ranks.
  void write_file_rows(std::span<int64_t> out) const;
};

// Returns the greatest class plus one. Fails on a class that is out of range.
int64_t count_classes(std::span<const int32_t> classes, std::string_view source);

// Copies each rank's own rows and labels into a table. `copy` is a checked copy of the rows, if the caller has made
// one. Collective.
Table table_from_arrays(const Job& job, const ArrayView& rows, const int32_t* classes, const double* targets,
                        std::optional<Matrix> copy = {});

// Copies the rows in `kept`, which covers the rows of all ranks. Each row stays on its rank.
Table select_rows(const Job& job, const Table& table, const RowSet& kept);
// The same without the values. The matrix has the table's width and type, and no rows.
Table select_labels(const Table& table, const RowSet& kept);
// Copies the rows in `kept` into `out`, from its row `first` on.
void gather_rows(const Job& job, const ArrayView& rows, const RowSet& kept, Matrix& out, int64_t first);

}  // namespace gpualgo::knn
