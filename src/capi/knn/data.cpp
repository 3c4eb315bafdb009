// knn.h: making and describing tables and models.
#include "capi/knn/handles.hpp"
#include "knn/formats/model_file.hpp"
#include "knn/formats/read.hpp"
#include "knn/formats/vector_file.hpp"
#include "knn/run/backend_choice.hpp"

using namespace gpualgo;
using namespace gpualgo::capi;
using namespace gpualgo::knn;

namespace {

knn_table table_from(Input input, const knn_read_options_t* given) {
  const knn_read_options_t options = read_options(given, "options");
  require_between(options.format, KNN_FORMAT_DETECT, KNN_FORMAT_IBIN, "options->format");
  require_between(options.labels, KNN_LABELS_CLASSES, KNN_LABELS_SKIPPED_IF_ANY, "options->labels");
  require_between(options.missing, KNN_MISSING_REFUSE, KNN_MISSING_DROP, "options->missing");
  require_between(options.titles, KNN_TITLES_DETECT, KNN_TITLES_ABSENT, "options->titles");
  require_between(options.date_order, KNN_DATE_ORDER_DETECT, KNN_DATE_ORDER_MONTH_FIRST, "options->date_order");
  if (options.decimal_mark != 0 && options.decimal_mark != '.' && options.decimal_mark != ',') {
    fail(GPUALGO_INVALID_ARGUMENT, "options->decimal_mark is {}, but must be 0, '.' or ','", options.decimal_mark);
  }
  ReadOptions settings{options};
  if (options.model != nullptr) {
    settings.training = &options.model->model.table();
    settings.fills = [&job = input.job(), handle = options.model] {
      std::vector<double> fills;
      use_rows(job, handle, [&](const SegmentedModel& model) {
        fills = model.transform().imputes() ? model.transform().fills : typical_values(job, *model.whole_table(job));
      });
      return fills;
    };
  }
  return {std::make_shared<Table>(read_table(input, settings))};
}

knn_fit_options_t read_fit_options(const Job& job, const knn_fit_options_t* given) {
  const knn_fit_options_t options = read_options(given, "options");
  require_between(options.metric, KNN_METRIC_EUCLIDEAN, kLastMetric, "options->metric");
  require_between(options.scaling, KNN_SCALING_NONE, KNN_SCALING_STANDARD, "options->scaling");
  require_backend(job);
  const auto same = [&](const knn_fit_options_t& other) {
    return other.metric == options.metric && other.scaling == options.scaling &&
           (other.file_rows != 0) == (options.file_rows != 0);
  };
  if (!std::ranges::all_of(gather_values(job, options), same)) {
    fail(GPUALGO_INVALID_ARGUMENT, "the ranks differ in their metric or scaling");
  }
  return options;
}

knn_model prepared(const Job& job, SegmentedModel model) {
  model.segments()[0].all->prepare(job);
  return {std::move(model)};
}

knn_model model_from(const Job& job, SavedModel saved) {
  SegmentedModel model(job, saved.table, saved.options, saved.transform, std::move(saved.ids));
  return saved.table->values.is_mapped() ? knn_model{std::move(model)} : prepared(job, std::move(model));
}

SavedModel to_save(const Job& job, const knn_model_t* handle) {
  SavedModel saved;
  use_rows(job, handle, [&](const SegmentedModel& model) {
    saved.table = model.whole_table(job);
    saved.options = model.options();
    saved.transform = model.transform();
    saved.ids = model.ids();
  });
  return saved;
}

const char* class_name(const Table& table, int64_t index) {
  const std::vector<std::string>& names = table.schema.class_names;
  return index >= 0 && index < std::ssize(names) ? names[index].c_str() : nullptr;
}

const char* text_or_null(const std::string& name) { return name.empty() ? nullptr : name.c_str(); }

const char* feature_name(const Table& table, int64_t index) {
  const std::vector<Feature>& features = table.schema.features;
  return index >= 0 && index < std::ssize(features) ? text_or_null(features[index].name) : nullptr;
}

}  // namespace

