#include "ps/backends/tiles/plane_table.hpp"

#include <algorithm>
#include <utility>

#include "ps/backends/tiles/staging.hpp"
#include "ps/tuning.hpp"

namespace gpualgo::ps {
namespace {

std::vector<uint32_t> uses_of(const GateProgram& program) {
  std::vector<uint32_t> uses(program.gates.size());
  const auto use = [&](Bit bit) {
    if (const int64_t gate = gate_number(bit, program.planes); gate >= 0) ++uses[gate];
  };
  for (const Gate& gate : program.gates) {
    if (is_random(gate)) continue;
    use(gate.condition);
    use(gate.then);
    use(gate.otherwise);
  }
  for (const Bit bit : program.kept) use(bit);
  for (const CountQuery& query : program.counted) {
    use(query.bit);
    use(query.within);
  }
  return uses;
}

size_t argument_bytes(const GateProgram& program) {
  constexpr size_t kPadding = 12 * LaunchArguments::kCacheLine;
  return kPadding + program.gates.size() * (sizeof(Gate) + sizeof(uint32_t) + sizeof(ScheduledGate)) +
         program.kept.size() * (sizeof(Bit) + sizeof(ValueSet)) +
         program.counted.size() * (sizeof(CountQuery) + sizeof(int64_t));
}

}  // namespace

PlaneTable::PlaneTable(const Job& job, TilePool& pool, int64_t slots, int32_t planes)
    : pool_(&pool),
      slots_(slots),
      table_(std::make_unique<TilePool::Table>(job, pool, slots, planes)),
      checked_planes_(planes) {}

PlaneTable::PlaneTable(const Job& job, const PlaneTable& source, int64_t slots, int32_t planes)
    : PlaneTable(job, *source.pool_, slots, planes) {
  staged_runs_ = source.staged_runs_;
  checked_planes_ = source.checked_planes_;
}

// A plane that a late gate makes may be constant without the host knowing. Each sum would add such a plane to its
// number, so a program runs whole now and then, and as soon as the planes have grown.
bool PlaneTable::may_stage(const GateProgram& program) const {
  const auto gates = static_cast<int32_t>(program.gates.size());
  return !program.kept.empty() && (gates >= kLeastLateGates || program.counted.empty()) &&
         staged_runs_ < kMostStagedRuns && std::ssize(program.kept) <= checked_planes_ + checked_planes_ / 8 + 8 &&
         pool_->suits_direct_run(view(), gates) && !suits_a_chain(program);
}

PlaneTable::Run PlaneTable::run(const Job& job, const GateProgram& program) const {
  if (!may_stage(program)) return launch(job, program, 0);
  const StagedProgram stages = staged(program);
  Run result = launch(job, stages.program, stages.late_gates);
  if (stages.late_gates > 0) {
    result.kept->staged_runs_ = staged_runs_ + 1;
    result.kept->checked_planes_ = checked_planes_;
  }
  return result;
}

PlaneTable::Run PlaneTable::launch(const Job& job, const GateProgram& program, int32_t late_gates) const {
  TilePool& pool = *pool_;
  const TableView& in = view();
  Run result;
  if (!program.kept.empty()) result.kept.emplace(job, pool, slots_, static_cast<int32_t>(program.kept.size()));
  const auto gate_count = static_cast<int32_t>(program.gates.size());
  const bool is_direct = pool.suits_direct_run(in, gate_count) && pool.make_room_for_direct_run(job, in, gate_count);
  if (!is_direct) late_gates = 0;
  const Schedule schedule = pool.executor().traits().is_gpu ? schedule_for_gpu(program, late_gates) : Schedule();

  LaunchArguments arguments(argument_bytes(program));
  const auto counts = arguments.reserve<int64_t>(program.counted.size());
  const auto value_sets = arguments.reserve<ValueSet>(program.kept.size());
  const auto gates = arguments.add<Gate>(program.gates);
  const auto uses = arguments.add<uint32_t>(uses_of(program));
  const auto order = arguments.add<ScheduledGate>(schedule.order);
  const auto links = arguments.add<Link>(schedule.links);
  const auto inputs = arguments.add<Bit>(schedule.inputs);
  const auto kept = arguments.add<Bit>(program.kept);
  const auto counted = arguments.add<CountQuery>(program.counted);
  is_direct ? arguments.make_room_for_results(job, pool) : arguments.send(job, pool);

  const RunKernel kernel{.in = in,
                         .out = result.kept ? result.kept->view() : TableView{},
                         .gates = arguments.input(gates),
                         .uses = arguments.input(uses),
                         .schedule = {.order = arguments.input(order),
                                      .links = arguments.input(links),
                                      .inputs = arguments.input(inputs),
                                      .waves = schedule.waves,
                                      .input_count = static_cast<int32_t>(schedule.inputs.size()),
                                      .slots = schedule.slots,
                                      .late_gates = late_gates},
                         .gate_count = gate_count,
                         .kept = arguments.input(kept),
                         .value_sets = arguments.sent(value_sets),
                         .counted = arguments.input(counted),
                         .counts = arguments.sent(counts),
                         .query_count = static_cast<int32_t>(program.counted.size())};
  if (is_direct) {
    pool.run_directly(job, kernel, arguments);
  } else {
    pool.run(job, kernel, in.rows, 1 + gate_count + 2 * int64_t{kernel.query_count} + in.planes / 32, arguments);
  }

  const std::vector<int64_t> members = arguments.fetched(counts);
  result.counts.assign(members.begin(), members.end());
  result.value_sets = arguments.fetched(value_sets);
  if (!kernel.is_awaited()) std::ranges::fill(result.value_sets, kSomeSet | kSomeClear);
  return result;
}

}  // namespace gpualgo::ps
