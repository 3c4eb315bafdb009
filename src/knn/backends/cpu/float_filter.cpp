#include "knn/backends/cpu/float_filter.hpp"

#include <algorithm>
#include <cmath>
#include <limits>
#include <mutex>

#include "knn/backends/cpu/float_scan.hpp"
#include "knn/backends/cpu/refiner.hpp"
#include "knn/backends/cpu/tasks.hpp"
#include "knn/backends/embedding.hpp"
#include "knn/backends/tuning.hpp"

namespace gpualgo::knn {
namespace {

// Within these limits no product overflows, and kUnderflow is more than all underflow can add to a distance.
constexpr int64_t kWidest = 1 << 14;
constexpr double kLargestValue = 1e15;
constexpr double kUnderflow = 1e-16;
constexpr float kPassAll = std::numeric_limits<float>::infinity();

// A row's distance D is its key, or the root of its Euclidean key, or for the cosine the distance between unit vectors.
// Its score gives an estimate of D, which is at most relative * D + absolute away.
struct Margins {
  knn_metric_t metric;
  double relative;
  double absolute;

  bool is_squared() const { return metric == KNN_METRIC_EUCLIDEAN || metric == KNN_METRIC_COSINE; }
  double distance_of(double key) const {
    return is_squared() ? std::sqrt(std::max(metric == KNN_METRIC_COSINE ? 2 * key : key, 0.0)) : key;
  }
  double greatest_distance(double score) const {
    return ((is_squared() ? std::sqrt(std::max(score, 0.0)) : score) + absolute) / (1 - relative);
  }
  float greatest_score(double distance) const {
    const double estimate = distance * (1 + relative) + absolute;
    const double score = std::max(is_squared() ? estimate * estimate : estimate, -1e38);
    return score < 1e38 ? static_cast<float>(score + std::fabs(score) * 0x1p-22) : kPassAll;
  }
};

class TaskSearch {
 public:
  TaskSearch(const Job& job, const IndexedRows& indexed, const Batch& batch, const Task& task,
             std::span<const double> row_squares)
      : job_(job),
        indexed_(indexed),
        batch_(batch),
        task_(task),
        width_(indexed.values.width),
        count_(std::ssize(task.queries)),
        neighbors_(batch.collector.expected_neighbors()),
        rounding_(static_cast<double>(width_ + 16) * 0x1p-23),
        tile_rows_(std::clamp<int64_t>(kFloatTileValues / width_ / kFloatTileRows, 1, 16) * kFloatTileRows),
        full_size_(2 * neighbors_ + kSpareShortlistRows),
        values_(width_),
        floats_(round_up(count_, kFloatQueryPadding) * width_),
        cutoffs_(round_up(count_, kFloatQueryPadding)),
        scores_(count_ * (full_size_ + tile_rows_ + kFloatQueryPadding)),
        rows_(scores_.size()),
        queries_(count_),
        refiner_(job, indexed, row_squares) {
    std::fill(floats_.data() + count_ * width_, floats_.data() + floats_.size(), 0.0F);
    std::ranges::fill(cutoffs_.span(), -kPassAll);
    lists_.reserve(count_);
    for (int64_t q = 0; q < count_; ++q) {
      const int64_t start = q * (scores_.size() / count_);
      lists_.push_back({&scores_[start], &rows_[start]});
      round_query(q);
      lower_cutoff(q, margins(q).distance_of(task.collectors[q].bound().key));
    }
    if (!takes_queries_as_rows(count_, width_)) transpose_queries();
  }

  // Returns the number of exact distances computed.
  int64_t run() {
    HostBuffer<float> scratch(tile_rows_ * width_);
    const int64_t rows_between_polls = rows_per_chunk(width_);
    for (int64_t row = task_.first_row, next_poll = row; row < task_.end_row && given_up_ < count_;) {
      if (row >= next_poll) {
        job_.poll();
        next_poll = row + rows_between_polls;
      }
      // The first tiles are short, since every row passes until there is a cutoff.
      const int64_t wanted = std::min(tile_rows_, round_up((row - task_.first_row) / 2 + 1, kFloatTileRows));
      const ArrayView stored = indexed_.values.slice(row, std::min(wanted, task_.end_row - row));
      const FloatTile tile = load_float_tile(job_.vectors(), stored, indexed_.metric, scratch.data());
      if (tile.largest > largest_) widen_margins(tile.largest);
      scan_float_tile(job_.vectors(), {indexed_.metric, tile.values, stored, row, batch_.allowed, floats_.data(),
                                       cutoffs_.data(), lists_});
      row += stored.rows;
      for (int64_t q = 0; q < count_; ++q) {
        if (lists_[q].size >= full_size_) make_room(q, row - task_.first_row);
      }
    }
    const int64_t step = std::clamp<int64_t>(kRefinedQueryValues / (width_ + 4 * neighbors_), 1, count_);
    for (int64_t first = 0; first < count_; first += step) {
      job_.poll();
      const int64_t count = std::min(step, count_ - first);
      for (int64_t q = first; q < first + count; ++q) shorten(q);
      refine(first, count);
    }
    return refined_;
  }

