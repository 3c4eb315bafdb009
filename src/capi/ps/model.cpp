// Loading, reading back and saving a model. model_builder.cpp has the calls that change one.
#include <memory>

#include "capi/ps/handles.hpp"
#include "core/io/atomic_file.hpp"
#include "ps/formats/formats.hpp"

using namespace gpualgo;
using namespace gpualgo::capi;

namespace {

void require_format(ps_format_t format, ps_format_t lowest) {
  require_between(format, lowest, PS_FORMAT_BINARY, "format");
}

ps_load_options_t checked_options(const ps_load_options_t* given, ps_includes_t default_includes) {
  ps_load_options_t options = read_options(given, "options");
  require_format(options.format, PS_FORMAT_AUTO);
  require_between(options.includes, PS_INCLUDES_DEFAULT, PS_INCLUDES_OFF, "options->includes");
  if (options.includes == PS_INCLUDES_DEFAULT) options.includes = default_includes;
  return options;
}

void require_number(int64_t number, int64_t count, std::string_view name) {
  if (number < 0 || number >= count) {
    fail(GPUALGO_INVALID_ARGUMENT, "there is no {} {}: the model has {}", name, number, count);
  }
}

ps::RuleId rule_number(const ps_model_t* model, int64_t rule) {
  require_number(rule, required(model, "model").model.rules.size(), "rule");
  return static_cast<ps::RuleId>(rule);
}

// A rule with several objects on its left keeps only its label, its charges and its source.
ps::ActiveRule rule_of(const ps_model_t* model, int64_t rule) {
  const ps::RuleId number = rule_number(model, rule);
  const ps::GeneralRule general = model->model.rules[number];
  if (model->model.kind == ps::SystemKind::active_membranes || general.second) return compile_active_rule(general);
  return {.charge = general.left.charge,
          .new_charge = general.right.value_or(general.left).charge,
          .label = general.left.label,
          .source = general.source};
}

ps_rule_kind_t kind_of(ps::SystemKind system, const ps::GeneralRule& rule, ps::RuleKind kind) {
  if (system == ps::SystemKind::probabilistic) return rule.children.empty() ? PS_RULE_SKELETON : PS_RULE_MOVE;
  if (system == ps::SystemKind::spiking) {
    return rule.right && !rule.right->objects.empty() ? PS_RULE_FIRING : PS_RULE_FORGETTING;
  }
  if (system == ps::SystemKind::active_membranes) return static_cast<ps_rule_kind_t>(kind);
  if (kind == ps::RuleKind::division) {
    return system == ps::SystemKind::tissue_separation ? PS_RULE_SEPARATION : PS_RULE_DIVISION;
  }
  if (is_tissue(system)) return PS_RULE_EXCHANGE;
  return system == ps::SystemKind::transition ? PS_RULE_TRANSITION : PS_RULE_TRANSPORT;
}

const ps::InitialMembrane& membrane_of(const ps_model_t* model, int32_t membrane) {
  require_number(membrane, std::ssize(required(model, "model").model.membranes), "membrane");
  return model->model.membranes[static_cast<size_t>(membrane)];
}

void copy_terms(ps::TermSpan terms, int32_t* out_objects, int64_t* out_counts, int64_t capacity, int64_t* out_size) {
  const auto objects = required_span(out_objects, capacity, "out_objects");
  const auto counts = required_span(out_counts, capacity, "out_counts");
  required(out_size, "out_size") = std::ssize(terms);
  for (size_t i = 0; i < std::min(terms.size(), objects.size()); ++i) {
    objects[i] = terms[i].object;
    counts[i] = ps::saturated(terms[i].count);
  }
}

}  // namespace

gpualgo_status_t ps_model_load(const gpualgo_context_t* context, const char* path, const ps_load_options_t* options,
                               ps_model_t** out_model) {
  return make_handle<Scope::local>(context, out_model, "out_model", [&](const Job& job) {
    const ps_load_options_t given = checked_options(options, PS_INCLUDES_ON);
    Input input = Input::open(job, required_text(path, "path"));
    return ps_model{ps::read_model(input, given)};
  });
}

gpualgo_status_t ps_model_parse(const gpualgo_context_t* context, const void* bytes, int64_t size,
                                const ps_load_options_t* options, ps_model_t** out_model) {
  return make_handle<Scope::local>(context, out_model, "out_model", [&](const Job& job) {
    const ps_load_options_t given = checked_options(options, PS_INCLUDES_OFF);
    const auto text = required_span(static_cast<const char*>(bytes), size, "bytes");
    Input input = Input::memory(job, {text.data(), text.size()}, given.name != nullptr ? given.name : "<memory>");
    return ps_model{ps::read_model(input, given)};
  });
}

void ps_model_destroy(ps_model_t* model) { delete model; }

gpualgo_status_t ps_model_get_info(const ps_model_t* model, ps_model_info_t* info) {
  return guarded([&] {
    const ps::Model& plain = required(model, "model").model;
    write_struct(info,
                 {.objects = plain.objects.size(),
                  .labels = plain.labels.size(),
                  .membranes = std::ssize(plain.membranes),
                  .rules = plain.rules.size()},
                 "info");
  });
}

gpualgo_status_t ps_model_equals(const ps_model_t* model, const ps_model_t* other, int32_t* out_equal) {
  return guarded([&] {
    required(out_equal, "out_equal") =
        are_equal(required(model, "model").model, required(other, "other").model) ? 1 : 0;
  });
}

