// knn.h: queries and evaluation.
#include "capi/knn/handles.hpp"
#include "knn/formats/read.hpp"
#include "knn/run/file_search.hpp"

using namespace gpualgo;
using namespace gpualgo::capi;
using namespace gpualgo::knn;

namespace {

constexpr int64_t kMostThreadsPerBlock = 1024;

knn_query_options_t read_query_options(const knn_query_options_t* given) {
  const knn_query_options_t options = read_options(given, "options");
  require_between(options.weights, KNN_WEIGHTS_UNIFORM, KNN_WEIGHTS_DISTANCE, "options->weights");
  require_between(options.ties, KNN_TIES_FIRST_CLASS, KNN_TIES_NEAREST, "options->ties");
  require_between(options.strategy, KNN_STRATEGY_TUNED, KNN_STRATEGY_COLUMN, "options->strategy");
  require_between(options.threads_per_block, 0, kMostThreadsPerBlock, "options->threads_per_block");
  require_memory_kind(options.output_memory, "options->output_memory");
  return options;
}

// Runs body(stats), and fills in the report.
template <class Body>
void run_reported(knn_report_t* report, const Body& body) {
  const Stopwatch stopwatch;
  if (report != nullptr) known_bytes(*report, "report");
  SearchStats stats;
  body(stats);
  if (report == nullptr) return;
  write_struct(report,
               {.seconds = stopwatch.seconds(),
                .exact_distances = stats.exact_distances,
                .exhaustive_queries = stats.exhaustive_queries,
                .backend = stats.backend,
                .shards = static_cast<int32_t>(std::min<int64_t>(stats.shards, INT32_MAX))},
               "report");
}

// Checks the arguments that all queries of a model share, runs body(call), and fills in the report.
template <class Body>
void run_query(const Job& job, const knn_model_t* model, const knn_query_options_t* given, knn_report_t* report,
               const Body& body) {
  const knn_query_options_t options = read_query_options(given);
  run_reported(report, [&](SearchStats& stats) {
    use_rows(job, model, [&](const SegmentedModel& held) { body(QueryCall{job, held, options, stats}); });
  });
}

Queries read_queries(const QueryCall& call, const knn_rows_t* given) {
  if (given == nullptr) return Queries::training_rows(call.job, call.model);
  return {view_of(read_rows_for(call.model, given, "queries"))};
}

std::span<const int64_t> read_k_values(const int64_t* k_values, int64_t k_count) {
  require_between(k_count, 1, kInt64Max, "k_count");
  return required_span(k_values, k_count, "k_values");
}

const Evaluation& scored(const knn_evaluation_t* handle, int64_t index) {
  const Evaluation& evaluation = required(handle, "evaluation").evaluation;
  require_between(index, 0, std::ssize(evaluation.k_values) - 1, "index");
  return evaluation;
}

const Evaluation& scored(const knn_evaluation_t* handle, int64_t index, knn_labels_t kind) {
  const Evaluation& evaluation = scored(handle, index);
  if (evaluation.kind != kind) {
    fail(GPUALGO_INVALID_ARGUMENT, "the evaluation is not of a {}",
         kind == KNN_LABELS_CLASSES ? "classification" : "regression");
  }
  return evaluation;
}

}  // namespace

gpualgo_status_t knn_model_search(const gpualgo_context_t* context, const knn_model_t* model, const knn_rows_t* queries,
                                  int64_t k, const knn_query_options_t* options, int64_t* out_rows,
                                  double* out_distances, knn_report_t* report) {
  return run_job<Scope::collective>(context, [&](const Job& job) {
    run_query(job, model, options, report, [&](const QueryCall& call) {
      write_neighbors(call, read_queries(call, queries), k, out_rows, out_distances);
    });
  });
}

gpualgo_status_t knn_search_file(const gpualgo_context_t* context, const char* path, knn_format_t format,
                                 knn_metric_t metric, const knn_rows_t* queries, int64_t k, int64_t* out_rows,
                                 double* out_distances, knn_report_t* report) {
  return run_job<Scope::collective>(context, [&](const Job& job) {
    require_between(format, KNN_FORMAT_DETECT, KNN_FORMAT_IBIN, "format");
    require_between(metric, KNN_METRIC_EUCLIDEAN, kLastMetric, "metric");
    const ArrayView values = view_of(read_rows(queries, "queries"));
    const knn_format_t known = format != KNN_FORMAT_DETECT ? format : vector_format_of(required_text(path, "path"));
    if (!holds_vectors(known)) {
      fail_at({required_text(path, "path")}, GPUALGO_UNSUPPORTED,
              "only .fvecs, .bvecs, .ivecs, .fbin, .u8bin, .i8bin and .ibin files can be searched a shard at a time");
    }
    run_reported(report, [&](SearchStats& stats) {
      Input input = open_table(job, required_text(path, "path"), known);
      VectorReader file(input, known);
      search_file(job, file, metric, values, k, stats, out_rows, out_distances);
    });
  });
}

gpualgo_status_t knn_model_search_radius(const gpualgo_context_t* context, const knn_model_t* model,
                                         const knn_rows_t* queries, double radius, const knn_query_options_t* options,
                                         knn_lists_t** out_lists, knn_report_t* report) {
  return make_handle<Scope::collective>(context, out_lists, "out_lists", [&](const Job& job) {
    knn_lists made;
    run_query(job, model, options, report,
              [&](const QueryCall& call) { made.lists = find_within(call, read_queries(call, queries), radius); });
    return made;
  });
}

