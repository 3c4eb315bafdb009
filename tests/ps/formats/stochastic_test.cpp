// Reading and writing probabilistic and spiking systems, their parameters and their input trains.
#include <bitset>
#include <random>
#include <set>

#include "ps/support/models.hpp"
#include "ps/support/studies.hpp"

using namespace testing;

namespace {

// A random regular expression, with the lengths below kLengths that it matches by the definition of its operators.
constexpr size_t kLengths = 150;
using Lengths = std::bitset<kLengths>;
struct Expression {
  std::string text;
  Lengths lengths;
};

Lengths joined(const Lengths& first, const Lengths& second) {
  Lengths sums;
  for (size_t length = 0; length < kLengths; ++length) sums |= first[length] ? second << length : Lengths();
  return sums;
}

Lengths repetitions(const Lengths& part, size_t least, size_t most) {
  Lengths all;
  Lengths exactly(1);
  for (size_t times = 0; times <= most; ++times, exactly = joined(exactly, part))
    all |= times >= least ? exactly : Lengths();
  return all;
}

Expression random_expression(std::mt19937& random, int depth) {
  const size_t least = random() % 6;
  const size_t most = least + random() % 4;
  if (depth == 0) return {least == 0 ? "[a]" : std::string(least, 'a'), Lengths(1) << std::max<size_t>(least, 1)};
  const Expression part = random_expression(random, depth - 1);
  const Expression other = random_expression(random, static_cast<int>(random() % depth));
  const std::string group = "(" + part.text + ")";
  const std::string from = group + "{" + std::to_string(least);
  switch (random() % 10) {
    case 0:
      return {group + "*", repetitions(part.lengths, 0, kLengths)};
    case 1:
      return {group + "+", repetitions(part.lengths, 1, kLengths)};
    case 2:
      return {group + "?", repetitions(part.lengths, 0, 1)};
    case 3:
      return {from + "}", repetitions(part.lengths, least, least)};
    case 4:
      return {from + ",}", repetitions(part.lengths, least, kLengths)};
    case 5:
      return {from + "," + std::to_string(most) + "}", repetitions(part.lengths, least, most)};
    case 6:
    case 7:
      return {part.text + "|" + other.text, part.lengths | other.lengths};
    default:
      return {group + "(" + other.text + ")", joined(part.lengths, other.lengths)};
  }
}

std::string version5(const std::string& globals, const std::string& objects) {
  return "@model<probabilistic>\n@include \"pdp_model.pli\"\n" + globals + "\ndef main() { @mu = [" + objects +
         "]'p; }";
}

// What the file makes of the globals rate = 1 and k{1,2} = 1, or the error.
std::string with_parameters(std::string_view contents, const char* definitions = nullptr) {
  const TemporaryFolder folder;
  const std::string path = folder.write("p.txt", contents);
  const std::string program = probabilistic("@mu = [r*(1000*rate), k*k{1,2}]'p;", "rate = 1; k{1,2} = 1;");
  const ps_load_options_t options{
      .struct_size = sizeof options, .definitions = definitions, .parameters_path = path.c_str()};
  Model model;
  if (ps_model_parse(nullptr, program.data(), std::ssize(program), &options, model.out()) == GPUALGO_OK)
    return objects_of(model);
  return gpualgo_last_error();
}

// The steps at which a neuron that echoes its input got spikes, or the error.
std::string echo_of(std::string_view contents) {
  const TemporaryFolder folder;
  const Model model = parsed(spiking("@mu = x; @min = x; @mout = x; [a --> a]'x \"a+\";"));
  if (ps_model_load_input_train(nullptr, model, folder.write("t.csv", contents).c_str()) != GPUALGO_OK)
    return gpualgo_last_error();
  return trains_of(after_steps(model, 100));
}

void assert_holds(const std::string& text, const char* part) {
  assert_text_equal(text.find(part) != std::string::npos ? part : text, part);
}

}  // namespace

// Neuron n starts with n spikes, and fires if the expression matches them.
TEST(expressions_match_what_their_operators_define) {
  std::mt19937 random(3);
  for (int round = 0; round < 300; ++round) {
    const Expression expression = random_expression(random, 1 + round % 4);
    const System system =
        after_steps(parsed(spiking("{ @mu = {n}; @ms({n}) = a*n; @mout = {n}; [a --> a]'{n} \"" + expression.text +
                                   "\"; } : 1 <= n < 150; @mu = z; @ms(z) = a; [a --> a]'z;")),
                    1);
    std::string expected;
    for (size_t n = 1; n < kLengths; ++n) expected += std::to_string(n) + (expression.lengths[n] ? "=1 " : "=0 ");
    assert_text_equal(expression.text + trains_of(system), expression.text + expected);
  }
}

