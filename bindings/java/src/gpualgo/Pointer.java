package gpualgo;

import java.nio.charset.StandardCharsets;

/** A native address, and reads of what lies there. */
record Pointer(long address) {
  static final Pointer NULL = new Pointer(0);

  /** A count as the length of a Java array. */
  static int length(long count) {
    if (count > Integer.MAX_VALUE - 8) {
      throw new GpuAlgoException(
          Status.UNSUPPORTED, count + " elements do not fit a Java array; ask for fewer at once");
    }
    return (int) count;
  }

  Pointer plus(long bytes) { return new Pointer(address + bytes); }

  long asLong() { return Native.load_word(this); }

  double asDouble() { return Double.longBitsToDouble(asLong()); }

  Pointer asPointer() { return new Pointer(asLong()); }

  /** The UTF-8 string here, or null. */
  String text() { return address == 0 ? null : new String(bytes(Native.text_length(this)), StandardCharsets.UTF_8); }

  byte[] bytes(long count) { return fill(new byte[length(count)], ElementType.INT8, count); }

  short[] shorts(long count) { return fill(new short[length(count)], ElementType.INT16, count); }

  int[] ints(long count) { return fill(new int[length(count)], ElementType.INT32, count); }

  long[] longs(long count) { return fill(new long[length(count)], ElementType.INT64, count); }

  float[] floats(long count) { return fill(new float[length(count)], ElementType.FLOAT32, count); }

  double[] doubles(long count) { return fill(new double[length(count)], ElementType.FLOAT64, count); }

  private <T> T fill(T array, ElementType type, long count) {
    Native.copy_to_array(this, type.code(), (int) count, array);
    return array;
  }
}
