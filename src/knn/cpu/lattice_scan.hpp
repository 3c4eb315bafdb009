// The integer dot products of the CPU filter, with the comparison fused in.
#pragma once

#include <cstdint>
#include <vector>

#include "gpualgo/gpualgo.h"

namespace gpualgo::knn {

// A 32-bit word holds four or two coordinates. Bytes are unsigned in rows and signed in queries.
enum class Grain { byte, half_word };

// A panel is kPanelRows biases, then as many copies of word 0, of word 1, and so on.
inline constexpr int64_t kPanelRows = 64;

struct Survivor {
  int32_t query;
  int32_t position;
};

struct LatticeScan {
  Grain grain;
  int64_t words;
  const int32_t* panels;  // All of the index's.
  int64_t first_panel;
  int64_t end_panel;
  const int32_t* queries;  // `words` each.
  const int32_t* cutoffs;
  int64_t query_count;
};

// Whether these vectors can multiply bytes; that takes AVX-512 VNNI.
bool multiplies_bytes(gpualgo_vectors_t vectors);

// Appends each pair whose bias plus dot product is above the query's cutoff.
void scan_lattice(gpualgo_vectors_t vectors, const LatticeScan& scan, std::vector<Survivor>& survivors);

}  // namespace gpualgo::knn
