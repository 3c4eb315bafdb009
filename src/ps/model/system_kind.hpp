// The kinds of P system, and what readers and writers need to know of each. compile() picks the semantics of each.
#pragma once

#include <cstdint>
#include <span>
#include <string>
#include <string_view>

#include "ps/model/rule.hpp"

namespace gpualgo::ps {

struct Model;

// Checkpoints store these numbers.
enum class SystemKind : uint8_t {
  active_membranes = 0,
  tissue_division = 1,
  tissue_separation = 2,
  transition = 3,
  symport_antiport = 4,
  infinite_environment = 5,  // Symport/antiport with division, in an environment with unlimited objects.
  probabilistic = 6,
  spiking = 7,
};

// Whether the membranes never change. Such a system runs on arrays of 64-bit counts, and always chooses at random.
constexpr bool has_fixed_structure(SystemKind kind) {
  return kind == SystemKind::probabilistic || kind == SystemKind::spiking;
}

constexpr bool is_tissue(SystemKind kind) {
  return kind == SystemKind::tissue_division || kind == SystemKind::tissue_separation;
}

// Whether membrane 0 is the environment, and not the skin. Its objects in the model are then the unlimited ones, and
// its objects in a configuration are the counted ones.
constexpr bool root_is_environment(SystemKind kind) {
  return is_tissue(kind) || kind == SystemKind::infinite_environment || kind == SystemKind::spiking;
}

inline constexpr std::string_view kActiveModelName = "membrane_division";

struct KindTraits {
  SystemKind kind;
  std::string_view model_name;     // As in pLinguaCore's `@model<...>`.
  std::string_view version5_name;  // As in P-Lingua 5. Empty if it has none.
  std::string_view version5_file;  // The file in which P-Lingua 5 defines the kind.
  // Why the rule is not one of this kind, as a sentence for the user; null if it is.
  const char* (*find_flaw)(const GeneralRule& rule);
  // One spelling for all the ways of writing a valid rule. Models hold rules in this form.
  GeneralRule (*normal_form)(GeneralRule rule);
  // The rule as one P-Lingua statement, without the semicolon.
  std::string (*describe)(const Model& model, const GeneralRule& rule);
};

// In the order of SystemKind.
std::span<const KindTraits> system_kinds();

inline const KindTraits& traits_of(SystemKind kind) { return system_kinds()[static_cast<size_t>(kind)]; }

}  // namespace gpualgo::ps
