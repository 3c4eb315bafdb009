// The host's share of the cuda back end: its plans, and when `auto` chooses it.
#include <algorithm>
#include <cmath>
#include <set>

#include "capi/knn/handles.hpp"
#include "core/hardware/device.hpp"
#include "knn/backends/cuda/plan.hpp"
#include "knn/backends/cuda/query_point.hpp"
#include "knn/backends/row_permutation.hpp"
#include "knn/run/backend_choice.hpp"
#include "knn/support.hpp"

using namespace gpualgo;
using namespace gpualgo::knn;
using testing::Data;
using testing::make_data;
using testing::Shape;

TEST(blocks_fill_whole_rounds_of_the_device) {
  const int64_t blocks = 40 * ceil_div(5000, tiles_per_block(5000, 40, 8, 132));
  assert_true(blocks > round_up(blocks, 132) * 97 / 100);
  assert_int_equal(tiles_per_block(3, 40, 8, 132), 1);
}

TEST(the_permutation_visits_every_row_once) {
  for (const int64_t rows : {1, 2, 3, 64, 1000, 4181}) {
    std::set<int64_t> seen;
    for (int64_t position = 0; position < rows; ++position) seen.insert(RowPermutation::over(rows).row_at(position));
    assert_true(std::ssize(seen) == rows && *seen.rbegin() == rows - 1);
  }
}

