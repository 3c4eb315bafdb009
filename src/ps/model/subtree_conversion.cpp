// Between a SubtreePool and membranes that are held one by one.
#include <algorithm>
#include <utility>

#include "ps/model/subtree_pool.hpp"

namespace gpualgo::ps {
namespace {

// Copies the membranes of one depth whose numbers are wanted, and passes over whole subtrees that have none.
class LevelReader {
 public:
  LevelReader(const Job& job, const SubtreePool& pool, Range wanted, Page& page)
      : job_(job), pool_(pool), wanted_(wanted), page_(page) {}

  // `first` and `first_parent` are the lowest numbers at `depth` and at the depth above.
  void read(NodeId root, int64_t depth, int64_t first, int64_t first_parent) {
    number_ = first;
    parent_ = first_parent;
    visit(root, depth);
  }

 private:
  // NOLINTNEXTLINE(misc-no-recursion): at most kMostSharedLevels deep.
  void visit(NodeId node, int64_t depth) {
    if (number_ >= wanted_.end) return;
    const Count count = pool_.membranes_at(node, depth);
    if (count == 0 || number_ + count <= wanted_.begin) {
      number_ += saturated(count);
      parent_ += depth > 0 ? saturated(pool_.membranes_at(node, depth - 1)) : 0;
    } else if (depth == 0) {
      copy(pool_[node]);
    } else {
      for (const ChildLink& child : pool_.children(node)) visit(child.node, depth - 1);
      parent_ += depth == 1 ? 1 : 0;
    }
  }

  void copy(const Subtree& membrane) {
    poll_now_and_then(job_, number_++);
    job_.require_memory(2 * (2 * page_.membranes.size() + std::ssize(page_.membranes.terms)) * int64_t{sizeof(Term)},
                        "reading the membranes");
    page_.membranes.append(membrane.charge, membrane.objects);
    page_.labels.push_back(membrane.label);
    page_.parents.push_back(parent_);
  }

  const Job& job_;
  const SubtreePool& pool_;
  Range wanted_;
  Page& page_;
  int64_t number_ = 0;
  int64_t parent_ = 0;
};

}  // namespace

Configuration shared_configuration(std::shared_ptr<SubtreePool> pool, NodeId root) {
  const Count size = pool->membranes(root);
  if (size == kMostCount) fail_too_many_membranes();
  return {.size = size, .subtrees = std::move(pool), .root = root};
}

Configuration shared(const Job& job, const Configuration& configuration, int64_t most_nodes) {
  auto pool = std::make_shared<SubtreePool>();
  std::vector<NodeId> nodes(configuration.membranes.size());
  std::vector<ChildLink> links;
  Membranes one;
  for (auto cohort = configuration.cohorts.rbegin(); cohort != configuration.cohorts.rend(); ++cohort) {
    for (int64_t membrane = cohort->members.end - 1; membrane >= cohort->members.begin; --membrane) {
      poll_now_and_then(job, membrane);
      links.clear();
      const Range children = configuration.children(membrane);
      for (const Cohort& inner : std::span(configuration.cohorts).subspan(children.begin, children.size())) {
        for (int64_t child = inner.members.begin; child < inner.members.end; ++child) {
          links.push_back({nodes[child], child == inner.members.begin});
        }
      }
      one.clear();
      configuration.copy_whole({membrane, membrane + 1}, one);
      nodes[membrane] = pool->intern({cohort->label, one.charges[0], one.terms, links});
      if (pool->size() > most_nodes || pool->height(nodes[membrane]) >= kMostSharedLevels) return {};
    }
  }
  return shared_configuration(std::move(pool), nodes[0]);
}

Configuration unfolded(const Job& job, const Configuration& configuration, Unfolding unfolding) {
  constexpr int64_t kBytesPerMembrane = 64;
  const SubtreePool& pool = *configuration.subtrees;
  const auto require_room = [&](int64_t membranes, int64_t terms) {
    job.require_memory(
        saturating_sum(saturating_product(membranes, kBytesPerMembrane), 2 * terms * int64_t{sizeof(Term)}),
        "holding the membranes one by one");
  };
  if (unfolding == Unfolding::whole) require_room(saturated(configuration.size), 0);
  std::vector<bool> is_seen(pool.size());
  std::vector<NodeId> order{configuration.root};
  Configuration plain{.cohorts = {{pool[configuration.root].label, kNoParent, {0, 1}}}};
  for (int64_t membrane = 0; membrane < std::ssize(order); ++membrane) {
    poll_now_and_then(job, membrane);
    require_room(std::ssize(order), std::ssize(plain.membranes.terms));
    const Subtree subtree = pool[order[membrane]];
    plain.membranes.append(subtree.charge, subtree.objects);
    if (unfolding == Unfolding::each_node_once && is_seen[order[membrane]]) continue;
    is_seen[order[membrane]] = true;
    for (const ChildLink& child : subtree.children) {
      if (child.starts_cohort) plain.cohorts.push_back({pool[child.node].label, membrane, {std::ssize(order)}});
      order.push_back(child.node);
      plain.cohorts.back().members.end = std::ssize(order);
    }
  }
  plain.link();
  return plain;
}

Page read_shared_page(const Job& job, const Model& model, const Configuration& configuration, Range numbers) {
  SubtreePool& pool = *configuration.subtrees;
  pool.count_levels(job);
  Page page;
  LevelReader reader(job, pool, numbers, page);
  for (int64_t depth = 0, first = 0, first_parent = kNoParent; first < numbers.end; ++depth) {
    reader.read(configuration.root, depth, first, first_parent);
    first_parent = std::exchange(first, saturated(first + pool.membranes_at(configuration.root, depth)));
  }
  std::ranges::replace(page.labels, skin_label(model), model.membranes[0].label);
  return page;
}

}  // namespace gpualgo::ps
