#include "knn/run/segmented_model.hpp"

#include "knn/backends/tuning.hpp"

namespace gpualgo::knn {
namespace {

// A row type that holds the values of both types.
gpualgo_type_t common_type(gpualgo_type_t a, gpualgo_type_t b) {
  if (a == b) return a;
  return a == GPUALGO_FLOAT64 || b == GPUALGO_FLOAT64 ? GPUALGO_FLOAT64 : GPUALGO_FLOAT32;
}

// Copies the kept rows of the segments, as they were before scaling, and then the rows of `more`.
Matrix gather_segments(const Job& job, std::span<const Segment> segments, const ArrayView& more) {
  int64_t count = more.rows;
  for (const Segment& segment : segments) count += segment.rows();
  gpualgo_type_t type = more.type;
  for (const Segment& segment : segments) type = common_type(type, segment.all->table().values.view().type);
  Matrix values = allocate_rows(job, count, more.width, type, "the model's rows");
  int64_t next = 0;
  for (const Segment& segment : segments) {
    const ArrayView& rows = segment.all->on_host(job)->table().values.view();
    gather_rows(job, rows, segment.kept != nullptr ? segment.kept->rows : RowSet::all(rows.rows), values, next);
    next += segment.rows();
  }
  values.copy_rows(next, more);
  return values;
}

// A segment needs no labels, since the model has them all.
std::shared_ptr<IndexedModel> index_rows(const Job& job, Matrix values, const Schema& schema, const Model& like) {
  auto table = std::make_shared<Table>();
  table->schema.features = schema.features;
  table->partition = RankPartition::whole(values.view().rows);
  table->values = std::move(values);
  return std::make_shared<IndexedModel>(job, std::move(table), like.options(), like.transform());
}

void append_labels(Table& table, const Table& added) {
  Schema& schema = table.schema;
  table.partition.starts.back() += added.partition.total();
  table.classes.insert(table.classes.end(), added.classes.begin(), added.classes.end());
  table.targets.insert(table.targets.end(), added.targets.begin(), added.targets.end());
  if (added.schema.class_count > schema.class_count) {
    schema.class_count = added.schema.class_count;
    schema.class_names = added.schema.class_names;
  }
  for (size_t j = 0; j < schema.features.size(); ++j) {
    if (schema.features[j].nominal) schema.features[j].values = added.schema.features[j].values;
  }
  for (TextColumn& text : table.texts) {
    const TextColumn& more = *std::ranges::find(added.texts, text.title, &TextColumn::title);
    for (int64_t row = 0; row < added.partition.total(); ++row) text.append(more.at(row));
  }
}

}  // namespace

std::shared_ptr<const IndexedModel> Segment::compacted(const Job& job) const {
  if (kept == nullptr) return all;
  return kept->copy.get(job, [&] {
    const Table& table = all->table();
    return index_rows(job, gather_segments(job, {this, 1}, table.values.view().slice(0, 0)), table.schema, *all);
  });
}

SegmentedModel::SegmentedModel(const Job& job, std::shared_ptr<const Table> table, const knn_fit_options_t& options,
                               Transform transform, RowIds ids)
    : table_(std::move(table)),
      segments_{{std::make_shared<IndexedModel>(job, table_, options, std::move(transform))}},
      ids_(std::move(ids)) {}

SegmentedModel SegmentedModel::fit(const Job& job, std::shared_ptr<const Table> table,
                                   const knn_fit_options_t& options) {
  RowIds ids{.next = table->partition.total()};
  if (options.file_rows != 0 && !table->dropped_rows.empty()) {
    ids.listed.resize(ids.next);
    table->write_file_rows(ids.listed);
    ids.next += std::ssize(table->dropped_rows);
  }
  Transform transform = learn_transform(job, *table, options.scaling);
  return {job, std::move(table), options, std::move(transform), std::move(ids)};
}

std::shared_ptr<const Table> SegmentedModel::whole_table(const Job& job) const {
  if (is_whole()) return segments_[0].all->on_host(job)->shared_table();
  auto table = std::make_shared<Table>(select_labels(*table_, RowSet::all(rows())));
  table->values = gather_segments(job, segments_, table_->values.view());
  return table;
}

std::shared_ptr<const IndexedModel> SegmentedModel::whole(const Job& job) const {
  if (is_whole()) return segments_[0].all->on_host(job);
  return std::make_shared<IndexedModel>(job, whole_table(job), options(), transform());
}

SegmentedModel SegmentedModel::select(const Job& job, const RowSet& kept) const {
  if (kept.count() == 0) fail(GPUALGO_INVALID_ARGUMENT, "no row would remain, but a model needs a row");
  if (kept.count() == rows()) return *this;
  RowIds ids{.next = ids_.next};
  ids.listed.reserve(kept.count());
  kept.for_each([&](int64_t row) { ids.listed.push_back(ids_.id_of(row)); });

  std::vector<Segment> segments;
  int64_t first = table_->partition.first();
  for (const Segment& segment : segments_) {
    RowSet staying = kept.slice(first, segment.rows());
    first += segment.rows();
    if (staying.count() == 0) continue;
    if (staying.count() == segment.rows()) {
      segments.push_back(segment);
    } else {
      if (segment.kept != nullptr) staying = segment.kept->rows.subset(staying);
      segments.push_back({segment.all, std::make_shared<Segment::Kept>(std::move(staying))});
    }
  }
  auto table = std::make_shared<Table>(select_labels(*table_, kept));
  if (segments.empty()) {
    segments.push_back(
        {index_rows(job, gather_segments(job, {}, table->values.view()), table->schema, *segments_[0].all)});
  }
  return {std::move(table), std::move(segments), std::move(ids)};
}

SegmentedModel SegmentedModel::add(const Job& job, const Table& added) const {
  const ArrayView& values = added.values.view();
  RowIds ids = ids_;
  for (int64_t i = 0; i < values.rows && !ids.listed.empty(); ++i) ids.listed.push_back(ids.next + i);
  ids.next += values.rows;
  auto table = std::make_shared<Table>(select_labels(*table_, RowSet::all(rows())));
  table->values = Matrix(0, values.width, common_type(values.type, table_->values.view().type));
  append_labels(*table, added);

  std::vector<Segment> segments = segments_;
  if (table->partition.rank == table->partition.ranks() - 1) {
    // Merging segments of like size keeps their number logarithmic, and frees the rows that were removed from them.
    size_t staying = segments.size();
    for (int64_t merged = values.rows; staying > 0 && segments[staying - 1].rows() <= kSegmentGrowth * merged;) {
      merged += segments[--staying].rows();
    }
    Matrix merged = gather_segments(job, std::span(segments).subspan(staying), values);
    segments.resize(staying);
    segments.push_back({index_rows(job, std::move(merged), table->schema, *segments_[0].all)});
  }
  return {std::move(table), std::move(segments), std::move(ids)};
}

}  // namespace gpualgo::knn
