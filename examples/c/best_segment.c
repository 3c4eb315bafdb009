/* Finds the stretch of a series that has the greatest sum. */
#include <gpualgo/mss.h>
#include <inttypes.h>
#include <stdio.h>

int main(void) {
  const int32_t values[] = {5, 10, -20, 15, -30, 4, 3, 6, 2};
  mss_result_t* result;
  mss_answer_t answer = GPUALGO_INIT(mss_answer_t);
  if (mss_solve(NULL, values, 9, GPUALGO_INT32, NULL, NULL, &result) != GPUALGO_OK) {
    fprintf(stderr, "%s\n", gpualgo_last_error());
    return 1;
  }
  mss_result_get_answer(result, 0, &answer);
  printf("sum %" PRId64 " from %" PRId64 " to %" PRId64 "\n", answer.sum, answer.longest_start, answer.longest_end);
  mss_result_destroy(result);
  return 0;
}
