// Malformed and excessive P-Lingua: each gets its place and cause.
#include "ps/support/models.hpp"

using namespace testing;

namespace {

using Cases = std::vector<std::pair<std::string, std::string>>;

void check_statements(gpualgo_status_t status, const Cases& cases) {
  for (const auto& [statement, message] : cases) assert_fails(try_parse(program(statement)), status, message);
}

}  // namespace

TEST(malformed_layout) {
  const std::string header = "@model<membrane_division>\n";
  const Cases cases{{"", "<memory>:1:1: expected the header"},
                    {"def main() {}", ":1:1: expected the header"},
                    {"@model< membrane_division >", ":1:7: the header has no space"},
                    {header, ":2:1: the program has no module main"},
                    {header + "def main(x) {}", ":2:5: main cannot take parameters"},
                    {header + "def main() {}", "sets no membrane structure"},
                    {header + "def F() {} def f() {}", ":2:16: the module \"f\" is defined twice"},
                    {header + "def F(a, b, a) {}", "two parameters are named \"a\""},
                    {header + "def main() {", "found the end of the text"},
                    {header + "w{i} = 1 : 1 <= i <= 2;", ":2:10: a global assignment cannot have ranges"},
                    {header + "[a --> b]'1;", ":2:1: expected a module or a global assignment"},
                    {header + "/* open", ":2:1: the comment is never closed"},
                    {header + "$s = \"open;", ":2:6: the string is never closed"},
                    {std::string("\xFF\xFE@\0m\0", 6), "UTF-16"}};
  for (const auto& [text, message] : cases) assert_fails(try_parse(text), GPUALGO_BAD_INPUT, message);
}

TEST(malformed_statements) {
  check_statements(GPUALGO_BAD_INPUT,
                   {{"// note\n[a --> b]'1;", ":2:1: expected a statement or '}', found \"//\", which is integer"},
                    {"/* \xC3\xA9 */ \xE2\x86\x92", ":2:9: expected a statement or '}', found \"\xE2\x86\x92\""},
                    {"[a --> b]'1 [b --> c]'1;", ":2:13: expected ';'"},
                    {"{ [a --> b]'1; } [b --> c]'1;", ":2:18: expected ';'"},
                    {"{ };", "the block is empty"},
                    {"x = 1;", "an assignment starts with let"},
                    {"F(1);", "a call starts with call"},
                    {"call F;", ":2:1: there is no module \"f\""},
                    {"call main(1);", "takes 0 arguments, not 1"},
                    {"let def = 1;", "expected a variable"},
                    {"[a -> b]'1;", "the arrow is -->"}});
  assert_fails(try_parse(program("let x = 1; call F;", "def F { let y = x; }")), GPUALGO_BAD_INPUT,
               "\"x\" has no value");
}

TEST(malformed_expressions_and_ranges) {
  check_statements(GPUALGO_BAD_INPUT, {{"let x = - -1;", ":2:11: expected a number"},
                                       {"let x = 0x10;", "expected ';'"},
                                       {"let x = 1e999;", "out of range"},
                                       {"let x = y;", ":2:9: the variable \"y\" has no value"},
                                       {"let x = w{1+1};", "\"w{2}\" has no value"},
                                       {"let x = 1/0;", ":2:10: division by zero"},
                                       {"let x = 1%0;", "division by zero"},
                                       {"let x = 0//0;", "division by zero"},
                                       {"let x = @log(0);", "undefined"},
                                       {"let x = \"a\";", "cannot hold a string"},
                                       {"let $s = 1;", "cannot hold a number"},
                                       {"let $s = \"a\" + 1;", "only be added to a string"},
                                       {"let $s = \"\"; @ms(1) = $s;", "cannot be a name"},
                                       {"@ms(1) = a{1/2};", ":2:10: the index 0.5 is not a whole number"},
                                       {"@ms(1) = a{2^31};", "fits 32 bits"},
                                       {"@ms(1) = a : 3 >= i >= 1;", "expected a range"},
                                       {"@ms(1) = a : i = 1;", "expected a range"},
                                       {"@ms(1) = a : 1 <= i;", "upper bound"},
                                       {"@ms(1) = a : 1 <= i <= 2, i != 1;", "write an exclusion with <>"},
                                       {"@ms(1) = a : 1 <= i <= 3, 1 <= j <= i;", ":2:37: the variable \"i\""},
                                       {"let i = 5; @ms(1) = a : 1 <= i <= 2; let j = i;", "\"i\" has no value"}});
}

