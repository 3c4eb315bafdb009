/** @file
 * Maximum subsequence sums: the best segments of a series, a genome or a protein, and the best block of an array.
 *
 *     const int32_t values[] = {5, 10, -20, 15, -30, 4, 3, 6, 2};
 *     mss_result_t* result;
 *     mss_answer_t answer = GPUALGO_INIT(mss_answer_t);
 *     if (mss_solve(NULL, values, 9, GPUALGO_INT32, NULL, NULL, &result) == GPUALGO_OK) {
 *       mss_result_get_answer(result, 0, &answer);   // sum 15, longest [5,9), shortest [3,4), disjoint 3
 *       mss_result_destroy(result);
 *     }
 *
 * A segment [start, end) is contiguous, not empty, 0-based and half-open. A winner is a segment whose sum is the
 * greatest of all. A record is one series among several, such as a sequence of a FASTA file. Answers are exact, and the
 * same on every back end; a sum beyond int64 is GPUALGO_OVERFLOW.
 *
 * Sums and scores are whole numbers of units. To get the input's own terms, divide them by the reported scale, or call
 * mss_units_to_text(). A floating-point value becomes `value * scale` units, rounded once, to nearest with ties to
 * even. NaN and infinity are GPUALGO_BAD_INPUT. A negative value too large for 64-bit units, such as a mask of -1e30,
 * is clamped, which changes no segment or block. A positive value so large that the other values would be rounded away
 * is GPUALGO_OVERFLOW.
 *
 * In every call, `values` is aligned for its type, and `options` may be NULL. `scores` is NULL for numbers. For letters
 * (GPUALGO_UINT8), `scores` is a host array of MSS_SCORE_COUNT scores, indexed by byte. */
#ifndef GPUALGO_MSS_H
#define GPUALGO_MSS_H

#include "gpualgo.h"

