package gpualgo;

import java.nio.file.Path;

/**
 * Maximum subsequence sums: the best segments of a series, a genome or a protein, and the best block of an array.
 *
 * <p>Positions count from 0 and ranges are half-open. Sums are exact whole numbers of units: divide by the reported
 * scale to get the values' own terms.
 */
public final class Mss {
  private static final int HOST = Native.GPUALGO_MEMORY_HOST;

  private Mss() {}

  /** For each position, the best sum of a segment through it. */
  public record Through(long[] sums, double scale) {}

  /** The block of greatest sum in an array of {@code layers}, {@code rows} and {@code columns}. */
  public record Block(long sum, long front, long back, long top, long bottom, long left, long right, long layers,
      long rows, long columns, int dimensions, double scale, boolean rounded, double seconds, Backend backend) {}

  /** Solves one series, which must not be empty. */
  public static MssResult solve(Values values) { return solve(Context.DEFAULT, values, new MssOptions()); }

  public static MssResult solve(Context context, Values values, MssOptions options) {
    try (Call call = new Call()) {
      Pointer slot = call.word();
      Native.mss_solve(call.context(context), values.address(call), values.count(), values.type().code(),
          options.scores(call), options.toNative(call, values.memory()), slot);
      return new MssResult(slot, context);
    }
  }

  /** Solves many series that share {@code values}: record r runs from {@code offsets[r]} to {@code offsets[r + 1]}. */
  public static MssResult solveBatch(Context context, Values values, long[] offsets, MssOptions options) {
    try (Call call = new Call()) {
      Pointer slot = call.word();
      Native.mss_solve_batch(call.context(context), values.address(call), values.count(), values.type().code(),
          options.scores(call), call.copy(offsets), offsets.length - 1L, options.toNative(call, values.memory()), slot);
      return new MssResult(slot, context);
    }
  }

  /** Solves the series in a text, .npy or raw file. */
  public static MssResult solveFile(Context context, Path file, MssOptions options) {
    try (Call call = new Call()) {
      Pointer slot = call.word();
      Native.mss_solve_file(
          call.context(context), call.text(file), options.toFileOptions(call), options.toNative(call, HOST), slot);
      return new MssResult(slot, context);
    }
  }

  /** Solves each record of a FASTA file. */
  public static MssResult solveFasta(Context context, Path file, MssOptions options) {
    try (Call call = new Call()) {
      Pointer slot = call.word();
      Native.mss_solve_fasta(
          call.context(context), call.text(file), options.scores(call), options.toNative(call, HOST), slot);
      return new MssResult(slot, context);
    }
  }

  /** For values on the host. Positions outside a range get 0. */
  public static Through bestThrough(Context context, Values values, MssOptions options) {
    if (values.memory() != HOST) throw new IllegalArgumentException("sums of device values need an address to go to");
    try (Call call = new Call()) {
      Pointer sums = call.output(values.count(), Long.BYTES);
      double scale = bestThrough(context, values, options, sums.address());
      return new Through(sums.longs(values.count()), scale);
    }
  }

  /**
   * Writes the sums, 8 bytes each, to memory of the values' kind, and returns the scale. The address is not checked.
   */
  public static double bestThrough(Context context, Values values, MssOptions options, long sumsAddress) {
    try (Call call = new Call()) {
      Pointer scale = call.word();
      Native.mss_best_through(call.context(context), values.address(call), values.count(), values.type().code(),
          options.scores(call), options.toNative(call, values.memory()), new Pointer(sumsAddress), scale);
      return scale.asDouble();
    }
  }

  /** The best block of row-major values, layer after layer. A matrix has one layer. */
  public static Block solveBlock(
      Context context, Values values, long layers, long rows, long columns, MssOptions options) {
    if (Math.multiplyExact(Math.multiplyExact(layers, rows), columns) != values.count()) {
      throw new IllegalArgumentException(values.count() + " values are not " + layers + " x " + rows + " x " + columns);
    }
    try (Call call = new Call()) {
      var block = new mss_block_t(call);
      Native.mss_solve_block(call.context(context), values.address(call), layers, rows, columns, values.type().code(),
          options.toNative(call, values.memory()), block);
      return blockOf(block);
    }
  }

  /** The same for a text matrix, or a .npy file of two or three dimensions. */
  public static Block solveBlockFile(Context context, Path file, MssOptions options) {
    try (Call call = new Call()) {
      var block = new mss_block_t(call);
      Native.mss_solve_block_file(
          call.context(context), call.text(file), options.toFileOptions(call), options.toNative(call, HOST), block);
      return blockOf(block);
    }
  }

  private static Block blockOf(mss_block_t block) {
    return new Block(block.getSum(), block.getFront(), block.getBack(), block.getTop(), block.getBottom(),
        block.getLeft(), block.getRight(), block.getLayers(), block.getRows(), block.getColumns(),
        (int) block.getDimensions(), block.getScale(), block.getRounded() != 0, block.getSeconds(),
        Backend.of(block.getBackend()));
  }
}
