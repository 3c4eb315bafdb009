// The sequences of GenBank, EMBL and UniProt flat files, a batch of records at a time. Annotations are skipped.
#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "core/io/input.hpp"

namespace gpualgo::mss {

// Consumes nothing but a byte-order mark.
bool is_flat_file(Input& input);

// Has the interface of FastaReader. A record's name is its accession and version if it has them, as in a FASTA file
// from the same database.
class FlatFileReader {
 public:
  explicit FlatFileReader(Input& input) : input_(input), lines_(input) {}

  bool next_batch();
  const uint8_t* letters() const { return letters_.data(); }
  const std::vector<int64_t>& offsets() const { return offsets_; }
  const std::string& names() const { return names_; }

 private:
  void read_record(std::string_view first_line);
  void read_letters(std::string_view line);

  Input& input_;
  LineReader lines_;
  std::vector<uint8_t> letters_;
  std::vector<int64_t> offsets_;
  std::string names_;
  bool in_release_notes_ = false;
};

}  // namespace gpualgo::mss
