// Exported functions that fail on every rank or on none.
#pragma once

#include <memory>
#include <string_view>

#include "capi/guard.hpp"
#include "core/ranks.hpp"

namespace gpualgo::capi {

// Who first looks for a cancellation. A simulation does so itself, since it records why it stopped.
enum class FirstPoll { on_entry, by_body };

template <FirstPoll kFirstPoll = FirstPoll::on_entry, class Body>
gpualgo_status_t guarded_collective(const gpualgo_context_t* context, Body&& body) noexcept {
  return guarded([&] {
    const Job job(context);
    collectively(job, [&] {
      if constexpr (kFirstPoll == FirstPoll::on_entry) job.poll();
      body(job);
    });
  });
}

// The same for a body that returns a handle's contents, which the caller gets only if all ranks succeed.
template <FirstPoll kFirstPoll = FirstPoll::on_entry, class Handle, class Body>
gpualgo_status_t make_handle(const gpualgo_context_t* context, Handle** out, std::string_view name,
                             Body&& body) noexcept {
  std::unique_ptr<Handle> made;
  if (out != nullptr) *out = nullptr;
  const gpualgo_status_t status = guarded_collective<kFirstPoll>(context, [&](const Job& job) {
    required(out, name);
    made = std::make_unique<Handle>(body(job));
  });
  if (status == GPUALGO_OK) *out = made.release();
  return status;
}

}  // namespace gpualgo::capi
