// Runs a P-Lingua program, which leaves a model.
#include <algorithm>
#include <array>
#include <iterator>
#include <set>
#include <span>
#include <utility>

#include "ps/formats/formats.hpp"
#include "ps/formats/parameter_file.hpp"
#include "ps/formats/pli/network_builder.hpp"
#include "ps/formats/pli/parser.hpp"
#include "ps/formats/pli/structure_builder.hpp"
#include "ps/formats/reader_support.hpp"
#include "ps/model/cooperative_rule.hpp"

namespace gpualgo::ps {
namespace pli {
namespace {

class Interpreter {
 public:
  Interpreter(Program& program, const Sources& sources, int64_t seed = 0)
      : program_(program), sources_(sources), evaluator_(program, sources, seed) {}

  int64_t bytes() const {
    return program_.bytes() + evaluator_.bytes() + bytes_of_structure(model_) + rules_.bytes() + terms_.bytes() +
           structure_.bytes() + network_.bytes();
  }

  Model run(const std::vector<Assignment>& definitions, Offset end) {
    model_.kind = program_.kind;
    for (const Assignment& definition : definitions) evaluator_.define(definition);
    open(program_.globals, std::nullopt, end);
    run_frames();
    for (auto& entry : program_.modules) evaluator_.name_parameters(entry.second);
    const Symbol main = program_.symbols.intern("main");
    const auto found = program_.modules.find(main);
    if (found == program_.modules.end()) sources_.reject(end, "the program has no module main");
    const Offset at = found->second.at;
    if (!found->second.parameters.empty()) sources_.reject(at, "main cannot take parameters");
    perform(Call{main, {}}, at);
    run_frames();
    evaluator_.require_definitions_were_used();
    if (model_.membranes.empty()) sources_.reject(at, "the program sets no membrane structure with @mu");
    place_sets(at);
    structure_.place_objects(at);
    network_.finish();
    model_.files = program_.files;
    const bool is_version5 = program_.dialect == Dialect::version5;
    const bool is_active = model_.kind == SystemKind::active_membranes;
    model_.charge_rule = is_version5 && is_active ? ChargeRule::latest_change : ChargeRule::latest_rule;
    model_.dissolves_once = !is_version5 || model_.kind != SystemKind::transition;
    settle_separation();
    return std::move(model_);
  }

  // A model that has only these rules and alphabets.
  Model run(const Block& rules, Offset at) {
    model_.kind = program_.kind;
    open(rules.statements, std::nullopt, at);
    run_frames();
    place_sets(at);
    return std::move(model_);
  }

  Multiset multiset(Terms syntax, Names& objects, Offset at) { return terms_.multiset(syntax, objects, at); }

 private:
  // A block that is running. Calls and blocks nest on the heap, since a host's thread may have little stack.
  struct Frame {
    std::span<const Statement> statements;  // The first is under way.
    std::optional<size_t> scope;            // If the block is a module's body.
    Evaluator::Rounds rounds;
  };

  void open(std::span<const Statement> statements, std::optional<size_t> scope, Offset at) {
    sources_.require_within(GPUALGO_LIMIT_NESTING, std::ssize(frames_) + 1, at);
    frames_.push_back({statements, scope});
  }

  void run_frames() {
    while (!frames_.empty()) {
      Frame& frame = frames_.back();
      if (frame.statements.empty()) {
        if (frame.scope) evaluator_.leave(*frame.scope);
        frames_.pop_back();
        continue;
      }
      const Statement& statement = frame.statements.front();
      if (!frame.rounds.has_begun) {
        evaluator_.spend(1, statement.at);
        frame.rounds.ranges = statement.ranges;
      }
      if (evaluator_.next_round(frame.rounds)) {
        std::visit([&](const auto& action) { perform(action, statement.at); }, statement.action);
      } else {
        frame.statements = frame.statements.subspan(1);
        frame.rounds.has_begun = false;
      }
    }
  }

  void perform(const Assignment& assignment, Offset) { evaluator_.assign(assignment); }

  void perform(const Block& block, Offset at) { open(block.statements, std::nullopt, at); }

  void perform(const Call& call, Offset at) {
    const auto found = program_.modules.find(call.module);
    if (found == program_.modules.end()) {
      sources_.reject(at, "there is no module {}", excerpt(program_.symbols[call.module]));
    }
    open(found->second.body.statements, evaluator_.enter(found->second, call, at), at);
  }

  void perform(const Tree& tree, Offset at) { structure_.add(tree, at); }
  void perform(const LabelObjects& given, Offset at) { structure_.add(given, at); }
  void perform(const NeuronList& list, Offset at) { network_.add(list, at); }
  void perform(InputTrain train, Offset at) { network_.add(train, at); }

  void perform(const ObjectSet& given, Offset) {
    Multiset& terms = sets_[static_cast<size_t>(given.use)];
    if (given.replaces) terms_.clear(terms);
    terms_.append(terms, given.objects, model_.objects);
  }

  void place_sets(Offset at) {
    const auto& [first, second, unlimited] = sets_;
    extend_alphabet(model_.alphabets[0], first);
    extend_alphabet(model_.alphabets[1], second);
    if (model_.kind != SystemKind::infinite_environment || model_.membranes.empty()) return;
    InitialMembrane& root = model_.membranes[0];
    root.objects.insert(root.objects.end(), unlimited.begin(), unlimited.end());
    normalize_at(root.objects, model_.objects, sources_, at);
    if (const std::optional<Offset> ignored = structure_.drop_objects_of(root.label)) {
      sources_.job().warn(formatted("{}: the environment's @ms is not used; name its objects with @msInfEnv",
                                    describe(sources_.place(*ignored))));
    }
  }

