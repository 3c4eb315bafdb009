// Fails each allocation of a typical use of each engine in turn. The call that meets the failure must report it, the
// same call must then succeed on the same handles, the answer must be unchanged, and nothing may be left allocated.
#include <gpualgo/knn.h>
#include <gpualgo/mss.h>
#include <gpualgo/ps_sat.h>
#include <gpualgo/ps_study.h>

#include <algorithm>
#include <filesystem>
#include <random>

#include "injection.hpp"
#include "support/testing.hpp"

using namespace testing;
using faults::Memory;

namespace {

using Numbers = std::vector<int64_t>;

// Only allocations inside `call` can fail.
void attempt(const auto& call) {
  const bool had_failed = faults::has_failed();
  faults::pause(false);
  const gpualgo_status_t status = call();
  faults::pause(true);
  if (status == GPUALGO_OK) return;
  assert_fails(status, GPUALGO_OUT_OF_MEMORY, "memory");
  assert_true(faults::has_failed() && !had_failed);
  assert_ok(call());
}

#define ATTEMPT(slot, call) attempt([&, out = (slot).out()] { return call; })

void sweep(const std::function<Numbers(const gpualgo_context_t*, const TemporaryFolder&)>& use) {
  const Memory where = backend() == GPUALGO_BACKEND_CUDA ? Memory::device : Memory::host;
  const Context context = make_context(backend(), 1);
  const TemporaryFolder folder;
  const auto files = [&] { return std::distance(std::filesystem::directory_iterator(folder.path("")), {}); };
  faults::fail_allocation(where, INT64_MAX);
  const Numbers expected = use(context, folder);
  const auto expected_files = files();
  const int64_t held = faults::held(where);
  for (int64_t nth = 0; nth == 0 || faults::has_failed(); ++nth) {
    faults::fail_allocation(where, nth);
    assert_true(use(context, folder) == expected);
    assert_int_equal(faults::held(where), held);
    assert_true(nth > 0 || faults::has_failed());
  }
  assert_int_equal(files(), expected_files);
}

constexpr std::string_view kProgram = R"(@model<membrane_division> def main() {
  @mu = [ k*3 [d{0}]'2 [[x]'4]'3 ]'1;
  [d{i}]'2 --> +[d{i+1}] [d{i+1}] : 0 <= i < 3;
  +[d{i} --> d{i+1}, a*2]'2 : 1 <= i < 3;
  k +[]'2 --> -[k];  -[a]'2 --> b;  [x]'4 --> y;  [b]'1 --> []yes;
})";

constexpr std::string_view kTissue = R"(@model<tissue_psystems> def main() {
  @mu = [ g [k*3]'1 [d*2, a*2]'2 ]'0;
  [d]'2 --> [b] [c];  [a, b]'2 <--> [k]'1;  [k]'2 <--> [g*2]'0;
})";

// It has enough cohorts for equal subtrees to be shared.
constexpr std::string_view kNested = R"(@model<membrane_division> def main() {
  @mu = [k*3]'1;  @mu(1) += [[d]'3]'2 : 1 <= i <= 32;
  [d]'3 --> [a] [b];  [a]'3 --> c;  k []'2 --> [k];
})";

constexpr std::string_view kProbabilistic = R"(@model<probabilistic> def main() {
  @mu = [ [[a*9, f*5]'1]'7,7 []'8,8 ]'0;
  [a, f]'1 --> b [] :: 0.5;  [a, f --> c]'1 :: 0.5;  [f*2 --> #]'1 :: 1;  [[b]'7 --> [b]'8]'0 :: 1;
})";

constexpr std::string_view kSpiking = R"(@model<spiking_psystems> def main() {
  @mu = x, y;  @ms(x) = a*4;  @marcs = (x, y);  @min = y;  @minst = (2, 1);  @mout = y;
  [a --> a]'x "a+" :: 1;  [a*2 --> a]'x "(aa)+";  [a --> a]'y;
})";

