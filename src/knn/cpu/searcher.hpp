// The cpu back end. Each query takes the cheapest method that settles it: a tree for few columns, or else a lattice
// of bytes and then one of half words; and last of all every distance.
#pragma once

#include <atomic>

#include "knn/backend.hpp"

namespace gpualgo::knn {

struct Frame;
class Lattice;
class Tree;
enum class Grain;

class CpuSearcher {
 public:
  explicit CpuSearcher(const Space& space);

  void prepare(const Job& job) const;
  void search(const Job& job, const Batch& batch) const;

  // A rough forecast, from rates measured on one machine.
  double expected_seconds(const Job& job, int64_t queries) const;

 private:
  enum class Method { exhaustive, tree, lattice };

  static Method best_method(const Space& space);
  // The most rows whose index fits the memory limit.
  int64_t rows_per_part(const Job& job) const;
  bool index_pays(int64_t queries, int64_t k) const;
  void search_in_parts(const Job& job, const Batch& batch) const;
  std::shared_ptr<const Tree> tree(const Job& job) const;
  // Null if the rows or the processor rule it out.
  std::shared_ptr<const Lattice> lattice(const Job& job, Grain grain) const;

  Space space_;
  Method method_;
  mutable std::atomic<int64_t> queries_seen_ = 0;
  Cached<Tree> tree_;
  Cached<Frame> frame_;
  Cached<Lattice> bytes_;
  Cached<Lattice> half_words_;
};

}  // namespace gpualgo::knn
