// The calls that make or change a model.
#include "capi/ps/handles.hpp"
#include "capi/ps/names.hpp"
#include "ps/formats/formats.hpp"
#include "ps/model/spiking_rule.hpp"

using namespace gpualgo;
using namespace gpualgo::capi;

namespace {

ps::Charge charge_from(ps_charge_t charge, std::string_view name) {
  require_between(charge, PS_CHARGE_NEUTRAL, PS_CHARGE_MINUS, name);
  return static_cast<ps::Charge>(charge);
}

ps::ObjectId product_from(ps::Model& model, const char* text, std::string_view name) {
  return text != nullptr ? object_from(model.objects, text, name) : ps::kNoObject;
}

ps::ActiveRule left_side(ps::Model& model, ps::RuleKind kind, const char* label, ps_charge_t charge,
                         const char* trigger) {
  const ps::Charge before = charge_from(charge, "charge");
  return {.kind = kind,
          .charge = before,
          .new_charge = before,
          .label = intern(model.labels, label, "label"),
          .trigger = object_from(model.objects, trigger, "trigger")};
}

// Other kinds share some of the rules of active membranes, such as a tissue's division.
void add_rule(ps::Model& model, const ps::ActiveRule& rule) {
  const ps::GeneralForm general(rule);
  const ps::KindTraits& kind = traits_of(model.kind);
  if (const char* flaw = kind.find_flaw(general.rule())) fail(GPUALGO_INVALID_ARGUMENT, "{}", flaw);
  model.rules.push_back(kind.normal_form(general.rule()));
}

gpualgo_status_t add_one_product_rule(ps_model_t* model, ps::RuleKind kind, const char* label, ps_charge_t charge,
                                      const char* trigger, ps_charge_t new_charge, const char* product) {
  return guarded([&] {
    ps::Model& plain = required(model, "model").model;
    ps::ActiveRule rule = left_side(plain, kind, label, charge, trigger);
    rule.new_charge = charge_from(new_charge, "new_charge");
    rule.product = product_from(plain, product, "product");
    add_rule(plain, rule);
  });
}

}  // namespace

gpualgo_status_t ps_model_create(ps_model_t** out_model) {
  return guarded([&] {
    auto& slot = handle_slot(out_model, "out_model");
    slot = new ps_model;
  });
}

gpualgo_status_t ps_model_copy(const ps_model_t* model, ps_model_t** out_model) {
  return guarded([&] {
    auto& slot = handle_slot(out_model, "out_model");
    slot = new ps_model(required(model, "model"));
  });
}

gpualgo_status_t ps_model_set_kind(ps_model_t* model, ps_model_kind_t kind) {
  return guarded([&] {
    ps::Model& plain = required(model, "model").model;
    require_between(kind, PS_MODEL_KIND_ACTIVE_MEMBRANES, PS_MODEL_KIND_SPIKING, "kind");
    if (plain.kind == static_cast<ps::SystemKind>(kind)) return;
    if (plain.rules.size() > 0)
      fail(GPUALGO_INVALID_ARGUMENT, "the model has rules already, so its kind cannot change");
    if (kind == PS_MODEL_KIND_SPIKING) plain.objects.intern(ps::kSpike);
    plain.kind = static_cast<ps::SystemKind>(kind);
    plain.charge_rule =
        kind == PS_MODEL_KIND_ACTIVE_MEMBRANES ? ps::ChargeRule::latest_change : ps::ChargeRule::latest_rule;
    plain.alphabets = {};
    plain.dissolves_once = true;
    plain.rounds = 1;
    plain.network = {};
    for (ps::InitialMembrane& membrane : plain.membranes) membrane.environment = ps::kNoLabel;
  });
}

gpualgo_status_t ps_model_add_membrane(ps_model_t* model, int32_t parent, const char* label, ps_charge_t charge,
                                       int32_t* out_membrane) {
  return guarded([&] {
    ps::Model& plain = required(model, "model").model;
    const int64_t existing = std::ssize(plain.membranes);
    if (existing == 0 && parent != PS_NONE) {
      fail(GPUALGO_INVALID_ARGUMENT, "parent is {}, but the first membrane is the skin and takes PS_NONE", parent);
    }
    if (existing > 0) require_between(parent, 0, existing - 1, "parent");
    if (existing == INT32_MAX) fail(GPUALGO_LIMIT_EXCEEDED, "more than {} initial membranes", INT32_MAX);
    const ps::Charge checked = charge_from(charge, "charge");
    plain.membranes.push_back({parent, intern(plain.labels, label, "label"), checked});
    if (out_membrane != nullptr) *out_membrane = static_cast<int32_t>(existing);
  });
}

