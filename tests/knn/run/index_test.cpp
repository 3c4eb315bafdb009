// Radius search, changing the rows, rows of bytes and searching a file, against fresh models on the reference back end.
#include <algorithm>
#include <cmath>
#include <numeric>
#include <thread>

#include "knn/support.hpp"

using namespace testing;

namespace {

struct Within {
  gpualgo_status_t status = GPUALGO_OK;
  std::vector<int64_t> offsets, rows;
  std::vector<double> distances;

  bool operator==(const Within&) const = default;
};

knn_model_info_t info_of(const knn_model_t* model) {
  auto info = GPUALGO_INIT(knn_model_info_t);
  knn_model_get_info(model, &info);
  return info;
}

// Counts that disagree with the lists give the status GPUALGO_INTERNAL. Asserts nothing, so any thread may call it.
Within within(const gpualgo_context_t* context, const knn_model_t* model, const Data* queries, double radius) {
  const knn_rows_t rows = queries != nullptr ? queries->rows() : knn_rows_t{.count = info_of(model).rows};
  const knn_rows_t* const given = queries != nullptr ? &rows : nullptr;
  Owned<knn_lists_t, knn_lists_destroy> lists;
  Within found{knn_model_search_radius(context, model, given, radius, nullptr, lists.out(), nullptr)};
  if (found.status != GPUALGO_OK) return found;
  found.offsets.resize(rows.count + 1);
  knn_lists_get_offsets(lists, found.offsets.data());
  found.rows.resize(found.offsets.back());
  found.distances.resize(found.offsets.back());
  knn_lists_get_neighbors(lists, found.rows.data(), found.distances.data());
  std::vector<int64_t> counts(rows.count + 1);
  knn_model_count_radius(context, model, given, radius, nullptr, counts.data() + 1, nullptr);
  std::partial_sum(counts.begin(), counts.end(), counts.begin());
  if (counts != found.offsets) found.status = GPUALGO_INTERNAL;
  return found;
}

// The definition: each query's list of all rows, cut after the radius.
Within cut_after(const Lists& all, int64_t k, double radius) {
  Within wanted{.offsets = {0}};
  for (int64_t i = 0; i < std::ssize(all.rows); ++i) {
    if (all.distances[i] <= radius) {
      wanted.rows.push_back(all.rows[i]);
      wanted.distances.push_back(all.distances[i]);
    }
    if ((i + 1) % k == 0) wanted.offsets.push_back(std::ssize(wanted.rows));
  }
  return wanted;
}

Context reference() { return make_context(GPUALGO_BACKEND_REFERENCE); }

// Replaces `model` by what a function of knn.h makes of it.
template <class... Arguments>
gpualgo_status_t change(const gpualgo_context_t* context, Model& model, auto function, Arguments... arguments) {
  Model changed;
  const gpualgo_status_t status = function(context, model, arguments..., changed.out());
  if (status == GPUALGO_OK) model = std::move(changed);
  return status;
}

std::string bytes_of_file(const gpualgo_context_t* context, const knn_model_t* model) {
  int64_t size = 0;
  knn_model_serialize(context, model, nullptr, 0, &size);
  std::string bytes(size, '?');
  knn_model_serialize(context, model, bytes.data(), size, &size);
  return bytes;
}

void reload(Model& model) {
  const std::string bytes = bytes_of_file(nullptr, model);
  assert_ok(knn_model_parse(nullptr, bytes.data(), std::ssize(bytes), model.out()));
}

// The rows of `all` with these ids, fitted afresh, must give the answers that `model` gives.
void compare_with_fresh(const knn_model_t* model, const Data& all, const std::vector<int64_t>& ids,
                        const Data* queries) {
  Data kept{all.width};
  for (const int64_t id : ids) {
    kept.floats.insert(kept.floats.end(), all.floats.begin() + id * all.width,
                       all.floats.begin() + (id + 1) * all.width);
    kept.classes.push_back(all.classes[id]);
  }
  const Model fresh = fit(nullptr, kept, info_of(model).metric);
  const int64_t k = std::min<int64_t>(std::ssize(ids) - 1, 7);
  Lists wanted = search(reference(), fresh, queries, k);
  Within wanted_within = within(reference(), fresh, queries, wanted.distances[k - 1]);
  for (int64_t& row : wanted.rows) row = ids[row];
  for (int64_t& row : wanted_within.rows) row = ids[row];
  assert_true(search_and_compare(make_context(), model, queries, k).same_as(wanted));
  assert_true(within(make_context(), model, queries, wanted.distances[k - 1]) == wanted_within);
  const knn_rows_t rows = queries != nullptr ? queries->rows() : kept.rows();
  std::vector<int32_t> classes(rows.count);
  std::vector<int32_t> wanted_classes(rows.count);
  assert_ok(knn_model_classify(make_context(), model, &rows, k, nullptr, classes.data(), nullptr, nullptr));
  assert_ok(knn_model_classify(nullptr, fresh, &rows, k, nullptr, wanted_classes.data(), nullptr, nullptr));
  assert_true(classes == wanted_classes);
}

Data labelled(Shape shape, int64_t count, int64_t width) {
  Data data = make_data(shape, count, width, 1);
  for (int64_t row = 0; row < count; ++row) data.classes.push_back(static_cast<int32_t>(row * row % 7));
  return data;
}

}  // namespace

