// Reading, writing and building the models of tissue, transition and symport/antiport systems.
#include "ps/support/cooperative_spec.hpp"
#include "ps/support/models.hpp"

using namespace testing;

namespace {

std::string program_of(const std::string& name, const std::string& statements) {
  return "@model<" + name + "> def main() {\n" + statements + "\n}";
}

bool are_equal(const ps_model_t* one, const ps_model_t* other) {
  int32_t equal = 0;
  assert_ok(ps_model_equals(one, other, &equal));
  return equal != 0;
}

void check_refused(const std::string& name, const std::string& tree,
                   std::initializer_list<std::pair<const char*, const char*>> cases) {
  for (const auto& [statements, cause] : cases) {
    assert_fails(try_parse(program_of(name, tree + statements)), GPUALGO_BAD_INPUT, cause);
  }
}

}  // namespace

TEST(every_kind_survives_both_text_formats) {
  std::vector<std::string> texts{program_of(
      "transition", "@mu = +[[]'2]'1; (-3) +[a -[x]'2]'1 --> w [b +[y]'2]'1; [c]'2 --> d; [[x]'2 --> []'2]'1;")};
  for (int seed = 0; seed < 100; ++seed) {
    texts.push_back(text_of(random_cooperative_spec(kCooperativeKinds.at(seed % 5), seed)));
  }
  for (const std::string& text : texts) {
    const Model model = parse(text);
    for (const ps_format_t format : {PS_FORMAT_PLINGUA, PS_FORMAT_XML}) {
      assert_true(are_equal(model, parse(serialize(model, format))));
    }
    int64_t size = 0;
    assert_fails(ps_model_serialize(nullptr, model, PS_FORMAT_BINARY, nullptr, 0, &size), GPUALGO_UNSUPPORTED,
                 "the .bin format cannot hold the model");
  }
}

TEST(each_kind_refuses_what_is_not_its_own) {
  check_refused("tissue_psystems", "@mu = [u []'1 []'2]'0;",
                {{"[a]'1 <--> [b]'1;", "different labels"},
                 {"[]'1 <--> [#]'2;", "needs an object"},
                 {"[a]'1 <-> [b]'2;", "the two-way arrow is <-->"},
                 {"[a --> b]'1;", "only divides"},
                 {"+[a]'1 <--> [b]'2;", "no charges"},
                 {"[a, b]'1 --> [] [];", "exactly one object"},
                 {"\n[#]'1 <--> [u]'0;", ":3: a rule that takes unlimited objects for nothing"},
                 {"[a]'0 --> [] [];", "no rules of its own"},
                 {"@mu(1) += []'3;", "cannot be nested"},
                 {"@mu(0) += []'0;", "its label"},
                 {"@ms1 = a;", "belongs to the model TSCS"}});
  check_refused("TSCS", "@mu = [[]'1]'0;", {{"[a]'1 --> [] [];", "needs the alphabets"}});
  check_refused("transition", "@mu = [[]'2]'1;",
                {{"[a]'2 --> [] [];", "no division"},
                 {"[# --> a]'1;", "needs an object"},
                 {"a []'2 --> [a];", "from outside"},
                 {"[a []'2 --> [@d]'2]'1;", "dissolve a child"},
                 {"[a --> [b]'2]'1;", "the same children"},
                 {"[a []'2 []'2 --> []'2 []'2]'1;", "two children with one label"},
                 {"(1.5) [a --> b]'1;", "not a whole number"}});
  check_refused(
      "symport_antiport", "@mu = [[]'2]'1;",
      {{"a []'2 --> [b];", "unchanged"}, {"[a]'2 --> a;", "no dissolution"}, {"[a]'2 --> [] [];", "no division"}});
  check_refused(
      "infEnv_symport_antiport", "@msInfEnv = u;",
      {{"@mu = [[]'1]'0;", "the label environment"}, {"@mu = [[]'1]'environment; u []'1 --> [u];", "for nothing"}});
  assert_fails(try_parse("@model<stochastic>"), GPUALGO_UNSUPPORTED, "TSCS (or tissue_separation), transition");
}