gpualgo_status_t ps_model_add_objects(ps_model_t* model, int32_t membrane, const char* const* objects,
                                      const int64_t* counts, int64_t size) {
  return guarded([&] {
    ps::Model& plain = required(model, "model").model;
    if (plain.membranes.empty()) fail(GPUALGO_INVALID_ARGUMENT, "the model has no membrane yet");
    require_between(membrane, 0, std::ssize(plain.membranes) - 1, "membrane");
    add(plain.membranes[static_cast<size_t>(membrane)].objects, multiset_from(plain.objects, objects, counts, size),
        plain.objects);
  });
}

gpualgo_status_t ps_model_add_input(const gpualgo_context_t* context, ps_model_t* model, const char* label,
                                    const char* multiset) {
  return run_job<Scope::local>(context, [&](const Job& job) {
    ps::add_input(job, required(model, "model").model, required_text(label, "label"),
                  required_text(multiset, "multiset"));
  });
}

gpualgo_status_t ps_model_add_rules(const gpualgo_context_t* context, ps_model_t* model, const char* rules) {
  return run_job<Scope::local>(context, [&](const Job& job) {
    ps::add_rules(job, required(model, "model").model, required_text(rules, "rules"));
  });
}

gpualgo_status_t ps_model_add_evolution(ps_model_t* model, const char* label, ps_charge_t charge, const char* trigger,
                                        ps_charge_t new_charge, const char* const* objects, const int64_t* counts,
                                        int64_t size) {
  return guarded([&] {
    ps::Model& plain = required(model, "model").model;
    ps::ActiveRule rule = left_side(plain, ps::RuleKind::evolution, label, charge, trigger);
    rule.new_charge = charge_from(new_charge, "new_charge");
    const ps::Multiset products = multiset_from(plain.objects, objects, counts, size);
    rule.products = products;
    add_rule(plain, rule);
  });
}

gpualgo_status_t ps_model_add_send_in(ps_model_t* model, const char* label, ps_charge_t charge, const char* trigger,
                                      ps_charge_t new_charge, const char* product) {
  return add_one_product_rule(model, ps::RuleKind::send_in, label, charge, trigger, new_charge, product);
}

gpualgo_status_t ps_model_add_send_out(ps_model_t* model, const char* label, ps_charge_t charge, const char* trigger,
                                       ps_charge_t new_charge, const char* product) {
  return add_one_product_rule(model, ps::RuleKind::send_out, label, charge, trigger, new_charge, product);
}

gpualgo_status_t ps_model_add_dissolution(ps_model_t* model, const char* label, ps_charge_t charge, const char* trigger,
                                          const char* product) {
  return add_one_product_rule(model, ps::RuleKind::dissolution, label, charge, trigger, charge, product);
}

gpualgo_status_t ps_model_add_division(ps_model_t* model, const char* label, ps_charge_t charge, const char* trigger,
                                       ps_charge_t new_charge, const char* product, ps_charge_t second_charge,
                                       const char* second_product) {
  return guarded([&] {
    ps::Model& plain = required(model, "model").model;
    ps::ActiveRule rule = left_side(plain, ps::RuleKind::division, label, charge, trigger);
    rule.new_charge = charge_from(new_charge, "new_charge");
    rule.product = product_from(plain, product, "product");
    rule.second_charge = charge_from(second_charge, "second_charge");
    rule.second_product = product_from(plain, second_product, "second_product");
    add_rule(plain, rule);
  });
}

gpualgo_status_t ps_model_set_charge_rule(ps_model_t* model, ps_charge_rule_t rule) {
  return guarded([&] {
    require_between(rule, PS_CHARGE_RULE_LATEST_CHANGE, PS_CHARGE_RULE_LATEST_RULE, "rule");
    required(model, "model").model.charge_rule = static_cast<ps::ChargeRule>(rule);
  });
}

gpualgo_status_t ps_model_set_rounds(ps_model_t* model, int32_t rounds) {
  return guarded([&] {
    ps::Model& plain = required(model, "model").model;
    if (plain.kind != ps::SystemKind::probabilistic) {
      fail(GPUALGO_INVALID_ARGUMENT, "only a probabilistic system has rounds, and this model is {}",
           traits_of(plain.kind).model_name);
    }
    require_between(rounds, 0, ps::kMostRounds, "rounds");
    plain.rounds = rounds;
  });
}
