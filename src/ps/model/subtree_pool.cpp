#include "ps/model/subtree_pool.hpp"

#include <algorithm>
#include <bit>
#include <optional>
#include <utility>

namespace gpualgo::ps {
namespace {

uint32_t hash_of(const Contents& contents) {
  IdHash hash(static_cast<uint64_t>(contents.label) * kCharges + static_cast<int>(contents.charge));
  for (const Term& term : contents.objects)
    hash.mix(std::rotl(static_cast<uint64_t>(term.count ^ term.count >> 64), 32) ^ term.object);
  return hash.value();
}

uint32_t hash_of(ContentsId contents, std::span<const ChildLink> children) {
  IdHash hash(contents);
  for (const ChildLink& child : children)
    hash.mix(2 * static_cast<uint64_t>(child.node) + (child.starts_cohort ? 1 : 0));
  return hash.value();
}

NodeId newest_of(std::span<const ChildLink> children) {
  NodeId newest = 0;
  for (const ChildLink& child : children) newest = std::max(newest, child.node);
  return newest;
}

// By node up to `root`: 0 if it is in the root's subtree, else kNoNode.
std::vector<NodeId> nodes_in_use(const Job& job, const SubtreePool& pool, NodeId root) {
  std::vector<NodeId> marks(root + size_t{1}, kNoNode);
  marks.back() = 0;
  for (NodeId node = root; node > 0; --node) {
    poll_now_and_then(job, node);
    if (marks[node] == kNoNode) continue;
    for (const ChildLink& child : pool.children(node)) marks[child.node] = 0;
  }
  return marks;
}

[[noreturn]] void fail_too_many_nodes() {
  fail(GPUALGO_OUT_OF_MEMORY, "the system has more than {} different subtrees or children", INT32_MAX);
}

template <class Item>
int64_t bytes_of(const std::vector<Item>& items) {
  return static_cast<int64_t>(items.capacity() * sizeof(Item));
}

}  // namespace

ContentsId SubtreePool::intern_contents(const Contents& given) {
  const uint32_t hash = hash_of(given);
  const std::optional<ContentsId> known = contents_ids_.find(hash, [&](ContentsId id) {
    const Contents other = contents(id);
    return other.label == given.label && other.charge == given.charge &&
           std::ranges::equal(other.objects, given.objects);
  });
  if (known) return *known;
  if (contents_count() == INT32_MAX) fail_too_many_nodes();
  contents_ids_.add(hash, contents_count(), [&] {
    const int64_t first = std::ssize(terms_);
    terms_.insert(terms_.end(), given.objects.begin(), given.objects.end());
    contents_.emplace_back() = {first, static_cast<uint32_t>(given.objects.size()), given.label, kNoNode, given.charge};
  });
  return contents_count() - 1;
}

bool SubtreePool::matches(NodeId node, ContentsId contents, std::span<const ChildLink> children) const {
  return contents_of(node) == contents && std::ranges::equal(this->children(node), children);
}

NodeId SubtreePool::intern(ContentsId contents, std::span<const ChildLink> children) {
  if (children.empty()) {
    NodeId& leaf = contents_[contents].leaf;
    return leaf != kNoNode ? leaf : leaf = append(contents, children);
  }
  const NodeId newest = newest_of(children);
  for (size_t place = 0; place < nodes_[newest].parents.size(); ++place) {
    const NodeId parent = nodes_[newest].parents[place];
    if (parent == kNoNode) {
      const NodeId added = append(contents, children);
      return nodes_[newest].parents[place] = added;
    }
    if (matches(parent, contents, children)) return parent;
  }
  return intern_by_hash(contents, children);
}

NodeId SubtreePool::intern_by_hash(ContentsId contents, std::span<const ChildLink> children) {
  const uint32_t hash = hash_of(contents, children);
  const std::optional<NodeId> known = ids_.find(hash, [&](NodeId node) { return matches(node, contents, children); });
  if (known) return *known;
  ids_.add(hash, size(), [&] { append(contents, children); });
  return size() - 1;
}

NodeId SubtreePool::append(ContentsId contents, std::span<const ChildLink> children) {
  if (size() == INT32_MAX || children.size() > INT32_MAX) fail_too_many_nodes();
  const int64_t first_child = std::ssize(children_);
  int height = 0;
  for (int64_t width = 0; const ChildLink& link : children) {
    const int below = nodes_[link.node].height;
    height = std::max(height, below + 1);
    width = link.starts_cohort ? 1 : width + 1;
    if (width > widest_cohort_ && below == 0) widest_cohort_ = width;
    children_.emplace_back() = {link.node, link.starts_cohort};
  }
  Node& node = nodes_.emplace_back();
  node.first_child = first_child;
  node.children = static_cast<uint32_t>(children.size());
  node.contents = contents;
  node.height = static_cast<int16_t>(height);
  return size() - 1;
}

SubtreePool::Totals SubtreePool::totals_of(NodeId node) {
  for (auto next = static_cast<NodeId>(totals_.size()); next <= node; ++next) {
    Totals totals{1, 0};
    for (const Term& term : contents(contents_of(next)).objects) {
      // Converting 64 bits is one instruction.
      totals.objects +=
          term.count <= kInt64Max ? static_cast<double>(saturated(term.count)) : static_cast<double>(term.count);
    }
    for (const ChildLink& child : children(next)) {
      totals.membranes = capped_sum(totals.membranes, totals_[child.node].membranes);
      totals.objects += totals_[child.node].objects;
    }
    totals_.push_back(totals);
  }
  return totals_[node];
}

int64_t SubtreePool::bytes() const {
  return bytes_of(contents_) + bytes_of(terms_) + contents_ids_.bytes() + bytes_of(nodes_) + bytes_of(children_) +
         ids_.bytes() + bytes_of(totals_) + bytes_of(first_levels_) + bytes_of(levels_);
}

int64_t SubtreePool::bytes_in_use() const {
  const auto bytes = [](const auto&... lists) { return (std::span(lists).size_bytes() + ...); };
  return static_cast<int64_t>(bytes(contents_, terms_, nodes_, children_));
}

// Everything keeps its order and moves towards the front, so nothing is overwritten before it has moved.
void SubtreePool::keep_only(const Job& job, NodeId root) {
  std::vector<NodeId> moved = nodes_in_use(job, *this, root);
  std::vector<ContentsId> moved_contents(contents_.size(), kNoNode);
  for (NodeId node = 0; node <= root; ++node) {
    if (moved[node] != kNoNode) moved_contents[contents_of(node)] = 0;
  }

  // Nothing from here on can fail.
  keep_contents(moved_contents);
  ids_.clear();
  NodeId kept = 0;
  int64_t kept_children = 0;
  for (NodeId node = 0; node <= root; ++node) {
    if (moved[node] == kNoNode) continue;
    const int64_t first_child = kept_children;
    for (const ChildLink child : children(node)) children_[kept_children++] = {moved[child.node], child.starts_cohort};
    Node& stored = nodes_[kept] = nodes_[node];
    stored.first_child = first_child;
    stored.contents = moved_contents[stored.contents];
    stored.parents.fill(kNoNode);
    index(kept);
    moved[node] = kept++;
  }
  nodes_.resize(kept);
  children_.resize(kept_children);
  totals_.clear();
  first_levels_.clear();
  levels_.clear();
}

// Keeps those that `moved` marks, and leaves their new numbers there.
void SubtreePool::keep_contents(std::vector<ContentsId>& moved) noexcept {
  contents_ids_.clear();
  ContentsId kept = 0;
  int64_t kept_terms = 0;
  for (ContentsId id = 0; id < contents_count(); ++id) {
    if (moved[id] == kNoNode) continue;
    const Contents old = contents(id);
    contents_ids_.add(hash_of(old), kept, [] {});
    contents_[kept] = {kept_terms, static_cast<uint32_t>(old.objects.size()), old.label, kNoNode, old.charge};
    for (const Term term : old.objects) terms_[kept_terms++] = term;
    moved[id] = kept++;
  }
  contents_.resize(kept);
  terms_.resize(kept_terms);
}

// Enters a node where intern() will look for it. The hash table gets no more nodes than it had before keep_only().
void SubtreePool::index(NodeId node) noexcept {
  if (children(node).empty()) {
    contents_[contents_of(node)].leaf = node;
    return;
  }
  auto& parents = nodes_[newest_of(children(node))].parents;
  if (auto* const place = std::ranges::find(parents, kNoNode); place != parents.end()) {
    *place = node;
  } else {
    ids_.add(hash_of(contents_of(node), children(node)), node, [] {});
  }
}

void SubtreePool::count_levels(const Job& job) {
  for (auto node = static_cast<NodeId>(first_levels_.size()); node < size(); ++node) {
    poll_now_and_then(job, node);
    const int64_t first = std::ssize(levels_);
    job.require_memory((first + height(node)) * int64_t{sizeof(Count)}, "reading the membranes");
    levels_.resize(first + height(node));
    for (const ChildLink& child : children(node)) {
      for (int64_t depth = 0; depth <= height(child.node); ++depth) {
        levels_[first + depth] = capped_sum(levels_[first + depth], membranes_at(child.node, depth));
      }
    }
    first_levels_.push_back(first);
  }
}

Count SubtreePool::membranes_at(NodeId node, int64_t depth) const {
  if (depth == 0) return 1;
  return depth <= height(node) ? levels_[first_levels_[node] + depth - 1] : 0;
}

Configuration compacted(const Job& job, const Configuration& configuration) {
  const SubtreePool& old = *configuration.subtrees;
  std::vector<NodeId> moved = nodes_in_use(job, old, configuration.root);
  auto pool = std::make_shared<SubtreePool>();
  std::vector<ChildLink> links;
  std::vector<ContentsId> moved_contents(old.contents_count(), kNoNode);
  for (NodeId node = 0; node <= configuration.root; ++node) {
    poll_now_and_then(job, node);
    if (moved[node] == kNoNode) continue;
    ContentsId& contents = moved_contents[old.contents_of(node)];
    if (contents == kNoNode) contents = pool->intern_contents(old.contents(old.contents_of(node)));
    links.clear();
    for (const ChildLink& child : old.children(node)) links.emplace_back() = {moved[child.node], child.starts_cohort};
    moved[node] = pool->intern(contents, links);
    if (old.is_quiet(node)) pool->set_quiet(moved[node]);
  }
  return {.size = configuration.size, .subtrees = std::move(pool), .root = moved.back()};
}

}  // namespace gpualgo::ps
