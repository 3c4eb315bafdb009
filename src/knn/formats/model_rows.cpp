#include "knn/formats/model_rows.hpp"

#include <zlib.h>

#include <atomic>
#include <cmath>

#include "core/call/parallel.hpp"
#include "core/cluster/ranks.hpp"
#include "knn/model/finite.hpp"

namespace gpualgo::knn {
namespace {

constexpr int64_t kChunkBytes = 16 << 20;
// These two are part of the format. Fewer bytes are read in a few milliseconds, and then need their file no longer.
constexpr int64_t kFewestMappedBytes = 16 << 20;
constexpr int64_t kRowAlignment = 64;

uint32_t extend_checksum(uint32_t checksum, const void* bytes, int64_t count) {
  return count == 0 ? checksum : crc32_z(checksum, static_cast<const Bytef*>(bytes), static_cast<size_t>(count));
}

[[noreturn]] void fail_damaged(const std::string& name, std::string_view cause) {
  fail(GPUALGO_BAD_INPUT, "{}: the KNN model is damaged: {}", name, cause);
}

void require_checksum(const std::string& name, uint32_t computed, uint32_t stored) {
  if (computed != stored) fail_damaged(name, "the checksum of its rows is wrong");
}

// What a model's rows may hold. A file with the right checksums may still have been made by another program.
class ValidValues {
 public:
  ValidValues(std::string name, const Table& table) : name_(std::move(name)), allows_nan_(table.imputed_values > 0) {
    if (table.schema.nominal_flags().empty()) return;
    for (const Feature& each : table.schema.features)
      name_counts_.push_back(each.nominal ? std::ssize(each.values) : -1);
  }

  void require(const Job& job, const ArrayView& chunk, int64_t first_row) const {
    if (name_counts_.empty() && all_finite(job.vectors(), chunk)) return;
    for_each_row(chunk, 0, chunk.rows, [&](int64_t row, const double* values) {
      for (int64_t j = 0; j < chunk.width; ++j) {
        const double value = values[j];
        const bool is_valid =
            !name_counts_.empty() && name_counts_[j] >= 0
                ? value >= 0 && value < static_cast<double>(name_counts_[j]) && value == std::floor(value)
                : std::isfinite(value);
        if (is_valid || (std::isnan(value) && allows_nan_)) continue;
        fail_damaged(name_, formatted("row {} holds a value that no model can", first_row + row));
      }
    });
  }

 private:
  std::string name_;
  bool allows_nan_;
  std::vector<int64_t> name_counts_;  // -1 for a numeric feature. Empty if no feature is nominal.
};

// Checks mapped rows on first use, and again whenever their file has been written since.
class MappedRows {
 public:
  MappedRows(std::shared_ptr<const MappedFile> file, const ArrayView& rows, uint32_t checksum, ValidValues valid)
      : file_(std::move(file)), rows_(rows), checksum_(checksum), valid_(std::move(valid)) {}

  void require_intact(const Job& job) const {
    const uint64_t modified = file_->modified();
    if (checked_ == modified) return;
    check_rows(job);
    checked_ = modified;
  }

 private:
  void check_rows(const Job& job) const {
    const int64_t step = rows_per_chunk(rows_.width);
    const auto chunk = [&](int64_t i) { return rows_.slice(i * step, std::min(step, rows_.rows - i * step)); };
    std::vector<uint32_t> checksums(ceil_div(rows_.rows, step));
    parallel_for(job, std::ssize(checksums), [&](int64_t i, int) {
      checksums[i] = extend_checksum(0, chunk(i).data, chunk(i).bytes());
      valid_.require(job, chunk(i), i * step);
    });
    uint32_t whole = 0;
    for (int64_t i = 0; i < std::ssize(checksums); ++i) whole = crc32_combine(whole, checksums[i], chunk(i).bytes());
    require_checksum(file_->path(), whole, checksum_);
  }