  bool gave_up(int64_t q) const { return queries_[q].given_up; }

 private:
  struct Query {
    double size = 0;           // Its length; for Manhattan and the inner product, at least the sum of its magnitudes.
    double reach = kInfinity;  // No wanted row has a greater distance.
    int64_t in_vain = 0;       // The rows that were refined and not kept.
    bool given_up = false;
  };

  void round_query(int64_t q) {
    decode_rows(batch_.queries, task_.queries[q], 1, values_.data());
    const double length = std::sqrt(sum_of_squares(values_.data(), width_));
    const bool is_cosine = indexed_.metric == KNN_METRIC_COSINE;
    float* const out = &floats_[q * width_];
    if (length > kLargestValue || (is_cosine && length < 1 / kLargestValue)) {
      std::fill_n(out, width_, 0.0F);
      return give_up(q);
    }
    const bool is_summed = indexed_.metric == KNN_METRIC_MANHATTAN || indexed_.metric == KNN_METRIC_INNER_PRODUCT;
    queries_[q].size = is_summed ? length * std::sqrt(static_cast<double>(width_)) : length;
    const double factor = is_cosine ? 1 / length : 1;
    std::ranges::transform(values_.span(), out, [factor](double value) { return static_cast<float>(value * factor); });
  }

  // Writing each query straight to its lane would fetch every cache line of a group once for each query.
  void transpose_queries() {
    const int64_t width = width_;
    HostBuffer<float> group(kFloatQueryPadding * width);
    for (int64_t first = 0; first < count_; first += kFloatQueryPadding) {
      float* const out = &floats_[first * width];
      std::copy_n(out, group.size(), group.data());
      for (int64_t j = 0; j < width; ++j) {
        for (int64_t q = 0; q < kFloatQueryPadding; ++q) out[j * kFloatQueryPadding + q] = group[q * width + j];
      }
    }
  }

  Margins margins(int64_t q) const {
    const knn_metric_t metric = indexed_.metric;
    if (metric == KNN_METRIC_INNER_PRODUCT) return {metric, 0, rounding_ * queries_[q].size * largest_ + kUnderflow};
    if (metric == KNN_METRIC_COSINE) return {metric, rounding_, rounding_};
    const bool is_rounded = indexed_.values.type == GPUALGO_FLOAT64 || batch_.queries.type == GPUALGO_FLOAT64;
    return {metric, rounding_, (is_rounded ? queries_[q].size * 0x1p-22 : 0) + kUnderflow};
  }

  void lower_cutoff(int64_t q, double reach) {
    queries_[q].reach = std::min(queries_[q].reach, reach);
    if (!gave_up(q)) cutoffs_[q] = margins(q).greatest_score(queries_[q].reach);
  }

  void give_up(int64_t q) {
    given_up_ += gave_up(q) ? 0 : 1;
    queries_[q].given_up = true;
    cutoffs_[q] = -kPassAll;
  }

  // The room to spare makes this rare.
  void widen_margins(double largest) {
    largest_ = std::min(1.25 * largest, kLargestValue);
    for (int64_t q = 0; q < count_; ++q) largest > kLargestValue ? give_up(q) : lower_cutoff(q, kInfinity);
  }

  // Drops the rows that are surely farther than k others of the shortlist.
  void shorten(int64_t q) {
    Shortlist& list = lists_[q];
    if (gave_up(q)) list.size = 0;
    if (!batch_.collector.keeps_nearest() || list.size <= neighbors_) return;
    lower_cutoff(q, margins(q).greatest_distance(kth_score(job_.vectors(), list, neighbors_)));
    const float cutoff = cutoffs_[q];
    int64_t kept = 0;
    for (int64_t i = 0, size = list.size; i < size; ++i) {
      const float score = list.scores[i];
      list.scores[kept] = score;
      list.rows[kept] = list.rows[i];
      kept += static_cast<int>(!(score > cutoff));
    }
    list.size = kept;
  }

