/** @file
 * Exact k-nearest neighbours: search, classification, regression and evaluation. gpualgo.h's rules apply.
 *
 * A distance is computed in float64 from the differences of the values, summed in column order without fused
 * multiply-add. Neighbours are ordered by that sum, then by row number. Every back end gives the same bits.
 *
 * Results name a training row by its id. A fitted row's id is its row number, counted from 0, and a row keeps its id
 * when other rows are added or removed. Ids rise in the order of the rows.
 *
 * Tables, models and results never change once made, so any number of threads may share them.
 * The rows of a table or model count against GPUALGO_LIMIT_TABLE_BYTES, and are in host memory unless knn_model_fit()
 * keeps them on a device. The context's memory limit bounds indexes, device copies and working memory. Rows that need
 * more are searched one shard at a time.
 *
 * With a transport in the context, every function here that takes a context is collective. Each rank holds a shard
 * of the training rows, numbered in rank order; all ranks pass the same queries and receive all the answers. */
#ifndef GPUALGO_KNN_H
#define GPUALGO_KNN_H

#include "gpualgo.h"

#ifdef __cplusplus
extern "C" {
#endif

/** Rows read from a file, with their labels and the names of their columns and classes. */
typedef struct knn_table knn_table_t;
/** Training rows, ready to be searched. */
typedef struct knn_model knn_model_t;
/** Predictions for rows whose labels are known, scored for several k. */
typedef struct knn_evaluation knn_evaluation_t;
/** The rows that a radius search found for each query. Since 1.1. */
typedef struct knn_lists knn_lists_t;

/** The distance between two rows x and y. A nominal feature differs by 0 when equal and by 1 otherwise. */
typedef enum knn_metric GPUALGO_ENUM_BASE {
  KNN_METRIC_EUCLIDEAN = 0, /**< The root of the sum of squared differences. The sum itself orders the neighbours. */
  KNN_METRIC_MANHATTAN = 1, /**< The sum of absolute differences. */
  KNN_METRIC_CHEBYSHEV = 2, /**< The greatest absolute difference. */
  /** 1 - x.y / (sqrt(x.x) * sqrt(y.y)), or 1 for a zero vector; never reported below 0. Numeric features only. */
  KNN_METRIC_COSINE = 3,
  KNN_METRIC_INNER_PRODUCT = 4 /**< -x.y, so that the largest product is nearest. Numeric features only. */
} knn_metric_t;

/** How each numeric feature is scaled. The model learns this from its rows; a constant feature is only shifted. */
typedef enum knn_scaling GPUALGO_ENUM_BASE {
  KNN_SCALING_NONE = 0,    /**< Values are used as they are. */
  KNN_SCALING_MIN_MAX = 1, /**< A value x becomes (x - least) / (greatest - least). */
  KNN_SCALING_STANDARD = 2 /**< A value x becomes (x - mean) / population standard deviation. */
} knn_scaling_t;

/** How much each neighbour counts in a vote or a mean. */
typedef enum knn_weights GPUALGO_ENUM_BASE {
  KNN_WEIGHTS_UNIFORM = 0, /**< Every neighbour counts the same. */
  /** A neighbour counts 1 / distance. If any neighbours are at distance 0, only they count. The inner product does not
   * allow these weights. */
  KNN_WEIGHTS_DISTANCE = 1
} knn_weights_t;

/** Which class wins a tied vote. */
typedef enum knn_ties GPUALGO_ENUM_BASE {
  KNN_TIES_FIRST_CLASS = 0, /**< The tied class with the lowest number wins. */
  KNN_TIES_NEAREST = 1      /**< The tied class with the nearest neighbour wins. */
} knn_ties_t;

/** How the `cuda` back end maps a search to GPU threads. Every strategy gives the same answers. */
typedef enum knn_strategy GPUALGO_ENUM_BASE {
  KNN_STRATEGY_TUNED = 0,  /**< The fastest method, and the only strategy that runs on every back end. */
  KNN_STRATEGY_THREAD = 1, /**< One GPU thread for each query. */
  KNN_STRATEGY_BLOCK = 2,  /**< One block of GPU threads for each query. */
  KNN_STRATEGY_COLUMN = 3  /**< Two-dimensional blocks, with one column of GPU threads for each query. */
} knn_strategy_t;

/** The kind of label that rows have, or how a reader treats the label column. */
typedef enum knn_labels GPUALGO_ENUM_BASE {
  KNN_LABELS_CLASSES = 0, /**< Labels are classes, for classification. */
  KNN_LABELS_TARGETS = 1, /**< Labels are numbers, for regression. */
  KNN_LABELS_NONE = 2,    /**< The rows have no labels. A reader takes every column as a feature. */
  KNN_LABELS_SKIPPED = 3, /**< For reading only: the file's label column is left out. */
  /** For reading only: labels with fractions are regression targets, and other labels are classes. Whole numbers that
   * hardly repeat are refused. Queries take their model's kind of label. Since 1.1. */
  KNN_LABELS_DETECT = 4,
  /** For reading only: a column that is plainly a label is left out, and a file of plain points keeps every column.
   * A last column of whole numbers, which could be either, is refused. Since 1.1. */
  KNN_LABELS_SKIPPED_IF_ANY = 5
} knn_labels_t;

/** Rows in the caller's memory, with at most one kind of label. Queries need not have the model's type. */
typedef struct knn_rows {
  int64_t struct_size;     /**< Set by GPUALGO_INIT. */
  const void* values;      /**< `count * width` finite numbers, row after row. */
  int64_t count;           /**< The number of rows. */
  int64_t width;           /**< The number of features in each row. */
  gpualgo_type_t type;     /**< float32 or float64; since 1.1, float16, bfloat16, uint8 or int8. */
  gpualgo_memory_t memory; /**< Where the values live. Labels are always on the host. */
  const int32_t* classes;  /**< The class of each row, from 0 and below 2^24; or NULL. */
  const double* targets;   /**< The regression target of each row; or NULL. */
} knn_rows_t;

/* ---- Tables ---- */

/** The format of a file of rows. */
typedef enum knn_format GPUALGO_ENUM_BASE {
  KNN_FORMAT_DETECT = 0, /**< The reader goes by the contents, and knows a file of vectors by its extension. */
  KNN_FORMAT_CSV = 1,    /**< Delimited text with any separator, tabs included. */
  KNN_FORMAT_ARFF = 2,   /**< Weka's ARFF, with dense or sparse rows. */
  KNN_FORMAT_NPY = 3,    /**< A NumPy array. */
  KNN_FORMAT_FVECS = 4,  /**< Vectors, each stored as a 32-bit width and then that many float32 values. */
  KNN_FORMAT_BVECS = 5,  /**< The same layout with uint8 values, which are stored as they are. Since 1.1. */
  KNN_FORMAT_IVECS = 6,  /**< The same layout with int32 values, which are stored as float64. Since 1.1. */
  KNN_FORMAT_FBIN = 7,   /**< A 32-bit count of vectors, a 32-bit width, and then the float32 values. Since 1.1. */
  KNN_FORMAT_U8BIN = 8,  /**< The layout of .fbin with uint8 values, which are stored as they are. Since 1.1. */
  KNN_FORMAT_I8BIN = 9,  /**< The layout of .fbin with int8 values, which are stored as they are. Since 1.1. */
  KNN_FORMAT_IBIN = 10   /**< The layout of .fbin with int32 values, which are stored as float64. Since 1.1. */
} knn_format_t;

/** What a reader does about a missing value, such as an empty field, "?", "NA" or NaN. */
typedef enum knn_missing GPUALGO_ENUM_BASE {
  KNN_MISSING_REFUSE = 0, /**< A missing value is an error. */
  /** The training column's mean or commonest value takes its place. A row without a label is dropped. */
  KNN_MISSING_IMPUTE = 1,
  KNN_MISSING_DROP = 2 /**< A row with a missing value is dropped. */
} knn_missing_t;

/** Whether a CSV file has a row of column titles. */
typedef enum knn_titles GPUALGO_ENUM_BASE {
  KNN_TITLES_DETECT = 0,  /**< The reader decides from the first rows. */
  KNN_TITLES_PRESENT = 1, /**< The first row holds column titles. */
  KNN_TITLES_ABSENT = 2   /**< The first row holds data. */
} knn_titles_t;

/** How to read a date such as 01/02/2024. Since 1.1. */
typedef enum knn_date_order GPUALGO_ENUM_BASE {
  KNN_DATE_ORDER_DETECT = 0,     /**< The column's other dates show the order. If none does, the file is refused. */
  KNN_DATE_ORDER_DAY_FIRST = 1,  /**< 01/02/2024 is 1 February. */
  KNN_DATE_ORDER_MONTH_FIRST = 2 /**< 01/02/2024 is 2 January. */
} knn_date_order_t;

/** How to read a file of rows. A column is named by its title or by its number, counted from 1. */
typedef struct knn_read_options {
  int64_t struct_size;   /**< Set by GPUALGO_INIT. */
  knn_format_t format;   /**< The file's format. By default it is detected. */
  knn_labels_t labels;   /**< What the label column holds. By default it holds classes. */
  knn_missing_t missing; /**< What to do about a missing value. By default it is refused. */
  knn_titles_t titles;   /**< Whether a CSV file has column titles. By default this is detected. */
  int64_t float32;       /**< Not 0: round values to float32. Otherwise text is read as float64. */
  /** The column of labels. By default it is the one titled "label", "class" or "target", or else the last. */
  const char* label_column;
  /** The file with the labels of an array's rows: a .npy vector, or text with one label on each line. */
  const char* labels_path;
  const char* skipped_columns; /**< The columns to leave out, separated by commas. */
  const char* nominal_columns; /**< The columns whose numbers are only names, separated by commas. */
  /** The model that the rows are queries for; training rows have none. Columns, nominal values and classes are matched
   * to the model's by name, classes that the model lacks are numbered after its own, and every rank reads all rows. */
  const knn_model_t* model;
  /** The columns to use as features although they look like identifiers, separated by commas. Since 1.1. */
  const char* kept_columns;
  /** The words that mean "missing", separated by commas, in place of the usual ones. Since 1.1. */
  const char* missing_words;
  int32_t decimal_mark;        /**< The decimal mark, '.' or ','. The default, 0, detects it. Since 1.1. */
  knn_date_order_t date_order; /**< How to read a date such as 01/02/2024. By default this is detected. Since 1.1. */
  /** The column with the name of each row, which is then no feature. Names need not be unique. Rows that are read for a
   * model take their names from the column that the model's rows did, if the file has it. Since 1.1. */
  const char* id_column;
  /** The columns to keep as text for knn_model_select_where(), separated by commas. They are features only if
   * `kept_columns` lists them too. Since 1.1. */
  const char* attribute_columns;
  /** Not 0: a .npy array of float16, uint8 or int8 keeps its type, unless it has values to impute or `float32` is set.
   * Otherwise it becomes float32. Since 1.1. */
  int64_t keep_type;
} knn_read_options_t;

/** Reads a file of rows. `options` may be NULL, and so may each of its pointers.
 *
 * Row names and identifiers are left out. The context's warning callback hears of that, and of every other decision.
 * Classes are numbered in ARFF's declared order; otherwise in numeric order if all are numbers, else in byte order.
 * Each rank keeps its own shard of the rows, and reads only that shard of an array's file. */
GPUALGO_API gpualgo_status_t knn_table_read(const gpualgo_context_t* context, const char* path,
                                            const knn_read_options_t* options, knn_table_t** out_table);

/** Reads rows as knn_table_read() does, from a file's contents in memory. */
GPUALGO_API gpualgo_status_t knn_table_parse(const gpualgo_context_t* context, const void* bytes, int64_t byte_count,
                                             const knn_read_options_t* options, knn_table_t** out_table);

/** Frees a table. Models that were fitted to it stay usable. */
GPUALGO_API void knn_table_destroy(knn_table_t* table);

/** What a table holds. */
typedef struct knn_table_info {
  int64_t struct_size;      /**< Set by GPUALGO_INIT. */
  int64_t rows;             /**< The number of rows over all ranks, not counting dropped rows. */
  int64_t features;         /**< The number of features in each row. */
  int64_t nominal_features; /**< The number of features that hold names and not quantities. */
  int64_t classes;          /**< The number of classes; 0 if the labels are not classes. */
  int64_t dropped_rows;     /**< The number of the file's rows that were dropped for a missing value or label. */
  int64_t imputed_values;   /**< The number of missing values that are filled in. */
  gpualgo_type_t type;      /**< The type of the stored values, as in knn_rows_t. */
  knn_labels_t labels;      /**< The kind of label: classes, targets or none. */
  int64_t skipped_columns;  /**< The number of the file's columns that are neither features nor the label. Since 1.1. */
} knn_table_info_t;

/** Describes a table. */
GPUALGO_API gpualgo_status_t knn_table_get_info(const knn_table_t* table, knn_table_info_t* info);

/** Points `rows` at this rank's values and labels, which last as long as the table. Nominal values are whole numbers.
 * In training rows, a value that a model will impute is NaN. */
GPUALGO_API gpualgo_status_t knn_table_get_rows(const knn_table_t* table, knn_rows_t* rows);

/** Writes the file's row number, counted from 0, of each of the table's `dropped_rows`, in rising order. */
GPUALGO_API gpualgo_status_t knn_table_get_dropped_rows(const knn_table_t* table, int64_t* out_rows);

/** Writes the file's row number, counted from 0, of each of the table's `rows`. Searches and evaluations count only
 * the rows that were kept, so row i of their results is row `out_rows[i]` of the file. If row 1 of four was dropped,
 * this writes 0, 2, 3. Since 1.1. */
GPUALGO_API gpualgo_status_t knn_table_get_file_rows(const knn_table_t* table, int64_t* out_rows);

/** The name of a class, which lasts as long as the table; NULL if there is no such class. */
GPUALGO_API const char* knn_table_class_name(const knn_table_t* table, int64_t index);
/** The name of a feature, which lasts as long as the table; NULL if there is no such feature or it has no name. */
GPUALGO_API const char* knn_table_feature_name(const knn_table_t* table, int64_t index);
/** The title of the label column, which lasts as long as the table; NULL if there is no such title. Since 1.1. */
GPUALGO_API const char* knn_table_label_name(const knn_table_t* table);
/** The title of one of the `skipped_columns`, which lasts as long as the table; NULL if there is no such column or it
 * has no title. Since 1.1. */
GPUALGO_API const char* knn_table_skipped_name(const knn_table_t* table, int64_t index);
/** The name of a row, which lasts as long as the table; NULL if there is no such row or no `id_column`. Since 1.1. */
GPUALGO_API const char* knn_table_row_name(const knn_table_t* table, int64_t row);

/* ---- Models ---- */

/** How a model compares rows. */
typedef struct knn_fit_options {
  int64_t struct_size;   /**< Set by GPUALGO_INIT. */
  knn_metric_t metric;   /**< The distance between rows. By default it is Euclidean. */
  knn_scaling_t scaling; /**< How numeric features are scaled. By default they are not. */
  /** Not 0: a table's rows get their row numbers in the file as ids, so that dropped rows leave gaps. Since 1.1. */
  int64_t file_rows;
} knn_fit_options_t;

/** Makes a model from a copy of the rows. Some rank must have at least one row. `options` may be NULL.
 *
 * If the context names a back end, that back end's index is built now. Otherwise the first search that gains from an
 * index builds it. A model may be searched on any back end, whichever back end fitted it.
 *
 * Since 1.1, `auto` and `cuda` copy rows in device memory to the same device, if they fit there and are not scaled. The
 * first call that needs them on the host copies them there, which a child of fork() cannot do. */
GPUALGO_API gpualgo_status_t knn_model_fit(const gpualgo_context_t* context, const knn_rows_t* rows,
                                           const knn_fit_options_t* options, knn_model_t** out_model);

/** Makes a model as knn_model_fit() does, from a table. The model keeps the table's names and nominal features, and
 * shares the table's rows without a copy. */
GPUALGO_API gpualgo_status_t knn_model_fit_table(const gpualgo_context_t* context, const knn_table_t* table,
                                                 const knn_fit_options_t* options, knn_model_t** out_model);

/** Writes a model to a versioned, checksummed file, which replaces an old file only once it is whole. Rank 0 writes. */
GPUALGO_API gpualgo_status_t knn_model_save(const gpualgo_context_t* context, const knn_model_t* model,
                                            const char* path);

/** Writes the bytes of a model's file into memory, and their number to `out_size`. A `capacity` of 0 only asks for the
 * size. Any other capacity that is too small fails with GPUALGO_INVALID_ARGUMENT, and also sets `out_size`.
 * Rank 0 receives the bytes; on other ranks the size is 0. Since 1.1. */
GPUALGO_API gpualgo_status_t knn_model_serialize(const gpualgo_context_t* context, const knn_model_t* model,
                                                 void* out_bytes, int64_t capacity, int64_t* out_size);

/** Reads a model from a file that knn_model_save() wrote.
 *
 * Since 1.1, 16 MiB or more of rows without labels, scaling or imputed values are mapped and not read, unless the file
 * is compressed or there are several ranks. They count against no limit. The first call that uses them checks them,
 * and builds any index. While the model lasts, the file may be deleted, or replaced as knn_model_save() replaces it. If
 * it is overwritten in place, later calls fail, and a call that is running when the file shrinks gets SIGBUS. */
GPUALGO_API gpualgo_status_t knn_model_load(const gpualgo_context_t* context, const char* path,
                                            knn_model_t** out_model);

/** Reads a model from the contents of its file in memory, such as knn_model_serialize() gives. */
GPUALGO_API gpualgo_status_t knn_model_parse(const gpualgo_context_t* context, const void* bytes, int64_t byte_count,
                                             knn_model_t** out_model);

/** Frees a model, with its indexes and its copies on devices. */
GPUALGO_API void knn_model_destroy(knn_model_t* model);

/** What a model holds. */
typedef struct knn_model_info {
  int64_t struct_size;   /**< Set by GPUALGO_INIT. */
  int64_t rows;          /**< The number of training rows over all ranks. */
  int64_t features;      /**< The number of features in each row. */
  int64_t classes;       /**< The number of classes. For a model fitted to an array, the greatest class plus one. */
  gpualgo_type_t type;   /**< The type of the training values, as in knn_rows_t. */
  knn_labels_t labels;   /**< The kind of label: classes, targets or none. */
  knn_metric_t metric;   /**< The distance between rows. */
  knn_scaling_t scaling; /**< How numeric features are scaled. */
  int64_t next_id;       /**< The id that the next added row gets. Every id is lower. Since 1.1. */
} knn_model_info_t;

/** Describes a model. */
GPUALGO_API gpualgo_status_t knn_model_get_info(const knn_model_t* model, knn_model_info_t* info);

/** The name of a class, which lasts as long as the model; NULL if there is no such class or it has no name. */
GPUALGO_API const char* knn_model_class_name(const knn_model_t* model, int64_t index);
/** The name of a feature, which lasts as long as the model; NULL if there is no such feature or it has no name. */
GPUALGO_API const char* knn_model_feature_name(const knn_model_t* model, int64_t index);
/** The name of a row, which lasts as long as the model; NULL if no row has this id or rows have no names. Since 1.1. */
GPUALGO_API const char* knn_model_row_name(const knn_model_t* model, int64_t id);

/** Writes the id of each of the model's `rows`, in rising order. Since 1.1. */
GPUALGO_API gpualgo_status_t knn_model_get_ids(const knn_model_t* model, int64_t* out_ids);

/* ---- Changing the rows. Since 1.1. ----
 *
 * Each function makes a new model, and leaves the given one as it is, so other threads may go on searching that one.
 * The two models share rows and indexes, and may be destroyed in any order. The new model keeps the scaling that was
 * learnt when the rows were first fitted. At least one row must remain. All ranks pass the same arguments. */

/** Adds a copy of `rows`, which need the model's width and kind of label. They get the ids from `next_id` on. With
 * ranks, the last rank holds them. A model with nominal features, row names or attributes needs a table instead. */
GPUALGO_API gpualgo_status_t knn_model_add(const gpualgo_context_t* context, const knn_model_t* model,
                                           const knn_rows_t* rows, knn_model_t** out_model);

/** Adds the rows of a table that was read for this model, with any new classes and nominal values. */
GPUALGO_API gpualgo_status_t knn_model_add_table(const gpualgo_context_t* context, const knn_model_t* model,
                                                 const knn_table_t* table, knn_model_t** out_model);

/** Removes the rows with these ids. An id may be repeated, but one that no row has is an invalid argument. */
GPUALGO_API gpualgo_status_t knn_model_remove(const gpualgo_context_t* context, const knn_model_t* model,
                                              const int64_t* ids, int64_t count, knn_model_t** out_model);

/** Removes every row that has one of these names. A name that no row has is an invalid argument. */
GPUALGO_API gpualgo_status_t knn_model_remove_named(const gpualgo_context_t* context, const knn_model_t* model,
                                                    const char* const* names, int64_t count, knn_model_t** out_model);

/** Removes the rows that a text file lists, one on each line: by name if the model's rows have names, and else by id.
 * The first line may be the title of the names, and a line may be quoted as in CSV. A line that matches no row is
 * GPUALGO_BAD_INPUT. */
GPUALGO_API gpualgo_status_t knn_model_remove_listed(const gpualgo_context_t* context, const knn_model_t* model,
                                                     const char* path, knn_model_t** out_model);

/** Keeps only the rows that a bitmap in host memory allows. The row with the id i is allowed if bit `i % 8` of byte
 * `i / 8` is set, where bit 0 is the lowest. `bit_count` must be the model's `next_id`. */
GPUALGO_API gpualgo_status_t knn_model_select(const gpualgo_context_t* context, const knn_model_t* model,
                                              const void* bitmap, int64_t bit_count, knn_model_t** out_model);

/** Keeps only the rows whose text in a column is exactly `value`. `column` is the title of one of the table's
 * `attribute_columns`, of its `id_column` or of its classes. In a file without titles it is the column's number. */
GPUALGO_API gpualgo_status_t knn_model_select_where(const gpualgo_context_t* context, const knn_model_t* model,
                                                    const char* column, const char* value, knn_model_t** out_model);

/* ---- Queries ----
 *
 * `queries` must have the model's width, and their labels are not read. NULL queries are the model's own rows, each
 * searched among the others: a row is left out by its number, so its duplicates remain.
 * `k` is from 1 to the number of rows searched. `options` and `report` may be NULL, and so may any output.
 * The caller owns the outputs, which are row-major and unspecified after a failure.
 * A distance too large for float64 fails with GPUALGO_OVERFLOW. */

/** How a search runs, and how the neighbours vote. */
typedef struct knn_query_options {
  int64_t struct_size;            /**< Set by GPUALGO_INIT. */
  knn_weights_t weights;          /**< How much each neighbour counts. By default all count the same. */
  knn_ties_t ties;                /**< Which class wins a tied vote. By default the first class wins. */
  knn_strategy_t strategy;        /**< How a GPU maps the search to threads. The default is the fastest. */
  gpualgo_memory_t output_memory; /**< Where the outputs of a search, count, classification or regression live. */
  /** The GPU threads in a block, from 1 to 1024, for strategies other than `tuned`. The default, 0, means 256. */
  int64_t threads_per_block;
  /** Not 0: every row as near as the k-th neighbour votes too. A search still gives k rows. Since 1.1. */
  int64_t all_ties;
} knn_query_options_t;

/** What a call cost. The counts are this rank's, and unlike answers they may depend on the back end. */
typedef struct knn_report {
  int64_t struct_size; /**< Set by GPUALGO_INIT. */
  double seconds;      /**< The time that the call took. */
  /** The number of query and row pairs whose distance was computed. Bounds ruled out the other pairs. */
  int64_t exact_distances;
  /** The number of queries that were compared with every row of a shard, counted once for each such shard. */
  int64_t exhaustive_queries;
  gpualgo_backend_t backend; /**< The back end that ran. */
  int32_t shards;            /**< The number of parts that the rows were split into, for devices or to fit memory. */
} knn_report_t;

/** Writes the ids and the distances of each query's `k` nearest rows, nearest first. */
GPUALGO_API gpualgo_status_t knn_model_search(const gpualgo_context_t* context, const knn_model_t* model,
                                              const knn_rows_t* queries, int64_t k, const knn_query_options_t* options,
                                              int64_t* out_rows, double* out_distances, knn_report_t* report);

/** Gives the answers that knn_model_search() would for a model of a file's rows, but reads one shard of the file at a
 * time, so the file may be larger than memory. `format` is one of the formats of vectors, from .fvecs to .ibin, or
 * detects one by the extension. Values must be finite, `queries` must not be NULL, outputs are on the host, and the
 * context must have no other ranks. Since 1.1. */
GPUALGO_API gpualgo_status_t knn_search_file(const gpualgo_context_t* context, const char* path, knn_format_t format,
                                             knn_metric_t metric, const knn_rows_t* queries, int64_t k,
                                             int64_t* out_rows, double* out_distances, knn_report_t* report);

/** Finds every row whose reported distance from a query is at most `radius`. Only the inner product allows a negative
 * radius. If the lists would pass the memory limit, the call fails with GPUALGO_OUT_OF_MEMORY. Since 1.1. */
GPUALGO_API gpualgo_status_t knn_model_search_radius(const gpualgo_context_t* context, const knn_model_t* model,
                                                     const knn_rows_t* queries, double radius,
                                                     const knn_query_options_t* options, knn_lists_t** out_lists,
                                                     knn_report_t* report);

/** Writes for each query how many rows knn_model_search_radius() would find, without holding them. Since 1.1. */
GPUALGO_API gpualgo_status_t knn_model_count_radius(const gpualgo_context_t* context, const knn_model_t* model,
                                                    const knn_rows_t* queries, double radius,
                                                    const knn_query_options_t* options, int64_t* out_counts,
                                                    knn_report_t* report);

/** Writes one offset more than there were queries, to host memory. The neighbours of query i are those from
 * `out_offsets[i]` up to `out_offsets[i + 1]`, so the last offset is the number of all neighbours. Since 1.1. */
GPUALGO_API gpualgo_status_t knn_lists_get_offsets(const knn_lists_t* lists, int64_t* out_offsets);

/** Writes the ids and the distances of all neighbours to host memory, query after query and nearest first. Either array
 * may be NULL. Since 1.1. */
GPUALGO_API gpualgo_status_t knn_lists_get_neighbors(const knn_lists_t* lists, int64_t* out_rows,
                                                     double* out_distances);

/** Frees the result of a radius search. Since 1.1. */
GPUALGO_API void knn_lists_destroy(knn_lists_t* lists);

/** Writes a class for each query, and each query's share of the vote for each of the model's classes. */
GPUALGO_API gpualgo_status_t knn_model_classify(const gpualgo_context_t* context, const knn_model_t* model,
                                                const knn_rows_t* queries, int64_t k,
                                                const knn_query_options_t* options, int32_t* out_classes,
                                                double* out_probabilities, knn_report_t* report);

/** Writes the weighted mean of the neighbours' targets for each query. */
GPUALGO_API gpualgo_status_t knn_model_regress(const gpualgo_context_t* context, const knn_model_t* model,
                                               const knn_rows_t* queries, int64_t k, const knn_query_options_t* options,
                                               double* out_values, knn_report_t* report);

/* ---- Evaluation ---- */

/** Predicts the labels of the `test` rows, and scores each of `k_values` from one search. `test` needs the model's
 * kind of label. NULL means leave-one-out, with the scaling and imputed values that the model learnt from all its rows.
 */
GPUALGO_API gpualgo_status_t knn_model_evaluate(const gpualgo_context_t* context, const knn_model_t* model,
                                                const knn_rows_t* test, const int64_t* k_values, int64_t k_count,
                                                const knn_query_options_t* options, knn_evaluation_t** out_evaluation,
                                                knn_report_t* report);

/** Splits the model's rows into 2 or more stratified folds, and predicts each fold from the other folds. Scaling and
 * imputed values are learnt from those other folds alone. A seed gives the same folds on every machine. */
GPUALGO_API gpualgo_status_t knn_model_cross_validate(const gpualgo_context_t* context, const knn_model_t* model,
                                                      int64_t folds, int64_t seed, const int64_t* k_values,
                                                      int64_t k_count, const knn_query_options_t* options,
                                                      knn_evaluation_t** out_evaluation, knn_report_t* report);

/** Frees an evaluation. */
GPUALGO_API void knn_evaluation_destroy(knn_evaluation_t* evaluation);

/** How good the predictions for one k were. Fields that do not apply to the kind of label are 0. */
typedef struct knn_score {
  int64_t struct_size;            /**< Set by GPUALGO_INIT. */
  int64_t k;                      /**< The number of neighbours. */
  int64_t rows;                   /**< The number of rows that were predicted. */
  int64_t classes;                /**< The number of classes: the model's, and any further ones of the test rows. */
  int64_t correct;                /**< The number of rows whose class was predicted correctly. */
  double accuracy;                /**< The share of rows whose class was predicted correctly, from 0 to 1. */
  double mean_absolute_error;     /**< The mean absolute difference between predicted and true targets. */
  double root_mean_squared_error; /**< The root of the mean squared difference between predicted and true targets. */
  double r_squared;               /**< The coefficient of determination; NaN if all true targets are equal. */
} knn_score_t;

/** Gives the score for one k. Here and below, `index` is a position in the `k_values` that were scored. */
GPUALGO_API gpualgo_status_t knn_evaluation_get_score(const knn_evaluation_t* evaluation, int64_t index,
                                                      knn_score_t* score);

/** Writes the confusion matrix of a classification: `classes * classes` counts, as [actual][predicted]. */
GPUALGO_API gpualgo_status_t knn_evaluation_get_confusion(const knn_evaluation_t* evaluation, int64_t index,
                                                          int64_t* out_counts);

/** Writes the precision and the recall of each of the `classes`. Either array may be NULL. A ratio of 0 to 0 is NaN. */
GPUALGO_API gpualgo_status_t knn_evaluation_get_class_scores(const knn_evaluation_t* evaluation, int64_t index,
                                                             double* out_precision, double* out_recall);

/** Writes the predicted class of each of the `rows` of a classification. */
GPUALGO_API gpualgo_status_t knn_evaluation_get_classes(const knn_evaluation_t* evaluation, int64_t index,
                                                        int32_t* out_classes);

/** Writes the predicted target of each of the `rows` of a regression. */
GPUALGO_API gpualgo_status_t knn_evaluation_get_values(const knn_evaluation_t* evaluation, int64_t index,
                                                       double* out_values);

/** Writes the fold, counted from 0, of each of the `rows` of a cross-validation. */
GPUALGO_API gpualgo_status_t knn_evaluation_get_folds(const knn_evaluation_t* evaluation, int64_t* out_folds);

#ifdef __cplusplus
}
#endif
#endif