template <const std::string_view& kText>
Numbers study(const gpualgo_context_t* context, const TemporaryFolder& folder) {
  Owned<ps_model_t, ps_model_destroy> model;
  Owned<ps_totals_t, ps_totals_destroy> totals;
  const std::string path = folder.path("study");
  const ps_ensemble_options_t saving{.struct_size = sizeof saving, .checkpoint_path = path.c_str()};
  const ps_ensemble_options_t resuming{.struct_size = sizeof resuming, .resume_path = path.c_str()};
  const ps_totals_options_t chosen{.struct_size = sizeof chosen, .every = 2, .sums = "a"};
  assert_ok(ps_model_parse(context, kText.data(), kText.size(), nullptr, model.out()));
  // A save waits for the disk, so it is made only once.
  if (!std::filesystem::exists(path))
    assert_ok(ps_model_run_ensemble(context, model, 2, 3, &saving, &chosen, totals.out()));
  ATTEMPT(totals, ps_model_run_ensemble(context, model, 4, 3, &resuming, &chosen, out));
  std::vector<double> means(10);
  assert_ok(ps_totals_get_rows(totals, nullptr, nullptr, nullptr, nullptr, means.data(), nullptr, 10));
  Numbers numbers(means.size());
  std::ranges::transform(means, numbers.begin(), [](double mean) { return static_cast<int64_t>(4 * mean); });
  return numbers;
}

template <const std::string_view& kText, int64_t kSpreadFrom>
Numbers simulate(const gpualgo_context_t* context, const TemporaryFolder& folder) {
  Owned<ps_model_t, ps_model_destroy> model;
  Owned<ps_system_t, ps_system_destroy> system;
  Owned<ps_page_t, ps_page_destroy> page;
  const std::string path = folder.path("checkpoint");
  auto options = GPUALGO_INIT(ps_options_t);
  options.spread_from = kSpreadFrom;
  auto summary = GPUALGO_INIT(ps_summary_t);
  ATTEMPT(model, ps_model_parse(context, kText.data(), kText.size(), nullptr, out));
  ATTEMPT(system, ps_system_create(context, model, &options, out));
  attempt([&] { return ps_system_run(context, system, 1); });
  attempt([&] { return ps_system_save(context, system, path.c_str()); });
  ATTEMPT(system, ps_system_load(context, path.c_str(), out));
  attempt([&] { return ps_system_run(context, system, PS_UNTIL_HALTED); });
  attempt([&] { return ps_system_get_summary(system, &summary); });
  ATTEMPT(page, ps_system_read(context, system, 1, 30, out));
  Numbers numbers(100);
  assert_ok(ps_page_get_entries(page, nullptr, numbers.data(), 100));
  numbers.insert(numbers.end(), {summary.steps, summary.membranes, summary.answer});
  return numbers;
}

Numbers convert(const gpualgo_context_t* context, const TemporaryFolder& folder) {
  constexpr std::string_view kFormula = "p cnf 1 1\n1 0\n";
  Owned<ps_formula_t, ps_formula_destroy> formula;
  Owned<ps_model_t, ps_model_destroy> model;
  ATTEMPT(formula, ps_formula_parse(context, kFormula.data(), kFormula.size(), out));
  ATTEMPT(model, ps_formula_to_model(context, formula, out));
  for (const std::string& path : {folder.path("m.xml"), folder.path("m.bin"), folder.path("m.pli")}) {
    attempt([&] { return ps_model_save(context, model, path.c_str(), PS_FORMAT_AUTO); });
    ATTEMPT(model, ps_model_load(context, path.c_str(), nullptr, out));
  }
  const std::string text = read_file(folder.path("m.pli"));
  return {text.begin(), text.end()};
}

Numbers classify(const gpualgo_context_t* context, const TemporaryFolder& folder) {
  constexpr int64_t kRows = 300;
  std::string text = "a,b,colour,class\n";
  for (int row = 0; row < kRows; ++row) {
    text += std::to_string(row * 7 % 31) + "," + std::to_string(row % 13) + (row % 3 == 0 ? ",red" : ",blue") +
            (row % 2 == 0 ? ",x\n" : ",y\n");
  }
  Owned<knn_table_t, knn_table_destroy> table;
  Owned<knn_model_t, knn_model_destroy> model;
  Owned<knn_evaluation_t, knn_evaluation_destroy> evaluation;
  const std::string path = folder.path("model");
  const int64_t k = 3;
  ATTEMPT(table, knn_table_parse(context, text.data(), std::ssize(text), nullptr, out));
  ATTEMPT(model, knn_model_fit_table(context, table, nullptr, out));
  attempt([&] { return knn_model_save(context, model, path.c_str()); });
  ATTEMPT(model, knn_model_load(context, path.c_str(), out));
  Numbers numbers(kRows * k + 4);
  attempt([&] { return knn_model_search(context, model, nullptr, k, nullptr, numbers.data(), nullptr, nullptr); });
  ATTEMPT(evaluation, knn_model_cross_validate(context, model, 2, 0, &k, 1, nullptr, out, nullptr));
  attempt([&] { return knn_evaluation_get_confusion(evaluation, 0, &numbers[kRows * k]); });
  Owned<knn_model_t, knn_model_destroy> fewer;
  Owned<knn_lists_t, knn_lists_destroy> lists;
  ATTEMPT(fewer, knn_model_remove(context, model, &k, 1, out));
  auto query = GPUALGO_INIT(knn_rows_t);
  assert_ok(knn_table_get_rows(table, &query));
  query.count = 2;
  ATTEMPT(lists, knn_model_search_radius(context, fewer, &query, 3, nullptr, out, nullptr));
  assert_ok(knn_lists_get_offsets(lists, numbers.data() + kRows * k - 3));
  return numbers;
}