  void make_room(int64_t q, int64_t rows_seen) {
    shorten(q);
    if (lists_[q].size < (neighbors_ + full_size_) / 2) return;
    refine(q, 1);
    lower_cutoff(q, margins(q).distance_of(task_.collectors[q].bound().key));
    if (queries_[q].in_vain > kFreeCandidates + 2 * neighbors_ + rows_seen / kRowsPerFloatCandidate) give_up(q);
  }

  // Offers the whole shortlists of `count` queries to their collectors, with exact keys.
  void refine(int64_t first, int64_t count) {
    const std::span<Shortlist> lists = std::span(lists_).subspan(first, count);
    refiner_.refine(batch_.queries, task_.queries.subspan(first, count), lists);
    const std::span<const CandidatePair> pairs = refiner_.pairs();
    for (size_t i = 0; i < pairs.size(); ++i) {
      const int64_t q = first + pairs[i].query;
      const Neighbor neighbor{refiner_.keys()[i], pairs[i].position};
      queries_[q].in_vain += static_cast<int>(!(neighbor < task_.collectors[q].bound()));
      task_.collectors[q].offer(neighbor);
    }
    for (Shortlist& list : lists) refined_ += std::exchange(list.size, 0);
  }

  const Job& job_;
  const IndexedRows& indexed_;
  const Batch& batch_;
  const Task& task_;
  int64_t width_, count_, neighbors_;
  double rounding_;  // Twice the relative error of a float32 sum over the columns.
  int64_t tile_rows_;
  int64_t full_size_;  // A shortlist of this size is shortened. It has room for one more tile.
  HostBuffer<double> values_;
  HostBuffer<float> floats_, cutoffs_, scores_;
  HostBuffer<int32_t> rows_;
  std::vector<Query> queries_;
  std::vector<Shortlist> lists_;
  Refiner refiner_;
  double largest_ = 0;  // No value of the rows so far has a greater magnitude, if the margins depend on that.
  int64_t given_up_ = 0;
  int64_t refined_ = 0;
};

}  // namespace

bool suits_float_filter(const IndexedRows& indexed, int64_t queries, int64_t neighbors) {
  const ArrayView& rows = indexed.values;
  return indexed.nominal == nullptr && rows.width <= kWidest && rows.rows <= INT32_MAX &&
         rows.rows >= kFewestFloatFilterRows + kFewestFloatFilterRowsPerNeighbor * neighbors &&
         (indexed.metric != KNN_METRIC_COSINE || queries * rows.width >= kFewestNormalisedValues);
}

std::vector<int64_t> search_by_floats(const Job& job, const IndexedRows& indexed, const Batch& batch,
                                      std::span<const int64_t> queries) {
  const int64_t values_each = indexed.values.width + 2 * batch.collector.expected_neighbors();
  const int64_t most_queries = std::clamp<int64_t>(kFloatTaskValues / values_each / 64 * 64, 32, kMostFloatTaskQueries);
  const bool rows_recur =
      std::ssize(queries) * batch.collector.expected_neighbors() >= kRefinementsWorthRowSquares * indexed.values.rows;
  const std::vector<double> row_squares =
      indexed.metric == KNN_METRIC_COSINE && rows_recur ? exact_squares(job, indexed.values) : std::vector<double>();
  std::vector<int64_t> given_up;
  std::mutex noting;
  for_each_task(job, batch, queries, most_queries, indexed.values.rows, kFloatTileRows, [&](const Task& task) {
    TaskSearch search(job, indexed, batch, task, row_squares);
    batch.stats.exact_distances += search.run();
    const std::lock_guard lock(noting);
    for (int64_t q = 0; q < std::ssize(task.queries); ++q) {
      if (search.gave_up(q)) given_up.push_back(task.queries[q]);
    }
  });
  // Several tasks may have shared one query's rows.
  std::ranges::sort(given_up);
  given_up.erase(std::unique(given_up.begin(), given_up.end()), given_up.end());
  return given_up;
}

}  // namespace gpualgo::knn
