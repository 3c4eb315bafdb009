package gpualgo;

import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;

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

  /** Solves each row of a row-major matrix as a record. Since 1.1. */
  public static MssResult solveRows(Context context, Values values, long rows, long columns, MssOptions options) {
    requireShape(values, 1, rows, columns);
    try (Call call = new Call()) {
      Pointer slot = call.word();
      Native.mss_solve_rows(call.context(context), values.address(call), rows, columns, values.type().code(),
          options.scores(call), options.toNative(call, values.memory()), slot);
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

  /** Solves each chromosome of a bedGraph, WIG or {@code samtools depth} file. Since 1.1. */
  public static MssResult solveTrack(Context context, Path file, MssOptions options) {
    try (Call call = new Call()) {
      Pointer slot = call.word();
      Native.mss_solve_track(
          call.context(context), call.text(file), options.toFileOptions(call), options.toNative(call, HOST), slot);
      return new MssResult(slot, context);
    }
  }

  /** Solves each record of a FASTA, GenBank or EMBL file. */
  public static MssResult solveFasta(Context context, Path file, MssOptions options) {
    try (Call call = new Call()) {
      Pointer slot = call.word();
      Native.mss_solve_fasta(
          call.context(context), call.text(file), options.scores(call), options.toNative(call, HOST), slot);
      return new MssResult(slot, context);
    }
  }

  /**
   * For each position of values in host memory, the best sum of a segment through it. Positions outside the options'
   * range get 0.
   */
  public static Through bestThrough(Context context, Values values, MssOptions options) {
    if (values.memory() != HOST) throw new IllegalArgumentException("sums of device values need an address to go to");
    try (Call call = new Call()) {
      Pointer sums = call.output(values.count(), Long.BYTES);
      double scale = bestThrough(context, values, options, sums.address());
      return new Through(sums.longs(values.count()), scale);
    }
  }

  /**
   * Writes the best sum through each position, 8 bytes each, and returns the scale. The address is in GPU memory if the
   * values are, and cannot be checked.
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
    requireShape(values, layers, rows, columns);
    try (Call call = new Call()) {
      var block = new mss_block_t(call);
      Native.mss_solve_block(call.context(context), values.address(call), layers, rows, columns, values.type().code(),
          options.toNative(call, values.memory()), block);
      return Block.of(block);
    }
  }

  /** The best block of a text matrix, or of a .npy file of two or three dimensions. */
  public static Block solveBlockFile(Context context, Path file, MssOptions options) {
    try (Call call = new Call()) {
      var block = new mss_block_t(call);
      Native.mss_solve_block_file(
          call.context(context), call.text(file), options.toFileOptions(call), options.toNative(call, HOST), block);
      return Block.of(block);
    }
  }

  /**
   * The best block, and then each best block of positive sum that overlaps no earlier one, up to the options'
   * {@code top}. Since 1.1.
   */
  public static List<Block> solveBlocks(
      Context context, Values values, long layers, long rows, long columns, MssOptions options) {
    requireShape(values, layers, rows, columns);
    try (Call call = new Call()) {
      Pointer slot = call.word();
      Native.mss_solve_blocks(call.context(context), values.address(call), layers, rows, columns, values.type().code(),
          options.toNative(call, values.memory()), slot);
      return takeBlocks(call, slot.asPointer());
    }
  }

  /** As {@link #solveBlocks}, for a text matrix or a .npy file. Since 1.1. */
  public static List<Block> solveBlocksFile(Context context, Path file, MssOptions options) {
    try (Call call = new Call()) {
      Pointer slot = call.word();
      Native.mss_solve_blocks_file(
          call.context(context), call.text(file), options.toFileOptions(call), options.toNative(call, HOST), slot);
      return takeBlocks(call, slot.asPointer());
    }
  }

  private static List<Block> takeBlocks(Call call, Pointer handle) {
    try {
      Pointer count = call.word();
      Native.mss_blocks_count(handle, count);
      var block = new mss_block_t(call);
      List<Block> blocks = new ArrayList<>();
      for (long index = 0; index < count.asLong(); ++index) {
        Native.mss_blocks_get(handle, index, block);
        blocks.add(Block.of(block));
      }
      return blocks;
    } finally {
      Native.mss_blocks_destroy(handle);
    }
  }

  private static void requireShape(Values values, long layers, long rows, long columns) {
    if (Math.multiplyExact(Math.multiplyExact(layers, rows), columns) != values.count()) {
      throw new IllegalArgumentException(values.count() + " values are not " + layers + " x " + rows + " x " + columns);
    }
  }

  /**
   * A sum or score as text in the values' own terms: 1550 units at the scale 100 are "15.5". The text is exact if the
   * scale is a power of ten. Since 1.1.
   */
  public static String unitsToText(long units, double scale) {
    try (Call call = new Call()) {
      return call.textFrom((out, room, size) -> Native.mss_units_to_text(units, scale, out, room, size));
    }
  }

  // Generated from the C headers: Block.
}
