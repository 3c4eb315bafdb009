// What the P system handles hold, for the C functions that take more than one kind.
#pragma once

#include "gpualgo/ps_model.h"
#include "ps/model.hpp"

struct ps_model {
  gpualgo::ps::Model model;
};
