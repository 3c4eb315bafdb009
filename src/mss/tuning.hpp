// The constants that change the engine's speed but no answer. Each group names the benchmark that shows its effect:
// a part of bench_mss_host, a row of bench_mss_device, or a part of bench/mss/commands.py.
#pragma once

#include <cstdint>

namespace gpualgo::mss {

// ---- A series on the CPU: bench_mss_host sum, sweep and types ----

// Values are decoded and reduced this many at a time, so that they stay in the first-level cache.
inline constexpr int64_t kSubtileValues = 4096;
// A tile is the least that later passes can skip. Each has a stored SumSummary.
inline constexpr int64_t kTileValues = 4 * kSubtileValues;
inline constexpr int64_t kFewestTilesPerTask = 4;
inline constexpr int64_t kMostTilesPerTask = 64;
// For fewer values, setting up the vector lanes and joining them costs more than the lanes save.
inline constexpr int64_t kFewestValuesForLanes = 256;

// ---- Batches: the row "2^20 records of 64" of both benchmarks ----

struct BatchTuning {
  int64_t task_values;  // A task takes short records until it has this many values, or this many records.
  int64_t task_records;
  int64_t long_record;  // From this length on, a record is split among threads and ranks.
};
inline constexpr BatchTuning kHostBatch{1 << 18, 1 << 10, 1 << 19};
inline constexpr BatchTuning kDeviceBatch{1 << 26, 1 << 20, 1 << 14};
// On the CPU, a record up to this long gets one vector lane to itself.
inline constexpr int64_t kLongestRecordInLane = 1024;

// ---- The histogram of bytes: commands.py islands ----

// The CPU counts this many different bytes of a tile by vector comparisons, and any others one by one. DNA has at most
// ten common letters: A, C, G, T and N in both cases.
inline constexpr int kMostBytesComparedPerTile = 12;

// ---- A series on a GPU: bench_mss_device, the rows of 2^29 values and the sweep ----

inline constexpr int kTileWarps = 4;
inline constexpr int kCacheLinesPerThread = 4;
inline constexpr int kPositionBlocksPerMultiprocessor = 16;
// A smaller host array is copied to the device again for each pass, which costs less than a lasting allocation.
inline constexpr int64_t kFewestBytesKeptOnDevice = 4 << 20;

// ---- Lists on a GPU: bench_mss_device, the rows "maximal segments" and "regions" ----

inline constexpr int64_t kListChunkValues = 512;  // What one thread sweeps at a time.
inline constexpr int64_t kMostCandidateStacks = 1 << 14;
inline constexpr int kPeakTreeFanOutBits = 3;

// ---- Blocks: bench_mss_host blocks, and the matrices of bench_mss_device ----

inline constexpr int64_t kHostPanelEdges = 16;
// A matrix with fewer panels has too few tiles to repay their bounds.
inline constexpr int64_t kFewestPanelsToPrune = 8;
// On a GPU the bounds take half as long as one tile for each multiprocessor, which fewer tiles may not repay.
inline constexpr int64_t kFewestTilesToPrunePerMultiprocessor = 3;
// `auto` compares these rates of Kadane steps. They were measured for int32, with AVX-512 and on an H100.
inline constexpr double kStepsPerThreadSecond = 1.5e10;
inline constexpr double kDeviceStepsPerSecond = 2.5e12;
inline constexpr double kDeviceSecondsPerCall = 5e-4;
inline constexpr double kFewestBandsToFillDevice = 1e5;

// ---- Files: commands.py readers ----

inline constexpr int64_t kBinaryChunkBytes = 16 << 20;
inline constexpr int64_t kFastaChunkBytes = 1 << 18;
inline constexpr int64_t kFastaBatchLetters = 8 << 20;
inline constexpr int64_t kFastaBatchRecords = 1 << 16;

}  // namespace gpualgo::mss
