// gpualgo knn neighbors.
#include <fcntl.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <cctype>
#include <filesystem>
#include <fstream>
#include <numeric>

#include "cli/command.hpp"
#include "cli/knn/inputs.hpp"
#include "cli/knn/neighbor_lists.hpp"
#include "cli/output.hpp"

namespace cli::knn {
namespace {

struct Condition {
  std::string column, value;
};

// Titles and cells lose their outer blanks when they are read.
std::string trimmed(std::string text) {
  text.erase(text.find_last_not_of(' ') + 1);
  return text.erase(0, text.find_first_not_of(' '));
}

std::vector<Condition> read_conditions(const Settings& settings) {
  std::vector<Condition> conditions;
  for (const std::string& text : settings.conditions) {
    const size_t equals = text.find('=');
    if (equals == 0 || equals == std::string::npos)
      throw UsageError("--where needs COLUMN=VALUE, not " + printable(text));
    conditions.push_back({trimmed(text.substr(0, equals)), trimmed(text.substr(equals + 1))});
  }
  return conditions;
}

void check_usage(const Settings& settings) {
  if (settings.radius && settings.given_k) throw UsageError("--radius cannot go with --k");
  if (settings.only_counts && !settings.radius) throw UsageError("--count needs --radius");
  if (settings.only_counts && settings.output && !settings.output->ends_with(".csv")) {
    throw UsageError("with --count, -o needs a .csv file");
  }
  if (settings.output) require_list_format(*settings.output, settings.radius.has_value());
}

// Copies the next bytes of standard input, and leaves them there for the library to read.
void peek_standard_input(std::string& bytes) {
  if (pread(STDIN_FILENO, bytes.data(), bytes.size(), lseek(STDIN_FILENO, 0, SEEK_CUR)) >= 0) return;
  std::array<int, 2> copy{};
  if (pipe(copy.data()) != 0) return;
  if (tee(STDIN_FILENO, copy[1], bytes.size(), 0) > 0 && read(copy[0], bytes.data(), bytes.size()) < 0) bytes.clear();
  for (const int end : copy) close(end);
}

// A compressed model is known only by its name.
bool is_saved_model(const std::string& path) {
  std::error_code unknown;
  std::string signature(8, '\0');
  if (path == "-") {
    peek_standard_input(signature);
  } else if (std::filesystem::is_regular_file(path, unknown)) {
    std::ifstream(path).read(signature.data(), 8);
  }
  return signature == "GPUALKNN" || path.ends_with(".knn.gz");
}

bool names_columns(const knn_read_options_t& reading) {
  return reading.id_column != nullptr || reading.label_column != nullptr || reading.nominal_columns != nullptr ||
         reading.skipped_columns != nullptr || reading.kept_columns != nullptr;
}

// Whether the rows are too large to hold, and the options allow them to be searched a shard at a time.
bool searches_in_shards(const RunContext& context, const Settings& settings) {
  std::string name = settings.data;
  if (name.ends_with(".gz")) name.resize(name.size() - 3);
  for (char& letter : name) letter = static_cast<char>(std::tolower(static_cast<unsigned char>(letter)));
  const auto is_named = [&](std::string_view extension) { return name.ends_with(extension); };
  const bool holds_vectors =
      settings.reading.format == KNN_FORMAT_DETECT
          ? std::ranges::any_of(std::array{".fvecs", ".bvecs", ".ivecs", ".fbin", ".u8bin", ".i8bin", ".ibin"},
                                is_named)
          : settings.reading.format >= KNN_FORMAT_FVECS;
  std::error_code unknown;
  const auto bytes = static_cast<int64_t>(std::filesystem::file_size(settings.data, unknown));
  return holds_vectors && bytes > context.memory_limit() / 4 && settings.queries && !settings.radius &&
         settings.conditions.empty() && !names_columns(settings.reading) && settings.reading.float32 == 0 &&
         settings.fitting.scaling == KNN_SCALING_NONE && settings.querying.strategy == KNN_STRATEGY_TUNED &&
         context.ranks() == 1 && !settings.output.value_or("").ends_with(".mtx");
}

// One run of the command. The lists point into the model and the tables for their names.
class NeighborSearch {
 public:
  NeighborSearch(RunContext& context, const Settings& settings) : context_(context), settings_(settings) {
    lists_.only_counts = settings.only_counts;
    lists_.lengths_vary = settings.radius.has_value();
  }

  void search_file() {
    read_queries(KNN_LABELS_NONE);
    const int64_t bytes_each = 2 * sizeof(double) * queries_->info().rows;
    make_room(settings_.k() <= context_.memory_limit() / bytes_each);
    check(knn_search_file(context_, settings_.data.c_str(), settings_.reading.format, settings_.fitting.metric,
                          &queries_->rows(), settings_.k(), lists_.rows.data(), lists_.distances.data(),
                          timing_.report()));
  }

