#include "ps/formats/train_file.hpp"

#include <algorithm>
#include <cmath>
#include <optional>
#include <utility>

#include "core/table/delimited.hpp"

namespace gpualgo::ps {
namespace {

bool mentions(std::string_view title, std::initializer_list<std::string_view> words) {
  const std::string text = lower_case(title);
  return std::ranges::any_of(words, [&](std::string_view word) { return text.find(word) != std::string::npos; });
}

bool names_steps(std::string_view title) {
  return equal_ignoring_case(title, "t") ||
         (mentions(title, {"step", "time", "tick"}) && !mentions(title, {"per ", "each "}));
}
bool names_spikes(std::string_view title) { return mentions(title, {"spike", "count"}) && !names_steps(title); }

bool is_binary(std::string_view text) {
  return text.size() > 1 && text.find_first_not_of("01") == std::string_view::npos;
}

// The reader of tables drops a title that stands above a wider row.
std::string first_line_of(Input& input) {
  constexpr size_t kLookAhead = 256;
  input.begin_text();
  const std::string_view start = trim(input.peek(kLookAhead), " \t\r\n");
  return std::string(start.substr(0, start.find_first_of("\r\n")));
}

class TrainReader {
 public:
  explicit TrainReader(Input& input) : input_(input), first_line_(first_line_of(input)), table_(input) {}

  std::vector<InputSpikes> read() {
    const bool is_double_spaced = table_.is_double_spaced();
    if (!table_.next()) fail_at({input_.name()}, GPUALGO_BAD_INPUT, "there is no input train in the file");
    // A column without a title, beside others that have one, numbers the rows.
    const std::vector<std::string>& titles = table_.titles();
    std::vector<int64_t> columns;
    for (int64_t column = 0; column < table_.columns(); ++column) {
      if (!titles.empty() && mentions(titles[column], {"neuron"})) {
        refuse(column, "a system has one input neuron, so the train cannot have a column of neurons");
      }
      if (titles.empty() || !titles[column].empty()) columns.push_back(column);
    }
    const auto titled = [&](bool (*names)(std::string_view)) {
      const auto found = std::ranges::find_if(titles, names);
      return found != titles.end() ? std::optional(found - titles.begin()) : std::nullopt;
    };
    std::optional<int64_t> steps = titled(names_steps);
    std::optional<int64_t> spikes = titled(names_spikes);
    if (columns.size() == 2) {
      if (!steps) steps = columns[spikes == columns[0] ? 1 : 0];
      if (!spikes) spikes = columns[steps == columns[0] ? 1 : 0];
    }
    if (steps && spikes) {
      read_pairs(*steps, *spikes);
    } else if (columns.size() != 1) {
      read_row();
    } else if (steps) {
      read_steps(*steps);
    } else {
      read_column(columns[0], spikes.has_value(), is_double_spaced);
    }
    return as_train(entries_);
  }

 private:
  [[noreturn]] void refuse(int64_t column, std::string_view cause) const {
    fail_at(table_.place(column), GPUALGO_BAD_INPUT, "{}", cause);
  }

  int64_t whole_number(int64_t column, int64_t lowest, std::string_view what) const {
    const std::string_view text = table_.field(column).text;
    const Amount amount = parse_amount(text).value_or(Amount());
    if (amount.depends_on_mark() && !amount.by_point.empty() && !amount.by_comma.empty()) {
      refuse(column, formatted("{} could be {} or {}; write it without a mark", excerpt(text), amount.by_point,
                               amount.by_comma));
    }
    const std::string& plain = amount.by_mark(amount.by_point.empty() ? ',' : '.');
    std::optional<int64_t> whole = parse_integer(plain);
    const double real = parse_real<double>(plain).value_or(0.5);
    if (!whole && real == std::floor(real) && std::abs(real) < 0x1p53) whole = static_cast<int64_t>(real);
    if (whole >= lowest && amount.unit.empty()) return whole.value_or(lowest);
    refuse(column, formatted("expected {}, a whole number from {} up, found {}", what, lowest, excerpt(text)));
  }
  int64_t step(int64_t column) const { return whole_number(column, 1, "a step"); }
  int64_t spikes(int64_t column) const { return whole_number(column, 0, "a number of spikes"); }

  void add(int64_t at_step, int64_t count) {
    input_.job().require_within(GPUALGO_LIMIT_PARSE_BYTES, 2 * std::ssize(entries_) * int64_t{sizeof(InputSpikes)},
                                table_.place());
    entries_.push_back({at_step, count});
  }

  // A step that is listed twice gets two spikes.
  void add_up_repeats() {
    std::ranges::sort(entries_, {}, &InputSpikes::step);
    for (size_t i = 1; i < entries_.size(); ++i) {
      if (entries_[i].step == entries_[i - 1].step) entries_[i].spikes += entries_[i - 1].spikes;
    }
  }

  void read_pairs(int64_t step_column, int64_t spike_column) {
    do {
      add(step(step_column), spikes(spike_column));
    } while (table_.next());
  }

  void read_steps(int64_t column) {
    do {
      add(step(column), 1);
    } while (table_.next());
    add_up_repeats();
  }

  void read_row() {
    const bool is_titled = !table_.titles().empty();
    const bool lists_steps = names_steps(first_line_);
    for (int64_t column = 0; column < table_.columns() && !is_titled; ++column) {
      lists_steps ? add(step(column), 1) : add(column + 1, spikes(column));
    }
    if (is_titled || table_.next()) {
      refuse(-1, formatted("the table has {} columns; expected two, or the titles step and spikes", table_.columns()));
    }
    add_up_repeats();
  }

  void read_column(int64_t column, bool is_titled, bool is_double_spaced) {
    constexpr size_t kShortestWrappedLine = 4;
    const std::string first(table_.field(column).text);
    const bool is_digits = is_binary(first) && (!is_titled || first[0] == '0');
    bool are_all_binary = true;
    do {
      const std::string_view text = table_.field(column).text;
      are_all_binary = are_all_binary && is_binary(text);
      if (!entries_.empty() && !table_.gap().is_empty() && !is_double_spaced) {
        refuse(column, "an empty row comes before this one; write 0 for a step without spikes, or remove the row");
      }
      const bool is_train = is_digits && entries_.empty();
      if (text.size() > 1 && text[0] == '0' && is_digit(text[1]) && !is_train) {
        refuse(column, "a train of digits must be one line of 0 and 1, and a count cannot start with 0");
      }
      add(std::ssize(entries_) + 1, is_train ? parse_integer(text).value_or(0) : spikes(column));
    } while (table_.next());
    if (is_digits && entries_.size() == 1) {
      for (size_t i = 0; i < first.size(); ++i) add(static_cast<int64_t>(i) + 1, first[i] - '0');
    } else if ((are_all_binary && first.size() >= kShortestWrappedLine) ||
               (is_digits && (first[0] == '0' || !parse_integer(first)))) {
      fail_at(
          {input_.name()}, GPUALGO_BAD_INPUT,
          "{} could be a count or a train of digits; put digits on one line without a title, or write steps and spikes",
          excerpt(first));
    }
  }

  Input& input_;
  std::string first_line_;
  DelimitedReader table_;
  std::vector<InputSpikes> entries_;
};

}  // namespace

std::vector<InputSpikes> read_train(Input& input) { return TrainReader(input).read(); }

}  // namespace gpualgo::ps
