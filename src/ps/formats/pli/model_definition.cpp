#include "ps/formats/pli/model_definition.hpp"

#include <map>
#include <set>
#include <string>

#include "ps/formats/formats.hpp"

namespace gpualgo::ps::pli {
namespace {

// The rules that a pattern admits, each as its tokens with nothing between them. `?` stands for any charge.
using Shapes = std::set<std::string>;

// The published pdp_model.pli has this pattern in a comment. Such rules are accepted, with or without it.
constexpr std::string_view kRuleOfOneEnvironment = "u1?[v1]'h1,h2->u2?[v2]'h1,h2::probability(double_t)";

// The rules that a membrane may apply any number of times in a step.
Shapes unbounded_shapes(SystemKind kind) {
  if (kind == SystemKind::active_membranes) return {"?[a->v]'h", "?[a->]'h"};
  if (is_tissue(kind)) return {"[u]'h1<-->[v]'h2"};
  Shapes shapes;
  if (kind == SystemKind::probabilistic) {
    for (const char* rule : {"u1?[v1]'h->u2?[v2]'h", "[[a]'e1[]'e2]'p->[[]'e1[b]'e2]'p", "[[a]'e]'p->[[b]'e]'p",
                             "[[a]'e]'p->[[]'e]'p", "[[a]'e1]'p->[[b]'e2]'p"}) {
      shapes.insert(formatted("{}::probability(double_t)", rule));
    }
    return shapes;
  }
  for (const char* rule : {"u->v", "u->v,@d", "u[]'h1->v[w]'h1", "u[]'h1[]'h2->v[w1]'h1[w2]'h2",
                           "u[]'h1[]'h2[]'h3->v[w1]'h1[w2]'h2[w3]'h3"}) {
    for (const char* priority : {"", "(?)"}) shapes.insert(formatted("{}[{}]'h", priority, rule));
  }
  return shapes;
}

Shapes blocking_shapes(SystemKind kind) {
  if (kind == SystemKind::transition || kind == SystemKind::probabilistic) return {};
  if (is_tissue(kind)) return {"[a]'h->[]'h[]'h", "[a]'h->[b]'h[]'h", "[a]'h->[]'h[b]'h", "[a]'h->[b]'h[c]'h"};
  Shapes shapes{"a?[]'h->?[b]'h"};
  for (const char* right : {"b?[]'h", "b", "", "?[]'h?[]'h", "?[b]'h?[]'h", "?[]'h?[b]'h", "?[b]'h?[c]'h"}) {
    shapes.insert(formatted("?[a]'h->{}", right));
  }
  return shapes;
}

class DefinitionReader {
 public:
  DefinitionReader(Lexer& lexer, const KindTraits& kind) : lexer_(lexer), kind_(kind) {}

  void read() {
    bool has_model = false;
    while (lexer_.peek().kind != Token::Kind::end) {
      if (lexer_.accept("!")) {
        pattern();
      } else if (lexer_.at_word("@model") && !has_model) {
        model();
        has_model = true;
      } else if (!lexer_.accept(";")) {
        refuse_token();
      }
    }
    if (!has_model) refuse(lexer_.peek().at, "it defines no model");
  }

 private:
  [[noreturn]] void refuse(Offset at, std::string_view cause) const {
    fail_at(lexer_.sources().place(at), GPUALGO_UNSUPPORTED,
            "this copy of {} differs from the built-in one: {}. User-defined models are not supported; remove the file "
            "to use the standard model",
            kind_.version5_file, cause);
  }

  [[noreturn]] void refuse_token() const {
    const Token& token = lexer_.peek();
    refuse(token.at, token.kind == Token::Kind::end ? "it ends early" : "unexpected " + excerpt(token.text));
  }

  void expect(std::string_view text) {
    if (lexer_.peek().text != text) refuse_token();
    lexer_.take();
  }

  void pattern() {
    if (lexer_.peek().kind != Token::Kind::name) refuse_token();
    Shapes& shapes = patterns_[lexer_.take().text];
    expect("{");
    while (!lexer_.accept("}")) {
      const Offset at = lexer_.peek().at;
      std::string shape;
      while (!lexer_.accept(";")) {
        if (lexer_.peek().kind == Token::Kind::end) refuse_token();
        const std::string_view token = lexer_.take().text;
        shape += token == "-->" ? "->" : token;
      }
      if (kind_.kind == SystemKind::probabilistic && shape == kRuleOfOneEnvironment) continue;
      if (!unbounded_.contains(shape) && !blocking_.contains(shape)) refuse(at, "it has the pattern " + excerpt(shape));
      shapes.insert(std::move(shape));
    }
  }

  void add_named_pattern(Shapes& shapes) {
    const auto found = patterns_.find(lexer_.peek().text);
    if (found == patterns_.end()) refuse_token();
    shapes.insert(found->second.begin(), found->second.end());
    lexer_.take();
  }

  // `@model(membrane_division) = p, @1{q, r};` allows one application of q or r in a membrane and step.
  void model() {
    const Offset at = lexer_.take().at;
    for (const std::string_view text : std::initializer_list<std::string_view>{"(", kind_.version5_name, ")", "="})
      expect(text);
    Shapes unbounded;
    Shapes once;
    do {
      if (once.empty() && lexer_.accept_word("@1")) {
        expect("{");
        do {
          add_named_pattern(once);
        } while (lexer_.accept(","));
        expect("}");
      } else {
        add_named_pattern(unbounded);
      }
    } while (lexer_.accept(","));
    expect(";");
    if (unbounded != unbounded_ || once != blocking_) {
      refuse(at, "it allows other kinds of rule, or other numbers of them in a step");
    }
  }

  Lexer& lexer_;
  const KindTraits& kind_;
  const Shapes unbounded_ = unbounded_shapes(kind_.kind);
  const Shapes blocking_ = blocking_shapes(kind_.kind);
  std::map<std::string_view, Shapes> patterns_;
};

}  // namespace

const KindTraits* kind_defined_by(std::string_view file_name) {
  for (const KindTraits& kind : system_kinds()) {
    if (!file_name.empty() && kind.version5_file == file_name) return &kind;
  }
  return nullptr;
}

void require_built_in_model(Lexer& lexer, const KindTraits& kind) { DefinitionReader(lexer, kind).read(); }

}  // namespace gpualgo::ps::pli
