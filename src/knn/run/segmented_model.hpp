// What a knn_model_t holds: the labels and ids of all rows, and this rank's values in segments. Models that were made
// from each other by adding or removing rows share their segments, and so their indexes.
//
// Example: fitting 1,000 rows gives one segment. Adding 10 gives a second. Removing the row with the id 5 gives the
// first segment a bitmap of its 999 kept rows. The added rows are then the model's rows 999 to 1008.
#pragma once

#include <memory>
#include <span>
#include <vector>

#include "knn/model/row_ids.hpp"
#include "knn/run/indexed_model.hpp"

namespace gpualgo::knn {

struct Segment {
  // The rows of the segment that the model still has.
  struct Kept {
    explicit Kept(RowSet set) : rows(std::move(set)) {}

    RowSet rows;
    Cached<IndexedModel> copy;
  };

  std::shared_ptr<const IndexedModel> all;
  std::shared_ptr<const Kept> kept;  // Null if the model has every row.

  int64_t stored_rows() const { return all->indexed().values.rows; }
  int64_t rows() const { return kept != nullptr ? kept->rows.count() : stored_rows(); }
  // The kept rows alone, copied on first use.
  std::shared_ptr<const IndexedModel> compacted(const Job& job) const;
};

class SegmentedModel {
 public:
  // One segment of the table's rows.
  SegmentedModel(const Job& job, std::shared_ptr<const Table> table, const knn_fit_options_t& options,
                 Transform transform, RowIds ids);
  // Learns the transform from the table. Collective.
  static SegmentedModel fit(const Job& job, std::shared_ptr<const Table> table, const knn_fit_options_t& options);

  // The schema, partition and labels. Its matrix gives the width and type, but only whole_table() is sure to have rows.
  const Table& table() const { return *table_; }
  int64_t rows() const { return table_->partition.total(); }
  const RowIds& ids() const { return ids_; }
  const knn_fit_options_t& options() const { return segments_[0].all->options(); }
  const Transform& transform() const { return segments_[0].all->transform(); }
  // At least one, in the order of the rows. Only a sole segment can be empty.
  std::span<const Segment> segments() const { return segments_; }
  // Whether no row has been added or removed since the model was fitted or loaded.
  bool is_whole() const { return table_ == segments_[0].all->shared_table(); }

  // Matrix::require_intact() for every segment.
  void require_intact(const Job& job) const {
    for (const Segment& segment : segments_) segment.all->table().values.require_intact(job);
  }

  // The table with this rank's values in one matrix on the host. This and whole() copy the rows each time, unless the
  // model is_whole().
  std::shared_ptr<const Table> whole_table(const Job& job) const;
  std::shared_ptr<const IndexedModel> whole(const Job& job) const;

  // `kept` covers the rows of all ranks.
  SegmentedModel select(const Job& job, const RowSet& kept) const;
  // `added` has the same finite rows on every rank, and a schema that extends the model's. It must not be empty.
  SegmentedModel add(const Job& job, const Table& added) const;

 private:
  SegmentedModel(std::shared_ptr<const Table> table, std::vector<Segment> segments, RowIds ids)
      : table_(std::move(table)), segments_(std::move(segments)), ids_(std::move(ids)) {}

  std::shared_ptr<const Table> table_;
  std::vector<Segment> segments_;
  RowIds ids_;
};

}  // namespace gpualgo::knn
