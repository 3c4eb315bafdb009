// .npy and .fvecs rows, and the separate file that holds their labels.
#include <algorithm>
#include <cstring>

#include "core/formats/delimited.hpp"
#include "core/formats/npy.hpp"
#include "knn/formats/table_builder.hpp"

namespace gpualgo::knn {
namespace {

void check_array(const Input& input, const ReadOptions& options, int64_t rows, int64_t width) {
  const Place file{input.name()};
  if (rows == 0 || width == 0) fail_at(file, GPUALGO_BAD_INPUT, "the file has no rows of data");
  if ((options.label_column && !options.labels_path) || !options.skipped_columns.empty() ||
      !options.nominal_columns.empty()) {
    fail_at(file, GPUALGO_INVALID_ARGUMENT,
            "every column of an array is a numeric feature; give labels by --labels FILE");
  }
  if (options.training == nullptr) return;
  if (width != options.training->width()) {
    fail_at(file, GPUALGO_BAD_INPUT, "the rows have {} features, but the training rows have {}", width,
            options.training->width());
  }
  if (!options.training->schema.nominal_flags().empty()) {
    fail_at(file, GPUALGO_BAD_INPUT, "the training rows have nominal features, so queries must be CSV or ARFF");
  }
}

void require_label_count(const Input& input, int64_t labels, int64_t rows) {
  if (labels != rows) fail_at({input.name()}, GPUALGO_BAD_INPUT, "there are {} labels for {} rows", labels, rows);
}

template <class Number>
void read_numeric_classes(const Input& input, ArrayReader& reader, gpualgo_type_t as, Table& table, Dictionary& met) {
  std::vector<Number> labels(table.slices.total());
  reader.read_rows(0, std::ssize(labels), as, labels.data());
  std::unordered_map<Number, int32_t> numbers;
  table.classes.reserve(labels.size());
  for (const Number label : labels) {
    if (!std::isfinite(label))
      fail_at({input.name()}, GPUALGO_BAD_INPUT, "label {} is not finite", table.classes.size());
    const auto [entry, fresh] = numbers.try_emplace(label);
    if (fresh) entry->second = met.add(input.job(), formatted("{}", label), {input.name()});
    table.classes.push_back(entry->second);
  }
}

void read_array_labels(Input& input, Table& table, Dictionary& met) {
  ArrayReader reader(input, read_npy_header(input));
  const int64_t rows = table.slices.total();
  if (reader.layout().row_size() != 1) {
    fail_at({input.name()}, GPUALGO_BAD_INPUT, "labels must be a vector, but each row here has {} values",
            reader.layout().row_size());
  }
  require_label_count(input, reader.layout().rows(), rows);
  if (table.schema.labels == KNN_LABELS_TARGETS) {
    table.targets.resize(rows);
    reader.read_rows(0, rows, GPUALGO_FLOAT64, table.targets.data());
    require_finite(input.job(), {table.targets.data(), rows, 1}, 0, GPUALGO_BAD_INPUT, input.name());
  } else if (reader.layout().kind == 'f') {
    read_numeric_classes<double>(input, reader, GPUALGO_FLOAT64, table, met);
  } else {
    read_numeric_classes<int64_t>(input, reader, GPUALGO_INT64, table, met);
  }
}

// The number of rows is known, so one line too many is a title.
void read_text_labels(Input& input, const ReadOptions& options, Table& table, Dictionary& met) {
  DelimitedReader reader(input, options.label_column ? TitleRow::detect : TitleRow::absent);
  const int64_t column = options.label_column
                             ? find_column(*options.label_column, reader.titles(), reader.columns(), input.name())
                             : reader.columns() - 1;
  Dictionary spellings;
  std::vector<int32_t> lines;
  bool first_is_number = false;
  for (int64_t count = 0; reader.next(); ++count) {
    const Place place = reader.place(column);
    if (count > table.slices.total()) {
      fail_at(place, GPUALGO_BAD_INPUT, "there are more labels than the {} rows", table.slices.total());
    }
    if (is_missing_marker(reader.field(column))) fail_at(place, GPUALGO_BAD_INPUT, "a label is missing");
    if (count == 0) first_is_number = reader.number<double>(column).has_value();
    if (options.labels == KNN_LABELS_CLASSES) {
      lines.push_back(spellings.add(input.job(), reader.field(column), place));
    } else if (const auto target = reader.number<double>(column); target && std::isfinite(*target)) {
      table.targets.push_back(*target);
    } else if (count > 0 || first_is_number) {
      fail_at(place, GPUALGO_BAD_INPUT, "the regression target {} is not a finite number",
              excerpt(reader.field(column)));
    }
  }
  const bool titled = std::ssize(lines) > table.slices.total() && !first_is_number && std::ranges::count(lines, 0) == 1;
  for (size_t i = titled ? 1 : 0; i < lines.size(); ++i) {
    table.classes.push_back(met.add(input.job(), spellings.names()[lines[i]], {input.name()}));
  }
  require_label_count(input, std::ssize(table.classes) + std::ssize(table.targets), table.slices.total());
}

Table finish_table(const Input& source, const ReadOptions& options, const Slices& slices, Matrix values) {
  require_finite(source.job(), values.view(), slices.first(), GPUALGO_BAD_INPUT, source.name());
  Table table{.slices = slices, .values = std::move(values)};
  if (!options.labels_path || !options.wants_labels()) return table;
  table.schema.labels = options.labels;
  Input input = Input::open(source.job(), *options.labels_path);
  Dictionary met;
  if (is_npy(input)) {
    read_array_labels(input, table, met);
  } else {
    read_text_labels(input, options, table, met);
  }
  if (options.labels == KNN_LABELS_CLASSES) settle_classes(table, met, false, options);
  return table;
}

// Each vector is its width as a 32-bit integer, then that many float32 values.
// Calls use(values) for each of the next `most`, or until the input ends.
template <class Use>
void read_vectors(Input& input, int32_t width, int64_t most, Use use) {
  const int64_t vector_bytes = 4 * (int64_t{width} + 1);
  const int64_t at_once = std::min(most, rows_per_task(width));
  require_table_bytes(input.job(), vector_bytes - 4, {input.name()});
  HostBuffer<char> buffer(at_once * vector_bytes);
  for (int64_t bytes = 1; most > 0 && bytes > 0; most -= bytes / vector_bytes) {
    const int64_t start = input.position();
    bytes = static_cast<int64_t>(input.read(buffer.span().first(std::min(most, at_once) * vector_bytes)));
    for (int64_t at = 0; at < bytes; at += vector_bytes) {
      int32_t declared = width;
      if (at + 4 <= bytes) std::memcpy(&declared, &buffer[at], 4);
      if (declared != width) {
        fail_at({input.name()}, GPUALGO_BAD_INPUT, "byte {}: this vector has {} values, but the first has {}",
                start + at, declared, width);
      }
      if (at + vector_bytes > bytes) {
        fail_at({input.name()}, GPUALGO_BAD_INPUT, "byte {}: the file ends inside a vector", start + bytes);
      }
      use(&buffer[at + 4]);
    }
  }
}

}  // namespace

Table read_npy(Input& input, const ReadOptions& options) {
  ArrayReader reader(input, read_npy_header(input));
  const ArrayLayout& layout = reader.layout();
  check_array(input, options, layout.rows(), layout.row_size());
  const bool fits_float32 = layout.element_bytes <= (layout.kind == 'f' ? 4 : 2);
  const gpualgo_type_t type = options.float32 || fits_float32 ? GPUALGO_FLOAT32 : GPUALGO_FLOAT64;
  const Slices slices = options.slices(input.job(), layout.rows());
  Matrix values = allocate_rows(input.job(), slices.count(), layout.row_size(), type, input.name());
  reader.read_rows(slices.first(), slices.count(), type, values.row_start(0));
  return finish_table(input, options, slices, std::move(values));
}

Table read_fvecs(Input& input, const ReadOptions& options) {
  int32_t width = 0;
  input.peek(sizeof width).copy(reinterpret_cast<char*>(&width), sizeof width);
  const int64_t vector_bytes = 4 * (int64_t{width} + 1);
  if (width < 0 || (width > 0 && vector_bytes > input.size().value_or(kInt64Max))) {
    fail_at({input.name()}, GPUALGO_BAD_INPUT, "byte 0: the file cannot hold a vector of {} values", width);
  }
  check_array(input, options, 1, width);
  if (!input.size()) {
    GrowingMatrix rows(input.job(), width, GPUALGO_FLOAT32);
    read_vectors(input, width, kInt64Max, [&](const char* vector) {
      std::memcpy(rows.next_row({input.name()}), vector, vector_bytes - 4);
      rows.keep_row();
    });
    const Slices slices = options.slices(input.job(), rows.rows());
    return finish_table(input, options, slices, rows.take(slices.first(), slices.count()));
  }
  // A partial last vector counts as a row, so that reading it names the fault.
  const Slices slices = options.slices(input.job(), ceil_div(*input.size(), vector_bytes));
  Matrix values = allocate_rows(input.job(), slices.count(), width, GPUALGO_FLOAT32, input.name());
  if (slices.count() > 0) input.skip(slices.first() * vector_bytes, "a vector");
  int64_t row = 0;
  read_vectors(input, width, slices.count(),
               [&](const char* vector) { std::memcpy(values.row_start(row++), vector, vector_bytes - 4); });
  if (row < slices.count()) fail_at({input.name()}, GPUALGO_IO_ERROR, "the file shrank while it was being read");
  return finish_table(input, options, slices, std::move(values));
}

}  // namespace gpualgo::knn