#ifdef __cplusplus
extern "C" {
#endif

/** The number of entries in a score table: one for each value of a byte. */
#define MSS_SCORE_COUNT 256

/** The kind of segments to search for. They fill MSS_LIST_SEGMENTS. */
typedef enum mss_scan GPUALGO_ENUM_BASE {
  MSS_SCAN_NONE = 0,    /**< Lists no segments. */
  MSS_SCAN_MAXIMAL = 1, /**< Ruzzo and Tompa's maximal scoring segments. */
  /** GC-rich islands in DNA, scored by log-odds against the whole record's GC content. Takes no score table. No island
   * crosses a run of ten N. Protein is GPUALGO_BAD_INPUT. */
  MSS_SCAN_GC_ISLANDS = 2,
  /** AT-rich islands in DNA, scored by log-odds against the whole record's AT content. Takes no score table. No island
   * crosses a run of ten N. Protein is GPUALGO_BAD_INPUT. */
  MSS_SCAN_AT_ISLANDS = 3,
  /** Hydrophobic segments of a protein, as candidates for membrane helices. The score table defaults to "kd". No helix
   * crosses a stop or a run of three X. DNA is GPUALGO_BAD_INPUT. */
  MSS_SCAN_HELICES = 4,
  /** Genomic islands: stretches of DNA whose triplets are unusual in any way. All records of a call share one
   * background. Takes no score table. Positions are multiples of 500, or a record's end. Since 1.1. */
  MSS_SCAN_ISLANDS = 5,
  /** Membrane helices, without signal peptides and the cores of soluble proteins. Takes no score table. Since 1.1. */
  MSS_SCAN_MEMBRANE_HELICES = 6,
  MSS_SCAN_CPG_ISLANDS = 7 /**< CpG islands in DNA. Takes no score table. Since 1.1. */
} mss_scan_t;

/** What replaces the values before they are solved. A transform turns n values into n - 1 changes, and the segment
 * [start, end) of the changes leads from value `start` to value `end`. With a transform, NaN in an array is a missing
 * value as under MSS_MISSING_ZERO, and the next change spans it. Since 1.1. */
typedef enum mss_transform GPUALGO_ENUM_BASE {
  MSS_TRANSFORM_NONE = 0,       /**< The values stay as they are. */
  MSS_TRANSFORM_DIFF = 1,       /**< Each value less the one before it. */
  MSS_TRANSFORM_LOG_RETURNS = 2 /**< The natural logarithm of each value over the one before it, to 12 decimals. */
} mss_transform_t;

/** The statistic of each record that is subtracted from its values, after any transform. Since 1.1. */
typedef enum mss_baseline GPUALGO_ENUM_BASE {
  MSS_BASELINE_NONE = 0,  /**< No statistic is subtracted. */
  MSS_BASELINE_MEAN = 1,  /**< The mean of the whole record, whatever the range. */
  MSS_BASELINE_MEDIAN = 2 /**< The median of the whole record, whatever the range. */
} mss_baseline_t;

/** What to compute besides the best sum and the longest, shortest and number of winners, which every result has. */
typedef struct mss_options {
  int64_t struct_size;
  gpualgo_memory_t memory; /**< Where the array of values lives. */
  mss_scan_t scan;         /**< The kind of segments to list. */
  int32_t winners;         /**< Not 0: list a largest set of disjoint winners, in MSS_LIST_WINNERS. */
  int32_t regions;         /**< Not 0: list the runs of positions that lie in a winner, in MSS_LIST_REGIONS. */
  /** The number of units in a value of 1. For floating-point values, 0 chooses a power of two at which no sum can
   * overflow, and any other scale is used however much it rounds. Integers and scores are units already, so their
   * scale (0 means 1) only converts `min_score`. */
  double scale;
  /** The first position to solve. Positions in the result still count from the start of the series. */
  int64_t range_start;
  /** The position after the last one to solve; 0 means the end of the series. A single series must hold the whole
   * range. In a batch or FASTA file, the range is cut to fit each record. */
  int64_t range_end;
  /** The scan keeps only this many segments of each record: the best, and of equals the leftmost. 0 keeps all. */
  int64_t top;
  /** The scan keeps only segments that score at least this, in the input's own terms. Unless `has_min_score` is set, 0
   * means the scan's default. That is no minimum for maximal segments, 1000 log2(100 length) for GC and AT islands,
   * and for MSS_SCAN_HELICES 20/3 of the highest score of an amino acid, which is 300 under "kd". The manual gives
   * the defaults of the other scans. With `worst`, the limit applies to a score's magnitude. */
  double min_score;
  /** The scan keeps only segments of at least this many values. For CpG islands, 0 means 200. */
  int64_t min_length;
  /** The odds of the favoured bases in an island, over their odds in the whole record. Above 1; 0 means 1.5. */
  double odds_ratio;
  /** A helix longer than this many residues is split at its lowest-scoring stretch. 0 means 35. */
  int64_t split_above;
  /** The number of equal windows to sum in each record, for MSS_LIST_WINDOWS. A record with fewer values gets one
   * window for each value. */
  int64_t windows;
  int64_t window_records; /**< Only this many leading records get windows; 0 means all records. */
  /** Not 0: `min_score` holds as given, so a `min_score` of 0 means no minimum and not the scan's default. Since 1.1.
   */
  int64_t has_min_score;
  /** Not 0: find the least sums in place of the greatest. Sums and scores keep their own sign. Since 1.1. */
  int32_t worst;
  /** Not 0: each record is a circle. A segment that crosses the record's end has an `end` beyond its length. This goes
   * with no range, regions, bounds on length or p-values. Since 1.1. */
  int32_t circular;
  mss_transform_t transform; /**< What replaces the values before they are solved. Since 1.1. */
  mss_baseline_t baseline;   /**< The statistic of each record to subtract from its values. Since 1.1. */
  /** A number to subtract from each value after any transform, in the input's own terms. Since 1.1. */
  double subtract;
  /** Only segments of at least this many values can win. Bounds on length go with no scan. Since 1.1. */
  int64_t at_least;
  int64_t at_most; /**< Only segments of at most this many values can win; 0 means no bound. Since 1.1. */
  /** Not 0: find the p-value of each record's best sum, and the E-values of its maximal segments. Since 1.1. */
  int64_t p_value;
  /** The file of a score table for letters, in place of `scores`. Unlike `scores` it may score words, in lines such as
   * "word CG 17". Since 1.1. */
  const char* scores_path;
  /** Not 0: a batch's answers and the maximal segments stay on the GPU that found them, until a call reads them to the
   * host. The values must be in device memory. The result then holds device memory until it is destroyed. Since 1.1. */
  int64_t keep_on_device;
} mss_options_t;

/** What to do with a missing value in a file: an empty cell, a word such as "NA", or NaN. Since 1.1. */
typedef enum mss_missing GPUALGO_ENUM_BASE {
  MSS_MISSING_REFUSE = 0, /**< A missing value is an error. */
  /** A missing value keeps its position and scores 0. If no value is positive, this choice acts as
   * MSS_MISSING_BREAK does, so that missing values alone never win. */
  MSS_MISSING_ZERO = 1,
  MSS_MISSING_BREAK = 2 /**< A missing value keeps its position, and no segment or block holds it. */
} mss_missing_t;

/** Whether a table in text has titles for its columns, or names for its rows. Since 1.1. */
typedef enum mss_titles GPUALGO_ENUM_BASE {
  MSS_TITLES_DETECT = 0,  /**< The table's first cells decide. */
  MSS_TITLES_PRESENT = 1, /**< The table has titles or names, which are not summed. */
  MSS_TITLES_ABSENT = 2   /**< The table has no titles or names: those cells are data. */
} mss_titles_t;

/** How to read a file of numbers. A .npy file is recognised by its contents, and only `missing` applies to it. */
typedef struct mss_file_options {
  int64_t struct_size;
  /** The column of a CSV or TSV table to read, by its title or its number from 1. Without a column, numbers in text are
   * separated by white space, commas or semicolons, and a matrix has one row on each line. */
  const char* column;
  /** A gpualgo_type_t, for a file that is a series of little-endian elements of that type with no header. 0 means text
   * or .npy. */
  int32_t raw_type;
  /** The decimal mark of text: '.' or ','. With 0 the numbers must show their mark, and a comma that could lie either
   * inside a number or between two is an error. */
  int32_t decimal_mark;
  /** What to do with missing values. In a binary file too large for the memory limit, a missing value is always an
   * error. Since 1.1. */
  mss_missing_t missing;
  mss_titles_t titles; /**< Whether the first row of a table holds column titles. Since 1.1. */
  /** Whether the first column names the rows of a matrix, or of a table that is flattened. Since 1.1. */
  mss_titles_t row_names;
  /** Not 0: read the cells of a table as one series, row after row. Otherwise a table needs `column`. Since 1.1. */
  int32_t flatten;
  /** The words that mean "missing", separated by commas; NULL for the usual ones. Since 1.1. */
  const char* missing_words;
  /** The column, such as one of dates, that names the positions of a series, by its title or its number from 1. See
   * mss_result_get_segment_names(). Since 1.1. */
  const char* names_column;
  /** Not 0: each column of numbers in a table is one record, named by its title. Since 1.1. */
  int64_t every_column;
} mss_file_options_t;

/* ---- Solving ---- */

/** The answers for one or more records. A result never changes, so threads may share one. */
typedef struct mss_result mss_result_t;

/** Solves one series; an empty one is GPUALGO_BAD_INPUT.
 * Collective: the series is the ranks' arrays in rank order, some of which may be empty. All ranks pass the same type,
 * scores and options, and get the same result. */
GPUALGO_API gpualgo_status_t mss_solve(const gpualgo_context_t* context, const void* values, int64_t count,
                                       gpualgo_type_t type, const int32_t* scores, const mss_options_t* options,
                                       mss_result_t** out_result);

/** Solves `records` series that share `values`: record r is [offsets[r], offsets[r + 1]), and may be empty.
 * `offsets` is a host array of `records + 1` entries that never fall, within 0..count.
 * Positions count from each record's start. All records share one scale. */
GPUALGO_API gpualgo_status_t mss_solve_batch(const gpualgo_context_t* context, const void* values, int64_t count,
                                             gpualgo_type_t type, const int32_t* scores, const int64_t* offsets,
                                             int64_t records, const mss_options_t* options, mss_result_t** out_result);

/** Solves each row of a row-major matrix as a record, as mss_solve_batch() would. Since 1.1. */
GPUALGO_API gpualgo_status_t mss_solve_rows(const gpualgo_context_t* context, const void* values, int64_t rows,
                                            int64_t columns, gpualgo_type_t type, const int32_t* scores,
                                            const mss_options_t* options, mss_result_t** out_result);

/** Solves the series in a text, .npy or raw file. Decimals in text are scaled exactly, by a power of ten, which
 * `options` may set. A file of integers has the scale 1.
 * With a transform, a table whose dates run backwards is read from its last row, which is then position 0.
 * A binary file beyond the memory limit is read in chunks, if mss_stream_create() would accept `options`.
 * Collective: each rank reads only its own part of a binary file. */
GPUALGO_API gpualgo_status_t mss_solve_file(const gpualgo_context_t* context, const char* path,
                                            const mss_file_options_t* file_options, const mss_options_t* options,
                                            mss_result_t** out_result);

/** Solves each record of a FASTA, GenBank or EMBL file, holding little more than the longest record in memory.
 * Collective: every rank reads the file, takes a share of the work, and gets the whole result. */
GPUALGO_API gpualgo_status_t mss_solve_fasta(const gpualgo_context_t* context, const char* path, const int32_t* scores,
                                             const mss_options_t* options, mss_result_t** out_result);

/** Solves each chromosome of a bedGraph, WIG or `samtools depth` file, as one record with a value for each base. Time
 * and memory grow with the file's lines, not with its bases. Positions that a depth file leaves out are 0; in the other
 * formats they are missing values. Of `file_options`, `missing` applies, and `column` picks a sample of a depth file by
 * its column's number. `options` can have no range, windows, transform, bounds on length, circle or p-values.
 * Collective: every rank reads the file and gets the whole result. Since 1.1. */
GPUALGO_API gpualgo_status_t mss_solve_track(const gpualgo_context_t* context, const char* path,
                                             const mss_file_options_t* file_options, const mss_options_t* options,
                                             mss_result_t** out_result);

/** Writes the array M: for each position, the best sum of a segment through it.
 * `out_sums` lives where `values` does and has room for `count` sums; entries outside a range are left alone.
 * Only the memory, scale and range of `options` apply, and no value is clamped. `out_scale` may be NULL.
 * Collective as mss_solve() is; each rank gets the sums for its own values. */
GPUALGO_API gpualgo_status_t mss_best_through(const gpualgo_context_t* context, const void* values, int64_t count,
                                              gpualgo_type_t type, const int32_t* scores, const mss_options_t* options,
                                              int64_t* out_sums, double* out_scale);

/* ---- Results ---- */

/** The lists of segments in a result. Each is ordered by record and then by position, and is empty unless the options
 * asked for it. */
typedef enum mss_list GPUALGO_ENUM_BASE {
  MSS_LIST_SEGMENTS = 0, /**< The segments that the scan found: maximal segments, islands or helices. */
  MSS_LIST_WINNERS = 1,  /**< The winners that contain no other winner. They form a largest disjoint set. */
  MSS_LIST_REGIONS = 2,  /**< The maximal runs of positions that lie in a winner. Each has the winners' sum as score. */
  MSS_LIST_WINDOWS = 3   /**< Equal windows that cover the record, for drawing. Their sums are clamped to int64. */
} mss_list_t;

/** What holds for a whole result. */
typedef struct mss_result_info {
  int64_t struct_size;
  int64_t records;           /**< The number of records; 1 for a single series. */
  double scale;              /**< The number of units in a value of 1. Divide sums and scores by it. */
  double seconds;            /**< The time spent solving, without the time spent reading a file. */
  gpualgo_backend_t backend; /**< The back end that ran. */
  /** 1 if numbers in text had more digits than 64 bits can sum, and were rounded to whole units. */
  int32_t rounded;
} mss_result_info_t;

/** One record's answers. A record with no answer has 0 in every field except `length`. That is the case if the record
 * is empty, lies outside the range, or was scanned for islands and lacks GC or AT. */
typedef struct mss_answer {
  int64_t struct_size;
  int64_t length;         /**< The length of the whole record, whatever the range. */
  int64_t sum;            /**< The greatest sum of a segment, in units. */
  int64_t longest_start;  /**< The first position of the longest winner; of equally long ones, the leftmost. */
  int64_t longest_end;    /**< The position after the longest winner. */
  int64_t shortest_start; /**< The first position of the shortest winner; of equally short ones, the leftmost. */
  int64_t shortest_end;   /**< The position after the shortest winner. */
  int64_t disjoint;       /**< The greatest number of winners that do not overlap. */
  /** The mean value, in the input's own terms and after any clamping. Unless the mean is negative, the best segment
   * tends to span the whole record. */
  double mean;
  int64_t regions;               /**< The number of regions, if the options asked for regions. */
  int64_t longest_region_start;  /**< The first position of the longest region; of equally long ones, the leftmost. */
  int64_t longest_region_end;    /**< The position after the longest region. */
  int64_t shortest_region_start; /**< The first position of the shortest region; of equally short ones, the leftmost. */
  int64_t shortest_region_end;   /**< The position after the shortest region. */
  int64_t gc_score;              /**< The score that a scan for islands gave G and C, in thousandths of a bit. */
  int64_t at_score;              /**< The score that a scan for islands gave A and T, in thousandths of a bit. */
  /** If the options asked for it, the chance of a sum at least as extreme among independent values that are drawn as
   * the record's own are. NaN if no method applies. Since 1.1. */
  double p_value;
  double subtracted; /**< What was subtracted from each value, in the input's own terms. Since 1.1. */
} mss_answer_t;

/** The fields of mss_answer_t that mss_result_get_field() reads for many records at once. */
typedef enum mss_field GPUALGO_ENUM_BASE {
  MSS_FIELD_LENGTH = 0,         /**< The length of the record. */
  MSS_FIELD_SUM = 1,            /**< The greatest sum of a segment, in units. */
  MSS_FIELD_LONGEST_START = 2,  /**< The first position of the longest winner. */
  MSS_FIELD_LONGEST_END = 3,    /**< The position after the longest winner. */
  MSS_FIELD_SHORTEST_START = 4, /**< The first position of the shortest winner. */
  MSS_FIELD_SHORTEST_END = 5,   /**< The position after the shortest winner. */
  MSS_FIELD_DISJOINT = 6        /**< The greatest number of winners that do not overlap. */
} mss_field_t;

/** Frees a result; NULL is harmless. */
GPUALGO_API void mss_result_destroy(mss_result_t* result);

/** Fills `info`, which the caller starts with GPUALGO_INIT. */
GPUALGO_API gpualgo_status_t mss_result_get_info(const mss_result_t* result, mss_result_info_t* info);

/** Fills `answer`, which the caller starts with GPUALGO_INIT. A single series is record 0. */
GPUALGO_API gpualgo_status_t mss_result_get_answer(const mss_result_t* result, int64_t record, mss_answer_t* answer);

/** One field of the records [first, first + count). */
GPUALGO_API gpualgo_status_t mss_result_get_field(const mss_result_t* result, mss_field_t field, int64_t first,
                                                  int64_t count, int64_t* out_values);

/** The name of a sequence, chromosome or column, or "" for other input. The result owns the text. */
GPUALGO_API gpualgo_status_t mss_result_get_name(const mss_result_t* result, int64_t record, const char** out_name);

/** The names of the rows at which a record's segment [start, end) begins and ends, given `names_column`.
 * After a transform these are the rows between which the change took place, such as a peak and a trough. The result
 * owns the text. Since 1.1. */
GPUALGO_API gpualgo_status_t mss_result_get_segment_names(const mss_result_t* result, int64_t record, int64_t start,
                                                          int64_t end, const char** out_first, const char** out_last);

/** The number of segments in a list, over all records. */
GPUALGO_API gpualgo_status_t mss_result_count_segments(const mss_result_t* result, mss_list_t list, int64_t* out_count);

/** Entries [first, first + count) of a list's `records + 1` offsets: record r has the segments from entry r up to
 * entry r + 1. */
GPUALGO_API gpualgo_status_t mss_result_get_offsets(const mss_result_t* result, mss_list_t list, int64_t first,
                                                    int64_t count, int64_t* out_offsets);

/** Segments [first, first + count) of a list. Any of the three arrays may be NULL. */
GPUALGO_API gpualgo_status_t mss_result_get_segments(const mss_result_t* result, mss_list_t list, int64_t first,
                                                     int64_t count, int64_t* out_starts, int64_t* out_ends,
                                                     int64_t* out_scores);

/** As mss_result_get_field(), but `out_values` is in device memory. This call and the next two take any result. What
 * `keep_on_device` left on the output's device does not pass through the host. Since 1.1. */
GPUALGO_API gpualgo_status_t mss_result_get_field_on_device(const gpualgo_context_t* context,
                                                            const mss_result_t* result, mss_field_t field,
                                                            int64_t first, int64_t count, int64_t* out_values);

/** As mss_result_get_offsets(), but `out_offsets` is in device memory. Since 1.1. */
GPUALGO_API gpualgo_status_t mss_result_get_offsets_on_device(const gpualgo_context_t* context,
                                                              const mss_result_t* result, mss_list_t list,
                                                              int64_t first, int64_t count, int64_t* out_offsets);

/** As mss_result_get_segments(), but the three arrays are in device memory. Since 1.1. */
GPUALGO_API gpualgo_status_t mss_result_get_segments_on_device(const gpualgo_context_t* context,
                                                               const mss_result_t* result, mss_list_t list,
                                                               int64_t first, int64_t count, int64_t* out_starts,
                                                               int64_t* out_ends, int64_t* out_scores);

/** The E-values of segments [first, first + count) of MSS_LIST_SEGMENTS: how many segments that score as well are
 * expected in a random record. NaN where Karlin and Altschul's theory does not apply. The options must have asked for
 * `p_value`. Since 1.1. */
GPUALGO_API gpualgo_status_t mss_result_get_e_values(const mss_result_t* result, int64_t first, int64_t count,
                                                     double* out_values);

/** Segments [first, first + count) of a list as lines of BED: the record's name, start, end, a label such as "island",
 * the score in thousandths of the list's greatest, "." for the strand, and the score as mss_units_to_text() writes it.
 * A segment that crosses the end of a circle takes two lines. Control characters in a name become '_', and a record
 * without a name is "record_N", counted from 1. A name that BED readers would take for a header draws a warning.
 *
 * Like snprintf(), the call writes at most `capacity` bytes, the last of them a zero byte, and sets `out_size` to the
 * length of the whole text without that byte. Since 1.1. */
GPUALGO_API gpualgo_status_t mss_result_get_bed_text(const gpualgo_context_t* context, const mss_result_t* result,
                                                     mss_list_t list, int64_t first, int64_t count, char* out_text,
                                                     int64_t capacity, int64_t* out_size);

/** Writes a whole list as a BED file, with the lines of mss_result_get_bed_text(). The file replaces an old one only
 * once it is complete. The call is not collective: call it on one rank. Since 1.1. */
GPUALGO_API gpualgo_status_t mss_result_save_bed(const gpualgo_context_t* context, const mss_result_t* result,
                                                 mss_list_t list, const char* path);

/** As mss_result_get_bed_text(), but GFF3. The text starts with the format's header if `first` is 0. Since 1.1. */
GPUALGO_API gpualgo_status_t mss_result_get_gff_text(const gpualgo_context_t* context, const mss_result_t* result,
                                                     mss_list_t list, int64_t first, int64_t count, char* out_text,
                                                     int64_t capacity, int64_t* out_size);

/** As mss_result_save_bed(), but GFF3. Since 1.1. */
GPUALGO_API gpualgo_status_t mss_result_save_gff(const gpualgo_context_t* context, const mss_result_t* result,
                                                 mss_list_t list, const char* path);

/** A sum or score in the input's own terms, as text: 1550 units at the scale 100 are "15.5". If `scale` is 1, 10, 100
 * or a higher power of ten, the text is the exact decimal. Otherwise it is the shortest text that reads back as the
 * double `units / scale`.
 *
 * Like snprintf(), the call writes at most `capacity` bytes, the last of them a zero byte, and sets `out_size` to the
 * length of the whole text without that byte. 320 bytes always suffice. Since 1.1. */
GPUALGO_API gpualgo_status_t mss_units_to_text(int64_t units, double scale, char* out_text, int64_t capacity,
                                               int64_t* out_size);

/* ---- Streams ---- */

/** One series, fed in chunks that are not kept. */
typedef struct mss_stream mss_stream_t;

/** Starts an empty stream. A stream gives the fields of mss_answer_t and the scan MSS_SCAN_MAXIMAL. Other scans and
 * lists, and the options from `worst` on, are GPUALGO_UNSUPPORTED. Floating-point values need a scale. */
GPUALGO_API gpualgo_status_t mss_stream_create(gpualgo_type_t type, const int32_t* scores, const mss_options_t* options,
                                               mss_stream_t** out_stream);

/** Frees a stream; NULL is harmless. */
GPUALGO_API void mss_stream_destroy(mss_stream_t* stream);

/** Appends `count` values of the stream's type. After a failure the stream is as it was. */
GPUALGO_API gpualgo_status_t mss_stream_feed(const gpualgo_context_t* context, mss_stream_t* stream, const void* values,
                                             int64_t count);

/** What mss_solve() would give for the values so far. More may be fed afterwards.
 * Collective: the series is the ranks' streams in rank order, and those streams cannot have a range. */
GPUALGO_API gpualgo_status_t mss_stream_finish(const gpualgo_context_t* context, const mss_stream_t* stream,
                                               mss_result_t** out_result);

/* ---- Matrices and 3D arrays ---- */

/** The block of greatest sum: layers [front, back), rows [top, bottom) and columns [left, right).
 * Of equal blocks, the one with the least (front, back, top, bottom, left, right). */
typedef struct mss_block {
  int64_t struct_size;
  int64_t sum;               /**< The sum of the block's values, in units. */
  int64_t front;             /**< The block's first layer; 0 in a matrix. */
  int64_t back;              /**< The layer after the block's last; 1 in a matrix. */
  int64_t top;               /**< The block's first row. */
  int64_t bottom;            /**< The row after the block's last. */
  int64_t left;              /**< The block's first column. */
  int64_t right;             /**< The column after the block's last. */
  int64_t layers;            /**< The number of layers in the whole array. */
  int64_t rows;              /**< The number of rows in the whole array. */
  int64_t columns;           /**< The number of columns in the whole array. */
  double scale;              /**< The number of units in a value of 1. Divide the sum by it. */
  double seconds;            /**< The time spent solving, without the time spent reading a file. */
  gpualgo_backend_t backend; /**< The back end that ran. */
  /** 1 if numbers in text had more digits than 64 bits can sum, and were rounded to whole units. */
  int32_t rounded;
  int64_t dimensions; /**< 3 for an array of several layers or a 3D file, and otherwise 2. */
} mss_block_t;

/** Finds the best block of an array. `values` is row-major, layer after layer; a matrix has one layer. Only the memory
 * and scale of `options` apply. Time grows as the longest side times the squares of the other two. */
GPUALGO_API gpualgo_status_t mss_solve_block(const gpualgo_context_t* context, const void* values, int64_t layers,
                                             int64_t rows, int64_t columns, gpualgo_type_t type,
                                             const mss_options_t* options, mss_block_t* block);

/** Finds the best block of a text matrix, or of a .npy file of two or three dimensions. */
GPUALGO_API gpualgo_status_t mss_solve_block_file(const gpualgo_context_t* context, const char* path,
                                                  const mss_file_options_t* file_options, const mss_options_t* options,
                                                  mss_block_t* block);

/** Disjoint blocks, best first. Since 1.1. */
typedef struct mss_blocks mss_blocks_t;

/** Finds the best block as mss_solve_block() does, then the best that overlaps no earlier one, and so on. The search
 * ends after the `top` of `options` blocks, unless that is 0, or when no positive sum is left. Since 1.1. */
GPUALGO_API gpualgo_status_t mss_solve_blocks(const gpualgo_context_t* context, const void* values, int64_t layers,
                                              int64_t rows, int64_t columns, gpualgo_type_t type,
                                              const mss_options_t* options, mss_blocks_t** out_blocks);

/** As mss_solve_blocks(), for the files of mss_solve_block_file(). Since 1.1. */
GPUALGO_API gpualgo_status_t mss_solve_blocks_file(const gpualgo_context_t* context, const char* path,
                                                   const mss_file_options_t* file_options, const mss_options_t* options,
                                                   mss_blocks_t** out_blocks);

/** Frees blocks; NULL is harmless. Since 1.1. */
GPUALGO_API void mss_blocks_destroy(mss_blocks_t* blocks);

/** The number of blocks, which is at least 1. Since 1.1. */
GPUALGO_API gpualgo_status_t mss_blocks_count(const mss_blocks_t* blocks, int64_t* out_count);

/** Fills `block`, which the caller starts with GPUALGO_INIT. Since 1.1. */
GPUALGO_API gpualgo_status_t mss_blocks_get(const mss_blocks_t* blocks, int64_t index, mss_block_t* block);

/* ---- Score tables ---- */

/** Writes the MSS_SCORE_COUNT scores of a built-in table, which are the same for both letter cases.
 * "gc" is +1 for G, C and S, else -1. "kd" is ten times the Kyte-Doolittle hydropathy index, else 0. "zl" is
 * a hundred times Zhao and London's transmembrane tendency, else 0. */
GPUALGO_API gpualgo_status_t mss_scores_named(const char* name, int32_t* out_scores);

/** Reads a table whose lines each hold letters and their score, such as "GC 1.5"; "default" covers the letters not
 * listed, which otherwise score 0. Decimals are scaled exactly: pass `*out_scale` on as the options' scale. */
GPUALGO_API gpualgo_status_t mss_scores_read(const gpualgo_context_t* context, const char* path, int32_t* out_scores,
                                             double* out_scale);

#ifdef __cplusplus
}
#endif
#endif