gpualgo_status_t ps_model_get_kind(const ps_model_t* model, ps_model_kind_t* out_kind) {
  return guarded(
      [&] { required(out_kind, "out_kind") = static_cast<ps_model_kind_t>(required(model, "model").model.kind); });
}

gpualgo_status_t ps_model_get_charge_rule(const ps_model_t* model, ps_charge_rule_t* out_rule) {
  return guarded([&] {
    const bool any_rule = required(model, "model").model.charge_rule == ps::ChargeRule::latest_rule;
    required(out_rule, "out_rule") = any_rule ? PS_CHARGE_RULE_LATEST_RULE : PS_CHARGE_RULE_LATEST_CHANGE;
  });
}

const char* ps_model_included_file(const ps_model_t* model, int32_t file) {
  return model != nullptr ? name_in(model->model.included_files, file) : nullptr;
}

const char* ps_model_object_name(const ps_model_t* model, int32_t object) {
  return model != nullptr ? name_in(model->model.objects, object) : nullptr;
}

const char* ps_model_label_name(const ps_model_t* model, int32_t label) {
  return model != nullptr ? name_in(model->model.labels, label) : nullptr;
}

int32_t ps_model_find_object(const ps_model_t* model, const char* name) {
  return model != nullptr && name != nullptr ? model->model.objects.find(name).value_or(PS_NONE) : PS_NONE;
}

int32_t ps_model_find_label(const ps_model_t* model, const char* name) {
  return model != nullptr && name != nullptr ? model->model.labels.find(name).value_or(PS_NONE) : PS_NONE;
}

gpualgo_status_t ps_model_get_membrane(const ps_model_t* model, int32_t membrane, ps_initial_membrane_t* info) {
  return guarded([&] {
    const ps::InitialMembrane& found = membrane_of(model, membrane);
    write_struct(info, {.parent = found.parent, .label = found.label, .charge = static_cast<ps_charge_t>(found.charge)},
                 "info");
  });
}

gpualgo_status_t ps_model_get_objects(const ps_model_t* model, int32_t membrane, int32_t* out_objects,
                                      int64_t* out_counts, int64_t capacity, int64_t* out_size) {
  return guarded(
      [&] { copy_terms(membrane_of(model, membrane).objects, out_objects, out_counts, capacity, out_size); });
}

gpualgo_status_t ps_model_get_rule(const ps_model_t* model, int64_t rule, ps_rule_t* info) {
  return guarded([&] {
    const ps::ActiveRule found = rule_of(model, rule);
    write_struct(info,
                 {.kind = kind_of(model->model.kind, model->model.rules[rule_number(model, rule)], found.kind),
                  .label = found.label,
                  .charge = static_cast<ps_charge_t>(found.charge),
                  .trigger = found.trigger,
                  .new_charge = static_cast<ps_charge_t>(found.new_charge),
                  .product = found.product,
                  .second_charge = static_cast<ps_charge_t>(found.second_charge),
                  .second_product = found.second_product,
                  .file = name_in(model->model.files, found.source.file),
                  .line = found.source.line},
                 "info");
  });
}

gpualgo_status_t ps_model_get_products(const ps_model_t* model, int64_t rule, int32_t* out_objects, int64_t* out_counts,
                                       int64_t capacity, int64_t* out_size) {
  return guarded([&] { copy_terms(rule_of(model, rule).products, out_objects, out_counts, capacity, out_size); });
}

gpualgo_status_t ps_model_get_rule_text(const ps_model_t* model, int64_t rule, char* out_text, int64_t capacity,
                                        int64_t* out_size) {
  return guarded([&] {
    const ps::RuleId number = rule_number(model, rule);
    const auto room = required_span(out_text, capacity, "out_text");
    const std::string text = describe_rule(model->model, number);
    required(out_size, "out_size") = std::ssize(text);
    if (!room.empty()) room[text.copy(room.data(), room.size() - 1)] = '\0';
  });
}

gpualgo_status_t ps_model_save(const gpualgo_context_t* context, const ps_model_t* model, const char* path,
                               ps_format_t format) {
  return run_job<Scope::local>(context, [&](const Job& job) {
    require_format(format, PS_FORMAT_AUTO);
    required_text(path, "path");
    if (format == PS_FORMAT_AUTO) format = ps::format_of_path(path);
    if (format == PS_FORMAT_AUTO) fail(GPUALGO_INVALID_ARGUMENT, "{}: the name must end in .pli, .xml or .bin", path);
    const std::string bytes = ps::write_model(job, required(model, "model").model, format);
    AtomicFile file(path);
    file.write(bytes);
    file.commit();
  });
}

gpualgo_status_t ps_model_serialize(const gpualgo_context_t* context, const ps_model_t* model, ps_format_t format,
                                    void* out_bytes, int64_t capacity, int64_t* out_size) {
  return run_job<Scope::local>(context, [&](const Job& job) {
    require_format(format, PS_FORMAT_PLINGUA);
    const auto room = required_span(static_cast<char*>(out_bytes), capacity, "out_bytes");
    int64_t& size = required(out_size, "out_size");
    const std::string bytes = ps::write_model(job, required(model, "model").model, format);
    size = std::ssize(bytes);
    if (room.empty()) return;
    require_between(capacity, size, kInt64Max, "capacity");
    std::ranges::copy(bytes, room.begin());
  });
}
