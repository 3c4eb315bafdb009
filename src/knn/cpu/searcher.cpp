#include "knn/cpu/searcher.hpp"

#include <algorithm>
#include <numeric>

#include "knn/cpu/exhaustive.hpp"
#include "knn/cpu/lattice.hpp"
#include "knn/cpu/tree.hpp"

namespace gpualgo::knn {
namespace {

constexpr int64_t kMostScratchBytes = int64_t{1} << 30;
constexpr int64_t kFewestIndexedRows = 512;
// An index rules out little once k is a large share of the rows.
constexpr int64_t kFewestRowsPerNeighbor = 48;
// About as many exhaustive queries take as long as building the index.
constexpr int64_t kQueriesWorthTree = 256;
constexpr int64_t kQueriesWorthLattice = 12;

// Seconds on one thread.
constexpr double kExhaustivePerValue = 1e-10;
constexpr double kLatticePerValue = 7e-12;
constexpr double kLatticePerQuery = 6e-6;
constexpr double kTreePerQuery = 1e-6;

}  // namespace

CpuSearcher::CpuSearcher(const Space& space) : space_(space), method_(best_method(space)) {}

CpuSearcher::Method CpuSearcher::best_method(const Space& space) {
  const int64_t width = space.rows.width;
  if (space.nominal != nullptr || space.rows.rows < kFewestIndexedRows) return Method::exhaustive;
  if (!uses_products(space.metric) && width <= Tree::kWidest) {
    // As measured, each column makes the tree need four times the rows. A lattice is harder to beat than every
    // distance.
    const int64_t rows_to_win = int64_t{space.metric == KNN_METRIC_EUCLIDEAN ? 32 : 2} << 2 * width;
    if (width <= 3 || space.rows.rows >= rows_to_win) return Method::tree;
  }
  return has_embedding(space.metric) && width <= Lattice::kWidest ? Method::lattice : Method::exhaustive;
}

int64_t CpuSearcher::rows_per_part(const Job& job) const {
  const int64_t width = space_.rows.width;
  const int64_t bytes_per_row = method_ == Method::tree ? Tree::bytes_per_row(width)
                                                        : Lattice::bytes_per_row(width, Grain::byte) +
                                                              Lattice::bytes_per_row(width, Grain::half_word);
  return std::min(job.memory_limit() / 2 / bytes_per_row, Scatter::kMostRows);
}

bool CpuSearcher::index_pays(int64_t queries, int64_t k) const {
  if (method_ == Method::exhaustive || space_.rows.rows < kFewestRowsPerNeighbor * k) return false;
  return tree_.is_built() || frame_.is_built() ||
         queries >= (method_ == Method::tree ? kQueriesWorthTree : kQueriesWorthLattice);
}

std::shared_ptr<const Tree> CpuSearcher::tree(const Job& job) const {
  return tree_.get(job, [&] { return std::make_shared<Tree>(job, space_); });
}

std::shared_ptr<const Lattice> CpuSearcher::lattice(const Job& job, Grain grain) const {
  if (grain == Grain::byte && !multiplies_bytes(job.vectors())) return nullptr;
  const auto frame = frame_.get(job, [&] { return std::make_shared<Frame>(measure_frame(job, space_)); });
  if (!frame->usable) return nullptr;
  const Cached<Lattice>& cached = grain == Grain::byte ? bytes_ : half_words_;
  return cached.get(job, [&] { return std::make_shared<Lattice>(job, space_, *frame, grain); });
}

void CpuSearcher::prepare(const Job& job) const {
  if (method_ == Method::exhaustive || space_.rows.rows > rows_per_part(job)) return;
  if (method_ == Method::tree) {
    tree(job);
  } else if (lattice(job, Grain::byte) == nullptr) {
    lattice(job, Grain::half_word);
  }
}

// Each part's index is built, used and dropped.
void CpuSearcher::search_in_parts(const Job& job, const Batch& batch) const {
  const int64_t rows = space_.rows.rows;
  const int64_t parts = ceil_div(rows, rows_per_part(job));
  const std::span<Neighbor> lists(batch.lists, batch.list(batch.queries.rows));
  std::ranges::fill(lists, no_neighbor());
  HostBuffer<Neighbor> part_lists(std::ssize(lists));
  Batch part_batch = batch;
  part_batch.lists = part_lists.data();
  for (int64_t part = 0; part < parts; ++part) {
    const int64_t first = split_point(rows, parts, part);
    CpuSearcher(space_.slice(first, split_point(rows, parts, part + 1) - first)).search(job, part_batch);
    merge_lists(job, lists, part_lists.data(), batch.k, first);
  }
  batch.tally.shards = std::max(batch.tally.shards, parts);
}

void CpuSearcher::search(const Job& job, const Batch& batch) const {
  // Rows so wide that tiles of them do not fit are compared one by one.
  const int64_t scratch = saturating_product(space_.rows.width, kExhaustiveBytesPerColumn * job.threads());
  if (scratch > std::min(job.memory_limit(), kMostScratchBytes)) return search_reference(job, space_, batch);
  const int64_t count = batch.queries.rows;
  const int64_t foreseen = (queries_seen_ += count) + (batch.queries_in_all - batch.queries_before - count);
  std::vector<int64_t> left(count);
  std::iota(left.begin(), left.end(), 0);
  if (space_.rows.rows > rows_per_part(job)) {
    if (count >= kQueriesWorthLattice && rows_per_part(job) >= kFewestIndexedRows && index_pays(count, batch.k)) {
      search_in_parts(job, batch);
      return;
    }
  } else if (index_pays(foreseen, batch.k)) {
    if (method_ == Method::tree) left = tree(job)->search(job, batch, left);
    for (const Grain grain : {Grain::byte, Grain::half_word}) {
      // A few stray queries are not worth a second lattice.
      const bool stray = std::ssize(left) < std::min(count, kQueriesWorthLattice) && !half_words_.is_built();
      if (method_ != Method::lattice || left.empty() || stray) break;
      if (const auto index = lattice(job, grain)) left = index->search(job, batch, left);
    }
  }
  search_exhaustively(job, space_, batch, left);
}

double CpuSearcher::expected_seconds(const Job& job, int64_t queries) const {
  const double values = static_cast<double>(space_.rows.rows) * static_cast<double>(space_.rows.width + 4);
  const double per_query = method_ == Method::tree      ? std::ldexp(kTreePerQuery, space_.rows.width / 2)
                           : method_ == Method::lattice ? kLatticePerQuery + kLatticePerValue * values
                                                        : kExhaustivePerValue * values;
  return per_query * static_cast<double>(queries) / job.threads();
}

}  // namespace gpualgo::knn