TEST(what_is_decided_for_the_user_is_a_warning) {
  for (const auto& [name, statements, warning] : std::initializer_list<std::array<const char*, 3>>{
           {"tissue_separation", "@mu = [[]'1]'0; [a]'1 --> [] [];", "separation copies"},
           {"tissue_psystems", "@mu = [[]'1]'0; [a]'1 <--> []'k;", "no membrane has the label \"k\""},
           {"symport_antiport", "@mu = []'1; a []'1 --> [a];", "the skin never applies"},
           {"infEnv_symport_antiport", "@mu = [[]'1]'environment; @ms(environment) = a;", "@msInfEnv"}}) {
    assert_true(warnings_of(program_of(name, statements)).find(warning) != std::string::npos);
  }
}

TEST(an_edited_model_file_is_refused) {
  const TemporaryFolder folder;
  const std::string path = folder.write(
      "main.pli", "@model<tissue_division> @include \"tissue_division_model.pli\" def main() { @mu = []'0; }");
  const std::string definition =
      folder.write("tissue_division_model.pli", "!swap { [u]'h1 <--> [v]'h2; } @model(tissue_division) = swap;");
  Model model;
  assert_fails(ps_model_load(nullptr, path.c_str(), nullptr, model.out()), GPUALGO_UNSUPPORTED,
               "differs from the built-in");
  std::filesystem::remove(definition);
  assert_ok(ps_model_load(nullptr, path.c_str(), nullptr, model.out()));
}

TEST(calls_build_what_source_does) {
  Model model;
  assert_ok(ps_model_create(model.out()));
  assert_ok(ps_model_set_kind(model, PS_MODEL_KIND_TISSUE_SEPARATION));
  assert_ok(ps_model_add_membrane(model, PS_NONE, "0", PS_CHARGE_NEUTRAL, nullptr));
  assert_ok(ps_model_add_membrane(model, 0, "1", PS_CHARGE_NEUTRAL, nullptr));
  assert_ok(ps_model_add_input(nullptr, model, "0", "z, b"));
  assert_ok(ps_model_add_division(model, "1", PS_CHARGE_NEUTRAL, "s", PS_CHARGE_NEUTRAL, nullptr, PS_CHARGE_NEUTRAL,
                                  nullptr));
  System system;
  assert_fails(ps_system_create(nullptr, model, nullptr, system.out()), GPUALGO_INVALID_ARGUMENT, "alphabets");
  const std::string rules = "@ms2 += b; [a{i}]'1 <--> [b, z*2]'0 : 1 <= i <= 2";
  assert_ok(ps_model_add_rules(nullptr, model, rules.c_str()));

  assert_fails(ps_model_add_rules(nullptr, model, "[c]'1 <--> []'0; [c --> d]'1"), GPUALGO_BAD_INPUT, "<rules>:1:18");
  assert_fails(ps_model_add_dissolution(model, "1", PS_CHARGE_NEUTRAL, "s", nullptr), GPUALGO_INVALID_ARGUMENT,
               "no dissolution");
  assert_fails(ps_model_set_kind(model, PS_MODEL_KIND_TRANSITION), GPUALGO_INVALID_ARGUMENT, "has rules");
  assert_true(are_equal(model, parse(program_of("TSCS", "@mu = [z, b []'1]'0; [s]'1 --> [] [];" + rules + ";"))));
  auto rule = GPUALGO_INIT(ps_rule_t);
  assert_ok(ps_model_get_rule(model, 0, &rule));
  assert_int_equal(rule.kind, PS_RULE_SEPARATION);
  assert_ok(ps_model_get_rule(model, 1, &rule));
  assert_true(rule.kind == PS_RULE_EXCHANGE && rule.trigger == PS_NONE && rule.file == nullptr);
}
