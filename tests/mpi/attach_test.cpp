// gpualgo/mpi.h inside a program that owns MPI. It runs on five ranks, and the tests run in the order written.
#include <mpi.h>
// After <mpi.h>, for gpualgo_mpi_attach().
#include <gpualgo/mpi.h>
#include <gpualgo/mss.h>

#include "support/testing.hpp"

using namespace testing;

namespace {

int world_rank() {
  int rank = 0;
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  return rank;
}

Context attached(MPI_Comm communicator) {
  const Context context = make_context();
  assert_ok(gpualgo_mpi_attach(context, communicator));
  return context;
}

gpualgo_status_t sum_of_ranks(const gpualgo_context_t* context, int64_t count, int64_t& sum) {
  const int32_t value = world_rank();
  Owned<mss_result_t, mss_result_destroy> result;
  const gpualgo_status_t status = mss_solve(context, &value, count, GPUALGO_INT32, nullptr, nullptr, result.out());
  auto answer = GPUALGO_INIT(mss_answer_t);
  if (status == GPUALGO_OK) assert_ok(mss_result_get_answer(result, 0, &answer));
  sum = answer.sum;
  return status;
}

}  // namespace

TEST(mpi_must_be_running) {
  assert_fails(gpualgo_mpi_attach_handle(make_context(), 0), GPUALGO_INVALID_ARGUMENT, "MPI is not running");
  assert_fails(gpualgo_mpi_join_world(nullptr, nullptr), GPUALGO_INVALID_ARGUMENT, "context is NULL");
  assert_int_equal(MPI_Init(nullptr, nullptr), MPI_SUCCESS);
  assert_fails(gpualgo_mpi_join_world(make_context(), nullptr), GPUALGO_INVALID_ARGUMENT, "started already");
}

TEST(wrong_arguments_get_a_status_on_every_rank) {
  const Context context = make_context();
  assert_fails(gpualgo_mpi_attach(context, MPI_COMM_NULL), GPUALGO_INVALID_ARGUMENT, "communicator");
  for (const int64_t handle : {int64_t{-1}, int64_t{12345}, INT64_MAX}) {
    assert_fails(gpualgo_mpi_attach_handle(context, handle), GPUALGO_INVALID_ARGUMENT, "communicator");
  }
  const bool is_faulty = world_rank() == 3;
  assert_fails(gpualgo_mpi_attach(is_faulty ? nullptr : static_cast<gpualgo_context_t*>(context), MPI_COMM_WORLD),
               GPUALGO_INVALID_ARGUMENT, is_faulty ? "context is NULL" : "another rank");
}

TEST(each_communicator_is_a_job_of_its_own) {
  MPI_Comm half = MPI_COMM_NULL;
  MPI_Comm_split(MPI_COMM_WORLD, world_rank() % 2, 0, &half);
  const Context context = attached(half);
  MPI_Comm_free(&half);
  int64_t sum = 0;
  assert_ok(sum_of_ranks(context, 1, sum));
  assert_int_equal(sum, world_rank() % 2 == 0 ? 0 + 2 + 4 : 1 + 3);
}

TEST(one_ranks_failure_is_everyones_and_the_job_goes_on) {
  const Context context = attached(MPI_COMM_WORLD);
  int64_t sum = 0;
  assert_fails(sum_of_ranks(context, world_rank() == 2 ? -1 : 1, sum), GPUALGO_INVALID_ARGUMENT, "(on rank 2)");

  // Rank 4 fails in work of its own while the others have gone on to the next collective call.
  const gpualgo_status_t status = world_rank() == 4 ? GPUALGO_IO_ERROR : sum_of_ranks(context, 1, sum);
  const std::string message = world_rank() == 4 ? "the disk is gone" : gpualgo_last_error();
  assert_fails(gpualgo_context_agree(context, status, message.c_str()), GPUALGO_IO_ERROR,
               "the disk is gone (on rank 4)");
  assert_ok(sum_of_ranks(context, 1, sum));
  assert_int_equal(sum, 10);
}

TEST(a_context_may_outlive_mpi) {
  Context context = attached(MPI_COMM_WORLD);
  assert_int_equal(MPI_Finalize(), MPI_SUCCESS);
  context = make_context();
  assert_fails(gpualgo_mpi_attach_handle(context, 0), GPUALGO_INVALID_ARGUMENT, "MPI is not running");
}
