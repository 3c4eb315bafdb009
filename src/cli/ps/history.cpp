#include "ps/history.hpp"

#include <new>

#include "output.hpp"
#include "plot.hpp"
#include "ps/contents.hpp"

namespace cli {

gpualgo_status_t History::record(RunContext& context, ps_system_t* system, int64_t max_steps, bool with_rules) {
  struct Recording {
    std::vector<Step>& steps;
    bool with_rules;
    bool is_out_of_memory = false;
  } recording{steps_, with_rules};
  const auto keep = [](void* user, const ps_step_t* step) noexcept -> int32_t {
    auto& into = *static_cast<Recording*>(user);
    const int64_t count = into.with_rules ? step->rule_count : 0;
    try {
      into.steps.push_back({step->step,
                            step->membranes,
                            step->objects,
                            {step->rules, step->rules + count},
                            {step->applications, step->applications + count}});
    } catch (const std::bad_alloc&) {
      into.is_out_of_memory = true;
    }
    return into.is_out_of_memory ? 1 : 0;
  };
  const gpualgo_status_t status = ps_system_trace(context, system, max_steps, keep, &recording);
  if (recording.is_out_of_memory) throw std::bad_alloc();
  return status;
}

void History::write(Json& json, const ps_model_t* model) const {
  json.begin_array();
  for (const Step& step : steps_) {
    json.begin_object().field("step", step.number).field("membranes", step.membranes).field("objects", step.objects);
    json.key("rules").begin_array();
    for (size_t i = 0; i < step.rules.size(); ++i) {
      write_rule(json.begin_object(), model, step.rules[i]);
      json.field("applications", step.applications[i]).end_object();
    }
    json.end_array().end_object();
  }
  json.end_array();
}

void History::describe(const ps_model_t* model, const std::function<void(const std::string& line)>& emit) const {
  for (const Step& step : steps_) {
    emit(formatted("step {}: {} membranes, {:.0f} objects", step.number, step.membranes, step.objects));
    for (size_t i = 0; i < step.rules.size(); ++i) {
      emit(formatted("{:>12} x {}", step.applications[i], describe_rule(model, step.rules[i])));
    }
  }
}

void History::plot(const std::string& path) const {
  Plot plot{.title = "Size after each step", .x_label = "step", .y_label = "count", .logarithmic_y = true};
  plot.lines = {{"membranes"}, {"objects"}};
  for (const Step& step : steps_) {
    plot.lines[0].points.push_back({static_cast<double>(step.number), static_cast<double>(step.membranes)});
    if (step.objects > 0) plot.lines[1].points.push_back({static_cast<double>(step.number), step.objects});
  }
  save_plots(path, {plot});
}

}  // namespace cli