gpualgo_status_t knn_table_read(const gpualgo_context_t* context, const char* path, const knn_read_options_t* options,
                                knn_table_t** out_table) {
  return make_handle<Scope::collective>(context, out_table, "out_table", [&](const Job& job) {
    const knn_format_t format = read_options(options, "options").format;
    return table_from(open_table(job, required_text(path, "path"), format), options);
  });
}

gpualgo_status_t knn_table_parse(const gpualgo_context_t* context, const void* bytes, int64_t byte_count,
                                 const knn_read_options_t* options, knn_table_t** out_table) {
  return make_handle<Scope::collective>(context, out_table, "out_table", [&](const Job& job) {
    const bool is_raw = holds_vectors(read_options(options, "options").format);
    return table_from(memory_input(job, bytes, byte_count, is_raw), options);
  });
}

void knn_table_destroy(knn_table_t* table) { delete table; }

gpualgo_status_t knn_table_get_info(const knn_table_t* table, knn_table_info_t* info) {
  return guarded([&] {
    const Table& held = *required(table, "table").table;
    write_struct(info,
                 {.rows = held.partition.total(),
                  .features = held.width(),
                  .nominal_features = std::ranges::count_if(held.schema.features, &Feature::nominal),
                  .classes = held.schema.class_count,
                  .dropped_rows = std::ssize(held.dropped_rows),
                  .imputed_values = held.imputed_values,
                  .type = held.values.view().type,
                  .labels = held.schema.labels,
                  .skipped_columns = std::ssize(held.skipped_titles)},
                 "info");
  });
}

gpualgo_status_t knn_table_get_rows(const knn_table_t* table, knn_rows_t* rows) {
  return guarded([&] {
    const Table& held = *required(table, "table").table;
    const ArrayView& values = held.values.view();
    write_struct(rows,
                 {.values = values.data,
                  .count = values.rows,
                  .width = values.width,
                  .type = values.type,
                  .classes = held.classes.empty() ? nullptr : held.classes.data() + held.partition.first(),
                  .targets = held.targets.empty() ? nullptr : held.targets.data() + held.partition.first()},
                 "rows");
  });
}

gpualgo_status_t knn_table_get_dropped_rows(const knn_table_t* table, int64_t* out_rows) {
  return guarded([&] {
    const std::vector<int64_t>& dropped = required(table, "table").table->dropped_rows;
    std::ranges::copy(dropped, required_span(out_rows, std::ssize(dropped), "out_rows").begin());
  });
}

gpualgo_status_t knn_table_get_file_rows(const knn_table_t* table, int64_t* out_rows) {
  return guarded([&] {
    const Table& held = *required(table, "table").table;
    held.write_file_rows(required_span(out_rows, held.partition.total(), "out_rows"));
  });
}

const char* knn_table_class_name(const knn_table_t* table, int64_t index) {
  return table != nullptr ? class_name(*table->table, index) : nullptr;
}

const char* knn_table_feature_name(const knn_table_t* table, int64_t index) {
  return table != nullptr ? feature_name(*table->table, index) : nullptr;
}

const char* knn_table_label_name(const knn_table_t* table) {
  return table != nullptr ? text_or_null(table->table->schema.label_name) : nullptr;
}

const char* knn_table_skipped_name(const knn_table_t* table, int64_t index) {
  if (table == nullptr || index < 0 || index >= std::ssize(table->table->skipped_titles)) return nullptr;
  return text_or_null(table->table->skipped_titles[index]);
}

const char* knn_table_row_name(const knn_table_t* table, int64_t row) {
  const TextColumn* const names = table != nullptr ? table->table->row_names() : nullptr;
  return names != nullptr && row >= 0 && row < std::ssize(names->starts) ? names->at(row) : nullptr;
}

