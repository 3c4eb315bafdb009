// The constants that decide how fast a search is. None of them can change an answer.
//
// Each group names the benchmark that shows the effect of a change: `cpu`, `growth`, `gpu` and `mappings` are arguments
// of bench_knn_search. Tile shapes that follow from an instruction set stay beside their kernels.
#pragma once

#include <cstdint>

namespace gpualgo::knn {

// ---- Batches of queries. These bound memory, and no workload of bench_knn_search fills a batch. ----

inline constexpr int64_t kMostBatchQueries = 1 << 17;
inline constexpr int64_t kMostBatchBytes = 256 << 20;
// Every rank holds the batch and several copies of its lists, so batches are smaller with ranks.
inline constexpr int64_t kMostBatchBytesWithRanks = 32 << 20;

// ---- Radius search and changed models. Benchmark: whole_jobs.py. ----

inline constexpr int64_t kExpectedRadiusNeighbors = 16;
// A GPU finds the rows within a radius as the k nearest, for these growing k.
inline constexpr int64_t kFirstRadiusK = 32;
inline constexpr int64_t kRadiusKGrowth = 8;
// If fewer than one row in this many is allowed, the CPU searches a copy of those rows, and not all through a bitmap.
inline constexpr int64_t kMostRowsPerAllowedRow = 8;
// A GPU always searches a copy of the allowed rows, which `auto` makes only for this many queries.
inline constexpr int64_t kQueriesWorthCopyingForGpu = 1024;
// Adding merges the newest segments until each is more than this many times as large as the next.
inline constexpr int64_t kSegmentGrowth = 2;
// A search of a file holds this much of it at a time, or an eighth of the memory limit if that is less.
inline constexpr int64_t kMostFileShardBytes = int64_t{1} << 30;

// ---- Which CPU method runs. Benchmarks: `cpu`, and `mappings` for small tables. ----

inline constexpr int64_t kFewestIndexedRows = 512;
// An index rules out little once k is a large share of the rows.
inline constexpr int64_t kFewestKdTreeRowsPerNeighbor = 48;
inline constexpr int64_t kFewestQuantizedRowsPerNeighbor = 12;
// Where the float32 filter can run, an index is built only for more rows than those. Benchmark: sweep.py.
inline constexpr int64_t kRowsPerNeighborWorthKdTree = 100;
inline constexpr int64_t kRowsPerNeighborWorthQuantizing = 40;
inline constexpr int64_t kRowsWorthQuantizing = 2048;
// This many queries of the float32 filter take about as long as building the index. A batch counts as at least
// kQueriesPerPass, since it reads every row, and an exhaustive query counts as kFloatQueriesPerExhaustive.
inline constexpr int64_t kQueriesWorthKdTree = 768;
inline constexpr int64_t kQueriesWorthQuantizing = 256;
inline constexpr int64_t kQueriesPerPass = 12;
inline constexpr int64_t kFloatQueriesPerExhaustive = 8;
inline constexpr int64_t kFewestFloatFilterRows = 128;
inline constexpr int64_t kFewestFloatFilterRowsPerNeighbor = 2;
// For the cosine, the float32 filter normalises each row, which pays from this many values in all queries on.
inline constexpr int64_t kFewestNormalisedValues = 32;
// A k-d tree always wins up to this width. Wider rows need 4^width times one of the factors below. The tree must prune
// more to beat the quantised index, which Chebyshev lacks, than to beat an exhaustive search.
inline constexpr int64_t kWidthAlwaysKdTree = 3;
inline constexpr int64_t kKdTreeRowsOverQuantized = 32;
inline constexpr int64_t kKdTreeRowsOverExhaustive = 2;
// With more scratch memory than this, the exhaustive search gives way to the reference.
inline constexpr int64_t kMostExhaustiveScratchBytes = int64_t{1} << 30;

// ---- CPU tasks. Benchmarks: `cpu` and `growth`. ----

// With fewer queries, a task spends more time fetching rows than using them.
inline constexpr int64_t kFewestTaskQueries = 24;
inline constexpr int64_t kTaskQueryStep = 16;
// The rows are divided among threads only if each chunk gets this many values, and this many rows for each neighbour.
inline constexpr int64_t kFewestChunkValues = 1 << 19;
inline constexpr int64_t kFewestChunkRowsPerNeighbor = 64;
// More values than this are taken to come from main memory and not from a cache.
inline constexpr int64_t kMostCachedValues = 1 << 25;
// These keep a task's queries in the second-level cache.
inline constexpr int64_t kExhaustiveTaskValues = 1 << 15;
inline constexpr int64_t kQuantizedTaskBytes = 192 << 10;
inline constexpr int64_t kMostQuantizedTaskQueries = 480;

// ---- The quantised index. Benchmark: `cpu`, whose clustered rows leave the most candidates. ----

// A stage is a quarter as long as all stages before it, up to this many tiles.
inline constexpr int64_t kMostStageTiles = 32;
// Any filter passes about k ln(rows / k) rows, so a query is always allowed this many candidates.
inline constexpr int64_t kFreeCandidates = 256;
inline constexpr int64_t kFreeCandidatesPerNeighbor = 24;
// A further candidate costs about as much as the next method spends on this many rows.
inline constexpr int64_t kRowsPerInt8Candidate = 64;
inline constexpr int64_t kRowsPerLastCandidate = 12;  // For the int16 and Manhattan filters.
// A row within a radius has to be refined by any method, so it pays for this many candidates.
inline constexpr int64_t kFreeCandidatesPerRadiusRow = 3;
// From this k on, the cutoffs follow a guess at the final k-th key. Benchmark: whole_jobs.py.
inline constexpr int64_t kFewestGuessedNeighbors = 24;
// The values of a nominal column are dealt into at most this many groups, each of which is a coordinate.
inline constexpr int64_t kMostNominalGroups = 8;

// ---- The float32 filter. Benchmark: sweep.py. ----

inline constexpr int64_t kFloatTileValues = 4096;
// These keep a task's queries and shortlists in the second-level cache.
inline constexpr int64_t kFloatTaskValues = 1 << 17;
inline constexpr int64_t kMostFloatTaskQueries = 256;
// A shortlist is shortened once it has twice k rows, and this many more.
inline constexpr int64_t kSpareShortlistRows = 24;
// A query is given up if more than one row in this many is refined in vain.
inline constexpr int64_t kRowsPerFloatCandidate = 4;
// These keep the queries that are refined together, and a tile of their rows, in the second-level cache.
inline constexpr int64_t kRefinedQueryValues = 1 << 16;
inline constexpr int64_t kRefinedTileBytes = 192 << 10;
// For the cosine, each row's sum of squares is computed beforehand if the average row is refined this many times.
inline constexpr int64_t kRefinementsWorthRowSquares = 2;

// ---- The k-d tree. Benchmark: `cpu`, with 3 columns. ----

inline constexpr int64_t kKdLeafPoints = 24;
inline constexpr int64_t kKdTaskQueries = 64;
inline constexpr int64_t kKdTaskPoints = 1 << 15;

// ---- GPU plans. Benchmarks: `gpu`, on_gpu.py, and `mappings` for the strategies. ----

inline constexpr int64_t kMostGpuWorkingBytes = 512 << 20;
// The rows from which the host estimates the range of a shard.
inline constexpr int64_t kGpuSampleRows = 128;
// In one or two columns, neighbours are closer together than rounded points can tell, and exact distances are cheap.
inline constexpr int64_t kMostColumnsWithoutFilter = 2;
// With up to this many queries, reading the rows takes longer than the arithmetic.
inline constexpr int64_t kFewQueries = 32;
// A stage ends this many times as far into the rows as the stage before it. For few queries, a kernel launch costs more
// than the candidates do, so their stages start longer, and grow faster for a small k and again for scores.
inline constexpr int64_t kStageGrowth = 4;
inline constexpr int64_t kStageGrowthForFew = 32;
inline constexpr int64_t kMostNeighborsForFastGrowth = 32;
inline constexpr int64_t kScoringGrowthFactorForFew = 4;
inline constexpr int64_t kFirstScoringStageForFew = 8192;
inline constexpr int64_t kFirstExactStageForFew = 1024;
// Room beyond a query's expected candidates, so that a whole tight cluster fits.
inline constexpr int64_t kSpareCandidates = 4096;
// The margin of guessed_rank(). A guess fails about once in ten million.
inline constexpr double kGuessDeviations = 5;
inline constexpr double kSpareGuessedRanks = 4;
// This many more than the guessed rank of the candidates that no cutoff can drop tell how many such rows there are in
// all.
inline constexpr int64_t kFewestCrowdedCandidates = 16;
// A second try of a scoring filter may keep one row in this many, since refining a row costs about as much as a dozen
// rows of exact tiles. Its blocks are large, because its few queries have many candidates.
inline constexpr int64_t kRowsPerSecondTryCandidate = 32;
inline constexpr int kSecondTryThreads = 256;
// From this k on, candidates are sorted in runs and not merged into a list.
inline constexpr int64_t kFewestNeighborsInLongLists = 1024;
// The byte filter divides the queries among blocks until it has this many blocks.
inline constexpr int64_t kByteBlocksPerMultiprocessor = 16;
// In steps of 16 columns: the least that a tile costs however few columns it has, and what starting a block costs.
inline constexpr int64_t kLeastTileCost = 3;
inline constexpr int64_t kBlockCost = 24;
// Work that takes a small part of a second, so that cancelling is prompt. A value is one column of one pair.
inline constexpr int64_t kTensorValuesBetweenPolls = int64_t{1} << 45;
inline constexpr int64_t kManhattanValuesBetweenPolls = int64_t{1} << 42;
inline constexpr int64_t kTreeNeighborsBetweenPolls = 1 << 26;
inline constexpr int64_t kExactValuesBetweenPolls = int64_t{1} << 38;
inline constexpr int64_t kStrategyValuesPerLaunch = int64_t{1} << 33;
inline constexpr int64_t kStrategyValuesPerThread = 1 << 20;

// ---- The GPU's k-d tree. Benchmark: on_gpu.py. ----

inline constexpr int64_t kMostGpuTreeColumns = 6;
// Beyond kWidthAlwaysKdTree, a tree needs 4^width times this many rows to beat a scoring filter.
inline constexpr int64_t kGpuTreeRowsOverFilter = 64;
inline constexpr int64_t kGpuLeafPoints = 16;  // At most; a leaf has at least half as many.
inline constexpr int kTreeLevelsPerSort = 2;
inline constexpr int64_t kFewestSortedTreeQueries = 2048;
inline constexpr int64_t kFewestGpuTreeRowsPerNeighbor = 16;
inline constexpr int64_t kMostTreeNeighbors = 4096;
// For a k above the next, one thread takes as long over each neighbour as exact tiles take over this many pairs.
inline constexpr int64_t kMostNeighborsAlwaysForTree = 16;
inline constexpr int64_t kPairsPerTreeNeighbor = 10'000'000;
// A query that needs more distances than these is given up, since its thread holds up a whole launch.
inline constexpr int64_t kFreeTreeDistances = 1 << 14;
inline constexpr int64_t kTreeDistancesPerNeighbor = 128;

// ---- The times that `auto` expects. Benchmarks: `cpu`, `gpu`, and the `auto` column of `mappings`. ----

// On one CPU thread.
inline constexpr double kExhaustiveSecondsPerValue = 1e-10;
inline constexpr double kFloatSecondsPerValue = 2e-11;
inline constexpr double kQuantizedSecondsPerValue = 7e-12;
inline constexpr double kQuantizedSecondsPerQuery = 6e-6;
inline constexpr double kKdTreeSecondsPerQuery = 1e-6;  // It doubles with every two columns.
// On an H100.
inline constexpr double kGpuSecondsPerCall = 1.5e-4;
inline constexpr double kGpuSecondsPerQuery = 5e-8;
inline constexpr double kGpuTreeSecondsPerQuery = 5e-10;  // It doubles with every column.
inline constexpr double kGpuTensorSecondsPerValue = 5e-15;
inline constexpr double kGpuManhattanSecondsPerValue = 2e-14;
inline constexpr double kGpuExactSecondsPerValue = 2e-13;

}  // namespace gpualgo::knn
