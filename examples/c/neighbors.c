/* Finds the three points nearest to (1, 1), and lets them vote on its class. */
#include <gpualgo/knn.h>
#include <inttypes.h>
#include <stdio.h>

int main(void) {
  const double points[] = {0, 0, 1, 2, 4, 5, 5, 5, 6, 4};
  const int32_t classes[] = {0, 0, 1, 1, 1};
  const double point[] = {1, 1};

  knn_rows_t training = GPUALGO_INIT(knn_rows_t);
  training.type = GPUALGO_FLOAT64;
  training.width = 2;
  knn_rows_t query = training;
  training.values = points;
  training.classes = classes;
  training.count = 5;
  query.values = point;
  query.count = 1;

  knn_model_t* model = NULL;
  int64_t rows[3];
  double distances[3];
  int32_t winner;
  if (knn_model_fit(NULL, &training, NULL, &model) != GPUALGO_OK ||
      knn_model_search(NULL, model, &query, 3, NULL, rows, distances, NULL) != GPUALGO_OK ||
      knn_model_classify(NULL, model, &query, 3, NULL, &winner, NULL, NULL) != GPUALGO_OK) {
    fprintf(stderr, "%s\n", gpualgo_last_error());
    knn_model_destroy(model);
    return 1;
  }
  for (int i = 0; i < 3; ++i) printf("row %" PRId64 " at %.3f\n", rows[i], distances[i]);
  printf("class %" PRId32 "\n", winner);
  knn_model_destroy(model);
  return 0;
}
