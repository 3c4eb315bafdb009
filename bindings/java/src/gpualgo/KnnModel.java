package gpualgo;

import java.nio.file.Path;
import java.util.Arrays;
import java.util.BitSet;
import java.util.List;

/**
 * Training rows, ready for exact nearest-neighbour search, classification and regression. A model never changes, so
 * threads may share it. Neighbours are ordered by distance, then by row, and tables of results are row-major.
 * Results name a row by its id, which is its row number when fitted, and stays when other rows are added or removed.
 */
public final class KnnModel extends NativeObject {
  private static final int HOST = Native.GPUALGO_MEMORY_HOST;

  /** {@code k} rows and distances for each query, nearest first. */
  public record Neighbors(int k, long[] rows, double[] distances, Report report) {}

  /**
   * The neighbours of query i are those from {@code offsets[i]} up to {@code offsets[i + 1]}, nearest first.
   * Since 1.1.
   */
  public record Lists(long[] offsets, long[] rows, double[] distances, Report report) {}

  /** A class for each query, and if asked for, each query's share of the vote for each class. */
  public record Classification(int[] classes, double[] probabilities, Report report) {}

  /** The weighted mean of the neighbours' targets, for each query. */
  public record Regression(double[] values, Report report) {}

  private KnnModel(Pointer slot, Context context) { super(slot.asPointer(), Native::knn_model_destroy, context); }

  /** Makes a model from a copy of the rows, with Euclidean distances and no scaling. */
  public static KnnModel fit(KnnRows rows) { return fit(Context.DEFAULT, rows, new KnnFitOptions()); }

  public static KnnModel fit(Context context, KnnRows rows, Metric metric, Scaling scaling) {
    return fit(context, rows, new KnnFitOptions().metric(metric).scaling(scaling));
  }

  /** Makes a model with any of the options. Since 1.1. */
  public static KnnModel fit(Context context, KnnRows rows, KnnFitOptions options) {
    try (Call call = new Call()) {
      Pointer slot = call.word();
      Native.knn_model_fit(call.context(context), rows.toNative(call), options.toNative(call), slot);
      return new KnnModel(slot, context);
    }
  }

  /**
   * Makes a model that keeps the table's names and nominal features, and shares the table's rows. The table may be
   * closed afterwards.
   */
  public static KnnModel fit(KnnTable table) { return fit(table.context(), table, new KnnFitOptions()); }

  public static KnnModel fit(Context context, KnnTable table, Metric metric, Scaling scaling) {
    return fit(context, table, new KnnFitOptions().metric(metric).scaling(scaling));
  }

  /** Makes a model with any of the options. Since 1.1. */
  public static KnnModel fit(Context context, KnnTable table, KnnFitOptions options) {
    try (Call call = new Call()) {
      Pointer slot = call.word();
      Native.knn_model_fit_table(call.context(context), call.read(table), options.toNative(call), slot);
      return new KnnModel(slot, context);
    }
  }

  /** Reads what {@link #save} wrote. */
  public static KnnModel load(Context context, Path file) {
    try (Call call = new Call()) {
      Pointer slot = call.word();
      Native.knn_model_load(call.context(context), call.text(file), slot);
      return new KnnModel(slot, context);
    }
  }

  /** Reads a model from the contents of its file in memory. */
  public static KnnModel parse(Context context, byte[] contents) {
    try (Call call = new Call()) {
      Pointer slot = call.word();
      Native.knn_model_parse(call.context(context), call.copy(contents), contents.length, slot);
      return new KnnModel(slot, context);
    }
  }

  /** Writes the model to a file. An old file is replaced only once the new one is complete. */
  public void save(Path file) {
    try (Call call = new Call()) {
      Native.knn_model_save(call.context(context()), call.read(this), call.text(file));
    }
  }

  /** The contents that {@link #save} would write, which {@link #parse} reads. Since 1.1. */
  public byte[] toBytes() {
    try (Call call = new Call()) {
      Pointer context = call.context(context());
      Pointer model = call.read(this);
      return call.bytesFrom((out, room, size) -> Native.knn_model_serialize(context, model, out, room, size));
    }
  }

  public Info info() {
    try (Call call = new Call()) {
      var info = new knn_model_info_t(call);
      Native.knn_model_get_info(call.read(this), info);
      return Info.of(info);
    }
  }

  /** The name of each class. The names are null unless the model was fitted to a table. */
  public List<String> classNames() { return KnnTable.names(this, info().classes, Native::knn_model_class_name); }

  public List<String> featureNames() { return KnnTable.names(this, info().features, Native::knn_model_feature_name); }

  /** The id of each row, in rising order. Since 1.1. */
  public long[] ids() {
    try (Call call = new Call()) {
      long count = info().rows;
      Pointer ids = call.output(count, Long.BYTES);
      Native.knn_model_get_ids(call.read(this), ids);
      return ids.longs(count);
    }
  }

