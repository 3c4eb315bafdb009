package gpualgo;

/** What kind of thing went wrong. */
public enum Status {
  /** Nothing; no exception carries it. */
  OK,
  /** A size or an option is out of range. */
  INVALID_ARGUMENT,
  /** A file or text is malformed; the message names the place. */
  BAD_INPUT,
  /** Well formed, but outside what the library or the format can do. */
  UNSUPPORTED,
  /** A file could not be opened, read or written. */
  IO_ERROR,
  /** The memory limit or the machine was too small. */
  OUT_OF_MEMORY,
  /** Input went past a {@link Limit}. */
  LIMIT_EXCEEDED,
  /** The exact answer does not fit its type. */
  OVERFLOW,
  /** The thread was interrupted, and still is. */
  CANCELLED,
  /** The back end asked for by name cannot run here. */
  BACKEND_UNAVAILABLE,
  /** CUDA reported a failure. */
  DEVICE_ERROR,
  /** An exchange between ranks failed. */
  NETWORK_ERROR,
  /** A defect in the library. */
  INTERNAL
}
