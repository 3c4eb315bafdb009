#include "knn/support.hpp"

#include <cmath>
#include <cstring>
#include <random>
#include <sstream>

namespace testing {
namespace {

constexpr int64_t kClusters = 20;

class Generator {
 public:
  Generator(Shape shape, int64_t width, uint64_t seed, bool float32)
      : shape_(shape), width_(width), float32_(float32), centres_(kClusters * width) {
    for (double& value : centres_) value = uniform();
    random_.seed(seed);
  }

  void fill(double* row, double progress) {
    const auto cluster = static_cast<int64_t>((shape_ == Shape::sorted_clusters ? progress : uniform()) * kClusters);
    const double luck = uniform();
    double squares = 0;
    for (int64_t j = 0; j < width_; ++j) {
      row[j] = value(j, centres_[cluster * width_ + j], luck);
      squares += row[j] * row[j];
    }
    for (int64_t j = 0; j < width_ && shape_ == Shape::unit_vectors; ++j) row[j] /= std::sqrt(squares);
  }

 private:
  double uniform() { return std::ldexp(static_cast<double>(random_() >> 11), -53); }
  double bell() { return uniform() + uniform() + uniform() + uniform() - 2; }

  double value(int64_t column, double centre, double luck) {
    switch (shape_) {
      case Shape::uniform:
        return uniform();
      case Shape::clusters:
      case Shape::sorted_clusters:
        return centre + 0.02 * bell();
      case Shape::unit_vectors:
        return centres_[column] + 0.5 * bell();
      case Shape::bytes:
        return std::floor(127 * std::fabs(bell()));
      case Shape::far_from_origin:
        return (float32_ ? 1e5 : 1e12) * (1 + centres_[column]) + bell();
      case Shape::mixed_scales:
        return column == 0 ? (luck < 0.5 ? -3.2e7 : 3.2e7) : bell() * std::pow(10.0, -(column % 4));
      case Shape::outliers:
        return bell() * (luck < 0.02 ? std::pow(10.0, 1000 * luck) : 1);
      case Shape::duplicates:
        return luck < 0.1 ? 0 : std::round(2 * centre);
      case Shape::near_ties:
        return centre * (1 + std::floor(8 * uniform()) * (float32_ ? 0x1p-22 : 0x1p-50));
      case Shape::sparse:
        return uniform() < 0.05 ? bell() : 0;
      case Shape::denormals:
        return bell() * (float32_ ? 1e-42 : luck < 0.5 ? 1e-161 : 1e-320);
      case Shape::extremes:
        return bell() * (float32_ ? 1e38 : luck < 0.5 ? 1e98 : 1e-98);
    }
    return 0;
  }

