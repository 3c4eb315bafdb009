/** @file
 * Statistics of a P system of any kind: the totals of its objects, over time and over many runs. Since 1.1.
 *
 * A total is the count of one object in one run, summed over the membranes that share a label and an environment.
 * Only probabilistic systems have named environments. docs/p-system-studies.md has examples.
 *
 * On a context with a transport, the functions that take a context are collective. */
#ifndef GPUALGO_PS_STUDY_H
#define GPUALGO_PS_STUDY_H

#include "gpualgo.h"
#include "ps.h"

#ifdef __cplusplus
extern "C" {
#endif

/** Which totals to take, and when.
 *
 * A pattern is a name, which also matches that name with any indices, or has `*` for some indices: "X" and "X{1,*}"
 * both match X{1,7}. A pattern that matches nothing in the model is GPUALGO_INVALID_ARGUMENT. */
typedef struct ps_totals_options {
  int64_t struct_size; /**< The size of this struct, as GPUALGO_INIT() sets it. */
  /** Totals are also taken at the start, and after each step whose number is a multiple of this. 0 takes them only
   * after the last step. A run that has halted keeps its totals. */
  int64_t every;
  /** Patterns of the objects to list, separated by commas. With neither `watch` nor `sums`, all objects are listed. */
  const char* watch;
  /** Patterns of objects, separated by commas. Each gives one total, named "sum(PATTERN)", of all that it matches. That
   * total has no label and no environment; a system of several environments also gets one for each environment. */
  const char* sums;
  /** Patterns of the labels whose membranes count, separated by commas. By default all count. */
  const char* labels;
} ps_totals_options_t;

/** Options of ps_model_run_ensemble(). */
typedef struct ps_ensemble_options {
  int64_t struct_size; /**< The size of this struct, as GPUALGO_INIT() sets it. */
  /** Run r has the seed `first_seed + r`, and ps_system_create() repeats it from that seed under PS_POLICY_RANDOM. */
  int64_t first_seed;
  /** The finished runs are saved to this file at intervals, and when the call ends, fails or is cancelled. */
  const char* checkpoint_path;
  double checkpoint_seconds; /**< The interval between saves. 0 means 180 seconds. */
  /** The runs that this checkpoint holds are not repeated. It must be of the same model, first seed, step limit and
   * totals, and may hold fewer runs than are asked for. It may be the file `checkpoint_path`. */
  const char* resume_path;
  /** The ensemble's place in a sweep, counted from 0. A checkpoint keeps one ensemble for each place: a call reads and
   * replaces its own, and copies the others from `resume_path`. A place that the file lacks starts with no runs. */
  int64_t sweep_position;
  int64_t tally_only; /**< Not 0: the outcomes of the runs are counted, and no totals are taken. */
} ps_ensemble_options_t;

/** A table with a row for each total, in the order of step, environment, label and object. */
typedef struct ps_totals ps_totals_t;

/** Runs the model `runs` times, each to its halt or for `max_steps` steps. Runs go side by side on the context's
 * threads, devices and ranks, which never change a digit of the result. Memory does not grow with `runs`.
 * Either of the options may be NULL. If runs fail, the message names the lowest of their seeds. */
GPUALGO_API gpualgo_status_t ps_model_run_ensemble(const gpualgo_context_t* context, const ps_model_t* model,
                                                   int64_t runs, int64_t max_steps,
                                                   const ps_ensemble_options_t* ensemble_options,
                                                   const ps_totals_options_t* totals_options, ps_totals_t** out_totals);

/** Runs as ps_system_run() does, and takes the totals of that one run. With 0 for `max_steps` they are the totals of
 * the present configuration. `options` may be NULL. Fails with GPUALGO_OVERFLOW if a total passes 2^127 - 1. */
GPUALGO_API gpualgo_status_t ps_system_run_totals(const gpualgo_context_t* context, ps_system_t* system,
                                                  int64_t max_steps, const ps_totals_options_t* options,
                                                  ps_totals_t** out_totals);

/** Frees the totals. NULL is allowed. */
GPUALGO_API void ps_totals_destroy(ps_totals_t* totals);

/** The size of a table of totals. */
typedef struct ps_totals_info {
  int64_t struct_size; /**< The size of this struct, as GPUALGO_INIT() sets it. */
  int64_t rows;        /**< The number of rows. */
  int64_t runs;        /**< The number of runs that the means and deviations are of. */
  /** The step of the last totals: the step limit, or without one the length of the longest run. */
  int64_t last_step;
} ps_totals_info_t;

/** Fills `info`, which GPUALGO_INIT() has prepared. */
GPUALGO_API gpualgo_status_t ps_totals_get_info(const ps_totals_t* totals, ps_totals_info_t* info);

/** Fills `tally`, which GPUALGO_INIT() has prepared, with the outcomes of the runs. */
GPUALGO_API gpualgo_status_t ps_totals_get_tally(const ps_totals_t* totals, ps_tally_t* tally);

/** Copies the columns. Any array may be NULL; the others have room for `capacity` rows, which must be enough.
 *
 * Labels, environments and objects are numbers for ps_totals_name(). The environment is PS_NONE outside a probabilistic
 * system's environments, and the label is PS_NONE for a sum and for the objects that the skin has sent out.
 * A deviation is the sample's, with the divisor `runs - 1`, and is 0 for one run.
 *
 * A sum has a row at every step, and so has a watched total that is ever above 0. Any other total has no row where it
 * is 0 in every run. Means are doubles, so a count above 2^53 is rounded. */
GPUALGO_API gpualgo_status_t ps_totals_get_rows(const ps_totals_t* totals, int64_t* out_steps, int32_t* out_labels,
                                                int32_t* out_environments, int32_t* out_objects, double* out_means,
                                                double* out_deviations, int64_t capacity);

/** The name with this number, counted from 0; NULL past the last, and for PS_NONE. It lasts as long as the totals. */
GPUALGO_API const char* ps_totals_name(const ps_totals_t* totals, int32_t name);

#ifdef __cplusplus
}
#endif
#endif
