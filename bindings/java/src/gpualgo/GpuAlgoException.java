package gpualgo;

/** A failure that the library reported. The objects involved are still usable. */
public final class GpuAlgoException extends RuntimeException {
  private static final long serialVersionUID = 1;

  /** The kind of failure. */
  private final Status status;

  GpuAlgoException(Status status, String message) {
    super(message);
    this.status = status;
  }

  /** The kind of failure. */
  public Status status() { return status; }
}