  // P-Lingua 5 has no alphabets, and its separation copies.
  void settle_separation() {
    if (model_.kind != SystemKind::tissue_separation || !program_.has_version5_name) return;
    const RuleId rule = separation_without_alphabets(model_);
    if (rule == kNoRule) return;
    sources_.job().warn(place_prefix(model_, model_.rules[rule].source) +
                        "there is no @ms1 or @ms2, so separation copies the objects, as division does");
    model_.kind = SystemKind::tissue_division;
  }

  WrittenMembrane membrane(const MembraneSyntax& syntax, Offset at) {
    return {syntax.charge, syntax.label.name.absent() ? kNoLabel : terms_.label(syntax.label.name),
            multiset(syntax.objects, model_.objects, at)};
  }

  std::vector<WrittenMembrane> children(PoolSpan<MembraneSyntax> syntax, Offset at) {
    std::vector<WrittenMembrane> written;
    for (uint32_t i = syntax.begin; i < syntax.end; ++i) written.push_back(membrane(program_.rule_children[i], at));
    return written;
  }

  RuleAnnotation annotation(const RuleExtra& extra, const Label& label) {
    RuleAnnotation result;
    if (!extra.probability.empty()) {
      result.probability = evaluator_.probability(extra.probability);
      result.environment = terms_.environment(label);
    }
    if (!extra.delay.empty()) {
      result.delay = static_cast<int32_t>(evaluator_.whole_number(extra.delay, 0, INT32_MAX, "delay"));
    }
    if (extra.expression != kNoSymbol) result.expression = network_.expression(extra.expression, extra.expression_at);
    return result;
  }

  void perform(const RuleSyntax& syntax, Offset at) {
    const uint32_t first = syntax.membranes.begin;
    const int64_t held_before = terms_.bytes();
    WrittenRule written{.left_outside = multiset(syntax.left_outside, model_.objects, at),
                        .left = membrane(program_.membranes[first], at),
                        .right_outside = multiset(syntax.right_outside, model_.objects, at),
                        .dissolves = syntax.dissolves,
                        .source = syntax.source,
                        .exchanges = syntax.exchanges};
    if (syntax.membranes.size() > 1) written.right = membrane(program_.membranes[first + 1], at);
    if (syntax.membranes.size() > 2) written.second = membrane(program_.membranes[first + 2], at);
    if (syntax.extra >= 0) {
      const RuleExtra& extra = program_.rule_extras[static_cast<uint32_t>(syntax.extra)];
      written.priority = evaluator_.priority(extra.priority);
      written.left_children = children(extra.left_children, at);
      written.right_children = children(extra.right_children, at);
      written.annotation = annotation(extra, program_.membranes[first].label);
    }
    rules_.add(written, sources_, at);
    if (program_.dialect == Dialect::version5 && model_.kind == SystemKind::active_membranes && syntax.short_form &&
        syntax.dissolves) {
      // In P-Lingua 5, [a --> b, @d] rewrites every copy: one copy dissolves the membrane, and the others evolve.
      written.dissolves = false;
      rules_.add(written, sources_, at);
    }
    terms_.set_bytes(held_before);  // The table of rules counts its own terms.
  }

  Program& program_;
  const Sources& sources_;
  Evaluator evaluator_;
  std::vector<Frame> frames_;
  Model model_;
  TermBuilder terms_{program_, sources_, evaluator_, model_};
  StructureBuilder structure_{terms_};
  NetworkBuilder network_{terms_};
  RuleCollector rules_{model_};
  std::array<Multiset, 3> sets_;  // By ObjectSet::Use.
};

}  // namespace
}  // namespace pli

Model read_plingua(Input& input, const ps_load_options_t& options) {
  input.begin_text();
  Sources sources(input.job());
  const Source& main = sources.add(input, input.name());
  pli::Program program{.dialect = pli::dialect_of(main.text)};
  sources.watch([&] { return program.bytes(); });
  pli::Lexer lexer(sources, main, program.dialect, options.includes == PS_INCLUDES_ON);
  pli::parse_program(lexer, program);
  std::vector<pli::Assignment> definitions;
  const auto define = [&](std::string name, std::string text) {
    pli::Lexer host(sources, sources.add(std::move(name), std::move(text)), program.dialect, /*includes=*/false);
    std::ranges::copy(pli::parse_definitions(host, program), std::back_inserter(definitions));
  };
  if (is_given(options.parameters_path)) {
    Input parameters = Input::open(input.job(), options.parameters_path);
    std::set<std::string, std::less<>> globals;
    for (const pli::Statement& statement : program.globals) {
      globals.insert(program.symbols[std::get<pli::Assignment>(statement.action).variable.symbol]);
    }
    const auto is_global = [&](std::string_view name) { return globals.contains(name); };
    define(parameters.name(), read_parameter_file(parameters, is_global));
  }
  if (is_given(options.definitions)) define("<definitions>", options.definitions);
  pli::Interpreter interpreter(program, sources, options.seed);
  sources.watch([&] { return interpreter.bytes(); });
  Model model = interpreter.run(definitions, main.offset(main.text.size()));
  model.included_files = lexer.included_files();
  return model;
}

void add_rules(const Job& job, Model& model, std::string_view statements) {
  Sources sources(job);
  const Source& source = sources.add("<rules>", std::string(statements));
  pli::Program program{.kind = model.kind};
  sources.watch([&] { return program.bytes(); });
  pli::Lexer lexer(sources, source, program.dialect, /*includes=*/false);
  const pli::Block rules = pli::parse_rules(lexer, program);
  pli::Interpreter interpreter(program, sources);
  sources.watch([&] { return interpreter.bytes(); });
  append_rules(model, interpreter.run(rules, source.offset(0)));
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