TEST(stages_cover_the_rows_in_whole_tiles) {
  for (const int64_t rows : {int64_t{1}, int64_t{129}, int64_t{1'000'000}, RowPermutation::kMostRows}) {
    for (const int64_t queries : {1, 10'000}) {
      for (const int64_t k : {1, 100, 5000}) {
        for (const GpuFilter filter : {GpuFilter::fp16, GpuFilter::exact_tiles}) {
          const auto [ends, capacity, cutoff_threads, refining_threads] = plan_stages(filter, rows, queries, k);
          assert_true(ends.back() == rows && ends.size() <= 14);
          assert_true((filter == GpuFilter::fp16 ? capacity : ends[0]) >= std::min(k, rows));
          for (size_t i = 0; i + 1 < ends.size(); ++i) assert_true(ends[i] % kTileRows == 0 && ends[i] < ends[i + 1]);
        }
        assert_int_equal(plan_stages(GpuFilter::none, rows, queries, k).ends.size(), 1);
      }
    }
  }
}

TEST(a_guess_seldom_leaves_fewer_than_k_rows) {
  assert_int_equal(guessed_rank(10'000, 10, 1000), 154);
  for (const int64_t k : {1, 10, 100, 10'000}) {
    assert_int_equal(guessed_rank(k, 1000, 1000), k);
    for (const int64_t seen : {1, 10, 100, 500, 900}) {
      // A guess fails if so many of the k - 1 nearest rows are among those seen.
      const double share = static_cast<double>(seen) / 1000;
      double chance = 0;
      const auto others = static_cast<double>(k - 1);
      for (int64_t count = guessed_rank(k, seen, 1000); count < k; ++count) {
        const auto hits = static_cast<double>(count);
        chance += std::exp(std::lgamma(others + 1) - std::lgamma(hits + 1) - std::lgamma(others - hits + 1) +
                           hits * std::log(share) + (others - hits) * std::log1p(-share));
      }
      assert_true(chance < 3e-7);
    }
  }
}

TEST(plans_keep_within_the_budget) {
  const IndexedRows indexed{{nullptr, 1'000'000, 768, GPUALGO_FLOAT32}};
  const DevicePlan roomy = plan_device(indexed, int64_t{70} << 30);
  assert_true(roomy.shards == 1 && roomy.working_bytes <= 1 << 30);
  assert_true(queries_per_batch(GpuFilter::fp16, {1'000'000, 768, 10, roomy.working_bytes}) >= 10'000);
  assert_int_equal(queries_per_pass(GpuFilter::fp16, {1'000'000, 768, 10, roomy.working_bytes}, 10'000), 10'000);
  const IndexedRows bytes{{nullptr, 100'000'000, 128, GPUALGO_UINT8}};
  assert_int_equal(plan_device(bytes, bytes.values.bytes() / 10 * 11).shards, 1);
  const DevicePlan tight = plan_device(indexed, 1 << 30);
  assert_true(ceil_div(1'000'000, tight.shards) * 768 * 6 + tight.working_bytes <= 1 << 30);
  assert_true(plan_device({{nullptr, int64_t{1} << 33, 1, GPUALGO_FLOAT32}}, int64_t{1} << 40).shards > 4);
  assert_fails(capi::guarded([&] { plan_device(indexed, 1000); }), GPUALGO_OUT_OF_MEMORY, "needs");
  assert_fails(capi::guarded([] { queries_per_batch(GpuFilter::fp16, {1000, 8, 1000, 1000}); }), GPUALGO_OUT_OF_MEMORY,
               "needs");
}

TEST(a_second_try_has_more_room_within_the_budget) {
  for (const int64_t working_bytes : {128 << 20, 512 << 20}) {
    const Stages stages = plan_second_try(GpuFilter::fp16, {1'000'000, 128, 10, working_bytes}, 10'000, 1024).value();
    assert_in_range(stages.capacity, 10'000, 1'000'000 / kRowsPerSecondTryCandidate);
    assert_true(1024 * 8 * stages.capacity + 10'000 * 128 * 16 < working_bytes);
  }
  assert_false(plan_second_try(GpuFilter::fp16, {1'000'000, 128, 10, 64 << 20}, 10'000, 1024).has_value());
  assert_false(plan_second_try(GpuFilter::fp16, {100'000, 128, 10, 512 << 20}, 10'000, 1024).has_value());
  assert_false(plan_second_try(GpuFilter::fp16, {10'000'000, 128, 2000, 512 << 20}, 100, 100).has_value());
}

TEST(auto_starts_cuda_only_for_a_job_that_repays_it) {
  const testing::Context context = testing::make_context(GPUALGO_BACKEND_AUTO, 2);
  const testing::Model handle = testing::fit(context, make_data(Shape::uniform, 20'000, 32, 1));
  const IndexedModel& model = *static_cast<knn_model_t*>(handle)->model.segments()[0].all;
  const Job job(context);
  assert_false(gpu_should_win(job, model, 20'000, GPUALGO_MEMORY_HOST, false));
  assert_true(gpu_should_win(job, model, 20'000, GPUALGO_MEMORY_HOST, true));
  assert_true(gpu_should_win(job, model, 10'000'000, GPUALGO_MEMORY_HOST, false));
  assert_false(gpu_should_win(job, model, 1, GPUALGO_MEMORY_HOST, true));
  assert_true(gpu_should_win(job, model, 100, GPUALGO_MEMORY_DEVICE, false));
  // With few rows, what a query costs the CPU is mostly keeping its list.
  const testing::Model few = testing::fit(context, make_data(Shape::uniform, 5000, 11, 1));
  const testing::Context wide = testing::make_context(GPUALGO_BACKEND_AUTO, 16);
  assert_true(gpu_should_win(Job(wide), *static_cast<knn_model_t*>(few)->model.segments()[0].all, 5000,
                             GPUALGO_MEMORY_HOST, true));
  const testing::Model flat = testing::fit(context, make_data(Shape::uniform, 1'000'000, 2, 1));
  const IndexedModel& tree = *static_cast<knn_model_t*>(flat)->model.segments()[0].all;
  assert_true(gpu_should_win(job, tree, 100'000, GPUALGO_MEMORY_HOST, true));
  assert_false(gpu_should_win(job, tree, 100, GPUALGO_MEMORY_HOST, true));
  // The CPU would first have to fetch rows that are on a device.
  auto table = std::make_shared<Table>();
  table->values = Matrix({nullptr, 1'000'000, 2, GPUALGO_FLOAT32, GPUALGO_MEMORY_DEVICE}, std::shared_ptr<void>());
  assert_true(gpu_should_win(job, IndexedModel(job, table, {}, {}), 100, GPUALGO_MEMORY_HOST, true));
  const Data queries = make_data(Shape::uniform, 100, 32, 2);
  assert_int_equal(testing::search(context, handle, &queries, 1).report.backend, GPUALGO_BACKEND_CPU);
  assert_false(cuda_is_warm());
}
