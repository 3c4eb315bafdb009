// gpualgo knn add and gpualgo knn remove.
#include "cli/command.hpp"
#include "cli/knn/inputs.hpp"
#include "cli/output.hpp"

namespace cli::knn {
namespace {

Model load_to_change(RunContext& context, const Settings& settings) {
  if (!settings.output && (settings.model == "-" || settings.model.ends_with(".gz"))) {
    throw UsageError("a model from standard input or a compressed file cannot be replaced; give -o FILE");
  }
  Model model;
  check(knn_model_load(context, settings.model.c_str(), model.out()));
  return model;
}

void save_changed(RunContext& context, const Settings& settings, const Model& before, const Model& after) {
  const std::string path = settings.output.value_or(settings.model);
  check(knn_model_save(context, after, path.c_str()));
  const knn_model_info_t info = info_of(after);
  const int64_t added = info.next_id - info_of(before).next_id;
  const int64_t removed = info_of(before).rows + added - info.rows;
  if (context.json()) {
    Json json;
    json.begin_object().field("rows", info.rows).field("added", added).field("removed", removed);
    json.field("next_id", info.next_id).end_object();
  } else if (added > 0) {
    print("{}: added {}, numbered from {}; it now has {}\n", printable(path), count_rows(added), info.next_id - added,
          info.rows);
  } else {
    print("{}: removed {}; it now has {}\n", printable(path), count_rows(removed), info.rows);
  }
}

}  // namespace

void run_add(RunContext& context, const Settings& settings) {
  const Model model = load_to_change(context, settings);
  const Table table = Table::read(context, settings, KNN_LABELS_DETECT, model);
  if (info_of(model).labels != KNN_LABELS_NONE) table.require_labels("--labels");
  Model changed;
  check(knn_model_add_table(context, model, table, changed.out()));
  save_changed(context, settings, model, changed);
}

void run_remove(RunContext& context, const Settings& settings) {
  context.require_readable_by_all(settings.data);
  const Model model = load_to_change(context, settings);
  Model changed;
  check(knn_model_remove_listed(context, model, settings.data.c_str(), changed.out()));
  save_changed(context, settings, model, changed);
}

}  // namespace cli::knn
