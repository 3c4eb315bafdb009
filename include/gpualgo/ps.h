/** @file
 * Simulation of P systems. gpualgo/ps_model.h loads and builds the models, and gpualgo/ps_study.h takes statistics.
 *
 * Objects, labels and rules are numbered as in the model. Membranes are numbered breadth first, so the skin is 0,
 * parents precede their children and siblings are consecutive. Every back end, on any number of threads, devices and
 * ranks, goes through the same configurations with the same numbering. docs/p-systems.md and
 * docs/p-system-kinds.md define a step.
 *
 * Counts of membranes and of objects are exact up to 2^127 - 1. A function that gives them in 64 bits fails with
 * GPUALGO_OVERFLOW if one does not fit. Its twin with `exact` in the name gives them as decimal text. In probabilistic
 * and spiking systems, a count past 2^63 - 1 is an overflow.
 *
 * On a context with a transport, every function here that takes a context is collective: each rank passes the same
 * arguments and gets the same result. */
#ifndef GPUALGO_PS_H
#define GPUALGO_PS_H

#include "gpualgo.h"
#include "ps_model.h"

#ifdef __cplusplus
extern "C" {
#endif

/** A step limit that never stops a run. */
#define PS_UNTIL_HALTED (-1)

/** The room for any count as decimal text, with its closing NUL. Since 1.1. */
#define PS_COUNT_SIZE 40

/** What decides a step in which rules compete, so that there are several maximal choices. Probabilistic and spiking
 * systems always follow PS_POLICY_RANDOM, whichever policy is given. */
typedef enum ps_policy GPUALGO_ENUM_BASE {
  /** The earliest rule wins, then the lowest-numbered membrane. Before that, the deepest of active membranes choose
   * first, priorities go first, and in the other kinds division goes last. */
  PS_POLICY_FIRST = 0,
  /** The seed decides, and any maximal choice can occur. The `symbolic` back end fails once the rules of active
   * membranes compete. */
  PS_POLICY_RANDOM = 1
} ps_policy_t;

/** Options of ps_system_create(). */
typedef struct ps_options {
  int64_t struct_size; /**< The size of this struct, as GPUALGO_INIT() sets it. */
  int64_t seed;        /**< The seed of PS_POLICY_RANDOM. One seed gives one computation on every back end. */
  /** Sibling membranes move from the host to the devices or ranks once there are this many. 0 lets the library
   * choose. This option changes speed only. */
  int64_t spread_from;
  ps_policy_t policy; /**< What decides when rules compete. */
  int32_t reserved;   /**< Ignored, and never to be used: it is padding in 1.0. Since 1.1. */
} ps_options_t;

/** Why the latest run of a system ended. */
typedef enum ps_stop GPUALGO_ENUM_BASE {
  PS_STOP_NOT_RUN = 0,    /**< The system has not run since it was created, loaded, or changed by the host. */
  PS_STOP_HALTED = 1,     /**< No rule is applicable. */
  PS_STOP_STEP_LIMIT = 2, /**< The steps asked for are done, and a rule is still applicable. */
  PS_STOP_FAILED = 3      /**< The run returned an error or was cancelled. */
} ps_stop_t;

/** Which of the objects `yes` and `no`, in any letter case, the environment holds. */
typedef enum ps_answer GPUALGO_ENUM_BASE {
  PS_ANSWER_NONE = 0, /**< The environment holds neither `yes` nor `no`, or holds both. */
  PS_ANSWER_YES = 1,  /**< The environment holds `yes`, and not `no`. */
  PS_ANSWER_NO = 2    /**< The environment holds `no`, and not `yes`. */
} ps_answer_t;

/** Whether the computation is that of a recognizer, which sends out exactly one `yes` or `no`, in its last step. */
typedef enum ps_verdict GPUALGO_ENUM_BASE {
  PS_VERDICT_OPEN = 0,            /**< The system has not halted, and has broken no condition so far. */
  PS_VERDICT_RECOGNIZER = 1,      /**< The system halted, and sent out its one answer in the last step. */
  PS_VERDICT_NO_ANSWER = 2,       /**< The system halted without sending out `yes` or `no`. */
  PS_VERDICT_SEVERAL_ANSWERS = 3, /**< The system sent out more than one copy of `yes` or `no`. */
  PS_VERDICT_EARLY_ANSWER = 4     /**< The system sent out its answer before the last step. */
} ps_verdict_t;

/** The state of a system's computation. */
typedef struct ps_summary {
  int64_t struct_size;      /**< The size of this struct, as GPUALGO_INIT() sets it. */
  int64_t steps;            /**< The number of steps in which a rule was applied. */
  int64_t membranes;        /**< The number of membranes, the skin included. */
  int64_t peak_membranes;   /**< The largest number of membranes in any configuration so far. */
  int64_t environment_size; /**< The number of distinct objects in the environment. */
  int64_t competition_step; /**< The first step that had more than one maximal choice, or 0 if none had. */
  int64_t seed;             /**< The seed that the system was created with. */
  double seconds;           /**< The time spent in this handle's runs. */
  int32_t competing_rule;   /**< The earliest rule that competed at `competition_step`, or -1 if none did. */
  /** The earliest rule that `competing_rule` competed with, or -1. The two are equal if sibling membranes competed for
   * the objects of one rule. */
  int32_t rival_rule;
  ps_stop_t stop;            /**< Why the latest run ended. */
  ps_answer_t answer;        /**< The answer that the environment holds. */
  ps_verdict_t verdict;      /**< Whether the computation is that of a recognizer. */
  ps_policy_t policy;        /**< The policy that the system was created with. */
  gpualgo_backend_t backend; /**< The back end that holds the system now; never GPUALGO_BACKEND_AUTO. */
  int32_t reserved;          /**< Always 0. Since 1.1. */
} ps_summary_t;

/* ---- Running ---- */

/** A model's computation, as far as it has gone. */
typedef struct ps_system ps_system_t;

/** Creates a system at the initial configuration of a copy of `model`. The context's back end, devices and ranks stay
 * with the system; its threads, memory limit and progress callback are those of each later call. `options` may be NULL.
 */
GPUALGO_API gpualgo_status_t ps_system_create(const gpualgo_context_t* context, const ps_model_t* model,
                                              const ps_options_t* options, ps_system_t** out_system);

/** Frees the system. NULL is allowed. */
GPUALGO_API void ps_system_destroy(ps_system_t* system);

/** Runs the system to its halt, or for at most `max_steps` more steps. A step happens whole or not at all: after
 * GPUALGO_OUT_OF_MEMORY, GPUALGO_OVERFLOW (a count past 2^127 - 1) or GPUALGO_CANCELLED the last configuration can be
 * read, saved and run on. No back end gives up a step that it has finished.
 * If its GPU fails, GPUALGO_BACKEND_AUTO warns and goes on with the CPU. */
GPUALGO_API gpualgo_status_t ps_system_run(const gpualgo_context_t* context, ps_system_t* system, int64_t max_steps);

/** What one step did. The arrays last only until the callback returns. */
typedef struct ps_step {
  int64_t struct_size;  /**< The size of this struct in the library. */
  int64_t step;         /**< The number of the step, counted from 1. */
  int64_t membranes;    /**< The number of membranes after the step, or 2^63 - 1 if there are more. */
  double objects;       /**< The copies of objects inside the skin after the step, rounded: they can pass 2^63. */
  int64_t rule_count;   /**< The length of `rules` and of `applications`. */
  const int32_t* rules; /**< The numbers of the rules that the step applied, in rising order. */
  /** How often each of `rules` was applied, over all membranes. A count above 2^63 - 1 is reported as that. */
  const int64_t* applications;
  /** NULL if `membranes` is exact; else the exact number, as decimal text. Since 1.1. */
  const char* exact_membranes;
  /** NULL if all `applications` are exact; else each as decimal text, up to 2^127 - 1. Since 1.1. */
  const char* const* exact_applications;
} ps_step_t;

/** Called after each step, on the thread that called ps_system_trace(). Return 0 to go on, anything else to cancel.
 * The callback must not use the system. */
typedef int32_t (*ps_trace_fn)(void* user, const ps_step_t* step);

/** Runs as ps_system_run() does, and reports each step to `trace`. Counting each rule's applications takes longer. */
GPUALGO_API gpualgo_status_t ps_system_trace(const gpualgo_context_t* context, ps_system_t* system, int64_t max_steps,
                                             ps_trace_fn trace, void* user);

/* ---- Changing a system between runs ----
 * A change happens whole or not at all. It keeps the rules, the environment and the count of steps, and resets the
 * summary's `stop` to PS_STOP_NOT_RUN, so a system that had halted may run on.
 *
 * Every object and label must be one that the system's model has; any other name is GPUALGO_INVALID_ARGUMENT. To give
 * the model an object that no rule mentions, add 0 copies of it with ps_model_add_objects(). */

/** Replaces all the system's membranes with the membrane tree and multisets of the model `configuration`, whose rules
 * are ignored. Names are matched by their text, and the skin must keep its label. The membranes are numbered as those
 * of a new system are. A probabilistic or spiking system must keep its whole tree. Since 1.1. */
GPUALGO_API gpualgo_status_t ps_system_set_configuration(const gpualgo_context_t* context, ps_system_t* system,
                                                         const ps_model_t* configuration);

/** Puts `counts[i]` more copies of `objects[i]` into one membrane, numbered as in ps_system_read(). NULL for `counts`
 * means one of each. Fails with GPUALGO_OVERFLOW if a count would pass 2^127 - 1. Since 1.1. */
GPUALGO_API gpualgo_status_t ps_system_add_objects(const gpualgo_context_t* context, ps_system_t* system,
                                                   int64_t membrane, const char* const* objects, const int64_t* counts,
                                                   int64_t size);

/** Adds a multiset in P-Lingua's notation, such as "x{1,2}, fuel*30", to every membrane that has `label`, however many
 * they are. In a probabilistic system, the label "2,101" stands for the membrane 2 of the environment 101.
 * Fails with GPUALGO_INVALID_ARGUMENT if no membrane has the label now. Since 1.1. */
GPUALGO_API gpualgo_status_t ps_system_add_input(const gpualgo_context_t* context, ps_system_t* system,
                                                 const char* label, const char* multiset);

/* ---- Reading ---- */

/** Fills `summary`, which GPUALGO_INIT() has prepared. Fails with GPUALGO_OVERFLOW if the system has ever had more than
 * 2^63 - 1 membranes. */
GPUALGO_API gpualgo_status_t ps_system_get_summary(const ps_system_t* system, ps_summary_t* summary);

/** Fills `summary` for a system of any size. There, a number of membranes above 2^63 - 1 is reported as that. The two
 * texts get the exact numbers; each is NULL or has room for PS_COUNT_SIZE bytes. Since 1.1. */
GPUALGO_API gpualgo_status_t ps_system_get_exact_summary(const ps_system_t* system, ps_summary_t* summary,
                                                         char* out_membranes, char* out_peak_membranes);

/** A new copy of the system's model, for the names of objects, labels and rules. */
GPUALGO_API gpualgo_status_t ps_system_get_model(const ps_system_t* system, ps_model_t** out_model);

/** The environment's objects, in rising order, and their counts. `capacity` is the room in each array, and must be
 * at least the summary's `environment_size`. Either array may be NULL. */
GPUALGO_API gpualgo_status_t ps_system_get_environment(const ps_system_t* system, int32_t* out_objects,
                                                       int64_t* out_counts, int64_t capacity);

/** As ps_system_get_environment(), but count i is the decimal text at `out_counts + i * PS_COUNT_SIZE`, padded with
 * NULs. Since 1.1. */
GPUALGO_API gpualgo_status_t ps_system_get_exact_environment(const ps_system_t* system, int32_t* out_objects,
                                                             char* out_counts, int64_t capacity);

/** A copy of some consecutive membranes. */
typedef struct ps_page ps_page_t;

/** Copies up to `count` membranes from number `first` on; fewer where the configuration ends. Only the first
 * 2^63 - 1 membranes have numbers.
 * Like ps_system_save(), it may use up to the memory limit on top of what the system holds. */
GPUALGO_API gpualgo_status_t ps_system_read(const gpualgo_context_t* context, const ps_system_t* system, int64_t first,
                                            int64_t count, ps_page_t** out_page);

/** Frees the page. NULL is allowed. */
GPUALGO_API void ps_page_destroy(ps_page_t* page);

/** The numbers of the page's membranes and entries. There is an entry for each distinct object of each membrane. */
GPUALGO_API gpualgo_status_t ps_page_get_size(const ps_page_t* page, int64_t* out_membranes, int64_t* out_entries);

/** For each membrane: its label, its ps_charge_t, its parent's number (-1 for the skin), and where its entries end,
 * which is where the next one's begin. Any array may be NULL; the others have room for `capacity` membranes. */
GPUALGO_API gpualgo_status_t ps_page_get_membranes(const ps_page_t* page, int32_t* out_labels, int32_t* out_charges,
                                                   int64_t* out_parents, int64_t* out_entry_ends, int64_t capacity);

/** Each entry's object and count. A membrane's objects are in rising order. Either array may be NULL. */
GPUALGO_API gpualgo_status_t ps_page_get_entries(const ps_page_t* page, int32_t* out_objects, int64_t* out_counts,
                                                 int64_t capacity);

/** As ps_page_get_entries(), but count i is the decimal text at `out_counts + i * PS_COUNT_SIZE`, padded with NULs.
 * Since 1.1. */
GPUALGO_API gpualgo_status_t ps_page_get_exact_entries(const ps_page_t* page, int32_t* out_objects, char* out_counts,
                                                       int64_t capacity);

/* ---- Checkpoints ---- */

/** Saves the model, the policy and the computation so far, atomically. With ranks, rank 0 writes the file.
 * Decision diagrams are saved as they are, however many membranes they stand for. */
GPUALGO_API gpualgo_status_t ps_system_save(const gpualgo_context_t* context, const ps_system_t* system,
                                            const char* path);

/** Makes later runs save the system to `path` as ps_system_save() does: between two steps, whenever
 * `interval_seconds` have passed since this call or the last such save. A save that fails for want of disk or memory
 * is a warning, and the run goes on. The end of a run is not saved for you. `path` is copied; NULL turns saving off.
 * With ranks, the clock of rank 0 decides.
 *
 * Returns GPUALGO_INVALID_ARGUMENT if the interval is negative or not a number, and GPUALGO_IO_ERROR if `path` could
 * not be written. Since 1.1. */
GPUALGO_API gpualgo_status_t ps_system_set_autosave(const gpualgo_context_t* context, ps_system_t* system,
                                                    const char* path, double interval_seconds);

/** Resumes a checkpoint on the context's back end, whichever wrote it. The run then equals an unbroken one.
 * Fails with GPUALGO_OUT_OF_MEMORY if the file holds decision diagrams for more membranes than the back end can hold.
 */
GPUALGO_API gpualgo_status_t ps_system_load(const gpualgo_context_t* context, const char* path,
                                            ps_system_t** out_system);

/* ---- Confluence ---- */

/** The outcomes of many random runs of one model. A seed means something only if its outcome's count is not 0. */
typedef struct ps_tally {
  int64_t struct_size;       /**< The size of this struct, as GPUALGO_INIT() sets it. */
  int64_t yes;               /**< The number of runs that halted with the answer yes. */
  int64_t no;                /**< The number of runs that halted with the answer no. */
  int64_t unanswered;        /**< The number of runs that halted with PS_ANSWER_NONE. */
  int64_t unfinished;        /**< The number of runs that reached the step limit. */
  int64_t yes_seed;          /**< The first seed whose run answered yes. */
  int64_t no_seed;           /**< The first seed whose run answered no. */
  int64_t unanswered_seed;   /**< The first seed whose run halted with PS_ANSWER_NONE. */
  int64_t unfinished_seed;   /**< The first seed whose run reached the step limit. */
  int64_t competed;          /**< The number of runs in which rules competed. */
  int64_t fewest_steps;      /**< The steps of the shortest run. */
  int64_t most_steps;        /**< The steps of the longest run. */
  double seconds;            /**< The time that all the runs took. */
  gpualgo_backend_t backend; /**< The back end of the last run. */
  int32_t reserved;          /**< Always 0. Since 1.1. */
} ps_tally_t;

/** Runs the model `runs` times under PS_POLICY_RANDOM, with seeds from `first_seed` up, and counts the answers. */
GPUALGO_API gpualgo_status_t ps_model_tally(const gpualgo_context_t* context, const ps_model_t* model,
                                            int64_t first_seed, int64_t runs, int64_t max_steps, ps_tally_t* tally);

#ifdef __cplusplus
}
#endif
#endif
