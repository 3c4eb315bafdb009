/** @file
 * What the three engines share: statuses, the context, and version and capability queries.
 *
 * Rules for every function of the library:
 * - A function that can fail returns a status and leaves its message in gpualgo_last_error(). After a failure there
 *   is nothing to free, and every handle is still usable.
 * - Handles are freed by their `_destroy` function, which accepts NULL. No handle depends on another, so they may be
 *   destroyed in any order. Arrays and strings passed in are never kept.
 * - A function that takes a `const` handle may run on several threads at once. Any other function needs
 *   exclusive use of the handle.
 * - Structs begin with their own size and grow only at the end. Start them with GPUALGO_INIT: zero means the default.
 * - Text is UTF-8. A path of "-" is standard input, and gzip files are read as their contents.
 * - The library never prints, exits or installs a signal handler, and restores the current CUDA device.
 * - A call fits a 256 KiB stack under the default limits. The caller's floating-point mode (rounding, flush-to-zero,
 *   traps) changes no result. Callbacks run in the caller's mode, and the call leaves that mode as it was.
 * - A child of fork() may make any call, with threads. If its parent had started CUDA, the child has no device: `auto`
 *   uses the CPU and `cuda` is unavailable. The child must not use a handle that another thread was using during the
 *   fork.
 * - dlclose() is safe: the library stays in memory. */
#ifndef GPUALGO_GPUALGO_H
#define GPUALGO_GPUALGO_H

#include <stdint.h>

#define GPUALGO_VERSION_MAJOR 1
#define GPUALGO_VERSION_MINOR 1
#define GPUALGO_VERSION_PATCH 0

#if defined(__GNUC__) && !defined(SWIG)
#define GPUALGO_API __attribute__((visibility("default")))
#else
#define GPUALGO_API
#endif

/* A C caller can pass any integer as an enum; a fixed type lets C++ check it without undefined behaviour. */
#if defined(__cplusplus) && !defined(SWIG)
#define GPUALGO_ENUM_BASE : int32_t
#else
#define GPUALGO_ENUM_BASE
#endif

