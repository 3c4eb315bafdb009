// Runs a P-Lingua program, which leaves a model.
#include <unordered_map>
#include <utility>

#include "ps/formats/assembly.hpp"
#include "ps/formats/formats.hpp"
#include "ps/formats/pli/evaluator.hpp"
#include "ps/formats/pli/expression_parser.hpp"
#include "ps/formats/pli/parser.hpp"

namespace gpualgo::ps {
namespace pli {
namespace {

class Interpreter {
 public:
  Interpreter(Program& program, const Sources& sources)
      : program_(program), sources_(sources), evaluator_(program, sources) {}

  int64_t bytes() const {
    constexpr int64_t kBytesPerEntry = 96;
    return program_.bytes() + evaluator_.bytes() + bytes_of_structure(model_) + rules_.bytes() + term_bytes_ +
           std::ssize(first_with_label_) * kBytesPerEntry / 2 + std::ssize(label_objects_) * kBytesPerEntry;
  }

  Model run(const std::vector<Assignment>& definitions, Offset end) {
    for (const Assignment& definition : definitions) evaluator_.define(definition);
    for (const Statement& global : program_.globals) execute(global);
    const Symbol main = program_.symbols.intern("main");
    const auto found = program_.modules.find(main);
    if (found == program_.modules.end()) sources_.reject(end, "the program has no module main");
    const Offset at = found->second.at;
    if (!found->second.parameters.empty()) sources_.reject(at, "main cannot take parameters");
    perform(Call{main, {}}, at);
    evaluator_.require_definitions_were_used();
    if (model_.membranes.empty()) sources_.reject(at, "the program sets no membrane structure with @mu");
    add_by_label(model_, std::move(label_objects_), sources_, at);
    model_.files = program_.files;
    return std::move(model_);
  }

  Multiset multiset(Terms syntax, Names& objects, Offset at) {
    Multiset terms;
    terms.reserve(syntax.size());
    append(terms, syntax, objects);
    normalize_at(terms, objects, sources_, at);
    return terms;
  }

 private:
  void execute(const Statement& statement) {
    evaluator_.spend(1, statement.at);
    evaluator_.repeat(statement.ranges, [this, &statement] {
      std::visit([&](const auto& action) { perform(action, statement.at); }, statement.action);
    });
  }

  int32_t intern(Names& names, std::string_view text, Offset at) const {
    const int32_t id = names.intern(text);
    sources_.require_within(GPUALGO_LIMIT_RULES, names.size(), at);
    return id;
  }

  LabelId label(const Name& name) { return intern(model_.labels, evaluator_.text_of(name), name.at); }

  void append(Multiset& terms, Terms syntax, Names& objects) {
    for (uint32_t i = syntax.begin; i < syntax.end; ++i) {
      const TermSyntax& term = program_.terms[i];
      const auto add_one = [&] {
        const int64_t count = evaluator_.count(term.count);
        const std::string_view name = evaluator_.text_of(term.object);
        if (count == 0) return;
        terms.push_back({intern(objects, name, term.object.at), count});
        term_bytes_ += kBytesPerTerm;
      };
      evaluator_.repeat(term.ranges, std::cref(add_one));
    }
  }

  void perform(const Assignment& assignment, Offset) { evaluator_.assign(assignment); }

  void perform(const Block& block, Offset at) {
    const Nested nested(depth_, sources_, at);
    for (const Statement& statement : block.statements) execute(statement);
  }

  void perform(const Call& call, Offset at) {
    const auto found = program_.modules.find(call.module);
    if (found == program_.modules.end()) {
      sources_.reject(at, "there is no module {}", excerpt(program_.symbols[call.module]));
    }
    const auto body = [&] { perform(found->second.body, at); };
    evaluator_.call(found->second, call, at, std::cref(body));
  }