TEST(a_radius_keeps_the_rows_on_it_and_none_beyond) {
  for (int index = 0; index < kShapes; ++index) {
    const auto shape = static_cast<Shape>(index);
    const int64_t width = std::array{2, 9, 40}[index % 3];
    const Data rows = make_data(shape, 900, width, 1, index % 2 == 0 ? GPUALGO_FLOAT64 : GPUALGO_FLOAT32);
    const Data queries = make_data(shape, 15, width, 2);
    for (const knn_metric_t metric : kMetrics) {
      const Model model = fit(make_context(), rows, metric);
      const Lists all = search(reference(), model, &queries, 900);
      assert_ok(all.status);
      for (const double radius :
           {all.distances[4], all.distances[120], std::nextafter(all.distances[120], 0), HUGE_VAL}) {
        assert_true(within(make_context(), model, &queries, radius) == cut_after(all, 900, radius));
      }
      assert_true(within(reference(), model, &queries, all.distances[4]) == cut_after(all, 900, all.distances[4]));
    }
  }
}

TEST(a_training_row_is_not_within_its_own_radius) {
  for (const knn_metric_t metric : kMetrics) {
    const Model model = fit(nullptr, make_data(Shape::duplicates, 150, 4, 1), metric);
    const Lists all = search(reference(), model, nullptr, 149);
    for (const double radius : {0.0, all.distances[60]}) {
      assert_true(within(make_context(), model, nullptr, radius) == cut_after(all, 149, radius));
    }
  }
}

TEST(radius_search_refuses_what_it_cannot_answer) {
  const Model model = fit(nullptr, make_data(Shape::uniform, 1000, 3, 1));
  assert_fails(within(make_context(), model, nullptr, -1).status, GPUALGO_INVALID_ARGUMENT, "radius is -1");
  assert_fails(within(make_context(), model, nullptr, NAN).status, GPUALGO_INVALID_ARGUMENT, "radius is nan");
  const Context small = make_context(GPUALGO_BACKEND_CPU);
  assert_ok(gpualgo_context_set_memory_limit(small, 1 << 20));
  assert_fails(within(small, model, nullptr, 9).status, GPUALGO_OUT_OF_MEMORY, "smaller radius");
  std::vector<int64_t> counts(1000);
  assert_ok(knn_model_count_radius(small, model, nullptr, 9, nullptr, counts.data(), nullptr));
  assert_int_equal(std::ranges::count(counts, 999), 1000);
  const Model huge = fit(nullptr, {1, {0, 1e200}});
  assert_fails(within(make_context(), huge, nullptr, 1).status, GPUALGO_OVERFLOW, "query 0 to row 1");
  assert_fails(knn_model_count_radius(make_context(), huge, nullptr, 1, nullptr, nullptr, nullptr), GPUALGO_OVERFLOW,
               "query 0 to row 1");
}

