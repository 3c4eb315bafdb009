import gpualgo.KnnModel;
import gpualgo.KnnRows;
import java.util.Locale;

/** Finds the three points nearest to (1, 1), and lets them vote on its class. */
class Neighbors {
  public static void main(String[] args) {
    double[][] points = {{0, 0}, {1, 2}, {4, 5}, {5, 5}, {6, 4}};
    KnnRows query = KnnRows.of(new double[] {1, 1});
    try (KnnModel model = KnnModel.fit(KnnRows.of(points).withClasses(0, 0, 1, 1, 1))) {
      KnnModel.Neighbors nearest = model.search(query, 3);
      for (int i = 0; i < 3; ++i) {
        System.out.printf(Locale.ROOT, "row %d at %.3f%n", nearest.rows()[i], nearest.distances()[i]);
      }
      System.out.println("class " + model.classify(query, 3)[0]);
    }
  }
}
