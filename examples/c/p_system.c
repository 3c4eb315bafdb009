/* Runs a P system and prints what it sent out: p_system ../models/queens.pli */
#include <gpualgo/ps.h>
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>

static void check(gpualgo_status_t status) {
  if (status == GPUALGO_OK) return;
  fprintf(stderr, "%s\n", gpualgo_last_error());
  exit(1);
}

int main(int argc, char** argv) {
  ps_model_t* model;
  ps_system_t* system;
  ps_summary_t summary = GPUALGO_INIT(ps_summary_t);
  if (argc != 2) {
    fprintf(stderr, "usage: p_system MODEL\n");
    return 2;
  }

  check(ps_model_load(NULL, argv[1], NULL, &model));
  check(ps_system_create(NULL, model, NULL, &system));
  check(ps_system_run(NULL, system, PS_UNTIL_HALTED));
  check(ps_system_get_summary(system, &summary));
  printf("%" PRId64 " steps, %" PRId64 " membranes at the peak, %" PRId64 " left\n", summary.steps,
         summary.peak_membranes, summary.membranes);

  int32_t* objects = calloc((size_t)summary.environment_size, sizeof *objects);
  int64_t* counts = calloc((size_t)summary.environment_size, sizeof *counts);
  check(ps_system_get_environment(system, objects, counts, summary.environment_size));
  for (int64_t i = 0; i < summary.environment_size; ++i) {
    printf("%s: %" PRId64 "\n", ps_model_object_name(model, objects[i]), counts[i]);
  }

  free(objects);
  free(counts);
  ps_system_destroy(system);
  ps_model_destroy(model);
  return 0;
}
