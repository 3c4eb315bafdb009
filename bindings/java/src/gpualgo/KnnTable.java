package gpualgo;

import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import java.util.function.BiFunction;
import java.util.stream.LongStream;

/** Rows read from a CSV, ARFF or .npy file or a file of vectors, with their labels and names. */
public final class KnnTable extends NativeObject {
  private KnnTable(Pointer slot, Context context) { super(slot.asPointer(), Native::knn_table_destroy, context); }

  /** Reads training rows that are labelled with classes. */
  public static KnnTable read(Path file) { return read(Context.DEFAULT, file, new KnnReadOptions()); }

  public static KnnTable read(Context context, Path file, KnnReadOptions options) {
    try (Call call = new Call()) {
      Pointer slot = call.word();
      Native.knn_table_read(call.context(context), call.text(file), options.toNative(call), slot);
      return new KnnTable(slot, context);
    }
  }

  /** Reads a table from a file's contents in memory. */
  public static KnnTable parse(Context context, byte[] contents, KnnReadOptions options) {
    try (Call call = new Call()) {
      Pointer slot = call.word();
      Native.knn_table_parse(call.context(context), call.copy(contents), contents.length, options.toNative(call), slot);
      return new KnnTable(slot, context);
    }
  }

  public Info info() {
    try (Call call = new Call()) {
      var info = new knn_table_info_t(call);
      Native.knn_table_get_info(call.read(this), info);
      return Info.of(info);
    }
  }

  /** The rows as queries or test rows, without a copy. They can be used while this table is open. */
  public KnnRows rows() { return new KnnRows(this::nativeRows); }

  /** A copy of the features, row after row. Nominal values are whole numbers, and those to be imputed are NaN. */
  public double[] values() {
    try (Call call = new Call()) {
      knn_rows_t rows = nativeRows(call);
      long count = rows.getCount() * rows.getWidth();
      if (rows.getType() == Native.GPUALGO_FLOAT64) return rows.getValues().doubles(count);
      double[] wide = new double[Pointer.length(count)];
      if (rows.getType() == Native.GPUALGO_FLOAT32) {
        float[] floats = rows.getValues().floats(count);
        Arrays.setAll(wide, i -> floats[i]);
      } else if (rows.getType() == Native.GPUALGO_FLOAT16) {
        short[] halves = rows.getValues().shorts(count);
        Arrays.setAll(wide, i -> fromFloat16(halves[i]));
      } else {
        byte[] bytes = rows.getValues().bytes(count);
        int mask = rows.getType() == Native.GPUALGO_UINT8 ? 0xff : -1;
        Arrays.setAll(wide, i -> bytes[i] & mask);
      }
      return wide;
    }
  }

  // Float.float16ToFloat() needs Java 20. A table of float16 holds only finite values.
  private static double fromFloat16(short bits) {
    int exponent = bits >> 10 & 31;
    double size = Math.scalb((double) (bits & 1023) + (exponent > 0 ? 1024 : 0), Math.max(exponent, 1) - 25);
    return bits < 0 ? -size : size;
  }

  /** Each row's position in {@link #classNames()}; empty if the labels are not classes. */
  public int[] classes() {
    try (Call call = new Call()) {
      knn_rows_t rows = nativeRows(call);
      return rows.getClasses().address() == 0 ? new int[0] : rows.getClasses().ints(rows.getCount());
    }
  }

  /** Each row's target; empty if the labels are not targets. */
  public double[] targets() {
    try (Call call = new Call()) {
      knn_rows_t rows = nativeRows(call);
      return rows.getTargets().address() == 0 ? new double[0] : rows.getTargets().doubles(rows.getCount());
    }
  }

  /** The file's row number, counted from 0, of each row that was dropped for a missing value. */
  public long[] droppedRows() {
    try (Call call = new Call()) {
      long count = info().droppedRows;
      Pointer rows = call.output(count, Long.BYTES);
      Native.knn_table_get_dropped_rows(call.read(this), rows);
      return rows.longs(count);
    }
  }

  /**
   * The file's row number, counted from 0, of each row that was kept. Row i of a search's results is row {@code
   * fileRows()[i]} of the file. Since 1.1.
   */
  public long[] fileRows() {
    try (Call call = new Call()) {
      long count = info().rows;
      Pointer rows = call.output(count, Long.BYTES);
      Native.knn_table_get_file_rows(call.read(this), rows);
      return rows.longs(count);
    }
  }

  public List<String> classNames() { return names(this, info().classes, Native::knn_table_class_name); }

  /** The name of each feature, or null for a feature without a name. */
  public List<String> featureNames() { return names(this, info().features, Native::knn_table_feature_name); }

  /** The name of each row from the id column, or nulls if there is none. Since 1.1. */
  public List<String> rowNames() { return names(this, info().rows, Native::knn_table_row_name); }

  /** The title of the label's column, or null. */
  public String labelName() {
    try (Call call = new Call()) {
      return Native.knn_table_label_name(call.read(this)).text();
    }
  }

  /** The titles of the columns that were left out. A column without a title gives null. */
  public List<String> skippedNames() { return names(this, info().skippedColumns(), Native::knn_table_skipped_name); }

  static List<String> names(NativeObject owner, long count, BiFunction<Pointer, Long, Pointer> nameOf) {
    try (Call call = new Call()) {
      Pointer handle = call.read(owner);
      return LongStream.range(0, count).mapToObj(index -> nameOf.apply(handle, index).text()).toList();
    }
  }

  private knn_rows_t nativeRows(Call call) {
    var rows = new knn_rows_t(call);
    Native.knn_table_get_rows(call.read(this), rows);
    return rows;
  }

  // Generated from the C headers: Labels and Info.
}
