#include "knn/formats/model_file.hpp"

#include <cmath>
#include <optional>

#include "core/cluster/ranks.hpp"
#include "core/io/archive.hpp"
#include "knn/formats/model_rows.hpp"
#include "knn/model/distance.hpp"

namespace gpualgo::knn {
namespace {

constexpr ArchiveKind kModelFile{"GPUALKNN", "KNN model", 2};

void write_names(ArchiveWriter& file, const std::vector<std::string>& names) {
  file.write<int64_t>(std::ssize(names));
  for (const std::string& name : names) file.write_string(name);
}

std::vector<std::string> read_names(ArchiveReader& file, std::string_view what) {
  std::vector<std::string> names;
  for (int64_t left = file.read_between(0, kMostNames, what); left > 0; --left) names.push_back(file.read_string(what));
  return names;
}

void write_schema(ArchiveWriter& file, const Schema& schema) {
  file.write<int64_t>(schema.labels);
  file.write(schema.class_count);
  write_names(file, schema.class_names);
  file.write(schema.file_columns);
  file.write(schema.label_column);
  file.write_string(schema.label_name);
  file.write<int64_t>(std::ssize(schema.features));
  for (const Feature& feature : schema.features) {
    file.write_string(feature.name);
    file.write(feature.column);
    file.write<int64_t>(feature.nominal);
    write_names(file, feature.values);
    file.write_string(feature.unit);
  }
}

Schema read_schema(ArchiveReader& file, int64_t width) {
  Schema schema;
  schema.labels = static_cast<knn_labels_t>(file.read_between(0, KNN_LABELS_NONE, "the kind of label"));
  schema.class_count = file.read_between(0, schema.labels == KNN_LABELS_CLASSES ? kMostNames : 0, "the class count");
  schema.class_names = read_names(file, "the class names");
  if (!schema.class_names.empty() && std::ssize(schema.class_names) != schema.class_count) {
    file.fail_damaged("the classes and their names differ in number");
  }
  schema.file_columns = file.read_between(0, kInt64Max, "the column count");
  schema.label_column = file.read_between(-1, schema.file_columns - 1, "the label column");
  schema.label_name = file.read_string("the label's name");
  const int64_t described = file.read_between(0, width, "the feature count");
  if (described != 0 && described != width) file.fail_damaged("some features are not described");
  for (int64_t j = 0; j < described; ++j) {
    Feature& feature = schema.features.emplace_back();
    feature.name = file.read_string("a feature's name");
    feature.column = file.read_between(0, schema.file_columns - 1, "a feature's column");
    feature.nominal = file.read_between(0, 1, "a feature's kind") != 0;
    feature.values = read_names(file, "the nominal values");
    if (file.version() >= 2) feature.unit = file.read_string("a feature's unit");
  }
  return schema;
}

void read_labels(ArchiveReader& file, Table& table) {
  table.classes = file.read_array<int32_t>("the classes");
  table.targets = file.read_array<double>("the targets");
  const auto expected = [&](knn_labels_t kind) { return table.schema.labels == kind ? table.partition.total() : 0; };
  const auto is_class = [&](int32_t label) { return label >= 0 && label < table.schema.class_count; };
  if (std::ssize(table.classes) != expected(KNN_LABELS_CLASSES) || !std::ranges::all_of(table.classes, is_class) ||
      std::ssize(table.targets) != expected(KNN_LABELS_TARGETS) ||
      !std::ranges::all_of(table.targets, [](double target) { return std::isfinite(target); })) {
    file.fail_damaged("its labels do not fit its rows");
  }
}

void write_texts(ArchiveWriter& file, const std::vector<TextColumn>& texts) {
  file.write<int64_t>(std::ssize(texts));
  for (const TextColumn& text : texts) {
    file.write_string(text.title);
    file.write<int64_t>(text.names_rows);
    file.write_array<char>(text.bytes);
  }
}

void read_texts(ArchiveReader& file, Table& table) {
  for (int64_t left = file.read_between(0, table.schema.file_columns, "the number of text columns"); left > 0; --left) {
    TextColumn text{file.read_string("a text column's title")};
    text.names_rows = file.read_between(0, table.texts.empty() ? 1 : 0, "a text column's kind") != 0;
    const std::vector<char> bytes = file.read_array<char>("a text column");
    if (std::ranges::count(bytes, '\0') != table.partition.total() || bytes.back() != '\0') {
      file.fail_damaged("a text column does not fit its rows");
    }
    for (size_t at = 0; at < bytes.size(); at = text.bytes.size()) text.append(&bytes[at]);
    table.texts.push_back(std::move(text));
  }
}

RowIds read_ids(ArchiveReader& file, int64_t rows) {
  RowIds ids{file.read_array<int64_t>("the ids")};
  const std::vector<int64_t>& listed = ids.listed;
  ids.next = file.read_between(rows, listed.empty() ? rows : kInt64Max / 2, "the next id");
  if (!listed.empty() && (std::ssize(listed) != rows || listed[0] < 0 || listed.back() >= ids.next ||
                          std::ranges::adjacent_find(listed, std::greater_equal()) != listed.end())) {
    file.fail_damaged("its ids do not fit its rows");
  }
  return ids;
}

Transform read_transform(ArchiveReader& file, const Table& table, int64_t width, knn_scaling_t scaling) {
  const auto read_list = [&](bool is_present, std::string_view what) {
    std::vector<double> list = file.read_array<double>(what);
    if (std::ssize(list) != (is_present ? width : 0) ||
        !std::ranges::all_of(list, [](double value) { return std::isfinite(value); })) {
      file.fail_damaged(formatted("{} do not fit its features", what));
    }
    return list;
  };
  return {read_list(table.imputed_values > 0, "the imputed values"),
          read_list(scaling != KNN_SCALING_NONE, "the offsets of scaling"),
          read_list(scaling != KNN_SCALING_NONE, "the divisors of scaling")};
}

// Returns the size of the file, which only rank 0 writes.
int64_t write_model(const Job& job, const SavedModel& model, const ArchiveWriter::Sink& destination) {
  int64_t size = 0;
  const ArchiveWriter::Sink sink = [&](std::string_view bytes) {
    destination(bytes);
    size += std::ssize(bytes);
  };
  const Table& table = *model.table;
  const ArrayView& rows = table.values.view();
  table.partition.require_same_ranks(job);
  std::optional<ArchiveWriter> file;
  if (rank_of(job) == 0) {
    file.emplace(job, sink, kModelFile);
    for (const int64_t value :
         std::initializer_list<int64_t>{model.options.metric, model.options.scaling, rows.type, rows.width,
                                        table.partition.total(), table.imputed_values}) {
      file->write(value);
    }
    write_schema(*file, table.schema);
    file->write_array<int32_t>(table.classes);
    file->write_array<double>(table.targets);
    write_texts(*file, table.texts);
    file->write_array<int64_t>(model.ids.listed);
    file->write(model.ids.next);
    for (const auto* list : {&model.transform.fills, &model.transform.offsets, &model.transform.divisors}) {
      file->write_array<double>(*list);
    }
  }
  write_rows(job, table, is_mappable(table, model.transform), file ? &*file : nullptr, sink, size);
  return size;
}

SavedModel read_model(Input& input, const std::shared_ptr<const MappedFile>& mapped) {
  const Job& job = input.job();
  ArchiveReader file(input, kModelFile);
  const auto metric = static_cast<knn_metric_t>(file.read_between(0, kLastMetric, "the metric"));
  const auto scaling = static_cast<knn_scaling_t>(file.read_between(0, KNN_SCALING_STANDARD, "the scaling"));
  const auto type = static_cast<gpualgo_type_t>(file.read_between(GPUALGO_INT8, GPUALGO_BFLOAT16, "the value type"));
  if (!is_row_type(type)) file.fail_damaged("its values have a type that no model can");
  const int64_t room = input.size().value_or(kInt64Max) / bytes_of(type);
  const int64_t width = file.read_between(1, room, "the width");
  const auto table = std::make_shared<Table>();
  const int64_t rows = file.read_between(1, kInt64Max, "the row count");
  if (rows > room / width) file.fail_damaged(formatted("the file is too short for its {} rows", rows));
  table->partition = RankPartition::even(job, rows);
  table->imputed_values = file.read_between(0, kInt64Max, "the number of imputed values");
  table->schema = read_schema(file, width);
  if (bytes_of(type) < 4 && (table->imputed_values > 0 || !table->schema.nominal_flags().empty())) {
    file.fail_damaged("its rows of 8 or 16 bits have missing or nominal values");
  }
  read_labels(file, *table);
  SavedModel saved{table, {sizeof(knn_fit_options_t), metric, scaling}, {}, {.next = table->partition.total()}};
  if (file.version() >= 2) {
    read_texts(file, *table);
    saved.ids = read_ids(file, table->partition.total());
    saved.transform = read_transform(file, *table, width, scaling);
  }
  table->values = Matrix(0, width, type);
  read_rows(input, file, file.version() >= 2 && is_mappable(*table, saved.transform), mapped, *table);
  if (file.version() == 1) saved.transform = learn_transform(job, *table, scaling);
  return saved;
}

}  // namespace

void save_model(const Job& job, const SavedModel& model, const std::string& path) {
  std::optional<AtomicFile> file;
  if (rank_of(job) == 0) file.emplace(path);
  write_model(job, model, [&](std::string_view bytes) { file->write(bytes); });
  if (file) file->commit();
}

int64_t serialize_model(const Job& job, const SavedModel& model, std::span<char> room) {
  return write_model(job, model,
                     [&](std::string_view bytes) { room = room.subspan(bytes.copy(room.data(), room.size())); });
}

SavedModel load_model(const Job& job, const std::string& path) {
  const std::shared_ptr<const MappedFile> mapped = MappedFile::open(path);
  Input input = Input::open(job, path);
  // Another process may have replaced the file between the two openings.
  return read_model(input, mapped != nullptr && mapped->is_at_its_path() ? mapped : nullptr);
}

SavedModel parse_model(Input input) { return read_model(input, nullptr); }

}  // namespace gpualgo::knn