TEST(other_expressions_are_refused) {
  const auto status_of = [](const std::string& text) {
    return try_parse(spiking("@mu = x; [a --> a]'x \"" + text + "\";"));
  };
  assert_fails(status_of("a^2"), GPUALGO_BAD_INPUT, ":2:22: the regular expression");
  for (const char* text :
       {"b", "a a", "a**", "a+?", "(a", "a)", "a{,2}", "a{2", "a{3,2}", ".*", "*", "a{99999999999999999999}"}) {
    assert_fails(status_of(text), GPUALGO_BAD_INPUT, "is refused");
  }
  assert_ok(status_of("a{1000000}"));
  assert_fails(status_of("a{2000000}"), GPUALGO_LIMIT_EXCEEDED, "a table of more than");
  assert_fails(status_of("(a{1009})*|(a{1013})*|(a{1019})*"), GPUALGO_LIMIT_EXCEEDED, "a table of more than");
  assert_fails(status_of(repeated("(", 1000)), GPUALGO_LIMIT_EXCEEDED, "levels of parentheses");
}

TEST(faults_and_extensions_of_spiking_systems_are_named) {
  const auto status_of = [](const std::string& statements) { return try_parse(spiking("@mu = x, y; " + statements)); };
  assert_ok(status_of(
      "@moutres_binary; @moutres_natural(1, true, false); @moutres_summatories; @marcs = (x, z); @mu = z, x;"));
  assert_text_equal(
      serialize(parsed(spiking("@mu = x; @mseq = 0; @masynch = 0; @mout = ; @marcs = (x, environment);"
                               "[a*2]'x --> #; [a]'x \"(?:aa)+\" --> [a];")),
                PS_FORMAT_PLINGUA),
      serialize(parsed(spiking("@mu = x; @mout = x; [a*2 --> #]'x; [a --> a]'x \"(?:aa)+\";")), PS_FORMAT_PLINGUA));
  assert_fails(status_of("@marcs = (x, y),\n(x, y);"), GPUALGO_BAD_INPUT, ":3:2: the synapse");
  assert_fails(status_of("@marcs = (x, w);"), GPUALGO_BAD_INPUT, "no neuron has the label");
  assert_fails(status_of("[a --> a*2]'x;"), GPUALGO_BAD_INPUT, "more spikes than it consumes");
  assert_fails(status_of("[a --> #]'x :: 1;"), GPUALGO_BAD_INPUT, "cannot have a delay");
  assert_fails(status_of("[a --> a]'x :: 0.5;"), GPUALGO_BAD_INPUT, "the delay 0.5");
  assert_fails(status_of("@ms(x) = b;"), GPUALGO_BAD_INPUT, "the only object");
  assert_fails(status_of("@minst = (0, 1);"), GPUALGO_BAD_INPUT, "the step 0");
  assert_fails(status_of("[_a --> a]'x;"), GPUALGO_UNSUPPORTED, "anti-spikes");
  assert_fails(status_of("@masynch = 1;"), GPUALGO_UNSUPPORTED, "asynchronous");
  assert_fails(status_of("@masth = (x);"), GPUALGO_UNSUPPORTED, "astrocytes");
  assert_fails(status_of("[]'x --> []'y || []'z;"), GPUALGO_UNSUPPORTED, "division and budding");
  assert_holds(warnings_of(spiking("@mu = x; @minst = (1, 1);")), "no @min");
  assert_holds(warnings_of(spiking("@mu = x; [a --> a]'w;")), "never apply");
}

TEST(casts_functions_and_features_of_version_5) {
  assert_text_equal(
      objects_of(parsed(version5("@modules = \"(1,2)\"; h = (double_t)7 / 2; w = (int_t)3.9 / 2;",
                                 "a*(10*h), b*w, c*(ceil(h)), d*(10 * (floor(h) / 2)), e*(0.3 - 0.1 - 0.2)"))),
      "a*35 b c*4 d*15");
  assert_ok(try_parse(probabilistic("@mu = []'p; [a --> b]'p :: 1 @module = \"1\", @fast : 1 <= i <= 2;")));
}

TEST(a_rate_that_version_5_cuts_to_zero_draws_a_warning) {
  const std::string start = "@model<probabilistic>\n@include \"pdp_model.pli\"\n";
  assert_holds(warnings_of(start + "def main() { @mu = [a]'p; [a --> b]'p :: 1 - 1/3; }"), ":3:47: P-Lingua 5 divides");
  assert_holds(warnings_of(version5("percent = 10; rate = percent/100;", "a")), "gets 0");
  assert_text_equal(warnings_of(version5("half = 7/2; none = 0/2; rate = 1.0/3;", "a{1/12}, b*(1/2)")), "");
}

