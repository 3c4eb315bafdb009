// Models to and from files.
#pragma once

#include <array>
#include <functional>
#include <string>
#include <string_view>

#include "core/io/input.hpp"
#include "gpualgo/ps_model.h"
#include "ps/model/active_rule.hpp"

namespace gpualgo::ps {

// The caller has replaced PS_INCLUDES_DEFAULT by what it means for this input.
Model read_model(Input& input, const ps_load_options_t& options);
std::string write_model(const Job& job, const Model& model, ps_format_t format);

// The format that the extension names, or PS_FORMAT_AUTO if it names none.
ps_format_t format_of_path(std::string_view path);

// Adds a multiset in P-Lingua's notation to every membrane with the label, or on failure to none.
void add_input(const Job& job, Model& model, std::string_view label, std::string_view multiset);

// Adds rules in P-Lingua's notation, with ranges if need be, or on failure none.
void add_rules(const Job& job, Model& model, std::string_view statements);

// ---- What each format provides to the functions above ----

inline constexpr std::string_view kBinaryHeader = "\xAF\x12\xFA\x11";
// The root of an XML file has this attribute, with this value, if ChargeRule::latest_rule would change its meaning.
inline constexpr const char* kChargeRuleAttribute = "charge_rule";
inline constexpr std::string_view kLatestChange = "latest_change";
// The root has this attribute, with the value false, unless Model::dissolves_once.
inline constexpr const char* kDissolvesOnceAttribute = "dissolves_once";
// The elements that hold Model::alphabets.
inline constexpr std::array<const char*, 2> kAlphabetElements{"first_alphabet", "second_alphabet"};

Model read_binary(Input& input);
Model read_xml(Input& input);
Model read_plingua(Input& input, const ps_load_options_t& options);
Multiset read_plingua_multiset(const Job& job, std::string_view text, Names& objects);

std::string write_binary(const Job& job, const Model& model);
std::string write_xml(const Job& job, const Model& model);
std::string write_plingua(const Job& job, const Model& model);

// ---- What the formats share ----

// Whether an option that is text is set.
inline bool is_given(const char* text) { return text != nullptr && *text != '\0'; }

// Names the models that are supported, as the end of a message that refuses another.
std::string supported_models();

// The kind of P system that `@model<name>` stands for. Refuses any other name, and lists those that are supported.
SystemKind kind_named(const Place& place, std::string_view name);

// `what` completes "the format cannot hold ...".
[[noreturn]] void refuse_to_write(std::string_view format, std::string_view what);
[[noreturn]] void refuse_to_write(std::string_view format, std::string_view what, const Model& model, RuleId rule);

// pLinguaCore's formats imply ChargeRule::latest_rule. That changes the meaning of an evolution rule that keeps the
// charge, if another rule for the same label and charge changes it.
struct OverruledRules {
  bool exist = false;
  // The first such rule that follows a change in the source, and so would win under the policy `first`.
  RuleId first_to_win = kNoRule;
};
OverruledRules find_overruled_rules(const Model& model);

// Calls `enter` before a membrane's children and `leave` after them, without recursion.
using MembraneVisitor = std::function<void(const InitialMembrane&, int64_t depth)>;
void walk_membranes(const Model& model, const MembraneVisitor& enter, const MembraneVisitor& leave);

}  // namespace gpualgo::ps