  void search_model() {
    const std::vector<Condition> conditions = read_conditions(settings_);
    context_.require_readable_by_all(settings_.data);
    is_saved_model(settings_.data) ? load() : fit(conditions);
    if (settings_.queries) read_queries(KNN_LABELS_SKIPPED_IF_ANY);
    for (const Condition& condition : conditions) {
      Model selected;
      check(
          knn_model_select_where(context_, model_, condition.column.c_str(), condition.value.c_str(), selected.out()));
      model_ = std::move(selected);
    }
    const knn_model_info_t info = info_of(model_);
    lists_.row_end = info.next_id;
    lists_.row_name = [this](int64_t id) { return knn_model_row_name(model_, id); };
    if (!queries_) {
      lists_.query_numbers.resize(info.rows);
      check(knn_model_get_ids(model_, lists_.query_numbers.data()));
      lists_.query_end = info.next_id;
      lists_.query_name = [this](int64_t query) { return knn_model_row_name(model_, lists_.query_numbers[query]); };
    }
    const knn_rows_t* const queries = queries_ ? &queries_->rows() : nullptr;
    if (settings_.radius) return search_radius(queries);
    make_room(context_.rank() == 0 && settings_.k() <= info.rows);
    check(knn_model_search(context_, model_, queries, settings_.k(), &settings_.querying, lists_.rows.data(),
                           lists_.distances.data(), timing_.report()));
  }

  void report() const {
    if (context_.rank() != 0) return;
    if (settings_.output) save_lists(lists_, *settings_.output);
    if (context_.json()) {
      Json json;
      json.begin_object();
      if (training_ || queries_) describe_columns(training_ ? *training_ : *queries_, json);
      if (!settings_.output) write_lists(lists_, json);
      timing_.write(json);
      json.end_object();
    } else if (settings_.output) {
      print("{}: {} neighbours of {}\n", printable(*settings_.output), lists_.offsets.back(),
            count_rows(std::ssize(lists_.query_numbers)));
    } else {
      print_lists(lists_);
    }
  }

 private:
  void load() {
    check(knn_model_load(context_, settings_.data.c_str(), model_.out()));
    const knn_model_info_t info = info_of(model_);
    if (settings_.given_metric.value_or(info.metric) != info.metric ||
        settings_.given_scaling.value_or(info.scaling) != info.scaling || names_columns(settings_.reading)) {
      throw UsageError("a saved model keeps the --metric, --scale, --id and columns that it was fitted with");
    }
  }

  void fit(const std::vector<Condition>& conditions) {
    std::string attributes;
    for (const Condition& condition : conditions) attributes += (attributes.empty() ? "" : ",") + condition.column;
    Settings with_attributes = settings_;
    with_attributes.reading.attribute_columns = attributes.c_str();
    training_ = Table::read(context_, with_attributes, KNN_LABELS_SKIPPED_IF_ANY);
    model_ = timing_.fit(context_, *training_, settings_);
  }

  void read_queries(knn_labels_t labels) {
    Settings reading = settings_;
    // Without a model there is nothing to impute from.
    if (model_ == nullptr && reading.reading.missing == KNN_MISSING_IMPUTE)
      reading.reading.missing = KNN_MISSING_REFUSE;
    const Table& table = queries_.emplace(Table::read_queries(context_, reading, labels, model_));
    for (int64_t row = 0; row < table.info().rows; ++row) lists_.query_numbers.push_back(table.file_row(row));
    lists_.query_end = table.info().rows + table.info().dropped_rows;
    lists_.query_name = [&table](int64_t query) { return knn_table_row_name(table, query); };
  }

  // A k out of range gets no room, and is left for the library to refuse.
  void make_room(bool is_wanted) {
    if (!is_wanted || settings_.k() < 1) return;
    for (int64_t i = 0; i <= std::ssize(lists_.query_numbers); ++i) lists_.offsets.push_back(i * settings_.k());
    lists_.rows.resize(lists_.offsets.back());
    lists_.distances.resize(lists_.offsets.back());
  }

  void search_radius(const knn_rows_t* queries) {
    std::vector<int64_t>& offsets = lists_.offsets;
    offsets.resize(lists_.query_numbers.size() + 1);
    if (settings_.only_counts) {
      check(knn_model_count_radius(context_, model_, queries, *settings_.radius, &settings_.querying, &offsets[1],
                                   timing_.report()));
      std::partial_sum(offsets.begin(), offsets.end(), offsets.begin());
      return;
    }
    Handle<knn_lists_t, knn_lists_destroy> found;
    check(knn_model_search_radius(context_, model_, queries, *settings_.radius, &settings_.querying, found.out(),
                                  timing_.report()));
    if (context_.rank() != 0) return;
    check(knn_lists_get_offsets(found, offsets.data()));
    lists_.rows.resize(offsets.back());
    lists_.distances.resize(offsets.back());
    check(knn_lists_get_neighbors(found, lists_.rows.data(), lists_.distances.data()));
  }

  RunContext& context_;
  const Settings& settings_;
  std::optional<Table> training_, queries_;
  Model model_;
  Timing timing_;
  NeighborLists lists_;
};

}  // namespace

void run_neighbors(RunContext& context, const Settings& settings) {
  check_usage(settings);
  NeighborSearch search(context, settings);
  searches_in_shards(context, settings) ? search.search_file() : search.search_model();
  search.report();
}

}  // namespace cli::knn
