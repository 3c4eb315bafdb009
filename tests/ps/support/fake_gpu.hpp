// A GPU for `auto` that is really the CPU. It computes right answers, and fails when a test says so.
#pragma once

#include <cstdint>

#include "ps/support/systems.hpp"

namespace testing {

// There is one at a time. Starting it, allocating, copying, launching and waiting each count as a call.
struct FakeGpu {
  enum class Fault {
    full_once,  // The chosen call finds no memory, and the others work.
    full,       // From that call on, no allocation works.
    broken,     // From that call on, nothing works.
  };

  bool is_warm = true;
  Fault fault = Fault::broken;
  int64_t failing_call = INT64_MAX;  // Counted from 0.
  int64_t calls = 0;
  bool has_failed = false;
  int64_t runs_with_late_gates = 0;
};

// A system on `auto` that uses `gpu`, which must outlive it. It takes the GPU from 2^17 members, or from `spread_from`
// once the trial of diagrams is over.
System start_with(FakeGpu& gpu, const gpualgo_context_t* context, const ps_model_t* model, const ps_options_t& options);

}  // namespace testing
