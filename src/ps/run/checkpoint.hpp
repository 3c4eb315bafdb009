// Checkpoints: a model, its options and its computation so far, in a form that every back end can resume.
#pragma once

#include <memory>
#include <string>
#include <string_view>

#include "ps/run/simulation.hpp"

namespace gpualgo::ps {

// The checkpoint of an ensemble, which study/ensemble_checkpoint.hpp writes, starts with these bytes.
inline constexpr std::string_view kEnsembleSignature = "GPUALGOE";

// Both are collective.
void save_checkpoint(const Job& job, const Simulation& simulation, const std::string& path);
std::unique_ptr<Simulation> load_checkpoint(const Job& job, const std::string& path);

}  // namespace gpualgo::ps