  /** The name of the row with this id, or null. Names come from a table's id column. Since 1.1. */
  public String rowName(long id) {
    try (Call call = new Call()) {
      return Native.knn_model_row_name(call.read(this), id).text();
    }
  }

  /**
   * A new model with these rows too, which get the ids from {@code info().nextId()} on. This model stays as it is, and
   * the two share rows and indexes. Scaling is not learnt again. Since 1.1.
   */
  public KnnModel add(KnnRows rows) {
    return changed((call, context, model, slot) -> Native.knn_model_add(context, model, rows.toNative(call), slot));
  }

  /** A new model with the rows of a table that was read for this model. Since 1.1. */
  public KnnModel add(KnnTable table) {
    return changed((call, context, model, slot) -> Native.knn_model_add_table(context, model, call.read(table), slot));
  }

  /** A new model without the rows that have these ids. Since 1.1. */
  public KnnModel remove(long... ids) {
    return changed(
        (call, context, model, slot) -> Native.knn_model_remove(context, model, call.copy(ids), ids.length, slot));
  }

  /** A new model without the rows that have these names. Since 1.1. */
  public KnnModel removeNamed(String... names) {
    return changed((call, context, model, slot) -> {
      Native.knn_model_remove_named(context, model, call.texts(List.of(names)), names.length, slot);
    });
  }

  /** A new model without the rows that a text file lists, by name or else by id. Since 1.1. */
  public KnnModel removeListed(Path file) {
    return changed(
        (call, context, model, slot) -> Native.knn_model_remove_listed(context, model, call.text(file), slot));
  }

  /** A new model of only the rows whose ids are in the set. Since 1.1. */
  public KnnModel select(BitSet ids) {
    long bits = info().nextId();
    byte[] bitmap = Arrays.copyOf(ids.toByteArray(), Pointer.length((bits + 7) / 8));
    return changed(
        (call, context, model, slot) -> Native.knn_model_select(context, model, call.copy(bitmap), bits, slot));
  }

  /** A new model of only the rows with this text in an attribute column, the id column or the classes. Since 1.1. */
  public KnnModel selectWhere(String column, String value) {
    return changed((call, context, model, slot) -> {
      Native.knn_model_select_where(context, model, call.text(column), call.text(value), slot);
    });
  }

  /** Searches a file of vectors, such as .bvecs, a shard at a time. The file may be larger than memory. Since 1.1. */
  public static Neighbors searchFile(
      Context context, Path file, KnnReadOptions.Format format, Metric metric, KnnRows queries, int k) {
    try (Call call = new Call()) {
      knn_rows_t given = queries.toNative(call);
      long count = given != null ? given.getCount() : 0;
      Pointer rows = call.output(count, k, Long.BYTES);
      Pointer distances = call.output(count, k, Double.BYTES);
      var report = new knn_report_t(call);
      Native.knn_search_file(
          call.context(context), call.text(file), format.code(), metric.code(), given, k, rows, distances, report);
      return new Neighbors(k, rows.longs(count * k), distances.doubles(count * k), Report.of(report));
    }
  }

  /** Every training row at the distance {@code radius} or less from each query. Since 1.1. */
  public Lists searchRadius(KnnRows queries, double radius) {
    return searchRadius(queries, radius, new KnnQueryOptions());
  }

  public Lists searchRadius(KnnRows queries, double radius, KnnQueryOptions options) {
    try (Call call = new Call()) {
      Query query = new Query(call, queries, options, HOST);
      Pointer slot = call.word();
      Native.knn_model_search_radius(query.context, query.model, query.rows, radius, query.options, slot, query.report);
      Pointer lists = slot.asPointer();
      call.atClose(() -> Native.knn_lists_destroy(lists));
      Pointer offsets = call.output(query.count + 1, Long.BYTES);
      Native.knn_lists_get_offsets(lists, offsets);
      long total = offsets.plus(query.count * Long.BYTES).asLong();
      Pointer rows = call.output(total, Long.BYTES);
      Pointer distances = call.output(total, Double.BYTES);
      Native.knn_lists_get_neighbors(lists, rows, distances);
      return new Lists(offsets.longs(query.count + 1), rows.longs(total), distances.doubles(total), query.report());
    }
  }

  /** How many rows {@link #searchRadius} would find for each query. Since 1.1. */
  public long[] countRadius(KnnRows queries, double radius) {
    try (Call call = new Call()) {
      Query query = new Query(call, queries, new KnnQueryOptions(), HOST);
      Pointer counts = call.output(query.count, Long.BYTES);
      Native.knn_model_count_radius(
          query.context, query.model, query.rows, radius, query.options, counts, query.report);
      return counts.longs(query.count);
    }
  }

  /** The {@code k} nearest training rows of each query. */
  public Neighbors search(KnnRows queries, int k) { return search(queries, k, new KnnQueryOptions()); }

