// A membrane tree in which equal subtrees are stored once, as a directed acyclic graph.
//
// `[ [[a]'3]'2 [[a]'3]'2 ]'1` has three nodes: 0 is `[a]'3`, 1 has the child 0, and the skin has the child 1 twice. A
// child always has a lower number than its parent. Nodes never change, so many configurations can share one pool.
#pragma once

#include <array>
#include <cstdint>
#include <memory>
#include <span>
#include <vector>

#include "ps/model/configuration.hpp"
#include "ps/model/id_table.hpp"

namespace gpualgo::ps {

using NodeId = int32_t;
using ContentsId = int32_t;
inline constexpr NodeId kNoNode = -1;

// A reader keeps a count for each level below each node. No rule makes a tree higher.
inline constexpr int64_t kMostSharedLevels = 128;

struct ChildLink {
  NodeId node;
  bool starts_cohort;

  bool operator==(const ChildLink&) const = default;
};

// A membrane without its children. Its objects are in rising order, and the skin has the label skin_label(). Equal
// contents are stored once too, since most nodes of a tall tree differ only in their children.
struct Contents {
  LabelId label;
  Charge charge;
  TermSpan objects;
};

// A membrane with its children.
struct Subtree {
  LabelId label;
  Charge charge;
  TermSpan objects;
  std::span<const ChildLink> children;
};

class SubtreePool {
 public:
  // The spans must not point into this pool. A failure adds no node.
  ContentsId intern_contents(const Contents& contents);
  NodeId intern(ContentsId contents, std::span<const ChildLink> children);
  NodeId intern(const Subtree& subtree) {
    return intern(intern_contents({subtree.label, subtree.charge, subtree.objects}), subtree.children);
  }

  // The spans are valid until the next of their kind is interned.
  Contents contents(ContentsId id) const {
    const StoredContents& stored = contents_[id];
    return {stored.label, stored.charge, {terms_.data() + stored.first_term, stored.terms}};
  }
  ContentsId contents_of(NodeId node) const { return nodes_[node].contents; }
  std::span<const ChildLink> children(NodeId node) const {
    return {children_.data() + nodes_[node].first_child, nodes_[node].children};
  }
  Subtree operator[](NodeId node) const {
    const Contents own = contents(contents_of(node));
    return {own.label, own.charge, own.objects, children(node)};
  }

  NodeId size() const { return static_cast<NodeId>(nodes_.size()); }
  ContentsId contents_count() const { return static_cast<ContentsId>(contents_.size()); }
  int64_t bytes() const;
  // Without the room that is held for more.
  int64_t bytes_in_use() const;
  int64_t widest_cohort() const { return widest_cohort_; }
  int64_t height(NodeId node) const { return nodes_[node].height; }

  // Most steps need no counts, so nodes are counted on demand, by one thread at a time. The counts include the node
  // itself, and those of membranes stop at 2^127 - 1.
  Count membranes(NodeId node) { return totals_of(node).membranes; }
  double objects(NodeId node) { return totals_of(node).objects; }
  void count_levels(const Job& job);
  // Call count_levels() first.
  Count membranes_at(NodeId node, int64_t depth) const;

  // Drops all that is not in the subtree of `root`, which becomes the last node. The pool keeps its memory, since fresh
  // pages cost more than stepping the nodes in them. A failure changes nothing.
  void keep_only(const Job& job, NodeId root);

  // Whether a step has found that no rule applies within the subtree. The rules never change, so that stays true.
  bool is_quiet(NodeId node) const { return nodes_[node].is_quiet; }
  void set_quiet(NodeId node) { nodes_[node].is_quiet = true; }

 private:
  struct StoredContents {
    int64_t first_term;
    uint32_t terms;
    LabelId label;
    NodeId leaf = kNoNode;  // The node with these contents and no children.
    Charge charge;
  };
  // A node is looked for among the parents of its newest child, which a step has just made and so has in the cache.
  // Only the nodes that find those places taken go into the hash table.
  struct Node {
    int64_t first_child;
    uint32_t children;
    ContentsId contents;
    std::array<NodeId, 3> parents{kNoNode, kNoNode, kNoNode};
    int16_t height;
    bool is_quiet;
  };
  struct Totals {
    Count membranes;
    double objects;
  };

  void keep_contents(std::vector<ContentsId>& moved) noexcept;
  void index(NodeId node) noexcept;
  bool matches(NodeId node, ContentsId contents, std::span<const ChildLink> children) const;
  NodeId intern_by_hash(ContentsId contents, std::span<const ChildLink> children);
  NodeId append(ContentsId contents, std::span<const ChildLink> children);
  Totals totals_of(NodeId node);

  std::vector<StoredContents> contents_;
  std::vector<Term> terms_;
  IdTable contents_ids_;
  std::vector<Node> nodes_;
  std::vector<ChildLink> children_;
  IdTable ids_;
  int64_t widest_cohort_ = 0;
  std::vector<Totals> totals_;         // By node, as far as they have been counted.
  std::vector<int64_t> first_levels_;  // Likewise.
  std::vector<Count> levels_;          // For each of those nodes, its descendants at the depths 1 to `height`.
};

// Fails if the root has too many membranes to count.
Configuration shared_configuration(std::shared_ptr<SubtreePool> pool, NodeId root);

// The configuration has no populations. The result has no `subtrees` if it would need more than `most_nodes`, or if
// the tree is too high.
Configuration shared(const Job& job, const Configuration& configuration, int64_t most_nodes);

// The same tree in a new pool that has no other nodes. The root is the last.
Configuration compacted(const Job& job, const Configuration& configuration);

enum class Unfolding {
  whole,
  // A node that occurs again has no children there. Every pair of a parent and a child still occurs.
  each_node_once
};
// The tree with its membranes held one by one.
Configuration unfolded(const Job& job, const Configuration& configuration, Unfolding unfolding = Unfolding::whole);

Page read_shared_page(const Job& job, const Model& model, const Configuration& configuration, Range numbers);

}  // namespace gpualgo::ps
