#include "knn/run/changes.hpp"

#include <cstring>
#include <unordered_map>

#include "core/cluster/ranks.hpp"
#include "core/io/text.hpp"

namespace gpualgo::knn {
namespace {

// Ranks that disagreed on the rows would number them differently, and merge wrong answers.
SegmentedModel agreed(const Job& job, SegmentedModel changed) {
  changed.table().partition.require_same_ranks(job);
  if (rank_count(job) == 1) return changed;
  const std::vector<int64_t>& ids = changed.ids().listed;
  const size_t digest = std::hash<std::string_view>()({reinterpret_cast<const char*>(ids.data()), 8 * ids.size()}) ^
                        static_cast<size_t>(changed.ids().next);
  if (std::ranges::count(gather_values(job, digest), digest) != rank_count(job)) {
    fail(GPUALGO_INVALID_ARGUMENT, "the ranks differ in the rows that they add or keep; all must pass the same");
  }
  return changed;
}

bool extends(const std::vector<std::string>& longer, const std::vector<std::string>& shorter) {
  return longer.size() >= shorter.size() && std::equal(shorter.begin(), shorter.end(), longer.begin());
}

// Whether the added rows number their classes and nominal values as the model does.
bool has_same_numbering(const Schema& added, const Schema& known) {
  for (size_t j = 0; j < std::max(added.features.size(), known.features.size()); ++j) {
    const bool is_nominal = j < known.features.size() && known.features[j].nominal;
    if (is_nominal != (j < added.features.size() && added.features[j].nominal)) return false;
    if (is_nominal && !extends(added.features[j].values, known.features[j].values)) return false;
  }
  return added.class_names.empty() || extends(added.class_names, known.class_names);
}

const char* describe(knn_labels_t labels) {
  return labels == KNN_LABELS_CLASSES ? "classes" : labels == KNN_LABELS_TARGETS ? "regression targets" : "no labels";
}

SegmentedModel add_checked(const Job& job, const SegmentedModel& model, const Table& added) {
  const Schema& schema = model.table().schema;
  if (added.values.view().rows == 0) return agreed(job, model);
  if (added.schema.labels != schema.labels) {
    fail(GPUALGO_INVALID_ARGUMENT, "the added rows have {}, but the model has {}", describe(added.schema.labels),
         describe(schema.labels));
  }
  if (!schema.class_names.empty() && added.schema.class_names.empty() &&
      added.schema.class_count > schema.class_count) {
    fail(GPUALGO_INVALID_ARGUMENT, "an added row has the class {}, but the model names only {} classes; add a table",
         added.schema.class_count - 1, schema.class_count);
  }
  for (const TextColumn& text : model.table().texts) {
    if (std::ranges::count(added.texts, text.title, &TextColumn::title) > 0) continue;
    fail(GPUALGO_INVALID_ARGUMENT,
         "the model keeps the column {} for each row, but the added rows lack a column with that title",
         excerpt(text.title));
  }
  return agreed(job, model.add(job, added));
}

}  // namespace

SegmentedModel add_arrays(const Job& job, const SegmentedModel& model, const ArrayView& rows, const int32_t* classes,
                          const double* targets) {
  if (!model.table().schema.nominal_flags().empty()) {
    fail(GPUALGO_INVALID_ARGUMENT, "the model has nominal features, so the added rows must be a table");
  }
  Table added{.partition = RankPartition::whole(rows.rows), .values = copy_finite_rows(job, rows, 0, "rows")};
  if (classes != nullptr) {
    added.classes.assign(classes, classes + rows.rows);
    added.schema.labels = KNN_LABELS_CLASSES;
    added.schema.class_count = count_classes(added.classes, "rows->classes");
  } else if (targets != nullptr) {
    require_finite(job, {targets, rows.rows, 1}, 0, GPUALGO_INVALID_ARGUMENT, "rows->targets");
    added.targets.assign(targets, targets + rows.rows);
    added.schema.labels = KNN_LABELS_TARGETS;
  }
  return add_checked(job, model, added);
}

SegmentedModel add_table(const Job& job, const SegmentedModel& model, const Table& added) {
  if (!added.is_for_model || added.width() != model.table().width() ||
      !has_same_numbering(added.schema, model.table().schema)) {
    fail(GPUALGO_INVALID_ARGUMENT, "the table was not read for this model; name the model in its read options");
  }
  return add_checked(job, model, added);
}

SegmentedModel remove_ids(const Job& job, const SegmentedModel& model, std::span<const int64_t> ids) {
  std::vector<uint64_t> words = RowSet::no_bits(model.rows());
  for (const int64_t id : ids) {
    const std::optional<int64_t> row = model.ids().row_of(id);
    if (!row) fail(GPUALGO_INVALID_ARGUMENT, "the model has no row with the id {}", id);
    RowSet::set_bit(words, *row);
  }
  for (uint64_t& word : words) word = ~word;
  return agreed(job, model.select(job, {model.rows(), std::move(words)}));
}

SegmentedModel remove_named(const Job& job, const SegmentedModel& model, std::span<const std::string_view> names) {
  const TextColumn* const row_names = model.table().row_names();
  if (row_names == nullptr) fail(GPUALGO_INVALID_ARGUMENT, "the model's rows have no names; remove them by id");
  std::unordered_map<std::string_view, bool> is_found;
  for (const std::string_view name : names) is_found[name] = false;
  const RowSet kept = RowSet::where(model.rows(), [&](int64_t row) {
    const auto entry = is_found.find(row_names->at(row));
    if (entry != is_found.end()) entry->second = true;
    return entry == is_found.end();
  });
  for (const std::string_view name : names) {
    if (!is_found[name]) fail(GPUALGO_INVALID_ARGUMENT, "the model has no row named {}", excerpt(name));
  }
  return agreed(job, model.select(job, kept));
}

SegmentedModel select_ids(const Job& job, const SegmentedModel& model, std::span<const uint8_t> bitmap) {
  const RowIds& ids = model.ids();
  if (!ids.listed.empty()) {
    const auto is_allowed = [&](int64_t row) {
      return (bitmap[ids.listed[row] / 8] >> (ids.listed[row] % 8) & 1) != 0;
    };
    return agreed(job, model.select(job, RowSet::where(model.rows(), is_allowed)));
  }
  std::vector<uint64_t> words = RowSet::no_bits(model.rows());
  std::memcpy(words.data(), bitmap.data(), bitmap.size());
  return agreed(job, model.select(job, {model.rows(), std::move(words)}));
}

SegmentedModel select_where(const Job& job, const SegmentedModel& model, std::string_view column,
                            std::string_view value) {
  const Table& table = model.table();
  const Schema& schema = table.schema;
  std::vector<std::string> titles;
  std::ranges::transform(table.texts, std::back_inserter(titles), &TextColumn::title);
  if (!schema.class_names.empty()) {
    titles.push_back(schema.label_name.empty() ? std::to_string(schema.label_column + 1) : schema.label_name);
  }
  auto title = std::ranges::find(titles, column);
  if (title == titles.end()) {
    title = std::ranges::find_if(titles, [&](std::string_view one) { return equal_ignoring_case(one, column); });
  }
  if (title == titles.end()) {
    fail(GPUALGO_INVALID_ARGUMENT,
         "the model does not keep the column {} as text; {}list it in --attributes when fitting", excerpt(column),
         titles.empty() ? "" : formatted("choose {}, or ", excerpts(titles)));
  }
  const int64_t text = title - titles.begin();
  const RowSet kept = RowSet::where(model.rows(), [&](int64_t row) {
    return text < std::ssize(table.texts) ? table.texts[text].at(row) == value
                                          : schema.class_names[table.classes[row]] == value;
  });
  if (kept.count() == 0) fail(GPUALGO_INVALID_ARGUMENT, "no row has {} in column {}", excerpt(value), excerpt(column));
  return agreed(job, model.select(job, kept));
}

}  // namespace gpualgo::knn
