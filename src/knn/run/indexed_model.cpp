#include "knn/run/indexed_model.hpp"

namespace gpualgo::knn {

IndexedModel::IndexedModel(const Job& job, std::shared_ptr<const Table> table, const knn_fit_options_t& options,
                           Transform transform)
    : Model(job, std::move(table), options, std::move(transform)),
      reference_(indexed()),
      cpu_(indexed()),
      cuda_(indexed()) {}

const Searcher& IndexedModel::searcher(const Job& job, gpualgo_backend_t backend) const {
  if (backend == GPUALGO_BACKEND_CUDA) return cuda_;
  const IndexedModel& twin = table().values.is_on_device() ? *on_host(job) : *this;
  if (backend == GPUALGO_BACKEND_REFERENCE) return twin.reference_;
  return twin.cpu_;
}

std::shared_ptr<const IndexedModel> IndexedModel::on_host(const Job& job) const {
  if (!table().values.is_on_device()) return shared_from_this();
  return twin_.get(job, [&] {
    auto copy = std::make_shared<Table>(select_labels(table(), RowSet::all(table().partition.total())));
    copy->values = copy_finite_rows(job, table().values.view(), 0, "the model's rows");
    return std::make_shared<IndexedModel>(job, std::move(copy), options(), transform());
  });
}

void IndexedModel::prepare(const Job& job) const {
  if (indexed().values.rows > 0 && job.backend() != GPUALGO_BACKEND_AUTO) searcher(job, job.backend()).prepare(job);
}

}  // namespace gpualgo::knn
