#include "core/parallel.hpp"

#include <omp.h>

#include <algorithm>
#include <atomic>
#include <exception>
#include <mutex>

namespace gpualgo::detail {

void run_tasks(const Job& job, int workers, int64_t tasks, TaskFunction function, const void* body) {
  const int team = static_cast<int>(std::min<int64_t>(workers, tasks));
  if (team <= 1) {
    for (int64_t task = 0; task < tasks; ++task) {
      job.poll();
      function(body, task, 0);
    }
    return;
  }

  std::atomic<int64_t> next = 0;
  std::mutex failure_mutex;
  std::exception_ptr failure;
  int64_t failed_task = tasks;
#pragma omp parallel num_threads(team)
  for (int64_t task = next++; task < tasks; task = next++) {
    try {
      job.poll();
      function(body, task, omp_get_thread_num());
    } catch (...) {
      next = tasks;
      const std::lock_guard lock(failure_mutex);
      if (task < failed_task) {
        failed_task = task;
        failure = std::current_exception();
      }
    }
  }
  if (failure) std::rethrow_exception(failure);
}

}  // namespace gpualgo::detail