  // The rest are kept out of line, so that their frames are not part of every level of recursion.
  [[gnu::noinline]] void perform(const Tree& tree, Offset at) {
    int32_t root_parent = -1;
    if (tree.parent.absent()) {
      model_.membranes.clear();
      first_with_label_ = decltype(first_with_label_)();
    } else {
      const LabelId wanted = label(tree.parent);
      const auto found = first_with_label_.find(wanted);
      if (found == first_with_label_.end()) {
        sources_.reject(tree.parent.at, "no membrane has the label {}", excerpt(model_.labels[wanted]));
      }
      root_parent = found->second;
    }
    sources_.require_within(GPUALGO_LIMIT_RULES, std::ssize(model_.membranes) + tree.membranes.size(), at);
    const auto root = static_cast<int32_t>(model_.membranes.size());
    for (uint32_t i = tree.membranes.begin; i < tree.membranes.end; ++i) {
      const MembraneSyntax& membrane = program_.membranes[i];
      const LabelId own = label(membrane.label);
      first_with_label_.try_emplace(own, static_cast<int32_t>(model_.membranes.size()));
      model_.membranes.push_back({membrane.parent < 0 ? root_parent : root + membrane.parent, own, membrane.charge,
                                  multiset(membrane.objects, model_.objects, at)});
    }
  }

  [[gnu::noinline]] void perform(const LabelObjects& given, Offset) {
    Multiset& terms = label_objects_[label(given.label)];
    if (given.replaces) term_bytes_ -= kBytesPerTerm * std::ssize(std::exchange(terms, {}));
    append(terms, given.objects, model_.objects);
  }

  WrittenMembrane membrane(uint32_t index, Offset at) {
    const MembraneSyntax& syntax = program_.membranes[index];
    return {syntax.charge, syntax.label.absent() ? std::nullopt : std::optional(label(syntax.label)),
            multiset(syntax.objects, model_.objects, at)};
  }

  [[gnu::noinline]] void perform(const RuleSyntax& syntax, Offset at) {
    const uint32_t first = syntax.membranes.begin;
    const int64_t held_before = term_bytes_;
    WrittenRule written{.left_outside = multiset(syntax.left_outside, model_.objects, at),
                        .left = membrane(first, at),
                        .right_outside = multiset(syntax.right_outside, model_.objects, at),
                        .dissolves = syntax.dissolves};
    if (syntax.membranes.size() > 1) written.right = membrane(first + 1, at);
    if (syntax.membranes.size() > 2) written.second = membrane(first + 2, at);
    Rule rule = classify(std::move(written), sources_, at);
    rule.file = syntax.file;
    rule.line = syntax.line;
    if (program_.dialect == Dialect::version5 && syntax.short_form && syntax.dissolves) {
      // There, [a --> b, @d] rewrites every copy: one copy dissolves the membrane, and the others evolve.
      rules_.add(rule);
      rule.kind = RuleKind::evolution;
      if (rule.product != kNoObject) rule.products = {{std::exchange(rule.product, kNoObject), 1}};
    }
    rules_.add(std::move(rule));
    term_bytes_ = held_before;  // The list of rules counts its own.
    sources_.require_within(GPUALGO_LIMIT_RULES, std::ssize(model_.rules), at);
  }

  Program& program_;
  const Sources& sources_;
  Evaluator evaluator_;
  int64_t depth_ = 0;
  int64_t term_bytes_ = 0;
  Model model_;
  RuleList rules_{model_.rules};
  std::unordered_map<LabelId, int32_t> first_with_label_;
  std::map<LabelId, Multiset> label_objects_;
};

}  // namespace
}  // namespace pli

Model read_plingua(Input& input, const ReadOptions& options) {
  input.begin_text();
  Sources sources(input.job());
  const Source& main = sources.add(input, input.name());
  pli::Program program{.dialect = pli::dialect_of(main.text)};
  sources.watch([&] { return program.bytes(); });
  pli::Lexer lexer(sources, main, program.dialect, options.includes);
  pli::parse_program(lexer, program);
  std::vector<pli::Assignment> definitions;
  if (!options.definitions.empty()) {
    pli::Lexer host(sources, sources.add("<definitions>", std::string(options.definitions)), program.dialect,
                    /*includes=*/false);
    definitions = pli::parse_definitions(host, program);
  }
  pli::Interpreter interpreter(program, sources);
  sources.watch([&] { return interpreter.bytes(); });
  return interpreter.run(definitions, main.offset(main.text.size()));
}

Multiset read_plingua_multiset(const Job& job, std::string_view text, Names& objects) {
  Sources sources(job);
  const Source& source = sources.add("<input>", std::string(text));
  pli::Program program;
  sources.watch([&] { return program.bytes(); });
  pli::Lexer lexer(sources, source, program.dialect, /*includes=*/false);
  const pli::Terms terms = pli::parse_multiset(lexer, program);
  return pli::Interpreter(program, sources).multiset(terms, objects, source.offset(0));
}

}  // namespace gpualgo::ps
