package gpualgo;

import java.util.function.Function;

/**
 * Rows of floating-point or byte features, with or without a label for each. A {@link KnnTable} has them from a file.
 */
public final class KnnRows {
  /** As queries or test rows: the model's own rows, each searched among the others. */
  public static final KnnRows LEAVE_ONE_OUT = new KnnRows(call -> null);

  private final Function<Call, knn_rows_t> describe;

  KnnRows(Function<Call, knn_rows_t> describe) { this.describe = describe; }

  /** Rows from flat values: row after row, each of {@code width} values. */
  public static KnnRows of(Values values, int width) {
    if (width <= 0 || values.count() % width != 0) {
      throw new IllegalArgumentException(values.count() + " values are not whole rows of " + width);
    }
    return new KnnRows(call -> {
      var rows = new knn_rows_t(call);
      rows.setValues(values.address(call));
      rows.setCount(values.count() / width);
      rows.setWidth(width);
      rows.setType(values.type().code());
      rows.setMemory(values.memory());
      return rows;
    });
  }

  /** Rows from one array for each row. The arrays must have one length. */
  public static KnnRows of(double[]... rows) {
    int width = rows.length == 0 ? 0 : rows[0].length;
    double[] flat = new double[Pointer.length((long) rows.length * width)];
    for (int i = 0; i < rows.length; ++i) {
      if (rows[i].length != width) throw new IllegalArgumentException("row " + i + " is not as long as row 0");
      System.arraycopy(rows[i], 0, flat, i * width, width);
    }
    return of(Values.of(flat), width);
  }

  /** The same rows with a class, counted from 0, for each. */
  public KnnRows withClasses(int... classes) {
    return new KnnRows(call -> {
      knn_rows_t rows = expecting(call, classes.length);
      rows.setClasses(call.copy(classes));
      return rows;
    });
  }

  /** The same rows with a number to predict for each. */
  public KnnRows withTargets(double... targets) {
    return new KnnRows(call -> {
      knn_rows_t rows = expecting(call, targets.length);
      rows.setTargets(call.copy(targets));
      return rows;
    });
  }

  knn_rows_t toNative(Call call) { return describe.apply(call); }

  private knn_rows_t expecting(Call call, int labels) {
    knn_rows_t rows = toNative(call);
    if (rows == null || rows.getCount() != labels) {
      throw new IllegalArgumentException("there are " + labels + " labels, which is not one for each row");
    }
    return rows;
  }
}
