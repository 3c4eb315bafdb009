#include "ps/formats/pli/parser.hpp"

#include <utility>

#include "ps/formats/formats.hpp"
#include "ps/formats/pli/network_parser.hpp"
#include "ps/formats/pli/rule_parser.hpp"

namespace gpualgo::ps::pli {
namespace {

class Parser {
 public:
  Parser(Lexer& lexer, Program& program)
      : lexer_(lexer), sources_(lexer.sources()), program_(program), phrases_(lexer, program) {}

  void whole_program() {
    if (!at_header()) lexer_.expected(formatted("the header @model<{}>", kActiveModelName));
    while (!at_end()) {
      if (lexer_.accept(";")) continue;
      if (at_header()) {
        header();
      } else if (lexer_.accept_word("def")) {
        module();
      } else if (lexer_.at("!")) {
        refuse_definition("rule patterns");
      } else if (!rules_.skip_features()) {
        program_.globals.push_back(global());
      }
    }
  }

  std::vector<Assignment> definitions() {
    std::vector<Assignment> all;
    while (!at_end()) {
      if (lexer_.accept(";")) continue;
      all.push_back(assignment(phrases_.name("a variable")));
      if (!at_end()) lexer_.expect(";");
    }
    return all;
  }

  Block rules() {
    Block all;
    while (!at_end()) {
      if (lexer_.accept(";")) continue;
      Statement& statement = add_statement(all);
      if (lexer_.at_word("@ms1") || lexer_.at_word("@ms2")) {
        statement.action = object_set();
      } else {
        const Code first = rules_.priority();
        statement.action = rules_.rule(rules_.multiset(Within::rule), first, statement.at);
      }
      if (lexer_.accept(":")) statement.ranges = phrases_.ranges();
      if (!at_end()) lexer_.expect(";");
    }
    return all;
  }

  Terms whole_multiset() {
    const Terms terms = rules_.multiset(Within::configuration);
    if (!at_end()) lexer_.expected(terms.empty() ? "an object" : "',' or the end");
    return terms;
  }

 private:
  bool at_end() const { return lexer_.peek().kind == Token::Kind::end; }
  bool at_header() const { return lexer_.at_word("@model") || lexer_.at_word("@variant"); }

  // ---- The top level ----

  // The lexer is at the symbol before the name that is being defined.
  [[noreturn]] void refuse_definition(std::string_view what) {
    const Place place = sources_.place(lexer_.take().at);
    fail_at(place, GPUALGO_UNSUPPORTED, "user-defined {}, such as {}, are not supported; {}", what,
            excerpt(lexer_.peek().text), supported_models());
  }

  void header() {
    lexer_.take();
    if (lexer_.at("(")) refuse_definition("models");
    const Token opening = lexer_.peek();
    lexer_.expect("<");
    if (lexer_.peek().kind != Token::Kind::name) lexer_.expected("the model's name");
    const Token name = lexer_.take();
    const SystemKind kind = kind_named(sources_.place(name.at), name.text);
    if (std::exchange(has_header_, true) && kind != program_.kind) {
      sources_.reject(name.at, "an earlier header names another model");
    }
    program_.kind = kind;
    program_.has_version5_name = name.text == traits_of(kind).version5_name;
    if (lexer_.at(">") && (opening.text.end() != name.text.begin() || name.text.end() != lexer_.peek().text.begin())) {
      sources_.reject(opening.at, "the header has no space inside its angle brackets: write @model<{}>", name.text);
    }
    lexer_.expect(">");
  }

  Statement begin_statement() {
    ++program_.statements;
    return {.at = lexer_.peek().at};
  }

  Statement global() {
    Statement statement = begin_statement();
    lexer_.accept_word("let");
    statement.action = assignment(phrases_.name("a module or a global assignment"));
    if (lexer_.at(":") && !lexer_.version5()) {
      sources_.reject(lexer_.peek().at, "a global assignment cannot have ranges");
    }
    finish(statement);
    return statement;
  }

  Symbol module_name() {
    if (!phrases_.at_name()) lexer_.expected("a module's name");
    return program_.symbols.intern(lower_case(lexer_.take().text));
  }

  void module() {
    const Token name = lexer_.peek();
    const auto [entry, is_new] = program_.modules.try_emplace(module_name());
    if (!is_new) sources_.reject(name.at, "the module {} is defined twice", excerpt(name.text));
    Module& defined = entry->second;
    defined.at = name.at;
    if (lexer_.accept("(") && !lexer_.accept(")")) {
      do {
        defined.parameter_names.push_back(phrases_.name("a parameter"));
        ++program_.parameters;
      } while (lexer_.accept(","));
      lexer_.expect(")");
    }
    lexer_.expect("{");
    block(defined.body);
  }

  // ---- Statements ----

  // Parses from after the opening brace. This function recurses, so its helpers are never inlined into its frame.
  void block(Block& result) {
    const Nested nested = phrases_.nest();
    while (!lexer_.accept("}")) {
      if (lexer_.accept(";")) continue;
      Statement& statement = add_statement(result);
      if (lexer_.accept("{")) {
        block(statement.action.emplace<Block>());
        finish_block(statement);
      } else {
        simple_statement(statement);
      }
    }
  }

  [[gnu::noinline]] Statement& add_statement(Block& block) { return block.statements.emplace_back(begin_statement()); }

  [[gnu::noinline]] void finish_block(Statement& statement) {
    if (std::get<Block>(statement.action).statements.empty()) sources_.reject(statement.at, "the block is empty");
    if (!lexer_.version5() || lexer_.at(":")) finish(statement);
  }

