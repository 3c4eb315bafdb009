#include "ps/formats/model_archive.hpp"

#include <algorithm>
#include <array>
#include <cstring>
#include <initializer_list>

#include "core/arithmetic.hpp"
#include "ps/formats/network_archive.hpp"
#include "ps/model/active_rule.hpp"
#include "ps/model/model_flaw.hpp"
#include "ps/planes/random.hpp"

namespace gpualgo::ps {
namespace {

constexpr int64_t kNumberBytes = sizeof(int64_t);

int32_t read_id(ArchiveReader& archive, int32_t lowest, int32_t count, std::string_view what) {
  return static_cast<int32_t>(archive.read_between(lowest, count - 1, what));
}

void write_numbers(ArchiveWriter& archive, std::initializer_list<int64_t> numbers) {
  for (const int64_t number : numbers) archive.write(number);
}

void write_names(ArchiveWriter& archive, const Names& names) {
  archive.write<int64_t>(names.size());
  for (int32_t id = 0; id < names.size(); ++id) archive.write_string(names[id]);
}

Names read_names(ArchiveReader& archive, std::string_view what) {
  Names names;
  const int64_t count = archive.read_count(kNumberBytes, what);
  for (int64_t id = 0; id < count; ++id) {
    if (names.intern(archive.read_string("a name")) != id) archive.fail_damaged("a name is listed twice");
  }
  return names;
}

SourceLine read_source(ArchiveReader& archive, const Model& model) {
  return {read_id(archive, -1, model.files.size(), "a rule's file"),
          static_cast<int32_t>(archive.read_between(0, INT32_MAX, "a rule's line"))};
}

void write_active_rule(ArchiveWriter& archive, const ActiveRule& rule) {
  write_numbers(archive, {static_cast<int>(rule.kind), static_cast<int>(rule.charge), static_cast<int>(rule.new_charge),
                          static_cast<int>(rule.second_charge), rule.label, rule.trigger, rule.product,
                          rule.second_product, rule.source.file, rule.source.line});
  write_terms(archive, rule.products);
}

void read_active_rule(ArchiveReader& archive, Model& model) {
  const int32_t objects = model.objects.size();
  ActiveRule rule{
      .kind = static_cast<RuleKind>(archive.read_between(0, static_cast<int>(RuleKind::division), "a rule's kind")),
      .charge = read_charge(archive),
      .new_charge = read_charge(archive),
      .second_charge = read_charge(archive),
      .label = read_id(archive, 0, model.labels.size(), "a rule's label"),
      .trigger = read_id(archive, 0, objects, "a rule's object"),
      .product = read_id(archive, kNoObject, objects, "a rule's product"),
      .second_product = read_id(archive, kNoObject, objects, "a rule's product")};
  rule.source = read_source(archive, model);
  const Multiset products = read_terms(archive, objects);
  rule.products = products;
  add_active_rule(model, rule);
}

// In the normal form of a cooperative rule, `right` is always there.
void write_cooperative_rule(ArchiveWriter& archive, const GeneralRule& rule) {
  for (const TermSpan terms : rule.multisets()) write_terms(archive, terms);
  const RuleMembrane right = rule.right.value_or(RuleMembrane());
  write_numbers(archive, {static_cast<int>(rule.left.charge), rule.left.label, static_cast<int>(right.charge),
                          right.label, rule.second ? 1 : 0, rule.dissolves ? 1 : 0, rule.exchanges ? 1 : 0,
                          rule.priority, rule.source.file, rule.source.line, std::ssize(rule.children)});
  for (const RuleChild& child : rule.children) {
    write_numbers(archive, {child.label, static_cast<int>(child.charge), static_cast<int>(child.new_charge)});
    write_terms(archive, child.taken);
    write_terms(archive, child.given);
  }
}

void write_annotation(ArchiveWriter& archive, const RuleAnnotation& annotation) {
  archive.write(annotation.probability);
  write_numbers(archive, {annotation.environment, annotation.expression, annotation.delay});
}

RuleAnnotation read_annotation(ArchiveReader& archive, const Model& model) {
  return {archive.read<double>(), read_id(archive, kNoLabel, model.labels.size(), "a rule's environment"),
          read_id(archive, kNoExpression, model.network.expressions.size(), "a rule's expression"),
          static_cast<int32_t>(archive.read_between(0, INT32_MAX, "a rule's delay"))};
}

void read_cooperative_rule(ArchiveReader& archive, Model& model) {
  const auto multiset = [&] { return read_terms(archive, model.objects.size()); };
  const auto label = [&] { return read_id(archive, 0, model.labels.size(), "a rule's label"); };
  const auto flag = [&] { return archive.read_between(0, 1, "a rule's form") == 1; };
  std::array<Multiset, GeneralRule::kPlaces> terms;
  std::ranges::generate(terms, multiset);
  GeneralRule rule{.left_outside = terms[0],
                   .left = {read_charge(archive), label(), terms[1]},
                   .right_outside = terms[2],
                   .right = RuleMembrane{read_charge(archive), label(), terms[3]}};
  if (flag()) rule.second = {Charge::neutral, rule.left.label, terms[4]};
  rule.dissolves = flag();
  rule.exchanges = flag();
  rule.priority = static_cast<int32_t>(archive.read_between(INT32_MIN, INT32_MAX, "a rule's priority"));
  rule.source = read_source(archive, model);
  std::vector<RuleChild> children;
  for (int64_t left = archive.read_between(0, model.labels.size(), "the children of a rule"); left > 0; --left) {
    children.push_back({label(), read_charge(archive), read_charge(archive), multiset(), multiset()});
  }
  rule.children = children;
  if (has_fixed_structure(model.kind)) rule.annotation = read_annotation(archive, model);
  const KindTraits& kind = traits_of(model.kind);
  if (const char* flaw = kind.find_flaw(rule)) archive.fail_damaged(flaw);
  model.rules.push_back(kind.normal_form(rule));
}

void write_whole(ArchiveWriter& archive, const Model& model, bool with_sources) {
  write_names(archive, model.objects);
  write_names(archive, model.labels);
  if (with_sources) write_names(archive, model.files);
  archive.write<int64_t>(std::ssize(model.membranes));
  for (const InitialMembrane& membrane : model.membranes) {
    write_numbers(archive, {membrane.parent, membrane.label, static_cast<int>(membrane.charge)});
    write_terms(archive, membrane.objects);
  }
  if (model.kind == SystemKind::probabilistic) {
    for (const InitialMembrane& membrane : model.membranes) archive.write<int64_t>(membrane.environment);
    archive.write<int64_t>(model.rounds);
  }
  if (model.kind == SystemKind::spiking) write_network(archive, model.network);
  archive.write<int64_t>(model.rules.size());
  for (RuleId id = 0; id < model.rules.size(); ++id) {
    GeneralRule rule = model.rules[id];
    if (!with_sources) rule.source = {};
    if (model.kind == SystemKind::active_membranes) {
      write_active_rule(archive, compile_active_rule(rule));
    } else {
      write_cooperative_rule(archive, rule);
    }
    if (has_fixed_structure(model.kind)) write_annotation(archive, rule.annotation);
  }
  archive.write<int64_t>(static_cast<int>(model.charge_rule));
  if (model.kind == SystemKind::active_membranes) return;
  archive.write<int64_t>(model.dissolves_once ? 1 : 0);
  for (const Multiset& alphabet : model.alphabets) write_terms(archive, alphabet);
}

}  // namespace

void write_count(ArchiveWriter& archive, Count count, CountWords words) {
  archive.write(static_cast<int64_t>(count));
  if (words == CountWords::two) archive.write(static_cast<int64_t>(count >> 64));
}

Count read_positive_count(ArchiveReader& archive, CountWords words, std::string_view what) {
  if (words == CountWords::one) return archive.read_between(1, kInt64Max, what);
  const auto low = static_cast<uint64_t>(archive.read<int64_t>());
  return Count{archive.read_between(low == 0 ? 1 : 0, kInt64Max, what)} << 64 | low;
}

void write_terms(ArchiveWriter& archive, TermSpan terms, CountWords words) {
  archive.write<int64_t>(std::ssize(terms));
  for (const Term& term : terms) {
    archive.write<int64_t>(term.object);
    write_count(archive, term.count, words);
  }
}

Multiset read_terms(ArchiveReader& archive, int32_t objects, CountWords words) {
  Multiset terms;
  for (int64_t left = archive.read_between(0, objects, "the size of a multiset"); left > 0; --left) {
    terms.push_back({read_id(archive, 0, objects, "an object"), read_positive_count(archive, words, "a count")});
  }
  std::ranges::sort(terms);
  if (std::ranges::adjacent_find(terms, {}, &Term::object) != terms.end()) {
    archive.fail_damaged("a multiset lists an object twice");
  }
  return terms;
}

Charge read_charge(ArchiveReader& archive) {
  return static_cast<Charge>(archive.read_between(0, kCharges - 1, "a charge"));
}

void write_model(ArchiveWriter& archive, const Model& model) { write_whole(archive, model, /*with_sources=*/true); }

uint64_t fingerprint_of(const Job& job, const Model& model, std::string_view more) {
  uint64_t hash = 0;
  const auto absorb = [&hash](std::string_view bytes) {
    for (; !bytes.empty(); bytes.remove_prefix(std::min(bytes.size(), sizeof hash))) {
      uint64_t word = 0;
      std::memcpy(&word, bytes.data(), std::min(bytes.size(), sizeof word));
      hash = random_word(hash ^ word, 0);
    }
  };
  ArchiveWriter archive(job, absorb, {"GPUALGOF", "fingerprint", static_cast<uint32_t>(model.kind)});
  write_whole(archive, model, /*with_sources=*/false);
  archive.write_string(more);
  archive.commit();
  return hash;
}

Model read_model(ArchiveReader& archive, SystemKind kind) {
  Model model{read_names(archive, "objects"), read_names(archive, "labels"), read_names(archive, "files"), kind};
  const int64_t membranes = archive.read_between(1, INT32_MAX, "the number of membranes");
  for (int32_t i = 0; i < membranes; ++i) {
    model.membranes.push_back({read_id(archive, i == 0 ? -1 : 0, i, "a membrane's parent"),
                               read_id(archive, 0, model.labels.size(), "a membrane's label"), read_charge(archive),
                               read_terms(archive, model.objects.size())});
  }
  if (kind == SystemKind::probabilistic) {
    for (InitialMembrane& membrane : model.membranes) {
      membrane.environment = read_id(archive, kNoLabel, model.labels.size(), "a membrane's environment");
    }
    model.rounds = static_cast<int32_t>(archive.read_between(0, kMostRounds, "the number of rounds"));
  }
  if (kind == SystemKind::spiking) model.network = read_network(archive, membranes);
  for (int64_t left = archive.read_between(0, INT32_MAX - 1, "the number of rules"); left > 0; --left) {
    (kind == SystemKind::active_membranes ? read_active_rule : read_cooperative_rule)(archive, model);
  }
  model.charge_rule = ChargeRule::format_1;
  if (archive.version() > 1) {
    model.charge_rule = static_cast<ChargeRule>(
        archive.read_between(0, static_cast<int>(ChargeRule::format_1), "the rule for charges"));
  }
  if (kind == SystemKind::active_membranes) return model;
  model.dissolves_once = archive.read_between(0, 1, "the rule for dissolution") == 1;
  for (Multiset& alphabet : model.alphabets) extend_alphabet(alphabet, read_terms(archive, model.objects.size()));
  if (const std::optional<ModelFlaw> flaw = find_model_flaw(model)) archive.fail_damaged(flaw->cause);
  return model;
}

}  // namespace gpualgo::ps