TEST(any_sequence_of_changes_gives_the_answers_of_a_fresh_model) {
  std::mt19937_64 random = seeded(3);
  for (int round = 0; round < 10; ++round) {
    const Shape shape = std::array{Shape::uniform, Shape::duplicates, Shape::clusters}[round % 3];
    const Data all = labelled(shape, 9000, round % 2 == 0 ? 20 : 2);
    const Data queries = make_data(shape, 14, all.width, 2);
    const knn_fit_options_t options{sizeof options, kMetrics[round % kMetrics.size()]};
    const knn_rows_t first = all.rows(0, 2000);
    Model model;
    assert_ok(knn_model_fit(make_context(), &first, &options, model.out()));
    std::vector<int64_t> ids(2000);
    std::iota(ids.begin(), ids.end(), 0);
    for (int step = 0; step < 9; ++step) {
      const int64_t next = info_of(model).next_id;
      const uint64_t choice = ids.size() < 400 ? 0 : random() % 6;
      if (choice < 2) {
        const knn_rows_t rows = all.rows(next, next + (random() % 2 == 0 ? 1 : 700));
        assert_ok(change(nullptr, model, knn_model_add, &rows));
        for (int64_t i = 0; i < rows.count; ++i) ids.push_back(next + i);
      } else if (choice == 2) {
        const std::array gone{ids[random() % ids.size()], ids.back(), ids.back()};
        assert_ok(change(nullptr, model, knn_model_remove, gone.data(), std::ssize(gone)));
        std::erase_if(ids, [&](int64_t id) { return std::ranges::count(gone, id) > 0; });
      } else if (choice < 5) {
        const uint64_t percent = std::array{5, 50, 99}[random() % 3];
        std::vector<uint8_t> bitmap((next + 7) / 8);
        for (int64_t id = 0; id < next; ++id) bitmap[id / 8] |= (random() % 100 < percent ? 1 : 0) << id % 8;
        assert_ok(change(nullptr, model, knn_model_select, bitmap.data(), next));
        std::erase_if(ids, [&](int64_t id) { return (bitmap[id / 8] >> id % 8 & 1) == 0; });
      } else {
        reload(model);
      }
      std::vector<int64_t> listed(info_of(model).rows);
      assert_ok(knn_model_get_ids(model, listed.data()));
      assert_true(listed == ids);
      compare_with_fresh(model, all, ids, ids.size() < 400 ? nullptr : &queries);
    }
  }
}

