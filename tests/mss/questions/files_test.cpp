// Tracks, words and the columns of a table, against trying every segment: alone and on three ranks.
#include <functional>
#include <string>

#include "mss/outcome.hpp"

namespace {

using namespace mss_testing;

const mss_options_t kMaximal{.struct_size = sizeof(mss_options_t), .scan = MSS_SCAN_MAXIMAL};

void check_everywhere(const std::vector<Series>& records, const mss_options_t& options,
                      const std::function<gpualgo_status_t(const gpualgo_context_t*, mss_result_t**)>& call) {
  std::vector<Result> results(4);
  assert_ok(call(testing::make_context(), results[3].out()));
  testing::run_on_ranks(3, testing::backend(),
                        [&](gpualgo_context_t* context, int rank) { call(context, results[rank].out()); });
  for (const Result& result : results) {
    assert_int_equal(info_of(result).records, records.size());
    for (int64_t r = 0; r < std::ssize(records); ++r) {
      assert_same(outcome_of(result, r), by_definition(records[r], options));
    }
  }
}

TEST(a_track_is_its_runs_written_out) {
  auto random = seeded(1);
  const testing::TemporaryFolder folder;
  for (int round = 0; round < 20; ++round) {
    std::vector<Series> records(2);
    std::string text = "track type=bedGraph\n";
    for (size_t r = 0; r < records.size(); ++r) {
      for (const int64_t value : uniform(random, 1 + round, -3, round % 4)) {
        text += "chr" + std::to_string(r) + '\t' + std::to_string(records[r].size()) + '\t';
        records[r].insert(records[r].end(), 1 + random() % 5, value);
        text += std::to_string(records[r].size()) + '\t' + std::to_string(value) + '\n';
      }
    }
    const std::string path = folder.write("track", text);
    mss_options_t options = kMaximal;
    options.top = round % 3;
    options.min_length = round % 5;
    check_everywhere(records, options, [&](const gpualgo_context_t* context, mss_result_t** out) {
      return mss_solve_track(context, path.c_str(), nullptr, &options, out);
    });
  }
}

TEST(a_word_scores_at_its_first_letter) {
  auto random = seeded(2);
  const testing::TemporaryFolder folder;
  const std::string table = folder.write("table", "default -1\nword CG 5\nword ACG -2\n");
  for (int round = 0; round < 20; ++round) {
    std::string letters;
    for (const int64_t index : uniform(random, 1 + 3 * round, 0, 2)) letters += "ACG"[index];
    Series values;
    for (size_t i = 0; i < letters.size(); ++i) {
      values.push_back(-1 + (letters.substr(i, 2) == "CG" ? 5 : 0) - (letters.substr(i, 3) == "ACG" ? 2 : 0));
    }
    const std::string path = folder.write("a.fa", ">r\n" + letters + '\n');
    mss_options_t options = everything();
    options.scores_path = table.c_str();
    check_everywhere({values}, options, [&](const gpualgo_context_t* context, mss_result_t** out) {
      return mss_solve_fasta(context, path.c_str(), nullptr, &options, out);
    });
  }
}

TEST(each_column_is_a_record_whose_changes_span_missing_prices) {
  auto random = seeded(3);
  const testing::TemporaryFolder folder;
  for (int round = 0; round < 20; ++round) {
    std::vector<Series> changes(2);
    Series prices{20, 30};
    // The first change is a rise, so that missing prices score 0 and break nothing.
    std::string text = "day,north,south\nfirst,19,29\nsecond,20,30\n";
    for (Series& column : changes) column.push_back(1);
    for (int row = 0; row < 3 + round; ++row) {
      text += "day" + std::to_string(row);
      for (size_t column = 0; column < changes.size(); ++column) {
        const bool is_missing = random() % 5 == 0;
        prices[column] += changes[column].emplace_back(is_missing ? 0 : uniform(random, 1, -3, 3)[0]);
        text += ',' + (is_missing ? "" : std::to_string(prices[column]));
      }
      text += '\n';
    }
    const std::string path = folder.write("prices.csv", text);
    const mss_file_options_t format{
        .struct_size = sizeof format, .missing = MSS_MISSING_ZERO, .names_column = "day", .every_column = 1};
    mss_options_t options = everything();
    options.transform = MSS_TRANSFORM_DIFF;
    check_everywhere(changes, options, [&](const gpualgo_context_t* context, mss_result_t** out) {
      return mss_solve_file(context, path.c_str(), &format, &options, out);
    });
  }
}

}  // namespace