TEST(malformed_configurations) {
  check_statements(GPUALGO_BAD_INPUT, {{"@ms(1) = a*2*3;", ":2:13: a multiplicity with an operator needs parentheses"},
                                       {"@ms(1) = a*-1;", "the multiplicity -1 is negative"},
                                       {"@ms(1) = a, #;", "cannot stand beside objects"},
                                       {"@ms(1) = ;", "expected objects"},
                                       {"@ms(1) = &{a{i}}:{1 <= i <= 2};", "only inside a rule"},
                                       {"@ms(1) = @d;", "@d belongs"},
                                       {"@mu = [[]'2, []'3]'1;", ":2:12: no comma comes between membranes"},
                                       {"@mu = [a, []'2]'1;", "expected an object"},
                                       {"@mu = [[]]'1;", "expected the membrane's label"},
                                       {"@mu = 0[]'1;", "expected '['"},
                                       {"@mu = []'1 []'2;", "expected ';'"},
                                       {"@mu(7) += []'2;", ":2:5: no membrane has the label \"7\""}});
  check_statements(GPUALGO_OVERFLOW, {{"@ms(1) = a*(2^63);", ":2:13: the multiplicity"},
                                      {"[x --> a*(2^62), a*(2^62)]'1;", ":2:1: the count of \"a\" passes"},
                                      {"@ms(1) += a*(2^62) : 1 <= i <= 2;", "the count of \"a\" passes"}});
}

TEST(malformed_rules) {
  check_statements(GPUALGO_BAD_INPUT, {{"[ --> b]'1;", ":2:1: a rule needs an object on its left side"},
                                       {"[a*0 --> b]'1;", "needs an object on its left"},
                                       {"[a, b --> c]'1;", "more than one object on its left"},
                                       {"[a*2 --> c]'1;", "more than one object on its left"},
                                       {"a [b]'1 --> [c];", "more than one object on its left"},
                                       {"[a --> b];", "expected the membrane's label"},
                                       {"a []'1 --> [b, c];", "only an evolution rule"},
                                       {"[a]'1 --> [] b*2;", "only an evolution rule"},
                                       {"[a]'1 --> [b] c;", "only an evolution rule"},
                                       {"[a]'1 --> b [] c;", "expected ';'"},
                                       {"[a]'1 --> b, c;", "only an evolution rule"},
                                       {"[a]'1 --> [b, c] [d];", "each daughter one object"},
                                       {"a []'1 --> [] b;", "outside the membrane on both sides"},
                                       {"a []'1 --> b;", "a dissolution rule cannot take"},
                                       {"a []'1 --> [b] [c];", "a division rule cannot take"},
                                       {"[a]'1 --> [b] [c] d;", "a division rule cannot put"},
                                       {"[a]'1 --> [@d] [c];", "both divide and dissolve"},
                                       {"[a]'1 --> [b]'2;", "cannot change a membrane's label"},
                                       {"[a]'1 --> [b] [c]'01;", "cannot change a membrane's label"},
                                       {"[a]'1 --> [b] [c] [d];", ":2:19: a membrane divides into two"},
                                       {"[a]'1 --> [b] @debug \"x\";", "expected ';'"}});
}

TEST(other_models_are_refused_by_name) {
  check_statements(GPUALGO_UNSUPPORTED, {{"(1) [a --> b]'2;", ":2:1: priorities"},
                                         {"[a --> b]'2 :: 0.5;", "probabilities"},
                                         {"[a]'1 <--> [b]'2;", "tissue"},
                                         {"[<a.b> --> c]'1;", "string objects"},
                                         {"[a --> b]'1 ? {=c};", "guards"},
                                         {"[a --> [b]'3]'2;", "nested in a rule"},
                                         {"[[]'2 []'3]'1 --> [[]'2][[]'3];", "nested in a rule"}});
  for (const std::string name : {"tscs", "stochastic", "simple_kernel_psystems", "Membrane_Division"}) {
    assert_fails(try_parse("@model<" + name + "> ~"), GPUALGO_UNSUPPORTED, ":1:8: the model \"" + name + "\"");
  }
  assert_fails(try_parse(program5("", "!pattern { [a -> b]'h; }")), GPUALGO_UNSUPPORTED, "user-defined rule patterns");
  assert_fails(try_parse(program5("", "@model(mine) = pattern;")), GPUALGO_UNSUPPORTED, "user-defined models");
  assert_fails(try_parse(program5("if (1) { x = 1; }")), GPUALGO_UNSUPPORTED, "P-Lingua 5's 'if'");
  assert_fails(try_parse(program5("x = F(1);")), GPUALGO_UNSUPPORTED, "used as functions");
  assert_fails(try_parse(program5("x = 1 << 2;")), GPUALGO_UNSUPPORTED, "shift");
}

