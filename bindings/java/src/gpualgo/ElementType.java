package gpualgo;

/** The type of an array's elements. {@link #UINT8} is for letters. */
public enum ElementType {
  INT8(1),
  INT16(2),
  INT32(4),
  INT64(8),
  FLOAT32(4),
  FLOAT64(8),
  UINT8(1);

  private final int bytes;

  ElementType(int bytes) { this.bytes = bytes; }

  /** The size of one element. */
  public int bytes() { return bytes; }

  int code() { return ordinal() + Native.GPUALGO_INT8; }

  static ElementType of(int code) { return values()[code - Native.GPUALGO_INT8]; }
}
