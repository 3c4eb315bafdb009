// The rows of a saved model, which come last in its file.
//
// They are inside the archive's blocks, unless the model is a large index. Its rows follow the archive in one piece, so
// that they can be mapped: zeros up to a multiple of 64 bytes, the rows, and their CRC-32.
#pragma once

#include <memory>

#include "core/io/archive.hpp"
#include "knn/formats/mapped_file.hpp"
#include "knn/model/transform.hpp"

namespace gpualgo::knn {

// Whether the rows follow the archive, in format 2. Rows that are scaled or imputed do not: searching needs a copy.
bool is_mappable(const Table& table, const Transform& transform);

// Writes the rows of all ranks and ends the archive, which only rank 0 has. `sink` takes what follows the archive, and
// `written` counts the bytes that it has taken from the archive. Collective.
void write_rows(const Job& job, const Table& table, bool mappable, ArchiveWriter* archive,
                const ArchiveWriter::Sink& sink, const int64_t& written);

// Reads the rest of the file, and gives `table`, which has its width and type, this rank's rows. If `mapped` is the
// same file, mappable rows are neither read nor checked until Matrix::require_intact().
void read_rows(Input& input, ArchiveReader& archive, bool mappable, const std::shared_ptr<const MappedFile>& mapped,
               Table& table);

}  // namespace gpualgo::knn
