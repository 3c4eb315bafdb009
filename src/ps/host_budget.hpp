// The host memory of one simulation. Its tree and its stores draw on the same limit.
#pragma once

#include <cstdint>
#include <utility>

#include "core/arithmetic.hpp"
#include "core/job.hpp"

namespace gpualgo::ps {

class HostBudget {
 public:
  // A part of the budget, returned on destruction.
  class Share {
   public:
    explicit Share(HostBudget& budget) : budget_(budget) {}
    Share(const Share&) = delete;
    Share& operator=(const Share&) = delete;
    ~Share() { budget_.held_ -= bytes_; }

    void resize(const Job& job, int64_t bytes) {
      if (bytes > bytes_) budget_.require(job, bytes - bytes_);
      budget_.held_ += bytes - std::exchange(bytes_, bytes);
    }

   private:
    HostBudget& budget_;
    int64_t bytes_ = 0;
  };

  int64_t held() const { return held_; }
  int64_t available(const Job& job) const { return job.memory_limit() - held_; }
  void require(const Job& job, int64_t more) const {
    job.require_memory(saturating_sum(held_, more), "the simulation");
  }

 private:
  int64_t held_ = 0;
};

}  // namespace gpualgo::ps