TEST(a_real_global_stays_real_when_a_whole_number_replaces_it) {
  const auto with_ten_for = [](const std::string& value) {
    return objects_of(parsed(version5("h = " + value + ";", "a*(h/4*100)"), "h = 10"));
  };
  for (const char* real : {"12.5", "-1.0", "25/2.0", "(double_t)12"}) assert_text_equal(with_ten_for(real), "a*250");
  for (const char* whole : {"12", "25/2", "(int_t)12.5"}) assert_text_equal(with_ten_for(whole), "a*200");
}

TEST(random_follows_the_seed_and_survives_a_definition) {
  const std::string program = version5("q{i} = 1 + random(1000) : 1 <= i <= 3;", "a*q{1}, b*q{2}, c*q{3}");
  const std::string usual = objects_of(parsed(program));
  assert_text_equal(objects_of(parsed(program)), usual);
  assert_true(objects_of(parsed(program, nullptr, 1)) != usual);
  assert_text_equal(objects_of(parsed(program, "q{1} = 0")), usual.substr(usual.find('b')));
  std::set<std::string> seen;
  for (int seed = 0; seed < 50; ++seed) seen.insert(objects_of(parsed(version5("", "a*(random(3))"), nullptr, seed)));
  assert_true((seen == std::set<std::string>{"", "a", "a*2"}));
  assert_fails(try_parse(version5("x = random(0);", "")), GPUALGO_BAD_INPUT, "needs a bound");
}

TEST(both_kinds_convert_to_source_and_to_nothing_else) {
  for (int seed = 0; seed < 10; ++seed) {
    const Model model = parsed(seed % 2 == 0 ? random_probabilistic(seed) : random_spiking(seed));
    int32_t is_equal = 0;
    assert_ok(ps_model_equals(model, parsed(serialize(model, PS_FORMAT_PLINGUA)), &is_equal));
    assert_int_equal(is_equal, 1);
    int64_t size = 0;
    assert_fails(ps_model_serialize(nullptr, model, PS_FORMAT_XML, nullptr, 0, &size), GPUALGO_UNSUPPORTED,
                 "cannot hold the model");
    assert_fails(ps_system_create(make_context(GPUALGO_BACKEND_SYMBOLIC), model, nullptr, System().out()),
                 GPUALGO_UNSUPPORTED, "symbolic cannot run");
  }
}

// The rules mention the objects in another order than the membranes, which a converted model has first.
TEST(a_converted_model_keeps_the_run_of_each_seed) {
  const Model model = parsed(probabilistic(
      "{ [x{i} --> y{i}]'p :: 0.5; [x{i} --> z]'p :: 0.5; } : 1 <= i <= 5; @mu = [x{5}*999, x{3}*999]'p;"));
  const Context context = make_context();
  assert_true(study_of(context, model, 3, 1) == study_of(context, parsed(serialize(model, PS_FORMAT_PLINGUA)), 3, 1));
}

