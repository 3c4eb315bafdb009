// knn.h: adding, removing and selecting rows.
#include "knn/run/changes.hpp"

#include "capi/knn/handles.hpp"
#include "knn/formats/row_list.hpp"

using namespace gpualgo;
using namespace gpualgo::capi;
using namespace gpualgo::knn;

namespace {

// Gives the caller the model that change(job, the old model) returns.
template <class Change>
gpualgo_status_t make_changed(const gpualgo_context_t* context, const knn_model_t* model, knn_model_t** out_model,
                              const Change& change) {
  return make_handle<Scope::collective>(context, out_model, "out_model", [&](const Job& job) {
    std::optional<SegmentedModel> changed;
    use_rows(job, model, [&](const SegmentedModel& held) { changed = change(job, held); });
    return knn_model{std::move(changed).value()};
  });
}

}  // namespace

gpualgo_status_t knn_model_add(const gpualgo_context_t* context, const knn_model_t* model, const knn_rows_t* rows,
                               knn_model_t** out_model) {
  return make_changed(context, model, out_model, [&](const Job& job, const SegmentedModel& held) {
    const knn_rows_t given = read_rows_for(held, rows, "rows");
    require_one_kind_of_label(given);
    return add_arrays(job, held, view_of(given), given.classes, given.targets);
  });
}

gpualgo_status_t knn_model_add_table(const gpualgo_context_t* context, const knn_model_t* model,
                                     const knn_table_t* table, knn_model_t** out_model) {
  return make_changed(context, model, out_model, [&](const Job& job, const SegmentedModel& held) {
    return add_table(job, held, *required(table, "table").table);
  });
}

gpualgo_status_t knn_model_remove(const gpualgo_context_t* context, const knn_model_t* model, const int64_t* ids,
                                  int64_t count, knn_model_t** out_model) {
  return make_changed(context, model, out_model, [&](const Job& job, const SegmentedModel& held) {
    return remove_ids(job, held, required_span(ids, count, "ids"));
  });
}

gpualgo_status_t knn_model_remove_named(const gpualgo_context_t* context, const knn_model_t* model,
                                        const char* const* names, int64_t count, knn_model_t** out_model) {
  return make_changed(context, model, out_model, [&](const Job& job, const SegmentedModel& held) {
    std::vector<std::string_view> texts;
    for (const char* name : required_span(names, count, "names")) texts.emplace_back(required_text(name, "a name"));
    return remove_named(job, held, texts);
  });
}

gpualgo_status_t knn_model_remove_listed(const gpualgo_context_t* context, const knn_model_t* model, const char* path,
                                         knn_model_t** out_model) {
  return make_changed(context, model, out_model, [&](const Job& job, const SegmentedModel& held) {
    Input input = Input::open(job, required_text(path, "path"));
    const TextColumn* const names = held.table().row_names();
    if (names != nullptr) return remove_named(job, held, read_row_names(input, *names));
    return remove_ids(job, held, read_row_ids(input, held.ids()));
  });
}

gpualgo_status_t knn_model_select(const gpualgo_context_t* context, const knn_model_t* model, const void* bitmap,
                                  int64_t bit_count, knn_model_t** out_model) {
  return make_changed(context, model, out_model, [&](const Job& job, const SegmentedModel& held) {
    if (bit_count != held.ids().next) {
      fail(GPUALGO_INVALID_ARGUMENT,
           "the bitmap has {} entries, but needs one for each id below the model's next_id, {}", bit_count,
           held.ids().next);
    }
    return select_ids(job, held, required_span(static_cast<const uint8_t*>(bitmap), ceil_div(bit_count, 8), "bitmap"));
  });
}

gpualgo_status_t knn_model_select_where(const gpualgo_context_t* context, const knn_model_t* model, const char* column,
                                        const char* value, knn_model_t** out_model) {
  return make_changed(context, model, out_model, [&](const Job& job, const SegmentedModel& held) {
    return select_where(job, held, required_text(column, "column"), required_text(value, "value"));
  });
}
