#include "ps/semantics/active/subtree_step.hpp"

namespace gpualgo::ps {
namespace {

constexpr size_t kVisitsBetweenPolls = 256;

}  // namespace

void SubtreeStep::poll() {
  job_.poll();
  const auto bytes = [](const auto&... lists) { return ((lists.capacity() * sizeof(lists[0])) + ...); };
  // Growing or compacting the pool briefly takes half as much again.
  memory_.resize(job_, pool_->bytes() / 2 * 3 + locals_.bytes() +
                           static_cast<int64_t>(bytes(visit_of_, visits_, outcomes_, child_outcomes_, children_)));
}

// ---- Selection ----

void SubtreeStep::select(const Configuration& configuration) {
  for (const Visit& visit : visits_) visit_of_[visit.node] = kNone;
  pool_ = configuration.subtrees.get();
  root_ = configuration.root;
  locals_.begin(*pool_);
  visit_of_.resize(pool_->size(), kNone);
  visits_.clear();
  outcomes_.clear();
  child_outcomes_.clear();
  visit_all();
}

// Depth first, so that a child has chosen before its parents do.
void SubtreeStep::visit_all() {
  path_.assign(1, {root_, 0});
  for (size_t chosen = 0; !path_.empty();) {
    const NodeId node = path_.back().node;
    const std::span<const ChildLink> children = pool_->children(node);
    const auto is_done = [&](NodeId child) { return visit_of_[child] != kNone || pool_->is_quiet(child); };
    uint32_t next = path_.back().next_child;
    while (next < children.size() && is_done(children[next].node)) ++next;
    if (next < children.size()) {
      path_.back().next_child = next + 1;
      path_.emplace_back().node = children[next].node;
      continue;
    }
    if (chosen++ % kVisitsBetweenPolls == 0) poll();
    choose(node);
    path_.pop_back();
  }
}

void SubtreeStep::choose(NodeId node) {
  const std::span<const ChildLink> children = pool_->children(node);
  stances_.clear();
  for (const ChildLink& child : children) {
    if (visit_of_[child.node] != kNone) {
      stances_.push_back(locals_[visits_[visit_of_[child.node]].local].stance);
    } else {
      const Contents quiet = pool_->contents(pool_->contents_of(child.node));
      stances_.push_back({.label = quiet.label, .charge = quiet.charge});
    }
  }
  const int32_t local = locals_.find(pool_->contents_of(node), stances_);
  const int64_t first_child = std::ssize(child_outcomes_);
  bool is_active = locals_[local].can_act;
  for (size_t i = 0; i < children.size(); ++i) {
    const RuleId rule = locals_.picks(locals_[local])[i];
    const bool acts = rule != kNoRule || !pool_->is_quiet(children[i].node);
    child_outcomes_.push_back(acts ? outcome_for(children[i].node, rule) : kNone);
    is_active = is_active || acts;
  }
  if (!is_active) pool_->set_quiet(node);
  visits_.emplace_back() = {node, local, kNone, first_child};
  visit_of_[node] = static_cast<int32_t>(visits_.size() - 1);
}

int32_t SubtreeStep::outcome_for(NodeId node, RuleId rule) {
  if (visit_of_[node] == kNone) {
    // The subtree was known to be quiet, so its children do nothing.
    visits_.push_back({node, locals_.find(pool_->contents_of(node), {})});
    visit_of_[node] = static_cast<int32_t>(visits_.size() - 1);
  }
  Visit& visit = visits_[visit_of_[node]];
  for (int32_t known = visit.first_outcome; known != kNone; known = outcomes_[known].next) {
    if (outcomes_[known].rule == rule) return known;
  }
  outcomes_.emplace_back() = {rule, visit.first_outcome};
  return visit.first_outcome = static_cast<int32_t>(outcomes_.size() - 1);
}

// ---- Execution ----

Configuration SubtreeStep::execute(const Configuration& last, std::vector<Firing>* firings) {
  const int32_t of_root = outcome_for(root_, locals_[visits_.back().local].stance.own);
  for (size_t i = 0; i < visits_.size(); ++i) {
    if (i % kVisitsBetweenPolls == 0) poll();
    if (visits_[i].first_outcome != kNone) settle(visits_[i]);
  }
  if (firings != nullptr) count_firings(of_root, *firings);
  const NodeId root = outcomes_[of_root].first;
  if (!locals_.keeps_membranes()) return shared_configuration(last.subtrees, root);
  return {.size = last.size, .subtrees = last.subtrees, .root = root};
}

ObjectId SubtreeStep::sent_out() const {
  const RuleId rule = locals_[visits_.back().local].stance.own;
  return rule == kNoRule ? kNoObject : rules_[rule].product;
}

// Fills `children_` and `released_`.
void SubtreeStep::list_next_children(const Visit& visit) {
  const std::span<const ChildLink> links = pool_->children(visit.node);
  const std::span<const int32_t> outcomes = child_outcomes(visit);
  children_.clear();
  released_.clear();
  if (locals_[visit.local].keeps_children) {
    for (size_t i = 0; i < links.size(); ++i) {
      const bool acts = !outcomes.empty() && outcomes[i] != kNone;
      children_.emplace_back() = {acts ? outcomes_[outcomes[i]].first : links[i].node, links[i].starts_cohort};
    }
    return;
  }
  for (size_t begin = 0, end = 0; begin < links.size(); begin = end) {
    for (++end; end < links.size() && !links[end].starts_cohort;) ++end;
    regroup_cohort(links.subspan(begin, end - begin), outcomes.subspan(begin, end - begin));
  }
}

// Second daughters follow the survivors, and the children of dissolved members follow the cohort.
void SubtreeStep::regroup_cohort(std::span<const ChildLink> links, std::span<const int32_t> outcomes) {
  const auto dissolves = [&](int32_t outcome) {
    return outcome != kNone && outcomes_[outcome].rule != kNoRule &&
           rules_[outcomes_[outcome].rule].kind == RuleKind::dissolution;
  };
  const size_t first = children_.size();
  const auto add_member = [&](NodeId node) { children_.push_back({node, children_.size() == first}); };
  for (size_t i = 0; i < links.size(); ++i) {
    if (!dissolves(outcomes[i])) add_member(outcomes[i] == kNone ? links[i].node : outcomes_[outcomes[i]].first);
  }
  for (const int32_t outcome : outcomes) {
    if (outcome != kNone && outcomes_[outcome].second != kNone) add_member(outcomes_[outcome].second);
  }
  for (const int32_t outcome : outcomes) {
    if (!dissolves(outcome)) continue;
    released_.push_back(pool_->contents_of(outcomes_[outcome].first));
    const std::span<const ChildLink> inner = pool_->children(outcomes_[outcome].first);
    children_.insert(children_.end(), inner.begin(), inner.end());
    poll();  // A chain of dissolutions can multiply the children.
  }
}

void SubtreeStep::settle(const Visit& visit) {
  list_next_children(visit);
  for (int32_t next = visit.first_outcome; next != kNone; next = outcomes_[next].next) {
    Outcome& outcome = outcomes_[next];
    const LocalResult result = locals_.result(visit.local, outcome.rule, released_);
    outcome.first = pool_->intern(result.first, children_);
    if (result.second != LocalResult::kNone) outcome.second = pool_->intern(result.second, children_);
  }
}

// From parents to children, each outcome learns how often it occurs in the tree.
void SubtreeStep::count_firings(int32_t of_root, std::vector<Firing>& firings) const {
  std::vector<Count> occurrences(outcomes_.size());
  occurrences[of_root] = 1;
  for (auto visit = visits_.rbegin(); visit != visits_.rend(); ++visit) {
    Count of_visit = 0;
    for (int32_t next = visit->first_outcome; next != kNone; next = outcomes_[next].next) {
      of_visit += occurrences[next];
      locals_.list_firings(visit->local, outcomes_[next].rule, occurrences[next], firings);
    }
    for (const int32_t outcome : child_outcomes(*visit)) {
      if (outcome != kNone) occurrences[outcome] += of_visit;
    }
  }
}

}  // namespace gpualgo::ps