// Rows and queries enough for an index: a k-d tree in 2 columns, and quantised rows in 12.
Numbers search_index(const gpualgo_context_t* context, int64_t width, bool in_parts) {
  constexpr int64_t kRows = 4300;
  const int64_t count = width == 2 ? 770 : 260;
  std::vector<float> values(kRows * width);
  std::minstd_rand random(1);
  std::ranges::generate(values, [&] { return static_cast<float>(random() % 1000); });
  const knn_rows_t rows{sizeof rows, values.data(), kRows, width, GPUALGO_FLOAT32};
  const knn_rows_t queries{sizeof queries, values.data(), count, width, GPUALGO_FLOAT32};
  Owned<knn_model_t, knn_model_destroy> model;
  auto report = GPUALGO_INIT(knn_report_t);
  Numbers found(count * 2);
  ATTEMPT(model, knn_model_fit(context, &rows, nullptr, out));
  attempt([&] { return knn_model_search(context, model, &queries, 2, nullptr, found.data(), nullptr, &report); });
  assert_true(report.exact_distances < kRows * count / 2);
  assert_int_equal(report.shards > 1, in_parts);
  return found;
}

Numbers sum(const gpualgo_context_t* context, const TemporaryFolder& folder) {
  std::vector<int32_t> values(6000);
  for (size_t i = 0; i < values.size(); ++i) values[i] = static_cast<int32_t>(i * i % 17) - 9;
  const std::string series = folder.write("series.txt", "1.5 -2 3.25 4\n");
  const std::string genome = folder.write("genome.fa", ">a\nACGTGGGCCCATATAT\n>b\nGGCCAT\n");
  auto options = GPUALGO_INIT(mss_options_t);
  options.scan = MSS_SCAN_MAXIMAL;
  options.regions = options.winners = 1;
  Owned<mss_result_t, mss_result_destroy> result;
  Numbers numbers(values.size());
  const auto note = [&] {
    auto answer = GPUALGO_INIT(mss_answer_t);
    attempt([&] { return mss_result_get_answer(result, 0, &answer); });
    numbers.insert(numbers.end(), {answer.sum, answer.longest_start, answer.longest_end, 0});
    attempt([&] { return mss_result_count_segments(result, MSS_LIST_SEGMENTS, &numbers.back()); });
  };
  attempt([&] {
    return mss_best_through(context, values.data(), 6000, GPUALGO_INT32, nullptr, nullptr, numbers.data(), nullptr);
  });
  ATTEMPT(result, mss_solve(context, values.data(), 6000, GPUALGO_INT32, nullptr, &options, out));
  note();
  ATTEMPT(result, mss_solve_file(context, series.c_str(), nullptr, &options, out));
  note();
  options.scan = MSS_SCAN_GC_ISLANDS;
  ATTEMPT(result, mss_solve_fasta(context, genome.c_str(), nullptr, &options, out));
  note();
  Owned<mss_stream_t, mss_stream_destroy> stream;
  ATTEMPT(stream, mss_stream_create(GPUALGO_INT32, nullptr, nullptr, out));
  for (int chunk = 0; chunk < 2; ++chunk)
    attempt([&] { return mss_stream_feed(context, stream, &values[chunk * 3000], 3000); });
  ATTEMPT(result, mss_stream_finish(context, stream, out));
  note();
  auto block = GPUALGO_INIT(mss_block_t);
  attempt([&] { return mss_solve_block(context, values.data(), 2, 30, 100, GPUALGO_INT32, nullptr, &block); });
  numbers.push_back(block.sum);
  return numbers;
}

}  // namespace

