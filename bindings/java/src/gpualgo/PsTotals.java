package gpualgo;

import java.util.Arrays;
import java.util.List;
import java.util.stream.IntStream;

/**
 * A table of totals, in the order of step, environment, label and object. Since 1.1.
 *
 * <p>A total is the count of an object, summed over the membranes that share a label and an environment. A total that
 * is 0 in every run has no row, except that under {@code watch} or {@code sums} a total with a row at any step has one
 * at every step. The table holds no native memory, and its columns are returned without a copy.
 */
public final class PsTotals {
  /**
   * One total at one step.
   *
   * @param environment null outside a probabilistic system's environments
   * @param label null for a sum, and for the objects that the skin has sent out
   * @param deviation the sample's standard deviation; 0 for one run
   */
  public record Row(long step, String environment, String label, String object, double mean, double deviation) {}

  private final Info info;
  private final PsModel.Tally tally;
  private final long[] steps;
  private final String[] environments;
  private final String[] labels;
  private final String[] objects;
  private final double[] means;
  private final double[] deviations;

  /** Copies native totals, which are freed when the call ends. */
  PsTotals(Call call, Pointer totals) {
    call.atClose(() -> Native.ps_totals_destroy(totals));
    var size = new ps_totals_info_t(call);
    Native.ps_totals_get_info(totals, size);
    info = Info.of(size);
    var outcomes = new ps_tally_t(call);
    Native.ps_totals_get_tally(totals, outcomes);
    tally = PsModel.Tally.of(outcomes);

    long rows = info.rows();
    Pointer outSteps = call.output(rows, Long.BYTES);
    Pointer outLabels = call.output(rows, Integer.BYTES);
    Pointer outEnvironments = call.output(rows, Integer.BYTES);
    Pointer outObjects = call.output(rows, Integer.BYTES);
    Pointer outMeans = call.output(rows, Double.BYTES);
    Pointer outDeviations = call.output(rows, Double.BYTES);
    Native.ps_totals_get_rows(totals, outSteps, outLabels, outEnvironments, outObjects, outMeans, outDeviations, rows);
    List<String> names = PsParts.texts(name -> Native.ps_totals_name(totals, name));
    steps = outSteps.longs(rows);
    environments = named(outEnvironments.ints(rows), names);
    labels = named(outLabels.ints(rows), names);
    objects = named(outObjects.ints(rows), names);
    means = outMeans.doubles(rows);
    deviations = outDeviations.doubles(rows);
  }

  private static String[] named(int[] numbers, List<String> names) {
    return Arrays.stream(numbers)
        .mapToObj(name -> name == Native.PS_NONE ? null : names.get(name))
        .toArray(String[] ::new);
  }

  public Info info() { return info; }

  /** The outcomes of the runs. */
  public PsModel.Tally tally() { return tally; }

  /** A new list of the rows. */
  public List<Row> rows() {
    return IntStream.range(0, steps.length)
        .mapToObj(i -> new Row(steps[i], environments[i], labels[i], objects[i], means[i], deviations[i]))
        .toList();
  }

  public long[] steps() { return steps; }

  public String[] environments() { return environments; }

  public String[] labels() { return labels; }

  public String[] objects() { return objects; }

  public double[] means() { return means; }

  public double[] deviations() { return deviations; }

  // Generated from the C headers: Info.
}
