#include "ps/support/fake_gpu.hpp"

#include <vector>

#include "capi/ps/handles.hpp"
#include "core/hardware/device.hpp"
#include "ps/backends/tiles/executor.hpp"

namespace testing {
namespace {

using gpualgo::Job;
using gpualgo::ps::ExecutorArray;
using gpualgo::ps::HostBudget;
using gpualgo::ps::TileExecutor;

FakeGpu* current = nullptr;

void count_call(bool allocates) {
  using enum FakeGpu::Fault;
  const bool is_due =
      current->calls++ >= current->failing_call && (current->fault != full_once || !current->has_failed);
  if (!is_due || (current->fault != broken && !allocates)) return;
  current->has_failed = true;
  throw gpualgo::DeviceFailure(current->fault == broken ? GPUALGO_DEVICE_ERROR : GPUALGO_OUT_OF_MEMORY,
                               "the fake GPU gave out");
}

class FakeExecutor final : public TileExecutor {
 public:
  FakeExecutor()
      : TileExecutor({.word_granule = 8,
                      .least_tiles = gpualgo::ps::kSlabTiles,
                      .reserve_factor = 0,
                      .scratch_words_on_chip = 4096,
                      .most_direct_rows = 2}) {}

  int64_t available(const Job& job) override { return cpu(false).available(job); }
  ExecutorArray<void> allocate_bytes(const Job& job, int64_t bytes) override {
    return cpu(true).allocate_bytes(job, bytes);
  }
  void copy_in(const Job& job, void* target, const void* host, int64_t bytes) override {
    cpu(false).copy_in(job, target, host, bytes);
  }
  void copy_out(const Job& job, void* host, const void* source, int64_t bytes) override {
    cpu(false).copy_out(job, host, source, bytes);
  }
  void clear(const Job& job, void* target, int64_t bytes) override { cpu(false).clear(job, target, bytes); }
  void exclusive_scan(const Job& job, int64_t* values, int64_t count) override {
    cpu(false).exclusive_scan(job, values, count);
  }
  void wait(const Job& job) override { cpu(false).wait(job); }
  int32_t workers_for(const Job& job, int64_t tasks, int64_t cost) override {
    return cpu_->workers_for(job, tasks, cost);
  }
  void launch(const Job& job, const gpualgo::ps::Kernel& kernel, const gpualgo::ps::Launch& launch,
              int64_t cost) override {
    std::vector<uint32_t> on_chip(launch.scratch == nullptr ? launch.workers * launch.scratch_words : 0);
    gpualgo::ps::Launch with_scratch = launch;
    if (!on_chip.empty()) with_scratch.scratch = on_chip.data();
    cpu(false).launch(job, kernel, with_scratch, cost);
  }
  // Like a real one, it takes a copy of the program.
  void run_directly(const Job& job, const gpualgo::ps::RunKernel& kernel, const gpualgo::ps::Launch& plan,
                    const gpualgo::ps::DirectRun& run) override {
    const std::vector<std::byte> inputs(run.inputs.begin(), run.inputs.end());
    launch(job, kernel.with_inputs_moved(run.inputs.data(), inputs.data()), plan, 1);
    copy_out(job, run.fetched.data(), run.results, std::ssize(run.fetched));
    if (kernel.schedule.late_gates > 0) ++current->runs_with_late_gates;
  }

 private:
  TileExecutor& cpu(bool allocates) {
    count_call(allocates);
    return *cpu_;
  }

  HostBudget memory_;  // Its own, like a real one's.
  std::unique_ptr<TileExecutor> cpu_ = gpualgo::ps::make_cpu_executor(memory_);
};

constexpr gpualgo::ps::GpuAccess kAccess{[] { return current->is_warm; }, [](const Job&) { return true; },
                                         [](const Job&, HostBudget&) -> std::unique_ptr<TileExecutor> {
                                           count_call(true);
                                           return std::make_unique<FakeExecutor>();
                                         }};

}  // namespace

System start_with(FakeGpu& gpu, const gpualgo_context_t* context, const ps_model_t* model,
                  const ps_options_t& options) {
  current = &gpu;
  System system;
  *system.out() =
      new ps_system{std::make_unique<gpualgo::ps::Simulation>(Job(context), model->model, options, kAccess)};
  return system;
}

}  // namespace testing