/** A struct of the library with its size set and every other field at its default. */
#ifdef __cplusplus
#define GPUALGO_INIT(type) (type{.struct_size = sizeof(type)})
extern "C" {
#else
#define GPUALGO_INIT(type) ((type){.struct_size = sizeof(type)})
#endif

/** How a call ended. gpualgo_last_error() has the message of a failure. */
typedef enum gpualgo_status GPUALGO_ENUM_BASE {
  GPUALGO_OK = 0,                  /**< The call succeeded. */
  GPUALGO_INVALID_ARGUMENT = 1,    /**< The call itself is wrong: NULL, a size or an option out of range. */
  GPUALGO_BAD_INPUT = 2,           /**< A file or text is malformed; the message names the place. */
  GPUALGO_UNSUPPORTED = 3,         /**< The input is well formed, but the library or format cannot handle it. */
  GPUALGO_IO_ERROR = 4,            /**< A file could not be opened, read or written. */
  GPUALGO_OUT_OF_MEMORY = 5,       /**< The memory limit or the machine was too small. */
  GPUALGO_LIMIT_EXCEEDED = 6,      /**< Input went past a gpualgo_limit_t. */
  GPUALGO_OVERFLOW = 7,            /**< The exact answer does not fit its type. */
  GPUALGO_CANCELLED = 8,           /**< A callback or gpualgo_context_cancel() cancelled the call. */
  GPUALGO_BACKEND_UNAVAILABLE = 9, /**< The back end asked for by name cannot run here. */
  GPUALGO_DEVICE_ERROR = 10,       /**< CUDA reported a failure. */
  GPUALGO_NETWORK_ERROR = 11,      /**< An exchange between ranks failed. */
  GPUALGO_INTERNAL = 12            /**< A defect in the library. */
} gpualgo_status_t;

/** The implementations that can run a call. All of them give the same answer. */
typedef enum gpualgo_backend GPUALGO_ENUM_BASE {
  GPUALGO_BACKEND_AUTO = 0,      /**< The back end that should finish first; results say which ran. */
  GPUALGO_BACKEND_REFERENCE = 1, /**< The plain sequential definition. */
  GPUALGO_BACKEND_CPU = 2,       /**< Threads and vector instructions. */
  GPUALGO_BACKEND_CUDA = 3,      /**< One or more NVIDIA GPUs. */
  GPUALGO_BACKEND_SYMBOLIC = 4   /**< Binary decision diagrams, for P systems only. */
} gpualgo_backend_t;

/** Where an array lives. */
typedef enum gpualgo_memory GPUALGO_ENUM_BASE {
  GPUALGO_MEMORY_HOST = 0,   /**< In ordinary memory. */
  GPUALGO_MEMORY_DEVICE = 1, /**< In the memory of a CUDA device. */
} gpualgo_memory_t;

/** The element type of an array. */
typedef enum gpualgo_type GPUALGO_ENUM_BASE {
  GPUALGO_INT8 = 1,
  GPUALGO_INT16 = 2,
  GPUALGO_INT32 = 3,
  GPUALGO_INT64 = 4,
  GPUALGO_FLOAT32 = 5,
  GPUALGO_FLOAT64 = 6,
  GPUALGO_UINT8 = 7,
  GPUALGO_FLOAT16 = 8,  /**< IEEE 754 half precision, for nearest neighbours only. Since 1.1. */
  GPUALGO_BFLOAT16 = 9, /**< The upper 16 bits of a float32, for nearest neighbours only. Since 1.1. */
} gpualgo_type_t;

/** Vector instruction sets, each including those before it. */
typedef enum gpualgo_vectors GPUALGO_ENUM_BASE {
  GPUALGO_VECTORS_BEST = 0,     /**< The widest set that the processor has. */
  GPUALGO_VECTORS_PORTABLE = 1, /**< The baseline of the architecture: SSE2 on x86-64, NEON on ARM64. */
  GPUALGO_VECTORS_AVX2 = 2,
  GPUALGO_VECTORS_AVX512 = 3,
} gpualgo_vectors_t;

/** Bounds on what input may ask for. gpualgo_context_get_limit() on NULL gives the defaults. */
typedef enum gpualgo_limit GPUALGO_ENUM_BASE {
  GPUALGO_LIMIT_RULES = 0,         /**< Rules, membranes or objects that one P-Lingua program may generate. */
  GPUALGO_LIMIT_LOOP_ROUNDS = 1,   /**< Loop rounds and calls that one P-Lingua program may run. */
  GPUALGO_LIMIT_NESTING = 2,       /**< Depth of calls, blocks and expressions in a P-Lingua program. */
  GPUALGO_LIMIT_INCLUDE_DEPTH = 3, /**< Depth of `@include`; 0 turns it off. */
  GPUALGO_LIMIT_NAME_BYTES = 4,    /**< Length of one name or field. */
  GPUALGO_LIMIT_LINE_BYTES = 5,    /**< Length of one line, in formats that are read a line at a time. */
  GPUALGO_LIMIT_PARSE_BYTES = 6,   /**< Memory for a P system, formula or ARFF header while it is read. */
  GPUALGO_LIMIT_TABLE_BYTES = 7    /**< Memory that one rank's rows of a KNN table or model may take. */
} gpualgo_limit_t;

/* ---- Errors ---- */

/** The message of this thread's latest call that returned a status; empty if that call succeeded.
 * It stays valid until the thread's next such call. */
GPUALGO_API const char* gpualgo_last_error(void);

/** Lower-case names, such as "bad input", "cuda", "int32", "avx2" and "loop-rounds"; NULL for an unknown value. */
GPUALGO_API const char* gpualgo_status_name(gpualgo_status_t status);
GPUALGO_API const char* gpualgo_backend_name(gpualgo_backend_t backend);
GPUALGO_API const char* gpualgo_type_name(gpualgo_type_t type);
GPUALGO_API const char* gpualgo_vectors_name(gpualgo_vectors_t vectors);
GPUALGO_API const char* gpualgo_limit_name(gpualgo_limit_t limit);

/* ---- Version and capabilities ---- */

/** The running library's version, as "major.minor.patch". */
GPUALGO_API const char* gpualgo_version(void);

/** 1 if this build contains the back end, else 0. Does not start CUDA. */
GPUALGO_API int32_t gpualgo_backend_is_built(gpualgo_backend_t backend);

/** The widest vector instructions that this processor and build share. */
GPUALGO_API gpualgo_vectors_t gpualgo_best_vectors(void);

/** The threads of a call whose context names no number: the cores that this thread's affinity and the process's cgroup
 * quotas allow, or OpenMP's default if that is lower. OMP_NUM_THREADS overrides the cores. Since 1.1. */
GPUALGO_API int32_t gpualgo_default_threads(void);

/** The host memory limit of a call whose context names none: four fifths of the machine's memory, or of the tightest
 * cgroup quota. Since 1.1. */
GPUALGO_API int64_t gpualgo_default_memory_limit(void);

/** An estimate of the bytes that a garbage collector cannot see: what malloc has handed out in the whole process, and
 * what the library holds on devices. A binding can start a collection when the estimate grows. The call takes from a
 * microsecond to, in a fragmented heap, milliseconds. Since 1.1. */
GPUALGO_API int64_t gpualgo_memory_in_use(void);

/** The number of usable CUDA devices: 0 without a driver, a GPU or the `cuda` back end. */
GPUALGO_API int32_t gpualgo_device_count(void);

/** A description of one CUDA device. */
typedef struct gpualgo_device_info {
  int64_t struct_size;
  char name[256];             /**< The product's name, such as "NVIDIA H100". */
  int64_t memory_bytes;       /**< The device's total memory. */
  int32_t compute_capability; /**< Major times ten plus minor: 90 for Hopper. */
  int32_t multiprocessors;    /**< The number of streaming multiprocessors. */
} gpualgo_device_info_t;

GPUALGO_API gpualgo_status_t gpualgo_device_get_info(int32_t device, gpualgo_device_info_t* info);

/* ---- Context ---- */

/** How a call runs: back end, resources, limits, progress. A call does not keep the context that it takes; NULL
 * means the defaults. Many calls may share a context at once, as long as none of its setters runs meanwhile. */
typedef struct gpualgo_context gpualgo_context_t;

/** Receives a call's progress, on the thread that made the call: once at the start, then at most 20 times a second.
 * `total` is 0 when unknown. Return 0 to go on, or anything else to cancel. The callback must not use the call's own
 * handles. */
typedef int32_t (*gpualgo_progress_fn)(void* user, const char* stage, int64_t done, int64_t total);

/** Receives what a call decided on the user's behalf, such as a column left out or a GPU given up. The callback runs on
 * the thread that made the call, once for each message, and must not use the call's own handles. Return 0 to go on, or
 * anything else to cancel. */
typedef int32_t (*gpualgo_warning_fn)(void* user, const char* message);

GPUALGO_API gpualgo_status_t gpualgo_context_create(gpualgo_context_t** out_context);
GPUALGO_API void gpualgo_context_destroy(gpualgo_context_t* context);

/** Chooses the back end. Only GPUALGO_BACKEND_AUTO falls back to another; a named back end that cannot run fails. */
GPUALGO_API gpualgo_status_t gpualgo_context_set_backend(gpualgo_context_t* context, gpualgo_backend_t backend);

/** The most threads that a call may use, the caller's included: from 1 to 4096, or 0 for gpualgo_default_threads().
 * A call uses fewer while other calls need the cores, or if the system cannot create more. With 1 it starts none. */
GPUALGO_API gpualgo_status_t gpualgo_context_set_threads(gpualgo_context_t* context, int32_t threads);

/** The CUDA devices to spread work over. Each entry gets one shard (part) of the data, so a device named twice gets
 * two. With no entries a call uses the current device; ranks that have made no device current take their host's
 * devices in turn. */
GPUALGO_API gpualgo_status_t gpualgo_context_set_devices(gpualgo_context_t* context, const int32_t* devices,
                                                         int32_t count);

/** Bounds the memory of the data a call builds, on the host and on each device. 0 means
 * gpualgo_default_memory_limit() on the host, and most of what is free on a device. */
GPUALGO_API gpualgo_status_t gpualgo_context_set_memory_limit(gpualgo_context_t* context, int64_t bytes);

/** The `cudaStream_t` on which the caller's device arrays become ready. A call starts its work after the work queued
 * on that stream, and returns when its own work has finished. */
GPUALGO_API gpualgo_status_t gpualgo_context_set_stream(gpualgo_context_t* context, void* stream);

/** Caps the vector instructions of the `cpu` back end. With GPUALGO_VECTORS_PORTABLE, `cuda` too keeps to the
 * instructions that every supported GPU has. Answers do not depend on this setting. */
GPUALGO_API gpualgo_status_t gpualgo_context_set_vectors(gpualgo_context_t* context, gpualgo_vectors_t vectors);

/** Sets or reads one limit on input. Reading from a NULL context gives the default. */
GPUALGO_API gpualgo_status_t gpualgo_context_set_limit(gpualgo_context_t* context, gpualgo_limit_t limit,
                                                       int64_t value);
GPUALGO_API gpualgo_status_t gpualgo_context_get_limit(const gpualgo_context_t* context, gpualgo_limit_t limit,
                                                       int64_t* out_value);

/** Sets the progress callback, which receives `user` as its first argument. NULL removes the callback. */
GPUALGO_API gpualgo_status_t gpualgo_context_set_progress(gpualgo_context_t* context, gpualgo_progress_fn progress,
                                                          void* user);

/** Sets the warning callback, which receives `user` as its first argument. NULL removes the callback, and warnings are
 * then dropped. Since 1.1. */
GPUALGO_API gpualgo_status_t gpualgo_context_set_warning(gpualgo_context_t* context, gpualgo_warning_fn warning,
                                                         void* user);

/** The encoding of text files, by a name that iconv knows, such as "windows-1252" or "UTF-16". NULL or "" means UTF-8.
 * Binary files are not affected. Since 1.1. */
GPUALGO_API gpualgo_status_t gpualgo_context_set_encoding(gpualgo_context_t* context, const char* encoding);

/** While `cancelled` is not 0, calls on this context end with GPUALGO_CANCELLED, those under way included.
 * Unlike the setters, this function may be called at any time, from any thread or a signal handler. */
GPUALGO_API void gpualgo_context_cancel(gpualgo_context_t* context, int32_t cancelled);

/* ---- Clusters ---- */

/** How the processes of one job reach each other. gpualgo/mpi.h fills this in from a communicator; a host with
 * another transport can do so itself. Both functions are collective and return 0 on success. */
typedef struct gpualgo_transport {
  int64_t struct_size;
  int32_t rank;
  int32_t ranks;
  void* user;
  /** Every rank gives `bytes` bytes, the same number on each, and receives all of them in rank order. */
  int32_t (*all_gather)(void* user, const void* mine, int64_t bytes, void* all);
  /** Rank r is sent `send_bytes[r]` bytes from `send[r]`, and its `receive_bytes[r]` bytes land in `receive[r]`. */
  int32_t (*all_to_all)(void* user, const void* const* send, const int64_t* send_bytes, void* const* receive,
                        const int64_t* receive_bytes);
  /** Called once, when the context lets go of the transport. May be NULL. */
  void (*release)(void* user);
  /** This rank's number on its host, which gives each rank its own GPU. Since 1.1, as are the fields below. */
  int32_t host_rank;
  /** This rank's share of its host's cores, for a context that names no number of threads. 0 means all. */
  int32_t threads;
  /** Not 0 if the process should have no other threads. A context that names no number of threads then uses one
   * thread, with a warning. */
  int32_t single_threaded;
  /** Not 0 if collective calls must come from the thread that sets the transport; others are refused. */
  int32_t one_caller;
} gpualgo_transport_t;

/** Makes this context one rank of a job; NULL makes it local again. The calls that each engine's header marks as
 * collective must then be made by every rank, one at a time, and fail on all with one status if they fail on any. */
GPUALGO_API gpualgo_status_t gpualgo_context_set_transport(gpualgo_context_t* context,
                                                           const gpualgo_transport_t* transport);

/** Lets ranks agree on how work of their own went, such as reading a file. Each rank passes its status and, for a
 * failure, a message. Every rank then returns the status of the lowest rank that failed, with its message in
 * gpualgo_last_error(). A rank that is in another collective call meanwhile sees that call fail, and must then call
 * this function too. Without a transport, the function returns `status`. */
GPUALGO_API gpualgo_status_t gpualgo_context_agree(const gpualgo_context_t* context, gpualgo_status_t status,
                                                   const char* message);

/** The collective rounds this rank has taken part in, and the bytes it has given to them, since the transport was
 * set. Either pointer may be NULL. */
GPUALGO_API gpualgo_status_t gpualgo_context_get_traffic(const gpualgo_context_t* context, int64_t* out_rounds,
                                                         int64_t* out_bytes);

#ifdef __cplusplus
}
#endif
#endif