  public Neighbors search(KnnRows queries, int k, KnnQueryOptions options) {
    try (Call call = new Call()) {
      Query query = new Query(call, queries, options, HOST);
      Pointer rows = call.output(query.count, k, Long.BYTES);
      Pointer distances = call.output(query.count, k, Double.BYTES);
      Report report = query.run(Native::knn_model_search, k, rows, distances);
      return new Neighbors(k, rows.longs(query.count * k), distances.doubles(query.count * k), report);
    }
  }

  /**
   * Writes rows and distances, 8 bytes each, to GPU memory. An address of 0 skips that output. The addresses cannot be
   * checked.
   */
  public Report searchOnDevice(KnnRows queries, int k, KnnQueryOptions options, long rows, long distances) {
    try (Call call = new Call()) {
      Query query = new Query(call, queries, options, Native.GPUALGO_MEMORY_DEVICE);
      return query.run(Native::knn_model_search, k, new Pointer(rows), new Pointer(distances));
    }
  }

  /** The class that most of each query's {@code k} neighbours have. */
  public int[] classify(KnnRows queries, int k) { return classify(queries, k, new KnnQueryOptions(), false).classes; }

  public Classification classify(KnnRows queries, int k, KnnQueryOptions options, boolean withProbabilities) {
    try (Call call = new Call()) {
      Query query = new Query(call, queries, options, HOST);
      long columns = withProbabilities ? info().classes : 0;
      Pointer classes = call.output(query.count, Integer.BYTES);
      Pointer shares = call.output(query.count, columns, Double.BYTES);
      Report report = query.run(Native::knn_model_classify, k, classes, withProbabilities ? shares : Pointer.NULL);
      return new Classification(classes.ints(query.count), shares.doubles(query.count * columns), report);
    }
  }

  /** The mean target of each query's {@code k} neighbours. */
  public double[] regress(KnnRows queries, int k) { return regress(queries, k, new KnnQueryOptions()).values; }

  public Regression regress(KnnRows queries, int k, KnnQueryOptions options) {
    try (Call call = new Call()) {
      Query query = new Query(call, queries, options, HOST);
      Pointer values = call.output(query.count, Double.BYTES);
      Native.knn_model_regress(query.context, query.model, query.rows, k, query.options, values, query.report);
      return new Regression(values.doubles(query.count), query.report());
    }
  }

  /** Scores several k from one search of labelled rows, or of {@link KnnRows#LEAVE_ONE_OUT}. */
  public KnnEvaluation evaluate(KnnRows test, KnnQueryOptions options, long... ks) {
    try (Call call = new Call()) {
      Query query = new Query(call, test, options, HOST);
      Pointer slot = call.word();
      Native.knn_model_evaluate(
          query.context, query.model, query.rows, call.copy(ks), ks.length, query.options, slot, query.report);
      return new KnnEvaluation(slot, context(), query.report());
    }
  }

  /** Splits the rows into stratified folds, and predicts each fold from the other folds. */
  public KnnEvaluation crossValidate(int folds, long seed, KnnQueryOptions options, long... ks) {
    try (Call call = new Call()) {
      Query query = new Query(call, KnnRows.LEAVE_ONE_OUT, options, HOST);
      Pointer slot = call.word();
      Native.knn_model_cross_validate(
          query.context, query.model, folds, seed, call.copy(ks), ks.length, query.options, slot, query.report);
      return new KnnEvaluation(slot, context(), query.report());
    }
  }

  private interface Change {
    void run(Call call, Pointer context, Pointer model, Pointer slot);
  }

  private KnnModel changed(Change change) {
    try (Call call = new Call()) {
      Pointer slot = call.word();
      change.run(call, call.context(context()), call.read(this), slot);
      return new KnnModel(slot, context());
    }
  }

  private interface TwoOutputs {
    void run(Pointer context, Pointer model, knn_rows_t queries, long k, knn_query_options_t options, Pointer first,
        Pointer second, knn_report_t report);
  }

  /** The arguments that all queries share. */
  private final class Query {
    final Pointer context;
    final Pointer model;
    final knn_rows_t rows;
    final knn_query_options_t options;
    final knn_report_t report;
    final long count;

    Query(Call call, KnnRows queries, KnnQueryOptions given, int outputMemory) {
      context = call.context(context());
      model = call.read(KnnModel.this);
      rows = queries.toNative(call);
      options = given.toNative(call, outputMemory);
      report = new knn_report_t(call);
      count = rows != null ? rows.getCount() : info().rows;
    }

    Report run(TwoOutputs function, int k, Pointer first, Pointer second) {
      function.run(context, model, rows, k, options, first, second, report);
      return report();
    }

    Report report() { return Report.of(report); }
  }

  // Generated from the C headers: Metric, Scaling, Info and Report.
}
