import gpualgo.Mss;
import gpualgo.MssResult;
import gpualgo.Values;

/** Finds the stretch of a series that has the greatest sum. */
class BestSegment {
  public static void main(String[] args) {
    try (MssResult result = Mss.solve(Values.of(5, 10, -20, 15, -30, 4, 3, 6, 2))) {
      MssResult.Answer answer = result.answer();
      System.out.println("sum " + answer.sum() + " from " + answer.longest().start() + " to " + answer.longest().end());
    }
  }
}
