#pragma once

#include <memory>

#include "ps/simulation.hpp"

struct ps_system {
  std::unique_ptr<gpualgo::ps::Simulation> simulation;
};