  Shape shape_;
  int64_t width_;
  bool float32_;
  std::mt19937_64 random_ = seeded(0);
  std::vector<double> centres_;
};

gpualgo_status_t parse_into(Table& table, std::string_view text, knn_read_options_t options,
                            const gpualgo_context_t* context) {
  options.struct_size = sizeof options;
  return knn_table_parse(context, text.data(), std::ssize(text), &options, table.out());
}

}  // namespace

knn_rows_t Data::rows(int64_t first, int64_t end) const {
  const bool wide = floats.empty();
  return {.struct_size = sizeof(knn_rows_t),
          .values = wide ? static_cast<const void*>(doubles.data() + first * width) : floats.data() + first * width,
          .count = (end < 0 ? count() : end) - first,
          .width = width,
          .type = wide ? GPUALGO_FLOAT64 : GPUALGO_FLOAT32,
          .classes = classes.empty() ? nullptr : classes.data() + first,
          .targets = targets.empty() ? nullptr : targets.data() + first};
}

Data make_data(Shape shape, int64_t count, int64_t width, uint64_t seed, gpualgo_type_t type) {
  Generator generator(shape, width, seed, type == GPUALGO_FLOAT32);
  std::vector<double> values(count * width);
  for (int64_t i = 0; i < count; ++i) {
    generator.fill(&values[i * width], static_cast<double>(i) / static_cast<double>(count));
  }
  if (type == GPUALGO_FLOAT64) return {width, values};
  return {width, {}, {values.begin(), values.end()}};
}

Model fit(const gpualgo_context_t* context, const Data& data, knn_metric_t metric, knn_scaling_t scaling) {
  const knn_rows_t rows = data.rows();
  const knn_fit_options_t options{sizeof options, metric, scaling};
  Model model;
  assert_ok(knn_model_fit(context, &rows, &options, model.out()));
  return model;
}

bool Lists::same_as(const Lists& other) const {
  if (status != GPUALGO_OK || other.status != GPUALGO_OK) return status == other.status && message == other.message;
  return rows == other.rows &&
         (rows.empty() || std::memcmp(distances.data(), other.distances.data(), rows.size() * sizeof(double)) == 0);
}

Lists search(const gpualgo_context_t* context, const knn_model_t* model, const Data* queries, int64_t k,
             const knn_query_options_t* options) {
  auto info = GPUALGO_INIT(knn_model_info_t);
  knn_model_get_info(model, &info);
  const knn_rows_t rows = queries != nullptr ? queries->rows() : knn_rows_t{.count = info.rows};
  Lists lists{.rows = std::vector<int64_t>(rows.count * k), .distances = std::vector<double>(rows.count * k)};
  lists.status = knn_model_search(context, model, queries != nullptr ? &rows : nullptr, k, options, lists.rows.data(),
                                  lists.distances.data(), &lists.report);
  lists.message = gpualgo_last_error();
  return lists;
}

Lists search_and_compare(const gpualgo_context_t* context, const knn_model_t* model, const Data* queries, int64_t k,
                         const knn_query_options_t* options) {
  Lists lists = search(context, model, queries, k, options);
  assert_ok(lists.status);
  if (!lists.same_as(search(make_context(GPUALGO_BACKEND_REFERENCE), model, queries, k))) {
    auto info = GPUALGO_INIT(knn_model_info_t);
    assert_ok(knn_model_get_info(model, &info));
    print_error("differs from the reference: %ld x %ld, %s, metric %d, k = %ld, %zu queries\n", info.rows,
                info.features, gpualgo_type_name(info.type), info.metric, k, lists.rows.size() / k);
    _fail(__FILE__, __LINE__);
  }
  return lists;
}

Table parse(std::string_view text, knn_read_options_t options) {
  Table table;
  assert_ok(parse_into(table, text, options, nullptr));
  return table;
}

gpualgo_status_t try_parse(std::string_view text, knn_read_options_t options, const gpualgo_context_t* context) {
  Table table;
  return parse_into(table, text, options, context);
}

std::string spell(const knn_table_t* table) {
  auto rows = GPUALGO_INIT(knn_rows_t);
  assert_ok(knn_table_get_rows(table, &rows));
  std::ostringstream text;
  for (int64_t i = 0, at = 0; i < rows.count; ++i) {
    for (int64_t j = 0; j < rows.width; ++j, ++at) {
      const double value = rows.type == GPUALGO_FLOAT32 ? static_cast<const float*>(rows.values)[at]
                                                        : static_cast<const double*>(rows.values)[at];
      text << (j > 0 ? "," : i > 0 ? " " : "");
      std::isnan(value) ? text << '?' : text << value;
    }
    if (rows.classes != nullptr) text << ':' << knn_table_class_name(table, rows.classes[i]);
    if (rows.targets != nullptr) text << ':' << rows.targets[i];
  }
  return text.str();
}

std::string npy_file(std::string_view type, std::string_view shape, const void* data, size_t bytes) {
  std::string file("\x93NUMPY\x01\x00\x76\x00", 10);
  file.append("{'descr': '").append(type).append("', 'fortran_order': False, 'shape': ").append(shape).append("}");
  file.resize(127, ' ');
  return file.append("\n").append(std::string_view(static_cast<const char*>(data), bytes));
}

std::string fvecs_file(const std::vector<float>& values, int32_t width) {
  std::string file;
  for (size_t at = 0; at < values.size(); at += width) {
    file.append(reinterpret_cast<const char*>(&width), sizeof width);
    file.append(reinterpret_cast<const char*>(&values[at]), width * sizeof(float));
  }
  return file;
}

}  // namespace testing
