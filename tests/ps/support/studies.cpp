#include "ps/support/studies.hpp"

#include <random>
#include <set>

namespace testing {
namespace {

class Dice {
 public:
  explicit Dice(int seed) : random_(seed) {}

  int below(int bound) { return static_cast<int>(random_() % bound); }
  std::string number(int lowest, int highest) { return std::to_string(lowest + below(highest - lowest + 1)); }
  std::string one_of(std::initializer_list<const char*> texts) {
    return texts.begin()[below(static_cast<int>(texts.size()))];
  }

  std::string objects(int fewest, int most, int most_copies) {
    std::string text;
    for (int left = fewest + below(most - fewest + 1); left > 0; --left) {
      text += text.empty() ? "" : ", ";
      text += one_of({"a", "b", "c", "d", "e"}) + "*";
      text += number(1, most_copies);
    }
    return text;
  }

 private:
  std::mt19937 random_;
};

// Fills each ? of the pattern with the next of the parts, which a braced list evaluates in order.
std::string filled(std::string pattern, std::initializer_list<std::string> parts) {
  for (const std::string& part : parts) pattern.replace(pattern.find('?'), 1, part);
  return pattern;
}

}  // namespace

std::string probabilistic(const std::string& statements, const std::string& globals) {
  return "@model<probabilistic> " + globals + " def main() {\n" + statements + "\n}";
}

std::string spiking(const std::string& statements) {
  return "@model<spiking_psystems> def main() {\n" + statements + "\n}";
}

Model parsed(const std::string& program, const char* definitions, int64_t seed) {
  const ps_load_options_t options{
      .struct_size = sizeof options, .definitions = definitions, .name = "m.pli", .seed = seed};
  Model model;
  assert_ok(ps_model_parse(nullptr, program.data(), std::ssize(program), &options, model.out()));
  return model;
}

gpualgo_status_t try_steps(const std::string& program, int64_t steps) {
  const ps_load_options_t options{.struct_size = sizeof options, .name = "m.pli"};
  const Context context = make_context();
  Model model;
  System system;
  gpualgo_status_t status = ps_model_parse(context, program.data(), std::ssize(program), &options, model.out());
  if (status == GPUALGO_OK) status = ps_system_create(context, model, nullptr, system.out());
  return status == GPUALGO_OK ? ps_system_run(context, system, steps) : status;
}

System after_steps(const ps_model_t* model, int64_t steps, int64_t seed) {
  const Context context = make_context();
  System system = start(context, model, options_of(0, PS_POLICY_FIRST, seed));
  assert_ok(ps_system_run(context, system, steps));
  return system;
}

// An object of its own in each left side keeps the blocks apart, while the others make them compete.
std::string random_probabilistic(int seed) {
  Dice dice(seed);
  const int most_copies = seed % 3 == 0 ? 4 : seed % 3 == 1 ? 300 : 2'000'000'000;
  std::string text = "@mu = [ [[[]'2]'1]'101,101 [[[]'2]'1]'102,102 ]'0;\n";
  for (const char* label : {"1", "2", "101", "102"})
    text += filled("@ms(?) = ?;\n", {label, dice.objects(3, 6, most_copies)});
  for (int block = 0, blocks = 3 + dice.below(12); block < blocks; ++block) {
    const std::string own = "k{" + std::to_string(block) + "}";
    const std::string label = dice.one_of({"1", "2", "2,101"});
    const std::string charge = label == "1" ? "" : dice.one_of({"", "+"});
    const std::string new_charge = label == "1" || dice.below(40) == 0 ? "" : charge.empty() ? "+" : "";
    const std::string left = filled("? ?[?, ?]'?", {dice.objects(0, 1, 3), charge, own, dice.objects(1, 2, 5), label});
    text += filled("@ms(?) += ?*?;\n", {label, own, dice.number(1, most_copies)});
    const int rules = 1 + dice.below(3);
    for (int rule = 1; rule <= rules; ++rule) {
      text += filled("? --> ? ?[?, ?] :: ?/?;\n", {left, dice.objects(0, 2, 3), new_charge, own, dice.objects(1, 3, 3),
                                                   std::to_string(rule), std::to_string(rules * (rules + 1) / 2)});
    }
  }
  text +=
      "[[a]'101 --> [b]'102]'0 :: 0.25; [a --> a]'101 :: 0.75; [b]'102 --> z [c]'102 :: 1; [z*2]'0 --> z []'0 :: 1;";
  return probabilistic(text);
}

std::string random_spiking(int seed, int neurons) {
  Dice dice(seed);
  if (neurons == 0) neurons = seed % 5 == 0 ? 70 : 2 + dice.below(8);
  const auto neuron = [&] { return "n{" + dice.number(1, neurons) + "}"; };
  std::string text = filled("@mu = n{i} : 1 <= i <= ?;\n", {std::to_string(neurons)});
  for (int source = 1; source <= neurons; ++source) {
    const std::string own = "n{" + std::to_string(source) + "}";
    std::set<std::string> targets;
    for (int left = dice.below(30) == 0 ? 90 : dice.below(4); left > 0; --left) targets.insert(neuron());
    for (const std::string& target : targets) text += filled("@marcs = (?, ?);", {own, target});
    text += filled("@ms(?) = a*?;\n", {own, dice.number(0, 6)});
    for (int left = 1 + dice.below(seed % 2 == 0 ? 1 : 3); left > 0; --left) {
      const int consumed = 1 + dice.below(3);
      const std::string sent = dice.number(0, consumed);
      const std::string delay = sent == "0" || seed % 4 == 3 ? "0" : dice.one_of({"0", "0", "1", "3"});
      text += filled("[a*? --> a*?]'? \"?\" :: ?;\n", {std::to_string(consumed), sent, own,
                                                       dice.one_of({"", "a+", "a+", "(aa)+", "a(aaa)*|a{5,}"}), delay});
    }
  }
  text +=
      filled("@min = ?; @minst = (1, 2), (?, 1); @mout = ?, ?;", {neuron(), dice.number(1, 12), neuron(), neuron()});
  return spiking(text);
}

std::string trains_of(const ps_system_t* system) {
  Model model;
  if (ps_system_get_model(system, model.out()) != GPUALGO_OK) return gpualgo_last_error();
  std::string text;
  for (int32_t output = 0; const char* name = ps_model_output_neuron(model, output); ++output) {
    std::string digits(summary_of(system).steps, '?');
    int64_t size = 0;
    if (ps_system_get_train(system, output, digits.data(), std::ssize(digits) + 1, &size) != GPUALGO_OK)
      return gpualgo_last_error();
    text += name + ("=" + digits.substr(0, size)) + " ";
  }
  return text;
}

Table table_of(const ps_totals_t* totals) {
  auto info = GPUALGO_INIT(ps_totals_info_t);
  ps_totals_get_info(totals, &info);
  std::vector<int64_t> steps(info.rows);
  std::array<std::vector<int32_t>, 3> names;
  names.fill(std::vector<int32_t>(info.rows));
  std::vector<double> means(info.rows);
  std::vector<double> deviations(info.rows);
  ps_totals_get_rows(totals, steps.data(), names[1].data(), names[0].data(), names[2].data(), means.data(),
                     deviations.data(), info.rows);
  Table table;
  for (int64_t row = 0; row < info.rows; ++row) {
    std::string key = std::to_string(steps[row]);
    for (const auto& column : names)
      key.append(" ").append(column[row] == PS_NONE ? "-" : ps_totals_name(totals, column[row]));
    table[table.contains(key) ? "repeated " + key : key] = {means[row], deviations[row]};
  }
  return table;
}

Study study_of(const gpualgo_context_t* context, const ps_model_t* model, int64_t runs, int64_t steps,
               ps_totals_options_t totals_options, ps_ensemble_options_t options) {
  totals_options.struct_size = sizeof totals_options;
  options.struct_size = sizeof options;
  Totals totals;
  if (ps_model_run_ensemble(context, model, runs, steps, &options, &totals_options, totals.out()) != GPUALGO_OK) {
    return {{}, gpualgo_last_error()};
  }
  auto tally = GPUALGO_INIT(ps_tally_t);
  ps_totals_get_tally(totals, &tally);
  std::string outcome;
  for (const int64_t number :
       {tally.yes, tally.no, tally.unanswered, tally.unfinished, tally.competed, tally.fewest_steps, tally.most_steps,
        tally.yes_seed, tally.no_seed, tally.unanswered_seed, tally.unfinished_seed}) {
    outcome += std::to_string(number) + " ";
  }
  return {table_of(totals), outcome};
}

}  // namespace testing