gpualgo_status_t knn_model_count_radius(const gpualgo_context_t* context, const knn_model_t* model,
                                        const knn_rows_t* queries, double radius, const knn_query_options_t* options,
                                        int64_t* out_counts, knn_report_t* report) {
  return run_job<Scope::collective>(context, [&](const Job& job) {
    run_query(job, model, options, report, [&](const QueryCall& call) {
      write_counts_within(call, read_queries(call, queries), radius, out_counts);
    });
  });
}

gpualgo_status_t knn_lists_get_offsets(const knn_lists_t* lists, int64_t* out_offsets) {
  return guarded(
      [&] { std::ranges::copy(required(lists, "lists").lists.offsets, &required(out_offsets, "out_offsets")); });
}

gpualgo_status_t knn_lists_get_neighbors(const knn_lists_t* lists, int64_t* out_rows, double* out_distances) {
  return guarded([&] {
    for (const HostBuffer<Neighbor>& batch : required(lists, "lists").lists.batches) {
      if (out_rows != nullptr) out_rows = std::ranges::transform(batch.span(), out_rows, &Neighbor::row).out;
      if (out_distances != nullptr)
        out_distances = std::ranges::transform(batch.span(), out_distances, &Neighbor::key).out;
    }
  });
}

void knn_lists_destroy(knn_lists_t* lists) { delete lists; }

gpualgo_status_t knn_model_classify(const gpualgo_context_t* context, const knn_model_t* model,
                                    const knn_rows_t* queries, int64_t k, const knn_query_options_t* options,
                                    int32_t* out_classes, double* out_probabilities, knn_report_t* report) {
  return run_job<Scope::collective>(context, [&](const Job& job) {
    run_query(job, model, options, report, [&](const QueryCall& call) {
      write_classes(call, read_queries(call, queries), k, out_classes, out_probabilities);
    });
  });
}

gpualgo_status_t knn_model_regress(const gpualgo_context_t* context, const knn_model_t* model,
                                   const knn_rows_t* queries, int64_t k, const knn_query_options_t* options,
                                   double* out_values, knn_report_t* report) {
  return run_job<Scope::collective>(context, [&](const Job& job) {
    run_query(job, model, options, report,
              [&](const QueryCall& call) { write_values(call, read_queries(call, queries), k, out_values); });
  });
}

gpualgo_status_t knn_model_evaluate(const gpualgo_context_t* context, const knn_model_t* model, const knn_rows_t* test,
                                    const int64_t* k_values, int64_t k_count, const knn_query_options_t* options,
                                    knn_evaluation_t** out_evaluation, knn_report_t* report) {
  return make_handle<Scope::collective>(context, out_evaluation, "out_evaluation", [&](const Job& job) {
    knn_evaluation made;
    run_query(job, model, options, report, [&](const QueryCall& call) {
      const std::span<const int64_t> each_k = read_k_values(k_values, k_count);
      if (test == nullptr) {
        made.evaluation = leave_one_out(call, each_k);
      } else {
        const knn_rows_t rows = read_rows_for(call.model, test, "test");
        made.evaluation = evaluate_on(call, view_of(rows), rows.classes, rows.targets, each_k);
      }
    });
    return made;
  });
}

gpualgo_status_t knn_model_cross_validate(const gpualgo_context_t* context, const knn_model_t* model, int64_t folds,
                                          int64_t seed, const int64_t* k_values, int64_t k_count,
                                          const knn_query_options_t* options, knn_evaluation_t** out_evaluation,
                                          knn_report_t* report) {
  return make_handle<Scope::collective>(context, out_evaluation, "out_evaluation", [&](const Job& job) {
    knn_evaluation made;
    run_query(job, model, options, report, [&](const QueryCall& call) {
      made.evaluation = cross_validate(call, folds, static_cast<uint64_t>(seed), read_k_values(k_values, k_count));
    });
    return made;
  });
}

void knn_evaluation_destroy(knn_evaluation_t* evaluation) { delete evaluation; }

gpualgo_status_t knn_evaluation_get_score(const knn_evaluation_t* evaluation, int64_t index, knn_score_t* score) {
  return guarded([&] { write_struct(score, scored(evaluation, index).score(index), "score"); });
}

gpualgo_status_t knn_evaluation_get_confusion(const knn_evaluation_t* evaluation, int64_t index, int64_t* out_counts) {
  return guarded(
      [&] { scored(evaluation, index, KNN_LABELS_CLASSES).confusion(index, &required(out_counts, "out_counts")); });
}

gpualgo_status_t knn_evaluation_get_class_scores(const knn_evaluation_t* evaluation, int64_t index,
                                                 double* out_precision, double* out_recall) {
  return guarded([&] { scored(evaluation, index, KNN_LABELS_CLASSES).class_scores(index, out_precision, out_recall); });
}

gpualgo_status_t knn_evaluation_get_classes(const knn_evaluation_t* evaluation, int64_t index, int32_t* out_classes) {
  return guarded([&] {
    const Labels& predicted = scored(evaluation, index, KNN_LABELS_CLASSES).predicted[index];
    std::ranges::copy(predicted.classes, &required(out_classes, "out_classes"));
  });
}

gpualgo_status_t knn_evaluation_get_values(const knn_evaluation_t* evaluation, int64_t index, double* out_values) {
  return guarded([&] {
    const Labels& predicted = scored(evaluation, index, KNN_LABELS_TARGETS).predicted[index];
    std::ranges::copy(predicted.targets, &required(out_values, "out_values"));
  });
}

gpualgo_status_t knn_evaluation_get_folds(const knn_evaluation_t* evaluation, int64_t* out_folds) {
  return guarded([&] {
    const std::vector<int64_t>& folds = required(evaluation, "evaluation").evaluation.folds;
    if (folds.empty()) fail(GPUALGO_INVALID_ARGUMENT, "the evaluation is not a cross-validation");
    std::ranges::copy(folds, &required(out_folds, "out_folds"));
  });
}