  void finish(Statement& statement) {
    if (lexer_.accept(":")) statement.ranges = phrases_.ranges();
    lexer_.expect(";");
  }

  [[gnu::noinline]] void simple_statement(Statement& statement) {
    if (lexer_.accept_word("let")) {
      statement.action = assignment(phrases_.name("a variable"));
    } else if (lexer_.accept_word("call")) {
      statement.action = call(module_name());
    } else if (program_.kind == SystemKind::spiking && lexer_.peek().kind == Token::Kind::directive &&
               !lexer_.at_word("@ms")) {
      parse_network_statement(lexer_, program_, phrases_, statement);
    } else if (lexer_.accept_word("@mu")) {
      statement.action = tree();
    } else if (lexer_.accept_word("@ms")) {
      statement.action = label_objects();
    } else if (lexer_.at_word("@ms1") || lexer_.at_word("@ms2") || lexer_.at_word("@msinfenv")) {
      statement.action = object_set();
    } else {
      statement_without_keyword(statement);
    }
    finish(statement);
  }

  void statement_without_keyword(Statement& statement) {
    const Code first = rules_.priority();
    if (lexer_.version5() && is_version5_keyword(lexer_.peek().text)) {
      lexer_.unsupported(formatted("P-Lingua 5's '{}' is", lexer_.peek().text));
    }
    if (!phrases_.at_name() && !rules_.at_membrane() && !lexer_.at("#") && !lexer_.at("&") && !lexer_.at("<")) {
      lexer_.expected("a statement or '}'");
    }
    const Terms outside = rules_.multiset(Within::rule);
    const bool lone_name = outside.size() == 1 && program_.terms[outside.begin].count.empty();
    if (!lone_name || !first.empty() || (!lexer_.at("=") && !lexer_.at("("))) {
      statement.action = rules_.rule(outside, first, statement.at);
      return;
    }
    const Name name = program_.terms[outside.begin].object;
    if (!lexer_.version5()) {
      sources_.reject(statement.at, "{}",
                      lexer_.at("=") ? "inside a module, an assignment starts with let" : "a call starts with call");
    }
    if (lexer_.at("=") || !name.indices.empty()) {
      statement.action = assignment(name);
    } else {
      statement.action = call(program_.symbols.intern(lower_case(program_.symbols[name.symbol])));
    }
  }

  Assignment assignment(const Name& variable) {
    lexer_.expect("=");
    return {variable, phrases_.expression()};
  }

  Call call(Symbol module) { return {module, lexer_.accept("(") && !lexer_.accept(")") ? phrases_.list(")") : Code{}}; }

  // ---- The initial configuration ----

  Tree tree() {
    Tree result;
    if (lexer_.accept("(")) {
      result.parent = rules_.label();
      lexer_.expect(")");
      lexer_.expect("+=");
    } else if (!lexer_.accept("+=")) {
      lexer_.expect("=");
    }
    const uint32_t begin = program_.membranes.size();
    int32_t open = -1;
    do {
      if (open < 0 || rules_.at_membrane()) {
        MembraneSyntax membrane{.parent = open, .charge = rules_.open_membrane()};
        membrane.objects = rules_.multiset(Within::configuration);
        open = static_cast<int32_t>(program_.membranes.size() - begin);
        program_.membranes.push(membrane);
        sources_.require_within(GPUALGO_LIMIT_RULES, int64_t{open} + 1, lexer_.peek().at);
      } else {
        MembraneSyntax& membrane = program_.membranes[begin + static_cast<uint32_t>(open)];
        membrane.label = rules_.close_membrane(/*needs_label=*/true);
        open = membrane.parent;
      }
    } while (open >= 0);
    result.membranes = program_.membranes.since(begin);
    return result;
  }

  LabelObjects label_objects() {
    lexer_.expect("(");
    const Label owner = rules_.label();
    lexer_.expect(")");
    const bool replaces = !lexer_.accept("+=");
    if (replaces) lexer_.expect("=");
    if (!lexer_.version5() && (lexer_.at(";") || lexer_.at(":"))) lexer_.expected("objects, or # for none");
    return {owner, rules_.multiset(Within::configuration), replaces};
  }

  ObjectSet object_set() {
    using enum ObjectSet::Use;
    const ObjectSet::Use use = lexer_.at_word("@ms1")   ? first_alphabet
                               : lexer_.at_word("@ms2") ? second_alphabet
                                                        : unlimited;
    const SystemKind owner = use == unlimited ? SystemKind::infinite_environment : SystemKind::tissue_separation;
    const Token directive = lexer_.take();
    if (program_.kind != owner) {
      sources_.reject(directive.at, "{} belongs to the model {}", directive.text, traits_of(owner).model_name);
    }
    const bool replaces = !lexer_.accept("+=");
    if (replaces) lexer_.expect("=");
    return {use, rules_.multiset(Within::configuration), replaces};
  }

  Lexer& lexer_;
  const Sources& sources_;
  Program& program_;
  ExpressionParser phrases_;
  RuleParser rules_{lexer_, program_, phrases_};
  bool has_header_ = false;
};

}  // namespace

void parse_program(Lexer& lexer, Program& program) { Parser(lexer, program).whole_program(); }

std::vector<Assignment> parse_definitions(Lexer& lexer, Program& program) {
  return Parser(lexer, program).definitions();
}

Block parse_rules(Lexer& lexer, Program& program) { return Parser(lexer, program).rules(); }

Terms parse_multiset(Lexer& lexer, Program& program) { return Parser(lexer, program).whole_multiset(); }

}  // namespace gpualgo::ps::pli