gpualgo_status_t knn_model_fit(const gpualgo_context_t* context, const knn_rows_t* rows,
                               const knn_fit_options_t* options, knn_model_t** out_model) {
  return make_handle<Scope::collective>(context, out_model, "out_model", [&](const Job& job) {
    const knn_rows_t given = read_rows(rows, "rows");
    require_one_kind_of_label(given);
    const knn_fit_options_t settings = read_fit_options(job, options);
    const auto table = std::make_shared<Table>(table_from_arrays(job, view_of(given), given.classes, given.targets,
                                                                 keep_on_device(job, view_of(given), settings)));
    return prepared(job, SegmentedModel::fit(job, table, settings));
  });
}

gpualgo_status_t knn_model_fit_table(const gpualgo_context_t* context, const knn_table_t* table,
                                     const knn_fit_options_t* options, knn_model_t** out_model) {
  return make_handle<Scope::collective>(context, out_model, "out_model", [&](const Job& job) {
    required(table, "table").table->partition.require_same_ranks(job);
    return prepared(job, SegmentedModel::fit(job, table->table, read_fit_options(job, options)));
  });
}

gpualgo_status_t knn_model_save(const gpualgo_context_t* context, const knn_model_t* model, const char* path) {
  return run_job<Scope::collective>(
      context, [&](const Job& job) { save_model(job, to_save(job, model), required_text(path, "path")); });
}

gpualgo_status_t knn_model_serialize(const gpualgo_context_t* context, const knn_model_t* model, void* out_bytes,
                                     int64_t capacity, int64_t* out_size) {
  return run_job<Scope::collective>(context, [&](const Job& job) {
    const auto room = required_span(static_cast<char*>(out_bytes), capacity, "out_bytes");
    int64_t& size = required(out_size, "out_size");
    size = serialize_model(job, to_save(job, model), room);
    if (capacity > 0) require_between(capacity, size, kInt64Max, "capacity");
  });
}

gpualgo_status_t knn_model_load(const gpualgo_context_t* context, const char* path, knn_model_t** out_model) {
  return make_handle<Scope::collective>(context, out_model, "out_model", [&](const Job& job) {
    require_backend(job);
    return model_from(job, load_model(job, required_text(path, "path")));
  });
}

gpualgo_status_t knn_model_parse(const gpualgo_context_t* context, const void* bytes, int64_t byte_count,
                                 knn_model_t** out_model) {
  return make_handle<Scope::collective>(context, out_model, "out_model", [&](const Job& job) {
    require_backend(job);
    return model_from(job, parse_model(memory_input(job, bytes, byte_count)));
  });
}

void knn_model_destroy(knn_model_t* model) { delete model; }

gpualgo_status_t knn_model_get_info(const knn_model_t* model, knn_model_info_t* info) {
  return guarded([&] {
    const SegmentedModel& held = required(model, "model").model;
    write_struct(info,
                 {.rows = held.table().partition.total(),
                  .features = held.table().width(),
                  .classes = held.table().schema.class_count,
                  .type = held.table().values.view().type,
                  .labels = held.table().schema.labels,
                  .metric = held.options().metric,
                  .scaling = held.options().scaling,
                  .next_id = held.ids().next},
                 "info");
  });
}

const char* knn_model_class_name(const knn_model_t* model, int64_t index) {
  return model != nullptr ? class_name(model->model.table(), index) : nullptr;
}

const char* knn_model_feature_name(const knn_model_t* model, int64_t index) {
  return model != nullptr ? feature_name(model->model.table(), index) : nullptr;
}

const char* knn_model_row_name(const knn_model_t* model, int64_t id) {
  const TextColumn* const names = model != nullptr ? model->model.table().row_names() : nullptr;
  const std::optional<int64_t> row = names != nullptr ? model->model.ids().row_of(id) : std::nullopt;
  return row ? names->at(*row) : nullptr;
}

gpualgo_status_t knn_model_get_ids(const knn_model_t* model, int64_t* out_ids) {
  return guarded([&] {
    const SegmentedModel& held = required(model, "model").model;
    const std::span<int64_t> ids = required_span(out_ids, held.rows(), "out_ids");
    for (int64_t row = 0; row < held.rows(); ++row) ids[row] = held.ids().id_of(row);
  });
}