TEST(runaway_programs_meet_a_named_limit) {
  check_statements(GPUALGO_LIMIT_EXCEEDED, {{"let x = 1 : 1 <= i <= 1e300;", "'loop-rounds'"},
                                            {"let x = 1 : 1e300 <= i <= 1e300;", "'loop-rounds'"},
                                            {"call main;", "'nesting'"},
                                            {repeated("{", 100'000), "'nesting'"},
                                            {"let x = " + repeated("(", 100'000), "'nesting'"},
                                            {"let x = " + repeated("w{", 100'000), "'nesting'"},
                                            {"let x = " + repeated("@log ", 100'000), "'nesting'"},
                                            {"let $s = \"a\"; let $s = $s + $s : 1 <= i <= 99;", "'name-bytes'"},
                                            {"@ms(1) = " + repeated("a", 100'000) + ";", "'name-bytes'"}});
  const Context few = limited(GPUALGO_LIMIT_RULES, 100);
  for (const char* statement : {"[a --> b*i]'1", "@mu(1) += []'2", "@ms(1) += a{i}", "let w{i} = 0", "@ms({i}) = a"}) {
    assert_ok(try_parse(program(statement + std::string(" : 1 <= i <= 99;")), few));
    assert_fails(try_parse(program(statement + std::string(" : 1 <= i <= 101;")), few), GPUALGO_LIMIT_EXCEEDED,
                 "more than 100 rules");
  }
}

TEST(a_long_loop_body_counts_as_many_rounds) {
  const Context context = limited(GPUALGO_LIMIT_LOOP_ROUNDS, 1000);
  assert_ok(try_parse(program("let x = 1 : 1 <= i <= 500;"), context));
  for (const std::string& statement : {"let x = 1" + repeated("+1", 100), "[a --> b" + repeated(",b", 100) + "]'1",
                                       "@ms(1) += " + repeated("a", 1000)}) {
    assert_fails(try_parse(program(statement + " : 1 <= i <= 500;"), context), GPUALGO_LIMIT_EXCEEDED, "'loop-rounds'");
  }
  assert_fails(try_parse(program("@mu(1) += []'2 : 1 <= i <= 50; @ms(2) += a{i} : 1 <= i <= 50;"), context),
               GPUALGO_LIMIT_EXCEEDED, "'loop-rounds'");
}

TEST(long_flat_constructs_need_no_stack) {
  assert_text_equal(objects_of(parse(program("@ms(1) = a*(1" + repeated("+1", 199'999) + ");"))), "a*200000");
  assert_ok(try_parse(program("let x = 1 : 1 <= i <= 1" + repeated(", 1 <= i <= 1", 100'000) + ";")));
}

TEST(includes_are_bounded) {
  const TemporaryFolder folder;
  const auto try_including = [&](const std::string& name, const gpualgo_context_t* context = nullptr) {
    Model model;
    const std::string main = folder.write("main.pli", program("@include(\"" + name + "\")"));
    return ps_model_load(context, main.c_str(), nullptr, model.out());
  };
  folder.write("a.pli", "@include(\"b.pli\")");
  folder.write("b.pli", "\n@include(\"./a.pli\")");
  assert_fails(try_including("a.pli"), GPUALGO_BAD_INPUT, "b.pli:2:1: \"./a.pli\" includes itself");
  assert_fails(try_including("main.pli"), GPUALGO_BAD_INPUT, "includes itself");
  assert_fails(try_including("a.pli", limited(GPUALGO_LIMIT_INCLUDE_DEPTH, 1)), GPUALGO_LIMIT_EXCEEDED, "a.pli:1:1");
  assert_fails(try_including("a.pli", limited(GPUALGO_LIMIT_INCLUDE_DEPTH, 0)), GPUALGO_LIMIT_EXCEEDED, "main.pli:2:1");
  assert_fails(try_including("missing.pli"), GPUALGO_IO_ERROR, "main.pli:2:1: cannot include \"missing.pli\"");
  assert_fails(try_including("."), GPUALGO_IO_ERROR, "not a regular file");
  folder.write("0.pli", "");
  for (int level = 1; level <= 12; ++level) {
    folder.write(std::to_string(level) + ".pli", repeated("@include(\"" + std::to_string(level - 1) + ".pli\")", 10));
  }
  assert_fails(try_including("12.pli", limited(GPUALGO_LIMIT_PARSE_BYTES, 1 << 20)), GPUALGO_LIMIT_EXCEEDED,
               "'parse-bytes'");
}

TEST(compiling_can_be_cancelled) {
  const Context context = make_context();
  const auto stop = [](void*, const char*, int64_t, int64_t) { return 1; };
  assert_ok(gpualgo_context_set_progress(context, stop, nullptr));
  assert_fails(try_parse(program("let x = 1 : 1 <= i <= 1e6;"), context), GPUALGO_CANCELLED, "cancelled");
}