TEST(parameters_are_read_as_people_write_them) {
  for (const char* contents :
       {"rate = 0.25\nk{1,2} = 3",
        "\xEF\xBB\xBFTrial of May\r\n\r\nrate=0,25  # yearly\r\n/* old:\r\nrate = 9 */ k{1, 2} = 6/2; // why\r\n",
        "rate = 25%\nk{1,2} = 1 + 2;", "rate = 0.25; k{1,2} = 3;", "rate,0.25\nk{1,2},3\n",
        "Name,Value\nrate,0.25\n\n\"k{1,2}\",3\n,\n", "Trial of May;\nparameter;value\nrate;0,25\nk{1,2};3\n",
        "rate\t0.25\tyearly\nk{1,2}\t3\tfodder\n", "rate 0.25\nk{1,2} 3\n",
        "Note,Value,Parameter\nyearly,0.25,rate\nfodder,3,\"k{1,2}\"\n", "rate;k{1,2}\n0,25;3\n",
        "sep=;\nrate;25 %\nk{1,2};3\n"}) {
    assert_text_equal(with_parameters(contents), "k*3 r*250");
  }
  assert_text_equal(with_parameters("rate = 0.25\nk{1,2} = 3", "rate = 2"), "k*3 r*2000");
  assert_holds(with_parameters("rate = 1\n\nRate = 2"),
               "p.txt:3:1: the program has no global variable \"Rate\"; it has \"rate\"");
  assert_holds(with_parameters("k = 1"), "it has \"k{1,2}\"");
  assert_holds(with_parameters("rate = 1\nk 3"), "p.txt:2: expected NAME = VALUE");
  assert_holds(with_parameters("rate = 1,250"), "could be 1250 or 1.250");
  assert_holds(with_parameters("rate,0,25"), "has two values");
  assert_holds(with_parameters("name,value\nrate,high\nk{1,2},3"), "p.txt:2: expected a parameter's name and a number");
  assert_holds(with_parameters("rate,NA\nk{1,2},3"), "p.txt:1: expected a parameter's name and a number");
  assert_holds(with_parameters("rate,k\n1,2\n3,4"), "a second row of values");
  for (const char* contents :
       {",name,value\n0,rate,0.25\n1,\"k{1,2}\",3", "let rate = 0.25;\nlet k{1,2} = 3;", ",rate,\"k{1,2}\"\n0,0.25,3",
        "scenario,rate,k{1,2}\nmild,0.25,3", "rate;k{1,2};note\n0,25;3;a guess", "rate,k{1,2},note\n0.25,3,"}) {
    assert_text_equal(with_parameters(contents), "k*3 r*250");
  }
  for (const char* contents : {"rate,k{1,2}\nNA,3", "rate,k{1,2}\n0.25,NA", "rate,k{1,2}\n0.25,"}) {
    assert_holds(with_parameters(contents), "p.txt:2: expected a parameter's name and a number");
  }
  assert_holds(with_parameters("rate,k{1,2}\n0,25,3"), "p.txt:2: there are more values than names");
  assert_holds(with_parameters("rate,k{1,2},note\nrate,3"), "p.txt:1: expected a row of values");
  // A first parameter that cannot be read is no title.
  for (const char* contents :
       {"rate,1/4\nk{1,2},3", "rate,\nk{1,2},3", "rate;0,25 kg\nk{1,2};3", "rate <- 0.25\nk{1,2} = 3"}) {
    assert_holds(with_parameters(contents), "p.txt:1: expected");
  }
  assert_holds(with_parameters("rate = 0,25\nk{1,2} = 1.250"), "could be 1.250 or 1250");
  assert_holds(with_parameters("Parameter,Min,Max\nrate,0.1,0.9"), "has several values");
  assert_holds(with_parameters("name,value,note\nrate,0,25"), "has two values");
  assert_holds(with_parameters("\n"), "there are no parameters");
}

TEST(input_trains_are_read_as_people_write_them) {
  for (const char* contents :
       {"2,1\n5,1\n", "Spikes;Step\r\n1;5\r\n\r\n1;2\r\n", "Recording 7\ntime\tspikes\n2\t1.0\n5\t1\n",
        "0\n1\n0\n0\n1\n", "spikes\n0\n1\n0\n0\n1\n", "0,1,0,0,1\n", "0 1 0 0 1", "01001\n", "step\n5\n2\n"}) {
    assert_text_equal(echo_of(contents), "x=001001 ");
  }
  assert_text_equal(echo_of("1" + std::string(40, '0') + "1"), "x=01" + std::string(40, '0') + "1 ");
  assert_holds(echo_of("step,spikes\n0,1\n"), "t.csv:2:1: expected a step");
  assert_holds(echo_of("1,1\n2,0.5\n"), "t.csv:2:2: expected a number of spikes");
  assert_holds(echo_of("1,1,1\n2,1,1\n"), "expected two");
  for (const char* contents :
       {"Spike time (ms)\n2\n5", "spikes,timestep\n1,2\n1,5", "My train\n01001", "# train\n01001",
        ",step,spikes\n0,2,1\n1,5,1", "\"\",\"time\"\n1,2\n2,5", "step,spikes,remarks\n2,1,early\n5,1,late"}) {
    assert_text_equal(echo_of(contents), "x=001001 ");
  }
  assert_text_equal(echo_of("My train\n1001"), "x=01001 ");
  assert_text_equal(echo_of("step\n2,5,9"), "x=0010010001 ");
  assert_holds(echo_of("1001\n1110"), "could be a count or a train");
  assert_holds(echo_of("1001\n0110"), "must be one line");
  assert_holds(echo_of("0120"), "cannot start with 0");
  assert_holds(echo_of("neuron,time\n1,2\n2,5"), "a column of neurons");
  assert_holds(echo_of("1\n0\n\n1"), "an empty row");
  assert_holds(echo_of("step;spikes\n1.000;1"), "could be 1.000 or 1000");
  assert_holds(echo_of(""), "no input train");
}
