#include "ps/semantics/compiled_model.hpp"

#include <utility>

#include "core/io/text.hpp"
#include "ps/model/model_flaw.hpp"
#include "ps/semantics/active/active_stepper.hpp"
#include "ps/semantics/cooperative/cooperative_stepper.hpp"
#include "ps/semantics/probabilistic/probabilistic_system.hpp"
#include "ps/semantics/spiking/spiking_system.hpp"

namespace gpualgo::ps {

CompiledModel::CompiledModel(Model model) : model_(std::move(model)), answers_(model_.objects.size(), PS_ANSWER_NONE) {
  for (ObjectId object = 0; object < model_.objects.size(); ++object) {
    if (equal_ignoring_case(model_.objects[object], "yes")) answers_[object] = PS_ANSWER_YES;
    if (equal_ignoring_case(model_.objects[object], "no")) answers_[object] = PS_ANSWER_NO;
  }
}

std::shared_ptr<CompiledModel> compile(const Job& job, Model model) {
  if (model.membranes.empty()) fail(GPUALGO_INVALID_ARGUMENT, "the model has no membranes");
  require_no_flaw(model);
  if (model.kind == SystemKind::active_membranes) return compile_active_membranes(std::move(model));
  if (has_fixed_structure(model.kind) && job.backend() == GPUALGO_BACKEND_SYMBOLIC) {
    fail(GPUALGO_UNSUPPORTED, "the back end symbolic cannot run the model {}; use auto, cpu or cuda",
         traits_of(model.kind).model_name);
  }
  if (model.kind == SystemKind::probabilistic) return std::make_shared<ProbabilisticSystem>(job, std::move(model));
  if (model.kind == SystemKind::spiking) return std::make_shared<SpikingSystem>(job, std::move(model));
  return compile_cooperative_rules(std::move(model));
}

}  // namespace gpualgo::ps