TEST(p_systems) { sweep(simulate<kProgram, 1>); }

TEST(tissues) { sweep(simulate<kTissue, 1>); }

TEST(probabilistic_and_spiking_systems) {
  skip_unless(backend() != GPUALGO_BACKEND_SYMBOLIC);
  for (const auto use : {simulate<kProbabilistic, 0>, simulate<kSpiking, 0>, study<kProbabilistic>, study<kSpiking>})
    sweep(use);
}

TEST(shared_subtrees) {
  skip_unless(backend() != GPUALGO_BACKEND_CUDA);  // Subtrees stay on the host, so no device allocation could fail.
  sweep(simulate<kNested, 0>);
}

TEST(p_system_formats) {
  skip_unless(backend() == GPUALGO_BACKEND_CPU);
  sweep(convert);
}

TEST(nearest_neighbours) {
  skip_unless(backend() != GPUALGO_BACKEND_SYMBOLIC);
  sweep(classify);
}

TEST(nearest_neighbour_indexes) {
  skip_unless(backend() == GPUALGO_BACKEND_CPU);
  for (const int64_t width : {2, 12}) {
    // Portable code cannot multiply bytes, so it builds the 16-bit index.
    for (const gpualgo_vectors_t vectors : {GPUALGO_VECTORS_BEST, GPUALGO_VECTORS_PORTABLE}) {
      for (const bool in_parts : {false, true}) {
        // Under `auto` it is the search that builds the index, and not the fit.
        const Context context = make_context(vectors == GPUALGO_VECTORS_BEST ? backend() : GPUALGO_BACKEND_AUTO, 1);
        assert_ok(gpualgo_context_set_vectors(context, vectors));
        assert_ok(gpualgo_context_set_memory_limit(context, in_parts ? 300'000 : 0));
        sweep([&](const gpualgo_context_t*, const TemporaryFolder&) { return search_index(context, width, in_parts); });
      }
    }
  }
}

// The device allocations fail one by one, and no call may notice.
TEST(auto_outlives_a_gpu_that_fills_up) {
  skip_unless(backend() == GPUALGO_BACKEND_CUDA);
  const Context named = make_context();
  const Context automatic = make_context(GPUALGO_BACKEND_AUTO, 1);
  std::vector<int32_t> matrix(500 * 500);
  for (size_t i = 0; i < matrix.size(); ++i) matrix[i] = static_cast<int32_t>(i * i % 1009) - 510;
  const std::vector<float> points(matrix.begin(), matrix.end());
  const knn_rows_t rows{sizeof rows, points.data(), 2000, 12, GPUALGO_FLOAT32};
  const auto use = [&](const gpualgo_context_t* context) {
    Owned<knn_model_t, knn_model_destroy> model;
    auto block = GPUALGO_INIT(mss_block_t);
    auto report = GPUALGO_INIT(knn_report_t);
    Numbers numbers(rows.count * 3);
    faults::pause(false);
    assert_ok(knn_model_fit(context, &rows, nullptr, model.out()));
    assert_ok(knn_model_search(context, model, &rows, 3, nullptr, numbers.data(), nullptr, &report));
    assert_ok(mss_solve_block(context, matrix.data(), 1, 500, 500, GPUALGO_INT32, nullptr, &block));
    faults::pause(true);
    assert_int_equal((report.backend == GPUALGO_BACKEND_CPU) + (block.backend == GPUALGO_BACKEND_CPU),
                     faults::has_failed() ? 1 : 0);
    numbers.insert(numbers.end(), {block.sum, block.top, block.left});
    return numbers;
  };
  faults::fail_allocation(Memory::device, INT64_MAX);
  const Numbers expected = use(named);
  const int64_t held = faults::held(Memory::device);
  for (int64_t nth = 0; nth == 0 || faults::has_failed(); ++nth) {
    faults::fail_allocation(Memory::device, nth);
    assert_true(use(automatic) == expected);
    assert_int_equal(faults::held(Memory::device), held);
    assert_true(nth > 0 || faults::has_failed());
  }
}

TEST(maximum_sums) {
  skip_unless(backend() != GPUALGO_BACKEND_SYMBOLIC);
  sweep(sum);
}