TEST(allowed_rows_are_searched_in_shards_too) {
  const Data queries = make_data(Shape::uniform, 260, 24, 2);
  Model model = fit(nullptr, make_data(Shape::uniform, 20'001, 24, 1));
  const std::vector<uint8_t> bitmap(2501, 0x6d);
  assert_ok(change(nullptr, model, knn_model_select, bitmap.data(), 20'001));
  const Context context = make_context();
  assert_ok(gpualgo_context_set_memory_limit(context, 1 << 20));
  assert_true(search_and_compare(context, model, &queries, 4).report.shards > 1);
}

TEST(changes_keep_the_scaling_and_round_no_value) {
  Model model = fit(nullptr, {1, {}, {0, 4, 8}}, KNN_METRIC_MANHATTAN, KNN_SCALING_MIN_MAX);
  const Data more{1, {80.1}};
  const knn_rows_t rows = more.rows();
  const int64_t last = 2;
  assert_ok(change(nullptr, model, knn_model_add, &rows));
  assert_ok(change(nullptr, model, knn_model_remove, &last, 1));
  const Data origin{1, {0}};
  for (int turn = 0; turn < 2; ++turn, reload(model)) {
    const Lists lists = search(make_context(), model, &origin, 3);
    assert_true((lists.rows == std::vector<int64_t>{0, 1, 3} && lists.distances == std::vector{0.0, 0.5, 80.1 / 8}));
    assert_int_equal(info_of(model).type, GPUALGO_FLOAT64);
  }
}

TEST(a_table_adds_classes_values_and_names) {
  const knn_read_options_t options{.id_column = "sku", .attribute_columns = "shop"};
  Model model;
  const Table table = parse("sku,shop,x,soil,kind\nfig,n,1,clay,a\nyam,s,2,clay,b\nfig,s,3,clay,b\n", options);
  assert_ok(knn_model_fit_table(nullptr, table, nullptr, model.out()));
  const auto add = [&](const Table& rows) {
    return change(nullptr, model, knn_model_add_table, static_cast<knn_table_t*>(rows));
  };
  assert_fails(add(table), GPUALGO_INVALID_ARGUMENT, "not read for this model");
  assert_fails(add(parse("sku,x,soil,kind\noat,4,clay,a\n", {.model = model})), GPUALGO_INVALID_ARGUMENT, "\"shop\"");
  const Table stale = parse("sku,shop,x,soil,kind\nrye,s,4,clay,d\n", {.model = model});
  assert_ok(add(parse("kind,soil,x,shop,sku\nc,clay,9,n,pea\nc,sand,4,s,oat\n", {.model = model})));
  assert_fails(add(stale), GPUALGO_INVALID_ARGUMENT, "not read for this model");
  reload(model);
  const std::array names{"fig", "elm"};
  assert_fails(change(nullptr, model, knn_model_remove_named, names.data(), 2), GPUALGO_INVALID_ARGUMENT, "\"elm\"");
  assert_ok(change(nullptr, model, knn_model_remove_named, names.data(), 1));
  assert_fails(change(nullptr, model, knn_model_select_where, "x", "2"), GPUALGO_INVALID_ARGUMENT, "--attributes");
  assert_fails(change(nullptr, model, knn_model_select_where, "shop", "w"), GPUALGO_INVALID_ARGUMENT, "no row has");
  assert_ok(change(nullptr, model, knn_model_select_where, "shop", "s"));
  const Lists lists = search(make_context(), model, nullptr, 1);
  assert_true((lists.rows == std::vector<int64_t>{4, 1} && lists.distances[0] == std::sqrt(5.0)));
  assert_ok(change(nullptr, model, knn_model_select_where, "kind", "c"));
  assert_string_equal(knn_model_row_name(model, 4), "oat");
  assert_null(knn_model_row_name(model, 1));
}

TEST(changes_that_make_no_sense_are_refused) {
  Model model = fit(nullptr, {1, {0, 1}});
  const std::array<int64_t, 3> ids{0, 1, 2};
  assert_fails(change(nullptr, model, knn_model_remove, ids.data(), 3), GPUALGO_INVALID_ARGUMENT, "the id 2");
  assert_fails(change(nullptr, model, knn_model_remove, ids.data(), 2), GPUALGO_INVALID_ARGUMENT, "no row would");
  assert_fails(change(nullptr, model, knn_model_select, "x", 8), GPUALGO_INVALID_ARGUMENT, "next_id, 2");
  for (const auto& [data, cause] :
       {std::pair(Data{2, {0, 1}}, "width"), {Data{1, {NAN}}, "NaN"}, {Data{1, {0}, {}, {1}}, "no labels"}}) {
    const knn_rows_t rows = data.rows();
    assert_fails(change(nullptr, model, knn_model_add, &rows), GPUALGO_INVALID_ARGUMENT, cause);
  }
}

TEST(threads_search_a_model_while_others_change_it) {
  const Data all = make_data(Shape::uniform, 3000, 16, 1);
  const Data queries = make_data(Shape::uniform, 30, 16, 2);
  const Model model = fit(nullptr, all);
  const Context context = make_context(backend(), 1);
  std::vector<Lists> answers(6);
  {
    std::vector<std::jthread> threads;
    threads.reserve(answers.size());
    for (Lists& answer : answers) {
      threads.emplace_back([&] {
        // Later copies of rows lose every tie, so the nearest row stays the same.
        const knn_rows_t copies = all.rows(0, 10);
        Model changed;
        knn_model_add(context, model, &copies, changed.out());
        answer = search(context, &answer == answers.data() ? model : changed, &queries, 1);
      });
    }
  }
  for (const Lists& answer : answers) assert_true(answer.same_as(search(reference(), model, &queries, 1)));
}

TEST(ranks_change_rows_and_search_a_radius_as_one_process_does) {
  const Data all = labelled(Shape::duplicates, 120, 3);
  const auto use = [&](const gpualgo_context_t* context, int64_t first, int64_t end) {
    const knn_rows_t rows = all.rows(first, end);
    const knn_rows_t more = all.rows(90, 120);
    std::vector<int64_t> gone(35);  // Every row of the first rank, and some of the second.
    std::iota(gone.begin(), gone.end(), 0);
    Model model;
    knn_model_fit(context, &rows, nullptr, model.out());
    change(context, model, knn_model_add, &more);
    change(context, model, knn_model_remove, gone.data(), std::ssize(gone));
    return std::pair(within(context, model, nullptr, 1), search(context, model, &all, 4).rows);
  };
  const auto wanted = use(reference(), 0, 90);
  assert_true(wanted.first.offsets.size() == 86 && wanted.first.offsets.back() > 85);
  std::vector<std::pair<Within, std::vector<int64_t>>> outcomes(3);
  run_on_ranks(3, backend(),
               [&](gpualgo_context_t* context, int rank) { outcomes[rank] = use(context, 30 * rank, 30 * rank + 30); });
  for (const auto& outcome : outcomes) assert_true(outcome == wanted);
}

TEST(bytes_give_the_answers_of_their_values) {
  for (const auto& [type, width] :
       {std::pair(GPUALGO_UINT8, 2), {GPUALGO_UINT8, 37}, {GPUALGO_INT8, 3}, {GPUALGO_INT8, 64}}) {
    Data wide = make_data(Shape::bytes, 1500, width, 1);
    for (float& value : wide.floats) value -= type == GPUALGO_INT8 ? 128 : 0;
    std::vector<uint8_t> bytes(wide.floats.size());
    std::ranges::transform(wide.floats, bytes.begin(), [](float value) { return static_cast<int>(value); });
    const Data queries{wide.width, {}, {wide.floats.begin(), wide.floats.begin() + 20 * wide.width}};
    for (const knn_metric_t metric : kMetrics) {
      knn_rows_t rows{sizeof rows, bytes.data(), 1500, wide.width, type};
      const knn_fit_options_t options{sizeof options, metric};
      Model model;
      assert_ok(knn_model_fit(make_context(), &rows, &options, model.out()));
      const Lists wanted = search(reference(), fit(nullptr, wide, metric), &queries, 6);
      assert_true(search_and_compare(make_context(), model, &queries, 6).same_as(wanted));
      assert_true(bytes_of_file(nullptr, model).size() < bytes.size() + 500);
      reload(model);
      Lists found = wanted;
      found.rows.assign(found.rows.size(), -1);
      rows.count = 20;
      assert_ok(knn_model_search(make_context(), model, &rows, 6, nullptr, found.rows.data(), found.distances.data(),
                                 nullptr));
      assert_true(found.same_as(wanted));
    }
  }
}

TEST(a_file_is_searched_in_shards) {
  const TemporaryFolder folder;
  const Data rows = make_data(Shape::duplicates, 20'000, 12, 1);
  const Data queries = make_data(Shape::duplicates, 20, 12, 2);
  const knn_rows_t given = queries.rows();
  const std::string path = folder.write("rows.fvecs", fvecs_file(rows.floats, 12));
  const Context context = make_context();
  assert_ok(gpualgo_context_set_memory_limit(context, 1 << 20));
  for (const knn_metric_t metric : kMetrics) {
    Lists found{.rows = std::vector<int64_t>(100), .distances = std::vector<double>(100)};
    assert_ok(knn_search_file(context, path.c_str(), KNN_FORMAT_DETECT, metric, &given, 5, found.rows.data(),
                              found.distances.data(), &found.report));
    assert_true(found.same_as(search(reference(), fit(nullptr, rows, metric), &queries, 5)) && found.report.shards > 5);
  }
  const auto try_search = [&](const std::string& file, int64_t k) {
    return knn_search_file(context, file.c_str(), KNN_FORMAT_DETECT, KNN_METRIC_COSINE, &given, k, nullptr, nullptr,
                           nullptr);
  };
  assert_fails(try_search(path, 20'001), GPUALGO_INVALID_ARGUMENT, "20000 rows");
  assert_fails(try_search(path, 5000), GPUALGO_OUT_OF_MEMORY, "all queries");
  assert_fails(try_search("rows.csv", 1), GPUALGO_UNSUPPORTED, ".bvecs");
  assert_fails(try_search(folder.write("narrow.fvecs", fvecs_file({1, 2}, 1)), 1), GPUALGO_BAD_INPUT, "1 features");
}
