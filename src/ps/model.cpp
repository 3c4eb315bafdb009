#include "ps/model.hpp"

#include <algorithm>
#include <functional>
#include <utility>

#include "core/error.hpp"

namespace gpualgo::ps {
namespace {

uint32_t hash_of(std::string_view name) { return static_cast<uint32_t>(std::hash<std::string_view>()(name)); }

}  // namespace

std::optional<int32_t> Names::find(std::string_view name, uint32_t hash) const {
  return ids_.find(hash, [&](int32_t id) { return (*this)[id] == name; });
}

std::optional<int32_t> Names::find(std::string_view name) const { return find(name, hash_of(name)); }

int32_t Names::intern(std::string_view name) {
  const uint32_t hash = hash_of(name);
  if (const std::optional<int32_t> known = find(name, hash)) return *known;
  if (size() == INT32_MAX) fail(GPUALGO_LIMIT_EXCEEDED, "more than {} names", INT32_MAX);
  ids_.add(hash, size(), [&] { names_.emplace_back(name); });
  if (name.size() > std::string().capacity()) text_bytes_ += heap_bytes(name.size());
  return size() - 1;
}

void normalize(Multiset& terms, const Names& objects) {
  if (!std::ranges::is_sorted(terms, {}, &Term::object)) std::ranges::sort(terms, {}, &Term::object);
  size_t kept = 0;
  for (const Term term : terms) {
    if (term.count == 0) continue;
    if (kept == 0 || terms[kept - 1].object != term.object) {
      terms[kept++] = term;
    } else if (__builtin_add_overflow(terms[kept - 1].count, term.count, &terms[kept - 1].count)) {
      fail(GPUALGO_OVERFLOW, "the count of {} passes 2^63 - 1", excerpt(objects[term.object]));
    }
  }
  terms.resize(kept);
}

void add(Multiset& terms, const Multiset& more, const Names& objects) {
  if (terms.empty() || more.empty() || terms.back().object < more.front().object) {
    terms.insert(terms.end(), more.begin(), more.end());
    return;
  }
  Multiset sum(terms.size() + more.size());
  std::ranges::merge(terms, more, sum.begin());
  normalize(sum, objects);
  terms = std::move(sum);
}

std::string_view describe(Charge charge) { return charge == Charge::plus ? "+" : charge == Charge::minus ? "-" : ""; }

std::string describe(const Model& model, const Multiset& terms) {
  std::string text;
  for (const Term& term : terms) {
    if (!text.empty()) text += ", ";
    text += model.objects[term.object];
    if (term.count > 1) text += formatted("*{}", term.count);
  }
  return text.empty() ? "#" : text;
}

std::string describe_label(const Model& model, LabelId label) {
  const std::string& name = model.labels[label];
  const bool computed =
      name.find_first_not_of("0123456789,-") == std::string::npos && name.find_first_of(",-") != std::string::npos;
  return computed ? "{" + name + "}" : name;
}

std::string describe(const Model& model, const Rule& rule) {
  const auto sign = [](Charge charge) { return describe(charge); };
  const auto name = [&](ObjectId object) -> std::string_view {
    return object == kNoObject ? std::string_view("#") : model.objects[object];
  };
  const std::string label = describe_label(model, rule.label);
  const std::string left = formatted("{}[{}]'{}", sign(rule.charge), name(rule.trigger), label);
  const std::string first = formatted("{}[{}]", sign(rule.new_charge), name(rule.product));
  switch (rule.kind) {
    case RuleKind::send_in:
      return formatted("{} {}[]'{} --> {}", name(rule.trigger), sign(rule.charge), label, first);
    case RuleKind::send_out:
      return formatted("{} --> {}[] {}", left, sign(rule.new_charge), name(rule.product));
    case RuleKind::dissolution:
      return formatted("{} --> {}", left, name(rule.product));
    case RuleKind::division:
      return formatted("{} --> {} {}[{}]", left, first, sign(rule.second_charge), name(rule.second_product));
    case RuleKind::evolution:
      break;
  }
  const std::string products = describe(model, rule.products);
  if (rule.new_charge != rule.charge) return formatted("{} --> {}[{}]", left, sign(rule.new_charge), products);
  return formatted("{}[{} --> {}]'{}", sign(rule.charge), name(rule.trigger), products, label);
}

}  // namespace gpualgo::ps
