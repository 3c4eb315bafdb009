package gpualgo;

import java.nio.Buffer;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.DoubleBuffer;
import java.nio.FloatBuffer;
import java.nio.IntBuffer;
import java.nio.LongBuffer;
import java.nio.ShortBuffer;
import java.nio.charset.StandardCharsets;
import java.util.function.Function;

/**
 * Numbers or letters to pass in bulk. An array is copied once for each call. A direct buffer is not copied: its
 * elements from position to limit are read where they are, and must be in {@link ByteOrder#nativeOrder()}.
 */
public final class Values {
  private final ElementType type;
  private final long count;
  private final boolean onDevice;
  private final Function<Call, Pointer> locate;

  private Values(ElementType type, long count, boolean onDevice, Function<Call, Pointer> locate) {
    this.type = type;
    this.count = count;
    this.onDevice = onDevice;
    this.locate = locate;
  }

  /** Signed numbers. */
  public static Values of(byte[] numbers) { return array(numbers, ElementType.INT8, numbers.length); }

  public static Values of(short[] numbers) { return array(numbers, ElementType.INT16, numbers.length); }

  public static Values of(int... numbers) { return array(numbers, ElementType.INT32, numbers.length); }

  public static Values of(long[] numbers) { return array(numbers, ElementType.INT64, numbers.length); }

  public static Values of(float[] numbers) { return array(numbers, ElementType.FLOAT32, numbers.length); }

  public static Values of(double[] numbers) { return array(numbers, ElementType.FLOAT64, numbers.length); }

  /** Half-precision numbers for {@link KnnRows}, each given by its bits. */
  public static Values float16(short[] bits) { return array(bits, ElementType.FLOAT16, bits.length); }

  /** Numbers for {@link KnnRows}, each given by the upper 16 bits of its float. */
  public static Values bfloat16(short[] bits) { return array(bits, ElementType.BFLOAT16, bits.length); }

  /** Letters, such as those of DNA, for scoring with {@link MssScores}. */
  public static Values letters(byte[] letters) { return array(letters, ElementType.UINT8, letters.length); }

  /** One letter for each character; those outside Latin-1 become '?'. */
  public static Values letters(String letters) { return letters(letters.getBytes(StandardCharsets.ISO_8859_1)); }

  public static Values of(ShortBuffer direct) { return buffer(direct, direct.order(), 2, ElementType.INT16); }

  public static Values of(IntBuffer direct) { return buffer(direct, direct.order(), 4, ElementType.INT32); }

  public static Values of(LongBuffer direct) { return buffer(direct, direct.order(), 8, ElementType.INT64); }

  public static Values of(FloatBuffer direct) { return buffer(direct, direct.order(), 4, ElementType.FLOAT32); }

  public static Values of(DoubleBuffer direct) { return buffer(direct, direct.order(), 8, ElementType.FLOAT64); }

  /** Bytes, such as a mapped file's, read as elements of {@code type}. */
  public static Values of(ByteBuffer direct, ElementType type) { return buffer(direct, direct.order(), 1, type); }

  /** Native memory of any size. The address cannot be checked, and must stay valid during each call. */
  public static Values atAddress(long address, long count, ElementType type) {
    return new Values(type, count, false, call -> new Pointer(address));
  }

  /** Values in GPU memory. The address cannot be checked, and must stay valid during each call. */
  public static Values onDevice(long address, long count, ElementType type) {
    return new Values(type, count, true, call -> new Pointer(address));
  }

  public ElementType type() { return type; }

  public long count() { return count; }

  int memory() { return onDevice ? Native.GPUALGO_MEMORY_DEVICE : Native.GPUALGO_MEMORY_HOST; }

  Pointer address(Call call) { return locate.apply(call); }

  private static Values array(Object array, ElementType type, int length) {
    return new Values(type, length, false, call -> call.copy(array, type, length));
  }

  private static Values buffer(Buffer buffer, ByteOrder order, long unitBytes, ElementType type) {
    if (!buffer.isDirect()) throw new IllegalArgumentException("the buffer is not direct; pass its array instead");
    if (type.bytes() > 1 && order != ByteOrder.nativeOrder()) {
      throw new IllegalArgumentException("the buffer is " + order + "; make it with order(ByteOrder.nativeOrder())");
    }
    long bytes = buffer.remaining() * unitBytes;
    Pointer start = Native.buffer_address(buffer).plus(buffer.position() * unitBytes);
    if (bytes % type.bytes() != 0 || start.address() % type.bytes() != 0) {
      throw new IllegalArgumentException("the buffer's position and limit must be multiples of " + type.bytes());
    }
    return new Values(type, bytes / type.bytes(), false, call -> {
      call.keepAlive(buffer);
      return start;
    });
  }
}
