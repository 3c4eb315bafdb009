// Collects the records of a text file into a table.
#pragma once

#include <cmath>
#include <limits>
#include <vector>

#include "knn/formats/columns.hpp"
#include "knn/formats/names.hpp"

namespace gpualgo::knn {

// Grows by rows of a matrix whose length is not known yet, without ever holding them twice.
class GrowingMatrix {
 public:
  GrowingMatrix(const Job& job, int64_t width, gpualgo_type_t type) : job_(job), width_(width), type_(type) {}

  int64_t rows() const { return rows_; }
  // Room for the next row, which counts once it is kept.
  std::byte* next_row(const Place& place) {
    if (room_ == 0) grow(place);
    return next_;
  }
  void keep_row() {
    ++rows_;
    --room_;
    next_ += width_ * real_bytes(type_);
  }
  // Leaves it empty.
  Matrix take(int64_t first, int64_t count);

 private:
  void grow(const Place& place);

  const Job& job_;
  int64_t width_;
  gpualgo_type_t type_;
  std::vector<Matrix> chunks_;
  std::byte* next_ = nullptr;
  int64_t room_ = 0;
  int64_t rows_ = 0;
};

// A record has, for a column: number<Real>() (NaN if it is none), is_missing(), text() and place().
class TableBuilder {
 public:
  TableBuilder(const Input& input, const ReadOptions& options, std::span<const Column> columns);

  const Schema& schema() const { return table_.schema; }

  template <class Record>
  void add(Record& record) {
    std::byte* const row = values_.next_row(record.place(-1));
    missing_in_row_ = 0;
    if (options_.float32) {
      read_features(record, reinterpret_cast<float*>(row));
    } else {
      read_features(record, reinterpret_cast<double*>(row));
    }
    if ((missing_in_row_ > 0 && options_.missing == KNN_MISSING_DROP) || !read_label(record)) {
      require_table_bytes(job_, 8 * std::ssize(table_.dropped_rows), record.place(-1));
      table_.dropped_rows.push_back(values_.rows() + std::ssize(table_.dropped_rows));
      return;
    }
    table_.imputed_values += missing_in_row_;
    values_.keep_row();
  }

  Table finish();

 private:
  template <class Record, class Real>
  void read_features(Record& record, Real* row) {
    for (size_t j = 0; j < table_.schema.features.size(); ++j) {
      const Feature& feature = table_.schema.features[j];
      const int64_t column = feature.column;
      if (!feature.nominal) {
        row[j] = record.template number<Real>(column);
        if (std::isfinite(row[j])) continue;
      }
      if (record.is_missing(column)) {
        note_missing(record.place(column));
        row[j] = std::numeric_limits<Real>::quiet_NaN();
      } else if (feature.nominal) {
        row[j] = static_cast<Real>(dictionaries_[j].add(job_, record.text(column), record.place(column)));
      } else {
        row[j] = not_a_number(record.text(column), record.place(column));
      }
    }
  }

  // False if the row has no label.
  template <class Record>
  bool read_label(Record& record) {
    const int64_t column = table_.schema.label_column;
    if (!options_.wants_labels()) return true;
    if (record.is_missing(column)) {
      note_missing(record.place(column));
      return false;
    }
    if (options_.labels == KNN_LABELS_CLASSES) {
      table_.classes.push_back(classes_.add(job_, record.class_text(column), record.place(column)));
    } else if (const double target = record.template number<double>(column); std::isfinite(target)) {
      table_.targets.push_back(target);
    } else {
      fail_at(record.place(column), GPUALGO_BAD_INPUT, "the regression target {} is not a finite number",
              excerpt(record.text(column)));
    }
    return true;
  }

  void note_missing(const Place& place);
  // Fails, unless `text` is NaN and missing values are allowed.
  float not_a_number(std::string_view text, const Place& place);

  const Job& job_;
  std::string_view file_;
  const ReadOptions& options_;
  Table table_;
  GrowingMatrix values_;
  std::vector<Dictionary> dictionaries_;
  Dictionary classes_;
  bool classes_are_declared_ = false;
  int64_t missing_in_row_ = 0;
};

}  // namespace gpualgo::knn
