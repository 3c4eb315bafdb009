// Which columns of a text file are features, and which is the label.
#pragma once

#include <functional>
#include <map>
#include <string>
#include <vector>

#include "core/table/column_profile.hpp"
#include "knn/formats/read.hpp"

namespace gpualgo::knn {

// What a file says of a column, or what its first rows suggest.
struct Column {
  std::string title;
  bool nominal = false;
  std::vector<std::string> declared_values;
  std::string unit;           // See Feature.
  int64_t vector_width = 0;   // Not 0 if each cell is a list of that many numbers.
  bool starts_empty = false;  // The sampled rows have no value here, so the column's kind is not known yet.
};

// The columns of a CSV or ARFF file.
struct TextColumns {
  std::string_view file;
  std::vector<Column> list;
  std::function<std::vector<const Cell*>(int64_t column)> sample;  // A column's cells in the first rows.

  int64_t size() const { return std::ssize(list); }
  bool has_titles() const;
  // Finds a column by its title, or by its number counted from 1.
  int64_t find(std::string_view name) const;
  // A flag for each column that a comma-separated list names. The list may be null.
  std::vector<bool> find_all(const char* names) const;
  // Whether the column holds row names or identifiers.
  bool names_rows(int64_t column) const;
  // The column's title, or its number from 1 if it has none.
  std::string name(int64_t column) const;
  // For messages: `column "wing"`, or `column 3` if it has no title.
  std::string describe(int64_t column) const;
};

// Finds titles exactly, or else in any letter case and without "#" or quotes around.
class TitleIndex {
 public:
  explicit TitleIndex(const TextColumns& columns);
  // Gives -1 unless one column alone has the title.
  int64_t find(const std::string& title) const;

 private:
  std::map<std::string, int64_t> exact_, folded_;
};

// These two fill in a schema except for its classes. A column of vectors is still one feature, until expand_vectors().
Schema plan_training_columns(const Job& job, const TextColumns& columns, const ReadOptions& options);
// The features of queries are the training features, found by title or else by position.
Schema plan_query_columns(const TextColumns& columns, const ReadOptions& options);

// A column to keep as text.
struct TextSource {
  int64_t column;
  bool names_rows;
  std::string title;  // As the model spells it, if there is one.
};
// The columns that the options name, or else those of the model's that the file has. Row names come first.
std::vector<TextSource> plan_texts(const TextColumns& columns, const ReadOptions& options);

// Turns the feature of each vector column into one for each element, named "title[0]" and so on.
void expand_vectors(const TextColumns& columns, Schema& schema);

}  // namespace gpualgo::knn
