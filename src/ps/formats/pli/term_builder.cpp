#include "ps/formats/pli/term_builder.hpp"

#include <utility>

#include "ps/formats/reader_support.hpp"
#include "ps/model/spiking_rule.hpp"

namespace gpualgo::ps::pli {
namespace {

void require_spike(const Sources& sources, std::string_view name, Offset at) {
  if (name == "_a") fail_at(sources.place(at), GPUALGO_UNSUPPORTED, "anti-spikes (_a) are not supported");
  if (name != kSpike)
    sources.reject(at, "the only object of a spiking system is the spike a, and not {}", excerpt(name));
}

}  // namespace

int32_t TermBuilder::intern(Names& names, std::string_view text, Offset at) const {
  const int32_t id = names.intern(text);
  sources_.require_within(GPUALGO_LIMIT_RULES, names.size(), at);
  return id;
}

LabelId TermBuilder::environment(const Label& syntax) const {
  return program_.kind == SystemKind::probabilistic && syntax.second_part >= 0 ? label(second_part(syntax)) : kNoLabel;
}

void TermBuilder::append(Multiset& terms, Terms syntax, Names& objects) {
  for (uint32_t i = syntax.begin; i < syntax.end; ++i) {
    const TermSyntax& term = program_.terms[i];
    for (Evaluator::Rounds rounds{term.ranges}; evaluator_.next_round(rounds);) {
      const int64_t count = evaluator_.count(term.count);
      const std::string_view name = evaluator_.text_of(term.object);
      if (program_.kind == SystemKind::spiking) require_spike(sources_, name, term.object.at);
      // A study may watch an object whose multiplicity is 0 under some of its parameters.
      if (count == 0 && program_.kind != SystemKind::probabilistic) continue;
      terms.push_back({intern(objects, name, term.object.at), count});
      bytes_ += kBytesPerTerm;
    }
  }
}

Multiset TermBuilder::multiset(Terms syntax, Names& objects, Offset at) {
  Multiset terms;
  terms.reserve(syntax.size());
  append(terms, syntax, objects);
  normalize_at(terms, objects, sources_, at);
  return terms;
}

void TermBuilder::clear(Multiset& terms) { bytes_ -= kBytesPerTerm * std::ssize(std::exchange(terms, {})); }

}  // namespace gpualgo::ps::pli
