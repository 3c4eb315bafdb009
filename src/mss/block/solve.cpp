#include "mss/block/solve.hpp"

#include <algorithm>

#include "core/device.hpp"
#include "mss/slice.hpp"

namespace gpualgo::mss {
namespace {

// Whether a GPU would finish first for values on the host. Asks the driver only if it could.
bool device_pays(const Job& job, const Values& values, const BandLayout& layout) {
  constexpr double kStepsPerThreadSecond = 1.5e10;  // Measured for int32 with AVX-512.
  constexpr double kDeviceStepsPerSecond = 2.5e12;  // And on an H100.
  constexpr double kSecondsPerCall = 5e-4;
  const double start_seconds = cuda_is_warm() ? kSecondsPerCall : kCudaStartSeconds;
  const auto pairs = [](int64_t size) { return static_cast<double>(size) * static_cast<double>(size + 1) / 2; };
  const double steps = pairs(layout.outer.size) * pairs(layout.across.size) * static_cast<double>(layout.along.size);
  const double device_seconds =
      start_seconds + static_cast<double>(values.bytes()) / kBytesCopiedPerSecond + steps / kDeviceStepsPerSecond;
  // A thin array has too few bands to fill a GPU.
  const bool fills_device = pairs(layout.outer.size) * pairs(layout.across.size) > 1e5;
  return fills_device && device_seconds < steps / kStepsPerThreadSecond / job.threads() && device_count() > 0;
}

}  // namespace

BandLayout::BandLayout(const Shape& shape, int64_t panel_edges) {
  std::array<Axis, 3> axes{{{0, shape[0], shape[1] * shape[2]}, {1, shape[1], shape[2]}, {2, shape[2], 1}}};
  std::ranges::sort(axes, {}, [](const Axis& axis) { return std::pair(axis.size, axis.index); });
  outer = axes[0];
  across = axes[1];
  along = axes[2];
  width = std::min(panel_edges, across.size + 1);
  panels = ceil_div(across.size + 1, width);
}

mss_block_t solve_block(const Job& job, const Values& values, const Shape& shape, const Request& request) {
  const Stopwatch stopwatch;
  if (values.count == 0) fail(GPUALGO_BAD_INPUT, "{}the array is empty", request.source);
  const BandLayout layout(shape, 1);
  const bool upload = job.backend() == GPUALGO_BACKEND_AUTO && device_pays(job, values, layout);
  const Engine engine = choose_engine(job, upload ? GPUALGO_MEMORY_DEVICE : values.memory);
  const Reachable reachable(job, engine.backend, values);
  BlockProblem problem{reachable.values(), shape};
  Encoding& encoding = problem.values.encoding;

  const Peak peak = open_slice(engine, problem.values)->peak();
  encoding.scale = is_floating(values.type) ? request.scale_for(peak, values.count) : request.encoding().scale;
  // An int64 may have been rounded down on its way to a double.
  const Wide largest = is_floating(values.type) ? Wide{encoding.units(peak.magnitude)}
                                                : static_cast<Wide>(peak.magnitude * (1 + 0x1p-52));
  problem.bounds = {largest * (values.count / layout.along.size), largest * values.count};

  Block best;
  if (engine.backend == GPUALGO_BACKEND_REFERENCE) {
    best = best_block_by_reference(job, problem);
  } else if (engine.backend == GPUALGO_BACKEND_CPU) {
    best = best_block_on_cpu(job, problem);
  } else if constexpr (kCudaBuilt) {
    best = best_block_on_cuda(job, problem);
  }
  const auto& [layers, rows, columns] = best.sides;
  return {.sum = request.narrowed(best.sum),
          .front = layers.start,
          .back = layers.end,
          .top = rows.start,
          .bottom = rows.end,
          .left = columns.start,
          .right = columns.end,
          .layers = shape[0],
          .rows = shape[1],
          .columns = shape[2],
          .scale = encoding.scale,
          .seconds = stopwatch.seconds(),
          .backend = engine.backend,
          .dimensions = shape[0] > 1 ? 3 : 2};
}

}  // namespace gpualgo::mss
