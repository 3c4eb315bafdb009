// CSV and TSV. A column is nominal unless most of its first values are numbers.
#include <algorithm>

#include "core/formats/delimited.hpp"
#include "knn/formats/table_builder.hpp"

namespace gpualgo::knn {
namespace {

template <class Parsed>
struct CsvRecord {
  DelimitedReader& reader;
  std::vector<Parsed> numbers = std::vector<Parsed>(reader.columns());

  bool next() { return reader.next(std::span(numbers)); }

  template <class Real>
  Real number(int64_t column) const {
    if (std::is_same_v<Real, Parsed> && !std::isnan(numbers[column])) return numbers[column];
    return reader.number<Real>(column).value_or(std::numeric_limits<Real>::quiet_NaN());
  }
  bool is_missing(int64_t column) const { return is_missing_marker(reader.field(column)); }
  std::string_view text(int64_t column) const { return reader.field(column); }
  // A numeric class has one name, whichever decimal mark the file uses.
  std::string_view class_text(int64_t column) const {
    const bool respell = reader.looks_numeric(column) && text(column).find(',') != std::string_view::npos;
    return respell ? reader.number_text(column) : text(column);
  }
  Place place(int64_t column) const { return reader.place(column); }
};

// "$1,200.50", "15 %" or "(3)": read as names, such values would quietly lose their sizes.
bool is_formatted_number(std::string_view text) {
  std::string bare(text);
  for (const std::string_view mark :
       {"$", "%", ",", ".", "'", " ", "(", ")", "\u20AC", "\u00A3", "\u00A5", "\u00A0", "\u202F"}) {
    for (size_t at = 0; (at = bare.find(mark, at)) != bare.npos;) bare.erase(at, mark.size());
  }
  if (bare.starts_with('-') || bare.starts_with('+')) bare.erase(0, 1);
  return !bare.empty() && std::ranges::all_of(bare, is_digit);
}

// Watches the columns that only looked nominal, until each shows a value that is plainly a name.
class NumbersInDisguise {
 public:
  NumbersInDisguise(const Schema& schema, const std::vector<bool>& named_nominal) {
    for (const Feature& feature : schema.features) {
      if (feature.nominal && !named_nominal[feature.column]) suspects_.push_back({feature.column});
    }
  }

  void observe(const DelimitedReader& reader) {
    constexpr size_t kLongestNumber = 64;
    std::erase_if(suspects_, [&](Suspect& suspect) {
      const std::string_view text = reader.field(suspect.column);
      if (is_missing_marker(text)) return false;
      if (suspect.example.empty() && !parse_real<double>(text)) {
        suspect.example = text;
        suspect.place = reader.place(suspect.column);
      }
      return text.size() > kLongestNumber || !is_formatted_number(text);
    });
  }

  void refuse_any() const {
    for (const Suspect& suspect : suspects_) {
      if (suspect.example.empty()) continue;
      fail_at(suspect.place, GPUALGO_BAD_INPUT,
              "{} is a formatted number; save the column without units or thousands separators, or list it in "
              "--nominal or --skip",
              excerpt(suspect.example));
    }
  }

 private:
  struct Suspect {
    int64_t column;
    std::string example;
    Place place;
  };

  std::vector<Suspect> suspects_;
};

}  // namespace

Table read_csv(Input& input, const ReadOptions& options) {
  const TitleRow title_row = options.titles == KNN_TITLES_PRESENT  ? TitleRow::present
                             : options.titles == KNN_TITLES_ABSENT ? TitleRow::absent
                                                                   : TitleRow::detect;
  std::vector<std::string> known_titles;
  if (options.training != nullptr && !options.training->schema.features.empty()) {
    for (const Feature& feature : options.training->schema.features) known_titles.push_back(feature.name);
    known_titles.push_back(options.training->schema.label_name);
  }
  DelimitedReader reader(input, title_row, known_titles);
  if (reader.columns() == 0) fail_at({input.name()}, GPUALGO_BAD_INPUT, "the file has no rows of data");
  std::vector<Column> columns(reader.columns());
  for (int64_t i = 0; i < reader.columns(); ++i) {
    columns[i] = {reader.titles().empty() ? "" : reader.titles()[i],
                  !reader.looks_numeric(i) && reader.starts_filled(i)};
    require_name(input.job(), columns[i].title, {input.name()});
  }
  TableBuilder builder(input, options, columns);
  NumbersInDisguise disguised(builder.schema(), options.training != nullptr
                                                    ? std::vector<bool>(columns.size(), true)
                                                    : find_columns(options.nominal_columns, columns, input.name()));
  const auto add_records = [&](auto record) {
    while (record.next()) {
      disguised.observe(reader);
      builder.add(record);
    }
  };
  if (options.float32) {
    add_records(CsvRecord<float>{reader});
  } else {
    add_records(CsvRecord<double>{reader});
  }
  disguised.refuse_any();
  return builder.finish();
}

}  // namespace gpualgo::knn