  std::shared_ptr<const MappedFile> file_;
  ArrayView rows_;
  uint32_t checksum_;
  ValidValues valid_;
  mutable std::atomic<uint64_t> checked_ = UINT64_MAX;  // The file's time of modification when its rows passed.
};

void skip_padding(Input& input, const ArchiveReader& archive) {
  std::string padding(round_up(input.position(), kRowAlignment) - input.position(), '\0');
  input.read_exactly(padding.data(), std::ssize(padding), "the KNN model");
  if (padding.find_first_not_of('\0') != std::string::npos) archive.fail_damaged("the bytes before its rows are not 0");
}

uint32_t read_last_checksum(Input& input, const ArchiveReader& archive) {
  uint32_t stored = 0;
  input.read_exactly(&stored, sizeof stored, "a checksum");
  if (!input.peek(1).empty()) archive.fail_damaged("there is more after its end");
  return stored;
}

Matrix map_rows(Input& input, const ArchiveReader& archive, const std::shared_ptr<const MappedFile>& file,
                const Table& table) {
  const ArrayView rows{file->bytes().data() + input.position(), table.partition.total(), table.width(),
                       table.values.view().type};
  input.skip(rows.bytes(), "the rows of the KNN model");
  const auto mapped =
      std::make_shared<MappedRows>(file, rows, read_last_checksum(input, archive), ValidValues(input.name(), table));
  return {rows, [mapped](const Job& job) { mapped->require_intact(job); }};
}

// Passes the rows of all ranks through read(into, bytes), and keeps this rank's.
template <class Read>
Matrix read_shard(const Input& input, const Table& table, const Read& read) {
  const RankPartition& partition = table.partition;
  Matrix values = allocate_rows(input.job(), partition.count(), table.width(), table.values.view().type, input.name());
  const auto skip = [&](int64_t rows) {
    int64_t bytes = rows * values.view().row_bytes();
    std::string chunk(static_cast<size_t>(std::min<int64_t>(bytes, 1 << 16)), '\0');
    for (; bytes > 0; bytes -= std::ssize(chunk)) read(chunk.data(), std::min(bytes, std::ssize(chunk)));
  };
  skip(partition.first());
  for (int64_t at = 0; at < values.view().bytes(); at += kChunkBytes) {
    read(values.row_start(0) + at, std::min(kChunkBytes, values.view().bytes() - at));
  }
  skip(partition.total() - partition.first() - partition.count());
  return values;
}

}  // namespace

bool is_mappable(const Table& table, const Transform& transform) {
  return table.schema.labels == KNN_LABELS_NONE && !transform.imputes() && !transform.scales() &&
         table.partition.total() * table.values.view().row_bytes() >= kFewestMappedBytes;
}

void write_rows(const Job& job, const Table& table, bool mappable, ArchiveWriter* archive,
                const ArchiveWriter::Sink& sink, const int64_t& written) {
  if (archive != nullptr && mappable) {
    archive->commit();
    sink(std::string(round_up(written, kRowAlignment) - written, '\0'));
  }
  uint32_t checksum = 0;
  const auto write = [&](std::span<const std::byte> chunk) {
    if (!mappable) return archive->write_bytes(chunk.data(), std::ssize(chunk));
    job.poll();
    checksum = extend_checksum(checksum, chunk.data(), std::ssize(chunk));
    sink({reinterpret_cast<const char*>(chunk.data()), chunk.size()});
  };
  // The other ranks send their rows to rank 0 in turn, a chunk at a time.
  const ArrayView& rows = table.values.view();
  for (int rank = 0; rank < rank_count(job); ++rank) {
    const int64_t bytes = (table.partition.starts[rank + 1] - table.partition.starts[rank]) * rows.row_bytes();
    for (int64_t at = 0; at < bytes; at += kChunkBytes) {
      std::vector<std::span<const std::byte>> outgoing(rank_count(job));
      if (rank == rank_of(job)) outgoing[0] = std::span(rows.row_start(0) + at, std::min(kChunkBytes, bytes - at));
      const std::vector<Bytes> chunks = rank > 0 ? job.transport()->exchange(outgoing) : std::vector<Bytes>();
      if (archive != nullptr) write(rank > 0 ? chunks[rank] : outgoing[0]);
    }
  }
  table.values.require_intact(job);
  if (archive == nullptr) return;
  mappable ? sink({reinterpret_cast<const char*>(&checksum), sizeof checksum}) : archive->commit();
}

void read_rows(Input& input, ArchiveReader& archive, bool mappable, const std::shared_ptr<const MappedFile>& mapped,
               Table& table) {
  const Job& job = input.job();
  if (mappable) {
    archive.finish_blocks();
    skip_padding(input, archive);
    // A compressed file has no size.
    if (mapped != nullptr && input.size() == std::ssize(mapped->bytes()) && rank_count(job) == 1) {
      table.values = map_rows(input, archive, mapped, table);
      return;
    }
    uint32_t checksum = 0;
    table.values = read_shard(input, table, [&](void* into, int64_t bytes) {
      input.read_exactly(into, bytes, "the rows of the KNN model");
      checksum = extend_checksum(checksum, into, bytes);
    });
    require_checksum(input.name(), checksum, read_last_checksum(input, archive));
  } else {
    table.values = read_shard(input, table, [&](void* into, int64_t bytes) { archive.read_bytes(into, bytes); });
    archive.finish();
  }
  const ValidValues valid(input.name(), table);
  const ArrayView& rows = table.values.view();
  const int64_t step = rows_per_chunk(rows.width);
  for (int64_t first = 0; first < rows.rows; first += step) {
    job.poll();
    valid.require(job, rows.slice(first, std::min(step, rows.rows - first)), table.partition.first() + first);
  }
}

}  // namespace gpualgo::knn
