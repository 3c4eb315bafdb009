#include "ps/semantics/fixed/fixed_system.hpp"

#include <algorithm>
#include <utility>

#include "ps/model/probabilistic_rule.hpp"
#include "ps/semantics/fixed/fixed_stepper.hpp"
#include "ps/tuning.hpp"

namespace gpualgo::ps {

std::span<const RunStatus> ReferenceRun::advance(const Job& /*job*/, int64_t last_step, const StepLog& log) {
  for (; status.steps < last_step && !is_halted(); ++status.steps) {
    if (status.competition_step == 0 && find_conflict().exists()) status.competition_step = status.steps + 1;
    try {
      step(log);
    } catch (const Error&) {
      status.end = RunEnd::failed;
      return {&status, 1};
    }
  }
  status.end = is_halted() ? RunEnd::halted : RunEnd::paused;
  return {&status, 1};
}

FixedSystem::FixedSystem(const Job& job, Model source)
    : CompiledModel(std::move(source)), initial_(initial_configuration(model())) {
  job.poll();
  const std::vector<LabelId> environments = environments_of(model());
  const std::vector<int32_t> order = configuration_order(model().membranes);
  for (const Cohort& cohort : initial_.cohorts) {
    const auto parent = static_cast<int32_t>(cohort.parent == kNoParent ? std::ssize(order) : cohort.parent);
    for (int64_t member = cohort.members.begin; member < cohort.members.end; ++member) {
      membranes_.push_back({model().membranes[order[member]].label, environments[order[member]], parent});
    }
  }
}

std::unique_ptr<Stepper> FixedSystem::make_stepper(const StepperSetting& setting) const {
  return make_fixed_stepper(*this, setting);
}

bool FixedSystem::fits(const Configuration& configuration) const {
  return std::ranges::equal(configuration.cohorts, initial_.cohorts, [](const Cohort& one, const Cohort& other) {
    return one.label == other.label && one.parent == other.parent && one.members.end == other.members.end &&
           !one.population;
  });
}

bool FixedSystem::can_answer() const {
  const Slots& all = slots();
  return std::any_of(all.objects.begin() + all.starts[all.outside()], all.objects.end(),
                     [&](ObjectId object) { return answer_of(object) != PS_ANSWER_NONE; });
}

RunState FixedSystem::state_of(const Configuration& configuration, int64_t steps) const {
  const Slots& all = slots();
  RunState state{std::vector<int64_t>(all.size()), configuration.membranes.charges, configuration.delayed, steps};
  for (int64_t membrane = 0; membrane < configuration.membranes.size(); ++membrane) {
    for (const Term& term : configuration.membranes.objects(membrane)) {
      if (term.count > kInt64Max) {
        fail(GPUALGO_OVERFLOW, "the count of {} passes 2^63 - 1", excerpt(model().objects[term.object]));
      }
      if (const auto slot = all.find(membrane, term.object)) state.counts[*slot] = static_cast<int64_t>(term.count);
    }
  }
  return state;
}

int64_t FixedSystem::steps_at_once(gpualgo_backend_t backend) const {
  const int64_t work = backend == GPUALGO_BACKEND_CUDA ? kWorkAtOnceOnGpu : kWorkAtOnce;
  return std::clamp(work / std::max<int64_t>(size(), 1), kFewestStepsAtOnce, kMostStepsAtOnce);
}

}  // namespace gpualgo::ps
