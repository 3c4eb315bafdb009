// A model inside an archive, with the numbers and source lines that no P-Lingua format keeps.
#pragma once

#include <span>
#include <vector>

#include "core/io/archive.hpp"
#include "ps/model/model.hpp"

namespace gpualgo::ps {

void write_model(ArchiveWriter& archive, const Model& model);
Model read_model(ArchiveReader& archive, SystemKind kind);

// A hash of the model and of `more`. The files and lines that the rules came from make no difference.
uint64_t fingerprint_of(const Job& job, const Model& model, std::string_view more);

// The 64-bit words of a stored count, of which the lowest comes first. A model's counts have one.
enum class CountWords : int64_t { one = 1, two = 2 };

void write_count(ArchiveWriter& archive, Count count, CountWords words);
Count read_positive_count(ArchiveReader& archive, CountWords words, std::string_view what);

void write_terms(ArchiveWriter& archive, TermSpan terms, CountWords words = CountWords::one);
// Checks that they are a Multiset over `objects` objects, once sorted.
Multiset read_terms(ArchiveReader& archive, int32_t objects, CountWords words = CountWords::one);

Charge read_charge(ArchiveReader& archive);

}  // namespace gpualgo::ps
