// Splitting long hydrophobic stretches, in which the helices of a multi-pass protein would otherwise fuse.
#pragma once

#include <cstdint>
#include <span>

#include "core/job.hpp"
#include "mss/segments.hpp"
#include "mss/values.hpp"

namespace gpualgo::mss {

struct Residues {
  std::span<const uint8_t> letters;
  int64_t origin;
  const Scores& scores;

  int64_t operator[](int64_t position) const { return scores[letters[static_cast<size_t>(position - origin)]]; }
};

// A maximal segment longer than `longest` loses its lowest stretch, and gives way to the maximal segments of the two
// parts that remain, and so on. One with no negative stretch stays whole.
Segments split_helices(const Job& job, const Residues& residues, const Segments& maximal, const Filter& filter,
                       int64_t longest);

}  // namespace gpualgo::mss
